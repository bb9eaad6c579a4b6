// Package discovery decides when a new participant has seen who is on the network.
//
// No middleware says that discovery is complete, so the participant waits. It counts the wait in
// steps, so that a stall of the whole process, in which it hears nothing, is one step however long
// it lasts.
package discovery

import (
	"sync/atomic"
	"time"

	"github.com/btexec/btexec/internal/runtime/limits"
	"github.com/btexec/btexec/pkg/ros"
)

const (
	// Usual gives every participant that is there the time to answer.
	Usual = 700 * time.Millisecond
	// Repeated is for a Cyclone DDS whose network may lose that answer, which is repeated after 1 s.
	Repeated = 1200 * time.Millisecond
	// Slow is for a Fast DDS that may miss that answer, which is repeated after 3 s.
	Slow = 3500 * time.Millisecond

	step = 50 * time.Millisecond
	// extraSteps is the longest further wait for a participant that has answered but shown no writer.
	extraSteps = int32(limits.Unheard / step)
)

// A Wait is one participant's discovery. The goroutine that owns the participant calls its methods.
type Wait struct {
	steps      atomic.Int32
	over       atomic.Bool
	leastSteps int32
	silent     map[ros.Prefix]bool // whether each participant has yet to show a writer
}

// Start begins a wait of at least the given length. Another goroutine calls wake whenever it may be over.
func Start(least time.Duration, wake func()) *Wait {
	w := &Wait{leastSteps: int32(least / step), silent: map[ros.Prefix]bool{}}
	go func() {
		for w.steps.Load() < w.leastSteps+extraSteps {
			time.Sleep(step)
			if w.over.Load() {
				return
			}
			if w.steps.Add(1) >= w.leastSteps {
				wake()
			}
		}
	}()
	return w
}

// ParticipantFound notes that another participant has answered.
func (w *Wait) ParticipantFound(p ros.Prefix) {
	if _, known := w.silent[p]; !known && !w.over.Load() {
		w.silent[p] = true
	}
}

// Accounted notes that a participant has begun to show its writers, or has left.
func (w *Wait) Accounted(p ros.Prefix) {
	if !w.over.Load() {
		w.silent[p] = false
	}
}

// Ends reports true once, when the wait is over.
func (w *Wait) Ends() bool {
	steps := w.steps.Load()
	if w.over.Load() || steps < w.leastSteps {
		return false
	}
	for _, silent := range w.silent {
		if silent && steps < w.leastSteps+extraSteps {
			return false
		}
	}
	w.Stop()
	return true
}

// Stop ends the wait.
func (w *Wait) Stop() {
	w.over.Store(true)
	w.silent = nil
}
