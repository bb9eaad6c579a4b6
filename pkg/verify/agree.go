package verify

import (
	"fmt"
	"slices"
	"strings"

	"github.com/btexec/btexec/pkg/bt"
	"github.com/btexec/btexec/pkg/script"
)

// A likeness says what a use of a condition depends on. Within a tick, uses that depend on the same
// things form a class, and get the same answer.
type likeness struct {
	signature string  // the tag, and the inputs that stay the same through a tick
	changing  []input // those that scripts write, whose values count as well
	stateless bool    // unless it is, only a guard is taken to agree with itself
	volatile  string  // names an unknown input that another node may write in mid-tick
	class     int     // if nothing is changing
}

type input struct {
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
	a.scratch = append(a.scratch[:0], l.signature...)
	for _, in := range l.changing {
		a.scratch = append(append(a.scratch, 0), valueText(in.kind, in.entry.Get())...)
	}
	class := a.classes[string(a.scratch)]
	if class == 0 {
		if a.classes == nil {
			a.classes = map[string]int{}
		}
		class = len(a.classes) + 1
		a.classes[string(a.scratch)] = class
	}
	if l.changing == nil {
		l.class = class
	}
	return class
}

func valueText(kind bt.PortType, v script.Value) string {
	if v.Kind() == script.KindNone {
		return "none"
	}
	if converted, err := kind.Convert(v); err == nil {
		v = converted
	}
	return "=" + v.String()
}

func (r *rewriter) likenessOf(p *part, stateless bool) *likeness {
	n, l := p.node, &likeness{stateless: stateless}
	var inputs []string
	add := func(name string, kind bt.PortType, e *bt.Entry) {
		inputs = append(inputs, name+r.entryText(l, n, kind, e))
	}
	ports := slices.SortedFunc(slices.Values(n.Ports()), func(a, b *bt.Port) int { return strings.Compare(a.Info().Name, b.Info().Name) })
	for _, port := range ports {
		switch info := port.Info(); {
		case info.Direction == bt.Out:
		case port.Entry() == nil:
			inputs = append(inputs, info.Name+valueText(info.Type, port.Value()))
		default:
			add(info.Name, info.Type, port.Entry())
		}
	}
	if n.Manifest().Builtin() { // a ScriptCondition
		for _, e := range p.reads {
			add("", bt.TypeAny, e)
		}
	}
	l.signature = fmt.Sprintf("%s%q", n.Tag(), inputs)
	return l
}

// entryText returns what an entry adds to a signature, and notes in l how it may change.
func (r *rewriter) entryText(l *likeness, reader *bt.Node, kind bt.PortType, e *bt.Entry) string {
	switch {
	case r.flow.constant(e):
		return valueText(kind, e.Get())
	case r.flow.unknown[e] == "":
		r.bindings = append(r.bindings, func() {
			l.changing = append(l.changing, input{kind, r.counterpart(e)})
		})
	case slices.ContainsFunc(r.flow.writers[e], func(w *bt.Node) bool { return w.Tag() != reader.Tag() || !w.Manifest().AnyPorts }):
		l.volatile = r.flow.unknown[e] // the ports of an undefined leaf only seem to be outputs
	}
	return fmt.Sprintf("%p", e)
}

// counterpart returns the model's entry for one of the tree as it would run.
func (m *model) counterpart(e *bt.Entry) *bt.Entry {
	if owner := e.Board.Node(); owner != nil {
		return m.engine.Node(owner.ID() + 1).Blackboard().Entry(e.Key)
	}
	return m.engine.Blackboard().Entry(e.Key)
}
