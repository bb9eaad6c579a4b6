// Package template makes a message from expressions: the goal of a declared leaf, or the feedback
// and result of a served action.
//
// A template is a tree of Parts. It is made once, from YAML (read.go) or field by field (Place),
// and filled in for a context C, which is whatever its user needs to evaluate an expression.
package template

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/btexec/btexec/pkg/rosmsg"
	"github.com/btexec/btexec/pkg/script"
)

// A Part is a message, or a part of one.
type Part[C any] interface {
	// Fill returns the value, in which none stands for a field's default. If expressions fail, it
	// returns the first error, with the value in which their fields are none.
	Fill(context C) (script.Value, error)
}

// A Constant is a Part with no expression in it.
type Constant[C any] script.Value

// Fill implements Part.
func (c Constant[C]) Fill(C) (script.Value, error) { return script.Value(c), nil }

// Expression returns the Part for an expression, as it was written, whose value goes into field f
// or, if that is nil, into text. It never lets NaN through.
func Expression[C any](value Part[C], written string, f *rosmsg.Field) Part[C] {
	isFloat := f != nil && (f.Kind == rosmsg.Float32 || f.Kind == rosmsg.Float64)
	return expression[C]{value: value, written: written, isFloat: isFloat}
}

type expression[C any] struct {
	value   Part[C]
	written string
	isFloat bool // so its field would read the text "NaN" as NaN
}

func (e expression[C]) Fill(context C) (script.Value, error) {
	v, err := e.value.Fill(context)
	if err != nil {
		return script.Value{}, err
	}
	_, isLiteral := v.Spelling()
	sent := v
	if e.isFloat && v.Kind() == script.KindString {
		sent, _ = v.ToFloat() // encoding reports any other text
	}
	if sent.IsNaN() && (e.isFloat || !isLiteral) {
		return script.Value{}, fmt.Errorf("%s is %w", e.written, script.ErrNaN)
	}
	return v, nil
}

// A Message is a Part with one Part for each field that it sets.
type Message[C any] struct {
	typ   *rosmsg.Type
	shape *script.Shape
	parts []Part[C]
}

// NewMessage returns a message of type t that leaves every field at its default.
func NewMessage[C any](t *rosmsg.Type) *Message[C] {
	return &Message[C]{typ: t, shape: &script.Shape{Type: t.Name}}
}

// Place makes part the source of the field at a path such as pose.position.x, instead of whatever
// was the source of that field or of one around it.
func (m *Message[C]) Place(path string, part Part[C]) error {
	if strings.Contains(path, "[") {
		return errors.New("give the whole list, as in [a, b]")
	}
	if _, err := m.typ.Lookup(path); err != nil {
		return err
	}
	name, rest, nested := strings.Cut(path, ".")
	i := slices.Index(m.shape.Fields, name)
	if i < 0 {
		i = len(m.parts)
		m.shape.Fields, m.parts = append(m.shape.Fields, name), append(m.parts, nil)
	}
	if !nested {
		m.parts[i] = part
		return nil
	}
	inner, ok := m.parts[i].(*Message[C])
	if !ok {
		f, _ := m.typ.Field(name) // the path has been looked up
		inner = NewMessage[C](f.Type)
		m.parts[i] = inner
	}
	return inner.Place(rest, part)
}

// Fill implements Part.
func (m *Message[C]) Fill(context C) (script.Value, error) {
	values, err := fillAll(m.parts, context)
	return script.Record(m.shape, values...), err
}

type list[C any] []Part[C]

func (l list[C]) Fill(context C) (script.Value, error) {
	values, err := fillAll(l, context)
	return script.List(values...), err
}

// A sentence is text with expressions in it.
type sentence[C any] []Part[C]

func (s sentence[C]) Fill(context C) (script.Value, error) {
	values, err := fillAll(s, context)
	if err != nil {
		return script.Value{}, err
	}
	var text strings.Builder
	for _, v := range values {
		if v.Kind() != script.KindNone {
			text.WriteString(v.String())
		}
	}
	return script.String(text.String()), nil
}

func fillAll[C any](parts []Part[C], context C) (values []script.Value, first error) {
	values = make([]script.Value, len(parts))
	for i, part := range parts {
		var err error
		values[i], err = part.Fill(context)
		if first == nil {
			first = err
		}
	}
	return values, first
}
