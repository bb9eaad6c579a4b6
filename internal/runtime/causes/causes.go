// Package causes puts into words why a leaf was halted or a run ended. It reads what the tree has
// recorded of its last tick, so it must be asked before the next.
package causes

import (
	"errors"
	"slices"

	"github.com/btexec/btexec/pkg/bt"
)

// An UnknownError says that something a leaf depends on is missing, too old or invalid.
type UnknownError struct {
	Cause string
}

func (e *UnknownError) Error() string { return e.Cause }

// Is makes the error match bt.ErrUnknown.
func (e *UnknownError) Is(target error) bool { return target == bt.ErrUnknown }

// An Explainer says why a node gave a result in the last tick, as in "turned false (data true)". It
// returns "" for a node that has nothing to add to its status.
type Explainer func(n *bt.Node, result bt.Status) string

// OfHalt says why a tick halted a node. abort is the error that ended the tick, if one did.
func OfHalt(halt bt.Event, abort error, explain Explainer) string {
	by := halt.Cause
	switch {
	case abort != nil:
		return ofAbort(abort)
	case by == nil:
		return ""
	}
	if words := ofUnknownGuard(by); words != "" {
		return words
	}
	if then := failureAfter(by); then != nil {
		return describeChange(by, explain) + ", and then " + describe(then, explain)
	}
	return describeChange(by, explain)
}

// failureAfter returns the leaf whose failure led to a halt once an action had succeeded, or nil.
func failureAfter(action *bt.Node) *bt.Node {
	if action.Last() != bt.Success || !action.Manifest().Asynchronous() {
		return nil
	}
	events := action.Tree().Events()
	var last bt.Event
	for _, e := range events[slices.IndexFunc(events, func(e bt.Event) bool { return e.Node == action })+1:] {
		if e.Halted() {
			break
		}
		if e.Node.NumChildren() == 0 {
			last = e
		}
	}
	if last.To != bt.Failure {
		return nil
	}
	return last.Node
}

// OfEnd says why a tick ended the run.
func OfEnd(tree *bt.Tree, abort error, explain Explainer) string {
	if abort != nil {
		return ofAbort(abort)
	}
	events, decider := tree.Events(), tree.Decider()
	wasRunning := slices.ContainsFunc(events, func(e bt.Event) bool { return e.From == bt.Running })
	if decider == nil && !wasRunning {
		return "every node was skipped"
	}
	// A script that skips the last piece of work ends the run, more than what was ticked before it.
	for i, e := range slices.Backward(events) {
		if e.Node == decider {
			break
		}
		script, _ := e.Node.AnsweredBy()
		halted := e.From == bt.Idle && slices.ContainsFunc(events[:i], func(h bt.Event) bool { return h.Node == e.Node })
		if e.To == bt.Skipped && script != "" && (decider == nil || halted) {
			return describe(e.Node, explain)
		}
	}
	if decider == nil {
		decider = events[slices.IndexFunc(events, func(e bt.Event) bool { return !e.Halted() })].Node
	}
	return describe(decider, explain)
}

// EndsAttempt reports whether an event is the failure of something that its parent may try again.
func EndsAttempt(e bt.Event) bool {
	parent := e.Node.Parent()
	return e.To == bt.Failure && parent != nil && parent.Child(0) == e.Node &&
		(parent.Tag() == "RetryUntilSuccessful" || parent.Tag() == "RecoveryNode")
}

// OfAttempt says why an attempt failed, and which node is to blame. It returns nil for an action that
// failed after running, whose reason is reported wherever it is in the tree.
func OfAttempt(end bt.Event, explain Explainer) (*bt.Node, string) {
	events := end.Node.Tree().Events()
	at := slices.Index(events, end)
	for at > 0 && events[at].Node.CleanUp() == nil && !events[at-1].Halted() && events[at-1].Node.Parent() == events[at].Node {
		at--
	}
	e := events[at]
	if at > 0 && events[at-1].Halted() && e.Node.NumChildren() > 0 { // it halted a child just before it failed
		if cause := events[at-1].Cause; cause != nil {
			return cause, describeChange(cause, explain)
		}
	}
	if e.From == bt.Running && e.To == bt.Failure && e.Node.NumChildren() == 0 {
		return nil, ""
	}
	return e.Node, describeAs(e.Node, e.To, explain)
}

func ofAbort(abort error) string {
	if fault, ok := errors.AsType[*bt.Error](abort); ok {
		if unknown, ok := errors.AsType[*UnknownError](fault.Err); ok {
			return fault.Node.Name() + " is unknown: " + unknown.Cause
		}
	}
	return abort.Error()
}
