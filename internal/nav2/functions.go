package nav2

import (
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/btexec/btexec/internal/geometry"
	"github.com/btexec/btexec/pkg/leaves"
	"github.com/btexec/btexec/pkg/script"
)

func (r *robot) addFunctions(functions map[string]*leaves.Function) {
	of := func(count int, call func([]script.Value) (script.Value, error)) *leaves.Function {
		return &leaves.Function{Func: script.Func{MinArgs: count, MaxArgs: count, Call: call}}
	}
	maps.Copy(functions, map[string]*leaves.Function{
		"truncate_path":       of(2, truncatePath),
		"concatenate_paths":   of(2, concatenatePaths),
		"path_pose":           of(2, pathPose),
		"path_remaining":      r.frames.Function(1, 2, r.pathRemaining),
		"goal_list":           of(1, goalList),
		"transform_goals":     r.frames.Function(1, 1, r.transformGoals),
		"remove_passed_goals": r.frames.Function(2, 3, r.removePassedGoals),
		"waypoints":           of(1, waypoints),
		"mark_waypoints":      of(3, markWaypoints),
		"skip_waypoints":      of(3, skipWaypoints),
		"free_goals":          of(4, freeGoals),
		"append_goal":         of(2, appendGoal),
		"first_goals":         of(2, firstGoals),
		"route_goals":         of(1, routeGoals),
		"path_poses":          of(2, pathPoses),
		"split":               of(1, split),
		"blank":               of(1, func(args []script.Value) (script.Value, error) { return blank(args[0]), nil }),
		"speed":               of(0, func([]script.Value) (script.Value, error) { return script.Float(r.speed()), nil }),
		"goal_reached_tol":    of(0, r.goalReachedTol),
		"braking":             of(0, r.braking),
	})
	functions["speed"].Used, functions["braking"].Used = r.listenToOdometry, r.listenToOdometry
}

// truncate_path(path, distance) ends a path that far short of its goal, facing the goal.
func truncatePath(args []script.Value) (script.Value, error) {
	var p path
	if _, err := p.read(args[0]); err != nil || p.empty() {
		return args[0], err
	}
	goal, last := p.end().Position, len(p.poses)-1
	for last > 1 && p.poses[last].Position.Distance(goal) < args[1].Float() {
		last--
	}
	stop, items := p.poses[last].Position, slices.Clone(p.items()[:last+1])
	facing := geometry.Pose{Position: stop, Orientation: geometry.Heading(math.Atan2(goal.Y-stop.Y, goal.X-stop.X))}
	items[last] = with(items[last], "pose", facing.Value())
	return p.withItems(items), nil
}

// concatenate_paths(first, second)
func concatenatePaths(args []script.Value) (script.Value, error) {
	var first, second path
	_, errFirst := first.read(args[0])
	_, errSecond := second.read(args[1])
	err := errors.Join(errFirst, errSecond)
	if first.frame() == "" {
		return second.withItems(slices.Concat(first.items(), second.items())), err
	}
	return first.withItems(slices.Concat(first.items(), second.items())), err
}

// path_pose(path, index) counts from the end if the index is negative.
func pathPose(args []script.Value) (script.Value, error) {
	p := path{message: args[0]}
	items, i := p.items(), args[1].Int()
	if i < 0 {
		i += int64(len(items))
	}
	if i < 0 || i >= int64(len(items)) {
		return script.Value{}, fmt.Errorf("a path of %d poses has no pose %v", len(items), args[1])
	}
	return framed(items[i], p.message), nil
}

// path_poses(path, indices) passes over an index that the path does not have.
func pathPoses(args []script.Value) (script.Value, error) {
	items := args[0].Get("poses").Items()
	var poses []script.Value
	for _, index := range args[1].Items() {
		if i := index.Int(); 0 <= i && i < int64(len(items)) {
			poses = append(poses, items[i])
		}
	}
	return script.List(poses...), nil
}

// framed gives a pose that names no frame that of the message that holds it.
func framed(pose, holder script.Value) script.Value {
	header, frame := pose.Get("header"), holder.Get("header", "frame_id")
	if header.Get("frame_id").Text() != "" || frame.Text() == "" {
		return pose
	}
	return with(pose, "header", with(header, "frame_id", frame))
}

// path_remaining(path, window) is the length of a path from the first pose that is nearest to the
// robot. With a window, that pose is sought only so many metres on from the one that was found last.
func (r *robot) pathRemaining(args []script.Value) (script.Value, error) {
	p := &r.measured
	changed, err := p.read(args[0])
	if changed {
		r.passed = 0
	}
	if err != nil || p.empty() {
		return script.Float(0), err
	}
	here, err := r.frames.Lookup("", p.frame())
	if err != nil {
		return script.Value{}, err
	}
	from, to := 0, len(p.poses)
	if len(args) > 1 {
		from, to = r.passed, min(p.beyond(r.passed, args[1].Float())+1, to)
	}
	least := math.Inf(1)
	for i := from; i < to; i++ {
		dx, dy := p.poses[i].Position.X-here.Position.X, p.poses[i].Position.Y-here.Position.Y
		if squared := dx*dx + dy*dy; squared < least {
			r.passed, least = i, squared
		}
	}
	return script.Float(p.remaining(r.passed)), nil
}

// goal_reached_tol() is the parameter of that name.
func (r *robot) goalReachedTol([]script.Value) (script.Value, error) {
	return script.Float(setting(r, "goal_reached_tol", 0.25)), nil
}

// split(text) returns the numbers or names between semicolons, which is how XML gives a list. A list is left as it is.
func split(args []script.Value) (script.Value, error) {
	if args[0].Kind() == script.KindList {
		return args[0], nil
	}
	var items []script.Value
	for part := range strings.SplitSeq(args[0].String(), ";") {
		part = strings.TrimSpace(part)
		if number, ok := script.ParseNumber(part); ok {
			items = append(items, number)
		} else if part != "" {
			items = append(items, script.String(part))
		}
	}
	return script.List(items...), nil
}

// blank returns a value like the given one, with every number zero and every list and text empty.
func blank(v script.Value) script.Value {
	switch v.Kind() {
	case script.KindRecord:
		fields := make([]script.Value, len(v.Items()))
		for i, field := range v.Items() {
			fields[i] = blank(field)
		}
		return script.Record(v.Shape(), fields...)
	case script.KindList:
		return script.List()
	case script.KindString:
		return script.String("")
	case script.KindFloat:
		return script.Float(0)
	default:
		return script.Int(0)
	}
}
