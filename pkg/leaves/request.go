package leaves

import (
	"fmt"
	"slices"
	"time"

	"github.com/btexec/btexec/internal/runtime/goals"
	"github.com/btexec/btexec/internal/runtime/leaf"
	"github.com/btexec/btexec/pkg/bt"
	"github.com/btexec/btexec/pkg/script"
)

// rejectionGap is the time between tries under retry_rejected.
const rejectionGap = 500 * time.Millisecond

type requestState uint8

const (
	requestIdle     requestState = iota
	requestRunning               // its call is underway
	requestRejected              // under retry_rejected, until resendAt
	requestPaused                // halted by a pause, which writes nothing to the blackboard
)

// A request is a declared action or service leaf: it asks a server for something, and is Running
// until that is done.
type request struct {
	*use
	call          *leaf.Call
	goal          *leaf.Goal    // nil for a service
	request       *leaf.Request // nil for an action
	failureReason *bt.Port
	answer        *message // the result or response

	started, arrived, progressed []output // `outputs`, by what they read

	state     requestState
	limits    limits
	startedAt time.Duration
	resendAt  time.Duration
	asked     []script.Value // the ports when the goal was made, under replace_goal
	failure   failure        // the last; zero after a success
}

// limits are the durations of the declaration, under the ports as they were when the leaf started.
type limits struct{ timeout, retryAfter, retryRejected time.Duration }

// A failure is why and when a leaf failed.
type failure struct {
	reason string
	at     time.Duration
	jumps  int // Node.TimeJumps then
}

func newRequest(b *bt.Builder, u *use) *request {
	r := &request{use: u, answer: u.received[0], failureReason: u.node.Port(failureReasonPort.Name)}
	r.started, r.arrived = u.outputsOf(nil), u.outputsOf(r.answer)
	if u.action != nil {
		r.goal = leaf.NewGoal(b, u.action, u.urgent)
		r.goal.Still = u.still
		r.call, r.progressed = &r.goal.Call, u.outputsOf(u.received[1])
	} else {
		r.request = leaf.NewRequest(b, u.service, 0)
		r.call = &r.request.Call
	}
	b.AfterPause(r.pauseEnded)
	return r
}

// Tick implements bt.Behavior.
func (r *request) Tick(n *bt.Node) bt.Status {
	r.call.RequireROS()
	r.refresh()
	now := n.Now()
	if r.state == requestIdle || r.state == requestPaused {
		if !r.call.Resume() {
			return r.start(now)
		}
		r.takeLimits()
		if r.state == requestIdle { // the call is from before a crash
			r.clearMessages()
		}
		r.state, r.startedAt = requestRunning, now
	}
	ending := r.call.Poll()
	if ending.StartAgain {
		return r.start(now)
	}
	if r.goal != nil {
		r.takeFeedback()
		ending = r.steerGoal(ending, now)
	}
	if ending.Outcome == goals.Pending {
		return bt.Running
	}
	return r.finish(ending, now)
}

func (r *request) start(now time.Duration) bt.Status {
	r.state = requestIdle
	r.takeLimits()
	if r.resting(now) {
		return bt.Failure
	}
	r.clearMessages()
	r.must(r.write(r.onStart))
	r.must(r.write(r.started))
	r.send()
	r.startedAt = now
	return bt.Running
}

func (r *request) takeLimits() {
	r.limits = limits{r.lengthOf(r.timeout), r.lengthOf(r.retryAfter), r.lengthOf(r.retryRejected)}
	if r.request != nil {
		r.request.Timeout = r.limits.timeout
	}
}

func (r *request) clearMessages() {
	for _, m := range r.received {
		m.clear()
	}
}

// resting reports whether retry_after applies. It goes on applying while the server is away, since
// waiting for one would only halt whatever runs in this leaf's place.
func (r *request) resting(now time.Duration) bool {
	if r.failure.reason == "" || r.limits.retryAfter == 0 || r.failure.jumps != r.runtime.Node().TimeJumps() {
		return false
	}
	return now-r.failure.at < r.limits.retryAfter || r.named && !r.call.Reachable()
}

func (r *request) send() {
	r.call.Ask(r.compose())
	r.state, r.asked = requestRunning, r.asked[:0]
	if r.replaceIf != nil {
		for i := range r.inputs {
			r.asked = append(r.asked, r.inputs[i].raw)
		}
	}
}

// takeFeedback passes over feedback that cannot be read, since that says nothing about the goal.
func (r *request) takeFeedback() {
	if payload := r.goal.TakeFeedback(); payload != nil && r.received[1].take(payload) == nil {
		r.must(r.write(r.progressed))
	}
}

// steerGoal applies retry_rejected, timeout and replace_goal, and returns the ending that follows.
func (r *request) steerGoal(ending leaf.Ending, now time.Duration) leaf.Ending {
	switch {
	case ending.Outcome == goals.Rejected && now-r.startedAt < r.limits.retryRejected:
		r.call.Drop(ending.Reason)
		r.state, r.resendAt = requestRejected, now+rejectionGap
	case ending.Outcome != goals.Pending:
		return ending
	case r.limits.timeout > 0 && now-r.startedAt >= r.limits.timeout:
		return leaf.Ending{Outcome: goals.TimedOut, Reason: fmt.Sprintf("the goal took longer than its timeout of %s", r.limits.timeout)}
	case r.state == requestRejected && now >= r.resendAt:
		r.send()
	case r.replaceIf != nil && r.goal.Working() && r.outdated():
		replace, err := r.test(r.replaceIf)
		r.must(err)
		if replace {
			r.send()
		}
	}
	return leaf.Ending{}
}

// outdated reports whether a port that the goal or its name reads has changed since it was made.
func (r *request) outdated() bool {
	for i := range r.inputs {
		in := &r.inputs[i]
		if in.raw.Equal(r.asked[i]) {
			r.asked[i] = in.raw // so that the next comparison is by identity
			continue
		}
		if slices.ContainsFunc(r.expressions, func(e *expression) bool {
			return e.shapes && slices.Contains(r.bound[e.index].inputs, in)
		}) {
			return true
		}
	}
	return false
}

func (r *request) finish(ending leaf.Ending, now time.Duration) bt.Status {
	r.state = requestIdle
	r.call.Drop(ending.Reason)
	success, reason := r.judge(ending)
	r.failure = failure{}
	if !success {
		reason += leaf.ServersWords(r.answer.wire(), r.answer.carrier != nil, ending.Answer)
		r.failure = failure{reason: reason, at: now, jumps: r.runtime.Node().TimeJumps()}
	}
	r.setEnding(ending.Outcome, r.failure.reason)
	r.failureReason.Set(r.reason.Get())
	return r.conclude(success)
}

// judge reads the answer, writes its outputs, and says whether the leaf has succeeded, or why not.
func (r *request) judge(ending leaf.Ending) (success bool, reason string) {
	if ending.Assumed {
		return true, ""
	}
	var unreadable error
	if ending.Answer != nil {
		unreadable = r.answer.take(ending.Answer)
		if unreadable == nil {
			r.must(r.write(r.arrived))
		}
	} else if ending.Outcome == goals.Succeeded && len(r.answer.fields) > 0 {
		unreadable = fmt.Errorf("%s succeeded, but its result never came", r.rosName)
	}
	switch {
	case ending.Outcome == goals.Succeeded && unreadable != nil:
		return false, unreadable.Error()
	case ending.Outcome == goals.Succeeded:
		holds, err := r.test(r.succeedIf)
		r.must(err)
		if !holds {
			return false, "succeed_if is false" + r.evidence()
		}
		return true, ""
	case ending.Outcome == goals.Aborted && r.excuseIf != nil && unreadable == nil:
		excused, err := r.test(r.excuseIf)
		r.must(err)
		return excused, ending.Reason
	}
	return false, ending.Reason
}

func (r *request) setEnding(outcome goals.Outcome, reason string) {
	r.outcome.Set(script.String(outcome.String()))
	r.reason.Set(script.String(reason))
}

// Halt implements bt.Halter.
func (r *request) Halt(n *bt.Node) {
	if r.state == requestIdle {
		return
	}
	r.call.Halt()
	if n.Tree().Suspended() {
		r.state = requestPaused
		return
	}
	r.state = requestIdle
	r.must(r.writeHalted())
}

// pauseEnded makes up for the on_halt of a paused leaf that did not start again.
func (r *request) pauseEnded() {
	if r.state != requestPaused {
		return
	}
	r.state = requestIdle
	if err := r.writeHalted(); err != nil {
		r.runtime.Node().Log().Warn(r.node.Name() + ": " + err.Error())
	}
}

func (r *request) writeHalted() error {
	r.refresh()
	r.setEnding(goals.Canceled, "halted")
	return r.write(r.onHalt)
}

// Prepare implements leaf.Preparer.
func (r *request) Prepare() leaf.Need { return r.open(r.call.Open) }

// Rewind implements leaf.Rewinder: retry_after does not reach into a fresh run.
func (r *request) Rewind() { r.failure = failure{} }

// Explain implements leaf.Explainer.
func (r *request) Explain() string {
	switch {
	case r.state == requestRunning || r.state == requestRejected:
		return "started"
	case r.failure.reason != "":
		return r.ExplainFailure()
	}
	return "succeeded"
}

// ExplainFailure implements leaf.FailureExplainer.
func (r *request) ExplainFailure() string { return "failed: " + r.failure.reason }
