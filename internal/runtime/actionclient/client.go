// Package actionclient speaks the client's side of the action protocol, and nothing more: it keeps
// no state of goals and never repeats a request. Package goals builds the promises on it.
package actionclient

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/btexec/btexec/internal/runtime/roswire"
	"github.com/btexec/btexec/pkg/ros"
	"github.com/btexec/btexec/pkg/rosmsg"
)

// Replies are awaited without a deadline. These bound what is remembered for lost ones.
const (
	maxAwaitedGoals   = 1024
	maxAwaitedCancels = 64
)

// goalInfoSize is the encoded size of an id and a stamp.
const goalInfoSize = 24

// statusQoS is deeper than the usual one, so that one server's status cannot push out another's.
var statusQoS = ros.QoS{Latched: true, Depth: 32}

// A GoalState is one entry of a server's status topic.
type GoalState struct {
	ID       ros.GoalID
	Accepted ros.Stamp
	Status   ros.GoalStatus
}

// Handlers receive what servers say. Any may be nil. Each gets the GUID of the writer it came
// from, whose Prefix identifies the server. Slices are valid only during the call.
type Handlers struct {
	// Goal is the answer to SendGoal, however late.
	Goal func(from ros.GUID, id ros.GoalID, accepted bool)
	// Result is the answer to GetResult. The payload is a GetResult response, with the field `result`.
	Result func(from ros.GUID, id ros.GoalID, status ros.GoalStatus, payload []byte)
	// Cancel is the answer to Cancel, with the goals that began to cancel because of it.
	Cancel func(from ros.GUID, id ros.GoalID, code roswire.CancelCode, canceling []ros.GoalID)
	// Feedback gets a FeedbackMessage, with the field `feedback`, for any client's goal.
	Feedback func(from ros.GUID, id ros.GoalID, payload []byte)
	// Status lists all the goals that one server remembers.
	Status func(from ros.GUID, goals []GoalState)
	// Gone says that the writer of a server's status has left the graph.
	Gone func(from ros.GUID)
	// Present is a server's answer to RollCall.
	Present func(from ros.GUID)
}

// A Client is the three service clients and two subscriptions of one action.
type Client struct {
	node                    *ros.Node
	names                   ros.ActionNames
	on                      Handlers
	goal, result            goalCalls
	cancel                  goalCalls
	status, feedback        *ros.Subscription
	rollCall, graphRollCall *ros.Subscription // nil unless one is going on

	warnedOfStray bool // that a server which is still there misreads cancels

	buf    []byte
	states []GoalState
	ids    []ros.GoalID
}

// New creates a client of an action, whose name it remaps. With a nil type it can only watch and cancel.
func New(node *ros.Node, name string, t *rosmsg.Action, on Handlers) (*Client, error) {
	names, err := node.ActionNames(name)
	if err != nil {
		return nil, err
	}
	return open(node, names, t, on)
}

// Watch creates a client with no type for a name from OnGraph, which is not remapped.
func Watch(node *ros.Node, name string, on Handlers) (*Client, error) {
	return open(node, ros.ActionNames{
		Action:    name,
		SendGoal:  name + roswire.SendGoalSuffix,
		GetResult: name + roswire.GetResultSuffix,
		Cancel:    name + roswire.CancelSuffix,
		Feedback:  name + roswire.FeedbackSuffix,
		Status:    name + roswire.StatusSuffix,
	}, nil, on)
}

// WatchNames creates a client with no type for the Names of another client.
func WatchNames(node *ros.Node, names ros.ActionNames, on Handlers) (*Client, error) {
	return open(node, names, nil, on)
}

func open(node *ros.Node, names ros.ActionNames, t *rosmsg.Action, on Handlers) (*Client, error) {
	c := &Client{node: node, names: names, on: on}
	c.cancel.options.DespiteMismatch = true
	err := c.watch()
	if err == nil && t != nil {
		err = c.SetType(t)
	}
	if err != nil {
		return nil, errors.Join(err, c.Close())
	}
	return c, nil
}

func (c *Client) watch() error {
	cancel, err := c.node.Types().Service(roswire.CancelType)
	if err != nil {
		return err
	}
	status, err := c.node.Types().Message(roswire.StatusType)
	if err != nil {
		return err
	}
	if err := c.cancel.open(c.node, c.names.Cancel, cancel, maxAwaitedCancels, c.cancelReplied); err != nil {
		return err
	}
	if c.status, err = c.node.SubscribeAt(c.names.Status, status, statusQoS, c.statusReceived); err != nil {
		return err
	}
	if c.on.Gone != nil {
		c.status.Gone = func(from ros.GUID, _ bool) { c.on.Gone(from) }
	}
	return nil
}

// SetType lets the client send goals of a type. Answers to goals of an earlier type are dropped.
func (c *Client) SetType(t *rosmsg.Action) error {
	n := c.node
	err := c.closeTyped()
	if err == nil {
		err = c.goal.open(n, c.names.SendGoal, t.SendGoal, maxAwaitedGoals, c.goalReplied)
	}
	if err == nil {
		err = c.result.open(n, c.names.GetResult, t.GetResult, maxAwaitedGoals, c.resultReplied)
	}
	if err == nil {
		c.feedback, err = n.SubscribeAt(c.names.Feedback, t.FeedbackMessage, ros.DefaultQoS, c.feedbackReceived)
	}
	if err != nil {
		return errors.Join(err, c.closeTyped())
	}
	return nil
}

// Name returns the action's name on the graph, as Node.ResolveAction gives it.
func (c *Client) Name() string { return c.names.Action }

// Names returns where the client's endpoints are, after remapping.
func (c *Client) Names() ros.ActionNames { return c.names }

// StatusTopic returns the absolute name of the action's status topic.
func (c *Client) StatusTopic() string { return c.names.Status }

// Servers returns the participants whose cancel service is matched, as ros.Client.Servers does.
func (c *Client) Servers() []ros.Prefix { return c.cancel.Servers() }

// Serves reports whether every endpoint of the client is matched with the given server.
func (c *Client) Serves(server ros.Prefix) bool {
	if !slices.Contains(c.Servers(), server) || !c.status.Hears(server) {
		return false
	}
	return c.feedback == nil || c.feedback.Hears(server) &&
		slices.Contains(c.goal.Servers(), server) && slices.Contains(c.result.Servers(), server)
}

// Available reports whether some server is fully matched, none has another vendor or definition, and
// none would get a goal but not its cancel.
func (c *Client) Available() bool {
	deaf := func(reader ros.GUID) bool { return !slices.Contains(c.Servers(), reader.Prefix()) }
	return c.cancel.Available() && slices.ContainsFunc(c.Servers(), c.Serves) &&
		(c.feedback == nil || c.goal.Available() && c.result.Available() && !slices.ContainsFunc(c.goal.Receivers(), deaf))
}

// WhyNot explains why the action is not Available, and returns nil if it is.
func (c *Client) WhyNot() error {
	if c.Available() {
		return nil
	}
	return cmp.Or(c.Mismatch(), fmt.Errorf("no action server for %s", c.names.Action))
}

// Mismatch names a server of another vendor, type or definition, or returns nil.
func (c *Client) Mismatch() error {
	return cmp.Or(c.goal.Mismatch(), c.result.Mismatch(), c.cancel.Mismatch())
}

// SendGoal sends a goal, encoded with the action's Goal type.
func (c *Client) SendGoal(id ros.GoalID, goal []byte) error {
	if len(goal) < rosmsg.HeaderSize {
		return errors.New("the goal has no CDR header")
	}
	c.buf = roswire.WithID(c.buf, id, goal)
	return c.goal.send(id, c.buf)
}

// GetResult asks for a goal's result. The server answers once the goal has ended, or at once with
// GoalUnknown.
func (c *Client) GetResult(id ros.GoalID) error { return c.result.send(id, c.request(id)) }

// CanCancel reports whether some server would get a cancel request and read it rightly.
func (c *Client) CanCancel() bool { return c.cancel.Understood() }

// CanProbe reports whether a server would get a probe, and none would misread it.
func (c *Client) CanProbe() bool { return c.cancel.Available() }

// Cancel asks the server to cancel one goal. The request leaves even if a server of another
// middleware will read it as one to cancel all its goals: stopping too much is the lesser harm.
func (c *Client) Cancel(id ros.GoalID) error {
	stray := c.cancel.Mismatch()
	if stray != nil && !c.warnedOfStray {
		c.node.Log().Warn(fmt.Sprintf("sending a cancel to %s although a server may read it as \"cancel every goal\": %v", c.Name(), stray))
	}
	c.warnedOfStray = stray != nil
	return c.sendCancel(id)
}

// Probe asks the server to cancel an id that no goal has, so that it answers or its middleware
// acknowledges. Unless CanProbe, it sends nothing.
func (c *Client) Probe(id ros.GoalID) error {
	if !c.CanProbe() {
		return nil
	}
	return c.sendCancel(id)
}

func (c *Client) sendCancel(id ros.GoalID) error {
	if id == (ros.GoalID{}) {
		return errors.New("the zero goal id would cancel every client's goals")
	}
	c.buf = append(c.request(id), 0, 0, 0, 0, 0, 0, 0, 0) // no stamp
	return c.cancel.send(id, c.buf)
}

// Acknowledged reports whether every matched server has received every cancel request.
func (c *Client) Acknowledged() bool { return c.cancel.Acknowledged() }

// RollCall subscribes to the status topic once more. That topic is latched, so the middleware of
// each live server that has ever had a goal answers, even while its callbacks are busy. For a
// server that may never have had one, wholeGraph also calls on every process, which costs more.
func (c *Client) RollCall(wholeGraph bool) error {
	status, err := c.node.Types().Message(roswire.StatusType)
	if err != nil {
		return err
	}
	closed := c.EndRollCall()
	// The message itself may be older than one that the first subscription has had.
	c.rollCall, err = c.node.SubscribeAt(c.names.Status, status, statusQoS, func(_ []byte, from ros.GUID) { c.on.Present(from) })
	if err == nil && wholeGraph {
		c.graphRollCall, err = c.node.RollCall(func(from ros.GUID) {
			if slices.Contains(c.Servers(), from.Prefix()) {
				c.on.Present(from)
			}
		})
	}
	return errors.Join(closed, err)
}

// EndRollCall closes the subscriptions of RollCall, if there are any.
func (c *Client) EndRollCall() error {
	err := errors.Join(c.rollCall.Close(), c.graphRollCall.Close())
	c.rollCall, c.graphRollCall = nil, nil
	return err
}

// Forget drops the answers that are still awaited for a goal. Until then, every server's answer to
// every request is passed on.
func (c *Client) Forget(id ros.GoalID) {
	c.goal.forget(id)
	c.result.forget(id)
	c.ForgetCancels(id)
}

// ForgetCancels is Forget for the answers to Cancel alone.
func (c *Client) ForgetCancels(id ros.GoalID) { c.cancel.forget(id) }

// Close removes the client. It cancels nothing.
func (c *Client) Close() error {
	return errors.Join(c.closeTyped(), c.cancel.Close(), c.status.Close(), c.EndRollCall())
}

func (c *Client) closeTyped() error {
	err := errors.Join(c.goal.Close(), c.result.Close(), c.feedback.Close())
	c.goal, c.result, c.feedback = goalCalls{}, goalCalls{}, nil
	return err
}

func (c *Client) request(id ros.GoalID) []byte {
	w := rosmsg.NewWriter(c.buf[:0])
	w.Bytes(id[:])
	c.buf = w.Payload()
	return c.buf
}

// whole logs a message that was too short for its layout.
func (c *Client) whole(r *rosmsg.Reader, suffix string) bool {
	if r.Err() != nil {
		c.node.Warn(fmt.Errorf("%s%s: %w", c.names.Action, suffix, r.Err()))
	}
	return r.Err() == nil
}

func (c *Client) goalReplied(id ros.GoalID, reply ros.Reply) {
	r := rosmsg.NewReader(reply.Payload)
	if accepted := r.Uint(1) != 0; c.whole(&r, roswire.SendGoalSuffix) && c.on.Goal != nil {
		c.on.Goal(reply.From, id, accepted)
	}
}

func (c *Client) resultReplied(id ros.GoalID, reply ros.Reply) {
	r := rosmsg.NewReader(reply.Payload)
	if status := ros.GoalStatus(r.Uint(1)); c.whole(&r, roswire.GetResultSuffix) && c.on.Result != nil {
		c.on.Result(reply.From, id, status, reply.Payload)
	}
}

func (c *Client) cancelReplied(id ros.GoalID, reply ros.Reply) {
	r := rosmsg.NewReader(reply.Payload)
	code := roswire.CancelCode(r.Uint(1))
	c.ids = c.ids[:0]
	for range r.Count(goalInfoSize) {
		c.ids = append(c.ids, roswire.ReadID(&r))
		roswire.ReadStamp(&r)
	}
	if c.whole(&r, roswire.CancelSuffix) && c.on.Cancel != nil {
		c.on.Cancel(reply.From, id, code, c.ids)
	}
}

func (c *Client) feedbackReceived(payload []byte, from ros.GUID) {
	r := rosmsg.NewReader(payload)
	if id := roswire.ReadID(&r); c.whole(&r, roswire.FeedbackSuffix) && c.on.Feedback != nil {
		c.on.Feedback(from, id, payload)
	}
}

func (c *Client) statusReceived(payload []byte, from ros.GUID) {
	r := rosmsg.NewReader(payload)
	c.states = c.states[:0]
	for range r.Count(goalInfoSize + 1) {
		c.states = append(c.states, GoalState{ID: roswire.ReadID(&r), Accepted: roswire.ReadStamp(&r), Status: ros.GoalStatus(r.Uint(1))})
	}
	if c.whole(&r, roswire.StatusSuffix) && c.on.Status != nil {
		c.on.Status(from, c.states)
	}
}
