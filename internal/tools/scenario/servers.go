package scenario

import (
	"time"

	"github.com/btexec/btexec/internal/testkit/memnet"
	"github.com/btexec/btexec/internal/testkit/rostest"
	"github.com/btexec/btexec/pkg/ros"
	"github.com/btexec/btexec/pkg/rosmsg"
	"github.com/btexec/btexec/pkg/script"
)

// defaultGoalTime keeps a tree that repeats from sending goals as fast as it can tick.
const defaultGoalTime = 100 * time.Millisecond

// A server stands in for an action or service server. What it was told to do outlasts a restart.
type server struct {
	*link
	isAction bool
	process  *memnet.Participant

	goals *rostest.Server
	plan  rostest.Plan

	response script.Value
	after    time.Duration
}

// Server returns the stand-in for an action, by its absolute name, or nil.
func (s *Session) Server(name string) *rostest.Server {
	if sv := s.servers[name]; sv != nil {
		return sv.goals
	}
	return nil
}

func (s *Session) addServer(l *link, isAction bool) error {
	if old := s.servers[l.name]; old != nil {
		_ = old.process.Close()
	}
	sv := &server{link: l, isAction: isAction}
	s.servers[l.name] = sv
	return s.startServer(sv)
}

func (s *Session) startServer(sv *server) error {
	node, process, err := s.net.NewNarrowNode(s.nodeOptions("server"))
	if err != nil {
		return err
	}
	if sv.process = process; sv.isAction {
		return s.serveGoals(sv, node)
	}
	t, err := s.types().Service(sv.typeName)
	if err != nil {
		return err
	}
	_, err = node.NewService(sv.name, t, func(payload []byte, from ros.Request) {
		s.record(event{kind: "request", name: sv.name, typ: t.Request, payload: payload})
		if response := succeeding(t.Response, sv.response); sv.after != ros.Never {
			node.After(sv.after, func() { s.check(from.Reply(response)) })
		}
	})
	return err
}

// succeeding gives a response `success: true`, if its type has that field and the scenario leaves it out.
func succeeding(t *rosmsg.Type, response script.Value) script.Value {
	const name = "success"
	f, err := t.Field(name)
	if err != nil || f.TypeName() != "bool" || response.Get(name).Kind() != script.KindNone {
		return response
	}
	shape := &script.Shape{Fields: []string{name}}
	if response.Kind() == script.KindRecord {
		shape.Fields = append(shape.Fields, response.Shape().Fields...)
	}
	return script.Record(shape, append([]script.Value{script.Bool(true)}, response.Items()...)...)
}

func (s *Session) serveGoals(sv *server, node *ros.Node) error {
	t, err := s.types().Action(sv.typeName)
	if err != nil {
		return err
	}
	cancelled := map[ros.GoalID]bool{}
	sv.goals, err = rostest.NewServer(node, sv.name, sv.typeName, rostest.Options{
		Plan: func(g *rostest.Goal) rostest.Plan {
			s.record(event{kind: "goal", name: sv.name, typ: t.Goal, payload: g.Payload})
			return sv.goals.Plan
		},
		Changed: func(g *rostest.Goal) {
			if g.Cancels > 0 && !cancelled[g.ID] {
				cancelled[g.ID] = true
				s.record(event{kind: "cancel", name: sv.name, typ: t.Goal, payload: g.Payload})
			}
			s.check(sv.goals.Err)
		},
	})
	if err == nil {
		sv.goals.Plan = sv.plan
	}
	return err
}

// server returns the server that a step names, or nil after noting a fault in the step.
func (s *Session) server(st *step, uses ...role) *server {
	if l := s.lookup(st, uses...); l != nil {
		return s.servers[l.name]
	}
	return nil
}

var (
	outcomes    = map[string]ros.GoalStatus{"succeed": ros.GoalSucceeded, "abort": ros.GoalAborted}
	cancelModes = map[string]rostest.CancelMode{"refuse": rostest.CancelRefuse, "ignore": rostest.CancelIgnore}
)

func (s *Session) planGoals(st *step) error {
	sv := s.server(st, sendsGoals)
	if sv == nil {
		return nil
	}
	_, result := s.message(st, "with", sv.link, "_Result")
	sv.plan = rostest.Plan{
		Reject:      st.Choice(st.options["answer"], "accept", "reject") == "reject",
		DecideAfter: st.duration("answer_after", 0),
		Outcome:     outcomes[st.Choice(st.options["outcome"], "succeed", "abort")],
		Duration:    st.duration("after", defaultGoalTime),
		Result:      result,
		Cancel:      cancelModes[st.Choice(st.options["cancel"], "accept", "refuse", "ignore")],
		StopAfter:   st.duration("stop_after", 0),
	}
	if st.Bool(st.options["lose_reply"]) {
		sv.plan.ReplyAfter = ros.Never
	}
	if st.options["outcome"] == nil && (st.options["after"] != nil || st.options["with"] != nil) {
		return st.invalid("`after` and `with` need an outcome: succeed or abort")
	}
	s.acted()
	sv.goals.Plan = sv.plan
	for _, g := range sv.goals.Live() {
		g.Plan.Cancel, g.Plan.StopAfter = sv.plan.Cancel, sv.plan.StopAfter
	}
	return nil
}

func (s *Session) planReplies(st *step) error {
	if sv := s.server(st, calls); sv != nil {
		_, sv.response = s.message(st, "with", sv.link, "_Response")
		sv.after = st.duration("after", 0)
		s.acted()
	}
	return nil
}

// withGoal waits for the named server to have an active goal, or an undecided one, and acts on the
// newest. The step's message is the given part of the action's type.
func (s *Session) withGoal(st *step, active bool, part string, act func(*rostest.Goal, script.Value) error) error {
	sv := s.server(st, sendsGoals)
	if sv == nil {
		return nil
	}
	_, message := s.message(st, "with", sv.link, part)
	var goal *rostest.Goal
	deadline, _ := s.deadline(st)
	found := s.runTo(st, deadline, func() bool {
		for _, g := range sv.goals.Live() {
			if g.Active() == active && !sv.process.Gone() {
				goal = g
			}
		}
		return goal != nil
	})
	if !found {
		return st.failed("%s has no %s goal", sv.name, map[bool]string{true: "active", false: "unanswered"}[active])
	}
	s.acted()
	return act(goal, message)
}

func (s *Session) decide(st *step) error {
	return s.withGoal(st, false, "_Goal", func(g *rostest.Goal, _ script.Value) error {
		if st.verb == "accept" {
			g.Accept()
		} else {
			g.Reject()
		}
		return nil
	})
}

func (s *Session) feedback(st *step) error {
	return s.withGoal(st, true, "_Feedback", func(g *rostest.Goal, message script.Value) error { return g.Feedback(message) })
}

func (s *Session) endGoal(st *step) error {
	return s.withGoal(st, true, "_Result", func(g *rostest.Goal, result script.Value) error {
		g.End(outcomes[st.verb], result)
		return nil
	})
}
