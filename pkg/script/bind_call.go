package script

import (
	"fmt"
	"maps"
	"slices"

	"github.com/btexec/btexec/internal/lang/syntax"
	"github.com/btexec/btexec/pkg/source"
)

type callable = func(args []Value) (Value, error)

// literalOf binds a list or record. One of constants is made once.
func (b *binder) literalOf(e *syntax.Expr, build callable) operand {
	items := make([]Value, len(e.Args))
	for i, arg := range e.Args {
		item, ok := constant(arg)
		if !ok {
			return b.invoke(e, &Func{Call: build, takesNaN: true, builds: true, quick: true}, e.Args)
		}
		items[i] = item
	}
	value, _ := build(items) // a script is too short to pass a limit with constants
	return operand{&value, e.Text}
}

func (b *binder) call(e *syntax.Expr) operand {
	f := b.scope.Func(e.Name)
	own := f != nil
	if own {
		b.program.memo.unfit = true
	} else {
		f = builtins[e.Name]
	}
	switch {
	case f == nil && slices.Contains(syntax.OverFunctions, e.Name):
		b.fail(fmt.Errorf("%.80s: write %s(item in list, test)", e.Text, e.Name))
	case f == nil:
		known := append(slices.Sorted(maps.Keys(builtins)), syntax.OverFunctions...)
		b.fail(fmt.Errorf("unknown function %q%s", e.Name, source.Suggest(e.Name, known)))
	case len(e.Args) < f.MinArgs || len(e.Args) > f.MaxArgs:
		b.fail(fmt.Errorf("%.80s: %s", e.Text, f.arity(e.Name)))
	case !own && e.Name == "len":
		return b.selection(e.Args[0], theLength)
	case !own && e.Name == "has":
		return b.unary(opHas, e.Text, new(Value), b.selection(e.Args[0], noneIfMissing))
	default:
		return b.invoke(e, f, e.Args)
	}
	return operand{new(Value), e.Text}
}

func (b *binder) invoke(e *syntax.Expr, f *Func, arguments []*syntax.Expr) operand {
	args := make([]Value, len(arguments))
	for i, arg := range arguments {
		if arg.Kind != syntax.Absent {
			b.move(&args[i], b.expr(arg))
		}
	}
	call := f.Call
	if !f.quick {
		call = b.program.charging(call)
	}
	if f.builds {
		build := call
		call = remembering(func(args []Value) (Value, error) {
			value, err := build(args)
			return value, inExpression(e, err)
		})
	}
	if b.program.strict && !f.takesNaN {
		call = refusingNaN(e, call)
	}
	return b.emitCall(e, call, args)
}

func (b *binder) emitCall(e *syntax.Expr, call callable, args []Value) operand {
	result := b.unary(opCall, e.Text, new(Value), operand{new(Int(0)), e.Text})
	b.lastSite().call = func() (Value, error) { return call(args) }
	return result
}

// remembering returns a function that gives its last result again when it gets the very same
// arguments, so that a script which changes nothing allocates nothing.
func remembering(call callable) callable {
	var lastArgs []Value
	var last Value
	return func(args []Value) (Value, error) {
		if last.kind != KindNone && slices.Equal(args, lastArgs) {
			return last, nil
		}
		value, err := call(args)
		if err != nil {
			return Value{}, err
		}
		lastArgs, last = append(lastArgs[:0], args...), value
		return value, nil
	}
}

// inExpression says where an error is, if there is one.
func inExpression(e *syntax.Expr, err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("%.80s: %w", e.Text, err)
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
