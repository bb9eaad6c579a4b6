package nav2

import (
	"errors"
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

const skipped = 2 // of a waypoint

// skip_waypoints(statuses, goals, kept) marks as skipped the pending waypoints of the goals that were not kept.
func skipWaypoints(args []script.Value) (script.Value, error) {
	goals, errGoals := goalList(args[1:])
	kept, errKept := goalList(args[2:])
	statuses, left := slices.Clone(args[0].Items()), kept.Items()
	next := 0 // goals and statuses are in the same order
	for _, goal := range goals.Items() {
		found := slices.IndexFunc(statuses[next:], func(s script.Value) bool {
			return s.Get("waypoint_status").Int() == pending && s.Get("waypoint_pose", "pose").Equal(goal.Get("pose"))
		})
		next += found + 1
		if len(left) > 0 && left[0].Equal(goal) {
			left = left[1:]
		} else if found >= 0 {
			statuses[next-1] = with(statuses[next-1], "waypoint_status", script.Int(skipped))
		}
	}
	return script.List(statuses...), errors.Join(errGoals, errKept)
}

// free_goals(goals, costs, threshold, unknown_is_obstacle) keeps the goals whose costs are low.
func freeGoals(args []script.Value) (script.Value, error) {
	const unknownCost = 255
	list, err := goalList(args)
	costs := args[1].Items()
	if err == nil && len(costs) != len(list.Items()) {
		err = fmt.Errorf("there are %d costs for %d goals", len(costs), len(list.Items()))
	}
	if err != nil {
		return script.Value{}, err
	}
	var free []script.Value
	for i, cost := range costs {
		if cost.Float() < args[2].Float() || cost.Float() == unknownCost && args[3].Float() == 0 {
			free = append(free, list.Items()[i])
		}
	}
	return withGoals(args[0], free), nil
}

// append_goal(goals, pose)
func appendGoal(args []script.Value) (script.Value, error) {
	list, err := goalList(args)
	return withGoals(args[0], append(slices.Clip(list.Items()), args[1])), err
}

// first_goals(goals, count)
func firstGoals(args []script.Value) (script.Value, error) {
	list, err := goalList(args)
	return withGoals(args[0], list.Items()[:max(0, min(args[1].Int(), int64(len(list.Items()))))]), err
}

var (
	goalsShape = &script.Shape{Type: goalsType, Fields: []string{"header", "goals"}}
	poseShape  = &script.Shape{Type: poseType, Fields: []string{"header", "pose"}}
)

// route_goals(route) returns the nodes of a nav2_msgs/msg/Route as a nav_msgs/msg/Goals.
func routeGoals(args []script.Value) (script.Value, error) {
	header, nodes := args[0].Get("header"), args[0].Get("nodes").Items()
	poses := make([]script.Value, len(nodes))
	for i, node := range nodes {
		pose := geometry.Identity
		pose.Position.X, pose.Position.Y = node.Get("position", "x").Float(), node.Get("position", "y").Float()
		poses[i] = script.Record(poseShape, header, pose.Value())
	}
	return script.Record(goalsShape, header, script.List(poses...)), nil
}
