package btros

import (
	"errors"
	"fmt"

	"github.com/btexec/btexec/internal/runtime/goals"
	"github.com/btexec/btexec/internal/runtime/leaf"
	"github.com/btexec/btexec/pkg/bt"
)

// A caller is the Behavior of an Action, a Service or a Task.
type caller struct {
	call *leaf.Call
	name string

	ask      func(*bt.Node) error // makes the call
	progress func()               // may be nil
	conclude func(leaf.Ending) error

	failure error // of the last ending
}

func (c *caller) attach(b *bt.Builder) bt.Behavior {
	b.Attach(c)
	return c
}

// Tick implements bt.Behavior.
func (c *caller) Tick(n *bt.Node) bt.Status {
	c.call.RequireROS()
	starting := n.Status() != bt.Running || c.call.Idle()
	if starting && !c.call.Resume() {
		return c.start(n)
	}
	ending := c.call.Poll()
	if ending.StartAgain {
		return c.start(n)
	}
	if c.progress != nil {
		c.progress()
	}
	if ending.Outcome == goals.Pending {
		return bt.Running
	}
	c.call.Drop(ending.Reason)
	c.failure = nil
	if !ending.Assumed {
		c.failure = c.conclude(ending)
	}
	return bt.SuccessIf(c.failure == nil)
}

func (c *caller) start(n *bt.Node) bt.Status {
	if err := c.ask(n); err != nil {
		c.failure = err
		return bt.Failure
	}
	return bt.Running
}

// Halt implements bt.Halter.
func (c *caller) Halt(*bt.Node) { c.call.Halt() }

// Prepare implements leaf.Preparer.
func (c *caller) Prepare() leaf.Need { return c.call.Open(c.name) }

// Explain implements leaf.Explainer.
func (c *caller) Explain() string {
	switch {
	case !c.call.Idle():
		return "started"
	case c.failure != nil:
		return c.ExplainFailure()
	}
	return "succeeded"
}

// ExplainFailure implements leaf.FailureExplainer.
func (c *caller) ExplainFailure() string { return failed(c.failure) }

func failed(reason error) string {
	if reason == nil {
		return ""
	}
	return "failed: " + reason.Error()
}

// Failer returns a function for a node of your own to fail with: it returns bt.Failure, and makes
// its words the reason in the log, on ~/status and in a served goal's result.
func Failer(b *bt.Builder) func(format string, args ...any) bt.Status {
	f := new(failer)
	b.Attach(f)
	return func(format string, args ...any) bt.Status {
		f.reason = fmt.Errorf(format, args...)
		return bt.Failure
	}
}

type failer struct{ reason error }

// Explain implements leaf.Explainer.
func (f *failer) Explain() string { return "" }

// ExplainFailure implements leaf.FailureExplainer.
func (f *failer) ExplainFailure() string { return failed(f.reason) }

var errNoResult = errors.New("the goal succeeded, but its result never came")
