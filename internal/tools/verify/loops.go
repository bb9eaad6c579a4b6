package verify

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/btexec/btexec/pkg/bt"
)

// The ports of the built-in loops.
var (
	countPorts = []string{"num_cycles", "num_attempts"}
	listPorts  = []string{"queue", "items"}
	itemPorts  = []string{"value", "item"}
)

var roundWords = []string{"MORE", "DONE"}

// exampleSizes are tried in turn for the counts, lists and durations that the world gives.
var exampleSizes = []int{1, 2, 0, 3}

// sizePort returns the port that gives a built-in node its count, list or duration, or "".
func sizePort(m *bt.Manifest) string {
	for _, name := range slices.Concat(countPorts, listPorts, []string{"msec", "delay_msec"}) {
		if m.Port(name) != nil {
			return name
		}
	}
	return ""
}

// sized returns the literal of a count, list or duration.
func sized(port string, size int) string {
	switch {
	case !slices.Contains(listPorts, port):
		return strconv.Itoa(size)
	case size == 0:
		return ""
	}
	return strings.Repeat("0;", size-1) + "0"
}

// guessSize rewrites a node whose count, list or duration is unknown. A loop is asked at each round
// whether there is another, which covers every size at once, and a few runs that no size allows.
// An example has one size in place of each that the world is free to choose, so its runs are real.
func (r *rewriter) guessSize(s *bt.Spec, p *part, port string) {
	// The items are unknown too, so the model's are left nowhere.
	s.Attrs = slices.DeleteFunc(s.Attrs, func(a bt.Attr) bool { return slices.Contains(itemPorts, a.Name) || a.Name == "index" })
	if r.flow.asGiven(p) {
		r.sized = append(r.sized, p.node)
		if r.sketch.example != nil {
			set(s, port, sized(port, *r.sketch.example))
			return
		}
	}
	if !slices.Contains(countPorts, port) && !slices.Contains(listPorts, port) {
		set(s, port, "{"+r.guess(p, port, "some", "none")+"}")
		return
	}
	set(s, port, sized(port, 1))
	q := r.add(&question{node: p.node, words: roundWords, guess: r.flow.unknown[p.unknown], midTick: true}, "."+port)
	site := &r.sites[p.node.ID()]
	site.rounds, site.finite = q, slices.Contains(listPorts, port) // a count may be -1, or keep growing
	r.bindings = append(r.bindings, func() {
		r.engine.Node(p.node.ID()).DecideRounds(func() bool { return r.player.answer(q) == 0 })
	})
}

// examples yields a verifier for each of exampleSizes, if the tree has a size to choose.
func (v verifier) examples(yield func(verifier) bool) {
	for _, size := range exampleSizes {
		s := v.sketch
		s.example = &size
		if v.sized == nil || !yield(v.with(s).within(sampleEffort)) {
			return
		}
	}
}

// refuteByExample looks for a real counterexample, after a proof has met one that may not be.
func (v verifier) refuteByExample(doubtful Result, prove func(verifier) Result) Result {
	if !doubtful.doubted {
		return doubtful
	}
	for example := range v.examples {
		if r := prove(example); r.Verdict == Refuted {
			r.Reasons = append(r.Reasons, fmt.Sprintf("this is with %d as the size of %s", *example.sketch.example, v.describeSized()))
			return r
		}
	}
	return doubtful
}

func (m *model) describeSized() string {
	var texts []string
	for _, n := range m.sized {
		port := sizePort(n.Manifest())
		text, _ := n.Attr(port)
		texts = append(texts, port+"="+text)
	}
	return enumerate(texts)
}

// widening proves a property of a tree that may count without bound. When an entry has taken many
// values, it first tries a model in which that entry may hold anything.
func (v verifier) widening(prove func(verifier) Result) Result {
	wary := v
	wary.wary = true
	r := prove(wary)
	if r.runaway == nil {
		return r
	}
	for r.runaway != nil {
		s := wary.sketch
		s.widened = append(slices.Clip(s.widened), r.runaway)
		wary = wary.with(s)
		r = prove(wary)
	}
	if r.Verdict != NotProved {
		return r
	}
	return prove(v)
}
