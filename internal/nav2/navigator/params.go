package navigator

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/btexec/btexec/pkg/ros"
)

const (
	toPose       = "navigate_to_pose"
	throughPoses = "navigate_through_poses"
)

// blackboardIDs are the entries that a parameter ENTRY_blackboard_id can rename.
var blackboardIDs = []string{"goal", "goals", "path", "tracking_feedback", "waypoint_statuses"}

// ignored are the parameters of bt_navigator that have no counterpart, with values of their types.
var ignored = []ros.Setting{
	{Name: "default_server_timeout", Value: int64(20)},
	{Name: "default_cancel_timeout", Value: int64(50)},
	{Name: "wait_for_service_timeout", Value: int64(1000)},
	{Name: "action_server_result_timeout", Value: 900.0},
	{Name: "transform_tolerance", Value: 0.1},
	{Name: "filter_duration", Value: 0.3},
	{Name: "introspection_mode", Value: "disabled"},
	{Name: "service_introspection_mode", Value: "disabled"},
}

func (n *navigator) declare() error {
	params := []ros.Param{
		{Name: "navigators", Default: []string{toPose, throughPoses}, Description: "The actions to serve.", Check: checkNavigators},
		{Name: "default_nav_to_pose_bt_xml", Default: "", Description: "The tree of a goal that names none; Nav2's if empty."},
		{Name: "default_nav_through_poses_bt_xml", Default: "", Description: "The tree of a goal that names none; Nav2's if empty."},
		{Name: "bt_search_directories", Default: []string{}, Description: "Where trees are found by their IDs; among Nav2's if empty."},
		{Name: "bt_loop_duration", Default: int64(10), Min: 1, Max: 100_000, Description: "Milliseconds between ticks, unless tick_rate is given."},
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
			ros.Param{Name: action + ".search_window", Default: 2.0, Description: "Ignored."})
	}
	for _, s := range ignored {
		params = append(params, ros.Param{Name: s.Name, Default: s.Value, Description: "Ignored."})
	}
	for i := range params {
		params[i].ReadOnly = true
	}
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
		if ros.ParamAs[bool](n.params, action+".enable_groot_monitoring") {
			n.params.SetDefault(ros.Setting{Name: "groot2_port", Value: n.params.Get(action + ".groot_server_port")})
			break
		}
	}
	if _, given := n.params.Given("tick_rate"); given {
		return nil
	}
	return n.params.Set(ros.Setting{Name: "tick_rate", Value: 1000 / float64(ros.ParamAs[int64](n.params, "bt_loop_duration"))})
}

// entry returns the name that an action's parameters give one of the blackboardIDs.
func (n *navigator) entry(action, usual string) string {
	name := usual + "_blackboard_id"
	if _, given := n.params.Given(action + "." + name); given {
		return n.text(action + "." + name)
	}
	return n.text(name)
}
