package executor

import (
	"fmt"

	"go.uber.org/zap"
	"go.uber.org/zap/zapcore"

	"github.com/btexec/btexec/internal/runtime/causes"
	"github.com/btexec/btexec/internal/runtime/goals"
	"github.com/btexec/btexec/pkg/bt"
)

func idOf(n *bt.Node) int {
	if n == nil {
		return NoNode
	}
	return n.ID()
}

// LeafOf returns the ID of the loaded tree's node that asked for a goal, or NoNode.
func (e *Executor) LeafOf(g *Goal) int {
	if leaf := g.Leaf(); leaf != nil && leaf.Tree() == e.Tree() {
		return leaf.ID()
	}
	return NoNode
}

// report tells the log, the topics and the hooks what a tick, or a halt between ticks, did.
func (e *Executor) report() {
	e.reportLogLines()
	changed := false
	for event := range e.program.Tree.Changes() {
		changed = true
		if event.Node.Manifest().Kind.IsLeaf() {
			e.reportLeaf(event)
		}
		if causes.EndsAttempt(event) {
			e.reportAttempt(event)
		}
	}
	if changed {
		e.publishTransitions()
		e.keeper.changed(otherSaveGap)
	}
	for _, h := range e.hooks {
		if h.Ticked != nil {
			h.Ticked(&e.schedule.tick)
		}
	}
}

func (e *Executor) reportLeaf(event bt.Event) {
	n := event.Node
	if event.From == bt.Running || event.To == bt.Running {
		e.status.leavesChanged = true
		e.keeper.changed(stepSaveGap)
	}
	switch {
	case event.Halted():
		e.status.halted(n.Name() + " halted: " + e.runtime.CauseOfHalt(event))
		e.emit(zap.InfoLevel, Event{Kind: Halted, Node: n.ID(), By: idOf(event.Cause), Text: e.status.lastHalt})
	case event.From == bt.Running && event.To == bt.Failure:
		if words := e.runtime.Explain(n, bt.Failure); words != "" {
			e.emit(zap.WarnLevel, Event{Kind: LeafFailed, Node: n.ID(), By: NoNode, Status: bt.Failure, Text: n.Name() + " " + words})
		}
	}
}

func (e *Executor) reportAttempt(end bt.Event) {
	if n, cause := causes.OfAttempt(end, e.runtime.Explain); n != nil {
		text := "an attempt of " + end.Node.Parent().Name() + " failed: " + cause
		e.emit(zap.InfoLevel, Event{Kind: LeafFailed, Node: n.ID(), By: NoNode, Status: bt.Failure, Text: text})
	}
}

var logLevels = map[string]zapcore.Level{"debug": zap.DebugLevel, "info": zap.InfoLevel, "warn": zap.WarnLevel, "error": zap.ErrorLevel}

// A logLine is what a Log node has said in the pass that is under way.
type logLine struct {
	level zapcore.Level
	event Event
}

// logMessage takes down what a Log node says. What a Fail says is reported as a cause.
func (e *Executor) logMessage(n *bt.Node, level, text string) {
	if zapLevel, isLog := logLevels[level]; isLog && e.log.Core().Enabled(zapLevel) {
		e.logLines = append(e.logLines, logLine{zapLevel, Event{Kind: Logged, Node: n.ID(), By: NoNode, Text: text}})
	}
}

// reportLogLines comes after a pass, so that the start of a run is told before its first message.
func (e *Executor) reportLogLines() {
	for _, line := range e.logLines {
		e.emit(line.level, line.event)
	}
	e.logLines = e.logLines[:0]
}

// goalChanged puts a step in a goal's life into words.
func (e *Executor) goalChanged(change goals.Change, g *Goal) {
	event, level := Event{Node: e.LeafOf(g), By: NoNode, Goal: g}, zap.InfoLevel
	switch change {
	case goals.Sending:
		e.run.sentGoal = true
		event.Kind, event.Text = GoalSent, fmt.Sprintf("%s sent goal %s to %s", g.Label(), g.ID(), g.Action())
	case goals.Accepted:
		event.Kind, event.Text, level = GoalAccepted, g.String()+" was accepted", zap.DebugLevel
	case goals.Adopted:
		event.Kind, event.Text, level = GoalAdopted, fmt.Sprintf("cancelling %s: %s", g, g.Cause()), zap.WarnLevel
		e.status.changed = true
	case goals.Overdue:
		event.Kind, level = GoalOverdue, zap.ErrorLevel
		event.Text = fmt.Sprintf("%s halted: %s; %s; still cancelling goal %s on %s", g.Label(), g.Cause(), g.Ending(), g.ID(), g.Action())
		e.status.halted(event.Text)
	case goals.Ended:
		e.keeper.changed(stepSaveGap)
		event.Kind, event.Text = GoalEnded, g.Label()+": "+g.Ending()
		if outcome, _, _ := g.Outcome(); g.Halted() {
			event.Text = g.Label() + " halted: " + g.Cause()
			if ending := g.Ending(); ending != g.Cause() { // of a lost goal nothing more may be known
				event.Text += "; " + ending
			}
			e.status.halted(event.Text)
		} else if outcome != goals.Succeeded {
			level = zap.DebugLevel // the leaf reports its failure
		}
	}
	e.emit(level, event)
}
