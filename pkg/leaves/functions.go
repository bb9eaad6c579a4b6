package leaves

import (
	"fmt"
	"math"

	"github.com/btexec/btexec/pkg/script"
)

var quaternionShape = &script.Shape{Type: "geometry_msgs/msg/Quaternion", Fields: []string{"x", "y", "z", "w"}}

// Builtin returns a function that every declaration can call, or nil. The clock gives seconds.
func Builtin(name string, clock func() float64) *script.Func {
	switch name {
	case "now":
		return &script.Func{Call: func([]script.Value) (script.Value, error) { return script.Float(clock()), nil }}
	case "quaternion":
		return &script.Func{MinArgs: 1, MaxArgs: 3, Call: quaternion}
	case "yaw":
		return &script.Func{MinArgs: 1, MaxArgs: 1, Call: yaw}
	}
	return nil
}

// quaternion takes a yaw, or a roll, a pitch and a yaw about the fixed axes.
func quaternion(args []script.Value) (script.Value, error) {
	if len(args) == 2 {
		return script.Value{}, fmt.Errorf("quaternion takes a yaw, or a roll, a pitch and a yaw")
	}
	var sin [3]float64
	cos := [3]float64{1, 1, 1}
	for i, arg := range args {
		angle, err := arg.ToFloat()
		if err != nil {
			return angle, fmt.Errorf("quaternion: %w", err)
		}
		if angle.IsNaN() || math.IsInf(angle.Float(), 0) {
			return angle, fmt.Errorf("quaternion(%v) is %w", angle, script.ErrNaN)
		}
		axis := i + 3 - len(args)
		sin[axis], cos[axis] = math.Sincos(angle.Float() / 2)
	}
	return script.Record(quaternionShape,
		script.Float(sin[0]*cos[1]*cos[2]-cos[0]*sin[1]*sin[2]),
		script.Float(cos[0]*sin[1]*cos[2]+sin[0]*cos[1]*sin[2]),
		script.Float(cos[0]*cos[1]*sin[2]-sin[0]*sin[1]*cos[2]),
		script.Float(cos[0]*cos[1]*cos[2]+sin[0]*sin[1]*sin[2]),
	), nil
}

func yaw(args []script.Value) (script.Value, error) {
	q := args[0]
	if !q.Get("w").IsNumber() {
		return script.Value{}, fmt.Errorf("yaw: %s is not a quaternion", brief(q, false))
	}
	x, y, z, w := q.Get("x").Float(), q.Get("y").Float(), q.Get("z").Float(), q.Get("w").Float()
	return script.Float(math.Atan2(2*(w*z+x*y), w*w+x*x-y*y-z*z)), nil
}
