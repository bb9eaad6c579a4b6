package ros

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/btexec/btexec/internal/runtime/roswire"
	"github.com/btexec/btexec/pkg/rosmsg"
)

// A ServerStep is a moment of the action protocol at which ServerHandlers.Intercept is asked.
type ServerStep uint8

// The steps that can be delayed or dropped.
const (
	StepGoalReply   ServerStep = iota // sending the acceptance or rejection
	StepDuplicate                     // rejecting a goal whose id is in use
	StepCancel                        // acting on a cancel request and answering it
	StepResultReply                   // sending the result of a goal that has ended
)

// ServerHandlers decide what an ActionServer does. Only Goal is required.
type ServerHandlers struct {
	// Goal gets each new goal, and must Accept or Reject it, now or later.
	Goal func(*ServerGoal)
	// Cancel says whether a goal may be cancelled. Without it, every goal may.
	Cancel func(*ServerGoal) bool
	// Canceling tells that a goal now has that status. The server must End it, now or later.
	Canceling func(*ServerGoal)

	// KeepResults is how long an ended goal is remembered. The default is 10 s.
	KeepResults time.Duration
	// RefuseLikeRclpy answers a refused cancel with CancelAccepted and no goals.
	RefuseLikeRclpy bool
	// Intercept lets a test delay a step by calling proceed later, or drop it by never doing so.
	Intercept func(step ServerStep, id GoalID, proceed func())
}

// An ActionServer keeps the state of goals and answers clients as rcl_action does.
type ActionServer struct {
	node                 *Node
	name                 string
	typ                  *rosmsg.Action
	on                   ServerHandlers
	goal, result, cancel *Service
	status, feedback     *Publisher
	goals                []*ServerGoal // by age, from their arrival until they expire
	buf                  []byte
}

// NewActionServer offers an action.
func (n *Node) NewActionServer(name string, t *rosmsg.Action, on ServerHandlers) (*ActionServer, error) {
	on.KeepResults = cmp.Or(on.KeepResults, 10*time.Second)
	s := &ActionServer{node: n, typ: t, on: on}
	names, err := n.ActionNames(name)
	if err != nil {
		return nil, err
	}
	s.name = names.Action
	if err := s.open(names); err != nil {
		return nil, errors.Join(err, s.Close())
	}
	return s, nil
}

func (s *ActionServer) open(names ActionNames) error {
	n := s.node
	cancel, err := n.types.Service(roswire.CancelType)
	if err != nil {
		return err
	}
	status, err := n.types.Message(roswire.StatusType)
	if err != nil {
		return err
	}
	if s.status, err = n.newPublisher(names.Status, status, LatchedQoS); err != nil {
		return err
	}
	if s.feedback, err = n.newPublisher(names.Feedback, s.typ.FeedbackMessage, DefaultQoS); err != nil {
		return err
	}
	if s.cancel, err = n.newService(names.Cancel, cancel, s.cancelRequested); err != nil {
		return err
	}
	if s.result, err = n.newService(names.GetResult, s.typ.GetResult, s.resultRequested); err != nil {
		return err
	}
	if s.goal, err = n.newService(names.SendGoal, s.typ.SendGoal, s.goalRequested); err != nil {
		return err
	}
	s.goal.answersMismatched = true
	return nil
}

// Name returns the action's absolute name.
func (s *ActionServer) Name() string { return s.name }

// Acknowledged reports whether clients have received every result and status.
func (s *ActionServer) Acknowledged() bool { return s.result.Acknowledged() && s.status.Acknowledged() }

// Close withdraws the server. Its clients hear no more of their goals.
func (s *ActionServer) Close() error {
	return errors.Join(s.goal.Close(), s.result.Close(), s.cancel.Close(), s.status.Close(), s.feedback.Close())
}

func (s *ActionServer) step(step ServerStep, id GoalID, proceed func()) {
	if s.on.Intercept == nil {
		proceed()
		return
	}
	s.on.Intercept(step, id, proceed)
}

// report logs an error, unless it only says that the server was closed under a goal.
func (s *ActionServer) report(err error) {
	if err != nil && !errors.Is(err, ErrClosed) {
		s.node.Warn(fmt.Errorf("%s: %w", s.name, err))
	}
}

func (s *ActionServer) find(id GoalID) *ServerGoal {
	for _, g := range s.goals {
		if g.ID == id {
			return g
		}
	}
	return nil
}

func (s *ActionServer) goalRequested(payload []byte, from Request) {
	r := rosmsg.NewReader(payload)
	g := &ServerGoal{ID: roswire.ReadID(&r), Client: from.Client, server: s, request: from}
	request, err := s.typ.SendGoal.Request.Decode(payload)
	err = cmp.Or(s.goal.mismatch(from.Client), s.result.mismatch(from.Client), err)
	switch {
	case err != nil:
		s.report(fmt.Errorf("rejected a goal: %w", err))
		g.answer(StepGoalReply, 0)
	case s.find(g.ID) != nil:
		g.answer(StepDuplicate, 0)
	default:
		g.Goal = request.Get("goal")
		g.Payload = roswire.WithoutID(nil, payload)
		s.goals = append(s.goals, g)
		s.on.Goal(g)
	}
}

func (s *ActionServer) resultRequested(payload []byte, from Request) {
	r := rosmsg.NewReader(payload)
	switch g := s.find(roswire.ReadID(&r)); {
	case r.Err() != nil:
		s.report(r.Err())
	case g == nil || g.status == GoalUnknown:
		s.report(from.Reply(nil))
	default:
		g.waiting = append(g.waiting, from)
		g.sendResults()
		if g.Active() {
			// rclpy drops a status that overtakes the acceptance, and without one Ctrl-C in
			// `ros2 action send_goal` cancels nothing. A client that asks has the acceptance.
			s.publishStatus()
		}
	}
}

func (s *ActionServer) cancelRequested(payload []byte, from Request) {
	r := rosmsg.NewReader(payload)
	id, before := GoalID(roswire.ReadID(&r)), Stamp(roswire.ReadStamp(&r))
	switch {
	case r.Err() != nil:
		s.report(r.Err())
	case s.on.Intercept == nil:
		s.answerCancel(id, before, from)
	default:
		s.on.Intercept(StepCancel, id, func() { s.answerCancel(id, before, from) })
	}
}

// cancelCandidates returns the goal with the id and those accepted by the stamp, or with neither, all.
func (s *ActionServer) cancelCandidates(id GoalID, before Stamp) ([]*ServerGoal, CancelCode) {
	byID, byTime := id != GoalID{}, before != Stamp{}
	var goals []*ServerGoal
	for _, g := range s.goals {
		if g.status == GoalExecuting && (g.ID == id || !byID && !byTime || byTime && g.stamp.Time() <= before.Time()) {
			goals = append(goals, g)
		}
	}
	if len(goals) > 0 || !byID || byTime {
		return goals, CancelAccepted
	}
	if g := s.find(id); g != nil && g.status != GoalUnknown {
		return nil, CancelTerminated
	}
	return nil, CancelUnknownGoal
}

func (s *ActionServer) answerCancel(id GoalID, before Stamp, from Request) {
	goals, code := s.cancelCandidates(id, before)
	if len(goals) > 0 && s.on.Cancel != nil {
		goals = slices.DeleteFunc(goals, func(g *ServerGoal) bool { return !s.on.Cancel(g) || g.status != GoalExecuting })
		if len(goals) == 0 && !s.on.RefuseLikeRclpy {
			code = CancelRejected
		}
	}
	w := rosmsg.NewWriter(s.buf[:0])
	w.Uint(1, uint64(code))
	w.Uint(4, uint64(len(goals)))
	for _, g := range goals {
		g.status = GoalCanceling
		g.writeInfo(&w)
	}
	s.buf = w.Payload()
	s.report(from.Write(s.buf))
	if len(goals) > 0 {
		s.publishStatus()
	}
	for _, g := range goals {
		if s.on.Canceling != nil && g.status == GoalCanceling {
			s.on.Canceling(g)
		}
	}
}

func (s *ActionServer) publishStatus() {
	count := 0
	for _, g := range s.goals {
		if g.status != GoalUnknown {
			count++
		}
	}
	w := rosmsg.NewWriter(s.buf[:0])
	w.Uint(4, uint64(count))
	for _, g := range s.goals {
		if g.status != GoalUnknown {
			g.writeInfo(&w)
			w.Uint(1, uint64(g.status))
		}
	}
	s.buf = w.Payload()
	s.report(s.status.Write(s.buf))
}
