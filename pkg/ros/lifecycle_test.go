package ros_test

import (
	"errors"
	"testing"
	"time"

	"github.com/btexec/btexec/internal/testkit/memnet"
	"github.com/btexec/btexec/pkg/ros"
	"github.com/btexec/btexec/pkg/rosmsg"
)

func TestLyricalsTransitionEventsHaveAStamp(t *testing.T) {
	w := newWorld(t, memnet.Options{})
	n, _, err := w.NewNode(ros.Options{Name: "n", Types: rosmsg.NewRegistry("lyrical")})
	check(t, err)
	l := must(n.NewLifecycle(func(_ ros.LifecycleState, done func(error)) { done(nil) }))
	var stamps []ros.Time
	must(ros.Listen(n, "~/transition_event", "lifecycle_msgs/msg/TransitionEvent", func(e struct{ Stamp ros.Stamp }) {
		stamps = append(stamps, e.Stamp.Time())
	}))
	now := n.Time()
	l.Change("configure", func(err error) { check(t, err) })
	w.settle()
	equal(t, stamps, []ros.Time{now, now})
}

func TestLifecycle(t *testing.T) {
	type labelled struct {
		ID    int
		Label string
	}
	type edge struct{ Transition, GoalState labelled }
	const srv = "lifecycle_msgs/srv/"
	w := newWorld(t, memnet.Options{})
	n, cli := w.node("n"), w.node("cli")
	var fault error
	l := must(n.NewLifecycle(func(_ ros.LifecycleState, done func(error)) { n.After(time.Second, func() { done(fault) }) }))
	var passed []int
	must(ros.Listen(cli, "n/transition_event", "lifecycle_msgs/msg/TransitionEvent", func(e edge) { passed = append(passed, e.GoalState.ID) }))
	change := func(t labelled) bool {
		return call[struct{ Success bool }](w, cli, "n/change_state", srv+"ChangeState", struct{ Transition labelled }{t}).Success
	}
	edges := func(service string) []edge {
		return call[struct{ AvailableTransitions []edge }](w, cli, service, srv+"GetAvailableTransitions", nil).AvailableTransitions
	}

	equal(t, change(labelled{ID: 3}), false)
	equal(t, change(labelled{ID: 1}), true)
	fault = errors.New("no tree")
	equal(t, change(labelled{Label: "activate"}), false)
	w.wantLog("activating failed: no tree")
	fault = nil

	l.Change("activate", func(err error) { check(t, err) })
	equal(t, change(labelled{ID: 30}), false)
	w.settle()
	equal(t, call[struct{ CurrentState labelled }](w, cli, "n/get_state", srv+"GetState", nil).CurrentState, labelled{3, "active"})
	equal(t, edges("n/get_available_transitions"), []edge{
		{labelled{4, "deactivate"}, labelled{14, "deactivating"}}, {labelled{7, "shutdown"}, labelled{12, "shuttingdown"}},
	})
	equal(t, change(labelled{Label: "shutdown"}), true)
	equal(t, l.State(), ros.Finalized)
	equal(t, len(edges("n/get_transition_graph")), 17)
	equal(t, len(call[struct{ AvailableStates []labelled }](w, cli, "n/get_available_states", srv+"GetAvailableStates", nil).AvailableStates), 9)
	equal(t, passed, []int{10, 2, 13, 2, 13, 3, 12, 4})
}
