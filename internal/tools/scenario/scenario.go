// Package scenario runs a tree on the real executor against a scripted world, in virtual time.
// docs/testing.md describes the file.
//
//	scenario.go   the file's head, and running a whole file; find.go lists files
//	step.go       reading a step; the table of verbs. include.go reads lists of them
//	slips.go      refusing what would pass without checking anything
//	session.go    an executor on an in-memory network, taking steps one by one
//	world.go      finding what the executor talks to, and standing in for it
//	publishers.go, servers.go, node.go   the steps that act on publishers, on servers, and on the executor
//	processes.go  killing and restarting any of them
//	topics.go     stamping messages, and hearing the executor's
//	expect.go     the steps that check; match.go compares values
//	replay.go     handing a saved counterexample to package verify
//	trace.go      what led up to a failure
//	coverage.go, junit.go   reports over many scenarios
package scenario

import (
	"cmp"
	"errors"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"go.yaml.in/yaml/v3"

	"github.com/btexec/btexec/pkg/executor"
	"github.com/btexec/btexec/pkg/ros"
	"github.com/btexec/btexec/pkg/source"
)

// Options apply to every scenario of a run. The zero value uses the built-in nodes alone.
type Options struct {
	// Extensions returns new ones for each executor.
	Extensions func() []executor.Extension
	// Coverage, if set, gathers the nodes that were ticked.
	Coverage *Coverage
	// WholeTrace keeps the last 10,000 lines of the timeline, in place of the last 20.
	WholeTrace bool
}

func (o Options) extensions() []executor.Extension {
	if o.Extensions == nil {
		return nil
	}
	return o.Extensions()
}

// A Failure is an expectation that was not met. Any other error is unusable input.
type Failure struct{ Err *source.Error }

func (f Failure) Error() string { return f.Err.Error() }

// A Result is how one scenario went.
type Result struct {
	File, Name  string
	Err         error    // nil if it passed
	Trace       []string // the last things that happened
	MissionTime time.Duration
	Took        time.Duration
}

// Failed reports whether the scenario ran and an expectation was not met.
func (r Result) Failed() bool {
	_, failed := errors.AsType[Failure](r.Err)
	return failed
}

// Report returns any error and the end of the timeline, safe to print.
func (r Result) Report() string {
	var b strings.Builder
	if r.Err != nil {
		for line := range strings.SplitSeq(r.Err.Error(), "\n") {
			b.WriteString(ros.Printable(line) + "\n")
		}
	}
	if r.Err == nil || r.Failed() {
		for _, line := range r.Trace {
			b.WriteString("  " + ros.Printable(line) + "\n")
		}
	}
	return b.String()
}

// Run runs a scenario file.
func Run(path string, opts Options) Result {
	began := time.Now()
	r := Result{File: path}
	r.Err = r.run(opts)
	r.Name, r.Took = cmp.Or(r.Name, strings.TrimSuffix(filepath.Base(path), filepath.Ext(path))), time.Since(began)
	return r
}

func (r *Result) run(opts Options) error {
	top, err := source.ReadYAML(r.File)
	if err != nil {
		return err
	}
	if hasKey(top, "ticks") { // a counterexample that `btexec verify` saved
		return r.replay(top, opts)
	}
	w := &source.Walker{File: r.File}
	fields := w.Fields(top, append([]string{"name", "steps"}, headKeys...)...)
	r.Name = w.Text(fields["name"])
	args := readHead(w, top, fields)
	steps := readSteps(w, fields["steps"])
	if len(steps) == 0 && w.Err() == nil {
		w.Errorf(top, "the scenario has no steps")
	}
	if !slices.ContainsFunc(steps, (*step).checks) && w.Err() == nil {
		w.Errorf(fields["steps"], "no step checks anything; add one such as `expect_end: SUCCESS`")
	}
	if err := w.Err(); err != nil {
		return err
	}
	s, err := start(r.File, args, opts)
	if err != nil {
		var errs source.Errors
		errs.Add(w.Pos(fields["tree"]), err)
		return errs
	}
	defer s.Close()
	err = s.take(steps)
	if err == nil {
		err = s.requireRun(steps)
	}
	r.Trace, r.MissionTime = s.Trace(), rounded(s.Now())
	return err
}

var headKeys = []string{"tree", "main_tree", "leaves", "params_file", "params"}

// readHead turns the keys that describe the executor into its arguments.
func readHead(w *source.Walker, top *yaml.Node, fields map[string]*yaml.Node) ros.Args {
	argv := []string{"--ros-args"}
	for _, file := range w.Items(fields["params_file"]) {
		argv = append(argv, "--params-file", source.Beside(w.File, w.Text(file)))
	}
	args, _, err := ros.ParseArgs(argv)
	w.Add(fields["params_file"], err)
	// The network's clock is already a simulated one.
	args.Set(ros.Setting{Name: "use_sim_time", Value: false})

	if params := fields["params"]; params != nil {
		refuseBlanks(w, params)
	}
	settings := ros.ReadParams(w, fields["params"])
	add := func(key, param string, value any) {
		if n := fields[key]; n != nil {
			settings = append(settings, ros.Setting{Name: param, Value: value, Pos: w.Pos(n)})
		}
	}
	var leaves []string
	for _, file := range w.Items(fields["leaves"]) {
		leaves = append(leaves, w.Text(file))
	}
	tree := w.Text(fields["tree"])
	if tree == "" && w.Err() == nil {
		w.Errorf(top, "the scenario names no tree; add `tree: FILE.xml`")
	}
	add("tree", "tree_file", tree)
	add("main_tree", "main_tree", w.Text(fields["main_tree"]))
	add("leaves", "leaves_files", leaves)
	for _, s := range settings {
		args.Set(locate(s))
	}
	return args
}

// locate makes the paths in a setting relative to the file that gave it.
func locate(s ros.Setting) ros.Setting {
	if s.Name != "tree_file" && s.Name != "leaves_files" && s.Name != "data_files" {
		return s
	}
	switch value := s.Value.(type) {
	case string:
		s.Value = source.Beside(s.Pos.File, value)
	case []string:
		for i, path := range value {
			value[i] = source.Beside(s.Pos.File, path)
		}
	}
	return s
}
