package rosmsg

import (
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/btexec/btexec/internal/lazy"
	"github.com/btexec/btexec/pkg/script"
	"github.com/btexec/btexec/pkg/source"
)

// A section is the text of one message: a .msg file, or a part of a .srv or .action file.
type section struct {
	source.Pos // of its first line
	members    []member
}

// A member is the line of one field or constant.
type member struct {
	line int
	text string
}

func (s *section) add(line int, text string) { s.members = append(s.members, member{line, text}) }

// optional may precede a field, on its line or the one before. It changes nothing on the wire.
const optional = "@optional"

var lineEnds = strings.NewReplacer("\r\n", "\n", "\r", "\n")

// splitSections cuts a definition at its `---` lines, and drops comments.
func splitSections(file, text string) []section {
	sections := []section{{Pos: source.Pos{File: file, Line: 1}}}
	for i, line := range strings.Split(lineEnds.Replace(text), "\n") {
		line, _, _ = strings.Cut(line, "#")
		line = strings.TrimSpace(strings.TrimPrefix(strings.TrimSpace(line), optional))
		if line == "---" {
			sections = append(sections, section{Pos: source.Pos{File: file, Line: i + 2}})
		} else if line != "" {
			sections[len(sections)-1].add(i+1, line)
		}
	}
	return sections
}

var (
	memberSyntax = lazy.Regexp(`(?s)^(\S+)\s+([A-Za-z]\w*)(?:\s*(=)\s*(.*)|\s+(.*))?$`)
	typeSyntax   = lazy.Regexp(`^([\w/]+)(?:<=(\d+))?(\[(?:(<=)?(\d+))?\])?$`)
	itemSyntax   = lazy.Regexp(`^\s*("(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*'|[^,]*?)\s*(?:,|$)`)
)

// parse builds the type of that name from its section. nested finds the messages it refers to.
func parse(name string, s section, nested func(string) (*Type, error)) (*Type, error) {
	t := &Type{Name: name, File: s.File}
	seen := map[string]bool{}
	for _, m := range s.members {
		if err := t.parseMember(m.text, seen, nested); err != nil {
			var errs source.Errors
			errs.Add(source.Pos{File: s.File, Line: m.line}, err)
			return nil, errs[0]
		}
	}
	if err := t.finish(); err != nil {
		return nil, s.Errorf("%v", err)
	}
	return t, nil
}

func (t *Type) parseMember(line string, seen map[string]bool, nested func(string) (*Type, error)) error {
	m := memberSyntax().FindStringSubmatch(line)
	if m == nil {
		return fmt.Errorf("expected `TYPE name`, `TYPE name default` or `TYPE NAME=value`, not %.60q", line)
	}
	f, constant, literal := Field{Name: m[2]}, m[3] != "", m[4]+m[5]
	if seen[f.Name] {
		return fmt.Errorf("%s is declared twice", f.Name)
	}
	seen[f.Name] = true
	if err := f.parseType(m[1], nested); err != nil {
		return err
	}
	if literal == optional && f.Kind < String { // after a string, it is the default
		literal = ""
	}
	if constant || literal != "" {
		if err := f.parseDefault(literal); err != nil {
			return inField(&f, err)
		}
	}
	if constant {
		t.Constants = append(t.Constants, Constant{f.Name, f.Default})
	} else {
		t.Fields = append(t.Fields, f)
	}
	return nil
}

func (f *Field) parseType(text string, nested func(string) (*Type, error)) (err error) {
	m := typeSyntax().FindStringSubmatch(text)
	if m == nil {
		return fmt.Errorf("%.60q is not a type", text)
	}
	name, textBound, brackets, atMost, length := m[1], m[2], m[3], m[4], m[5]
	f.idlChar = name == idlChar
	if f.Kind = primitive(name); f.Kind == Message {
		if f.Type, err = nested(name); err != nil {
			return err
		}
	}
	switch {
	case textBound != "" && f.Kind < String:
		return fmt.Errorf("only a string takes a bound, not %s", name)
	case atMost != "":
		f.Array = Bounded
	case length != "":
		f.Array = Fixed
	case brackets != "":
		f.Array = Unbounded
	}
	if f.MaxText, err = parseSize(textBound); err != nil {
		return err
	}
	f.Len, err = parseSize(length)
	return err
}

// primitive returns the kind of that name, or Message if there is none.
func primitive(name string) Kind {
	if name == "char" || name == idlChar {
		return Uint8
	}
	for k := range kinds {
		if kinds[k].name == name {
			return Kind(k)
		}
	}
	return Message
}

func parseSize(digits string) (int, error) {
	if digits == "" {
		return 0, nil
	}
	n, err := strconv.ParseInt(digits, 10, 32)
	if err != nil || n == 0 {
		return 0, fmt.Errorf("the size %.20s is not between 1 and 2147483647", digits)
	}
	return int(n), nil
}

func (f *Field) parseDefault(text string) (err error) {
	if f.Kind == Message {
		return errors.New("a message cannot have a value here")
	}
	v := f.literal(text)
	if f.Array != Single {
		rest, opened := strings.CutPrefix(text, "[")
		rest, closed := strings.CutSuffix(rest, "]")
		if !opened || !closed {
			return errors.New("the value of an array is written [a, b]")
		}
		var items []script.Value
		for rest = strings.TrimSpace(rest); rest != ""; {
			m := itemSyntax().FindStringSubmatch(rest)
			items, rest = append(items, f.literal(m[1])), rest[len(m[0]):]
		}
		v = script.List(items...)
	}
	f.Default, err = f.Convert(v)
	return err
}

// literal returns one item of a default or constant, for Convert to check.
func (f *Field) literal(text string) script.Value {
	if f.Kind < String {
		if _, err := strconv.ParseFloat(text, 64); err != nil {
			if i, err := strconv.ParseInt(text, 0, 64); err == nil { // such as 0xff
				return script.Int(i)
			}
		}
	} else if n := len(text); n >= 2 && text[0] == text[n-1] && (text[0] == '"' || text[0] == '\'') {
		text = strings.ReplaceAll(text[1:n-1], `\`+text[:1], text[:1])
	}
	return script.String(text)
}
