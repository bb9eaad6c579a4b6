package verify

import (
	"slices"

	"github.com/btexec/btexec/pkg/bt"
)

// A policy is one way for the world to behave from now on: all actions end alike, all conditions
// answer alike, and every timer fires. Only the guesses are left open.
type policy struct{ actions, conditions bt.Status }

var policies = []policy{
	{bt.Failure, bt.Failure}, {bt.Success, bt.Success}, {bt.Failure, bt.Success}, {bt.Success, bt.Failure},
}

// maxPolicyPlays bounds the ways in which the guesses of one tick can turn out.
const maxPolicyPlays = 1000

func (p *policy) word(q *question) int {
	switch {
	case q.timer != nil:
		return 1
	case q.rare:
		return 0
	case q.alike != nil:
		return slices.Index(q.statuses, p.conditions)
	}
	return max(slices.Index(q.statuses, p.actions), 0)
}

// A step is a move under a policy to a state that is not known to win.
type step struct {
	to int
	listUse
}

// A listUse is what a move did with lists of unknown length, by the node IDs of their loops.
type listUse struct{ started, advanced []int }

// applyPolicy marks the states from which the policy finishes, whatever the guesses are.
func (e *endgame) applyPolicy(p policy) {
	e.mover.rules = rules{policy: &p, tied: e.mover.tied}
	steps := make([][]step, len(e.wins))
	var losers []int
	for at := range e.wins {
		if e.wins[at] || e.stopped {
			continue
		}
		plays, lost := 0, false
		e.seen = func(_, to int, status bt.Status, err error) bool {
			plays++
			lost = err != nil || plays > maxPolicyPlays
			if !lost && status == bt.Running && !e.wins[to] {
				steps[at] = append(steps[at], step{to, e.mover.lists})
			}
			return lost
		}
		e.expand(at, false)
		e.stopped = e.gaveUp != ""
		if lost {
			losers = append(losers, at)
		}
	}
	if e.stopped {
		return
	}
	sources := make([][]int, len(steps))
	for from := range steps {
		for _, s := range steps[from] {
			sources[s.to] = append(sources[s.to], from)
		}
	}
	loses := make([]bool, len(steps))
	for todo := slices.Concat(losers, endlessStates(steps)); len(todo) > 0; todo = todo[1:] {
		if at := todo[0]; !loses[at] {
			loses[at], todo = true, append(todo, sources[at]...)
		}
	}
	for at := range e.wins {
		e.wins[at] = e.wins[at] || !loses[at]
	}
}

// endlessStates returns states on the cycles that can go on for ever. A list is finite, so a cycle
// that advances in one without ever starting it again cannot. It removes such steps as it goes.
func endlessStates(steps [][]step) (endless []int) {
	type loopIn struct{ component, loop int }
	for {
		component := components(steps)
		restarted := map[loopIn]bool{}
		for from := range steps {
			steps[from] = slices.DeleteFunc(steps[from], func(s step) bool { return component[s.to] != component[from] })
			for _, s := range steps[from] {
				for _, loop := range s.started {
					restarted[loopIn{component[from], loop}] = true
				}
			}
		}
		removed := false
		endless = endless[:0]
		for from := range steps {
			before := len(steps[from])
			steps[from] = slices.DeleteFunc(steps[from], func(s step) bool {
				return slices.ContainsFunc(s.advanced, func(loop int) bool { return !restarted[loopIn{component[from], loop}] })
			})
			removed = removed || len(steps[from]) < before
			if len(steps[from]) > 0 {
				endless = append(endless, from)
			}
		}
		if !removed {
			return endless
		}
	}
}

// components numbers the strongly connected components, by Tarjan's algorithm.
func components(steps [][]step) []int {
	order, component := make([]int, len(steps)), make([]int, len(steps))
	var stack []int
	count := 0
	var visit func(at int) (lowest int)
	visit = func(at int) int {
		count++
		order[at], stack = count, append(stack, at)
		lowest := count
		for _, s := range steps[at] {
			if order[s.to] == 0 {
				lowest = min(lowest, visit(s.to))
			} else if component[s.to] == 0 {
				lowest = min(lowest, order[s.to])
			}
		}
		for lowest == order[at] && component[at] == 0 {
			last := len(stack) - 1
			component[stack[last]], stack = lowest, stack[:last]
		}
		return lowest
	}
	for at := range steps {
		if order[at] == 0 {
			visit(at)
		}
	}
	return component
}
