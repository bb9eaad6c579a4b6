// Package leaf is the leaf runtime: it connects a tree's leaves to ROS, and owns the conditions, the
// goals and the order of a turn. Declared leaves (package leaves) and Go leaves (package btros) are
// both made of its parts, so the promises hold for them alike.
//
//	runtime.go      the Runtime, and how a tree's leaves are bound to it
//	turn.go         one turn: take in, tick, cancel, publish, send
//	clock.go        noticing stalls of the executor, and a /clock that stops, jumps or leaves
//	topic.go        one subscription and its publishers; it outlives trees
//	condition.go    one leaf's answer from a topic; condition_words.go says why it is unknown
//	call.go         something that a leaf has started and waits for, which is one of:
//	goal.go, request.go, task.go, stream.go
//	wait.go         waiting for a message
//	guards.go       whether a call must wait for one more tick
//	clean_up.go     when the clean-up of a Finally may start, and how long it may take
//	records.go      what state_file holds of calls and publishers; recovery.go takes the calls over
//	publisher.go    published messages
//	endpoints.go    opening and closing what the leaves talk to
//
// A leaf's Tick only reads what has arrived and takes note of what to send. The Runtime does the
// sending, after the tick. It runs on the goroutine that owns the ros.Node.
package leaf

import (
	"errors"
	"fmt"
	"iter"
	"slices"
	"time"

	"github.com/btexec/btexec/internal/runtime/causes"
	"github.com/btexec/btexec/internal/runtime/goals"
	"github.com/btexec/btexec/pkg/bt"
	"github.com/btexec/btexec/pkg/ros"
)

// An Owner decides when the tree is ticked, and is told what happened. Only StreamChanged may be nil.
type Owner struct {
	// TickDue is asked once in each turn, after the inputs have been taken in.
	TickDue func() bool
	// Passed follows each tick and each halt of the tree, once the cancels have left.
	Passed func(Pass)
	// ClockLost says that the clock of timers and message ages can no longer be trusted.
	ClockLost func(cause string)
	// GoalChanged is told each step in a goal's life.
	GoalChanged func(goals.Change, *goals.Goal)
	// StreamChanged is told before a stream's first message leaves, and after its stop message has.
	StreamChanged func(*Stream)
}

// A node gives a value to bt.Builder.Attach to take part in the runtime. Install looks for these
// four interfaces on it.
type (
	// A Binder is told which Runtime will run its tree.
	Binder interface{ Bind(*Runtime) }
	// A Preparer opens what its leaf talks to, and says what a run would still lack.
	Preparer interface{ Prepare() Need }
	// An Explainer says what its leaf's last tick returned and why, as in "failed: no server".
	Explainer interface{ Explain() string }
	// A Rewinder has state from earlier runs that bt.Builder.Keep does not cover.
	Rewinder interface{ Rewind() }
)

// A FailureExplainer is an Explainer that still knows why it failed after a retry has started it
// again in the same tick.
type FailureExplainer interface {
	ExplainFailure() string
}

// A Need is something that a leaf lacks. The zero value is nothing.
type Need struct {
	What string
	// Optional is set for a server or subscriber, without which a run starts after a while.
	Optional bool
}

func (n Need) counts(optional bool) bool { return n.What != "" && (optional || !n.Optional) }

// A Link is embedded by the parts of a leaf that need the Runtime.
type Link struct {
	node    *bt.Node
	runtime *Runtime // nil until the tree is installed
}

// NewLink returns a Link for the node that is being built. The caller attaches it, or what embeds it.
func NewLink(b *bt.Builder) Link { return Link{node: b.Node} }

// Bind implements Binder.
func (l *Link) Bind(r *Runtime) { l.runtime = r }

// Node returns the leaf's node.
func (l *Link) Node() *bt.Node { return l.node }

// Runtime returns the Runtime, or nil where the tree is ticked without ROS.
func (l *Link) Runtime() *Runtime { return l.runtime }

var errNoROS = errors.New("this leaf needs ROS; run the tree with `btexec run` or `btexec test`")

// RequireROS aborts the tick of a tree that has no Runtime.
func (l *Link) RequireROS() {
	if l.runtime == nil {
		l.node.Abort(errNoROS)
	}
}

// A Runtime runs the leaves of one executor. Its goals and topics outlive the trees that it is given.
type Runtime struct {
	node      *ros.Node
	owner     Owner
	goals     *goals.Supervisor
	clock     clock
	endpoints endpoints
	records   records
	cleanUps  cleanUps
	installed
	turn
}

// installed is what the Runtime knows of the current tree.
type installed struct {
	tree        *bt.Tree // nil if there is none
	installedAt ros.Monotonic
	firstTick   uint64 // the number that its first tick has, or will have
	conditions  []*Condition
	callsOf     map[*bt.Node][]*Call
	preparers   []Preparer
	lastLacking int // see LeafLacks
	rewinders   []Rewinder
	explainers  map[*bt.Node][]Explainer
}

// NewRuntime returns a Runtime with no tree.
func NewRuntime(node *ros.Node, owner Owner) *Runtime {
	return &Runtime{
		node: node, owner: owner, goals: goals.New(node, owner.GoalChanged),
		clock: newClock(node), endpoints: newEndpoints(), turn: turn{exitAt: ros.Never},
	}
}

// Node returns the ROS node.
func (r *Runtime) Node() *ros.Node { return r.node }

// SetTimeouts takes the parameters server_timeout and cancel_timeout.
func (r *Runtime) SetTimeouts(t goals.Timeouts) { r.goals.Timeouts = t }

// WaitForActive says whether a managed node's servers are ready only while it is active.
func (r *Runtime) WaitForActive(wait bool) { r.goals.IgnoreLifecycle = !wait }

// Install binds a tree, which may be nil, in place of one that is not running.
func (r *Runtime) Install(tree *bt.Tree) {
	r.InputsChanged()
	recovering := map[string]bool{}
	for _, c := range r.conditions {
		if c.recovering && c.spec.Hysteresis {
			recovering[c.identity()] = true
		}
		c.leaveTopic()
	}
	r.installed = installed{tree: tree, installedAt: r.node.Now(), firstTick: r.ticks + 1, explainers: map[*bt.Node][]Explainer{}}
	r.callsOf = map[*bt.Node][]*Call{}
	r.endpoints.treeChanged(r.installedAt)
	r.superviseCleanUps()
	if tree == nil {
		return
	}
	tree.Record(nil)
	for n, part := range tree.Attachments() {
		r.bind(n, part)
	}
	// A condition that was false stays so until recover_if holds, in the new tree too.
	for _, c := range r.conditions {
		c.recovering = len(recovering) > 0 && c.spec.Hysteresis && recovering[c.identity()]
	}
	r.readClock()
	r.Missing(false) // opens everything
}

func (r *Runtime) bind(n *bt.Node, part any) {
	if binder, ok := part.(Binder); ok {
		binder.Bind(r)
	}
	if preparer, ok := part.(Preparer); ok {
		r.preparers = append(r.preparers, preparer)
	}
	if explainer, ok := part.(Explainer); ok {
		r.explainers[n] = append(r.explainers[n], explainer)
	}
	if rewinder, ok := part.(Rewinder); ok {
		r.rewinders = append(r.rewinders, rewinder)
	}
	if call, ok := part.(*Call); ok {
		r.callsOf[n] = append(r.callsOf[n], call)
	}
	if condition, ok := part.(*Condition); ok {
		r.conditions = append(r.conditions, condition)
	}
}

// Rewind makes the leaves forget earlier runs. What topics have said stays.
func (r *Runtime) Rewind() {
	for _, rewinder := range r.rewinders {
		rewinder.Rewind()
	}
}

// Missing says what a run would lack, with or without the optional needs.
func (r *Runtime) Missing(optional bool) (missing []string) {
	var listed map[string]bool
	for _, preparer := range r.preparers {
		need := preparer.Prepare()
		if need.counts(optional) && !listed[need.What] {
			if listed == nil {
				listed = map[string]bool{}
			}
			missing, listed[need.What] = append(missing, need.What), true
		}
	}
	if r.node.Discovering() {
		missing = append(missing, "the other nodes are still being discovered")
	}
	if !r.node.TimeKnown() {
		missing = append(missing, "no message on /clock, and use_sim_time is set")
	}
	if g := r.goals.Inherited(); g != nil {
		missing = append(missing, g.String()+" is still live")
	}
	return missing
}

// LeafLacks reports whether Missing would list a need of a leaf. It looks first where it last found
// one, so asking again and again while a large tree's needs are met takes linear time.
func (r *Runtime) LeafLacks(optional bool) bool {
	for range r.preparers {
		if r.preparers[r.lastLacking].Prepare().counts(optional) {
			return true
		}
		r.lastLacking = (r.lastLacking + 1) % len(r.preparers)
	}
	return false
}

// Conditions returns the tree's topic conditions, in order of node ID.
func (r *Runtime) Conditions() []*Condition { return r.conditions }

// Explain says why a leaf gave a result in the last tick, or "" if the leaf has nothing to say.
func (r *Runtime) Explain(n *bt.Node, result bt.Status) string {
	for _, explainer := range r.explainers[n] {
		explain := explainer.Explain
		if failing, ok := explainer.(FailureExplainer); ok && result == bt.Failure {
			explain = failing.ExplainFailure
		}
		if words := explain(); words != "" {
			return words
		}
	}
	return ""
}

// CauseOfHalt says why a node was halted in the last Pass.
func (r *Runtime) CauseOfHalt(halt bt.Event) string {
	if r.pass.Halt != "" {
		return r.pass.Halt
	}
	return causes.OfHalt(halt, r.pass.Err, r.Explain)
}

// CauseOfEnd says why the last tick ended the run.
func (r *Runtime) CauseOfEnd() string { return causes.OfEnd(r.tree, r.pass.Err, r.Explain) }

// Goals yields the goals that are being followed, oldest first.
func (r *Runtime) Goals() iter.Seq[*goals.Goal] { return r.goals.Goals() }

// CancelGoals cancels this executor's goals on one action, or on all if that is "". Their leaves
// are not halted: each sees its goal end.
func (r *Runtime) CancelGoals(action, cause string) {
	for g := range r.goals.Goals() {
		if action == "" || g.Action() == action {
			r.goals.Halt(g, goals.Because(cause))
		}
	}
}

// TwinHeard notes a heartbeat on goals.HeartbeatTopic, and reports whether it is the first from
// another executor of this name.
func (r *Runtime) TwinHeard(from ros.GUID) bool { return r.goals.Heartbeat(from) }

// Settled reports whether everything that was halted has ended, or is not worth waiting for any longer.
func (r *Runtime) Settled() bool {
	return r.goals.Settled() && !slices.ContainsFunc(r.jobs, r.worthWaitingFor) && (r.draining || !r.cleanUpsHalted())
}

// SettleWithin makes Settled true for good after d at the latest, for a process that must end.
func (r *Runtime) SettleWithin(d time.Duration) {
	r.goals.SettleWithin(d)
	r.jobLimit, r.exitAt = d, min(r.exitAt, r.node.Now().Add(d))
}

// Unstopped names the halted goals and tasks that have not ended, or returns nil. It leaves out
// those that were given up before a time.
func (r *Runtime) Unstopped(since ros.Monotonic) error {
	var errs []error
	for g := range r.goals.Goals() {
		if g.Stopping() && !g.Still() && g.HaltedAt() >= since {
			errs = append(errs, fmt.Errorf("%s has not stopped: %s", g, g.Ending()))
		}
	}
	for _, j := range r.jobs {
		if j.state == jobCancelled && j.cancelledAt >= since {
			errs = append(errs, fmt.Errorf("%s has not returned since its context was cancelled", j))
		}
	}
	return errors.Join(errs...)
}
