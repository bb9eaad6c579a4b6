package script

import (
	"slices"

	"github.com/btexec/btexec/internal/lang/syntax"
)

// wanted is what a script asks of a name and the selectors after it.
type wanted uint8

const (
	theValue      wanted = iota
	theLength            // for len
	noneIfMissing        // for has: a missing key or item gives none, and no error
)

// A namedItem is the s of any(s in list, test).
type namedItem struct {
	name  string
	value *Value
}

func (b *binder) resolve(path Path, write bool) (*Var, int) {
	v, used, err := b.scope.Resolve(path, write)
	if err != nil {
		b.fail(err)
		return new(Var), len(path)
	}
	b.program.memo.watch(v)
	return v, used
}

// selection binds a name or other value with the selectors after it.
// The scope is offered as many of the selectors as are constant.
func (b *binder) selection(e *syntax.Expr, want wanted) operand {
	base, selectors := e.Selectors()
	x := operand{b.item(base), base.Text}
	switch {
	case x.Value != nil:
	case base.Kind == syntax.Name:
		path := constantPath(base.Name, selectors)
		if want == theLength && len(path) > len(selectors) {
			path = append(path, Step{Len: true})
		}
		v, used := b.resolve(path, false)
		if used > len(selectors)+1 {
			return operand{&v.value, e.Text}
		}
		x.Value = &v.value
		if used > 1 {
			x.text = selectors[used-2].Text
		}
		selectors = selectors[used-1:]
	default:
		x = b.expr(base)
		if base.Kind == syntax.Over {
			b.lastSite().noneIfMissing = want == noneIfMissing
		}
	}
	for _, s := range selectors {
		x = b.selector(s, x)
		b.lastSite().noneIfMissing = want == noneIfMissing
	}
	if want == theLength {
		return b.unary(opLen, e.Text, new(Value), x)
	}
	return x
}

func (b *binder) lastSite() *site { return b.code[len(b.code)-1].site }

// item returns where the item is that e names, or nil if it names none.
func (b *binder) item(e *syntax.Expr) *Value {
	for _, item := range slices.Backward(b.items) {
		if e.Kind == syntax.Name && e.Name == item.name {
			return item.value
		}
	}
	return nil
}

func (b *binder) selector(s *syntax.Expr, x operand) operand {
	if s.Kind == syntax.Field {
		return b.emit(opField, s.Text, new(Value), x, operand{Value: new(String(s.Name))})
	}
	if s.Args[1].Writes {
		x = b.move(new(Value), x)
	}
	return b.emit(opIndex, s.Text, new(Value), x, b.expr(s.Args[1]))
}

func constantPath(name string, selectors []*syntax.Expr) Path {
	path := Path{{Field: name}}
	for _, s := range selectors {
		switch {
		case s.Kind == syntax.Field:
			path = append(path, Step{Field: s.Name})
		case s.Args[1].Kind == syntax.Int:
			path = append(path, Step{Index: int(s.Args[1].Int)})
		default:
			return path
		}
	}
	return path
}
