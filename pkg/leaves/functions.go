package leaves

import (
	"fmt"
	"math"

	"github.com/btexec/btexec/internal/geometry"
	"github.com/btexec/btexec/internal/runtime/causes"
	"github.com/btexec/btexec/pkg/script"
)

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
	var angles [3]float64
	for i, arg := range args {
		angle, err := arg.ToFloat()
		if err != nil {
			return angle, fmt.Errorf("quaternion: %w", err)
		}
		if angle.IsNaN() || math.IsInf(angle.Float(), 0) {
			return angle, fmt.Errorf("quaternion(%v) is %w", angle, script.ErrNaN)
		}
		angles[i+3-len(args)] = angle.Float()
	}
	return geometry.RollPitchYaw(angles[0], angles[1], angles[2]).Value(), nil
}

func yaw(args []script.Value) (script.Value, error) {
	q := args[0]
	if !q.Get("w").IsNumber() {
		return script.Value{}, fmt.Errorf("yaw: %s is not a quaternion", causes.Brief(q, false))
	}
	return script.Float(geometry.QuaternionOf(q).Yaw()), nil
}
