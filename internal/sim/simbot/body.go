package simbot

import (
	"math"
	"time"

	"github.com/btexec/btexec/pkg/ros"
)

// A Body is the robot's physics. The Robot decides everything else.
type Body interface {
	// Sense returns the newest state, or why there is none. now is the node's monotonic time.
	Sense(now ros.Monotonic) (State, error)
	// Act sets what the body does until the next call.
	Act(Command)
}

// Pose is a position in metres and a heading in radians, in the map frame.
type Pose struct{ X, Y, Yaw float64 }

// Distance returns the distance between two positions.
func (p Pose) Distance(to Pose) float64 { return math.Hypot(to.X-p.X, to.Y-p.Y) }

// Turn returns the shortest turn from p's heading to yaw.
func (p Pose) Turn(yaw float64) float64 { return math.Remainder(yaw-p.Yaw, 2*math.Pi) }

// Velocity is a forward speed in m/s and a turning speed in rad/s.
type Velocity struct{ Linear, Angular float64 }

// Arm is the position of the gripper's joints, in metres.
type Arm struct {
	Reach   float64 // how far the gripper is lowered
	Fingers float64 // how far each finger is opened
}

// State is what a Body senses.
type State struct {
	Time     time.Duration // the body's own; it stands still in a paused world
	Pose     Pose
	Velocity Velocity
	Arm      Arm
	Battery  float64 // from 0 to 1
}

// Command is what a Body is told to do.
type Command struct {
	Velocity Velocity
	Arm      Arm
	Charge   bool
}
