// Package statuses gives a tree's changes of status as BehaviorTree.CPP's loggers would see them.
// There a parent turns RUNNING before its child is ticked, and every reset is a change, so a guard
// gives two in each tick.
package statuses

import "github.com/btexec/btexec/pkg/bt"

// A Mirror follows one tree, on that tree's goroutine.
type Mirror struct {
	tree     *bt.Tree
	changed  func(n *bt.Node, from, to bt.Status)
	statuses []bt.Status // by node
	halting  []*bt.Node  // halted in this tick, while those under them may still have events
}

// NewMirror returns a Mirror of a tree that is idle, which tells changed of each change.
func NewMirror(tree *bt.Tree, changed func(n *bt.Node, from, to bt.Status)) *Mirror {
	return &Mirror{tree: tree, changed: changed, statuses: make([]bt.Status, tree.Len())}
}

// Ticked must follow every tick, and every halt between two.
func (m *Mirror) Ticked() {
	for _, e := range m.tree.Events() {
		m.finishHalts(e.Node)
		if e.Halted() {
			m.halted(e.Node)
		} else {
			m.returned(e.Node, e.To)
		}
	}
	m.finishHalts(nil)
	m.resetIfIdle(m.tree.Root())
}

func (m *Mirror) returned(n *bt.Node, result bt.Status) {
	m.enter(n.Parent())
	if m.statuses[n.ID()].Completed() {
		m.reset(n) // its parent did, before ticking it again
	}
	for i := range n.NumChildren() {
		child := n.Child(i)
		switch haltedLater := child.Last() == bt.Idle; {
		case result.Completed():
			m.reset(child)
		case !haltedLater:
			m.resetIfIdle(child)
		}
	}
	if result != bt.Skipped {
		m.set(n, result)
	}
}

// halted begins a halt by resetting the siblings before the node, since a parent resets its children in order.
func (m *Mirror) halted(n *bt.Node) {
	if parent := n.Parent(); parent != nil {
		for i := 0; parent.Child(i) != n; i++ {
			if m.statuses[parent.Child(i).ID()].Completed() {
				m.resetIfIdle(parent.Child(i))
			}
		}
	}
	m.halting = append(m.halting, n)
}

// finishHalts resets the halted nodes that the next event's node is not under.
func (m *Mirror) finishHalts(next *bt.Node) {
	for last := len(m.halting) - 1; last >= 0 && !isUnder(next, m.halting[last]); last-- {
		m.reset(m.halting[last])
		m.halting = m.halting[:last]
	}
}

func isUnder(n, above *bt.Node) bool {
	return n != nil && (n.Parent() == above || isUnder(n.Parent(), above))
}

// enter makes a node and those above it RUNNING, from the top.
func (m *Mirror) enter(n *bt.Node) {
	if n != nil && m.statuses[n.ID()] != bt.Running {
		m.enter(n.Parent())
		m.reset(n)
		m.set(n, bt.Running)
	}
}

// resetIfIdle resets a node that the engine has reset by the end of the tick.
func (m *Mirror) resetIfIdle(n *bt.Node) {
	if n.Status() == bt.Idle {
		m.reset(n)
	}
}

// reset makes a node IDLE, after those under it.
func (m *Mirror) reset(n *bt.Node) {
	if m.statuses[n.ID()] == bt.Running {
		for i := range n.NumChildren() {
			m.reset(n.Child(i))
		}
	}
	m.set(n, bt.Idle)
}

func (m *Mirror) set(n *bt.Node, status bt.Status) {
	if from := m.statuses[n.ID()]; from != status {
		m.statuses[n.ID()] = status
		m.changed(n, from, status)
	}
}
