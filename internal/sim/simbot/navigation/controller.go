package navigation

import (
	"time"

	"github.com/btexec/btexec/internal/runtime/actionserver"
	"github.com/btexec/btexec/internal/sim/simbot"
	"github.com/btexec/btexec/pkg/ros"
)

const (
	lookahead = 0.3 // m
	patience  = 500 * time.Millisecond

	// cruise is the controller's share of the robot's top speed. Nav2's trees look for passed goals
	// every 3 s, and miss them at much more than Nav2's usual speed.
	cruise = 0.4

	feedbackPeriod = 100 * time.Millisecond
)

// The error codes of FollowPath.
const (
	controllerErrors = 100
	controlTFError   = 102
	invalidPath      = 103
	noProgress       = 105
)

// A move is a simbot.Motion that can fail.
type move func(simbot.State) (v simbot.Velocity, done bool, err error)

func (s *servers) drive(step move, codes uint16) simbot.Task {
	return simbot.Task{Result: resultOf(path{}, codes), Start: func(ended func(error)) func() {
		var failed error
		return s.robot.Drive(func(state simbot.State) (v simbot.Velocity, done bool) {
			v, done, failed = step(state)
			return v, done || failed != nil
		}, func(interrupted error) {
			if interrupted != nil {
				failed = interrupted
			}
			ended(failed)
		})
	}}
}

// follow drives along a path. As with Nav2, a new goal takes over and the old one is aborted.
func (s *servers) follow(request struct{ Path path }, g *actionserver.ServerGoal) (simbot.Task, error) {
	ahead, err := planar(request.Path.Poses)
	if err != nil {
		return s.answerSoon(resultOf(path{}, controllerErrors), &failure{controlTFError, err.Error()}), nil
	}
	if len(ahead) == 0 {
		return s.answerSoon(resultOf(path{}, controllerErrors), &failure{invalidPath, "the path is empty"}), nil
	}
	// The robot may have moved on since the path was planned.
	for here := s.robot.State().Pose; len(ahead) > 1 && here.Distance(ahead[1]) < here.Distance(ahead[0]); {
		ahead = ahead[1:]
	}
	approach, moved, reported := s.robot.Approach(ahead[0]), s.robot.State().Time, time.Duration(0)
	return s.drive(func(state simbot.State) (simbot.Velocity, bool, error) {
		if s.blocked && state.Time-moved > patience {
			return simbot.Velocity{}, false, &failure{noProgress, "the path is blocked"}
		} else if s.blocked {
			return simbot.Velocity{}, false, nil
		}
		moved = state.Time
		for len(ahead) > 1 && state.Pose.Distance(ahead[0]) < lookahead {
			ahead = ahead[1:]
			approach = s.robot.Approach(ahead[0])
		}
		v, done := approach(state)
		v.Linear = min(v.Linear, cruise*s.topSpeed())
		if state.Time-reported < feedbackPeriod {
			return v, done, nil
		}
		reported = state.Time
		return v, done, g.Feedback(struct{ DistanceToGoal, Speed float64 }{state.Pose.Distance(ahead[0]) + length(ahead), v.Linear})
	}, controllerErrors), nil
}

func (s *servers) topSpeed() float64 { return ros.ParamAs[float64](s.node.Params(), "speed") }
