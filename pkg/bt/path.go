package bt

import (
	"errors"
	"fmt"
	"strings"

	"github.com/btexec/btexec/internal/lang/syntax"
	"github.com/btexec/btexec/pkg/script"
)

// A Path is a key that reads into an entry, as {order.picks[i].sku} does.
type Path struct {
	Text    string
	Exact   *Entry   // the entry with exactly that name, which wins while it has a value
	Sources []*Entry // the entries that the path reads
	Port    *Port    // that it is the value of; nil in a message, and on a SubTree
	Inner   *Entry   // that a SubTree copies it to; else nil

	node    *Node
	program *script.Program // nil if the tree writes Exact, so that the key is only a name

	// The result is kept until a source changes, so that even an error costs nothing on each tick.
	seen  []script.Value
	value script.Value
	err   error
}

// Paths returns the paths in the node's attributes.
func (n *Node) Paths() []*Path { return n.rare().paths }

func isPath(key string) bool { return strings.ContainsAny(key, ".[") && syntax.IsPath(key) }

// newPath returns a path that is bound once the whole tree is built, when it is known whether some
// node writes an entry of that name.
func (b *Builder) newPath(text string, exact *Entry) *Path {
	p := &Path{Text: text, Exact: exact, node: b.Node}
	b.paths = append(b.paths, p)
	return p
}

func (p *Path) bind() (err error) {
	if p.Exact.isComputed || p.Exact.getsLiteral {
		return nil
	}
	extras := p.node.details().extras
	before := len(extras.uses)
	p.program, err = script.Compile(p.Text, nodeScope{p.node})
	for _, use := range extras.uses[before:] {
		p.Sources = append(p.Sources, use.Entry)
	}
	rare := extras.extendRare()
	rare.paths = append(rare.paths, p)
	return err
}

// read returns none, and no error, if an entry that is needed has no value.
func (p *Path) read() (script.Value, error) {
	if v := p.Exact.Get(); v.Kind() != script.KindNone || p.program == nil {
		return v, nil
	}
	if p.sourcesChanged() {
		p.value, p.err = p.program.Eval()
	}
	if errors.Is(p.err, script.ErrNoValue) {
		return script.Value{}, nil
	}
	return p.value, p.err
}

func (p *Path) sourcesChanged() bool {
	changed := p.seen == nil
	if changed {
		p.seen = make([]script.Value, len(p.Sources))
	}
	for i, e := range p.Sources {
		if v := e.Get(); v != p.seen[i] {
			p.seen[i], changed = v, true
		}
	}
	return changed
}

// whyNone names what lacks a value, after read has returned none.
func (p *Path) whyNone() error {
	if p.err != nil {
		return p.err
	}
	return fmt.Errorf("%s %w", p.Text, script.ErrNoValue)
}
