package gz

import (
	"time"

	"github.com/btexec/btexec/internal/geometry"
)

// An Outgoing message can be published.
type Outgoing interface {
	typeName() string
	encode() writer
}

// An Incoming message can be subscribed to.
type Incoming[T any] interface {
	typeName() string
	decode(reader) T
}

// Vector is gz.msgs.Vector3d.
type Vector struct{ X, Y, Z float64 }

func (v Vector) encode() writer { return writer{}.double(2, v.X).double(3, v.Y).double(4, v.Z) }

func decodeVector(r reader) Vector { return Vector{r.double(2), r.double(3), r.double(4)} }

// Pose is the position and heading of a gz.msgs.Pose.
type Pose struct {
	Vector
	Yaw float64
}

func decodePose(r reader) Pose {
	q := r.message(5)
	rotation := geometry.Quaternion{X: q.double(2), Y: q.double(3), Z: q.double(4), W: q.double(5)}
	return Pose{decodeVector(r.message(4)), rotation.Yaw()}
}

func decodeTime(r reader) time.Duration {
	return time.Duration(r.int(1))*time.Second + time.Duration(r.int(2))
}

// Twist is gz.msgs.Twist.
type Twist struct{ Linear, Angular Vector }

func (Twist) typeName() string { return "gz.msgs.Twist" }

func (t Twist) encode() writer {
	return writer{}.message(2, t.Linear.encode()).message(3, t.Angular.encode())
}

func (Twist) decode(r reader) Twist {
	return Twist{decodeVector(r.message(2)), decodeVector(r.message(3))}
}

// Double is gz.msgs.Double.
type Double float64

func (Double) typeName() string { return "gz.msgs.Double" }
func (d Double) encode() writer { return writer{}.double(2, float64(d)) }

// Trigger is a true gz.msgs.Boolean, which is what the systems that are switched by a topic take.
type Trigger struct{}

func (Trigger) typeName() string { return "gz.msgs.Boolean" }
func (Trigger) encode() writer   { return writer{}.int(2, 1) }

// Clock is the simulated time of a gz.msgs.Clock. Gazebo sends it while paused too.
type Clock struct{ Sim time.Duration }

func (Clock) typeName() string      { return "gz.msgs.Clock" }
func (Clock) decode(r reader) Clock { return Clock{decodeTime(r.message(4))} }

// Odometry is gz.msgs.Odometry.
type Odometry struct {
	Pose  Pose
	Twist Twist
}

func (Odometry) typeName() string { return "gz.msgs.Odometry" }

func (Odometry) decode(r reader) Odometry {
	return Odometry{decodePose(r.message(2)), Twist{}.decode(r.message(3))}
}

// Battery is the level of a gz.msgs.BatteryState.
type Battery struct{ Charge, Capacity float64 }

func (Battery) typeName() string        { return "gz.msgs.BatteryState" }
func (Battery) decode(r reader) Battery { return Battery{r.double(4), r.double(5)} }

// Joints holds the joint positions of a gz.msgs.Model by name.
type Joints map[string]float64

func (Joints) typeName() string { return "gz.msgs.Model" }

func (Joints) decode(r reader) Joints {
	joints := Joints{}
	for joint := range r.messages(6) {
		joints[joint.string(2)] = joint.message(10).double(10)
	}
	return joints
}

// Poses holds the entries of a gz.msgs.Pose_V by name.
type Poses map[string]Pose

func (Poses) typeName() string { return "gz.msgs.Pose_V" }

func (Poses) decode(r reader) Poses {
	poses := Poses{}
	for pose := range r.messages(2) {
		poses[pose.string(2)] = decodePose(pose)
	}
	return poses
}
