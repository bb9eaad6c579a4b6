package btxml

import (
	"fmt"
	"slices"
	"strings"

	"github.com/btexec/btexec/pkg/bt"
)

// A size is what building a tree costs.
type size struct{ nodes, text int }

func (z *size) add(other size) { z.nodes, z.text = z.nodes+other.nodes, z.text+other.text }

func (z *size) addNode(s *bt.Spec) {
	z.nodes += 1 + len(s.Manifest.Ports)/portsPerNode
	for _, a := range s.Attrs {
		z.text += len(a.Name) + len(a.Value) + len(` =""`)
	}
}

// A node with very many ports counts as several.
const portsPerNode = 32

// excess names the limit that z is past, when the limits are those of so many trees.
func (z size) excess(trees int) string {
	switch {
	case z.nodes > trees*bt.MaxNodes:
		return fmt.Sprintf("%d nodes", trees*bt.MaxNodes)
	case z.text > trees*MaxExpandedText:
		return fmt.Sprintf("%d MiB of attributes", trees*MaxExpandedText>>20)
	}
	return ""
}

// expand works out each tree's size with its subtrees, without making the copies. It cuts every
// call that is recursive or passes a limit, so that what is left can be built.
func (l *loader) expand() {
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
			t.size.add(c.callee.size)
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
