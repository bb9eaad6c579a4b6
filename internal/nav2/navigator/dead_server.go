package navigator

import (
	"fmt"
	"time"

	"github.com/btexec/btexec/pkg/executor"
)

// lastChance is how long a server may stay silent after that has failed its leaf. With the default
// server_timeout, the two together are within the 4 s that Nav2's lifecycle manager gives a bond.
const lastChance = time.Second

// abortOnDeadServers ends a navigation when a managed server that it needs has died. A lifecycle
// manager would deactivate the navigator then. With none, the tree would go through all its
// recoveries, wait for the dead server in each, and move the robot for nothing.
func abortOnDeadServers(e *executor.Executor) {
	runsEnded := 0
	e.Observe(executor.Hooks{Event: func(event executor.Event) {
		if event.Kind == executor.RunEnded {
			runsEnded++
		}
		if event.Kind != executor.LeafFailed {
			return
		}
		lost, run := goalOnDeadServer(e, event.Node), runsEnded
		if lost == nil {
			return
		}
		e.Node().After(lastChance, func() {
			if run == runsEnded && lost.ManagedServerDead() && !hasSubstitute(e, lost) {
				e.Stop(fmt.Sprintf("the server of %s is gone or has stopped answering", lost.Action()), nil)
			}
		})
	}})
}

// goalOnDeadServer returns a goal that a leaf has left with a dead managed server, or nil.
func goalOnDeadServer(e *executor.Executor, leafID int) *executor.Goal {
	for g := range e.Goals() {
		if g.Leaf() == e.Tree().Node(leafID) && g.ManagedServerDead() {
			return g
		}
	}
	return nil
}

// hasSubstitute reports whether the tree has turned to another server of the same type.
func hasSubstitute(e *executor.Executor, lost *executor.Goal) bool {
	for g := range e.Goals() {
		if g.Type() != nil && g.Type().Name == lost.Type().Name && g.Action() != lost.Action() && !g.Halted() {
			return true
		}
	}
	return false
}
