// Package causes puts into words why a leaf was halted or a run ended. It reads what the tree has
// recorded of its last tick, so it must be asked before the next.
package causes

import (
	"errors"
	"fmt"

	"github.com/btexec/btexec/pkg/bt"
)

// An UnknownError says that something a leaf depends on is missing, too old or invalid.
type UnknownError struct {
	Cause string
}

func (e *UnknownError) Error() string { return e.Cause }

// An Explainer says what a node's last tick returned and why, as in "turned false (data true)". It
// returns "" for a node that has nothing to add to its status.
type Explainer func(*bt.Node) string

// OfHalt says why a tick halted a node. abort is the error that ended the tick, if one did.
func OfHalt(halt bt.Event, abort error, explain Explainer) string {
	by := halt.Cause
	switch {
	case abort != nil:
		return ofAbort(abort)
	case by == nil:
		return ""
	}
	if code, ok := by.Attr("_while"); ok && (by == halt.Node || by.Last() == bt.Skipped) {
		return fmt.Sprintf("_while of %s turned false (%s)", by.Name(), code)
	}
	return describe(by, explain)
}

// OfEnd says why a tick ended the run.
func OfEnd(tree *bt.Tree, abort error, explain Explainer) string {
	if abort != nil {
		return ofAbort(abort)
	}
	if decider := tree.Decider(); decider != nil {
		return describe(decider, explain)
	}
	return "every node was skipped"
}

func ofAbort(abort error) string {
	if fault, ok := errors.AsType[*bt.Error](abort); ok {
		if unknown, ok := errors.AsType[*UnknownError](fault.Err); ok {
			return fault.Node.Name() + " is unknown: " + unknown.Cause
		}
	}
	return abort.Error()
}

// describe says what a node did in the last tick.
func describe(n *bt.Node, explain Explainer) string {
	name, status := n.Name(), n.Last()
	for _, guard := range []struct {
		attr   string
		forces bt.Status
	}{{"_failureIf", bt.Failure}, {"_successIf", bt.Success}} {
		if code, ok := n.Attr(guard.attr); ok && status == guard.forces {
			return fmt.Sprintf("%s returned %s (%s %s)", name, status, guard.attr, code)
		}
	}
	if words := explain(n); words != "" && status != bt.Skipped {
		return name + " " + words
	}
	if msec, ok := n.Attr("msec"); ok && n.Tag() == "Timeout" {
		return fmt.Sprintf("%s ran out (%s ms)", name, msec)
	}
	words := "returned " + status.String()
	switch kind := n.Manifest().Kind; {
	case kind == bt.KindCondition && status.Completed():
		words = fmt.Sprint("turned ", status == bt.Success)
	case status == bt.Running && kind.IsLeaf():
		words = "started"
	case status == bt.Running:
		words = "chose another child"
	}
	if code, ok := n.Attr("code"); ok {
		words += " (" + code + ")"
	}
	return name + " " + words
}
