// Package serve offers an executor's trees as actions of any type: each goal is one run.
// docs/serving.md describes the parameters.
//
//	serve.go      the extension, and which goal has the run
//	config.go     the serve.* parameters of one action
//	mission.go    an accepted goal: its feedback, and how it ends
//	mapping.go    from a goal to the blackboard, and from that to feedback and the result
//	arguments.go  entries that last for one goal, and the tree's outputs
package serve

import (
	"errors"
	"fmt"
	"time"

	"github.com/btexec/btexec/internal/runtime/actionserver"
	"github.com/btexec/btexec/pkg/bt"
	"github.com/btexec/btexec/pkg/executor"
	"github.com/btexec/btexec/pkg/leaves"
	"github.com/btexec/btexec/pkg/ros"
)

// lingerLimit is the time that the last result gets to reach its client.
const lingerLimit = 200 * time.Millisecond

// A server is what the served actions share: one executor, and so one run at a time.
type server struct {
	executor *executor.Executor
	director *executor.Director
	node     *ros.Node
	offers   []*offer

	current *mission        // whose run it is
	given   map[string]bool // the parameters that were set while running
}

// An offer is one served action.
type offer struct {
	*server
	config
	mapping
	endpoint *actionserver.Server
}

// Extension serves the trees of one executor, if the serve.* parameters ask for that. Its
// expressions can call the functions of the extensions that are listed before it.
func Extension() executor.Extension {
	s := &server{given: map[string]bool{}}
	return executor.Extension{Register: s.compile, Attach: s.attach}
}

func (s *server) attach(e *executor.Executor) error {
	s.executor, s.node = e, e.Node()
	configs, err := declareAll(s.node)
	if err != nil || len(configs) == 0 {
		return err
	}
	s.director = e.Direct(s.runEnded)
	for _, c := range configs {
		if err := s.open(&offer{server: s, config: *c}); err != nil {
			return err
		}
	}
	s.node.Params().Observe(s.paramsSet)
	e.Observe(executor.Hooks{Loaded: s.loaded, Close: s.close})
	return nil
}

func (s *server) open(o *offer) (err error) {
	o.endpoint, err = actionserver.New(s.node, o.name, o.action, actionserver.Handlers{
		Goal: o.receive, Canceling: s.cancel, KeepResults: ros.ParamAs[time.Duration](o.params, o.param("result_timeout")),
	})
	if err != nil {
		return err
	}
	for _, other := range s.offers {
		if other.endpoint.Name() == o.endpoint.Name() {
			return o.fault(o.param("action"), fmt.Errorf("%s is served already", o.endpoint.Name()))
		}
	}
	s.offers = append(s.offers, o)
	s.director.Supplies(o.action.Goal.Shape.Fields...)
	for _, setting := range o.groups[setGroup] {
		s.director.Supplies(setting.Name)
	}
	if o.text(treeKey) != "" {
		s.director.ChoosesTrees()
	}
	if o.text(argumentsKey) != "" {
		s.director.SuppliesInputs()
	}
	s.node.Log().Info(fmt.Sprintf("serving %s as %s; each goal is a run", o.endpoint.Name(), o.action.Name))
	return nil
}

func (s *server) compile(catalog *leaves.Catalog) error {
	var errs []error
	for _, o := range s.offers {
		errs = append(errs, o.compile(catalog))
	}
	return errors.Join(errs...)
}

func (s *server) loaded(tree *bt.Tree) {
	for _, o := range s.offers {
		if tree != nil && o.tree == nil {
			o.checkNames(tree)
		}
	}
}

// receive finds a goal's tree, which may take a while, and then decides on the goal.
func (o *offer) receive(g *actionserver.ServerGoal) {
	for own := range o.executor.Goals() {
		if own.ID() == g.ID {
			o.reject(g, errors.New("it comes from a leaf of the tree that it would run"))
			return
		}
	}
	name, err := o.treeOf(g.Goal)
	if err != nil {
		o.reject(g, err)
		return
	}
	load := o.director.Load
	if o.reloads() && !o.runs(name) {
		load = o.director.Reread
	}
	load(name, func(program *executor.Program, err error) {
		if o.runs(name) {
			program, err = o.current.program, nil
		}
		o.decide(g, choice{name, program}, err)
	})
}

// A choice is the tree that a goal has asked for.
type choice struct {
	treeName string
	program  *executor.Program // nil if it could not be loaded
}

// runs reports whether the current goal is of this action, and asked for a tree by this name.
func (o *offer) runs(treeName string) bool {
	return o.current != nil && o.current.offer == o && o.current.treeName == treeName
}

// decide accepts or turns away a goal whose tree has been loaded, or has failed to.
func (o *offer) decide(g *actionserver.ServerGoal, tree choice, err error) {
	switch fate, busy := o.conflict(tree.program); fate {
	case rejectGoal:
		o.reject(g, busy)
		return
	case abortGoal:
		o.abortAtOnce(g, busyFault, busy)
		return
	}
	var arguments []entry
	if err == nil {
		arguments, err = o.argumentsOf(g.Goal, tree.program)
	}
	switch {
	case err != nil && o.executor.Tree() == nil && tree.treeName == "":
		o.reject(g, err)
	case err != nil:
		o.refuse(g, treeFault, err)
	default:
		o.take(g, tree, arguments)
	}
}

// conflict returns rejectGoal or abortGoal, and why, if the run that exists leaves no room for a goal
// with some tree. Any other fate lets the goal go ahead.
func (o *offer) conflict(program *executor.Program) (fate string, why error) {
	switch running := o.current; {
	case o.executor.State() == executor.Inactive:
		return rejectGoal, errors.New("the node is not active")
	case o.executor.Paused():
		return rejectGoal, errors.New("the run is paused; resume or stop it")
	case running == nil && o.hasRun() && o.onNewGoal() == rejectGoal:
		return rejectGoal, errors.New("the run of a goal from before a crash is still going on")
	case running == nil:
		return "", nil
	case o.onNewGoal() == rejectGoal:
		return rejectGoal, fmt.Errorf("goal %v is still running", running.ID)
	case running.offer != o:
		return running.onOtherAction(), fmt.Errorf("goal %v is still running on %s", running.ID, running.endpoint.Name())
	case program != nil && program != running.program:
		return o.text("on_other_tree"), fmt.Errorf("goal %v is still running, with another tree", running.ID)
	}
	return "", nil
}

func (s *server) hasRun() bool {
	return s.executor.State() == executor.Waiting || s.executor.State() == executor.Running
}

// takesOver reports whether a goal for some tree goes on with the current goal's run.
func (o *offer) takesOver(program *executor.Program) bool {
	return o.current != nil && o.current.offer == o && o.onNewGoal() == updateRun && program == o.current.program
}

// take gives a goal the run.
func (o *offer) take(g *actionserver.ServerGoal, tree choice, arguments []entry) {
	entries, err := o.entriesOf(g.Goal)
	if err != nil && o.abortsFaulty() {
		o.refuse(g, entriesFault, err)
		return
	}
	takesOver := o.takesOver(tree.program)
	if err == nil && !takesOver {
		err = o.startRun(g, tree.program)
	}
	if err != nil {
		o.reject(g, err)
		return
	}
	if takesOver {
		o.current.conclude(ros.GoalAborted, "goal "+g.ID.String()+" took over the run").end()
	}
	for _, entry := range append(entries, arguments...) {
		o.director.Lend(entry.key, entry.value)
	}
	o.current = o.newMission(g, tree, takesOver)
	o.node.Log().Info(fmt.Sprintf("%s: goal %v accepted", o.endpoint.Name(), g.ID))
	g.Accept()
}

func (o *offer) startRun(g *actionserver.ServerGoal, program *executor.Program) error {
	if o.hasRun() {
		o.executor.Stop("goal "+g.ID.String()+" preempted it", nil)
	}
	o.director.TakeBack()
	o.director.Switch(program)
	o.director.Edit(o.clearOutputs)
	return o.director.Start(o.onNewGoal() != updateRun)
}

func (o *offer) reject(g *actionserver.ServerGoal, why error) {
	o.node.Log().Warn(fmt.Sprintf("%s: goal %v rejected: %v", o.endpoint.Name(), g.ID, why))
	g.Reject()
}

// refuse turns away a goal that is faulty. A rejection carries no reason, so where the result can,
// or abort_faulty asks for it, the goal is accepted and aborted at once.
func (o *offer) refuse(g *actionserver.ServerGoal, fault string, why error) {
	if !o.resultHasReason() && !o.abortsFaulty() {
		o.reject(g, why)
		return
	}
	o.abortAtOnce(g, fault, why)
}

func (o *offer) abortAtOnce(g *actionserver.ServerGoal, fault string, why error) {
	m := &mission{ServerGoal: g, offer: o, began: o.node.Elapsed(), status: ros.GoalAborted, goalFault: fault}
	m.result, _ = m.message(o.result, noEntries, "aborted", why.Error()) // a faulty field keeps its default
	o.node.Log().Warn(fmt.Sprintf("%s: goal %v cannot run: %v", o.endpoint.Name(), g.ID, why))
	g.Accept()
	m.end()
}

func (s *server) cancel(g *actionserver.ServerGoal) {
	if s.current != nil && s.current.ServerGoal == g {
		s.executor.Stop("its goal was cancelled", nil)
	}
}

func (s *server) runEnded(run executor.Ending) {
	if s.current != nil {
		s.current.runEnded(run)
	}
}

func (s *server) close() {
	const poll = 5 * time.Millisecond
	end := s.node.Now().Add(lingerLimit)
	for _, o := range s.offers {
		for !o.endpoint.Acknowledged() && s.node.Now() < end {
			s.node.Wait(s.node.Now().Add(poll))
			s.node.Spin()
		}
	}
}
