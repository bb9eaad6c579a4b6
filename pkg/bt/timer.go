package bt

import "time"

// A Timer runs on the time given to Tree.Tick. It must be given to Builder.Keep before use, and
// should be stopped when its node finishes or is halted.
type Timer struct {
	node     *Node
	deadline time.Duration
	started  bool
}

// longestTimer keeps a deadline from overflowing.
const longestTimer = 100 * 365 * 24 * time.Hour

// Start starts the timer, or starts it again, to expire d after the current tick.
func (t *Timer) Start(d time.Duration) {
	t.deadline, t.started = t.node.Now()+min(d, longestTimer), true
}

// Stop stops the timer.
func (t *Timer) Stop() { t.started = false }

// Started reports whether the timer has been started and not stopped since. It may have expired.
func (t *Timer) Started() bool { return t.started }

// Pending reports whether the timer is started and has yet to expire.
func (t *Timer) Pending() bool { return t.started && t.node.Now() < t.deadline }

// Expired reports whether the timer is started and its time has come.
func (t *Timer) Expired() bool { return t.started && t.node.Now() >= t.deadline }

// Fire makes a pending timer expire now, so that a verifier can try every order without a clock.
func (t *Timer) Fire() { t.deadline = min(t.deadline, t.node.Now()) }

// remaining returns how long after the last tick a pending timer expires, and otherwise 0.
func (t *Timer) remaining() time.Duration {
	if !t.Pending() {
		return 0
	}
	return t.deadline - t.node.Now()
}

// Node returns the node that the timer belongs to.
func (t *Timer) Node() *Node { return t.node }

// Timers returns every timer in the tree, started or not, in order of node ID.
func (t *Tree) Timers() []*Timer { return t.timers }

// Deadline returns when the next pending timer expires, if there is one that is not in a pause.
func (t *Tree) Deadline() (deadline time.Duration, ok bool) {
	if t.root.status != Running && !t.CleaningUp() {
		return 0, false
	}
	paused := t.anyPause()
	for _, timer := range t.timers {
		if timer.Pending() && (!ok || timer.deadline < deadline) && (!paused || !timer.node.held()) {
			deadline, ok = timer.deadline, true
		}
	}
	return deadline, ok
}
