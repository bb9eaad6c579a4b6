//go:build nav2

package nav2_test

import (
	"slices"
	"testing"
	"time"

	st "github.com/btexec/btexec/internal/testkit/servetest"
	"github.com/btexec/btexec/pkg/ros"
	"github.com/btexec/btexec/pkg/script"
)

// These trials are races that btexec must always win. Of bt_navigator they only give the count.

func (n *navigation) report(lost, trials int, what string) {
	n.Helper()
	n.Logf("%d of %d %s", lost, trials, what)
	if lost > 0 && n.isBtexec() {
		n.Fail()
	}
}

func TestAnEarlyCancel(t *testing.T) {
	const trials = 30
	eachNavigator(t, func(n *navigation) {
		following := false
		st.Must(ros.Listen(n.node, "follow_path/_action/status", "action_msgs/GoalStatusArray", func(message script.Value) {
			following = slices.ContainsFunc(message.Get("status_list").Items(), func(goal script.Value) bool {
				return !ros.GoalStatus(goal.Get("status").Int()).Ended()
			})
		}))
		n.expectArrival(n.goTo(0, 0), 0, 0)
		orphans := 0
		for i := range trials {
			g := n.goTo(4.5, 0)
			n.pass(time.Duration(5*i) * time.Millisecond)
			n.await("the cancel to be heeded", func() bool {
				st.Must(0, n.toPose.Cancel(g.ID)) // again, if it has overtaken the goal
				n.pass(20 * time.Millisecond)
				return g.Over()
			})
			n.pass(time.Second)
			if following {
				orphans++
				n.call("follow_path/_action/cancel_goal", "action_msgs/CancelGoal", nil)
				n.await("the controller to stop", func() bool { return !following })
			}
		}
		n.report(orphans, trials, "cancels left the controller driving")
	})
}

func TestALateChangeOfGoal(t *testing.T) {
	const trials = 3
	eachNavigator(t, func(n *navigation) {
		missed := 0
		for range trials {
			x := n.robot.state().x + 0.6
			n.goTo(x, 0)
			n.await("the last stretch", func() bool { return n.robot.state().x > x-0.33 })
			n.expect(n.goTo(x+0.7, 0), ros.GoalSucceeded)
			if !n.near(x+0.7, 0) {
				missed++
			}
		}
		n.report(missed, trials, "goals were said to have succeeded, but not reached")
	})
}
