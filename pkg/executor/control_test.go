package executor_test

import (
	"context"
	"errors"
	"testing"
	"time"

	"github.com/btexec/btexec/internal/testkit/rostest"
	"github.com/btexec/btexec/pkg/bt"
	"github.com/btexec/btexec/pkg/executor"
	"github.com/btexec/btexec/pkg/ros"
)

func TestPauseCancelsTheGoalAndResumeRestartsOnlyItsStep(t *testing.T) {
	r := newRig(t)
	r.drive.Plan = rostest.Plan{Outcome: ros.GoalSucceeded, Duration: second, StopAfter: 100 * ms}
	r.run(`<Timeout msec="8000"><Sequence><Drive order="1"/><Drive order="2"/><Drive order="3"/><Drive order="4"/><Drive order="5"/></Sequence></Timeout>`)
	third := r.goal(r.drive, 3, 3*second)
	r.do("pause")
	r.check(third.Status() == ros.GoalCanceled, "pause answered before the goal had ended")
	r.contains(r.trigger("start"), "paused")
	r.RunFor(time.Minute)
	r.do("resume")
	r.logged(4*second, "run 1 ended in SUCCESS")
	var orders []int64
	for _, g := range r.drive.Goals {
		orders = append(orders, order(g))
	}
	r.check(len(orders) == 6 && orders[2] == 3 && orders[3] == 3 && orders[5] == 5, "the goals were %v", orders)
	r.contains(r.trigger("resume"), "not paused")
}

func TestReload(t *testing.T) {
	r := newRig(t)
	r.drive.Plan.StopAfter = 300 * ms
	r.run(guardedDrive)
	g := r.goal(r.drive, 1, second)
	r.write("tree.xml", "<Sequence>\n<Dokc/>\n</Sequence>")
	r.contains(r.trigger("reload"), "tree.xml:2:", `"Dock"`)
	r.RunFor(second)
	r.check(g.Cancels == 0 && r.exec.State() == executor.Running, "a bad file disturbed the old tree")

	r.write("tree.xml", `<Dock/>`)
	r.do("reload")
	dock := r.goal(r.dock, 1, second)
	r.check(g.Ended <= dock.Received, "the old goal had not stopped")

	r.do("stop")
	r.do("reload")
	r.RunFor(second)
	r.check(len(r.dock.Goals) == 1, "a reload undid a stop")
}

func TestOnFinish(t *testing.T) {
	for _, c := range []struct {
		onFinish string
		outcome  ros.GoalStatus
		goals    int // in 2.5 s
	}{
		{"idle", ros.GoalAborted, 1},
		{"retry", ros.GoalSucceeded, 1},
		{"retry", ros.GoalAborted, 2},
		{"repeat", ros.GoalSucceeded, 5},
	} {
		r := newRig(t)
		r.drive.Plan = rostest.Plan{Outcome: c.outcome, Duration: 500 * ms}
		r.run(`<Drive/>`, "on_finish:="+c.onFinish)
		r.goal(r.drive, 1, second)
		r.RunFor(2500 * ms)
		r.check(len(r.drive.Goals) == c.goals, "%+v: %d goals", c, len(r.drive.Goals))
	}
}

// live runs the executor as a process does.
func (r *rig) live(ctx context.Context) error {
	r.process.Drive(nil)
	return r.exec.Run(ctx)
}

func TestOnFinishExitReportsTheResult(t *testing.T) {
	for outcome, want := range map[ros.GoalStatus]error{ros.GoalSucceeded: nil, ros.GoalAborted: executor.ErrRunFailed} {
		r := newRig(t)
		r.drive.Plan.Outcome = outcome
		r.run(`<Drive/>`, "on_finish:=exit")
		err := r.live(t.Context())
		r.check(errors.Is(err, want), "after %s: %v", outcome, err)
	}
}

func TestShutdownWaitsForTheCancelButNotForEver(t *testing.T) {
	for _, mode := range []rostest.CancelMode{rostest.CancelAccept, rostest.CancelIgnore} {
		r := newRig(t)
		r.drive.Plan = rostest.Plan{Cancel: mode, DropCancels: 1, StopAfter: second}
		r.run(guardedDrive, "cancel_timeout:=60")
		g := r.goal(r.drive, 1, second)
		began := r.Now()
		r.exec.Shutdown()
		err := r.live(t.Context())
		r.check(r.Now().Sub(began) < 3500*ms, "it took %s", r.Now().Sub(began))
		r.check(g.Cancels > 1 && g.Live() == (err != nil) && g.Live() == (mode == rostest.CancelIgnore), "the goal is %s, and Run returned %v", g.Status(), err)
	}
}

func TestAPanicCancelsEveryGoalFirst(t *testing.T) {
	r := newRig(t)
	r.drive.Plan.DropCancels = 2
	r.withLeaf("Bomb", func(*bt.Node) bt.Status {
		if len(r.drive.Goals) > 0 {
			panic("boom")
		}
		return bt.Success
	})
	r.run(`<ReactiveSequence><Bomb/><Drive/></ReactiveSequence>`)
	defer func() {
		value := recover()
		r.check(value == "boom" && r.drive.Last().Status() == ros.GoalCanceled, "after %v the goal is %s", value, r.drive.Last().Status())
	}()
	r.Fatal(r.live(t.Context()))
}

func TestASuccessorCancelsItsPredecessorsGoalsFirst(t *testing.T) {
	r := newRig(t)
	r.run(`<Drive/>`, "--remap", "__node:=neighbour")
	theirs := r.goal(r.drive, 1, second)
	r.run(`<Drive/>`)
	orphan := r.goal(r.drive, 2, second)
	r.RunFor(second)
	r.process.Crash()

	r.run(`<Dock/>`) // which does not use the orphan's server
	dock := r.goal(r.dock, 1, 3*second)
	r.check(orphan.Status() == ros.GoalCanceled && orphan.Ended <= dock.Received, "the orphan is %s", orphan.Status())
	r.RunFor(time.Minute)
	r.check(theirs.Cancels == 0, "another node's goal was cancelled")
}

func TestTwinsLeaveEachOtherAloneUntilOneDies(t *testing.T) {
	r := newRig(t)
	r.run(`<Drive/>`)
	first, elder := r.goal(r.drive, 1, second), r.process
	r.run(`<Drive/>`)
	younger := r.goal(r.drive, 2, second)
	r.RunFor(time.Minute)
	r.check(first.Cancels+younger.Cancels == 0, "a twin's goal was cancelled")
	r.logged(0, "another executor is also named /bt_executor")
	elder.Crash()
	r.canceled(first, 3100*ms)
	r.check(younger.Cancels == 0, "the survivor cancelled its own goal")
}

func TestAManagedNodeRunsOnlyWhileActive(t *testing.T) {
	r := newRig(t)
	r.drive.Plan.StopAfter = 200 * ms
	r.run(`<Broken`, "lifecycle:=true")
	change := func(label string) bool {
		type transition struct{ Label string }
		return r.call("change_state", "lifecycle_msgs/srv/ChangeState", struct{ Transition transition }{transition{label}}).Get("success").Int() == 1
	}
	r.check(!change("configure"), "a broken tree was configured")
	r.write("tree.xml", guardedDrive)
	r.check(change("configure"), "configure failed")
	r.contains(r.trigger("start"), "not active")
	r.RunFor(second)
	r.check(len(r.drive.Goals) == 0 && change("activate"), "it ran while inactive, or activate failed")
	g := r.goal(r.drive, 1, second)
	r.check(change("deactivate") && g.Status() == ros.GoalCanceled, "after deactivate the goal is %s", g.Status())
	r.check(change("cleanup") && r.exec.Tree() == nil, "cleanup kept the tree")
	r.check(change("configure") && change("activate"), "it cannot be activated again")
	g = r.goal(r.drive, 2, second)
	r.check(change("shutdown") && g.Status() == ros.GoalCanceled, "after shutdown the goal is %s", g.Status())
}

func TestTwinsWithRemappedStatusLeaveEachOtherAlone(t *testing.T) {
	r := newRig(t)
	r.run(`<Drive/>`)
	first := r.goal(r.drive, 1, second)
	r.run(`<Drive/>`, "--remap", "~/status:=other_status")
	r.RunFor(time.Minute)
	r.check(first.Cancels == 0 && len(r.drive.Live()) == 2, "a twin's goal was cancelled")
}

func TestAShortLivedSuccessorStillCancelsItsPredecessorsGoal(t *testing.T) {
	for mode, want := range map[rostest.CancelMode]bool{rostest.CancelAccept: false, rostest.CancelIgnore: true} {
		r := newRig(t)
		r.drive.Plan.Cancel = mode
		r.run(`<Drive/>`)
		orphan := r.goal(r.drive, 1, second)
		r.process.Crash()
		r.run(`<Drive/>`)
		r.RunFor(100 * ms)
		began := r.Now()
		r.exec.Shutdown()
		err := r.live(t.Context())
		r.check(orphan.Cancels > 0 && orphan.Live() == want && (err != nil) == want, "the goal is %s, and Run returned %v", orphan.Status(), err)
		r.check(r.Now().Sub(began) < 3500*ms, "it took %s", r.Now().Sub(began))
	}
}

func TestShutdownIsBoundedWhenAGoalIsFoundLate(t *testing.T) {
	r := newRig(t)
	r.drive.Plan.Cancel = rostest.CancelIgnore
	r.run(`<Drive/>`)
	r.goal(r.drive, 1, second)
	elder := r.process
	r.run(`<Drive/>`)
	r.goal(r.drive, 2, second)
	elder.Crash()
	r.RunFor(500 * ms)
	began := r.Now()
	r.exec.Shutdown()
	r.check(r.live(t.Context()) != nil && r.Now().Sub(began) < 3500*ms, "it took %s", r.Now().Sub(began))
}

func TestAPauseKeepsTheBlackboardUntilTheRunIsStopped(t *testing.T) {
	r := newRig(t)
	r.declare("Move: {<<: *drive, on_start: {moving: 1}, on_halt: {moving: 0}}\n")
	r.run(`<Move moving="{moving}"/>`)
	r.goal(r.drive, 1, second)
	r.do("pause")
	r.check(r.entry("moving").Int() == 1, "a pause wrote on_halt")
	r.do("stop")
	r.check(r.entry("moving").Int() == 0, "a stop did not write on_halt")
}
