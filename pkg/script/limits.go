package script

import (
	"fmt"
	"math"
)

// The limits on what a script may build and do. A list can hold another twice without copying it,
// so the values at every depth are counted: whoever prints or compares it must visit them all.
const (
	maxString = 1 << 20    // bytes
	maxItems  = 1_000_000  // of one list or record
	maxSize   = 10_000_000 // values at any depth
	maxDepth  = 100
	maxSteps  = 20_000_000 // of one evaluation: operations, and values that are copied or compared

	mostCounted   = math.MaxInt32 / 2 // a larger size is cut to this
	bytesPerValue = 16                // how much text counts as one more value
)

var (
	errTooManyItems = fmt.Errorf("the result has more than the limit of %d items", maxItems)
	errTooLarge     = fmt.Errorf("the result holds more than the limit of %d values", maxSize)
	errTooDeep      = fmt.Errorf("the result is nested deeper than the limit of %d", maxDepth)
	errTooManySteps = fmt.Errorf("the script takes more than the limit of %d steps", maxSteps)
)

// size returns how many values v counts as.
func (v Value) size() int {
	if v.ref == nil {
		return 1
	}
	return 1 + len(v.ref.text)/bytesPerValue + int(v.ref.size)
}

// count adds items to the size and depth of c.
func (c *contents) count(items []Value) {
	size, depth := int64(c.size)+int64(len(items)), max(int(c.depth), 1)
	for i := range items {
		if inner := items[i].ref; inner != nil {
			size += int64(items[i].size() - 1)
			depth = max(depth, int(inner.depth)+1)
		}
	}
	c.size, c.depth = int32(min(size, mostCounted)), uint8(min(depth, math.MaxUint8))
}

// withinLimits returns a list or record that a script has built, or why it may not.
func withinLimits(v Value) (Value, error) {
	switch {
	case len(v.ref.items) > maxItems:
		return Value{}, errTooManyItems
	case v.ref.size > maxSize:
		return Value{}, errTooLarge
	case v.ref.depth > maxDepth:
		return Value{}, errTooDeep
	}
	return v, nil
}

// spend counts steps that are about to be taken. It refuses only once the limit has been passed,
// so that one pass over a message of any size is always possible.
func (p *Program) spend(steps int) error {
	if p.steps > maxSteps {
		return errTooManySteps
	}
	p.steps += steps
	return nil
}

// charging returns a function that spends a step on each value that call is given.
func (p *Program) charging(call callable) callable {
	return func(args []Value) (Value, error) {
		for _, arg := range args {
			if err := p.spend(arg.size()); err != nil {
				return Value{}, err
			}
		}
		return call(args)
	}
}
