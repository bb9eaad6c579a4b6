package script

import (
	"fmt"
	"slices"
	"strings"
)

// missing returns the error for an operand that has no value.
func (in *instruction) missing() error {
	text := in.site.x
	if in.x.kind != KindNone {
		text = in.site.y
	}
	return fmt.Errorf("%.80s %w", text, ErrNoValue)
}

// coerce serves an operator on numbers that was given something else, or an integer that a float
// would round. It either returns numbers to go on with, or has done the whole operation.
func (in *instruction) coerce() (x, y float64, done bool, err error) {
	a, b := *in.x, *in.y
	switch {
	case a.kind == KindNone || b.kind == KindNone:
		return 0, 0, false, in.missing()
	case in.op == opJump:
		return 0, 0, false, nil
	case in.op.compares():
		x, y, err = in.comparands()
		return x, y, false, err
	case in.op == opAdd && a.kind == KindList && b.kind == KindList:
		return 0, 0, true, in.joinLists()
	case in.op == opAdd:
		if in.site.program.strict || a.kind != b.kind {
			a, b = alike(a, b)
		}
		if areText(a, b) {
			return 0, 0, true, in.concat(a, b)
		}
	}
	a, b = a.asNumber(), b.asNumber()
	switch {
	case a.IsNumber() && b.IsNumber():
		return a.Float(), b.Float(), false, nil
	case in.op == opJumpIfFalse && a.kind == KindString:
		x = float64(len(a.ref.text))
	case in.op == opTruth:
		err = notTruth(in.site.x, a)
	case a.IsNumber():
		err = in.errorf("%s is not a number", b.describe())
	default:
		err = in.errorf("%s is not a number", a.describe())
	}
	return x, 0, false, err
}

// general runs an instruction that takes values of any kind, or gives the error of a move.
func (in *instruction) general() error {
	x, y := *in.x, *in.y
	strict := in.site.program.strict
	switch {
	case in.op == opHas:
		*in.dst = Float(truthNumber(x.kind != KindNone))
		return nil
	case x.kind == KindNone && in.site.noneIfMissing:
		*in.dst = Value{}
		return nil
	case x.kind == KindNone:
		return in.missing()
	case in.op == opCreate || in.op == opAssign:
		return in.assign(x)
	case y.kind == KindNone:
		return in.missing()
	case strict && (x.IsNaN() || y.IsNaN()):
		return in.operandIsNaN(x.IsNaN())
	}
	switch in.op {
	case opConcat:
		if strict {
			x, y = x.asText(), y.asText()
		}
		return in.concat(x, y)
	case opIn:
		return in.contains(y, x)
	case opField, opIndex:
		return in.selectPart(x, y)
	case opLen:
		if x = x.asText(); x.IsNumber() {
			return in.errorf("%s has no length", x.describe())
		}
		*in.dst = Int(int64(len(x.ref.items) + len(x.ref.text)))
		return nil
	}
	var err error
	*in.dst, err = in.site.call()
	if err == nil && in.dst.kind == KindNone && !in.site.noneIfMissing {
		err = fmt.Errorf("%.80s %w", in.site.whole, ErrNoValue)
	}
	return err
}

func (in *instruction) assign(x Value) error {
	v := in.target
	if in.op == opAssign && v.value.kind == KindNone && v.parse == nil {
		return fmt.Errorf("%w yet; create it with :=", in.missing())
	}
	if err := v.assign(x); err != nil {
		return in.errorf("%s keeps its type: %w", in.site.y, err)
	}
	return nil
}

// concat joins a string and a string or number. As in BehaviorTree.CPP, a number's spelling is ignored.
func (in *instruction) concat(a, b Value) error {
	if a.kind > KindString || b.kind > KindString || a.kind != KindString && b.kind != KindString {
		return in.errorf("cannot join %s and %s", a.describe(), b.describe())
	}
	var xRoom, yRoom [32]byte
	x, y := a.Text(), b.Text()
	if a.IsNumber() {
		x = string(a.appendFixed(xRoom[:0]))
	}
	if b.IsNumber() {
		y = string(b.appendFixed(yRoom[:0]))
	}
	if len(x)+len(y) > maxString {
		return in.errorf("%w", errLongText)
	}
	if err := in.site.program.spend((len(x) + len(y)) / bytesPerValue); err != nil {
		return in.errorf("%w", err)
	}
	// The last result is often the same, and then costs no allocation.
	head, ok := strings.CutSuffix(in.dst.Text(), y)
	if !ok || head != x || in.dst.kind != KindString {
		*in.dst = String(x + y)
	}
	return nil
}

func (in *instruction) contains(whole, part Value) error {
	if whole.kind == KindRecord {
		*in.dst = Float(truthNumber(whole.ref.shape.findKey(part) >= 0))
		return nil
	}
	if err := in.site.program.spend(whole.size()); err != nil {
		return in.errorf("%w", err)
	}
	var found bool
	switch {
	case whole.kind == KindList:
		found = slices.ContainsFunc(whole.ref.items, func(item Value) bool { return same(item, part) })
	case whole.asText().kind == KindString && part.asText().kind == KindString:
		found = strings.Contains(whole.ref.text, part.ref.text)
	default:
		return in.errorf("cannot look for %s in %s", part.describe(), whole.describe())
	}
	if in.site.program.strict && (part.holdsNaN() || !found && whole.holdsNaN()) {
		return in.operandIsNaN(part.holdsNaN())
	}
	*in.dst = Float(truthNumber(found))
	return nil
}

// selectPart is record.field, table[key] and list[index].
func (in *instruction) selectPart(whole, key Value) error {
	var part Value
	var found bool
	switch {
	case whole.kind == KindRecord:
		if i := whole.ref.shape.findKey(key); i >= 0 {
			part, found = whole.ref.items[i], true
		} else {
			part = whole.ref.shape.Constants.Get(key.Text())
			found = part.kind != KindNone
		}
	case whole.kind == KindList && in.op == opIndex:
		if i, ok := position(whole, key); ok {
			part, found = whole.ref.items[i], true
		}
	case in.op == opField:
		return in.errorf("%s has no fields", whole.describe())
	default:
		return in.errorf("%s is not a list", whole.describe())
	}
	switch {
	case found || in.site.noneIfMissing:
		*in.dst = part
		return nil
	case whole.kind == KindList:
		return in.errorf("%w", noSuchItem(whole, key))
	case in.op == opField:
		return in.errorf("%w", noSuchKey(whole, key, "field"))
	}
	return in.errorf("%w", noSuchKey(whole, key, "key"))
}
