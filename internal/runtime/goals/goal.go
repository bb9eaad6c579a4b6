package goals

import (
	"fmt"
	"time"

	"github.com/btexec/btexec/pkg/bt"
	"github.com/btexec/btexec/pkg/ros"
	"github.com/btexec/btexec/pkg/rosmsg"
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

// A Cause says why a goal is halted. It is a function so that the words can be made after the
// cancel has left.
type Cause func() string

// Because returns a Cause whose words are known.
func Because(words string) Cause { return func() string { return words } }

// A Request describes a goal to send.
type Request struct {
	Leaf    *bt.Node
	Payload []byte // the encoded goal, which the Supervisor keeps
	Urgent  bool   // send it even while a halted goal is still stopping
	Still   bool   // it moves nothing, so nothing waits for it to stop
	Repeat  bool   // it replaces a goal that was Parked

	// Replaces is a live goal that this one takes over from. Its server gets replaceGrace to end
	// it, as a preempting server does, and it is halted after that or with this one.
	Replaces *Goal
}

// A Goal is one goal, from its request until its server reports that it has ended. Only its
// Supervisor changes it.
type Goal struct {
	life // where it is on the wire, and whether it is still wanted

	id      ros.GoalID
	server  *Server
	request Request
	label   string // the leaf's name, or whose goal it is
	sentAt  ros.Monotonic
	cause   Cause
	held    bool // see Supervisor.Hold

	outcome   Outcome
	reason    string // for an outcome other than Succeeded
	result    []byte // the GetResult response, if one came
	feedback  []byte // the newest FeedbackMessage
	feedbacks uint64

	host       *host
	listedBy   ros.GUID // the status writer of its host that has shown it, if any
	listerGone bool     // that writer has left, so its server may have too, though its process answers
	crossed    bool     // it left about when its host ended another
	denials    int      // answers that said the server does not know it

	copies   []*Goal // on other servers of the name; see copies.go
	original *Goal   // that this is a copy of, or nil

	cancels, resultRequests backoff
}

// ID returns the id that the goal has on the wire.
func (g *Goal) ID() ros.GoalID { return g.id }

// Action returns the absolute name of the goal's action.
func (g *Goal) Action() string { return g.server.Name() }

// Names returns the names of the action's services and topics, after remapping.
func (g *Goal) Names() ros.ActionNames { return g.server.client.Names() }

// Type returns the action's type, or nil if no leaf uses the action.
func (g *Goal) Type() *rosmsg.Action { return g.server.action }

// Leaf returns the node that asked for the goal, which may belong to an earlier tree. It is nil for
// a goal that was found on its server.
func (g *Goal) Leaf() *bt.Node { return g.request.Leaf }

// AskedBy is Leaf, but for a second server's copy it returns the leaf of the original.
func (g *Goal) AskedBy() *bt.Node {
	for g.original != nil {
		g = g.original
	}
	return g.request.Leaf
}

// Inherited reports whether another executor of this name sent the goal.
func (g *Goal) Inherited() bool { return g.server.supervisor.inherited(g) }

// Label returns the leaf's name, or says whose goal it is.
func (g *Goal) Label() string { return g.label }

// SentAt returns when the goal left or was found, and 0 while it is queued.
func (g *Goal) SentAt() ros.Monotonic { return g.sentAt }

// Cause says why the goal was halted, and is "" if it was not.
func (g *Goal) Cause() string {
	if g.cause == nil {
		return ""
	}
	return g.cause()
}

// Outcome returns how the goal has ended for its leaf, why if it did not succeed, and the GetResult
// response if one came.
func (g *Goal) Outcome() (outcome Outcome, reason string, result []byte) {
	return g.outcome, g.reason, g.result
}

// Feedback returns the newest FeedbackMessage, and how many have come.
func (g *Goal) Feedback() (payload []byte, count uint64) { return g.feedback, g.feedbacks }

// Halted reports whether the goal was given up before it ended.
func (g *Goal) Halted() bool { return g.halted() }

// HaltedAt returns when that was.
func (g *Goal) HaltedAt() ros.Monotonic { return g.haltedAt }

// Accepted reports whether a server is working on the goal.
func (g *Goal) Accepted() bool { return g.phase == accepted }

// Stopping reports whether the goal was halted and has not ended, on a server that is still on the
// network.
func (g *Goal) Stopping() bool { return g.cancelling() && !g.host.gone() }

// Still reports whether its leaf says that the goal moves nothing.
func (g *Goal) Still() bool { return g.request.Still }

// MayBeLive reports whether a server that is still on the network may be working on the goal.
func (g *Goal) MayBeLive() bool { return (g.phase == sent || g.phase == accepted) && !g.host.gone() }

// Overdue reports whether the goal is stopping past the cancel timeout, or against its server's refusal.
func (g *Goal) Overdue() bool { return g.demand == overdue && g.Stopping() }

// Undecided reports whether a halted goal may still turn out to have succeeded, soon.
func (g *Goal) Undecided() bool {
	return g.outcome == Pending && (g.phase == concluded || g.holdsBack() && g.demand != overdue)
}

// hidden reports whether the goal is no business of the tree's yet: another executor's, or a copy.
func (g *Goal) hidden() bool { return g.demand == foreign || g.demand == copied }

// holdsBack reports whether new goals must wait for this one. A goal whose server has fallen silent
// or never got it is still cancelled, but must not keep a fallback from running.
// Through rcl silence proves less, so there it holds back until its server has left the graph.
func (g *Goal) holdsBack() bool {
	return g.Stopping() && (!g.host.silent() || g.server.supervisor.throughRCL()) && g.phase != denied && !g.request.Still
}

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
	case g.unanswered():
		return "sent"
	}
	return g.status.String()
}

// Ending says what became of a goal that is no longer followed, or why one is overdue.
func (g *Goal) Ending() string {
	took := milliseconds(g.server.supervisor.node.Now().Sub(g.haltedAt))
	switch {
	case g.cancelling() && g.host.silent():
		return "cancel unconfirmed, as its server is gone or has stopped answering"
	case g.cancelling() && g.refusedAt != ros.Never:
		return "cancel refused by the server"
	case g.cancelling():
		return "cancel unconfirmed after " + took
	case g.halted() && g.status == ros.GoalCanceled:
		return "cancel confirmed after " + took
	case g.halted() && g.status.Ended():
		return fmt.Sprintf("the goal %s after %s", g.status, took)
	case g.outcome == Succeeded:
		return "the goal succeeded"
	}
	return g.reason
}

func (g *Goal) String() string { return fmt.Sprintf("goal %s of %s on %s", g.id, g.label, g.Action()) }

func milliseconds(d time.Duration) string {
	if d < 10*time.Millisecond {
		return fmt.Sprintf("%.1f ms", d.Seconds()*1e3)
	}
	return fmt.Sprintf("%d ms", d.Milliseconds())
}
