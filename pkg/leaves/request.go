package leaves

import (
	"cmp"
	"fmt"
	"time"

	"github.com/btexec/btexec/internal/runtime/goals"
	"github.com/btexec/btexec/pkg/bt"
	"github.com/btexec/btexec/pkg/script"
)

// rejectionGap is the time between tries under retry_rejected.
const rejectionGap = 500 * time.Millisecond

// A call is how a request travels: as a goal or to a service.
type call interface {
	// connect opens a name, and whyNot says why its server cannot be called now.
	connect(name string) error
	reachable() bool
	whyNot() error
	// refusal says why the server that is there never can be.
	refusal() error

	// begin hands over an encoded request, after the tick that made it.
	begin(payload []byte)
	// poll returns how the call has ended, if it has, with the payload of any answer.
	poll() (outcome goals.Outcome, reason string, answer []byte)
	// end gives the call up, whatever state it is in.
	end(cause string)
}

// A request is a leaf that asks a server for something and is Running until it is done.
type request struct {
	*use
	call          call
	failureReason *bt.Port
	answer        *message // the result or response

	started, arrived, progressed []output // `outputs`, by what they read

	running   bool
	paused    bool // halted by a pause, which keeps the blackboard
	startedAt time.Duration
	payload   []byte // encoded in this tick, and not handed over yet
	fault     error  // of opening the name
	resendAt  time.Duration
	failure   string // the last one; "" after a success
	failedAt  time.Duration
	jumps     int
}

func newRequest(b *bt.Builder, u *use, c call) *request {
	r := &request{use: u, call: c, answer: u.received[0], failureReason: u.node.Port(failureReasonPort.Name)}
	r.started, r.arrived = u.outputsOf(nil), u.outputsOf(r.answer)
	if len(u.onHalt) > 0 {
		b.AtEnd(r.runEnded)
	}
	if a, ok := c.(*actionCall); ok {
		a.request, r.progressed = r, u.outputsOf(u.received[1])
	}
	return r
}

// Tick implements bt.Behavior.
func (r *request) Tick(n *bt.Node) bt.Status {
	r.live()
	r.refresh()
	now := time.Duration(n.Now())
	if !r.running {
		return r.start(now)
	}
	outcome, reason, answer := r.call.poll()
	switch {
	case r.fault != nil:
		outcome, reason = goals.Unavailable, r.fault.Error()
	case outcome == goals.Rejected && now-r.startedAt < r.retryRejected:
		r.call.end("")
		r.resendAt = now + rejectionGap
		return bt.Running
	case outcome != goals.Pending:
	case r.Kind == actionKind && r.timeout > 0 && now-r.startedAt >= r.timeout:
		outcome, reason = goals.TimedOut, fmt.Sprintf("the goal took longer than its timeout of %s", r.timeout)
	case r.resendAt != 0 && now >= r.resendAt:
		r.send()
		fallthrough
	default:
		return bt.Running
	}
	return r.finish(outcome, reason, answer, now)
}

func (r *request) start(now time.Duration) bt.Status {
	if r.paused = false; r.resting(now) {
		return bt.Failure
	}
	for _, m := range r.received {
		m.clear()
	}
	r.must(r.write(r.onStart))
	r.must(r.write(r.started))
	r.send()
	r.running, r.startedAt = true, now
	return bt.Running
}

// resting reports whether retry_after applies. It goes on applying while the server is away, since
// waiting for one would only halt whatever runs in this leaf's place.
func (r *request) resting(now time.Duration) bool {
	if r.failure == "" || r.retryAfter == 0 || r.jumps != r.binding.node.TimeJumps() {
		return false
	}
	return now-r.failedAt < r.retryAfter || r.named && !r.call.reachable()
}

// send encodes the request for dispatch. It is the last thing in a tick of this leaf that can abort.
func (r *request) send() {
	_, err := r.resolveName()
	r.must(err)
	payload, err := r.encode(nil)
	r.must(err)
	r.payload, r.fault, r.resendAt = payload, nil, 0
	r.binding.outbox = append(r.binding.outbox, r)
}

func (r *request) dispatch() {
	if r.payload == nil {
		return // halted in the tick that started it
	}
	if r.fault = r.call.connect(r.rosName); r.fault == nil {
		r.call.begin(r.payload)
	}
	r.payload = nil
}

func (r *request) finish(outcome goals.Outcome, reason string, answer []byte, now time.Duration) bt.Status {
	r.stop(reason)
	success := outcome == goals.Succeeded
	var err error
	switch {
	case answer != nil:
		if err = r.answer.take(answer); err == nil {
			r.must(r.write(r.arrived))
		}
	case success && len(r.answer.fields) > 0:
		err = fmt.Errorf("%s succeeded, but its result never came", r.rosName)
	}
	switch {
	case success && err != nil:
		success, reason = false, err.Error()
	case success:
		success, err = r.test(r.succeedIf)
		r.must(err)
		if !success {
			reason = "succeed_if is false" + r.evidence()
		}
	case outcome == goals.Aborted && r.excuseIf != nil && err == nil:
		success, err = r.test(r.excuseIf)
		r.must(err)
	}
	r.failure = ""
	if !success {
		r.failure, r.failedAt, r.jumps = reason+r.serversWords(answer), now, r.binding.node.TimeJumps()
	}
	r.setEnding(outcome, r.failure)
	r.failureReason.Set(r.reason.Get())
	return r.conclude(success)
}

// serversWords returns what an answer says of a failure in the fields that ROS types commonly use.
func (r *request) serversWords(answer []byte) (words string) {
	v, err := r.answer.wire().Decode(answer)
	if err != nil {
		return ""
	}
	if r.answer.carrier != nil {
		v = v.Get(r.answer.name)
	}
	if code := v.Get("error_code"); code.Int() != 0 {
		words = fmt.Sprintf(" with error_code %d", code.Int())
	}
	if text := cmp.Or(v.Get("error_msg").Text(), v.Get("message").Text()); text != "" {
		words += fmt.Sprintf(": %.200q", text)
	}
	return words
}

func (r *request) setEnding(outcome goals.Outcome, reason string) {
	r.outcome.Set(script.String(outcome.String()))
	r.reason.Set(script.String(reason))
}

func (r *request) stop(cause string) {
	r.running, r.payload = false, nil
	r.call.end(cause)
}

// Halt implements bt.Halter.
func (r *request) Halt(n *bt.Node) {
	if !r.running {
		return
	}
	r.stop("")
	if r.paused = n.Tree().Suspended(); !r.paused {
		r.must(r.writeHalted())
	}
}

// runEnded makes up for the on_halt of a paused leaf that never started again.
func (r *request) runEnded() {
	if !r.paused {
		return
	}
	r.paused = false
	if err := r.writeHalted(); err != nil {
		r.binding.node.Log().Warn(r.node.Name() + ": " + err.Error())
	}
}

func (r *request) writeHalted() error {
	r.refresh()
	r.setEnding(goals.Canceled, "halted")
	return r.write(r.onHalt)
}

func (r *request) prepare() (need, error) {
	r.refresh()
	name, err := r.resolveName()
	if err != nil {
		return ready, nil // the tree may set the port
	}
	if err := r.call.connect(name); err != nil {
		return needsServer, err
	}
	if !r.call.reachable() && r.call.refusal() == nil {
		return needsServer, r.call.whyNot()
	}
	return ready, nil
}

func (r *request) explain() string {
	switch {
	case r.running:
		return "started"
	case r.failure != "":
		return "failed: " + r.failure
	}
	return "succeeded"
}
