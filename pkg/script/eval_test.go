package script_test

import (
	"errors"
	"strings"
	"testing"

	"github.com/btexec/btexec/pkg/script"
)

// sample returns a scope with a value of each kind.
func sample() script.Vars {
	point := &script.Shape{Fields: []string{"x", "y"}}
	vars := script.Vars{}
	vars.Var("i").Set(script.Int(3))
	vars.Var("f").Set(script.Float(1.5))
	vars.Var("s").Set(script.String("go"))
	vars.Var("list").Set(script.List(script.Int(4), script.Float(0.5), script.Int(9)))
	vars.Var("p").Set(script.Record(point, script.Float(1), script.Float(2)))
	vars.Var("q").Set(script.Record(point, script.Float(1), script.Float(2)))
	vars.Var("path").Set(script.List(vars["p"].Get(), script.Record(point, script.Float(5), script.Float(6))))
	vars.Var("typed").Declare(func(text string) (script.Value, error) { return script.String(text).ToInt() })
	return vars
}

func evaluate(text string, scope script.Scope) (script.Value, error) {
	program, err := script.Compile(text, scope)
	if err != nil {
		return script.Value{}, err
	}
	return program.Eval()
}

// values maps scripts to their results as JSON, where 3 is an integer and 3.0 a float.
var values = map[string]string{
	"3": "3", "010": "10", "0x1F": "31", "0XfF": "255", "2.5e-1": "0.25", "1E3": "1000.0", "-3": "-3.0",
	"true": "1.0", "false": "0.0", "'a b'": `"a b"`, `"it's"`: `"it's"`, "''": `""`, "1e-9": "1e-09",

	"1 + 2 * 3": "7.0", "(1 + 2) * 3": "9.0", "7 / 2": "3.5", "8 - 3 - 2": "3.0", "--i": "3.0", "1/0": `"+Inf"`,
	"0x1e+1": "31.0", "6 & 3": "2.0", "1 | 2 ^ 3": "0.0", "1 | 6 & 2": "3.0", "2 == 6 & 2": "1.0", "~f": "-2.0",
	"!0": "1.0", "!-3": "0.0",

	"1 < i < 5": "1.0", "1 < i < 2": "0.0", "5 < i < missing": "0.0", "2 <= 2 == 2": "1.0", "i >= 3 > 3": "0.0",
	"0.1 + 0.2 == 0.3": "1.0", "0.1 + 0.2 <= 0.3": "0.0", "1 != 1.000001": "1.0", "1/0 == 1/0": "1.0",
	"0/0 < 1": "0.0", "0/0 >= 1": "0.0", "0/0 != 0/0": "1.0",
	"'a' < 'b'": "1.0", "'10' < '9'": "1.0", "'10' < 9": "0.0", "'true' == 1": "1.0", "'3 m' > 2": "1.0", "s != 'go'": "0.0",

	"true && f": "1.0", "0 || 0": "0.0", "1 || 0 && 0": "1.0", "i > 5 && missing": "0.0", "i < 5 || missing": "1.0",
	"false && (i = 1); i": "1", "true || (i = 0); i": "0", "!(i > 1 && i < 2 || i == 3)": "0.0",
	"i ? 1 : 2.0": "1", "-1 ? 'a' : 'b'": `"a"`, "0 ? 1 : 0 ? 2 : 3": "3", "s ? 1 : 2": "1", "1 ? s : missing": `"go"`,

	"s + '!'": `"go!"`, "s .. i": `"go3"`, "f..s": `"1.500000go"`, "1..'a'": `"1a"`, "s += 'ne'": `"gone"`,

	"x := 3": "3", "x := y := 2; x + y": "4.0", "x := 1 y := 2 x + y": "3.0", "x := i (i = 5) x": "3", "i += 1;;": "4",
	"i = 8 / 2": "4", "f = 2": "2.0", "i := 5.0": "5", "i *= 2; i -= 1; i /= 5": "1", "i = '2.5'": "2.5",
	"i + (i = 10)": "13.0", "i < (i = 10)": "1.0", "typed = 4": "4", "typed := '7'": "7", "@é := 1": "1",

	"p.x + p.y": "3.0", "list[0]": "4", "list[i - 1]": "9", "list[-1]": "9", "path[1].y": "6.0", "(p).x": "1.0",
	"p": `{"x":1.0,"y":2.0}`, "[1, -2, 'a',]": `[1,-2.0,"a"]`, "[i, f][1]": "1.5", "[]": "[]",
	"p == q": "1.0", "p == path[1]": "0.0", "list == [4.0, 0.5, 9]": "1.0", "list != []": "1.0",
	"i in [1, 3.0]": "1.0", "s in ['stop', 1]": "0.0", "q in path": "1.0", "'o' in s": "1.0",

	"len(list)": "3", "len(s + 'x')": "3", "has(i)": "1.0", "has(missing)": "0.0", "abs(-2)": "2.0",
	"min(3, f, 2)": "1.5", "max(list)": "9.0", "hypot(3, 4)": "5.0", "mod(7, 4)": "3.0", "isfinite(1/0)": "0.0",
	"round(degrees(atan2(1, 1)))": "45.0",
}

func TestValues(t *testing.T) {
	for text, want := range values {
		got, err := evaluate(text, sample())
		if err != nil || string(got.AppendJSON(nil)) != want {
			t.Errorf("%s = %s, %v; want %s", text, got.AppendJSON(nil), err, want)
		}
	}
}

var faults = map[string]string{
	"":            "the script is empty",
	"1 +":         `expected a value but the script ends at character 4 of "1 +"`,
	"(1":          `expected ")"`,
	"a ? 1":       `expected ":"`,
	".5":          `expected a value but found "."`,
	"3.":          `"3." is not a number`,
	"3x":          `"3x" is not a number`,
	"0x":          `"0x" is not a number`,
	"1e999":       `"1e999" is not a number`,
	"'abc":        "the string has no closing '",
	"é % 2":       "unexpected '%' at character 3",
	"1 + i = 1":   "only a name, or a field or item of one, can be assigned to",
	"p.":          "expected a field name",
	"sqr(4)":      `unknown function "sqr"; did you mean "sqrt"?`,
	"abs(1, 2)":   "abs takes 1 argument",
	"hypot(1)":    "hypot takes 2 to 3 arguments",
	"missing":     "missing has no value",
	"missing; 1":  "missing has no value",
	"1 + missing": "missing has no value",
	"x = 1":       "x has no value yet; create it with :=",
	"x += 1":      "x has no value",
	"i /= 2":      "i keeps its type: 1.5 is not a whole number",
	"s = 1":       "s keeps its type: 1 is not a string",
	"f = 'a'":     `f keeps its type: "a" is not a number`,
	"typed = 'a'": `"a" is not a whole number`,
	"s * 2":       `s * 2: "go" is not a number`,
	"1 + s":       `"go" is not a number`,
	"1 .. 2":      "cannot join 1 and 2",
	"f & 1":       "it needs whole numbers",
	"~1e300":      "out of range",
	"i && 1":      "i is 3, which is neither true nor false",
	"s || 1":      "neither true nor false",
	"s < 1":       `cannot compare "go" with 1`,
	"p < q":       "cannot compare a record with a record",
	"p.z":         `there is no field "z"`,
	"i.x":         "3 has no fields",
	"list[3]":     "a list of 3 has no item 3",
	"list[0/0]":   "has no item NaN",
	"s[0]":        "is not a list",
	"len(i)":      "3 has no length",
	"1 in 2":      "cannot look for 1 in 2",
	"min([])":     "the list is empty",
	"abs(s)":      `abs: "go" is not a number`,

	strings.Repeat("s += s;", 25):                                   "longer than the limit of 1 MiB",
	strings.Repeat("(", 60_000) + "1" + strings.Repeat(")", 60_000): "nested deeper than the limit of 256",
	strings.Repeat("-", 60_000) + "1":                               "nested deeper than the limit of 256",
	strings.Repeat("1+", 70_000) + "1":                              "longer than the limit of 128 KiB",
}

func TestFaults(t *testing.T) {
	for text, want := range faults {
		if got, err := evaluate(text, sample()); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.40s = %v, %v; want an error with %q", text, got, err, want)
		}
	}
}

func TestLongScriptsWithinTheLimits(t *testing.T) {
	for text, want := range map[string]float64{
		strings.Repeat("1+", 60_000) + "1":                        60_001,
		strings.Repeat("1<=", 40_000) + "1":                       1,
		strings.Repeat("1&&", 40_000) + "1":                       1,
		strings.Repeat("(", 250) + "7" + strings.Repeat(")", 250): 7,
	} {
		if got, err := evaluate(text, sample()); err != nil || got.Float() != want {
			t.Errorf("%.20s... = %v, %v; want %v", text, got, err, want)
		}
	}
}

func TestTest(t *testing.T) {
	for text, want := range map[string]string{
		"1": "true", "0": "false", "f": "true", "-0.0": "false", "i > 2": "true",
		"2": "error", "-1": "error", "s": "error", "0/0": "error", "missing": "error",
	} {
		got := "false"
		if ok, err := mustCompile(t, text, sample()).Test(); err != nil {
			got = "error"
		} else if ok {
			got = "true"
		}
		if got != want {
			t.Errorf("%s is %s, want %s", text, got, want)
		}
	}
}

func mustCompile(t testing.TB, text string, scope script.Scope) *script.Program {
	t.Helper()
	program, err := script.Compile(text, scope)
	if err != nil {
		t.Fatal(err)
	}
	return program
}

func TestAProgramFollowsTheKindsOfItsVars(t *testing.T) {
	vars := script.Vars{}
	program := mustCompile(t, "a + a", vars)
	if _, err := program.Eval(); !errors.Is(err, script.ErrNoValue) {
		t.Errorf("got %v, want ErrNoValue", err)
	}
	for _, step := range [][2]script.Value{
		{script.String("a"), script.String("aa")}, {script.Int(2), script.Float(4)}, {script.String("b"), script.String("bb")},
	} {
		vars["a"].Set(step[0])
		if got, err := program.Eval(); err != nil || !got.Equal(step[1]) {
			t.Errorf("got %v, %v; want %v", got, err, step[1])
		}
	}
}

func TestEveryAssignmentCountsAsAWrite(t *testing.T) {
	vars := script.Vars{}
	if _, err := evaluate("x := 1; x = 1; x += 0; x == 1", vars); err != nil || vars["x"].Writes() != 3 {
		t.Errorf("%d writes, %v; want 3", vars["x"].Writes(), err)
	}
}

func TestEvaluatingDoesNotAllocate(t *testing.T) {
	program := mustCompile(t, `i += 1; name := s .. '_1'; mode := i > 9 ? 'far' : 'near';
		hypot(p.x, path[1].y) > min(list) && i in [1, 2] || s == 'go' && '2.5' > f && len(list) == 3`, sample())
	if allocations := testing.AllocsPerRun(100, func() {
		if ok, err := program.Test(); !ok || err != nil {
			t.Fatal(ok, err)
		}
	}); allocations != 0 {
		t.Errorf("%v allocations, want 0", allocations)
	}
}

// FuzzScript looks for panics, and for a script whose two bindings disagree.
func FuzzScript(f *testing.F) {
	for _, texts := range []map[string]string{values, faults} {
		for text := range texts {
			f.Add(text[:min(len(text), 200)])
		}
	}
	f.Fuzz(func(t *testing.T, text string) {
		parsed, err := script.Parse(text)
		if err != nil {
			return
		}
		var results [2]script.Value
		for i := range results {
			program, err := parsed.Bind(sample())
			if err != nil {
				return
			}
			if results[i], err = program.Eval(); err == nil && results[i].Kind() == script.KindNone {
				t.Fatal("no value and no error")
			}
			_, _ = program.Test() // a second run sees what the first left behind
		}
		if !results[0].Equal(results[1]) {
			t.Fatalf("%v, then %v", results[0], results[1])
		}
	})
}

func BenchmarkGuard(b *testing.B) {
	program := mustCompile(b, "f * 2 + 1 < i * 4 && 0 < f < 5", sample())
	for b.Loop() {
		if ok, err := program.Test(); !ok {
			b.Fatal(err)
		}
	}
}
