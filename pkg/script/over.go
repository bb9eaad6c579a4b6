package script

import (
	"fmt"
	"slices"

	"github.com/btexec/btexec/internal/lang/syntax"
)

// An over is one any, all, count, filter or first: a test, and the item that it looks at.
type over struct {
	expr *syntax.Expr
	site *site
	test Program
	item Value

	passed   []Value // room for filter
	filtered Value   // its last result
}

func (b *binder) over(e *syntax.Expr) operand {
	list := make([]Value, 1)
	b.move(&list[0], b.expr(e.Args[0]))

	o := &over{expr: e}
	inner := binder{scope: b.scope, program: b.program, items: append(slices.Clip(b.items), namedItem{e.Words[0], &o.item})}
	result := inner.truth(e.Args[1], new(Value))
	o.test = Program{code: inner.code, result: result, strict: b.program.strict}
	if inner.err != nil {
		b.fail(inner.err)
	}
	value := b.emitCall(e, o.call, list)
	o.site = b.lastSite()
	return value
}

func (o *over) call(args []Value) (Value, error) {
	list := args[0]
	if list.kind != KindList {
		return Value{}, inExpression(o.expr, notAList(list))
	}
	items := list.ref.items
	switch o.expr.Name {
	case "any":
		i, err := o.find(items, 0, true)
		return Float(truthNumber(i < len(items))), err
	case "all":
		i, err := o.find(items, 0, false)
		return Float(truthNumber(i == len(items))), err
	case "first":
		return o.first(items)
	}
	return o.gather(items)
}

// find returns the index of the next item on which the test gives an answer, or len(items).
func (o *over) find(items []Value, from int, answer bool) (int, error) {
	for i := from; i < len(items); i++ {
		if err := o.site.program.spend(1 + len(o.test.code)); err != nil {
			return 0, inExpression(o.expr, err)
		}
		o.item = items[i]
		holds, err := o.test.run(true)
		if err != nil {
			return 0, fmt.Errorf("%w, at item %d of %.80s", err, i, o.expr.Args[0].Text)
		}
		if holds == answer {
			return i, nil
		}
	}
	return len(items), nil
}

func (o *over) first(items []Value) (Value, error) {
	i, err := o.find(items, 0, true)
	if err != nil || i == len(items) {
		return Value{}, err
	}
	return items[i], nil
}

// gather is count and filter.
func (o *over) gather(items []Value) (Value, error) {
	keeps := o.expr.Name == "filter"
	count := 0
	o.passed = o.passed[:0]
	for from := 0; ; count++ {
		i, err := o.find(items, from, true)
		if err != nil {
			return Value{}, err
		}
		if i == len(items) {
			break
		}
		if keeps {
			o.passed = append(o.passed, items[i])
		}
		from = i + 1
	}
	if !keeps {
		return Int(int64(count)), nil
	}
	if o.filtered.kind == KindNone || !slices.Equal(o.passed, o.filtered.ref.items) {
		o.filtered = List(slices.Clone(o.passed)...)
	}
	return o.filtered, nil
}

func notAList(v Value) error {
	if v.kind == KindRecord {
		return fmt.Errorf("%s is not a list; keys() makes one", v.describe())
	}
	return fmt.Errorf("%s is not a list", v.describe())
}
