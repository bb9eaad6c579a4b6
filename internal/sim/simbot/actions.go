package simbot

import (
	"cmp"
	"errors"
	"strings"
	"time"

	"github.com/btexec/btexec/internal/runtime/actionserver"
	"github.com/btexec/btexec/pkg/ros"
)

// A Task is how one goal is carried out.
type Task struct {
	// Start begins the work, which calls ended once, unless it is stopped first.
	Start func(ended func(error)) (stop func())
	// Result makes the result from what ended the work, which is nil for success.
	Result func(error) any
	// Deaf work goes on to its end after a cancel has been accepted.
	Deaf bool
}

var (
	errCanceled = errors.New("canceled")
	errInactive = errors.New("the node is not active")
)

// An action is one server.
type action struct {
	robot *Robot
	name  string
	live  map[ros.GoalID]*running

	// Nav2's servers park a goal that arrives while their worker thread is exiting. It never runs
	// and no cancel ends it, until the next goal aborts it.
	parks   bool
	exitEnd ros.Monotonic
	parked  *running
}

type running struct {
	*actionserver.ServerGoal
	task Task
	stop func()
}

// ServeAction offers a cancellable action. plan turns a goal into a task, or says why it is rejected.
func ServeAction[G any](r *Robot, name, typeName string, plan func(G, *actionserver.ServerGoal) (Task, error)) error {
	t, err := r.node.Types().Action(typeName)
	if err != nil {
		return err
	}
	a := &action{
		robot: r, name: name, live: map[ros.GoalID]*running{},
		parks: r.lifecycle != nil && strings.HasPrefix(typeName, "nav2_msgs/"),
	}
	r.actions = append(r.actions, a)
	_, err = actionserver.New(r.node, name, t, actionserver.Handlers{
		Canceling: a.cancel,
		Goal: func(g *actionserver.ServerGoal) {
			goal, malformed := ros.Decode[G](t.Goal, g.Payload)
			task, refused := plan(goal, g)
			if err := cmp.Or(r.inactive(), r.fault, malformed, refused); err != nil {
				r.node.Log().Sugar().Warnf("%s: goal rejected: %v", name, err)
				g.Reject()
				return
			}
			a.accept(&running{ServerGoal: g, task: task})
		},
	})
	return err
}

func (a *action) accept(g *running) {
	node := a.robot.node
	node.Log().Sugar().Infof("%s: goal accepted", a.name)
	g.Accept()
	if a.parked != nil {
		a.report(a.parked, errPreempted)
		a.parked = nil
	}
	if a.parks && len(a.live) == 0 && node.Now() < a.exitEnd {
		node.Log().Sugar().Warnf("%s: the worker is exiting, so the goal is parked", a.name)
		a.parked = g
		return
	}
	a.live[g.ID] = g
	g.stop = g.task.Start(func(err error) { a.end(g, err) })
}

func (a *action) cancel(goal *actionserver.ServerGoal) {
	if g := a.live[goal.ID]; g != nil && !g.task.Deaf {
		g.stop()
		a.end(g, errCanceled)
	}
}

func (a *action) abortAll(why error) {
	for _, g := range a.live {
		g.stop()
		a.end(g, why)
	}
}

func (a *action) end(g *running, err error) {
	delete(a.live, g.ID)
	if a.parks {
		node := a.robot.node
		a.exitEnd = node.Now().Add(ros.ParamAs[time.Duration](node.Params(), "worker_exit_time"))
	}
	a.report(g, err)
}

func (a *action) report(g *running, err error) {
	status, why := ros.GoalSucceeded, ""
	if errors.Is(err, errCanceled) {
		status = ros.GoalCanceled
	} else if err != nil {
		status, why = ros.GoalAborted, ": "+err.Error()
	}
	a.robot.node.Log().Sugar().Infof("%s: goal %v%s", a.name, status, why)
	warn(a.robot.node, g.End(status, g.task.Result(err)))
}

// manage makes the robot a managed node, as Nav2's servers are.
func (r *Robot) manage() error {
	params := r.node.Params()
	err := params.Declare(
		ros.Param{Name: "autostart", Default: true, ReadOnly: true, Description: "Become active without a lifecycle manager."},
		ros.Param{
			Name: "worker_exit_time", Default: time.Millisecond, Max: 10,
			Description: "Seconds after a goal's end in which a server of Nav2's parks a new one.",
		})
	if err != nil {
		return err
	}
	r.lifecycle, err = r.node.NewLifecycle(func(_ ros.LifecycleState, done func(error)) {
		for _, a := range r.actions {
			a.abortAll(errInactive)
		}
		done(nil)
	})
	if err == nil && ros.ParamAs[bool](params, "autostart") {
		r.Transition("configure", "activate")
	}
	return err
}

// Transition takes a managed robot through lifecycle transitions, given by their labels.
func (r *Robot) Transition(labels ...string) {
	for _, label := range labels {
		r.lifecycle.Change(label, func(err error) { warn(r.node, err) })
	}
}

func (r *Robot) inactive() error {
	if r.lifecycle != nil && r.lifecycle.State() != ros.Active {
		return errInactive
	}
	return nil
}
