package script_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/btexec/btexec/pkg/script"
	"github.com/btexec/btexec/pkg/source"
)

func init() {
	for text, want := range dataValues {
		values[text] = want
	}
	for text, want := range dataFaults {
		faults[text] = want
	}
}

var dataValues = map[string]string{
	"{x: 1, 'a b': [i, [f]], 7: {},}": `{"x":1,"a b":[3,[1.5]],"7":{}}`, "{x: i ? 1 : 2}.x": "1",
	"p['y']": "2.0", "{go: 1}[s]": "1", "{3: 'c'}[i]": `"c"`, "{3: 'c'}[i * 1]": `"c"`, "'x' in p": "1.0", "s in p": "0.0",
	"keys(p)": `["x","y"]`, "len(p)": "2", "p == {y: 2, x: 1}": "1.0", "p == {x: 1}": "0.0", "[[1]] == [[1.0]]": "1.0",
	"has(p.z)": "0.0", "has(p.x)": "1.0", "has(missing.a[3])": "0.0", "has(path[5].x)": "0.0",

	"list + [s]": `[4,0.5,9,"go"]`, "list += list; len(list)": "6", "list[1:]": "[0.5,9]", "list[:-1]": "[4,0.5]",
	"list[2:1]": "[]", "list[-9:9]": "[4,0.5,9]", "list[i > 1 ? 2 : 0 :]": "[9]",
	"a := [1] + [2]; b := a + [3]; c := a + [4]; [a, b, c]": "[[1,2],[1,2,3],[1,2,4]]",

	"p.x = 5; [p.x, q.x]": "[5.0,1.0]", "path[-1].y += 1; path[1]": `{"x":5.0,"y":7.0}`, "list[0] += 1; list": "[5,0.5,9]",
	"list[0] = 0.5": "0.5", "t := {}; t[s] := 1; t[i] := 2; t.go = 'a'; t": `{"go":"a","3":2}`,

	"int(-2.7)": "-2", "int('12')": "12", "str(0.1)": `"0.1"`, "str(6 / 2)": `"3"`, "str([1, s])": `"[1,\"go\"]"`,

	"any(x in list, x > 8)": "1.0", "all(x in list, x > 1)": "0.0", "all(x in [], false)": "1.0", "count(x in list, x > i)": "2",
	"filter(p in path, p.x > 1)": `[{"x":5.0,"y":6.0}]`, "first(x in list, x < 1)": "0.5", "has(first(x in list, x < 0))": "0.0",
	"has(first(a in path, a.x < 0).y)": "0.0", "count(a in list, any(b in list, b > a))": "2", "any(i in list, i == 9) && i == 3": "1.0",

	"9007199254740993 == 9007199254740992": "0.0", "9007199254740993 > 9007199254740992.0": "1.0",
	"-9007199254740993 < -9007199254740992": "1.0", "9223372036854775807 > 9223372036854775806": "1.0",
	"9007199254740993 in [9007199254740992]": "0.0", "'9007199254740993' == 9007199254740992": "0.0",
	"'18446744073709551615' > 18446744073709551614": "1.0", "'18446744073709551615' > '9223372036854775808'": "1.0",
	"18446744073709551615 == 18446744073709551614": "0.0", "9223372036854775807 < 0x8000000000000000": "1.0",
}

var dataFaults = map[string]string{
	"{x}": "names an entry without braces", "{x: 1, x: 2}": `the field "x" is given twice`,
	"p[s]": `there is no key "go" among x, y`, "p.z = 1": "add one with :=", "list[3] := 1": "has no item 3", "i.x = 1": "3 has no fields",
	"missing.x := 1": "missing has no value", "list[1:] = 1": "can be assigned to", "list[0.5:]": "0.5 is not a whole number",
	"list + 1": "a list is not a number", "keys(list)": "a list has no keys", "int(1 / 0)": "out of range",
	"any(list)": "write any(item in list, test)", "any(x in p, true)": "keys() makes one", "all(x in list, i = x)": "cannot assign",
	"all(x in path, x.z)": "at item 0 of path", "first(x in list, false)": "has no value",

	strings.Repeat("list += list;", 30):                                       "limit of 1000000 items",
	strings.Repeat("list = [list, list];", 30):                                "limit of 10000000 values",
	strings.Repeat("p = {x: p};", 200):                                        "nested deeper than the limit of 100",
	strings.Repeat("any(x in list, ", 30) + "false" + strings.Repeat(")", 30): "limit of 20000000 steps",
}

func TestALiteralServesAsTextAndAsANumber(t *testing.T) {
	for text, want := range map[string]string{
		"copy := id; copy": "7", "copy := id; str(copy)": `"007"`, "id + 1": "8.0", "id += 1; str(id)": `"8"`, "'n' + id": `"n007"`,
		"'n' .. id": `"n7"`, "{'007': 1}[id]": "1", "{7: 1}[id]": "1", "id in ['007']": "1.0", "id == 'dock'": "0.0", "len(id)": "3",
		"three * 2": "6.0", "three + 1": "4.0", "three + three": `"33"`, "three += 1": "4.0", "abs(three)": "3.0", "three in [3]": "1.0",
		"no ? 1 : 2": "2", "!no && three > 2": "1.0", "no = true": "1.0",
	} {
		vars := script.Vars{}
		vars.Var("id").Set(script.Literal("007"))
		vars.Var("three").Set(script.LiteralText("3"))
		vars.Var("no").Set(script.Literal("false"))
		if got, err := evaluate(text, vars); err != nil || string(got.AppendJSON(nil)) != want {
			t.Errorf("%s = %s, %v; want %s", text, got.AppendJSON(nil), err, want)
		}
	}
}

func TestValuesFromFiles(t *testing.T) {
	node, err := source.ParseYAML("f.yaml", []byte("{a: [010, 08, 0x10, 1.10, '1', true, no], b: ~}"))
	if got := script.FromYAML(node); err != nil || got.String() != `{"a":[10,8,16,1.1,"1",1,"no"],"b":null}` || got.Get("a").Items()[3].String() != "1.10" {
		t.Errorf("got %v, %v", got, err)
	}
	for text, want := range map[string]string{
		"": "[]", "a; 1.5;": `["a",1.5]`, `json:["a;b",{"x":1}]`: `["a;b",{"x":1}]`, " [1, 2]": "[1,2]", "json:{}": "not a list", "json:[1": "not valid JSON",
	} {
		if got, err := script.ParseList(text); got.String() != want && !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("%q: got %v, %v; want %s", text, got, err, want)
		}
	}
}

// Lists and tables share storage as they grow, which must never show in an earlier one.
func TestGrowingAValueLeavesEveryOtherAsItWas(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	vars := script.Vars{}
	grow := mustCompile(t, "list += [n]; table[n] := n", vars)
	type version struct {
		list, table script.Value
		want        []int
	}
	versions := []version{{list: script.List(), table: script.Record(&script.Shape{})}}
	for n := range 400 {
		from := versions[max(0, len(versions)-1-random.IntN(8)/6*random.IntN(4))]
		vars["list"].Set(from.list)
		vars["table"].Set(from.table)
		vars["n"].Set(script.Int(int64(n)))
		if _, err := grow.Eval(); err != nil {
			t.Fatal(err)
		}
		versions = append(versions, version{vars["list"].Get(), vars["table"].Get(), append(slices.Clone(from.want), n)})
	}
	for _, v := range versions {
		for n := range 400 {
			at, got := slices.Index(v.want, n), v.table.Get(fmt.Sprint(n))
			if at < 0 && got.Kind() != script.KindNone || at >= 0 && (got != script.Int(int64(n)) || v.list.Items()[at] != got) {
				t.Fatalf("%d is %v in the version with %v", n, got, v.want)
			}
		}
	}
}

func TestUnchangedListsAndRecordsCostNoAllocation(t *testing.T) {
	vars := sample()
	vars.Var("scan").Set(script.List(slices.Repeat([]script.Value{script.Float(2)}, 1000)...))
	program := mustCompile(t, `t := {x: f, 3: [i, s]}; p.x = 1; both := list + path; name := str(f) .. i;
		all(r in scan, r > 1) && min(scan[10:50]) > 1 && len(filter(x in list, x > 1)) == 2 && s in t[i] &&
		!has(t.z) && !has(first(k in keys(t), k == 'z')) && count(r in scan, isnan(r)) == 0`, vars)
	if allocations := testing.AllocsPerRun(10, func() {
		if ok, err := program.Test(); !ok || err != nil {
			t.Fatal(ok, err)
		}
	}); allocations != 0 {
		t.Errorf("%v allocations, want 0", allocations)
	}
}

func BenchmarkAllOverAScan(b *testing.B) {
	vars := script.Vars{}
	vars.Var("scan").Set(script.List(slices.Repeat([]script.Value{script.Float(2)}, 1000)...))
	program := mustCompile(b, "all(r in scan, r > 1)", vars)
	for b.Loop() {
		if ok, err := program.Test(); !ok {
			b.Fatal(err)
		}
	}
}

func BenchmarkLookup(b *testing.B) {
	for _, size := range []int{10, 1000, 100_000} {
		vars := script.Vars{}
		vars.Var("table").Set(script.Record(&script.Shape{}))
		add := mustCompile(b, "key := 'k' .. len(table); table[key] := 1", vars)
		for range size {
			if _, err := add.Eval(); err != nil {
				b.Fatal(err)
			}
		}
		program := mustCompile(b, "table[key]", vars)
		b.Run(fmt.Sprint(size), func(b *testing.B) {
			for b.Loop() {
				if ok, err := program.Test(); !ok {
					b.Fatal(err)
				}
			}
		})
	}
}
