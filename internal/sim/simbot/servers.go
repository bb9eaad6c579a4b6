package simbot

import (
	"errors"
	"fmt"
	"math"
	"time"

	"github.com/btexec/btexec/internal/runtime/actionserver"
	"github.com/btexec/btexec/internal/runtime/rmw"
	"github.com/btexec/btexec/pkg/ros"
)

func (r *Robot) serve(navigator bool) error {
	_, err := ros.Serve(r.node, "set_emergency_stop", "std_srvs/srv/SetBool", func(pressed flag) outcome {
		return outcome{true, r.setEmergencyStop(pressed.Data)}
	})
	if navigator {
		err = errors.Join(err, ServeAction(r, "navigate_to_pose", "nav2_msgs/action/NavigateToPose", r.navigate))
	}
	dockErr := ServeAction(r, "dock_robot", "nav2_msgs/action/DockRobot", r.dock)
	if errors.Is(dockErr, rmw.ErrNotCompiled) { // through rcl on Humble, whose Nav2 has no docking
		r.node.Log().Warn("there is no dock: " + dockErr.Error())
		dockErr = nil
	}
	return errors.Join(err, dockErr, r.serveGripper())
}

// driveResult serves NavigateToPose and DockRobot; each takes the fields that its release has.
func driveResult(err error) any {
	result := struct {
		Success  bool
		ErrorMsg string
	}{Success: err == nil}
	if err != nil {
		result.ErrorMsg = err.Error()
	}
	return result
}

func (r *Robot) driveTask(motion Motion) Task {
	return Task{Start: func(ended func(error)) func() { return r.Drive(motion, ended) }, Result: driveResult}
}

func (r *Robot) navigate(goal struct{ Pose PoseStamped }, g *actionserver.ServerGoal) (Task, error) {
	target, err := goal.Pose.Planar()
	if err != nil {
		return Task{}, err
	}
	approach, feedback := r.Approach(target), every(time.Second/10)
	return r.driveTask(func(s State) (Velocity, bool) {
		if feedback.due(s.Time) {
			warn(r.node, g.Feedback(struct {
				CurrentPose       PoseStamped
				DistanceRemaining float64
			}{r.Stamped(s.Pose), min(s.Pose.Distance(target), math.MaxFloat32)}))
		}
		return approach(s)
	}), nil
}

type dockRequest struct {
	UseDockID bool
	DockID    string
}

// dock ends, as Nav2's does, when charging begins. There is one dock, whichever the goal names; like
// Nav2's, the server accepts a goal that names none and then aborts it.
func (r *Robot) dock(goal dockRequest, _ *actionserver.ServerGoal) (Task, error) {
	if !goal.UseDockID || goal.DockID != "" {
		return r.driveTask(r.Approach(Dock)), nil
	}
	const notInDatabase = 901
	return Task{
		Start: func(ended func(error)) func() {
			return r.node.After(0, func() { ended(errors.New("the goal names no dock")) }).Stop
		},
		Result: func(err error) any {
			return struct {
				Success   bool
				ErrorCode uint16
				ErrorMsg  string
			}{false, notInDatabase, err.Error()}
		},
	}, nil
}

// serveGripper offers the action that ros2_controllers has in the node's release.
func (r *Robot) serveGripper() error {
	const name = "gripper_command"
	if !r.node.Types().After("jazzy") {
		return ServeAction(r, name, "control_msgs/action/GripperCommand",
			func(goal struct{ Command struct{ Position float64 } }, _ *actionserver.ServerGoal) (Task, error) {
				return r.grip(goal.Command.Position)
			})
	}
	return ServeAction(r, name, "control_msgs/action/ParallelGripperCommand",
		func(goal struct{ Command joints }, _ *actionserver.ServerGoal) (Task, error) {
			if len(goal.Command.Position) != 1 {
				return Task{}, fmt.Errorf("the command has %d positions, not one", len(goal.Command.Position))
			}
			return r.grip(goal.Command.Position[0])
		})
}

type joints struct{ Position []float64 }

func (r *Robot) grip(target float64) (Task, error) {
	if valid := 0 <= target && target <= fingersOpen; !valid {
		return Task{}, fmt.Errorf("the position is %v, not from 0 to %v", target, fingersOpen)
	}
	return Task{
		Start: func(ended func(error)) func() { return r.gripper.move(target, r.state.Arm, ended) },
		Result: func(err error) any {
			fingers := r.state.Arm.Fingers
			return struct {
				Position             float64
				State                joints
				Stalled, ReachedGoal bool
			}{fingers, joints{[]float64{fingers}}, errors.Is(err, errStalled), err == nil}
		},
	}, nil
}
