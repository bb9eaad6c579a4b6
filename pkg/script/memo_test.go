package script_test

import (
	"math/rand/v2"
	"testing"

	"github.com/btexec/btexec/pkg/script"
)

// A program that has run before must answer as a new one does, whatever has happened to its Vars.
func TestAConditionFollowsItsVars(t *testing.T) {
	values := []script.Value{
		{}, script.Int(0), script.Int(1), script.Float(1), script.Float(2.5), script.String("a"), script.Literal("1"),
		script.List(script.Int(1)), script.List(script.Int(0), script.Int(2)),
	}
	random := rand.New(rand.NewPCG(1, 2))
	for _, text := range []string{"a", "a < b", "a == 'a' || !b", "any(x in a, x > b)", "has(a) && len(a[0:2]) > 1", "(a := a + 1) > 2"} {
		vars, twins := script.Vars{}, script.Vars{}
		old, err := script.Compile(text, vars)
		if err != nil {
			t.Fatal(err)
		}
		var lent script.Value
		for range 500 {
			v := vars.Var([]string{"a", "b", "unread"}[random.IntN(3)])
			v.Set(values[random.IntN(len(values))])
			if v == vars["a"] && random.IntN(2) == 0 {
				lent = lent.Refill(1+random.IntN(2), func(numbers []script.Value) {
					for i := range numbers {
						numbers[i] = script.Int(random.Int64N(3))
					}
				})
				v.Set(lent)
			}
			for name, v := range vars {
				twins.Var(name).Set(v.Get())
			}
			fresh, _ := script.Compile(text, twins)
			want, wantErr := fresh.Test()
			if got, err := old.Test(); got != want || (err == nil) != (wantErr == nil) {
				t.Fatalf("%s with a = %v, b = %v: got %v, %v; want %v, %v", text, vars["a"].Get(), vars.Var("b").Get(), got, err, want, wantErr)
			}
		}
	}
}
