package simbot

import (
	"errors"
	"fmt"
	"math"

	"github.com/btexec/btexec/pkg/ros"
)

type (
	// Header is std_msgs/msg/Header.
	Header struct {
		Stamp   ros.Stamp
		FrameID string
	}
	vector     struct{ X, Y, Z float64 }
	quaternion struct{ X, Y, Z, W float64 }
	pose       struct {
		Position    vector
		Orientation quaternion
	}
	// PoseStamped is geometry_msgs/msg/PoseStamped.
	PoseStamped struct {
		Header Header
		Pose   pose
	}
	twist    struct{ Linear, Angular vector }
	odometry struct {
		Header       Header
		ChildFrameID string
		Pose         struct{ Pose pose }
		Twist        struct{ Twist twist }
	}
	transform struct {
		Translation vector
		Rotation    quaternion
	}
	transformStamped struct {
		Header       Header
		ChildFrameID string
		Transform    transform
	}
	batteryState struct {
		Header                                                 Header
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

// Stamped returns a pose as a message in the map frame, at the present time.
func (r *Robot) Stamped(p Pose) PoseStamped {
	return PoseStamped{Header{r.telemetry.stamp(r.state), "map"}, p.message()}
}

// Planar drops the height and any tilt. The quaternion need not be normalised.
func (m PoseStamped) Planar() (Pose, error) {
	if frame := m.Header.FrameID; frame != "" && frame != "map" && frame != "odom" {
		return Pose{}, fmt.Errorf("the frame is %q, not map or odom", frame)
	}
	q := m.Pose.Orientation
	p := Pose{m.Pose.Position.X, m.Pose.Position.Y, math.Atan2(2*(q.W*q.Z+q.X*q.Y), q.W*q.W+q.X*q.X-q.Y*q.Y-q.Z*q.Z)}
	if sum := p.X + p.Y + p.Yaw; math.IsNaN(sum) || math.IsInf(sum, 0) {
		return Pose{}, errors.New("the pose is not finite")
	}
	return p, nil
}
