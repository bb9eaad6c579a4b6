//go:build linux

package realtime

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strconv"

	"golang.org/x/sys/unix"
)

// self is the calling thread, to the scheduler's system calls.
const self = 0

func apply(opts Options, undo *undoList) error {
	if len(opts.CPUs) > 0 {
		if err := pin(opts.CPUs, undo); err != nil {
			return err
		}
	}
	if opts.Priority == 0 {
		return nil
	}
	err := raise(self, opts.Priority, undo)
	for _, thread := range middlewareThreads() {
		if err == nil {
			err = raise(thread, max(opts.Priority-1, 1), undo)
		}
	}
	if errors.Is(err, unix.EPERM) {
		return fmt.Errorf("real-time priority %d is not allowed: raise `ulimit -r`, or grant CAP_SYS_NICE", opts.Priority)
	}
	return err
}

func pin(cpus []int, undo *undoList) error {
	var before, wanted, after unix.CPUSet
	if err := unix.SchedGetaffinity(self, &before); err != nil {
		return err
	}
	*undo = append(*undo, func() { _ = unix.SchedSetaffinity(self, &before) })
	for _, cpu := range cpus {
		if cpu >= 0 {
			wanted.Set(cpu)
		}
	}
	// The kernel drops the CPUs that it lacks, and complains only if none is left.
	err := errors.Join(unix.SchedSetaffinity(self, &wanted), unix.SchedGetaffinity(self, &after))
	for _, cpu := range cpus {
		if err != nil || cpu < 0 || !after.IsSet(cpu) {
			return fmt.Errorf("CPU %d is not available to this process", cpu)
		}
	}
	return nil
}

func raise(thread, priority int, undo *undoList) error {
	before, err := unix.SchedGetAttr(thread, 0)
	if err == nil {
		*undo = append(*undo, func() {
			before.Flags |= unix.SCHED_FLAG_RESET_ON_FORK // only a privileged process may clear it
			_ = unix.SchedSetAttr(thread, before, 0)
		})
		// A thread started from this one is an ordinary one.
		attr := unix.SchedAttr{Policy: unix.SCHED_FIFO, Priority: uint32(priority), Flags: unix.SCHED_FLAG_RESET_ON_FORK}
		err = unix.SchedSetAttr(thread, &attr, 0)
	}
	if errors.Is(err, unix.ESRCH) { // it has ended
		return nil
	}
	return err
}

// middlewareName matches the threads that receive, deliver and repeat samples: package dds has
// those of Fast DDS named dds, and the rest are Cyclone DDS's names.
var middlewareName = regexp.MustCompile(`^(dds(\..*)?|recv(UC|MC)?|dq\.user|tev)\n$`)

func middlewareThreads() (threads []int) {
	files, _ := filepath.Glob("/proc/self/task/*/comm") // the pattern is well formed
	for _, file := range files {
		name, _ := os.ReadFile(file) // a thread that has ended has none
		if id, err := strconv.Atoi(filepath.Base(filepath.Dir(file))); err == nil && middlewareName.Match(name) {
			threads = append(threads, id)
		}
	}
	return threads
}
