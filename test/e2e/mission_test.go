package e2e

import (
	"syscall"
	"testing"
	"time"

	"github.com/btexec/btexec/internal/testkit/actor"
	"github.com/btexec/btexec/internal/testkit/wiretest"
)

func TestReferenceMission(t *testing.T) { each(t, referenceMission) }

func TestReferenceMissionSecured(t *testing.T) {
	each(t, func(t *testing.T, net *wiretest.Net) {
		referenceMission(t, net.Secured(t, map[string]string{"/": "*"}))
	})
}

func referenceMission(t *testing.T, net *wiretest.Net) {
	operator := actor.NewOperator(t, net)
	// The robot crawls until it has been stopped, so that no delay here can miss the drive.
	robot := actor.StartSimbot(t, net, "speed:=0.01")
	executor := actor.StartReference(t, net, actor.Restarting...)
	operator.Until("the run to start", func() bool { return operator.Status.State == "running" })
	robot.Expect(t, "navigate_to_pose: goal accepted")

	operator.StopSimbot(true)
	robot.Expect(t, "navigate_to_pose: goal canceled")
	executor.Expect(t, "MoveToPickup halted: IsEmergencyStopInactive .*; cancel confirmed")

	operator.SetParam("simbot", "speed", 5)
	operator.StopSimbot(false)
	for _, leaf := range []string{"MoveToPickup", "GraspObject", "MoveToDropoff", "ReleaseObject"} {
		executor.Expect(t, leaf+": the goal succeeded")
	}
	operator.Until("SUCCESS", func() bool { return operator.Status.Result == "SUCCESS" && operator.Status.State == "idle" })
	executor.Signal(t, syscall.SIGINT)
	expectExit(t, executor, 0)
}

func TestASilentEStopEndsTheRun(t *testing.T) {
	each(t, func(t *testing.T, net *wiretest.Net) {
		robot := actor.StartSimbot(t, net, "speed:=0.01")
		executor := actor.StartReference(t, net, actor.Restarting...)
		robot.Expect(t, "navigate_to_pose: goal accepted")
		robot.Freeze(t)
		executor.Expect(t, "ended in FAILURE: IsEmergencyStopInactive is unknown: .*/emergency_stop")
		robot.Signal(t, syscall.SIGCONT)
		robot.Expect(t, "navigate_to_pose: goal canceled")
	})
}

func TestALatchedEStopForbidsTheFirstGoal(t *testing.T) {
	each(t, func(t *testing.T, net *wiretest.Net) {
		server := actor.StartServer(t, net)
		actor.NewOperator(t, net).Stop(true)
		executor := actor.Mission{Tree: actor.GuardedDrive, Params: []string{"on_finish:=exit"}}.Start(t, net)
		executor.Expect(t, "ended in FAILURE: Released")
		expectExit(t, executor, 1)
		expectNoGoal(t, server)
	})
}

func TestBackupRunsUntilPrimaryRecovers(t *testing.T) {
	each(t, func(t *testing.T, net *wiretest.Net) {
		primary := actor.StartServer(t, net, "-action", "primary", "-abort")
		backup := actor.StartServer(t, net, append(slowStop, "-action", "backup")...)
		last := actor.StartServer(t, net)
		executor := actor.Mission{
			Tree:   `<ReactiveFallback><Primary/><Backup/><Drive name="StopAndWait"/></ReactiveFallback>`,
			Leaves: "Primary: {<<: *drive, action: primary, retry_after: 3s}\nBackup: {<<: *drive, action: backup}",
			Params: []string{"on_finish:=exit"},
		}.Start(t, net)

		// Backup keeps its goal for the whole of retry_after, not for one tick.
		failed := primary.Await(t, "start")
		goal := backup.Await(t, "start")
		primary.Tell(t, "run")
		halted := expectCanceled(t, backup, goal)
		if kept := halted - failed.At; kept < 3*time.Second {
			t.Errorf("Backup was halted %v after Primary failed", kept)
		}
		if takeover := primary.Await(t, "start"); takeover.At < halted+stopping {
			t.Error("Primary started while Backup was still stopping")
		}
		primary.Tell(t, "succeed")
		expectExit(t, executor, 0)
		expectNoGoal(t, last)
	})
}

func TestPauseCancelsAndResumeSendsAgain(t *testing.T) {
	each(t, func(t *testing.T, net *wiretest.Net) {
		server, operator := actor.StartServer(t, net), actor.NewOperator(t, net)
		executor := actor.Mission{Tree: "<Sequence><Drive/><Drive/></Sequence>", Params: []string{"on_finish:=exit"}}.Start(t, net)
		server.Await(t, "start")
		server.Tell(t, "succeed")
		second := server.Await(t, "start")
		operator.Trigger("pause")
		expectCanceled(t, server, second)
		operator.Trigger("resume")
		server.Await(t, "start")
		server.Tell(t, "succeed")
		expectExit(t, executor, 0)
	})
}
