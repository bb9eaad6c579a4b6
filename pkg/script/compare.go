package script

import (
	"cmp"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/btexec/btexec/internal/lazy"
)

// largestExact is the integer up to which a float holds every one.
const largestExact = 1 << 53

// tolerance is how far apart two numbers may be and still be equal under ==.
const tolerance = 0x1p-23

// Close reports whether two floats are equal under ==.
func Close(x, y float64) bool { return x == y || math.Abs(x-y) <= tolerance }

// withinRounding reports whether two numbers differ only in the last two bits or so, as the results
// of a few operations on decimal fractions do. Different whole numbers never do.
func withinRounding(x, y float64) bool { return math.Abs(x-y) < min(math.Abs(x)*0x1p-51, 0.5) }

// SameNumber reports whether two numbers, or strings that spell them, are equal under ==.
func SameNumber(a, b Value) bool {
	x, y, ok := numbersToCompare(a, b, Value.toNumber)
	return ok && Close(x, y)
}

// testsShortTexts reports whether an instruction is an == or != that need only compare two strings:
// the first is too short to be a large number or to cost steps, and the program is not strict.
func (in *instruction) testsShortTexts() bool {
	return (in.op == opEqual || in.op == opNotEqual) && in.x.kind == KindString && in.y.kind == KindString &&
		len(in.x.ref.text) < bytesPerValue && !in.site.program.strict
}

// comparands returns two floats that compare as an instruction's operands do.
func (in *instruction) comparands() (x, y float64, err error) {
	a, b := *in.x, *in.y
	program := in.site.program
	if err := program.spend(max(a.size(), b.size())); err != nil {
		return 0, 0, in.errorf("%w", err)
	}
	if program.strict {
		if a.holdsNaN() || b.holdsNaN() {
			return 0, 0, in.operandIsNaN(a.holdsNaN())
		}
		a, b = alike(a, b)
	}
	isEquality := in.op <= opNotEqual
	switch {
	case areText(a, b):
		return float64(strings.Compare(a.ref.text, b.ref.text)), 0, nil
	case isEquality && a.kind == b.kind && a.kind >= KindList:
		return truthNumber(!same(a, b)), 0, nil
	}
	if x, y, ok := numbersToCompare(a, b, Value.comparand); ok {
		return x, y, nil
	}
	if p, q := a.asText(), b.asText(); p.kind == KindString && q.kind == KindString {
		return float64(strings.Compare(p.ref.text, q.ref.text)), 0, nil
	}
	return 0, 0, in.errorf("cannot compare %s with %s", a.describe(), b.describe())
}

// alike gives two operands the kinds that they would have whichever way their literals had come:
// text beside a string, and otherwise numbers if both spell one.
func alike(a, b Value) (Value, Value) {
	if a.kind == KindString && !a.ref.literal || b.kind == KindString && !b.ref.literal {
		return a.asText(), b.asText()
	}
	if a.kind == KindString && b.kind == KindString && a.asNumber().IsNumber() && b.asNumber().IsNumber() {
		return a.asNumber(), b.asNumber()
	}
	return a, b
}

// numbersToCompare returns two floats that compare as the numbers in a and b do, even where those
// are integers that a float would round.
func numbersToCompare(a, b Value, read func(Value) (Value, bool)) (x, y float64, ok bool) {
	p, pOK := read(a)
	q, qOK := read(b)
	x, y = p.Float(), q.Float()
	if x != y || math.Abs(x) < largestExact || math.Abs(x) > 0x1p64 {
		return x, y, pOK && qOK
	}
	order := float64(cmp.Compare(magnitude(a, p), magnitude(b, q)))
	return math.Copysign(1, x) * order, 0, true
}

// magnitude returns one less than the size of a whole number from 1 to 2^64, which v holds or spells.
func magnitude(v, number Value) uint64 {
	if isUnsigned(v) {
		u, _ := strconv.ParseUint(v.ref.text, 10, 64)
		return u - 1
	}
	switch size := math.Abs(number.Float()); {
	case number.kind == KindInt && number.Int() < 0:
		return -number.bits - 1
	case number.kind == KindInt:
		return number.bits - 1
	case size == 0x1p64:
		return math.MaxUint64
	default:
		return uint64(size) - 1
	}
}

// areText reports whether both operands are strings, and not just the form of two large uint64s.
func areText(a, b Value) bool {
	return a.kind == KindString && b.kind == KindString && (!isUnsigned(a) || !isUnsigned(b))
}

// isUnsigned reports whether v spells a uint64 that is too large for an integer value.
func isUnsigned(v Value) bool {
	const smallest, largest = "9223372036854775808", "18446744073709551615"
	text := v.asText().Text()
	inRange := len(text) == len(smallest) && text >= smallest || len(text) == len(largest) && text[0] == '1' && text <= largest
	return inRange && strings.Trim(text, "0123456789") == ""
}

var leadingNumber = lazy.Regexp(`^-?(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?`)

// comparand is toNumber, except that a string need only begin with a number, as in BehaviorTree.CPP.
func (v Value) comparand() (Value, bool) {
	if number, ok := v.toNumber(); ok {
		return number, true
	}
	return ParseNumber(leadingNumber().FindString(v.Text()))
}

// same is == for lists, records and what they hold, where values that cannot be compared differ.
func same(a, b Value) bool { return sameWithin(a, b, tolerance) }

func sameWithin(a, b Value, margin float64) bool {
	if a.kind == KindString && b.kind != KindString || a.kind != KindString && b.kind == KindString {
		if a.asNumber().IsNumber() && b.asNumber().IsNumber() {
			a, b = a.asNumber(), b.asNumber()
		} else {
			a, b = a.asText(), b.asText()
		}
	}
	switch {
	case a.IsNumber() && b.IsNumber():
		x, y, _ := numbersToCompare(a, b, Value.toNumber)
		return x == y || math.Abs(x-y) <= margin || margin == 0 && a.IsNaN() && b.IsNaN()
	case a.kind != b.kind || len(a.Items()) != len(b.Items()):
		return false
	case a.kind == KindList:
		return slices.EqualFunc(a.ref.items, b.ref.items, func(p, q Value) bool { return sameWithin(p, q, margin) })
	case a.kind == KindRecord:
		return sameFields(a.ref, b.ref)
	}
	return a.Text() == b.Text()
}

// sameFields compares two records of one length exactly, whatever the order of their fields.
func sameFields(a, b *contents) bool {
	for i, name := range a.shape.Fields {
		j := i
		if a.shape != b.shape {
			j = b.shape.find(name)
		}
		if j < 0 || !sameWithin(a.items[i], b.items[j], 0) {
			return false
		}
	}
	return true
}
