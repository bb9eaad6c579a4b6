package verify

import (
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/btexec/btexec/pkg/script"
	"github.com/btexec/btexec/pkg/source"
)

// ParseValue reads a blackboard entry's first value: a number, true or false, a list or a record as
// YAML writes it on one line, or else text.
func ParseValue(text string) (script.Value, error) {
	isRecord := strings.HasPrefix(text, "{") && strings.Contains(text, ":")
	if !strings.HasPrefix(text, "[") && !isRecord {
		return scalarOf(text), nil
	}
	top, err := source.ParseYAML("the value", []byte(text))
	if err != nil {
		return script.Value{}, err
	}
	return script.FromYAML(top), nil
}

func scalarOf(text string) script.Value {
	if text == "true" || text == "false" {
		return script.Bool(text == "true")
	}
	return script.Literal(text)
}

// valueNode is the inverse of script.FromYAML.
func valueNode(v script.Value) *yaml.Node {
	n := &yaml.Node{Kind: yaml.ScalarNode}
	spelling, isLiteral := v.Spelling()
	if isLiteral && (v.IsNumber() || script.FromYAML(&yaml.Node{Kind: yaml.ScalarNode, Value: spelling}).Equal(v)) {
		n.Value = spelling
		return n
	}
	switch v.Kind() {
	case script.KindString:
		n.SetString(v.Text())
	case script.KindList:
		n.Kind = yaml.SequenceNode
		for _, item := range v.Items() {
			n.Content = append(n.Content, valueNode(item))
		}
	case script.KindRecord:
		n.Kind = yaml.MappingNode
		for i, name := range v.Shape().Fields {
			n.Content = append(n.Content, valueNode(script.String(name)), valueNode(v.Items()[i]))
		}
	default:
		n.Value = string(v.AppendJSON(nil))
	}
	return n
}
