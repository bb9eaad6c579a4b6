//go:build linux

package realtime

import (
	"errors"
	"fmt"
	"os"
	"runtime"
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
	before, err := unix.SchedGetAttr(self, 0)
	if err != nil {
		return err
	}
	*undo = append(*undo, func() { _ = scheduleAll(before) })
	err = scheduleAll(&unix.SchedAttr{Policy: unix.SCHED_RR, Priority: uint32(opts.Priority)})
	if errors.Is(err, unix.EPERM) {
		return fmt.Errorf("real-time priority %d is not allowed: raise `ulimit -r`, or grant CAP_SYS_NICE", opts.Priority)
	}
	return err
}

func pin(cpus []int, undo *undoList) error {
	runtime.LockOSThread()
	pinned.Store(true)
	*undo = append(*undo, runtime.UnlockOSThread, func() { pinned.Store(false) })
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

// scheduleAll sets every thread of the process. Later ones inherit from these, so it goes round
// until no new one has appeared.
func scheduleAll(attr *unix.SchedAttr) error {
	done := map[int]bool{}
	for known := -1; known < len(done); {
		known = len(done)
		ids, err := threads()
		if err != nil {
			return err
		}
		for _, id := range ids {
			done[id] = true
			if err := unix.SchedSetAttr(id, attr, 0); err != nil && !errors.Is(err, unix.ESRCH) { // it may have ended
				return err
			}
		}
	}
	return nil
}

func threads() (ids []int, err error) {
	entries, err := os.ReadDir("/proc/self/task")
	for _, entry := range entries {
		if id, err := strconv.Atoi(entry.Name()); err == nil {
			ids = append(ids, id)
		}
	}
	return ids, err
}
