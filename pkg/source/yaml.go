package source

import (
	"bytes"
	"errors"
	"io"
	"regexp"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/btexec/btexec/internal/lazy"
)

// Limits on a YAML file as it is written, and with its aliases expanded.
const (
	maxSeparators     = 250_000
	maxDataSeparators = 1_000_000 // in a data file, which may hold long tables
	nodesPerSeparator = 4
	maxCopies         = 1 << 20 // bytes of text that aliases add
	maxDepth          = 100
)

// ReadYAML reads a file with ReadFile and parses it with ParseYAML.
func ReadYAML(path string) (*yaml.Node, error) { return readYAML(path, maxSeparators) }

// ReadData is ReadYAML with the higher limit of a data file.
func ReadData(path string) (*yaml.Node, error) { return readYAML(path, maxDataSeparators) }

// ReadDataText is ReadFile with the limits of a data file, for a caller that parses it in parts.
func ReadDataText(path string) ([]byte, error) {
	text, err := ReadFile(path)
	if err != nil {
		return nil, err
	}
	return text, checkSeparators(path, text, maxDataSeparators)
}

func readYAML(path string, separators int) (*yaml.Node, error) {
	text, err := ReadFile(path)
	if err != nil {
		return nil, err
	}
	return parseYAML(path, text, separators)
}

// ParseYAML returns the top node of a file's one document; that of an empty file is null. The
// result holds only mappings, sequences and scalars: aliases and merge keys are resolved, so nodes
// may be shared. Every key is a scalar and occurs once in its mapping. A value of which YAML would
// silently drop a part, such as the ! of `! x`, is an error.
func ParseYAML(file string, text []byte) (*yaml.Node, error) {
	return parseYAML(file, text, maxSeparators)
}

func parseYAML(file string, text []byte, separators int) (*yaml.Node, error) {
	documents, err := parseDocuments(file, text, separators, marksInWords)
	if err != nil {
		return nil, err
	}
	if len(documents) > 1 {
		return nil, Pos{file, documents[1].Line}.Errorf("a second YAML document starts here; the file may hold only one")
	}
	r := newResolver(file, separators)
	top := &yaml.Node{Kind: yaml.ScalarNode, Tag: "!!null", Line: 1}
	if len(documents) == 1 {
		top = documents[0].Content[0]
	}
	for _, s := range swallowedText(text, top) {
		r.Errorf(s.node, "%s", s.cause)
	}
	r.resolve(top)
	if err := r.Err(); err != nil {
		return nil, err
	}
	return top, nil
}

// ReadROSYAML reads a file that ROS 2's own parser reads too, and so is as lenient as that one: it
// returns the top node of each document, and a key may be repeated. A value that is likely not what
// its author meant is no error, since it may be another program's, but is in doubts.
func ReadROSYAML(path string) (tops []*yaml.Node, doubts map[*yaml.Node]error, err error) {
	text, err := ReadFile(path)
	if err != nil {
		return nil, nil, err
	}
	documents, err := parseDocuments(path, text, maxSeparators, marksInText)
	if err != nil {
		return nil, nil, err
	}
	doubts = map[*yaml.Node]error{}
	for _, s := range swallowedText(text, documents...) {
		if !s.mayBeMeant {
			doubts[s.node] = errors.New(s.cause)
		}
	}
	r := newResolver(path, maxSeparators)
	r.lenient = true
	all := &yaml.Node{Kind: yaml.SequenceNode}
	for _, document := range documents {
		all.Content = append(all.Content, document.Content[0])
	}
	r.resolve(all)
	return all.Content, doubts, r.Err()
}

// newerVersion matches a directive that the parser refuses, although it reads such files well.
var newerVersion = lazy.Regexp(`(?m)^%YAML 1\.2\b`)

// parseDocuments returns the documents that are not empty.
func parseDocuments(file string, text []byte, separators int, marks string) ([]*yaml.Node, error) {
	if err := checkSeparators(file, text, separators); err != nil {
		return nil, err
	}
	if bytes.Contains(text, []byte("%YAML")) {
		text = newerVersion().ReplaceAllLiteral(text, []byte("%YAML 1.1"))
	}
	documents, err := decodeDocuments(text)
	if err != nil && bytes.Contains(text, []byte("?")) && !bytes.Contains(text, []byte(hiddenMark)) {
		documents, err = decodeAroundMarks(text, marks)
	}
	if err != nil {
		return nil, syntaxError(file, text, err)
	}
	return documents, nil
}

func decodeDocuments(text []byte) (documents []*yaml.Node, err error) {
	decoder := yaml.NewDecoder(bytes.NewReader(text))
	for {
		document := new(yaml.Node)
		err := decoder.Decode(document)
		switch {
		case errors.Is(err, io.EOF):
			return documents, nil
		case err != nil:
			return nil, err
		case !IsNull(document.Content[0]):
			documents = append(documents, document)
		}
	}
}

// checkSeparators bounds the values before the parser spends some 200 bytes on each.
func checkSeparators(file string, text []byte, limit int) error {
	count := 0
	for i, c := range text {
		if strings.IndexByte(",:?[{", c) >= 0 || c == '-' && i+1 < len(text) && text[i+1] <= ' ' {
			if count++; count > limit {
				return Pos{file, lineAt(text, i)}.Errorf("the file has more than the limit of %d commas, colons, dashes and brackets", limit)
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
	yamlErrorPrefix = lazy.Regexp(`^yaml: (?:line (\d+): )?`)
	unknownAnchor   = lazy.Regexp(`^unknown anchor '(.*)' referenced`)
)

func syntaxError(file string, text []byte, err error) error {
	pos, cause := Pos{file, 1}, err.Error()
	if m := yamlErrorPrefix().FindStringSubmatch(cause); m != nil {
		cause = cause[len(m[0]):]
		if line, err := strconv.Atoi(m[1]); err == nil {
			pos.Line = line
		}
	}
	if m := unknownAnchor().FindStringSubmatch(cause); m != nil {
		pos.Line = lineAt(text, max(0, bytes.Index(text, []byte("*"+m[1]))))
		return pos.Errorf("YAML reads *%s as an alias, but there is no &%s; put quotes around a value that starts with *", m[1], m[1])
	}
	for _, slip := range slips {
		if at := regexp.MustCompile(slip.pattern).FindIndex(text); at != nil && strings.Contains(cause, slip.cause) {
			return pos.Errorf("not valid YAML: %s; line %d %s", cause, lineAt(text, at[0]), slip.remedy)
		}
	}
	return pos.Errorf("not valid YAML: %s", cause)
}

// slips are the likely reasons for the parser's messages, which name its own rules.
var slips = []struct {
	pattern, cause, remedy string
}{
	{"(?m)^```", "", "is a Markdown fence; remove it"},
	{"\u00a0", "", "has a no-break space"},
	{`(?m)^ *\t[ \t]*[^\s#]`, "", "is indented with a tab; use spaces"},
	{"(?m)^[^#\n]*[:-] +[@`%]", "cannot start any token", "needs quotes around the value that starts with a symbol"},
	{`(?m)^[^#\n]*\{[^\n]*: +[\w/]+\[\]`, "expected ',' or '}'", `needs quotes around a type such as "float[]" inside braces`},
	{`(?m)^[^#\n]*[[{][^"'\n]*\?`, "expected ','", "needs quotes around the value that has a ? in it"},
	{`(?m)^[^#\n]*[:-] +[&*]`, "alphabetic or numeric", "needs quotes around the value that starts with & or *"},
	{`(?m)^[^#\n]*: +![^!]`, "", "needs quotes around the value that starts with !"},
	{`(?m)^[ -]*\w+: +[^\s"'{[#][^#\n]*: `, "mapping values", "needs quotes around the value that has a colon in it"},
}
