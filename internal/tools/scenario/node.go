package scenario

import (
	"encoding/binary"
	"strings"
	"time"

	"github.com/btexec/btexec/internal/runtime/actionclient"
	"github.com/btexec/btexec/pkg/ros"
	"github.com/btexec/btexec/pkg/script"
)

// callWithin is enough for ~/stop to give up on a goal under the default cancel_timeout.
const callWithin = 5 * time.Second

func (s *Session) set(st *step) error {
	settings := ros.ReadParams(&st.Walker, st.arg)
	for i := range settings {
		settings[i] = locate(settings[i])
	}
	refused := st.options["refused"]
	reason := st.Text(refused)
	if st.Err() != nil {
		return nil
	}
	s.acted()
	err := s.executor.Node().Params().Set(settings...)
	s.net.RunFor(settling) // of what another tree talks to
	switch {
	case refused == nil && err != nil:
		return st.failed("the change was refused: %v", err)
	case refused != nil && err == nil:
		return st.failed("expected the change to be refused")
	case refused != nil && !strings.Contains(err.Error(), reason):
		return st.failed("expected a refusal that says %q, but it says: %v", reason, err)
	}
	return nil
}

func (s *Session) call(st *step) error {
	service := s.lookup(st, serves)
	_, request := s.message(st, "with", service, "_Request")
	t, want := s.message(st, "response", service, "_Response")
	if t == nil {
		return nil
	}
	if _, err := t.Field("success"); err == nil && st.options["response"] == nil {
		want = script.Record(&script.Shape{Fields: []string{"success"}}, script.Bool(true))
	}
	client, err := s.node.Connect(service.name, service.typeName)
	if err != nil {
		return err
	}
	defer client.Close()
	s.runTo(st, s.Now()+slack, client.Available)
	s.acted()
	var response script.Value
	answered, within := false, st.duration("within", callWithin)
	if _, err := ros.Call(client, request, ros.Never, func(v script.Value, err error) {
		response, answered = v, true
		s.check(err)
	}); err != nil {
		return err
	}
	if !s.runTo(st, later(s.Now(), within), func() bool { return answered }) {
		return st.failed("%s did not answer within %v", service.name, within)
	}
	if diff := difference(want, response, defaultTolerance); diff != "" {
		return st.failed("%s answered %v: %s", service.name, response, diff)
	}
	return nil
}

// A caller is a client of an action that the executor serves.
type caller struct {
	*actionclient.Client
	sent uint64
}

func (c *caller) lastGoal() (id ros.GoalID) {
	binary.BigEndian.PutUint64(id[:], c.sent)
	return id
}

func (s *Session) sendGoal(st *step) error {
	action := s.lookup(st, servesGoals)
	t, goal := s.message(st, "with", action, "_Goal")
	if t == nil {
		return nil
	}
	payload, err := t.Append(nil, goal)
	if err != nil {
		return err
	}
	if s.callers[action.name] == nil {
		if err := s.addCaller(action); err != nil {
			return err
		}
	}
	c := s.callers[action.name]
	s.runTo(st, s.Now()+slack, c.Available)
	s.acted()
	c.sent++
	return c.SendGoal(c.lastGoal(), payload)
}

func (s *Session) addCaller(action *link) error {
	t, err := s.types().Action(action.typeName)
	if err != nil {
		return err
	}
	c := new(caller)
	s.callers[action.name] = c
	c.Client, err = actionclient.New(s.node, action.name, t, actionclient.Handlers{
		// For a rejected goal, the server answers at once with the status 0.
		Goal: func(_ ros.GUID, id ros.GoalID, _ bool) { s.check(c.GetResult(id)) },
		Result: func(_ ros.GUID, _ ros.GoalID, _ ros.GoalStatus, payload []byte) {
			s.record(event{kind: "result", name: action.name, typ: t.GetResult.Response, payload: payload})
		},
	})
	return err
}

func (s *Session) cancelGoal(st *step) error {
	action := s.lookup(st, servesGoals)
	if action == nil {
		return nil
	}
	c := s.callers[action.name]
	if c == nil {
		return st.invalid("no step has sent a goal to %s", action.name)
	}
	s.acted()
	return c.Cancel(c.lastGoal())
}
