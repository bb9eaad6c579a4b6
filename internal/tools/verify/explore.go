package verify

import (
	"errors"
	"fmt"
	"slices"

	"github.com/btexec/btexec/pkg/bt"
)

// What a search may use for each of Options.MaxStates, on average.
const (
	bytesPerState  = 400
	workPerState   = 1000 // nodes restored and visited
	statesPerValue = 100  // of any one entry
)

// maxValueSize bounds a string or list, each version of which the engine remembers.
const maxValueSize = 4096

// A state is one that the engine saved between ticks, with a shortest way to it.
type state struct {
	saved  string
	parent int
	via    move
}

// A search visits the states in order of distance from the start.
type search struct {
	verifier
	mover *mover

	// exact makes uses of a condition agree as soon as they are seen not to.
	exact bool
	// seen is told of each move, with the engine still in the state after it, and may end the search.
	seen func(from, to int, status bt.Status, err error) (stop bool)

	states        []state
	index         map[string]int
	values        map[*bt.Entry]map[string]bool // that each of model.variables has taken
	busiest       *bt.Entry                     // the one with the most
	runaway       *bt.Entry                     // the same, if a wary search stopped because of it
	from, scratch []byte
	bytes, work   int
	reportAt      int
	inexact       bool // some play disagreed with itself, and was kept
	stopped       bool
	gaveUp        string // why the search is not complete
	cutShort      bool   // by verifier.effort
	fault         string // the first error that a tick can end in
	faultPath     []move
}

func (v verifier) newSearch(r rules, exact bool) *search {
	if r.tied == nil {
		r.tied = map[int]bool{}
	}
	return &search{
		verifier: v, exact: exact, states: []state{{saved: string(v.start)}}, index: map[string]int{string(v.start): 0},
		values: map[*bt.Entry]map[string]bool{},
		mover:  &mover{model: v.model, rules: r, coverage: v.newCoverage(), met: make([]bool, len(v.questions))},
	}
}

func (s *search) run() {
	for at := 0; at < len(s.states) && !s.stopped; at++ {
		if s.mover.interrupts {
			s.expand(at, true)
		}
		if !s.stopped {
			s.expand(at, false)
		}
	}
}

// expand plays the ticks from a state, or its halts.
func (s *search) expand(at int, halt bool) {
	p := s.mover
	s.from = append(s.from[:0], s.states[at].saved...)
	for again := true; again; {
		again = false
		p.each(s.from, halt, func(status bt.Status, err error) bool {
			s.account(at)
			if s.exact && len(p.disagreed) > 0 {
				p.tied[p.disagreed[0]], again = true, true
				p.forget()
			} else if !p.dropped && !s.stopped {
				s.take(at, status, err)
			}
			s.inexact = s.inexact || !again && len(p.disagreed) > 0
			return !again && !s.stopped
		})
	}
}

func (s *search) take(from int, status bt.Status, err error) {
	p := s.mover
	if err != nil && !errors.Is(err, errAborted) && s.fault == "" {
		s.fault, s.faultPath = err.Error(), s.pathVia(from)
	}
	s.scratch = s.engine.Save(s.scratch[:0])
	to, known := s.index[string(s.scratch)]
	if !known {
		to = len(s.states)
		s.states = append(s.states, state{string(s.scratch), from, move{p.halt, slices.Clone(p.answers)}})
		s.index[s.states[to].saved] = to
		s.bytes += len(s.scratch) + 8*len(p.answers)
		s.checkValues()
	}
	s.stopped = s.seen(from, to, status, err) || s.stopped
}

// account applies the limits, and reports progress.
func (s *search) account(at int) {
	s.work += len(s.sites) + s.visits
	switch {
	case len(s.states) > s.MaxStates:
		s.giveUp(fmt.Sprintf("there are more than %d states", s.MaxStates))
	case (s.bytes+s.mover.bytes)/bytesPerState > s.budget():
		s.giveUp(fmt.Sprintf("%d states fill the memory limit", len(s.states)))
	case s.work/workPerState > s.budget():
		s.giveUp(fmt.Sprintf("the ticks from %d states can go too many ways", len(s.states)))
	case s.effort > 0 && s.work > s.effort && len(s.values[s.busiest]) <= statesPerValue:
		s.gaveUp, s.stopped, s.cutShort = "cut short", true, true
	case s.work >= s.reportAt:
		s.reportAt += 1 << 18
		if s.ctx.Err() != nil {
			s.gaveUp, s.stopped = "interrupted", true
		} else if s.Progress != nil {
			s.Progress(len(s.states), len(s.states)-at)
		}
	}
}

func (s *search) giveUp(why string) {
	if e := s.busiest; e != nil && len(s.values[e]) > statesPerValue {
		why += fmt.Sprintf("; {%s} has taken %d values", e.Key, len(s.values[e]))
	}
	s.gaveUp, s.stopped = why+" (see --max-states)", true
}

// checkValues ends the search early when a script counts, or adds to a string, without bound.
func (s *search) checkValues() {
	for _, variable := range s.variables {
		e, v := variable.inTree, variable.inModel.Get()
		if s.values[e] == nil {
			s.values[e] = map[string]bool{}
		}
		text := v.String()
		if s.values[e][text] = true; len(s.values[e]) > len(s.values[s.busiest]) {
			s.busiest = e
		}
		growing := len(text) > maxValueSize && len(s.values[e]) > 10
		switch {
		case s.wary && (growing || len(s.values[e]) > statesPerValue) && s.flow.unknown[e] == "":
			s.gaveUp, s.stopped, s.runaway = "cut short", true, e
		case growing:
			s.gaveUp, s.stopped = fmt.Sprintf("{%s} seems to grow without bound: it is past %d bytes", e.Key, maxValueSize), true
		case len(s.values[e]) > s.budget()/statesPerValue:
			s.giveUp("a script's values seem to be unbounded")
		}
	}
}

// budget is MaxStates, except that a low one does not lower the other limits.
func (s *search) budget() int { return max(s.MaxStates, DefaultMaxStates) }

// pathTo returns the moves that lead to a state.
func (s *search) pathTo(at int) (path []move) {
	for ; at != 0; at = s.states[at].parent {
		path = append(path, s.states[at].via)
	}
	slices.Reverse(path)
	return path
}

// pathVia returns the moves that lead to a state, and then the one just played.
func (s *search) pathVia(from int) []move {
	return append(s.pathTo(from), move{s.mover.halt, slices.Clone(s.mover.answers)})
}

// conclude returns the Result of a search that found no counterexample.
func (s *search) conclude(property string) Result {
	r := Result{Property: property, Verdict: NotProved, States: len(s.states), work: s.work, cutShort: s.cutShort && s.fault == ""}
	switch {
	case s.fault != "":
		r.Reasons, r.Ticks = []string{"a tick can end in an error: " + s.fault}, s.review(s.faultPath, guard{}).lines
	case s.gaveUp != "":
		r.Reasons, r.runaway = []string{s.gaveUp}, s.runaway
	default:
		r.Verdict = Proved
	}
	return r
}

const restsOnGuesses = "it holds only if values that are not modelled allow it:"

// guesses lists the questions that were met, and some of whose answers may be impossible.
func (s *search) guesses() (list []string) {
	for _, q := range s.questions {
		if s.mover.met[q.id] && q.isGuess() {
			list = append(list, describeGuess(q, q.guess))
		}
	}
	return list
}
