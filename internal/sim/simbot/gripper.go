package simbot

import (
	"errors"
	"math"
	"time"
)

const (
	fingersOpen = 0.08 // m
	fullReach   = 0.26 // m; the fingers are then beside a box on a stand
	fingerSpeed = 0.3  // m/s
	reachSpeed  = 0.8  // m/s

	armTolerance = 0.015 // m
	gripTimeout  = 5 * time.Second
)

var (
	errBlocked = errors.New("the gripper is blocked")
	// As ros2_controllers' gripper does by default, it aborts a goal that closes on an object.
	errStalled = errors.New("the fingers have stalled on an object")
)

// A gripper goes down, moves its fingers and comes back up.
type gripper struct {
	job
	command Arm
	target  float64 // of the fingers
	reach   float64 // at which they move
	elapsed time.Duration
}

func (g *gripper) open() { g.command = Arm{Fingers: fingersOpen} }

// holding reports whether something keeps the fingers from closing as far as they are told to.
func (g *gripper) holding(sensed Arm) bool {
	gap := sensed.Fingers - g.command.Fingers
	return 0.002 < gap && gap < armTolerance
}

func (g *gripper) move(target float64, sensed Arm, ended func(error)) (release func()) {
	release = g.start(ended)
	g.target, g.reach, g.elapsed = target, 0, 0
	// Empty fingers open where they are; on the way down they could land on a box.
	if target < g.command.Fingers || g.holding(sensed) {
		g.reach = fullReach
	}
	return release
}

func (g *gripper) step(sensed Arm, dt time.Duration) {
	c := &g.command
	g.elapsed += dt
	if g.elapsed > gripTimeout {
		g.end(errBlocked)
	}
	if g.active() && (c.Fingers != g.target || math.Abs(sensed.Fingers-g.target) > armTolerance) {
		c.Reach = towards(c.Reach, g.reach, reachSpeed*dt.Seconds())
		if c.Reach == g.reach && math.Abs(sensed.Reach-g.reach) < 2*armTolerance {
			c.Fingers = towards(c.Fingers, g.target, fingerSpeed*dt.Seconds())
		}
		return
	}
	c.Reach = towards(c.Reach, 0, reachSpeed*dt.Seconds())
	switch {
	case !g.raised(sensed):
	case g.holding(sensed):
		g.end(errStalled)
	default:
		g.end(nil)
	}
}

func (g *gripper) raised(sensed Arm) bool { return g.command.Reach == 0 && sensed.Reach < armTolerance }

func towards(from, to, most float64) float64 { return max(from-most, min(to, from+most)) }
