package executor_test

import (
	"testing"
	"time"

	"github.com/btexec/btexec/pkg/ros"
)

// newRCLRig is a rig whose nodes have the vendor of the transport on rcl.
func newRCLRig(t *testing.T) *rig {
	r := newRig(t)
	r.drive.process.Close()
	r.dock.process.Close()
	r.Vendor = ros.AnyRMW
	r.drive, r.dock = r.serve("drive"), r.serve("dock")
	return r
}

func TestThroughRCLABusyServerKeepsItsGoal(t *testing.T) {
	r := newRCLRig(t)
	r.run(`<Fallback><Drive/><Dock/></Fallback>`)
	g := r.goal(r.drive, 1, second)
	r.RunFor(100 * ms)
	r.drive.process.Stall(time.Minute)
	r.RunFor(time.Minute + second)
	r.check(len(r.dock.Goals) == 0 && g.Cancels == 0, "the goal was given up")
}

func TestThroughRCLASilentServerFailsItsLeafButHoldsBackTheFallback(t *testing.T) {
	r := newRCLRig(t)
	r.run(`<Fallback><Drive/><Dock/></Fallback>`, "cancel_timeout:=1.0")
	r.goal(r.drive, 1, second)
	r.RunFor(100 * ms)
	r.drive.process.Crash()
	r.Logged(3*second, "gone or has stopped answering")
	r.RunFor(3 * second)
	r.check(len(r.dock.Goals) == 0, "a goal left while the silent server was on the graph")
	r.goal(r.dock, 1, 30*second)
}
