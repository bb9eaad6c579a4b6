package verify

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/btexec/btexec/pkg/bt"
	"github.com/btexec/btexec/pkg/btxml"
	"github.com/btexec/btexec/pkg/script"
)

// A rewriter makes the Specs of a model. Controls and decorators stay what they are; only what
// they would have read from the world is replaced.
type rewriter struct {
	*model
	free     map[*bt.Manifest]*bt.Manifest
	bindings []func() // to call once the model's tree is built
}

func (r *rewriter) rewrite(n *bt.Node) *bt.Spec {
	s := &bt.Spec{Manifest: n.Manifest(), Name: n.Name(), Pos: n.Pos(), Attrs: slices.Clone(n.Attrs())}
	if !r.sketch.hides(n) {
		r.rewriteParts(s, n)
	}
	for i := range n.NumChildren() {
		s.Children = append(s.Children, r.rewrite(n.Child(i)))
	}
	return s
}

func (r *rewriter) rewriteParts(s *bt.Spec, n *bt.Node) {
	parts := r.flow.parts[n.ID()]
	for _, p := range parts {
		r.mayFail(p)
		switch {
		case p.attr == "":
			r.rewriteProper(s, p)
		case p.unknown == nil:
		case p.follows():
			set(s, p.attr, "") // all that it writes is unknown
		default:
			set(s, p.attr, r.guessTruth(p, p.attr))
		}
	}
	// A pause halts the running leaves and starts them again, which only their scripts can tell.
	if q := r.sites[n.ID()].leaf; r.pause == nil && len(parts) > 1 && n.NumChildren() == 0 && (n.Manifest().Builtin() && n.Manifest().Asynchronous() || q != nil && q.async()) {
		r.pause = r.add(&question{node: n, words: pauseWords, rare: true}, "")
		r.pause.label = "~/pause"
	}
}

// mayFail lets a part abort the tick if it uses an unknown entry, which may be empty or of any type.
func (r *rewriter) mayFail(p *part) {
	uses, site := slices.Concat(p.reads, p.writes), &r.sites[p.node.ID()]
	i := slices.IndexFunc(uses, func(e *bt.Entry) bool { return r.flow.unknown[e] != "" })
	switch {
	case i < 0 || p.attr == "" && isFree(p.node) || p.attr == "_onHalted":
	case p.follows() && site.onExit == nil:
		site.onExit = r.addFault(p.node, ".ends", r.flow.unknown[uses[i]])
	case !p.follows() && !slices.ContainsFunc(site.onEntry, func(q *question) bool { return q.rare }):
		site.onEntry = append(site.onEntry, r.addFault(p.node, ".starts", r.flow.unknown[uses[i]]))
	}
}

func set(s *bt.Spec, name, value string) {
	s.Attrs = slices.DeleteFunc(s.Attrs, func(a bt.Attr) bool { return a.Name == name })
	s.With(name, value)
}

// indirectPorts are those of built-in nodes that, when linked, decide which entries the node uses.
var indirectPorts = map[string]string{
	"Script": "code", "ScriptCondition": "code", "Precondition": "if", "While": "condition",
	"SetBlackboard": "output_key", "UnsetBlackboard": "key",
}

func (r *rewriter) rewriteProper(s *bt.Spec, p *part) {
	n, m := p.node, p.node.Manifest()
	switch port := indirectPorts[m.Tag]; {
	case r.sketch.standIns[n.ID()] != 0:
		r.standIn(s, n)
	case m.Kind.IsLeaf() && btxml.SharesEntries(s):
		r.obstructAll(n, "is a subtree that is not defined, and may write any entry")
	case isFree(n):
		r.freeLeaf(s, p)
	case !m.Declared && r.catalog.Nodes.Lookup(m.Tag) == nil:
		r.obstructAll(n, "is not defined, so what it does with its children is unknown")
	case !m.Declared:
		r.obstructAll(n, "is a Go node that does not declare its state; see bt.Traits.Declared")
	case port != "" && m.Builtin() && n.Port(port).Entry() != nil:
		r.obstructAll(n, "takes its "+port+" from the blackboard")
	case p.unknown == nil:
	default:
		if m.Builtin() {
			r.guessInputs(s, p)
		}
		r.requireKnown(s, p)
	}
}

// guessInputs rewrites a built-in node that reads an unknown entry, if it has few ways to go.
func (r *rewriter) guessInputs(s *bt.Spec, p *part) {
	switch tag := s.Manifest.Tag; {
	case tag == "Script":
		set(s, "code", "0") // all that it writes is unknown
	case tag == "Precondition":
		set(s, "if", r.guessTruth(p, "if"))
	case tag == "While":
		set(s, "condition", r.guessTruth(p, "condition"))
		site := &r.sites[p.node.ID()]
		site.eachRound = site.onEntry[len(site.onEntry)-1]
	case tag == "Log" || tag == "Fail":
		set(s, "message", "unknown")
		s.Attrs = slices.DeleteFunc(s.Attrs, func(a bt.Attr) bool { return a.Name == "level" })
	case s.Manifest.Kind == bt.KindSubTree:
		for i, path := range p.node.Paths() { // all that it copies is unknown
			set(s, path.Inner.Key, fmt.Sprintf("{@__copy%d_%d}", p.node.ID(), i))
		}
	case sizePort(s.Manifest) != "":
		r.guessSize(s, p, sizePort(s.Manifest))
	case strings.HasPrefix(tag, "BlackboardCheck"):
		set(s, "value_A", "{"+r.guess(p, "values", "equal", "unequal")+"}")
		set(s, "value_B", "1")
	case strings.HasPrefix(tag, "Switch"):
		var cases []string
		for i := 1; i < p.node.NumChildren(); i++ {
			cases = append(cases, fmt.Sprint("case_", i))
			set(s, cases[i-1], strconv.Itoa(p.node.NumChildren()-i))
		}
		set(s, "variable", "{"+r.guess(p, "variable", append(cases, "default")...)+"}")
	case s.Manifest.Kind.IsLeaf():
		r.freeLeaf(s, p)
	}
}

// requireKnown obstructs the proof if the node, as rewritten, still depends on an unknown entry.
func (r *rewriter) requireKnown(s *bt.Spec, p *part) {
	if r.sites[p.node.ID()].leaf != nil {
		return
	}
	for _, e := range p.reads {
		linked := slices.DeleteFunc(slices.Clone(p.node.Ports()), func(port *bt.Port) bool {
			path := pathOf(p.node, port)
			return port.Entry() != e && (path == nil || !slices.Contains(path.Sources, e))
		})
		needed := len(linked) == 0 && !s.Manifest.Builtin() || slices.ContainsFunc(linked, func(port *bt.Port) bool {
			written, given := p.node.Attr(port.Info().Name)
			rewritten := given && !slices.ContainsFunc(s.Attrs, func(a bt.Attr) bool { return a.Name == port.Info().Name && a.Value == written })
			return !port.Info().Opaque && !rewritten
		})
		if why := r.flow.unknown[e]; why != "" && needed {
			r.obstruct(p.node, "reads "+why)
			return
		}
	}
}

// obstructAll is obstruct for a node that may also write entries that it does not name.
func (r *rewriter) obstructAll(n *bt.Node, why string) {
	r.opaque = true
	r.obstruct(n, why)
}

func (r *rewriter) obstruct(n *bt.Node, why string) {
	r.sites[n.ID()].obstructed = true
	r.obstacles = append(r.obstacles, n.Pos().Errorf("%s %s", btxml.Title(n), why).Error())
}

func (r *rewriter) guessTruth(p *part, attr string) string { return r.guess(p, attr, "true", "false") }

// guess returns the key of an entry that holds a free choice while the node is ticked: 0 for the
// last word, 1 for the one before it, and so on.
func (r *rewriter) guess(p *part, attr string, words ...string) string {
	q := &question{node: p.node, words: words, guess: r.flow.unknown[p.unknown]}
	for i := range words {
		q.values = append(q.values, script.Int(int64(len(words)-1-i)))
	}
	r.askOnEntry(q, "."+attr)
	key := fmt.Sprint("@__guess", q.id)
	r.bindings = append(r.bindings, func() { q.entry = r.engine.Blackboard().Entry(key) })
	return key
}

// freeLeaf makes a leaf ask for its result.
func (r *rewriter) freeLeaf(s *bt.Spec, p *part) {
	n, m := p.node, s.Manifest
	if r.free[m] == nil {
		free := *m
		free.Instant = false // its question says whether it can run
		free.Build, r.free[m] = bt.Shared(r.model), &free
	}
	s.Manifest = r.free[m]

	q := &question{node: n, statuses: []bt.Status{bt.Success, bt.Failure}}
	defined := r.catalog.Nodes.Lookup(m.Tag) != nil
	_, declared := r.catalog.Interface(m.Tag)
	switch condition := m.Kind == bt.KindCondition || slices.Contains(r.subject.Conditions, m.Tag); {
	case m.Asynchronous() || !defined && !condition:
		q.statuses = slices.Insert(q.statuses, 0, bt.Running)
	case condition:
		// One that is written in Go may have state of its own, as Nav2's GoalUpdated has.
		q.alike = r.likenessOf(p, declared || !defined || m.Topic != "" || m.Builtin())
		q.contained = !m.Builtin() && (n.InPauseGuard() || n.InCleanUp())
	case declared: // a publisher, or outputs with no succeed_if
		q.statuses = q.statuses[:1]
	}
	if lasting := r.lasting[n]; lasting != nil {
		// A stream succeeds when its duration is over, and a wait fails when its timeout is.
		isStream := m.Stream != ""
		q.mishap = isStream || !lasting.Limited()
		if isStream && !lasting.Limited() {
			q.statuses = []bt.Status{bt.Running, bt.Failure}
		}
	}
	for _, status := range q.statuses {
		q.words = append(q.words, status.String())
	}
	if q.words = append(q.words, abortWord); m.Builtin() {
		q.guess = r.flow.unknown[p.unknown]
	}
	r.sites[n.ID()].leaf = r.add(q, "")
}
