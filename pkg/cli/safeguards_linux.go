package cli

import (
	"fmt"
	"os"

	"github.com/btexec/btexec/internal/runtime/footprint"
	"github.com/btexec/btexec/internal/runtime/jobcontrol"
	"github.com/btexec/btexec/internal/runtime/respawn"
	"github.com/btexec/btexec/internal/runtime/watchdog"
	"github.com/btexec/btexec/pkg/executor"
	"github.com/btexec/btexec/pkg/ros"
)

// safeguards keep the robot from moving when the process itself is killed, frozen, suspended or
// respawned.
type safeguards struct {
	marker *respawn.Marker // nil if none could be left
	code   footprint.Code
}

// newSafeguards runs before the middleware is opened.
func newSafeguards() safeguards { return safeguards{code: footprint.FindCode()} }

// becomeWatchdogIfAsked does not return in a process that was started as a watchdog.
func (app *App) becomeWatchdogIfAsked() {
	if !watchdog.Requested() {
		return
	}
	if err := watchdog.Main(app.Open); err != nil {
		fmt.Fprintln(os.Stderr, "watchdog:", err)
		os.Exit(1)
	}
	os.Exit(0)
}

// attach runs before the tree is loaded, and keeps a respawned node from starting it.
func (s *safeguards) attach(e *executor.Executor) {
	node := e.Node()
	var err error
	s.marker, err = respawn.Mark(respawn.Node{
		Domain: os.Getenv("ROS_DOMAIN_ID"), Name: node.FullName(), Tree: ros.ParamAs[string](node.Params(), "tree_file"),
	})
	if err != nil {
		node.Log().Warn("a respawn after a crash will not be noticed; set ROS_HOME to a writable directory: " + err.Error())
	} else if s.marker.Respawned {
		e.HoldStart("this node was started again after a crash, so it does not start by itself; call " + node.FullName() + "/start to run its tree")
	}
}

// start runs before the first turn of the loop.
func (s *safeguards) start(e *executor.Executor, enclave string) error {
	jobcontrol.PauseOnStop(e)
	footprint.TrimAfterLoads(e, s.code)
	footprint.KeepHeapSmall()
	return watchdog.Start(e, enclave)
}

// exited notes an exit that is no crash. A respawn that could not even start leaves the crash on
// record for the next.
func (s *safeguards) exited(started bool) {
	if s.marker != nil && (started || !s.marker.Respawned) {
		_ = s.marker.Remove() // at worst, the next start waits for ~/start and says why
	}
}
