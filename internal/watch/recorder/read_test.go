package recorder

import (
	"bytes"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/btexec/btexec/internal/watch/journal"
)

// fixture was written by the first release. It must never be edited, and every release must open it.
const fixture = "testdata/version1.jsonl"

func readFixture(t testing.TB) []byte {
	text, err := os.ReadFile(fixture)
	if err != nil {
		t.Fatal(err)
	}
	return text
}

func read(name string, text io.Reader, visit func(*journal.Frame)) (damage []error, err error) {
	r := Reader{Damaged: func(err error) { damage = append(damage, err) }}
	if err := r.readLines(name, text, Frames(visit)); err != nil {
		return nil, err
	}
	return damage, r.finish(Frames(visit))
}

func TestVersion1(t *testing.T) {
	var state journal.State
	if damage, err := ReadFile(fixture, state.Apply); damage != nil || err != nil {
		t.Fatal(damage, err)
	}
	battery := state.Key().Conditions[1]
	got := fmt.Sprintf("%s %v %s %s %s %.4s", state.Tree.Nodes[6].Tag, state.Nodes[6], state.Run.Result,
		state.Blackboards[0]["order"].JSON, battery.Answer, battery.Fields[0].Value.JSON)
	if want := `MoveToDropoff {6 HALTED reset} FAILURE "A-17" false 0.03`; got != want {
		t.Errorf("got  %s\nwant %s", got, want)
	}
	if got := causes(t, fixture); strings.Count(got, "IsBatteryAbove turned false") != 3 || strings.Count(got, "\n") != 3 {
		t.Errorf("got:\n%s", got)
	}
}

// This one has the fields and events that were added to version 1, and must never be edited either.
func TestVersion1WithARestartAndExpressions(t *testing.T) {
	const path = "testdata/version1-restart.jsonl"
	var seen []string
	damage, err := ReadFile(path, func(f *journal.Frame) {
		for _, e := range f.Events {
			if e.Cause {
				seen = append(seen, e.Kind)
			}
		}
		if f.Tree != nil && len(f.Tree.Nodes) == 15 {
			battery := f.Tree.Nodes[5]
			seen = append(seen, fmt.Sprintf("%s=%s", battery.Tests[1].Name, battery.Constants[0].Value.JSON))
		}
	})
	want := "run_ended tree_loaded recover_if=1 halted goal_ended run_ended shut_down restarted halted run_ended goal_ended shut_down"
	if got := strings.Join(seen, " "); got != want || damage != nil || err != nil {
		t.Errorf("got  %s, %v, %v\nwant %s", got, damage, err, want)
	}
}

func TestARecordingOpensWhereverItIsCut(t *testing.T) {
	text := readFixture(t)
	for end := len(journal.Header); end < len(text); end += 97 {
		frames := 0
		damage, err := read("cut", bytes.NewReader(text[:end]), func(*journal.Frame) { frames++ })
		if whole := bytes.Count(text[:end+1], []byte("\n")) - 1; damage != nil || err != nil || frames != whole {
			t.Fatalf("cut at %d: %d of %d frames, %v, %v", end, frames, whole, damage, err)
		}
	}
}

func TestRead(t *testing.T) {
	const key = `{"tick":1,"tree":{"nodes":[{"parent":-1}],"scopes":[{}]}}` + "\n"
	const change = `{"tick":2,"transitions":[{"node":0,"status":"RUNNING"}],"from a later release":1}` + "\n"
	const header = journal.Header
	for _, c := range []struct{ text, want string }{
		{header + key + change, "[1 2] [] <nil>"},
		{"\uFEFF" + strings.ReplaceAll(header+key+"\n"+change, "\n", "\r\n"), "[1 2] [] <nil>"},
		{header + key + "\x00\x00\n" + change + key + change, "[1 1 2] [r:3: damaged"},
		{header + change + key, "[1] [r:2: damaged, skipped up to the next key frame: changes come before any tree]"},
		{header + key + `{"places":[{"node":1}]}` + "\n" + change, "the tree has no node 1"},
		{header + key + `{"blackboard":[{"scope":-1}]}` + "\n" + change, "the tree has no scope -1"},
		{header + `{"tree":{"nodes":[{"parent":0}],"scopes":[{}]}}` + "\n" + change, "node 0 cannot have parent 0"},
		{header + key + header + key, "[1 1] [] <nil>"}, // two files, joined
		{`{"format":"btexec-recording","version":2}`, "r:1: the recording has format version 2, and this btexec reads up to 1"},
		{"<Sequence/>", "r:1: not a btexec recording"},
		{"", "r:1: the recording is empty"},
	} {
		var ticks []uint64
		damage, err := read("r", strings.NewReader(c.text), func(f *journal.Frame) { ticks = append(ticks, f.Tick) })
		if got := fmt.Sprint(ticks, damage, err); !strings.Contains(got, c.want) {
			t.Errorf("%q:\ngot  %s\nwant %s", c.text, got, c.want)
		}
	}
}

func TestOnlyTheOlderHalfIsLeft(t *testing.T) {
	path := filepath.Join(t.TempDir(), "robot.jsonl")
	for name, text := range map[string][]byte{path + olderSuffix: readFixture(t), path: nil} {
		if err := os.WriteFile(name, text, 0o644); err != nil {
			t.Fatal(err)
		}
	}
	if !IsRecording(path) || causes(t, path) != causes(t, fixture) {
		t.Error("the older half does not open beside an empty newer one")
	}
}

func TestCausesCannotDriveTheTerminal(t *testing.T) {
	var text strings.Builder
	PrintCauses(&text, time.UTC, true)(&journal.Frame{Events: []journal.Event{{Text: "a\x1b[2Jb"}}})
	if got := text.String(); strings.Contains(got, "\x1b") || !strings.HasSuffix(got, "[2Jb\n") {
		t.Errorf("got %q", got)
	}
}

// Whatever a Reader lets through can be replayed, and written as a line that it takes again.
func FuzzRead(f *testing.F) {
	lines := bytes.SplitAfter(readFixture(f), []byte("\n"))
	f.Add(bytes.Join([][]byte{lines[1], lines[len(lines)-3]}, nil))
	f.Add([]byte(`{"tree":{"nodes":[{"parent":-1}],"scopes":[{}]},"blackboard":[{"key":"a","value":[1]}],"places":[{}]}`))
	f.Fuzz(func(t *testing.T, text []byte) {
		var state journal.State
		again, frames := []byte(journal.Header), 0
		_, err := read("fuzz", io.MultiReader(strings.NewReader(journal.Header), bytes.NewReader(text)), func(f *journal.Frame) {
			state.Apply(f)
			state.Key()
			again = f.AppendLine(again)
			frames++
		})
		if err != nil {
			return // a second header
		}
		if damage, err := read("again", bytes.NewReader(again), func(*journal.Frame) { frames-- }); damage != nil || err != nil || frames != 0 {
			t.Fatal(damage, err, frames)
		}
	})
}
