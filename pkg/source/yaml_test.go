package source_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"go.yaml.in/yaml/v3"

	"github.com/btexec/btexec/pkg/source"
)

func TestParseYAMLResolvesAliasesAndMergeKeys(t *testing.T) {
	top, err := source.ParseYAML("f.yaml", []byte(`---
base: &base {a: 1, b: 2}
more: &more {b: 3, c: 4}
copy: *base
both:
  <<: [*base, *more]
  a: 5
---
`))
	if err != nil {
		t.Fatal(err)
	}
	w := source.Walker{File: "f.yaml"}
	got := map[string]int{}
	for name, mapping := range w.Entries(top) {
		for key, value := range w.Entries(mapping) {
			got[name.Value+"."+key.Value] = w.Int(value)
		}
	}
	want := map[string]int{
		"base.a": 1, "base.b": 2, "more.b": 3, "more.c": 4, "copy.a": 1, "copy.b": 2, "both.a": 5, "both.b": 2, "both.c": 4,
	}
	if diff := cmp.Diff(want, got); diff != "" || w.Err() != nil {
		t.Error(diff, w.Err())
	}
}

func TestParseYAMLErrors(t *testing.T) {
	bomb := "a0: &a0 [x, x]\n"
	for i := 1; i < 60; i++ {
		bomb += fmt.Sprintf("a%d: &a%d [*a%d, *a%d]\n", i, i, i-1, i-1)
	}
	for text, want := range map[string]string{
		"a: 1\nb: 2\na: 3":   `f.yaml:3: key "a" is already given on line 1`,
		"a:\n\tb: 1":         "f.yaml:2: not valid YAML: found character that cannot start any token; line 2 is indented with a tab",
		"```yaml\na: 1\n```": "f.yaml:1: not valid YAML: found character that cannot start any token; line 1 is a Markdown fence",
		"a: 1\nb: @x":        "f.yaml:2: not valid YAML: found character that cannot start any token; line 2 needs quotes",
		"a: 1\nb: x ? 1 : 2": "f.yaml:2: not valid YAML: mapping values are not allowed in this context; line 2 needs quotes",
		"a:\n- [" + strings.Repeat("1,", 300_000):                                         "f.yaml:2: the file has more than the limit of 250000",
		"a: &a " + strings.Repeat("x", 1<<20) + "\nb: [" + strings.Repeat("*a,", 2) + "]": "f.yaml:2: with aliases expanded, the file is past the limit",
		"a: 1\nb: !msg.data": "f.yaml:2: YAML reads !msg.data as a tag; put quotes",
		"a: 1\n---\nb: 2":    "f.yaml:2: a second YAML document",
		"a: &a [*a]":         "f.yaml:1: alias *a is used inside its own anchor",
		"a:\u00a01\nb: 2":    "f.yaml:2: not valid YAML: mapping values are not allowed in this context; line 1 has a no-break space",
		"a: {{x}}":           "f.yaml:1: a key must be a name",
		"a: {<<: 3}":         "f.yaml:1: expected `key: value` pairs, found a single value",
		bomb:                 "f.yaml:18: with aliases expanded, the file is past the limit",

		strings.Repeat("[", 200) + strings.Repeat("]", 200): "f.yaml:1: with aliases expanded, the file is past the limit",
	} {
		if _, err := source.ParseYAML("f.yaml", []byte(text)); err == nil || !strings.HasPrefix(err.Error(), want) {
			t.Errorf("%.40q: got %v, want %s", text, err, want)
		}
	}
}

func TestWalkerGathersEveryFault(t *testing.T) {
	top, err := source.ParseYAML("f.yaml", []byte("topci: a\nzzzzzz: 1\ndepth: 1.5\nlatched: maybe\nage: soon\ntype: {x}\nmode: c\nrate: fast"))
	if err != nil {
		t.Fatal(err)
	}
	w := source.Walker{File: "f.yaml"}
	f := w.Fields(top, "topic", "depth", "latched", "age", "type", "mode", "rate")
	w.Text(f["topic"])
	w.Int(f["depth"])
	w.Bool(f["latched"])
	w.Duration(f["age"])
	w.Text(f["type"])
	w.Choice(f["mode"], "a", "b")
	w.Float(f["rate"])
	want := `f.yaml:1: unknown key "topci"; did you mean "topic"?
f.yaml:2: unknown key "zzzzzz"; expected one of topic, depth, latched, age, type, mode, rate
f.yaml:3: "1.5" is not a whole number
f.yaml:4: "maybe" is not true or false
f.yaml:5: "soon" is not a duration; write seconds, such as 0.5, or add a unit: 500ms, 3s, 2m, 1h
f.yaml:6: expected a single value, found ` + "`key: value`" + ` pairs; put quotes around a value that starts with { or [
f.yaml:7: "c" is not one of a, b
f.yaml:8: "fast" is not a number`
	if diff := cmp.Diff(want, w.Err().Error()); diff != "" {
		t.Error(diff)
	}
}

func TestParseDuration(t *testing.T) {
	for text, want := range map[string]time.Duration{
		"0": 0, "0.5": 500 * time.Millisecond, "1e-3": time.Millisecond, "500ms": 500 * time.Millisecond,
		"500 ms": 500 * time.Millisecond, "3 s": 3 * time.Second, "3 sec": 3 * time.Second, "2min": 2 * time.Minute,
		"1h30m": 90 * time.Minute,
	} {
		if got, err := source.ParseDuration(text); got != want || err != nil {
			t.Errorf("%q: got %v, %v; want %v", text, got, err, want)
		}
	}
	for _, text := range []string{"", "-1", "-1s", "NaN", "inf", "1e30", "0,5", "1 5s", "s"} {
		if got, err := source.ParseDuration(text); err == nil {
			t.Errorf("%q was read as %v", text, got)
		}
	}
}

func FuzzParseYAML(f *testing.F) {
	f.Add("a: &a {b: [1, 2]}\nc:\n  <<: *a\n  d: *a\n")
	f.Add("- &x a\n- *x\n- {*x : 1}\n")
	f.Fuzz(func(t *testing.T, text string) {
		top, err := source.ParseYAML("f.yaml", []byte(text))
		if err != nil {
			if !strings.HasPrefix(err.Error(), "f.yaml:") {
				t.Fatalf("an error with no place: %v", err)
			}
			return
		}
		for todo := []*yaml.Node{top}; len(todo) > 0; todo = append(todo[1:], todo[0].Content...) {
			if todo[0].Kind == yaml.AliasNode {
				t.Fatal("an alias is left")
			}
		}
	})
}

func TestTextThatYAMLWouldSwallowIsRefused(t *testing.T) {
	for value, want := range map[string]string{
		"! msg.data": "reads ! as a tag", "! (a && b)": "reads ! as a tag", "!": "reads ! as a tag", "! 'x'": "reads ! as a tag",
		"{é: ! x}": "reads ! as a tag", "[a, ! b]": "reads ! as a tag", "! {x}": "reads ! as a tag", "&a ! x\nc: *a": "reads ! as a tag",
		"!!msg.data": "reads !!msg.data as a tag", "!(a) + b": "reads !(a) as a tag",
		"&R and D": "reads &R as an anchor", "&x": "reads &x as an anchor", "&& x": "needs quotes", "*star": "reads *star as an alias",
		"#ff0000": "reads #ff0000 as a comment", "aisle #3": "reads #3 as a comment",

		`"! x"`: "", "a && ! b": "", "!!str 5": "", "&a x\nc: *a": "", "&a 5": "", "&a {c: 1}": "", "x # 3 of them": "", "x #note": "",
		"#note\n  c: 1": "", "|\n  ! x": "", "a\n  ! b": "",
	} {
		for _, newline := range []string{"\n", "\r\n", "\r"} {
			text := strings.ReplaceAll("\ufeffa: é\nb: "+value+"\n", "\n", newline)
			_, err := source.ParseYAML("f.yaml", []byte(text))
			if want == "" && err != nil || want != "" && (!strings.Contains(fmt.Sprint(err), want) || !strings.HasPrefix(err.Error(), "f.yaml:2:")) {
				t.Errorf("%q: got %v, want %q", text, err, want)
			}
		}
	}
}
