package bt

import (
	"time"

	"github.com/btexec/btexec/pkg/source"
)

// A Behavior is what a node does when it is ticked.
//
// Tick must not block. n.Status() is still the result of the previous tick, so the node is starting
// if that is not Running. A control or decorator ticks its children with n.Child(i).Tick(), and
// must Reset a running child that it stops ticking. When it returns anything but Running, the
// engine resets all its children; a decorator's child is also reset whenever it has completed.
type Behavior interface {
	Tick(n *Node) Status
}

// A Halter is a Behavior that is told when its node is stopped while Running. Halt must not block.
// The engine halts the node's running children afterwards. After an aborted tick, controls and
// decorators are told even if they were not yet Running.
type Halter interface {
	Halt(n *Node)
}

// A Placer is a Behavior with a place among its children, which monitors show.
type Placer interface {
	Place() int
}

// TickFunc makes a function a Behavior.
type TickFunc func(n *Node) Status

// Tick implements Behavior.
func (f TickFunc) Tick(n *Node) Status { return f(n) }

// A Node is one node of a built Tree. It holds only what a tick needs; the rest is in details.
type Node struct {
	behavior Behavior
	children []Node
	tree     *Tree
	id       int32
	status   Status
	last     Status // as recorded
}

type details struct {
	node, parent *Node
	behavior     Behavior // without recording or suspension
	halter       Halter
	manifest     *Manifest
	board        *Blackboard
	extras       *extras // nil if it would be empty
	pos          source.Pos
	suspended    bool
	isCleanUp    bool // it is the second child of a Finally
}

type extras struct {
	name  string
	attrs []Attr
	ports []*Port
	uses  []Use
	rare  *rareExtras // nil if it would be empty
}

// rareExtras are apart, so that a node with only a name or a port does not pay for them.
type rareExtras struct {
	afterPause []func()
	paths      []*Path

	failure string       // see FailureMessage
	pauser  *pauseUnless // of a PauseUnless
	cleanUp *CleanUp     // of a Finally
}

func (n *Node) details() *details { return &n.tree.details[n.id] }

// noExtras is only ever read.
var noExtras extras

func (n *Node) extras() *extras {
	if e := n.details().extras; e != nil {
		return e
	}
	return &noExtras
}

// noRareExtras is only ever read.
var noRareExtras rareExtras

func (n *Node) rare() *rareExtras {
	if r := n.extras().rare; r != nil {
		return r
	}
	return &noRareExtras
}

// extendRare returns the rareExtras, for writing.
func (e *extras) extendRare() *rareExtras {
	if e.rare == nil {
		e.rare = new(rareExtras)
	}
	return e.rare
}

// Tick ticks the node. Only its parent's Behavior may call it.
func (n *Node) Tick() Status {
	// This is small enough to be inlined, which makes visiting a node cost one call.
	n.status = n.behavior.Tick(n)
	return n.status
}

// Reset halts the node if it is Running, and makes it Idle. Only its parent's Behavior may call it.
func (n *Node) Reset() {
	if n.status == Running || n.status == Skipped {
		n.resetLive()
	} else {
		n.status = Idle
	}
}

// resetLive spares a clean-up, which outlives a halt of its Finally.
func (n *Node) resetLive() {
	if n.status == Skipped || !n.details().isCleanUp {
		n.forceReset()
	}
}

func (n *Node) forceReset() {
	if n.status == Running || n.status == Skipped {
		n.stopByParent()
	}
	n.status = Idle
}

// stopByParent is apart from Reset to keep that small enough to be inlined.
//
//go:noinline
func (n *Node) stopByParent() {
	if n.tree.records && (n.status == Running || len(n.children) > 0) {
		n.stopBy(n.Parent())
	} else {
		n.stop()
	}
}

// ResetChildren resets every child, from the first.
func (n *Node) ResetChildren() { resetAll(n.children) }

func resetAll(nodes []Node) {
	for i := range nodes {
		nodes[i].Reset()
	}
}

// stop halts a Running node. A Skipped one may have kept its children as they were, unless it is a
// sequence or the like, which may also have too many to look through on every tick.
func (n *Node) stop() {
	if d := n.details(); d.suspended {
		n.setSuspended(false)
		n.pauseEnded()
	} else if n.status == Running {
		if n.tree.records {
			n.record(Idle)
		}
		d.halter.Halt(n)
	} else if d.manifest.Memory || d.manifest.Reactive {
		return
	}
	n.ResetChildren()
}

// halterOf is called while building, because asserting an interface now and then allocates.
func halterOf(behavior Behavior) Halter {
	if h, ok := behavior.(Halter); ok {
		return h
	}
	return indifferent{}
}

type indifferent struct{}

func (indifferent) Halt(*Node) {}

// finish resets the children and returns status.
func (n *Node) finish(status Status) Status {
	n.ResetChildren()
	return status
}

// tickChild ticks a decorator's child, and resets it if it has completed.
func (n *Node) tickChild() Status {
	child := &n.children[0]
	status := child.Tick()
	if status.Completed() {
		child.status = Idle
	}
	return status
}

// Yield asks for the next tick to come at once, and returns Running.
func (n *Node) Yield() Status {
	n.tree.yielded = true
	return Running
}

// Abort ends the tick at once and does not return. No further node is ticked, the tree is halted,
// and Tree.Tick returns an *Error that wraps err. It may be called only from a Tick or Halt.
func (n *Node) Abort(err error) { panic(abort{&Error{Node: n, Err: err}}) }

// Now returns the time that was given to the current tick.
func (n *Node) Now() time.Duration { return n.tree.now }

// Status returns the result of the node's last tick, or Idle if it has been reset since.
func (n *Node) Status() Status { return n.status }

// ID returns the node's index in depth-first order; the root's is 0.
func (n *Node) ID() int { return int(n.id) }

// Tree returns the tree that the node is in.
func (n *Node) Tree() *Tree { return n.tree }

// Parent returns the node's parent, or nil for the root.
func (n *Node) Parent() *Node { return n.details().parent }

// NumChildren returns the number of children.
func (n *Node) NumChildren() int { return len(n.children) }

// Child returns the child at index i.
func (n *Node) Child(i int) *Node { return &n.children[i] }

// Manifest returns the node's type.
func (n *Node) Manifest() *Manifest { return n.details().manifest }

// Tag returns the tag of the node's type.
func (n *Node) Tag() string { return n.Manifest().Tag }

// Name returns the name given to the node, or else a SubTree's ID, or else its tag.
func (n *Node) Name() string {
	if name := n.extras().name; name != "" {
		return name
	}
	if id, ok := n.Attr(subTreeIDAttr); ok && n.Manifest().Kind == KindSubTree {
		return id
	}
	return n.Tag()
}

// Pos returns where the node was written.
func (n *Node) Pos() source.Pos { return n.details().pos }

// Attrs returns the node's attributes as they were written. The caller must not change them.
func (n *Node) Attrs() []Attr { return n.extras().attrs }

// Attr returns the text of one attribute, and whether it was written.
func (n *Node) Attr(name string) (string, bool) {
	a, ok := findAttr(n.Attrs(), name)
	return a.Value, ok
}

// Blackboard returns the blackboard that the node's ports and scripts use. That of a SubTree node
// is the outer one.
func (n *Node) Blackboard() *Blackboard { return n.details().board }

// Place returns the index of the child at which a node with memory will resume, and -1 for other nodes.
func (n *Node) Place() int { return placeOf(n.details().behavior) }

func placeOf(behavior Behavior) int {
	if p, ok := behavior.(Placer); ok {
		return p.Place()
	}
	return -1
}
