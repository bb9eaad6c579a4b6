package leaf

import (
	"cmp"
	"slices"
	"time"

	"github.com/btexec/btexec/internal/runtime/evidence"
	"github.com/btexec/btexec/internal/runtime/goals"
	"github.com/btexec/btexec/pkg/bt"
	"github.com/btexec/btexec/pkg/ros"
)

// A Pass is one tick of the tree, or one halt of it between ticks. Tree.Events are those of it.
type Pass struct {
	Status bt.Status // of a tick
	Err    error     // that aborted it
	Ended  ros.Monotonic
	// Halt is the cause of a halt between ticks, and "" for a tick.
	Halt string
	// CleanUps is set for a tick of the clean-ups alone, while the run is paused or over.
	CleanUps bool
	// Faults describe the clean-ups that ended in it without success, each with its Finally.
	Faults []*bt.Error
}

// turn is what lasts from one turn to the next.
type turn struct {
	ticks uint64
	pass  Pass // the last

	calls    []*Call       // that are not idle, and some that have just become so
	outbox   []outgoing    // published during this pass
	unworded []goals.Cause // of the goals that this pass has halted
	streams  []*Stream     // that are live, and some that have just ended
	stopping []stoppedStream
	waits    []*Wait       // that have been started, oldest first
	jobs     []*job        // whose goroutines have not returned
	jobLimit time.Duration // if not zero, the longest that a cancelled job is waited for
	exitAt   ros.Monotonic // when a process that must end stops waiting; otherwise Never
	draining bool          // the tree is not ticked any more

	// changes counts what was changed from outside a tick: halts, trees, parameters and entries.
	changes uint64
	news    bool // a leaf has something to do in the next tick

	turnedAway uint64 // see TurnedAway

	withheld bool // the conditions kept a call from leaving after the last tick
	catchUp  bool // this is a catch-up tick; see evidence.Latch
}

// Turn takes in what has arrived, ticks the tree if the owner says so, and sends what the tick
// asked for. It never blocks.
func (r *Runtime) Turn() {
	r.takeIn()
	if r.owner.TickDue() {
		r.tick()
		r.sendCalls()
	} else if r.clock.lookedAt >= r.cleanUpDeadline() {
		r.tickCleanUps()
		r.sendCalls()
	}
	r.pumpStreams()
	r.paceJobs()
}

// takeIn runs the node's callbacks, which may halt or replace the tree, and applies the passing of
// time. It reports whether nothing is left waiting.
func (r *Runtime) takeIn() (drained bool) {
	drained = r.node.Spin()
	r.readClock()
	if cause := r.clock.takeLoss(); cause != "" {
		r.owner.ClockLost(cause)
	}
	r.updateEndpoints()
	everyCondition := r.clock.takeChange()
	for _, c := range r.conditions {
		c.update(everyCondition)
	}
	r.updateGoals()
	for _, rec := range r.records.recoveries {
		rec.update()
	}
	r.noticeStoppedWork()
	return drained
}

func (r *Runtime) updateGoals() {
	r.goals.Update()
	if r.goals.TakeNews() {
		r.news = true
	}
}

func (r *Runtime) tick() {
	r.beginTick()
	status, err := r.tree.Tick(r.clock.treeTime())
	r.endTick(Pass{Status: status, Err: err})
}

func (r *Runtime) beginTick() {
	r.ticks++
	r.news = false
	r.catchUp = r.withheld && !r.catchUp
	r.withheld = false
}

func (r *Runtime) endTick(pass Pass) {
	r.finishPass(pass)
	for _, c := range r.conditions {
		c.ticked()
	}
	for _, call := range r.calls {
		call.queue()
	}
}

// finishPass sends what a pass has asked for in the order of urgency: first the cancels and the
// stop messages of streams, then the published messages. Only then are words made and the owner told.
func (r *Runtime) finishPass(pass Pass) {
	r.pass = pass
	r.dropAbandonedCalls()
	r.goals.Cancel()
	r.stopStreams()
	r.pass.Ended = r.node.Now()
	r.publishOutbox()
	r.connectWaits()
	for _, cause := range r.unworded {
		cause() // it keeps its words, which later ticks would change
	}
	r.unworded = r.unworded[:0]
	r.pass.Faults = r.takeCleanUpFaults()
	r.owner.Passed(r.pass)
}

// dropAbandonedCalls ends the calls of leaves that are no longer running. A leaf does that itself,
// unless it is wrapped in a Go node that does not pass on Halt.
func (r *Runtime) dropAbandonedCalls() {
	for _, call := range r.calls {
		switch {
		case call.state == callIdle:
		case call.node.Status() != bt.Running:
			call.Drop("its leaf is no longer running")
		case call.state != callPaused && call.node.Paused():
			call.pause(goals.Because(cmp.Or(r.pass.Halt, "its leaf was paused")))
		}
	}
	r.calls = slices.DeleteFunc(r.calls, func(call *Call) bool {
		call.listed = call.state != callIdle
		return !call.listed
	})
}

// sendCalls sends the goals and requests that are queued, unless something has arrived since the
// tick began that could make the tree take them back. Those that stay are tried after the next tick.
func (r *Runtime) sendCalls() {
	if !slices.ContainsFunc(r.calls, (*Call).queued) {
		return
	}
	changes, outcomes := r.changes, r.goals.Outcomes()
	news := r.news
	answers := r.endpoints.answers
	if !r.takeIn() || changes != r.changes || outcomes != r.goals.Outcomes() || answers != r.endpoints.answers {
		return
	}
	// takeIn has found that the queued goals can leave, which is no reason for another tick.
	r.news = news
	seen, postponed := r.conditionsSeen()
	for _, call := range r.calls {
		switch firstTick := call.askedIn == r.ticks; {
		case !call.queued():
		case !seen || firstTick && postponed:
			r.withheld = true
		case firstTick && call.guardedByEntries():
			r.news = true
		default:
			call.send()
		}
	}
	r.updateGoals()
}

// conditionsSeen reports whether the last tick saw the newest answer of every condition that it
// visited, with none of them provisional, and whether it postponed a pulse to do so.
func (r *Runtime) conditionsSeen() (seen, postponed bool) {
	for _, c := range r.conditions {
		if !c.visited() {
			continue
		}
		if !c.latch.Current() || c.provisional() {
			return false, false
		}
		postponed = postponed || c.latch.State() == evidence.Postponed
	}
	return true, postponed
}

// Halt halts the tree between ticks, and cancels its goals. The cause must not be empty.
func (r *Runtime) Halt(cause string) { r.between(cause, r.tree.Halt) }

// Pause is Halt that keeps the tree's progress. The next tick goes on from there.
func (r *Runtime) Pause(cause string) { r.between(cause, r.tree.Suspend) }

func (r *Runtime) between(cause string, halt func() error) {
	r.changes++
	r.finishPass(Pass{Halt: cause, Err: halt()})
}

// Begin precedes the first tick after a time without any. What the conditions said meanwhile is
// past, so that tick gets their newest answers.
func (r *Runtime) Begin() {
	for _, c := range r.conditions {
		c.latch.Reset(c.finding.Or(c.spec.WhenUnknown))
	}
}

// InputsChanged says that a parameter or a blackboard entry was changed from outside. No call
// leaves until a tick has seen that.
func (r *Runtime) InputsChanged() {
	r.changes++
	r.news = true
}

// TurnedAway counts the calls that failed without leaving: a goal that will not stop was in the way,
// or no server could take them.
func (r *Runtime) TurnedAway() uint64 { return r.turnedAway }

// Wake asks for an early tick.
func (r *Runtime) Wake() { r.news = true }

// AnswerChanged reports whether a condition that the last tick visited has an answer that no tick
// has seen. That is always worth a tick at once.
func (r *Runtime) AnswerChanged() bool {
	for _, c := range r.conditions {
		if c.latch.State() != evidence.Steady && c.visited() {
			return true
		}
	}
	return false
}

// HasNews reports whether a leaf could go on if the tree were ticked: a goal has succeeded or can
// leave, a service has answered, a node has yielded or a timer has expired.
func (r *Runtime) HasNews() bool {
	if r.news || r.tree.Yielded() {
		return true
	}
	at, ok := r.tree.Deadline()
	return ok && r.clock.treeTime() >= at
}

// NextTimer returns when the tree's next timer expires. Under use_sim_time that is Never, since a
// message on /clock will bring it about.
func (r *Runtime) NextTimer() ros.Monotonic {
	if at, ok := r.tree.Deadline(); ok {
		return r.clock.wakeFor(ros.Elapsed(at))
	}
	return ros.Never
}

// Sleep returns when Turn must next be called if nothing arrives first, given the owner's own deadline.
func (r *Runtime) Sleep(until ros.Monotonic) ros.Monotonic {
	expiry := ros.Elapsed(ros.Never)
	for _, c := range r.conditions {
		expiry = min(expiry, c.finding.Expiry)
	}
	for _, t := range r.endpoints.topics {
		t.deferRepeats()
	}
	until = min(until, r.node.Deadline(), r.goals.Deadline(), r.clock.wakeFor(expiry), r.clock.deadline(),
		r.endpoints.deadline(r.clock.lookedAt), r.jobDeadline(), r.cleanUpDeadline(), r.streamDeadline())
	r.clock.expectTurnBy(until)
	return until
}

// Drain is Turn for an executor whose tree or callbacks have panicked. It only stops the streams
// and follows the goals.
func (r *Runtime) Drain() (next ros.Monotonic) {
	r.draining = true
	r.goals.Cancel()
	for _, s := range r.streams {
		s.finish()
	}
	r.stopStreams()
	func() {
		defer func() { _ = recover() }() // a callback that panics again must not stop the cancelling
		r.node.Spin()
	}()
	r.goals.Update()
	return min(r.goals.Deadline(), r.jobDeadline())
}
