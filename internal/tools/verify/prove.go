package verify

import (
	"fmt"
	"slices"
	"strings"

	"github.com/btexec/btexec/pkg/bt"
	"github.com/btexec/btexec/pkg/btxml"
)

// The work that a search may do before a cheaper way is tried, and that a sample of moves may take.
const firstEffort, sampleEffort = 1 << 22, 1 << 26

// proveSafe decides a property, and says what a proof takes for granted.
func (v verifier) proveSafe(p safety) Result {
	r := v.refuteByExample(v.decide(p), func(example verifier) Result { return example.decide(p) })
	if r.Verdict != Proved {
		return r
	}
	if why := v.emptiness(p, r); why != "" {
		r.Verdict, r.Reasons = NotProved, append([]string{why}, slices.DeleteFunc(v.describeScope(p), func(line string) bool {
			return !strings.HasPrefix(line, "leaves out")
		})...)
		return r
	}
	r.Reasons = v.describeScope(p)
	own := v.ownEntries()
	if own == nil || v.withParameters(own).within(sampleEffort).decide(p).Verdict == Proved {
		return r
	}
	if defaults := slices.DeleteFunc(slices.Clone(own), func(e *bt.Entry) bool { return !v.onlyDefaulted(e) }); len(defaults) > 0 {
		if tuned := v.withParameters(defaults).decide(p); tuned.Verdict != Proved {
			tuned.scenario = nil // which only this model could replay
			return tuned
		}
	}
	var keys []string
	for _, e := range own {
		keys = append(keys, "{"+e.Key+"}")
	}
	r.Reasons = append(r.Reasons, "provided that no parameter or served goal sets "+strings.Join(keys, ", "))
	return r
}

func (v verifier) withParameters(entries []*bt.Entry) verifier {
	s := v.sketch
	s.parameters = entries
	return v.with(s)
}

// ownEntries returns the root entries that the tree both writes and reads, and whose values the
// model has. A parameter could overwrite them.
func (m *model) ownEntries() (own []*bt.Entry) {
	for _, e := range m.tree.Blackboard().Entries() {
		if _, fixed := m.subject.Blackboard[e.Key]; !fixed && e.Reader != nil && m.flow.writers[e] != nil && m.flow.unknown[e] == "" {
			own = append(own, e)
		}
	}
	return own
}

// onlyDefaulted reports whether each node that writes an entry asks first whether it has a value.
// Such an entry is meant to be set from outside.
func (m *model) onlyDefaulted(e *bt.Entry) bool {
	return !slices.ContainsFunc(m.flow.writers[e], func(n *bt.Node) bool {
		return !slices.Contains(n.Uses(), bt.Use{Entry: e, Direction: bt.In}) ||
			!slices.ContainsFunc(n.Attrs(), func(a bt.Attr) bool { return strings.Contains(a.Value, "has(") })
	})
}

// decide searches the model. If that takes long, it tries a sketch, which has every move and more,
// and so can prove; and a sample of the moves, which can refute.
func (v verifier) decide(p safety) Result {
	first := v.within(v.firstEffort).searchPlainest(p)
	hidable := v.obstacles != nil && !v.opaque // a value that the model lacks does not matter inside a box
	if first.runaway != nil || !first.cutShort && !hidable {
		return first
	}
	var sketched Result
	if s := v.sketchFor(p); len(s.standIns) > 0 {
		if sketched = v.with(s).searchPlainest(p); sketched.Verdict == Proved {
			return sketched
		}
	}
	if !first.cutShort {
		return first
	}
	var sampled Result
	if slices.ContainsFunc(slices.Collect(v.tree.Nodes()), func(n *bt.Node) bool { return n.Manifest().Concurrent }) {
		sampled = v.within(sampleEffort).searchSafe(p, rules{guard: p.guard, lockstep: true, tied: map[int]bool{}})
	}
	if sampled.Verdict == Refuted && sketched.CanSave() && len(sampled.Ticks) == len(sketched.Ticks) { // so none is shorter
		return sampled
	}
	r := v.searchPlainest(p)
	if r.Ticks == nil && sampled.Verdict == Refuted {
		return sampled
	}
	return r
}

// searchPlainest prefers a counterexample with no interruption in it, which is easier to follow.
func (v verifier) searchPlainest(p safety) Result {
	if v.obstacles != nil {
		return Result{Property: p.text, Verdict: NotProved, Reasons: v.obstacles}
	}
	r := rules{guard: p.guard, interrupts: true, tied: map[int]bool{}}
	result := v.searchSafe(p, r)
	if result.Verdict != Proved && result.Ticks != nil {
		r.interrupts = false
		if plain := v.searchSafe(p, r); plain.Verdict == Refuted || plain.Verdict == result.Verdict && plain.Ticks != nil {
			return plain
		} else if plain.cutShort {
			result.cutShort = true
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
			if culprits = p.broken(v.running, s.mover.guarded); culprits != nil {
				path = s.pathVia(from)
			}
			return path != nil
		}
		if s.run(); path == nil {
			result := s.conclude(p.text)
			if exact = result.Verdict == NotProved && s.inexact && !s.cutShort && s.runaway == nil && v.ctx.Err() == nil; !exact {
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
	case slices.ContainsFunc(last, func(a answer) bool { return p.guard.asks(v.questions[a.question]) }):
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
		for id := range g.uses {
			if parent.Manifest().Memory && parent.ID() < id && id < child.ID() {
				return fmt.Sprintf(": %s (%v) resumes at its running child", btxml.Title(parent), parent.Pos())
			}
		}
	}
	return ""
}
