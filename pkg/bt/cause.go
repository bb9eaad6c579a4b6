package bt

import (
	"cmp"
	"slices"
)

// causes is what a recording needs to tell why each node was halted.
//
// A halt begins at its origin: the control that stops a child, or a node that its own script stops.
// The cause is found from there, by comparing the tick with the one before it. Of the children that
// the origin ticked both times, the last one whose result changed made it act. That child changed
// because of one of its own, and so on down to a leaf, or to a node that changed of its own accord.
type causes struct {
	origin  *Node // of the halt under way
	aborter *Node
	halts   []halt

	tickedEarlier []bool // by node ID; empty until a cause is asked for
}

// A halt stands for the marks of the nodes that were halted in one go.
type halt struct {
	at     int // where they start in the trail
	origin *Node
	cause  *Node // nil until it is asked for
}

func (c *causes) forgetCauses() {
	c.origin, c.aborter, c.halts, c.tickedEarlier = nil, nil, c.halts[:0], c.tickedEarlier[:0]
}

// stopBy stops a node on behalf of its parent or of itself, unless a halt is already under way.
func (n *Node) stopBy(origin *Node) {
	t := n.tree
	if !t.records || t.origin != nil || t.betweenTicks || t.aborting {
		n.stop()
		return
	}
	start := len(t.trail)
	t.origin = origin
	if last := len(t.halts) - 1; last < 0 || t.halts[last].origin != origin || start == t.start || t.trail[start-1].isResult() {
		t.beginHalt(origin, nil)
	}
	if origin == n {
		t.halts[len(t.halts)-1].cause = n
	}
	n.stop()
	t.origin = nil
}

// tickInHalt ticks a child from its parent's Halt. What it answers decides nothing.
func (n *Node) tickInHalt() {
	start := len(n.tree.trail)
	n.Tick()
	n.tree.discount(start)
}

// discount marks the results from an index of the trail on as deciding nothing.
func (t *Tree) discount(start int) {
	for i := start; i < len(t.trail); i++ {
		t.trail[i] |= inHalt
	}
}

// abortedBy makes a node the cause of the halts that follow.
func (t *Tree) abortedBy(n *Node) {
	if t.records {
		t.aborter = n
		t.blame(n)
	}
}

// blame is abortedBy for a node after which the tick goes on.
func (t *Tree) blame(n *Node) {
	t.beginHalt(n, n)
}

// blameChangeUnder makes what has changed under a node the cause of the halts that follow.
func (t *Tree) blameChangeUnder(n *Node) {
	t.beginHalt(n, nil)
}

// beginHalt accounts for the halts that follow. A cause that is nil is found when it is asked for.
func (t *Tree) beginHalt(origin, cause *Node) {
	if t.records {
		t.halts = append(t.halts, halt{at: len(t.trail), origin: origin, cause: cause})
		t.eventful = true
	}
}

// decider returns the node at or under n that settled the result which n has just given.
func (n *Node) decider() *Node {
	t, lastID := n.tree, n.lastDescendant().id()
	for i := len(t.trail) - 1; i >= t.start && n.id() <= t.trail[i].id() && t.trail[i].id() <= lastID; i-- {
		if m := t.trail[i]; m.isResult() && m.to() != Skipped && !t.tickedChild(i) {
			return t.details[m.id()].node
		}
	}
	return n
}

func (m mark) isResult() bool { return m.to() != Idle && m&inHalt == 0 }

// causeOf returns the cause of the halt whose mark is at an index of the trail.
func (t *Tree) causeOf(at int) *Node {
	next, _ := slices.BinarySearchFunc(t.halts, at+1, func(h halt, at int) int { return cmp.Compare(h.at, at) })
	if next == 0 {
		return nil
	}
	h := &t.halts[next-1]
	if h.cause == nil {
		h.cause = t.findCause(h.origin, h.at)
	}
	return h.cause
}

// findCause descends from a node whose marks, and those of its children, end before an index.
func (t *Tree) findCause(n *Node, end int) *Node {
	if len(t.tickedEarlier) == 0 {
		t.tickedEarlier = append(t.tickedEarlier, make([]bool, t.Len())...)
		for _, m := range t.trail[t.earlierStart:t.start] {
			t.tickedEarlier[m.id()] = t.tickedEarlier[m.id()] || m.isResult()
		}
	}
	for {
		at := t.decisiveChild(n, end)
		if at < 0 {
			return n
		}
		n, end = t.details[t.trail[at].id()].node, at
	}
}

// decisiveChild returns the index in the trail of the child's result that made a node act as it
// did, or -1 if the node did so of its own accord.
func (t *Tree) decisiveChild(n *Node, end int) int {
	first, last, changed, allEarlier := -1, -1, -1, true
	lastID := n.lastDescendant().id()
	for i := end - 1; i >= t.start && n.id() < t.trail[i].id() && t.trail[i].id() <= lastID; i-- {
		m := t.trail[i]
		if !m.isResult() || t.details[m.id()].parent != n {
			continue
		}
		first, last = i, max(last, i)
		earlier := t.tickedEarlier[m.id()]
		allEarlier = allEarlier && earlier
		// Of a child's several results in one tick, the first is the one that the earlier tick bears on.
		if earlier && m.from() != m.to() && (changed < 0 || t.trail[changed].id() == m.id()) {
			changed = i
		}
	}
	if changed >= 0 || last < 0 {
		return changed
	}
	traits := n.Manifest().Traits
	choseAnother := !t.tickedEarlier[t.trail[first].id()] && !traits.Memory && !traits.Concurrent
	tickedNone := !slices.ContainsFunc(n.children, func(child Node) bool { return t.tickedEarlier[child.id()] })
	if t.tickedEarlier[n.id()] && (allEarlier || choseAnother || tickedNone) {
		return -1
	}
	return last
}

// tickedChild reports whether the result at an index of the trail followed one of a child.
func (t *Tree) tickedChild(at int) bool {
	n := t.details[t.trail[at].id()].node
	if at > t.start && t.trail[at-1].isResult() { // a descendant can come just before only if it is a child
		return t.details[t.trail[at-1].id()].parent == n
	}
	lastID := n.lastDescendant().id()
	for i := at - 1; i >= t.start && n.id() < t.trail[i].id() && t.trail[i].id() <= lastID; i-- {
		if t.trail[i].isResult() {
			return true
		}
	}
	return false
}

func (n *Node) lastDescendant() *Node {
	for len(n.children) > 0 {
		n = &n.children[len(n.children)-1]
	}
	return n
}
