package executor

import (
	"errors"
	"fmt"
	"strings"
	"time"

	"go.uber.org/zap"

	"github.com/btexec/btexec/pkg/bt"
	"github.com/btexec/btexec/pkg/ros"
)

// State returns what the executor is doing.
func (e *Executor) State() State {
	if len(e.stopWaiters) > 0 && e.run.state != Waiting && e.run.state != Running {
		return Stopping
	}
	return e.run.state
}

// Paused reports whether there is a paused run, even if its goals are still stopping.
func (e *Executor) Paused() bool { return e.run.state == Paused }

// HoldStart keeps autostart from applying until a run has been started some other way, and logs why.
// A managed node or a served action waits for a command in any case, so there it does nothing; nor
// does it where state_file tells how the last process ended.
func (e *Executor) HoldStart(why string) {
	if e.lifecycle == nil && e.keeper.found == nil {
		e.holdStart(why)
	}
}

func (e *Executor) holdStart(why string) {
	if e.starter == byDirector {
		return
	}
	e.starter = byOperator
	e.log.Warn(why)
}

// Start begins a run, as soon as its conditions are known and any stopped run's goals have ended.
func (e *Executor) Start() error {
	if e.program == nil && e.run.state != Inactive {
		return errors.New("no tree is loaded; set the parameter tree_file")
	}
	if err := e.run.request(e.node.Now()); err != nil {
		return err
	}
	if e.starter == byOperator {
		e.starter = byAutostart
	}
	e.operatorHolds = false
	e.beginWaiting(0)
	return nil
}

func (e *Executor) autostart() {
	if e.run.state == Idle && e.program != nil && e.starter == byAutostart && ros.ParamAs[bool](e.node.Params(), "autostart") {
		e.warn(e.Start())
	}
}

// Stop halts the tree and ends the run. If done is not nil, it is called when the halted goals and
// the clean-ups have ended, with an error if a goal has not within cancel_timeout or a clean-up has failed.
func (e *Executor) Stop(cause string, done func(error)) {
	if e.run.exists() {
		e.runtime.Halt(cause)
		e.run.end()
		e.ended(Ending{Status: bt.Idle, Cause: cause}, "")
	}
	e.whenStopped(0, done)
}

// Pause cancels the running goals and keeps the tree's progress. It calls done as Stop does.
func (e *Executor) Pause(done func(error)) error {
	return e.pause("the run was paused", "paused", done)
}

// PauseBecause is Pause with a cause for the log.
func (e *Executor) PauseBecause(cause string, done func(error)) error {
	return e.pause(cause, "paused: "+cause, done)
}

func (e *Executor) pause(cause, announcement string, done func(error)) error {
	already := e.Paused()
	if err := e.run.pause(); err != nil {
		return err
	}
	e.operatorHolds = true
	if !already {
		if e.run.progress == underway {
			e.runtime.Pause(cause)
		}
		e.announce(zap.InfoLevel, RunPaused, announcement)
	}
	e.whenStopped(0, done)
	return nil
}

// Resume goes on with a paused run. The leaves that were running start again, except those whose
// goals succeeded all the same.
func (e *Executor) Resume() error {
	if _, unknown := e.runtime.Interrupted(); unknown > 0 && e.Paused() {
		return errors.New(strings.Join(e.runtime.DescribeInterrupted(), "; "))
	}
	if err := e.run.resume(); err != nil {
		return err
	}
	e.operatorHolds = false
	e.beginWaiting(0)
	e.announce(zap.InfoLevel, RunResumed, "resumed")
	return nil
}

// A stopWaiter waits for the halted goals to end. It is told of those halted since a time that do not.
type stopWaiter struct {
	since, askedAt ros.Monotonic
	done           func(error) // may be nil
	faults         []error     // of the clean-ups that have ended meanwhile
}

func (e *Executor) whenStopped(since ros.Monotonic, done func(error)) {
	e.stopWaiters = append(e.stopWaiters, stopWaiter{since: since, askedAt: e.node.Now(), done: done})
	e.status.changed = true
}

// stopped reports whether someone waits for a stop that is complete, and on disk.
func (e *Executor) stopped() bool {
	return len(e.stopWaiters) > 0 && e.runtime.Settled() && e.keeper.settled(e.stopWaiters[0].askedAt, e.node.Now())
}

// settle calls those who wait for the halted goals, once there is nothing more to wait for.
func (e *Executor) settle() {
	if !e.stopped() {
		return
	}
	waiters := e.stopWaiters
	e.stopWaiters, e.status.changed = nil, true
	for _, w := range waiters {
		if w.done != nil {
			w.done(errors.Join(e.runtime.Unstopped(w.since), errors.Join(w.faults...)))
		}
	}
}

// finish applies on_finish to a run that has ended by itself, and reports the ending if it is news.
func (e *Executor) finish(ending Ending, news bool) {
	failed, advice := ending.Status == bt.Failure, ""
	onFinish := e.settings.onFinish
	switch {
	case e.starter == byDirector || e.Paused():
		e.run.end()
	case onFinish == "repeat" || onFinish == "retry" && failed:
		e.run.repeat(e.node.Now())
		if delay := e.restartDelay(); failed && delay > 0 {
			e.run.state = Waiting
			e.beginWaiting(delay)
		}
	case onFinish == "exit":
		e.run.end()
		if failed {
			e.exit.err = ErrRunFailed
		}
		defer e.Shutdown()
	default:
		e.run.end()
		advice = "; call " + e.node.FullName() + "/start to run it again"
	}
	if news {
		e.ended(ending, advice)
	}
}

// turnedAwayDelay is the least that a failed run waits if one of its calls could not leave. Such a
// call fails at once, and would do so again on every other tick.
const turnedAwayDelay = time.Second

// restartDelay is how long on_finish waits after the failure of the run that has just ended.
func (e *Executor) restartDelay() time.Duration {
	switch {
	case e.runtime.TurnedAway() != e.run.turnedAway:
		return max(e.settings.restartDelay, turnedAwayDelay)
	case e.run.sentGoal:
		return e.settings.restartDelay
	}
	return 0
}

// ended reports how a run ended, with any advice on what to do next.
func (e *Executor) ended(ending Ending, advice string) {
	level := zap.InfoLevel
	ending.Text = fmt.Sprintf("run %d ended in %s: %s", e.run.number, ending.Status, ending.Cause)
	switch ending.Status {
	case bt.Idle:
		ending.Text = "stopped: " + ending.Cause
	case bt.Failure:
		level = zap.WarnLevel
	}
	ending.began = e.run.began
	e.run.last, e.status.changed = ending, true
	e.emit(level, Event{Kind: RunEnded, Node: NoNode, By: idOf(ending.decider), Status: ending.Status, Text: ending.Text + advice})
	if e.director != nil {
		e.director.ended(ending)
	}
}

// clockLost ends a run whose timers and message ages have lost their meaning.
func (e *Executor) clockLost(cause string) {
	switch {
	case e.run.progress == underway:
		e.runtime.Halt(cause)
		e.finish(Ending{Status: bt.Failure, Cause: cause}, true)
	case e.run.state == Running:
		e.run.state = Waiting
		e.beginWaiting(0)
	}
}
