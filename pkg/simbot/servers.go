package simbot

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"time"

	"github.com/btexec/btexec/pkg/ros"
)

// A task is how one goal is carried out.
type task struct {
	start  func(ended func(error)) (stop func())
	result func(error) any
}

var errCanceled = errors.New("canceled")

func (r *Robot) serve(navigator bool) error {
	_, err := ros.Serve(r.node, "set_emergency_stop", "std_srvs/srv/SetBool", func(pressed flag) outcome {
		return outcome{true, r.setEmergencyStop(pressed.Data)}
	})
	if navigator {
		err = errors.Join(err, serveAction(r, "navigate_to_pose", "nav2_msgs/action/NavigateToPose", r.navigate))
	}
	return errors.Join(err,
		serveAction(r, "gripper_command", "control_msgs/action/GripperCommand", r.grip),
		serveAction(r, "dock_robot", "nav2_msgs/action/DockRobot", r.dock))
}

// serveAction offers a cancellable action. plan turns a goal into a task, or says why it is rejected.
func serveAction[G any](r *Robot, name, typeName string, plan func(G, *ros.ServerGoal) (task, error)) error {
	t, err := r.node.Types().Action(typeName)
	if err != nil {
		return err
	}
	log := r.node.Log().Sugar()
	cancels := map[ros.GoalID]func(){}
	server, err := r.node.NewActionServer(name, t, ros.ServerHandlers{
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
			stop := work.start(ended)
			cancels[g.ID] = func() {
				stop()
				ended(errCanceled)
			}
		},
	})
	r.servers = append(r.servers, server)
	return err
}

func (r *Robot) endGoal(name string, g *ros.ServerGoal, work task, err error) {
	status, why := ros.GoalSucceeded, ""
	if errors.Is(err, errCanceled) {
		status = ros.GoalCanceled
	} else if err != nil {
		status, why = ros.GoalAborted, ": "+err.Error()
	}
	r.node.Log().Sugar().Infof("%s: goal %v%s", name, status, why)
	warn(r.node, g.End(status, work.result(err)))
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

func (r *Robot) driveTask(motion Motion) task {
	return task{func(ended func(error)) func() { return r.Drive(motion, ended) }, driveResult}
}

func (r *Robot) navigate(goal struct{ Pose poseStamped }, g *ros.ServerGoal) (task, error) {
	target := goal.Pose.Pose.planar()
	if frame := goal.Pose.Header.FrameID; frame != "" && frame != "map" && frame != "odom" {
		return task{}, fmt.Errorf("the frame is %q, not map or odom", frame)
	}
	if sum := target.X + target.Y + target.Yaw; math.IsNaN(sum) || math.IsInf(sum, 0) {
		return task{}, errors.New("the pose is not finite")
	}
	approach, feedback := r.Approach(target), every(time.Second/10)
	return r.driveTask(func(s State) (Velocity, bool) {
		if feedback.due(s.Time) {
			warn(r.node, g.Feedback(struct {
				CurrentPose       poseStamped
				DistanceRemaining float64
			}{poseStamped{header{r.telemetry.stamp(s), "map"}, s.Pose.message()}, min(s.Pose.Distance(target), math.MaxFloat32)}))
		}
		return approach(s)
	}), nil
}

// dock ends, as Nav2's does, when charging begins. There is one dock, whichever the goal names.
func (r *Robot) dock(struct{}, *ros.ServerGoal) (task, error) {
	return r.driveTask(r.Approach(Dock)), nil
}

func (r *Robot) grip(goal struct{ Command struct{ Position float64 } }, _ *ros.ServerGoal) (task, error) {
	target := goal.Command.Position
	if valid := 0 <= target && target <= fingersOpen; !valid {
		return task{}, fmt.Errorf("the position is %v, not from 0 to %v", target, fingersOpen)
	}
	return task{
		start: func(ended func(error)) func() { return r.gripper.move(target, r.state.Arm, ended) },
		result: func(err error) any {
			return struct {
				Position             float64
				Stalled, ReachedGoal bool
			}{r.state.Arm.Fingers, errors.Is(err, errStalled), err == nil}
		},
	}, nil
}
