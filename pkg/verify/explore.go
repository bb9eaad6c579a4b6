package verify

import (
	"errors"
	"fmt"
	"slices"

	"github.com/btexec/btexec/pkg/bt"
	"github.com/btexec/btexec/pkg/script"
)

// What a search may use for each of Options.MaxStates, on average.
const (
	bytesPerState = 400
	workPerState  = 2000 // nodes restored and visited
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

	states      []state
	index       map[string]int
	scratch     []byte
	bytes, work int
	reportAt    int
	inexact     bool // some play disagreed with itself, and was kept
	guessed     bool // some play may be impossible for want of a value
	stopped     bool
	gaveUp      string // why the search is not complete
	fault       string // the first error that a tick can end in
	faultPath   []move
}

func (v verifier) newSearch(r rules, exact bool) *search {
	return &search{
		verifier: v, exact: exact, states: []state{{saved: string(v.start)}}, index: map[string]int{string(v.start): 0},
		mover: &mover{model: v.model, rules: r, reached: make([]bool, len(v.sites)), unreached: len(v.sites)},
	}
}

func (s *search) run() {
	var from []byte
	for at := 0; at < len(s.states) && !s.stopped; at++ {
		from = append(from[:0], s.states[at].saved...)
		s.expand(at, from, false)
		if s.mover.interrupts && !s.stopped {
			s.expand(at, from, true)
		}
	}
}

func (s *search) expand(at int, from []byte, halt bool) {
	p := s.mover
	for again := true; again; {
		again = false
		p.each(from, halt, func(status bt.Status, err error) bool {
			s.account(at)
			if s.exact && len(p.disagreed) > 0 {
				p.tied[p.disagreed[0]], again = true, true
			} else if !p.dropped && !s.stopped {
				s.take(at, status, err)
			}
			s.inexact, s.guessed = s.inexact || !again && len(p.disagreed) > 0, s.guessed || p.guessed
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
	case (s.bytes+s.mover.bytes)/bytesPerState > max(s.MaxStates, DefaultMaxStates):
		s.giveUp(fmt.Sprintf("%d states fill the memory limit", len(s.states)))
	case s.work/workPerState > max(s.MaxStates, DefaultMaxStates):
		s.giveUp(fmt.Sprintf("the ticks from %d states can go too many ways", len(s.states)))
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
	if e := s.restlessEntry(); e != nil {
		why = fmt.Sprintf("{%s} takes ever more values, and %s", e.Key, why)
	}
	s.gaveUp, s.stopped = why+" (see --max-states)", true
}

// restlessEntry returns an entry that seems to be the reason for so many states, or nil.
func (s *search) restlessEntry() (found *bt.Entry) {
	const samples = 200
	values, most := map[*bt.Entry]map[script.Value]bool{}, min(len(s.states), samples)/4
	for i := 0; i < len(s.states); i += len(s.states)/samples + 1 {
		s.engine.Restore([]byte(s.states[i].saved))
		for e := range s.entries {
			if values[e] == nil {
				values[e] = map[script.Value]bool{}
			}
			if values[e][e.Get()] = true; len(values[e]) > max(most, 4) {
				found, most = e, len(values[e])
			}
		}
	}
	return found
}

func (s *search) checkValues() {
	for e := range s.entries {
		if v := e.Get(); v.Kind() > script.KindFloat && len(v.String()) > maxValueSize && e.Writes() > 1 {
			s.gaveUp, s.stopped = fmt.Sprintf("{%s} grows past %d bytes", e.Key, maxValueSize), true
		}
	}
}

func (m *model) entries(yield func(*bt.Entry) bool) {
	for _, board := range m.engine.Blackboards() {
		for _, e := range board.Entries() {
			if !yield(e) {
				return
			}
		}
	}
}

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
	r := Result{Property: property, Verdict: NotProved, States: len(s.states)}
	switch {
	case s.fault != "":
		r.Reasons, r.Ticks = []string{"a tick can end in an error: " + s.fault}, s.review(s.faultPath, guard{}).lines
	case s.gaveUp != "":
		r.Reasons = []string{s.gaveUp}
	default:
		r.Verdict = Proved
	}
	return r
}
