package script

import (
	"fmt"
	"math"
	"slices"
)

func makeList(items []Value) (Value, error) { return withinLimits(List(markedCopy(items)...)) }

// markedCopy copies values that a script is putting into a list or record.
func markedCopy(items []Value) []Value {
	items = slices.Clone(items)
	for i := range items {
		items[i] = markNaN(items[i])
	}
	return items
}

// position returns the place in a list that an index means. A negative one counts from the end.
func position(list, index Value) (int, bool) {
	index = index.asNumber()
	i, length := index.Float(), float64(len(list.ref.items))
	if !index.IsNumber() || i != math.Trunc(i) || i < -length || i >= length {
		return 0, false
	}
	if i < 0 {
		i += length
	}
	return int(i), true
}

func noSuchItem(list, index Value) error {
	return fmt.Errorf("a list of %d has no item %s", len(list.ref.items), index.describe())
}

// sliceFunc is list[from:to]. A bound that is left out is none.
var sliceFunc = &Func{builds: true, quick: true, Call: func(args []Value) (Value, error) {
	list := args[0]
	if list.kind != KindList {
		return Value{}, notAList(list)
	}
	items := list.ref.items
	from, err := sliceBound(args[1], 0, len(items))
	if err != nil {
		return Value{}, err
	}
	to, err := sliceBound(args[2], len(items), len(items))
	if err != nil {
		return Value{}, err
	}
	to = max(from, to)
	if 2*(to-from) <= len(items) {
		return List(items[from:to]...), nil
	}
	// Counting what is left out makes it cheap to take the head off a long queue.
	var dropped contents
	dropped.count(items[:from])
	dropped.count(items[to:])
	return Value{kind: KindList, ref: &contents{items: items[from:to], size: list.ref.size - dropped.size, depth: list.ref.depth}}, nil
}}

// sliceBound counts a negative bound from the end, and keeps it within the list.
func sliceBound(bound Value, absent, length int) (int, error) {
	if bound.kind == KindNone {
		return absent, nil
	}
	i := bound.asNumber().Float()
	if !bound.asNumber().IsNumber() || i != math.Trunc(i) {
		return 0, fmt.Errorf("%s is not a whole number", bound.describe())
	}
	if i < 0 {
		i += float64(length)
	}
	return int(min(max(i, 0), float64(length))), nil
}

// extend returns the contents of a list or record with more items at its end. The first caller to
// extend given contents may use the room behind their items, which no other value can see. So adding
// items one at a time takes linear time. inPlace reports whether this caller was that first one.
func (p *Program) extend(c *contents, more []Value) (longer *contents, inPlace bool, err error) {
	if len(c.items)+len(more) > maxItems {
		return nil, false, errTooManyItems
	}
	items, steps := c.items, len(more)
	inPlace = c.ownsRoom.CompareAndSwap(true, false)
	if !inPlace {
		items, steps = slices.Clip(items), steps+len(items)
	}
	if err := p.spend(steps); err != nil {
		return nil, false, err
	}
	longer = &contents{items: append(items, more...), size: c.size, depth: c.depth}
	longer.count(more)
	longer.ownsRoom.Store(true)
	return longer, inPlace, nil
}

// joinLists is list + list.
func (in *instruction) joinLists() error {
	site := in.site
	if site.joined == nil {
		site.joined = new(joined)
	}
	last := site.joined
	if last.x != *in.x || last.y != *in.y {
		longer, _, err := site.program.extend(in.x.ref, in.y.ref.items)
		var result Value
		if err == nil {
			result, err = withinLimits(Value{kind: KindList, ref: longer})
		}
		if err != nil {
			return in.errorf("%w", err)
		}
		*last = joined{x: *in.x, y: *in.y, result: result}
	}
	*in.dst = last.result
	return nil
}

// joined is the last pair of lists that an instruction joined.
type joined struct{ x, y, result Value }
