package source

import (
	"iter"
	"slices"
	"strings"
	"time"

	"go.yaml.in/yaml/v3"
)

// A Walker takes apart the nodes of one YAML file and gathers every fault it meets. Each method
// accepts a nil node, for a key that was left out, and then returns the zero value with no error.
type Walker struct {
	File   string
	Errors Errors
}

// Pos returns where n is.
func (w *Walker) Pos(n *yaml.Node) Pos {
	if n == nil {
		return Pos{File: w.File}
	}
	return Pos{w.File, n.Line}
}

// Errorf records a fault at n.
func (w *Walker) Errorf(n *yaml.Node, format string, args ...any) {
	w.Errors.Addf(w.Pos(n), format, args...)
}

// Add records err, if it is not nil, at n unless it has a place of its own.
func (w *Walker) Add(n *yaml.Node, err error) { w.Errors.Add(w.Pos(n), err) }

// Err returns the faults recorded so far, or nil.
func (w *Walker) Err() error { return w.Errors.Err() }

// Entries yields the keys and values of a mapping, in order. Null is an empty mapping.
func (w *Walker) Entries(n *yaml.Node) iter.Seq2[*yaml.Node, *yaml.Node] {
	return func(yield func(key, value *yaml.Node) bool) {
		if IsNull(n) || !w.is(n, yaml.MappingNode) {
			return
		}
		for pair := range slices.Chunk(n.Content, 2) {
			if !yield(pair[0], pair[1]) {
				return
			}
		}
	}
}

// Fields returns a mapping's values by key. Any key but the known ones is a fault, with a suggestion.
func (w *Walker) Fields(n *yaml.Node, known ...string) map[string]*yaml.Node {
	fields := map[string]*yaml.Node{}
	for key, value := range w.Entries(n) {
		if slices.Contains(known, key.Value) {
			fields[key.Value] = value
		} else {
			w.Errorf(key, "unknown key %q%s", key.Value, SuggestOrList(key.Value, known))
		}
	}
	return fields
}

// Items returns the items of a sequence. Null is an empty sequence, and any other node a sequence
// of one.
func (w *Walker) Items(n *yaml.Node) []*yaml.Node {
	if IsNull(n) {
		return nil
	}
	if n.Kind != yaml.SequenceNode {
		return []*yaml.Node{n}
	}
	return n.Content
}

// Text returns a scalar as it was written. Null is "".
func (w *Walker) Text(n *yaml.Node) string {
	if IsNull(n) || !w.is(n, yaml.ScalarNode) {
		return ""
	}
	return n.Value
}

// Choice returns a scalar that must be one of the choices.
func (w *Walker) Choice(n *yaml.Node, choices ...string) string {
	if n == nil || !w.is(n, yaml.ScalarNode) {
		return ""
	}
	if !slices.Contains(choices, n.Value) {
		w.Errorf(n, "%q is not one of %s", n.Value, strings.Join(choices, ", "))
		return ""
	}
	return n.Value
}

// Bool returns a scalar that must be true or false.
func (w *Walker) Bool(n *yaml.Node) (b bool) {
	if n != nil && w.is(n, yaml.ScalarNode) && (IsNull(n) || n.Decode(&b) != nil) {
		w.Errorf(n, "%q is not true or false", n.Value)
	}
	return b
}

// Int returns a scalar that must be a whole number.
func (w *Walker) Int(n *yaml.Node) int {
	if n == nil || !w.is(n, yaml.ScalarNode) {
		return 0
	}
	i, ok := Scalar(n).(int64)
	if !ok {
		w.Errorf(n, "%q is not a whole number", n.Value)
	}
	return int(i)
}

// Float returns a scalar that must be a number.
func (w *Walker) Float(n *yaml.Node) float64 {
	if n == nil || !w.is(n, yaml.ScalarNode) {
		return 0
	}
	switch number := Scalar(n).(type) {
	case int64:
		return float64(number)
	case float64:
		return number
	}
	w.Errorf(n, "%q is not a number", n.Value)
	return 0
}

// Duration returns a scalar that ParseDuration must accept.
func (w *Walker) Duration(n *yaml.Node) time.Duration {
	if n == nil || !w.is(n, yaml.ScalarNode) {
		return 0
	}
	d, err := ParseDuration(n.Value)
	w.Add(n, err)
	return d
}

var kindNames = map[yaml.Kind]string{
	yaml.ScalarNode:   "a single value",
	yaml.SequenceNode: "a list",
	yaml.MappingNode:  "`key: value` pairs",
}

func (w *Walker) is(n *yaml.Node, kind yaml.Kind) bool {
	if n.Kind == kind {
		return true
	}
	hint := ""
	if kind == yaml.ScalarNode && n.Style&yaml.FlowStyle != 0 {
		hint = "; put quotes around a value that starts with { or ["
	}
	w.Errorf(n, "expected %s, found %s%s", kindNames[kind], kindNames[n.Kind], hint)
	return false
}
