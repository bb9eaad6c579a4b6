package btxml

import (
	"cmp"
	"slices"
	"strings"

	"github.com/btexec/btexec/pkg/bt"
)

// waits says what can keep a node RUNNING. It is a rough reading of the tree, good enough for
// warnings; package verify has the exact one. Each node in it is at or under the node, or nil.
type waits struct {
	end  int      // the ID after the last node under it
	any  *bt.Node // one that can be RUNNING
	long *bt.Node // a leaf that does lasting work

	// One that has to be started before the node can succeed, and one before it can fail.
	success, failure *bt.Node
}

// before returns the node to wait for before a result, and that before the opposite one.
func (w waits) before(result bt.Status) (same, opposite *bt.Node) {
	if result == bt.Success {
		return w.success, w.failure
	}
	return w.failure, w.success
}

// advancesOn returns the result of a child that makes n go on to the next, or Idle for neither.
func advancesOn(n *bt.Node) bt.Status {
	switch {
	case n.Manifest().Kind != bt.KindControl:
	case strings.Contains(n.Tag(), "Sequence"):
		return bt.Success
	case strings.Contains(n.Tag(), "Fallback"):
		return bt.Failure
	}
	return bt.Idle
}

func findWaits(tree *bt.Tree) []waits {
	all := make([]waits, tree.Len())
	for id := tree.Len() - 1; id >= 0; id-- {
		n, w := tree.Node(id), &all[id]
		w.end = id + 1
		for i := range n.NumChildren() {
			child := all[n.Child(i).ID()]
			w.end, w.any, w.long = child.end, cmp.Or(w.any, child.any), cmp.Or(w.long, child.long)
		}
		if m := n.Manifest(); m.Asynchronous() {
			if w.any = cmp.Or(w.any, n); m.Kind.IsLeaf() && !m.Builtin() && m.Service == "" && m.Awaits == "" {
				w.long = n
			}
		}
		if w.any != nil && !hasGuardScript(n) {
			w.success, w.failure = unavoidable(n, all)
		}
	}
	return all
}

func hasGuardScript(n *bt.Node) bool {
	return slices.ContainsFunc(n.Attrs(), func(a bt.Attr) bool {
		return a.Value != "" && slices.Contains([]string{"_skipIf", "_while", "_successIf", "_failureIf"}, a.Name)
	})
}

// unavoidable returns waits.success and waits.failure for n, given those of its children.
func unavoidable(n *bt.Node, all []waits) (success, failure *bt.Node) {
	if n.Manifest().Cooldown {
		return n, nil
	}
	if n.NumChildren() == 0 || n.Tag() == "Delay" {
		return n, n
	}
	switch advancesOn(n) {
	case bt.Success:
		return unavoidableInChain(n, all, bt.Success)
	case bt.Failure:
		failure, success = unavoidableInChain(n, all, bt.Failure)
		return success, failure
	}
	switch first := all[n.Child(0).ID()]; n.Tag() {
	case "Inverter":
		return first.failure, first.success
	case "SubTree", "Timeout", "Repeat", "RetryUntilSuccessful", "KeepRunningUntilFailure", "RecoveryNode", "Finally":
		return first.success, first.failure
	case "ForceSuccess", "ForceFailure", "Parallel", "ParallelAll", "IfThenElse", "WhileDoElse", "TryCatch":
		if first.success != nil && first.failure != nil {
			return first.success, first.failure
		}
	}
	return nil, nil // it may answer without ticking a child
}

// unavoidableInChain returns what a sequence or fallback waits for to reach its end, and to stop early.
func unavoidableInChain(n *bt.Node, all []waits, advance bt.Status) (toEnd, toStop *bt.Node) {
	stopsAtOnce := false
	for i := 0; i < n.NumChildren() && toEnd == nil; i++ {
		toEnd, toStop = all[n.Child(i).ID()].before(advance)
		stopsAtOnce = stopsAtOnce || toStop == nil
	}
	if stopsAtOnce {
		return toEnd, nil
	}
	return toEnd, toStop
}

// restartedChildren finds asynchronous children before the last of a reactive node. One that a
// condition lets the node pass, as in ReactiveFallback(IsDocked, Dock), is the usual idiom.
func (l *linter) restartedChildren() {
	for n := range l.tree.Nodes() {
		if !n.Manifest().Reactive || !n.Manifest().Builtin() {
			continue
		}
		advance := advancesOn(n)
		var later *bt.Node
		for i := n.NumChildren() - 1; i > 0; i-- {
			later = cmp.Or(l.waits[n.Child(i).ID()].any, later)
			if advance == bt.Idle && i > 1 {
				continue // WhileDoElse ticks only its first child again
			}
			async, _ := l.waits[n.Child(i-1).ID()].before(cmp.Or(advance, bt.Success))
			switch {
			case async == nil:
			case later == nil:
				l.warn(async, "async-guard", "%s is asynchronous and not the last child of %s, so %s is not ticked while it runs",
					Title(async), mention(n, async), mention(n.Child(i), async))
			default:
				l.warn(async, "async-guard", "%s is asynchronous and not the last child of %s: each time it starts again, %s is halted%s",
					Title(async), mention(n, async), mention(later, async), asyncRemedy[advance])
			}
		}
	}
}

var asyncRemedy = map[bt.Status]string{
	bt.Success: "; use a Sequence, or a condition as the guard",
	bt.Failure: "; use a Fallback, or give the leaf a retry_after",
}
