package leaf

import (
	"context"
	"fmt"
	"runtime/debug"
	"slices"
	"time"

	"github.com/btexec/btexec/internal/runtime/goals"
	"github.com/btexec/btexec/pkg/bt"
	"github.com/btexec/btexec/pkg/ros"
)

// A Task is a Call that runs a function on a goroutine of its own. It starts under the same rule as
// a goal leaves, and never while the leaf's previous one is still running.
type Task struct {
	Call
	// Work is what the next start runs.
	Work func(context.Context) error

	job      *job // of this call, once it has started
	previous *job // the last to be started
}

// NewTask lets the node that is being built run work on a goroutine.
func NewTask(b *bt.Builder) *Task {
	t := new(Task)
	t.init(b, (*taskCarrier)(t))
	return t
}

type jobState uint8

const (
	jobRunning   jobState = iota
	jobCancelled          // its context is, and it has not returned
	jobFinished           // it returned before any cancel
	jobStopped            // it returned after one, so its result means nothing
)

// A job is one goroutine.
type job struct {
	leaf     *bt.Node
	state    jobState
	cancel   context.CancelFunc
	err      error
	returned chan struct{} // closed by the goroutine, after it has posted its result

	cancelledAt ros.Monotonic
	pacedTo     ros.Monotonic // see paceJobs
}

func (j *job) String() string { return "the work of " + j.leaf.Name() }

// taskCarrier is a Task as a carrier.
type taskCarrier Task

func (t *taskCarrier) connect(string) error { return nil }
func (t *taskCarrier) reachable() bool      { return true }
func (t *taskCarrier) awaited() error       { return nil }
func (t *taskCarrier) queue([]byte)         {}

func (t *taskCarrier) reserve() bool { return t.previous == nil || t.previous.state != jobCancelled }

func (t *taskCarrier) progress() (ros.GoalID, Ending) { return ros.GoalID{}, t.ending() }

func (t *taskCarrier) send() bool {
	if !t.reserve() {
		return false
	}
	t.job = t.runtime.startJob(t.node, t.Work)
	t.previous, t.Work = t.job, nil
	return true
}

func (t *taskCarrier) ending() Ending {
	switch {
	case t.job == nil && t.previous != nil && t.previous.state == jobCancelled && !t.runtime.worthWaitingFor(t.previous):
		return Ending{Outcome: goals.Blocked, Reason: "its earlier work has not returned since its context was cancelled"}
	case t.job == nil || t.job.state != jobFinished:
		return Ending{}
	case t.job.err != nil:
		return Ending{Outcome: goals.Aborted, Reason: t.job.err.Error()}
	}
	return Ending{Outcome: goals.Succeeded}
}

func (t *taskCarrier) interrupt(goals.Cause) {
	if j := t.job; j != nil && j.state == jobRunning {
		j.state, j.cancelledAt = jobCancelled, t.runtime.node.Now()
		j.pacedTo = j.cancelledAt.Add(-headStart)
		j.cancel()
	}
}

func (t *taskCarrier) fate() fate {
	if t.job.state == jobFinished {
		return stands
	}
	return undone
}

func (t *taskCarrier) end(cause goals.Cause) {
	t.interrupt(cause)
	t.job = nil
}

func (r *Runtime) startJob(leaf *bt.Node, work func(context.Context) error) *job {
	ctx, cancel := context.WithCancel(context.Background())
	j := &job{leaf: leaf, cancel: cancel, returned: make(chan struct{}), pacedTo: r.node.Now().Add(-headStart)}
	r.jobs = append(r.jobs, j)
	go func() {
		var err error
		defer close(j.returned)
		defer func() {
			var panicked any
			if value := recover(); value != nil {
				panicked = fmt.Sprintf("%v\n\nin the work of %s:\n%s", value, leaf.Name(), debug.Stack())
			}
			r.node.Post(func() { r.jobReturned(j, err, panicked) })
		}()
		err = work(ctx)
	}()
	return j
}

// jobReturned runs on the loop. A panic goes on from there, so that every goal is cancelled first.
func (r *Runtime) jobReturned(j *job, err error, panicked any) {
	r.jobs = slices.DeleteFunc(r.jobs, func(other *job) bool { return other == j })
	j.cancel()
	if j.state == jobRunning {
		j.state, j.err = jobFinished, err
	} else {
		j.state = jobStopped
	}
	r.endpoints.answers++
	r.news = true
	if panicked != nil {
		panic(panicked)
	}
}

// waitEnd is when a cancelled job stops being waited for.
func (r *Runtime) waitEnd(j *job) ros.Monotonic {
	if r.jobLimit > 0 {
		return j.cancelledAt.Add(min(r.jobLimit, r.goals.Timeouts.Cancel))
	}
	return j.cancelledAt.Add(r.goals.Timeouts.Cancel)
}

func (r *Runtime) worthWaitingFor(j *job) bool {
	return j.state == jobCancelled && r.node.Now() < r.waitEnd(j)
}

func (r *Runtime) jobDeadline() ros.Monotonic {
	next := ros.Monotonic(ros.Never)
	for _, j := range r.jobs {
		if r.worthWaitingFor(j) {
			next = min(next, r.waitEnd(j))
		}
	}
	return next
}

// headStart is the real time that a job gets on a virtual clock, when it is started or cancelled,
// before that clock moves on. Quick work then takes no time in a scenario, on a loaded machine too.
const headStart = 250 * time.Millisecond

// paceJobs keeps a virtual clock from outrunning the goroutines, which take real time.
func (r *Runtime) paceJobs() {
	if len(r.jobs) == 0 || !r.node.Virtual() {
		return
	}
	now, began := r.node.Now(), time.Now()
	for _, j := range r.jobs {
		select {
		case <-j.returned:
		case <-time.After(now.Sub(j.pacedTo) - time.Since(began)):
		}
		j.pacedTo = now
	}
}
