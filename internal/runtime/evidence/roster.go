package evidence

import (
	"slices"
	"time"

	"github.com/btexec/btexec/pkg/ros"
)

const (
	// MaxPublishers bounds the publishers that one topic remembers.
	MaxPublishers = 256

	// MaxExcusedStalls bounds how often in a row a message's life or a server's deadline is extended,
	// so that an executor that stalls all the time still notices silence.
	MaxExcusedStalls = 3
)

// Presence says whether a publisher is on the graph, and if not, how it left.
type Presence uint8

// The kinds of Presence.
const (
	Present Presence = iota
	Left             // it was withdrawn, or its process exited in order
	Died             // its lease ran out
)

// A Publisher is what is known of one publisher that has spoken.
type Publisher struct {
	GUID     ros.GUID
	Node     string // the full name of its node; "" until discovery tells
	Latched  bool
	Presence Presence
	FoundAt  ros.Monotonic // when it first appeared on the graph; 0 until it has

	// Slot is a small number that no other publisher on the roster has. Conditions keep the fields
	// of its newest message under it.
	Slot int

	heardAt     ros.Elapsed
	beforeJump  bool   // heardAt is from before a jump of the clock, so the message has no age
	first, last uint64 // its first and newest message, in the roster's count of messages
	successor   *Publisher

	stalls    int         // that were excused since it last spoke
	excused   bool        // the executor is catching up after a stall
	stalledAt ros.Elapsed // while excused, the message is as old as it was then
}

// HeardAt returns when the publisher's newest message arrived.
func (p *Publisher) HeardAt() ros.Elapsed { return p.heardAt }

// freshAt reports whether the newest message is no older than maxAge.
func (p *Publisher) freshAt(now ros.Elapsed, maxAge time.Duration) bool {
	return maxAge == ros.Never || !p.beforeJump && now.Sub(p.heardAt) <= maxAge
}

// A Roster lists the publishers that have spoken on one topic. It remembers those that have fallen
// silent or left, because their last word may have been "stop".
type Roster struct {
	publishers []*Publisher // in the order of their newest messages
	messages   uint64
	overflowed bool

	beforeStall uint64 // the count of messages at the executor's last stall
}

// Publishers returns the publishers, the one that spoke last at the end.
func (r *Roster) Publishers() []*Publisher { return r.publishers }

// Find returns the publisher with a GUID, or nil.
func (r *Roster) Find(guid ros.GUID) *Publisher {
	for _, p := range slices.Backward(r.publishers) {
		if p.GUID == guid {
			return p
		}
	}
	return nil
}

// Add lists a publisher whose first message has arrived. The caller then calls Heard.
func (r *Roster) Add(guid ros.GUID) *Publisher {
	if len(r.publishers) == MaxPublishers {
		r.publishers = slices.Delete(r.publishers, 0, 1)
		r.overflowed = true
	}
	var taken [MaxPublishers]bool
	for _, p := range r.publishers {
		taken[p.Slot] = true
	}
	p := &Publisher{GUID: guid, Slot: slices.Index(taken[:], false), first: r.messages + 1}
	r.publishers = append(r.publishers, p)
	return p
}

// Remember lists a publisher that an earlier process heard. Its message has no age.
func (r *Roster) Remember(guid ros.GUID) *Publisher {
	p := r.Add(guid)
	r.Heard(p, 0)
	p.beforeJump = true
	return p
}

// Heard notes a message from a listed publisher.
func (r *Roster) Heard(p *Publisher, now ros.Elapsed) {
	r.messages++
	p.heardAt, p.last, p.beforeJump = now, r.messages, false
	p.successor = nil // it lives, so the other publisher of its name is a twin
	p.stalls, p.excused = 0, false
	if r.publishers[len(r.publishers)-1] != p {
		i := slices.Index(r.publishers, p)
		r.publishers = append(slices.Delete(r.publishers, i, i+1), p)
	}
}

// MatchRestarts pairs each publisher with the one that has taken its place, and drops those that
// have one and have left. Call it when a publisher has been added or named, or has left.
func (r *Roster) MatchRestarts() {
	for _, old := range r.publishers {
		for _, other := range r.publishers {
			if other.restarts(old) {
				old.successor = other
			}
		}
	}
	r.Drop(func(p *Publisher) bool { return p.successor != nil && p.Presence != Present })
}

// restarts reports whether p is old's node started anew. One that spoke while old still did, or
// was on the graph before it, is a second node of that name. A live node's second publisher stands
// for itself.
func (p *Publisher) restarts(old *Publisher) bool {
	if p.Node == "" || p.Node != old.Node || p.first <= old.last || p.FoundAt != 0 && p.FoundAt < old.FoundAt {
		return false
	}
	return old.Presence != Present || p.GUID.Prefix() != old.GUID.Prefix()
}

// Drop takes publishers off the roster.
func (r *Roster) Drop(which func(*Publisher) bool) {
	r.publishers = slices.DeleteFunc(r.publishers, which)
}

// ForgetDeparted drops the publishers that have left, on an operator's word, and returns them.
func (r *Roster) ForgetDeparted() (forgotten []*Publisher) {
	r.overflowed = false
	r.Drop(func(p *Publisher) bool {
		if p.Presence != Present {
			forgotten = append(forgotten, p)
		}
		return p.Presence != Present
	})
	return forgotten
}

// Clone returns a roster that knows the same, and changes on its own from now on.
func (r *Roster) Clone() Roster {
	clone := Roster{messages: r.messages, overflowed: r.overflowed, beforeStall: r.beforeStall}
	for _, p := range r.publishers {
		clone.publishers = append(clone.publishers, new(*p))
	}
	return clone
}

// ClockJumped makes every message too old for any finite max_age.
func (r *Roster) ClockJumped() {
	for _, p := range r.publishers {
		p.beforeJump = true
	}
}

// Stalled keeps the messages as young as they were at a time when the executor stopped listening,
// until CaughtUp. Their successors may be waiting in a socket.
func (r *Roster) Stalled(since ros.Elapsed) {
	r.beforeStall = r.messages
	for _, p := range r.publishers {
		p.stalls++
		switch {
		case p.stalls > MaxExcusedStalls:
			p.excused = false
		case !p.excused:
			p.excused, p.stalledAt = true, since
		}
	}
}

// ClockCaughtUp dates the messages that have arrived since a stall from now. They were waiting
// beside those of /clock, and may have been taken first.
func (r *Roster) ClockCaughtUp(now ros.Elapsed) {
	for _, p := range r.publishers {
		if p.last > r.beforeStall {
			p.heardAt = now
		}
	}
}

// CaughtUp ends what Stalled began.
func (r *Roster) CaughtUp() {
	for _, p := range r.publishers {
		p.excused = false
	}
}
