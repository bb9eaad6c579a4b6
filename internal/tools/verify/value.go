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
	if !strings.HasPrefix(text, "[") && !(strings.HasPrefix(text, "{") && strings.Contains(text, ":")) {
		return scalarOf(text), nil
	}
	top, err := source.ParseYAML("the value", []byte(text))
	if err != nil {
		return script.Value{}, err
	}
	return valueOf(top), nil
}

func scalarOf(text string) script.Value {
	if number, ok := script.ParseNumber(text); ok {
		return number
	}
	if text == "true" || text == "false" {
		return script.Bool(text == "true")
	}
	return script.String(text)
}

func valueOf(n *yaml.Node) script.Value {
	var items []script.Value
	shape := new(script.Shape)
	for i, item := range n.Content {
		if n.Kind == yaml.MappingNode && i%2 == 0 {
			shape.Fields = append(shape.Fields, item.Value)
		} else {
			items = append(items, valueOf(item))
		}
	}
	switch {
	case n.Kind == yaml.MappingNode:
		return script.Record(shape, items...)
	case n.Kind == yaml.SequenceNode:
		return script.List(items...)
	case n.Tag == "!!str":
		return script.String(n.Value)
	}
	return scalarOf(n.Value)
}

// valueNode is the inverse of valueOf.
func valueNode(v script.Value) *yaml.Node {
	n := &yaml.Node{Kind: yaml.ScalarNode}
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
