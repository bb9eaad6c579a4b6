package infer_test

import (
	"testing"

	"github.com/btexec/btexec/internal/lang/constants"
	"github.com/btexec/btexec/internal/lang/infer"
	"github.com/btexec/btexec/internal/lang/syntax"
	"github.com/btexec/btexec/pkg/script"
	"github.com/btexec/btexec/pkg/source"
)

const site = "{t: {a: {x: 1}, b: {x: 2, y: 3}, 7: {x: 4}}, names: [a, b], k: a, n: 7, id: 007, empty: []}"

var faulty = map[string]bool{
	"t.c": true, "t[k].y": true, "names[2]": true, "n.x": true, "t > 1": true, "first(s in names, true).x": true,
	"all(s in names, t[s].z)": true, "(names + names)[0].x": true, "{p: t}.p.a.q": true, "t.a.q = 1": true, "names.x": true,

	"t[n].x + t[id].x + t[n + 0].x": false, "t[names[-1]].y": false, "has(t.c)": false, "t.a.q := 1": false, "len(t[k])": false,
	"count(s in keys(t), t[s].x > 1)": false, "t[first(s in names, s == 'b')].y": false, "any(e in empty, e.x)": false,
	"(n > 1 ? t.b : t.a).y": false, "names[1:][0] + k": false, "[t.a, t.b][1].y": false,
}

// outcome reports whether inference is sure that an expression fails, and whether running it does.
func outcome(t *testing.T, text string) (sure, fails bool) {
	node, err := source.ParseYAML("site.yaml", []byte(site))
	if err != nil {
		t.Fatal(err)
	}
	data, vars := script.FromYAML(node), script.Vars{}
	for _, name := range data.Shape().Fields {
		vars.Var(name).Set(data.Get(name))
	}
	program, err := script.Compile(text, vars)
	if err != nil {
		t.Skip("it does not compile")
	}
	statements, _ := syntax.Parse(text)
	evaluator := infer.Evaluator{
		Shared: new(infer.Shared), Constants: new(constants.Set),
		Name:   func(name string) infer.Set { return infer.Of(infer.Given, data.Get(name)) },
		Report: func(fault infer.Fault) { sure = sure || fault.Likelihood == infer.Always },
	}
	evaluator.NoteTests(statements[0])
	evaluator.Expr(statements[0])
	_, err = program.Eval()
	return sure, err != nil
}

func TestInferenceAgreesWithRunning(t *testing.T) {
	for text, want := range faulty {
		if sure, fails := outcome(t, text); sure != want || fails != want {
			t.Errorf("%s: found faulty %v, fails %v; want %v", text, sure, fails, want)
		}
	}
}

// Where every part of an expression runs, and none changes a name, a fault that is called sure is one.
func FuzzNoFalseAlarm(f *testing.F) {
	for text := range faulty {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		sure, fails := outcome(t, text)
		statements, _ := syntax.Parse(text)
		statements[0].Walk(func(e *syntax.Expr) {
			mayPassOver := e.Kind == syntax.Choice || e.Kind == syntax.Over || e.Kind == syntax.Chain && len(e.Words) > 1 ||
				e.Name == "&&" || e.Name == "||"
			sure = sure && !mayPassOver && !e.Writes
		})
		if sure && !fails {
			t.Fatal("it runs")
		}
	})
}
