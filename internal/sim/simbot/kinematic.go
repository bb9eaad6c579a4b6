package simbot

import (
	"math"
	"time"

	"github.com/btexec/btexec/pkg/ros"
)

// kinematic is a Body that does at once what it is told. Nothing is in its way, but for what object_width
// puts between its fingers.
type kinematic struct {
	params  *ros.Params
	state   State
	command Command
}

func newKinematic(node *ros.Node) (*kinematic, error) {
	k := &kinematic{params: node.Params(), state: State{Time: time.Duration(node.Now()), Arm: Arm{Fingers: fingersOpen}}}
	k.params.Observe(func(batch []ros.Setting) {
		for _, s := range batch {
			if s.Name == "battery_level" {
				k.state.Battery = ros.ParamAs[float64](k.params, s.Name)
			}
		}
	})
	err := k.params.Declare(
		ros.Param{Name: "battery_level", Default: 1.0, Max: 1, Description: "The battery's charge at start, and whenever this is set."},
		ros.Param{Name: "battery_drain", Default: 0.005, Max: 1, Description: "The charge used per second of driving."},
		ros.Param{Name: "battery_charge", Default: 0.1, Max: 10, Description: "The charge gained per second at the dock."},
		ros.Param{Name: "object_width", Default: 0.0, Max: 0.01, Description: "The position at which closing fingers meet an object."},
	)
	k.state.Battery = ros.ParamAs[float64](k.params, "battery_level")
	k.command.Arm = k.state.Arm
	return k, err
}

func (k *kinematic) Act(c Command) { k.command = c }

func (k *kinematic) Sense(at ros.Monotonic) (State, error) {
	now := time.Duration(at) // this body keeps real time
	s, v := &k.state, k.command.Velocity
	// A starved process slows the robot down instead of carrying it past its goal.
	dt := min(now-s.Time, 2*stepPeriod).Seconds()
	sin, cos := math.Sincos(s.Pose.Yaw + v.Angular*dt/2)
	s.Pose = Pose{s.Pose.X + v.Linear*dt*cos, s.Pose.Y + v.Linear*dt*sin, math.Remainder(s.Pose.Yaw+v.Angular*dt, 2*math.Pi)}
	s.Time, s.Velocity, s.Arm = now, v, k.command.Arm
	s.Arm.Fingers = max(s.Arm.Fingers, ros.ParamAs[float64](k.params, "object_width"))
	if k.command.Charge {
		s.Battery = min(1, s.Battery+dt*ros.ParamAs[float64](k.params, "battery_charge"))
	} else if v != (Velocity{}) {
		s.Battery = max(0, s.Battery-dt*ros.ParamAs[float64](k.params, "battery_drain"))
	}
	return *s, nil
}
