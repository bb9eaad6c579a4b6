package trace_test

import (
	"bytes"
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/btexec/btexec/internal/tools/trace"
	"github.com/btexec/btexec/pkg/bt"
	"github.com/btexec/btexec/pkg/btxml"
)

// A recording is a generated tree, and what BehaviorTree.CPP 4.10.0 did with it.
type recording struct {
	Name, XML  string
	Stubs      map[string][]string
	Ticks      int
	HaltAfter  []int `json:"halt_after"`
	Expect     []any
	Blackboard any
}

func decodeLines[T any](t *testing.T, text []byte) (values []T) {
	t.Helper()
	for line := range bytes.Lines(text) {
		var v T
		if err := json.Unmarshal(line, &v); err != nil {
			t.Fatal(err)
		}
		values = append(values, v)
	}
	return values
}

func run(t *testing.T, xml string, tracer trace.Tracer, stubs ...string) (string, error) {
	t.Helper()
	nodes := bt.NewRegistry()
	for _, text := range stubs {
		stub, err := tracer.Stub(text)
		if err != nil {
			t.Fatal(err)
		}
		nodes.Replace(stub)
	}
	def, err := btxml.Parse("t.xml", xml, btxml.Options{Nodes: nodes})
	if err != nil {
		return "", err
	}
	tree, err := def.Build("")
	if err != nil {
		return "", err
	}
	var out strings.Builder
	err = tracer.Run(&out, tree)
	return out.String(), err
}

func TestAgreesWithBehaviorTreeCPP(t *testing.T) {
	files, _ := filepath.Glob("testdata/*.jsonl")
	count := 0
	for _, file := range files {
		text, err := os.ReadFile(file)
		if err != nil {
			t.Fatal(err)
		}
		for _, r := range decodeLines[recording](t, text) {
			count++
			var stubs []string
			for tag, statuses := range r.Stubs {
				stubs = append(stubs, tag+"="+strings.Join(statuses, ","))
			}
			out, err := run(t, r.XML, trace.Tracer{Ticks: r.Ticks, HaltAfter: r.HaltAfter, Format: trace.JSONL}, stubs...)
			want := slices.Concat(r.Expect, []any{map[string]any{"blackboard": r.Blackboard}})
			if err != nil {
				t.Errorf("%s: %v", r.Name, err)
			} else if diff := cmp.Diff(want, decodeLines[any](t, []byte(out))); diff != "" {
				t.Errorf("%s: %s\n(-want +got)\n%s", r.Name, r.XML, diff)
			}
		}
	}
	if count != 1200 {
		t.Errorf("ran %d recordings, want 1200", count)
	}
}
