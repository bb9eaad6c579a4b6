package verify

import (
	"fmt"
	"slices"
	"strings"

	"github.com/btexec/btexec/internal/tools/trace"
	"github.com/btexec/btexec/pkg/bt"
)

// A narrator plays moves whose answers come from elsewhere, and describes each in a line.
type narrator struct {
	*model
	source  func(*question) int
	lines   []string
	reached []bool // by node ID

	ticks  int
	events []string
	told   int // how many of the engine's events have been looked at
}

func (m *model) narrate(source func(*question) int) *narrator {
	m.engine.Restore(m.start)
	return &narrator{model: m, source: source, reached: make([]bool, len(m.sites))}
}

func (p *narrator) step(halt bool) (bt.Status, error) {
	p.events, p.told = p.events[:0], 0
	status, err := p.play(p, halt)
	if p.tellHalts(); halt {
		p.lines = append(p.lines, strings.TrimSpace("halted from outside  "+strings.Join(p.events, " ")))
	} else {
		p.ticks++
		p.lines = append(p.lines, trace.Line(p.ticks, status, p.events))
	}
	return status, err
}

func (p *narrator) answer(q *question) int {
	word := p.source(q)
	if q != p.pause { // which is asked while the engine still has the last tick's events
		p.tellHalts()
	}
	if word > 0 || !q.momentary() {
		p.events = append(p.events, q.label+":"+q.words[word])
	}
	return word
}

func (p *narrator) tellHalts() {
	events := p.engine.Events()
	for _, e := range events[p.told:] {
		if e.Halted() && p.sites[e.Node.ID()].leaf != nil {
			p.events = append(p.events, p.labels[e.Node.ID()]+":HALTED")
		}
	}
	p.told = len(events)
}

func (p *narrator) entered(n *bt.Node) { p.reached[n.ID()] = true }

func (*narrator) left(*bt.Node, bt.Status) {}

// A review says whether a path that a search found can really happen.
type review struct {
	lines     []string
	disagreed []int    // classes that got two answers in one tick
	guesses   []string // what it takes for granted about unknown entries
}

// review plays a path again, and leaves the engine at its end.
func (m *model) review(path []move, g guard) (r review) {
	var answers []answer
	first := map[int]int{}
	p := m.narrate(func(q *question) int {
		word, guess := int(answers[0].word), q.guess
		if answers = answers[1:]; g.asks(q) || q.rare && word == 0 {
			guess = ""
		}
		if q.alike != nil && (q.alike.stateless || g.asks(q)) && (!q.aborts(word) || q.contained) {
			class := m.classOf(q.alike)
			if earlier, ok := first[class]; !ok {
				first[class] = word
			} else if earlier != word && q.alike.volatile == "" {
				r.disagreed = append(r.disagreed, class)
			} else if earlier != word {
				guess = q.alike.volatile
			}
		}
		if text := describeGuess(q, guess); guess != "" && !slices.Contains(r.guesses, text) {
			r.guesses = append(r.guesses, text)
		}
		return word
	})
	for _, mv := range path {
		answers = mv.answers
		clear(first)
		_, _ = p.step(mv.halt) // the search has seen any error
	}
	r.lines = p.lines
	return r
}

func describeGuess(q *question, why string) string {
	return fmt.Sprintf("%v: %s depends on %s", q.node.Pos(), q.label, why)
}

// doubt withdraws a refutation whose run rests on guesses.
func (r *Result) doubt(guesses []string) {
	r.Verdict, r.doubted = NotProved, true
	r.Reasons = slices.Concat(r.Reasons, []string{"this run may be impossible, because values are not modelled:"}, guesses)
}
