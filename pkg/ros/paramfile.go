package ros

import (
	"encoding/base64"
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/btexec/btexec/internal/lazy"
	"github.com/btexec/btexec/pkg/source"
)

const paramsKey = "ros__parameters"

// goOnlyNumber matches text such as 1_000 and 0b11, which strconv takes for a number and rcl does not.
var goOnlyNumber = lazy.Regexp(`_|^[-+]?0[bBoO]`)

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

// An unusable stands for a value that ROS 2's parser lets pass, but that no parameter here can take.
// One file often serves many nodes, so it is an error only once this node declares that parameter.
type unusable struct{ error }

var errNotFlat = errors.New("a parameter is a single value or a flat list; put text in quotes, and tables in a data file")

// A paramReader reads the parameters in one file.
type paramReader struct {
	*source.Walker
	shared bool                 // the file may be for other nodes too
	doubts map[*yaml.Node]error // see source.ReadROSYAML
}

func (a *Args) addParamsFile(path string) error {
	tops, doubts, err := source.ReadROSYAML(path)
	if err != nil {
		return err
	}
	r := paramReader{Walker: &source.Walker{File: path}, shared: true, doubts: doubts}
	for _, top := range tops {
		for key, value := range r.Entries(top) {
			if key.Value == paramsKey {
				r.Errorf(key, "%s must be under a node's name, or under /** for every node", paramsKey)
			} else {
				a.overrides = r.appendNodes(a.overrides, "", key, value)
			}
		}
	}
	return r.Err()
}

// ReadParamsFiles returns the values that parameter files give to the node of a full name, in order.
// One that no parameter could take is an error value. It is an error if the files give it nothing,
// but other nodes something.
func ReadParamsFiles(node string, paths ...string) (settings []Setting, err error) {
	var args Args
	for _, path := range paths {
		if err := args.addParamsFile(path); err != nil {
			return nil, err
		}
	}
	node = "/" + strings.TrimPrefix(node, "/")
	var others []string
	for _, o := range args.overrides {
		if o.matches(node) {
			settings = append(settings, o.Setting)
		} else {
			others = append(others, o.nodes)
		}
	}
	if settings == nil && others != nil {
		others = slices.Compact(slices.Sorted(slices.Values(others)))
		return nil, source.Pos{File: paths[0]}.Errorf("there is no section for %s, only for %.300s; name the node with --node",
			node, strings.Join(others, ", "))
	}
	return settings, nil
}

// appendNodes descends through the keys that spell a node's name.
func (r paramReader) appendNodes(list []override, parent string, key, value *yaml.Node) []override {
	pattern := join(parent, strings.Trim(key.Value, "/"))
	if value.Kind != yaml.MappingNode {
		r.Errorf(key, "%s is not under a node's name and %s (with two underscores)", key.Value, paramsKey)
		return list
	}
	if plain := strings.NewReplacer("/**", "/x", "/*", "/x").Replace(pattern); checkNamespace(plain) != nil {
		r.Errorf(key, "%q is not a node's name: %v", key.Value, checkPath(plain))
		return list
	}
	for k, v := range r.Entries(value) {
		if !strings.HasPrefix(k.Value, paramsKey) { // rcl looks no further either
			list = r.appendNodes(list, pattern, k, v)
			continue
		}
		for _, s := range r.appendParams(nil, "", v) {
			list = append(list, override{nodes: pattern, Setting: s})
		}
	}
	return list
}

// ReadParams returns the values in a YAML mapping, with nested keys joined by dots.
func ReadParams(w *source.Walker, mapping *yaml.Node) []Setting {
	return paramReader{Walker: w}.appendParams(nil, "", mapping)
}

func (r paramReader) appendParams(list []Setting, prefix string, mapping *yaml.Node) []Setting {
	for key, node := range r.Entries(mapping) {
		name := prefix + key.Value
		if node.Kind == yaml.MappingNode {
			list = r.appendParams(list, name+".", node)
			continue
		}
		value, err := r.value(node)
		if err != nil {
			r.Errorf(key, "%s: %v", name, err)
			continue
		}
		list = append(list, Setting{Name: name, Value: value, Pos: r.Pos(key)})
	}
	return list
}

func (r paramReader) value(node *yaml.Node) (any, error) {
	for _, part := range append([]*yaml.Node{node}, node.Content...) {
		if doubt := r.doubts[part]; doubt != nil {
			return unusable{doubt}, nil
		}
	}
	value, err := paramFromYAML(node)
	if err != nil && r.shared && (errors.Is(err, errNotFlat) || node.Tag == "!!binary") {
		return unusable{err}, nil
	}
	return value, err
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
		return nil, errNotFlat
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
	if goOnlyNumber().MatchString(n.Value) {
		return n.Value, nil
	}
	base := 10 // rcl would read 010 as eight, but nothing else in a mission does
	if strings.ContainsAny(n.Value, "xX") {
		base = 0
	}
	if i, err := strconv.ParseInt(n.Value, base, 64); err == nil {
		return i, nil
	}
	if f, err := strconv.ParseFloat(n.Value, 64); err == nil {
		return f, nil
	}
	return n.Value, nil
}
