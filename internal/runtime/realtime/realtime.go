// Package realtime gives the tick loop a real-time priority and CPUs of its own, so that a busy
// robot computer does not delay a cancel.
package realtime

import (
	"fmt"
	"sync/atomic"
)

// MaxPriority is the highest real-time priority.
const MaxPriority = 99

// Options say what to ask of the system. The zero value asks nothing.
type Options struct {
	// Priority is a SCHED_RR priority from 1 to MaxPriority, or 0 for ordinary scheduling. The whole
	// process gets it, since the tick waits for the middleware's threads and at times for the Go
	// runtime's, and the runtime's locks assume that all are equal.
	Priority int
	// CPUs are those that the tick thread may run on; none means any.
	CPUs []int
}

// Enter applies opts. Call it on the goroutine that will tick, which later calls leave to undo it.
// After an error nothing has changed.
func Enter(opts Options) (leave func(), err error) {
	if opts.Priority < 0 || opts.Priority > MaxPriority {
		return nil, fmt.Errorf("real-time priority %d is not between 0 and %d", opts.Priority, MaxPriority)
	}
	if opts.Priority == 0 && len(opts.CPUs) == 0 {
		return func() {}, nil
	}
	var undo undoList
	if err := apply(opts, &undo); err != nil {
		undo.run()
		return nil, err
	}
	return undo.run, nil
}

var pinned atomic.Bool

// Pinned reports whether a tick thread has been given CPUs of its own.
func Pinned() bool { return pinned.Load() }

type undoList []func()

func (u undoList) run() {
	for i := len(u) - 1; i >= 0; i-- {
		u[i]()
	}
}
