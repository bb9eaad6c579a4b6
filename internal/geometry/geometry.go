// Package geometry has positions, rotations and poses, with the fields of the geometry_msgs types of
// those names, and their form as values of expressions.
package geometry

import "math"

// A Vector is a position, in metres.
type Vector struct{ X, Y, Z float64 }

// A Quaternion is a rotation.
type Quaternion struct{ X, Y, Z, W float64 }

// A Pose is the position and orientation of a frame within another.
type Pose struct {
	Position    Vector
	Orientation Quaternion
}

// Identity is the pose of a frame within itself.
var Identity = Pose{Orientation: Quaternion{W: 1}}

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

// RollPitchYaw returns the rotation about the fixed axes x, y and z, in that order.
func RollPitchYaw(roll, pitch, yaw float64) Quaternion {
	sinRoll, cosRoll := math.Sincos(roll / 2)
	sinPitch, cosPitch := math.Sincos(pitch / 2)
	return Heading(yaw).times(Quaternion{Y: sinPitch, W: cosPitch}).times(Quaternion{X: sinRoll, W: cosRoll})
}

// Yaw returns the heading, ignoring any tilt. q need not have unit length.
func (q Quaternion) Yaw() float64 {
	return math.Atan2(2*(q.W*q.Z+q.X*q.Y), q.W*q.W+q.X*q.X-q.Y*q.Y-q.Z*q.Z)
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

// Towards returns the pose that is a share of the way from p to another, moving straight and turning
// evenly by the shorter way. Both rotations must have unit length.
func (p Pose) Towards(to Pose, share float64) Pose {
	a, b := p.Orientation, to.Orientation
	weightA, weightB, cos := 1-share, share, a.dot(b)
	if angle := math.Acos(min(1, math.Abs(cos))); angle > 1e-6 {
		weightA, weightB = math.Sin(weightA*angle)/math.Sin(angle), math.Sin(weightB*angle)/math.Sin(angle)
	}
	if cos < 0 {
		weightB = -weightB
	}
	move := func(from, to float64) float64 { return from + share*(to-from) }
	turn := func(from, to float64) float64 { return weightA*from + weightB*to }
	return Pose{
		Position:    Vector{move(p.Position.X, to.Position.X), move(p.Position.Y, to.Position.Y), move(p.Position.Z, to.Position.Z)},
		Orientation: Quaternion{turn(a.X, b.X), turn(a.Y, b.Y), turn(a.Z, b.Z), turn(a.W, b.W)},
	}
}

// Inverse returns the pose of the outer frame within the one that p places.
func (p Pose) Inverse() Pose {
	q := p.Orientation.conjugate()
	return Pose{q.rotate(Vector{-p.Position.X, -p.Position.Y, -p.Position.Z}), q}
}

// Normalized returns p with a rotation of unit length, and whether p is finite and was close to that.
func (p Pose) Normalized() (Pose, bool) {
	q, v := p.Orientation, p.Position
	squared := q.dot(q)
	size := math.Sqrt(squared)
	p.Orientation = Quaternion{q.X / size, q.Y / size, q.Z / size, q.W / size}
	return p, math.Abs(squared-1) < 0.01 && math.Abs(v.X+v.Y+v.Z) <= math.MaxFloat64
}
