package source

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"regexp"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"
)

// Limits on a YAML file, with its aliases expanded.
const (
	MaxYAMLNodes = 1_000_000
	MaxYAMLDepth = 100
)

// ReadYAML reads a file with ReadFile and parses it with ParseYAML.
func ReadYAML(path string) (*yaml.Node, error) {
	text, err := ReadFile(path)
	if err != nil {
		return nil, err
	}
	return ParseYAML(path, text)
}

// ParseYAML returns the top node of a file's one document; that of an empty file is null. The
// result holds only mappings, sequences and scalars: aliases and merge keys are resolved, so nodes
// may be shared. Every key is a scalar and occurs once in its mapping.
func ParseYAML(file string, text []byte) (*yaml.Node, error) {
	top := &yaml.Node{Kind: yaml.ScalarNode, Tag: "!!null", Line: 1}
	decoder := yaml.NewDecoder(bytes.NewReader(text))
	for {
		var doc yaml.Node
		if err := decoder.Decode(&doc); errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			return nil, syntaxError(file, text, err)
		}
		if IsNull(doc.Content[0]) {
			continue
		}
		if !IsNull(top) {
			return nil, Pos{file, doc.Line}.Errorf("a second YAML document starts here; the file may hold only one")
		}
		top = doc.Content[0]
	}
	r := resolver{Walker: Walker{File: file}, anchors: map[*yaml.Node]extent{}}
	r.resolve(top)
	if err := r.Err(); err != nil {
		return nil, err
	}
	return top, nil
}

// IsNull reports whether n is absent, empty or null.
func IsNull(n *yaml.Node) bool { return n == nil || n.Kind == yaml.ScalarNode && n.Tag == "!!null" }

var yamlErrorPrefix = regexp.MustCompile(`^yaml: (?:line (\d+): )?`)

func syntaxError(file string, text []byte, err error) error {
	pos, cause := Pos{file, 1}, err.Error()
	if m := yamlErrorPrefix.FindStringSubmatch(cause); m != nil {
		cause = cause[len(m[0]):]
		if line, err := strconv.Atoi(m[1]); err == nil {
			pos.Line = line
		}
	}
	if strings.Contains(cause, "cannot start any token") {
		cause += "; indent with spaces, not tabs, and quote text that starts with a symbol"
	}
	if at := bytes.IndexRune(text, '\u00a0'); at >= 0 {
		cause += fmt.Sprintf("; line %d has a no-break space", 1+bytes.Count(text[:at], []byte("\n")))
	}
	return pos.Errorf("not valid YAML: %s", cause)
}

// extent is how large a node is with its aliases expanded.
type extent struct{ nodes, depth int }

type resolver struct {
	Walker
	anchors  map[*yaml.Node]extent // those already resolved
	tooLarge bool
}

// resolve replaces the aliases and merge keys below n.
func (r *resolver) resolve(n *yaml.Node) extent {
	if n.Style&yaml.TaggedStyle != 0 && !strings.HasPrefix(n.Tag, "!!") {
		r.Errorf(n, "YAML reads %s as a tag; put quotes around a value that starts with !", n.Tag)
	}
	total := extent{nodes: 1, depth: 1}
	for i, child := range n.Content {
		size, done := r.anchors[child.Alias]
		switch {
		case child.Kind != yaml.AliasNode:
			size = r.resolve(child)
		case done:
			n.Content[i] = child.Alias
		default:
			r.Errorf(child, "alias *%s is used inside its own anchor", child.Value)
		}
		total = extent{total.nodes + size.nodes, max(total.depth, size.depth+1)}
		if !r.tooLarge && (total.nodes > MaxYAMLNodes || total.depth > MaxYAMLDepth) {
			r.tooLarge = true
			r.Errorf(child, "with aliases expanded, the file is past the limit of %d values or %d levels", MaxYAMLNodes, MaxYAMLDepth)
		}
		if r.tooLarge {
			return total
		}
	}
	if n.Kind == yaml.MappingNode {
		r.flatten(n)
	}
	if n.Anchor != "" {
		r.anchors[n] = total
	}
	return total
}

// flatten checks a mapping's keys and replaces its merge keys with the entries they bring.
func (r *resolver) flatten(n *yaml.Node) {
	lines := make(map[string]int, len(n.Content)/2)
	var entries, merged []*yaml.Node
	for key, value := range r.Entries(n) {
		first, seen := lines[key.Value]
		switch {
		case key.Kind != yaml.ScalarNode:
			r.Errorf(key, "a key must be a name; put quotes around a value that starts with { or [")
		case key.Tag == "!!merge" && value.Kind == yaml.SequenceNode:
			merged = append(merged, value.Content...)
		case key.Tag == "!!merge":
			merged = append(merged, value)
		case seen:
			r.Errorf(key, "key %q is already given on line %d", key.Value, first)
		default:
			lines[key.Value] = key.Line
			entries = append(entries, key, value)
		}
	}
	for _, mapping := range merged {
		for key, value := range r.Entries(mapping) {
			if _, seen := lines[key.Value]; !seen {
				lines[key.Value] = key.Line
				entries = append(entries, key, value)
			}
		}
	}
	n.Content = entries
}
