package executor_test

// Direct tests of cases that the simulation in test/faults reaches only now and then.

import (
	"strings"
	"testing"
	"time"

	"github.com/btexec/btexec/internal/testkit/memnet"
	"github.com/btexec/btexec/internal/testkit/rostest"
	"github.com/btexec/btexec/pkg/executor"
	"github.com/btexec/btexec/pkg/ros"
	"github.com/btexec/btexec/pkg/rosmsg"
)

const clearByDefault = `Clear: {topic: button, type: std_msgs/msg/Bool, max_age: 0.5s, default: {data: false}, succeed_if: "!msg.data"}` + "\n"

// publishClock publishes a /clock that goes on from wherever the test sets it.
func (r *rig) publishClock(now *time.Duration) {
	clock := r.advertise("clock", "rosgraph_msgs/msg/Clock", ros.QoS{BestEffort: true, Depth: 1})
	r.user.Every(10*ms, func() {
		*now += 10 * ms
		ok(0, clock.Publish(struct{ Clock ros.Stamp }{ros.StampOf(ros.Time(*now))}))
	})
}

func (r *rig) holdButton(period time.Duration) {
	button := r.advertise("button", "std_msgs/msg/Bool", ros.QoS{Depth: 5})
	r.user.Every(period, func() { publish(button, true) })
}

// startLatchedButton starts a node that says once that its button is released.
func (r *rig) startLatchedButton() *memnet.Participant {
	node := r.node("button")
	publish(ok(node.Advertise("button", "std_msgs/msg/Bool", latched)), false)
	return node.Transport().(*memnet.Participant)
}

func TestSettingTheClockDoesNotLetADefaultWipeOutAPress(t *testing.T) {
	r := newRig(t)
	r.declare(clearByDefault)
	r.holdButton(400 * ms)
	r.run(`<ReactiveSequence><Clear/><Drive/></ReactiveSequence>`, "use_sim_time:=true", "on_finish:=retry")
	r.RunFor(1250 * ms)
	now := time.Hour
	r.publishClock(&now)
	r.RunFor(1200 * ms)
	r.check(len(r.drive.Goals) == 0, "a goal left when the clock began")
	now = 0
	r.RunFor(2 * second)
	r.check(len(r.drive.Goals) == 0, "a goal left when the clock jumped back")
}

func TestAStallUnderSimTimeEndsNothing(t *testing.T) {
	r := newRig(t)
	now, level := time.Hour, 0.9
	r.publishClock(&now)
	r.battery(&level)
	r.run(`<ReactiveSequence><Charged/><Drive/></ReactiveSequence>`, "use_sim_time:=true")
	g := r.goal(r.drive, 1, 2*second)
	r.process.Stall(2045 * ms)
	r.RunFor(4 * second)
	r.check(g.Cancels == 0, "the goal was cancelled")
}

func TestAStallAtStartUpDoesNotUseUpTheWaitForPublishers(t *testing.T) {
	r := newRig(t)
	r.declare(clearByDefault)
	r.holdButton(400 * ms)
	r.Fault = func(s memnet.Sample) (time.Duration, bool) {
		return 0, s.Topic == "rt/button" && r.Now().Sub(0) < 12500*ms
	}
	r.run(`<ReactiveSequence><Clear/><Drive/></ReactiveSequence>`)
	r.RunFor(100 * ms)
	r.process.Freeze(12 * second)
	r.RunFor(15 * second)
	r.check(len(r.drive.Goals) == 0, "a goal left")
}

func TestALatchedButtonThatIsFoundAgainDoesNotReplayARelease(t *testing.T) {
	r := newRig(t)
	node := r.node("button")
	process := node.Transport().(*memnet.Participant)
	button := ok(node.Advertise("stop", "std_msgs/msg/Bool", latched))
	publish(button, false)
	r.run(guardedDrive, "on_finish:=retry")
	g := r.goal(r.drive, 1, second)
	publish(button, true)
	r.canceled(g, second)
	r.Fault = func(s memnet.Sample) (time.Duration, bool) {
		if s.Topic == "rt/stop" && s.Payload[rosmsg.HeaderSize] != 0 {
			return 30 * ms, false
		}
		return 0, false
	}
	process.Freeze(process.Lease + second)
	r.RunFor(process.Lease + 3*second)
	r.check(len(r.drive.Goals) == 1, "a goal left")
}

func TestAButtonThatIsRestartedDuringAStallEndsNothing(t *testing.T) {
	r := newRig(t)
	r.declare(`Clear: {topic: button, type: std_msgs/msg/Bool, max_age: never, publishers: all, succeed_if: "!msg.data"}` + "\n")
	old := r.startLatchedButton()
	r.run(`<ReactiveSequence><Clear/><Drive/></ReactiveSequence>`)
	g := r.goal(r.drive, 1, second)
	r.Fault = func(s memnet.Sample) (time.Duration, bool) {
		if s.Topic == "ros_discovery_info" {
			return 100 * ms, false // so that the name trails the message
		}
		return 0, false
	}
	r.process.Stall(second)
	old.Lease = 500 * ms
	old.Crash()
	r.startLatchedButton()
	r.RunFor(2 * second)
	r.check(g.Cancels == 0, "the goal was cancelled")
}

func TestAKilledButtonDoesNotStandInForItsSuccessorThatLeaves(t *testing.T) {
	r := newRig(t)
	r.declare(`Clear: {topic: button, type: std_msgs/msg/Bool, max_age: never, default: {data: false}, succeed_if: "!msg.data"}` + "\n")
	old := r.startLatchedButton()
	r.run(`<ReactiveSequence><Clear/><Drive/></ReactiveSequence>`)
	g := r.goal(r.drive, 1, second)
	old.Crash()
	restarted := r.startLatchedButton()
	r.RunFor(second)
	ok(0, restarted.Close())
	r.canceled(g, old.Lease)
}

func TestABusyServerIsNotTakenForItsKilledPredecessor(t *testing.T) {
	r := newRig(t)
	r.run(`<Fallback><Drive/><Dock/></Fallback>`, "autostart:=false")
	r.RunFor(second)
	r.drive.process.Crash()
	r.drive = r.serve("drive")
	r.RunFor(second)
	r.do("start")
	g := r.goal(r.drive, 1, second)
	r.RunFor(100 * ms)
	r.drive.process.Stall(10 * second)
	r.RunFor(11 * second)
	r.check(len(r.dock.Goals) == 0 && g.Cancels == 0, "the goal was given up")

	r.drive.process.Crash()
	r.goal(r.dock, 1, 3*second)
}

func TestAKilledServerFailsItsLeafInTimeBesideAStrayOne(t *testing.T) {
	r := newRig(t)
	r.run(`<Fallback><Drive/><Dock/></Fallback>`)
	g := r.goal(r.drive, 1, second)
	r.Vendor = ros.CycloneDDS
	stray := r.serve("drive")
	r.RunFor(time.Minute)
	r.check(g.Cancels == 0 && stray.CancelAlls == 0, "a healthy goal was disturbed")
	r.drive.process.Crash()
	r.goal(r.dock, 1, 3*second)
}

func TestAServerThatIsFrozenForMostOfServerTimeoutKeepsItsGoal(t *testing.T) {
	for after := time.Duration(0); after < 400*ms; after += 70 * ms {
		r := newRig(t)
		r.run(`<Fallback><Drive/><Dock/></Fallback>`)
		g := r.goal(r.drive, 1, second)
		r.RunFor(second + after)
		r.drive.process.Freeze(2350 * ms)
		r.RunFor(5 * second)
		r.check(g.Cancels == 0 && len(r.dock.Goals) == 0, "it was taken for dead")
	}
}

func TestAnExecutorThatStallsAllTheTimeStillNoticesADeath(t *testing.T) {
	r := newRig(t)
	r.run(`<Fallback><Drive/><Dock/></Fallback>`)
	r.goal(r.drive, 1, second)
	r.drive.process.Crash()
	r.exec.Observe(executor.Hooks{Turned: func() { r.process.Stall(second) }})
	r.goal(r.dock, 1, 20*second)
}

func TestASecondServersCopyHoldsBackTheNextGoal(t *testing.T) {
	for name, first := range map[string]func(*server){
		"succeeds": func(s *server) { s.Plan.Outcome = ros.GoalSucceeded },
		"rejects":  func(s *server) { s.Plan.Reject = true },
	} {
		t.Run("the first "+name+" before the second has decided", func(t *testing.T) {
			r := newRig(t)
			slow := r.drive
			slow.Plan = rostest.Plan{DecideAfter: 500 * ms, StopAfter: 100 * ms}
			first(r.serve("drive"))
			r.run(`<Sequence><ForceSuccess><Drive/></ForceSuccess><Dock/></Sequence>`)
			other, dock := r.goal(slow, 1, second), r.goal(r.dock, 1, 2*second)
			r.check(other.Status() == ros.GoalCanceled && other.Ended <= dock.Received, "the copy is %s", other.Status())
			r.logged(0, "2 servers have the name /drive")
		})
	}
	t.Run("the first is killed", func(t *testing.T) {
		r := newRig(t)
		other := r.serve("drive")
		other.Plan = rostest.Plan{DecideAfter: 10 * ms, StopAfter: second}
		r.run(`<Fallback><Drive/><Dock/></Fallback>`)
		g := r.goal(other, 1, second)
		r.RunFor(100 * ms)
		r.drive.process.Crash()
		dock := r.goal(r.dock, 1, 5*second)
		r.check(g.Ended <= dock.Received, "the fallback ran beside the copy")
	})
}

func TestARestartedServersGoalsDoNotWaitForItsPredecessor(t *testing.T) {
	r := newRig(t)
	r.run(`<Sequence><Drive/><Drive/></Sequence>`, "autostart:=false")
	r.RunFor(second)
	r.drive.process.Crash()
	r.drive = r.serve("drive")
	r.drive.Plan.Outcome = ros.GoalSucceeded
	r.RunFor(10 * ms)
	r.do("start")
	r.logged(300*ms, "ended in SUCCESS")
}

func TestAPredecessorsGoalOnAnotherActionGetsTimeToBeListed(t *testing.T) {
	r := newRig(t)
	r.dock.Plan.Outcome = ros.GoalSucceeded
	r.run(`<Sequence><Dock/><Drive/></Sequence>`)
	old := r.goal(r.drive, 1, second)
	r.RunFor(100 * ms)
	r.process.Crash()
	r.Fault = func(s memnet.Sample) (time.Duration, bool) {
		if strings.HasSuffix(s.Topic, "drive/_action/status") {
			return 150 * ms, false
		}
		return 0, false
	}
	r.run(`<Dock/>`)
	next := r.goal(r.dock, 2, 4*second)
	r.check(old.Ended <= next.Received, "the new goal ran beside the predecessor's")
	r.within(second, "the run ends", func() bool { return r.exec.State() == executor.Idle })
}

func TestNoGoalLeavesUntilTheGraphHasCaughtUpAfterAStall(t *testing.T) {
	r := newRig(t)
	r.run(`<Sequence><Dock/><Drive/></Sequence>`)
	r.goal(r.dock, 1, second)
	r.RunFor(second)
	r.process.Freeze(second)
	r.dock.Last().End(ros.GoalSucceeded, nil)
	r.RunFor(second + 150*ms)
	r.check(len(r.drive.Goals) == 0, "it left at once")
	r.goal(r.drive, 1, 100*ms)
}
