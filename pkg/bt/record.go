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
type mark uint32

func markOf(n *Node, to Status) mark { return mark(n.id)<<8 | mark(n.last)<<4 | mark(to) }

func (m mark) id() int32    { return int32(m >> 8) }
func (m mark) from() Status { return Status(m >> 4 & 7) }
func (m mark) to() Status   { return Status(m & 7) }

// inHalt is set in the mark of a result that a node gave while another was being halted.
const inHalt mark = 1 << 3

type recording struct {
	records bool
	ticked  bool   // the trail is that of a tick, and not of a Halt or Suspend
	trail   []mark // what the last call did
	earlier []mark // what the tick before it did
	events  []Event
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
		t.trail, t.earlier = make([]mark, 0, 2*t.Len()), make([]mark, 0, 2*t.Len())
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
	for i := len(t.events); i < len(t.trail); i++ {
		t.events = append(t.events, t.eventAt(i))
	}
	return t.events
}

// Changes yields the Events that are halts or have Changed. It is much cheaper than Events for a
// tick in which little changed.
func (t *Tree) Changes() iter.Seq[Event] {
	return func(yield func(Event) bool) {
		for i, m := range t.trail {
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
	for i := len(t.trail) - 1; i >= 0; i-- {
		if m := t.trail[i]; m.isResult() && m.to() != Skipped && !t.tickedChild(i) {
			return t.details[m.id()].node
		}
	}
	return nil
}

// Slowest returns the leaf that took longest in the last tick, or nil if none was timed.
func (t *Tree) Slowest() (*Node, time.Duration) { return t.slowest, t.longest }

// Last returns the To of the node's latest Event. Unlike Status, it outlasts a reset.
func (n *Node) Last() Status { return n.last }

// beginRecording precedes a tick, or a halt from outside.
func (r *recording) beginRecording(tick bool) {
	if r.ticked {
		r.trail, r.earlier = r.earlier, r.trail
	}
	r.ticked = tick
	r.trail = r.trail[:0]
	r.events = r.events[:0]
	if r.clock != nil || len(r.halts) > 0 || r.aborter != nil {
		r.slowest, r.longest = nil, 0
		r.forgetCauses()
	}
}

func (n *Node) record(to Status) {
	t, m := n.tree, markOf(n, to)
	n.last = to
	t.trail = append(t.trail, m)
}

// recordingBehavior returns the Behavior of a node in a tree that records.
func (d *details) recordingBehavior() Behavior {
	if t := d.node.tree; t.probe != nil || t.clock != nil && len(d.node.children) == 0 {
		return (*observer)(d)
	}
	return (*recorder)(d)
}

// recorder ticks a node and records its result.
type recorder details

func (d *recorder) Tick(n *Node) Status {
	status := d.behavior.Tick(n)
	n.record(status)
	return status
}

// observer is a recorder under a probe or a clock.
type observer details

func (d *observer) Tick(n *Node) Status {
	status := n.tree.observe(n, d.behavior)
	n.record(status)
	return status
}

// observe ticks a node under the probe and the clock.
func (r *recording) observe(n *Node, behavior Behavior) (status Status) {
	if r.probe != nil {
		r.probe(n, Idle)
	}
	if r.clock == nil || len(n.children) > 0 {
		status = behavior.Tick(n)
	} else {
		start := r.clock()
		status = behavior.Tick(n)
		if took := r.clock() - start; r.slowest == nil || took > r.longest {
			r.slowest, r.longest = n, took
		}
	}
	if r.probe != nil {
		r.probe(n, status)
	}
	return status
}
