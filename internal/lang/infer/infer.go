// Package infer works out what an expression can give without running it, and so finds a misspelt
// field or a missing key before the robot does.
//
// It has no language of types. What a name can hold is a Set of example values: a sample message
// for a message, and the very values for a literal or a data file. Whatever it cannot tell is
// Anything, about which it says nothing.
package infer

import (
	"slices"

	"github.com/btexec/btexec/internal/lang/constants"
	"github.com/btexec/btexec/internal/lang/syntax"
	"github.com/btexec/btexec/pkg/script"
)

// Origin says how much of a Guess can be trusted.
type Origin uint8

// The origins of a value.
const (
	Sample  Origin = iota // only its kind and its fields count; the items of a list are alternatives
	Written               // it is in the tree or a declaration
	Given                 // it is in a data file or a parameter
)

// A Guess is one value that an expression can give.
type Guess struct {
	Value  script.Value
	Origin Origin
}

// A Set is all that an expression can give.
type Set []Guess

// Anything is the Set about which nothing is known. Every empty Set means the same.
var Anything Set

// Of returns the Set of some values, or Anything if one of them is none.
func Of(origin Origin, values ...script.Value) Set {
	set := make(Set, len(values))
	for i, v := range values {
		if v.Kind() == script.KindNone {
			return Anything
		}
		set[i] = Guess{Value: v, Origin: origin}
	}
	return set
}

// Union returns what any of the sets can give.
func Union(sets ...Set) Set {
	if slices.ContainsFunc(sets, func(s Set) bool { return len(s) == 0 }) {
		return Anything
	}
	if len(sets) == 1 {
		return sets[0]
	}
	return slices.Compact(slices.Concat(sets...))
}

// Values returns the value of each guess.
func (s Set) Values() []script.Value {
	var values []script.Value
	for _, g := range s {
		values = append(values, g.Value)
	}
	return values
}

func (s Set) every(test func(script.Value) bool) bool {
	return len(s) > 0 && !slices.ContainsFunc(s, func(g Guess) bool { return !test(g.Value) })
}

// Likelihood says when a Fault shows.
type Likelihood uint8

// The likelihoods of a fault.
const (
	Possibly      Likelihood = iota // for some of the values
	OnGivenValues                   // for some value in a data file, and no test in the expression avoids it
	Always                          // whenever the faulty part is evaluated
)

// A Fault is an error that evaluating an expression would give.
type Fault struct {
	Text       string
	Likelihood Likelihood
}

// An Evaluator finds the Sets of the expressions in one scope.
type Evaluator struct {
	*Shared
	Name      func(name string) Set
	Function  func(name string) (result Set, defined bool) // those of the scope's own; may be nil
	Report    func(Fault)                                  // may be nil
	Constants *constants.Set

	items   []namedItem
	guarded int // how many conditions are round the part that is being evaluated
}

type namedItem struct {
	name string
	set  Set
}

// Shared is what all the Evaluators of one tree have in common.
type Shared struct {
	tested map[string]bool // see NoteTests
	spent  int
}

// budget bounds the work on one tree, so that checking takes about linear time whatever the data.
const budget = 5_000_000

// Afford counts work, and reports whether it may be done. Small amounts always may.
func (s *Shared) Afford(work int) bool {
	const small = 16
	if work > small && s.spent+work > budget {
		return false
	}
	s.spent += work
	return true
}

// AffordVisit is Afford for going through all of a value. A list may hold another many times over,
// so the count stops at what is left of the budget.
func (s *Shared) AffordVisit(v script.Value) bool {
	const small = 64
	most := max(budget-s.spent, small)
	left := most
	countDown(v, &left)
	s.spent += most - left
	return left > 0
}

func countDown(v script.Value, left *int) {
	*left--
	for _, item := range v.Items() {
		if *left <= 0 {
			return
		}
		countDown(item, left)
	}
}

// Expr returns what an expression can give.
func (v *Evaluator) Expr(e *syntax.Expr) Set {
	switch e.Kind {
	case syntax.Int:
		return Of(Written, script.Int(e.Int))
	case syntax.Float:
		return Of(Written, script.Float(e.Float))
	case syntax.String, syntax.Unsigned:
		return Of(Written, script.String(e.Name))
	case syntax.Name:
		return v.name(e.Name)
	case syntax.Field, syntax.Index:
		return v.selection(e)
	case syntax.List, syntax.Record:
		return v.container(e)
	case syntax.Over:
		return v.over(e)
	case syntax.Assign:
		return v.assignment(e)
	}
	args := make([]Set, len(e.Args))
	for i, arg := range e.Args {
		if i > 0 && (e.Kind == syntax.Choice || e.Name == "&&" || e.Name == "||") {
			args[i] = v.guardedExpr(arg)
		} else {
			args[i] = v.Expr(arg)
		}
	}
	return v.operation(e, args)
}

func (v *Evaluator) guardedExpr(e *syntax.Expr) Set {
	v.guarded++
	defer func() { v.guarded-- }()
	return v.Expr(e)
}

func (v *Evaluator) name(name string) Set {
	for _, item := range slices.Backward(v.items) {
		if item.name == name {
			return item.set
		}
	}
	return v.Name(name)
}

func (v *Evaluator) operation(e *syntax.Expr, args []Set) Set {
	switch e.Kind {
	case syntax.Absent:
		return Anything
	case syntax.Slice:
		return v.listOf(v.Items(args[0]))
	case syntax.Call:
		return v.call(e.Name, args)
	case syntax.Choice:
		return v.union(args[1], args[2])
	case syntax.Chain:
		for i, operator := range e.Words {
			if operator != "in" && operator != "==" && operator != "!=" {
				v.needScalar(e.Args[i], args[i])
				v.needScalar(e.Args[i+1], args[i+1])
			}
		}
		return aFloat
	}
	if e.Name == "+" {
		return v.sum(args[0], args[1])
	}
	for i, arg := range e.Args {
		v.needScalar(arg, args[i])
	}
	if e.Name == ".." {
		return aText
	}
	return aFloat
}

func (v *Evaluator) union(a, b Set) Set {
	if !v.Afford(len(a) + len(b)) {
		return Anything
	}
	return Union(a, b)
}

func isList(v script.Value) bool { return v.Kind() == script.KindList }

func (v *Evaluator) sum(a, b Set) Set {
	isPlainNumber := func(v script.Value) bool {
		_, isLiteral := v.Spelling()
		return v.IsNumber() && !isLiteral
	}
	switch {
	case !v.Afford(len(a) + len(b)):
		return Anything
	case a.every(isPlainNumber) || b.every(isPlainNumber):
		return aFloat
	case a.every(isList) && b.every(isList):
		return v.listOf(v.union(v.Items(a), v.Items(b)))
	}
	return Anything
}

func (v *Evaluator) needScalar(e *syntax.Expr, set Set) {
	if v.Afford(len(set)) && set.every(func(v script.Value) bool { return v.Kind() >= script.KindList }) {
		v.report(Always, "%.80s is %s, where a single value is needed", e.Text, Describe(set[0]))
	}
}

func (v *Evaluator) call(name string, args []Set) Set {
	if v.Function != nil {
		if result, defined := v.Function(name); defined {
			return result
		}
	}
	switch name {
	case "str":
		return aText
	case "len", "int":
		return anInt
	case "keys":
		return v.keys(args)
	}
	return aFloat
}

func (v *Evaluator) keys(args []Set) Set {
	if len(args) != 1 || len(args[0]) != 1 || args[0][0].Value.Shape() == nil {
		return Of(Sample, script.List(sampleText))
	}
	table := args[0][0]
	if !v.Afford(len(table.Value.Items())) {
		return Anything
	}
	var keys []script.Value
	for _, key := range table.Value.Shape().Fields {
		keys = append(keys, script.LiteralText(key))
	}
	return Of(table.Origin, script.List(keys...))
}

// container is exact if all that it holds is.
func (v *Evaluator) container(e *syntax.Expr) Set {
	origin, values := Written, make([]script.Value, len(e.Args))
	for i, arg := range e.Args {
		set := v.Expr(arg)
		if len(set) == 1 {
			values[i] = set[0].Value
		}
		if len(set) != 1 || set[0].Origin == Sample {
			origin = Sample
		}
	}
	if e.Kind == syntax.List {
		return Of(origin, script.List(values...))
	}
	return Of(origin, script.Record(&script.Shape{Fields: e.Words}, values...))
}

// Items returns what the items of the lists in a Set can be.
func (s *Shared) Items(lists Set) Set {
	var items Set
	for _, list := range lists {
		if !isList(list.Value) || !s.Afford(1+len(list.Value.Items())) {
			return Anything
		}
		more := Of(list.Origin, list.Value.Items()...)
		if more == nil || list.Origin == Sample && len(more) == 0 {
			return Anything
		}
		items = append(items, more...)
	}
	return slices.Compact(items)
}

// listOf returns a list that has some of the items, in any order.
func (v *Evaluator) listOf(items Set) Set { return Of(Sample, script.List(items.Values()...)) }

func (v *Evaluator) over(e *syntax.Expr) Set {
	items := v.Items(v.Expr(e.Args[0]))
	v.items = append(v.items, namedItem{e.Words[0], items})
	v.guardedExpr(e.Args[1])
	v.items = v.items[:len(v.items)-1]
	switch e.Name {
	case "filter":
		return v.listOf(items)
	case "first":
		return Blur(items)
	case "count":
		return anInt
	}
	return aFloat
}

// assignment returns the value that is stored.
func (v *Evaluator) assignment(e *syntax.Expr) Set {
	place, value := e.Args[0], v.Expr(e.Args[1])
	switch {
	case e.Name == "+=":
		return v.sum(v.Expr(place), value)
	case !place.IsSelection():
	case e.Name == ":=":
		v.Expr(place.Args[0]) // the last key may be new
	default:
		v.Expr(place)
	}
	if e.Name != ":=" && e.Name != "=" {
		return aFloat
	}
	return value
}

// Blur returns a Set whose values are only samples.
func Blur(set Set) Set { return Of(Sample, set.Values()...) }
