// Package goals keeps the promise of no orphan goal. It follows every action goal from a leaf's
// request until its server reports it ended, whether or not the leaf still wants it.
//
//	supervisor.go   what the leaf runtime calls: Request, Halt, Cancel, Update, Send
//	goal.go         one goal, as others may read it; life.go has its states
//	server.go       one action name, and the processes that serve it; liveness.go has their states
//	awake.go        which servers a turn must look at
//	answers.go      what each message from a server means for a goal
//	recover.go      what state_file needs: holding a goal back, and asking after one from before a crash
//	copies.go       a goal that reaches several servers of one name; unseen.go, one that seems dead
//	managed.go      the lifecycle state of a server's node; parked.go has a fault of Nav2's servers
//	predecessor.go  goal ids, and the goals that an earlier executor of this name left behind
//
// It runs on the goroutine that owns the ros.Node.
package goals

import (
	"fmt"
	"iter"
	"slices"
	"time"

	"github.com/btexec/btexec/internal/runtime/evidence"
	"github.com/btexec/btexec/pkg/ros"
)

const (
	firstCancelGap = 50 * time.Millisecond
	lastCancelGap  = 500 * time.Millisecond
	firstResultGap = 250 * time.Millisecond
	lastResultGap  = 2 * time.Second
	replaceGrace   = 500 * time.Millisecond

	// raceWindow is how long a message may trail one that was sent after it on another topic.
	raceWindow = 200 * time.Millisecond
)

// Change is a step in a goal's life.
type Change uint8

// The changes that a Supervisor reports.
const (
	Sending  Change = iota // its request is about to be written
	Accepted               // by its server
	Adopted                // found live with no leaf, and now being cancelled
	Overdue                // halted, but not stopping
	Ended                  // no longer followed
)

// Timeouts are the parameters server_timeout and cancel_timeout.
type Timeouts struct {
	Server, Cancel time.Duration
}

// A Supervisor sends, follows and cancels the goals of one node.
type Supervisor struct {
	Timeouts Timeouts
	// IgnoreLifecycle lets goals go to a managed node that is not active.
	IgnoreLifecycle bool

	node    *ros.Node
	report  func(Change, *Goal)
	servers []*Server
	byName  map[string]*Server
	awake   []*Server // those that Update must look at; see awake.go
	goals   []*Goal
	managed map[string]*managedNode // by full name
	lineage

	graphVersion uint64        // as last looked at
	next         ros.Monotonic // when Update must next run
	settleBy     ros.Monotonic // from then on it counts as Settled
	caughtUp     ros.Monotonic // when the executor will have caught up after its last stall
	stalls       int           // since it last had

	news     bool // see TakeNews
	outcomes int
}

// New returns a Supervisor, which tells report of each change.
func New(node *ros.Node, report func(Change, *Goal)) *Supervisor {
	return &Supervisor{node: node, report: report, settleBy: ros.Never, lineage: newLineage(node), managed: map[string]*managedNode{}, byName: map[string]*Server{}}
}

// Request queues a goal, which leaves at a later Send.
func (s *Supervisor) Request(server *Server, r Request) *Goal {
	g := s.follow(server, s.newID())
	g.request, g.label = r, r.Leaf.Name()
	return g
}

func (s *Supervisor) follow(server *Server, id ros.GoalID) *Goal {
	g := &Goal{life: newLife(s.node.Now()), id: id, server: server, cancels: unscheduled, resultRequests: unscheduled}
	s.goals = append(s.goals, g)
	return g
}

// Halt gives a goal up, with any that it was replacing. One that has not left is dropped; any other
// is cancelled until it ends. Halt only takes note, so it is safe inside a tick; Cancel does the sending.
func (s *Supervisor) Halt(g *Goal, cause Cause) {
	for ; g != nil; g = g.request.Replaces {
		g.keepResult = false
		if g.halt(s.node.Now()) {
			g.cause = cause
			g.cancels.start(g.haltedAt, firstCancelGap)
		}
		s.haltCopies(g, cause)
	}
}

func (s *Supervisor) haltCopies(g *Goal, cause Cause) {
	for _, other := range g.copies {
		s.Halt(other, cause)
	}
}

// Interrupt is Halt for a leaf that still wants the result, should the goal succeed all the same.
func (s *Supervisor) Interrupt(g *Goal, cause Cause) {
	s.Halt(g, cause)
	g.keepResult = true
}

// Goals yields the goals that are being followed, oldest first, but for a live twin's and
// the copies of those that are still wanted.
func (s *Supervisor) Goals() iter.Seq[*Goal] {
	return func(yield func(*Goal) bool) {
		for _, g := range s.goals {
			if g.phase != closed && !g.hidden() && !yield(g) {
				return
			}
		}
	}
}

// Settled reports whether no goal is left that is worth waiting for: a halted one, or a predecessor's.
func (s *Supervisor) Settled() bool {
	return s.node.Now() >= s.settleBy || !slices.ContainsFunc(s.goals, s.worthWaitingFor)
}

func (s *Supervisor) worthWaitingFor(g *Goal) bool {
	return g.holdsBack() && g.demand != overdue || s.ownerUnknown(g)
}

// SettleWithin makes Settled true for good after d at the latest, for a process that must end.
func (s *Supervisor) SettleWithin(d time.Duration) {
	s.settleBy = min(s.settleBy, s.node.Now().Add(d))
	s.next = min(s.next, s.settleBy)
}

// TakeNews reports, once, that a goal has succeeded or a queued one can leave: cause for an early tick.
func (s *Supervisor) TakeNews() bool {
	news := s.news
	s.news = false
	return news
}

// Outcomes counts the outcomes that running leaves have been given.
func (s *Supervisor) Outcomes() int { return s.outcomes }

// Deadline is when Update must next be called if no message arrives first.
func (s *Supervisor) Deadline() ros.Monotonic { return s.next }

// Stalled says that the executor has not been listening for a while, and will have caught up by a
// time. No wait for a message ends before then.
func (s *Supervisor) Stalled(length time.Duration, caughtUp ros.Monotonic) {
	s.stalls++
	if s.stalls > evidence.MaxExcusedStalls {
		return
	}
	s.caughtUp = caughtUp
	if s.listsDue > s.node.Now().Add(-length) {
		s.listsDue = max(s.listsDue, caughtUp)
	}
	for _, server := range s.servers {
		server.stalled(length)
	}
}

// Heard notes a message on any topic. Its sender's process was alive then, so a server in it needs no probe.
func (s *Supervisor) Heard(from ros.GUID, at ros.Monotonic) {
	if from.Vendor() == ros.AnyRMW { // rcl does not always tell the process
		return
	}
	for _, g := range s.goals {
		if g.host != nil && g.host.id == from.Prefix() {
			g.host.spokeAt = at
		}
	}
}

// Cancel sends the cancels that are due. It does nothing else, so that they leave first.
func (s *Supervisor) Cancel() {
	for _, g := range s.goals {
		if g.cancelling() && g.cancels.fire(s.node.Now(), lastCancelGap) {
			g.server.cancel(g.id)
		}
	}
}

// Update applies the passing of time: it notices dead servers, repeats requests and fails the
// goals that cannot go on. Call it after each Spin and each Send.
func (s *Supervisor) Update() {
	now := s.node.Now()
	s.next = ros.Never
	if now >= s.caughtUp {
		s.stalls = 0
	}
	s.due(now, s.settleBy)
	graphChanged := s.graphVersion != s.node.Graph().Version()
	s.graphVersion = s.node.Graph().Version()
	s.updateServers(now, graphChanged)
	s.sweep(now, graphChanged)
	// Goals on the wire come first, since they decide whether a queued one may leave.
	for _, g := range s.goals {
		if g.onWire() {
			s.updateOnWire(g, now)
		}
	}
	for _, g := range s.goals {
		if g.phase == queued {
			s.updateQueued(g, now)
		}
		for g.request.Replaces != nil && g.request.Replaces.phase == closed {
			g.request.Replaces = g.request.Replaces.request.Replaces
		}
	}
	s.Cancel()
	for _, g := range s.goals {
		if g.cancelling() {
			s.due(now, g.cancels.due)
		}
	}
	s.goals = slices.DeleteFunc(s.goals, func(g *Goal) bool { return g.phase == closed })
}

// due reports whether a time has come, and otherwise makes sure that Update runs when it does.
func (s *Supervisor) due(now, at ros.Monotonic) bool {
	if now < at {
		s.next = min(s.next, at)
	}
	return now >= at
}

// waited is due for the end of a wait for a message, which after a stall may be waiting in a socket.
func (s *Supervisor) waited(now, until ros.Monotonic) bool { return s.due(now, max(until, s.caughtUp)) }

func (s *Supervisor) updateOnWire(g *Goal, now ros.Monotonic) {
	if g.lapsed() || g.demand == copied && g.host.gone() {
		if g.phase == sent {
			g.host.mayHave(g.original)
		}
		s.decide(g, Lost, "its server has not shown that it has the goal")
		s.close(g)
		return
	}
	if g.phase == concluded && !s.awaitsResult(g, now) {
		s.finish(g)
		return
	}
	switch g.demand {
	case wanted, replaced:
		s.updateWanted(g, now)
	case foreign:
		s.updateForeign(g, now)
	case stopping:
		if g.phase != concluded && s.waited(now, g.overdueAt(s.Timeouts.Cancel)) {
			g.demand = overdue
			s.report(Overdue, g)
		}
	}
	if g.phase != closed {
		s.requestResult(g, now)
	}
}

// awaitsResult reports whether the result of a concluded goal can still come, and is of use.
func (s *Supervisor) awaitsResult(g *Goal, now ros.Monotonic) bool {
	switch {
	case g.host.silent() || g.hidden():
		return false
	case g.halted():
		return g.keepResult && g.status == ros.GoalSucceeded && !s.waited(now, g.haltedAt.Add(s.Timeouts.Cancel+s.Timeouts.Server))
	}
	return true
}

func (s *Supervisor) updateWanted(g *Goal, now ros.Monotonic) {
	switch {
	case g.host.silent():
		s.fail(g, Lost, "the server of %s is gone or has stopped answering", g.Action())
	case g.unanswered() && s.waited(now, g.since.Add(s.Timeouts.Server)):
		s.fail(g, Lost, "%s did not answer the goal within %s", g.Action(), s.Timeouts.Server)
	case g.demand == replaced && s.due(now, g.graceEnd):
		s.Halt(g, wasReplaced)
	}
}

var wasReplaced = Because("its goal was replaced")

// requestResult asks for the result when that is due. One request is enough for a live goal, since
// its server answers when the goal ends. It is repeated if the answer is late, or the server may
// have lost the goal.
func (s *Supervisor) requestResult(g *Goal, now ros.Monotonic) {
	if g.resultRequests.fire(now, lastResultGap) {
		s.warn(g.server.client.GetResult(g.id))
		if g.phase != concluded && (g.halted() || !g.listerGone) {
			g.resultRequests = unscheduled
		}
	}
	s.due(now, g.resultRequests.due)
}

func (s *Supervisor) updateQueued(g *Goal, now ros.Monotonic) {
	if !g.server.Ready() {
		if err := g.server.Refusal(); err != nil {
			s.fail(g, Unavailable, "%v", err)
		} else if old := g.request.Replaces; old != nil && old.server == g.server && old.outcome == Lost {
			s.fail(g, Lost, "%s", old.reason) // as its leaf would have failed with no new goal to send
		} else if s.waited(now, g.since.Add(s.Timeouts.Server)) {
			s.fail(g, Unavailable, "%v", g.server.WhyNot())
		}
		return
	}
	if s.awaitsLists(g, now) {
		return
	}
	blocker := s.blocker(g)
	if blocker == nil {
		s.news = s.due(now, g.server.readyHost().restsUntil()) && !g.held || s.news
	} else if blocker.demand == overdue && !blocker.host.silent() { // a silent one soon leaves the graph
		s.fail(g, Blocked, "%s has not stopped: %s", blocker, blocker.Ending())
	}
}

// blocker returns a goal that keeps g from leaving, an overdue one if there is any.
func (s *Supervisor) blocker(g *Goal) *Goal {
	if g.request.Urgent {
		return nil
	}
	return s.blockerOn(g.server)
}

// Blocker is blocker for something else that would move the robot.
func (s *Supervisor) Blocker() *Goal { return s.blockerOn(nil) }

func (s *Supervisor) blockerOn(server *Server) (blocker *Goal) {
	for _, other := range s.goals {
		// A server may be unable to end a goal until it gets another, and it knows best what two would do.
		if other.server == server && other.demand == overdue && s.node.Now() >= other.haltedAt.Add(s.Timeouts.Cancel) {
			continue
		}
		if (other.holdsBack() || s.ownerUnknown(other)) && (blocker == nil || other.demand == overdue) {
			blocker = other
		}
	}
	return blocker
}

// Send sends a queued goal if it may leave, and reports whether it has stopped being queued. Call it
// only when the newest inputs have been ticked.
func (s *Supervisor) Send(g *Goal) bool {
	if g.phase != queued {
		return true
	}
	if !s.MayLeave(g) {
		return false
	}
	host := g.server.readyHost()
	g.send(s.node.Now())
	g.host, g.sentAt = host, g.since
	g.crossed = !g.request.Repeat && host.endedAt != 0 && g.sentAt.Sub(host.endedAt) < raceWindow
	g.server.expectCopies(g)
	s.report(Sending, g)
	// Whatever the error, the request may have left, so the goal is followed.
	err := g.server.client.SendGoal(g.id, g.request.Payload)
	if host.managed == nil || !g.server.repeatable() { // it is never taken for parked
		g.request.Payload = nil
	}
	if err != nil {
		s.fail(g, Unavailable, "%v", err)
	}
	return true
}

// decide tells the leaf how its goal went. The first outcome stands.
func (s *Supervisor) decide(g *Goal, outcome Outcome, format string, args ...any) {
	if g.outcome != Pending {
		return
	}
	g.outcome, g.reason = outcome, fmt.Sprintf(format, args...)
	if !g.halted() && g.original == nil {
		s.outcomes++
	}
}

// fail tells the leaf that its goal has failed, and stops the goal if it may be live.
func (s *Supervisor) fail(g *Goal, outcome Outcome, format string, args ...any) {
	s.decide(g, outcome, format, args...)
	s.Halt(g, Because(g.reason))
}

// finish closes a goal whose server has said how it ended.
func (s *Supervisor) finish(g *Goal) {
	switch g.status {
	case ros.GoalSucceeded:
		s.decide(g, Succeeded, "")
		s.news = s.news || !g.halted() && !g.hidden() || g.keepResult
	case ros.GoalCanceled:
		s.decide(g, Canceled, "the goal on %s was canceled", g.Action())
	default:
		s.decide(g, Aborted, "%s aborted the goal", g.Action())
	}
	g.host.remember(g.id)
	s.noteEnding(g)
	s.close(g)
}

// close stops following a goal.
func (s *Supervisor) close(g *Goal) {
	s.Halt(g.request.Replaces, wasReplaced)
	s.haltCopies(g, originalEnded)
	g.phase = closed
	if !s.sharesID(g) {
		g.server.client.Forget(g.id)
	}
	if !g.hidden() {
		s.report(Ended, g)
	}
}

func (s *Supervisor) warn(err error) {
	if err != nil {
		s.node.Log().Warn(err.Error())
	}
}
