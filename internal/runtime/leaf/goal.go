package leaf

import (
	"github.com/btexec/btexec/internal/runtime/goals"
	"github.com/btexec/btexec/pkg/bt"
	"github.com/btexec/btexec/pkg/ros"
	"github.com/btexec/btexec/pkg/rosmsg"
)

// A Goal is a Call to an action server. The goals.Supervisor follows and cancels what it sends.
type Goal struct {
	Call
	action *rosmsg.Action
	urgent bool
	// Still says that its goals move nothing, so that no other waits for them to stop.
	Still bool

	connected string // the name that server was opened by
	server    *goals.Server
	goal      *goals.Goal // nil while there is none
	repeat    bool        // the goal that is asked for replaces a parked one
	feedbacks uint64      // how many of the goal's have been taken
}

// NewGoal lets the node that is being built send goals. An urgent one leaves even while a halted
// goal is still stopping.
func NewGoal(b *bt.Builder, action *rosmsg.Action, urgent bool) *Goal {
	g := &Goal{action: action, urgent: urgent}
	g.init(b, (*goalCarrier)(g))
	return g
}

// TakeFeedback returns the newest FeedbackMessage, or nil if none has come since the last call.
func (g *Goal) TakeFeedback() []byte {
	if g.goal == nil || g.state == callAsked {
		return nil
	}
	payload, count := g.goal.Feedback()
	if count == g.feedbacks {
		return nil
	}
	g.feedbacks = count
	return payload
}

// Working reports whether a server is working on the goal that was last asked for.
func (g *Goal) Working() bool { return g.state == callUnderway && g.goal != nil && g.goal.Accepted() }

// goalCarrier is a Goal as a carrier.
type goalCarrier Goal

func (g *goalCarrier) connect(name string) (err error) {
	if g.server == nil || name != g.connected {
		g.connected = name
		g.server, err = g.runtime.server(name, g.action)
	}
	return err
}

func (g *goalCarrier) reachable() bool { return g.server != nil && g.server.Ready() }

func (g *goalCarrier) awaited() error {
	if g.server.Refusal() != nil {
		return nil
	}
	return g.server.WhyNot()
}

func (g *goalCarrier) queue(payload []byte) {
	g.goal = g.runtime.goals.Request(g.server, goals.Request{
		Leaf: g.node, Payload: payload, Urgent: g.urgent, Still: g.Still, Repeat: g.repeat, Replaces: g.goal,
	})
	g.feedbacks, g.repeat = 0, false
}

func (g *goalCarrier) send() bool { return g.runtime.goals.Send(g.goal) }

func (g *goalCarrier) ending() Ending {
	if payload := g.goal.Parked(); payload != nil {
		g.runtime.node.Log().Warn(g.goal.String() + " was accepted but shows no sign of running; replacing it")
		g.Ask(g.name, payload)
		g.repeat = true
		return Ending{}
	}
	outcome, reason, result := g.goal.Outcome()
	return Ending{Outcome: outcome, Reason: reason, Answer: result}
}

func (g *goalCarrier) interrupt(cause goals.Cause) { g.runtime.goals.Interrupt(g.goal, cause) }

func (g *goalCarrier) fate() fate {
	switch outcome, _, _ := g.goal.Outcome(); {
	case outcome == goals.Succeeded:
		return stands
	case g.goal.Undecided():
		return undecided
	}
	return undone
}

func (g *goalCarrier) end(cause goals.Cause) {
	g.runtime.goals.Halt(g.goal, cause)
	g.goal, g.repeat = nil, false
}

func (g *goalCarrier) reserve() bool {
	if !g.runtime.goals.MayLeave(g.goal) {
		return false
	}
	g.runtime.goals.Hold(g.goal)
	return true
}

// progress leaves out an outcome that is not the server's word, since the server may know better.
func (g *goalCarrier) progress() (ros.GoalID, Ending) {
	outcome, reason, result := g.goal.Outcome()
	if outcome == goals.Lost || outcome == goals.Canceled {
		return g.goal.ID(), Ending{}
	}
	return g.goal.ID(), Ending{Outcome: outcome, Reason: reason, Answer: result}
}
