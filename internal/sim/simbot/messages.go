package simbot

import (
	"errors"
	"fmt"
	"math"

	"github.com/btexec/btexec/internal/geometry"
	"github.com/btexec/btexec/pkg/ros"
)

type (
	// Header is std_msgs/msg/Header.
	Header struct {
		Stamp   ros.Stamp
		FrameID string
	}
	// PoseStamped is geometry_msgs/msg/PoseStamped.
	PoseStamped struct {
		Header Header
		Pose   geometry.Pose
	}
	twist    struct{ Linear, Angular geometry.Vector }
	odometry struct {
		Header       Header
		ChildFrameID string
		Pose         struct{ Pose geometry.Pose }
		Twist        struct{ Twist twist }
	}
	transform struct {
		Translation geometry.Vector
		Rotation    geometry.Quaternion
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

func (p Pose) message() geometry.Pose {
	return geometry.Pose{Position: geometry.Vector{X: p.X, Y: p.Y}, Orientation: geometry.Heading(p.Yaw)}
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
	p := Pose{m.Pose.Position.X, m.Pose.Position.Y, m.Pose.Orientation.Yaw()}
	if sum := p.X + p.Y + p.Yaw; math.IsNaN(sum) || math.IsInf(sum, 0) {
		return Pose{}, errors.New("the pose is not finite")
	}
	return p, nil
}
