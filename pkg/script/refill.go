package script

import "slices"

// Refill returns a list of count numbers, all of which fill must set. It is for a decoder that must
// not allocate, and is the one exception to values being immutable: if v also came from Refill and
// has not been pinned, the new list takes over its memory. Neither v nor anything that was computed
// from it may then be used again.
func (v Value) Refill(count int, fill func(numbers []Value)) Value {
	if v.kind != KindList || !v.ref.lent {
		v = Value{kind: KindList, ref: &contents{lent: true, depth: 1}}
	}
	v.bits++ // so that whatever remembers a result for the old list sees that this is another
	c := v.ref
	c.items, c.size = slices.Grow(c.items[:0], count)[:count], int32(min(count, mostCounted))
	fill(c.items)
	return v
}

// Pin makes a list from Refill an ordinary value, which may be kept. It does nothing to any other.
func (v Value) Pin() {
	if v.ref != nil && v.ref.lent {
		v.ref.lent = false
	}
}
