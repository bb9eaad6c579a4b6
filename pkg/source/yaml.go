package source

import (
	"bytes"
	"errors"
	"io"
	"regexp"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"
)

// Limits on a YAML file as it is written, and with its aliases expanded.
const (
	MaxYAMLSeparators = 250_000
	MaxYAMLNodes      = 1_000_000
	MaxYAMLCopies     = 1 << 20 // bytes of text that aliases add
	MaxYAMLDepth      = 100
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
	if err := checkSeparators(file, text); err != nil {
		return nil, err
	}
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
	r.Errors = swallowedText(file, text, top)
	r.resolve(top)
	if err := r.Err(); err != nil {
		return nil, err
	}
	return top, nil
}

// checkSeparators bounds the values before the parser spends some 200 bytes on each.
func checkSeparators(file string, text []byte) error {
	count := 0
	for i, c := range text {
		if strings.IndexByte(",:?[{", c) >= 0 || c == '-' && i+1 < len(text) && text[i+1] <= ' ' {
			if count++; count > MaxYAMLSeparators {
				return Pos{file, lineAt(text, i)}.Errorf("the file has more than the limit of %d commas, colons, dashes and brackets", MaxYAMLSeparators)
			}
		}
	}
	return nil
}

func lineAt(text []byte, offset int) int {
	return 1 + max(bytes.Count(text[:offset], []byte("\n")), bytes.Count(text[:offset], []byte("\r")))
}

// IsNull reports whether n is absent, empty or null.
func IsNull(n *yaml.Node) bool { return n == nil || n.Kind == yaml.ScalarNode && n.Tag == "!!null" }

var (
	yamlErrorPrefix = regexp.MustCompile(`^yaml: (?:line (\d+): )?`)
	unknownAnchor   = regexp.MustCompile(`^unknown anchor '(.*)' referenced`)
)

func syntaxError(file string, text []byte, err error) error {
	pos, cause := Pos{file, 1}, err.Error()
	if m := yamlErrorPrefix.FindStringSubmatch(cause); m != nil {
		cause = cause[len(m[0]):]
		if line, err := strconv.Atoi(m[1]); err == nil {
			pos.Line = line
		}
	}
	if m := unknownAnchor.FindStringSubmatch(cause); m != nil {
		pos.Line = lineAt(text, max(0, bytes.Index(text, []byte("*"+m[1]))))
		return pos.Errorf("YAML reads *%s as an alias, but there is no &%s; put quotes around a value that starts with *", m[1], m[1])
	}
	for _, slip := range slips {
		if at := slip.pattern.FindIndex(text); at != nil && strings.Contains(cause, slip.cause) {
			return pos.Errorf("not valid YAML: %s; line %d %s", cause, lineAt(text, at[0]), slip.remedy)
		}
	}
	return pos.Errorf("not valid YAML: %s", cause)
}

// slips are the likely reasons for the parser's messages, which name its own rules.
var slips = []struct {
	pattern       *regexp.Regexp
	cause, remedy string
}{
	{regexp.MustCompile("(?m)^```"), "", "is a Markdown fence; remove it"},
	{regexp.MustCompile("\u00a0"), "", "has a no-break space"},
	{regexp.MustCompile(`(?m)^ *\t[ \t]*[^\s#]`), "", "is indented with a tab; use spaces"},
	{regexp.MustCompile("(?m)^[^#\n]*[:-] +[@`%]"), "cannot start any token", "needs quotes around the value that starts with a symbol"},
	{regexp.MustCompile(`(?m)^[^#\n]*[:-] +[&*]`), "alphabetic or numeric", "needs quotes around the value that starts with & or *"},
	{regexp.MustCompile(`(?m)^[^#\n]*: +![^!]`), "", "needs quotes around the value that starts with !"},
	{regexp.MustCompile(`(?m)^[ -]*\w+: +[^\s"'{[#][^#\n]*: `), "mapping values", "needs quotes around the value that has a colon in it"},
}

// extent is how large a node is with its aliases expanded.
type extent struct{ nodes, depth, text int }

type resolver struct {
	Walker
	anchors  map[*yaml.Node]extent // those already resolved
	copied   int
	tooLarge bool
}

// resolve replaces the aliases and merge keys below n.
func (r *resolver) resolve(n *yaml.Node) extent {
	total := extent{nodes: 1, depth: 1, text: len(n.Value)}
	for i, child := range n.Content {
		size, done := r.anchors[child.Alias]
		switch {
		case child.Kind != yaml.AliasNode:
			size = r.resolve(child)
		case done:
			n.Content[i], r.copied = child.Alias, r.copied+size.text
		default:
			r.Errorf(child, "alias *%s is used inside its own anchor", child.Value)
		}
		total = extent{total.nodes + size.nodes, max(total.depth, size.depth+1), total.text + size.text}
		if !r.tooLarge && (total.nodes > MaxYAMLNodes || total.depth > MaxYAMLDepth || r.copied > MaxYAMLCopies) {
			r.tooLarge = true
			r.Errorf(child, "with aliases expanded, the file is past the limit of %d values, %d levels or %d MiB of copies", MaxYAMLNodes, MaxYAMLDepth, MaxYAMLCopies>>20)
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
