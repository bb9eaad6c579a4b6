package btxml

import (
	"fmt"
	"slices"
	"strings"

	"github.com/btexec/btexec/pkg/bt"
	"github.com/btexec/btexec/pkg/script"
	"github.com/btexec/btexec/pkg/source"
)

// A linter finds shapes that run, but seldom do what their author meant.
type linter struct {
	suggester
	tree     *bt.Tree
	findings *findings
	strict   bool // a fault that is sure to show is an error, and no mere warning
	flow     *flow
	supplied map[string]script.Value // see Options
	waits    []waits                 // by node ID
	written  map[*bt.Blackboard][]string
}

// lint adds the findings about a tree. model, if not nil, lists the entries that its caller provides.
func (l *linter) lint(models map[string]*bt.Manifest, model *bt.Manifest) {
	l.waits, l.flow, l.written = findWaits(l.tree), newFlow(l.tree, l.supplied), map[*bt.Blackboard][]string{}
	l.restartedChildren()
	l.conditionsReadOnce(l.tree.Root(), map[string]int{})
	l.sharedServers()
	l.tooManyNames()
	l.unwrittenKeys(model)
	l.unusedPorts(models)
	l.dataFaults()
}

func (l *linter) warn(n *bt.Node, code, format string, args ...any) {
	l.flag(n, "", false, code, format, args...)
}

// flag reports on a node, or one of its attributes, unless its attribute _allow lists the code.
func (l *linter) flag(n *bt.Node, attr string, certain bool, code, format string, args ...any) {
	if allowed, _ := n.Attr(allowAttr); slices.Contains(strings.Fields(strings.ReplaceAll(allowed, ",", " ")), code) {
		return
	}
	pos, severity := n.Pos(), Warning
	for _, a := range n.Attrs() {
		if a.Name == attr && a.Line != 0 {
			pos.Line = a.Line
		}
	}
	if certain && l.strict {
		severity = Error
	}
	l.findings.add(pos, severity, code, format, args...)
}

// Title names a node in a message: its tag, and its name or subtree if it has one.
func Title(n *bt.Node) string {
	if n.Name() == n.Tag() {
		return n.Tag()
	}
	return fmt.Sprintf("%s %q", n.Tag(), n.Name())
}

// mention names a node in a message about another.
func mention(n, about *bt.Node) string {
	if n.Pos().File != about.Pos().File {
		return fmt.Sprintf("%s (%v)", Title(n), n.Pos())
	}
	return fmt.Sprintf("%s (line %d)", Title(n), n.Pos().Line)
}

// conditionsReadOnce finds topic conditions that a memory node passes over while a later action
// runs. watched counts those that a reactive node above n goes on checking.
func (l *linter) conditionsReadOnce(n *bt.Node, watched map[string]int) {
	if l.waits[n.ID()].any == nil {
		return
	}
	var action *bt.Node
	for i := n.NumChildren() - 1; i >= 0 && n.Manifest().Memory; i-- {
		for _, c := range l.topicConditions(n.Child(i)) {
			if action != nil && watched[signature(c)] == 0 {
				l.warn(c, "read-once", "%s reads %s once, and does not notice a change while %s runs; to guard it, put both under a reactive node",
					mention(n, c), Title(c), mention(action, c))
			}
		}
		if long := l.waits[n.Child(i).ID()].long; long != nil {
			action = long
		}
	}
	for i := range n.NumChildren() {
		l.conditionsReadOnce(n.Child(i), watched)
		if n.Manifest().Reactive {
			for _, c := range l.topicConditions(n.Child(i)) {
				watched[signature(c)]++
				defer func() { watched[signature(c)]-- }()
			}
		}
	}
}

// topicConditions returns those at or under n, if n answers at once.
func (l *linter) topicConditions(n *bt.Node) (conditions []*bt.Node) {
	if w := l.waits[n.ID()]; w.any == nil {
		for id := n.ID(); id < w.end; id++ {
			if m := l.tree.Node(id).Manifest(); m.Kind == bt.KindCondition && m.Topic != "" {
				conditions = append(conditions, l.tree.Node(id))
			}
		}
	}
	return conditions
}

func signature(n *bt.Node) string {
	text := n.Tag()
	for _, p := range n.Ports() {
		text += "\x00" + portText(p)
	}
	return text
}

// portText is the same for two ports that always have the same value. Up to any NUL, it is
// fit to show.
func portText(p *bt.Port) string {
	if e := p.Entry(); e != nil {
		return fmt.Sprintf("{%s}\x00%p", e.Key, e)
	}
	return p.Value().String()
}

// sharedServers finds goals that would preempt each other. If two children of a node use a server,
// then so do two leaves that follow each other among its users.
func (l *linter) sharedServers() {
	lastUser := map[string]*bt.Node{}
	for n := range l.tree.Nodes() {
		server := rosName(n, n.Manifest().Server)
		if server == "" {
			continue
		}
		if other := lastUser[server]; other != nil {
			common := n.Parent()
			for common.ID() > other.ID() {
				common = common.Parent()
			}
			if name, _, _ := strings.Cut(server, "\x00"); common.Manifest().Concurrent {
				l.warn(n, "shared-server", "%s and %s both send goals to %s under %s; most servers drop one goal for the other",
					Title(n), mention(other, n), name, mention(common, n))
			}
		}
		lastUser[server] = n
	}
}

func (l *linter) unwrittenKeys(model *bt.Manifest) {
	type use struct {
		pos source.Pos
		key string
	}
	reported, said := map[*bt.Entry]bool{}, map[use]bool{} // the copies of a subtree say the same
	for n := range l.tree.Nodes() {
		for _, u := range n.Uses() {
			e := u.Entry
			provided := l.isProvided(e) || e.Board.Node() == nil && model != nil && model.Port(e.Key) != nil
			if e.Writer == nil && !provided && !reported[e] && !optionalDefault(n, e) && !l.passedOver(n, e) {
				if !said[use{n.Pos(), e.Key}] {
					l.warn(n, "never-written", "%s reads {%s}, which nothing writes%s", Title(n), e.Key, l.howToWrite(e, n))
				}
				reported[e], said[use{n.Pos(), e.Key}] = true, true
			}
		}
	}
}

func (l *linter) isProvided(e *bt.Entry) bool {
	return e.Get().Kind() != script.KindNone || l.flow.supplied[e]
}

// passedOver reports whether e is the meaning of a path of n that does not apply: the exact name
// where the path reads into an entry, and that entry where it is only a name.
func (l *linter) passedOver(n *bt.Node, e *bt.Entry) bool {
	return slices.ContainsFunc(n.Paths(), func(p *bt.Path) bool {
		return p.Exact == e || l.flow.isOnlyAName(p) && slices.Contains(p.Sources, e)
	})
}

// optionalDefault reports whether n mentions an entry only as the default of a port that it can do without.
func optionalDefault(n *bt.Node, e *bt.Entry) bool {
	return slices.ContainsFunc(n.Ports(), func(p *bt.Port) bool {
		_, given := n.Attr(p.Info().Name)
		return p.Entry() == e && !given && !p.Info().Required
	})
}

func (l *linter) howToWrite(e *bt.Entry, reader *bt.Node) string {
	if l.written[e.Board] == nil {
		l.written[e.Board] = []string{}
		for _, other := range e.Board.Entries() {
			if other.Writer != nil || l.isProvided(other) {
				l.written[e.Board] = append(l.written[e.Board], other.Key)
			}
		}
	}
	if hint := l.suggest(e.Key, l.written[e.Board]); hint != "" {
		return hint
	}
	if hint := l.flow.constants.Suggest(e.Key); hint != "" {
		return hint
	}
	if subtree := e.Board.Node(); subtree != nil {
		return fmt.Sprintf(`; pass it to %s as %s="{%[2]s}"`, mention(subtree, reader), e.Key)
	}
	for _, path := range reader.Paths() {
		if len(path.Sources) > 0 && path.Sources[0] == e {
			return "; put it in a data file"
		}
	}
	return "; set it with the parameter blackboard." + e.Key
}
