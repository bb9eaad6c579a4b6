package script

import (
	"fmt"
	"math"
)

var builtins = map[string]*Func{
	// The binder turns these two into instructions.
	"len": {MinArgs: 1, MaxArgs: 1},
	"has": {MinArgs: 1, MaxArgs: 1},

	"abs":      ofOne("abs", math.Abs),
	"sqrt":     ofOne("sqrt", math.Sqrt),
	"floor":    ofOne("floor", math.Floor),
	"ceil":     ofOne("ceil", math.Ceil),
	"round":    ofOne("round", math.Round),
	"sin":      ofOne("sin", math.Sin),
	"cos":      ofOne("cos", math.Cos),
	"radians":  ofOne("radians", func(x float64) float64 { return x * math.Pi / 180 }),
	"degrees":  ofOne("degrees", func(x float64) float64 { return x * 180 / math.Pi }),
	"isfinite": testOfNumber("isfinite", func(x float64) bool { return !math.IsNaN(x) && !math.IsInf(x, 0) }),
	"isnan":    testOfNumber("isnan", math.IsNaN),
	"atan2":    fold("atan2", 2, 2, math.Atan2),
	"pow":      fold("pow", 2, 2, math.Pow),
	"mod":      fold("mod", 2, 2, math.Mod),
	"hypot":    fold("hypot", 2, 3, math.Hypot),
	"min":      extreme("min", math.Min),
	"max":      extreme("max", math.Max),
}

func ofOne(name string, f func(float64) float64) *Func {
	return &Func{MinArgs: 1, MaxArgs: 1, Call: func(args []Value) (Value, error) {
		if !args[0].IsNumber() {
			return Value{}, notNumber(name, args[0])
		}
		return Float(f(args[0].Float())), nil
	}}
}

func testOfNumber(name string, test func(float64) bool) *Func {
	f := ofOne(name, func(x float64) float64 { return truthNumber(test(x)) })
	f.takesNaN = true
	return f
}

// extreme returns min or max. In a list they pass over NaN, which is how a scan marks a beam that
// measured nothing. Among separate arguments they do not, or a clamp would hide it.
func extreme(name string, pick func(x, y float64) float64) *Func {
	f := fold(name, 1, 64, pick)
	ofArguments := f.Call
	sign := pick(-1, 1)
	f.Call = func(args []Value) (Value, error) {
		if len(args) > 1 || args[0].kind != KindList {
			return ofArguments(args)
		}
		items := args[0].Items()
		if len(items) == 0 {
			return Value{}, nanError(name + ": the list is empty")
		}
		best := math.NaN()
		for i := range items {
			x, ok := items[i].number()
			if !ok {
				return Value{}, notNumber(name, items[i])
			}
			if sign*x > sign*best || math.IsNaN(best) {
				best = x
			}
		}
		return Float(best), nil
	}
	return f
}

// fold returns a function that combines its arguments from the left.
func fold(name string, minArgs, maxArgs int, f func(x, y float64) float64) *Func {
	return &Func{MinArgs: minArgs, MaxArgs: maxArgs, Call: func(args []Value) (Value, error) {
		result := args[0].Float()
		for i, arg := range args {
			if !arg.IsNumber() {
				return Value{}, notNumber(name, arg)
			} else if i > 0 {
				result = f(result, arg.Float())
			}
		}
		return Float(result), nil
	}}
}

func notNumber(function string, v Value) error {
	return fmt.Errorf("%s: %s is not a number", function, v.describe())
}
