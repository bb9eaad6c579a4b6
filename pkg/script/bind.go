package script

import (
	"fmt"
	"maps"
	"slices"

	"github.com/btexec/btexec/pkg/source"
)

// Compile parses a script and binds it to a scope.
func Compile(text string, scope Scope) (*Program, error) {
	s, err := Parse(text)
	if err != nil {
		return nil, err
	}
	return s.Bind(scope)
}

// Bind resolves the script's names in scope. It returns the scope's errors as they are.
func (s *Script) Bind(scope Scope) (*Program, error) { return s.bind(binder{scope: scope}) }

// BindStrict is Bind for a script that judges measurements. It differs from BehaviorTree.CPP in two
// ways: computing or using NaN is an error that wraps ErrNaN, and comparisons overlook the rounding
// error of arithmetic, so that 0.07 * 100 is not above 7.
func (s *Script) BindStrict(scope Scope) (*Program, error) {
	return s.bind(binder{scope: scope, strict: true})
}

func (s *Script) bind(b binder) (*Program, error) {
	var result operand
	for _, statement := range s.statements {
		if result = b.expr(statement); statement.kind == exprName || statement.kind == exprField || statement.kind == exprIndex {
			result = b.move(new(Value), result)
		}
	}
	if b.err != nil {
		return nil, b.err
	}
	return &Program{code: b.code, result: result, strict: b.strict}, nil
}

// An operand is where an expression's value will be once its code has run.
type operand struct {
	*Value
	text string // of the expression
}

type binder struct {
	scope   Scope
	strict  bool
	code    []instruction
	landing int // where the latest jump lands
	err     error
}

func (b *binder) fail(err error) {
	if b.err == nil {
		b.err = err
	}
}

// emit adds an instruction that computes the expression text from x and y into dst.
func (b *binder) emit(op opcode, text string, dst *Value, x, y operand) operand {
	b.code = append(b.code, instruction{op: op, dst: dst, x: x.Value, y: y.Value, site: &site{whole: text, x: x.text, y: y.text}})
	return operand{dst, text}
}

func (b *binder) unary(op opcode, text string, dst *Value, x operand) operand {
	return b.emit(op, text, dst, x, x)
}

func (b *binder) move(dst *Value, x operand) operand { return b.unary(opMove, x.text, dst, x) }

// jump adds a jump and returns the function that makes it land at the next instruction.
func (b *binder) jump(op opcode, x operand) (land func()) {
	at := len(b.code) - 1
	// A comparison can jump by itself, unless another jump lands after it.
	if op != opJumpIfFalse || at < 0 || b.landing > at || !b.code[at].op.compares() || b.code[at].dst != x.Value {
		b.unary(op, x.text, nil, x)
		at++
	}
	return func() {
		b.landing = len(b.code)
		b.code[at].skip = int32(b.landing - at - 1)
	}
}

func (b *binder) expr(e *expr) operand {
	switch e.kind {
	case exprName, exprField, exprIndex:
		return b.selection(e, false)
	case exprList:
		return b.list(e)
	case exprCall:
		return b.call(e)
	case exprUnary:
		if value, ok := constant(e); ok {
			return operand{&value, e.text}
		}
		return b.unary(unaryOps[e.name], e.text, new(Value), b.expr(e.args[0]))
	case exprBinary:
		if e.name == "&&" || e.name == "||" {
			return b.logic(e, new(Value))
		}
		x := b.before(e.args[0], e.args[1])
		return b.emit(binaryOps[e.name], e.text, new(Value), x, b.expr(e.args[1]))
	case exprChain:
		return b.chain(e, new(Value))
	case exprChoice:
		return b.choice(e)
	case exprAssign:
		return b.assign(e)
	}
	return operand{new(e.value), e.text}
}

// before binds e so that an assignment in later, which runs after it, cannot change its value.
func (b *binder) before(e, later *expr) operand {
	if later.writes {
		return b.move(new(Value), b.expr(e))
	}
	return b.expr(e)
}

// constant returns the value of a literal or a negated number.
func constant(e *expr) (Value, bool) {
	if e.kind == exprUnary && e.name == "-" && e.args[0].value.IsNumber() {
		return Float(-e.args[0].value.Float()), true
	}
	return e.value, e.kind == exprLiteral
}

// truth binds e as a condition, leaving 1 or 0 in dst.
func (b *binder) truth(e *expr, dst *Value) operand {
	switch {
	case e.kind == exprChain:
		return b.chain(e, dst)
	case e.kind == exprBinary && (e.name == "&&" || e.name == "||"):
		return b.logic(e, dst)
	}
	return b.unary(opTruth, e.text, dst, b.expr(e))
}

// logic skips its right side when the left decides, unless that would skip an assignment.
func (b *binder) logic(e *expr, dst *Value) operand {
	combine, decided := opAnd, opJumpIfFalse
	if e.name == "||" {
		combine, decided = opOr, opJumpIfTrue
	}
	left := b.truth(e.args[0], dst)
	if e.args[1].writes {
		return b.emit(combine, e.text, dst, left, b.truth(e.args[1], new(Value)))
	}
	land := b.jump(decided, left)
	b.truth(e.args[1], dst)
	land()
	return operand{dst, e.text}
}

// chain stops at the first comparison that is false.
func (b *binder) chain(e *expr, dst *Value) operand {
	x := b.before(e.args[0], e)
	for i, op := range e.ops {
		y := b.before(e.args[i+1], e)
		result := b.emit(binaryOps[op], e.text, dst, x, y)
		if x = y; i < len(e.ops)-1 {
			defer b.jump(opJumpIfFalse, result)()
		}
	}
	return operand{dst, e.text}
}

func (b *binder) choice(e *expr) operand {
	dst := new(Value)
	landElse := b.jump(opJumpIfFalse, b.expr(e.args[0]))
	landEnd := b.jump(opJump, b.move(dst, b.expr(e.args[1])))
	landElse()
	b.move(dst, b.expr(e.args[2]))
	landEnd()
	return operand{dst, e.text}
}

func (b *binder) assign(e *expr) operand {
	name, value := e.args[0], b.expr(e.args[1])
	target, _ := b.resolve(Path{{Field: name.name}}, true)
	op := opAssign
	switch e.name {
	case ":=":
		op = opCreate
	case "=":
	default:
		value = b.emit(binaryOps[e.name[:1]], e.text, new(Value), b.expr(name), value)
	}
	b.emit(op, e.text, nil, value, operand{&target.value, name.text})
	b.code[len(b.code)-1].target = target
	return operand{&target.value, name.text}
}

func (b *binder) resolve(path Path, write bool) (*Var, int) {
	v, used, err := b.scope.Resolve(path, write)
	if err != nil {
		b.fail(err)
		return new(Var), len(path)
	}
	return v, used
}

// selection binds a name or other value with the selectors after it, and then its length if asked.
// The scope is offered as many of the selectors as are constant.
func (b *binder) selection(e *expr, length bool) operand {
	var selectors []*expr
	base := e
	for ; base.kind == exprField || base.kind == exprIndex; base = base.args[0] {
		selectors = append(selectors, base)
	}
	slices.Reverse(selectors)

	var x operand
	if base.kind == exprName {
		path := constantPath(base.name, selectors)
		if length && len(path) > len(selectors) {
			path = append(path, Step{Len: true})
		}
		v, used := b.resolve(path, false)
		if used > len(selectors)+1 {
			return operand{&v.value, e.text}
		}
		if x = (operand{&v.value, base.text}); used > 1 {
			x.text = selectors[used-2].text
		}
		selectors = selectors[used-1:]
	} else {
		x = b.expr(base)
	}
	for _, s := range selectors {
		if s.kind == exprField {
			x = b.emit(opField, s.text, new(Value), x, operand{Value: new(String(s.name))})
			continue
		}
		if s.args[1].writes {
			x = b.move(new(Value), x)
		}
		x = b.emit(opIndex, s.text, new(Value), x, b.expr(s.args[1]))
	}
	if length {
		return b.unary(opLen, e.text, new(Value), x)
	}
	return x
}

func constantPath(name string, selectors []*expr) Path {
	path := Path{{Field: name}}
	for _, s := range selectors {
		switch {
		case s.kind == exprField:
			path = append(path, Step{Field: s.name})
		case s.args[1].value.kind == KindInt:
			path = append(path, Step{Index: int(s.args[1].value.Int())})
		default:
			return path
		}
	}
	return path
}

func (b *binder) list(e *expr) operand {
	items := make([]Value, len(e.args))
	for i, arg := range e.args {
		var ok bool
		if items[i], ok = constant(arg); !ok {
			return b.invoke(e, &Func{Call: makeList, takesNaN: true})
		}
	}
	return operand{new(List(items...)), e.text}
}

func (b *binder) call(e *expr) operand {
	f := b.scope.Func(e.name)
	own := f != nil
	if !own {
		f = builtins[e.name]
	}
	switch {
	case f == nil:
		b.fail(fmt.Errorf("unknown function %q%s", e.name, source.Suggest(e.name, slices.Sorted(maps.Keys(builtins)))))
	case len(e.args) < f.MinArgs || len(e.args) > f.MaxArgs:
		b.fail(fmt.Errorf("%.80s: %s", e.text, f.arity(e.name)))
	case !own && e.name == "len":
		return b.selection(e.args[0], true)
	case !own && e.name == "has":
		return b.unary(opHas, e.text, new(Value), b.expr(e.args[0]))
	default:
		return b.invoke(e, f)
	}
	return operand{new(Value), e.text}
}

func (b *binder) invoke(e *expr, f *Func) operand {
	call := f.Call
	if b.strict && !f.takesNaN {
		call = refusingNaN(e, call)
	}
	args := make([]Value, len(e.args))
	for i, arg := range e.args {
		b.move(&args[i], b.expr(arg))
	}
	result := b.unary(opCall, e.text, new(Value), operand{new(Int(0)), e.text})
	b.code[len(b.code)-1].site.call = func() (Value, error) { return call(args) }
	return result
}

func (f *Func) arity(name string) string {
	switch {
	case f.MaxArgs == 1 && f.MinArgs == 1:
		return name + " takes 1 argument"
	case f.MaxArgs == f.MinArgs:
		return fmt.Sprintf("%s takes %d arguments", name, f.MinArgs)
	}
	return fmt.Sprintf("%s takes %d to %d arguments", name, f.MinArgs, f.MaxArgs)
}
