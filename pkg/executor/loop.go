package executor

import (
	"fmt"
	"time"

	"go.uber.org/zap"

	"github.com/btexec/btexec/internal/runtime/causes"
	"github.com/btexec/btexec/internal/runtime/leaf"
	"github.com/btexec/btexec/pkg/bt"
	"github.com/btexec/btexec/pkg/ros"
)

// maxEarlyTicks bounds, per period, the early ticks that the tree brings on itself, so that one that
// always yields does not spin. Those for a condition's change are never refused.
const maxEarlyTicks = 64

// A schedule says when to tick.
type schedule struct {
	period time.Duration
	next   ros.Monotonic // the next tick at the fixed rate
	early  int           // ticks in this period

	tick  Tick // the last
	began ros.Monotonic
}

// setPeriod changes the rate, counting from the last tick.
func (s *schedule) setPeriod(period time.Duration, now ros.Monotonic) {
	if period != s.period {
		s.next, s.period = max(now, s.next.Add(period-s.period)), period
	}
}

// takeScheduled returns the tick that is due at the fixed rate. Deadlines that were missed are skipped.
func (s *schedule) takeScheduled(now ros.Monotonic) Tick {
	lateness := now.Sub(s.next)
	missed := lateness / s.period
	s.next, s.early = s.next.Add((missed+1)*s.period), 0
	return Tick{Number: s.tick.Number + 1, Lateness: lateness, Missed: int(missed)}
}

func (s *schedule) takeEarly() Tick {
	s.early++
	return Tick{Number: s.tick.Number + 1, Early: true}
}

// Turn takes in what has arrived, ticks if a tick is due, and sends what was asked for. It never
// blocks, and returns when it must next be called if nothing arrives first.
func (e *Executor) Turn() ros.Monotonic {
	for _, h := range e.hooks {
		if h.Turning != nil {
			h.Turning()
		}
	}
	e.runtime.Turn()
	e.runPostponed()
	e.keep()
	e.settle()
	e.turned()
	return e.runtime.Sleep(e.deadline())
}

func (e *Executor) turned() {
	for _, h := range e.hooks {
		if h.Turned != nil {
			h.Turned()
		}
	}
	e.publishStatus()
}

// tickDue is the leaf runtime's question, once in each turn.
func (e *Executor) tickDue() bool {
	if e.run.state == Waiting {
		e.tryToStart()
	}
	if e.run.state != Running {
		return false
	}
	s, now := &e.schedule, e.node.Now()
	var tick Tick
	switch {
	case now >= s.next:
		tick = s.takeScheduled(now)
	case e.earlyTickDue():
		tick = s.takeEarly()
	default:
		return false
	}
	// A run that follows another without a wait has not been through the gate.
	if e.run.progress == repeating && len(e.lacking(now)) > 0 {
		e.run.state = Waiting
		e.beginWaiting(0)
		return false
	}
	s.tick, s.began = tick, now
	e.timeLeaves()
	return true
}

func (e *Executor) earlyTickDue() bool {
	return e.settings.earlyTicks && (e.runtime.AnswerChanged() || e.schedule.early < maxEarlyTicks && e.runtime.HasNews())
}

// passed is told by the leaf runtime of each tick, and of each halt between ticks.
func (e *Executor) passed(pass leaf.Pass) {
	switch {
	case pass.CleanUps:
		e.cleanUpsTicked()
	case pass.Halt != "":
		e.schedule.tick = Tick{Number: e.schedule.tick.Number, Between: true}
		e.report()
		if pass.Err != nil {
			e.log.Error(pass.Err.Error())
		}
	default:
		e.ticked(pass)
	}
	e.noteHolds()
	e.reportCleanUps(pass)
}

func (e *Executor) ticked(pass leaf.Pass) {
	tick := &e.schedule.tick
	tick.Status, tick.Took = pass.Status, pass.Ended.Sub(e.schedule.began)
	tree, news := e.program.Tree, true
	if e.run.progress != underway {
		news = e.run.firstTick(pass.Status, causes.Decider(tree), pass.Err)
		e.run.turnedAway = e.runtime.TurnedAway()
		if news {
			e.announce(zap.InfoLevel, RunStarted, fmt.Sprintf("run %d of %s started", e.run.number, e.program.Name))
		}
	}
	e.measure()
	e.report()
	if pass.Status == bt.Running {
		return
	}
	ending := Ending{Status: pass.Status, decider: causes.Decider(tree)}
	if news {
		ending.Cause = e.runtime.CauseOfEnd()
	}
	e.finish(ending, news)
}

// deadline is when the executor's own state next needs a turn.
func (e *Executor) deadline() ros.Monotonic {
	next := min(e.status.due, e.keeper.deadline())
	switch {
	case e.stopped():
		return 0
	case e.run.state == Waiting:
		return min(next, e.gate.deadline(e.node.Now()))
	case e.run.state != Running:
		return next
	case e.earlyTickDue():
		return 0
	case e.settings.earlyTicks && e.schedule.early < maxEarlyTicks:
		next = min(next, e.runtime.NextTimer())
	}
	return min(next, e.schedule.next)
}
