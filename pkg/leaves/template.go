package leaves

import (
	"errors"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/btexec/btexec/internal/lang/syntax"
	parts "github.com/btexec/btexec/internal/lang/template"
	"github.com/btexec/btexec/pkg/rosmsg"
	"github.com/btexec/btexec/pkg/script"
)

type (
	// A template is a name or a message with expressions in it.
	template = parts.Part[*use]
	constant = parts.Constant[*use]
)

// Fill evaluates the expression for one use. It gives none if an optional port that it needs is unset.
func (e *expression) Fill(u *use) (script.Value, error) {
	v, err := u.bound[e.index].Eval()
	if errors.Is(err, script.ErrNoValue) {
		if in := u.missing(e); in != nil && in.optional && in.err == nil {
			return script.Value{}, nil
		}
	}
	return v, u.blame(e, err)
}

func (r reader) scalar(node *yaml.Node) string { return parts.Scalar(r.Walker, node) }

func (r reader) templates() parts.Reader[*use] {
	return parts.Reader[*use]{Walker: r.Walker, Parse: func(node *yaml.Node, text string, f *rosmsg.Field) template {
		if e := r.parse(node, text, expression{shapes: true, field: f}); e != nil {
			return e
		}
		return nil
	}}
}

// bare returns an expression's text, without the braces that it needs only inside a message.
func (r reader) bare(node *yaml.Node) string {
	if node.ShortTag() == "!!bool" {
		return strings.ToLower(node.Value)
	}
	text := strings.TrimSpace(r.scalar(node))
	if strings.HasPrefix(text, "{") && strings.HasSuffix(text, "}") && text != "{}" && !syntax.StartsRecord(text) {
		return text[1 : len(text)-1]
	}
	return text
}

// isStructure reports whether a node is a YAML list or mapping, and not just an unquoted {x}.
func isStructure(node *yaml.Node) bool {
	return node != nil && node.Kind != yaml.ScalarNode && !parts.IsUnquotedBraces(node)
}

// outputText returns the expression of an output. That may be written as a YAML list or mapping,
// in which, as in a message, only "{...}" is evaluated.
func (r reader) outputText(node *yaml.Node) string {
	if !isStructure(node) {
		return r.bare(node)
	}
	var items []string
	for i, child := range node.Content {
		switch {
		case node.Kind == yaml.SequenceNode:
			items = append(items, r.itemText(child))
		case i%2 == 1:
			items = append(items, r.quote(child, node.Content[i-1].Value)+": "+r.itemText(child))
		}
	}
	if node.Kind == yaml.SequenceNode {
		return "[" + strings.Join(items, ", ") + "]"
	}
	return "{" + strings.Join(items, ", ") + "}"
}

func (r reader) itemText(node *yaml.Node) string {
	if isStructure(node) {
		return r.outputText(node)
	}
	if value := script.FromYAML(node); value.IsNumber() {
		return strings.NewReplacer(`"+Inf"`, "1/0", `"-Inf"`, "-1/0", `"NaN"`, "0/0").Replace(string(value.AppendJSON(nil)))
	}
	pieces, err := syntax.SplitText(r.scalar(node))
	r.Add(node, err)
	if len(pieces) == 1 && pieces[0].IsExpression {
		return "(" + pieces[0].Text + ")"
	}
	var joined []string
	for _, piece := range pieces {
		if piece.IsExpression {
			joined = append(joined, "str("+piece.Text+")")
		} else {
			joined = append(joined, r.quote(node, piece.Text))
		}
	}
	if joined == nil {
		return "''"
	}
	return strings.Join(joined, " .. ")
}

// quote writes text as a string of a script, which has no escapes.
func (r reader) quote(node *yaml.Node, text string) string {
	if !strings.Contains(text, "'") {
		return "'" + text + "'"
	}
	if strings.Contains(text, `"`) {
		r.Errorf(node, "an output cannot hold text with both kinds of quote; put it in a data file")
		return "''"
	}
	return `"` + text + `"`
}
