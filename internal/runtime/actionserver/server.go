// Package actionserver is the server's side of the action protocol.
package actionserver

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/btexec/btexec/internal/runtime/roswire"
	"github.com/btexec/btexec/pkg/ros"
	"github.com/btexec/btexec/pkg/rosmsg"
)

// A Step is a moment of the action protocol at which Handlers.Intercept is asked.
type Step uint8

// The steps that can be delayed or dropped.
const (
	StepGoalReply   Step = iota // sending the acceptance or rejection
	StepDuplicate               // rejecting a goal whose id is in use
	StepCancel                  // acting on a cancel request and answering it
	StepResultReply             // sending the result of a goal that has ended
)

// Handlers decide what a Server does. Only Goal is required.
type Handlers struct {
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
	Intercept func(step Step, id ros.GoalID, proceed func())
}

// A Server keeps the state of goals and answers clients as rcl_action does.
type Server struct {
	node                 *ros.Node
	name                 string
	typ                  *rosmsg.Action
	on                   Handlers
	goal, result, cancel *ros.Service
	status, feedback     *ros.Publisher
	goals                []*ServerGoal // by age, from their arrival until they expire
	buf, body            []byte
}

// New offers an action.
func New(n *ros.Node, name string, t *rosmsg.Action, on Handlers) (*Server, error) {
	on.KeepResults = cmp.Or(on.KeepResults, 10*time.Second)
	s := &Server{node: n, typ: t, on: on}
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

func (s *Server) open(names ros.ActionNames) error {
	n := s.node
	cancel, err := n.Types().Service(roswire.CancelType)
	if err != nil {
		return err
	}
	status, err := n.Types().Message(roswire.StatusType)
	if err != nil {
		return err
	}
	if s.status, err = n.NewPublisherAt(names.Status, status, ros.LatchedQoS); err != nil {
		return err
	}
	if s.feedback, err = n.NewPublisherAt(names.Feedback, s.typ.FeedbackMessage, ros.DefaultQoS); err != nil {
		return err
	}
	if s.cancel, err = n.NewServiceAt(names.Cancel, cancel, s.cancelRequested); err != nil {
		return err
	}
	if s.result, err = n.NewServiceAt(names.GetResult, s.typ.GetResult, s.resultRequested); err != nil {
		return err
	}
	if s.goal, err = n.NewServiceAt(names.SendGoal, s.typ.SendGoal, s.goalRequested); err != nil {
		return err
	}
	s.goal.Refuse = s.goalRequested // which rejects the goal
	return nil
}

// Name returns the action's absolute name.
func (s *Server) Name() string { return s.name }

// Acknowledged reports whether clients have received every result and status.
func (s *Server) Acknowledged() bool { return s.result.Acknowledged() && s.status.Acknowledged() }

// Close withdraws the server. Its clients hear no more of their goals.
func (s *Server) Close() error {
	return errors.Join(s.goal.Close(), s.result.Close(), s.cancel.Close(), s.status.Close(), s.feedback.Close())
}

func (s *Server) step(step Step, id ros.GoalID, proceed func()) {
	if s.on.Intercept == nil {
		proceed()
		return
	}
	s.on.Intercept(step, id, proceed)
}

// report logs an error, unless it only says that the server was closed under a goal.
func (s *Server) report(err error) {
	if err != nil && !errors.Is(err, ros.ErrClosed) {
		s.node.Warn(fmt.Errorf("%s: %w", s.name, err))
	}
}

func (s *Server) find(id ros.GoalID) *ServerGoal {
	for _, g := range s.goals {
		if g.ID == id {
			return g
		}
	}
	return nil
}

func (s *Server) goalRequested(payload []byte, from ros.Request) {
	r := rosmsg.NewReader(payload)
	g := &ServerGoal{ID: roswire.ReadID(&r), Client: from.Client, server: s, request: from}
	request, err := s.typ.SendGoal.Request.Decode(payload)
	err = cmp.Or(s.goal.Mismatch(from.Client), s.result.Mismatch(from.Client), err)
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

func (s *Server) resultRequested(payload []byte, from ros.Request) {
	r := rosmsg.NewReader(payload)
	switch g := s.find(roswire.ReadID(&r)); {
	case r.Err() != nil:
		s.report(r.Err())
	case g == nil || g.status == ros.GoalUnknown:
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

func (s *Server) cancelRequested(payload []byte, from ros.Request) {
	r := rosmsg.NewReader(payload)
	id, before := ros.GoalID(roswire.ReadID(&r)), ros.Stamp(roswire.ReadStamp(&r))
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
func (s *Server) cancelCandidates(id ros.GoalID, before ros.Stamp) ([]*ServerGoal, roswire.CancelCode) {
	byID, byTime := id != ros.GoalID{}, before != ros.Stamp{}
	var goals []*ServerGoal
	for _, g := range s.goals {
		if g.status == ros.GoalExecuting && (g.ID == id || !byID && !byTime || byTime && g.stamp.Time() <= before.Time()) {
			goals = append(goals, g)
		}
	}
	if len(goals) > 0 || !byID || byTime {
		return goals, roswire.CancelAccepted
	}
	if g := s.find(id); g != nil && g.status != ros.GoalUnknown {
		return nil, roswire.CancelTerminated
	}
	return nil, roswire.CancelUnknownGoal
}

func (s *Server) answerCancel(id ros.GoalID, before ros.Stamp, from ros.Request) {
	goals, code := s.cancelCandidates(id, before)
	if len(goals) > 0 && s.on.Cancel != nil {
		goals = slices.DeleteFunc(goals, func(g *ServerGoal) bool { return !s.on.Cancel(g) || g.status != ros.GoalExecuting })
		if len(goals) == 0 && !s.on.RefuseLikeRclpy {
			code = roswire.CancelRejected
		}
	}
	w := rosmsg.NewWriter(s.buf[:0])
	w.Uint(1, uint64(code))
	w.Uint(4, uint64(len(goals)))
	for _, g := range goals {
		g.status = ros.GoalCanceling
		g.writeInfo(&w)
	}
	s.buf = w.Payload()
	s.report(from.Write(s.buf))
	if len(goals) > 0 {
		s.publishStatus()
	}
	for _, g := range goals {
		if s.on.Canceling != nil && g.status == ros.GoalCanceling {
			s.on.Canceling(g)
		}
	}
}

func (s *Server) publishStatus() {
	count := 0
	for _, g := range s.goals {
		if g.status != ros.GoalUnknown {
			count++
		}
	}
	w := rosmsg.NewWriter(s.buf[:0])
	w.Uint(4, uint64(count))
	for _, g := range s.goals {
		if g.status != ros.GoalUnknown {
			g.writeInfo(&w)
			w.Uint(1, uint64(g.status))
		}
	}
	s.buf = w.Payload()
	s.report(s.status.Write(s.buf))
}
