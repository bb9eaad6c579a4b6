package executor

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"go.uber.org/zap"

	"github.com/btexec/btexec/pkg/bt"
	"github.com/btexec/btexec/pkg/ros"
)

// State is what the executor is doing.
type State uint8

// The states.
const (
	Inactive State = iota // a managed node that is not active, or a node that is shutting down
	Idle
	Waiting // to start or resume a run
	Running
	Paused
	Stopping // idle, paused or inactive, once the halted goals have ended
)

func (s State) String() string {
	return [...]string{"inactive", "idle", "waiting", "running", "paused", "stopping"}[s]
}

const (
	// Waiting is looked at on every event, and this often besides.
	waitingPoll = 100 * time.Millisecond
	// What a run waits for is logged once discovery has had a moment, and again at long intervals.
	firstWaitingLog = time.Second
	nextWaitingLog  = 30 * time.Second
)

// control is the state of the run.
type control struct {
	state      State // never Stopping
	directed   bool  // an extension starts the runs
	stopped    bool  // by an operator, so loading a tree does not start it
	inRun      bool  // the tree has been ticked and has not finished
	restarting bool  // the coming run was started by on_finish
	runs       uint64
	sentGoal   bool // in this run

	serversUntil time.Duration // the end of startup_timeout; 0 before a tree's first run
	notBefore    time.Duration // the end of restart_delay
	nextLook     time.Duration // the earliest that missing is worked out again
	lookOwed     bool
	missing      []string
	logged       []string
	loggedAt     time.Duration

	result  string
	cause   string
	decider *bt.Node
	last    bt.Status

	afterStop []func(error)
	exit      exit
}

// State returns what the executor is doing.
func (e *Executor) State() State {
	if len(e.afterStop) > 0 && e.state != Waiting && e.state != Running {
		return Stopping
	}
	return e.state
}

// WaitingFor says what keeps a run from starting.
func (e *Executor) WaitingFor() []string { return e.missing }

// Direct hands the starting of runs to the caller: autostart, on_finish and ~/start no longer apply.
func (e *Executor) Direct() { e.directed = true }

func (e *Executor) enter(state State) {
	e.state, e.missing, e.status.changed = state, nil, true
	if state == Waiting {
		e.logged, e.loggedAt = nil, time.Duration(e.node.Now())
	}
}

// Start begins a run, as soon as its conditions are known and any stopped run's goals have ended.
func (e *Executor) Start() error {
	switch {
	case e.state == Inactive:
		return errors.New("the node is not active")
	case e.program == nil:
		return errors.New("no tree is loaded; set the parameter tree_file")
	case e.state == Paused:
		return errors.New("the run is paused; resume or stop it")
	case e.state != Idle:
		return errors.New("the tree is already " + e.state.String())
	}
	e.stopped, e.restarting, e.notBefore = false, false, 0
	e.enter(Waiting)
	return nil
}

// Stop halts the tree and ends the run. If done is not nil, it is called when the halted goals have
// ended, or with an error when one has not within cancel_timeout.
func (e *Executor) Stop(cause string, done func(error)) {
	if e.state != Idle && e.state != Inactive {
		e.haltTree(cause, e.program.Tree.Halt)
		e.inRun, e.restarting = false, false
		e.enter(Idle)
		e.ended(bt.Idle, nil, cause, "")
	}
	e.whenStopped(done)
}

// Pause cancels the running goals and keeps the tree's progress. It calls done as Stop does.
func (e *Executor) Pause(done func(error)) error {
	if e.state != Running && e.state != Waiting && e.state != Paused {
		return errors.New("there is no run to pause")
	}
	if e.state != Paused {
		if e.inRun {
			e.haltTree("the run was paused", e.program.Tree.Suspend)
		}
		e.enter(Paused)
		e.announce(zap.InfoLevel, RunPaused, "paused")
	}
	e.whenStopped(done)
	return nil
}

// Resume goes on with a paused run. The leaves that were running start again.
func (e *Executor) Resume() error {
	if e.state != Paused {
		return errors.New("the run is not paused")
	}
	e.enter(Waiting)
	e.announce(zap.InfoLevel, RunResumed, "resumed")
	return nil
}

func (e *Executor) haltTree(cause string, halt func() error) {
	err := halt()
	e.goals.Cancel()
	e.tick = Tick{Number: e.tick.Number, Between: true}
	e.report(nil, cause)
	if err != nil {
		e.log.Error(err.Error())
	}
}

func (e *Executor) whenStopped(done func(error)) {
	if done == nil {
		done = func(error) {}
	}
	e.afterStop, e.status.changed = append(e.afterStop, done), true
}

// settle calls those who wait for the halted goals, once there is nothing more to wait for.
func (e *Executor) settle() {
	if len(e.afterStop) == 0 || !e.goals.Settled() {
		return
	}
	waiters, err := e.afterStop, e.unstopped()
	e.afterStop, e.status.changed = nil, true
	for _, done := range waiters {
		done(err)
	}
}

// unstopped names the halted goals that have not ended.
func (e *Executor) unstopped() error {
	var errs []error
	for g := range e.goals.Goals() {
		if g.Stopping() {
			errs = append(errs, fmt.Errorf("%s has not stopped: %s", g, g.Ending()))
		}
	}
	return errors.Join(errs...)
}

func (e *Executor) tryToStart() {
	now := time.Duration(e.node.Now())
	if e.serversUntil == 0 {
		e.serversUntil = now + e.startupTimeout + 1
	}
	if e.lookOwed = now < e.nextLook; e.lookOwed {
		return
	}
	missing := e.lacking(now)
	e.nextLook = now + 10*(time.Duration(e.node.Now())-now) // a large tree on a busy network must not fill the CPU
	if !slices.Equal(missing, e.missing) {
		e.missing, e.status.changed = missing, true
	}
	if len(missing) == 0 {
		if absent := e.binding.Waiting(e.serversUntil > 1); len(absent) > 0 {
			e.log.Warn("starting after startup_timeout with " + strings.Join(absent, "; "))
		}
		e.serversUntil, e.nextTick = 1, now
		e.binding.Forget()
		e.enter(Running)
		return
	}
	wait := firstWaitingLog
	if slices.Equal(missing, e.logged) {
		wait = nextWaitingLog
	}
	if now >= e.loggedAt+wait && now >= e.notBefore {
		e.logged, e.loggedAt = missing, now
		e.announce(zap.WarnLevel, RunWaiting, "waiting to start: "+strings.Join(missing, "; "))
	}
}

// lacking lists what a run cannot start without.
func (e *Executor) lacking(now time.Duration) []string {
	missing := e.binding.Waiting(now < e.serversUntil)
	if !e.node.TimeKnown() {
		missing = append(missing, "no message on /clock, and use_sim_time is set")
	}
	if g := e.goals.Inherited(); g != nil {
		missing = append(missing, g.String()+" is still live")
	}
	if len(e.afterStop) > 0 {
		missing = append(missing, "halted goals are still stopping")
	}
	if now < e.notBefore {
		missing = append(missing, "restart_delay has not passed")
	}
	for _, h := range e.hooks {
		if h.Waiting != nil {
			missing = append(missing, h.Waiting()...)
		}
	}
	return missing
}

// mayRestart checks a run that follows another with no wait between.
func (e *Executor) mayRestart() bool {
	if len(e.lacking(time.Duration(e.node.Now()))) > 0 {
		e.enter(Waiting)
	}
	return e.state == Running
}

// began follows a tick, and reports whether its run is news. A restart that ends in its first tick
// just as the last run did is not: a held e-stop would otherwise fill the log.
func (e *Executor) began(status bt.Status, err error) bool {
	if e.inRun {
		return true
	}
	restarted := e.restarting
	e.restarting, e.sentGoal = false, false
	if restarted && status == e.last && e.program.Tree.Decider() == e.decider && (err == nil || err.Error() == e.cause) {
		return false
	}
	e.inRun, e.status.changed = true, true
	e.runs++
	e.announce(zap.InfoLevel, RunStarted, fmt.Sprintf("run %d of %s started", e.runs, e.program.Name))
	return true
}

// finished applies on_finish to a run that the tree has ended.
func (e *Executor) finished(status bt.Status, cause string, news bool) {
	e.inRun = false
	next := ""
	switch {
	case e.directed:
		e.enter(Idle)
	case e.onFinish == "repeat" || e.onFinish == "retry" && status == bt.Failure:
		if e.restarting = true; status == bt.Failure && e.sentGoal && e.restartDelay > 0 {
			e.enter(Waiting)
			e.notBefore = time.Duration(e.node.Now()) + e.restartDelay
		}
	case e.onFinish == "exit":
		e.enter(Idle)
		if status == bt.Failure {
			e.exit.err = ErrRunFailed
		}
		defer e.Shutdown()
	default:
		e.enter(Idle)
		next = "; call " + e.node.FullName() + "/start to run it again"
	}
	if news {
		e.ended(status, e.program.Tree.Decider(), cause, next)
	}
}

func (e *Executor) ended(status bt.Status, decider *bt.Node, cause, next string) {
	e.last, e.decider, e.cause, e.status.changed = status, decider, cause, true
	level, text := zap.InfoLevel, fmt.Sprintf("run %d ended in %s: %s", e.runs, status, cause)
	switch e.result = status.String(); status {
	case bt.Idle:
		e.result, text = "STOPPED", "stopped: "+cause
	case bt.Failure:
		level = zap.WarnLevel
	}
	e.emit(level, Event{Kind: RunEnded, Node: NoNode, By: idOf(decider), Status: status, Text: text + next})
}

// timeJumped ends a run whose timers and message ages have lost their meaning.
func (e *Executor) timeJumped() {
	if !e.inRun {
		return
	}
	const cause = "ROS time jumped back or changed its source"
	paused := e.state == Paused
	e.haltTree(cause, e.program.Tree.Halt)
	if paused {
		e.inRun = false
		e.enter(Idle)
		e.ended(bt.Failure, nil, cause, "")
		return
	}
	e.finished(bt.Failure, cause, true)
}

func (e *Executor) controlDeadline() time.Duration {
	now := time.Duration(e.node.Now())
	switch {
	case len(e.afterStop) > 0 && e.goals.Settled():
		return 0
	case e.state == Waiting && (e.missing == nil || e.lookOwed):
		return e.nextLook
	case e.state == Waiting && now < e.notBefore:
		return e.notBefore
	case e.state == Waiting:
		return now + waitingPoll
	}
	return ros.Never
}
