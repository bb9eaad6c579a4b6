package leaf

import (
	"slices"

	"github.com/btexec/btexec/pkg/bt"
)

// A tick looks at a guard before it runs what is under it. If that then writes an entry that the
// guard reads, as a round of a Repeat may do to its _while, the same tick can start a call that the
// guard already forbids. So a call under such a guard leaves only after one more tick.

// guards says whether a leaf is under such a guard. It is worked out when first needed.
type guards uint8

const (
	notLookedAt guards = iota
	unguarded
	guarded
)

// guardedByEntries reports whether the next tick reads, on its way to the call's leaf, an entry
// that the tree writes.
func (c *Call) guardedByEntries() bool {
	if c.guards == notLookedAt {
		c.guards = unguarded
		if underGuard(c.node) {
			c.guards = guarded
		}
	}
	return c.guards == guarded
}

func underGuard(leaf *bt.Node) bool {
	if _, ok := leaf.Attr("_while"); ok && readsWritten(leaf) {
		return true
	}
	for child, n := leaf, leaf.Parent(); n != nil; child, n = n, n.Parent() {
		if readsWritten(n) {
			return true
		}
		for i := 0; n.Manifest().Reactive && n.Child(i) != child; i++ {
			if subtreeReadsWritten(n.Child(i)) {
				return true
			}
		}
	}
	return false
}

func readsWritten(n *bt.Node) bool {
	return slices.ContainsFunc(n.Uses(), func(u bt.Use) bool { return u.Direction != bt.Out && u.Entry.Writer != nil })
}

func subtreeReadsWritten(n *bt.Node) bool {
	for i := range n.NumChildren() {
		if subtreeReadsWritten(n.Child(i)) {
			return true
		}
	}
	return readsWritten(n)
}
