package crashes

import (
	"fmt"
	"math/rand/v2"
	"strings"
)

const leavesFile = `
Move:
  action: move
  type: example_interfaces/action/Fibonacci
  ports: {key: int}
  goal: {order: "{key}"}
  outputs: {echo: "result.sequence[0]"}
Ask: {service: ask, type: example_interfaces/srv/AddTwoInts, ports: {key: int}, request: {a: "{key}"}, succeed_if: response.sum == key}
`

// A part is a random subtree: its XML, and what running it undisturbed does.
type part struct {
	xml string
	run func() (succeeds bool)
}

// A plan is a random tree whose every step, in every round, has a key of its own: a thousand times
// the number of its leaf, plus how often that leaf has finished.
type plan struct {
	*rand.Rand
	leaves   int
	subtrees []string
	failing  map[int64]bool // the steps that their servers fail
	steps    []int64        // of the undisturbed run, in order
	parallel bool           // so that order is not certain
	succeeds bool
}

func newPlan(r *rand.Rand) (*plan, string) {
	p := &plan{Rand: r, failing: map[int64]bool{}}
	top := p.sequence(1+r.IntN(2), kinds{fail: true, move: true})
	p.succeeds = top.run()
	var counters []string
	for leaf := 1; leaf <= p.leaves; leaf++ {
		counters = append(counters, fmt.Sprintf("k%d := %[1]d000", leaf))
	}
	return p, fmt.Sprintf(`<root main_tree_to_execute="Main"><BehaviorTree ID="Main"><Sequence><Script code="%s"/>%s</Sequence></BehaviorTree>%s</root>`,
		strings.Join(counters, "; "), top.xml, strings.Join(p.subtrees, ""))
}

// kinds say what the leaves of a part may do.
type kinds struct{ fail, move bool }

func (p *plan) leaf(may kinds) part {
	p.leaves++
	leaf, tag := p.leaves, "Ask"
	if may.move && p.IntN(4) > 0 {
		tag = "Move"
	}
	key := int64(leaf) * 1000
	return part{
		xml: fmt.Sprintf(`<%s name="leaf%d" key="{@k%[2]d}" _post="@k%[2]d += 1"/>`, tag, leaf),
		run: func() bool {
			p.steps, p.failing[key] = append(p.steps, key), may.fail && p.IntN(5) == 0
			key++
			return !p.failing[key-1]
		},
	}
}

func wrap(tag, attributes string, run func() bool, children ...part) part {
	var xml strings.Builder
	for _, child := range children {
		xml.WriteString(child.xml)
	}
	return part{fmt.Sprintf("<%s%s>%s</%[1]s>", tag, attributes, xml.String()), run}
}

func (p *plan) sequence(depth int, may kinds) part {
	a, b := p.part(depth, may), p.part(depth, may)
	return wrap("Sequence", "", func() bool { return a.run() && b.run() }, a, b)
}

func (p *plan) part(depth int, may kinds) part {
	if depth == 0 {
		return p.leaf(may)
	}
	depth = p.IntN(depth)
	switch kind := p.IntN(9); kind {
	case 0:
		return p.sequence(depth, may)
	case 1:
		a, b := p.part(depth, may), p.part(depth, may)
		return wrap("Fallback", "", func() bool { return a.run() || b.run() }, a, b)
	case 2:
		may.fail, p.parallel = false, true // a failure would halt the other branch wherever it is
		a, b := p.part(depth, may), p.part(depth, may)
		return wrap("Parallel", "", func() bool { return a.run() && b.run() }, a, b)
	case 3:
		work, cleanUp := p.part(depth, may), p.leaf(kinds{})
		return wrap("Finally", "", func() bool {
			succeeds := work.run()
			return cleanUp.run() && succeeds
		}, work, cleanUp)
	default:
		return p.decorator(kind, p.part(depth, may), may)
	}
}

func (p *plan) decorator(kind int, child part, may kinds) part {
	twice := func(goOnAfter bool) func() bool {
		return func() bool {
			if first := child.run(); first != goOnAfter {
				return first
			}
			return child.run()
		}
	}
	switch {
	case kind == 4:
		return wrap("Repeat", ` num_cycles="2"`, twice(true), child)
	case kind == 5:
		return wrap("ForEach", ` items="a;b" item="{item}"`, twice(true), child)
	case kind == 6:
		return wrap("RetryUntilSuccessful", ` num_attempts="2"`, twice(false), child)
	case kind == 7 && may.move:
		return wrap("PauseUnless", "", child.run, part{xml: "<AlwaysSuccess/>"}, child)
	}
	id := fmt.Sprint("Sub", len(p.subtrees))
	p.subtrees = append(p.subtrees, wrap("BehaviorTree", ` ID="`+id+`"`, nil, child).xml)
	return part{`<SubTree ID="` + id + `"/>`, child.run}
}
