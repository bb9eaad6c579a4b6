package bt

import (
	"iter"
	"time"
)

// An Event is a node's result in a tick, or its halt.
type Event struct {
	Node *Node

	// To is the result, or Idle for a halt. From is the To of the node's previous Event, so a guard
	// that keeps its answer has From equal to To. Resetting a node that is not running is no Event.
	From, To Status

	// Cause, of a halt, is the node whose answer changed and led to it, wherever that is in the tree:
	// the guard that turned false, the Timeout that ran out, the node that aborted. It is nil for
	// Halt and Suspend.
	Cause *Node
}

// Halted reports whether the event is a halt.
func (e Event) Halted() bool { return e.To == Idle }

// Changed reports whether the event differs from the node's previous one.
func (e Event) Changed() bool { return e.From != e.To }

// A mark is an Event as a tick records it, in one word. Events are made of them only on demand.
// From the top it holds the node's ID, inHalt, From and To.
type mark uint32

const (
	toBits    mark = 0xff
	fromBits  mark = 7 << fromShift
	fromShift      = 8
	idShift        = 12

	// inHalt is set in the mark of a result that a node gave while another was being halted.
	inHalt mark = 1 << 11
)

func (m mark) id() int32    { return int32(m >> idShift) }
func (m mark) from() Status { return Status(m & fromBits >> fromShift) }
func (m mark) to() Status   { return Status(m) }

type recording struct {
	records      bool
	betweenTicks bool // the last call was a Halt or Suspend

	// eventful is false after a steady tick, which has left only results that are the same as before.
	// Then Changes has nothing to look through, and the next tick nothing to clear.
	eventful bool

	// trail[start:] is what the last call did, and trail[earlierStart:start] what the tick before it did.
	trail               []mark
	start, earlierStart int

	events []Event
	causes

	probe   func(*Node, Status)
	clock   func() time.Duration
	slowest *Node
	longest time.Duration
}

// Record makes the tree keep Events and its Decider from now on. If clock is not nil, it is read
// before and after each leaf, to find the Slowest. Record may be called again between ticks.
func (t *Tree) Record(clock func() time.Duration) {
	if !t.records {
		t.trail = make([]mark, 0, trailSlack+4*t.Len())
		t.halts = make([]halt, 0, min(t.Len(), 64))
	}
	t.clock, t.records = clock, true
	for n := range t.Nodes() {
		n.install()
	}
}

// Probe makes the tree record, and call f as each node's tick begins, with Idle, and as it ends,
// with the result, which Node.Status does not show yet. f may call Save and Timer.Fire. A state
// saved there lacks what the unfinished ticks above hold in local variables: the results of their
// children so far, and the ports that they have read.
func (t *Tree) Probe(f func(n *Node, result Status)) {
	t.probe = f
	t.Record(t.clock)
}

// Events returns what the last call of Tick, Halt or Suspend did. A node's result follows those of
// its children, and its halt comes before theirs, except in an aborted tick. The slice is valid
// until the next such call.
func (t *Tree) Events() []Event {
	for i := t.start + len(t.events); i < len(t.trail); i++ {
		t.events, t.eventful = append(t.events, t.eventAt(i)), true
	}
	return t.events
}

// Changes yields the Events that are halts or have Changed. It is much cheaper than Events for a
// tick in which little changed.
func (t *Tree) Changes() iter.Seq[Event] {
	return func(yield func(Event) bool) {
		if !t.eventful {
			return
		}
		for i := t.start; i < len(t.trail); i++ {
			m := t.trail[i]
			if (m.from() != m.to() || m.to() == Idle) && !yield(t.eventAt(i)) {
				return
			}
		}
	}
}

func (t *Tree) eventAt(i int) Event {
	m := t.trail[i]
	e := Event{Node: t.details[m.id()].node, From: m.from(), To: m.to()}
	if e.Halted() {
		e.Cause = t.causeOf(i)
	}
	return e
}

// Decider returns the node that settled the last tick's result: the last one to return anything but
// Skipped without ticking a child, or the one that aborted. It is nil if there was none.
func (t *Tree) Decider() *Node {
	if t.aborter != nil {
		return t.aborter
	}
	for i := len(t.trail) - 1; i >= t.start; i-- {
		if m := t.trail[i]; m.isResult() && m.to() != Skipped && !t.tickedChild(i) {
			return t.details[m.id()].node
		}
	}
	return nil
}

// Slowest returns the leaf that took longest in the last tick, or nil if none was timed.
func (t *Tree) Slowest() (*Node, time.Duration) { return t.slowest, t.longest }

// Last returns the To of the node's latest Event. Unlike Status, it outlasts a reset.
func (n *Node) Last() Status { return n.repeated.to() }

// trailSlack is how many old marks the trail may hold. It saves a small tree from moving them on every tick.
const trailSlack = 256

// beginRecording precedes a tick. After a steady one it only has to move on in the trail.
func (r *recording) beginRecording() {
	if r.eventful || len(r.trail) > trailSlack {
		r.beginAfresh()
		return
	}
	r.earlierStart, r.start = r.start, len(r.trail)
}

// beginRecordingHalt precedes a Halt or Suspend.
func (r *recording) beginRecordingHalt() {
	r.beginAfresh()
	r.betweenTicks, r.eventful = true, true
}

// beginAfresh forgets all but the marks of the last tick.
func (r *recording) beginAfresh() {
	lastTick := r.trail[r.start:]
	if r.betweenTicks {
		lastTick = r.trail[r.earlierStart:r.start]
	}
	r.earlierStart, r.start = 0, copy(r.trail, lastTick)
	r.trail, r.events = r.trail[:r.start], r.events[:0]
	r.betweenTicks, r.eventful, r.slowest, r.longest = false, false, nil, 0
	r.forgetCauses()
}

// record adds a node's result, or Idle for a halt, to the trail.
func (t *Tree) record(n *Node, to Status) {
	m := n.repeated
	if Status(m) != to {
		m = m&^toBits | mark(to&7) // a Behavior may return any number
		n.repeated = m&^fromBits | m&toBits<<fromShift
		t.eventful = true
	}
	t.trail = append(t.trail, m)
}

func (n *Node) recordHalt() {
	if n.tree.records {
		n.tree.record(n, Idle)
		n.tree.eventful = true // even if its last Event was a halt too
	}
}

// observer ticks a node under the probe and the clock.
type observer details

func (d *observer) Tick(n *Node) (status Status) {
	r, behavior := &n.tree.recording, d.behavior
	if r.probe != nil {
		r.probe(n, Idle)
	}
	if r.clock == nil || len(n.children) > 0 {
		status = behavior.Tick(n)
	} else {
		start := r.clock()
		status = behavior.Tick(n)
		if took := r.clock() - start; r.slowest == nil || took > r.longest {
			r.slowest, r.longest, r.eventful = n, took, true
		}
	}
	if r.probe != nil {
		r.probe(n, status)
	}
	return status
}
