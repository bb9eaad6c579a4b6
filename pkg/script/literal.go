package script

import (
	"encoding/binary"
	"fmt"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/btexec/btexec/pkg/source"
)

// A literal is text from a user's file whose type nobody has stated. BehaviorTree.CPP makes some
// literals numbers and others strings, and scripts see that kind. But a literal remembers how it was
// written, and so can serve as the other kind where that one is needed: 007 is 7 and "007".

// Literal returns an integer if text spells one, or else a float, or else a string.
func Literal(text string) Value {
	if number, ok := ParseNumber(text); ok {
		return number.spelt(text)
	}
	return LiteralText(text)
}

// LiteralText returns a string that counts as the number or truth value that it spells.
func LiteralText(text string) Value { return Value{kind: KindString}.spelt(text) }

func (v Value) spelt(text string) Value {
	v.ref = &contents{text: text, literal: true}
	return v
}

// Spelling returns how a literal was written, and whether v is one.
func (v Value) Spelling() (text string, isLiteral bool) {
	if v.ref == nil || !v.ref.literal {
		return "", false
	}
	return v.ref.text, true
}

// asText returns a literal as a string, and any other value as it is.
func (v Value) asText() Value {
	if v.ref != nil && v.ref.literal {
		return Value{kind: KindString, ref: v.ref}
	}
	return v
}

// asNumber returns a literal as the number that it spells, if any, and any other value as it is.
func (v Value) asNumber() Value {
	if v.kind == KindString && v.ref.literal {
		if number, ok := v.toNumber(); ok {
			return number
		}
	}
	return v
}

// ParseList reads a list as a port takes it: a;b;c, or JSON after "json:" or in brackets.
func ParseList(text string) (Value, error) {
	node, isJSON, err := source.ParseJSON(text)
	if err != nil {
		return Value{}, err
	}
	if isJSON {
		if node.Kind != yaml.SequenceNode {
			return Value{}, fmt.Errorf("%.60q is not a list", text)
		}
		return FromYAML(node), nil
	}
	text = strings.TrimSuffix(strings.TrimSpace(text), ";")
	if text == "" {
		return List(), nil
	}
	if strings.Count(text, ";") >= maxItems {
		return Value{}, errTooManyItems
	}
	var items []Value
	for item := range strings.SplitSeq(text, ";") {
		items = append(items, Literal(strings.TrimSpace(item)))
	}
	return List(items...), nil
}

// FromYAML returns a node of source.ParseYAML as a value: a mapping is a record, null is none, and
// a scalar without quotes is a literal.
func FromYAML(node *yaml.Node) Value { return yamlShapes{}.value(node) }

// yamlShapes lets the rows of a table share their shape. Its keys are the field names, joined.
type yamlShapes map[string]*Shape

func (shapes yamlShapes) value(node *yaml.Node) Value {
	switch node.Kind {
	case yaml.SequenceNode:
		items := make([]Value, len(node.Content))
		for i, item := range node.Content {
			items[i] = shapes.value(item)
		}
		return List(items...)
	case yaml.MappingNode:
		fields := make([]Value, len(node.Content)/2)
		for i := range fields {
			fields[i] = shapes.value(node.Content[2*i+1])
		}
		return Record(shapes.of(node), fields...)
	}
	switch scalar := source.Scalar(node).(type) {
	case nil:
		return Value{}
	case bool:
		return Bool(scalar).spelt(node.Value)
	case int64:
		return Int(scalar).spelt(node.Value)
	case float64:
		return Float(scalar).spelt(node.Value)
	}
	if node.Style == 0 {
		return LiteralText(node.Value)
	}
	return String(node.Value)
}

// of returns the shape of a mapping.
func (shapes yamlShapes) of(mapping *yaml.Node) *Shape {
	key := make([]byte, 0, 128)
	for pair := range slices.Chunk(mapping.Content, 2) {
		key = append(binary.AppendUvarint(key, uint64(len(pair[0].Value))), pair[0].Value...)
	}
	shape := shapes[string(key)]
	if shape == nil {
		shape = &Shape{Fields: make([]string, 0, len(mapping.Content)/2)}
		for pair := range slices.Chunk(mapping.Content, 2) {
			shape.Fields = append(shape.Fields, pair[0].Value)
		}
		shapes[string(key)] = shape
	}
	return shape
}
