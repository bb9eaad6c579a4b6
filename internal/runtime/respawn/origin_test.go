package respawn

import (
	"strconv"
	"strings"
	"testing"
)

// started makes an origin from a lineage such as "btexec:30 < *ros2 run:20 < bash:10", where the
// numbers are PIDs, with any start time after an @, and a star marks the leader of a terminal's job.
func started(lineage string) origin {
	o := origin{Job: -1}
	for i, text := range strings.Split(lineage, " < ") {
		text, leader := strings.CutPrefix(text, "*")
		if leader {
			o.Job = i
		}
		command, number, _ := strings.Cut(text, ":")
		number, when, _ := strings.Cut(number, "@")
		p := process{Command: strings.Fields(command)}
		p.PID, _ = strconv.Atoi(number)
		p.Started, _ = strconv.ParseUint(when, 10, 64)
		o.Lineage = append(o.Lineage, p)
	}
	return o
}

func TestWhatCountsAsARespawn(t *testing.T) {
	const launch, run = "python3 /opt/ros/bin/ros2 launch a.py", "python3 /opt/ros/bin/ros2 run btexec"
	for _, test := range []struct {
		name, crashed, now string
		want               bool
	}{
		{"launch's respawn", "x:30 < *" + launch + ":20 < bash:10 < init:1", "x:31 < *" + launch + ":20 < bash:10 < init:1", true},
		{"a new launch", "x:30 < " + launch + ":20 < tests:10 < init:1", "x:31 < " + launch + ":21 < tests:10 < init:1", false},
		{"systemd", "x:30 < systemd:1", "x:31 < systemd:1", true},
		{"systemd around launch", "x:30 < " + launch + ":20 < systemd:1", "x:31 < " + launch + ":21 < systemd:1", true},
		{"a user's systemd", "x:30 < " + launch + ":20 < /lib/systemd --user:9 < init:1", "x:31 < " + launch + ":21 < /lib/systemd --user:9 < init:1", true},
		{"a container", "x:1@5", "x:1@9", true},
		{"a container with a terminal", "*x:1@5", "*x:1@9", true},
		{"a container with an init and a terminal", "*x:7@5 < tini:1@5", "*x:7@9 < tini:1@9", true},
		{"a container around launch", "x:7@5 < " + launch + ":1@5", "x:7@9 < " + launch + ":1@9", true},
		{"a script's loop", "x:30 < *sh loop:20 < bash:10 < init:1", "x:31 < *sh loop:20 < bash:10 < init:1", true},
		{"a loop around ros2 run", "x:30 < " + run + " 12.00:20 < sh:10 < init:1", "x:31 < " + run + " 12.05:21 < sh:10 < init:1", true},
		{"another script", "x:30 < sh a:20 < cron:10 < init:1", "x:31 < sh b:21 < cron:10 < init:1", false},
		{"by hand after systemd", "x:30 < systemd:1", "*x:31 < bash:10 < systemd:1", false},
		{"typed again", "*x:30 < bash:10 < init:1", "*x:31 < bash:10 < init:1", false},
		{"typed with ros2 run", "x:30 < *" + run + ":20 < bash:10 < init:1", "x:31 < *" + run + ":21 < bash:10 < init:1", false},
		{"typed at another terminal", "*x:30 < bash:10 < tmux:5 < init:1", "*x:31 < bash:11 < tmux:5 < init:1", false},
	} {
		if got := started(test.now).respawns(started(test.crashed)); got != test.want {
			t.Errorf("%s: a respawn is %v, want %v", test.name, got, test.want)
		}
	}
}

func TestALoopThatWasTypedOnceIsNoPerson(t *testing.T) {
	crashed, now := started("*x:30 < bash:10 < init:1"), started("*x:31 < bash:10 < init:1")
	crashed.Started, crashed.LastKey, crashed.ShellInput = 1000, 1000, 500
	now.Started = 1060
	for _, test := range []struct {
		name       string
		shellInput uint64
		lastKey    int64
		want       bool
	}{
		{"the shell has read nothing", 500, 1056, true},
		{"it has read only the output of a command", 530, 1000, true},
		{"it has read a command", 530, 1056, false},
	} {
		now.ShellInput, now.LastKey = test.shellInput, test.lastKey
		if got := now.respawns(crashed); got != test.want {
			t.Errorf("%s: a respawn is %v, want %v", test.name, got, test.want)
		}
	}
}
