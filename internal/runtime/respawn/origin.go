package respawn

import (
	"path"
	"slices"
)

// An origin is how a process was started.
type origin struct {
	// Lineage is the process, its parent, and so on up to the first process of the system or container.
	Lineage []process
	// Job is the index in Lineage of the process that leads its job on a terminal, or -1 if it has no
	// terminal. The next one is the shell.
	Job int
	// ShellInput is how many bytes the shell had read, or 0 if that is not known.
	ShellInput uint64
	// Started and LastKey are Unix times in seconds. LastKey is when the terminal last had input, which
	// the kernel notes only once in keyPeriod, or 0 if that is not known.
	Started, LastKey int64
}

const (
	keyPeriod = 8
	// startSeconds is how long after the Enter key a typed command may get to start the node.
	startSeconds = 3
)

type process struct {
	PID     int
	Started uint64 // in clock ticks since boot; a PID alone can come round again
	Command []string
}

func (p process) is(other process) bool { return p.PID == other.PID && p.Started == other.Started }

// isROS2 reports whether p is the ros2 command with a verb, perhaps behind its interpreter.
func (p process) isROS2(verb string) bool {
	i := slices.IndexFunc(p.Command, func(word string) bool { return path.Base(word) == "ros2" })
	return (i == 0 || i == 1) && len(p.Command) > i+1 && p.Command[i+1] == verb
}

// isInit reports whether p is the first process of a system or container, or a user's systemd.
func (p process) isInit() bool {
	return p.PID == 1 || len(p.Command) > 0 && path.Base(p.Command[0]) == "systemd"
}

// respawns reports whether o is an automatic repeat of the start of a crashed process.
func (o origin) respawns(crashed origin) bool {
	renewed, repeated := o.repeats(crashed)
	if !repeated || o.typedSince(crashed, renewed) {
		return false
	}
	// A new launch is somebody's decision, unless a service manager or a container's restart made it.
	newLaunch := slices.ContainsFunc(o.Lineage[1:renewed], func(p process) bool { return p.isROS2("launch") })
	return !newLaunch || renewed == len(o.Lineage) || o.Lineage[renewed].isInit()
}

// repeats reports whether an ancestor of the crashed process has run the same commands again, such
// as a script that calls `ros2 run`, or a whole container has. If so, the first so many processes of
// the lineage are renewed, and the others have outlived the crash.
func (o origin) repeats(crashed origin) (renewed int, repeated bool) {
	if len(o.Lineage) != len(crashed.Lineage) {
		return 0, false
	}
	for i := 1; i < len(o.Lineage); i++ {
		now, then := o.Lineage[i], crashed.Lineage[i]
		if now.is(then) {
			return i, true
		}
		// The arguments of `ros2 run` are the node's own, which may hold the time of day.
		if !slices.Equal(now.Command, then.Command) && (!now.isROS2("run") || !then.isROS2("run")) {
			return 0, false
		}
	}
	return len(o.Lineage), true
}

// typedSince reports whether a person has typed the command at a terminal since the crashed start.
func (o origin) typedSince(crashed origin, renewed int) bool {
	shell := o.Job + 1
	switch {
	case o.Job < 0 || shell == len(o.Lineage):
		return false
	case o.Job >= renewed:
		return false // the job is the one that crashed, and has started the node again by itself
	case shell < renewed:
		return !o.Lineage[shell].isInit() // a new terminal, unless it is that of a restarted container
	}
	// A loop that was typed once makes a new job in each round, but the shell takes no more input.
	shellRead := o.ShellInput == 0 || o.ShellInput != crashed.ShellInput
	keyPressed := o.LastKey == 0 || o.LastKey/keyPeriod >= (o.Started-startSeconds)/keyPeriod
	return shellRead && keyPressed
}
