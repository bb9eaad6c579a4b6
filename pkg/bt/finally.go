package bt

import (
	"errors"
	"fmt"
)

var _ = addition(Manifest{
	Tag: "Finally", Kind: KindControl, MinChildren: 2, MaxChildren: 2, Traits: Traits{Waits: true},
	Description: "Runs its first child, and then its second to the end, however the first ends: even by a halt.",
	Build: func(b *Builder) (Behavior, error) {
		c := &CleanUp{node: b.Node}
		b.Keep(&c.stage, &c.result, &c.aborted)
		b.extend().extendRare().cleanUp = c
		b.tree.cleanUps = append(b.tree.cleanUps, c)
		return (*finally)(c), nil
	},
})

// The children of a Finally.
const (
	protectedChild = iota
	cleanUpChild
)

// The stages of a CleanUp.
const (
	notOwed  = iota
	owed     // the work is running
	due      // the work has ended, and may still be stopping
	cleaning // the second child is running
	cleaned  // during a pause, so the Finally has yet to return its result
)

// A CleanUp is the state of one Finally. While the Finally is ticked, it ticks its second child
// itself. Once it is halted or paused the tree does, after the root.
type CleanUp struct {
	node    *Node
	stage   int
	result  Status // that the Finally will return; Idle while the work runs, and after a halt
	aborted bool   // the second child aborted, and the Finally must pass that on

	// These are only for words.
	decider *Node
	fault   *Error
	failure Error // what fault points to after a plain Failure, so that none is allocated
}

// finally is a CleanUp as a Behavior.
type finally CleanUp

func (f *finally) Tick(n *Node) Status {
	c := (*CleanUp)(f)
	if c.Halted() {
		return Running // the last entry's clean-up comes first
	}
	if c.stage == notOwed || c.stage == owed {
		c.stage = owed
		work := &n.children[protectedChild]
		status := work.Tick()
		if status == Running {
			return Running
		}
		c.stage, c.result, c.decider, c.fault = due, status, work.decider(), nil
		work.Reset()
	}
	abortedInPause := c.aborted
	if c.Underway() {
		c.step()
	}
	if c.stage != cleaned {
		return Running
	}
	result, aborted := c.result, c.aborted
	f.Halt(n)
	if abortedInPause {
		n.Abort(fmt.Errorf("its clean-up %w with an error during the pause", ErrCleanUpFailed))
	} else if aborted {
		panic(abort{c.fault})
	}
	return result
}

func (f *finally) Halt(*Node) {
	switch f.stage {
	case owed:
		f.stage = due
	case cleaned:
		f.stage = notOwed
	}
	f.result, f.aborted = Idle, false
}

// ErrCleanUpFailed is how a clean-up ends whose node returned Failure.
var ErrCleanUpFailed = errors.New("failed")

// step gives a clean-up that is underway one tick.
func (c *CleanUp) step() {
	t, child := c.node.tree, &c.node.children[cleanUpChild]
	wait, refusal := t.supervisor.clear(c)
	if refusal != nil {
		_ = child.contain(nil, child.forceReset) // the refusal matters more than a script of the halt
		c.end(&Error{Node: c.node, Err: refusal})
		return
	}
	if c.stage == due && (wait || c.innerUnderway()) {
		return
	}
	c.stage = cleaning
	var status Status
	fault := child.contain(nil, func() {
		status = child.Tick()
		if status != Running {
			child.forceReset()
		}
	})
	switch {
	case fault != nil:
		c.aborted = c.result != Idle
		c.end(fault)
	case status == Failure:
		c.failure = Error{Node: child.decider(), Err: ErrCleanUpFailed}
		c.end(&c.failure)
	case status != Running:
		c.end(nil)
	}
}

// innerUnderway reports whether a Finally in the work is still cleaning up, which comes first.
func (c *CleanUp) innerUnderway() bool {
	for _, other := range c.node.tree.cleanUps {
		if other.Underway() && c.Protects(other.node) {
			return true
		}
	}
	return false
}

func (c *CleanUp) end(fault *Error) {
	t := c.node.tree
	if t.supervisor.Ended != nil {
		t.supervisor.Ended(c, fault)
	}
	if c.result == Idle {
		c.stage, t.yielded = notOwed, true // a new entry, or the next run, may be waiting
		return
	}
	c.stage = cleaned
	if c.aborted || fault != nil && c.result != Failure {
		c.result, c.fault = Failure, fault
	}
}

// Node returns the Finally.
func (c *CleanUp) Node() *Node { return c.node }

// Owed reports whether the work has begun and the clean-up has not ended.
func (c *CleanUp) Owed() bool { return c.stage == owed || c.Underway() }

// Underway reports whether the work has ended and the clean-up has not.
func (c *CleanUp) Underway() bool { return c.stage == due || c.stage == cleaning }

// Started reports whether the clean-up's node is running.
func (c *CleanUp) Started() bool { return c.stage == cleaning }

// Halted reports whether the clean-up is underway for a Finally that was halted.
func (c *CleanUp) Halted() bool { return c.Underway() && c.result == Idle }

// Owe puts a clean-up that is not owed underway, as if its Finally had just been halted.
func (c *CleanUp) Owe() {
	if c.stage == notOwed {
		c.stage = due
	}
}

// Protects reports whether a node is in the Finally's work.
func (c *CleanUp) Protects(n *Node) bool {
	return n.tree == c.node.tree && c.node.id() < n.id() && n.id() < c.node.children[cleanUpChild].id()
}

// Cause says what settled the Finally's last result: a fault of the clean-up, or else the node that
// settled the work's. Both are nil if that is not known.
func (c *CleanUp) Cause() (decider *Node, fault *Error) { return c.decider, c.fault }

// CleanUp returns the state of a Finally, and nil for any other node.
func (n *Node) CleanUp() *CleanUp { return n.rare().cleanUp }

// InCleanUp reports whether the node is in the second child of a Finally.
func (n *Node) InCleanUp() bool {
	for n != nil && !n.isCleanUp {
		n = n.Parent()
	}
	return n != nil
}

// checkCleanUp refuses a leaf that could move the robot after it was stopped.
func (b *Builder) checkCleanUp() error {
	m := b.Manifest()
	if m.Server == "" && m.Stream == "" || !b.InCleanUp() {
		return nil
	}
	what := "an action"
	if m.Stream != "" {
		what = "a stream"
	}
	return fmt.Errorf("%s cannot be in the clean-up of a Finally, which runs even after an e-stop or ~/stop; "+
		"call a service or publish once there, or put it after the Finally", what)
}
