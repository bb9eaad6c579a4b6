//go:build linux

package respawn

import (
	"bytes"
	"fmt"
	"os"
	"slices"
	"strings"
	"time"

	"golang.org/x/sys/unix"
)

// stat is the part of /proc/PID/stat that matters here.
type stat struct {
	parent, group int
	terminal      uint64 // a device number, or 0
	started       uint64
}

func readStat(pid int) (s stat, err error) {
	text, err := os.ReadFile(fmt.Sprintf("/proc/%d/stat", pid))
	if err != nil {
		return s, err
	}
	// The second field is a name in brackets, which may hold anything. proc(5) numbers them from 1.
	fields := strings.Fields(string(text[bytes.LastIndexByte(text, ')')+1:]))
	if len(fields) < 22-2 {
		return s, fmt.Errorf("/proc/%d/stat is too short", pid)
	}
	field := func(number int) string { return fields[number-3] + " " }
	_, err = fmt.Sscan(field(4)+field(5)+field(7)+field(22), &s.parent, &s.group, &s.terminal, &s.started)
	return s, err
}

// ownOrigin describes the start of this process, as far up as /proc lets this user see.
func ownOrigin() (origin, error) {
	self, err := readStat(os.Getpid())
	if err != nil {
		return origin{}, err
	}
	o := origin{Lineage: []process{{PID: os.Getpid(), Started: self.started}}, Job: -1, Started: time.Now().Unix()}
	for pid := self.parent; pid != 0; {
		ancestor, err := readStat(pid)
		if err != nil {
			o.Lineage = append(o.Lineage, process{PID: pid})
			break
		}
		command, _ := os.ReadFile(fmt.Sprintf("/proc/%d/cmdline", pid)) // it may just have ended
		o.Lineage = append(o.Lineage, process{PID: pid, Started: ancestor.started, Command: strings.Split(string(command), "\x00")})
		pid = ancestor.parent
	}
	if self.terminal == 0 {
		return o, nil
	}
	o.Job = slices.IndexFunc(o.Lineage, func(p process) bool { return p.PID == self.group })
	if shell := o.Job + 1; o.Job >= 0 && shell < len(o.Lineage) {
		o.ShellInput, o.LastKey = bytesRead(o.Lineage[shell].PID), lastKey(self.terminal)
	}
	return o, nil
}

// bytesRead returns what a process's main thread has read, which leaves out its children, or 0.
func bytesRead(pid int) (count uint64) {
	text, _ := os.ReadFile(fmt.Sprintf("/proc/%d/task/%[1]d/io", pid)) // not every kernel counts it
	_, _ = fmt.Sscanf(string(text), "rchar: %d", &count)
	return count
}

// lastKey returns when a pseudo-terminal last had input, or 0.
func lastKey(terminal uint64) int64 {
	var info unix.Stat_t
	err := unix.Stat(fmt.Sprintf("/dev/pts/%d", unix.Minor(terminal)), &info)
	if err != nil || info.Rdev != terminal {
		return 0
	}
	seconds, _ := info.Atim.Unix()
	return seconds
}

// bootID differs after each start of the machine.
func bootID() (string, error) {
	id, err := os.ReadFile("/proc/sys/kernel/random/boot_id")
	return string(bytes.TrimSpace(id)), err
}
