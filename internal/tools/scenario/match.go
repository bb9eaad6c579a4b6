package scenario

import (
	"cmp"
	"fmt"
	"math"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/btexec/btexec/pkg/script"
	"github.com/btexec/btexec/pkg/source"
)

// defaultTolerance lets 0.1 match a float32.
const defaultTolerance = 1e-6

// patternOf reads YAML that has no message type to go by.
func patternOf(n *yaml.Node) script.Value {
	var items []script.Value
	shape := new(script.Shape)
	for i, item := range n.Content {
		if n.Kind == yaml.MappingNode && i%2 == 0 {
			shape.Fields = append(shape.Fields, item.Value)
		} else {
			items = append(items, patternOf(item))
		}
	}
	if n.Kind == yaml.MappingNode {
		return script.Record(shape, items...)
	}
	if n.Kind == yaml.SequenceNode {
		return script.List(items...)
	}
	switch v := source.Scalar(n).(type) {
	case nil:
		return script.Value{}
	case bool:
		return script.Bool(v)
	case int64:
		return script.Int(v)
	case float64:
		return script.Float(v)
	}
	return script.String(n.Value)
}

// difference names the first place where a message lacks what a pattern has, or returns "".
func difference(pattern, got script.Value, tolerance float64) string {
	if pattern.Kind() == script.KindNone {
		return ""
	}
	return differenceAt("", pattern, got, tolerance)
}

func differenceAt(path string, pattern, got script.Value, tolerance float64) string {
	switch items := pattern.Items(); {
	case pattern.Kind() == script.KindRecord && got.Kind() == script.KindRecord:
		for i, name := range pattern.Shape().Fields {
			if items[i].Kind() == script.KindNone {
				continue
			}
			if diff := differenceAt(strings.TrimPrefix(path+"."+name, "."), items[i], got.Get(name), tolerance); diff != "" {
				return diff
			}
		}
		return ""
	case pattern.Kind() == script.KindList && got.Kind() == script.KindList && len(items) == len(got.Items()):
		for i, item := range got.Items() {
			if diff := differenceAt(fmt.Sprintf("%s[%d]", path, i), items[i], item, tolerance); diff != "" {
				return diff
			}
		}
		return ""
	case pattern.Equal(got) || near(pattern, got, tolerance):
		return ""
	}
	return fmt.Sprintf("%s is %s, not %s", cmp.Or(path, "it"), brief(got), brief(pattern))
}

// near compares numbers. Text counts too, since XML puts its literals on the blackboard as text.
func near(pattern, got script.Value, tolerance float64) bool {
	if pattern.Kind() == script.KindInt && got.Kind() == script.KindInt && tolerance < 1 || !pattern.IsNumber() {
		return false
	}
	converted, err := got.ToFloat()
	if err != nil {
		truth, err := got.ToBool()
		return err == nil && pattern.Equal(truth)
	}
	number, want := converted.Float(), pattern.Float()
	return math.Abs(number-want) <= tolerance || number == float64(float32(want)) || math.IsNaN(number) && math.IsNaN(want)
}

func brief(v script.Value) string {
	const room = 200
	text := v.String()
	switch {
	case v.Kind() == script.KindNone:
		return "unset"
	case v.Kind() == script.KindString:
		return fmt.Sprintf("%.*q", room, text)
	case len(text) > room:
		return fmt.Sprintf("%.*s...", room, text)
	}
	return text
}
