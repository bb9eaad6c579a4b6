package executor

import (
	"go.uber.org/zap"

	"github.com/btexec/btexec/internal/runtime/leaf"
	"github.com/btexec/btexec/pkg/bt"
)

// afterCleanUps calls f once no clean-up is underway, which is usually at once. It is for whatever
// would take the tree or its entries from under one. No run starts before f has been called.
func (e *Executor) afterCleanUps(f func()) {
	e.postponed = append(e.postponed, f)
	e.runPostponed()
}

func (e *Executor) runPostponed() {
	for len(e.postponed) > 0 && !e.runtime.CleaningUp() {
		f := e.postponed[0]
		e.postponed = e.postponed[1:]
		f()
	}
}

// betweenRuns calls f at once if a run is underway, and otherwise when the last one has cleaned up.
func (e *Executor) betweenRuns(f func()) {
	if e.run.progress == underway {
		f()
	} else {
		e.afterCleanUps(f)
	}
}

// cleanUpsTicked follows a tick of the clean-ups alone.
func (e *Executor) cleanUpsTicked() {
	e.reportLogLines()
	for range e.program.Tree.Changes() {
		e.schedule.tick = Tick{Number: e.schedule.tick.Number, Between: true}
		e.report()
		return
	}
}

// reportCleanUps tells the log, and whoever waits for the robot to stop, of those that did not succeed.
func (e *Executor) reportCleanUps(pass leaf.Pass) {
	for _, ended := range pass.Faults {
		fault := ended.Err
		e.status.halted(fault.Error())
		e.emit(zap.ErrorLevel, Event{Kind: LeafFailed, Node: ended.Node.ID(), By: NoNode, Status: bt.Failure, Text: fault.Error()})
		for i := range e.stopWaiters {
			e.stopWaiters[i].faults = append(e.stopWaiters[i].faults, fault)
		}
	}
}
