package e2e

import (
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/btexec/btexec/internal/testkit/actor"
	"github.com/btexec/btexec/internal/testkit/child"
	"github.com/btexec/btexec/internal/testkit/wiretest"
)

// These tests say what happens when the executor dies or freezes; test/bench measures how soon.

// withFallback would send a goal to the arm if it took a cancelled Drive for a failure.
var withFallback = actor.Mission{Tree: "<Fallback><Drive/><Arm/></Fallback>", Leaves: "Arm: {<<: *drive, action: arm}"}

// watchdogOf waits until the executor has a watchdog other than the given one, and returns its pid.
func watchdogOf(t *testing.T, executor *wiretest.Process, other int) (pid int) {
	t.Helper()
	wiretest.Eventually(t, "a watchdog", func() bool {
		children := child.Descendants(executor.Pid())
		if len(children) != 1 || children[0] == other {
			return false
		}
		pid = children[0]
		return true
	})
	return pid
}

func expectGone(t *testing.T, pid int) {
	t.Helper()
	wiretest.Eventually(t, "the watchdog to end", func() bool { return !child.Alive(pid) })
}

func TestAKilledExecutorsGoalsAreCancelled(t *testing.T) {
	each(t, func(t *testing.T, net *wiretest.Net) {
		server, arm := actor.StartServer(t, net), actor.StartServer(t, net, "-action", "/robot/left_arm")
		net.Start(t, wiretest.Build(t, "cmd/btexec"), append(drive.Args(t), "-r", "__node:=other")...)
		others := server.Await(t, "start")
		mission := actor.Mission{Tree: "<Parallel><Drive/><Arm/></Parallel>", Leaves: "Arm: {<<: *drive, action: arm}"}
		args := append(mission.Args(t), "-r", "__ns:=/robot", "-r", actor.Action+":=/"+actor.Action)
		for _, part := range []string{"send_goal", "get_result", "cancel_goal", "feedback", "status"} {
			args = append(args, "-r", "arm/_action/"+part+":=left_arm/_action/"+part) // as Humble's users must
		}
		executor := net.Start(t, wiretest.Build(t, "cmd/btexec"), args...)
		driving, reaching := server.Await(t, "start"), arm.Await(t, "start")
		watchdog := watchdogOf(t, executor, 0)

		executor.Kill() // its whole process group
		expectCanceled(t, server, driving)
		expectCanceled(t, arm, reaching)
		expectGone(t, watchdog)
		if live := server.Update().Live; !slices.Equal(live, []string{others.ID}) {
			t.Errorf("live goals are %v, want only the other executor's %s", live, others.ID)
		}
	})
}

func TestTheWatchdogUsesTheExecutorsEnclave(t *testing.T) {
	each(t, func(t *testing.T, net *wiretest.Net) {
		net = net.Secured(t, map[string]string{"/server": "*", "/brain": "*"})
		server := actor.StartServer(t, net.With("ROS_SECURITY_ENCLAVE_OVERRIDE=/server"))
		executor := net.Start(t, wiretest.Build(t, "cmd/btexec"), append(drive.Args(t), "-e", "/brain")...)
		goal := server.Await(t, "start")
		executor.Kill()
		expectCanceled(t, server, goal)
	})
}

func TestACrashOffTheLoopCancels(t *testing.T) {
	each(t, func(t *testing.T, net *wiretest.Net) {
		server, operator := actor.StartServer(t, net), actor.NewOperator(t, net)
		executor := net.StartRole(t, customRole, onPress("<BoomElsewhere/>").Args(t)...)
		operator.Stop(false)
		goal := server.Await(t, "start")
		operator.Stop(true)
		executor.Expect(t, "panic: boom")
		expectCanceled(t, server, goal)
	})
}

func TestAFrozenExecutorIsCancelledForAndComesBackPaused(t *testing.T) {
	each(t, func(t *testing.T, net *wiretest.Net) {
		server, arm, operator := actor.StartServer(t, net), actor.StartServer(t, net, "-action", "arm"), actor.NewOperator(t, net)
		executor := withFallback.Start(t, net)
		goal := server.Await(t, "start")
		executor.Freeze(t)
		expectCanceled(t, server, goal)
		executor.Signal(t, syscall.SIGCONT)
		executor.Expect(t, "the executor was frozen .* the watchdog cancelled its goals")
		operator.Until("the pause", func() bool { return operator.Status.State == "paused" })

		operator.Trigger("resume")
		again := server.Await(t, "start")
		expectNoGoal(t, arm)
		// Having acted once, the watchdog still watches.
		executor.Kill()
		expectCanceled(t, server, again)
	})
}

func TestALeafThatBlocksTheLoopIsAFreeze(t *testing.T) {
	each(t, func(t *testing.T, net *wiretest.Net) {
		server, operator := actor.StartServer(t, net), actor.NewOperator(t, net)
		executor := net.StartRole(t, customRole, onPress("<ReadLine/>").Args(t)...)
		operator.Stop(false)
		goal := server.Await(t, "start")
		operator.Stop(true)
		expectCanceled(t, server, goal)
		executor.Type(t, "go on")
		operator.Until("the pause", func() bool { return operator.Status.State == "paused" })
		if server.Update().Started != 1 || operator.Status.Result != "" {
			t.Errorf("the run went on: %d goals, status %+v", server.Started, operator.Status)
		}
	})
}

func TestAShortStallEndsNothing(t *testing.T) {
	each(t, func(t *testing.T, net *wiretest.Net) {
		server, operator := actor.StartServer(t, net), actor.NewOperator(t, net)
		// At this rate only the heartbeat's own timer turns the loop often enough.
		executor := actor.Mission{Tree: "<Drive/>", Params: []string{"tick_rate:=0.1"}}.Start(t, net)
		server.Await(t, "start")
		for range 3 {
			began := time.Now()
			executor.Freeze(t)
			time.Sleep(600 * time.Millisecond)
			executor.Signal(t, syscall.SIGCONT)
			operator.SetParam("bt_executor", "restart_delay", 1)
			if took := time.Since(began); took > 950*time.Millisecond {
				t.Skipf("the machine is so busy that the stall took %v", took)
			}
			operator.Pass(450 * time.Millisecond)
		}
		if strings.Contains(server.Output(), "cancel") || operator.Status.State != "running" {
			t.Errorf("the stall disturbed the run, whose status is %+v", operator.Status)
		}
	})
}

func TestAWatchdogThatDiesIsReplaced(t *testing.T) {
	each(t, func(t *testing.T, net *wiretest.Net) {
		server := actor.StartServer(t, net)
		executor := drive.Start(t, net)
		goal := server.Await(t, "start")
		first := watchdogOf(t, executor, 0)
		if err := syscall.Kill(first, syscall.SIGKILL); err != nil {
			t.Fatal(err)
		}
		executor.Expect(t, "the watchdog has ended")
		second := watchdogOf(t, executor, first)
		wiretest.Eventually(t, "a session of its own", func() bool {
			group, _ := syscall.Getpgid(second)
			return group == second
		})
		executor.Kill()
		expectCanceled(t, server, goal)
	})
}

func TestACleanExitLeavesNoWatchdog(t *testing.T) {
	each(t, func(t *testing.T, net *wiretest.Net) {
		server := actor.StartServer(t, net)
		executor := drive.Start(t, net)
		server.Await(t, "start")
		watchdog := watchdogOf(t, executor, 0)
		executor.Stop(syscall.SIGINT, wiretest.Patience) // as Ctrl-C does, to the whole group
		expectExit(t, executor, 0)
		if child.Alive(watchdog) || strings.Contains(executor.Output(), "watchdog]") {
			t.Error("the watchdog acted, or is still there")
		}
	})
}

func TestAGoalOfAServerThatHasLeftKeepsNoWatchdog(t *testing.T) {
	each(t, func(t *testing.T, net *wiretest.Net) {
		robot := actor.StartSimbot(t, net, "speed:=0.01")
		executor := actor.StartReference(t, net, actor.Restarting...)
		robot.Expect(t, "navigate_to_pose: goal accepted")
		watchdog := watchdogOf(t, executor, 0)
		robot.Stop(syscall.SIGINT, wiretest.Patience)
		executor.Expect(t, "ended in FAILURE")
		executor.Signal(t, syscall.SIGINT)
		if executor.Wait(t) == 0 && child.Alive(watchdog) {
			t.Error("the watchdog has outlived a clean exit")
		}
	})
}

func TestAWatchdogThatIsToldToEndCancelsFirst(t *testing.T) {
	each(t, func(t *testing.T, net *wiretest.Net) {
		server := actor.StartServer(t, net, "-stop-after", "1h")
		executor := drive.Start(t, net)
		goal := server.Await(t, "start")
		watchdog := watchdogOf(t, executor, 0)
		// This is what systemd does when a service's main process has died.
		executor.Signal(t, syscall.SIGKILL)
		if err := syscall.Kill(watchdog, syscall.SIGTERM); err != nil {
			t.Fatal(err)
		}
		server.Await(t, "cancel "+goal.ID)
		expectGone(t, watchdog)
		if took := actor.Now() - goal.At; took > 25*time.Second {
			t.Errorf("the watchdog went on for %v, as if it had not been told", took)
		}
	})
}

func TestAGoalThatOutlivesTheExitIsStillCancelled(t *testing.T) {
	each(t, func(t *testing.T, net *wiretest.Net) {
		server := actor.StartServer(t, net)
		executor := drive.Start(t, net)
		goal := server.Await(t, "start")
		watchdog := watchdogOf(t, executor, 0)
		server.Tell(t, "ignore")
		executor.Signal(t, syscall.SIGINT)
		executor.Expect(t, "has not stopped")
		expectExit(t, executor, 1)

		server.Tell(t, "obey")
		expectCanceled(t, server, goal)
		expectGone(t, watchdog)
	})
}

func TestCtrlZPausesBeforeTheProcessStops(t *testing.T) {
	each(t, func(t *testing.T, net *wiretest.Net) {
		server, arm := actor.StartServer(t, net, slowStop...), actor.StartServer(t, net, "-action", "arm")
		executor, operator := withFallback.Start(t, net), actor.NewOperator(t, net)
		goal := server.Await(t, "start")
		for _, signal := range []syscall.Signal{syscall.SIGTSTP, syscall.SIGTTIN, syscall.SIGTTOU} {
			executor.Signal(t, signal)
			wiretest.Eventually(t, "the executor to stop", func() bool { return child.Stopped(executor.Pid()) })
			if stopped := actor.Now(); stopped < expectCanceled(t, server, goal)+stopping {
				t.Errorf("after %v, the process stopped before its goal", signal)
			}
			executor.Signal(t, syscall.SIGCONT)
			operator.Trigger("resume") // which is refused unless the run is paused
			goal = server.Await(t, "start")
		}
		expectNoGoal(t, arm)
	})
}

func TestFgBeforeTheGoalsHaveEndedStopsNothing(t *testing.T) {
	each(t, func(t *testing.T, net *wiretest.Net) {
		server, operator := actor.StartServer(t, net), actor.NewOperator(t, net)
		executor := drive.Start(t, net)
		goal := server.Await(t, "start")
		server.Tell(t, "ignore")
		executor.Signal(t, syscall.SIGTSTP)
		executor.Expect(t, "suspending")
		executor.Signal(t, syscall.SIGCONT)
		server.Tell(t, "obey")
		expectCanceled(t, server, goal)
		operator.Pass(300 * time.Millisecond)
		operator.Trigger("resume")
		server.Await(t, "start")
	})
}

func TestARespawnWaitsForStart(t *testing.T) {
	each(t, func(t *testing.T, net *wiretest.Net) {
		server, operator := actor.StartServer(t, net), actor.NewOperator(t, net)
		// The inner shell stands for a wrapper such as `ros2 run`, which is new in each round.
		const loop = `while read line; do sh -c '"$@"; echo "exit status $?"' wrapper "$@"; done`
		shell := net.Start(t, "sh", append([]string{"-c", loop, "loop", wiretest.Build(t, "cmd/btexec")}, drive.Args(t)...)...)
		end := func(signal syscall.Signal, descendants int) {
			t.Helper()
			// After the wrapper come the executor and its watchdog.
			for _, pid := range slices.Backward(child.Descendants(shell.Pid())[1:][:descendants]) {
				_ = syscall.Kill(pid, signal)
			}
			shell.Expect(t, "exit status")
		}
		shell.Type(t, "first")
		orphan := server.Await(t, "start")
		end(syscall.SIGKILL, 2)

		shell.Type(t, "respawn")
		shell.Expect(t, "after a crash.*start")
		expectCanceled(t, server, orphan)
		operator.Pass(1500 * time.Millisecond)
		if server.Update().Started != 1 || operator.Status.State != "idle" {
			t.Fatalf("the respawned node is %s, and %d goals were sent", operator.Status.State, server.Started)
		}
		operator.Trigger("start")
		server.Await(t, "start")
		end(syscall.SIGTERM, 1)

		shell.Type(t, "after an orderly exit")
		server.Await(t, "start")
	})
}
