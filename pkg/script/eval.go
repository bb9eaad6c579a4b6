package script

import (
	"errors"
	"fmt"
	"math"
)

// ErrNoValue is wrapped by the error for reading a Var that holds none.
var ErrNoValue = errors.New("has no value")

// A Program is a script bound to its Vars. It is not safe for concurrent use.
type Program struct {
	code    []instruction
	result  operand
	strict  bool // see Script.BindStrict
	assigns bool
	steps   int // taken in this evaluation; see spend

	// comparison is the whole of the code, if that is one comparison and not strict, as most guards are.
	comparison *instruction
	memo       memo
}

type opcode uint8

const (
	// These take two numbers and give a float. A unary one has the same operand twice.
	opAdd opcode = iota
	opSubtract
	opMultiply
	opDivide
	opEqual
	opNotEqual
	opLess
	opLessOrEqual
	opGreater
	opGreaterOrEqual
	opAnd
	opOr
	opXor
	opNegate
	opComplement
	opNot
	opTruth
	opJumpIfFalse
	opJumpIfTrue
	opJump

	// These take values of any kind.
	opCreate
	opAssign
	opMove
	opConcat
	opIn
	opField
	opIndex
	opLen
	opHas
	opCall
)

func (op opcode) compares() bool { return op >= opEqual && op <= opGreaterOrEqual }

var (
	unaryOps  = map[string]opcode{"-": opNegate, "~": opComplement, "!": opNot}
	binaryOps = map[string]opcode{
		"+": opAdd, "-": opSubtract, "*": opMultiply, "/": opDivide, "&": opAnd, "|": opOr, "^": opXor,
		"==": opEqual, "!=": opNotEqual, "<": opLess, "<=": opLessOrEqual, ">": opGreater, ">=": opGreaterOrEqual,
		"..": opConcat, "in": opIn,
	}
)

// An instruction's operands point at constants, at Vars' values or at earlier results.
type instruction struct {
	op        opcode
	skip      int32 // how many instructions a jump, or a comparison that is false, passes over
	dst, x, y *Value

	// target is that of an assignment. The arithmetic just before one has it too, so that it can
	// store its result at once and pass over the assignment.
	target *Var
	site   *site
}

// A site is the part of an instruction that arithmetic does not need.
type site struct {
	whole, x, y   string // as written
	program       *Program
	call          func() (Value, error)
	joined        *joined
	noneIfMissing bool // see wanted
}

// Assigns reports whether running the program may write to a Var.
func (p *Program) Assigns() bool { return p.assigns }

// Eval runs the program and returns the value of its last statement.
func (p *Program) Eval() (value Value, err error) {
	if _, err = p.run(false); err == nil {
		value = *p.result.Value
	}
	return value, err
}

// Test runs the program as a condition. Its value must be the integer 0 or 1, or a float that is
// not negative.
func (p *Program) Test() (bool, error) {
	if answer, known := p.Known(); known {
		return answer, nil
	}
	if in := p.comparison; in != nil {
		x, xOK := in.x.number()
		y, yOK := in.y.number()
		if xOK && yOK {
			return p.memo.keep(in.op.compare(x, y), nil)
		}
	}
	return p.memo.keep(p.run(true))
}

// compare applies a comparison.
func (op opcode) compare(x, y float64) bool {
	switch op {
	case opLess:
		return x < y
	case opLessOrEqual:
		return x <= y
	case opGreater:
		return x > y
	case opGreaterOrEqual:
		return x >= y
	}
	return Close(x, y) == (op == opEqual)
}

func (p *Program) run(test bool) (bool, error) {
	code := p.code
	p.steps = 0
	for pc := 0; pc < len(code); pc++ {
		in := &code[pc]
		if in.op > opJump {
			if in.op == opMove && in.x.kind != KindNone {
				*in.dst = *in.x
			} else if in.op > opAssign || !in.target.assignAlike(in.x) {
				if err := in.general(); err != nil {
					return false, err
				}
			}
			continue
		}
		x, xOK := in.x.number()
		y, yOK := in.y.number()
		if !xOK || !yOK || p.strict {
			var done bool
			var err error
			if in.testsShortTexts() {
				x, y = truthNumber(in.x.ref.text != in.y.ref.text), 0
			} else if x, y, done, err = in.operands(); err != nil {
				return false, err
			} else if done {
				continue
			}
		}
		switch in.op {
		case opAdd:
			if x += y; in.dst.ref != nil {
				in.dst.ref = nil // an earlier run joined strings or lists
			}
		case opSubtract:
			x -= y
		case opMultiply:
			x *= y
		case opDivide:
			x /= y
		case opEqual:
			x = truthNumber(Close(x, y))
		case opNotEqual:
			x = truthNumber(!Close(x, y))
		case opLess:
			x = truthNumber(x < y)
		case opLessOrEqual:
			x = truthNumber(x <= y)
		case opGreater:
			x = truthNumber(x > y)
		case opGreaterOrEqual:
			x = truthNumber(x >= y)
		case opAnd, opOr, opXor:
			if !isWhole(x) || !isWhole(y) {
				return false, in.errorf("it needs whole numbers, not %v and %v", x, y)
			}
			x = float64(bitwise(in.op, in.x.whole(x), in.y.whole(y)))
		case opNegate:
			x = -x
		case opComplement:
			if !isWhole(math.Trunc(x)) {
				return false, in.errorf("%v is out of range", x)
			}
			x = float64(^int64(x))
		case opNot:
			x = truthNumber(x == 0)
		case opTruth:
			if !in.x.isTruth() && !in.x.asNumber().isTruth() {
				return false, notTruth(in.site.x, *in.x)
			}
			x = truthNumber(x != 0)
		default:
			if in.op == opJump || (x != 0) == (in.op == opJumpIfTrue) {
				pc += int(in.skip)
			}
			continue
		}
		in.dst.kind, in.dst.bits = KindFloat, math.Float64bits(x)
		if in.skip != 0 && x == 0 {
			pc += int(in.skip)
		} else if in.target != nil && in.target.assignFloat(x) {
			pc++
		}
	}
	if test && !p.result.isTruth() {
		return p.testOddResult()
	}
	return p.result.bits<<1 != 0, nil // the shift drops the sign of -0.0
}

// operands returns the floats for an operator on numbers to work on, unless it has done the whole
// operation.
func (in *instruction) operands() (x, y float64, done bool, err error) {
	x, xOK := in.x.number()
	y, yOK := in.y.number()
	if !xOK || !yOK {
		x, y, done, err = in.coerce()
	}
	if done || err != nil || !in.site.program.strict || in.op == opJump {
		return x, y, done, err
	}
	err = in.checkNumbers(x, y)
	if in.op.compares() && withinRounding(x, y) {
		y = x
	}
	return x, y, false, err
}

// testOddResult serves a condition whose value is not plainly a truth value.
func (p *Program) testOddResult() (bool, error) {
	result := p.result.asNumber()
	switch {
	case result.isTruth():
		return result.Float() != 0, nil
	case p.strict && result.IsNaN():
		return false, notANumber(p.result.text)
	}
	return false, notTruth(p.result.text, result)
}

// number returns v as a float, if it is a number that a float holds exactly.
func (v *Value) number() (float64, bool) {
	if v.kind == KindFloat {
		return math.Float64frombits(v.bits), true
	}
	return float64(int64(v.bits)), v.kind == KindInt && v.bits+largestExact < 2*largestExact
}

func truthNumber(b bool) float64 {
	if b {
		return 1
	}
	return 0
}

// whole returns v exactly if it is an integer, and otherwise the float that it was read as.
func (v *Value) whole(readAs float64) int64 {
	if v.kind == KindInt {
		return int64(v.bits)
	}
	return int64(readAs)
}

func bitwise(op opcode, x, y int64) int64 {
	switch op {
	case opAnd:
		return x & y
	case opOr:
		return x | y
	}
	return x ^ y
}

func (in *instruction) errorf(format string, args ...any) error {
	return fmt.Errorf("%.80s: %w", in.site.whole, fmt.Errorf(format, args...))
}

func notTruth(text string, v Value) error {
	return fmt.Errorf("%.80s is %s, which is neither true nor false", text, v.describe())
}
