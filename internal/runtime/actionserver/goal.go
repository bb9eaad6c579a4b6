package actionserver

import (
	"fmt"
	"slices"

	"github.com/btexec/btexec/internal/runtime/roswire"
	"github.com/btexec/btexec/pkg/ros"
	"github.com/btexec/btexec/pkg/rosmsg"
	"github.com/btexec/btexec/pkg/script"
)

var resultShape = &script.Shape{Fields: []string{"status", "result"}}

// A ServerGoal is a goal that a Server has received.
type ServerGoal struct {
	ID      ros.GoalID
	Client  ros.GUID     // the client's request writer
	Goal    script.Value // decoded
	Payload []byte       // the same, encoded with the action's Goal type

	server  *Server
	request ros.Request
	decided bool
	status  ros.GoalStatus
	stamp   ros.Stamp
	result  []byte
	waiting []ros.Request // for the result
}

// Status returns GoalUnknown until the goal is accepted, and for ever if it is rejected.
func (g *ServerGoal) Status() ros.GoalStatus { return g.status }

// Active reports whether the goal is accepted and has not ended.
func (g *ServerGoal) Active() bool { return g.status != ros.GoalUnknown && !g.status.Ended() }

// Accept tells the client that the goal is executing. Only the first Accept or Reject counts.
func (g *ServerGoal) Accept() {
	if g.decided {
		return
	}
	g.status, g.stamp = ros.GoalExecuting, ros.StampOf(g.server.node.Time())
	g.answer(StepGoalReply, 1)
	g.server.publishStatus()
}

// Reject refuses the goal.
func (g *ServerGoal) Reject() {
	if !g.decided {
		g.forget()
		g.answer(StepGoalReply, 0)
	}
}

// Feedback publishes a script.Value or a struct as the feedback of an active goal.
func (g *ServerGoal) Feedback(feedback any) error {
	if !g.Active() {
		return nil
	}
	s := g.server
	body, err := roswire.Encode(s.body, s.typ.Feedback, feedback)
	if err != nil {
		return err
	}
	s.body = body
	s.buf = roswire.WithID(s.buf, g.ID, body)
	return s.feedback.Write(s.buf)
}

// End gives an active goal its terminal status and its result: a script.Value, a struct, or nil for
// the defaults. If the result cannot be encoded, the goal is aborted and the error returned.
func (g *ServerGoal) End(status ros.GoalStatus, result any) error {
	if !g.Active() || !status.Ended() {
		return fmt.Errorf("a goal cannot go from %v to %v", g.status, status)
	}
	s := g.server
	var err error
	if g.result, err = g.encodeResult(status, result); err != nil {
		status = ros.GoalAborted
		g.result, _ = g.encodeResult(status, nil)
	}
	g.status = status
	s.publishStatus()
	g.sendResults()
	s.node.After(s.on.KeepResults, g.forget)
	return err
}

func (g *ServerGoal) encodeResult(status ros.GoalStatus, result any) ([]byte, error) {
	t := g.server.typ
	payload, err := roswire.Encode(nil, t.Result, result)
	if err != nil {
		return nil, err
	}
	// The status shifts the alignment of what follows it, so the result is encoded again.
	value, err := t.Result.Decode(payload)
	if err != nil {
		return nil, err
	}
	return t.GetResult.Response.Append(payload[:0], script.Record(resultShape, script.Int(int64(status)), value))
}

func (g *ServerGoal) answer(step Step, accepted uint64) {
	g.decided = true
	w := rosmsg.NewWriter(nil)
	w.Uint(1, accepted)
	roswire.WriteStamp(&w, g.stamp)
	payload := w.Payload()
	g.server.step(step, g.ID, func() { g.server.report(g.request.Write(payload)) })
}

func (g *ServerGoal) sendResults() {
	if !g.status.Ended() {
		return
	}
	for _, to := range g.waiting {
		g.server.step(StepResultReply, g.ID, func() { g.server.report(to.Write(g.result)) })
	}
	g.waiting = nil
}

func (g *ServerGoal) forget() {
	g.server.goals = slices.DeleteFunc(g.server.goals, func(other *ServerGoal) bool { return other == g })
}

func (g *ServerGoal) writeInfo(w *rosmsg.Writer) {
	w.Bytes(g.ID[:])
	roswire.WriteStamp(w, g.stamp)
}
