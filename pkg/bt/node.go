package bt

import (
	"reflect"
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
	repeated mark // what is recorded if it repeats its last result; this holds its ID too
	status   Status

	suspended bool // it is a leaf that a pause has halted
	isCleanUp bool // it is the second child of a Finally
	tidies    bool // it has no child, or leaves none to be reset when it returns Skipped
}

func (n *Node) id() int32 { return n.repeated.id() }

type details struct {
	node, parent *Node
	behavior     Behavior // without recording or suspension
	halter       Halter
	manifest     *Manifest
	board        *Blackboard
	extras       *extras // nil if it would be empty
	pos          source.Pos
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

	lastError *Error       // see errorOf
	failure   string       // see FailureMessage
	pauser    *pauseUnless // of a PauseUnless
	cleanUp   *CleanUp     // of a Finally
}

func (n *Node) details() *details { return &n.tree.details[n.id()] }

// noExtras is only ever read.
var noExtras extras

func (n *Node) extras() *extras {
	if e := n.details().extras; e != nil {
		return e
	}
	return &noExtras
}

// extend returns the node's extras, for writing.
func (n *Node) extend() *extras {
	d := n.details()
	if d.extras == nil {
		d.extras = new(extras)
	}
	return d.extras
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
func (n *Node) Tick() Status { return n.tree.settle(n, n.run()) }

// run and settle are the two halves of Tick. The compiler inlines each of them, but not the two
// together, so the common controls write t.settle(child, child.run()) and visit a child in one call.
func (n *Node) run() Status { return n.behavior.Tick(n) }

// settle takes the result of a node's run.
func (t *Tree) settle(n *Node, result Status) Status {
	n.status = result
	if t.records {
		t.record(n, result)
	}
	return result
}

// Reset halts the node if it is Running, and makes it Idle. Only its parent's Behavior may call it.
func (n *Node) Reset() {
	if n.status == Running || n.status == Skipped {
		n.resetLive()
	} else {
		n.status = Idle
	}
}

// resetLive is apart from Reset to keep that small enough to be inlined.
func (n *Node) resetLive() {
	switch {
	case n.status == Skipped && n.tidies:
	case n.status == Running && n.isCleanUp:
		return // a clean-up outlives a halt of its Finally
	default:
		n.stopBy(n.Parent())
	}
	n.status = Idle
}

// forceReset is Reset that does not spare a clean-up.
func (n *Node) forceReset() {
	if n.status == Running || n.status == Skipped {
		n.stopBy(n.Parent())
	}
	n.status = Idle
}

// ResetChildren resets every child, from the first.
func (n *Node) ResetChildren() { resetAll(n.children) }

func resetAll(nodes []Node) {
	for i := range nodes {
		nodes[i].Reset()
	}
}

func countWithStatus(nodes []Node, status Status) (count int) {
	for i := range nodes {
		if nodes[i].status == status {
			count++
		}
	}
	return count
}

// stop halts a Running node, and resets the children that a Skipped one has kept as they were.
func (n *Node) stop() {
	switch {
	case n.suspended:
		n.setSuspended(false)
		n.pauseEnded()
	case n.status == Running:
		n.recordHalt()
		n.details().halter.Halt(n)
	case n.tidies:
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
	status := n.tree.settle(child, child.run())
	if status.Completed() {
		child.status = Idle
	}
	return status
}

// Yield asks for the next tick to come at once, and returns Running.
func (n *Node) Yield() Status { return n.tree.yield() }

func (t *Tree) yield() Status {
	t.yielded = true
	return Running
}

// Abort ends the tick at once and does not return. No further node is ticked, the tree is halted,
// and Tree.Tick returns an *Error that wraps err. It may be called only from a Tick or Halt.
func (n *Node) Abort(err error) { panic(abort{n.errorOf(err)}) }

// errorOf returns the same Error for as long as it is given the same pointer. The guard of a
// PauseUnless aborts on every tick while it is unknown, and that should allocate nothing.
func (n *Node) errorOf(err error) *Error {
	if reflect.ValueOf(err).Kind() != reflect.Pointer { // it may not even be comparable
		return &Error{Node: n, Err: err}
	}
	rare := n.extend().extendRare()
	if rare.lastError == nil || rare.lastError.Err != err { //nolint:errorlint // only the very same error will do
		rare.lastError = &Error{Node: n, Err: err}
	}
	return rare.lastError
}

// Now returns the time that was given to the current tick.
func (n *Node) Now() time.Duration { return n.tree.now }

// Status returns the result of the node's last tick, or Idle if it has been reset since.
func (n *Node) Status() Status { return n.status }

// ID returns the node's index in depth-first order; the root's is 0.
func (n *Node) ID() int { return int(n.id()) }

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
