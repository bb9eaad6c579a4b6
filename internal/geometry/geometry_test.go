package geometry_test

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/btexec/btexec/internal/geometry"
)

func TestYawSurvivesTiltAndScale(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 0))
	angle := func(limit float64) float64 { return (2*random.Float64() - 1) * limit }
	for range 1000 {
		yaw, scale := angle(math.Pi), 0.1+3*random.Float64()
		q := geometry.RollPitchYaw(angle(math.Pi), angle(1.5), yaw)
		scaled := geometry.Quaternion{X: q.X * scale, Y: q.Y * scale, Z: q.Z * scale, W: q.W * scale}
		if got := geometry.QuaternionOf(scaled.Value()).Yaw(); math.Abs(got-yaw) > 1e-9 {
			t.Fatalf("the yaw of %v is %v, want %v", scaled, got, yaw)
		}
	}
}

func TestRollComesBeforeYaw(t *testing.T) {
	turned := geometry.Pose{Orientation: geometry.RollPitchYaw(math.Pi/2, 0, math.Pi/2)}
	up := geometry.Pose{Position: geometry.Vector{Z: 1}, Orientation: geometry.Identity.Orientation}
	// The roll takes z to -y, and the yaw takes that to x.
	if got := turned.Apply(up).Position; got.Distance(geometry.Vector{X: 1}) > 1e-9 || math.Abs(got.Z) > 1e-9 {
		t.Errorf("z became %v, want x", got)
	}
	if got := turned.Inverse().Apply(turned.Apply(up)).Position; math.Abs(got.Z-1) > 1e-9 {
		t.Errorf("there and back, z became %v", got)
	}
}
