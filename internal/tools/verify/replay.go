package verify

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/btexec/btexec/pkg/bt"
	"github.com/btexec/btexec/pkg/leaves"
	"github.com/btexec/btexec/pkg/script"
	"github.com/btexec/btexec/pkg/source"
)

// Replayed is how a scenario of ticks went.
type Replayed struct {
	Name    string
	Failure *source.Error // the expectation that was not met; nil if it passed
	Ticks   []string      // one line for each, up to that one
	Tree    *bt.Tree
	Reached []bool // by node ID
}

// Replay runs a scenario that gives the leaves' answers tick by tick, as Result.Save writes it.
// The catalog holds the nodes that are written in Go. An error is unusable input.
func Replay(file string, top *yaml.Node, catalog *leaves.Catalog) (*Replayed, error) {
	r := replayer{Walker: source.Walker{File: file}, standing: map[*question]int{}}
	fields := r.Fields(top, "name", "tree", "main_tree", "leaves", "models", "allow_unknown", "conditions", "blackboard", "unknown_size", "ticks")
	name, subject := r.Text(fields["name"]), r.readSubject(top, fields)
	size := r.readSize(fields["unknown_size"])
	if err := r.Err(); err != nil {
		return nil, err
	}
	tree, err := subject.build(catalog)
	if err == nil {
		r.model, err = newModel(subject, catalog, newNames(tree), sketch{example: size})
	}
	if err != nil {
		return nil, err
	}
	var ticks []replayTick
	for _, n := range r.Items(fields["ticks"]) {
		ticks = append(ticks, r.readTick(n))
	}
	if !slices.ContainsFunc(ticks, func(t replayTick) bool { return len(t.expect) > 0 }) && r.Err() == nil {
		r.Errorf(top, "no tick has an expect, so the scenario tests nothing")
	}
	if err := r.Err(); err != nil {
		return nil, err
	}
	p := r.narrate(r.answer)
	failure := r.run(p, ticks)
	return &Replayed{Name: name, Failure: failure, Ticks: p.lines, Tree: tree, Reached: p.reached}, nil
}

type replayer struct {
	source.Walker
	*model
	queued   map[*question][]int // for the current tick
	standing map[*question]int   // the last answer of each; the first word until then
}

type replayTick struct {
	pos     source.Pos
	halt    bool
	answers map[*question][]int
	expect  []expectation
}

// An expectation returns what is wrong after a tick, or "".
type expectation struct {
	pos   source.Pos
	check func(bt.Status) string
}

func (r *replayer) readSubject(top *yaml.Node, fields map[string]*yaml.Node) Subject {
	files := func(key string) (paths []string) {
		for _, n := range r.Items(fields[key]) {
			paths = append(paths, source.Beside(r.File, r.Text(n)))
		}
		return paths
	}
	s := Subject{
		MainTree: r.Text(fields["main_tree"]), Blackboard: map[string]script.Value{},
		Vocabulary: Vocabulary{Leaves: files("leaves"), Models: files("models"), AllowUnknown: r.Bool(fields["allow_unknown"])},
	}
	if trees := files("tree"); len(trees) == 1 {
		s.Tree = trees[0]
	} else {
		r.Errorf(top, "the scenario needs one tree")
	}
	for _, n := range r.Items(fields["conditions"]) {
		s.Conditions = append(s.Conditions, r.Text(n))
	}
	for key, n := range r.Entries(fields["blackboard"]) {
		s.Blackboard[key.Value] = script.FromYAML(n)
	}
	return s
}

// readSize returns the size to give unknown counts and lists, or nil if the ticks decide their rounds.
func (r *replayer) readSize(n *yaml.Node) *int {
	const maxSize = 1000
	if n == nil {
		return nil
	}
	size := r.Int(n)
	if size < 0 || size > maxSize {
		r.Errorf(n, "the size must be from 0 to %d", maxSize)
	}
	return &size
}

func (r *replayer) readTick(n *yaml.Node) replayTick {
	fields := r.Fields(n, "halt", "answers", "expect")
	t := replayTick{pos: r.Pos(n), halt: r.Bool(fields["halt"]), answers: map[*question][]int{}}
	for key, words := range r.Entries(fields["answers"]) {
		for _, q := range r.questionsNamed(key) {
			t.answers[q] = nil
			for _, word := range r.Items(words) {
				t.answers[q] = append(t.answers[q], slices.Index(q.words, r.Choice(word, q.words...)))
			}
		}
	}
	expect := r.Fields(fields["expect"], "status", "running", "not_running", "not_together")
	for _, key := range slices.Sorted(maps.Keys(expect)) {
		t.expect = append(t.expect, expectation{r.Pos(expect[key]), r.readExpectation(key, expect[key])})
	}
	return t
}

// questionsNamed takes a question's own label, or anything that names leaves or nodes with timers.
func (r *replayer) questionsNamed(key *yaml.Node) (found []*question) {
	nodes, err := r.find(key.Value)
	for _, n := range nodes {
		s := r.sites[n.ID()]
		for _, q := range append([]*question{s.leaf}, s.onEntry...) {
			if q != nil && q.entry == nil && !q.rare {
				found = append(found, q)
			}
		}
	}
	if r.pause != nil && key.Value == r.pause.label {
		return []*question{r.pause}
	}
	if i := strings.LastIndex(key.Value, "."); i > 0 && found == nil {
		for _, n := range r.nodes[key.Value[:i]] {
			s := r.sites[n.ID()]
			for _, q := range append([]*question{s.onExit, s.rounds, s.waits, s.dropped}, s.onEntry...) {
				if q != nil && q.timer == nil && strings.HasSuffix(q.label, key.Value[i:]) {
					found = append(found, q)
				}
			}
		}
	}
	if found == nil {
		r.notFound(key, err, key.Value+" has nothing to be answered")
	}
	return found
}

// notFound reports a name at its place in the scenario.
func (r *replayer) notFound(n *yaml.Node, err error, otherwise string) {
	if e, ok := errors.AsType[*source.Error](err); ok {
		otherwise = e.Cause
	}
	r.Errorf(n, "%s", otherwise)
}

func (r *replayer) readExpectation(key string, n *yaml.Node) func(bt.Status) string {
	if key == "status" {
		want := r.Choice(n, "RUNNING", "SUCCESS", "FAILURE", "SKIPPED")
		return func(got bt.Status) string {
			return complain(got.String() != want, "the tree is %v, not %s", got, want)
		}
	}
	var groups [][]int
	for _, item := range r.Items(n) {
		ids, err := r.actions(r.Text(item))
		if groups = append(groups, ids); err != nil {
			r.notFound(item, err, "")
		}
	}
	all := slices.Compact(slices.Sorted(slices.Values(slices.Concat(groups...))))
	return func(bt.Status) string {
		var running []string
		for _, id := range among(all, r.running) {
			running = append(running, r.labels[id])
		}
		switch key {
		case "not_running":
			return complain(len(running) > 0, "still running: %s", strings.Join(running, ", "))
		case "not_together":
			return complain(len(running) > 1, "running together: %s", strings.Join(running, ", "))
		}
		if i := slices.IndexFunc(groups, func(ids []int) bool { return among(ids, r.running) == nil }); i >= 0 {
			return "not running: " + r.labels[groups[i][0]]
		}
		return ""
	}
}

func complain(wrong bool, format string, args ...any) string {
	if !wrong {
		return ""
	}
	return fmt.Sprintf(format, args...)
}

func (r *replayer) run(p *narrator, ticks []replayTick) *source.Error {
	for _, t := range ticks {
		r.queued = t.answers
		for q, words := range t.answers {
			if len(words) > 0 && !q.momentary() {
				r.standing[q] = words[len(words)-1]
			}
		}
		status, err := p.step(t.halt)
		if err != nil && !errors.Is(err, errAborted) {
			return t.pos.Errorf("tick %d ended in an error: %v", p.ticks, err)
		}
		for _, e := range t.expect {
			if wrong := e.check(status); wrong != "" {
				return e.pos.Errorf("after tick %d, %s", p.ticks, wrong)
			}
		}
	}
	return nil
}

func (r *replayer) answer(q *question) int {
	if words := r.queued[q]; len(words) > 0 {
		r.queued[q] = words[1:]
		return words[0]
	}
	return r.standing[q]
}
