package ros

import (
	"encoding/base64"
	"errors"
	"fmt"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/btexec/btexec/pkg/source"
)

const paramsKey = "ros__parameters"

// goOnlyNumber matches text such as 1_000 and 0b11, which strconv takes for a number and rcl does not.
var goOnlyNumber = regexp.MustCompile(`_|^[-+]?0[bBoO]`)

// An override is a parameter's first value, for the nodes that match a pattern.
type override struct {
	Setting
	nodes string
}

// matches reports whether the pattern covers a node's full name: * is one part, and ** any number.
func (o override) matches(fullName string) bool {
	parts := strings.Split(fullName[1:], "/")
	reached := make([]bool, len(parts)+1) // after so many parts
	reached[0] = true
	for pattern := range strings.SplitSeq(o.nodes[1:], "/") {
		if pattern == "**" {
			for i := range parts {
				reached[i+1] = reached[i+1] || reached[i]
			}
			continue
		}
		for i, part := range slices.Backward(parts) {
			reached[i+1] = reached[i] && (pattern == "*" || pattern == part)
		}
		reached[0] = false
	}
	return reached[len(parts)]
}

func (a *Args) addParamsFile(path string) error {
	top, err := source.ReadYAML(path)
	if err != nil {
		return err
	}
	w := &source.Walker{File: path}
	for key, value := range w.Entries(top) {
		if key.Value == paramsKey {
			w.Errorf(key, "%s must be under a node's name, or under /** for every node", paramsKey)
		} else {
			a.readNodes(w, "", key, value)
		}
	}
	return w.Err()
}

// readNodes descends through the keys that spell a node's name.
func (a *Args) readNodes(w *source.Walker, parent string, key, value *yaml.Node) {
	pattern := join(parent, strings.Trim(key.Value, "/"))
	if value.Kind != yaml.MappingNode {
		w.Errorf(key, "%s is not under a node's name and %s (with two underscores)", key.Value, paramsKey)
		return
	}
	if plain := strings.NewReplacer("/**", "/x", "/*", "/x").Replace(pattern); checkNamespace(plain) != nil {
		w.Errorf(key, "%q is not a node's name: %v", key.Value, checkPath(plain))
		return
	}
	for k, v := range w.Entries(value) {
		if k.Value != paramsKey {
			a.readNodes(w, pattern, k, v)
			continue
		}
		for _, s := range ReadParams(w, v) {
			a.overrides = append(a.overrides, override{nodes: pattern, Setting: s})
		}
	}
}

// ReadParams returns the values in a YAML mapping, with nested keys joined by dots.
func ReadParams(w *source.Walker, mapping *yaml.Node) []Setting {
	return appendParams(nil, w, "", mapping)
}

func appendParams(list []Setting, w *source.Walker, prefix string, mapping *yaml.Node) []Setting {
	for key, node := range w.Entries(mapping) {
		name := prefix + key.Value
		if node.Kind == yaml.MappingNode {
			list = appendParams(list, w, name+".", node)
		} else if value, err := paramFromYAML(node); err != nil {
			w.Errorf(key, "%s: %v", name, err)
		} else {
			list = append(list, Setting{Name: name, Value: value, Pos: w.Pos(key)})
		}
	}
	return list
}

// ParseParam reads a parameter's value as -p takes it.
func ParseParam(text string) (any, error) {
	node, err := source.ParseYAML("", []byte(text))
	if err != nil {
		return nil, err
	}
	return paramFromYAML(node)
}

func paramFromYAML(n *yaml.Node) (any, error) {
	if n.Kind != yaml.SequenceNode {
		return scalarFromYAML(n)
	}
	items := make([]any, len(n.Content))
	for i, item := range n.Content {
		var err error
		if items[i], err = scalarFromYAML(item); err != nil {
			return nil, err
		}
	}
	if list, ok := paramList(items); ok {
		return list, nil
	}
	return nil, errors.New("a list's items must all be of one type")
}

// scalarFromYAML follows rcl, which reads YAML 1.1: an unquoted yes or on is a truth value.
func scalarFromYAML(n *yaml.Node) (any, error) {
	switch {
	case n.Kind != yaml.ScalarNode:
		return nil, errors.New("a parameter is a single value or a flat list; put text in quotes")
	case n.Tag == "!!binary":
		data, err := base64.StdEncoding.DecodeString(strings.Join(strings.Fields(n.Value), ""))
		if err != nil {
			return nil, fmt.Errorf("!!binary: %w", err)
		}
		return data, nil
	case n.Style&^yaml.TaggedStyle != 0 || n.Style != 0 && n.Tag == "!!str":
		return n.Value, nil
	}
	switch n.Value {
	case "":
		return nil, errors.New(`there is no value; write "" for empty text`)
	case "y", "Y", "yes", "Yes", "YES", "true", "True", "TRUE", "on", "On", "ON":
		return true, nil
	case "n", "N", "no", "No", "NO", "false", "False", "FALSE", "off", "Off", "OFF":
		return false, nil
	case ".nan", ".NaN", ".NAN":
		return math.NaN(), nil
	case ".inf", ".Inf", ".INF", "+.inf", "+.Inf", "+.INF":
		return math.Inf(1), nil
	case "-.inf", "-.Inf", "-.INF":
		return math.Inf(-1), nil
	}
	if goOnlyNumber.MatchString(n.Value) {
		return n.Value, nil
	}
	if i, err := strconv.ParseInt(n.Value, 0, 64); err == nil {
		return i, nil
	}
	if f, err := strconv.ParseFloat(n.Value, 64); err == nil {
		return f, nil
	}
	return n.Value, nil
}
