package executor_test

import (
	"math/rand/v2"
	"strings"
	"testing"
	"time"

	"github.com/btexec/btexec/internal/runtime/actionclient"
	"github.com/btexec/btexec/internal/testkit/memnet"
	"github.com/btexec/btexec/internal/testkit/rostest"
	"github.com/btexec/btexec/pkg/executor"
	"github.com/btexec/btexec/pkg/ros"
	"github.com/btexec/btexec/pkg/rosmsg"
)

const driveOrDock = `<ReactiveFallback>` + guardedDrive + `<Dock/></ReactiveFallback>`

func TestAnEStopCancelsAtOnceAndSaysWhy(t *testing.T) {
	r := newRig(t)
	r.run(guardedDrive)
	g := r.goal(r.drive, 1, second)
	r.RunFor(505 * ms)
	r.press(true)
	r.canceled(g, ms)
	r.logged(ms, `Drive halted: Safe turned false \(data true\); cancel confirmed after 0\.\d ms`)
	r.logged(0, `run 1 ended in FAILURE: Safe turned false \(data true\); call /bt_executor/start`)
	r.press(false)
	r.RunFor(5 * second)
	r.check(len(r.drive.Goals) == 1, "a finished tree started over by itself")
	r.do("start")
	r.goal(r.drive, 2, 50*ms)
}

func TestAHaltBeforeAcceptanceCancelsOnceAccepted(t *testing.T) {
	r := newRig(t)
	r.drive.Plan.DecideAfter = 2 * second
	r.run(guardedDrive, "on_finish:=retry", "restart_delay:=0")
	g := r.goal(r.drive, 1, second)
	r.press(true)
	r.check(len(r.ticksIn(second)) >= 50, "the loop waited for the server")
	r.canceled(g, second+5*ms)
}

func TestTheCancelNamesTheSecondGoal(t *testing.T) {
	r := newRig(t)
	r.drive.Plan = rostest.Plan{Outcome: ros.GoalSucceeded, Duration: 50 * ms}
	r.run(`<ReactiveSequence><Safe/><Repeat num_cycles="2"><Drive/></Repeat></ReactiveSequence>`)
	first := r.goal(r.drive, 1, second)
	r.drive.Plan = rostest.Plan{DecideAfter: 300 * ms}
	g := r.goal(r.drive, 2, second)
	r.press(true)
	r.canceled(g, 310*ms)
	r.check(first.Cancels == 0, "the finished goal was cancelled")
}

func TestAGoalWhoseReplyIsLostIsCancelledBeforeTheRecovery(t *testing.T) {
	r := newRig(t)
	r.drive.Plan = rostest.Plan{ReplyAfter: ros.Never, StopAfter: second}
	r.Fault = func(s memnet.Sample) (time.Duration, bool) {
		return 0, strings.HasSuffix(s.Topic, "drive/_action/status")
	}
	r.run(`<Fallback><Drive/><Dock/></Fallback>`)
	g := r.goal(r.drive, 1, second)
	recovery := r.goal(r.dock, 1, 5*second)
	r.check(g.Status() == ros.GoalCanceled && g.Ended <= recovery.Received, "the recovery ran beside the goal")
	r.check(len(r.drive.Goals) == 1 && r.drive.Duplicates == 0, "the goal was sent again")
	r.logged(0, `Drive failed: /drive did not answer the goal within 3s`)
}

func TestALostRequestFailsTheLeafAndFreesTheFallback(t *testing.T) {
	r := newRig(t)
	r.Fault = func(s memnet.Sample) (time.Duration, bool) {
		return 0, strings.HasSuffix(s.Topic, "drive/_action/send_goalRequest")
	}
	r.run(`<Fallback><Drive/><Dock/></Fallback>`)
	r.goal(r.dock, 1, 3500*ms)
}

func TestLostCancelsAreRepeated(t *testing.T) {
	r := newRig(t)
	r.drive.Plan.DropCancels = 4
	r.run(guardedDrive)
	g := r.goal(r.drive, 1, second)
	r.RunFor(100 * ms)
	r.press(true)
	r.canceled(g, second)
}

func TestAFrozenServerEndsOurGoalsAndKeepsAnothers(t *testing.T) {
	r := newRig(t)
	r.declare("Follow: {<<: *drive, replace_goal: true}\n")
	r.run(`<ReactiveSequence><Safe/><Follow order="{order}"/></ReactiveSequence>`, "blackboard.order:=1")
	r.goal(r.drive, 1, second)
	action := ok(rosmsg.Default().Action(fibonacci))
	other := ok(actionclient.New(r.user, "drive", action, actionclient.Handlers{}))
	r.RunFor(100 * ms)
	ok(0, other.SendGoal(ros.GoalID{7}, ok(action.Goal.Marshal(nil, struct{}{}))))
	theirs := r.goal(r.drive, 2, second)

	r.drive.process.Freeze(1500 * ms)
	ok(0, r.set("blackboard.order", int64(2)))
	r.RunFor(second)
	r.press(true)
	r.RunFor(second)
	r.check(len(r.drive.Goals) == 3, "the update did not arrive")
	r.check(len(r.drive.Live()) == 1 && theirs.Live() && theirs.Cancels+r.drive.CancelAlls == 0, "live goals: %v", r.drive.Live())
}

func TestAThousandEStopsLeaveNoGoal(t *testing.T) {
	r := newRig(t)
	r.Jitter = 2 * ms
	r.drive.Plan = rostest.Plan{DecideAfter: 3 * ms, StopAfter: 5 * ms}
	r.run(guardedDrive, "on_finish:=retry", "restart_delay:=0", "--log-level", "error")
	r.goal(r.drive, 1, second)
	random := rand.New(rand.NewPCG(1, 1))
	for i := range 2001 {
		r.press(i%2 == 0)
		r.RunFor(time.Duration(random.Int64N(int64(40 * ms))))
		r.check(len(r.drive.Live()) <= 1, "two goals at once")
	}
	r.RunFor(second)
	r.check(len(r.drive.Goals) > 500 && len(r.drive.Live()) == 0, "%d goals, %d live", len(r.drive.Goals), len(r.drive.Live()))
}

func TestAGoalThatWillNotStopIsNamedAndBlocksTheNext(t *testing.T) {
	for words, c := range map[string]struct {
		mode  rostest.CancelMode
		after time.Duration
	}{
		"cancel refused by the server": {rostest.CancelRefuse, 300 * ms},
		"cancel unconfirmed after":     {rostest.CancelIgnore, 3100 * ms},
	} {
		t.Run(words, func(t *testing.T) {
			r := newRig(t)
			r.drive.Plan.Cancel = c.mode
			r.run(driveOrDock)
			g := r.goal(r.drive, 1, second)
			r.RunFor(100 * ms)
			r.press(true)
			r.logged(c.after, `Dock failed: goal `+g.ID.String()+` of Drive on /drive has not stopped: `+words)
			r.check(len(r.dock.Goals) == 0, "the next goal left")
			r.contains(r.diagnostics(), `"level":2`, g.ID.String()+" of Drive on /drive: "+words)
			r.contains(r.trigger("stop"), g.ID.String())
			r.RunFor(time.Minute)
			g.Plan.Cancel = rostest.CancelAccept
			r.canceled(g, 510*ms)
		})
	}
}

func TestABrakeNeedNotWait(t *testing.T) {
	r := newRig(t)
	r.declare("Brake: {<<: *drive, action: dock, wait_for_stop: false}\n")
	r.drive.Plan.StopAfter = second
	r.run(`<ReactiveFallback>` + guardedDrive + `<Brake/></ReactiveFallback>`)
	g := r.goal(r.drive, 1, second)
	r.RunFor(100 * ms)
	r.press(true)
	brake := r.goal(r.dock, 1, ms)
	r.check(g.Live() && g.FirstCancel <= brake.Received, "the brake waited, or left before the cancel")
}

func TestTheNextGoalLeavesAsSoonAsTheHaltedOneHasEnded(t *testing.T) {
	r := newRig(t)
	r.drive.Plan.StopAfter = 333 * ms
	r.run(driveOrDock, "tick_rate:=1")
	g := r.goal(r.drive, 1, second)
	r.RunFor(100 * ms)
	r.press(true)
	dock := r.goal(r.dock, 1, 335*ms)
	r.check(g.Ended <= dock.Received, "the dock goal left beside the drive goal")
}

func TestALateResultIsNotTheNextGoals(t *testing.T) {
	r := newRig(t)
	r.drive.Plan.ResultAfter = second
	r.run(guardedDrive, "on_finish:=retry", "restart_delay:=0")
	r.goal(r.drive, 1, second)
	r.RunFor(100 * ms)
	r.press(true)
	r.press(false)
	g := r.goal(r.drive, 2, 100*ms)
	r.RunFor(3 * second)
	r.check(g.Live() && g.Cancels == 0 && len(r.drive.Goals) == 2 && r.exec.State() == executor.Running, "the second goal was disturbed")
}

func TestAReplacedGoalIsCancelledIfItsServerKeepsIt(t *testing.T) {
	r := newRig(t)
	r.declare("Follow: {<<: *drive, replace_goal: order > 0}\n")
	r.run(`<Follow order="{order}"/>`, "blackboard.order:=1")
	old := r.goal(r.drive, 1, second)
	ok(0, r.set("blackboard.order", int64(0)))
	r.RunFor(second)
	r.check(len(r.drive.Goals) == 1, "replace_goal did not hold the goal back")
	ok(0, r.set("blackboard.order", int64(2)))
	g := r.goal(r.drive, 2, 5*ms)
	r.RunFor(400 * ms)
	r.check(order(g) == 2 && old.Cancels == 0, "the server had no time to preempt")
	r.canceled(old, 200*ms)
	g.End(ros.GoalSucceeded, nil)
	r.logged(5*ms, "ended in SUCCESS")
}

func TestASecondServersCopyOfAGoalIsCancelledWhenTheFirstEnds(t *testing.T) {
	r := newRig(t)
	r.drive.Plan = rostest.Plan{Outcome: ros.GoalSucceeded, Duration: second}
	other := r.serve("drive")
	other.Plan = rostest.Plan{DecideAfter: 10 * ms, StopAfter: 100 * ms}
	r.run(`<Sequence><Drive/><Dock/></Sequence>`)
	twin := r.goal(other, 1, second)
	dock := r.goal(r.dock, 1, 2*second)
	r.check(twin.Status() == ros.GoalCanceled && twin.Ended <= dock.Received, "the copy is %s", twin.Status())
}

func TestARunThatIsBlockedBacksOff(t *testing.T) {
	r := newRig(t)
	r.drive.Plan.Cancel = rostest.CancelRefuse
	r.run(driveOrDock, "on_finish:=retry", "restart_delay:=0.0")
	g := r.goal(r.drive, 1, second)
	r.press(true)
	r.logged(second, "Dock failed: .* has not stopped")
	r.Logs.TakeAll()
	r.RunFor(10 * second)
	failures := r.Logs.FilterMessageSnippet("ended in FAILURE").Len()
	r.check(failures >= 5 && failures <= 11, "%d runs failed in 10 s", failures)
	g.Plan.Cancel = rostest.CancelAccept
	r.goal(r.dock, 1, 2*second)
}
