package script

import (
	"errors"
	"fmt"
	"slices"
	"unicode/utf8"
)

// The limits on a script.
const (
	MaxLength  = 128 << 10 // bytes of text
	MaxNesting = 256       // brackets and operators inside one another
)

// A Script is parsed text, which can be bound any number of times.
type Script struct {
	text       string
	statements []*expr
	calls      bool
}

func (s *Script) String() string { return s.text }

// Check returns the error of binding the script where every name is allowed, but only the built-in
// functions are.
func (s *Script) Check() (err error) {
	if s.calls {
		_, err = s.Bind(Vars{})
	}
	return err
}

type exprKind uint8

const (
	exprLiteral exprKind = iota // value
	exprName                    // name
	exprField                   // args[0].name
	exprIndex                   // args[0][args[1]]
	exprList                    // [args...]
	exprCall                    // name(args...)
	exprUnary                   // name args[0]
	exprBinary                  // args[0] name args[1]
	exprChain                   // args[0] ops[0] args[1] ops[1] args[2]...
	exprChoice                  // args[0] ? args[1] : args[2]
	exprAssign                  // args[0] name args[1]
)

type expr struct {
	kind   exprKind
	writes bool   // it has an assignment in it
	text   string // as written
	name   string // or the operator
	value  Value
	args   []*expr
	ops    []string
}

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

// Parse checks the syntax of a script.
func Parse(text string) (*Script, error) {
	if len(text) > MaxLength {
		return nil, fmt.Errorf("the script is longer than the limit of %d KiB", MaxLength>>10)
	}
	p := parser{src: text}
	s := &Script{text: text}
	for p.advance(); p.next.kind != tokenEnd; {
		s.statements = append(s.statements, p.expr(powerAssign))
		for p.next.text == ";" {
			p.advance()
		}
	}
	if p.err != nil {
		return nil, p.err
	}
	if len(s.statements) == 0 {
		return nil, errors.New("the script is empty")
	}
	s.calls = p.calls
	return s, nil
}

// After its first error, a parser sees only the end of the text.
type parser struct {
	src   string
	next  token
	end   int // of the token before next
	depth int
	calls bool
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
func (p *parser) node(start int, kind exprKind, name string, args ...*expr) *expr {
	return &expr{
		kind: kind, name: name, args: args, text: p.src[start:max(start, p.end)],
		writes: kind == exprAssign || slices.ContainsFunc(args, func(e *expr) bool { return e.writes }),
	}
}

// expr parses an expression whose operators bind at least as tightly as least.
func (p *parser) expr(least int) *expr {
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

func (p *parser) infix(start int, left *expr) *expr {
	switch strength := power(p.next.text); strength {
	case powerAssign:
		if left.kind != exprName {
			p.failf("only a name can be assigned to")
		}
		return p.node(start, exprAssign, p.advance().text, left, p.expr(powerAssign))
	case powerChoice:
		p.advance()
		then := p.expr(powerAssign)
		p.expect(":")
		return p.node(start, exprChoice, "", left, then, p.expr(powerChoice))
	case powerChain:
		args, ops := []*expr{left}, []string(nil)
		for power(p.next.text) == powerChain {
			ops = append(ops, p.advance().text)
			args = append(args, p.expr(powerChain+1))
		}
		chain := p.node(start, exprChain, "", args...)
		chain.ops = ops
		return chain
	default:
		return p.node(start, exprBinary, p.advance().text, left, p.expr(strength+1))
	}
}

func (p *parser) operand() *expr {
	start := p.next.start
	if op := p.next.text; op == "-" || op == "~" || op == "!" {
		p.advance()
		return p.node(start, exprUnary, op, p.expr(powerUnary))
	}
	e := p.primary()
	for {
		switch {
		case p.accept("."):
			if p.next.kind != tokenName {
				p.expected("a field name")
			}
			e = p.node(start, exprField, p.advance().text, e)
		case p.accept("["):
			index := p.expr(powerAssign)
			p.expect("]")
			e = p.node(start, exprIndex, "", e, index)
		default:
			return e
		}
	}
}

func (p *parser) primary() *expr {
	switch t := p.next; {
	case t.kind == tokenLiteral:
		return &expr{kind: exprLiteral, text: t.text, value: p.advance().value}
	case t.kind == tokenName:
		// The semicolon is optional, so "a (b)" is two statements and only "a(b)" is a call.
		if p.advance(); p.next.start == p.end && p.accept("(") {
			p.calls = true
			return p.node(t.start, exprCall, t.text, p.list(")")...)
		}
		return p.node(t.start, exprName, t.text)
	case p.accept("["):
		return p.node(t.start, exprList, "", p.list("]")...)
	case p.accept("("):
		e := p.expr(powerAssign)
		p.expect(")")
		return e
	}
	p.expected("a value")
	return &expr{}
}

func (p *parser) list(closing string) (items []*expr) {
	for p.next.text != closing {
		if items = append(items, p.expr(powerAssign)); !p.accept(",") {
			break
		}
	}
	p.expect(closing)
	return items
}
