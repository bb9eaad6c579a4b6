//go:build ros

package ros_test

import (
	"syscall"
	"testing"
	"time"

	"github.com/btexec/btexec/internal/testkit/actor"
)

func TestAStreamIsStoppedForAFrozenOrKilledExecutor(t *testing.T) {
	onFloor(t, func(f floor) {
		base := f.peer("base", "base")
		executor := f.run(actor.Creeping)
		base.Expect(f, `speed 0\.1`)
		executor.Freeze(f)
		base.Expect(f, `speed 0\.0`)
		executor.Signal(f, syscall.SIGCONT)
		f.operator.Until("the pause", func() bool { return f.operator.Status.State == "paused" })
		f.operator.Pass(4 * time.Second) // until the watchdog has stopped repeating itself

		f.operator.Trigger("resume")
		base.Expect(f, `speed 0\.1`)
		executor.Kill()
		base.Expect(f, `speed 0\.0`)
	})
}

func TestLatchedHistoryDoesNotEndAWait(t *testing.T) {
	onFloor(t, func(f floor) {
		button := f.peer("button", "button", "--latched", "--pressed")
		f.run(actor.Mission{
			Tree:   "<Sequence><Pressed/><Drive/></Sequence>",
			Leaves: "Pressed: {wait_for: stop, type: std_msgs/msg/Bool, accept_if: msg.data}",
		})
		f.waitsFor("Pressed waits for a message on /stop")
		f.holds(2*time.Second, 0, 0)
		button.Type(f, "press")
		f.goal()
	})
}
