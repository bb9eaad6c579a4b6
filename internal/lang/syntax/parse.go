package syntax

import (
	"errors"
	"fmt"
	"slices"
	"unicode/utf8"
)

// The binding powers that the parser refers to; power has them all.
const (
	powerAssign = 1
	powerChoice = 2
	powerChain  = 5
	powerUnary  = 10
)

// power returns how tightly an infix operator binds, and 0 for any other text.
func power(operator string) int {
	switch operator {
	case ":=", "=", "+=", "-=", "*=", "/=":
		return powerAssign
	case "?":
		return powerChoice
	case "||":
		return 3
	case "&&":
		return 4
	case "==", "!=", "<", "<=", ">", ">=", "in":
		return powerChain
	case "|", "^":
		return 6
	case "&":
		return 7
	case "+", "-", "..":
		return 8
	case "*", "/":
		return 9
	}
	return 0
}

// Parse returns the statements of a script, of which there is at least one.
func Parse(text string) ([]*Expr, error) {
	if len(text) > MaxLength {
		return nil, fmt.Errorf("the script is longer than the limit of %d KiB", MaxLength>>10)
	}
	p := parser{src: text}
	var statements []*Expr
	for p.advance(); p.next.kind != tokenEnd; {
		statements = append(statements, p.expr(powerAssign))
		for p.next.text == ";" {
			p.advance()
		}
	}
	if p.err != nil {
		return nil, p.err
	}
	if len(statements) == 0 {
		return nil, errors.New("the script is empty")
	}
	return statements, nil
}

// After its first error, a parser sees only the end of the text.
type parser struct {
	src   string
	next  token
	end   int // of the token before next
	depth int
	err   error
}

func (p *parser) failf(format string, args ...any) {
	if p.err == nil {
		p.err = fmt.Errorf("%s at character %d of %.80q", fmt.Sprintf(format, args...),
			utf8.RuneCountInString(p.src[:p.next.start])+1, p.src)
	}
	p.next = token{start: len(p.src)}
}

func (p *parser) expected(what string) {
	if p.next.kind == tokenEnd {
		p.failf("expected %s but the script ends", what)
	} else {
		p.failf("expected %s but found %.40q", what, p.next.text)
	}
}

// advance returns the next token and moves past it.
func (p *parser) advance() token {
	t := p.next
	p.end = t.start + len(t.text)
	var err error
	if p.next, err = scan(p.src, p.end); err != nil {
		p.failf("%v", err)
	}
	return t
}

func (p *parser) accept(symbol string) bool {
	if p.next.text != symbol {
		return false
	}
	p.advance()
	return true
}

func (p *parser) expect(symbol string) {
	if !p.accept(symbol) {
		p.expected(`"` + symbol + `"`)
	}
}

// node returns an expression that began at start and has just ended.
func (p *parser) node(start int, kind Kind, name string, args ...*Expr) *Expr {
	e := &Expr{Kind: kind, Name: name, Args: args, Text: p.src[start:max(start, p.end)], Writes: kind == Assign, Calls: kind == Call}
	for _, arg := range args {
		e.Writes, e.Calls = e.Writes || arg.Writes, e.Calls || arg.Calls
	}
	return e
}

// expr parses an expression whose operators bind at least as tightly as least.
func (p *parser) expr(least int) *Expr {
	if p.depth++; p.depth > MaxNesting {
		p.failf("the script is nested deeper than the limit of %d", MaxNesting)
	}
	start := p.next.start
	left := p.operand()
	for power(p.next.text) >= least {
		left = p.infix(start, left)
	}
	p.depth--
	return left
}

func (p *parser) infix(start int, left *Expr) *Expr {
	switch strength := power(p.next.text); strength {
	case powerAssign:
		if base, _ := left.Selectors(); base.Kind != Name || left.Writes {
			p.failf("only a name, or a field or item of one, can be assigned to")
		}
		return p.node(start, Assign, p.advance().text, left, p.expr(powerAssign))
	case powerChoice:
		p.advance()
		then := p.expr(powerAssign)
		p.expect(":")
		return p.node(start, Choice, "", left, then, p.expr(powerChoice))
	case powerChain:
		args, ops := []*Expr{left}, []string(nil)
		for power(p.next.text) == powerChain {
			ops = append(ops, p.advance().text)
			args = append(args, p.expr(powerChain+1))
		}
		chain := p.node(start, Chain, "", args...)
		chain.Words = ops
		return chain
	default:
		return p.node(start, Binary, p.advance().text, left, p.expr(strength+1))
	}
}

func (p *parser) operand() *Expr {
	start := p.next.start
	if op := p.next.text; op == "-" || op == "~" || op == "!" {
		p.advance()
		return p.node(start, Unary, op, p.expr(powerUnary))
	}
	e := p.primary()
	for {
		switch {
		case p.accept("."):
			if p.next.kind != tokenName {
				p.expected("a field name")
			}
			e = p.node(start, Field, p.advance().text, e)
		case p.accept("["):
			e = p.subscript(start, e)
		default:
			return e
		}
	}
}

// subscript parses an index or a slice of e, after the opening bracket.
func (p *parser) subscript(start int, e *Expr) *Expr {
	from, to := &Expr{}, &Expr{}
	if p.next.text != ":" {
		from = p.expr(powerAssign)
	}
	if !p.accept(":") {
		p.expect("]")
		return p.node(start, Index, "", e, from)
	}
	if p.next.text != "]" {
		to = p.expr(powerAssign)
	}
	p.expect("]")
	return p.node(start, Slice, "", e, from, to)
}

func (p *parser) primary() *Expr {
	switch t := p.next; {
	case t.kind == tokenLiteral:
		p.advance()
		t.value.Text = t.text
		return t.value
	case t.kind == tokenName:
		p.advance()
		// The semicolon is optional, so "a (b)" is two statements and only "a(b)" is a call.
		if p.next.start == p.end && p.accept("(") {
			return p.call(t)
		}
		return p.node(t.start, Name, t.text)
	case p.accept("{"):
		return p.record(t.start)
	case p.accept("["):
		return p.node(t.start, List, "", p.list("]")...)
	case p.accept("("):
		e := p.expr(powerAssign)
		p.expect(")")
		return e
	}
	p.expected("a value")
	return &Expr{}
}

func (p *parser) list(closing string) (items []*Expr) {
	for p.next.text != closing {
		if items = append(items, p.expr(powerAssign)); !p.accept(",") {
			break
		}
	}
	p.expect(closing)
	return items
}

// OverFunctions are those that test each item of a list, as in any(s in list, test).
var OverFunctions = []string{"all", "any", "count", "filter", "first"}

// call parses the arguments of a function, after the opening bracket.
func (p *parser) call(function token) *Expr {
	after, _ := scan(p.src, p.next.start+len(p.next.text)) // advance reports its error
	if !slices.Contains(OverFunctions, function.text) || p.next.kind != tokenName || after.text != "in" {
		return p.node(function.start, Call, function.text, p.list(")")...)
	}
	item := p.advance().text
	p.advance()
	list := p.expr(powerChoice)
	p.expect(",")
	test := p.expr(powerAssign)
	if test.Writes {
		p.failf("the test of %s cannot assign; compare with ==", function.text)
	}
	p.expect(")")
	over := p.node(function.start, Over, function.text, list, test)
	over.Words = []string{item}
	return over
}

// record parses the fields of a record, after the opening brace.
func (p *parser) record(start int) *Expr {
	var keys []string
	var values []*Expr
	seen := map[string]bool{}
	for p.next.text != "}" {
		key := p.next.text
		switch {
		case p.next.kind == tokenLiteral && p.next.value.Kind == String:
			key = p.next.value.Name
		case p.next.kind != tokenName && p.next.kind != tokenLiteral:
			p.expected("a field name")
		}
		if seen[key] {
			p.failf("the field %.40q is given twice", key)
		}
		seen[key] = true
		p.advance()
		if len(keys) == 0 && p.next.text != ":" {
			p.failf("a script names an entry without braces, and writes a record as {x: 1}; expected \":\"")
		}
		p.expect(":")
		keys, values = append(keys, key), append(values, p.expr(powerAssign))
		if !p.accept(",") {
			break
		}
	}
	p.expect("}")
	record := p.node(start, Record, "", values...)
	record.Words = keys
	return record
}
