package bt

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/btexec/btexec/pkg/script"
	"github.com/btexec/btexec/pkg/source"
)

// link does what needs the whole tree: it binds paths, gives constants their values, and checks the
// literals that reach ports by way of the blackboard.
func (b *Builder) link() {
	for _, p := range b.paths {
		if err := p.bind(); err != nil {
			b.errs.Add(p.node.Pos(), fmt.Errorf("%s: {%s}: %w", p.node.Tag(), p.Text, err))
		}
	}
	for _, p := range b.paths {
		p.noteCopies()
	}
	for _, p := range b.paths {
		p.Exact.hidden = p.Exact.Writer == nil
	}
	b.setConstants()
	for _, board := range b.tree.boards {
		board.entries = slices.DeleteFunc(board.entries, func(e *Entry) bool { return e.hidden })
	}
	b.checkLiterals()
	b.tree.built = true
}

// setConstants gives a constant's value to each entry of that name which no node writes.
func (b *Builder) setConstants() {
	for _, e := range b.tree.entries {
		if e.Writer != nil || e.Reader == nil {
			continue
		}
		value, err := b.tree.constants.Lookup(e.Key)
		b.errs.Add(e.Reader.Pos(), err)
		if value.Kind() != script.KindNone {
			e.restore(value)
			e.hidden = true
		}
	}
}

// A literal is what a SubTree or a SetBlackboard writes to an entry.
type literal struct {
	value script.Value
	node  *Node
	attr  string
}

// literalsOf must be called before the first tick, while an entry holds only what a SubTree gave it.
func (b *Builder) literalsOf(e *Entry) []literal {
	if _, given := e.Get().Spelling(); given {
		return append(slices.Clip(b.literals[e]), literal{value: e.Get(), node: e.Board.node, attr: e.Key})
	}
	return b.literals[e]
}

func (l literal) refusedBy(p *Port, err error) *source.Error {
	a, _ := findAttr(l.node.Attrs(), l.attr)
	pos := l.node.Pos()
	pos.Line = cmp.Or(a.Line, pos.Line)
	return pos.Errorf("%s of %s: %v, for port %s of %s at %s", l.attr, l.node.Name(), err, p.info.Name, p.node.Name(), p.node.Pos())
}

func isBlank(v script.Value) bool {
	text, isLiteral := v.Spelling()
	return isLiteral && strings.TrimSpace(text) == ""
}

func (b *Builder) checkLiterals() {
	type reader struct {
		entry *Entry
		port  *PortInfo
	}
	getsBlank := map[reader]bool{}
	for n := range b.tree.Nodes() {
		for _, p := range n.Ports() {
			if p.entry == nil || !p.entry.getsLiteral || p.info.Direction == Out {
				continue
			}
			key := reader{p.entry, p.info}
			if _, checked := getsBlank[key]; !checked {
				getsBlank[key] = b.checkLiteralsFor(p)
			}
			if getsBlank[key] {
				p.readIndirectly()
			}
		}
	}
}

// checkLiteralsFor reports whether the port can get a blank that it takes for no value.
func (b *Builder) checkLiteralsFor(p *Port) (getsBlank bool) {
	for _, l := range b.literalsOf(p.entry) {
		if isBlank(l.value) && !p.info.takesBlank() {
			getsBlank = true
			continue
		}
		if p.entry.isComputed {
			continue // the literal may only hold the place until a real value comes
		}
		if err := p.Check(l.value); err != nil {
			b.errs = append(b.errs, l.refusedBy(p, err))
		}
	}
	return getsBlank
}
