// Package goals keeps the promise of no orphan goal. It follows every action goal from a leaf's
// request until its server reports it ended, whether or not the leaf still wants it.
//
//	supervisor.go   what the loop calls: Update, Cancel, Send
//	goal.go         one goal and what may be asked of it
//	server.go       one action name, and whether the processes that serve it are alive
//	answers.go      what each message from a server means for a goal
//	predecessor.go  goal ids, and the goals that an earlier executor of this name left behind
//
// It runs on the goroutine that owns the ros.Node.
package goals

import (
	"cmp"
	"iter"
	"slices"
	"time"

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
	Sent     Change = iota
	Accepted        // by its server
	Adopted         // found live with no leaf, and now being cancelled
	Overdue         // halted, but not stopping
	Ended           // no longer followed
)

// A Supervisor sends, follows and cancels the goals of one node.
type Supervisor struct {
	ServerTimeout time.Duration
	CancelTimeout time.Duration

	node     *ros.Node
	report   func(Change, *Goal)
	servers  []*Server
	goals    []*Goal
	graph    uint64 // the version last looked at
	next     time.Duration
	waitEnd  time.Duration // from then on it counts as Settled
	wake     bool
	outcomes int
	lineage
}

// New returns a Supervisor, which tells report of each change.
func New(node *ros.Node, report func(Change, *Goal)) *Supervisor {
	return &Supervisor{node: node, report: report, waitEnd: ros.Never, lineage: newLineage(node)}
}

// Request queues a goal, which leaves at a later Send. It is safe inside a tick.
func (s *Supervisor) Request(server *Server, r Request) *Goal {
	g := s.follow(server, s.newID(), queued)
	g.Request = r
	return g
}

func (s *Supervisor) follow(server *Server, id ros.GoalID, p phase) *Goal {
	g := &Goal{ID: id, Server: server, haltAt: ros.Never, refusedAt: ros.Never, cancel: idle, result: idle}
	g.enter(p)
	s.goals = append(s.goals, g)
	return g
}

// Goals yields the goals that are being followed, oldest first.
func (s *Supervisor) Goals() iter.Seq[*Goal] {
	return func(yield func(*Goal) bool) {
		for _, g := range s.goals {
			if g.phase != ended && (g.halted || !g.heir) && !yield(g) {
				return
			}
		}
	}
}

// HaltAll halts every goal that this executor asked for.
func (s *Supervisor) HaltAll(cause string) {
	for g := range s.Goals() {
		g.Cause = cmp.Or(g.Cause, cause)
		g.Halt()
	}
}

// Settled reports whether no goal is left that is worth waiting for: a halted one, or a predecessor's.
func (s *Supervisor) Settled() bool {
	return time.Duration(s.node.Now()) >= s.waitEnd || !slices.ContainsFunc(s.goals, s.awaited)
}

func (s *Supervisor) awaited(g *Goal) bool { return g.holds() && !g.overdue || s.undecided(g) }

// SettleWithin makes Settled true for good after d at the latest, for a process that must end.
func (s *Supervisor) SettleWithin(d time.Duration) {
	s.waitEnd = min(s.waitEnd, time.Duration(s.node.Now())+d)
	s.next = min(s.next, s.waitEnd)
}

// Woken reports, once, that a goal has succeeded or a queued one can leave: cause for an early tick.
func (s *Supervisor) Woken() bool {
	wake := s.wake
	s.wake = false
	return wake
}

// Outcomes counts the outcomes that leaves have been given.
func (s *Supervisor) Outcomes() int { return s.outcomes }

// Deadline is when Update must next be called if no message arrives first.
func (s *Supervisor) Deadline() time.Duration { return s.next }

// Cancel sends the cancels that are due. It does nothing else, so that they leave first.
func (s *Supervisor) Cancel() {
	for _, g := range s.goals {
		if g.cancelling() && g.cancel.fire(time.Duration(s.node.Now()), lastCancelGap) {
			g.Server.cancel(g.ID)
		}
	}
}

// Update applies the passing of time: it notices dead servers, repeats requests and fails the
// goals that cannot go on. Call it after each Spin and each Send.
func (s *Supervisor) Update() {
	now := time.Duration(s.node.Now())
	s.next = ros.Never
	s.due(now, s.waitEnd)
	changed := s.graph != s.node.Graph().Version()
	s.graph = s.node.Graph().Version()
	s.sweep(now, changed)
	for _, server := range s.servers {
		server.update(now, changed)
	}
	for _, g := range s.goals {
		if g.phase == sent || g.phase == accepted {
			s.updateLive(g, now)
		}
	}
	for _, g := range s.goals {
		if g.phase == queued {
			s.updateQueued(g, now)
		}
		for g.Replaces != nil && g.Replaces.phase == ended {
			g.Replaces = g.Replaces.Replaces
		}
	}
	s.Cancel()
	for _, g := range s.goals {
		if g.cancelling() {
			s.due(now, g.cancel.due)
		}
	}
	s.goals = slices.DeleteFunc(s.goals, func(g *Goal) bool { return g.phase == ended })
}

// due reports whether a time has come, and otherwise makes sure that Update runs when it does.
func (s *Supervisor) due(now, at time.Duration) bool {
	if now < at {
		s.next = min(s.next, at)
	}
	return now >= at
}

func (s *Supervisor) updateLive(g *Goal, now time.Duration) {
	name := g.Server.Name()
	switch {
	case g.status.Ended() && (g.halted || g.host.silent):
		s.finish(g)
		return
	case g.halted:
		if !g.overdue && s.due(now, g.overdueAt()) {
			g.overdue = true
			s.report(Overdue, g)
		}
	case g.heir:
		s.updateHeir(g, now)
	case g.host.silent:
		g.fail(Lost, "the server of %s is gone or has stopped answering", name)
	case g.phase == sent && s.due(now, g.since+s.ServerTimeout):
		g.fail(Lost, "%s did not answer the goal within %s", name, s.ServerTimeout)
	case s.due(now, g.haltAt):
		g.Halt()
	}
	if g.result.fire(now, lastResultGap) {
		s.warn(g.Server.client.GetResult(g.ID))
		if !g.status.Ended() && (g.halted || !g.doubt) {
			g.result = idle // the server answers when the goal ends
		}
	}
	s.due(now, g.result.due)
}

func (s *Supervisor) updateQueued(g *Goal, now time.Duration) {
	if !g.Server.Ready() {
		if err := g.Server.Refusal(); err != nil {
			g.fail(Unavailable, "%v", err)
		} else if s.due(now, g.since+s.ServerTimeout) {
			g.fail(Unavailable, "%v", g.Server.WhyNot())
		}
		return
	}
	switch holder := s.holder(g); {
	case holder == nil:
		s.wake = true
	case holder.overdue:
		g.fail(Blocked, "%s has not stopped: %s", holder, holder.Ending())
	}
}

// holder returns a goal that keeps g from leaving, an overdue one if there is any.
func (s *Supervisor) holder(g *Goal) (holder *Goal) {
	if g.Urgent {
		return nil
	}
	for _, other := range s.goals {
		if (other.holds() || s.undecided(other)) && (holder == nil || other.overdue) {
			holder = other
		}
	}
	return holder
}

// Queued reports whether a goal is waiting to be sent.
func (s *Supervisor) Queued() bool {
	return slices.ContainsFunc(s.goals, func(g *Goal) bool { return g.phase == queued })
}

// Send sends the queued goals that may leave. Call it only when the newest inputs have been ticked.
func (s *Supervisor) Send() {
	s.wake = false
	for _, g := range s.goals {
		if g.phase != queued || s.holder(g) != nil {
			continue
		}
		if g.host = g.Server.readyHost(); g.host == nil {
			continue
		}
		// Whatever the error, the request may have left, so the goal is followed.
		g.enter(sent)
		if g.SentAt = g.since; g.Replaces != nil {
			g.Replaces.Cause = cmp.Or(g.Replaces.Cause, "its goal was replaced")
		}
		err := g.Server.client.SendGoal(g.ID, g.Payload)
		g.Payload = nil
		s.report(Sent, g)
		if err != nil {
			g.fail(Unavailable, "%v", err)
		}
	}
}

// finish ends a goal whose server has said how it ended.
func (s *Supervisor) finish(g *Goal) {
	switch g.status {
	case ros.GoalSucceeded:
		g.decide(Succeeded, "")
		s.wake = s.wake || !g.halted
	case ros.GoalCanceled:
		g.decide(Canceled, "the goal on %s was canceled", g.Server.Name())
	default:
		g.decide(Aborted, "%s aborted the goal", g.Server.Name())
	}
	g.host.remember(g.ID)
	s.end(g)
}

func (s *Supervisor) end(g *Goal) {
	if g.Replaces != nil {
		g.Replaces.Halt()
	}
	g.phase = ended
	g.Server.client.Forget(g.ID)
	if g.halted || !g.heir {
		s.report(Ended, g)
	}
	if copies := slices.DeleteFunc(g.copies, (*host).gone); len(copies) > 0 {
		s.adopt(g.Server, copies[0], g.ID).copies = copies[1:]
	}
}

func (s *Supervisor) warn(err error) {
	if err != nil {
		s.node.Log().Warn(err.Error())
	}
}
