package script

import (
	"math"
	"slices"
	"sync/atomic"
)

// Kind is the type of a Value.
type Kind uint8

// The kinds of Value. A truth value is a number, as in BehaviorTree.CPP.
const (
	KindNone Kind = iota
	KindInt
	KindFloat
	KindString
	KindList
	KindRecord
)

// A Value is what a script computes and a blackboard entry holds. A ROS message is a record.
// Values are immutable, so copying one shares its text, items and fields. The zero Value is none.
type Value struct {
	kind Kind
	bits uint64 // a number, or how often a list has been refilled
	ref  *contents
}

// contents is the part of a Value that does not fit in a word.
type contents struct {
	text  string // of a string, or the spelling of a literal
	items []Value
	shape *Shape

	size     int32 // of the items, at any depth; see limits.go
	depth    uint8
	literal  bool
	lent     bool        // see Refill
	ownsRoom atomic.Bool // see Program.extend
}

// Int returns an integer Value.
func Int(i int64) Value { return Value{kind: KindInt, bits: uint64(i)} }

// Float returns a floating-point Value.
func Float(f float64) Value { return Value{kind: KindFloat, bits: math.Float64bits(f)} }

// Bool returns the integer 1 or 0.
func Bool(b bool) Value {
	if b {
		return Int(1)
	}
	return Int(0)
}

// String returns a text Value.
func String(s string) Value { return Value{kind: KindString, ref: &contents{text: s}} }

// List returns a list, which takes ownership of items.
func List(items ...Value) Value {
	c := &contents{items: items}
	c.count(items)
	return Value{kind: KindList, ref: c}
}

// Record returns a record with one value per field of shape, and takes ownership of fields.
func Record(shape *Shape, fields ...Value) Value {
	c := &contents{items: fields, shape: shape}
	c.count(fields)
	return Value{kind: KindRecord, ref: c}
}

// Kind returns v's type.
func (v Value) Kind() Kind { return v.kind }

// IsNumber reports whether v is an integer or a float.
func (v Value) IsNumber() bool { return v.kind == KindInt || v.kind == KindFloat }

// Int returns a number, truncated, and 0 for any other kind.
func (v Value) Int() int64 {
	switch v.kind {
	case KindInt:
		return int64(v.bits)
	case KindFloat:
		return int64(math.Float64frombits(v.bits))
	}
	return 0
}

// Float returns a number, and 0 for any other kind.
func (v Value) Float() float64 {
	switch v.kind {
	case KindFloat:
		return math.Float64frombits(v.bits)
	case KindInt:
		return float64(int64(v.bits))
	}
	return 0
}

// Text returns a string's text, and "" for any other kind.
func (v Value) Text() string {
	if v.kind != KindString {
		return ""
	}
	return v.ref.text
}

// Items returns a list's items or a record's field values. The caller must not change them.
func (v Value) Items() []Value {
	if v.ref == nil {
		return nil
	}
	return slices.Clip(v.ref.items)
}

// Shape returns a record's shape, and nil for any other kind.
func (v Value) Shape() *Shape {
	if v.ref == nil {
		return nil
	}
	return v.ref.shape
}

// Get follows field names through nested records. It returns none if one is missing.
func (v Value) Get(path ...string) Value {
	for _, name := range path {
		if v.kind != KindRecord {
			return Value{}
		}
		i := v.ref.shape.find(name)
		if i < 0 {
			return Value{}
		}
		v = v.ref.items[i]
	}
	return v
}

// Equal reports whether v and w have the same kind and, at any depth, the same contents.
// NaN equals itself, so an unchanged message equals itself.
func (v Value) Equal(w Value) bool {
	if v.kind != w.kind || v.IsNumber() && v.bits != w.bits {
		return false
	}
	if v.ref == w.ref {
		return true
	}
	if v.IsNumber() {
		return v.String() == w.String() // one of them is a literal
	}
	if v.kind == KindRecord && !slices.Equal(v.ref.shape.Fields, w.ref.shape.Fields) {
		return false
	}
	return v.ref.text == w.ref.text && slices.EqualFunc(v.ref.items, w.ref.items, Value.Equal)
}
