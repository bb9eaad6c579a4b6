package executor

import (
	"slices"

	"go.uber.org/zap"

	"github.com/btexec/btexec/internal/runtime/causes"
	"github.com/btexec/btexec/pkg/bt"
)

// A hold is one thing that a running tree waits for: the guard of a PauseUnless, or a message.
// Equal holds have the same words.
type hold struct {
	node, by *bt.Node
	status   bt.Status
	detail   string
}

// holds are those of the last tick. Their words are made only when they change.
type holds struct {
	current, scratch []hold
	words            []string
}

// noteHolds follows each pass, and says when a PauseUnless has paused or resumed its work.
func (e *Executor) noteHolds() {
	h, tree := &e.holds, e.Tree()
	if tree == nil {
		return
	}
	found := h.scratch[:0]
	for p := range tree.Pauses() {
		found = append(found, holdOf(p))
	}
	for n, topic := range e.runtime.Awaited() {
		found = append(found, hold{node: n, detail: topic})
	}
	h.scratch = found
	if slices.Equal(found, h.current) {
		return
	}
	h.words = nil
	for p := range tree.Pauses() {
		words := causes.OfPause(p)
		h.words = append(h.words, words)
		if !slices.Contains(h.current, holdOf(p)) {
			e.emit(zap.InfoLevel, Event{Kind: RunWaiting, Node: p.Node.ID(), By: p.By.ID(), Text: words})
		}
	}
	for n, topic := range e.runtime.Awaited() {
		h.words = append(h.words, n.Name()+" waits for a message on "+topic)
	}
	h.current, h.scratch, e.status.changed = found, h.current, true
}

func holdOf(p bt.Pause) hold {
	if p.Unknown != nil {
		return hold{node: p.Node, by: p.By, detail: p.Unknown.Error()}
	}
	return hold{node: p.Node, by: p.By, status: p.By.Last()}
}
