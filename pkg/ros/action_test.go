package ros_test

import (
	"fmt"
	"testing"
	"time"

	"github.com/btexec/btexec/internal/runtime/actionclient"
	"github.com/btexec/btexec/internal/runtime/roswire"
	"github.com/btexec/btexec/internal/testkit/memnet"
	"github.com/btexec/btexec/internal/testkit/rostest"
	"github.com/btexec/btexec/pkg/ros"
)

const gripperType = "control_msgs/action/GripperCommand"

type grip struct{ Position float64 }

// gripper is a server, and a client that writes down what it hears.
type gripper struct {
	*world
	server *rostest.Server
	client *actionclient.Client
	heard  []string
	status []actionclient.GoalState
}

func newGripper(w *world, opts rostest.Options) *gripper {
	g := &gripper{world: w, server: must(rostest.NewServer(w.node("hand"), "grip", gripperType, opts))}
	t := must(types.Action(gripperType))
	hear := func(format string, args ...any) { g.heard = append(g.heard, fmt.Sprintf(format, args...)) }
	g.client = must(actionclient.New(w.node("client"), "grip", t, actionclient.Handlers{
		Goal: func(_ ros.GUID, id ros.GoalID, accepted bool) { hear("goal %d %v", id[0], accepted) },
		Result: func(_ ros.GUID, id ros.GoalID, status ros.GoalStatus, payload []byte) {
			hear("result %d %v %v", id[0], status, must(t.GetResult.Response.Decode(payload)).Get("result", "position").Float())
		},
		Cancel: func(_ ros.GUID, id ros.GoalID, code roswire.CancelCode, goals []ros.GoalID) {
			hear("cancel %d code %d for %d", id[0], code, len(goals))
		},
		Feedback: func(_ ros.GUID, id ros.GoalID, payload []byte) {
			hear("feedback %d %v", id[0], must(t.FeedbackMessage.Decode(payload)).Get("feedback", "position").Float())
		},
		Status: func(_ ros.GUID, goals []actionclient.GoalState) { g.status = append(g.status[:0], goals...) },
		Gone:   func(ros.GUID) { hear("gone") },
	}))
	wantError(w.t, g.client.WhyNot(), "no action server for /grip")
	w.settle()
	check(w.t, g.client.WhyNot())
	return g
}

func (g *gripper) send(id byte) {
	goal := must(must(types.Action(gripperType)).Goal.Marshal(nil, struct{ Command grip }{grip{0.25}}))
	check(g.t, g.client.SendGoal(ros.GoalID{id}, goal))
}

// hears runs for a second after a request.
func (g *gripper) hears(err error, want ...string) {
	g.t.Helper()
	check(g.t, err)
	g.settle()
	equal(g.t, g.heard, want)
	g.heard = nil
}

func TestGoalRunsToItsResult(t *testing.T) {
	eachVendor(t, func(t *testing.T, w *world) {
		g := newGripper(w, rostest.Options{})
		g.server.Plan = rostest.Plan{
			Outcome: ros.GoalSucceeded, Duration: 1500 * time.Millisecond, Result: grip{0.5},
			Feedback: grip{0.1}, FeedbackEvery: 800 * time.Millisecond,
		}
		g.send(1)
		g.hears(nil, "goal 1 true", "feedback 1 0.1")
		equal(t, g.server.Last().Goal.Get("command", "position").Float(), 0.25)
		equal(t, g.status[0].Status, ros.GoalExecuting)
		g.hears(g.client.GetResult(ros.GoalID{1}), "result 1 succeeded 0.5")
		equal(t, g.status[0].Status, ros.GoalSucceeded)
		g.hears(g.client.Cancel(ros.GoalID{1}), "cancel 1 code 3 for 0")

		w.RunFor(time.Minute)
		g.hears(g.client.GetResult(ros.GoalID{1}), "result 1 unknown 0")
		check(t, g.server.Err)
	})
}

func TestStatusIsRepeatedForAClientThatWaitsForTheResult(t *testing.T) {
	g := newGripper(newWorld(t, memnet.Options{}), rostest.Options{})
	g.send(1)
	g.hears(nil, "goal 1 true")
	g.status = nil
	g.hears(g.client.GetResult(ros.GoalID{1}))
	equal(t, len(g.status), 1)
}

func TestCancelAnswers(t *testing.T) {
	eachVendor(t, func(t *testing.T, w *world) {
		g := newGripper(w, rostest.Options{})
		g.server.Plan = rostest.Plan{DecideAfter: 500 * time.Millisecond, StopAfter: time.Minute}
		g.send(1)
		g.hears(g.client.Cancel(ros.GoalID{1}), "cancel 1 code 2 for 0", "goal 1 true")
		g.server.Last().Plan.Cancel = rostest.CancelIgnore
		g.hears(g.client.Cancel(ros.GoalID{1}))
		g.server.Last().Plan.Cancel = rostest.CancelRefuse
		g.hears(g.client.Cancel(ros.GoalID{1}), "cancel 1 code 1 for 0")
		g.server.Last().Plan.Cancel = rostest.CancelAccept
		g.hears(g.client.Cancel(ros.GoalID{1}), "cancel 1 code 0 for 1")
		equal(t, g.status[0].Status, ros.GoalCanceling)
		g.hears(g.client.Cancel(ros.GoalID{1}), "cancel 1 code 3 for 0")
		equal(t, g.server.Last().Cancels, 5)
		wantError(t, g.client.Cancel(ros.GoalID{}), "every client's goals")
	})
}

func TestRefusalLikeRclpy(t *testing.T) {
	g := newGripper(newWorld(t, memnet.Options{}), rostest.Options{RefuseLikeRclpy: true})
	g.server.Plan.Cancel = rostest.CancelRefuse
	g.send(1)
	g.hears(g.client.Cancel(ros.GoalID{1}), "goal 1 true", "cancel 1 code 0 for 0")
}

func TestCancelByStampOrAll(t *testing.T) {
	g := newGripper(newWorld(t, memnet.Options{}), rostest.Options{})
	for id := range byte(3) {
		g.send(id + 1)
		g.settle()
	}
	type info struct{ Stamp ros.Stamp }
	cancel := func(before ros.Stamp) int {
		return len(call[struct{ GoalsCanceling []info }](g.world, g.node("cli"), "grip/_action/cancel_goal",
			"action_msgs/srv/CancelGoal", struct{ GoalInfo info }{info{before}}).GoalsCanceling)
	}
	equal(t, cancel(g.status[1].Accepted), 2)
	equal(t, cancel(ros.Stamp{}), 1)
	equal(t, g.server.CancelAlls, 2)
	equal(t, len(g.server.Live()), 0)
}

func TestLateLostAndRepeatedGoals(t *testing.T) {
	g := newGripper(newWorld(t, memnet.Options{}), rostest.Options{})
	g.server.Plan = rostest.Plan{ReplyAfter: time.Hour}
	g.send(1)
	g.send(2)
	g.client.Forget(ros.GoalID{2})
	g.hears(nil)
	equal(t, len(g.status), 2)
	g.RunFor(time.Hour)
	g.hears(nil, "goal 1 true")

	g.send(1)
	g.hears(nil, "goal 1 false")
	equal(t, g.server.Duplicates, 1)

	g.server.Plan = rostest.Plan{Reject: true}
	g.send(3)
	g.hears(nil, "goal 3 false")
	g.hears(g.server.Close(), "gone")
	equal(t, g.client.Available(), false)
}

func TestUntypedClientSeesAndCancelsEarlierGoals(t *testing.T) {
	g := newGripper(newWorld(t, memnet.Options{}), rostest.Options{})
	g.send(7)
	g.settle()
	var found []ros.GoalID
	late := must(actionclient.New(g.node("late"), "grip", nil, actionclient.Handlers{
		Status: func(_ ros.GUID, goals []actionclient.GoalState) { found = append(found, goals[0].ID) },
	}))
	g.settle()
	equal(t, found, []ros.GoalID{{7}})
	equal(t, late.Available(), true)
	wantError(t, late.GetResult(found[0]), "no type")
	check(t, late.Cancel(found[0]))
	g.settle()
	equal(t, g.server.Last().Status(), ros.GoalCanceled)
}

func TestResultThatDoesNotFitAborts(t *testing.T) {
	g := newGripper(newWorld(t, memnet.Options{}), rostest.Options{})
	g.server.Plan = rostest.Plan{Outcome: ros.GoalSucceeded, Result: struct{ Position string }{"wide"}}
	g.send(1)
	g.hears(g.client.GetResult(ros.GoalID{1}), "goal 1 true", "result 1 aborted 0")
	wantError(t, g.server.Err, "position")
}

func TestProbingAServerAllocatesNothing(t *testing.T) {
	eachVendor(t, func(t *testing.T, w *world) {
		must(rostest.NewServer(w.node("hand"), "grip", gripperType, rostest.Options{}))
		answers := 0
		client := must(actionclient.New(w.node("client"), "grip", nil, actionclient.Handlers{
			Cancel: func(ros.GUID, ros.GoalID, roswire.CancelCode, []ros.GoalID) { answers++ },
		}))
		w.settle()
		allocs := testing.AllocsPerRun(100, func() {
			check(t, client.Cancel(ros.GoalID{9}))
			w.settle()
		})
		equal(t, answers, 101)
		if allocs > 1 { // the test server's interception
			t.Errorf("%v allocations for each probe", allocs)
		}
	})
}
