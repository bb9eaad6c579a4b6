package watchdog

import (
	"testing"
	"time"

	"go.uber.org/zap"

	"github.com/btexec/btexec/internal/runtime/actionclient"
	"github.com/btexec/btexec/internal/runtime/roswire"
	"github.com/btexec/btexec/internal/testkit/memexec"
	"github.com/btexec/btexec/internal/testkit/rostest"
	"github.com/btexec/btexec/pkg/ros"
)

const fibonacci = "example_interfaces/action/Fibonacci"

var (
	ours   = goalOn("/drive", ros.GoalID{1})
	theirs = goalOn("/drive", ros.GoalID{2})
)

func goalOn(action string, id ros.GoalID) goal {
	return goal{id, ros.ActionNames{Action: action, Cancel: action + roswire.CancelSuffix, Status: action + roswire.StatusSuffix}}
}

// orphaned returns a server that was sent our goal with a plan, and another client's.
func orphaned(r *memexec.Rig, plan rostest.Plan) *rostest.Server {
	server := memexec.Must(rostest.NewServer(r.AddNode("server", nil), "drive", fibonacci, rostest.Options{}))
	server.Plan = plan
	action := memexec.Must(r.Types.Action(fibonacci))
	client := memexec.Must(actionclient.New(r.AddNode("client", nil), "drive", action, actionclient.Handlers{}))
	r.Within(time.Second, "discovery", client.Available)
	for _, g := range []goal{ours, theirs} {
		memexec.Must(0, client.SendGoal(g.ID, memexec.Must(action.Goal.Marshal(nil, struct{}{}))))
	}
	r.RunFor(time.Millisecond)
	return server
}

func cancelling(r *memexec.Rig, g goal) *canceller {
	c := newCanceller(r.AddNode("watchdog", nil), r.Logger)
	memexec.Must(0, c.add(g))
	return c
}

func TestCancelsAreRepeatedUntilTheGoalHasEnded(t *testing.T) {
	for name, plan := range map[string]rostest.Plan{
		"at once":          {},
		"lost requests":    {DropCancels: 4},
		"slow to stop":     {StopAfter: 5 * time.Second},
		"not yet accepted": {DecideAfter: 2 * time.Second},
	} {
		t.Run(name, func(t *testing.T) {
			r := memexec.NewRig(t, zap.InfoLevel)
			server := orphaned(r, plan)
			r.Within(6*time.Second, "the canceller is done", cancelling(r, ours).done)
			if status := server.Find(ours.ID).Status(); status != ros.GoalCanceled {
				t.Errorf("the canceller was done with a goal that is %v", status)
			}
			if server.Find(theirs.ID).Cancels+server.CancelAlls > 0 {
				t.Error("another client's goal was cancelled")
			}
		})
	}
}

func TestTheWorkOnAGoalIsBounded(t *testing.T) {
	for name, test := range map[string]struct {
		goal goal
		took time.Duration
		says string
	}{
		"refused":    {ours, giveUpAfter, "giving up"},
		"no server":  {goalOn("/dock", ours.ID), giveUpAfter, "giving up"},
		"never left": {goalOn("/drive", ros.GoalID{3}), unknownFor, "is unknown to its server"},
	} {
		t.Run(name, func(t *testing.T) {
			r := memexec.NewRig(t, zap.InfoLevel)
			orphaned(r, rostest.Plan{Cancel: rostest.CancelRefuse})
			c := cancelling(r, test.goal)
			if r.RunUntil(test.took-time.Millisecond, c.done) {
				t.Fatal("the canceller gave up early")
			}
			r.Within(time.Second, "the canceller is done", c.done)
			r.Logged(0, test.says)
		})
	}
}
