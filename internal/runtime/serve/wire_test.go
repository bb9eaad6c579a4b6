package serve_test

import (
	"syscall"
	"testing"
	"time"

	st "github.com/btexec/btexec/internal/testkit/servetest"
	"github.com/btexec/btexec/internal/testkit/wiretest"
	"github.com/btexec/btexec/pkg/ros"
	"github.com/btexec/btexec/pkg/rosmsg"
)

func TestMain(m *testing.M) { wiretest.Main(m) }

func TestStandingInForNav2sNavigatorOnTheWire(t *testing.T) {
	wiretest.Each(t, func(t *testing.T, net *wiretest.Net) {
		robot := net.Start(t, wiretest.Build(t, "cmd/simbot"), "--nav2")
		navigator := net.Start(t, wiretest.Build(t, "cmd/btexec"), "run", wiretest.Path(t, "config/nav2/navigate.xml"),
			"--leaves", wiretest.Path(t, "config/leaves/nav2.yaml"),
			"--ros-args", "--params-file", wiretest.Path(t, "config/nav2/navigate_to_pose.yaml"), "-p", "server_timeout:=30")
		node := st.Must(ros.NewNode(net.Open(t), ros.Options{Name: "fleet", Types: rosmsg.Default()}))
		client := st.NewClient(node, "navigate_to_pose", "nav2_msgs/NavigateToPose")
		await := func(what string, done func() bool) {
			wiretest.Eventually(t, what, func() bool {
				node.Wait(node.Now().Add(10 * time.Millisecond))
				node.Spin()
				return done()
			})
		}
		expect := func(g *st.Goal, want ros.GoalStatus) {
			if await("a result", g.Over); g.Status != want {
				t.Fatalf("the goal is %v, want %v", g.Status, want)
			}
		}
		drive := func(beyond float64) *st.Goal {
			g := client.Send("pose: {pose: {position: {x: 50}}}")
			await("the robot to move", func() bool {
				return len(g.Feedback) > 0 && g.Feedback[len(g.Feedback)-1].Get("current_pose", "pose", "position", "x").Float() > beyond
			})
			return g
		}
		await("the server", client.Available)
		expect(client.Send("pose: {pose: {position: {x: 0.2}}}"), ros.GoalSucceeded)

		g := drive(0.4)
		st.Must(0, client.Cancel(g.ID))
		expect(g, ros.GoalCanceled)
		robot.Expect(t, "follow_path: goal canceled")

		g = drive(0.7)
		navigator.Signal(t, syscall.SIGINT)
		expect(g, ros.GoalAborted)
		robot.Expect(t, "follow_path: goal canceled")
		if status := navigator.Wait(t); status != 0 {
			t.Errorf("the exit status is %d", status)
		}
	})
}
