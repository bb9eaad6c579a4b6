package causes

import (
	"cmp"
	"errors"
	"fmt"

	"github.com/btexec/btexec/pkg/bt"
)

// OfPause says what a PauseUnless waits for. The words stay the same for as long as that does.
func OfPause(p bt.Pause) string {
	name := p.By.Name()
	switch {
	case p.Unknown != nil:
		return fmt.Sprintf("paused while %s is unknown: %v", name, p.Unknown)
	case p.By.Manifest().Kind == bt.KindCondition && p.By.Last().Completed():
		return fmt.Sprintf("paused while %s is %t", name, p.By.Last() == bt.Success)
	}
	return fmt.Sprintf("paused while %s returns %s", name, p.By.Last())
}

// ofUnknownGuard describes a node that has paused some work by having no answer, or returns "".
func ofUnknownGuard(n *bt.Node) string {
	for p := range n.Tree().Pauses() {
		if p.By == n && p.Unknown != nil {
			return ofAbort(&bt.Error{Node: n, Err: p.Unknown})
		}
	}
	return ""
}

// OfCleanUp says why a clean-up did not succeed, given the fault that it ended with.
func OfCleanUp(c *bt.CleanUp, fault *bt.Error, explain Explainer) string {
	switch {
	case errors.Is(fault.Err, bt.ErrCleanUpFailed):
		return CleanUpName(c) + " failed: " + describeAs(fault.Node, fault.Node.Last(), explain)
	case fault.Node == c.Node():
		return CleanUpName(c) + " " + fault.Err.Error()
	}
	return CleanUpName(c) + " was aborted: " + ofAbort(fault)
}

// CleanUpName gives, for instance, "the clean-up ReleaseAisle (mission.xml:12)".
func CleanUpName(c *bt.CleanUp) string {
	n := c.Node().Child(1)
	return fmt.Sprintf("the clean-up %s (%v)", n.Name(), n.Pos())
}

// ofFinally describes what settled the result of a Finally, which may have been many ticks ago. It
// returns "" for any other node.
func ofFinally(n *bt.Node, result bt.Status, explain Explainer) string {
	c := n.CleanUp()
	if c == nil || !result.Completed() {
		return ""
	}
	switch decider, fault := c.Cause(); {
	case fault != nil:
		return OfCleanUp(c, fault, explain)
	case decider != nil && c.Protects(decider):
		return describe(decider, explain)
	}
	return ""
}

// finallyEndedBy returns the Finally that has finished because its clean-up, which n is in, has.
// Its result is seldom that of n.
func finallyEndedBy(n *bt.Node) *bt.Node {
	for ; n.Parent() != nil; n = n.Parent() {
		if c := n.Parent().CleanUp(); c != nil && !c.Protects(n) && !c.Owed() && c.Node().Last().Completed() {
			return c.Node()
		}
	}
	return nil
}

// Decider is Tree.Decider, except that it looks past a clean-up that has succeeded to the node that
// settled the work's result.
func Decider(tree *bt.Tree) *bt.Node {
	n := tree.Decider()
	for n != nil {
		finally := cmp.Or(finallyEndedBy(n), n)
		if finally.CleanUp() == nil {
			break
		}
		decider, fault := finally.CleanUp().Cause()
		if fault != nil || decider == nil {
			break
		}
		n = decider
	}
	return n
}
