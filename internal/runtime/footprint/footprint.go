//go:build linux

// Package footprint gives back the memory that a process needed only to start, and keeps its heap small.
package footprint

import (
	"runtime/debug"
	"sync"
	"time"

	"github.com/btexec/btexec/pkg/bt"
	"github.com/btexec/btexec/pkg/executor"
)

// trimDelay lets a new tree open its endpoints first. At start-up it ends within the wait for
// discovery, so the first goal finds its way onto the wire mapped again before a cancel needs it.
const trimDelay = 400 * time.Millisecond

// TrimAfterLoads returns the garbage of each load to the system, from a goroutine of its own. After
// the first it also unmaps the code.
func TrimAfterLoads(e *executor.Executor, code Code) {
	unmapOnce := sync.OnceFunc(code.Unmap)
	timer := time.AfterFunc(trimDelay, func() {
		// A first collection would cost a small process more than it frees.
		var stats debug.GCStats
		if debug.ReadGCStats(&stats); stats.NumGC > 0 {
			debug.FreeOSMemory()
		}
		unmapOnce()
	})
	if !e.Active() && e.Tree() == nil {
		timer.Stop() // a managed node's first load is yet to come
	}
	e.Observe(executor.Hooks{Loaded: func(*bt.Tree) { timer.Reset(trimDelay) }, Close: func() { timer.Stop() }})
}
