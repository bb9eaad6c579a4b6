package groot2

import (
	"encoding/binary"
	"sync"
	"sync/atomic"
	"time"

	"github.com/btexec/btexec/internal/watch/statuses"
	"github.com/btexec/btexec/pkg/bt"
)

const (
	transitionSize = 9
	maxTransitions = 1000
	timeBits       = 48
)

// resultCodes has no entry for a skipped node, whose status does not change.
var resultCodes = [...]byte{bt.Running: 1, bt.Success: 2, bt.Failure: 3, bt.Skipped: idle}

// Transitions keeps the latest changes of status as BehaviorTree.CPP's publisher would see them. A
// journal's frames leave most of those out, so this works from the tree's own events.
//
// Loaded, Ticked and Flush belong to the tree's goroutine, and never wait. The zero value is ready for use.
type Transitions struct {
	mirror   *statuses.Mirror
	began    *time.Time // the recording that staged belongs to
	elapsed  uint64     // microseconds from then to the tick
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
		t.mirror = statuses.NewMirror(tree, t.stage)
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
	t.mirror.Ticked()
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

func (t *Transitions) stage(n *bt.Node, _, status bt.Status) {
	t.staged = append(binary.LittleEndian.AppendUint64(t.staged, t.elapsed|uint64(uid(n.ID()))<<timeBits), resultCodes[status])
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
