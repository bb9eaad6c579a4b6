package btxml

import (
	"errors"
	"io"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/tdewolff/parse/v2"
	"github.com/tdewolff/parse/v2/xml"

	"github.com/btexec/btexec/internal/lazy"
	"github.com/btexec/btexec/pkg/bt"
	"github.com/btexec/btexec/pkg/source"
)

// A parser turns the text of one file into elements. Like BehaviorTree.CPP it accepts a raw < or &
// in an attribute, and keeps the line breaks there.
type parser struct {
	file  string
	text  string // the lexer works on a copy, which it alters
	input *parse.Input
	lexer *xml.Lexer

	offset, line int // line is that of text[offset]
	tags         []tag
	attrs        []bt.Attr
	attrCount    int
	open         []int // indexes into tags
}

var lineEnds = strings.NewReplacer("\r\n", "\n", "\r", "\n")

// parseXML returns a file's one top element, or the first fault that makes the rest unreadable.
func parseXML(file, text string) (element, error) {
	if strings.Contains(text, "\r") {
		text = lineEnds.Replace(text)
	}
	input := parse.NewInputBytes(append(make([]byte, 0, len(text)+1), text...))
	p := parser{
		file: file, text: text, input: input, lexer: xml.NewLexer(input), line: 1,
		tags: make([]tag, 0, min(strings.Count(text, "<"), bt.MaxNodes)),
	}
	for {
		start := input.Offset()
		kind, _ := p.lexer.Next()
		if kind == xml.ErrorToken {
			return p.tags, p.finish()
		}
		if err := p.token(kind, start); err != nil {
			return nil, err
		}
	}
}

func (p *parser) token(kind xml.TokenType, start int) error {
	raw := p.text[start:p.input.Offset()]
	switch kind {
	case xml.StartTagToken:
		return p.startTag(raw[1:], p.lineAt(start))
	case xml.EndTagToken:
		return p.endTag(raw[2:2+len(p.lexer.Text())], p.lineAt(start))
	case xml.StartTagPIToken:
		for kind = xml.AttributeToken; kind == xml.AttributeToken; {
			kind, _ = p.lexer.Next()
		}
	case xml.CommentToken:
		if !strings.HasSuffix(raw, "-->") {
			return p.errorf(p.lineAt(start), "this comment is never closed with -->")
		}
	case xml.TextToken:
		if words := strings.TrimLeftFunc(raw, unicode.IsSpace); words != "" && len(p.open) > 0 && p.parent().textLine == 0 {
			p.parent().textLine = int32(p.lineAt(start + len(raw) - len(words)))
		}
	}
	return nil
}

func (p *parser) parent() *tag { return &p.tags[p.open[len(p.open)-1]] }

func (p *parser) startTag(name string, line int) error {
	switch {
	case !isName(name):
		return p.errorf(line, "%.40q is not a tag name", name)
	case len(p.open) >= bt.MaxDepth:
		return p.errorf(line, "elements are nested deeper than the limit of %d", bt.MaxDepth)
	case len(p.tags) >= bt.MaxNodes:
		return p.errorf(line, "the file has more elements than the limit of %d", bt.MaxNodes)
	case len(p.open) > 0:
		p.parent().children++
	case len(p.tags) > 0:
		return p.errorf(line, "<%s> comes after the end of <%s>; a file has one top element", name, p.tags[0].name)
	}
	p.tags = append(p.tags, tag{name: name, line: int32(line), size: 1})
	t := &p.tags[len(p.tags)-1]
	for {
		start := p.input.Offset()
		switch kind, _ := p.lexer.Next(); kind {
		case xml.AttributeToken:
			if err := p.attribute(t, start); err != nil {
				return err
			}
		case xml.StartTagCloseToken:
			p.open = append(p.open, len(p.tags)-1)
			return nil
		case xml.StartTagCloseVoidToken:
			return nil
		default:
			return p.tagError(t, line, "<%s is never closed with > or />", name)
		}
	}
}

func (p *parser) attribute(t *tag, start int) error {
	end := p.input.Offset()
	raw := strings.TrimLeft(p.text[start:end], " \t\n")
	line := p.lineAt(end - len(raw))
	name, quoted := raw[:len(p.lexer.Text())], raw[len(raw)-len(p.lexer.AttrVal()):]
	switch {
	case strings.HasPrefix(name, "<"):
		return p.tagError(t, int(t.line), "<%s is never closed with > or />", t.name)
	case !isName(name):
		return p.tagError(t, line, "unexpected %.40q in <%s>", name, t.name)
	case quoted == "" || quoted[0] != '"' && quoted[0] != '\'':
		return p.tagError(t, line, `%s needs a value in straight quotes: %s="..."`, name, name)
	case len(quoted) < 2 || quoted[len(quoted)-1] != quoted[0]:
		return p.tagError(t, line, "the value of %s has no closing quote", name)
	case len(t.attrs) >= maxAttributes:
		return p.errorf(line, "<%s> has more attributes than the limit of %d", t.name, maxAttributes)
	}
	if p.attrCount++; p.attrCount > maxExpandedSymbols/symbolsPerAttr {
		return p.errorf(line, "the file has more attributes than the limit of %d", p.attrCount-1)
	}
	for _, a := range t.attrs {
		if a.Name == name {
			return p.errorf(line, "<%s> has the attribute %s twice", t.name, name)
		}
	}
	if len(p.attrs) == cap(p.attrs) { // earlier tags keep the full block
		p.attrs = append(make([]bt.Attr, 0, min(2*cap(p.attrs)+16, 4*maxAttributes)), t.attrs...)
	}
	p.attrs = append(p.attrs, bt.Attr{Name: name, Value: unescape(quoted[1 : len(quoted)-1]), Line: line})
	t.attrs = p.attrs[len(p.attrs)-len(t.attrs)-1 : len(p.attrs) : len(p.attrs)]
	return nil
}

// tagError reports a fault in a start tag, or its likely cause: a value that lacks its closing
// quote, and so ran on up to the next value's opening one.
func (p *parser) tagError(t *tag, line int, format string, args ...any) error {
	if n := len(t.attrs); n > 0 && strings.HasSuffix(t.attrs[n-1].Value, "=") {
		return p.errorf(t.attrs[n-1].Line, "the value of %s has no closing quote", t.attrs[n-1].Name)
	}
	return p.errorf(line, format, args...)
}

func (p *parser) endTag(name string, line int) error {
	if len(p.open) == 0 {
		return p.errorf(line, "</%.40s> closes nothing", name)
	}
	t := p.parent()
	if t.name != name {
		for _, i := range p.open {
			if p.tags[i].name == name {
				return p.errorf(int(t.line), "<%s> is not closed before </%s> on line %d; end it with /> or </%[1]s>", t.name, name, line)
			}
		}
		return p.errorf(line, "</%.40s> does not match <%s> on line %d", name, t.name, t.line)
	}
	t.size = int32(len(p.tags) - p.open[len(p.open)-1])
	p.open = p.open[:len(p.open)-1]
	return nil
}

func (p *parser) finish() error {
	switch {
	case !errors.Is(p.lexer.Err(), io.EOF):
		return p.errorf(p.lineAt(p.input.Offset()), "the file holds a NUL byte, so it is not UTF-8 text")
	case len(p.open) > 0:
		return p.errorf(int(p.parent().line), "<%s> is never closed with </%[1]s>", p.parent().name)
	case len(p.tags) == 0:
		return p.errorf(1, "the file holds no XML element")
	}
	return nil
}

// lineAt returns the line of an offset, which must not be less than in the call before.
func (p *parser) lineAt(offset int) int {
	for ; p.offset < offset; p.offset++ {
		if p.text[p.offset] == '\n' {
			p.line++
		}
	}
	return p.line
}

func (p *parser) errorf(line int, format string, args ...any) error {
	return source.Pos{File: p.file, Line: line}.Errorf(format, args...)
}

// isName reports whether s can name an element or an attribute.
func isName(s string) bool {
	for i, r := range s {
		switch {
		case 'a' <= r && r <= 'z', 'A' <= r && r <= 'Z', r == '_', r == ':':
		case i > 0 && ('0' <= r && r <= '9' || r == '.' || r == '-'):
		case r < utf8.RuneSelf || !unicode.IsPrint(r):
			return false
		}
	}
	return s != ""
}

var (
	reference = lazy.Regexp(`&(?:lt|gt|amp|quot|apos|#[0-9]{1,7}|#x[0-9a-fA-F]{1,6});`)
	entities  = strings.NewReplacer("&lt;", "<", "&gt;", ">", "&amp;", "&", "&quot;", `"`, "&apos;", "'")
)

// unescape replaces XML's references and leaves any other & alone. HTML's rules would not do: they
// read `a&&not_b` as holding the entity &not.
func unescape(s string) string {
	if !strings.Contains(s, "&") {
		return s
	}
	if !strings.Contains(s, "&#") {
		return entities.Replace(s)
	}
	return reference().ReplaceAllStringFunc(s, func(ref string) string {
		if ref[1] != '#' {
			return entities.Replace(ref)
		}
		digits, base := ref[2:len(ref)-1], 10
		if digits[0] == 'x' {
			digits, base = digits[1:], 16
		}
		code, _ := strconv.ParseInt(digits, base, 32) // the pattern admits only numbers that fit
		return string(rune(code))
	})
}
