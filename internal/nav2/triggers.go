package nav2

import "github.com/btexec/btexec/pkg/bt"

// A trigger is a condition that takes a baseline on its first tick, and later succeeds each time
// that something has happened since.
type trigger struct {
	event
	control *bt.Node // the nearest one above, if any
	armed   bool
}

// An event is what a trigger waits for.
type event struct {
	happened func(*bt.Node) bool
	restart  func(*bt.Node) // takes a new baseline
	wholeRun bool           // whether the baseline outlasts a reset
	atFirst  bool           // whether taking the first baseline is a success
}

// triggerType returns a condition that is not Declared: what it waits for comes from outside the tree.
func triggerType(tag, description string, ports []bt.PortInfo, build func(*bt.Builder) (event, error)) *bt.Manifest {
	return &bt.Manifest{
		Tag: tag, Kind: bt.KindCondition, Description: description, Ports: ports,
		Build: func(b *bt.Builder) (bt.Behavior, error) {
			e, err := build(b)
			t := &trigger{event: e, control: b.Parent()}
			for t.control != nil && t.control.Manifest().Kind != bt.KindControl {
				t.control = t.control.Parent()
			}
			b.Keep(&t.armed)
			b.AtEnd(func() { t.armed = false })
			return t, err
		},
	}
}

func (t *trigger) Tick(n *bt.Node) bt.Status {
	// A reactive control resets its guards on every tick. Nav2 takes that for a new start, so that
	// there its triggers never fire; here the baseline lasts while the control is running.
	guarding := t.control != nil && t.control.Manifest().Reactive && t.control.Status() == bt.Running
	if !t.armed || fresh(n) && !guarding && !t.wholeRun {
		t.armed = true
		t.restart(n)
		return bt.SuccessIf(t.atFirst)
	}
	happened := t.happened(n)
	if happened {
		t.restart(n)
	}
	return bt.SuccessIf(happened)
}

func goalChange(b *bt.Builder) (event, error) {
	goal := watchGoal(b)
	return event{happened: func(*bt.Node) bool { return goal.changed() }, restart: func(*bt.Node) { goal.changed() }}, nil
}

var goalUpdatedType = triggerType("GoalUpdated", "Succeeds once each time that the goal changes.", goalPorts, goalChange)

var globalUpdatedGoalType = triggerType("GlobalUpdatedGoal",
	"Succeeds on its first tick in a run, and then if the goal has changed since its last tick.", goalPorts,
	func(b *bt.Builder) (event, error) {
		e, err := goalChange(b)
		e.wholeRun, e.atFirst = true, true
		return e, err
	})

var periodPort = floatPort("seconds", "1", "The period.")

func expiry(b *bt.Builder) (event, error) {
	period, timer := number{b.Port("seconds"), notNegative}, new(bt.Timer)
	b.Keep(timer)
	b.AtEnd(timer.Stop)
	return event{
		happened: func(*bt.Node) bool { return timer.Expired() },
		restart:  func(n *bt.Node) { timer.Start(seconds(period.get(n))) },
	}, period.check()
}

var timeExpiredType = triggerType("TimeExpired", "Succeeds once per period.", []bt.PortInfo{periodPort}, expiry)

var pathExpiringTimerType = triggerType("PathExpiringTimer",
	"Succeeds once per period for which the path has not changed.",
	[]bt.PortInfo{periodPort, messagePort("path", bt.In, pathType, "The path to watch.")},
	func(b *bt.Builder) (event, error) {
		timer, err := expiry(b)
		path := newWatch(b, "path")
		restart := func(n *bt.Node) {
			path.changed()
			timer.restart(n)
		}
		return event{wholeRun: true, restart: restart, happened: func(n *bt.Node) bool {
			if path.changed() {
				restart(n)
			}
			return timer.happened(n)
		}}, err
	})

func (r *robot) distanceTraveledType() *bt.Manifest {
	return triggerType("DistanceTraveled", "Succeeds each time that the robot is some way from where it last did.", odometerPorts,
		func(b *bt.Builder) (event, error) {
			o, err := r.newOdometer(b)
			return event{happened: o.reached, restart: o.restart}, err
		})
}
