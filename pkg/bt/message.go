package bt

import (
	"fmt"
	"strings"
	"unicode"

	"github.com/btexec/btexec/internal/lang/syntax"
	"github.com/btexec/btexec/pkg/script"
)

// longestFilling is how many characters of one value go into a message.
const longestFilling = 1000

// A message is the text of a TypeMessage port, in which each {key} is filled in.
type message struct {
	parts []messagePart
	text  string // as last filled
}

type messagePart struct {
	path  *Path // nil for plain text
	value script.Value
}

// isPlainKey reports whether what a message has in braces can be nothing but the name of an entry.
func isPlainKey(text string) bool {
	return text != "" && !strings.ContainsFunc(text, func(r rune) bool {
		return !unicode.IsLetter(r) && !unicode.IsDigit(r) && r != '_' && r != '@'
	})
}

func (c *checker) message(text string) error {
	pieces, err := syntax.SplitText(text)
	for _, piece := range pieces {
		if !piece.IsExpression || isPlainKey(piece.Text) {
			continue
		}
		parsed, err := c.parse(piece.Text)
		if err != nil {
			return fmt.Errorf("%w; write {{ for a brace that is only text", err)
		}
		if program, _ := parsed.Bind(script.Vars{}); program.Assigns() { // parse has made sure that it binds
			return fmt.Errorf("{%.60s} assigns, which a message may not", piece.Text)
		}
	}
	return err
}

func (b *Builder) messageOf(port string) *message {
	pieces, _ := syntax.SplitText(b.Port(port).Value().Text()) // it has been checked
	m := &message{parts: make([]messagePart, len(pieces))}
	for i, piece := range pieces {
		switch {
		case !piece.IsExpression:
			m.parts[i].value = script.String(piece.Text)
		case isPlainKey(piece.Text):
			m.parts[i].path = &Path{Text: piece.Text, Exact: b.Entry(piece.Text, In)}
		default:
			m.parts[i].path = b.newPath(piece.Text, b.Entry(piece.Text, In))
		}
	}
	return m
}

// fill returns the text, or aborts the tick.
func (m *message) fill(n *Node) string {
	changed := m.text == ""
	for i := range m.parts {
		part := &m.parts[i]
		if part.path == nil {
			continue
		}
		value, err := part.path.read()
		if err == nil && value.Kind() == script.KindNone {
			err = part.path.whyNone()
		}
		if err != nil {
			m.text = ""
			n.Abort(fmt.Errorf("port message: %w", err))
		}
		part.value, changed = value, changed || value != part.value
	}
	if changed {
		var text strings.Builder
		for _, part := range m.parts {
			if part.path == nil {
				text.WriteString(part.value.Text())
			} else {
				fmt.Fprintf(&text, "%.*s", longestFilling, part.value)
			}
		}
		m.text = text.String()
	}
	return m.text
}
