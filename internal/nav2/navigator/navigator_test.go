package navigator_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/btexec/btexec/internal/nav2/navigator"
	"github.com/btexec/btexec/internal/sim/simbot"
	"github.com/btexec/btexec/internal/sim/simbot/navigation"
	st "github.com/btexec/btexec/internal/testkit/servetest"
	"github.com/btexec/btexec/pkg/ros"
	"github.com/btexec/btexec/pkg/script"
)

const (
	rejected = ros.GoalUnknown

	follow      = `<FollowPath path="{path}" error_code_id="{follow_path_error_code}"/>`
	toPoseTree  = `<PipelineSequence><RateController hz="2"><ComputePathToPose goal="{goal}" path="{path}"/></RateController>` + follow + `</PipelineSequence>`
	throughTree = `<Sequence><ComputePathThroughPoses goals="{goals}" path="{path}"/>` + follow + `</Sequence>`
)

func document(id, tree string) string {
	return fmt.Sprintf(`<root BTCPP_format="4"><BehaviorTree ID="%s">%s</BehaviorTree></root>`, id, tree)
}

// A rig is a navigator with simbot's servers, and two trees installed as Nav2's default ones.
type rig struct {
	*st.Rig
	t               *testing.T
	robot           *simbot.Robot
	toPose, through *st.Client
}

func newRig(t *testing.T, release string) *rig {
	r := &rig{Rig: st.New(t, release), t: t}
	stock := "share/nav2_bt_navigator/behavior_trees/"
	st.Must(0, os.MkdirAll(filepath.Join(r.Dir, stock), 0o700))
	r.Write(stock+"navigate_to_pose_w_replanning_and_recovery.xml", document("ToPose", toPoseTree))
	r.Write(stock+"navigate_through_poses_w_replanning_and_recovery.xml", document("Through", throughTree))
	t.Setenv("AMENT_PREFIX_PATH", r.Dir)
	r.robot = st.Must(simbot.New(r.Peer, simbot.Options{NoNavigator: true, Managed: true}))
	st.Must(0, navigation.Serve(r.Peer, r.robot))
	return r
}

func (r *rig) launch(params string) error {
	if !strings.Contains(params, "bt_loop_duration") { // whose default of 10 ms only makes a test slow
		params = "bt_loop_duration: 50, " + params
	}
	return r.LaunchAs(navigator.Adapt, "--params-file", r.Write("params.yaml", "bt_navigator: {ros__parameters: {"+params+"}}"))
}

func (r *rig) start(params string) *rig {
	st.Must(0, r.launch(params))
	if !r.transition("configure") || !r.transition("activate") {
		r.t.Fatal("the navigator did not become active")
	}
	r.toPose = r.Client("navigate_to_pose", "nav2_msgs/NavigateToPose")
	r.through = st.NewClient(r.Peer, "navigate_through_poses", "nav2_msgs/NavigateThroughPoses")
	r.RunFor(10 * time.Millisecond)
	return r
}

func (r *rig) transition(label string) (succeeded bool) {
	c := st.Must(r.Peer.Connect("bt_navigator/change_state", "lifecycle_msgs/ChangeState"))
	defer c.Close()
	r.Await("the lifecycle services", c.Available)
	var request struct{ Transition struct{ Label string } }
	request.Transition.Label = label
	answered := false
	st.Must(ros.Call(c, request, ros.Never, func(response struct{ Success bool }, _ error) { answered, succeeded = true, response.Success }))
	r.Await(label, func() bool { return answered })
	return succeeded
}

func (r *rig) listen(topic, typeName string) *[]script.Value {
	var messages []script.Value
	st.Must(ros.Listen(r.Peer, topic, typeName, func(message script.Value) { messages = append(messages, message) }))
	r.RunFor(100 * time.Millisecond)
	return &messages
}

func at(x, y float64) string {
	return fmt.Sprintf("{header: {frame_id: map}, pose: {position: {x: %v, y: %v}}}", x, y)
}

func (r *rig) goTo(x, y float64) *st.Goal { return r.toPose.Send("pose: " + at(x, y)) }

func (r *rig) runTree(name string) *st.Goal {
	return r.toPose.Send("{behavior_tree: '" + name + "', pose: " + at(0, 0) + "}")
}

func (r *rig) near(x, y float64) bool {
	return r.robot.State().Pose.Distance(simbot.Pose{X: x, Y: y}) < 0.1
}

func (r *rig) expectArrival(g *st.Goal, x, y float64) {
	r.t.Helper()
	r.Expect(g, ros.GoalSucceeded)
	if !r.near(x, y) {
		r.t.Fatalf("the robot is at %v, want (%v, %v)", r.robot.State().Pose, x, y)
	}
}

func (r *rig) goThrough(poses ...string) *st.Goal {
	list := "[" + strings.Join(poses, ", ") + "]"
	if r.Types.After("jazzy") {
		list = "{goals: " + list + "}"
	}
	return r.through.Send("poses: " + list)
}

func TestBothActionsInOneNode(t *testing.T) {
	for release, refused := range map[string]ros.GoalStatus{
		"humble": ros.GoalAborted, "jazzy": ros.GoalAborted, "kilted": ros.GoalAborted, "lyrical": rejected,
	} {
		r := newRig(t, release).start("")
		first := r.goTo(9, 0)
		r.RunFor(time.Second)
		r.Expect(r.goThrough(at(1, 1), at(0, 1)), refused)
		r.expectArrival(r.goTo(1, -1), 1, -1)
		r.Expect(first, ros.GoalAborted)

		g := r.goThrough(at(1, 0), at(0, 0))
		r.RunFor(time.Second)
		other := r.goTo(5, 5)
		r.Expect(other, refused)
		if code := other.Result.Get("error_code").Int(); code != 0 {
			t.Errorf("on %s the refusal has the code %d", release, code)
		}
		r.expectArrival(g, 0, 0)
		if statuses := g.Feedback[0].Get("waypoint_statuses"); release >= "kilted" && len(statuses.Items()) != 2 {
			t.Errorf("the feedback is %v", g.Feedback[0])
		}
		r.expectArrival(r.goTo(0.5, 0), 0.5, 0)
		if r.Count("follow_path: goal canceled") > 0 || r.Count("warning") > 0 || r.Count("does not use") > 0 {
			t.Errorf("on %s the drive was interrupted, or there is a warning", release)
		}
	}
}

func TestAGoalForAnotherTreeLeavesTheNavigationAlone(t *testing.T) {
	for _, release := range []string{"humble", "lyrical"} {
		r := newRig(t, release).start("")
		g := r.goTo(1, 0)
		r.RunFor(time.Second)
		r.Expect(r.runTree(r.Write("own.xml", "<AlwaysSuccess/>")), ros.GoalAborted)
		r.expectArrival(g, 1, 0)
	}
}

func TestADeadServerEndsTheNavigation(t *testing.T) {
	const doomed = `<Wait wait_duration="60" server_name="/doomed/wait"/>`
	for tree, want := range map[string]ros.GoalStatus{
		`<RecoveryNode number_of_retries="6">` + doomed + `<Spin/></RecoveryNode>`: ros.GoalAborted,
		`<Fallback>` + doomed + `<Wait wait_duration="20"/></Fallback>`:            ros.GoalSucceeded, // another server does its job
	} {
		r := newRig(t, "humble").start("")
		args, _, err := ros.ParseArgs([]string{"--ros-args", "-r", "__ns:=/doomed", "-r", "/tf:=tf"})
		st.Must(0, err)
		node, process, err := r.NewNode(ros.Options{Name: "server", Args: args, Types: r.Types, Minimal: true})
		st.Must(0, err)
		st.Must(0, navigation.Serve(node, st.Must(simbot.New(node, simbot.Options{NoNavigator: true, Managed: true}))))
		g := r.runTree(r.Write("own.xml", tree))
		r.RunFor(2 * time.Second)
		process.Crash()
		killedAt := r.Now()
		r.Expect(g, want)
		if took := r.Now().Sub(killedAt); want == ros.GoalAborted && took > 4*time.Second {
			t.Errorf("the goal was aborted after %v", took)
		}
		r.expectArrival(r.goTo(0.5, 0), 0.5, 0)
	}
}

func TestTheBondLastsWhileTheNodeIsActive(t *testing.T) {
	r := newRig(t, "humble")
	beats := r.listen("bond", "bond/Status")
	r.start("")
	instances := map[string]bool{}
	for range 2 {
		*beats = nil
		r.RunFor(time.Second)
		r.transition("deactivate")
		r.RunFor(time.Second)
		alive, last := (*beats)[0], (*beats)[len(*beats)-1]
		if count := len(*beats); count < 10 || count > 13 || alive.Get("id").Text() != "bt_navigator" || alive.Get("active").Int() != 1 || last.Get("active").Int() != 0 {
			t.Errorf("the heartbeats are %v", *beats)
		}
		instances[last.Get("instance_id").Text()] = true
		r.Expect(r.goTo(1, 0), rejected)
		r.transition("cleanup")
		r.Expect(r.goTo(1, 0), rejected)
		r.transition("configure")
		r.transition("activate")
	}
	if len(instances) != 2 {
		t.Error("a new bond has the old one's id")
	}
	r.expectArrival(r.goTo(1, 0), 1, 0)
}

func TestGoalPose(t *testing.T) {
	r := newRig(t, "humble")
	poses := st.Must(r.Peer.Advertise("goal_pose", "geometry_msgs/PoseStamped", ros.LatchedQoS))
	st.Publish(poses, at(5, 5))
	r.start("")
	r.RunFor(5 * time.Second)
	if !r.near(0, 0) {
		t.Fatal("an old pose set the robot off")
	}
	st.Publish(poses, at(1, 2))
	r.Await("the robot to get there", func() bool { return r.near(1, 2) })
}

func TestTheLogHasEveryChangeOfStatus(t *testing.T) {
	for params, want := range map[string]string{
		"":                               "Both RUNNING, One SUCCESS, Two RUNNING | Two SUCCESS, One IDLE, Two IDLE, Both SUCCESS",
		"bt_log_idle_transitions: false": "Both RUNNING, One SUCCESS, Two RUNNING | Two SUCCESS, Both SUCCESS",
	} {
		r := newRig(t, "jazzy").start(params)
		messages := r.listen("behavior_tree_log", "nav2_msgs/BehaviorTreeLog")
		r.Expect(r.runTree(r.Write("own.xml", `<Sequence name="Both"><AlwaysSuccess name="One"/><Wait name="Two"/></Sequence>`)), ros.GoalSucceeded)
		var ticks []string
		for _, message := range *messages {
			var changes []string
			for _, change := range message.Get("event_log").Items() {
				changes = append(changes, change.Get("node_name").Text()+" "+change.Get("current_status").Text())
			}
			ticks = append(ticks, strings.Join(changes, ", "))
		}
		if got := strings.Join(ticks, " | "); !strings.HasPrefix(got, want) {
			t.Errorf("the log is %s, want %s", got, want)
		}
	}
}

func TestAGoalNamesItsTreeByFileOrByID(t *testing.T) {
	r := newRig(t, "lyrical")
	r.Write("step.xml", document("Step", `<DriveOnHeading dist_to_travel="1" speed="0.5"/>`))
	twice := r.Write("twice.xml", document("Twice", `<Repeat num_cycles="2"><SubTree ID="Step"/></Repeat>`))
	r.start("bt_search_directories: [" + r.Dir + "]")
	r.expectArrival(r.runTree("Step"), 1, 0)
	r.expectArrival(r.runTree(twice), 3, 0)
	t.Chdir(r.Dir)
	r.expectArrival(r.runTree("step.xml"), 4, 0)
	r.expectArrival(r.runTree(""), 0, 0)
}

func TestTheResultHasItsReleasesCodes(t *testing.T) {
	const twoFaults = `<Sequence><Script code="spin_error_code := 703; spin_error_msg := 'collision'; wait_error_code := 741"/><AlwaysFailure/></Sequence>`
	const away = -1 // the goal is rejected
	for _, c := range []struct {
		release, params          string
		faults, noTree, badFrame int64
	}{
		{"humble", "", 0, 0, 0},
		{"jazzy", "", 0, 0, 0},
		{"jazzy", "error_code_names: [wait_error_code, spin_error_code]", 703, 0, 0},
		{"kilted", "", 703, 9001, 9002},
		{"lyrical", "error_code_name_prefixes: [wait]", 741, 9001, away},
	} {
		r := newRig(t, c.release).start(c.params)
		expect := func(g *st.Goal, code int64, words string) {
			t.Helper()
			if code == away {
				r.Expect(g, rejected)
				return
			}
			r.Expect(g, ros.GoalAborted)
			if g.Result.Get("error_code").Int() != code || c.release != "humble" && !strings.Contains(g.Result.Get("error_msg").Text(), words) {
				t.Errorf("on %s the result is %v, want %d and %q", c.release, g.Result, code, words)
			}
		}
		expect(r.runTree(r.Write("faults.xml", twoFaults)), c.faults, map[int64]string{703: "collision"}[c.faults])
		running := r.goTo(2, 0)
		expect(r.runTree("/no/such.xml"), c.noTree, "such.xml")
		expect(r.toPose.Send("pose: {header: {frame_id: nowhere}}"), c.badFrame, "nowhere")
		r.expectArrival(running, 2, 0)
		if code := running.Result.Get("error_code").Int(); code != 0 {
			t.Errorf("on %s a success has the code %d", c.release, code)
		}
	}
}
