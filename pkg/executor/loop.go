package executor

import (
	"time"

	"github.com/btexec/btexec/pkg/bt"
	"github.com/btexec/btexec/pkg/ros"
)

const (
	// maxEarlyTicks bounds, per period, the early ticks that the tree brings on itself, so that one
	// that always yields does not spin. Those for a condition's change are never refused.
	maxEarlyTicks = 64

	// smallTree is the size up to which every leaf is timed. In a larger tree that starts with the
	// first overrun, since reading the clock costs more than most leaves.
	smallTree = 200
)

// schedule is when to tick.
type schedule struct {
	nextTick time.Duration
	early    int  // ticks in this period
	news     bool // something other than a condition deserves an early tick
	jumps    int
	tick     Tick

	timeLeaves, timed bool // whether each leaf should be timed, and is
}

// Turn takes in what has arrived, ticks if a tick is due, and sends what was asked for. It never
// blocks, and returns when it must next be called if nothing arrives first.
func (e *Executor) Turn() ros.Monotonic {
	e.takeIn()
	if e.state == Waiting {
		e.tryToStart()
	}
	if e.state == Running {
		e.tickIfDue()
	} else if e.binding != nil {
		e.binding.Forget()
	}
	e.settle()
	e.turned()
	return ros.Monotonic(e.deadline())
}

func (e *Executor) turned() {
	for _, h := range e.hooks {
		if h.Turned != nil {
			h.Turned()
		}
	}
	e.publishStatus()
}

// takeIn reports whether nothing is left waiting.
func (e *Executor) takeIn() bool {
	drained := e.node.Spin()
	if jumps := e.node.TimeJumps(); jumps != e.jumps {
		e.jumps = jumps
		e.timeJumped()
	}
	if e.binding != nil {
		e.binding.Update()
	}
	e.goals.Update()
	e.news = e.goals.Woken() || e.news
	return drained
}

func (e *Executor) tickIfDue() {
	now := time.Duration(e.node.Now())
	tick := Tick{Number: e.tick.Number + 1}
	switch {
	case now >= e.nextTick:
		tick.Lateness = now - e.nextTick
		tick.Missed = int(tick.Lateness / e.period)
		e.nextTick += time.Duration(tick.Missed+1) * e.period
		e.early = 0
	case e.earlyTickDue():
		tick.Early = true
		e.early++
	default:
		return
	}
	if e.restarting && !e.mayRestart() {
		return
	}
	e.tick, e.news = tick, false
	e.tickTree(now)
	if e.state == Running && e.binding.Queued() {
		// What arrived during the tick may already forbid what the tick asked for.
		binding, outcomes := e.binding, e.goals.Outcomes()
		if e.takeIn() && e.state == Running && e.binding == binding && !e.reconfigured && !binding.Changed() &&
			outcomes == e.goals.Outcomes() {
			binding.Send()
			e.news = false
		}
	}
	e.goals.Update()
	e.news = e.goals.Woken() || e.news
}

func (e *Executor) earlyTickDue() bool {
	if !e.earlyTicks {
		return false
	}
	if e.binding.Changed() {
		return true
	}
	return e.early < maxEarlyTicks &&
		(e.news || e.reconfigured || e.binding.Answered() || e.program.Tree.Yielded() || time.Duration(e.node.Elapsed()) >= e.nextTimer())
}

// nextTimer is when the tree's next timer expires, as Node.Elapsed counts.
func (e *Executor) nextTimer() time.Duration {
	if at, ok := e.program.Tree.Deadline(); ok {
		return at
	}
	return ros.Never
}

func (e *Executor) tickTree(began time.Duration) {
	tree := e.program.Tree
	if e.timeLeaves && !e.timed {
		tree.Record(func() time.Duration { return time.Duration(e.node.Now()) })
		e.timed = true
	}
	e.reconfigured = false
	e.binding.BeginTick()
	status, err := tree.Tick(time.Duration(e.node.Elapsed()))
	e.goals.Cancel()
	e.tick.Status, e.tick.Took = status, time.Duration(e.node.Now())-began

	fresh := e.began(status, err)
	e.measure()
	e.report(err, "")
	var cause string
	if status != bt.Running && fresh {
		cause = e.causeOfEnd(err)
	}
	e.binding.EndTick()
	if status != bt.Running {
		e.finished(status, cause, fresh)
	}
}

func (e *Executor) deadline() time.Duration {
	next := min(time.Duration(e.node.Deadline()), e.goals.Deadline(), e.status.due, e.controlDeadline())
	if e.binding != nil && !e.node.SimTime() {
		next = min(next, e.binding.Expiry())
	}
	switch {
	case e.state != Running:
		return next
	case e.earlyTickDue():
		return 0
	case e.earlyTicks && e.early < maxEarlyTicks && !e.node.SimTime():
		next = min(next, e.nextTimer())
	}
	return min(next, e.nextTick)
}
