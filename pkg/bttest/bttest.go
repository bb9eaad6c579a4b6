// Package bttest runs scenarios from Go tests, on the real executor with your own nodes.
//
// Run takes scenario files. Start takes the same steps a few at a time, so that Go code can act and
// check between them. docs/testing.md describes the steps.
package bttest

import (
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/btexec/btexec/internal/tools/scenario"
	"github.com/btexec/btexec/pkg/cli"
)

// Run runs scenario files, and those in directories, as subtests, with the nodes and extensions
// that the app's `test` command has. It returns the nodes that none of them reached.
func Run(t *testing.T, app cli.App, paths ...string) []*scenario.CoveredNode {
	t.Helper()
	files, misnamed, err := scenario.Find(paths...)
	if err != nil || len(files) == 0 {
		t.Fatalf("no scenario to run: %v", err)
	}
	for _, file := range misnamed {
		t.Logf("skipped %s: it looks like a scenario, but its name does not end in .yaml", file)
	}
	opts := app.ScenarioOptions()
	for _, file := range files {
		t.Run(filepath.Base(file), func(t *testing.T) {
			if r := scenario.Run(file, opts); r.Err != nil {
				t.Error("\n" + r.Report())
			}
		})
	}
	return opts.Coverage.Unreached()
}

// A Mission is an executor in a scripted world.
type Mission struct {
	*scenario.Session
	t testing.TB
}

// Start loads a tree for the rest of the test. The head has a scenario's keys other than name and
// steps, as in "tree: mission.xml".
func Start(t testing.TB, app cli.App, head string) *Mission {
	t.Helper()
	file, text := inCaller(head)
	session, err := scenario.Start(file, text, app.ScenarioOptions())
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(session.Close)
	return &Mission{Session: session, t: t}
}

// Do takes one step or a list of steps, and ends the test if one fails.
func (m *Mission) Do(steps string) {
	m.t.Helper()
	if err := m.Steps(inCaller(steps)); err != nil {
		m.t.Fatal("\n" + scenario.Result{Err: err, Trace: m.Trace()}.Report())
	}
}

// inCaller places YAML from a Go string at the line of the test that wrote it. It replaces the tabs
// that indent Go code, which YAML does not allow.
func inCaller(text string) (file string, yaml []byte) {
	_, file, line, _ := runtime.Caller(2)
	yaml = []byte(strings.Repeat("\n", max(line-1, 0)))
	for line := range strings.Lines(text) {
		body := strings.TrimLeft(line, "\t")
		yaml = append(append(yaml, strings.Repeat("  ", len(line)-len(body))...), body...)
	}
	return filepath.Base(file), yaml
}
