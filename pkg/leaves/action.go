package leaves

import (
	"fmt"
	"slices"

	"github.com/btexec/btexec/internal/runtime/goals"
	"github.com/btexec/btexec/pkg/rosmsg"
	"github.com/btexec/btexec/pkg/script"
)

// An actionCall carries a request as a goal. The goals.Supervisor does the following and cancelling.
type actionCall struct {
	*use
	request   *request
	name      string
	server    *goals.Server
	goal      *goals.Goal
	feedbacks uint64         // how many of the goal's have been read
	asked     []script.Value // the ports when the goal was made, under replace_goal
}

func (a *actionCall) connect(name string) (err error) {
	if a.server == nil || name != a.name {
		a.name = name
		a.server, err = a.binding.server(name, a.action)
	}
	return err
}

// server opens an action. A tree gets one type for each name, or a queued goal could leave as another.
func (b *Binding) server(name string, action *rosmsg.Action) (*goals.Server, error) {
	resolved, err := b.node.ResolveAction(name)
	if err != nil {
		return nil, err
	}
	if first := b.actions[resolved]; first != nil && first.Goal != action.Goal {
		return nil, fmt.Errorf("the tree uses %s both as %s and as %s", resolved, first.Name, action.Name)
	}
	server, err := b.goals.Server(name, action)
	if err != nil {
		return nil, err
	}
	b.actions[resolved] = action
	return server, nil
}

func (a *actionCall) reachable() bool { return a.server != nil && a.server.Ready() }

func (a *actionCall) whyNot() error { return a.server.WhyNot() }

func (a *actionCall) refusal() error { return a.server.Refusal() }

func (a *actionCall) begin(payload []byte) {
	a.goal = a.binding.goals.Request(a.server, goals.Request{
		Leaf: a.node.ID(), Label: a.node.Name(), Payload: payload, Urgent: a.urgent, Replaces: a.goal,
	})
	a.feedbacks, a.asked = 0, a.asked[:0]
	for i := range a.inputs {
		a.asked = append(a.asked, a.inputs[i].raw)
	}
}

func (a *actionCall) poll() (goals.Outcome, string, []byte) {
	g := a.goal
	if g == nil || a.request.payload != nil {
		return goals.Pending, "", nil
	}
	// Feedback that cannot be read says nothing about the goal, so it is passed over.
	if g.Feedbacks != a.feedbacks && a.received[1].take(g.Feedback) == nil {
		a.must(a.write(a.request.progressed))
	}
	a.feedbacks = g.Feedbacks
	if a.replaceIf != nil && g.Outcome == goals.Pending && g.Accepted() && a.outdated() {
		replace, err := a.test(a.replaceIf)
		if a.must(err); replace {
			a.request.send()
		}
	}
	return g.Outcome, g.Reason, g.Result
}

// outdated reports whether a port that the goal or its name reads has changed since it was made.
func (a *actionCall) outdated() bool {
	for i := range a.inputs {
		in := &a.inputs[i]
		if in.raw.Equal(a.asked[i]) {
			a.asked[i] = in.raw // so that the next comparison is by identity
			continue
		}
		if slices.ContainsFunc(a.expressions, func(e *expression) bool {
			return e.shapes && slices.Contains(a.bound[e.index].inputs, in)
		}) {
			return true
		}
	}
	return false
}

func (a *actionCall) end(cause string) {
	if a.goal == nil {
		return
	}
	if !a.goal.Halted() {
		a.goal.Cause = cause
	}
	a.goal.Halt()
	a.goal = nil
}
