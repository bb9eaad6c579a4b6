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
	"isfinite": ofOne("isfinite", func(x float64) float64 { return truthNumber(!math.IsNaN(x) && !math.IsInf(x, 0)) }),
	"atan2":    fold("atan2", 2, 2, math.Atan2),
	"pow":      fold("pow", 2, 2, math.Pow),
	"mod":      fold("mod", 2, 2, math.Mod),
	"hypot":    fold("hypot", 2, 3, math.Hypot),
	"min":      fold("min", 1, 64, math.Min),
	"max":      fold("max", 1, 64, math.Max),
}

func ofOne(name string, f func(float64) float64) *Func {
	return &Func{MinArgs: 1, MaxArgs: 1, Call: func(args []Value) (Value, error) {
		if !args[0].IsNumber() {
			return Value{}, notNumber(name, args[0])
		}
		return Float(f(args[0].Float())), nil
	}}
}

// fold returns a function that combines its arguments from the left, or the items of a lone list.
func fold(name string, minArgs, maxArgs int, f func(x, y float64) float64) *Func {
	return &Func{MinArgs: minArgs, MaxArgs: maxArgs, Call: func(args []Value) (Value, error) {
		if len(args) == 1 && args[0].kind == KindList {
			if args = args[0].Items(); len(args) == 0 {
				return Value{}, fmt.Errorf("%s: the list is empty", name)
			}
		}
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
