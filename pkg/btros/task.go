package btros

import (
	"context"
	"errors"

	"github.com/btexec/btexec/internal/runtime/goals"
	"github.com/btexec/btexec/internal/runtime/leaf"
	"github.com/btexec/btexec/pkg/bt"
)

// A Task is a leaf that runs blocking work on a goroutine, and is Running until that returns.
//
// A halt or a pause cancels the work's context and does not wait. The leaf's next work starts only
// once that one has returned, and ~/stop and shutdown wait for it, up to cancel_timeout.
type Task struct {
	// Start is called when the leaf starts, and is the place to read ports. The work that it returns
	// must not touch the tree. An error from the work fails the leaf, and is its reason.
	Start func() (work func(context.Context) error)
	// Done, if set, is called after the work has returned nil, and is the place to write ports.
	Done func()
}

// Build returns the leaf's Behavior.
func (t Task) Build(b *bt.Builder) (bt.Behavior, error) {
	if t.Start == nil {
		return nil, errors.New("the btros.Task has no Start")
	}
	task := leaf.NewTask(b)
	c := &caller{
		call: &task.Call,
		ask: func(*bt.Node) error {
			task.Work = t.Start()
			task.Ask("", nil)
			return nil
		},
		conclude: func(ending leaf.Ending) error {
			if ending.Outcome != goals.Succeeded {
				return errors.New(ending.Reason)
			}
			if t.Done != nil {
				t.Done()
			}
			return nil
		},
	}
	return c.attach(b), nil
}
