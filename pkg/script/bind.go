package script

import (
	"slices"
	"strings"

	"github.com/btexec/btexec/internal/lang/syntax"
)

// A Script is parsed text, which can be bound any number of times.
type Script struct {
	text       string
	statements []*syntax.Expr
}

// Parse checks the syntax of a script.
func Parse(text string) (*Script, error) {
	statements, err := syntax.Parse(text)
	if err != nil {
		return nil, err
	}
	return &Script{text: text, statements: statements}, nil
}

func (s *Script) String() string { return s.text }

// Check returns the error of binding the script where every name is allowed, but only the built-in
// functions are.
func (s *Script) Check() (err error) {
	if slices.ContainsFunc(s.statements, func(e *syntax.Expr) bool { return e.Calls }) {
		_, err = s.Bind(Vars{})
	}
	return err
}

// Compile parses a script and binds it to a scope.
func Compile(text string, scope Scope) (*Program, error) {
	s, err := Parse(text)
	if err != nil {
		return nil, err
	}
	return s.Bind(scope)
}

// Bind resolves the script's names in scope. It returns the scope's errors as they are.
func (s *Script) Bind(scope Scope) (*Program, error) { return s.bind(scope, false) }

// BindStrict is Bind for a script that judges measurements. It differs from BehaviorTree.CPP in two
// ways: computing or using NaN is an error that wraps ErrNaN, and comparisons overlook the rounding
// error of arithmetic, so that 0.07 * 100 is not above 7.
func (s *Script) BindStrict(scope Scope) (*Program, error) {
	return s.bind(scope, true)
}

func (s *Script) bind(scope Scope, strict bool) (*Program, error) {
	program := &Program{strict: strict}
	b := binder{scope: scope, program: program}
	for _, statement := range s.statements {
		program.result = b.expr(statement)
		if statement.Kind == syntax.Name || statement.IsSelection() {
			program.result = b.move(new(Value), program.result) // which fails if there is no value
		}
		program.assigns = program.assigns || statement.Writes
	}
	if b.err != nil {
		return nil, b.err
	}
	program.code = b.code
	if program.memo.unfit || program.assigns {
		program.memo = memo{unfit: true}
	}
	if len(b.code) == 1 && b.code[0].op.compares() && b.code[0].dst == program.result.Value && !strict {
		program.comparison = &b.code[0]
	}
	return program, nil
}

// An operand is where an expression's value will be once its code has run.
type operand struct {
	*Value
	text string // of the expression
}

// asFloat converts a small integer literal once, which arithmetic would do on every run.
func (x operand) asFloat() operand {
	if number, exact := x.number(); exact && x.text != "" && strings.Trim(x.text, "0123456789") == "" {
		x.Value = new(Float(number))
	}
	return x
}

type binder struct {
	scope   Scope
	program *Program
	items   []namedItem // of the any(s in list, ...) and the like that are being bound, outermost first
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
	if op <= opGreaterOrEqual {
		x, y = x.asFloat(), y.asFloat()
	}
	b.code = append(b.code, instruction{op: op, dst: dst, x: x.Value, y: y.Value, site: &site{program: b.program, whole: text, x: x.text, y: y.text}})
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

func (b *binder) expr(e *syntax.Expr) operand {
	switch e.Kind {
	case syntax.Name, syntax.Field, syntax.Index:
		return b.selection(e, theValue)
	case syntax.List:
		return b.literalOf(e, makeList)
	case syntax.Record:
		return b.literalOf(e, recordMaker(&Shape{Fields: e.Words}))
	case syntax.Slice:
		return b.invoke(e, sliceFunc, e.Args)
	case syntax.Over:
		return b.over(e)
	case syntax.Call:
		return b.call(e)
	case syntax.Unary:
		if value, ok := constant(e); ok {
			return operand{&value, e.Text}
		}
		return b.unary(unaryOps[e.Name], e.Text, new(Value), b.expr(e.Args[0]))
	case syntax.Binary:
		if e.Name == "&&" || e.Name == "||" {
			return b.logic(e, new(Value))
		}
		x := b.before(e.Args[0], e.Args[1])
		return b.emit(binaryOps[e.Name], e.Text, new(Value), x, b.expr(e.Args[1]))
	case syntax.Chain:
		return b.chain(e, new(Value))
	case syntax.Choice:
		return b.choice(e)
	case syntax.Assign:
		return b.assign(e)
	}
	value, _ := constant(e)
	return operand{&value, e.Text}
}

// before binds e so that an assignment in later, which runs after it, cannot change its value.
func (b *binder) before(e, later *syntax.Expr) operand {
	if later.Writes {
		return b.move(new(Value), b.expr(e))
	}
	return b.expr(e)
}

// constant returns the value of a literal or a negated number.
func constant(e *syntax.Expr) (Value, bool) {
	switch e.Kind {
	case syntax.Int:
		return Int(e.Int), true
	case syntax.Unsigned:
		return LiteralText(e.Name), true // as a uint64 of a message is
	case syntax.Float:
		return Float(e.Float), true
	case syntax.String:
		return String(e.Name), true
	case syntax.Unary:
		operand := e.Args[0]
		if e.Name != "-" || operand.Kind != syntax.Int && operand.Kind != syntax.Float {
			break
		}
		if operand.Int > largestExact {
			return Int(-operand.Int), true // a float would round it
		}
		return Float(-(operand.Float + float64(operand.Int))), true
	}
	return Value{}, false
}

// truth binds e as a condition, leaving 1 or 0 in dst.
func (b *binder) truth(e *syntax.Expr, dst *Value) operand {
	switch {
	case e.Kind == syntax.Chain:
		return b.chain(e, dst)
	case e.Kind == syntax.Binary && (e.Name == "&&" || e.Name == "||"):
		return b.logic(e, dst)
	}
	return b.unary(opTruth, e.Text, dst, b.expr(e))
}

// logic skips its right side when the left decides, unless that would skip an assignment.
func (b *binder) logic(e *syntax.Expr, dst *Value) operand {
	combine, decided := opAnd, opJumpIfFalse
	if e.Name == "||" {
		combine, decided = opOr, opJumpIfTrue
	}
	left := b.truth(e.Args[0], dst)
	if e.Args[1].Writes {
		return b.emit(combine, e.Text, dst, left, b.truth(e.Args[1], new(Value)))
	}
	land := b.jump(decided, left)
	b.truth(e.Args[1], dst)
	land()
	return operand{dst, e.Text}
}

// chain stops at the first comparison that is false.
func (b *binder) chain(e *syntax.Expr, dst *Value) operand {
	x := b.before(e.Args[0], e)
	for i, op := range e.Words {
		y := b.before(e.Args[i+1], e)
		result := b.emit(binaryOps[op], e.Text, dst, x, y)
		if x = y; i < len(e.Words)-1 {
			defer b.jump(opJumpIfFalse, result)()
		}
	}
	return operand{dst, e.Text}
}

func (b *binder) choice(e *syntax.Expr) operand {
	dst := new(Value)
	landElse := b.jump(opJumpIfFalse, b.expr(e.Args[0]))
	landEnd := b.jump(opJump, b.move(dst, b.expr(e.Args[1])))
	landElse()
	b.move(dst, b.expr(e.Args[2]))
	landEnd()
	return operand{dst, e.Text}
}

func (b *binder) assign(e *syntax.Expr) operand {
	place, value := e.Args[0], b.expr(e.Args[1])
	name, selectors := place.Selectors()
	target, _ := b.resolve(Path{{Field: name.Name}}, true)
	op := opAssign
	switch e.Name {
	case ":=":
		op = opCreate
	case "=":
	default:
		value = b.emit(binaryOps[e.Name[:1]], e.Text, new(Value), b.expr(place), value)
	}
	whole := operand{&target.value, name.Text}
	result := whole
	if len(selectors) > 0 {
		result = b.move(new(Value), value)
		value = b.replacePart(e, name, selectors, result)
	}
	if last := len(b.code) - 1; last >= 0 && b.code[last].op <= opTruth && b.code[last].dst == value.Value {
		b.code[last].target = target
	}
	b.emit(op, e.Text, nil, value, whole)
	b.code[len(b.code)-1].target = target
	return result
}

// replacePart binds a copy of the named list or record, with value at the place that the selectors lead to.
func (b *binder) replacePart(e, name *syntax.Expr, selectors []*syntax.Expr, value operand) operand {
	args := make([]Value, 2+len(selectors))
	b.move(&args[0], b.expr(name))
	b.move(&args[1], value)
	for i, s := range selectors {
		if s.Kind == syntax.Field {
			args[2+i] = String(s.Name)
		} else {
			b.move(&args[2+i], b.expr(s.Args[1]))
		}
	}
	replacer := replacer{program: b.program, mayAdd: e.Name == ":="}
	return b.emitCall(e, remembering(func(args []Value) (Value, error) {
		whole, err := replacer.replace(args[0], args[2:], args[1])
		return whole, inExpression(e, err)
	}), args)
}
