package simbot

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"time"

	"github.com/btexec/btexec/pkg/ros"
)

// A Task is how one goal is carried out.
type Task struct {
	// Start begins the work, which calls ended once, unless it is stopped first.
	Start func(ended func(error)) (stop func())
	// Result makes the result from what ended the work, which is nil for success.
	Result func(error) any
}

var errCanceled = errors.New("canceled")

func (r *Robot) serve(navigator bool) error {
	_, err := ros.Serve(r.node, "set_emergency_stop", "std_srvs/srv/SetBool", func(pressed flag) outcome {
		return outcome{true, r.setEmergencyStop(pressed.Data)}
	})
	if navigator {
		err = errors.Join(err, ServeAction(r, "navigate_to_pose", "nav2_msgs/action/NavigateToPose", r.navigate))
	}
	return errors.Join(err,
		ServeAction(r, "gripper_command", "control_msgs/action/GripperCommand", r.grip),
		ServeAction(r, "dock_robot", "nav2_msgs/action/DockRobot", r.dock))
}

// ServeAction offers a cancellable action. plan turns a goal into a task, or says why it is rejected.
func ServeAction[G any](r *Robot, name, typeName string, plan func(G, *ros.ServerGoal) (Task, error)) error {
	t, err := r.node.Types().Action(typeName)
	if err != nil {
		return err
	}
	log := r.node.Log().Sugar()
	cancels := map[ros.GoalID]func(){}
	_, err = r.node.NewActionServer(name, t, ros.ServerHandlers{
		Canceling: func(g *ros.ServerGoal) { cancels[g.ID]() },
		Goal: func(g *ros.ServerGoal) {
			goal, malformed := ros.Decode[G](t.Goal, g.Payload)
			work, refused := plan(goal, g)
			if err := cmp.Or(r.fault, malformed, refused); err != nil {
				log.Warnf("%s: goal rejected: %v", name, err)
				g.Reject()
				return
			}
			log.Infof("%s: goal accepted", name)
			g.Accept()
			ended := func(err error) {
				delete(cancels, g.ID)
				r.endGoal(name, g, work, err)
			}
			stop := work.Start(ended)
			cancels[g.ID] = func() {
				stop()
				ended(errCanceled)
			}
		},
	})
	return err
}

func (r *Robot) endGoal(name string, g *ros.ServerGoal, work Task, err error) {
	status, why := ros.GoalSucceeded, ""
	if errors.Is(err, errCanceled) {
		status = ros.GoalCanceled
	} else if err != nil {
		status, why = ros.GoalAborted, ": "+err.Error()
	}
	r.node.Log().Sugar().Infof("%s: goal %v%s", name, status, why)
	warn(r.node, g.End(status, work.Result(err)))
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
	return Task{func(ended func(error)) func() { return r.Drive(motion, ended) }, driveResult}
}

func (r *Robot) navigate(goal struct{ Pose PoseStamped }, g *ros.ServerGoal) (Task, error) {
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

// dock ends, as Nav2's does, when charging begins. There is one dock, whichever the goal names.
func (r *Robot) dock(struct{}, *ros.ServerGoal) (Task, error) {
	return r.driveTask(r.Approach(Dock)), nil
}

func (r *Robot) grip(goal struct{ Command struct{ Position float64 } }, _ *ros.ServerGoal) (Task, error) {
	target := goal.Command.Position
	if valid := 0 <= target && target <= fingersOpen; !valid {
		return Task{}, fmt.Errorf("the position is %v, not from 0 to %v", target, fingersOpen)
	}
	return Task{
		Start: func(ended func(error)) func() { return r.gripper.move(target, r.state.Arm, ended) },
		Result: func(err error) any {
			return struct {
				Position             float64
				Stalled, ReachedGoal bool
			}{r.state.Arm.Fingers, errors.Is(err, errStalled), err == nil}
		},
	}, nil
}
