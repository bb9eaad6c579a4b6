package faults

import (
	"fmt"
	"strings"

	"github.com/btexec/btexec/pkg/bt"
)

const actionType = "example_interfaces/action/Fibonacci"

var (
	serverNames = []string{"a", "b"}
	guardTopics = []string{"g0", "g1"}
)

const fixedLeaves = `
Blip: {topic: blip, type: std_msgs/msg/Bool, max_age: never, succeed_if: msg.data}
A: &a {action: a, type: example_interfaces/action/Fibonacci}
B: {<<: *a, action: b}
Timed: {<<: *a, timeout: 0.3}
Resting: {<<: *a, action: b, retry_after: 0.5}
Insistent: {<<: *a, retry_rejected: 1}
Brake: {<<: *a, action: b, wait_for_stop: false}
Following:
  <<: *a
  ports: {order: {type: int, default: "{order}"}}
  goal: {order: "{order}"}
  replace_goal: true
`

var actionTags = []string{"A", "A", "B", "B", "Timed", "Resting", "Insistent", "Brake", "Following"}

// A declaration is one way to declare a guard, whose message is true while its button is pressed.
type declaration struct {
	topic      string
	all        bool // publishers: all, and otherwise agree
	ages       bool // max_age is maxAge, and otherwise never
	hasDefault bool // which is "released"
	needsTwo   bool // min_publishers: 2
}

// declarations returns every way to declare the guard of a topic.
func declarations(topic string) (list []declaration) {
	for _, all := range []bool{false, true} {
		for _, ages := range []bool{false, true} {
			plain := declaration{topic: topic, all: all, ages: ages}
			withDefault, withMinimum := plain, plain
			withDefault.hasDefault, withMinimum.needsTwo = true, true
			list = append(list, plain, withDefault, withMinimum)
		}
	}
	return list
}

func choose[T any](condition bool, yes, no T) T {
	if condition {
		return yes
	}
	return no
}

func (d declaration) tag() string {
	return strings.ToUpper(d.topic) + choose(d.all, "All", "Agree") + choose(d.ages, "", "Never") +
		choose(d.hasDefault, "Default", "") + choose(d.needsTwo, "Two", "")
}

func leavesFile() string {
	file := fixedLeaves + missionLeaves
	for _, topic := range guardTopics {
		for _, d := range declarations(topic) {
			file += fmt.Sprintf("%s: {topic: %s, type: std_msgs/msg/Bool, succeed_if: '!msg.data', publishers: %s, max_age: %s%s%s}\n",
				d.tag(), topic, choose(d.all, "all", "agree"), choose(d.ages, maxAge.String(), "never"),
				choose(d.hasDefault, ", default: {data: false}", ""), choose(d.needsTwo, ", min_publishers: 2", ""))
		}
	}
	return file
}

func wrap(tag, attrs, inner string) string {
	return fmt.Sprintf("<%s%s>%s</%[1]s>", tag, attrs, inner)
}

// guarded returns a node that runs only while a guard holds.
func (w *world) guarded(guard int, inner string) string {
	if xml := w.missionGuard(guard, inner); xml != "" {
		return xml
	}
	return wrap("ReactiveSequence", "", "<"+w.guards[guard].tag()+"/>"+inner)
}

// newTree returns a guarded tree as XML.
func (w *world) newTree() string {
	var body string
	if w.healthy {
		body = w.mission()
	} else {
		body = w.randomNode(1 + w.IntN(3))
	}
	if w.blips {
		body = "<ForceSuccess><Blip/></ForceSuccess>" + body
	}
	return w.guarded(0, body)
}

func (w *world) randomNode(depth int) string {
	if depth == 0 {
		return "<" + pick(w.Rand, actionTags...) + "/>"
	}
	children := func(n int) string {
		var xml strings.Builder
		for range n {
			xml.WriteString(w.missionNode(w.randomNode(w.IntN(depth))))
		}
		return xml.String()
	}
	switch w.IntN(9) {
	case 0:
		return w.guarded(1, children(1))
	case 1:
		return wrap("ReactiveFallback", "", w.guarded(1, children(1))+children(1))
	case 2:
		return wrap("Parallel", pick(w.Rand, "", ` success_count="1"`), children(2))
	case 3:
		return wrap("Timeout", fmt.Sprintf(` msec="%d"`, 1+w.IntN(400)), children(1))
	case 4:
		return wrap(pick(w.Rand, "Inverter", "ForceSuccess", "KeepRunningUntilFailure"), "", children(1))
	case 5:
		return wrap("RetryUntilSuccessful", ` num_attempts="3"`, children(1))
	}
	return wrap(pick(w.Rand, "Sequence", "Sequence", "Fallback", "ReactiveFallback", "SequenceStar"), "", children(2+w.IntN(2)))
}

// rounds is how often a mission repeats a step under _while.
const rounds = 2

// mission returns a tree that has no cause of its own to halt or fail a step, so that the oracle
// knows what a run must do.
func (w *world) mission() string {
	var steps strings.Builder
	for i := range 1 + w.IntN(3) {
		tag := pick(w.Rand, "A", "B")
		switch w.IntN(5) {
		case 0:
			steps.WriteString("<Parallel><A/><B/></Parallel>")
		case 1:
			steps.WriteString(w.guarded(1, "<"+tag+"/>"))
		case 2:
			fmt.Fprintf(&steps, `<Script code="n%d := 0"/><Repeat num_cycles="-1" _while="n%[1]d &lt; %d"><%s _onSuccess="n%[1]d += 1"/></Repeat>`,
				i, rounds, tag)
		default:
			steps.WriteString(w.missionNode("<" + tag + "/>"))
		}
	}
	return wrap("Sequence", "", steps.String())
}

// quota returns how many of a node's goals succeed in one run of a mission.
func quota(n *bt.Node) int {
	switch {
	case n.Tag() != "A" && n.Tag() != "B":
		return 0
	case n.Parent().Tag() == "Repeat":
		return rounds
	}
	return 1
}

// guardsOf returns the guards that must hold for a leaf to run.
func (w *world) guardsOf(leaf *bt.Node) (guards []*guard) {
	for child, n := leaf, leaf.Parent(); n != nil; child, n = n, n.Parent() {
		guarding := n.Tag() == "ReactiveSequence" || n.Tag() == "PauseUnless" && child == n.Child(1)
		for _, g := range w.guards {
			if guarding && n.Child(0).Tag() == g.tag() {
				guards = append(guards, g)
			}
		}
	}
	return guards
}
