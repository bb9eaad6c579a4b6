package simbot

import (
	"math"

	"github.com/btexec/btexec/pkg/ros"
)

const (
	positionTolerance = 0.02 // m
	headingTolerance  = 0.02 // rad
	settledTurn       = 0.2  // rad/s; any faster and the body would swing past the heading
	driveCone         = 0.5  // rad; further off course, the robot turns on the spot
)

// A Motion is asked on each step for the velocity to drive at, until it is done.
type Motion func(State) (v Velocity, done bool)

// Approach returns the motion that turns towards a goal, drives there in a straight line and
// takes its heading.
func (r *Robot) Approach(goal Pose) Motion {
	arrived := false
	return func(s State) (Velocity, bool) {
		speed := ros.ParamAs[float64](r.node.Params(), "speed")
		// A faster robot is quicker in everything, as far as the step period keeps that stable.
		pace := max(1, speed)
		gain := min(4*pace, 0.5/stepPeriod.Seconds())
		steer := func(turn float64) float64 { return clamp(gain*turn, 3*pace) }

		distance := s.Pose.Distance(goal)
		arrived = distance < positionTolerance || arrived && distance < 3*positionTolerance
		if !arrived {
			turn := s.Pose.Turn(math.Atan2(goal.Y-s.Pose.Y, goal.X-s.Pose.X))
			return Velocity{min(speed, gain*distance) * max(0, 1-math.Abs(turn)/driveCone), steer(turn)}, false
		}
		turn := s.Pose.Turn(goal.Yaw)
		return Velocity{Angular: steer(turn)}, math.Abs(turn) < headingTolerance && math.Abs(s.Velocity.Angular) < settledTurn*pace
	}
}

func clamp(x, limit float64) float64 { return max(-limit, min(x, limit)) }
