package bt

import (
	"slices"
	"time"
)

// A Supervisor connects a tree's clean-ups to what their work has set going. Its functions are
// called during a tick, and either may be nil. Without one, a clean-up starts at once and has no limit.
type Supervisor struct {
	// Clear is asked before each tick of a clean-up. One that has not started waits if it says so.
	// An error ends the clean-up, halting it if it has started.
	Clear func(*CleanUp) (wait bool, err error)
	// Ended is told how each clean-up ends. The fault is nil for a success, and otherwise has the
	// error of Clear, that of an abort, or ErrCleanUpFailed.
	Ended func(c *CleanUp, fault *Error)
}

func (s *Supervisor) clear(c *CleanUp) (wait bool, err error) {
	if s.Clear == nil {
		return false, nil
	}
	return s.Clear(c)
}

// Supervise sets the tree's Supervisor.
func (t *Tree) Supervise(s Supervisor) { t.supervisor = s }

// CleanUps returns the state of each Finally, in order of node ID.
func (t *Tree) CleanUps() []*CleanUp { return t.cleanUps }

// CleaningUp reports whether any clean-up is underway. After Halt or Suspend, and after the end of a
// run, call TickCleanUps until it is false.
func (t *Tree) CleaningUp() bool { return slices.ContainsFunc(t.cleanUps, (*CleanUp).Underway) }

// TickCleanUps ticks the clean-ups that are underway in a tree that is suspended or has no run, and
// nothing else. Their faults go to the Supervisor.
func (t *Tree) TickCleanUps(now time.Duration) {
	t.advance(now)
	t.yielded = false
	if t.records {
		t.beginRecording()
	}
	t.tickCleanUps()
}

// tickCleanUps ticks the clean-ups whose Finally is not being ticked, inner ones first.
func (t *Tree) tickCleanUps() {
	start := len(t.trail)
	t.cleaning = true
	for _, c := range slices.Backward(t.cleanUps) {
		if c.Halted() || c.Underway() && c.node.held() {
			c.step()
		}
	}
	t.cleaning = false
	t.discount(start)
}

// tickWithCleanUps is the tick of a tree that has a Finally.
func (t *Tree) tickWithCleanUps() Status {
	result := Running
	if t.root.status == Running || !t.CleaningUp() {
		result = t.root.Tick()
	}
	t.tickCleanUps()
	for _, c := range t.cleanUps {
		if c.aborted && c.fault != nil {
			panic(abort{c.fault}) // as it would have been had the Finally not been paused
		}
	}
	return result
}
