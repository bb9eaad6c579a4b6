package serve

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/btexec/btexec/internal/runtime/actionserver"
	"github.com/btexec/btexec/pkg/bt"
	"github.com/btexec/btexec/pkg/executor"
	"github.com/btexec/btexec/pkg/ros"
	"github.com/btexec/btexec/pkg/rosmsg"
	"github.com/btexec/btexec/pkg/script"
)

// A mission is an accepted goal.
type mission struct {
	*actionserver.ServerGoal
	*offer
	choice
	began    ros.Elapsed
	reports  *ros.Timer
	warned   bool // of faulty feedback
	tookOver bool // its run began for another goal
	outputs  []output

	goalFault string // why it never ran, if it was faulty
	status    ros.GoalStatus
	result    script.Value
}

func (o *offer) newMission(g *actionserver.ServerGoal, tree choice, tookOver bool) *mission {
	m := &mission{ServerGoal: g, offer: o, choice: tree, began: o.node.Elapsed(), tookOver: tookOver}
	o.director.Edit(func(*bt.Blackboard) { m.outputs = watchOutputs(tree.program) })
	m.reports = o.node.Every(o.feedbackPeriod(), m.report)
	return m
}

func (m *mission) entry(key string) script.Value { return m.program.Tree.Blackboard().Get(key) }

func noEntries(string) script.Value { return script.Value{} }

func (m *mission) report() {
	feedback, err := m.message(m.feedback, m.entry, "", "")
	if err = errors.Join(err, m.Feedback(feedback)); err != nil && !m.warned {
		m.warned = true
		m.node.Log().Warn(fmt.Sprintf("%s: feedback: %v", m.endpoint.Name(), err))
	}
}

// runEnded concludes the goal. Its result is sent once the robot has stopped, which is what a client
// takes it to mean; if one of the run's own goals will not stop, the goal is aborted.
func (m *mission) runEnded(run executor.Ending) {
	canceling := m.Status() == ros.GoalCanceling
	status, reason := ros.GoalAborted, run.Reason()
	switch {
	case m.tookOver && run.Status == bt.Success && !canceling && !m.served():
		m.tookOver = false
		m.node.Log().Info(fmt.Sprintf("%s: %s does not hold, so the tree starts over for goal %v", m.endpoint.Name(), m.param(doneKey), m.ID))
		err := m.director.Start(false)
		if err == nil {
			return
		}
		reason = err.Error()
	case run.Status == bt.Success || run.Status == bt.Skipped:
		status, reason = ros.GoalSucceeded, ""
	case canceling:
		status = ros.GoalCanceled
	}
	m.conclude(status, reason)
	m.director.WhenStopped(run, func(unstopped error) {
		if unstopped != nil {
			m.abort(unstopped.Error())
		}
		m.end()
	})
}

// served reports whether a run that has succeeded did so for the goal that it took over.
func (m *mission) served() bool {
	if m.done == nil {
		return true
	}
	holds, err := m.done.holds(m.entry)
	if err != nil {
		m.node.Log().Warn(err.Error())
	}
	return holds
}

// conclude takes the result from the blackboard, before another run changes that.
func (m *mission) conclude(status ros.GoalStatus, reason string) *mission {
	m.current, m.status = nil, status
	m.reports.Stop()
	var err error
	m.result, err = m.message(m.offer.result, m.entry, strings.ToLower(status.String()), reason)
	if err != nil {
		m.abort("its result cannot be made: " + err.Error())
	}
	return m
}

// abort overrules how a concluded goal ends.
func (m *mission) abort(reason string) {
	m.node.Log().Error(fmt.Sprintf("%s: goal %v: %s", m.endpoint.Name(), m.ID, reason))
	values := slices.Clone(m.result.Items())
	for i, name := range m.result.Shape().Fields {
		if m.isReasonField(name) {
			values[i] = script.String(reason)
		} else if name == successField && m.action.Result.Fields[i].TypeName() == "bool" {
			values[i] = script.Bool(false)
		}
	}
	m.status, m.result = ros.GoalAborted, script.Record(m.result.Shape(), values...)
}

func (m *mission) end() {
	if err := m.End(m.status, m.result); err != nil {
		m.node.Log().Error(fmt.Sprintf("%s: result: %v", m.endpoint.Name(), err))
	}
	m.node.Log().Info(fmt.Sprintf("%s: goal %v %v", m.endpoint.Name(), m.ID, m.Status()))
}

// The names that feedback and result expressions may read, beside entries.
const (
	outcomeName = "outcome"
	reasonName  = "reason"
	elapsedName = "elapsed"
	outputsName = "outputs"
	faultName   = "goal_fault"
)

// The values of goal_fault, beside "".
const treeFault, entriesFault, busyFault = "tree", "entries", "busy"

// The fields in which results commonly say whether something went wrong, and what.
const successField = "success"

var reasonFields = []string{"message", "error_msg", "return_message"}

// message returns the feedback or, if there is an outcome, the result.
func (m *mission) message(l *layout, entry lookup, outcome, reason string) (script.Value, error) {
	// RunTree's result is btexec's own account, whatever entries a tree happens to have.
	if m.action.Name == runTreeType && len(m.groups[resultGroup]) == 0 {
		entry = noEntries
	}
	return l.fill(func(name string) script.Value {
		switch v := entry(name); {
		case v.Kind() != script.KindNone:
			return v
		case name == elapsedName:
			return script.Float(max(0, m.node.Elapsed().Sub(m.began)).Seconds())
		case outcome == "":
		case name == faultName:
			return script.String(m.goalFault)
		case name == outcomeName:
			return script.String(outcome)
		case name == reasonName || m.isReasonField(name):
			return script.String(reason)
		case name == successField:
			return script.Bool(m.status == ros.GoalSucceeded)
		case name == outputsName && (m.isText(name) || !slices.Contains(m.action.Result.Shape.Fields, name)):
			return script.String(written(m.outputs))
		}
		return script.Value{}
	})
}

func (o *offer) isText(resultField string) bool {
	f, err := o.action.Result.Field(resultField)
	return err == nil && f.Kind == rosmsg.String && f.Array == rosmsg.Single
}

func (o *offer) isReasonField(name string) bool {
	return slices.Contains(reasonFields, name) && o.isText(name)
}

func (o *offer) resultHasReason() bool { return slices.ContainsFunc(reasonFields, o.isText) }
