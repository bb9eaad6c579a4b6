package btxml

import (
	"slices"

	"github.com/btexec/btexec/internal/lang/constants"
	"github.com/btexec/btexec/internal/lang/infer"
	"github.com/btexec/btexec/internal/lang/syntax"
	"github.com/btexec/btexec/pkg/bt"
	"github.com/btexec/btexec/pkg/script"
)

// A flow works out what each entry of a tree can hold: its first value, and whatever any node can
// write to it. It takes no account of the order in which nodes run.
type flow struct {
	infer.Shared
	constants constants.Set
	parsed    map[string][]*syntax.Expr
	entries   map[*bt.Entry]*entryFlow
	supplied  map[*bt.Entry]bool
	depth     int
}

type entryFlow struct {
	writes  []func() infer.Set
	altered bool // a script assigns to a part of it
	state   progress
	holds   infer.Set
}

// newFlow is given samples of what the outside writes to root entries while the tree runs.
func newFlow(tree *bt.Tree, supplied map[string]script.Value) *flow {
	f := &flow{parsed: map[string][]*syntax.Expr{}, entries: map[*bt.Entry]*entryFlow{}, supplied: map[*bt.Entry]bool{}}
	seen := map[*bt.Manifest]bool{}
	for n := range tree.Nodes() {
		if m := n.Manifest(); len(m.Constants) > 0 && !seen[m] {
			seen[m] = true
			f.constants.Add(m.Constants...)
		}
		f.addWrites(n)
	}
	for key, sample := range supplied {
		if e := tree.Blackboard().Find(key); e != nil {
			f.supplied[e] = true
			f.write(e, func() infer.Set { return infer.Of(infer.Sample, sample) })
		}
	}
	return f
}

func (f *flow) of(e *bt.Entry) *entryFlow {
	if f.entries[e] == nil {
		f.entries[e] = new(entryFlow)
	}
	return f.entries[e]
}

func (f *flow) write(e *bt.Entry, value func() infer.Set) {
	f.of(e).writes = append(f.of(e).writes, value)
}

func anything() infer.Set { return infer.Anything }

func (f *flow) parse(text string) []*syntax.Expr {
	statements, known := f.parsed[text]
	if !known {
		statements, _ = syntax.Parse(text) // the tree has been built
		f.parsed[text] = statements
		for _, statement := range statements {
			f.NoteTests(statement)
		}
	}
	return statements
}

// scripts returns the statements of all the scripts that are written on a node.
func (f *flow) scripts(n *bt.Node) (statements []*syntax.Expr) {
	for _, a := range n.Attrs() {
		_, linked := a.Link()
		port := n.Manifest().Port(a.Name)
		if slices.Contains(bt.ScriptAttrs[:], a.Name) || port != nil && port.Type == bt.TypeScript && !linked {
			statements = append(statements, f.parse(a.Value)...)
		}
	}
	return statements
}

func (f *flow) evaluator(n *bt.Node, report func(infer.Fault)) *infer.Evaluator {
	return &infer.Evaluator{
		Shared: &f.Shared, Constants: &f.constants, Report: report,
		Name: func(name string) infer.Set { return f.holds(n.Blackboard().Find(name)) },
	}
}

func (f *flow) addWrites(n *bt.Node) {
	if len(n.Uses()) == 0 {
		return
	}
	explained := map[*bt.Entry]bool{}
	write := func(e *bt.Entry, value func() infer.Set) {
		explained[e] = true
		f.write(e, value)
	}
	for _, statement := range f.scripts(n) {
		statement.Walk(func(e *syntax.Expr) {
			if e.Kind != syntax.Assign {
				return
			}
			name, selectors := e.Args[0].Selectors()
			entry := n.Blackboard().Find(name.Name)
			switch {
			case len(selectors) == 0:
				write(entry, func() infer.Set { return f.evaluator(n, nil).Expr(e) })
			case e.Name == ":=": // which may add a key
				write(entry, anything)
			default:
				explained[entry], f.of(entry).altered = true, true
			}
		})
	}
	for _, p := range n.Ports() {
		if p.Entry() != nil && p.Info().Direction != bt.In {
			write(p.Entry(), func() infer.Set { return f.output(n, p) })
		}
	}
	for _, path := range n.Paths() {
		if path.Inner != nil {
			write(path.Inner, func() infer.Set { return f.path(n, path, nil) })
		}
	}
	for _, use := range n.Uses() {
		switch {
		case use.Direction == bt.In || explained[use.Entry]:
		case n.Manifest().Builtin() && n.Tag() == "SetBlackboard":
			write(use.Entry, func() infer.Set { return f.port(n, n.Port("value")) })
		default:
			write(use.Entry, anything)
		}
	}
}

// output returns what a node can write to a port.
func (f *flow) output(n *bt.Node, p *bt.Port) infer.Set {
	info := p.Info()
	switch {
	case n.Manifest().Builtin() && n.Tag() == "ForEach" && info.Name == "item":
		return f.Items(asLists(f.port(n, n.Port("items"))))
	case info.Samples != nil:
		return infer.Of(infer.Sample, info.Samples...)
	case info.Type == bt.TypeInt || info.Type == bt.TypeBool || info.Type == bt.TypeFloat || info.Type == bt.TypeString:
		sample, _ := info.Type.Convert(script.Int(1))
		return infer.Of(infer.Sample, sample)
	}
	return infer.Anything
}

// asLists reads the literals in a set as ForEach does.
func asLists(set infer.Set) infer.Set {
	set = slices.Clone(set)
	for i, g := range set {
		if text, isLiteral := g.Value.Spelling(); isLiteral && g.Origin != infer.Sample {
			set[i].Value, _ = script.ParseList(text) // what is no list gives anything
		}
	}
	return set
}

// port returns what a node can read from a port.
func (f *flow) port(n *bt.Node, p *bt.Port) infer.Set {
	for _, path := range n.Paths() {
		if path.Port == p {
			return f.path(n, path, nil)
		}
	}
	if p.Entry() == nil {
		return infer.Of(infer.Written, p.Value())
	}
	return f.holds(p.Entry())
}

// isOnlyAName reports whether an entry with exactly the name of a path stands in its way.
func (f *flow) isOnlyAName(path *bt.Path) bool {
	if path.Exact.Get().Kind() != script.KindNone || f.supplied[path.Exact] {
		return true
	}
	hasBase := len(path.Sources) > 0 && (path.Sources[0].Writer != nil || path.Sources[0].Get().Kind() != script.KindNone)
	return path.Exact.Writer != nil && !hasBase
}

func (f *flow) path(n *bt.Node, path *bt.Path, report func(infer.Fault)) (last infer.Set) {
	if f.isOnlyAName(path) {
		return f.holds(path.Exact)
	}
	for _, statement := range f.parse(path.Text) {
		last = f.evaluator(n, report).Expr(statement)
	}
	return last
}

// holds returns what an entry can hold. One that depends on itself can hold anything.
func (f *flow) holds(e *bt.Entry) infer.Set {
	const deepest = 200
	if e == nil {
		return infer.Anything
	}
	entry := f.of(e)
	if entry.state != unseen || f.depth == deepest {
		return entry.holds
	}
	entry.state = begun
	f.depth++
	var sets []infer.Set
	if first := e.Get(); first.Kind() != script.KindNone {
		origin := infer.Given
		if e.Board.Node() != nil {
			origin = infer.Written
		}
		sets = append(sets, infer.Of(origin, first))
	}
	size := 0
	for _, write := range entry.writes {
		sets = append(sets, write())
		size += len(sets[len(sets)-1])
	}
	f.depth--
	entry.state = done
	if f.Afford(size) {
		entry.holds = infer.Union(sets...)
	}
	if entry.altered {
		entry.holds = infer.Blur(entry.holds)
	}
	return entry.holds
}
