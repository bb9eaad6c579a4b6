package geometry

import (
	"fmt"

	"github.com/btexec/btexec/pkg/ros"
	"github.com/btexec/btexec/pkg/script"
)

// QuaternionOf reads a Quaternion message.
func QuaternionOf(v script.Value) Quaternion {
	return Quaternion{v.Get("x").Float(), v.Get("y").Float(), v.Get("z").Float(), v.Get("w").Float()}
}

// PoseOf reads a Point, a Pose or a message that holds one, such as a PoseStamped or an Odometry.
// frame is that of its header, or "" if it has none.
func PoseOf(v script.Value) (p Pose, frame string, err error) {
	pose := v
	for inner := v; inner.Kind() == script.KindRecord; inner = inner.Get("pose") {
		pose = inner
	}
	position := pose
	for _, name := range [...]string{"position", "point"} {
		if inner := pose.Get(name); inner.Kind() == script.KindRecord {
			position = inner
		}
	}
	x, y := position.Get("x"), position.Get("y")
	if !x.IsNumber() && !y.IsNumber() {
		return p, "", fmt.Errorf("%.60s is not a pose or a point", v.String())
	}
	p = Pose{Vector{x.Float(), y.Float(), position.Get("z").Float()}, Identity.Orientation}
	if q := pose.Get("orientation"); q.Kind() == script.KindRecord {
		p.Orientation = QuaternionOf(q)
	}
	return p, v.Get("header", "frame_id").Text(), nil
}

// StampedType is the type of what Pose.Stamped returns.
const StampedType = "geometry_msgs/msg/PoseStamped"

var (
	stampedShape    = &script.Shape{Type: StampedType, Fields: []string{"header", "pose"}}
	headerShape     = &script.Shape{Type: "std_msgs/msg/Header", Fields: []string{"stamp", "frame_id"}}
	timeShape       = &script.Shape{Type: "builtin_interfaces/msg/Time", Fields: []string{"sec", "nanosec"}}
	poseShape       = &script.Shape{Type: "geometry_msgs/msg/Pose", Fields: []string{"position", "orientation"}}
	pointShape      = &script.Shape{Type: "geometry_msgs/msg/Point", Fields: []string{"x", "y", "z"}}
	quaternionShape = &script.Shape{Type: "geometry_msgs/msg/Quaternion", Fields: []string{"x", "y", "z", "w"}}
)

// Value returns q as a geometry_msgs/msg/Quaternion.
func (q Quaternion) Value() script.Value {
	return script.Record(quaternionShape, script.Float(q.X), script.Float(q.Y), script.Float(q.Z), script.Float(q.W))
}

// Value returns p as a geometry_msgs/msg/Pose.
func (p Pose) Value() script.Value {
	v := p.Position
	point := script.Record(pointShape, script.Float(v.X), script.Float(v.Y), script.Float(v.Z))
	return script.Record(poseShape, point, p.Orientation.Value())
}

// Stamped returns p as a geometry_msgs/msg/PoseStamped.
func (p Pose) Stamped(frame string, when ros.Time) script.Value {
	stamp := ros.StampOf(when)
	at := script.Record(timeShape, script.Int(int64(stamp.Sec)), script.Int(int64(stamp.Nanosec)))
	return script.Record(stampedShape, script.Record(headerShape, at, script.String(frame)), p.Value())
}
