package executor_test

import (
	"runtime"
	"runtime/debug"
	"testing"
	"time"

	"github.com/btexec/btexec/internal/testkit/rostest"
	"github.com/btexec/btexec/pkg/bt"
	"github.com/btexec/btexec/pkg/executor"
	"github.com/btexec/btexec/pkg/leaves"
	"github.com/btexec/btexec/pkg/ros"
)

// withLeaf adds a leaf that is written in Go.
func (r *rig) withLeaf(tag string, tick bt.TickFunc) {
	r.extensions = append(r.extensions, executor.Extension{Register: func(c *leaves.Catalog) error {
		return c.Nodes.Register(&bt.Manifest{Tag: tag, Build: bt.Shared(tick)})
	}})
}

func TestMissedDeadlinesAreSkippedAndEarlyTicksDoNotMoveThem(t *testing.T) {
	r := newRig(t)
	r.run(`<ReactiveSequence><ForceSuccess><Safe/></ForceSuccess><Drive/></ReactiveSequence>`)
	r.goal(r.drive, 1, second)
	r.After(105*ms, func() { r.press(true) })
	r.After(510*ms, func() { r.process.Stall(95 * ms) })
	var early, missed, late int
	ticks := r.ticksIn(second)
	for _, tick := range ticks {
		if missed += tick.Missed; tick.Early {
			early++
		} else if tick.Lateness > 0 {
			late++
		}
	}
	r.check(early == 1 && missed == 4 && late == 1 && len(ticks) == 47, "%d ticks: %d early, %d missed, %d late", len(ticks), early, missed, late)
}

func TestWithoutEarlyTicksTheRateIsKeptStrictly(t *testing.T) {
	r := newRig(t)
	r.drive.Plan = rostest.Plan{Outcome: ros.GoalSucceeded}
	r.run(`<Repeat num_cycles="-1"><Drive/></Repeat>`, "early_ticks:=false")
	r.goal(r.drive, 1, second)
	r.check(len(r.ticksIn(second)) == 50, "ticks were added or lost")
}

func TestATreeThatAlwaysYieldsDoesNotSpinOrMissAnEStop(t *testing.T) {
	r := newRig(t)
	r.run(`<ReactiveSequence><Safe/><Parallel><Drive/><Repeat num_cycles="-1"><AlwaysSuccess/></Repeat></Parallel></ReactiveSequence>`)
	g := r.goal(r.drive, 1, second)
	ticks := len(r.ticksIn(second + 15*ms))
	r.check(ticks > 1000 && ticks < 3400, "%d ticks", ticks)
	r.press(true)
	r.canceled(g, ms)
}

func TestTimersFollowTheSimulatedClock(t *testing.T) {
	r, now, step := newRig(t), 100*second, 100*ms
	clock := r.advertise("/clock", "rosgraph_msgs/msg/Clock", ros.DefaultQoS)
	r.run(`<Timeout msec="60000"><Drive/></Timeout>`, "use_sim_time:=true")
	r.logged(2*second, "waiting to start: no message on /clock")
	r.user.Every(10*ms, func() {
		now += step
		ok(0, clock.Publish(struct{ Clock ros.Stamp }{ros.StampOf(ros.Time(now))}))
	})
	g := r.goal(r.drive, 1, second)
	r.RunFor(3 * second)
	step = 0
	r.RunFor(2 * time.Minute)
	step = 100 * ms
	r.RunFor(2950 * ms)
	r.check(g.Cancels == 0, "it fired early")
	r.canceled(g, 70*ms)
	r.logged(0, `Drive halted: Timeout ran out \(60000 ms\)`)

	r.do("start")
	g = r.goal(r.drive, 2, second)
	now = 0
	r.canceled(g, 20*ms)
	r.logged(0, "run 2 ended in FAILURE: ROS time jumped back")
}

func TestASteadyTurnAllocatesNothing(t *testing.T) {
	r := newRig(t)
	r.declare("Watch: {<<: *drive, outputs: {steps: len(feedback.sequence)}}\n")
	r.drive.Plan = rostest.Plan{Feedback: struct{}{}, FeedbackEvery: 100 * ms}
	r.battery(new(0.9))
	r.user.Every(50*ms, func() { r.press(false) })
	r.run(`<ReactiveSequence><Safe/><Charged threshold="{limit}"/><Script code="n += 1"/>
		<Parallel><Watch steps="{steps}"/><Dock/></Parallel></ReactiveSequence>`, "blackboard.n:=0", "blackboard.limit:=5")
	r.allocatesNothing()
}

func TestAnUnknownGuardAllocatesNothing(t *testing.T) {
	r := newRig(t)
	battery := r.battery(new(0.9))
	r.run(`<PauseUnless><Sequence><Safe/><Charged/></Sequence><Drive/></PauseUnless>`)
	r.goal(r.drive, 1, 2*second)
	battery.Stop()
	r.allocatesNothing()
	r.logged(0, "paused while Charged is unknown: no message on /battery within 1s")
}

func TestAScanIsReadWithoutAllocatingAndAnOutputKeepsIts(t *testing.T) {
	r := newRig(t)
	r.declare(`
Clear: &clear {topic: scan, type: sensor_msgs/msg/LaserScan, max_age: 1s, succeed_if: "min(msg.ranges) > 0"}
Nearest: {<<: *clear, outputs: {range: min(msg.ranges)}}
Snapshot: {<<: *clear, outputs: {ranges: "msg.ranges[0:2]"}}
`)
	scans, scan := r.advertise("scan", "sensor_msgs/msg/LaserScan", ros.DefaultQoS), struct{ Ranges []float32 }{[]float32{1, 2, 3}}
	r.user.Every(100*ms, func() {
		scan.Ranges[0], scan.Ranges[1], scan.Ranges[2] = scan.Ranges[1], scan.Ranges[2], scan.Ranges[2]+1
		ok(0, scans.Publish(scan))
	})
	r.run(`<Sequence><Snapshot ranges="{first}"/><ReactiveSequence><Nearest range="{nearest}"/><Drive/></ReactiveSequence></Sequence>`)
	r.goal(r.drive, 1, 2*second)
	first := r.entry("first").String()
	r.allocatesNothing()
	r.check(r.entry("first").String() == first, "the output was %s, and is now %v", first, r.entry("first"))
	r.check(r.entry("nearest").Float() > 150, "the nearest range is still %v", r.entry("nearest"))
}

// allocatesNothing lets the executor settle, and then checks its turns for a while.
func (r *rig) allocatesNothing() {
	r.Helper()
	r.RunFor(15 * second)

	// The count is the whole process's, so the collector and its finalizers must be at rest.
	defer debug.SetGCPercent(debug.SetGCPercent(-1))
	runtime.GC()
	time.Sleep(10 * ms)
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1))
	var before, after runtime.MemStats
	var allocations uint64
	r.process.Drive(func() ros.Monotonic {
		runtime.ReadMemStats(&before)
		next := r.exec.Turn()
		runtime.ReadMemStats(&after)
		allocations += after.Mallocs - before.Mallocs
		return next
	})
	// Go caches the outcome of a type switch, as in errors.Is, on a random one of its first thousand or
	// so uses, and that allocates once. What a turn itself allocates shows in every attempt.
	for range 4 {
		allocations = 0
		if r.RunFor(3 * second); allocations == 0 {
			break
		}
	}
	r.check(r.exec.State() == executor.Running && allocations == 0, "%d allocations while %s", allocations, r.exec.State())
}

func TestDiagnosticsNameTheLeafThatOverran(t *testing.T) {
	r := newRig(t)
	var slowness time.Duration
	r.skew = &slowness
	r.withLeaf("Slow", func(*bt.Node) bt.Status {
		slowness += 30 * ms
		return bt.Running
	})
	r.run(`<ReactiveSequence><Safe/><Slow/></ReactiveSequence>`)
	r.contains(r.diagnostics(), "ticks overran", `{"key":"slowest leaf","value":"Slow (30ms)"}`, "achieved rate")
}

func TestStatusAndTransitionsTellTheStory(t *testing.T) {
	r := newRig(t)
	statuses := r.listen("/bt_executor/status", "btexec/msg/Status")
	transitions := r.listen("/bt_executor/transitions", "btexec/msg/Transitions")
	r.run(guardedDrive)
	r.goal(r.drive, 1, second)
	r.RunFor(second)
	last := func() string { return (*statuses)[len(*statuses)-1].String() }
	r.contains(last(), `"state":"running"`, `"running":["Drive"]`)
	r.press(true)
	r.RunFor(10 * ms)
	r.contains(last(), `"state":"idle"`, `"result":"FAILURE"`, `"cause":"Safe turned false (data true)"`, "cancel confirmed after")
	r.check(len(*transitions) == 2, "transitions: %v", *transitions)
	r.contains((*transitions)[1].String(), `{"node":2,"name":"Drive","status":"HALTED","cause":"Safe turned false (data true)"}`)
	beats := len(*statuses)
	r.RunFor(5 * second)
	r.check(len(*statuses) == beats+10, "%d heartbeats in 5 s", len(*statuses)-beats)
}
