package ros

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/btexec/btexec/pkg/rosmsg"
)

// Replies are awaited without a deadline. These bound what is remembered for lost ones.
const (
	maxAwaitedGoals   = 1024
	maxAwaitedCancels = 64
)

// ActionHandlers receive what servers say. Any may be nil. Each gets the GUID of the writer it came
// from, whose Prefix identifies the server. Slices are valid only during the call.
type ActionHandlers struct {
	// Goal is the answer to SendGoal, however late.
	Goal func(from GUID, id GoalID, accepted bool)
	// Result is the answer to GetResult. The payload is a GetResult response, with the field `result`.
	Result func(from GUID, id GoalID, status GoalStatus, payload []byte)
	// Cancel is the answer to Cancel, with the goals that began to cancel because of it.
	Cancel func(from GUID, id GoalID, code CancelCode, canceling []GoalID)
	// Feedback gets a FeedbackMessage, with the field `feedback`, for any client's goal.
	Feedback func(from GUID, id GoalID, payload []byte)
	// Status lists all the goals that one server remembers.
	Status func(from GUID, goals []GoalState)
	// Gone says that the writer of a server's status has left the graph.
	Gone func(from GUID)
}

// An ActionClient speaks the action protocol. It keeps no state of goals and never repeats a request.
type ActionClient struct {
	node             *Node
	name             string
	on               ActionHandlers
	goal, result     goalCalls
	cancel           goalCalls
	status, feedback *Subscription

	buf    []byte
	states []GoalState
	ids    []GoalID
}

// NewActionClient creates a client of an action. With a nil type it can only watch and cancel.
func (n *Node) NewActionClient(name string, t *rosmsg.Action, on ActionHandlers) (_ *ActionClient, err error) {
	c := &ActionClient{node: n, on: on}
	if c.name, err = n.ResolveAction(name); err != nil {
		return nil, err
	}
	if err = c.watch(); err == nil && t != nil {
		err = c.SetType(t)
	}
	if err != nil {
		return nil, errors.Join(err, c.Close())
	}
	return c, nil
}

func (c *ActionClient) watch() error {
	cancel, err := c.node.types.Service(cancelType)
	if err != nil {
		return err
	}
	status, err := c.node.types.Message(statusType)
	if err != nil {
		return err
	}
	if err := c.cancel.open(c.node, c.name+cancelSuffix, cancel, maxAwaitedCancels, c.cancelReplied); err != nil {
		return err
	}
	// Deeper than the usual one, so that one server's status cannot push out another's.
	if c.status, err = c.node.Subscribe(c.name+StatusSuffix, status, QoS{Latched: true, Depth: 32}, c.statusReceived); err != nil {
		return err
	}
	if c.on.Gone != nil {
		c.status.Gone = func(from GUID, _ bool) { c.on.Gone(from) }
	}
	return nil
}

// SetType lets the client send goals of a type. Answers to goals of an earlier type are dropped.
func (c *ActionClient) SetType(t *rosmsg.Action) error {
	n := c.node
	err := c.closeTyped()
	if err == nil {
		err = c.goal.open(n, c.name+SendGoalSuffix, t.SendGoal, maxAwaitedGoals, c.goalReplied)
	}
	if err == nil {
		err = c.result.open(n, c.name+getResultSuffix, t.GetResult, maxAwaitedGoals, c.resultReplied)
	}
	if err == nil {
		c.result.everyReply = true
		c.feedback, err = n.Subscribe(c.name+feedbackSuffix, t.FeedbackMessage, DefaultQoS, c.feedbackReceived)
	}
	if err != nil {
		return errors.Join(err, c.closeTyped())
	}
	return nil
}

// Name returns the action's absolute name.
func (c *ActionClient) Name() string { return c.name }

// Servers returns the participants whose cancel service is matched, as Client.Servers does.
func (c *ActionClient) Servers() []Prefix { return c.cancel.Servers() }

// Serves reports whether every endpoint of the client is matched with the given server.
func (c *ActionClient) Serves(server Prefix) bool {
	if !slices.Contains(c.Servers(), server) || !c.status.readers[0].matches(server) {
		return false
	}
	return c.feedback == nil || c.feedback.readers[0].matches(server) &&
		slices.Contains(c.goal.Servers(), server) && slices.Contains(c.result.Servers(), server)
}

// Available reports whether some server is fully matched, none has another vendor or definition, and
// none would get a goal but not its cancel.
func (c *ActionClient) Available() bool {
	deaf := func(reader GUID) bool { return !slices.Contains(c.Servers(), reader.Prefix()) }
	return c.cancel.Available() && slices.ContainsFunc(c.Servers(), c.Serves) &&
		(c.feedback == nil || c.goal.Available() && c.result.Available() && !slices.ContainsFunc(c.goal.requests.matched, deaf))
}

// WhyNot explains why the action is not Available, and returns nil if it is.
func (c *ActionClient) WhyNot() error {
	if c.Available() {
		return nil
	}
	return cmp.Or(c.Mismatch(), fmt.Errorf("no action server for %s", c.name))
}

// Mismatch names a server of another vendor, type or definition, or returns nil.
func (c *ActionClient) Mismatch() error {
	return cmp.Or(c.goal.Mismatch(), c.result.Mismatch(), c.cancel.Mismatch())
}

// SendGoal sends a goal, encoded with the action's Goal type.
func (c *ActionClient) SendGoal(id GoalID, goal []byte) error {
	if len(goal) < rosmsg.HeaderSize {
		return errors.New("the goal has no CDR header")
	}
	c.buf = withID(c.buf, id, goal)
	return c.goal.send(id, c.buf)
}

// GetResult asks for a goal's result. The server answers once the goal has ended, or at once with
// GoalUnknown. Until Forget, every server's answer to every such request is passed on.
func (c *ActionClient) GetResult(id GoalID) error { return c.result.send(id, c.request(id)) }

// CanCancel reports whether a server would get a cancel request, and none would misread it.
func (c *ActionClient) CanCancel() bool { return c.cancel.Available() }

// Cancel asks the server to cancel one goal.
func (c *ActionClient) Cancel(id GoalID) error {
	if id == (GoalID{}) {
		return errors.New("the zero goal id would cancel every client's goals")
	}
	c.buf = append(c.request(id), 0, 0, 0, 0, 0, 0, 0, 0) // no stamp
	return c.cancel.send(id, c.buf)
}

// Acknowledged reports whether every matched server has received every cancel request.
func (c *ActionClient) Acknowledged() bool { return c.cancel.Acknowledged() }

// Forget drops the answers that are still awaited for a goal.
func (c *ActionClient) Forget(id GoalID) {
	c.goal.forget(id)
	c.result.forget(id)
	c.cancel.forget(id)
}

// Close removes the client. It cancels nothing.
func (c *ActionClient) Close() error {
	return errors.Join(c.closeTyped(), c.cancel.Close(), c.status.Close())
}

func (c *ActionClient) closeTyped() error {
	err := errors.Join(c.goal.Close(), c.result.Close(), c.feedback.Close())
	c.goal, c.result, c.feedback = goalCalls{}, goalCalls{}, nil
	return err
}

func (c *ActionClient) request(id GoalID) []byte {
	w := rosmsg.NewWriter(c.buf[:0])
	w.Bytes(id[:])
	c.buf = w.Payload()
	return c.buf
}

// whole logs a message that was too short for its layout.
func (c *ActionClient) whole(r *rosmsg.Reader, suffix string) bool {
	if r.Err() != nil {
		c.node.warn(fmt.Errorf("%s%s: %w", c.name, suffix, r.Err()))
	}
	return r.Err() == nil
}

func (c *ActionClient) goalReplied(id GoalID, reply Reply) {
	r := rosmsg.NewReader(reply.Payload)
	if accepted := r.Uint(1) != 0; c.whole(&r, SendGoalSuffix) && c.on.Goal != nil {
		c.on.Goal(reply.From, id, accepted)
	}
}

func (c *ActionClient) resultReplied(id GoalID, reply Reply) {
	r := rosmsg.NewReader(reply.Payload)
	if status := GoalStatus(r.Uint(1)); c.whole(&r, getResultSuffix) && c.on.Result != nil {
		c.on.Result(reply.From, id, status, reply.Payload)
	}
}

func (c *ActionClient) cancelReplied(id GoalID, reply Reply) {
	r := rosmsg.NewReader(reply.Payload)
	code := CancelCode(r.Uint(1))
	c.ids = c.ids[:0]
	for range r.Count(goalInfoSize) {
		c.ids = append(c.ids, readID(&r))
		readStamp(&r)
	}
	if c.whole(&r, cancelSuffix) && c.on.Cancel != nil {
		c.on.Cancel(reply.From, id, code, c.ids)
	}
}

func (c *ActionClient) feedbackReceived(payload []byte, from GUID) {
	r := rosmsg.NewReader(payload)
	if id := readID(&r); c.whole(&r, feedbackSuffix) && c.on.Feedback != nil {
		c.on.Feedback(from, id, payload)
	}
}

func (c *ActionClient) statusReceived(payload []byte, from GUID) {
	r := rosmsg.NewReader(payload)
	c.states = c.states[:0]
	for range r.Count(goalInfoSize + 1) {
		c.states = append(c.states, GoalState{ID: readID(&r), Accepted: readStamp(&r), Status: GoalStatus(r.Uint(1))})
	}
	if c.whole(&r, StatusSuffix) && c.on.Status != nil {
		c.on.Status(from, c.states)
	}
}
