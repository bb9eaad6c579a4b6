package bt

import (
	"fmt"

	"github.com/btexec/btexec/internal/lang/constants"
	"github.com/btexec/btexec/pkg/script"
	"github.com/btexec/btexec/pkg/source"
)

// The limits on a tree, with its subtrees expanded.
const (
	MaxNodes = 250_000
	MaxDepth = 2_000
)

// Build makes a tree. Its error is a source.Errors with every fault found, each once.
func Build(root *Spec) (*Tree, error) {
	var found survey
	if err := found.visit(root, 1); err != nil {
		return nil, source.Errors{err}
	}
	t := &Tree{details: make([]details, 0, found.nodes), constants: found.constants}
	t.nodes = make([]Node, found.nodes)
	b := &Builder{free: t.nodes, checker: checker{constants: &t.constants}, literals: map[*Entry][]literal{}}
	t.root = &b.take(1)[0]
	t.root.tree = t
	b.build(t.root, root, nil, t.newBlackboard(nil, nil))
	b.link()
	if len(b.errs) > 0 {
		return nil, distinct(b.errs)
	}
	return t, nil
}

// A survey is what must be known of a tree before any node is built.
type survey struct {
	nodes     int
	constants constants.Set
	seen      map[*Manifest]bool // of those that have constants
}

// visit gives up at a limit, so that it ends even if s contains itself.
func (v *survey) visit(s *Spec, depth int) *source.Error {
	v.nodes++
	if v.nodes > MaxNodes {
		return s.Pos.Errorf("with its subtrees expanded, the tree has more than the limit of %d nodes", MaxNodes)
	}
	if depth > MaxDepth {
		return s.Pos.Errorf("with its subtrees expanded, the tree is deeper than the limit of %d", MaxDepth)
	}
	if m := s.Manifest; len(m.Constants) > 0 && !v.seen[m] {
		if v.seen == nil {
			v.seen = map[*Manifest]bool{}
		}
		v.seen[m] = true
		v.constants.Add(m.Constants...)
	}
	for _, child := range s.Children {
		if err := v.visit(child, depth+1); err != nil {
			return err
		}
	}
	return nil
}

// distinct drops the repeats that come from using a subtree several times.
func distinct(errs source.Errors) (kept source.Errors) {
	seen := map[source.Error]bool{}
	for _, e := range errs {
		if !seen[*e] {
			seen[*e] = true
			kept = append(kept, e)
		}
	}
	return kept
}

// A Builder serves a Manifest's Build function, and is valid only during that call.
// Its Node is complete, ports included, except that the children have not been built yet.
type Builder struct {
	*Node
	checker
	free []Node

	copies []*pathCopy // of the SubTree that was built last, until its blackboard is made

	// What link needs.
	paths    []*Path
	literals map[*Entry][]literal // of SetBlackboard nodes
}

// take returns adjacent nodes, so that a control walks its children without following pointers.
func (b *Builder) take(count int) []Node {
	nodes := b.free[:count:count]
	b.free = b.free[count:]
	return nodes
}

func (b *Builder) build(n *Node, s *Spec, parent *Node, board *Blackboard) {
	t := n.tree
	n.repeated, n.children = mark(len(t.details))<<idShift, b.take(len(s.Children))
	n.tidies = len(s.Children) == 0 || s.Manifest.Memory || s.Manifest.Reactive
	t.details = append(t.details, details{node: n, parent: parent, manifest: s.Manifest, pos: s.Pos, board: board})
	n.isCleanUp = parent != nil && parent.CleanUp() != nil && n == parent.Child(cleanUpChild)
	if s.Name != "" || len(s.Attrs) > 0 || len(s.Manifest.Ports) > 0 {
		n.details().extras = &extras{name: s.Name, attrs: s.Attrs}
	}
	if b.Node = n; b.check(s) {
		if err := b.buildBehavior(); err != nil {
			b.errs.Add(s.Pos, fmt.Errorf("%s: %w", s.Manifest.Tag, err))
		}
	}
	if s.Manifest.Kind == KindSubTree {
		board = b.innerBlackboard()
	}
	for i, child := range s.Children {
		n.children[i].tree = t
		b.build(&n.children[i], child, n, board)
	}
}

func (b *Builder) buildBehavior() error {
	m := b.Manifest()
	if err := b.checkCleanUp(); err != nil {
		return err
	}
	if m.Build == nil {
		return fmt.Errorf("the node is only described, so it cannot run")
	}
	if err := b.bindPorts(); err != nil {
		return err
	}
	behavior, err := m.Build(b)
	if err != nil {
		return err
	}
	behavior = enforce(m, behavior)
	behavior, err = b.withScripts(behavior)
	b.details().behavior, b.details().halter = behavior, halterOf(behavior)
	b.install()
	return err
}

// Script compiles a script whose names are entries of the node's blackboard.
func (b *Builder) Script(text string) (*script.Program, error) {
	s, err := b.parse(text)
	if err != nil {
		return nil, err
	}
	return s.Bind(nodeScope{b.Node})
}

// nodeScope gives a node's scripts its blackboard.
type nodeScope struct{ *Node }

func (s nodeScope) Resolve(path script.Path, write bool) (*script.Var, int, error) {
	if v, used, err := s.tree.constants.Qualified(path); used > 0 {
		return v, used, err
	}
	direction := In
	if write {
		direction = Out
	}
	return &s.Entry(path[0].Field, direction).Var, 1, nil
}

func (nodeScope) Func(string) *script.Func { return nil }
