package executor_test

import (
	"strings"
	"testing"
	"time"

	"github.com/btexec/btexec/internal/testkit/memexec"
	"github.com/btexec/btexec/internal/testkit/memnet"
	"github.com/btexec/btexec/internal/testkit/rostest"
	"github.com/btexec/btexec/pkg/bt"
	"github.com/btexec/btexec/pkg/executor"
	"github.com/btexec/btexec/pkg/leaves"
	"github.com/btexec/btexec/pkg/ros"
)

func TestNoGoalLeavesForARoundThatAGuardAlreadyForbids(t *testing.T) {
	const rounds = `<Repeat num_cycles="-1"><Drive _onSuccess="steps += 1"/></Repeat>`
	for _, tree := range []string{
		strings.Replace(rounds, ">", ` _while="steps < 2">`, 1),
		`<ReactiveSequence><ScriptCondition code="steps < 2"/>` + rounds + `</ReactiveSequence>`,
		`<ReactiveSequence><Under steps="{steps}"/>` + rounds + `</ReactiveSequence>`,
		`<WhileDoElse><ScriptCondition code="steps < 2"/>` + rounds + `</WhileDoElse>`,
	} {
		for _, early := range []string{"true", "false"} {
			r := newRig(t)
			r.declare("Under: {topic: stop, type: std_msgs/msg/Bool, max_age: never, ports: {steps: int}, succeed_if: steps < 2}\n")
			r.drive.Plan = rostest.Plan{Outcome: ros.GoalSucceeded, Duration: 100 * ms}
			r.run(tree, "blackboard.steps:=0", "early_ticks:="+early)
			r.RunFor(3 * second)
			r.check(len(r.drive.Goals) == 2, "%d goals from %s", len(r.drive.Goals), tree)
		}
	}
}

func TestConditionsThatPulseInEveryPeriodStarveNoGoal(t *testing.T) {
	r := newRig(t)
	r.declare(`Other: {topic: other, type: std_msgs/msg/Bool, max_age: never, succeed_if: "!msg.data"}` + "\n")
	other := r.advertise("other", "std_msgs/msg/Bool", latched)
	pulse := func(p *ros.Publisher) func() {
		return func() {
			publish(p, true)
			publish(p, false)
		}
	}
	r.user.Every(7*ms, pulse(r.stop))
	r.user.Every(9*ms, pulse(other))
	r.drive.Plan.Outcome = ros.GoalSucceeded
	r.run(`<ReactiveSequence><ForceSuccess><Safe/></ForceSuccess><ForceSuccess><Other/></ForceSuccess>
		<Repeat num_cycles="5"><Drive/></Repeat></ReactiveSequence>`, "early_ticks:=false")
	r.logged(2*second, "ended in SUCCESS")
}

func TestAGuardThatPulsesInEveryPeriodLetsNoGoalThrough(t *testing.T) {
	r := newRig(t)
	r.user.Every(7*ms, func() {
		r.press(true)
		r.press(false)
	})
	r.run(driveOrDock, "early_ticks:=false", "on_finish:=retry")
	r.RunFor(2 * second)
	r.check(len(r.drive.Goals) <= 1 && len(r.dock.Goals) == 0, "%d goals to drive and %d to dock", len(r.drive.Goals), len(r.dock.Goals))
}

const say = "Say: {publish: '{topic}', type: std_msgs/msg/String, ports: {topic: {type: string, default: speech}}, message: {data: hello}}\n"

func TestAMessageOfAHaltLeavesAtTheHalt(t *testing.T) {
	for _, service := range []string{"stop", "reload"} {
		r := newRig(t)
		r.declare(say)
		heard := r.listen("speech", "std_msgs/msg/String")
		r.run(`<TryCatch catch_on_halt="true"><Drive/><Say/></TryCatch>`)
		r.goal(r.drive, 1, 2*second)
		r.do(service)
		r.check(len(*heard) == 1, "%d messages after %s", len(*heard), service)
	}
}

func TestAFirstMessageReachesASubscriberThatWasThere(t *testing.T) {
	r := newRig(t)
	r.Discovery = 100 * ms
	r.declare(say)
	heard := r.listen("late", "std_msgs/msg/String")
	r.run(`<Sequence><Script code="name := 'late'"/><Say topic="{name}"/></Sequence>`)
	r.within(3*second, "the message", func() bool { return len(*heard) == 1 })
}

func TestAGoalThatSucceedsDuringAPauseCountsAsDone(t *testing.T) {
	r := newRig(t)
	r.declare("Count: {<<: *drive, outputs: {length: len(result.sequence)}}\n")
	r.drive.Plan = rostest.Plan{Cancel: rostest.CancelIgnore, ResultAfter: 500 * ms}
	r.run(`<Sequence><Count length="{length}"/><Dock/></Sequence>`)
	g := r.goal(r.drive, 1, second)
	r.After(100*ms, func() { g.End(ros.GoalSucceeded, struct{ Sequence []int32 }{[]int32{1, 1, 2}}) })
	r.do("pause")
	r.do("resume")
	r.goal(r.dock, 1, second)
	r.check(len(r.drive.Goals) == 1 && r.entry("length").Int() == 3, "%d goals, and the output is %v", len(r.drive.Goals), r.entry("length"))
}

func TestASuccessDuringAPauseDoesNotCountForALaterStart(t *testing.T) {
	r := newRig(t)
	r.drive.Plan.Cancel = rostest.CancelIgnore
	r.run(`<KeepRunningUntilFailure><ForceSuccess>` + guardedDrive + `</ForceSuccess></KeepRunningUntilFailure>`)
	g := r.goal(r.drive, 1, second)
	r.After(100*ms, func() { g.End(ros.GoalSucceeded, nil) })
	r.do("pause")
	r.press(true)
	r.do("resume")
	r.RunFor(second)
	r.press(false)
	r.goal(r.drive, 2, 5*ms)
}

func TestARequestThatHasLeftIsNotSentAgainAfterAPause(t *testing.T) {
	r := newRig(t)
	r.declare("Unlock: {service: unlock, type: std_srvs/srv/Empty, request: {}}\n")
	requests := 0
	ok(ros.ServeLater(r.user, "unlock", "std_srvs/srv/Empty", func(_ struct{}, reply func(struct{})) {
		requests++
		r.After(second, func() { reply(struct{}{}) })
	}))
	r.run(`<Unlock/>`)
	r.within(second, "the request", func() bool { return requests == 1 })
	r.do("pause")
	r.do("resume")
	r.logged(2*second, "ended in SUCCESS")
	r.check(requests == 1, "%d requests", requests)
}

// unhurried is the in-memory network passing for a real one, so that slow work goes to a goroutine.
type unhurried struct{ ros.Transport }

func (unhurried) Virtual() bool { return false }

// `make test` runs this package's tests with the race detector only if they have Goroutine in their name.
func TestLoadingATreeOnAnotherGoroutineHoldsUpNoCancel(t *testing.T) {
	r := newRig(t)
	loads, release := 0, make(chan struct{})
	var node *ros.Node
	opts := memexec.Options{Wrap: func(p *memnet.Participant) ros.Transport { return unhurried{p} }}
	opts.Load = func(c *leaves.Catalog, s executor.Source) (*executor.Program, error) {
		if loads++; loads > 1 {
			<-release
		}
		return executor.LoadFiles(c, s)
	}
	opts.Extensions = []executor.Extension{{
		Attach: func(e *executor.Executor) error {
			node = e.Node()
			return nil
		},
		Register: func(c *leaves.Catalog) error {
			// The race detector would notice if this ran beside the loop.
			return c.Nodes.Register(&bt.Manifest{Tag: "Subscribes", Build: func(*bt.Builder) (bt.Behavior, error) {
				_, err := ros.Listen(node, "odom", "nav_msgs/msg/Odometry", func(struct{}) {})
				return bt.TickFunc(func(*bt.Node) bt.Status { return bt.Success }), err
			}})
		},
	}}
	r.exec = ok(r.Launch(opts, "leaves_files:="+r.write("leaves.yaml", testLeaves), "tree_file:="+r.write("tree.xml", guardedDrive))).Executor
	g := r.goal(r.drive, 1, second)

	r.write("tree.xml", `<Sequence><Subscribes/><Dock/></Sequence>`)
	r.exec.Reload(func(err error) { ok(0, err) })
	r.press(true)
	r.canceled(g, ms)
	close(release)
	for deadline := time.Now().Add(time.Minute); len(r.dock.Goals) == 0 && time.Now().Before(deadline); time.Sleep(ms) {
		r.RunFor(10 * ms)
	}
	r.check(len(r.dock.Goals) == 1, "the new tree did not run")
}

func TestATreeAndTheTypeOfAnEntryCanChangeTogether(t *testing.T) {
	switched := func(r *rig) []ros.Setting {
		return []ros.Setting{
			{Name: "tree_file", Value: r.write("next.xml", `<Dock order="{target}"/>`)},
			{Name: "blackboard.target", Value: int64(7)},
		}
	}
	for how, change := range map[string]func(*rig){
		"atomically": func(r *rig) { ok(0, r.exec.Node().Params().Set(switched(r)...)) },
		"one by one": func(r *rig) {
			ok(0, r.exec.Node().Params().Set(switched(r)[0]))
			r.logged(2*second, "waiting to start: parameter blackboard.target does not fit next")
			ok(0, r.exec.Node().Params().Set(switched(r)[1]))
		},
	} {
		t.Run(how, func(t *testing.T) {
			r := newRig(t)
			r.declare(say)
			r.run(`<Sequence><Say topic="{target}"/><Drive/></Sequence>`, "blackboard.target:=kitchen")
			r.goal(r.drive, 1, 2*second)
			change(r)
			r.check(order(r.goal(r.dock, 1, second)) == 7, "the new tree has another value")
			back := []ros.Setting{{Name: "blackboard.target", Value: "hall"}, {Name: "tree_file", Value: r.Dir + "/tree.xml"}}
			ok(0, r.exec.Node().Params().Set(back...))
			r.goal(r.drive, 2, 2*second)
		})
	}
}
