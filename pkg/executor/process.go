package executor

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/btexec/btexec/pkg/bt"

	"github.com/btexec/btexec/pkg/ros"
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

// exit is the state of a shutdown.
type exit struct {
	begun, done bool
	err         error
}

// Shutdown stops the run for good. Done tells when its goals have ended.
func (e *Executor) Shutdown() {
	if e.exit.begun {
		return
	}
	e.exit.begun = true
	e.goals.SettleWithin(shutdownLimit)
	e.Stop("the node is shutting down", func(err error) {
		e.exit.done, e.exit.err = true, errors.Join(e.exit.err, err)
	})
	e.enter(Inactive)
}

// Done reports whether a shutdown is complete. The error is ErrRunFailed, or names goals that did
// not stop.
func (e *Executor) Done() (bool, error) { return e.exit.done, e.exit.err }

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
		if e.exit.done {
			e.linger()
			return e.exit.err
		}
		e.node.Wait(next)
	}
}

func (e *Executor) linger() {
	end := time.Duration(e.node.Now()) + lingerLimit
	for time.Duration(e.node.Now()) < end && (!e.status.publisher.Acknowledged() || e.binding != nil && !e.binding.Delivered()) {
		e.node.Wait(ros.Monotonic(min(end, time.Duration(e.node.Now())+lingerPoll)))
		e.node.Spin()
	}
}

// abandon cancels every goal after a panic. Until they have ended it runs neither the tree nor the
// hooks, and a callback that panics again does not stop it.
func (e *Executor) abandon(value any) {
	hooks := e.hooks
	e.hooks, e.afterStop, e.state = nil, nil, Inactive
	cause := fmt.Sprintf("panic: %v", value)
	e.goals.HaltAll(cause)
	e.goals.Cancel()
	e.log.Error(cause + "; cancelling every goal before exiting")
	for e.goals.SettleWithin(shutdownLimit); ; e.node.Wait(ros.Monotonic(e.goals.Deadline())) {
		guarded(func() { e.node.Spin() })
		if e.goals.Update(); e.goals.Settled() {
			break
		}
	}
	if err := e.unstopped(); err != nil {
		e.log.Error(err.Error())
	}
	e.hooks = hooks
	guarded(func() { e.ended(bt.Failure, nil, cause, "") })
	guarded(e.turned)
}

func guarded(do func()) {
	defer func() { _ = recover() }()
	do()
}
