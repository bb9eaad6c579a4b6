package goals

import (
	"time"

	"github.com/btexec/btexec/pkg/ros"
)

// contact is whether a server process answers.
type contact uint8

const (
	answering contact = iota // it owes no answer
	awaited                  // it has until a deadline to show that it lives
	silent                   // that deadline has passed
)

// introduction is how well a server process is known since it was matched.
type introduction uint8

const (
	unmatched  introduction = iota // its cancel service is not on the network
	matched                        // it is, but has not shown that our requests reach it
	greeted                        // it has; it may still have a predecessor's goals to list
	introduced                     // it can be given a goal
)

// A liveness is what is known of whether one server process lives.
//
// DDS keeps a killed process matched for 10 to 20 s, and a healthy server may say nothing for hours.
// So a quiet server is probed: asked to cancel an id that no goal has. Its middleware acknowledges
// that even while its callbacks are busy. DDS only tells whether all readers have acknowledged, so a
// killed server hides its successor's acknowledgements. A roll call then asks each for itself.
type liveness struct {
	contact  contact
	heardAt  ros.Monotonic // its last message
	spokeAt  ros.Monotonic // the last message of its process on some other topic
	deadline ros.Monotonic // while awaited
	aliveAt  ros.Monotonic // its last sign of life, which may be an acknowledgement or its appearance
	called   bool          // while awaited: there has been a roll call for it

	introduction introduction
	appearedAt   ros.Monotonic
	greetedAt    ros.Monotonic
	listed       bool // its status topic has delivered
}

func (l *liveness) present() bool { return l.introduction != unmatched }

func (l *liveness) silent() bool { return l.contact == silent }

func (l *liveness) gone() bool { return !l.present() && l.silent() }

func (l *liveness) answered(now ros.Monotonic) {
	l.contact, l.aliveAt, l.called = answering, now, false
}

// await gives the process until a deadline to answer, unless it has an earlier one.
func (l *liveness) await(deadline ros.Monotonic) {
	switch l.contact {
	case answering:
		l.contact, l.deadline = awaited, deadline
	case awaited:
		l.deadline = min(l.deadline, deadline)
	}
}

// appeared notes that the process's cancel service is matched.
func (l *liveness) appeared(now ros.Monotonic) {
	l.introduction, l.appearedAt = matched, now
	l.answered(now)
}

// vanished notes that it no longer is. Its last result may still be on the way.
func (l *liveness) vanished(now ros.Monotonic) {
	l.introduction, l.listed = unmatched, false
	l.await(now.Add(raceWindow))
}

// heard notes a message. A process that is not matched cannot be probed, so it must keep speaking.
func (l *liveness) heard(now ros.Monotonic, patience time.Duration) {
	l.heardAt = now
	l.answered(now)
	if !l.present() {
		l.await(now.Add(patience))
	}
}

// reached notes a sign that our requests arrive: an acknowledgement, or the answer to a cancel.
func (l *liveness) reached(now ros.Monotonic) {
	if !l.present() {
		return
	}
	l.answered(now)
	if l.introduction == matched {
		l.introduction, l.greetedAt = greeted, now
	}
}

// advance applies the passing of time, and returns when that next matters. Nothing counts as silent
// before the executor has caught up after a stall.
func (l *liveness) advance(now, caughtUp ros.Monotonic) (next ros.Monotonic) {
	next = ros.Never
	if l.contact == awaited {
		if deadline := max(l.deadline, caughtUp); now >= deadline {
			l.contact = silent
		} else {
			next = deadline
		}
	}
	if l.introduction == greeted {
		// A server that never had a goal has no status to deliver, so its absence takes a wait.
		listEnd := max(l.greetedAt.Add(raceWindow), caughtUp)
		if l.listed || now >= listEnd {
			l.introduction = introduced
		} else {
			next = min(next, listEnd)
		}
	}
	return next
}
