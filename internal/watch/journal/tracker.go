package journal

import (
	"github.com/btexec/btexec/pkg/bt"
	"github.com/btexec/btexec/pkg/script"
)

// statuses translates the To of a bt.Event.
var statuses = [...]Status{
	bt.Idle: Halted, bt.Running: Running, bt.Success: Success, bt.Failure: Failure, bt.Skipped: Skipped,
}

// A Tracker finds what changed in a bt.Tree that records its events. It belongs to the tree's goroutine.
type Tracker struct {
	tree        *bt.Tree
	description *Tree
	nodes       []tracked
	round       uint64
	visited     []*bt.Node // by the latest tick, and halted since
	before      []*bt.Node
	places      []Place
	values      [][]script.Value // by scope and entry
}

type tracked struct {
	shown  Transition
	result bt.Status // of its latest event
	round  uint64    // of its latest event
}

// NewTracker starts tracking a tree, whose main BehaviorTree element has the given ID.
func NewTracker(tree *bt.Tree, id string) *Tracker {
	t := &Tracker{
		tree:        tree,
		description: Describe(tree, id),
		nodes:       make([]tracked, tree.Len()),
		values:      make([][]script.Value, len(tree.Blackboards())),
	}
	for id, n := range t.description.Nodes {
		if n.Memory {
			t.places = append(t.places, Place{Node: id})
		}
	}
	return t
}

// Description returns the Tree of its key frames, which may be added to before the first.
func (t *Tracker) Description() *Tree { return t.description }

// Ticked adds to f what the tick that has just ended did.
func (t *Tracker) Ticked(f *Frame) {
	t.before, t.visited = t.visited, t.before[:0]
	t.Halted(f)
	// The node that settled a tick has no event only if it aborted that tick.
	if n := t.tree.Decider(); n != nil && t.nodes[n.ID()].round != t.round {
		t.nodes[n.ID()].round = t.round
		t.visited = append(t.visited, n)
		t.show(f, n, Aborted, Reset)
	}
	for _, n := range t.before {
		if node := &t.nodes[n.ID()]; node.round != t.round && node.shown.Phase == Reset {
			t.show(f, n, node.shown.Status, Past)
		}
	}
}

// Halted adds to f what the Halt or Suspend that has just ended did.
func (t *Tracker) Halted(f *Frame) {
	t.round++
	changes, start := len(f.Transitions), len(t.visited)
	for _, e := range t.tree.Events() {
		node := &t.nodes[e.Node.ID()]
		if node.round != t.round {
			t.visited = append(t.visited, e.Node)
		} else if node.result != e.To {
			t.show(f, e.Node, statuses[node.result], Reset) // it has a second result in this tick
		}
		node.result, node.round = e.To, t.round
	}
	for _, n := range t.visited[start:] {
		result, phase := t.nodes[n.ID()].result, Held
		if result == bt.Idle || n.Status() == bt.Idle {
			phase = Reset
		}
		t.show(f, n, statuses[result], phase)
	}
	if len(f.Transitions) > changes {
		t.Sweep(f)
	} else {
		t.scanBlackboards(f)
	}
}

// Sweep adds to f the changes that no event announces: resets of finished nodes, places, and writes
// to blackboards. Its cost grows with the size of the tree, so a tick in which no status changed
// leaves out the first two; call it now and then between ticks.
func (t *Tracker) Sweep(f *Frame) {
	for id := range t.nodes {
		if shown := &t.nodes[id].shown; shown.Status != "" && shown.Phase == Held {
			if n := t.tree.Node(id); n.Status() == bt.Idle && shown.Status == Running {
				t.show(f, n, Halted, Reset) // in a tick that a panic cut short
			} else if n.Status() == bt.Idle {
				t.show(f, n, shown.Status, Past)
			}
		}
	}
	for i := range t.places {
		place := &t.places[i]
		if child := t.tree.Node(place.Node).Place(); child != place.Child {
			place.Child = child
			f.Places = append(f.Places, *place)
		}
	}
	t.scanBlackboards(f)
}

// Key makes f a key frame, with the whole state of the tree in place of its changes.
func (t *Tracker) Key(f *Frame) {
	t.Sweep(f)
	f.Tree, f.Transitions, f.Blackboard = t.description, f.Transitions[:0], f.Blackboard[:0]
	for i := range t.nodes {
		if shown := t.nodes[i].shown; shown.Status != "" {
			f.Transitions = append(f.Transitions, shown)
		}
	}
	f.Places = append(f.Places[:0], t.places...)
	for _, values := range t.values {
		clear(values)
	}
	t.scanBlackboards(f)
}

func (t *Tracker) show(f *Frame, n *bt.Node, status Status, phase Phase) {
	if shown := &t.nodes[n.ID()].shown; shown.Status != status || shown.Phase != phase {
		*shown = Transition{Node: n.ID(), Status: status, Phase: phase}
		f.Transitions = append(f.Transitions, *shown)
	}
}

func (t *Tracker) scanBlackboards(f *Frame) {
	for scope, board := range t.tree.Blackboards() {
		for i, entry := range board.Entries() {
			if i == len(t.values[scope]) {
				t.values[scope] = append(t.values[scope], script.Value{})
			}
			known, value := &t.values[scope][i], entry.Get()
			if value == *known {
				continue
			}
			if !value.Equal(*known) {
				f.Blackboard = append(f.Blackboard, Entry{Scope: scope, Key: entry.Key, Value: Value{Live: value}})
			}
			*known = value
		}
	}
}
