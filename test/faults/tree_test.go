package faults

import (
	"fmt"
	"math/rand/v2"
	"strings"

	"github.com/btexec/btexec/pkg/bt"
)

const actionType = "example_interfaces/action/Fibonacci"

var (
	serverNames = []string{"a", "b"}
	guardNames  = []string{"G0", "G1"}
)

const leavesFile = `
G0: &guard {topic: g0, type: std_msgs/msg/Bool, max_age: never, succeed_if: msg.data, qos: {durability: transient_local}}
G1: {<<: *guard, topic: g1}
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

func pick[T any](r *rand.Rand, items ...T) T { return items[r.IntN(len(items))] }

// randomTree returns a guarded tree as XML.
func randomTree(r *rand.Rand) string {
	return "<ReactiveSequence><G0/>" + randomNode(r, 1+r.IntN(3)) + "</ReactiveSequence>"
}

func randomNode(r *rand.Rand, depth int) string {
	if depth == 0 {
		return "<" + pick(r, actionTags...) + "/>"
	}
	children := func(n int) string {
		var xml strings.Builder
		for range n {
			xml.WriteString(randomNode(r, r.IntN(depth)))
		}
		return xml.String()
	}
	wrap := func(tag, attrs, inner string) string { return fmt.Sprintf("<%s%s>%s</%[1]s>", tag, attrs, inner) }
	switch r.IntN(9) {
	case 0:
		return wrap("ReactiveSequence", "", "<G1/>"+children(1))
	case 1:
		return wrap("ReactiveFallback", "", wrap("ReactiveSequence", "", "<G1/>"+children(1))+children(1))
	case 2:
		return wrap("Parallel", pick(r, "", ` success_count="1"`), children(2))
	case 3:
		return wrap("Timeout", fmt.Sprintf(` msec="%d"`, 1+r.IntN(400)), children(1))
	case 4:
		return wrap(pick(r, "Inverter", "ForceSuccess", "KeepRunningUntilFailure"), "", children(1))
	case 5:
		return wrap("RetryUntilSuccessful", ` num_attempts="3"`, children(1))
	}
	return wrap(pick(r, "Sequence", "Sequence", "Fallback", "ReactiveFallback", "SequenceStar"), "", children(2+r.IntN(2)))
}

// guardsOf returns the guards that must hold for a leaf to run.
func guardsOf(leaf *bt.Node) (guards []string) {
	for n := leaf.Parent(); n != nil; n = n.Parent() {
		if n.Tag() == "ReactiveSequence" {
			guards = append(guards, n.Child(0).Tag())
		}
	}
	return guards
}
