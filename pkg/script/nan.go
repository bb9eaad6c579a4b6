package script

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/btexec/btexec/internal/lang/syntax"
)

// ErrNaN is matched by the error of a strict program that computes NaN or uses it, and by the error
// for putting a computed NaN into a message.
var ErrNaN = errors.New("NaN")

// A nanError is the text of an error that matches ErrNaN.
type nanError string

func (e nanError) Error() string { return string(e) }

func (nanError) Unwrap() error { return ErrNaN }

func notANumber(text string) error { return nanError(fmt.Sprintf("%.80s is NaN", text)) }

// computedNaN is the bit pattern of a NaN that a script has put into a list or record. It tells such
// a NaN from one that a message arrived with, which may be passed on.
const computedNaN = 0x7ff8_0000_dead_0000

// IsNaN reports whether v is a float that is not a number.
func (v Value) IsNaN() bool { return v.kind == KindFloat && math.IsNaN(math.Float64frombits(v.bits)) }

// IsComputedNaN reports whether v is a NaN that a script has put into a list or record.
func (v Value) IsComputedNaN() bool { return v.kind == KindFloat && v.bits == computedNaN }

func markNaN(v Value) Value {
	if v.IsNaN() && v.ref == nil {
		v.bits = computedNaN
	}
	return v
}

func (v Value) holdsNaN() bool { return v.IsNaN() || slices.ContainsFunc(v.Items(), Value.holdsNaN) }

// checkNumbers returns an error if an operator on numbers is given NaN, or would give it.
func (in *instruction) checkNumbers(x, y float64) error {
	if math.IsNaN(x) || math.IsNaN(y) {
		return in.operandIsNaN(math.IsNaN(x))
	}
	var result float64
	switch in.op {
	case opAdd:
		result = x + y
	case opSubtract:
		result = x - y
	case opMultiply:
		result = x * y
	case opDivide:
		result = x / y
	}
	if math.IsNaN(result) {
		return notANumber(in.site.whole)
	}
	return nil
}

func (in *instruction) operandIsNaN(first bool) error {
	value, text := in.y, in.site.y
	if first {
		value, text = in.x, in.site.x
	}
	if len(value.Items()) > 0 {
		text = "part of " + text
	}
	return notANumber(text)
}

// refusingNaN returns a function that fails where call would take or return NaN.
func refusingNaN(e *syntax.Expr, call callable) callable {
	return func(args []Value) (Value, error) {
		if i := slices.IndexFunc(args, Value.IsNaN); i >= 0 {
			return Value{}, notANumber(e.Args[i].Text)
		}
		result, err := call(args)
		if err == nil && result.IsNaN() {
			return Value{}, notANumber(e.Text)
		}
		return result, err
	}
}
