package goals

import (
	"fmt"
	"time"

	"github.com/btexec/btexec/pkg/ros"
)

// Outcome is how a goal ended for the leaf that asked for it.
type Outcome uint8

// The outcomes. After Lost, the goal is still followed and cancelled.
const (
	Pending     Outcome = iota
	Succeeded           // said by the server
	Aborted             // said by the server
	Canceled            // said by the server
	Rejected            // said by the server
	TimedOut            // the leaf's own limit passed
	Unavailable         // there was no server to send it to
	Lost                // the server died, forgot the goal or never answered
	Blocked             // a halted goal would not stop
)

func (o Outcome) String() string {
	return [...]string{
		"pending", "succeeded", "aborted", "canceled", "rejected", "timeout", "unavailable", "lost", "blocked",
	}[o]
}

// phase is how far a goal has come on the wire.
type phase uint8

const (
	queued   phase = iota // not sent yet
	sent                  // not answered yet
	accepted              // known to a server
	ended                 // no longer followed
)

// NoLeaf is the Leaf of a goal that no leaf of the current tree asked for.
const NoLeaf = -1

// A Request describes a goal to send.
type Request struct {
	Leaf    int    // the node's id
	Label   string // the leaf's name, for messages
	Payload []byte // the encoded goal, which the Supervisor keeps
	Urgent  bool   // send it even while a halted goal is still stopping

	// Replaces is a live goal that this one takes over from. Its server gets replaceGrace to end
	// it, as a preempting server does, and it is halted after that or with this one.
	Replaces *Goal
}

// A Goal is one goal, from its request until its server reports that it has ended.
// Its exported fields are for reading, except Cause.
type Goal struct {
	Request
	ID     ros.GoalID
	Server *Server
	SentAt time.Duration // by Node.Now

	Outcome Outcome
	Reason  string // for an outcome other than Succeeded
	Result  []byte // the GetResult response, if one came

	Feedback  []byte // the newest FeedbackMessage
	Feedbacks uint64

	// Cause says why the goal was halted. Whoever knows sets it.
	Cause string

	phase  phase
	since  time.Duration // when the phase began
	host   *host
	copies []*host // other servers of the name that run it too
	status ros.GoalStatus
	lister ros.GUID // the status writer of its host that has shown it, if any
	doubt  bool     // that writer is gone, so its server may be too, though its process answers
	heir   bool     // another executor of our name sent it

	halted     bool
	haltedAt   time.Duration
	haltAt     time.Duration // when a replaced goal's grace ends
	cancel     backoff
	result     backoff
	refusedAt  time.Duration // or Never
	denials    int           // answers that said the server does not know it
	unreceived bool          // its request seems never to have arrived
	overdue    bool          // Overdue has been reported
}

// Halt gives the goal up. One that has not left is dropped; any other is cancelled until it ends.
// Halt only takes note, so it is safe inside a tick.
func (g *Goal) Halt() {
	if g.Replaces != nil {
		g.Replaces.Halt()
	}
	if g.halted || g.phase == ended {
		return
	}
	g.halted, g.haltedAt = true, time.Duration(g.Server.supervisor.node.Now())
	g.cancel.start(g.haltedAt, firstCancelGap)
	if g.phase == queued {
		g.phase = ended
	}
}

// Halted reports whether the goal was given up before it ended.
func (g *Goal) Halted() bool { return g.halted }

// Accepted reports whether a server is working on the goal.
func (g *Goal) Accepted() bool { return g.phase == accepted && !g.status.Ended() }

// Stopping reports whether the goal was halted and has not ended, on a server that is still on the
// network.
func (g *Goal) Stopping() bool { return g.cancelling() && !g.host.gone() }

// cancelling goes on when the server has left, in case it was only cut off.
func (g *Goal) cancelling() bool {
	return g.halted && (g.phase == sent || g.phase == accepted) && !g.status.Ended()
}

// Overdue reports whether the goal is stopping past CancelTimeout, or against its server's refusal.
func (g *Goal) Overdue() bool { return g.overdue && g.Stopping() }

// State is a word or two for displays.
func (g *Goal) State() string {
	switch {
	case g.phase == queued:
		return "queued"
	case g.Overdue():
		return "cancel unconfirmed"
	case g.Stopping():
		return "canceling"
	case g.cancelling():
		return "server gone"
	case g.phase == sent:
		return "sent"
	}
	return g.status.String()
}

// Ending says what became of a goal that is no longer followed, or why one is overdue.
func (g *Goal) Ending() string {
	took := milliseconds(time.Duration(g.Server.supervisor.node.Now()) - g.haltedAt)
	switch {
	case g.cancelling() && g.host.silent:
		return "cancel unconfirmed, as its server is gone or has stopped answering"
	case g.cancelling() && g.refusedAt != ros.Never:
		return "cancel refused by the server"
	case g.cancelling():
		return "cancel unconfirmed after " + took
	case g.halted && g.status == ros.GoalCanceled:
		return "cancel confirmed after " + took
	case g.halted && g.status.Ended():
		return fmt.Sprintf("the goal %s after %s", g.status, took)
	case g.Outcome == Succeeded:
		return "the goal succeeded"
	}
	return g.Reason
}

func (g *Goal) String() string {
	return fmt.Sprintf("goal %s of %s on %s", g.ID, g.Label, g.Server.Name())
}

// holds reports whether new goals must wait for this one. A goal whose server has fallen silent or
// never got it is still cancelled, but must not keep a fallback from running.
func (g *Goal) holds() bool { return g.Stopping() && !g.host.silent && !g.unreceived }

// overdueAt is when a stopping goal starts to fail the leaves that wait for it.
func (g *Goal) overdueAt() time.Duration {
	due := g.haltedAt + g.Server.supervisor.CancelTimeout
	if g.refusedAt != ros.Never {
		due = min(due, g.refusedAt+raceWindow)
	}
	return due
}

func (g *Goal) enter(p phase) { g.phase, g.since = p, time.Duration(g.Server.supervisor.node.Now()) }

// decide tells the leaf how the goal went. The first outcome stands.
func (g *Goal) decide(o Outcome, format string, args ...any) {
	if g.Outcome == Pending {
		g.Outcome, g.Reason = o, fmt.Sprintf(format, args...)
		if !g.halted {
			g.Server.supervisor.outcomes++
		}
	}
}

// fail tells the leaf that the goal has failed, and stops it if it may be live.
func (g *Goal) fail(o Outcome, format string, args ...any) {
	g.decide(o, format, args...)
	if !g.halted {
		g.Cause = g.Reason
	}
	g.Halt()
}

func milliseconds(d time.Duration) string {
	if d < 10*time.Millisecond {
		return fmt.Sprintf("%.1f ms", d.Seconds()*1e3)
	}
	return fmt.Sprintf("%d ms", d.Milliseconds())
}

// backoff schedules the repeats of a request, each gap twice the last.
type backoff struct {
	due, gap time.Duration
}

var idle = backoff{due: ros.Never}

func (b *backoff) start(due, gap time.Duration) { b.due, b.gap = due, gap }

// fire reports whether the request is due, and if so schedules the next.
func (b *backoff) fire(now, longest time.Duration) bool {
	if now < b.due {
		return false
	}
	b.due, b.gap = now+b.gap, min(2*b.gap, longest)
	return true
}
