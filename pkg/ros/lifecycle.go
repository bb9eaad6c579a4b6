package ros

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
)

// LifecycleState is a state of lifecycle_msgs/msg/State.
type LifecycleState uint8

// The primary states of a managed node, then those it passes through.
const (
	Unconfigured LifecycleState = iota + 1
	Inactive
	Active
	Finalized

	Configuring LifecycleState = iota + 6
	CleaningUp
	ShuttingDown
	Activating
	Deactivating
)

var stateNames = map[LifecycleState]string{
	Unconfigured: "unconfigured", Inactive: "inactive", Active: "active", Finalized: "finalized",
	Configuring: "configuring", CleaningUp: "cleaningup", ShuttingDown: "shuttingdown",
	Activating: "activating", Deactivating: "deactivating",
}

func (s LifecycleState) String() string { return cmp.Or(stateNames[s], "unknown") }

// labelled is lifecycle_msgs/msg/State and Transition.
type labelled struct {
	ID    uint8
	Label string
}

// edge is lifecycle_msgs/msg/TransitionDescription.
type edge struct{ Transition, StartState, GoalState labelled }

func newEdge(id uint8, label string, from, to LifecycleState) edge {
	return edge{labelled{id, label}, labelled{uint8(from), from.String()}, labelled{uint8(to), to.String()}}
}

const (
	succeeded = "transition_success"
	failed    = "transition_failure"
)

var lifecycleGraph = []edge{
	newEdge(1, "configure", Unconfigured, Configuring),
	newEdge(10, succeeded, Configuring, Inactive),
	newEdge(11, failed, Configuring, Unconfigured),
	newEdge(2, "cleanup", Inactive, CleaningUp),
	newEdge(20, succeeded, CleaningUp, Unconfigured),
	newEdge(21, failed, CleaningUp, Inactive),
	newEdge(3, "activate", Inactive, Activating),
	newEdge(30, succeeded, Activating, Active),
	newEdge(31, failed, Activating, Inactive),
	newEdge(4, "deactivate", Active, Deactivating),
	newEdge(40, succeeded, Deactivating, Inactive),
	newEdge(41, failed, Deactivating, Active),
	newEdge(5, "shutdown", Unconfigured, ShuttingDown),
	newEdge(6, "shutdown", Inactive, ShuttingDown),
	newEdge(7, "shutdown", Active, ShuttingDown),
	newEdge(50, succeeded, ShuttingDown, Finalized),
	newEdge(51, failed, ShuttingDown, Finalized),
}

// A Lifecycle makes a node a managed one, which `ros2 lifecycle` can drive.
type Lifecycle struct {
	node   *Node
	state  LifecycleState
	work   func(LifecycleState, func(error))
	events *Publisher
}

// NewLifecycle offers the lifecycle services, starting Unconfigured. For each transition, work gets
// the passing state, such as Deactivating, and must call done once, now or later. An error fails the
// transition. The caller is answered then, and other transitions are refused until then.
func (n *Node) NewLifecycle(work func(passing LifecycleState, done func(error))) (_ *Lifecycle, err error) {
	l := &Lifecycle{node: n, state: Unconfigured, work: work}
	if l.events, err = n.Advertise("~/transition_event", "lifecycle_msgs/msg/TransitionEvent", DefaultQoS); err != nil {
		return nil, err
	}
	if err := l.serve(); err != nil {
		return nil, err
	}
	return l, nil
}

func (l *Lifecycle) serve() error {
	type (
		none  struct{}
		edges struct{ AvailableTransitions []edge }
	)
	const srv = "lifecycle_msgs/srv/"
	n := l.node
	errs := make([]error, 5)
	_, errs[0] = ServeLater(n, "~/change_state", srv+"ChangeState", l.changeRequested)
	_, errs[1] = Serve(n, "~/get_state", srv+"GetState", func(none) any {
		return struct{ CurrentState labelled }{labelled{uint8(l.state), l.state.String()}}
	})
	_, errs[2] = Serve(n, "~/get_available_states", srv+"GetAvailableStates", func(none) (out struct{ AvailableStates []labelled }) {
		for s := Unconfigured; s <= Deactivating; s++ {
			if name, ok := stateNames[s]; ok {
				out.AvailableStates = append(out.AvailableStates, labelled{uint8(s), name})
			}
		}
		return out
	})
	_, errs[3] = Serve(n, "~/get_available_transitions", srv+"GetAvailableTransitions", func(none) edges { return edges{l.available()} })
	_, errs[4] = Serve(n, "~/get_transition_graph", srv+"GetAvailableTransitions", func(none) edges { return edges{lifecycleGraph} })
	return errors.Join(errs...)
}

// ManagedNodeOf returns the full name of the node that owns an endpoint if that node is managed, and
// otherwise "". It is not known yet if the participant has a managed node, but has not said whose
// the endpoint is. A node offers its lifecycle services before anything of its own, so they are found first.
func (g *Graph) ManagedNodeOf(endpoint GUID) (name string, known bool) {
	const getState, response = "/get_state", "lifecycle_msgs::srv::dds_::GetState_Response_"
	tellsState := func(p *Peer) bool { return p.Writer && p.Type == response && p.GUID.Prefix() == endpoint.Prefix() }
	name = g.NodeOf(endpoint)
	if name == "" && slices.ContainsFunc(g.writers[rosType(response)], tellsState) {
		return "", false
	}
	if !slices.ContainsFunc(g.on(ddsReplies(name+getState)), tellsState) {
		return "", true
	}
	return name, true
}

// State returns the current state.
func (l *Lifecycle) State() LifecycleState { return l.state }

// Change starts the transition with a label, such as configure or shutdown, and calls done when it
// has ended or was refused.
func (l *Lifecycle) Change(label string, done func(error)) { l.change(labelled{Label: label}, done) }

func (l *Lifecycle) changeRequested(in struct{ Transition labelled }, reply func(struct{ Success bool })) {
	l.change(in.Transition, func(err error) {
		l.node.Warn(err)
		reply(struct{ Success bool }{err == nil})
	})
}

func (l *Lifecycle) change(t labelled, done func(error)) {
	if l.state >= Configuring || !l.take(t) {
		done(fmt.Errorf("there is no transition %q from the state %v", cmp.Or(t.Label, fmt.Sprint(t.ID)), l.state))
		return
	}
	passing := l.state
	l.work(passing, func(err error) {
		if err != nil {
			l.take(labelled{Label: failed})
			err = fmt.Errorf("%v failed: %w", passing, err)
		} else {
			l.take(labelled{Label: succeeded})
		}
		l.node.log.Info("the lifecycle state is " + l.state.String())
		done(err)
	})
}

func (l *Lifecycle) available() []edge {
	return slices.DeleteFunc(slices.Clone(lifecycleGraph), func(e edge) bool { return e.StartState.ID != uint8(l.state) })
}

// take follows an edge from the current state, by its label or, without one, by its id.
func (l *Lifecycle) take(t labelled) bool {
	for _, e := range l.available() {
		if e.Transition.Label != t.Label && (t.Label != "" || e.Transition.ID != t.ID) {
			continue
		}
		l.state = LifecycleState(e.GoalState.ID)
		l.node.Warn(l.events.Publish(l.event(e)))
		return true
	}
	return false
}

// event returns a lifecycle_msgs/msg/TransitionEvent, whose timestamp became a stamp in Lyrical.
func (l *Lifecycle) event(e edge) any {
	now := l.node.Time()
	if l.events.Type().Fields[0].Name == "stamp" {
		return struct {
			Stamp                             Stamp
			Transition, StartState, GoalState labelled
		}{StampOf(now), e.Transition, e.StartState, e.GoalState}
	}
	return struct {
		Timestamp                         uint64
		Transition, StartState, GoalState labelled
	}{uint64(now), e.Transition, e.StartState, e.GoalState}
}
