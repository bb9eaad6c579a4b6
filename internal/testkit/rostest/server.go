// Package rostest has an action server for tests, which misbehaves on request and records what it
// saw. It serves any action type, on memnet or on real DDS, from its node's Spin.
package rostest

import (
	"cmp"
	"errors"
	"maps"
	"slices"
	"time"

	"github.com/btexec/btexec/internal/runtime/actionserver"
	"github.com/btexec/btexec/pkg/ros"
)

// CancelMode is how a server treats a cancel request.
type CancelMode uint8

// The ways to treat a cancel request.
const (
	CancelAccept CancelMode = iota
	CancelRefuse            // answer that it is refused
	CancelIgnore            // neither act nor answer
)

// A Plan says what happens to one goal. The zero Plan accepts at once, runs until it is cancelled
// or ended by the test, and stops at once. A delay of ros.Never means that the step never happens.
type Plan struct {
	DecideAfter time.Duration // before this, the server does not know the goal
	Reject      bool
	ReplyAfter  time.Duration // from deciding to telling the client; the goal runs meanwhile

	Outcome  ros.GoalStatus // how the goal ends by itself, if it does
	Duration time.Duration  // from acceptance to that
	Result   any            // a script.Value, a struct, or nil for the defaults

	Feedback      any
	FeedbackEvery time.Duration // zero sends none

	Cancel      CancelMode
	DropCancels int           // ignore this many requests first
	CancelAfter time.Duration // from a request to acting on it
	StopAfter   time.Duration // from canceling to canceled

	ResultAfter time.Duration // how long each result is held back; the status is not
}

// A Goal is the record of one goal. Times are the node's monotonic ones, and ros.Never until then.
type Goal struct {
	*actionserver.ServerGoal
	// Plan may be changed at any time, and then governs the steps still to come.
	Plan Plan

	Received, Accepted, FirstCancel, Ended ros.Monotonic
	Cancels                                int // requests that named it
	Rejected                               bool

	server   *Server
	feedback *ros.Timer
}

// Options configure a Server.
type Options struct {
	// Plan, if set, gives each new goal its plan, in place of Server.Plan.
	Plan func(*Goal) Plan
	// Changed, if set, is called when a goal is received, accepted, rejected, asked to cancel or ended.
	Changed func(*Goal)
	// RefuseLikeRclpy and KeepResults are as in actionserver.Handlers.
	RefuseLikeRclpy bool
	KeepResults     time.Duration
}

// A Server is a scriptable action server.
type Server struct {
	*actionserver.Server
	// Plan is for the goals still to come.
	Plan Plan

	// Goals are all that were received, in order.
	Goals []*Goal
	// Duplicates counts goals with an id in use, which would abort an rclcpp server.
	Duplicates int
	// CancelAlls counts cancel requests with no id, which reach other clients' goals.
	CancelAlls int
	// Err is the first fault in a plan, such as a result that does not fit the type.
	Err error

	node *ros.Node
	opts Options
	byID map[ros.GoalID]*Goal
	live []*Goal
}

// NewServer serves an action whose type is named as in nav2_msgs/action/NavigateToPose.
func NewServer(node *ros.Node, name, typeName string, opts Options) (*Server, error) {
	t, err := node.Types().Action(typeName)
	if err != nil {
		return nil, err
	}
	s := &Server{node: node, opts: opts, byID: map[ros.GoalID]*Goal{}}
	s.Server, err = actionserver.New(node, name, t, actionserver.Handlers{
		Goal:            s.received,
		Cancel:          func(g *actionserver.ServerGoal) bool { return s.Find(g.ID).Plan.Cancel != CancelRefuse },
		Canceling:       func(g *actionserver.ServerGoal) { s.Find(g.ID).stop() },
		Intercept:       s.intercept,
		RefuseLikeRclpy: opts.RefuseLikeRclpy,
		KeepResults:     opts.KeepResults,
	})
	if err != nil {
		return nil, err
	}
	return s, nil
}

// Find returns the goal with an id, or nil.
func (s *Server) Find(id ros.GoalID) *Goal {
	return s.byID[id]
}

// Last returns the newest goal, or nil.
func (s *Server) Last() *Goal {
	if len(s.Goals) == 0 {
		return nil
	}
	return s.Goals[len(s.Goals)-1]
}

// Live returns the goals that are active, or not decided yet.
func (s *Server) Live() []*Goal {
	s.live = slices.DeleteFunc(s.live, func(g *Goal) bool { return !g.Live() })
	return slices.Clone(s.live)
}

// Prune forgets the goals that are not live, so that a long test holds no more than those.
func (s *Server) Prune() {
	s.Goals = s.Live()
	maps.DeleteFunc(s.byID, func(_ ros.GoalID, g *Goal) bool { return !g.Live() })
}

func (s *Server) after(d time.Duration, step func()) {
	if d <= 0 {
		step()
	} else if d != ros.Never {
		s.node.After(d, step)
	}
}

func (s *Server) changed(g *Goal) {
	if s.opts.Changed != nil {
		s.opts.Changed(g)
	}
}

func (s *Server) received(goal *actionserver.ServerGoal) {
	g := &Goal{ServerGoal: goal, Plan: s.Plan, server: s}
	g.Received, g.Accepted, g.FirstCancel, g.Ended = s.node.Now(), ros.Never, ros.Never, ros.Never
	s.Goals, s.live, s.byID[g.ID] = append(s.Goals, g), append(s.live, g), g
	if s.opts.Plan != nil {
		g.Plan = s.opts.Plan(g)
	}
	s.changed(g)
	s.after(g.Plan.DecideAfter, func() {
		if g.Plan.Reject {
			g.Reject()
		} else {
			g.Accept()
		}
	})
}

func (s *Server) intercept(step actionserver.Step, id ros.GoalID, proceed func()) {
	switch g := s.Find(id); {
	case step == actionserver.StepDuplicate:
		s.Duplicates++
		proceed()
	case g == nil:
		if step == actionserver.StepCancel && id == (ros.GoalID{}) {
			s.CancelAlls++
		}
		proceed()
	case step == actionserver.StepGoalReply:
		s.after(g.Plan.ReplyAfter, proceed)
	case step == actionserver.StepResultReply:
		s.after(g.Plan.ResultAfter, proceed)
	default:
		g.Cancels++
		g.FirstCancel = min(g.FirstCancel, s.node.Now())
		s.changed(g)
		if g.Plan.Cancel != CancelIgnore && g.Cancels > g.Plan.DropCancels {
			s.after(g.Plan.CancelAfter, proceed)
		}
	}
}

// Live reports whether the goal is active, or not decided yet.
func (g *Goal) Live() bool { return !g.Rejected && !g.Status().Ended() }

func (g *Goal) undecided() bool { return !g.Rejected && g.Status() == ros.GoalUnknown }

// Accept starts a goal that is not decided yet.
func (g *Goal) Accept() {
	if !g.undecided() {
		return
	}
	s := g.server
	g.Accepted = s.node.Now()
	g.ServerGoal.Accept()
	s.changed(g)
	if g.Plan.FeedbackEvery > 0 && g.Active() {
		g.feedback = s.node.Every(g.Plan.FeedbackEvery, func() { g.check(g.Feedback(g.Plan.Feedback)) })
	}
	if g.Plan.Outcome.Ended() {
		s.after(g.Plan.Duration, func() { g.End(g.Plan.Outcome, g.Plan.Result) })
	}
}

// Reject refuses a goal that is not decided yet.
func (g *Goal) Reject() {
	if g.undecided() {
		g.Rejected = true
		g.ServerGoal.Reject()
		g.server.changed(g)
	}
}

// End ends the goal now, if it is active.
func (g *Goal) End(status ros.GoalStatus, result any) {
	if !g.Active() {
		return
	}
	g.feedback.Stop()
	g.Ended = g.server.node.Now()
	g.check(g.ServerGoal.End(status, result))
	g.server.changed(g)
}

func (g *Goal) stop() { g.server.after(g.Plan.StopAfter, func() { g.End(ros.GoalCanceled, nil) }) }

func (g *Goal) check(err error) {
	if !errors.Is(err, ros.ErrClosed) {
		g.server.Err = cmp.Or(g.server.Err, err)
	}
}
