//go:build nav2

package nav2_test

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	st "github.com/btexec/btexec/internal/testkit/servetest"
	"github.com/btexec/btexec/internal/testkit/wiretest"
	"github.com/btexec/btexec/pkg/ros"
	"github.com/btexec/btexec/pkg/script"
)

// A navigation is all of Nav2, with one of the two navigators.
type navigation struct {
	*stack
	toPose *st.Client
}

// eachNavigator runs a trial with btexec in bt_navigator's place, and with bt_navigator itself. Both
// get Nav2's own parameter file and trees, under a lifecycle manager with its default settings.
func eachNavigator(t *testing.T, trial func(*navigation)) {
	eachUnmanagedNavigator(t, smallWorld, func(s *stack) {
		s.manage(managedNodes...)
		trial(s.navigation())
	})
}

// eachUnmanagedNavigator starts the servers and a navigator, and leaves them unconfigured.
func eachUnmanagedNavigator(t *testing.T, w world, trial func(*stack)) {
	for _, name := range []string{"btexec", "bt_navigator"} {
		t.Run(name, func(t *testing.T) {
			eachStackIn(t, w, func(s *stack) {
				for _, server := range servers {
					s.start(server)
				}
				args := []string{"--params-file", stockParams(t), "--params-file", s.write("navigator.yaml", navigatorParams(name))}
				if name == "btexec" {
					s.startBtexec(args...)
				} else {
					s.start("bt_navigator", args...)
				}
				trial(s)
			})
		})
	}
}

func (s *stack) navigation() *navigation {
	return &navigation{s, s.client("navigate_to_pose", "nav2_msgs/NavigateToPose")}
}

func (s *stack) startBtexec(args ...string) {
	s.programs["bt_navigator"] = s.net.Start(s, wiretest.Build(s, "cmd/btexec"), append([]string{"navigator", "--ros-args"}, args...)...)
}

// navigatorParams are what a trial changes: there is no simulated clock, and on a busy machine
// bt_navigator fails by its 20 ms for a server's answer.
func navigatorParams(name string) string {
	text := "bt_navigator:\n  ros__parameters:\n    use_sim_time: false\n"
	if name == "bt_navigator" {
		text += "    default_server_timeout: 1000\n    wait_for_service_timeout: 10000\n"
		for _, action := range []string{"navigate_to_pose", "navigate_through_poses"} {
			text += "bt_navigator_" + action + "_rclcpp_node: {ros__parameters: {use_sim_time: false}}\n"
		}
	}
	return text
}

func (n *navigation) goTo(x, y float64) *st.Goal { return n.toPose.Send("pose: " + at(x, y)) }

func (n *navigation) isBtexec() bool { return strings.Contains(n.Name(), "/btexec/") }

func TestNavigating(t *testing.T) {
	eachNavigator(t, func(n *navigation) {
		for _, step := range []func(*navigation){
			reachesAGoal, takesANewGoal, isCancelled, goesThroughPoses, followsGoalPose, runsAGoalsOwnTree, recoversAndGivesUp, survivesAReset,
		} {
			step(n)
		}
		if output := n.programs["bt_navigator"].Output(); strings.Contains(output, "there is no parameter") {
			n.Error("a parameter of Nav2's file is unknown")
		}
	})
}

func reachesAGoal(n *navigation) {
	changes := map[string]bool{}
	log := st.Must(ros.Listen(n.node, "behavior_tree_log", "nav2_msgs/BehaviorTreeLog", func(message script.Value) {
		for _, event := range message.Get("event_log").Items() {
			changes[event.Get("node_name").Text()+" "+event.Get("previous_status").Text()+" "+event.Get("current_status").Text()] = true
		}
	}))
	defer log.Close()
	n.pass(time.Second)
	g := n.goTo(1.5, 0)
	n.expectArrival(g, 1.5, 0)
	if !slices.ContainsFunc(g.Feedback, func(f script.Value) bool { return math.Abs(f.Get("distance_remaining").Float()-1) < 0.2 }) {
		n.Error("no feedback said that a metre was left")
	}
	for _, want := range []string{"NavigateRecovery IDLE RUNNING", "ComputePathToPose RUNNING SUCCESS", "ComputePathToPose SUCCESS IDLE"} {
		if !changes[want] {
			n.Errorf("behavior_tree_log lacks %s, and has %v", want, changes)
		}
	}
}

func takesANewGoal(n *navigation) {
	first := n.goTo(4.5, 0)
	n.awaitDriving()
	second := n.goTo(3, 0.5)
	n.expect(first, ros.GoalAborted)
	n.expectArrival(second, 3, 0.5)
}

func isCancelled(n *navigation) {
	from, g := n.robot.state().x, n.goTo(0, 0)
	n.await("the robot to be on its way", func() bool { return n.robot.state().x < from-0.1 }) // TestAnEarlyCancel cancels sooner
	st.Must(0, n.toPose.Cancel(g.ID))
	n.expect(g, ros.GoalCanceled)
	n.await("the robot to stop", func() bool { return n.robot.state().speed == 0 })
	if n.near(0, 0) {
		n.Error("the robot drove on")
	}
}

func (n *navigation) posesGoal(poses ...string) string {
	list := "[" + strings.Join(poses, ", ") + "]"
	if n.node.Types().After("jazzy") {
		list = "{goals: " + list + "}"
	}
	return "poses: " + list
}

// goesThroughPoses also sends the goals that must leave that navigation alone, and one that steers it.
func goesThroughPoses(n *navigation) {
	through := n.client("navigate_through_poses", "nav2_msgs/NavigateThroughPoses")
	first := through.Send(n.posesGoal(at(1.5, 1.5), at(-2, 3)))
	n.awaitDriving()
	otherAction := n.goTo(4, 0)
	n.await("the refusal", otherAction.Over)
	if otherAction.Rejected != n.node.Types().After("kilted") || otherAction.Status == ros.GoalSucceeded {
		n.Errorf("a goal of the other action is %v", otherAction.Status)
	}
	otherTree := through.Send("{behavior_tree: " + n.backUpTree() + ", " + n.posesGoal(at(4, 0)) + "}")
	n.expect(otherTree, ros.GoalAborted)
	if first.Over() {
		n.Fatalf("the navigation is %v", first.Status)
	}

	second := through.Send(n.posesGoal(at(1.5, 1.5), at(0, 0)))
	n.expect(first, ros.GoalAborted)
	n.await("the first pose", func() bool { return n.robot.state().y > 0.8 || second.Over() })
	n.expectArrival(second, 0, 0)
}

func (n *navigation) backUpTree() string {
	return n.write("back.xml", `<root BTCPP_format="4" main_tree_to_execute="Back"><BehaviorTree ID="Back">
		<BackUp backup_dist="0.7" backup_speed="0.3"/></BehaviorTree></root>`)
}

func followsGoalPose(n *navigation) {
	publisher := st.Must(n.node.Advertise("goal_pose", "geometry_msgs/PoseStamped", ros.DefaultQoS))
	n.await("a subscriber", publisher.Connected)
	n.pass(500 * time.Millisecond)
	st.Publish(publisher, at(-1, 0))
	n.await("the robot to get there", func() bool { return n.near(-1, 0) })
	n.expectArrival(n.goTo(-1, 0), -1, 0) // which takes over, if that goal has yet to end
}

func runsAGoalsOwnTree(n *navigation) {
	tree := n.backUpTree()
	n.expectArrival(n.toPose.Send("{behavior_tree: "+tree+", pose: "+at(0, 0)+"}"), -1.7, 0)
	n.expect(n.toPose.Send("{behavior_tree: /no/such.xml, pose: "+at(0, 0)+"}"), ros.GoalAborted)
}

func recoversAndGivesUp(n *navigation) {
	g := n.goTo(pillarX, pillarY)
	n.expect(g, ros.GoalAborted)
	n.Logf("gave up with %v after %v recoveries", g.Result, g.Feedback[len(g.Feedback)-1].Get("number_of_recoveries"))
}

func survivesAReset(n *navigation) {
	g := n.goTo(3, 0)
	n.awaitDriving()
	n.order(reset)
	n.order(startUp)
	if n.isBtexec() { // bt_navigator's server is gone before its result has left, at times
		n.expect(g, ros.GoalAborted)
	}
	n.toPose = n.client("navigate_to_pose", "nav2_msgs/NavigateToPose")
	n.expectArrival(n.goTo(0, 0), 0, 0)
}

func TestAKilledController(t *testing.T) {
	kill := func(n *navigation) {
		n.expectArrival(n.goTo(0.5, 0), 0.5, 0)
		g := n.goTo(4.5, 0)
		n.awaitDriving()
		n.programs["controller_server"].Signal(n, syscall.SIGKILL)
		killedAt := time.Now()
		n.expect(g, ros.GoalAborted)
		n.Logf("aborted %.1f s after the kill", time.Since(killedAt).Seconds())
	}
	t.Run("managed", func(t *testing.T) { eachNavigator(t, kill) })
	t.Run("unmanaged", func(t *testing.T) {
		eachUnmanagedNavigator(t, smallWorld, func(s *stack) {
			for _, node := range managedNodes {
				s.transition(node, "configure", "activate")
			}
			kill(s.navigation())
		})
	})
}

// There is no manager here: Humble's waits for ever for the answer of a node that was killed.
func TestARespawnedController(t *testing.T) {
	eachStack(t, func(s *stack) {
		for _, server := range servers {
			s.start(server)
			s.transition(server, "configure", "activate")
		}
		s.startBtexec("--params-file", stockParams(t), "-p", "use_sim_time:=false", "-p", "lifecycle:=false")
		n := s.navigation()
		first := n.goTo(4.5, 0)
		n.awaitDriving()
		n.programs["controller_server"].Signal(n, syscall.SIGKILL)
		n.programs["bt_navigator"].Expect(n, "is gone or has stopped answering")
		st.Must(0, n.toPose.Cancel(first.ID))
		n.await("a result", first.Over)
		const events = "/controller_server/transition_event"
		killed := n.node.Graph().Publishers(events)
		n.start("controller_server")
		n.await("the new controller", func() bool {
			return slices.ContainsFunc(n.node.Graph().Publishers(events), func(p *ros.Peer) bool { return !slices.Contains(killed, p) })
		})
		n.transition("controller_server", "configure", "activate")
		for _, x := range []float64{1.5, 2.2, 2.9} {
			n.expectArrival(n.goTo(x, 0), x, 0)
		}
	})
}

func TestAKilledNavigatorBreaksItsBond(t *testing.T) {
	eachNavigator(t, func(n *navigation) {
		n.programs["bt_navigator"].Signal(n, syscall.SIGKILL)
		n.programs["lifecycle_manager"].Expect(n, "SERVER bt_navigator IS DOWN")
	})
}

func TestAGoalSeenWhileMoving(t *testing.T) {
	eachNavigator(t, func(n *navigation) {
		n.goTo(4.5, 0)
		n.awaitDriving()
		seen := n.robot.state()
		n.await("a metre more", func() bool { return n.robot.state().x > seen.x+1 })
		g := n.toPose.Send(fmt.Sprintf("pose: {header: {frame_id: base_link, stamp: %.3f}, pose: {position: {x: 2}}}", seen.stamp.Seconds()))
		x, y := seen.x+2*math.Cos(seen.yaw), seen.y+2*math.Sin(seen.yaw)
		if n.isBtexec() {
			n.expectArrival(g, x, y)
			return
		}
		n.awaitFor(time.Minute+30*time.Second, "a result", g.Over)
		n.Logf("%v, %.1f m from the goal", g.Status, math.Hypot(n.robot.state().x-x, n.robot.state().y-y))
	})
}
