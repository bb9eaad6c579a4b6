package groot2

import (
	"encoding/binary"
	"sync"
	"sync/atomic"
	"time"

	"github.com/btexec/btexec/pkg/bt"
)

const (
	transitionSize = 9
	maxTransitions = 1000
	timeBits       = 48
)

// resultCodes has no entry for a skipped node, whose status does not change.
var resultCodes = [...]byte{bt.Running: 1, bt.Success: 2, bt.Failure: 3, bt.Skipped: idle}

// Transitions keeps the latest changes of status as BehaviorTree.CPP's publisher would see them. There a
// parent turns RUNNING before its child is ticked, and every reset is a change, so a guard gives two in
// each tick. A journal's frames leave all that out, so this works from the tree's own events.
//
// Loaded, Ticked and Flush belong to the tree's goroutine, and never wait. The zero value is ready for use.
type Transitions struct {
	tree     *bt.Tree
	statuses []bt.Status // by node, as Groot2 would have them
	halting  []*bt.Node  // halted in this tick, while those under them may still have events
	began    *time.Time  // the recording that staged belongs to
	elapsed  uint64      // microseconds from then to the tick
	staged   []byte
	replaced bool // kept is of an earlier tree

	recording atomic.Pointer[time.Time] // when it began, or nil while stopped

	mu        sync.Mutex
	keptSince *time.Time
	kept      []byte
}

// Loaded takes a new tree, or nil.
func (t *Transitions) Loaded(tree *bt.Tree) {
	if tree != nil {
		t.tree, t.statuses = tree, make([]bt.Status, tree.Len())
		t.staged, t.replaced = t.staged[:0], true
		t.Flush()
	}
}

// Ticked follows a tick, or a halt between two.
func (t *Transitions) Ticked() {
	began := t.recording.Load()
	if began != nil {
		if began != t.began {
			t.staged = t.staged[:0]
		}
		t.began, t.elapsed = began, uint64(time.Since(*began).Microseconds())
	}
	before := len(t.staged)
	for _, e := range t.tree.Events() {
		t.finishHalts(e.Node)
		if e.Halted() {
			t.halted(e.Node)
		} else {
			t.returned(e.Node, e.To)
		}
	}
	t.finishHalts(nil)
	t.resetIfIdle(t.tree.Root())
	if began == nil {
		t.staged = t.staged[:before]
	}
	t.staged = latest(t.staged)
	t.Flush()
}

// Flush hands on what is staged, unless a request is being answered.
func (t *Transitions) Flush() {
	if len(t.staged) == 0 && !t.replaced || !t.mu.TryLock() {
		return
	}
	defer t.mu.Unlock()
	if t.replaced {
		t.kept, t.replaced = t.kept[:0], false
	}
	if t.began == t.keptSince {
		t.kept = latest(append(t.kept, t.staged...))
	}
	t.staged = t.staged[:0]
}

// latest lets records grow to twice their limit, so that it seldom has to move them.
func latest(records []byte) []byte {
	const limit = maxTransitions * transitionSize
	if len(records) < 2*limit {
		return records
	}
	return append(records[:0], records[len(records)-limit:]...)
}

func (t *Transitions) returned(n *bt.Node, result bt.Status) {
	t.enter(n.Parent())
	if t.statuses[n.ID()].Completed() {
		t.reset(n) // its parent did, before ticking it again
	}
	for i := range n.NumChildren() {
		child := n.Child(i)
		switch haltedLater := child.Last() == bt.Idle; {
		case result.Completed():
			t.reset(child)
		case !haltedLater:
			t.resetIfIdle(child)
		}
	}
	if result != bt.Skipped {
		t.set(n, result)
	}
}

// halted begins a halt by resetting the siblings before the node, since a parent resets its children in order.
func (t *Transitions) halted(n *bt.Node) {
	if parent := n.Parent(); parent != nil {
		for i := 0; parent.Child(i) != n; i++ {
			if t.statuses[parent.Child(i).ID()].Completed() {
				t.resetIfIdle(parent.Child(i))
			}
		}
	}
	t.halting = append(t.halting, n)
}

// finishHalts resets the halted nodes that the next event's node is not under.
func (t *Transitions) finishHalts(next *bt.Node) {
	for last := len(t.halting) - 1; last >= 0 && !isUnder(next, t.halting[last]); last-- {
		t.reset(t.halting[last])
		t.halting = t.halting[:last]
	}
}

func isUnder(n, above *bt.Node) bool {
	return n != nil && (n.Parent() == above || isUnder(n.Parent(), above))
}

// enter makes a node and those above it RUNNING, from the top.
func (t *Transitions) enter(n *bt.Node) {
	if n != nil && t.statuses[n.ID()] != bt.Running {
		t.enter(n.Parent())
		t.reset(n)
		t.set(n, bt.Running)
	}
}

// resetIfIdle resets a node that the engine has reset by the end of the tick.
func (t *Transitions) resetIfIdle(n *bt.Node) {
	if n.Status() == bt.Idle {
		t.reset(n)
	}
}

// reset makes a node IDLE, after those under it.
func (t *Transitions) reset(n *bt.Node) {
	if t.statuses[n.ID()] == bt.Running {
		for i := range n.NumChildren() {
			t.reset(n.Child(i))
		}
	}
	t.set(n, bt.Idle)
}

func (t *Transitions) set(n *bt.Node, status bt.Status) {
	if t.statuses[n.ID()] != status {
		t.statuses[n.ID()] = status
		t.staged = append(binary.LittleEndian.AppendUint64(t.staged, t.elapsed|uint64(uid(n.ID()))<<timeBits), resultCodes[status])
	}
}

// start begins a new recording, and returns when.
func (t *Transitions) start() time.Time {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.kept, t.keptSince = t.kept[:0], new(time.Now())
	t.recording.Store(t.keptSince)
	return *t.keptSince
}

// stop leaves what has been recorded to be taken.
func (t *Transitions) stop() { t.recording.Store(nil) }

func (t *Transitions) take() []byte {
	t.mu.Lock()
	defer t.mu.Unlock()
	taken := append([]byte{}, t.kept[max(len(t.kept)-maxTransitions*transitionSize, 0):]...)
	t.kept = t.kept[:0]
	return taken
}
