package nav2_test

import (
	"fmt"
	"math"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/btexec/btexec/internal/sim/simbot"
	"github.com/btexec/btexec/internal/sim/simbot/navigation"
	st "github.com/btexec/btexec/internal/testkit/servetest"
	"github.com/btexec/btexec/pkg/ros"
	"github.com/btexec/btexec/pkg/rosmsg"
	"github.com/btexec/btexec/pkg/script"
)

const (
	leavesFile  = "../../config/leaves/nav2.yaml"
	shippedTree = "../../config/nav2/navigate.xml"
)

// A navigator is the executor in bt_navigator's place, with simbot's servers.
type navigator struct {
	*st.Rig
	*st.Client
	t     *testing.T
	robot *simbot.Robot
}

func newNavigator(t *testing.T, release, tree string) *navigator {
	n := &navigator{Rig: st.New(t, release), t: t}
	n.robot = st.Must(simbot.New(n.Peer, simbot.Options{NoNavigator: true, Managed: true}))
	st.Must(0, navigation.Serve(n.Peer, n.robot))
	name, typeName := "navigate_to_pose", "nav2_msgs/NavigateToPose"
	if tree = n.File("tree.xml", tree); strings.Contains(string(st.Must(os.ReadFile(tree))), `goals="{goals}"`) {
		name, typeName = "navigate_through_poses", "nav2_msgs/NavigateThroughPoses"
	}
	launch(n.Rig, tree, "--params-file", "../../config/nav2/"+name+".yaml")
	n.Client = n.Rig.Client(name, typeName)
	return n
}

func at(x, y float64) string {
	return fmt.Sprintf("{header: {frame_id: map}, pose: {position: {x: %v, y: %v}}}", x, y)
}

func (n *navigator) goTo(x, y float64) *st.Goal {
	if strings.HasSuffix(n.Name(), "poses") {
		return n.goThrough(at(x/2, y/2), at(x, y))
	}
	return n.Send("pose: " + at(x, y))
}

func (n *navigator) goThrough(poses ...string) *st.Goal {
	list := "[" + strings.Join(poses, ", ") + "]"
	if _, err := n.Peer.Types().Message("nav_msgs/Goals"); err == nil {
		list = "{goals: " + list + "}"
	}
	return n.Send("poses: " + list)
}

func (n *navigator) block(until string) {
	st.Must(0, n.Peer.Params().Set(ros.Setting{Name: "unblocked_by", Value: until}))
	c := st.Must(n.Peer.Connect("set_path_blocked", "std_srvs/SetBool"))
	n.Await("the service", c.Available)
	st.Must(ros.Call(c, struct{ Data bool }{true}, time.Second, func(struct{}, error) {}))
	n.AwaitLog("the path is blocked")
}

func (n *navigator) expectArrival(g *st.Goal, x, y float64) {
	n.t.Helper()
	n.Expect(g, ros.GoalSucceeded)
	if pose := n.robot.State().Pose; pose.Distance(simbot.Pose{X: x, Y: y}) > 0.1 {
		n.t.Errorf("the robot is at %v, want (%v, %v)", pose, x, y)
	}
	n.expectRest()
}

// expectRest checks that the robot stands still, and that its servers have ended every goal.
func (n *navigator) expectRest() {
	n.t.Helper()
	expectEnded := func(servers ...string) {
		for _, server := range servers {
			if accepted := n.Count(server + ": goal accepted"); 2*accepted != n.Count(server+": goal ") {
				n.t.Errorf("one of the %d goals on %s is still live", accepted, server)
			}
		}
	}
	expectEnded("follow_path", "spin", "wait", "backup")
	n.RunFor(50 * time.Millisecond)
	expectEnded("compute_path_to_pose", "compute_path_through_poses") // which nothing waits for
	before := n.robot.State().Pose
	if n.RunFor(2 * time.Second); n.robot.State().Pose != before {
		n.t.Error("the robot is still moving")
	}
}

func (n *navigator) plans() int {
	return n.Count("compute_path_to_pose: goal accepted") + n.Count("compute_path_through_poses: goal accepted")
}

// checkNavigator puts a tree that replans at hz, and recovers, through what bt_navigator does.
func checkNavigator(t *testing.T, tree string, hz float64) {
	scenarios := map[string]func(*testing.T, *navigator){
		"replans on the way": func(t *testing.T, n *navigator) {
			g, began := n.goTo(8, 2), n.Now()
			n.Expect(g, ros.GoalSucceeded)
			took := (n.Now().Sub(began)).Seconds()
			if got := float64(n.plans()); math.Abs(got-took*hz) > 1+0.1*got {
				t.Errorf("planned %v times in %.1f s, want %v Hz", got, took, hz)
			}
			middle := g.Feedback[len(g.Feedback)/2]
			x, left := middle.Get("current_pose", "pose", "position", "x").Float(), middle.Get("distance_remaining").Float()
			if math.Abs(x-4) > 1 || math.Abs(left-4) > 1 || math.Abs(rosmsg.Seconds(middle.Get("navigation_time"))-took/2) > 1 ||
				math.Abs(rosmsg.Seconds(middle.Get("estimated_time_remaining"))-took/2) > 3 {
				t.Errorf("the feedback half way is %v", middle)
			}
			n.expectArrival(g, 8, 2)
		},
		"recovers": func(t *testing.T, n *navigator) {
			g := n.goTo(1.5, 0)
			n.RunFor(2 * time.Second)
			n.block("backup")
			n.expectArrival(g, 1.5, 0)
			for _, remedy := range []string{"costmap cleared", "spin: goal succeeded", "wait: goal succeeded", "backup: goal succeeded"} {
				if n.Count(remedy) == 0 {
					t.Errorf("the log lacks %q", remedy)
				}
			}
			if last := g.Feedback[len(g.Feedback)-1]; last.Get("number_of_recoveries").Int() < 4 || g.Result.Get("error_code").Int() != 0 {
				t.Errorf("got the feedback %v and the result %v", last, g.Result)
			}
		},
		"gives up": func(t *testing.T, n *navigator) {
			n.block("nothing")
			g := n.goTo(4, 0)
			n.Expect(g, ros.GoalAborted)
			if code := g.Result.Get("error_code"); code.IsNumber() && code.Int()%100 != 8 {
				t.Errorf("got the result %v, want NO_VALID_PATH", g.Result)
			}
			n.expectRest()
		},
		"takes a new goal": func(_ *testing.T, n *navigator) {
			for i, mode := range []string{"preempt", "update"} {
				st.Must(0, n.Node().Params().Set(ros.Setting{Name: "serve.on_new_goal", Value: mode}))
				first := n.goTo(3, 3)
				n.RunFor(2500 * time.Millisecond)
				second := n.goTo(float64(i), -0.5)
				n.Expect(first, ros.GoalAborted)
				n.expectArrival(second, float64(i), -0.5)
			}
		},
		"is cancelled at any moment": func(t *testing.T, n *navigator) {
			period := time.Duration(float64(time.Second) / hz)
			for _, after := range []time.Duration{time.Millisecond, 10 * time.Millisecond, period + 30*time.Millisecond, period + 45*time.Millisecond, 4 * time.Second} {
				g := n.goTo(5, 0)
				n.RunFor(after)
				st.Must(0, n.Cancel(g.ID))
				n.Expect(g, ros.GoalCanceled)
				n.expectRest()
			}
			if n.Count("follow_path: goal canceled") == 0 {
				t.Error("the controller saw no cancel")
			}
		},
		"takes a goal in its own frame": func(_ *testing.T, n *navigator) {
			n.Expect(n.goTo(0.8, 0), ros.GoalSucceeded)
			ahead := "{header: {frame_id: base_link}, pose: {position: {x: 1}}}"
			if strings.HasSuffix(n.Name(), "poses") {
				n.expectArrival(n.goThrough(ahead), 1.8, 0)
			} else {
				n.expectArrival(n.Send("pose: "+ahead), 1.8, 0)
			}
		},
		"takes a new goal as it arrives": func(_ *testing.T, n *navigator) {
			n.goTo(2, 0)
			n.Await("the last stretch", func() bool { return n.robot.State().Pose.X > 1.94 })
			n.expectArrival(n.goTo(2, 1), 2, 1)
		},
		"is paused while it replans": func(_ *testing.T, n *navigator) {
			g := n.goTo(1.5, 0)
			n.Await("a second plan", func() bool { return n.plans() == 2 })
			st.Must(0, n.Pause(nil))
			n.RunFor(time.Second)
			st.Must(0, n.Resume())
			n.expectArrival(g, 1.5, 0)
		},
		"drops a recovery for a new goal": func(t *testing.T, n *navigator) {
			st.Must(0, n.Node().Params().Set(ros.Setting{Name: "serve.on_new_goal", Value: "update"}))
			n.block("nothing")
			n.goTo(4, 0)
			n.AwaitLog("wait: goal accepted")
			n.RunFor(time.Second)
			n.goTo(0, 4)
			if n.RunFor(25 * time.Millisecond); n.Count("wait: goal canceled") != 1 {
				t.Error("Wait was not cancelled on the next tick")
			}
		},
	}
	for _, release := range []string{"humble", "jazzy", "lyrical"} {
		for name, scenario := range scenarios {
			t.Run(release+"/"+name, func(t *testing.T) { scenario(t, newNavigator(t, release, tree)) })
		}
	}
}

func TestShippedTree(t *testing.T) { checkNavigator(t, shippedTree, 2) }

func throughPosesTree() string {
	return strings.NewReplacer(
		`<ComputePathToPose goal="{goal}"`,
		`<Sequence><RemovePassedGoals input_goals="{goals}" output_goals="{goals}"
			input_waypoint_statuses="{waypoint_statuses}" output_waypoint_statuses="{waypoint_statuses}"/><ComputePathThroughPoses goals="{goals}"`,
		"</RateController>", "</Sequence></RateController>",
	).Replace(string(st.Must(os.ReadFile(shippedTree))))
}

func TestNewPosesAreDrivenThroughWithoutAStop(t *testing.T) {
	n := newNavigator(t, "humble", throughPosesTree())
	n.goThrough(at(4, 0))
	n.RunFor(time.Second)
	n.expectArrival(n.goThrough(at(1.5, 0), at(2, 0)), 2, 0)
	if n.Count("follow_path: goal canceled") > 0 || n.Count("starts over") > 0 {
		t.Error("the drive was interrupted")
	}

	// The old path ends before the tree replans, just where the new poses do.
	n.goThrough(at(2.9, 0))
	n.Await("the last stretch", func() bool { return n.robot.State().Pose.X > 2.84 })
	furthest := 0.0
	n.robot.OnStep(func(s simbot.State) { furthest = max(furthest, s.Pose.Y) })
	n.expectArrival(n.goThrough(at(2.9, 1.5), at(2.9, 0)), 2.9, 0)
	if furthest < 0.9 || n.Count("starts over") != 1 {
		t.Errorf("the robot went %.1f m towards the new pose, and the tree started over %d times", furthest, n.Count("starts over"))
	}
}

func TestThroughPoses(t *testing.T) {
	tree := throughPosesTree()
	checkNavigator(t, tree, 2)

	n := newNavigator(t, "lyrical", tree)
	nearest := math.Inf(1)
	n.robot.OnStep(func(s simbot.State) { nearest = min(nearest, s.Pose.Distance(simbot.Pose{Y: 3})) })
	g := n.goThrough(at(0, 3), at(3, 0))
	n.expectArrival(g, 3, 0)
	var left []int64
	for _, feedback := range g.Feedback {
		left = append(left, feedback.Get("number_of_poses_remaining").Int())
	}
	if left = slices.Compact(left); nearest > 0.5 || !slices.Equal(left, []int64{2, 1}) {
		t.Errorf("came within %.2f m of the first pose, with %v poses left", nearest, left)
	}
	expectStatuses(t, g.Feedback[0], 0, 0)
	expectStatuses(t, g.Feedback[len(g.Feedback)-1], 1, 0)
	expectStatuses(t, g.Result, 1, 1)

	g = n.goThrough(at(3, 0), at(6, 0), at(3.1, 0))
	n.RunFor(300 * time.Millisecond)
	st.Must(0, n.Cancel(g.ID))
	n.Expect(g, ros.GoalCanceled)
	expectStatuses(t, g.Result, 1, 3, 3)
	if left := g.Feedback[0].Get("distance_remaining").Float(); left < 5.5 {
		t.Errorf("%.1f m are left at the start of a round trip", left)
	}
}

func expectStatuses(t *testing.T, message script.Value, want ...int64) {
	t.Helper()
	if got := message.Get("waypoint_statuses"); !slices.EqualFunc(got.Items(), want, func(s script.Value, want int64) bool {
		return s.Get("waypoint_status").Int() == want
	}) {
		t.Errorf("got %v, want the statuses %v", got, want)
	}
}

func TestANewPoseDoesNotStopTheRobot(t *testing.T) {
	n := newNavigator(t, "jazzy", shippedTree)
	for i := range 10 {
		n.goTo(5+float64(i)/10, 0)
		n.RunFor(300 * time.Millisecond)
	}
	if n.expectArrival(n.goTo(6, 0), 6, 0); n.Count("follow_path: goal canceled") > 0 || n.Count("starts over") > 0 {
		t.Error("the drive was interrupted")
	}
}

func TestTheResultNamesTheCause(t *testing.T) {
	n := newNavigator(t, "jazzy", shippedTree)
	g := n.goTo(5000, 0)
	if n.Expect(g, ros.GoalAborted); g.Result.Get("error_code").Int() != 204 || !strings.Contains(g.Result.Get("error_msg").Text(), "off the map") {
		t.Errorf("got %v", g.Result)
	}
}

func TestRoutes(t *testing.T) {
	n := newNavigator(t, "jazzy", `<Sequence><Inverter><ComputeRoute goal_id="3" error_code_id="{code}"/></Inverter>
		<WouldARouteRecoveryHelp error_code="{code}"/><GetCurrentPose current_pose="{here}"/>
		<ComputeRoute use_poses="true" use_start="true" start="{here}" goal="{goal}" path="{path}"/><FollowPath path="{path}"/></Sequence>`)
	n.expectArrival(n.goTo(2, 1), 2.5, 1.5) // the graph's nearest node

	n = newNavigator(t, "kilted", `<Sequence><ComputeRoute use_poses="true" goal="{goal}" route="{route}"/>
		<ExtractRouteNodesAsGoals route="{route}" goals="{via}"/><AppendGoalPoseToGoals input_goals="{via}" goal_pose="{goal}" output_goals="{via}"/>
		<ComputePathThroughPoses goals="{via}" path="{path}"/><FollowPath path="{path}"/></Sequence>`)
	n.expectArrival(n.goTo(2, 1), 2, 1)
}

func TestAGoalForAnotherTreeIsRejected(t *testing.T) {
	n := newNavigator(t, "humble", shippedTree)
	n.Expect(n.Send("behavior_tree: other.xml"), ros.GoalUnknown)
}

const plan = `<ComputePathToPose goal="{goal}" path="{path}"/>`

// The robot drives 8 m in about 20 s.
func TestWaysToPaceThePlanner(t *testing.T) {
	for _, c := range []struct {
		planner     string
		least, most int
	}{
		{`<DistanceController distance="1.5">` + plan + `</DistanceController>`, 6, 6},
		{`<SpeedController min_rate="0.1" max_rate="1" max_speed="0.8">` + plan + `</SpeedController>`, 11, 13},
		{`<GoalUpdatedController>` + plan + `</GoalUpdatedController>`, 1, 1},
		{`<Fallback><Inverter><Fallback><GlobalUpdatedGoal/><PathExpiringTimer seconds="6" path="{path}"/></Fallback></Inverter>` + plan + `</Fallback>`, 4, 4},
		{`<RateController hz="1"><Fallback><ReactiveSequence><Inverter><GlobalUpdatedGoal/></Inverter>
			<IsGoalNearby path="{path}" proximity_threshold="4.2" max_robot_pose_search_dist="1.5"/>
			<TruncatePathLocal input_path="{path}" output_path="{rest}" distance_forward="-1" distance_backward="0"/>
			<IsPathValid path="{rest}"/></ReactiveSequence>` + plan + `</Fallback></RateController>`, 9, 11},
	} {
		n := newNavigator(t, "jazzy", "<PipelineSequence>"+c.planner+`<FollowPath path="{path}"/></PipelineSequence>`)
		n.expectArrival(n.goTo(8, 0), 8, 0)
		if got := n.plans(); got < c.least || got > c.most {
			t.Errorf("planned %d times, want %d to %d, with %s", got, c.least, c.most, c.planner)
		}
	}
}

func TestFollowingAPoint(t *testing.T) {
	n := newNavigator(t, "humble", `<PipelineSequence><RateController hz="1"><Sequence>
		<GoalUpdater input_goal="{goal}" output_goal="{point}"><ComputePathToPose goal="{point}" path="{path}"/></GoalUpdater>
		<SmoothPath unsmoothed_path="{path}" smoothed_path="{path}"/><TruncatePath input_path="{path}" output_path="{short}"/>
		</Sequence></RateController><FollowPath path="{short}"/></PipelineSequence>`)
	updates := st.Must(n.Peer.Advertise("goal_update", "geometry_msgs/PoseStamped", ros.DefaultQoS))
	g := n.goTo(3, 0)
	n.RunFor(time.Second)
	st.Publish(updates, "{header: {stamp: 5, frame_id: map}, pose: {position: {x: 6}}}")
	n.expectArrival(g, 5, 0)
	st.Publish(updates, "{header: {stamp: 6, frame_id: map}}")
	n.RunFor(time.Second)
	n.expectArrival(n.goTo(8, 0), 7, 0)
}

func TestDistanceTraveledStopsADrive(t *testing.T) {
	n := newNavigator(t, "humble", `<Sequence>`+plan+`<ReactiveFallback><DistanceTraveled distance="2"/><GoalReached/>
		<FollowPath path="{path}"/></ReactiveFallback></Sequence>`)
	n.expectArrival(n.goTo(8, 0), 2, 0)
	n.expectArrival(n.goTo(3, 0), 2.75, 0)
}

func TestCancelControlEndsOurGoal(t *testing.T) {
	n := newNavigator(t, "humble", `<Sequence>`+plan+`<Parallel success_count="2"><Inverter><FollowPath path="{path}"/></Inverter>
		<Delay delay_msec="2500"><CancelControl/></Delay></Parallel><DriveOnHeading dist_to_travel="0.5" speed="0.2"/></Sequence>`)
	n.expectArrival(n.goTo(8, 0), 1.5, 0)
}

func TestSelectorsFollowTheirTopic(t *testing.T) {
	n := newNavigator(t, "humble", shippedTree)
	n.goTo(8, 0)
	n.RunFor(time.Second)
	before := n.Tree().Blackboard().Get("planner").Text()
	st.Publish(st.Must(n.Peer.Advertise("planner_selector", "std_msgs/String", ros.LatchedQoS)), "data: Smac")
	n.RunFor(time.Second)
	if after := n.Tree().Blackboard().Get("planner").Text(); before != "GridBased" || after != "Smac" {
		t.Errorf("the planner went from %s to %s", before, after)
	}
}

func TestASteadyTickDoesNotAllocate(t *testing.T) {
	n := newNavigator(t, "jazzy", shippedTree)
	n.goTo(8, 0)
	n.RunFor(1300 * time.Millisecond)
	if got := testing.AllocsPerRun(10, func() { st.Must(n.Tree().Tick(time.Duration(n.Node().Elapsed()))) }); got != 0 {
		t.Errorf("%v allocations", got)
	}
}
