package executor

import (
	"cmp"
	"errors"
	"fmt"

	"go.uber.org/zap"

	"github.com/btexec/btexec/internal/runtime/goals"
	"github.com/btexec/btexec/pkg/bt"
	"github.com/btexec/btexec/pkg/leaves"
)

func idOf(n *bt.Node) int {
	if n == nil {
		return NoNode
	}
	return n.ID()
}

// report tells the log, the topics and the hooks what a tick or a halt between ticks did. Abort is
// the error that ended the tick, and outside the cause of a halt that no node is behind.
func (e *Executor) report(abort error, outside string) {
	changed := false
	for _, event := range e.program.Tree.Events() {
		if !event.Changed() && !event.Halted() {
			continue
		}
		changed = true
		n := event.Node
		if !n.Manifest().Kind.IsLeaf() {
			continue
		}
		e.status.leavesChanged = e.status.leavesChanged || event.From == bt.Running || event.To == bt.Running
		switch {
		case event.Halted() && abort != nil:
			e.halted(event, e.causeOfEnd(abort))
		case event.Halted():
			e.halted(event, cmp.Or(outside, e.causeOfHalt(event)))
		case event.From == bt.Running && event.To == bt.Failure:
			if words := e.binding.Explain(n); words != "" {
				e.emit(zap.WarnLevel, Event{Kind: LeafFailed, Node: n.ID(), By: NoNode, Status: bt.Failure, Text: n.Name() + " " + words})
			}
		}
	}
	if changed {
		e.publishTransitions()
	}
	for _, h := range e.hooks {
		if h.Ticked != nil {
			h.Ticked(&e.tick)
		}
	}
}

func (e *Executor) halted(event bt.Event, cause string) {
	n := event.Node
	for g := range e.goals.Goals() {
		if g.Leaf == n.ID() && g.Halted() && g.Cause == "" {
			g.Cause = cause
		}
	}
	e.status.halted(n.Name() + " halted: " + cause)
	e.status.causes = append(e.status.causes, cause)
	e.emit(zap.InfoLevel, Event{Kind: Halted, Node: n.ID(), By: idOf(event.Cause), Text: e.status.lastHalt})
}

func (e *Executor) causeOfHalt(event bt.Event) string {
	by := event.Cause
	if by == nil {
		return ""
	}
	if code, ok := by.Attr("_while"); ok && (by == event.Node || by.Last() == bt.Skipped) {
		return fmt.Sprintf("_while of %s turned false (%s)", by.Name(), code)
	}
	return e.describe(by)
}

func (e *Executor) causeOfEnd(abort error) string {
	if fault, ok := errors.AsType[*bt.Error](abort); ok {
		if unknown, ok := errors.AsType[*leaves.UnknownError](fault.Err); ok {
			return fault.Node.Name() + " is unknown: " + unknown.Cause
		}
	}
	if abort != nil {
		return abort.Error()
	}
	if decider := e.program.Tree.Decider(); decider != nil {
		return e.describe(decider)
	}
	return "every node was skipped"
}

// describe says what a node did in the last tick.
func (e *Executor) describe(n *bt.Node) string {
	name, status := n.Name(), n.Last()
	for _, guard := range []struct {
		attr   string
		forces bt.Status
	}{{"_failureIf", bt.Failure}, {"_successIf", bt.Success}} {
		if code, ok := n.Attr(guard.attr); ok && status == guard.forces {
			return fmt.Sprintf("%s returned %s (%s %s)", name, status, guard.attr, code)
		}
	}
	if words := e.binding.Explain(n); words != "" && status != bt.Skipped {
		return name + " " + words
	}
	if msec, ok := n.Attr("msec"); ok && n.Tag() == "Timeout" {
		return fmt.Sprintf("%s ran out (%s ms)", name, msec)
	}
	words := "returned " + status.String()
	switch kind := n.Manifest().Kind; {
	case kind == bt.KindCondition && status.Completed():
		words = fmt.Sprint("turned ", status == bt.Success)
	case status == bt.Running && kind.IsLeaf():
		words = "started"
	case status == bt.Running:
		words = "chose another child"
	}
	if code, ok := n.Attr("code"); ok {
		words += " (" + code + ")"
	}
	return name + " " + words
}

// goalChanged puts a step in a goal's life into words.
func (e *Executor) goalChanged(change goals.Change, g *goals.Goal) {
	event, level := Event{Node: g.Leaf, By: NoNode, Goal: g}, zap.InfoLevel
	switch change {
	case goals.Sent:
		e.sentGoal = true
		event.Kind, event.Text = GoalSent, fmt.Sprintf("%s sent goal %s to %s", g.Label, g.ID, g.Server.Name())
	case goals.Accepted:
		event.Kind, event.Text, level = GoalAccepted, g.String()+" was accepted", zap.DebugLevel
	case goals.Adopted:
		event.Kind, event.Text, level = GoalAdopted, fmt.Sprintf("cancelling %s: %s", g, g.Cause), zap.WarnLevel
		e.status.changed = true
	case goals.Overdue:
		event.Kind, level = GoalOverdue, zap.ErrorLevel
		event.Text = fmt.Sprintf("%s halted: %s; %s; still cancelling goal %s on %s", g.Label, g.Cause, g.Ending(), g.ID, g.Server.Name())
		e.status.halted(event.Text)
	case goals.Ended:
		event.Kind, event.Text = GoalEnded, g.Label+": "+g.Ending()
		if g.Halted() {
			event.Text = fmt.Sprintf("%s halted: %s; %s", g.Label, g.Cause, g.Ending())
			e.status.halted(event.Text)
		} else if g.Outcome != goals.Succeeded {
			level = zap.DebugLevel // the leaf reports its failure
		}
	}
	e.emit(level, event)
}
