package navigator_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	st "github.com/btexec/btexec/internal/testkit/servetest"
	"github.com/btexec/btexec/pkg/ros"
	"github.com/btexec/btexec/pkg/script"
)

func TestAllowNavigatorPreemption(t *testing.T) {
	r := newRig(t, "lyrical").start("allow_navigator_preemption: true, navigator_preemption_timeout: 500")
	first := r.goTo(9, 0)
	r.RunFor(time.Second)
	second := r.goThrough(at(0, 9))
	r.RunFor(time.Second)
	r.expectArrival(r.goTo(0, 0), 0, 0)
	if first.Status != ros.GoalAborted || second.Status != ros.GoalAborted || len(second.Feedback) == 0 {
		t.Errorf("the earlier goals are %v and %v", first.Status, second.Status)
	}
}

func TestAlwaysReloadBtXML(t *testing.T) {
	forward := func(metres float64) string {
		return fmt.Sprintf(`<DriveOnHeading dist_to_travel="%v" speed="0.5"/>`, metres)
	}
	for reload, step := range map[bool]float64{false: 0.5, true: 1} {
		for _, named := range []bool{false, true} {
			r := newRig(t, "jazzy")
			file := r.Write("own.xml", forward(0.5))
			params, name := "default_nav_to_pose_bt_xml: "+file, ""
			if named {
				params, name = "bt_loop_duration: 50", file
			}
			r.start(fmt.Sprintf("%s, always_reload_bt_xml: %v", params, reload))
			goal := "{behavior_tree: '" + name + "', pose: " + at(0.5, 0) + "}"
			r.toPose.Send(goal)
			r.RunFor(500 * time.Millisecond)
			r.Write("own.xml", forward(1))
			r.expectArrival(r.toPose.Send(goal), 0.5, 0) // which takes over the run, and so its tree
			r.expectArrival(r.toPose.Send(goal), 0.5+step, 0)
		}
	}
}

func TestADefaultTreeCanBeChanged(t *testing.T) {
	r := newRig(t, "humble").start("")
	tree := r.Write("own.xml", `<DriveOnHeading dist_to_travel="0.5" speed="0.5"/>`)
	st.Must(0, r.Node().Params().Set(ros.Setting{Name: "default_nav_to_pose_bt_xml", Value: tree}))
	r.expectArrival(r.goTo(0, 9), 0.5, 0)
	st.Must(0, r.Node().Params().Set(ros.Setting{Name: "default_nav_to_pose_bt_xml", Value: ""}))
	r.expectArrival(r.goTo(0, 0), 0, 0)
}

func TestAutostartNode(t *testing.T) {
	r := newRig(t, "jazzy")
	st.Must(0, r.launch("autostart_node: true"))
	r.Await("the node to be active", r.Active)
	r.toPose = r.Client("navigate_to_pose", "nav2_msgs/NavigateToPose")
	r.expectArrival(r.goTo(0.5, 0), 0.5, 0)
	if !r.transition("deactivate") {
		t.Error("the node is no longer a managed one")
	}
}

func TestFeedbackComesWithEachLoop(t *testing.T) {
	r := newRig(t, "humble").start("bt_loop_duration: 25")
	g := r.runTree(r.Write("own.xml", `<Sleep msec="1000"/>`))
	r.Expect(g, ros.GoalSucceeded)
	if count := len(g.Feedback); count < 38 || count > 42 {
		t.Errorf("%d feedback messages came in a second", count)
	}
}

// The way back lies on the way out, so only the window tells them apart.
func TestSearchWindow(t *testing.T) {
	r := newRig(t, "lyrical").start("navigate_through_poses: {search_window: 1.0}")
	g := r.goThrough(at(1.5, 0), at(0, 0))
	r.expectArrival(g, 0, 0)
	if left := g.Feedback[len(g.Feedback)-1].Get("distance_remaining").Float(); left > 0.5 {
		t.Errorf("%.1f m were left at the end", left)
	}
}

func TestOnlyLongerTimeLimitsCount(t *testing.T) {
	const long = "default_server_timeout: 5000, default_cancel_timeout: 6000, wait_for_service_timeout: 70000, transform_tolerance: 8.0"
	for params, want := range map[string]string{
		"default_server_timeout: 20, default_cancel_timeout: 50, wait_for_service_timeout: 1000, transform_tolerance: 0.1": "[3s 3s 30s 1s]",
		long: "[5s 6s 1m10s 8s]",
		long + ", server_timeout: 2.0, tf_max_age: 0.5": "[2s 6s 1m10s 500ms]",
	} {
		r := newRig(t, "kilted")
		st.Must(0, r.launch(params))
		var got []time.Duration
		for _, name := range []string{"server_timeout", "cancel_timeout", "startup_timeout", "tf_max_age"} {
			got = append(got, ros.ParamAs[time.Duration](r.Node().Params(), name))
		}
		if fmt.Sprint(got) != want {
			t.Errorf("with %s the limits are %v, want %s", params, got, want)
		}
	}
}

func TestGoalReachedTol(t *testing.T) {
	r := newRig(t, "jazzy").start("goal_reached_tol: 2.0")
	for tree, want := range map[string]ros.GoalStatus{`<GoalReached/>`: ros.GoalSucceeded, `<GoalReached tolerance="1"/>`: ros.GoalAborted} {
		r.Expect(r.toPose.Send("{behavior_tree: "+r.Write(want.String()+".xml", tree)+", pose: "+at(1.5, 0)+"}"), want)
	}
}

func TestTheParametersOfBtNavigator(t *testing.T) {
	r := newRig(t, "lyrical")
	tree := r.Write("renamed.xml", strings.NewReplacer("{goal}", "{target}", "{path}", "{way}").Replace(toPoseTree))
	r.Write("leaves.yaml", "Spin: {succeed_if: 'true'}")
	r.start(`default_nav_to_pose_bt_xml: ` + tree + `, bt_loop_duration: 40, default_server_timeout: 20, odom_topic: /odom, filter_duration: 0.3,
		strict_param_loading: false, warn_on_missing_params: false, allow_parameter_qos_overrides: true, action_server_result_timeout: 900.0,
		navigators: [navigate_to_pose], path_blackboard_id: way, plugin_lib_names: [nav2_spin_action_bt_node, acme_nodes],
		leaves_files: [` + r.Dir + `/leaves.yaml],
		navigate_to_pose: {plugin: "nav2_bt_navigator::NavigateToPoseNavigator", goal_blackboard_id: target, enable_groot_monitoring: false}`)
	g := r.goTo(2, 0)
	r.expectArrival(g, 2, 0)
	if !slices.ContainsFunc(g.Feedback, func(f script.Value) bool { return f.Get("distance_remaining").Float() > 1 }) {
		t.Error("the feedback does not follow the renamed path")
	}
	r.Expect(r.runTree(r.Write("own.xml", "<Spin/>")), ros.GoalSucceeded)
	if rate := r.Node().Params().Get("tick_rate"); rate != 25.0 || r.Count("spin: goal") > 0 {
		t.Errorf("the tick rate is %v, or the user's Spin did not replace Nav2's", rate)
	}
	if r.Count("no parameter") > 0 || r.Count("is not loaded") != 1 || r.Count("serving /navigate_through_poses") > 0 {
		t.Error("the log is not as it should be")
	}
}

func TestWhatCannotBeHonouredIsRefused(t *testing.T) {
	for params, want := range map[string]string{
		"navigators: [navigate_complete_coverage]":   "params.yaml:1: parameter navigators",
		`navigate_to_pose: {plugin: "acme::Roamer"}`: "a C++ navigator cannot be loaded",
	} {
		if err := newRig(t, "jazzy").launch(params); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("with %s the error is %v, want %s", params, err, want)
		}
	}
	r := newRig(t, "jazzy")
	st.Must(0, r.launch("default_nav_through_poses_bt_xml: "+r.Write("typo.xml", "<FolowPath/>")))
	if r.transition("configure") || r.Count("typo.xml:1") == 0 {
		t.Error("a faulty default tree did not keep the node from being configured")
	}
}
