package leaf

import (
	"errors"
	"fmt"
	"slices"

	"github.com/btexec/btexec/internal/runtime/goals"
	"github.com/btexec/btexec/internal/runtime/statefile"
	"github.com/btexec/btexec/pkg/ros"
)

// inquiry is what is known of a step that a crash interrupted.
type inquiry uint8

const (
	asking     inquiry = iota // its server
	unknowable                // only an operator can say
	ended                     // its leaf gets that ending
	cancelled                 // its leaf starts again
)

// A recovery is the carrier of a call that the last process made, until its leaf is done with it.
// The call is paused, so the leaf takes it up as after any pause.
type recovery struct {
	carrier // the call's own
	call    *Call
	inquiry inquiry
	id      ros.GoalID // zero for a request or a task
	goal    *goals.Goal
	result  Ending
	doubt   string // why it is unknowable
}

// CheckSteps returns why some steps are not of the installed tree, or nil.
func (r *Runtime) CheckSteps(steps []statefile.Step) error {
	for _, step := range steps {
		if step.Node < 0 || step.Node >= r.tree.Len() || step.Call < 0 || step.Call >= len(r.callsOf[r.tree.Node(step.Node)]) {
			return fmt.Errorf("node %d of the tree sends nothing", step.Node)
		}
		_, isGoal := r.callsOf[r.tree.Node(step.Node)][step.Call].carrier.(*goalCarrier)
		_, known := goals.ParseOutcome(step.Outcome)
		if isGoal != (len(step.Goal) == len(ros.GoalID{})) || step.Outcome != "" && !known {
			return fmt.Errorf("%s is now another kind of leaf", r.tree.Node(step.Node).Name())
		}
	}
	return nil
}

// RecoverSteps takes over steps that CheckSteps has passed, after bt.Tree.Recover.
func (r *Runtime) RecoverSteps(steps []statefile.Step) {
	for _, step := range steps {
		c := r.callsOf[r.tree.Node(step.Node)][step.Call]
		rec := &recovery{carrier: c.carrier, call: c}
		copy(rec.id[:], step.Goal)
		_, streams := c.carrier.(*streamCarrier)
		switch outcome, known := goals.ParseOutcome(step.Outcome); {
		case known:
			rec.inquiry, rec.result = ended, Ending{Outcome: outcome, Reason: step.Reason, Answer: step.Answer, Assumed: step.Assumed}
		case streams:
			rec.giveUp("its stream on " + step.Name + " was cut short")
		case len(step.Goal) == 0 && step.Name == "":
			rec.giveUp("its work had not returned")
		case len(step.Goal) == 0:
			rec.giveUp("its request to " + step.Name + " was not answered")
		}
		c.carrier, c.state, c.name, c.listed = rec, callPaused, step.Name, true
		r.calls, r.records.recoveries = append(r.calls, c), append(r.records.recoveries, rec)
	}
}

func (rec *recovery) giveUp(doubt string) { rec.inquiry, rec.doubt = unknowable, doubt }

// update asks a goal's server, once that is there, and takes its answer.
func (rec *recovery) update() {
	if rec.inquiry != asking {
		return
	}
	r := rec.call.runtime
	if rec.goal == nil {
		if err := rec.connect(rec.call.name); err != nil {
			rec.giveUp(err.Error())
		} else if rec.reachable() {
			rec.goal = r.goals.Recover(rec.carrier.(*goalCarrier).server, rec.id, rec.call.node)
		}
		return
	}
	switch outcome, reason, answer := rec.goal.Outcome(); outcome {
	case goals.Pending:
		return
	case goals.Canceled:
		rec.inquiry = cancelled
	case goals.Succeeded, goals.Aborted:
		rec.inquiry = ended
		rec.result = Ending{Outcome: outcome, Reason: reason, Answer: answer, Assumed: outcome == goals.Succeeded && answer == nil}
	default:
		rec.giveUp(reason)
	}
	r.news = true
}

func (rec *recovery) ending() Ending { return rec.result }

func (rec *recovery) progress() (ros.GoalID, Ending) { return rec.id, rec.result }

func (rec *recovery) interrupt(goals.Cause) {}

func (rec *recovery) fate() fate {
	switch rec.inquiry {
	case ended:
		return stands
	case cancelled:
		return undone
	}
	return undecided
}

func (rec *recovery) end(cause goals.Cause) {
	r := rec.call.runtime
	r.goals.Halt(rec.goal, cause)
	rec.call.carrier = rec.carrier
	r.records.recoveries = slices.DeleteFunc(r.records.recoveries, func(other *recovery) bool { return other == rec })
}

// Interrupted counts the steps whose servers are being asked, and those whose fate cannot be learnt.
func (r *Runtime) Interrupted() (asked, unknown int) {
	for _, rec := range r.records.recoveries {
		switch rec.inquiry {
		case asking:
			asked++
		case unknowable:
			unknown++
		}
	}
	return asked, unknown
}

// DescribeInterrupted names those steps.
func (r *Runtime) DescribeInterrupted() (words []string) {
	node := r.node.FullName()
	for _, rec := range r.records.recoveries {
		leaf := fmt.Sprintf("%s (%v)", rec.call.node.Name(), rec.call.node.Pos())
		switch rec.inquiry {
		case asking:
			words = append(words, fmt.Sprintf("asking %s what became of goal %s of %s", rec.call.name, rec.id, leaf))
		case unknowable:
			words = append(words, fmt.Sprintf("it is unknown whether %s was done, since %s; call %s/confirm_step if it was, or %[3]s/repeat_step",
				leaf, rec.doubt, node))
		}
	}
	return words
}

// SettleStep takes an operator's word on one interrupted step, and returns the name of its leaf. A
// step that is unknowable comes before one whose server has not answered.
func (r *Runtime) SettleStep(done bool) (string, error) {
	for _, wanted := range []inquiry{unknowable, asking} {
		for _, rec := range r.records.recoveries {
			if rec.inquiry != wanted {
				continue
			}
			rec.inquiry, r.news = cancelled, true
			if done {
				rec.inquiry, rec.result = ended, Ending{Outcome: goals.Succeeded, Assumed: true}
			}
			return rec.call.node.Name(), nil
		}
	}
	return "", errors.New("no step is in doubt")
}
