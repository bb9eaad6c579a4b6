package verify

import (
	"fmt"
	"math/rand/v2"
	"slices"

	"github.com/btexec/btexec/pkg/bt"
	"github.com/btexec/btexec/pkg/btxml"
)

const (
	reachableText = "every node can be reached"
	finishesText  = "the tree can always still finish"
)

// proveProgress proves that something can happen. Unlike safety, that needs a model with no
// impossible moves in it.
func (v verifier) proveProgress() (results []Result) {
	for _, p := range []struct {
		asked bool
		text  string
		prove func(verifier) Result
	}{{v.Reachable, reachableText, verifier.proveReachable}, {v.Finishes, finishesText, verifier.proveFinishes}} {
		if !p.asked {
			continue
		}
		if v.obstacles != nil {
			results = append(results, Result{Property: p.text, Verdict: NotProved, Reasons: v.obstacles})
			continue
		}
		results = append(results, p.prove(v))
	}
	return results
}

func (v verifier) searchProgress(prove func(*search) Result, r rules) Result {
	r.tied = map[int]bool{}
	s := v.newSearch(r, true)
	result := prove(s)
	if guesses := s.guesses(); result.Verdict == Proved && guesses != nil {
		result.Verdict, result.Reasons = NotProved, slices.Concat([]string{"it holds only if values that are not modelled allow it:"}, guesses)
	}
	return result
}

// proveReachable tries random moves if there are many: any that reach every node will do.
func (v verifier) proveReachable() Result {
	if r := v.within(v.firstEffort).searchProgress(searchReachable, rules{interrupts: true}); !r.cutShort {
		return r
	}
	if r := v.searchProgress(wander, rules{random: rand.New(rand.NewPCG(1, 1))}); r.Verdict == Proved {
		return r
	}
	return v.searchProgress(searchReachable, rules{interrupts: true})
}

func (v verifier) proveFinishes() Result {
	return v.searchProgress(searchFinishes, rules{interrupts: true})
}

// guesses lists the questions that were met, and some of whose answers may be impossible.
func (s *search) guesses() (list []string) {
	for _, q := range s.questions {
		if s.mover.met[q.id] && q.guess != "" && !q.rare {
			list = append(list, describeGuess(q, q.guess))
		}
	}
	return list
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
		if to := s.engine.Save(nil); p.unreached < unreached {
			at, frontier = to, append(frontier, at, to)
		} else if at = to; moves%movesPerWalk == 0 {
			at = frontier[p.random.IntN(len(frontier))]
		}
	}
	return Result{Property: reachableText, Verdict: Proved, States: len(frontier)}
}

func searchFinishes(s *search) Result {
	var finishing []int        // states that can finish, whose predecessors are yet to be marked
	var predecessors [][]int32 // by state
	s.seen = func(from, to int, status bt.Status, err error) bool {
		for to >= len(predecessors) {
			predecessors = append(predecessors, nil)
		}
		switch before := predecessors[to]; {
		case err != nil || s.mover.halt: // being interrupted is not finishing
		case status != bt.Running:
			if len(finishing) == 0 || finishing[len(finishing)-1] != from {
				finishing = append(finishing, from)
			}
		case len(before) == 0 || before[len(before)-1] != int32(from):
			predecessors[to], s.bytes = append(before, int32(from)), s.bytes+4
		}
		return false
	}
	s.run()
	r := s.conclude(finishesText)
	if r.Verdict != Proved {
		return r
	}
	canFinish := make([]bool, len(s.states))
	for _, at := range finishing {
		canFinish[at] = true
	}
	for ; len(finishing) > 0; finishing = finishing[1:] {
		for _, at := range predecessors[finishing[0]] {
			if !canFinish[at] {
				canFinish[at], finishing = true, append(finishing, int(at))
			}
		}
	}
	if stuck := slices.Index(canFinish, false); stuck >= 0 {
		review := s.review(s.pathTo(stuck), guard{})
		r.Verdict, r.Ticks, r.Reasons = Refuted, review.lines, []string{s.describeStuck()}
		if review.guesses != nil {
			r.doubt(review.guesses)
		}
	}
	return r
}

// describeStuck names the innermost node that is running.
func (s *search) describeStuck() string {
	for id := len(s.sites) - 1; id >= 0; id-- {
		if n := s.tree.Node(id); s.running(id) {
			return fmt.Sprintf("%v: once %s is running like this, the tree never finishes", n.Pos(), btxml.Title(n))
		}
	}
	return fmt.Sprintf("%v: a run that starts like this never finishes", s.tree.Root().Pos())
}

// doubt withdraws a refutation whose run rests on guesses.
func (r *Result) doubt(guesses []string) {
	r.Verdict, r.Reasons = NotProved, slices.Concat(r.Reasons, []string{"this run may be impossible, because values are not modelled:"}, guesses)
}
