package bt

import (
	"errors"
	"fmt"
	"iter"
	"time"

	"github.com/btexec/btexec/internal/lang/constants"
)

// A Tree is a built tree and the state of its run.
type Tree struct {
	root      *Node
	now       time.Duration
	yielded   bool
	suspended bool // between Suspend and the next tick or halt
	pausing   bool // leaves are being halted for a pause
	cleaning  bool // clean-ups are being ticked apart from the root
	aborting  bool
	ticking   bool // a tick has begun and has not returned
	recording
	fault error // of the last tick that was aborted

	details []details // by ID
	boards  []*Blackboard
	atEnd   []func()

	pausers    []*pauseUnless
	cleanUps   []*CleanUp
	supervisor Supervisor

	attachments []attachment
	built       bool
	constants   constants.Set
	log         func(n *Node, level, text string)
	state
}

// An Error is the reason that a node aborted a tick.
type Error struct {
	Node *Node
	Err  error
}

func (e *Error) Error() string { return e.Node.Pos().Errorf("%s: %v", e.Node.Name(), e.Err).Error() }

func (e *Error) Unwrap() error { return e.Err }

// abort is what Node.Abort panics with. Unwinding the stack stops the tick without the help of the
// controls on the way, some of which are users' own.
type abort struct{ err *Error }

// Try calls f, and returns the error of a Node.Abort in it. It lets code that reads ports run
// outside a tick.
func Try(f func()) (err error) {
	defer func() {
		switch value := recover().(type) {
		case nil:
		case abort:
			err = value.err.Err
		default:
			panic(value)
		}
	}()
	f()
	return nil
}

// Tick ticks the root once. The time now may have any origin; timers compare it with that of
// earlier ticks. After any result but Running, the next tick starts a new run; or, while the last
// run's clean-ups are underway, ticks only them and returns Running.
//
// If a node aborts, Tick halts the tree and returns Failure and an *Error. If a node panics, Tick
// halts the tree and lets the panic go on.
func (t *Tree) Tick(now time.Duration) (Status, error) {
	result := t.tick(now)
	if result == Idle {
		return Failure, t.fault
	}
	return result, nil
}

// tick returns Idle if a node aborts, and leaves the error in t.fault. Without named results, the
// deferred call costs less.
func (t *Tree) tick(now time.Duration) Status {
	t.ticking = true
	defer func() {
		if t.ticking {
			t.ticking = false
			t.fault = t.recovered(recover())
		}
	}()
	if t.suspended || t.pausers != nil {
		t.advance(now)
	}
	t.now, t.yielded, t.suspended = now, false, false
	if t.records {
		t.beginRecording()
	}
	var result Status
	if t.cleanUps == nil {
		result = t.settle(t.root, t.root.run())
	} else {
		result = t.tickWithCleanUps()
	}
	if result != Running {
		t.finish(result)
	}
	t.ticking = false
	return result
}

// finish ends a run with the root's result.
func (t *Tree) finish(result Status) {
	if result.Completed() {
		t.root.status = Idle
	} else if result != Skipped {
		t.root.Abort(fmt.Errorf("it or a node under it returned %v", result))
	}
	t.end()
}

// AtEnd has f called whenever a run is over: after the root returns anything but Running, and after
// a halt or an abort. It is for state that outlives a reset of the node, but not the run.
func (b *Builder) AtEnd(f func()) { b.tree.atEnd = append(b.tree.atEnd, f) }

func (t *Tree) end() {
	for _, f := range t.atEnd {
		f()
	}
}

// Halt halts every running node. The error is that of a script that ran because of the halt, and
// the tree is halted all the same.
func (t *Tree) Halt() error {
	return t.between(func() {
		t.suspended = false
		t.root.Reset()
		t.end()
	})
}

// between runs something that halts nodes from outside a tick.
func (t *Tree) between(f func()) (err error) {
	defer func() { err = t.recovered(recover()) }()
	t.yielded = false
	if t.records {
		t.beginRecordingHalt()
	}
	f()
	return nil
}

// install chooses the Behavior that Tick calls.
func (n *Node) install() {
	switch d := n.details(); {
	case n.suspended:
		n.behavior = TickFunc(restart)
	case n.tree.probe != nil || n.tree.clock != nil && len(n.children) == 0:
		n.behavior = (*observer)(d)
	default:
		n.behavior = d.behavior
	}
}

// recovered halts the tree after a panic, if there was one, and returns the error of an abort.
func (t *Tree) recovered(value any) error {
	if value == nil {
		return nil
	}
	first, aborted := value.(abort)
	if aborted {
		t.abortedBy(first.err.Node)
	}
	t.aborting, t.suspended, t.pausing, t.cleaning = true, false, false, false
	later := t.root.unwind()
	t.aborting, t.yielded = false, false
	t.end()
	if !aborted {
		panic(value)
	}
	if later != nil {
		panic(later)
	}
	return first.err
}

// contain calls f, which ticks or halts n. If that aborts with an error that matches caught, or with
// any if caught is nil, contain halts only n and returns the error.
func (n *Node) contain(caught error, f func()) (fault *Error) {
	defer func() {
		value := recover()
		if value == nil {
			return
		}
		first, aborted := value.(abort)
		if !aborted || caught != nil && !errors.Is(first.err, caught) {
			panic(value)
		}
		t := n.tree
		t.blame(first.err.Node)
		t.aborting, t.pausing, t.origin = true, false, nil
		later := n.unwind()
		t.aborting = false
		if later != nil {
			panic(later)
		}
		fault = first.err
	}()
	f()
	return nil
}

// unwind halts a tree whose tick was cut short, when a parent's status need not show that a child
// is running. It goes on whatever happens, and returns a panic other than an abort.
func (n *Node) unwind() (panicked any) {
	for i := range n.children {
		if n.children[i].isCleanUp {
			continue
		}
		if p := n.children[i].unwind(); p != nil {
			panicked = p
		}
	}
	defer func() {
		n.status = Idle
		if p := recover(); p != nil {
			if _, aborted := p.(abort); !aborted {
				panicked = p
			}
		}
	}()
	if n.status == Running {
		n.stop()
	} else if len(n.children) > 0 {
		n.details().halter.Halt(n)
	}
	return panicked
}

// Yielded reports whether a node asked, in the last tick, for the next to come at once.
func (t *Tree) Yielded() bool { return t.yielded && (t.root.status == Running || t.CleaningUp()) }

// Root returns the root node.
func (t *Tree) Root() *Node { return t.root }

// Len returns the number of nodes.
func (t *Tree) Len() int { return len(t.details) }

// Node returns the node with an ID.
func (t *Tree) Node(id int) *Node { return t.details[id].node }

// Nodes returns the nodes in order of ID.
func (t *Tree) Nodes() iter.Seq[*Node] {
	return func(yield func(*Node) bool) {
		for i := range t.details {
			if !yield(t.details[i].node) {
				return
			}
		}
	}
}

// Blackboard returns the root blackboard.
func (t *Tree) Blackboard() *Blackboard { return t.boards[0] }

// Blackboards returns the root blackboard and then that of each SubTree node, in order of ID.
func (t *Tree) Blackboards() []*Blackboard { return t.boards }
