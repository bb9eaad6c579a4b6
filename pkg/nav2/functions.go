package nav2

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/btexec/btexec/pkg/leaves"
	"github.com/btexec/btexec/pkg/script"
	"github.com/btexec/btexec/pkg/tf"
)

func (r *robot) addFunctions(functions map[string]*leaves.Function) {
	ofTwo := func(call func([]script.Value) (script.Value, error)) *leaves.Function {
		return &leaves.Function{Func: script.Func{MinArgs: 2, MaxArgs: 2, Call: call}}
	}
	functions["truncate_path"] = ofTwo(truncatePath)
	functions["concatenate_paths"] = ofTwo(concatenatePaths)
	functions["path_pose"] = ofTwo(pathPose)
	functions["path_remaining"] = r.frames.Function(1, 1, r.pathRemaining)
	functions["remove_passed_goals"] = r.frames.Function(2, 3, r.removePassedGoals)
	functions["speed"] = &leaves.Function{
		Func: script.Func{Call: func([]script.Value) (script.Value, error) { return script.Float(r.speed()), nil }},
		Used: r.listenToOdometry,
	}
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
	facing := tf.Pose{Position: stop, Orientation: tf.Heading(math.Atan2(goal.Y-stop.Y, goal.X-stop.X))}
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
	if header := items[i].Get("header"); header.Get("frame_id").Text() == "" {
		return with(items[i], "header", with(header, "frame_id", script.String(p.frame()))), nil
	}
	return items[i], nil
}

// path_remaining(path) is the length of a path from the pose that is nearest to the robot.
func (r *robot) pathRemaining(args []script.Value) (script.Value, error) {
	p := &r.measured
	if _, err := p.read(args[0]); err != nil || p.empty() {
		return script.Float(0), err
	}
	here, err := r.frames.Lookup("", p.frame())
	return script.Float(p.remaining(p.nearest(here, 0, math.Inf(1), 0))), err
}

// remove_passed_goals(goals, radius, frame) drops the first goals while they are within a radius
// of the robot, but never the last.
func (r *robot) removePassedGoals(args []script.Value) (script.Value, error) {
	if args[0].Kind() != script.KindList {
		return script.Value{}, fmt.Errorf("%.60s is not a list of poses", args[0].String())
	}
	goals, base := args[0].Items(), ""
	if len(args) == 3 {
		base = args[2].Text()
	}
	for ; len(goals) > 1; goals = goals[1:] {
		goal, frame, err := tf.PoseOf(goals[0])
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
	if len(goals) == len(args[0].Items()) {
		return args[0], nil
	}
	return script.List(goals...), nil
}
