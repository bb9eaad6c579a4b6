package btxml

import (
	"cmp"
	"slices"
	"strings"

	"github.com/btexec/btexec/pkg/bt"
)

// expand works out each tree's size with its subtrees, without making the copies. It cuts every
// call that is recursive or passes a limit, so that what is left can be built.
func (l *loader) expand() {
	for _, t := range l.trees {
		t.tooLarge = l.modelledPorts > maxModelledPorts
	}
	for _, t := range l.trees {
		l.expandTree(t, nil)
	}
}

func (l *loader) expandTree(t *tree, callers []*tree) {
	if t.expanded != unseen {
		return
	}
	t.expanded, callers = begun, append(callers, t)
	for _, c := range t.calls {
		switch {
		case c.callee.expanded == begun:
			l.findings.errorf(c.spec.Pos, "recursive subtree: %s", cycle(callers, c.callee))
			c.cut()
		case len(callers) > bt.MaxDepth:
			l.findings.errorf(c.spec.Pos, "subtrees are nested deeper than the limit of %d", bt.MaxDepth)
			c.cut()
		default:
			l.expandTree(c.callee, callers)
			t.size.add(c.callee.size.calledAs(cmp.Or(c.spec.Name, c.callee.id)))
			t.tooLarge = t.tooLarge || c.callee.tooLarge
		}
	}
	if limit := t.size.excess(1); limit != "" && !t.tooLarge {
		l.findings.errorf(t.pos, "with its subtrees expanded, tree %q has more than the limit of %s", t.id, limit)
		t.tooLarge = true
	}
	if t.tooLarge {
		t.root, t.size = bt.Spec{Manifest: unknownType(t.id, bt.KindAction), Pos: t.pos}, size{}
	}
	t.expanded = done
}

func (c call) cut() {
	c.spec.Manifest, c.spec.Children = unknownType(c.callee.id, bt.KindAction), nil
}

// cycle names the trees on the way from callee back to itself.
func cycle(callers []*tree, callee *tree) string {
	const shown = 10
	path := callers[slices.Index(callers, callee):]
	var ids []string
	for _, t := range path[:min(len(path), shown)] {
		ids = append(ids, t.id)
	}
	if len(path) > shown {
		ids = append(ids, "...")
	}
	return strings.Join(append(ids, callee.id), " -> ")
}
