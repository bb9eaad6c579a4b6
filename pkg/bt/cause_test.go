package bt_test

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/btexec/btexec/pkg/bt"
	"github.com/btexec/btexec/pkg/script"
)

// inputs holds each leaf's answer by ID, and under the key entryK the value of the entry k.
type inputs map[int]int

const entryK = -1

var inputAnswers = []bt.Status{bt.Running, bt.Success, bt.Failure}

// A panel answers for the leaves of a tree with whatever it was last given.
type panel struct {
	tree   *bt.Tree
	inputs inputs
}

func (p *panel) Tick(n *bt.Node) bt.Status { return inputAnswers[p.inputs[n.ID()]] }

func (p *panel) tick(t *testing.T, in inputs) []bt.Event {
	p.inputs = in
	p.tree.Blackboard().Set("k", script.Int(int64(in[entryK])))
	if _, err := p.tree.Tick(0); err != nil {
		t.Fatal(err)
	}
	return p.tree.Events()
}

func newPanel(t *testing.T, seed uint64, types []string) *panel {
	p := new(panel)
	p.tree = build(t, randomSpec(seed, types, p))
	p.tree.Blackboard().Entry("k") // so that a twin can restore it
	p.tree.Record(nil)
	return p
}

// inputOf returns the input that a node answers from, if it has one.
func inputOf(n *bt.Node) (int, bool) {
	if n.NumChildren() == 0 {
		return n.ID(), true
	}
	return entryK, len(n.Uses()) > 0
}

func TestTheCauseOfAHaltIsAnInputWhoseEarlierAnswerWouldHavePreventedIt(t *testing.T) {
	types := []string{
		"ReactiveSequence 0", "ReactiveSequence 0", "ReactiveFallback 0", "ReactiveFallback 0", "Sequence 0", "Fallback 0", "Inverter 1",
		"ForceSuccess 1", "SubTree 1", "Parallel 0", "WhileDoElse 3", "IfThenElse 3", "KeepRunningUntilFailure 1", "PauseUnless 2", "PauseUnless 3",
		"Switch2 3 variable={@k} case_1=0 case_2=1", "Sequence 0 _while=@k!=1", "Inverter 1 _skipIf=@k==2", "Precondition 1 if=@k>0",
	}
	checked := 0
	for seed := range uint64(2 * trials) {
		random := rand.New(rand.NewPCG(seed, 1))
		p, twin, now := newPanel(t, seed, types), newPanel(t, seed, types), inputs{}
		for id := entryK; id < p.tree.Len(); id++ {
			now[id] = random.IntN(3)
		}
		for step := range 15 {
			// A tree that is not at rest may halt a leaf because of a change some ticks ago.
			p.tick(t, now)
			before := p.tree.Save(nil)
			p.tick(t, now)
			atRest := slices.Equal(before, p.tree.Save(nil))
			earlier := now
			now = maps.Clone(now)
			for range 1 + p.tree.Len()/4 {
				now[random.IntN(p.tree.Len()+1)-1] = random.IntN(3)
			}
			for _, e := range p.tick(t, now) {
				if !atRest || !e.Halted() || e.Node.NumChildren() > 0 {
					continue
				}
				// saves reports whether the leaf would have gone on, had one input stayed as it was. The
				// changes of leaves that were not ticked cannot have been seen, and are left out.
				saves := func(input int) bool {
					twin.tree.Restore(before)
					if twin.tree.Node(e.Node.ID()).Status() != bt.Running || now[input] == earlier[input] {
						return false
					}
					kept := maps.Clone(earlier)
					kept[entryK] = now[entryK]
					for _, seen := range p.tree.Events() {
						if !seen.Halted() {
							kept[seen.Node.ID()] = now[seen.Node.ID()]
						}
					}
					kept[input] = earlier[input]
					halted := slices.ContainsFunc(twin.tick(t, kept), func(h bt.Event) bool { return h.Halted() && h.Node.ID() == e.Node.ID() })
					return !halted && twin.tree.Node(e.Node.ID()).Status() == bt.Running
				}
				named, hasInput := inputOf(e.Cause)
				if hasInput && saves(named) {
					checked++
				} else if others := slices.DeleteFunc(slices.Sorted(maps.Keys(now)), func(input int) bool { return !saves(input) }); len(others) > 0 {
					t.Fatalf("seed %d, step %d: %d is halted by %d and not by one of %v\n%s", seed, step, e.Node.ID(), e.Cause.ID(), others,
						outline(p.tree.Root(), earlier, now))
				}
			}
		}
	}
	if checked < trials/2 {
		t.Errorf("only %d halts were checked", checked)
	}
}

func outline(n *bt.Node, earlier, now inputs) string {
	text := fmt.Sprint(n.ID(), ":", n.Tag())
	if input, ok := inputOf(n); ok && input == entryK {
		text += fmt.Sprintf("[%v k=%d>%d]", n.Attrs(), earlier[input], now[input])
	} else if ok {
		return fmt.Sprintf("%d:%.1s>%.1s", input, inputAnswers[earlier[input]], inputAnswers[now[input]])
	}
	var children []string
	for i := range n.NumChildren() {
		children = append(children, outline(n.Child(i), earlier, now))
	}
	return fmt.Sprint(text, children)
}

func TestEventsAreTheSameWithAndWithoutAProbe(t *testing.T) {
	describe := func(events []bt.Event) (text string) {
		for _, e := range events {
			text += fmt.Sprint(e.Node.ID(), e.From, e.To, e.Cause != nil, ";")
		}
		return text
	}
	for seed := range trials {
		plain, plainWorld := grow(t, seed, everything)
		probed, probedWorld := grow(t, seed, everything)
		plain.Record(nil)
		probed.Probe(func(*bt.Node, bt.Status) {})
		for step := range 8 {
			plainWorld.tick(t, plain, step)
			probedWorld.tick(t, probed, step)
			changes := slices.DeleteFunc(slices.Clone(probed.Events()), func(e bt.Event) bool { return !e.Changed() && !e.Halted() })
			if describe(slices.Collect(plain.Changes())) != describe(changes) || describe(plain.Events()) != describe(probed.Events()) {
				t.Fatalf("seed %d, step %d:\n%s\n%s", seed, step, describe(plain.Events()), describe(probed.Events()))
			}
		}
	}
}
