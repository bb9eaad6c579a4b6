package nav2

import (
	"fmt"
	"slices"

	"github.com/btexec/btexec/internal/geometry"
	"github.com/btexec/btexec/pkg/script"
)

// Goals are a list of poses up to Jazzy, and later a nav_msgs/msg/Goals. These functions take either.

// goal_list(goals) returns the poses.
func goalList(args []script.Value) (script.Value, error) {
	list := args[0]
	if list.Kind() == script.KindRecord {
		list = list.Get("goals")
	}
	if list.Kind() != script.KindList {
		return list, fmt.Errorf("%.60s is not a list of poses", args[0].String())
	}
	return list, nil
}

func withGoals(goals script.Value, poses []script.Value) script.Value {
	if goals.Kind() == script.KindList {
		return script.List(poses...)
	}
	return with(goals, "goals", script.List(poses...))
}

// transform_goals(goals) puts each pose in the global frame.
func (r *robot) transformGoals(args []script.Value) (script.Value, error) {
	list, err := goalList(args)
	poses := slices.Clone(list.Items())
	for i := 0; i < len(poses) && err == nil; i++ {
		poses[i], err = r.frames.Transform(framed(poses[i], args[0]), "")
	}
	return withGoals(args[0], poses), err
}

// remove_passed_goals(goals, radius, frame) drops the first goals while they are within a radius
// of the robot, but never the last.
func (r *robot) removePassedGoals(args []script.Value) (script.Value, error) {
	list, err := goalList(args)
	if err != nil {
		return list, err
	}
	goals, base := list.Items(), ""
	if len(args) == 3 {
		base = args[2].Text()
	}
	for ; len(goals) > 1; goals = goals[1:] {
		goal, frame, err := geometry.PoseOf(goals[0])
		if err != nil {
			return script.Value{}, err
		}
		here, err := r.frames.Lookup(base, frame)
		if err != nil {
			return script.Value{}, err
		}
		if passed := here.Position.Distance(goal.Position) <= args[1].Float(); !passed {
			break
		}
	}
	if len(goals) == len(list.Items()) {
		return args[0], nil
	}
	return withGoals(args[0], goals), nil
}

var waypointShape = &script.Shape{
	Type: "nav2_msgs/msg/WaypointStatus", Fields: []string{"waypoint_status", "waypoint_index", "waypoint_pose"},
}

const pending = 0 // of a waypoint

// waypoints(goals) returns a pending WaypointStatus for each goal.
func waypoints(args []script.Value) (script.Value, error) {
	list, err := goalList(args)
	statuses := make([]script.Value, len(list.Items()))
	for i, pose := range list.Items() {
		statuses[i] = script.Record(waypointShape, script.Int(pending), script.Int(int64(i)), pose)
	}
	return script.List(statuses...), err
}

// mark_waypoints(statuses, status, left) gives a status to the pending waypoints, but the last few.
func markWaypoints(args []script.Value) (script.Value, error) {
	if args[0].Kind() != script.KindList {
		return script.Value{}, fmt.Errorf("%.60s is not a list of %s", args[0].String(), waypointShape.Type)
	}
	statuses, left := slices.Clone(args[0].Items()), args[2].Int()
	for i, s := range slices.Backward(statuses) {
		if s.Get("waypoint_status").Int() != pending {
			continue
		}
		if left--; left < 0 {
			statuses[i] = with(s, "waypoint_status", args[1])
		}
	}
	return script.List(statuses...), nil
}
