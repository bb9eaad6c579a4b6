package script_test

import (
	"errors"
	"math"
	"testing"

	"github.com/btexec/btexec/pkg/script"
)

func TestStrictPrograms(t *testing.T) {
	for text, want := range map[string]string{
		"nan < 1": "nan is NaN", "!(1 > nan)": "nan is NaN", "nan != 0": "nan is NaN", "!nan": "nan is NaN", "nan": "nan is NaN",
		"nan ? 1 : 0": "nan is NaN", "1 && nan": "nan is NaN", "nan in [1]": "nan is NaN", "'a' .. nan == ''": "nan is NaN",
		"0 / 0 < 1": "0 / 0 is NaN", "1/0 - 1/0": "1/0 - 1/0 is NaN", "sqrt(-1) > 0": "sqrt(-1) is NaN", "pow(nan, 0)": "nan is NaN",
		"min(nan, 1)": "nan is NaN", "min([nan, nan]) > 0": "min([nan, nan]) is NaN", "max([]) > 0": "max: the list is empty",
		"beams == beams": "part of beams is NaN", "7 in beams": "part of beams is NaN", "beams[nan]": "nan is NaN",

		"1 || nan": "", "!isfinite(nan)": "", "isnan(1 ? nan : 0)": "", "has(nan)": "", "min(beams) == 2 && max(beams) == 3": "",
		"3 in beams": "", "len(beams) == 4": "", "1/0 > 1e308": "", "1/0 >= 1/0": "",
		"!(0.07 * 100 > 7) && 0.29 * 100 >= 29 && 1.000000000000001 > 1": "",
	} {
		vars := script.Vars{}
		nan := script.Float(math.NaN())
		vars.Var("nan").Set(nan)
		vars.Var("beams").Set(script.List(nan, script.Float(3), nan, script.Float(2)))
		parsed, err := script.Parse(text)
		if err != nil {
			t.Fatal(err)
		}
		program, err := parsed.BindStrict(vars)
		if err != nil {
			t.Fatal(err)
		}
		holds, err := program.Test()
		if want == "" && !holds || want != "" && (!errors.Is(err, script.ErrNaN) || err.Error() != want) {
			t.Errorf("%s: got %v, %v; want %q", text, holds, err, want)
		}
	}
}
