package rosmsg

import (
	"slices"
	"strconv"
	"strings"

	"github.com/btexec/btexec/internal/lazy"
	"github.com/btexec/btexec/pkg/source"
)

// An .idl file is translated into the lines of a .msg file. This is the part of IDL that rosidl can
// generate code for: modules, structs, constants and typedefs of arrays.

// idlChar is what IDL's char is called in such a line. A .msg file's char is IDL's uint8.
const idlChar = "idl_char"

var idlPrimitives = map[string]string{
	"boolean": "bool", "octet": "byte", "char": idlChar, "float": "float32", "double": "float64",
	"short": "int16", "long": "int32", "long long": "int64",
	"unsigned short": "uint16", "unsigned long": "uint32", "unsigned long long": "uint64",
	"int8": "int8", "int16": "int16", "int32": "int32", "int64": "int64",
	"uint8": "uint8", "uint16": "uint16", "uint32": "uint32", "uint64": "uint64",
	"string": "string", "wstring": "wstring",
}

// idlSyntax matches one token. Its group is what lies between tokens: space, comments and includes.
var idlSyntax = lazy.Regexp(`(?s)^(?:(\s+|//[^\n]*|/\*.*?\*/|#[^\n]*)` +
	`|L?"(?:\\.|[^"\\])*"|L?'(?:\\.|[^'\\])+'|\.?\d(?:[eE][+-]\d|[\w.])*|\w+|::|.)`)

type idlToken struct {
	text string
	line int
}

// An idlParser keeps its first error, and sees the end of the file from then on.
type idlParser struct {
	file     string
	tokens   []idlToken
	line     int // of the last token taken
	err      error
	typedefs map[string]string
	structs  map[string]*section
}

// translateIDL returns each struct of a file, with its constants, by name.
func translateIDL(file, text string) (map[string]*section, error) {
	p := &idlParser{file: file, line: 1, typedefs: map[string]string{}, structs: map[string]*section{}}
	for line := 1; text != ""; {
		if strings.HasPrefix(text, "/*") && !strings.Contains(text[2:], "*/") {
			return nil, source.Pos{File: file, Line: line}.Errorf("this comment is never closed")
		}
		m := idlSyntax().FindStringSubmatch(text)
		if m[0] == `"` || m[0] == "'" {
			return nil, source.Pos{File: file, Line: line}.Errorf("this quotation is never closed")
		}
		if m[1] == "" {
			p.tokens = append(p.tokens, idlToken{m[0], line})
		}
		line, text = line+strings.Count(m[0], "\n"), text[len(m[0]):]
	}
	for p.peek() != "" {
		p.definition("", 0)
	}
	return p.structs, p.err
}

func (p *idlParser) fail(format string, args ...any) {
	if p.err == nil {
		p.err = source.Pos{File: p.file, Line: p.line}.Errorf(format, args...)
	}
	p.tokens = nil
}

func (p *idlParser) peek() string {
	if len(p.tokens) == 0 {
		return ""
	}
	return p.tokens[0].text
}

func (p *idlParser) take() string {
	if len(p.tokens) == 0 {
		p.fail("the file ends too soon")
		return ""
	}
	token := p.tokens[0]
	p.tokens, p.line = p.tokens[1:], token.line
	return token.text
}

func (p *idlParser) accept(text string) bool {
	if p.peek() != text {
		return false
	}
	p.take()
	return true
}

func (p *idlParser) expect(text string) {
	if got := p.take(); got != text {
		p.fail("expected %s, not %.60q", text, got)
	}
}

// until reports whether a list goes on, and takes its closing token if not.
func (p *idlParser) until(closing string) bool {
	if p.peek() == "" {
		p.expect(closing)
	}
	return p.err == nil && !p.accept(closing)
}

func (p *idlParser) section(name string) *section {
	if p.structs[name] == nil {
		p.structs[name] = &section{Pos: source.Pos{File: p.file, Line: p.line}}
	}
	return p.structs[name]
}

func (p *idlParser) definition(module string, depth int) {
	p.annotations()
	switch keyword := p.take(); {
	case depth > maxDepth:
		p.fail("modules are nested deeper than the limit of %d", maxDepth)
	case keyword == "module":
		name := p.take()
		p.expect("{")
		for p.until("}") {
			p.definition(name, depth+1)
		}
	case keyword == "struct":
		name := p.take()
		if p.peek() != ";" { // or it is only declared
			p.members(p.section(name))
		}
	case keyword == "const":
		typ, name := p.typeSpec(), p.take()
		p.expect("=")
		line := typ + " " + name + "=" + p.literal(false)
		if owner, ok := strings.CutSuffix(module, "_Constants"); ok {
			p.section(owner).add(p.line, line)
		}
	case keyword == "typedef":
		typ, name := p.declarator(p.typeSpec())
		p.typedefs[name] = typ
	default:
		p.fail("expected module, struct, const or typedef, not %.60q", keyword)
	}
	p.expect(";")
}

func (p *idlParser) members(s *section) {
	p.expect("{")
	for p.until("}") {
		defaultValue := p.annotations()
		base := p.typeSpec()
		for more := true; more; more = p.accept(",") {
			typ, name := p.declarator(base)
			if name != emptyPlaceholder {
				s.add(p.line, strings.TrimSpace(typ+" "+name+" "+defaultValue.of(typ)))
			}
		}
		p.expect(";")
	}
}

// declarator reads a name, which may make an array of the base type.
func (p *idlParser) declarator(base string) (typ, name string) {
	typ, name = base, p.take()
	for p.accept("[") {
		typ = p.arrayOf(typ, p.take())
		p.expect("]")
	}
	return typ, name
}

func (p *idlParser) arrayOf(item, length string) string {
	if strings.HasSuffix(item, "]") {
		p.fail("ROS 2 has no arrays of arrays")
	}
	return item + "[" + length + "]"
}

// typeSpec reads a type, and returns it as a .msg file spells it.
func (p *idlParser) typeSpec() string {
	if !p.accept("sequence") {
		return p.itemType()
	}
	p.expect("<")
	item, bound := p.itemType(), ""
	if p.accept(",") {
		bound = "<=" + p.take()
	}
	p.expect(">")
	return p.arrayOf(item, bound)
}

func (p *idlParser) itemType() string {
	p.accept("::")
	words := []string{p.take()}
	for len(words) < 3 && slices.Contains([]string{"unsigned", "long"}, words[len(words)-1]) &&
		slices.Contains([]string{"short", "long", "double"}, p.peek()) {
		words = append(words, p.take())
	}
	name := strings.Join(words, " ")
	if primitive, ok := idlPrimitives[name]; ok {
		if p.accept("<") {
			primitive += "<=" + p.take()
			p.expect(">")
		}
		return primitive
	}
	if slices.Contains([]string{"wchar", "long double", "fixed", "sequence"}, name) {
		p.fail("the type %s is not supported here", name)
	}
	for p.accept("::") {
		words = append(words, p.take())
	}
	name = strings.Join(words, "/")
	if typ, ok := p.typedefs[name]; ok {
		return typ
	}
	return name
}

// An idlDefault is the value of a @default annotation, both as an item and as an array.
type idlDefault struct{ item, array string }

func (d idlDefault) of(typ string) string {
	if strings.HasSuffix(typ, "]") {
		return d.array
	}
	return d.item
}

// annotations reads any number of annotations. Only @default changes a message.
func (p *idlParser) annotations() (d idlDefault) {
	for p.accept("@") {
		name := p.take()
		if !p.accept("(") {
			continue
		}
		if name == "default" {
			if p.accept("value") {
				p.expect("=")
			}
			again := *p
			d = idlDefault{item: p.literal(false), array: again.literal(true)}
		}
		for open := 1; open > 0 && p.err == nil; {
			open += map[string]int{"(": 1, ")": -1}[p.take()]
		}
	}
	return d
}

// literal reads a value, and returns it as a .msg file spells it. That of an array is a string that
// holds a Python tuple.
func (p *idlParser) literal(array bool) string {
	if p.accept("-") {
		return "-" + p.take()
	}
	p.accept("+")
	first := strings.TrimPrefix(p.peek(), "L")
	if strings.HasPrefix(first, "'") {
		p.take()
		char, _, _, _ := strconv.UnquoteChar(first[1:], '\'') // 0 if it is not one
		return strconv.Itoa(int(char))
	}
	if !strings.HasPrefix(first, `"`) {
		return strings.ToLower(p.take()) // TRUE, FALSE or a number
	}
	var text strings.Builder
	for strings.HasPrefix(strings.TrimPrefix(p.peek(), "L"), `"`) {
		quoted := strings.TrimPrefix(p.take(), "L")
		part, err := strconv.Unquote(quoted)
		if err != nil {
			part = quoted[1 : len(quoted)-1]
		}
		text.WriteString(part)
	}
	if array {
		return "[" + strings.TrimSuffix(strings.TrimPrefix(text.String(), "("), ")") + "]"
	}
	return `"` + strings.ReplaceAll(text.String(), `"`, `\"`) + `"`
}
