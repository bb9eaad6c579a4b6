package simbot

import (
	"math"

	"github.com/btexec/btexec/pkg/ros"
)

type (
	header struct {
		Stamp   ros.Stamp
		FrameID string
	}
	vector     struct{ X, Y, Z float64 }
	quaternion struct{ X, Y, Z, W float64 }
	pose       struct {
		Position    vector
		Orientation quaternion
	}
	poseStamped struct {
		Header header
		Pose   pose
	}
	twist    struct{ Linear, Angular vector }
	odometry struct {
		Header       header
		ChildFrameID string
		Pose         struct{ Pose pose }
		Twist        struct{ Twist twist }
	}
	transform struct {
		Translation vector
		Rotation    quaternion
	}
	transformStamped struct {
		Header       header
		ChildFrameID string
		Transform    transform
	}
	batteryState struct {
		Header                                                 header
		Voltage, Percentage                                    float64
		Temperature, Current, Charge, Capacity, DesignCapacity float64
		PowerSupplyStatus                                      uint8
		Present                                                bool
	}
	flag    struct{ Data bool }
	outcome struct {
		Success bool
		Message string
	}
)

// The values of batteryState.PowerSupplyStatus.
const (
	charging    = 1
	discharging = 2
	full        = 4
)

func (p Pose) message() pose {
	sin, cos := math.Sincos(p.Yaw / 2)
	return pose{vector{X: p.X, Y: p.Y}, quaternion{Z: sin, W: cos}}
}

// planar drops the height and any tilt. The quaternion need not be normalised.
func (p pose) planar() Pose {
	q := p.Orientation
	return Pose{p.Position.X, p.Position.Y, math.Atan2(2*(q.W*q.Z+q.X*q.Y), q.W*q.W+q.X*q.X-q.Y*q.Y-q.Z*q.Z)}
}
