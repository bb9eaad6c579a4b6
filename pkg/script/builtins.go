package script

import (
	"fmt"
	"math"
)

var builtins = map[string]*Func{
	// The binder turns these two into instructions.
	"len": {MinArgs: 1, MaxArgs: 1},
	"has": {MinArgs: 1, MaxArgs: 1},

	"keys": {MinArgs: 1, MaxArgs: 1, Call: keys, builds: true},
	"str":  {MinArgs: 1, MaxArgs: 1, Call: toText, builds: true},
	"int":  {MinArgs: 1, MaxArgs: 1, Call: truncate},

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
		x := args[0].asNumber()
		if !x.IsNumber() {
			return Value{}, notNumber(name, x)
		}
		return Float(f(x.Float())), nil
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
			item := items[i]
			if !item.IsNumber() {
				item = item.asNumber()
			}
			if !item.IsNumber() {
				return Value{}, notNumber(name, item)
			}
			x := item.Float()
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
		result := args[0].asNumber().Float()
		for i, arg := range args {
			arg = arg.asNumber()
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

func truncate(args []Value) (Value, error) {
	number, ok := args[0].toNumber()
	switch {
	case !ok:
		return Value{}, notNumber("int", args[0])
	case number.kind == KindFloat && !isWhole(math.Trunc(number.Float())):
		return Value{}, fmt.Errorf("int: %v is out of range", number)
	}
	return Int(number.Int()), nil
}

var errLongText = fmt.Errorf("the string is longer than the limit of %d MiB", maxString>>20)

func toText(args []Value) (Value, error) {
	if args[0].size() > maxString {
		return Value{}, errLongText
	}
	text := args[0].String()
	if len(text) > maxString {
		return Value{}, errLongText
	}
	return String(text), nil
}
