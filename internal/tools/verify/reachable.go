package verify

import (
	"fmt"
	"math/rand/v2"
	"slices"

	"github.com/btexec/btexec/pkg/bt"
	"github.com/btexec/btexec/pkg/btxml"
)

const reachableText = "every node can be reached"

// proveReachable refutes with the model, which has every move. A proof may use only moves that are
// sure to be possible.
func (v verifier) proveReachable() Result {
	r, guesses := v.reachAll(v.newCoverage(), false)
	if r.Verdict != Proved || guesses == nil {
		return r
	}
	certain := v.newCoverage()
	for example := range v.examples {
		if sure, _ := example.reachAll(certain, true); sure.Verdict == Proved {
			sure.Reasons = []string{"provided that the world can give these any size: " + v.describeSized()}
			return sure
		}
	}
	if v.sized == nil {
		if sure, _ := v.within(sampleEffort).reachAll(certain, true); sure.Verdict == Proved {
			return sure
		}
	}
	r.Verdict, r.Reasons = NotProved, append([]string{restsOnGuesses}, guesses...)
	return r
}

// A coverage is the nodes that some searches have reached.
type coverage struct {
	reached   []bool // by node ID
	unreached int
}

func (m *model) newCoverage() *coverage {
	return &coverage{reached: make([]bool, len(m.sites)), unreached: len(m.sites)}
}

// reachAll tries random moves if there are many: any that reach every node will do. It also returns
// the guesses that it met.
func (v verifier) reachAll(c *coverage, certain bool) (Result, []string) {
	var guesses []string
	attempt := func(v verifier, r rules, explore func(*search) Result) Result {
		r.certain, r.reaching = certain, true
		s := v.newSearch(r, true)
		s.mover.coverage = c
		result := explore(s)
		guesses = append(guesses, s.guesses()...)
		return result
	}
	r := attempt(v.within(v.firstEffort), rules{interrupts: true}, searchReachable)
	if r.cutShort {
		r = attempt(v, rules{random: rand.New(rand.NewPCG(1, 1))}, wander)
		if r.Verdict != Proved {
			r = attempt(v, rules{interrupts: true}, searchReachable)
		}
	}
	return r, slices.Compact(slices.Sorted(slices.Values(guesses)))
}

func searchReachable(s *search) Result {
	reached := s.mover.reached
	s.seen = func(int, int, bt.Status, error) bool { return s.mover.unreached == 0 }
	s.run()
	if s.mover.unreached == 0 {
		return Result{Property: reachableText, Verdict: Proved, States: len(s.states)}
	}
	r := s.conclude(reachableText)
	if r.Verdict == Proved {
		r.Verdict = Refuted
		for n := range s.tree.Nodes() {
			if !reached[n.ID()] && (n.Parent() == nil || reached[n.Parent().ID()]) {
				r.Reasons = append(r.Reasons, fmt.Sprintf("%v: %s is never ticked", n.Pos(), btxml.Title(n)))
			}
		}
	}
	return r
}

// wander plays random moves, and now and then goes back to where it once reached a new node.
func wander(s *search) Result {
	const movesPerWalk, movesPerNode = 50, 200
	p, at, frontier := s.mover, s.start, [][]byte{s.start}
	for moves := 1; p.unreached > 0; moves++ {
		if s.work += len(s.sites) + s.visits; s.work > sampleEffort || moves > movesPerNode*len(s.sites) {
			return Result{Verdict: NotProved}
		}
		unreached := p.unreached
		p.each(at, false, func(bt.Status, error) bool { return false })
		from := at
		if !p.dropped {
			at = s.engine.Save(nil)
		}
		if p.unreached < unreached {
			frontier = append(frontier, from, at)
		} else if moves%movesPerWalk == 0 {
			at = frontier[p.random.IntN(len(frontier))]
		}
	}
	return Result{Property: reachableText, Verdict: Proved, States: len(frontier)}
}
