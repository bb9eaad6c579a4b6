// Package serve offers an executor's tree as an action of any type: each goal is one run.
// docs/serving.md describes the parameters.
//
//	serve.go    the extension: accepting, preempting, cancelling and ending goals
//	config.go   the serve.* parameters
//	mapping.go  from a goal to the blackboard, and from that to feedback and the result
package serve

import (
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/btexec/btexec/internal/runtime/actionserver"
	"github.com/btexec/btexec/pkg/bt"
	"github.com/btexec/btexec/pkg/executor"
	"github.com/btexec/btexec/pkg/ros"
	"github.com/btexec/btexec/pkg/script"
)

const (
	// keepResults is for a client that asks late. Every goal kept lengthens the status message.
	keepResults = time.Minute
	// lingerLimit is the time that the last result gets to reach its client.
	lingerLimit = 200 * time.Millisecond
)

type server struct {
	config
	mapping
	executor *executor.Executor
	director *executor.Director
	node     *ros.Node
	server   *actionserver.Server

	current *mission // whose run it is
}

// A mission is an accepted goal.
type mission struct {
	*actionserver.ServerGoal
	began    ros.Elapsed
	reports  *ros.Timer
	warned   bool // of faulty feedback
	tookOver bool // its run began for another goal

	status ros.GoalStatus
	result script.Value
}

// Extension serves the tree of one executor, if the parameter serve.action is set. Its expressions
// can call the functions of the extensions that are listed before it.
func Extension() executor.Extension {
	s := &server{}
	return executor.Extension{Register: s.compile, Attach: s.attach}
}

func (s *server) attach(e *executor.Executor) (err error) {
	s.executor, s.node = e, e.Node()
	if err := s.declare(s.node); err != nil || s.action == nil {
		return err
	}
	s.server, err = actionserver.New(s.node, s.name, s.action, actionserver.Handlers{
		Goal: s.receive, Canceling: s.cancel, KeepResults: keepResults,
	})
	if err != nil {
		return err
	}
	s.director = e.Direct(s.runEnded)
	s.director.Supplies(s.action.Goal.Shape.Fields...)
	for _, setting := range s.groups[setGroup] {
		s.director.Supplies(setting.Name)
	}
	e.Observe(executor.Hooks{Loaded: s.loaded, Close: s.close})
	s.node.Log().Info(fmt.Sprintf("serving %s as %s; each goal is a run", s.server.Name(), s.action.Name))
	return nil
}

func (s *server) receive(g *actionserver.ServerGoal) {
	entries, err := s.admit(g)
	takesOver := s.current != nil && s.onNewGoal() == updateRun
	if err == nil && !takesOver {
		if s.current != nil {
			s.executor.Stop("goal "+g.ID.String()+" preempted it", nil)
		}
		err = s.director.Start(s.onNewGoal() != updateRun)
	}
	if err != nil {
		s.node.Log().Warn(fmt.Sprintf("%s: goal %v rejected: %v", s.server.Name(), g.ID, err))
		g.Reject()
		return
	}
	m := &mission{ServerGoal: g, began: s.node.Elapsed(), tookOver: takesOver}
	if takesOver {
		s.end(s.conclude(ros.GoalAborted, "goal "+g.ID.String()+" took over the run"))
	} else {
		s.director.Edit(s.clearOutputs)
	}
	for _, entry := range entries {
		s.director.Set(entry.key, entry.value)
	}
	m.reports = s.node.Every(s.feedbackPeriod(), s.report)
	s.current = m
	s.node.Log().Info(fmt.Sprintf("%s: goal %v accepted", s.server.Name(), g.ID))
	g.Accept()
}

// admit returns the entries that a goal puts on the blackboard, or why it is rejected.
func (s *server) admit(g *actionserver.ServerGoal) ([]entry, error) {
	switch {
	case s.executor.Tree() == nil:
		return nil, errors.New("no tree is loaded")
	case g.Client.Prefix() == s.node.Transport().Participant().Prefix():
		return nil, errors.New("it comes from a leaf of the tree that it would run")
	case s.executor.Paused():
		return nil, errors.New("the run is paused; resume or stop it")
	case s.current != nil && s.onNewGoal() == rejectGoal:
		return nil, fmt.Errorf("goal %v is still running", s.current.ID)
	}
	return s.entriesOf(g.Goal)
}

func (s *server) cancel(g *actionserver.ServerGoal) {
	if s.current != nil && s.current.ServerGoal == g {
		s.executor.Stop("its goal was cancelled", nil)
	}
}

func (s *server) report() {
	m := s.current
	feedback, err := s.message(s.feedback, m, "", "")
	if err = errors.Join(err, m.Feedback(feedback)); err != nil && !m.warned {
		m.warned = true
		s.node.Log().Warn(fmt.Sprintf("%s: feedback: %v", s.server.Name(), err))
	}
}

// runEnded concludes the current goal. Its result is sent once the robot has stopped, which is what
// a client takes it to mean; if one of the run's own goals will not stop, the goal is aborted.
func (s *server) runEnded(run executor.Ending) {
	m := s.current
	if m == nil {
		return
	}
	canceling := m.Status() == ros.GoalCanceling
	status, reason := ros.GoalAborted, run.Reason()
	switch {
	case m.tookOver && run.Status == bt.Success && !canceling && !s.served():
		m.tookOver = false
		s.node.Log().Info(fmt.Sprintf("%s: %s does not hold, so the tree starts over for goal %v", s.server.Name(), doneIf, m.ID))
		err := s.director.Start(false)
		if err == nil {
			return
		}
		reason = err.Error()
	case run.Status == bt.Success || run.Status == bt.Skipped:
		status, reason = ros.GoalSucceeded, ""
	case canceling:
		status = ros.GoalCanceled
	}
	s.conclude(status, reason)
	s.director.WhenStopped(run, func(unstopped error) {
		if unstopped != nil {
			s.abort(m, unstopped.Error())
		}
		s.end(m)
	})
}

// served reports whether a run that has succeeded did so for the goal that it took over.
func (s *server) served() bool {
	if s.done == nil {
		return true
	}
	holds, err := s.done.holds(s.executor.Tree().Blackboard().Get)
	if err != nil {
		s.node.Log().Warn(err.Error())
	}
	return holds
}

// conclude takes the current goal's result from the blackboard, before another run changes that.
func (s *server) conclude(status ros.GoalStatus, reason string) *mission {
	m := s.current
	s.current = nil
	m.reports.Stop()
	var err error
	m.status = status
	if m.result, err = s.message(s.result, m, strings.ToLower(status.String()), reason); err != nil {
		s.abort(m, "its result cannot be made: "+err.Error())
	}
	return m
}

// abort overrules how a concluded goal ends.
func (s *server) abort(m *mission, reason string) {
	s.node.Log().Error(fmt.Sprintf("%s: goal %v: %s", s.server.Name(), m.ID, reason))
	m.status, m.result = ros.GoalAborted, s.failed(m.result, reason)
}

func (s *server) end(m *mission) {
	if err := m.End(m.status, m.result); err != nil {
		s.node.Log().Error(fmt.Sprintf("%s: result: %v", s.server.Name(), err))
	}
	s.node.Log().Info(fmt.Sprintf("%s: goal %v %v", s.server.Name(), m.ID, m.Status()))
}

func (s *server) close() {
	const poll = 5 * time.Millisecond
	for end := time.Duration(s.node.Now()) + lingerLimit; !s.server.Acknowledged() && time.Duration(s.node.Now()) < end; s.node.Spin() {
		s.node.Wait(ros.Monotonic(time.Duration(s.node.Now()) + poll))
	}
}
