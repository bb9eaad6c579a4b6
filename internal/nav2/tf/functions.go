package tf

import (
	"errors"
	"fmt"
	"math"

	"github.com/btexec/btexec/internal/geometry"
	"github.com/btexec/btexec/pkg/leaves"
	"github.com/btexec/btexec/pkg/ros"
	"github.com/btexec/btexec/pkg/rosmsg"
	"github.com/btexec/btexec/pkg/script"
)

// Function makes an expression function that needs transforms.
func (f *Frames) Function(minArgs, maxArgs int, call func(args []script.Value) (script.Value, error)) *leaves.Function {
	return &leaves.Function{Func: script.Func{MinArgs: minArgs, MaxArgs: maxArgs, Call: call}, Used: f.Listen}
}

func (f *Frames) register(c *leaves.Catalog) error {
	c.Functions["tf_pose"] = f.Function(0, 2, f.framePose)
	c.Functions["tf_known"] = f.Function(0, 2, f.known)
	c.Functions["transform"] = f.Function(1, 2, f.transform)
	c.Functions["distance_to"] = f.Function(1, 2, f.distanceTo)
	c.Functions["distance_between"] = f.Function(2, 2, f.distanceBetween)
	return nil
}

// frameArgs returns the names of up to two frames; "" stands for the default.
func frameArgs(args []script.Value) (names [2]string, err error) {
	for i, arg := range args {
		if arg.Kind() != script.KindString {
			return names, fmt.Errorf("%.60s is not the name of a frame", arg.String())
		}
		names[i] = arg.Text()
	}
	return names, nil
}

// tf_pose(frame, within)
func (f *Frames) framePose(args []script.Value) (script.Value, error) {
	names, err := frameArgs(args)
	if err != nil {
		return script.Value{}, err
	}
	pose, err := f.Lookup(names[0], names[1])
	if err != nil {
		return script.Value{}, err
	}
	return pose.Stamped(f.orGlobal(names[1]), f.now().time), nil
}

// tf_known(frame, within)
func (f *Frames) known(args []script.Value) (script.Value, error) {
	names, err := frameArgs(args)
	_, unknown := f.Lookup(names[0], names[1])
	return script.Bool(unknown == nil), err
}

// poseIn returns a pose message as seen from another frame.
func (f *Frames) poseIn(message script.Value, within string) (geometry.Pose, error) {
	pose, frame, err := geometry.PoseOf(message)
	if err != nil {
		return pose, err
	}
	origin, err := f.Lookup(f.orGlobal(frame), within)
	return origin.Apply(pose), err
}

// sightingIn is poseIn for a pose that was seen at its stamp, and has stood still in the global frame since.
func (f *Frames) sightingIn(message script.Value, within string) (geometry.Pose, error) {
	pose, frame, err := geometry.PoseOf(message)
	if err != nil {
		return pose, err
	}
	stamp := ros.Time(rosmsg.Seconds(message.Get("header", "stamp")) * 1e9)
	fixed := f.global
	global, err := f.Lookup(fixed, within)
	if err != nil { // a robot with no map
		fixed, global = within, geometry.Identity
	}
	origin, err := f.lookupStamped(f.orGlobal(frame), fixed, stamp)
	return global.Apply(origin.Apply(pose)), err
}

// transform(pose, frame)
func (f *Frames) transform(args []script.Value) (script.Value, error) {
	names, err := frameArgs(args[1:])
	if err != nil {
		return script.Value{}, err
	}
	return f.Transform(args[0], names[0])
}

// Transform returns a pose message as a PoseStamped within a frame, or the global one for "".
// One that is already so keeps its stamp.
func (f *Frames) Transform(message script.Value, within string) (script.Value, error) {
	within = f.orGlobal(within)
	if shape := message.Shape(); shape != nil && shape.Type == geometry.StampedType && message.Get("header", "frame_id").Text() == within {
		return message, nil
	}
	pose, err := f.sightingIn(message, within)
	if err != nil {
		return script.Value{}, err
	}
	return pose.Stamped(within, f.now().time), nil
}

// distance_to(pose, frame), or distance_to(x, y)
func (f *Frames) distanceTo(args []script.Value) (script.Value, error) {
	if len(args) == 2 && args[0].IsNumber() && args[1].IsNumber() {
		robot, err := f.Lookup("", "")
		return distance(robot.Position, geometry.Vector{X: args[0].Float(), Y: args[1].Float()}, err)
	}
	target, within, errPose := geometry.PoseOf(args[0])
	names, errName := frameArgs(args[1:])
	if err := errors.Join(errPose, errName); err != nil {
		return script.Value{}, err
	}
	robot, err := f.Lookup(names[0], within)
	return distance(robot.Position, target.Position, err)
}

// distance_between(pose, pose)
func (f *Frames) distanceBetween(args []script.Value) (script.Value, error) {
	a, frame, err := geometry.PoseOf(args[0])
	if err != nil {
		return script.Value{}, err
	}
	b, err := f.poseIn(args[1], frame)
	return distance(a.Position, b.Position, err)
}

func distance(a, b geometry.Vector, err error) (script.Value, error) {
	d := a.Distance(b)
	if err == nil && math.IsNaN(d) {
		err = &leaves.UnknownError{Cause: "a position is NaN"}
	}
	return script.Float(d), err
}
