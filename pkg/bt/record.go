package bt

import "time"

// An Event is a node's result in a tick, or its halt.
type Event struct {
	Node *Node

	// To is the result, or Idle for a halt. From is the To of the node's previous Event, so a guard
	// that keeps its answer has From equal to To. Resetting a node that is not running is no Event.
	From, To Status

	// Cause, of a halt, is the node that was ticked last before it: the guard that changed its
	// answer, the Timeout that ran out, the node that aborted. It is nil for Halt and Suspend.
	Cause *Node
}

// Halted reports whether the event is a halt.
func (e Event) Halted() bool { return e.To == Idle }

// Changed reports whether the event differs from the node's previous one.
func (e Event) Changed() bool { return e.From != e.To }

type recording struct {
	records bool
	events  []Event
	entered *Node // the node whose tick began last
	decider *Node
	probe   func(*Node, Status)

	clock   func() time.Duration
	slowest *Node
	longest time.Duration
}

// Record makes the tree keep Events and its Decider from now on. If clock is not nil, it is read
// before and after each leaf, to find the Slowest. Record may be called again between ticks.
func (t *Tree) Record(clock func() time.Duration) {
	if t.clock = clock; !t.records {
		t.records = true
		t.events = make([]Event, 0, t.Len())
		for n := range t.Nodes() {
			n.install()
		}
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
func (t *Tree) Events() []Event { return t.events }

// Decider returns the node that settled the last tick's result: the last one to return anything but
// Skipped without ticking a child, or the one that aborted. It is nil if there was none.
func (t *Tree) Decider() *Node { return t.decider }

// Slowest returns the leaf that took longest in the last tick, or nil if none was timed.
func (t *Tree) Slowest() (*Node, time.Duration) { return t.slowest, t.longest }

// Last returns the To of the node's latest Event. Unlike Status, it outlasts a reset.
func (n *Node) Last() Status { return n.details().last }

func (r *recording) beginRecording() {
	if r.records {
		r.events, r.decider, r.slowest, r.longest = r.events[:0], nil, nil, 0
	}
}

func (r *recording) recordHalt(n *Node) {
	if r.records {
		r.add(n.details(), Idle, r.entered)
	}
}

func (r *recording) add(d *details, to Status, cause *Node) {
	r.events = append(r.events, Event{Node: d.node, From: d.last, To: to, Cause: cause})
	d.last = to
}

// recorder is the Behavior of every node of a tree that records.
type recorder details

func (d *recorder) Tick(n *Node) (status Status) {
	r := &n.tree.recording
	if r.entered = n; r.probe == nil && r.clock == nil {
		status = d.behavior.Tick(n)
	} else {
		status = r.observe(n, d.behavior)
	}
	if r.entered == n && status != Skipped {
		r.decider = n
	}
	r.add((*details)(d), status, nil)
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
