package navigator

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/btexec/btexec/internal/nav2/tf"
	"github.com/btexec/btexec/pkg/ros"
)

const (
	toPose       = "navigate_to_pose"
	throughPoses = "navigate_through_poses"
)

const day = 24 * 60 * 60

var defaultTreeParams = map[string]string{toPose: "default_nav_to_pose_bt_xml", throughPoses: "default_nav_through_poses_bt_xml"}

// blackboardIDs are the entries that a parameter ENTRY_blackboard_id can rename.
var blackboardIDs = []string{"goal", "goals", "path", "tracking_feedback", "waypoint_statuses"}

// ignored are the parameters of bt_navigator that have no counterpart, with values of their types.
var ignored = []ros.Setting{
	{Name: "navigator_preemption_timeout", Value: int64(500)}, // the new run starts when the old one's goals have ended
	{Name: "introspection_mode", Value: "disabled"},
	{Name: "service_introspection_mode", Value: "disabled"},
	{Name: "allow_parameter_qos_overrides", Value: true},
	{Name: "enable_lifecycle_services", Value: true},
	{Name: "strict_param_loading", Value: false},
	{Name: "warn_on_missing_params", Value: false},
}

// waits are bt_navigator's time limits. Its defaults suit a tick that blocks, and fail on a busy
// computer. So each counts only where it is longer than the parameter of btexec that has its job.
var waits = []struct {
	theirs, ours string
	milliseconds int64
}{
	{"default_server_timeout", "server_timeout", 20},
	{"default_cancel_timeout", "cancel_timeout", 50},
	{"wait_for_service_timeout", "startup_timeout", 1000},
}

func (n *navigator) declare() error {
	params := []ros.Param{
		{Name: "navigators", Default: []string{toPose, throughPoses}, Description: "The actions to serve.", Check: checkNavigators},
		{Name: "always_reload_bt_xml", Default: false, Description: "Read the tree's files again for each navigation."},
		{Name: "allow_navigator_preemption", Default: false, Description: "Whether a goal of one action ends a navigation of the other."},
		{Name: "action_server_result_timeout", Default: 900.0, Min: 0.1, Max: day, Description: "Seconds for which a result is kept."},
		{Name: "transform_tolerance", Default: 0.1, Max: day, Description: "Seconds. Sets tf_max_age, where it is longer."},
		{Name: "filter_duration", Default: 300 * time.Millisecond, Max: 60, Description: "Seconds of odometry whose mean is the speed."},
		{Name: "goal_reached_tol", Default: 0.25, Description: "The metres of a GoalReached that has no tolerance of its own."},
		{Name: "bt_loop_duration", Default: int64(10), Min: 1, Max: 100_000, Description: "Milliseconds between feedback messages, and between ticks unless tick_rate is given."},
		{Name: "bt_log_idle_transitions", Default: true, Description: "Whether behavior_tree_log has the changes to IDLE."},
		{Name: "odom_topic", Default: "odom", Description: "The topic of the odometry."},
		{Name: "goal_updater_topic", Default: "goal_update", Description: "GoalUpdater's topic for one goal."},
		{Name: "goals_updater_topic", Default: "goals_update", Description: "GoalUpdater's topic for several."},
		{Name: "plugin_lib_names", Default: []string{}, Description: "Not loaded. Nav2's nodes are built in; declare others in leaves_files."},
		{
			Name: "error_code_names", Default: []string{"follow_path_error_code", "compute_path_error_code"},
			Description: "Up to Jazzy, the entries of which the lowest code is the result's.",
		},
		{
			Name: "error_code_name_prefixes", Description: "From Kilted on, the same for the entries PREFIX_error_code and PREFIX_error_msg.",
			Default: strings.Fields("assisted_teleop backup compute_path dock_robot drive_on_heading follow_object follow_path " +
				"nav_thru_poses nav_to_pose spin undock_robot wait"),
		},
	}
	for _, entry := range blackboardIDs {
		for _, prefix := range []string{"", toPose + ".", throughPoses + "."} {
			params = append(params, ros.Param{Name: prefix + entry + "_blackboard_id", Default: entry, Description: "The name of that entry."})
		}
	}
	for _, action := range []string{toPose, throughPoses} {
		params = append(params,
			ros.Param{Name: action + ".plugin", Default: "", Description: "One of Nav2's own navigators.", Check: checkPlugin},
			ros.Param{Name: action + ".enable_groot_monitoring", Default: false, Description: "Open a port for Groot2, unless groot2_port is given."},
			ros.Param{Name: action + ".groot_server_port", Default: int64(1667), Description: "That port."},
			ros.Param{Name: action + ".search_window", Default: 2.0, Max: 1e6, Description: "From Lyrical on, the metres of path in which the feedback looks for the robot."})
	}
	for _, w := range waits {
		params = append(params, ros.Param{
			Name: w.theirs, Default: w.milliseconds, Max: day * 1000, Description: "Milliseconds. Sets " + w.ours + ", where it is longer.",
		})
	}
	for _, s := range ignored {
		params = append(params, ros.Param{Name: s.Name, Default: s.Value, Description: "Ignored."})
	}
	for i := range params {
		params[i].ReadOnly = true
	}
	for _, name := range defaultTreeParams {
		params = append(params, ros.Param{Name: name, Default: "", Changed: n.findTrees, Description: "The tree of a goal that names none; Nav2's if empty."})
	}
	params = append(params, ros.Param{
		Name: "bt_search_directories", Default: []string{}, Changed: n.findTrees, Description: "Where trees are found by their IDs; among Nav2's if empty.",
	})
	return n.params.Declare(params...)
}

func checkNavigators(value any) error {
	names, _ := value.([]string)
	unknown := func(name string) bool { return name != toPose && name != throughPoses }
	if len(names) == 0 || slices.ContainsFunc(names, unknown) {
		return fmt.Errorf("the navigators are %s and %s; serve another action with serve.actions", toPose, throughPoses)
	}
	return nil
}

func checkPlugin(value any) error {
	if plugin, _ := value.(string); plugin != "" && !strings.HasPrefix(plugin, "nav2_bt_navigator") {
		return errors.New("a C++ navigator cannot be loaded; the serve.* parameters can change what Nav2's own do")
	}
	return nil
}

func (n *navigator) flag(name string) bool      { return ros.ParamAs[bool](n.params, name) }
func (n *navigator) text(name string) string    { return ros.ParamAs[string](n.params, name) }
func (n *navigator) texts(name string) []string { return ros.ParamAs[[]string](n.params, name) }

func (n *navigator) serves(action string) bool { return slices.Contains(n.texts("navigators"), action) }

// applyParams gives btexec's own parameters what bt_navigator's say, where they are not given themselves.
func (n *navigator) applyParams() error {
	for _, library := range n.texts("plugin_lib_names") {
		if library != "" && !strings.HasPrefix(library, "nav2_") && !strings.HasPrefix(library, "opennav_") {
			n.node.Log().Warn("the plugin " + library + " is not loaded; declare its nodes in leaves_files, or write them in Go")
		}
	}
	for _, action := range []string{toPose, throughPoses} {
		if n.flag(action + ".enable_groot_monitoring") {
			n.params.SetDefault(ros.Setting{Name: "groot2_port", Value: n.params.Get(action + ".groot_server_port")})
			break
		}
	}
	if tolerance := ros.ParamAs[float64](n.params, "transform_tolerance"); tolerance > tf.DefaultMaxAge.Seconds() {
		n.params.SetDefault(ros.Setting{Name: "tf_max_age", Value: tolerance})
	}
	// The executor has declared these already, so they have to be set.
	settings := []ros.Setting{{Name: "tick_rate", Value: n.loopRate()}}
	for _, w := range waits {
		theirs := time.Duration(ros.ParamAs[int64](n.params, w.theirs)) * time.Millisecond
		if theirs > ros.ParamAs[time.Duration](n.params, w.ours) {
			settings = append(settings, ros.Setting{Name: w.ours, Value: theirs.Seconds()})
		}
	}
	return n.params.Set(slices.DeleteFunc(settings, func(s ros.Setting) bool {
		_, given := n.params.Given(s.Name)
		return given
	})...)
}

// loopRate is how often bt_navigator ticks and sends feedback, in Hz.
func (n *navigator) loopRate() float64 {
	return 1000 / float64(ros.ParamAs[int64](n.params, "bt_loop_duration"))
}

// entry returns the name that an action's parameters give one of the blackboardIDs.
func (n *navigator) entry(action, usual string) string {
	name := usual + "_blackboard_id"
	if _, given := n.params.Given(action + "." + name); given {
		return n.text(action + "." + name)
	}
	return n.text(name)
}
