package nav2_test

import (
	"flag"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/btexec/btexec/internal/sim/simbot"
	"github.com/btexec/btexec/internal/sim/simbot/navigation"
	"github.com/btexec/btexec/internal/testkit/rostest"
	st "github.com/btexec/btexec/internal/testkit/servetest"
	"github.com/btexec/btexec/pkg/ros"
	"github.com/btexec/btexec/pkg/script"
)

// These tests are about the habits of real servers, which simbot shares.

const robotLeaves = "../../config/leaves/robot.yaml"

var goalsInARow = flag.Int("goals", 300, "how many goals TestALoopOfGoalsDoesNotStall sends")

func addRobot(r *st.Rig, node *ros.Node, opts simbot.Options) *simbot.Robot {
	robot := st.Must(simbot.New(node, opts))
	st.Must(0, navigation.Serve(node, robot))
	r.RunFor(time.Millisecond)
	return robot
}

func newRobot(t *testing.T, release string, opts simbot.Options) (*st.Rig, *simbot.Robot) {
	r := st.New(t, release)
	return r, addRobot(r, r.Peer, opts)
}

func set(node *ros.Node, name string, value any) {
	st.Must(0, node.Params().Set(ros.Setting{Name: name, Value: value}))
}

func waits(count int) string {
	return fmt.Sprintf(`<Repeat num_cycles="%d"><Wait wait_duration="0"/></Repeat>`, count)
}

func TestALoopOfGoalsDoesNotStall(t *testing.T) {
	r, _ := newRobot(t, "humble", simbot.Options{Managed: true})
	launch(r, waits(*goalsInARow))
	r.RunFor(time.Second + time.Duration(*goalsInARow)*30*time.Millisecond)
	if r.Count("ended in SUCCESS") != 1 || r.Count("parked") > 0 {
		t.Errorf("%d goals succeeded, and %d were parked", r.Count("wait: goal succeeded"), r.Count("parked"))
	}
}

func TestAParkedGoalIsReplaced(t *testing.T) {
	for _, c := range []struct {
		leaf, server string
		least, most  time.Duration // for five goals, of which four are parked
	}{
		{`<Wait wait_duration="0"/>`, "wait", 400 * time.Millisecond, 1500 * time.Millisecond},
		{`<Spin spin_dist="0.05"/>`, "spin", 4 * time.Second, 6 * time.Second}, // which would turn too far if replaced in error
	} {
		r, _ := newRobot(t, "humble", simbot.Options{Managed: true})
		set(r.Peer, "worker_exit_time", 0.05)
		launch(r, `<Repeat num_cycles="5">`+c.leaf+`</Repeat>`)
		r.AwaitLog("goal accepted")
		began := r.Now()
		r.Logged(c.most, "ended in SUCCESS")
		done, parked, took := r.Count(c.server+": goal succeeded"), r.Count("parked"), r.Now().Sub(began)
		if done != 5 || parked != 4 || took < c.least {
			t.Errorf("on %s %d goals ran and %d were parked, in %v", c.server, done, parked, took)
		}
	}
}

func TestARunningGoalIsNotTakenForParked(t *testing.T) {
	r, _ := newRobot(t, "humble", simbot.Options{Managed: true})
	set(r.Peer, "planning_time", 2.5)
	launch(r, `<Repeat num_cycles="2"><Sequence><Wait wait_duration="0"/><Wait wait_duration="5"/><GetCurrentPose current_pose="{goal}"/>`+
		plan+plan+`</Sequence></Repeat>`)
	r.AwaitLog("ended in SUCCESS")
	if got := r.Count("goal accepted"); got != 8 {
		t.Errorf("%d goals were sent, want 8", got)
	}
}

func TestOnlyItsOwnServerGetsAGoalWhileOneWillNotStop(t *testing.T) {
	r, _ := newRobot(t, "humble", simbot.Options{Managed: true})
	set(r.Peer, "worker_exit_time", 0.05)
	launch(r, `<Sequence><Wait wait_duration="0"/><Inverter><Timeout msec="80"><Wait/></Timeout></Inverter>
		<Inverter><Spin/></Inverter><Wait/><Spin/></Sequence>`)
	r.AwaitLog("parked")
	r.AwaitLog("has not stopped")
	if r.Count("spin: goal accepted") > 0 {
		t.Fatal("another server got a goal")
	}
	r.AwaitLog("ended in SUCCESS")
}

func TestAHaltedPlannerHoldsNothingBack(t *testing.T) {
	r, _ := newRobot(t, "humble", simbot.Options{Managed: true})
	set(r.Peer, "planning_time", 5.0)
	launch(r, `<Sequence><GetCurrentPose current_pose="{goal}"/><Fallback><Timeout msec="100">`+plan+`</Timeout><Spin/></Fallback></Sequence>`)
	r.AwaitLog("compute_path_to_pose: goal accepted")
	r.Logged(150*time.Millisecond, "spin: goal accepted")
	r.AwaitLog("compute_path_to_pose: goal succeeded")
}

// Nav2's controller heeds neither a new goal nor a cancel while it waits for its costmap.
func TestAStalledControllerDoesNotEndTheNavigation(t *testing.T) {
	n := newNavigator(t, "humble", `<PipelineSequence><RateController hz="1">`+plan+`</RateController>
		<FollowPath path="{path}" server_name="stalled"/></PipelineSequence>`)
	controller := st.Must(rostest.NewServer(n.Peer, "stalled", "nav2_msgs/FollowPath", rostest.Options{}))
	controller.Plan.Cancel = rostest.CancelIgnore
	g := n.goTo(5, 0)
	n.RunFor(15 * time.Second)
	if g.Over() || len(controller.Goals) < 3 {
		t.Errorf("the goal is %v, after %d paths", g.Status, len(controller.Goals))
	}
}

func TestNoGoalGoesToAManagedServerUntilItIsActive(t *testing.T) {
	r, robot := newRobot(t, "humble", simbot.Options{Managed: true})
	robot.Transition("deactivate")
	st.Must(0, r.Launch("../../config/pick_and_place.xml", robotLeaves))
	r.AwaitLog("/peer, which serves /navigate_to_pose, is inactive")
	r.RunFor(10 * time.Second)
	robot.Transition("activate")
	r.Logged(10*time.Millisecond, "navigate_to_pose: goal accepted")
	r.AwaitLog("ended in SUCCESS")

	robot.Transition("deactivate")
	r.RunFor(time.Millisecond)
	st.Must(0, r.Start())
	r.Logged(4*time.Second, "failed: /peer, which serves /navigate_to_pose, is inactive")
	if r.Count("rejected") > 0 {
		t.Error("a goal was sent to an inactive server")
	}

	set(r.Node(), "wait_for_active", false)
	r.RunFor(time.Minute)
	st.Must(0, r.Start())
	r.AwaitLog("rejected the goal")
}

func TestTheNavigatorSpendsNoRecoveryOnInactiveServers(t *testing.T) {
	n := newNavigator(t, "humble", shippedTree)
	n.robot.Transition("deactivate")
	g := n.goTo(2, 0)
	n.RunFor(5 * time.Second)
	n.robot.Transition("activate")
	n.expectArrival(g, 2, 0)
	if last := g.Feedback[len(g.Feedback)-1]; last.Get("number_of_recoveries").Int() != 0 {
		t.Errorf("the last feedback is %v", last)
	}
}

func TestAnEarlierRunsGoalDoesNotAbortALaterOne(t *testing.T) {
	r := st.New(t, "humble")
	killed, process, err := r.NewNode(ros.Options{Name: "controller", Types: r.Types, Minimal: true})
	st.Must(0, err)
	addRobot(r, killed, simbot.Options{Managed: true, NoNavigator: true})
	launch(r, shippedTree, "--params-file", "../../config/nav2/navigate_to_pose.yaml")
	n := &navigator{Rig: r, Client: r.Client("navigate_to_pose", "nav2_msgs/NavigateToPose"), t: t}
	g := n.goTo(9, 0)
	r.RunFor(time.Second + 200*time.Millisecond)
	process.Crash()
	r.Expect(g, ros.GoalAborted)

	n.robot = addRobot(r, r.AddNode("controller", r.Logger), simbot.Options{Managed: true, NoNavigator: true})
	r.Expect(n.goTo(0.3, 0), ros.GoalSucceeded)
	stopping := 0
	for range r.Goals() {
		stopping++
	}
	if stopping == 0 {
		t.Error("the killed controller's goal was no longer followed, so this shows nothing")
	}
}

func TestAServerThatIsAwayGivesItsReleasesCode(t *testing.T) {
	for release, want := range map[string]int64{"jazzy": 0, "kilted": 107, "lyrical": 108} {
		r := st.New(t, release)
		launch(r, `<FollowPath path="{path}" error_code_id="{code}"/>`)
		r.Tree().Blackboard().Set("path", line(0, 1))
		r.AwaitLog("ended in FAILURE")
		if got := r.Tree().Blackboard().Get("code").Int(); got != want {
			t.Errorf("on %s the code is %d, want %d", release, got, want)
		}
	}
}

func TestTheShippedLeavesGripAnObjectAndDock(t *testing.T) {
	for _, release := range releases {
		r, _ := newRobot(t, release, simbot.Options{})
		set(r.Peer, "object_width", 0.01)
		st.Must(0, r.Launch(`<Sequence><GraspObject/><ReleaseObject/><Dock/><Inverter><Dock dock_id=""/></Inverter></Sequence>`, robotLeaves))
		r.AwaitLog("gripper_command: goal aborted: the fingers have stalled")
		r.AwaitLog("ended in SUCCESS")
		grasp, _ := r.Program().Catalog.Interface("GraspObject")
		if strings.Contains(grasp.Type, "Parallel") != (release >= "kilted") {
			t.Errorf("on %s the gripper's type is %s", release, grasp.Type)
		}
	}
}

func TestPauseResumeController(t *testing.T) {
	r, robot := newRobot(t, "lyrical", simbot.Options{Managed: true})
	launch(r, `<Sequence><Script code="step := 0; said := ''"/><PauseResumeController pause_service_name="hold" resume_service_name="go">
		<PersistentSequence current_child_idx="{step}"><Script code="said += 'a'"/><DriveOnHeading dist_to_travel="1" speed="0.5"/></PersistentSequence>
		<AlwaysSuccess/><Script code="said += 'p'"/><Script code="said += 'r'"/></PauseResumeController></Sequence>`)
	call := func(service string, want bool) {
		t.Helper()
		var response script.Value
		c := st.Must(r.Peer.Connect(service, "std_srvs/Trigger"))
		r.Await(service, c.Available)
		st.Must(ros.Call(c, nil, time.Second, func(v script.Value, err error) { response = st.Must(v, err) }))
		r.RunFor(100 * time.Millisecond)
		if got := response.Get("success").Int() == 1; got != want {
			t.Fatalf("%s answered %v", service, response)
		}
	}
	r.AwaitLog("drive_on_heading: goal accepted")
	call("go", false)
	call("hold", true)
	call("hold", false)
	st.Must(0, r.Pause(nil))
	st.Must(0, r.Resume())
	before := robot.State().Pose
	r.RunFor(5 * time.Second)
	if robot.State().Pose != before {
		t.Error("the robot moved while paused")
	}
	call("go", true)
	r.AwaitLog("ended in SUCCESS")
	call("hold", false)
	if said := r.Tree().Blackboard().Get("said").Text(); said != "apr" {
		t.Errorf("the children ran as %q", said)
	}
}

func TestGoalUpdaterPassesOnNewerGoals(t *testing.T) {
	r := st.New(t, "kilted")
	launch(r, `<GoalUpdater input_goals="{goals}" output_goals="{out}"><Sleep msec="9000"/></GoalUpdater>`)
	updates := st.Must(r.Peer.Advertise("goals_update", "nav_msgs/Goals", ros.DefaultQoS))
	r.Tree().Blackboard().Set("goals", st.Message(updates.Type(), "{header: {stamp: 5}, goals: [{}]}"))
	for _, c := range []struct {
		message string
		want    int
	}{{"{header: {stamp: 4}, goals: [{}, {}]}", 1}, {"{header: {stamp: 6}, goals: [{}, {}, {}]}", 3}, {"{header: {stamp: 7}}", 3}} {
		r.RunFor(time.Second)
		st.Publish(updates, c.message)
		r.RunFor(time.Second)
		if got := r.Tree().Blackboard().Get("out"); len(got.Get("goals").Items()) != c.want {
			t.Errorf("after %s the goals are %v", c.message, got)
		}
	}
}

func TestAGoalIsTransformedAtItsStamp(t *testing.T) {
	n := newNavigator(t, "jazzy", shippedTree)
	n.goTo(9, 0)
	n.RunFor(3010 * time.Millisecond)
	sighting := func(stamp ros.Time) string {
		return fmt.Sprintf("pose: {header: {frame_id: base_link, stamp: %.3f}, pose: {position: {y: 1}}}", stamp.Seconds())
	}
	seen, from := sighting(n.Peer.Time()), n.robot.State().Pose
	n.RunFor(4 * time.Second)
	n.expectArrival(n.Send(seen), from.X, 1)
	n.RunFor(time.Minute)
	n.Expect(n.Send(seen), ros.GoalUnknown)
	n.AwaitLog("is not known at the pose's stamp")
}
