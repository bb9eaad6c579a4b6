package rosmsg

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/btexec/btexec/pkg/script"
)

// A Projection reads chosen parts of each payload of one type, and passes over the rest.
// Numbers, and anything that is unchanged, are read without allocating. It is not safe for concurrent use.
//
// A path is written as in a script: pose.position.x, ranges[3], or "" for the whole message.
type Projection struct {
	root    part
	values  []script.Value
	refills bool // during ReadOver
}

// A part is a place in a message that is wanted, or that holds one.
type part struct {
	field         *Field
	at            int     // which field or item of its parent
	value, length int     // where in Projection.values these go, from 1; 0 if not wanted
	parts         []*part // in wire order
}

// NewProjection returns a Projection that reads nothing yet.
func (t *Type) NewProjection() *Projection { return &Projection{root: part{field: &t.self}} }

// Lookup returns the field that a path leads to.
func (t *Type) Lookup(path string) (*Field, error) {
	p, err := t.NewProjection().root.find(path)
	if err != nil {
		return nil, err
	}
	return p.field, nil
}

// Add asks for the value at path, and returns its index in Values. The same path has the same index.
func (p *Projection) Add(path string) (int, error) {
	found, err := p.root.find(path)
	if err != nil {
		return 0, err
	}
	return p.reserve(&found.value), nil
}

// AddLen asks for the number of items of the array at path, and returns its index in Values.
func (p *Projection) AddLen(path string) (int, error) {
	found, err := p.root.find(path)
	if err != nil {
		return 0, err
	}
	if found.field.Array == Single {
		return 0, fmt.Errorf("%s is a %s, not an array", path, found.field.TypeName())
	}
	return p.reserve(&found.length), nil
}

func (p *Projection) reserve(slot *int) int {
	if *slot == 0 {
		p.values = append(p.values, script.Value{})
		*slot = len(p.values)
	}
	return *slot - 1
}

// Values returns what the last successful Read found. An item past the end of its array is none.
func (p *Projection) Values() []script.Value { return p.values }

// find returns the part at path, adding it if need be.
func (p *part) find(path string) (*part, error) {
	if path == "" {
		return p, nil
	}
	for step := range strings.SplitSeq(strings.ReplaceAll(path, "[", ".["), ".") {
		next, err := p.field.step(step)
		if err != nil {
			return nil, err
		}
		i, found := slices.BinarySearchFunc(p.parts, next.at, func(q *part, at int) int { return cmp.Compare(q.at, at) })
		if !found {
			p.parts = slices.Insert(p.parts, i, next)
		}
		p = p.parts[i]
	}
	return p, nil
}

// step returns the part of f that a field name or an "[index]" selects.
func (f *Field) step(step string) (*part, error) {
	if index, ok := strings.CutPrefix(step, "["); ok {
		i, err := strconv.Atoi(strings.TrimSuffix(index, "]"))
		if err != nil || i < 0 || f.Array == Single || f.Array != Unbounded && i >= f.Len {
			return nil, fmt.Errorf("%s is a %s, which has no item %s", f.Name, f.TypeName(), step)
		}
		return &part{field: f.Item(), at: i}, nil
	}
	if f.Kind != Message || f.Array != Single {
		return nil, fmt.Errorf("%s is a %s, which has no field %q", f.Name, f.TypeName(), step)
	}
	i, err := f.Type.index(step)
	if err != nil {
		return nil, err
	}
	return &part{field: &f.Type.Fields[i], at: i}, nil
}

// Read takes the wanted values from a payload. After the last of them it goes on checking that
// the payload is whole, but only for as long as that takes no walk through an array.
func (p *Projection) Read(payload []byte) error {
	r := NewReader(payload)
	p.read(&r, &p.root, true)
	return r.err
}

// ReadOver is Read for a caller that keeps the values itself: it replaces those that an earlier call
// returned, or nil. An array of numbers goes into the memory of the list that it replaces, unless
// that has been pinned; see script.Value.Refill.
func (p *Projection) ReadOver(payload []byte, old []script.Value) ([]script.Value, error) {
	if len(old) != len(p.values) {
		old = make([]script.Value, len(p.values))
	}
	over := Projection{root: p.root, values: old, refills: true}
	return old, over.Read(payload)
}

// readValue reads a field that is wanted whole, in place of its last value.
func (p *Projection) readValue(r *Reader, f *Field, last script.Value) script.Value {
	if p.refills && f.holdsNumbers() {
		return last.Refill(r.length(f), func(items []script.Value) { r.numbers(f, items) })
	}
	return r.field(f, last)
}

// read reads what is wanted of one part. Unless it is the last part wanted, r is left at its end.
// It reports whether r is there.
func (p *Projection) read(r *Reader, at *part, last bool) bool {
	if at.value != 0 {
		start := *r
		p.values[at.value-1] = p.readValue(r, at.field, p.values[at.value-1])
		if r.err != nil || at.length == 0 && len(at.parts) == 0 {
			return true
		}
		*r = start
	}
	switch {
	case at.field.Array != Single:
		return p.readItems(r, at, last)
	case len(at.parts) > 0:
		return p.readFields(r, at, last)
	default:
		return r.pass(at.field, last)
	}
}

func (p *Projection) readFields(r *Reader, at *part, last bool) bool {
	wanted, fields := at.parts, at.field.Type.Fields
	for i := range fields {
		var atEnd bool
		if len(wanted) > 0 && wanted[0].at == i {
			atEnd = p.read(r, wanted[0], last && len(wanted) == 1)
			wanted = wanted[1:]
		} else {
			atEnd = r.pass(&fields[i], last && len(wanted) == 0)
		}
		if r.err != nil {
			r.err = inField(&fields[i], r.err)
			return false
		}
		if !atEnd {
			return false
		}
	}
	return true
}

func (p *Projection) readItems(r *Reader, at *part, last bool) bool {
	n, next := r.length(at.field), 0
	if at.length != 0 {
		p.values[at.length-1] = script.Int(int64(n))
	}
	for _, item := range at.parts {
		if item.at >= n {
			p.clear(item)
			continue
		}
		r.skipItems(at.field, item.at-next)
		p.read(r, item, false)
		if r.err != nil {
			r.err = inItem(item.at, r.err)
			return false
		}
		next = item.at + 1
	}
	return r.passItems(at.field, n-next, last)
}

func (p *Projection) clear(at *part) {
	for _, slot := range [...]int{at.value, at.length} {
		if slot != 0 {
			p.values[slot-1] = script.Value{}
		}
	}
	for _, inner := range at.parts {
		p.clear(inner)
	}
}

// pass skips f and reports true; but if it may give up, it does so at an array that takes a walk.
func (r *Reader) pass(f *Field, mayGiveUp bool) bool {
	if f.Array != Single {
		return r.passItems(f, r.length(f), mayGiveUp)
	}
	if !mayGiveUp || f.Kind != Message || f.fixedItems() {
		r.skipItems(f, 1)
		return true
	}
	for i := range f.Type.Fields {
		if !r.pass(&f.Type.Fields[i], true) {
			return false
		}
	}
	return true
}

func (r *Reader) passItems(f *Field, n int, mayGiveUp bool) bool {
	if mayGiveUp && n > 0 && !f.fixedItems() {
		return false
	}
	r.skipItems(f, n)
	return true
}
