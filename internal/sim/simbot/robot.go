// Package simbot is a simulated mobile robot with a gripper, a battery and an e-stop, as a ROS 2
// node. It runs on its node's timers, so spinning the node is all it needs, on DDS or on memnet.
//
//	robot.go       the step: sense, decide, act
//	body.go        Body, the physics; kinematic.go is one, package gazebo the other
//	controller.go  from a goal pose to velocities
//	gripper.go     from a finger position to joint movements
//	handle.go      closing and opening it as one movement
//	job.go         one goal at a time on the wheels and on the gripper
//	servers.go     the actions and the e-stop service
//	actions.go     what every action server does, and the lifecycle
//	telemetry.go   the topics
//	messages.go    the fields of ROS messages that those use
package simbot

import (
	"context"
	"errors"
	"math"
	"time"

	"github.com/btexec/btexec/pkg/ros"
)

const stepPeriod = 25 * time.Millisecond

// Levels of the battery.
const (
	batteryEmpty = 0.01 // at zero, Gazebo's robot would roll on and ignore a stop
	batteryFull  = 0.88 // Gazebo's charger levels off at 0.9
)

// Dock is where the robot charges.
var Dock = Pose{X: -1, Yaw: math.Pi}

var (
	errPreempted = errors.New("a newer goal took over")
	errEmpty     = errors.New("the battery is empty")
	errRestarted = errors.New("the simulation started over")
	errStarting  = errors.New("the robot is starting")
	errStopped   = errors.New("the robot is shutting down")
)

// Options configure a Robot.
type Options struct {
	// Body replaces the kinematic body. Its time is published on /clock.
	Body Body
	// NoNavigator leaves navigate_to_pose for another node to serve.
	NoNavigator bool
	// Managed makes it a managed node, whose servers have the habits of Nav2's.
	Managed bool
}

// A Robot belongs to the goroutine that spins its node.
type Robot struct {
	node      *ros.Node
	body      Body
	telemetry *telemetry
	timer     *ros.Timer
	observers []func(State)
	actions   []*action
	lifecycle *ros.Lifecycle // nil unless it is managed

	state    State
	fault    error // why the robot takes no goals
	estop    bool
	wheels   job
	motion   Motion
	velocity Velocity
	gripper  gripper
}

// New puts a robot on a node.
func New(node *ros.Node, opts Options) (_ *Robot, err error) {
	r := &Robot{node: node, body: opts.Body, fault: errStarting}
	topSpeed := 1.5 // what a body with mass can still brake from
	if r.body == nil {
		topSpeed = 100
		if r.body, err = newKinematic(node); err != nil {
			return nil, err
		}
	}
	if err := node.Params().Declare(ros.Param{Name: "speed", Default: 1.0, Min: 0.001, Max: topSpeed, Description: "The top speed in m/s."}); err != nil {
		return nil, err
	}
	if r.telemetry, err = newTelemetry(node, opts.Body != nil); err != nil {
		return nil, err
	}
	if opts.Managed {
		if err := r.manage(); err != nil {
			return nil, err
		}
	}
	if err := r.serve(!opts.NoNavigator); err != nil {
		return nil, err
	}
	r.timer = node.Every(stepPeriod, r.step)
	r.step()
	return r, nil
}

// State returns what the robot sensed in its last step.
func (r *Robot) State() State { return r.state }

// Ready returns why the robot cannot take goals, or nil.
func (r *Robot) Ready() error { return r.fault }

// OnStep adds a function that gets each new state, before the robot acts on it.
func (r *Robot) OnStep(observe func(State)) { r.observers = append(r.observers, observe) }

// Drive gives the wheels to a motion, taking them from any other. ended is called once: with nil
// when the motion is done, or with what interrupted it. The returned function stops the wheels
// instead, if the motion still has them. The e-stop only holds a motion until it is released.
func (r *Robot) Drive(motion Motion, ended func(error)) (stop func()) {
	release := r.wheels.start(ended)
	r.motion = motion
	return func() {
		release()
		r.act()
	}
}

// Run spins the node until ctx ends, then stops the robot.
func (r *Robot) Run(ctx context.Context) {
	for _, unused := range r.node.Params().Unused() {
		warn(r.node, unused)
	}
	for ctx.Err() == nil {
		r.node.Wait(ros.Never) // at most until the next step
		r.node.Spin()
	}
	r.Stop()
}

// Stop aborts the goals and stops the wheels for good.
func (r *Robot) Stop() {
	r.timer.Stop()
	r.fail(errStopped)
}

func (r *Robot) step() {
	s, err := r.body.Sense(r.node.Now())
	if err == nil && r.fault == nil && s.Time < r.state.Time {
		err = errRestarted
	}
	if err != nil {
		r.fail(err)
		return
	}
	if r.fault != nil {
		r.becomeReady(s)
	}
	dt := min(s.Time-r.state.Time, 2*stepPeriod)
	r.state = s
	for _, observe := range r.observers {
		observe(s)
	}
	if !r.estop {
		r.gripper.step(s.Arm, dt)
	}
	r.drive()
	r.act()
	r.telemetry.publish(s, r.estop, r.docked())
}

// becomeReady opens the gripper in a new world. It leaves it alone after a mere outage, and when it
// is found holding something.
func (r *Robot) becomeReady(s State) {
	if first := r.state == (State{}); first && !r.gripper.holding(s.Arm) || s.Time < r.state.Time {
		r.gripper.open()
	}
	r.fault, r.state = nil, s
	r.node.Log().Info("the robot is ready")
}

func (r *Robot) drive() {
	r.velocity = Velocity{}
	switch {
	case !r.wheels.active() || r.estop || !r.gripper.raised(r.state.Arm):
	case r.state.Battery <= batteryEmpty && !r.docked():
		r.wheels.end(errEmpty)
	default:
		if v, done := r.motion(r.state); done {
			r.wheels.end(nil)
		} else if r.state.Battery > batteryEmpty {
			r.velocity = v
		}
	}
}

func (r *Robot) act() {
	if !r.wheels.active() || r.estop {
		r.velocity = Velocity{}
	}
	r.body.Act(Command{r.velocity, r.gripper.command, r.fault == nil && r.docked()})
}

func (r *Robot) docked() bool {
	pose := r.state.Pose
	return r.velocity == Velocity{} && pose.Distance(Dock) < 0.08 && math.Abs(pose.Turn(Dock.Yaw)) < 0.1
}

func (r *Robot) fail(err error) {
	if !errors.Is(err, r.fault) {
		r.node.Log().Info(err.Error())
	}
	r.fault = err
	r.wheels.end(err)
	r.gripper.end(err)
	r.act()
}

func (r *Robot) setEmergencyStop(pressed bool) string {
	r.estop = pressed
	r.act()
	r.telemetry.publishEmergencyStop(pressed)
	text := "e-stop released"
	if pressed {
		text = "e-stop pressed"
	}
	r.node.Log().Info(text)
	return text
}
