//go:build ros

package ros_test

import (
	"flag"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/btexec/btexec/internal/testkit/actor"
	"github.com/btexec/btexec/internal/testkit/wiretest"
)

// These tests hold the promise that silence is never permission against rclpy nodes, each in a
// process of its own.

var starts = flag.Int("starts", 5, "how often each start-up race is run")

const (
	maxAge = "max_age: 1s"
	// pastMaxAge is long enough for a message to have expired, and a run to have started after that.
	pastMaxAge = 2500 * time.Millisecond
)

// stoppedByDoor has one goal, which the button /door has cancelled while /desk stays released.
func (f floor) stoppedByDoor(flags ...string) (door *wiretest.Process) {
	f.Helper()
	f.peer("button", "desk")
	door = f.peer(append([]string{"button", "door"}, flags...)...)
	f.run(guarded(maxAge))
	goal := f.goal()
	door.Type(f, "press")
	f.canceled(goal)
	return door
}

func TestAPressedButtonThatFallsSilentStillCounts(t *testing.T) {
	onFloor(t, func(f floor) {
		door := f.stoppedByDoor()
		door.Type(f, "mute")
		f.holds(pastMaxAge, 1, 0)
		f.waitsFor("/door")

		// It has not left, so it is not forgotten; nor does a reload forget it.
		f.operator.Ask("forget_publishers")
		f.operator.Trigger("reload")
		f.holds(pastMaxAge, 1, 0)
		door.Type(f, "release")
		f.goal()
	})
}

func TestAKilledButtonCountsUntilItIsRestarted(t *testing.T) {
	onFloor(t, func(f floor) {
		f.stoppedByDoor().Kill()
		f.peer("button", "another")
		f.holds(pastMaxAge, 1, 0)
		f.waitsFor("/door")
		f.peer("button", "door")
		f.goal()
	})
}

func TestAPressedButtonThatHasLeftCountsUntilItIsForgotten(t *testing.T) {
	for name, leave := range map[string]func(floor, *wiretest.Process){
		"exit": func(f floor, door *wiretest.Process) { door.Type(f, "exit") },
		"kill": func(_ floor, door *wiretest.Process) { door.Kill() },
	} {
		t.Run(name, func(t *testing.T) {
			onFloor(t, func(f floor) {
				leave(f, f.stoppedByDoor())
				f.holds(pastMaxAge, 1, 0)
				// A killed one has left only when its lease has ended.
				wiretest.Eventually(f, "a goal after ~/forget_publishers", func() bool {
					f.operator.Ask("forget_publishers")
					f.operator.Pass(time.Second)
					return f.server.Update().Started > 1
				})
			})
		})
	}
}

func TestALatchedButtonBesideAPeriodicOne(t *testing.T) {
	onFloor(t, func(f floor) {
		door := f.stoppedByDoor("--latched")
		f.holds(pastMaxAge, 1, 0)
		f.operator.Trigger("reload")
		f.holds(pastMaxAge, 1, 0)
		door.Type(f, "release")
		f.goal()
		f.holds(pastMaxAge, 2, 1)
	})
}

func TestUnderAllOnlyACleanExitIsExcused(t *testing.T) {
	onFloor(t, func(f floor) {
		f.peer("button", "desk")
		door, gate := f.peer("button", "door"), f.peer("button", "gate")
		f.run(guarded(maxAge + ", publishers: all"))
		goal := f.goal()
		door.Type(f, "exit")
		if f.net.ThroughRCL() { // where no exit is known to be clean
			f.canceled(goal)
			f.waitsFor("/door")
			return
		}
		f.holds(pastMaxAge, 1, 1)
		gate.Kill()
		f.canceled(goal)
		f.waitsFor("/gate")
		f.holds(pastMaxAge, 1, 0)
	})
}

func TestAMessageThatCannotAgeDiesWithItsPublisher(t *testing.T) {
	onFloor(t, func(f floor) {
		door := f.peer("button", "door", "--latched")
		f.run(guarded("max_age: never"))
		goal := f.goal()
		door.Kill()
		killed := time.Now()
		f.canceled(goal)
		f.Logf("cancelled after %v", time.Since(killed))
		f.holds(time.Second, 1, 0)
		f.peer("button", "door", "--latched")
		f.goal()
	})
}

func TestAClockThatLeavesEndsTheRun(t *testing.T) {
	for name, leave := range map[string]func(floor, *wiretest.Process){
		"exit": func(f floor, clock *wiretest.Process) { clock.Type(f, "exit") },
		"kill": func(_ floor, clock *wiretest.Process) { clock.Kill() },
	} {
		t.Run(name, func(t *testing.T) {
			onFloor(t, func(f floor) {
				f.peer("button", "door")
				clock := f.peer("clock", "simulator")
				executor := f.run(guarded(maxAge, "use_sim_time:=true"))
				goal := f.goal()
				leave(f, clock)
				f.canceled(goal)
				executor.Expect(f, "ended in FAILURE: .*/clock")
				f.holds(time.Second, 1, 0)
			})
		})
	}
}

func TestMinPublishersAreWaitedFor(t *testing.T) {
	onFloor(t, func(f floor) {
		f.peer("button", "desk")
		f.run(guarded(maxAge + ", min_publishers: 2"))
		f.waitsFor("/stop")
		f.holds(pastMaxAge, 0, 0)
		f.peer("button", "door")
		f.goal()
	})
}

func TestADefaultStandsInForASilentTopic(t *testing.T) {
	onFloor(t, func(f floor) {
		f.run(guarded(maxAge + ", default: {data: false}"))
		goal := f.goal()
		f.peer("button", "door", "--pressed")
		f.canceled(goal)
	})
}

func TestAPressedButtonWinsTheRaceAtStartUp(t *testing.T) {
	for name, race := range map[string]struct {
		keys    string
		buttons [][]string
	}{
		"two buttons": {maxAge, [][]string{{"desk"}, {"door", "--pressed"}}},
		"latched":     {maxAge, [][]string{{"desk"}, {"door", "--pressed", "--latched"}}},
		"default":     {maxAge + ", default: {data: false}", [][]string{{"door", "--pressed"}}},
	} {
		t.Run(name, func(t *testing.T) {
			onFloor(t, func(f floor) {
				for _, button := range race.buttons {
					f.peer(append([]string{"button"}, button...)...)
				}
				for range *starts {
					executor := f.run(guarded(race.keys))
					// Either is what it says once it has heard the pressed button.
					executor.Expect(f, "disagree|ended in FAILURE")
					executor.Stop(syscall.SIGINT, wiretest.Patience)
				}
				f.Logf("%d of %d starts sent a goal", f.server.Update().Started, *starts)
				f.holds(0, 0, 0)
			})
		})
	}
}

func TestTheExecutorsOwnDiagnosticsSatisfyNoGuard(t *testing.T) {
	onFloor(t, func(f floor) {
		f.run(actor.Mission{
			Tree:   "<ReactiveSequence><Healthy/><Drive/></ReactiveSequence>",
			Leaves: "Healthy: {topic: /diagnostics, type: diagnostic_msgs/msg/DiagnosticArray, max_age: 2s, succeed_if: len(msg.status) > 0}",
		})
		f.waitsFor("/diagnostics")
		f.holds(pastMaxAge, 0, 0)
		motors := f.peer("health", "motors")
		goal := f.goal()
		motors.Type(f, "mute")
		f.canceled(goal)
	})
}

func TestAStallWithHealthyPublishersEndsNothing(t *testing.T) {
	onFloor(t, func(f floor) {
		f.peer("button", "desk")
		f.peer("button", "door")
		executor := f.run(guarded("max_age: 0.5s, publishers: all"))
		f.goal()
		for range *starts {
			executor.Freeze(f)
			time.Sleep(600 * time.Millisecond)
			executor.Signal(f, syscall.SIGCONT)
			f.holds(500*time.Millisecond, 1, 1)
		}
	})
}

func TestAMessageOfTheFirstTickIsHeard(t *testing.T) {
	onFloor(t, func(f floor) {
		listener := f.peer("listener", "lamp")
		mission := actor.Mission{
			Tree: "<Light/>", Leaves: "Light: {publish: lamp, type: std_msgs/msg/Bool, message: {data: true}}",
			Params: []string{"on_finish:=exit"},
		}
		for start := range *starts {
			f.run(mission).Wait(f)
			wiretest.Eventually(f, "the message", func() bool { return strings.Count(listener.Output(), "heard True") > start })
		}
	})
}

func TestTheWatchdogCancelsForAKilledOrFrozenExecutor(t *testing.T) {
	onFloor(t, func(f floor) {
		executor := f.run(actor.Mission{Tree: "<Drive/>"})
		goal := f.goal()
		executor.Freeze(f)
		f.canceled(goal)
		executor.Signal(f, syscall.SIGCONT)
		f.operator.Until("the pause", func() bool { return f.operator.Status.State == "paused" })
		f.operator.Trigger("resume")
		goal = f.goal()
		executor.Kill()
		f.canceled(goal)
	})
}
