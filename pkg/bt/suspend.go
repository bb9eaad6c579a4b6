package bt

import (
	"slices"
	"time"
)

// Suspend halts the running leaves and keeps all other progress. The next tick starts those leaves
// again, and timers do not count the time between the last tick and that one. Their parents, and
// Node.Status, still see them as Running. The clean-up of a Finally is not suspended.
func (t *Tree) Suspend() error {
	return t.between(func() {
		t.suspended = true
		t.root.pause()
	})
}

// Suspended reports whether the tree is between Suspend and its next tick or halt. In a Halter, it
// tells a pause, by Suspend or by a PauseUnless, from a halt. A paused leaf is not told again if it
// is then halted; see Builder.AfterPause.
func (t *Tree) Suspended() bool { return t.pausing || t.suspended && !t.cleaning }

// Paused reports whether the node is Running only in that it keeps its place.
func (n *Node) Paused() bool { return n.status == Running && (n.suspended || n.held()) }

// held reports whether Suspend, or a PauseUnless above the node, keeps it from being ticked.
func (n *Node) held() bool {
	for ; n.Parent() != nil; n = n.Parent() {
		if n.isCleanUp {
			return false
		}
		if p := n.Parent().rare().pauser; p != nil && p.holds(n) {
			return true
		}
	}
	return n.tree.suspended
}

// pause suspends the running leaves at and under n.
func (n *Node) pause() {
	n.tree.pausing = true
	n.suspend()
	n.tree.pausing = false
}

func (n *Node) suspend() {
	switch {
	case n.status != Running || n.suspended || n.isCleanUp:
	case len(n.children) == 0:
		n.Reset()
		n.status = Running
		n.setSuspended(true)
	default:
		for i := range n.children {
			n.children[i].suspend()
		}
	}
}

// anyPause reports whether some node may be held.
func (t *Tree) anyPause() bool {
	return t.suspended || slices.ContainsFunc(t.pausers, func(p *pauseUnless) bool { return p.turn != worksTurn })
}

// advance moves the tree's time on, but not that of the timers in a pause.
func (t *Tree) advance(now time.Duration) {
	if t.anyPause() {
		for _, timer := range t.timers {
			if timer.started && timer.node.held() {
				timer.deadline += now - t.now
			}
		}
	}
	t.now = now
}

func (n *Node) setSuspended(suspended bool) {
	n.suspended = suspended
	if suspended {
		n.tree.suspendedLeaves++
	} else {
		n.tree.suspendedLeaves--
	}
	n.install()
}

// restart is the Behavior of a suspended leaf.
func restart(n *Node) Status {
	n.setSuspended(false)
	n.status = Idle
	defer n.pauseEnded()
	n.status = n.run()
	return n.status
}
