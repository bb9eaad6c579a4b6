package script

import (
	"fmt"
	"math"
)

// A Var is a place that holds a Value and counts the writes to it. The zero Var holds none.
type Var struct {
	value  Value
	writes uint64
	parse  func(string) (Value, error)
}

// Get returns the value, which is none before the first Set.
func (v *Var) Get() Value { return v.value }

// Set replaces the value, whatever its kind, and counts as a write.
func (v *Var) Set(value Value) {
	v.value = value
	v.writes++
}

// Clear makes the value none. It does not count as a write.
func (v *Var) Clear() { v.value = Value{} }

// Writes returns the number of writes so far, including those of an equal value.
func (v *Var) Writes() uint64 { return v.writes }

// Declare gives v a type, unless it has one: parse converts the text that is assigned to it.
// A script may assign to a declared Var with = while it still holds none.
func (v *Var) Declare(parse func(string) (Value, error)) {
	if v.parse == nil {
		v.parse = parse
	}
}

// SetText stores a string, converted to v's declared type. With no declared type, a Var that holds
// a number takes a numeric string as a number.
func (v *Var) SetText(text Value) error {
	if v.parse != nil {
		parsed, err := v.parse(text.Text())
		if err != nil {
			return err
		}
		if parsed.IsNumber() {
			parsed.ref = text.literalContents()
		}
		if parsed.kind != KindString {
			text = parsed
		}
	} else if v.value.IsNumber() {
		if number, ok := ParseNumber(text.Text()); ok {
			number.ref = text.literalContents()
			text = number
		}
	}
	v.Set(text)
	return nil
}

// literalContents returns what makes a number remember the spelling of v, or nil if v is no literal.
func (v Value) literalContents() *contents {
	if v.ref == nil || !v.ref.literal {
		return nil
	}
	return v.ref
}

// assignAlike stores a value of the kind that v holds, or a number that can take that kind, and
// reports whether it could.
func (v *Var) assignAlike(value *Value) bool {
	switch {
	case v.value.kind == value.kind && value.kind != KindNone:
		v.value.bits = value.bits
	case v.value.kind == KindFloat && value.kind == KindInt:
		v.value.bits = math.Float64bits(float64(int64(value.bits)))
	case value.kind != KindFloat || !v.value.takeFloat(math.Float64frombits(value.bits)):
		return false
	}
	if v.value.ref != value.ref {
		v.value.ref = value.ref // of a number, its spelling
	}
	v.writes++
	return true
}

// assignFloat is assignAlike for a result of arithmetic. It leaves a Var that holds a literal to that.
func (v *Var) assignFloat(f float64) bool {
	if v.value.ref != nil || !v.value.takeFloat(f) {
		return false
	}
	v.writes++
	return true
}

// takeFloat gives a number another value, if it can keep its kind.
func (v *Value) takeFloat(f float64) bool {
	switch {
	case v.kind == KindFloat:
		v.bits = math.Float64bits(f)
	case v.kind == KindInt && isWhole(f):
		v.bits = uint64(int64(f))
	default:
		return false
	}
	return true
}

// assign stores what assignAlike could not: once v holds a value, it keeps that value's kind.
func (v *Var) assign(value Value) (err error) {
	switch kind := v.value.kind; {
	case value.kind == KindString && v.parse != nil:
		return v.SetText(value)
	case kind == KindNone:
	case kind == KindString && value.IsNumber() && v.value.asNumber().IsNumber():
	case kind == KindString && value.asText().kind == KindString:
		value = value.asText()
	case kind == KindInt && value.kind == KindFloat:
		_, err = value.ToInt()
	case v.value.IsNumber():
		value, err = value.ToFloat()
	default:
		err = fmt.Errorf("%s is not %s", value.describe(), kind.withArticle())
	}
	if err == nil {
		v.Set(value)
	}
	return err
}
