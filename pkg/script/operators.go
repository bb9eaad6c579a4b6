package script

import (
	"errors"
	"fmt"
	"math"
	"regexp"
	"slices"
	"strings"

	"github.com/btexec/btexec/pkg/source"
)

// MaxString is the length in bytes of the longest string that a script may build.
const MaxString = 1 << 20

// missing returns the error for an operand that has no value.
func (in *instruction) missing() error {
	text := in.site.x
	if in.x.kind != KindNone {
		text = in.site.y
	}
	return fmt.Errorf("%.80s %w", text, ErrNoValue)
}

// coerce serves an operator on numbers that was given something else. It either returns numbers to
// go on with, or has done the whole operation.
func (in *instruction) coerce(strict bool) (x, y float64, done bool, err error) {
	a, b := *in.x, *in.y
	switch {
	case a.kind == KindNone || b.kind == KindNone:
		err = in.missing()
	case in.op == opJump:
	case strict && (a.holdsNaN() || b.holdsNaN()):
		err = in.operandIsNaN(a.holdsNaN())
	case in.op == opJumpIfFalse && a.kind == KindString:
		x = float64(len(a.ref.text))
	case in.op == opAdd && a.kind == KindString && b.kind == KindString:
		return 0, 0, true, in.concat()
	case in.op.compares():
		if x, y, err = comparands(a, b, in.op <= opNotEqual); err != nil {
			err = in.errorf("%w", err)
		}
	case in.op == opTruth:
		err = notTruth(in.site.x, a)
	case a.IsNumber():
		err = in.errorf("%s is not a number", b.describe())
	default:
		err = in.errorf("%s is not a number", a.describe())
	}
	return x, y, false, err
}

// comparands returns two numbers that compare as a and b do.
func comparands(a, b Value, equality bool) (x, y float64, err error) {
	switch {
	case a.kind == KindString && b.kind == KindString:
		return float64(strings.Compare(a.ref.text, b.ref.text)), 0, nil
	case equality && a.kind == b.kind && a.kind == KindList:
		return truthNumber(!slices.EqualFunc(a.ref.items, b.ref.items, same)), 0, nil
	case equality && a.kind == b.kind && a.kind == KindRecord:
		return truthNumber(!a.Equal(b)), 0, nil
	}
	p, pOK := a.comparand()
	q, qOK := b.comparand()
	if !pOK || !qOK {
		return 0, 0, fmt.Errorf("cannot compare %s with %s", a.describe(), b.describe())
	}
	return p.Float(), q.Float(), nil
}

var leadingNumber = regexp.MustCompile(`^-?(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?`)

// comparand is toNumber, except that a string need only begin with a number, as in BehaviorTree.CPP.
func (v Value) comparand() (Value, bool) {
	if number, ok := v.toNumber(); ok {
		return number, true
	}
	return ParseNumber(leadingNumber.FindString(v.Text()))
}

// same is == for the items of lists, where values that cannot be compared differ.
func same(a, b Value) bool {
	if a.IsNumber() && b.IsNumber() {
		return Close(a.Float(), b.Float())
	}
	return a.Equal(b)
}

// general runs an instruction that takes values of any kind, or gives the error of a move.
func (in *instruction) general(strict bool) error {
	x := *in.x
	switch {
	case in.op == opHas:
		*in.dst = Float(truthNumber(x.kind != KindNone))
		return nil
	case x.kind == KindNone:
		return in.missing()
	case in.op == opCreate || in.op == opAssign:
		return in.assign(x)
	case in.y.kind == KindNone:
		return in.missing()
	case strict && (x.IsNaN() || in.y.IsNaN()):
		return in.operandIsNaN(x.IsNaN())
	}
	var err error
	switch in.op {
	case opConcat:
		err = in.concat()
	case opIn:
		err = in.contains(*in.y, x)
		if strict && err == nil && (x.holdsNaN() || in.dst.Float() == 0 && in.y.holdsNaN()) {
			err = in.operandIsNaN(x.holdsNaN())
		}
	case opField:
		err = in.field(x, in.y.Text())
	case opIndex:
		err = in.index(x, *in.y)
	case opLen:
		if x.kind != KindList && x.kind != KindString {
			return in.errorf("%s has no length", x.describe())
		}
		*in.dst = Int(int64(len(x.ref.items) + len(x.ref.text)))
	default:
		if *in.dst, err = in.site.call(); err == nil && in.dst.kind == KindNone {
			err = fmt.Errorf("%.80s %w", in.site.whole, ErrNoValue)
		}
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

func (in *instruction) concat() error {
	x, xErr := in.x.ToString()
	y, yErr := in.y.ToString()
	switch {
	case xErr != nil || yErr != nil || in.x.kind != KindString && in.y.kind != KindString:
		return in.errorf("cannot join %s and %s", in.x.describe(), in.y.describe())
	case len(x.ref.text)+len(y.ref.text) > MaxString:
		return in.errorf("the string is longer than the limit of %d MiB", MaxString>>20)
	}
	// The last result is often the same, and then costs no allocation.
	head, ok := strings.CutSuffix(in.dst.Text(), y.ref.text)
	if !ok || head != x.ref.text || in.dst.kind != KindString {
		*in.dst = String(x.ref.text + y.ref.text)
	}
	return nil
}

func (in *instruction) contains(whole, part Value) error {
	switch {
	case whole.kind == KindList:
		*in.dst = Float(truthNumber(slices.ContainsFunc(whole.ref.items, func(item Value) bool { return same(item, part) })))
	case whole.kind == KindString && part.kind == KindString:
		*in.dst = Float(truthNumber(strings.Contains(whole.ref.text, part.ref.text)))
	default:
		return in.errorf("cannot look for %s in %s", part.describe(), whole.describe())
	}
	return nil
}

func (in *instruction) field(record Value, name string) error {
	if record.kind != KindRecord {
		return in.errorf("%s has no fields", record.describe())
	}
	fields := record.ref.shape.Fields
	i := slices.Index(fields, name)
	if i < 0 {
		return in.errorf("there is no field %q%s", name, source.Suggest(name, fields))
	}
	*in.dst = record.ref.items[i]
	return nil
}

// index counts a negative index from the end.
func (in *instruction) index(list, index Value) error {
	if list.kind != KindList {
		return in.errorf("%s is not a list", list.describe())
	}
	i, length := index.Float(), float64(len(list.ref.items))
	if !index.IsNumber() || i != math.Trunc(i) || i < -length || i >= length {
		return in.errorf("a list of %v has no item %s", length, index.describe())
	}
	if i < 0 {
		i += length
	}
	*in.dst = list.ref.items[int(i)]
	return nil
}

// makeList refuses lists of lists, which ROS does not have and a script could double without end.
func makeList(items []Value) (Value, error) {
	if slices.ContainsFunc(items, func(v Value) bool { return v.kind == KindList }) {
		return Value{}, errors.New("a list cannot hold a list")
	}
	items = slices.Clone(items)
	for i := range items {
		items[i] = markNaN(items[i])
	}
	return List(items...), nil
}
