package source

import (
	"bytes"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"go.yaml.in/yaml/v3"

	"github.com/btexec/btexec/internal/lazy"
)

// standardTags are those that somebody, or some program, may write on purpose.
var standardTags = []string{
	"!!str", "!!int", "!!float", "!!bool", "!!null", "!!binary", "!!timestamp", "!!seq", "!!map", "!!merge",
	"!!python/tuple", // from ros2 launch
}

var (
	// loneBang matches a value that begins with the tag "!", of which the parser leaves no trace.
	loneBang = lazy.Regexp(`^(&\S+\s+)?!([\s,\]}]|$)`)
	// hashAsValue matches what follows the colon in `color: #ff0000`.
	hashAsValue = lazy.Regexp(`^ (#[[:xdigit:]]+)[ \t]*(\r|\n|$)`)
	// hashInText matches what follows "aisle" in `text: aisle #3`.
	hashInText = lazy.Regexp(`^ (#\d+)`)
)

// A swallowed is a value of which YAML has taken a part for syntax of its own.
type swallowed struct {
	node       *yaml.Node
	cause      string
	mayBeMeant bool // it may well be a comment, or an anchor that is not used yet
}

// swallowedText finds the values that YAML has silently changed. It needs the nodes as parsed,
// with their aliases.
func swallowedText(text []byte, tops ...*yaml.Node) []swallowed {
	s := swallowFinder{aliased: map[*yaml.Node]bool{}}
	s.cursor = cursor{rest: bytes.TrimPrefix(text, []byte("\ufeff")), line: 1, column: 1}
	for _, top := range tops {
		s.visit(top)
	}
	for _, n := range s.anchoredText {
		if !s.aliased[n] {
			oneWord := len(strings.Fields(n.Value)) == 1
			s.add(n, oneWord, "YAML reads &%s as an anchor, which nothing uses; put quotes around a value that starts with &", n.Anchor)
		}
	}
	return s.found
}

type swallowFinder struct {
	cursor
	found        []swallowed
	anchoredText []*yaml.Node
	aliased      map[*yaml.Node]bool
}

func (s *swallowFinder) add(n *yaml.Node, mayBeMeant bool, format string, args ...any) {
	s.found = append(s.found, swallowed{node: n, cause: fmt.Sprintf(format, args...), mayBeMeant: mayBeMeant})
}

func (s *swallowFinder) visit(n *yaml.Node) {
	switch {
	case n.Kind == yaml.AliasNode:
		s.aliased[n.Alias] = true
	case n.Style&yaml.TaggedStyle != 0:
		if !slices.Contains(standardTags, n.Tag) {
			s.add(n, false, "YAML reads %s as a tag; put quotes around a value that starts with !", n.Tag)
		}
	case n.Kind == yaml.ScalarNode || n.Style&yaml.FlowStyle != 0:
		s.checkValue(n, s.seek(n.Line, n.Column))
	}
	for _, child := range n.Content {
		s.visit(child)
	}
}

// checkValue is given the text of the file from where the value starts.
func (s *swallowFinder) checkValue(n *yaml.Node, written []byte) {
	if len(written) > 0 && (written[0] == '!' || written[0] == '&') && loneBang().Match(written) {
		s.add(n, false, "YAML reads ! as a tag and drops it; put quotes around a value that starts with !")
		return
	}
	unquotedText := n.Kind == yaml.ScalarNode && n.Style == 0 && (n.Tag == "!!str" || n.Value == "")
	if !unquotedText {
		return
	}
	if n.Anchor != "" {
		s.anchoredText = append(s.anchoredText, n)
	}
	after, onOneLine := bytes.CutPrefix(written, []byte(n.Value))
	if !onOneLine || !bytes.HasPrefix(after, []byte(" #")) {
		return
	}
	pattern := hashInText
	if n.Value == "" {
		pattern = hashAsValue
	}
	if m := pattern().FindSubmatch(after); m != nil {
		s.add(n, true, "YAML reads %.40s as a comment; put quotes around a value with # in it, or a space after the # of a comment", m[1])
	}
}

// A cursor moves forward through a file, counting lines and columns as the YAML parser does.
type cursor struct {
	rest         []byte
	line, column int
}

// seek returns the text from a place on, or nil if the cursor has passed it.
func (c *cursor) seek(line, column int) []byte {
	for len(c.rest) > 0 && (c.line < line || c.line == line && c.column < column) {
		r, size := utf8.DecodeRune(c.rest)
		c.rest = c.rest[size:]
		switch {
		case r == '\r' && bytes.HasPrefix(c.rest, []byte("\n")):
		case r == '\n' || r == '\r' || r == '\u0085' || r == '\u2028' || r == '\u2029':
			c.line, c.column = c.line+1, 1
		default:
			c.column++
		}
	}
	if c.line != line || c.column != column {
		return nil
	}
	return c.rest
}
