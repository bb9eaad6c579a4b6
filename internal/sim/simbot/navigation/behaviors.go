package navigation

import (
	"errors"
	"math"
	"time"

	"github.com/btexec/btexec/internal/runtime/actionserver"
	"github.com/btexec/btexec/internal/sim/simbot"
)

const spinRate = 1.0 // rad/s

// The first error code of each behavior, which means unknown. The next means a timeout.
const (
	spinErrors    = 700
	backUpErrors  = 710
	headingErrors = 720
	waitErrors    = 740
)

type behaviorRequest struct {
	TargetYaw, Speed    float64
	Target              struct{ X float64 }
	Time, TimeAllowance time.Duration
}

// behave drives at one velocity until done says so, or the allowance, if not zero, has run out.
func (s *servers) behave(
	g *actionserver.ServerGoal, name string, codes uint16, allowance time.Duration, v simbot.Velocity, done func(start, now simbot.State) bool,
) simbot.Task {
	start := s.robot.State()
	reported := start.Time - feedbackPeriod // Nav2's report in their first cycle, even if that is their last
	return s.drive(func(now simbot.State) (simbot.Velocity, bool, error) {
		if now.Time-reported >= feedbackPeriod {
			reported = now.Time
			if err := g.Feedback(nil); err != nil {
				return v, false, err
			}
		}
		if done(start, now) {
			s.recovered(name)
			return v, true, nil
		}
		if allowance > 0 && now.Time-start.Time > allowance {
			return v, false, &failure{codes + 1, "the time allowance ran out"}
		}
		return v, false, nil
	}, codes)
}

func (s *servers) spin(request behaviorRequest, g *actionserver.ServerGoal) (simbot.Task, error) {
	v := simbot.Velocity{Angular: math.Copysign(spinRate, request.TargetYaw)}
	turned, last := 0.0, s.robot.State().Pose
	return s.behave(g, "spin", spinErrors, request.TimeAllowance, v, func(_, now simbot.State) bool {
		turned, last = turned+last.Turn(now.Pose.Yaw), now.Pose
		return !(math.Abs(turned) < math.Abs(request.TargetYaw))
	}), nil
}

func (s *servers) wait(request behaviorRequest, g *actionserver.ServerGoal) (simbot.Task, error) {
	return s.behave(g, "wait", waitErrors, 0, simbot.Velocity{}, func(start, now simbot.State) bool {
		return now.Time-start.Time >= request.Time
	}), nil
}

// backUp goes backwards whatever the signs, as Nav2's does.
func (s *servers) backUp(request behaviorRequest, g *actionserver.ServerGoal) (simbot.Task, error) {
	request.Target.X, request.Speed = -math.Abs(request.Target.X), -math.Abs(request.Speed)
	return s.straight(g, "backup", backUpErrors, request)
}

func (s *servers) driveOnHeading(request behaviorRequest, g *actionserver.ServerGoal) (simbot.Task, error) {
	return s.straight(g, "drive_on_heading", headingErrors, request)
}

func (s *servers) straight(g *actionserver.ServerGoal, name string, codes uint16, request behaviorRequest) (simbot.Task, error) {
	if sameWay := request.Target.X*request.Speed >= 0; !sameWay {
		return simbot.Task{}, errors.New("the distance and the speed must be numbers of the same sign")
	}
	v := simbot.Velocity{Linear: max(-s.topSpeed(), min(request.Speed, s.topSpeed()))}
	return s.behave(g, name, codes, request.TimeAllowance, v, func(start, now simbot.State) bool {
		return start.Pose.Distance(now.Pose) >= math.Abs(request.Target.X)
	}), nil
}
