package e2e

import (
	"os"
	"os/signal"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/btexec/btexec/internal/testkit/actor"
	"github.com/btexec/btexec/internal/testkit/wiretest"
)

func TestSignalsCancelAndWait(t *testing.T) {
	// Under nohup the executor would inherit an ignored SIGHUP, and rightly go on.
	if signal.Ignored(syscall.SIGHUP) {
		signal.Notify(make(chan os.Signal, 1), syscall.SIGHUP)
	}
	for _, sig := range []os.Signal{syscall.SIGINT, syscall.SIGTERM, syscall.SIGHUP} {
		t.Run(sig.String(), func(t *testing.T) {
			each(t, func(t *testing.T, net *wiretest.Net) {
				server := actor.StartServer(t, net, slowStop...)
				executor := drive.Start(t, net)
				goal := server.Await(t, "start")
				executor.Signal(t, sig)
				expectExit(t, executor, 0)
				exited := actor.Now()
				if exited < expectCanceled(t, server, goal)+stopping {
					t.Error("the executor left before the goal had stopped")
				}
			})
		})
	}
}

func TestAFrozenServerDoesNotHoldUpTheExit(t *testing.T) {
	each(t, func(t *testing.T, net *wiretest.Net) {
		server := actor.StartServer(t, net)
		executor := drive.Start(t, net)
		goal := server.Await(t, "start")
		server.Freeze(t)
		executor.Signal(t, syscall.SIGINT)
		executor.Expect(t, "has not stopped")
		expectExit(t, executor, 1)

		server.Signal(t, syscall.SIGCONT)
		expectCanceled(t, server, goal)
	})
}

func TestAPanicCancelsAndWaits(t *testing.T) {
	each(t, func(t *testing.T, net *wiretest.Net) {
		server, operator := actor.StartServer(t, net, slowStop...), actor.NewOperator(t, net)
		operator.Stop(false)
		executor := net.StartRole(t, customRole, onPress("<Boom/>").Args(t)...)
		goal := server.Await(t, "start")
		operator.Stop(true)
		executor.Expect(t, "panic: boom")
		status, exited := executor.Wait(t), actor.Now()
		if asked := expectCanceled(t, server, goal); status != 3 || exited < asked+stopping {
			t.Errorf("exit status %d, %v after the cancel", status, exited-asked)
		}
	})
}

func TestARestartCancelsOnlyItsPredecessorsGoals(t *testing.T) {
	each(t, func(t *testing.T, net *wiretest.Net) {
		server, elsewhere := actor.StartServer(t, net), actor.StartServer(t, net, "-action", "arm")
		net.Start(t, wiretest.Build(t, "cmd/btexec"), append(drive.Args(t), "-r", "__node:=other")...)
		others := server.Await(t, "start")
		first := actor.Mission{Tree: "<Parallel><Drive/><Arm/></Parallel>", Leaves: "Arm: {<<: *drive, action: arm}"}.Start(t, net)
		orphan, orphanElsewhere := server.Await(t, "start"), elsewhere.Await(t, "start")
		first.KillAll() // its watchdog too

		drive.Start(t, net) // whose tree does not use the arm
		expectCanceled(t, server, orphan)
		successors := server.Await(t, "start")
		expectCanceled(t, elsewhere, orphanElsewhere)
		if live := server.Update().Live; !slices.Equal(live, []string{others.ID, successors.ID}) {
			t.Errorf("live goals are %v, want the other client's %s and the new %s", live, others.ID, successors.ID)
		}
	})
}

func TestTwoLiveExecutorsOfOneNameSpareEachOther(t *testing.T) {
	each(t, func(t *testing.T, net *wiretest.Net) {
		server := actor.StartServer(t, net)
		first := drive.Start(t, net)
		firsts := server.Await(t, "start")
		second := drive.Start(t, net)
		seconds := server.Await(t, "start")
		first.Expect(t, "another executor is also named /bt_executor")
		time.Sleep(3500 * time.Millisecond) // longer than a twin may be silent
		if strings.Contains(server.Output(), "cancel") {
			t.Fatal("a goal was cancelled")
		}
		first.KillAll() // its watchdog too
		expectCanceled(t, server, firsts)
		if live := server.Update().Live; !slices.Equal(live, []string{seconds.ID}) || second.Exited() {
			t.Errorf("live goals are %v, want %s", live, seconds.ID)
		}
	})
}

func TestAnUnknownMiddlewareIsRefused(t *testing.T) {
	each(t, func(t *testing.T, net *wiretest.Net) {
		if net.ThroughRCL() {
			t.Skip("rcl itself refuses an RMW that is not installed")
		}
		executor := drive.Start(t, net.With("RMW_IMPLEMENTATION=rmw_zenoh_cpp"))
		executor.Expect(t, `RMW_IMPLEMENTATION="rmw_zenoh_cpp" is not built in`)
		expectExit(t, executor, 2)
	})
}
