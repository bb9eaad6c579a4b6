package verify

import (
	"fmt"
	"slices"

	"github.com/btexec/btexec/pkg/bt"
	"github.com/btexec/btexec/pkg/btxml"
)

const finishesText = "the tree can always still finish"

func (v verifier) proveFinishes() Result {
	return v.refuteByExample(v.decideFinishes(), verifier.decideFinishes)
}

// decideFinishes finds every state, and then a way to the end of the run from each. If the model has
// guesses, the way must be there however they turn out.
func (v verifier) decideFinishes() Result {
	s := v.newSearch(rules{interrupts: true}, true)
	s.seen = func(int, int, bt.Status, error) bool { return false }
	s.run()
	r := s.conclude(finishesText)
	if r.Verdict != Proved {
		return r
	}
	guesses := s.guesses()
	stuck := s.newEndgame().firstStuck()
	sure := stuck < 0 && (guesses == nil || s.newEndgame().winsAgainstGuesses())
	switch {
	case s.gaveUp != "":
		return s.conclude(finishesText)
	case stuck >= 0:
		review := s.review(s.pathTo(stuck), guard{})
		r.Verdict, r.Ticks, r.Reasons = Refuted, review.lines, []string{s.describeStuck()}
		if review.guesses != nil {
			r.doubt(review.guesses)
		}
	case !sure:
		r.Verdict, r.Reasons, r.doubted = NotProved, append([]string{restsOnGuesses}, guesses...), true
	}
	return r
}

// An endgame marks the states of a complete search from which the tree can finish.
type endgame struct {
	*search
	wins []bool // by state
}

func (s *search) newEndgame() *endgame { return &endgame{s, make([]bool, len(s.states))} }

// firstStuck returns the nearest state from which no moves finish, or -1.
func (e *endgame) firstStuck() int {
	for at := range e.wins {
		if !e.wins[at] && !e.findEnd(at, false, map[int]int{}) {
			return at
		}
	}
	return -1
}

// findEnd searches from a state for a move that finishes, or for a state that is known to win, and
// marks the way there. It skips the states in cameFrom, and adds those that it visits.
func (e *endgame) findEnd(start int, certain bool, cameFrom map[int]int) bool {
	e.mover.rules = rules{hurried: true, certain: certain, tied: e.mover.tied}
	e.mover.forget()
	cameFrom[start] = start
	queue, last := []int{start}, -1
	e.seen = func(from, to int, status bt.Status, err error) bool {
		_, visited := cameFrom[to]
		switch {
		case err != nil: // being interrupted is not finishing
		case status != bt.Running || e.wins[to]:
			last = from
		case !visited:
			cameFrom[to], queue = from, append(queue, to)
		}
		return last >= 0
	}
	for i := 0; i < len(queue) && !e.stopped; i++ {
		e.expand(queue[i], false)
	}
	e.stopped = e.gaveUp != ""
	for at := last; at >= 0 && !e.wins[at]; at = cameFrom[at] {
		e.wins[at] = true
	}
	return last >= 0
}

// winsAgainstGuesses reports whether every state can finish by moves that meet no guess, and by
// policies that work whatever the guesses are.
func (e *endgame) winsAgainstGuesses() bool {
	for left := len(e.wins); left > 0 && !e.stopped; {
		for _, p := range policies {
			e.applyPolicy(p)
		}
		failed, stillLeft := make([]bool, len(e.wins)), 0
		for at := range e.wins {
			visited := map[int]int{}
			if !e.wins[at] && !failed[at] && !e.findEnd(at, true, visited) {
				for state := range visited {
					failed[state] = true
				}
			}
			if !e.wins[at] {
				stillLeft++
			}
		}
		if stillLeft == left {
			break
		}
		left = stillLeft
	}
	return !slices.Contains(e.wins, false)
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
