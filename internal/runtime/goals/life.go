package goals

import (
	"time"

	"github.com/btexec/btexec/pkg/ros"
)

// phase is how far a goal has come on the wire.
type phase uint8

const (
	queued    phase = iota // not sent yet
	sent                   // no server has shown that it has it
	denied                 // long after it was sent, its server says that it does not know it
	accepted               // a server is working on it
	concluded              // its server lists it as ended, and the result is on its way
	closed                 // no longer followed
)

// demand is whether anybody still wants a goal.
type demand uint8

const (
	wanted   demand = iota // by its leaf
	replaced               // its leaf has sent another, and the server has a moment to end this one
	foreign                // it belongs to another executor of our name, which may be alive
	copied                 // it runs on a second server of the name, beside one that is wanted
	stopping               // halted: it is cancelled until it ends
	overdue                // halted, and not stopping as it should
)

// A life is the state of a goal. Its phase follows the server and its demand follows the tree, each
// on its own: a goal can be halted in any phase.
type life struct {
	phase  phase
	since  ros.Monotonic  // when it was queued, sent or accepted
	status ros.GoalStatus // as its server last gave it

	demand    demand
	graceEnd  ros.Monotonic // while replaced
	haltedAt  ros.Monotonic
	refusedAt ros.Monotonic // when its server began to refuse the cancel, or Never

	// keepResult is set if the leaf still wants to know whether a halted goal succeeds.
	keepResult bool
}

func newLife(now ros.Monotonic) life { return life{phase: queued, since: now, refusedAt: ros.Never} }

// unanswered reports whether the goal has left, and no server has shown that it has it.
func (l *life) unanswered() bool { return l.phase == sent || l.phase == denied }

// onWire reports whether the goal has left and is still followed.
func (l *life) onWire() bool { return l.phase != queued && l.phase != closed }

func (l *life) halted() bool { return l.demand == stopping || l.demand == overdue }

// cancelling reports whether cancels must go on. They do when the server has left, too, in case it
// was only cut off.
func (l *life) cancelling() bool { return l.halted() && (l.unanswered() || l.phase == accepted) }

func (l *life) send(now ros.Monotonic) { l.phase, l.since = sent, now }

// accept reports whether this is the first sign that a server has the goal.
func (l *life) accept(now ros.Monotonic) bool {
	if !l.unanswered() {
		return false
	}
	l.phase, l.since, l.status = accepted, now, ros.GoalAccepted
	return true
}

// list takes the status that the goal's server gives it. An ending is final.
func (l *life) list(status ros.GoalStatus) {
	l.status = status
	if status.Ended() {
		l.phase = concluded
	}
}

// replace gives the goal's server until a time to end it.
func (l *life) replace(graceEnd ros.Monotonic) {
	if l.demand == wanted {
		l.demand, l.graceEnd = replaced, graceEnd
	}
}

// halt reports whether the goal was still wanted. One that has not left is closed at once.
func (l *life) halt(now ros.Monotonic) bool {
	if l.halted() || l.phase == closed {
		return false
	}
	l.demand, l.haltedAt = stopping, now
	if l.phase == queued {
		l.phase = closed
	}
	return true
}

// overdueAt is when a stopping goal starts to fail the leaves that wait for it.
func (l *life) overdueAt(cancelTimeout time.Duration) ros.Monotonic {
	return min(l.haltedAt.Add(cancelTimeout), l.refusedAt.Add(raceWindow))
}

// A backoff schedules the repeats of a request, each gap twice the last.
type backoff struct {
	due ros.Monotonic
	gap time.Duration
}

var unscheduled = backoff{due: ros.Never}

func (b *backoff) start(due ros.Monotonic, gap time.Duration) { b.due, b.gap = due, gap }

// fire reports whether the request is due, and if so schedules the next.
func (b *backoff) fire(now ros.Monotonic, longest time.Duration) bool {
	if now < b.due {
		return false
	}
	b.due, b.gap = now.Add(b.gap), min(2*b.gap, longest)
	return true
}
