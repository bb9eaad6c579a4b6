package verify

import (
	"fmt"
	"slices"
	"strings"

	"github.com/btexec/btexec/pkg/bt"
	"github.com/btexec/btexec/pkg/btxml"
)

// A safety property must hold at the end of every tick.
type safety struct {
	text  string
	guard guard
	// broken returns the running nodes that break it, or nil.
	broken func(guardState) []int
}

// A guard is the uses of one condition with the same ports. The zero guard has none.
type guard struct {
	name    string
	uses    map[*question]bool
	negated bool
}

// guardState is what a tick has learnt of the guard. One that it never asked may well be false.
type guardState uint8

const (
	unasked guardState = iota
	holds
	fails
)

// tripped returns the result that must stop the actions.
func (g guard) tripped() bt.Status { return bt.SuccessIf(g.negated) }

func (g guard) after(q *question, word int) guardState {
	if q.aborts(word) || q.statuses[word] == g.tripped() {
		return fails
	}
	return holds
}

func (g guard) alarm() string { return fmt.Sprintf("%s is %t", g.name, g.negated) }

func (m *model) safetyProperties(opts Options) ([]safety, error) {
	subject, actions := "no action runs", m.appendActions(nil, m.tree.Root())
	if len(opts.Actions) > 0 {
		var err error
		if actions, err = m.actions(opts.Actions...); err != nil {
			return nil, err
		}
		subject = "none of " + strings.Join(opts.Actions, ", ") + " runs"
	}
	var properties []safety
	for _, text := range opts.Guards {
		guards, err := m.guards(text)
		if err != nil {
			return nil, err
		}
		for _, g := range guards {
			properties = append(properties, safety{subject + " while " + g.alarm(), g, func(state guardState) []int {
				if state == holds {
					return nil
				}
				return m.runningAmong(actions)
			}})
		}
	}
	for _, texts := range opts.Exclusive {
		p, err := m.exclusive(texts)
		if err != nil {
			return nil, err
		}
		properties = append(properties, p)
	}
	return properties, nil
}

func (m *model) runningAmong(ids []int) (running []int) {
	for _, id := range ids {
		if m.running(id) {
			running = append(running, id)
		}
	}
	return running
}

// guards returns a guard for each set of ports with which the tree uses a condition.
func (m *model) guards(text string) ([]guard, error) {
	name, negated := strings.CutPrefix(text, "!")
	nodes, err := m.find(name)
	if t := m.registry.Lookup(name); err != nil && t != nil && t.Kind == bt.KindCondition {
		return []guard{{name: name, negated: negated}}, nil // a tree that never asks is not guarded
	} else if err != nil {
		return nil, err
	}
	uses := map[string]map[*question]bool{}
	for _, q := range m.questions {
		if q.alike != nil {
			if uses[q.alike.signature] == nil {
				uses[q.alike.signature] = map[*question]bool{}
			}
			uses[q.alike.signature][q] = true
		}
	}
	var guards []guard
	for _, n := range nodes {
		q := m.sites[n.ID()].leaf
		if q == nil || q.alike == nil {
			return nil, n.Pos().Errorf("%s cannot be a guard: it is not a condition that the world decides", btxml.Title(n))
		}
		if same := uses[q.alike.signature]; same != nil {
			guards = append(guards, guard{withPorts(n), same, negated})
			delete(uses, q.alike.signature)
		}
	}
	return guards, nil
}

func withPorts(n *bt.Node) string {
	text := n.Name()
	for _, a := range n.Attrs() {
		if !strings.HasPrefix(a.Name, "_") {
			text += fmt.Sprintf(" %s=%q", a.Name, a.Value)
		}
	}
	return text
}

// exclusive forbids running actions from two of the texts, or any two if there is only one text.
func (m *model) exclusive(texts []string) (safety, error) {
	p := safety{text: strings.Join(texts, " and ") + " never run together"}
	if len(texts) == 1 {
		p.text, texts = "no two of "+texts[0]+" run together", []string{texts[0], texts[0]}
	}
	groups := make([][]int, len(texts))
	for i, text := range texts {
		var err error
		if groups[i], err = m.actions(text); err != nil {
			return p, err
		}
	}
	p.broken = func(guardState) []int {
		var earlier []int
		for _, group := range groups {
			running := m.runningAmong(group)
			for _, id := range running {
				if i := slices.IndexFunc(earlier, func(other int) bool { return other != id }); i >= 0 {
					return []int{min(earlier[i], id), max(earlier[i], id)}
				}
			}
			earlier = append(earlier, running...)
		}
		return nil
	}
	return p, nil
}

// proveSafe prefers a counterexample with no interruption in it, which is easier to follow.
func (v verifier) proveSafe(p safety) Result {
	if v.obstacles != nil {
		return Result{Property: p.text, Verdict: NotProved, Reasons: v.obstacles}
	}
	r := rules{guard: p.guard, interrupts: true, tied: map[int]bool{}}
	result := v.searchSafe(p, r)
	if result.Verdict != Proved && result.Ticks != nil {
		r.interrupts = false
		if plain := v.searchSafe(p, r); plain.Verdict == Refuted || plain.Verdict == result.Verdict && plain.Ticks != nil {
			return plain
		}
	}
	return result
}

// searchSafe lets the uses of a condition disagree, until a counterexample turns out to rest on that.
func (v verifier) searchSafe(p safety, r rules) Result {
	for exact := false; ; {
		s := v.newSearch(r, exact)
		var path []move
		var culprits []int
		s.seen = func(from, _ int, _ bt.Status, _ error) bool {
			if culprits = p.broken(s.mover.guarded); culprits != nil {
				path = s.pathVia(from)
			}
			return path != nil
		}
		if s.run(); path == nil {
			result := s.conclude(p.text)
			if exact = result.Verdict == NotProved && s.inexact && v.ctx.Err() == nil; !exact {
				return result
			}
			continue
		}
		review := v.review(path, p.guard)
		if review.disagreed == nil {
			return v.refute(p, len(s.states), path, review, culprits)
		}
		for _, class := range review.disagreed {
			r.tied[class] = true
		}
	}
}

func (v verifier) refute(p safety, states int, path []move, review review, culprits []int) Result {
	r := Result{Property: p.text, Verdict: Refuted, States: states, Ticks: review.lines, scenario: v.newScenario(p, path, culprits)}
	first := v.tree.Node(culprits[0])
	last := path[len(path)-1].answers
	var reason string
	switch {
	case p.guard.name == "":
		reason = fmt.Sprintf("together with %s (%v)", v.labels[culprits[1]], v.tree.Node(culprits[1]).Pos())
	case slices.ContainsFunc(last, func(a answer) bool { return p.guard.uses[v.questions[a.question]] }):
		reason = "although " + p.guard.alarm()
	default:
		reason = fmt.Sprintf("in which %s is not checked, and so may be %t%s", p.guard.name, p.guard.negated, v.blame(p.guard, first))
	}
	r.Reasons = []string{fmt.Sprintf("%v: %s is running after the last tick, %s", first.Pos(), v.labels[first.ID()], reason)}
	if review.guesses != nil {
		r.doubt(review.guesses)
	}
	return r
}

// blame names the memory node that passes over the guard on its way to an action, if there is one.
func (v verifier) blame(g guard, action *bt.Node) string {
	for child := action; child.Parent() != nil; child = child.Parent() {
		parent := child.Parent()
		for q := range g.uses {
			if id := q.node.ID(); parent.Manifest().Memory && parent.ID() < id && id < child.ID() {
				return fmt.Sprintf(": %s (%v) resumes at its running child", btxml.Title(parent), parent.Pos())
			}
		}
	}
	return ""
}
