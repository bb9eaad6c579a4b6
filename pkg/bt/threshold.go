package bt

import "fmt"

// A threshold is a port of a parallel node that gives a number of its children. A negative one
// counts from the end.
type threshold struct {
	linked  *Port // nil for a literal
	count   int
	fromEnd bool
}

// bind reads a literal once and for all, and returns its fault.
func (t *threshold) bind(p *Port) error {
	if p.entry != nil {
		t.linked = p
		return nil
	}
	return t.set(p, int(p.Value().Int()))
}

// refresh takes the value of a linked port, or aborts the tick.
func (t *threshold) refresh() {
	if t.linked != nil {
		t.read()
	}
}

func (t *threshold) read() {
	if err := t.set(t.linked, t.linked.Int()); err != nil {
		t.linked.node.Abort(err)
	}
}

func (t *threshold) set(p *Port, count int) error {
	children := len(p.node.children)
	if count > children {
		return fmt.Errorf("%s is %v, but the node has only %s", p.describe(), p.Value(), countChildren(children))
	}
	t.count, t.fromEnd = count, count < 0
	if t.fromEnd {
		t.count = max(children+count+1, 0)
	}
	return nil
}
