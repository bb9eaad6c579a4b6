package nav2

import (
	"errors"
	"slices"

	"github.com/btexec/btexec/pkg/bt"
)

// A controller is a decorator that starts its child when it is fresh and whenever its gate opens,
// runs the child to its end, and is RUNNING in between.
//
// The gate is a timer even where distance or a new goal opens it. A verifier may fire any timer, so
// it tries every moment at which the child can start.
type controller struct {
	gate bt.Timer
	pace pace
}

// A pace works a controller's gate.
type pace interface {
	// before may open or close the gate at the start of a tick, and reports whether the child is due.
	before(n *bt.Node, gate *bt.Timer) (due bool)
	// succeeded follows the child's success.
	succeeded(n *bt.Node, gate *bt.Timer)
}

func controllerType(tag, description string, ports []bt.PortInfo, build func(*bt.Builder) (pace, error)) *bt.Manifest {
	return &bt.Manifest{
		Tag: tag, Kind: bt.KindDecorator, Description: description, Ports: ports,
		Traits: bt.Traits{Waits: true, Declared: true},
		Build: func(b *bt.Builder) (bt.Behavior, error) {
			pace, err := build(b)
			c := &controller{pace: pace}
			b.Keep(&c.gate)
			b.AtEnd(c.gate.Stop)
			return c, err
		},
	}
}

func (c *controller) Tick(n *bt.Node) bt.Status {
	child := n.Child(0)
	if due := c.pace.before(n, &c.gate); !due && child.Status() != bt.Running {
		return bt.Running
	}
	status := child.Tick()
	if status == bt.Success {
		c.pace.succeeded(n, &c.gate)
	}
	return status
}

func (c *controller) Halt(*bt.Node) { c.gate.Stop() }

var rateControllerType = controllerType("RateController",
	"Starts its child again one period after it succeeded.",
	[]bt.PortInfo{floatPort("hz", "10", "The rate.")},
	func(b *bt.Builder) (pace, error) {
		hz := number{b.Port("hz"), positive}
		return byRate{hz}, hz.check()
	})

type byRate struct{ hz number }

func (p byRate) before(n *bt.Node, gate *bt.Timer) bool {
	if fresh(n) {
		p.succeeded(n, gate)
	}
	return fresh(n) || gate.Expired()
}

func (p byRate) succeeded(n *bt.Node, gate *bt.Timer) { gate.Start(seconds(1 / p.hz.get(n))) }

func (r *robot) distanceControllerType() *bt.Manifest {
	return controllerType("DistanceController",
		"Starts its child again when the robot is some way from where it last succeeded.", odometerPorts,
		func(b *bt.Builder) (pace, error) {
			o, err := r.newOdometer(b)
			return byDistance{o}, err
		})
}

type byDistance struct{ *odometer }

func (p byDistance) before(n *bt.Node, gate *bt.Timer) bool {
	if fresh(n) {
		p.succeeded(n, gate)
		return true
	}
	if p.robot.live() && p.reached(n) {
		gate.Fire()
	}
	return gate.Expired()
}

func (p byDistance) succeeded(n *bt.Node, gate *bt.Timer) {
	if gate.Start(forever); p.robot.live() {
		p.restart(n)
	}
}

var goalUpdatedControllerType = controllerType("GoalUpdatedController",
	"Starts its child again when the goal changes.", goalPorts,
	func(b *bt.Builder) (pace, error) { return byGoal{watchGoal(b)}, nil })

type byGoal struct{ goal *watch }

// A goal that changes while the child is running gets a run of its own afterwards.
func (p byGoal) before(n *bt.Node, gate *bt.Timer) bool {
	if p.goal.changed() {
		gate.Fire()
	}
	due := fresh(n) || gate.Expired() && n.Child(0).Status() != bt.Running
	if due {
		gate.Start(forever)
	}
	return due
}

func (byGoal) succeeded(*bt.Node, *bt.Timer) {}

func (r *robot) speedControllerType() *bt.Manifest {
	return controllerType("SpeedController",
		"Starts its child again at a rate that grows with the robot's speed, and when the goal changes.",
		slices.Concat(goalPorts, []bt.PortInfo{
			floatPort("min_rate", "0.1", "In Hz, at min_speed and below."),
			floatPort("max_rate", "1", "In Hz, at max_speed and above."),
			floatPort("min_speed", "0", "In m/s."),
			floatPort("max_speed", "0.5", "In m/s."),
		}),
		func(b *bt.Builder) (pace, error) {
			p := &bySpeed{
				robot: r, goal: watchGoal(b), minSpeed: b.Port("min_speed"), maxSpeed: b.Port("max_speed"),
				minRate: number{b.Port("min_rate"), positive}, maxRate: number{b.Port("max_rate"), positive},
			}
			r.listenToOdometry()
			return p, errors.Join(p.minRate.check(), p.maxRate.check())
		})
}

type bySpeed struct {
	robot              *robot
	goal               *watch
	minRate, maxRate   number
	minSpeed, maxSpeed *bt.Port
}

func (p *bySpeed) before(n *bt.Node, gate *bt.Timer) bool {
	share := 1.0
	if anew := p.goal.changed() || fresh(n); !anew {
		if !gate.Expired() {
			return false
		}
		if speed, low, high := p.robot.speed(), p.minSpeed.Float(), p.maxSpeed.Float(); speed < high {
			share = max(0, speed-low) / max(high-low, 1e-9)
		}
	}
	slowest := p.minRate.get(n)
	gate.Start(seconds(1 / (slowest + share*(p.maxRate.get(n)-slowest))))
	return true
}

func (*bySpeed) succeeded(*bt.Node, *bt.Timer) {}
