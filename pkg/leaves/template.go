package leaves

import (
	"errors"
	"fmt"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/btexec/btexec/pkg/rosmsg"
	"github.com/btexec/btexec/pkg/script"
	"github.com/btexec/btexec/pkg/source"
)

// A template is a message, or part of one, with expressions in it.
type template interface {
	// fill returns the value for one use. None stands for a field's default.
	fill(u *use) (script.Value, error)
}

type (
	constant script.Value
	// A compound is a record, or a list if it has no shape.
	compound struct {
		shape *script.Shape
		parts []template
	}
	// A sentence is text with expressions in it.
	sentence []template
)

func (c constant) fill(*use) (script.Value, error) { return script.Value(c), nil }

func (e *expression) fill(u *use) (script.Value, error) {
	v, err := u.bound[e.index].Eval()
	if errors.Is(err, script.ErrNoValue) {
		if in := u.missing(e); in != nil && in.optional && in.err == nil {
			return script.Value{}, nil
		}
	}
	if err == nil && e.shapes && e.sendsNaN(v) {
		err = fmt.Errorf("%s is %w", e.script, script.ErrNaN)
	}
	return v, u.blame(e, err)
}

// sendsNaN reports whether a value is NaN, or is text that its field would take as NaN.
func (e *expression) sendsNaN(v script.Value) bool {
	if v.Kind() == script.KindString && e.field != nil && (e.field.Kind == rosmsg.Float32 || e.field.Kind == rosmsg.Float64) {
		v, _ = v.ToFloat() // encoding reports other text
	}
	return v.IsNaN()
}

func (c compound) fill(u *use) (_ script.Value, err error) {
	values := make([]script.Value, len(c.parts))
	for i, part := range c.parts {
		if values[i], err = part.fill(u); err != nil {
			return script.Value{}, err
		}
	}
	if c.shape == nil {
		return script.List(values...), nil
	}
	return script.Record(c.shape, values...), nil
}

func (s sentence) fill(u *use) (script.Value, error) {
	var text strings.Builder
	for _, part := range s {
		v, err := part.fill(u)
		if err != nil {
			return v, err
		}
		if v.Kind() != script.KindNone {
			text.WriteString(v.String())
		}
	}
	return script.String(text.String()), nil
}

// scalar returns a node's text. YAML reads an unquoted {x} as a mapping, which is put back.
func (r reader) scalar(node *yaml.Node) string {
	if unquotedBraces(node) {
		return "{" + node.Content[0].Value + "}"
	}
	return r.Text(node)
}

func unquotedBraces(node *yaml.Node) bool {
	return node != nil && node.Kind == yaml.MappingNode && node.Style&yaml.FlowStyle != 0 &&
		len(node.Content) == 2 && source.IsNull(node.Content[1]) && node.Content[1].Value == ""
}

// template reads the value of field f of a message of type owner, which may be nil.
func (r reader) template(f *rosmsg.Field, owner *rosmsg.Type, node *yaml.Node) template {
	switch {
	case source.IsNull(node):
		return constant{}
	case unquotedBraces(node) || node.Kind == yaml.ScalarNode && strings.ContainsAny(node.Value, "{}"):
		return r.text(node, r.scalar(node), f)
	case node.Kind == yaml.MappingNode && f.Kind == rosmsg.Message && f.Array == rosmsg.Single:
		return r.record(f.Type, node)
	case node.Kind == yaml.SequenceNode && f.Array != rosmsg.Single:
		list := compound{}
		for _, item := range node.Content {
			list.parts = append(list.parts, r.template(f.Item(), owner, item))
		}
		if _, err := f.Convert(script.List(make([]script.Value, len(list.parts))...)); err != nil {
			r.Errorf(node, "%s: %v", f.Name, err)
		}
		return list
	}
	if owner != nil && f.Kind < rosmsg.String {
		if v, ok := owner.Constant(node.Value); ok {
			return constant(v)
		}
	}
	v, err := f.FromYAML(r.File, node)
	r.Add(node, err)
	return constant(v)
}

func (r reader) record(t *rosmsg.Type, node *yaml.Node) template {
	record := compound{shape: &script.Shape{Type: t.Name}}
	for key, value := range r.Entries(node) {
		name, lax := strings.CutSuffix(key.Value, "?")
		if f, err := t.Field(name); err == nil {
			record.shape.Fields = append(record.shape.Fields, name)
			record.parts = append(record.parts, r.template(f, t, value))
		} else if !lax {
			r.Add(key, err)
		}
	}
	return record
}

// text reads a scalar in which {expression} is evaluated and a doubled brace stands for itself.
// One expression and nothing else may have any type; it goes into field f, which may be nil.
func (r reader) text(node *yaml.Node, text string, f *rosmsg.Field) template {
	var parts sentence
	var plain strings.Builder
	for rest := text; rest != ""; {
		if strings.HasPrefix(rest, "{{") || strings.HasPrefix(rest, "}}") {
			rest = rest[1:]
		} else if rest[0] == '{' {
			end := closingBrace(rest)
			if end < 0 {
				r.Errorf(node, "%q has a { with no }; write {{ for the character", text)
				return constant{}
			}
			e := r.parse(node, rest[1:end], expression{shapes: true})
			if e == nil {
				return constant{}
			}
			if end+1 == len(text) {
				e.field = f
				return e
			}
			parts = append(parts, constant(script.String(plain.String())), e)
			plain.Reset()
			rest = rest[end+1:]
			continue
		}
		plain.WriteByte(rest[0])
		rest = rest[1:]
	}
	if f != nil && (f.Kind < rosmsg.String || f.Array != rosmsg.Single) {
		r.Errorf(node, "%s takes %s, not text; put the whole expression in one pair of braces", f.Name, f.TypeName())
	}
	last := constant(script.String(plain.String()))
	if parts == nil {
		return last
	}
	return append(parts, last)
}

// closingBrace returns the index of the first } that is outside a script's strings, or -1.
func closingBrace(text string) int {
	quoted := false
	for i, c := range text {
		if quoted = quoted != (c == '\''); c == '}' && !quoted {
			return i
		}
	}
	return -1
}
