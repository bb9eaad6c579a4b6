package verify

import (
	"fmt"
	"slices"
	"strings"

	"github.com/btexec/btexec/pkg/bt"
	"github.com/btexec/btexec/pkg/btxml"
	"github.com/btexec/btexec/pkg/script"
)

// A part of a node reads and writes entries: one of its script attributes, or the node proper.
type part struct {
	node          *bt.Node
	attr          string // "" for the node proper
	reads, writes []*bt.Entry
	unknown       *bt.Entry // the first unknown one that it reads
}

// follows reports whether the part is a script that runs once its node has ended.
func (p *part) follows() bool { return strings.HasPrefix(p.attr, "_on") || p.attr == "_post" }

// dataflow knows which entries hold values that the model does not have: those that a leaf writes,
// those that only the outside writes, and those computed from either.
type dataflow struct {
	parts    [][]*part // by node ID; the node proper comes last
	writers  map[*bt.Entry][]*bt.Node
	unknown  map[*bt.Entry]string // says why, as in "{x}, which MoveTo writes"
	computed map[*bt.Entry]bool   // the unknown ones that may not hold just what the world gave
	unset    map[string]bool      // keys that UnsetBlackboard removes
}

func newDataflow(tree *bt.Tree, sketch sketch) *dataflow {
	d := &dataflow{writers: map[*bt.Entry][]*bt.Node{}, unknown: map[*bt.Entry]string{}, computed: map[*bt.Entry]bool{}, unset: map[string]bool{}}
	readers := map[*bt.Entry][]*part{}
	var todo []*bt.Entry
	mark := func(e *bt.Entry, why string) {
		if d.unknown[e] == "" {
			d.unknown[e], todo = fmt.Sprintf("{%s}, which %s", e.Key, why), append(todo, e)
		}
	}
	for _, e := range sketch.parameters {
		mark(e, fmt.Sprintf("the parameter blackboard.%s can set (fix it with --set %[1]s=VALUE)", e.Key))
	}
	for _, e := range sketch.widened {
		mark(e, "takes too many values")
	}
	for n := range tree.Nodes() {
		parts := partsOf(n)
		d.parts = append(d.parts, parts)
		for _, p := range parts {
			for _, e := range p.reads {
				readers[e] = append(readers[e], p)
			}
			for _, e := range p.writes {
				if d.writers[e] = append(d.writers[e], n); sketch.blurs(n) || p.attr == "" && fromWorld(n, e) {
					mark(e, btxml.Title(n)+" writes")
				}
			}
		}
		if n.Tag() == "UnsetBlackboard" {
			key := n.Port("key").Value().Text()
			if d.unset[key] = true; sketch.blurs(n) {
				mark(n.Blackboard().Entry(key), "is unset")
			}
		}
	}
	for _, e := range tree.Blackboard().Entries() {
		if d.writers[e] == nil && e.Get().Kind() == script.KindNone {
			mark(e, fmt.Sprintf("comes from outside the tree (fix it with --set %s=VALUE)", e.Key))
		}
	}
	for ; len(todo) > 0; todo = todo[1:] {
		for _, p := range readers[todo[0]] {
			if p.unknown == nil {
				p.unknown = todo[0]
				for _, e := range p.writes {
					mark(e, fmt.Sprintf("is computed from {%s}", p.unknown.Key))
				}
			}
		}
	}
	d.findComputed()
	return d
}

// findComputed marks the entries that anything writes but a leaf of the world, or a node that hands
// on a part of what the world gave.
func (d *dataflow) findComputed() {
	parts := slices.Concat(d.parts...)
	for changed := true; changed; {
		changed = false
		for _, p := range parts {
			for _, e := range p.writes {
				if !d.computed[e] && (p.attr != "" || !fromWorld(p.node, e) && !d.handsOn(p, e)) {
					d.computed[e], changed = true, true
				}
			}
		}
	}
}

// handsOn reports whether an entry gets an item of a list from the world, or a part of a record.
func (d *dataflow) handsOn(p *part, e *bt.Entry) bool {
	for _, path := range p.node.Paths() {
		if path.Inner == e {
			return d.asGiven(&part{reads: path.Sources})
		}
	}
	isItem := func(port *bt.Port) bool { return port.Entry() == e && slices.Contains(itemPorts, port.Info().Name) }
	return slices.Contains(listPorts, sizePort(p.node.Manifest())) && slices.ContainsFunc(p.node.Ports(), isItem) && d.asGiven(p)
}

// pathOf returns the path that a port reads, or nil.
func pathOf(n *bt.Node, port *bt.Port) *bt.Path {
	for _, path := range n.Paths() {
		if path.Port == port {
			return path
		}
	}
	return nil
}

// asGiven reports whether a part reads only what the world has chosen freely.
func (d *dataflow) asGiven(p *part) bool {
	return len(p.reads) > 0 && !slices.ContainsFunc(p.reads, func(e *bt.Entry) bool { return d.unknown[e] == "" || d.computed[e] })
}

// isFree reports whether n is a leaf whose results the world decides.
func isFree(n *bt.Node) bool { return n.Manifest().Kind.IsLeaf() && !n.Manifest().Builtin() }

// fromWorld reports whether what n writes to an entry comes from the world.
func fromWorld(n *bt.Node, e *bt.Entry) bool {
	return isFree(n) || slices.ContainsFunc(n.Ports(), func(p *bt.Port) bool { return p.Entry() == e && p.Info().Opaque })
}

// constant reports whether an entry keeps its first value.
func (d *dataflow) constant(e *bt.Entry) bool {
	return d.writers[e] == nil && d.unknown[e] == "" && !d.unset[e.Key]
}

func partsOf(n *bt.Node) (parts []*part) {
	left := map[bt.Use]int{}
	for _, use := range n.Uses() {
		left[use]++
	}
	for _, path := range n.Paths() {
		if path.Exact.Writer == nil && path.Exact.Get().Kind() == script.KindNone {
			delete(left, bt.Use{Entry: path.Exact, Direction: bt.In}) // it is only the path's name
		}
	}
	for _, a := range n.Attrs() {
		if slices.Contains(bt.ScriptAttrs[:], a.Name) && strings.TrimSpace(a.Value) != "" {
			p := &part{node: n, attr: a.Name}
			_, _ = script.Compile(a.Value, partScope{p, left}) // it compiled when the tree was built
			parts = append(parts, p)
		}
	}
	proper := &part{node: n}
	for _, use := range n.Uses() {
		if left[use] > 0 {
			proper.add(use)
		}
	}
	return append(parts, proper)
}

func (p *part) add(use bt.Use) {
	if use.Direction != bt.Out {
		p.reads = append(p.reads, use.Entry)
	}
	if use.Direction != bt.In {
		p.writes = append(p.writes, use.Entry)
	}
}

// partScope moves the uses that a script accounts for from those left to its part.
type partScope struct {
	*part
	left map[bt.Use]int
}

func (s partScope) Resolve(path script.Path, write bool) (*script.Var, int, error) {
	use := bt.Use{Entry: s.node.Blackboard().Find(path[0].Field), Direction: bt.In}
	if use.Entry == nil { // it is the type of a constant, as in BatteryState.POWER_SUPPLY_STATUS_FULL
		return new(script.Var), 1, nil
	}
	if write {
		use.Direction = bt.Out
	}
	s.add(use)
	s.left[use]--
	return &use.Entry.Var, 1, nil
}

func (partScope) Func(string) *script.Func { return nil }
