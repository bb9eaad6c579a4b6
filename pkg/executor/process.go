package executor

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/btexec/btexec/pkg/bt"
)

const (
	// shutdownLimit keeps the wait for goals inside the 5 s that `ros2 launch` allows, whatever
	// cancel_timeout is.
	shutdownLimit = 3 * time.Second
	// lingerLimit is the time that the last messages get to reach their subscribers.
	lingerLimit = 200 * time.Millisecond
	lingerPoll  = 5 * time.Millisecond
)

// ErrRunFailed is Run's error when on_finish is exit and the tree failed.
var ErrRunFailed = errors.New("the run failed")

// exitStage is how far a shutdown has come.
type exitStage uint8

const (
	living     exitStage = iota
	cancelling           // its goals
	finished
)

// exit is the state of a shutdown.
type exit struct {
	stage exitStage
	err   error
}

// Shutdown stops the run for good. Done tells when its goals have ended.
func (e *Executor) Shutdown() {
	if e.exit.stage != living {
		return
	}
	e.exit.stage = cancelling
	e.runtime.SettleWithin(shutdownLimit)
	e.Stop("the node is shutting down", func(err error) {
		e.exit = exit{stage: finished, err: errors.Join(e.exit.err, err)}
	})
	e.run.state = Inactive
}

// Done reports whether a shutdown is complete. The error is ErrRunFailed, or names goals that did
// not stop.
func (e *Executor) Done() (bool, error) { return e.exit.stage == finished, e.exit.err }

// Run turns the loop until ctx ends or on_finish ends it, and returns the error of Done. Before it
// returns, or lets a panic go on, it cancels every goal and waits for them to end.
func (e *Executor) Run(ctx context.Context) error {
	defer context.AfterFunc(ctx, e.node.Wake)()
	defer func() {
		if value := recover(); value != nil {
			e.abandon(value)
			panic(value)
		}
	}()
	for {
		if ctx.Err() != nil {
			e.Shutdown()
		}
		next := e.Turn()
		if e.exit.stage == finished {
			e.linger()
			return e.exit.err
		}
		e.node.Wait(next)
	}
}

func (e *Executor) linger() {
	end := e.node.Now().Add(lingerLimit)
	for e.node.Now() < end && (!e.runtime.Delivered() || !e.status.publisher.Acknowledged()) {
		e.node.Wait(min(end, e.node.Now().Add(lingerPoll)))
		e.node.Spin()
	}
}

// abandon cancels every goal after a panic. Until they have ended it runs neither the tree nor the
// hooks, and a callback that panics again does not stop it.
func (e *Executor) abandon(value any) {
	hooks := e.hooks
	e.keeper.stage = notKeeping // the next process takes this for the crash that it is
	e.hooks, e.run.state, e.run.progress = nil, Inactive, unticked
	cause := fmt.Sprintf("panic: %v", value)
	e.runtime.CancelGoals("", cause)
	e.runtime.SettleWithin(shutdownLimit)
	next := e.runtime.Drain()
	e.log.Error(cause + "; cancelling every goal before exiting")
	for !e.runtime.Settled() {
		e.node.Wait(next)
		next = e.runtime.Drain()
	}
	if err := e.runtime.Unstopped(0); err != nil {
		e.log.Error(err.Error())
	}
	e.hooks = hooks
	guarded(func() { e.ended(Ending{Status: bt.Failure, Cause: cause}, "") })
	guarded(e.settle)
	guarded(e.turned)
	guarded(e.linger)
}

func guarded(do func()) {
	defer func() { _ = recover() }()
	do()
}
