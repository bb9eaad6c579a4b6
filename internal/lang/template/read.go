package template

import (
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/btexec/btexec/internal/lang/syntax"
	"github.com/btexec/btexec/pkg/rosmsg"
	"github.com/btexec/btexec/pkg/script"
	"github.com/btexec/btexec/pkg/source"
)

// A Reader reads a template from the YAML that `ros2 topic pub` takes, in which "{expression}" is
// to be evaluated. Faults go to the Walker.
type Reader[C any] struct {
	*source.Walker

	// Parse returns what evaluates an expression, or nil after reporting a fault. The field is the
	// one that takes the value, and nil for an expression inside text.
	Parse func(node *yaml.Node, text string, f *rosmsg.Field) Part[C]
}

// Scalar returns a node's text. YAML reads an unquoted {x} as a mapping, which is put back.
func Scalar(w *source.Walker, node *yaml.Node) string {
	if IsUnquotedBraces(node) {
		return "{" + node.Content[0].Value + "}"
	}
	return w.Text(node)
}

// IsUnquotedBraces reports whether a node was written as {x}.
func IsUnquotedBraces(node *yaml.Node) bool {
	return node != nil && node.Kind == yaml.MappingNode && node.Style&yaml.FlowStyle != 0 &&
		len(node.Content) == 2 && source.IsNull(node.Content[1]) && node.Content[1].Value == ""
}

// Message reads a message of type t.
func (r Reader[C]) Message(t *rosmsg.Type, node *yaml.Node) Part[C] {
	return r.field(t.AsField(), nil, node)
}

// field reads the value of field f of a message of type owner, which may be nil.
func (r Reader[C]) field(f *rosmsg.Field, owner *rosmsg.Type, node *yaml.Node) Part[C] {
	switch {
	case source.IsNull(node):
		return Constant[C]{}
	case IsUnquotedBraces(node) || node.Kind == yaml.ScalarNode && strings.ContainsAny(node.Value, "{}"):
		return r.Text(node, f)
	case node.Kind == yaml.MappingNode && f.Kind == rosmsg.Message && f.Array == rosmsg.Single:
		return r.fields(f.Type, node)
	case node.Kind == yaml.SequenceNode && f.Array != rosmsg.Single:
		var items list[C]
		for _, item := range node.Content {
			items = append(items, r.field(f.Item(), owner, item))
		}
		if _, err := f.Convert(script.List(make([]script.Value, len(items))...)); err != nil {
			r.Errorf(node, "%s: %v", f.Name, err)
		}
		return items
	}
	if owner != nil && f.Kind < rosmsg.String {
		if v, ok := owner.Constant(node.Value); ok {
			return Constant[C](v)
		}
	}
	v, err := f.FromYAML(r.File, node)
	r.Add(node, err)
	return Constant[C](v)
}

// fields leaves out a key that ends in ? where the type lacks it.
func (r Reader[C]) fields(t *rosmsg.Type, node *yaml.Node) Part[C] {
	message := NewMessage[C](t)
	for key, value := range r.Entries(node) {
		name, optional := strings.CutSuffix(key.Value, "?")
		f, err := t.Field(name)
		if err == nil {
			r.Add(key, message.Place(name, r.field(f, t, value)))
		} else if !optional {
			r.Add(key, err)
		}
	}
	return message
}

// Text reads a scalar for field f, which may be nil. One expression and nothing else may have any type.
func (r Reader[C]) Text(node *yaml.Node, f *rosmsg.Field) Part[C] {
	text := Scalar(r.Walker, node)
	pieces, err := syntax.SplitText(text)
	if err != nil {
		r.Add(node, err)
		return Constant[C]{}
	}
	if len(pieces) == 1 && pieces[0].IsExpression {
		if syntax.StartsRecord(text) && f != nil && f.Kind == rosmsg.Message {
			return r.expression(node, text, f)
		}
		return r.expression(node, pieces[0].Text, f)
	}
	if f != nil && (f.Kind < rosmsg.String || f.Array != rosmsg.Single) {
		r.Errorf(node, "%s takes %s, not text; put the whole expression in one pair of braces", f.Name, f.TypeName())
	}
	parts := sentence[C]{Constant[C](script.String(""))}
	for _, piece := range pieces {
		if piece.IsExpression {
			parts = append(parts, r.expression(node, piece.Text, nil))
		} else {
			parts = append(parts, Constant[C](script.String(piece.Text)))
		}
	}
	if len(pieces) <= 1 {
		return parts[len(pieces)]
	}
	return parts
}

func (r Reader[C]) expression(node *yaml.Node, text string, f *rosmsg.Field) Part[C] {
	value := r.Parse(node, text, f)
	if value == nil {
		return Constant[C]{}
	}
	return Expression(value, text, f)
}
