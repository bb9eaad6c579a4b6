package btros

import (
	"cmp"
	"errors"
	"fmt"

	"github.com/btexec/btexec/internal/runtime/goals"
	"github.com/btexec/btexec/internal/runtime/leaf"
	"github.com/btexec/btexec/pkg/bt"
	"github.com/btexec/btexec/pkg/ros"
	"github.com/btexec/btexec/pkg/rosmsg"
)

// An Action is a leaf that sends a goal and is Running until the goal ends. A halt or a pause
// cancels the goal. Use struct{} for a message that you need nothing of. Any function may be nil.
type Action[Goal, Result, Feedback any] struct {
	Name string // such as navigate_to_pose
	Type string // such as nav2_msgs/action/NavigateToPose

	// Goal is called when the leaf starts. An error fails the leaf, and is its reason.
	Goal func() (Goal, error)
	// Feedback gets the newest feedback, at most once a tick.
	Feedback func(Feedback)
	// Result is called if the goal succeeds. An error fails the leaf all the same.
	Result func(Result) error

	// Urgent sends the goal even while a halted one is still stopping: for a brake.
	Urgent bool
}

// Build returns the leaf's Behavior.
func (a Action[Goal, Result, Feedback]) Build(b *bt.Builder) (bt.Behavior, error) {
	t, err := rosmsg.Default().Action(a.Type)
	if err != nil {
		return nil, err
	}
	if err := cmp.Or(ros.CheckName(a.Name), fits[Goal](t.Goal), fits[Result](t.Result), fits[Feedback](t.Feedback)); err != nil {
		return nil, err
	}
	goal := leaf.NewGoal(b, t, a.Urgent)
	c := &caller{
		call: &goal.Call, name: a.Name, ask: asker(&goal.Call, a.Name, t.Goal, a.Goal),
		conclude: func(ending leaf.Ending) error { return a.conclude(t, ending) },
	}
	if a.Feedback != nil {
		var message struct{ Feedback Feedback }
		c.progress = func() {
			// Feedback that cannot be read says nothing about the goal, so it is passed over.
			payload := goal.TakeFeedback()
			if payload != nil && t.FeedbackMessage.Unmarshal(payload, &message) == nil {
				a.Feedback(message.Feedback)
			}
		}
	}
	return c.attach(b), nil
}

func (a Action[Goal, Result, Feedback]) conclude(t *rosmsg.Action, ending leaf.Ending) error {
	switch {
	case ending.Outcome != goals.Succeeded:
		return errors.New(ending.Reason + leaf.ServersWords(t.GetResult.Response, true, ending.Answer))
	case a.Result == nil:
		return nil
	case ending.Answer == nil:
		return errNoResult
	}
	var response struct{ Result Result }
	if err := t.GetResult.Response.Unmarshal(ending.Answer, &response); err != nil {
		return fmt.Errorf("its result is not a %s as defined here: %w", t.Result.Name, err)
	}
	return a.Result(response.Result)
}

// asker returns a function that makes a goal or request and asks for it. With no compose, every
// field has its default.
func asker[M any](call *leaf.Call, name string, t *rosmsg.Type, compose func() (M, error)) func(*bt.Node) error {
	return func(n *bt.Node) error {
		if compose == nil {
			call.Ask(name, encode(n, t, struct{}{}, 0))
			return nil
		}
		message, err := compose()
		if err == nil {
			call.Ask(name, encode(n, t, message, 0))
		}
		return err
	}
}
