package tf

import (
	"fmt"
	"math"

	"github.com/btexec/btexec/pkg/ros"
	"github.com/btexec/btexec/pkg/script"
)

// A Vector is a position, in metres.
type Vector struct{ X, Y, Z float64 }

// A Quaternion is a rotation.
type Quaternion struct{ X, Y, Z, W float64 }

// A Pose is the position and orientation of a frame within another.
type Pose struct {
	Position    Vector
	Orientation Quaternion
}

var identity = Pose{Orientation: Quaternion{W: 1}}

// Distance returns the distance from v to w in the plane, ignoring height.
func (v Vector) Distance(w Vector) float64 {
	dx, dy := v.X-w.X, v.Y-w.Y
	return math.Sqrt(dx*dx + dy*dy)
}

// Heading returns the rotation by an angle about the vertical.
func Heading(yaw float64) Quaternion {
	sin, cos := math.Sincos(yaw / 2)
	return Quaternion{Z: sin, W: cos}
}

// Angle returns the size of the shortest rotation from q to r.
func (q Quaternion) Angle(r Quaternion) float64 {
	return 2 * math.Acos(min(math.Abs(q.dot(r)), 1))
}

func (q Quaternion) dot(r Quaternion) float64 { return q.X*r.X + q.Y*r.Y + q.Z*r.Z + q.W*r.W }

func (q Quaternion) conjugate() Quaternion { return Quaternion{-q.X, -q.Y, -q.Z, q.W} }

func (q Quaternion) times(r Quaternion) Quaternion {
	return Quaternion{
		q.W*r.X + q.X*r.W + q.Y*r.Z - q.Z*r.Y,
		q.W*r.Y - q.X*r.Z + q.Y*r.W + q.Z*r.X,
		q.W*r.Z + q.X*r.Y - q.Y*r.X + q.Z*r.W,
		q.W*r.W - q.X*r.X - q.Y*r.Y - q.Z*r.Z,
	}
}

func (q Quaternion) rotate(v Vector) Vector {
	r := q.times(Quaternion{v.X, v.Y, v.Z, 0}).times(q.conjugate())
	return Vector{r.X, r.Y, r.Z}
}

// Apply takes inner, a pose within the frame that p places, to the frame that p is in.
func (p Pose) Apply(inner Pose) Pose {
	v := p.Orientation.rotate(inner.Position)
	return Pose{
		Vector{p.Position.X + v.X, p.Position.Y + v.Y, p.Position.Z + v.Z},
		p.Orientation.times(inner.Orientation),
	}
}

func (p Pose) inverse() Pose {
	q := p.Orientation.conjugate()
	return Pose{q.rotate(Vector{-p.Position.X, -p.Position.Y, -p.Position.Z}), q}
}

// normalized returns p with a rotation of unit length, and whether p is finite and was close to that.
func (p Pose) normalized() (Pose, bool) {
	q, v := p.Orientation, p.Position
	squared := q.dot(q)
	size := math.Sqrt(squared)
	p.Orientation = Quaternion{q.X / size, q.Y / size, q.Z / size, q.W / size}
	return p, math.Abs(squared-1) < 0.01 && math.Abs(v.X+v.Y+v.Z) <= math.MaxFloat64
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
	p = Pose{Vector{x.Float(), y.Float(), position.Get("z").Float()}, identity.Orientation}
	if q := pose.Get("orientation"); q.Kind() == script.KindRecord {
		p.Orientation = Quaternion{q.Get("x").Float(), q.Get("y").Float(), q.Get("z").Float(), q.Get("w").Float()}
	}
	return p, v.Get("header", "frame_id").Text(), nil
}

var (
	stampedShape    = &script.Shape{Type: "geometry_msgs/msg/PoseStamped", Fields: []string{"header", "pose"}}
	headerShape     = &script.Shape{Type: "std_msgs/msg/Header", Fields: []string{"stamp", "frame_id"}}
	timeShape       = &script.Shape{Type: "builtin_interfaces/msg/Time", Fields: []string{"sec", "nanosec"}}
	poseShape       = &script.Shape{Type: "geometry_msgs/msg/Pose", Fields: []string{"position", "orientation"}}
	pointShape      = &script.Shape{Type: "geometry_msgs/msg/Point", Fields: []string{"x", "y", "z"}}
	quaternionShape = &script.Shape{Type: "geometry_msgs/msg/Quaternion", Fields: []string{"x", "y", "z", "w"}}
)

// Value returns p as a geometry_msgs/msg/Pose.
func (p Pose) Value() script.Value {
	v, q, f := p.Position, p.Orientation, script.Float
	return script.Record(poseShape,
		script.Record(pointShape, f(v.X), f(v.Y), f(v.Z)),
		script.Record(quaternionShape, f(q.X), f(q.Y), f(q.Z), f(q.W)))
}

// Stamped returns p as a geometry_msgs/msg/PoseStamped.
func (p Pose) Stamped(frame string, when ros.Time) script.Value {
	stamp := ros.StampOf(when)
	at := script.Record(timeShape, script.Int(int64(stamp.Sec)), script.Int(int64(stamp.Nanosec)))
	return script.Record(stampedShape, script.Record(headerShape, at, script.String(frame)), p.Value())
}
