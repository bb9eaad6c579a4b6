// Package executor is the ROS 2 node that runs a behavior tree.
//
//	executor.go     New, and what the node is made of
//	loop.go         one turn of the loop, and when to tick
//	process.go      Run: the loop as a process lives it, with shutdown and panics
//	run.go          the states of a run
//	control.go      start, stop, pause and resume, and what follows a run
//	waiting.go      what a run waits for before it starts
//	holds.go        what it waits for once it runs; clean_up.go has what waits for a Finally
//	director.go     runs that an extension starts; choice.go lets it choose their trees
//	keeper.go       saving the run to state_file; recover.go takes it over after a crash
//	load.go         reading, swapping and reloading trees; files.go reads the files
//	params.go       the parameters; blackboard.go has blackboard.*
//	services.go     ~/start and its siblings, and the managed lifecycle
//	report.go       the log's account of halts and goals
//	status.go       ~/status and ~/transitions; diagnostics.go has /diagnostics
//	extension.go    how monitors and other tools attach
//
// The conditions, the goals and the order of a turn belong to internal/runtime/leaf.
//
// One goroutine owns an Executor. Its time comes from the ros.Transport, so the same code runs on
// DDS and, in tests, on a virtual clock.
package executor

import (
	"cmp"
	"errors"
	"iter"

	"go.uber.org/zap"

	"github.com/btexec/btexec/internal/runtime/goals"
	"github.com/btexec/btexec/internal/runtime/leaf"
	"github.com/btexec/btexec/internal/runtime/statefile"
	"github.com/btexec/btexec/pkg/bt"
	"github.com/btexec/btexec/pkg/leaves"
	"github.com/btexec/btexec/pkg/ros"
	"github.com/btexec/btexec/pkg/rosmsg"
)

// DefaultName is the node's name unless it is remapped.
const DefaultName = "bt_executor"

// Options configure an Executor. The zero value is a node with no tree.
type Options struct {
	// Name is the node's name unless it is remapped; DefaultName if empty.
	Name string
	// Args hold the remappings and the parameters' first values.
	Args ros.Args
	// Types is where interfaces are found; rosmsg.Default if nil.
	Types *rosmsg.Registry
	// Log, Distro and Minimal are as in ros.Options.
	Log     *zap.Logger
	Distro  string
	Minimal bool

	// State, if set, takes the place of the file that the parameter state_file names.
	State statefile.Store

	Extensions []Extension
	// Load builds the tree from a catalog that has the extensions' nodes; LoadFiles if nil.
	// Once the node runs, it is called on another goroutine than the loop's.
	Load func(*leaves.Catalog, Source) (*Program, error)
}

// An Executor is the node.
type Executor struct {
	options Options
	node    *ros.Node
	log     *zap.Logger
	runtime *leaf.Runtime
	hooks   []Hooks

	// What is run.
	settings   settings
	blackboard blackboard
	program    *Program // nil while no tree is loaded
	library    *Program // the one that the parameters name; program too, unless a Director has chosen another
	configured bool     // trees are loaded: always, unless a managed node has yet to be configured

	// The run.
	run         run
	starter     starter
	director    *Director // nil unless starter is byDirector
	gate        gate
	schedule    schedule
	stopWaiters []stopWaiter
	postponed   []func() // see afterCleanUps
	holds       holds
	exit        exit
	keeper      keeper
	// operatorHolds is set while a stop or a pause from outside is the last word.
	operatorHolds bool

	// What others see.
	lifecycle   *ros.Lifecycle // nil unless the node is managed
	status      statusTopics
	diagnostics diagnostics
	logLines    []logLine
}

// New starts a node on a transport of its own and loads its tree. Nothing runs until Turn or Run.
// The caller closes the Executor, then the transport.
func New(transport ros.Transport, options Options) (*Executor, error) {
	options.Types = cmp.Or(options.Types, rosmsg.Default())
	if options.Load == nil {
		options.Load = LoadFiles
	}
	node, err := ros.NewNode(transport, ros.Options{
		Name: cmp.Or(options.Name, DefaultName), Args: options.Args, Types: options.Types, Log: options.Log,
		Distro: options.Distro, Minimal: options.Minimal,
	})
	if err != nil {
		return nil, err
	}
	e := &Executor{options: options, node: node, log: node.Log()}
	e.runtime = leaf.NewRuntime(node, leaf.Owner{
		TickDue: e.tickDue, Passed: e.passed, ClockLost: e.clockLost, GoalChanged: e.goalChanged,
		StreamChanged: e.streamChanged,
	})
	if err := e.setUp(); err != nil {
		return nil, errors.Join(err, e.Close())
	}
	return e, nil
}

func (e *Executor) setUp() error {
	if err := errors.Join(e.declareParams(), e.blackboard.declare(e.node), e.openStatus(), e.openDiagnostics(), e.openServices()); err != nil {
		return err
	}
	if err := e.openState(); err != nil {
		return err
	}
	for _, x := range e.options.Extensions {
		if x.Attach == nil {
			continue
		}
		if err := x.Attach(e); err != nil {
			return err
		}
	}
	if e.lifecycle == nil {
		first := e.newLoading(nil)
		first.work(func(build func()) { build() })
		if err := e.configure(first); err != nil {
			return err
		}
	}
	for _, warning := range e.node.Params().Unused() {
		e.log.Warn(warning.Error())
	}
	if e.lifecycle == nil {
		return e.activate()
	}
	if ros.ParamAs[bool](e.node.Params(), "autostart_node") {
		e.lifecycle.Change("configure", func(err error) {
			e.warn(err)
			if err == nil {
				e.lifecycle.Change("activate", e.warn)
			}
		})
	}
	return nil
}

// Close releases the node. It cancels nothing: Run does that, or Shutdown and more turns.
func (e *Executor) Close() error {
	for _, h := range e.hooks {
		if h.Close != nil {
			h.Close()
		}
	}
	e.hooks = nil
	if store := e.keeper.store; store != nil {
		e.keeper = keeper{}
		e.warn(store.Close())
	}
	return e.node.Close()
}

// Node returns the ROS node, for parameters and endpoints of one's own.
func (e *Executor) Node() *ros.Node { return e.node }

// Active reports whether the node may run a tree: it is not shutting down, nor managed and in another state.
func (e *Executor) Active() bool { return e.run.state != Inactive }

// Program returns what is loaded, or nil.
func (e *Executor) Program() *Program { return e.program }

// Tree returns the loaded tree, or nil.
func (e *Executor) Tree() *bt.Tree {
	if e.program == nil {
		return nil
	}
	return e.program.Tree
}

// A Condition is a leaf's answer from a topic, for displays: Node, Topic, Answer, Why, Age, MaxAge
// and Field describe it.
type Condition = leaf.Condition

// Conditions returns the loaded tree's topic conditions, in order of node ID.
func (e *Executor) Conditions() []*Condition { return e.runtime.Conditions() }

// A Goal is a goal that the executor follows. Its methods only read.
type Goal = goals.Goal

// Goals yields the goals that are being followed, oldest first.
func (e *Executor) Goals() iter.Seq[*Goal] { return e.runtime.Goals() }
