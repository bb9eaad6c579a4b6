package verify

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/btexec/btexec/pkg/bt"
	"github.com/btexec/btexec/pkg/script"
)

// A likeness says what a use of a condition depends on. Within a tick, uses that depend on the same
// things form a class, and get the same answer.
type likeness struct {
	signature string // the same for uses that are always in the same class
	inputs    []input
	stateless bool   // unless it is, only a guard is taken to agree with itself
	volatile  string // names an unknown input that another node may write in mid-tick
	class     int    // once it is known, if it cannot change
}

// An input is a fixed text, which the value of an entry follows if scripts write that.
type input struct {
	text  string
	kind  bt.PortType
	entry *bt.Entry // of the model
}

// agreement numbers the classes, from 1.
type agreement struct {
	classes map[string]int
	scratch []byte
}

func (a *agreement) classOf(l *likeness) int {
	if l.class != 0 {
		return l.class
	}
	key, fixed := a.scratch[:0], true
	for _, in := range l.inputs {
		if key = append(key, in.text...); in.entry != nil {
			key, fixed = append(key, valueText(in.kind, in.entry.Get())...), false
		}
	}
	class := a.classes[string(key)]
	if a.scratch = key; class == 0 {
		class = len(a.classes) + 1
		a.classes[string(key)] = class
	}
	if fixed {
		l.class = class
	}
	return class
}

func valueText(kind bt.PortType, v script.Value) string {
	if v.Kind() == script.KindNone {
		return ""
	}
	if converted, err := kind.Convert(v); err == nil {
		v = converted
	}
	return strconv.Quote(v.String())
}

func (r *rewriter) likenessOf(p *part, stateless bool) *likeness {
	n, l := p.node, &likeness{stateless: stateless}
	l.addFixed(n.Tag())
	ports := slices.SortedFunc(slices.Values(n.Ports()), func(a, b *bt.Port) int { return strings.Compare(a.Info().Name, b.Info().Name) })
	for _, port := range ports {
		info, path := port.Info(), pathOf(n, port)
		if info.Direction == bt.Out {
			continue
		}
		l.addFixed(" " + info.Name + "=")
		switch {
		case port.Entry() == nil:
			l.addFixed(valueText(info.Type, port.Value()))
		case path != nil:
			r.addPath(l, n, path)
		default:
			r.addEntry(l, n, info.Type, port.Entry())
		}
	}
	if n.Manifest().Builtin() { // a ScriptCondition
		for _, e := range p.reads {
			l.addFixed(" ")
			r.addEntry(l, n, bt.TypeAny, e)
		}
	}
	return l
}

// steady reports whether uses with this likeness agree whatever happens between them.
func (l *likeness) steady() bool {
	return l.volatile == "" && !slices.ContainsFunc(l.inputs, func(in input) bool { return in.entry != nil })
}

func (l *likeness) addFixed(text string) {
	l.signature, l.inputs = l.signature+text, append(l.inputs, input{text: text})
}

func (r *rewriter) addPath(l *likeness, reader *bt.Node, path *bt.Path) {
	if !slices.ContainsFunc(append(slices.Clip(path.Sources), path.Exact), func(e *bt.Entry) bool { return !r.flow.constant(e) }) {
		l.addFixed(valueText(path.Port.Info().Type, path.Port.Value()))
		return
	}
	l.addFixed(path.Text)
	r.addEntry(l, reader, bt.TypeAny, path.Exact)
	for _, e := range path.Sources {
		if r.flow.constant(e) {
			l.addFixed(fmt.Sprintf(" %p", e)) // in place of a table that may be large
		} else {
			r.addEntry(l, reader, bt.TypeAny, e)
		}
	}
}

func (r *rewriter) addEntry(l *likeness, reader *bt.Node, kind bt.PortType, e *bt.Entry) {
	switch identity := fmt.Sprintf("%p", e); {
	case r.flow.constant(e):
		l.addFixed(valueText(kind, e.Get()))
	case r.flow.unknown[e] == "":
		// Uses with other entries may have another past, which hysteresis and a held answer remember.
		l.addFixed(identity)
		i := len(l.inputs)
		l.inputs = append(l.inputs, input{kind: kind})
		r.bindings = append(r.bindings, func() { l.inputs[i].entry = r.counterpart(e) })
	default:
		l.addFixed(identity)
		// The ports of an undefined condition only seem to be outputs.
		if r.flow.unset[e.Key] || slices.ContainsFunc(r.flow.writers[e], func(w *bt.Node) bool { return w.Tag() != reader.Tag() || !w.Manifest().AnyPorts }) {
			l.volatile = r.flow.unknown[e]
		}
	}
}

// counterpart returns the model's entry for one of the tree as it would run.
func (m *model) counterpart(e *bt.Entry) *bt.Entry {
	if owner := e.Board.Node(); owner != nil {
		return m.engine.Node(owner.ID() + 1).Blackboard().Entry(e.Key)
	}
	return m.engine.Blackboard().Entry(e.Key)
}
