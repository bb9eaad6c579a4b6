package bt

import (
	"errors"
	"iter"
)

// ErrUnknown matches the error of a leaf that has no answer. It ends the run like any other error
// given to Abort, except in the guard of a PauseUnless.
var ErrUnknown = errors.New("unknown")

var _ = addition(Manifest{
	Tag: "PauseUnless", Kind: KindControl, MinChildren: 2, MaxChildren: 3, Traits: Traits{Reactive: true, Waits: true},
	Description: "Runs its second child while its first succeeds. Otherwise pauses it, keeping its place, and runs the third.",
	Build: func(b *Builder) (Behavior, error) {
		p := &pauseUnless{Pause: Pause{Node: b.Node}}
		b.Keep(&p.turn, &p.meanwhileDone)
		b.extend().extendRare().pauser = p
		b.tree.pausers = append(b.tree.pausers, p)
		return p, nil
	},
})

// The children of a PauseUnless.
const (
	guardChild = iota
	workChild
	meanwhileChild
)

// Whose turn it is in a PauseUnless.
const (
	worksTurn      = iota // the guard holds, or the node is not running
	meanwhilesTurn        // the guard is false
	nobodysTurn           // the guard has given no answer
)

type pauseUnless struct {
	turn          int
	meanwhileDone bool // in this pause
	Pause              // as of the last tick; it is only for words
}

// A Pause says why a PauseUnless is not running its work.
type Pause struct {
	Node *Node
	// By is the node in the guard that settled its result. By.Last says how, unless Unknown is set.
	By *Node
	// Unknown is the error of By if that had no answer.
	Unknown error
}

func (p *pauseUnless) Tick(n *Node) Status {
	switch p.tickGuard(n) {
	case Success:
		resetAll(n.children[meanwhileChild:])
		p.turn, p.meanwhileDone = worksTurn, false
		if status := n.children[workChild].Tick(); status != Running {
			return n.finish(status)
		}
	case Failure:
		p.turn = meanwhilesTurn
		p.pauseChildren(n.children[workChild:meanwhileChild])
		if p.tickMeanwhile(n) == Failure {
			p.Halt(n)
			return n.finish(Failure)
		}
	default:
		p.turn = nobodysTurn
		p.pauseChildren(n.children[workChild:])
	}
	return Running
}

// tickGuard returns Idle for a guard that is unknown.
func (p *pauseUnless) tickGuard(n *Node) (status Status) {
	guard := &n.children[guardChild]
	unknown := guard.contain(ErrUnknown, func() { status = n.tickChild() })
	switch {
	case unknown != nil:
		p.By, p.Unknown = unknown.Node, unknown.Err
	case status != Success:
		p.By, p.Unknown = guard.decider(), nil
	}
	if status == Skipped {
		guard.Reset()
	}
	return status
}

// pauseChildren gives the guard as the cause of the halts.
func (p *pauseUnless) pauseChildren(children []Node) {
	t := p.Node.tree
	outer := t.origin
	if p.Unknown != nil {
		t.blame(p.By)
	} else {
		t.blameChangeUnder(p.Node)
	}
	t.origin = p.Node
	for i := range children {
		children[i].pause()
	}
	t.origin = outer
}

func (p *pauseUnless) tickMeanwhile(n *Node) Status {
	if len(n.children) <= meanwhileChild || p.meanwhileDone {
		return Success
	}
	meanwhile := &n.children[meanwhileChild]
	status := meanwhile.Tick()
	if status != Running {
		p.meanwhileDone = true
		meanwhile.Reset()
	}
	return status
}

func (p *pauseUnless) Halt(*Node) { p.turn, p.meanwhileDone = worksTurn, false }

// holds reports whether it keeps one of its children paused.
func (p *pauseUnless) holds(child *Node) bool {
	switch child {
	case &p.Node.children[guardChild]:
		return false
	case &p.Node.children[workChild]:
		return p.turn != worksTurn
	}
	return p.turn == nobodysTurn
}

// Pauses yields the PauseUnless nodes whose guards kept their work from running in the last tick,
// of a tree that records.
func (t *Tree) Pauses() iter.Seq[Pause] {
	return func(yield func(Pause) bool) {
		for _, p := range t.pausers {
			if p.turn != worksTurn && p.By != nil && !p.Node.held() && !yield(p.Pause) {
				return
			}
		}
	}
}

// InPauseGuard reports whether the node is in the guard of a PauseUnless, where being unknown
// pauses the work and does not end the run.
func (n *Node) InPauseGuard() bool {
	for ; n.Parent() != nil; n = n.Parent() {
		if n.Parent().rare().pauser != nil && n == n.Parent().Child(guardChild) {
			return true
		}
	}
	return false
}
