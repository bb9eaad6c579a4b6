// Package realtime gives the tick loop a real-time priority and CPUs of its own, so that a busy
// robot computer does not delay a cancel.
package realtime

import (
	"fmt"
	"runtime"
)

// MaxPriority is the highest SCHED_FIFO priority.
const MaxPriority = 99

// Options say what to ask of the system. The zero value asks nothing.
type Options struct {
	// Priority is a SCHED_FIFO priority from 1 to MaxPriority, or 0 for ordinary scheduling.
	// The middleware's threads get one less, as every message passes through them first.
	Priority int
	// CPUs are those that the tick thread may run on; none means any.
	CPUs []int
}

// Enter ties the calling goroutine to its thread and applies opts to that. Call it on the
// goroutine that will tick, once the transport is open. The same goroutine calls leave to undo it.
// After an error nothing has changed.
func Enter(opts Options) (leave func(), err error) {
	if opts.Priority < 0 || opts.Priority > MaxPriority {
		return nil, fmt.Errorf("real-time priority %d is not between 0 and %d", opts.Priority, MaxPriority)
	}
	if opts.Priority == 0 && len(opts.CPUs) == 0 {
		return func() {}, nil
	}
	runtime.LockOSThread()
	undo := undoList{runtime.UnlockOSThread}
	if err := apply(opts, &undo); err != nil {
		undo.run()
		return nil, err
	}
	return undo.run, nil
}

type undoList []func()

func (u undoList) run() {
	for i := len(u) - 1; i >= 0; i-- {
		u[i]()
	}
}
