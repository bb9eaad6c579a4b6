package executor_test

import (
	"errors"
	"flag"
	"os"
	"strings"
	"testing"

	"github.com/btexec/btexec/internal/runtime/statefile"
	"github.com/btexec/btexec/internal/testkit/rostest"
	"github.com/btexec/btexec/pkg/executor"
	"github.com/btexec/btexec/pkg/ros"
)

const (
	threeSteps = `<RetryUntilSuccessful num_attempts="2"><Sequence><Drive order="1"/><Drive order="2"/><Drive order="3"/></Sequence></RetryUntilSuccessful>`
	kept       = "state_file:=memory"
)

// keeping starts an executor whose state is in memory, and returns what kills it and starts another.
func (r *rig) keeping(tree string, args ...string) (respawn func()) {
	r.state = &statefile.Memory{Delay: 2 * ms}
	r.run(tree, append(args, kept)...)
	return func() {
		r.process.Crash()
		r.run(tree, append(args, kept)...)
	}
}

func (r *rig) expectOrders(want string) {
	r.Helper()
	var got []string
	for _, g := range r.drive.Goals {
		got = append(got, string(rune('0'+order(g))))
	}
	r.check(strings.Join(got, " ") == want, "the goals were %v, want %s", got, want)
}

func (r *rig) expectState(want executor.State) {
	r.Helper()
	r.RunFor(10 * second)
	r.check(r.exec.State() == want, "the state is %s, not %s", r.exec.State(), want)
}

// atSecondStep returns that step's goal, which is live.
func (r *rig) atSecondStep() *rostest.Goal {
	r.goal(r.drive, 1, second).End(ros.GoalSucceeded, nil)
	return r.goal(r.drive, 2, second)
}

func TestANewProcessComesBackPausedAtTheInterruptedStep(t *testing.T) {
	for whileDead, want := range map[ros.GoalStatus]string{
		ros.GoalExecuting: "1 2 2 3",
		ros.GoalSucceeded: "1 2 3",
		ros.GoalAborted:   "1 2 1 2 3",
	} {
		r := newRig(t)
		respawn := r.keeping(threeSteps)
		g := r.atSecondStep()
		if r.process.Crash(); whileDead.Ended() {
			g.End(whileDead, nil)
		}
		respawn()
		r.RunFor(second)
		respawn() // a second crash loses nothing either
		r.expectState(executor.Paused)
		r.check(!g.Live() && len(r.drive.Goals) == 2, "the robot moves")
		r.drive.Plan.Outcome = ros.GoalSucceeded
		r.do("resume")
		r.logged(second, "run 1 ended in SUCCESS")
		r.expectOrders(want)
	}
}

func TestAStepInDoubtWaitsForAnOperator(t *testing.T) {
	for service, want := range map[string]string{"confirm_step": "3", "repeat_step": "2 3"} {
		r := newRig(t)
		respawn := r.keeping(threeSteps, "resume_after_crash:=true")
		r.atSecondStep()
		ok(0, r.drive.process.Close())
		r.drive = r.serve("drive")
		r.drive.Plan.Outcome = ros.GoalSucceeded
		respawn()
		r.expectState(executor.Paused)
		r.contains(r.trigger("resume"), "unknown whether Drive (", "tree.xml:1) was done", "/bt_executor/confirm_step")
		r.contains(strings.Join(r.exec.WaitingFor(), ""), "unknown whether Drive")
		r.do(service)
		r.contains(r.trigger(service), "no step is in doubt")
		r.do("resume")
		r.logged(second, "ended in SUCCESS")
		r.expectOrders(want)
	}
}

func TestAnOperatorsLastWordOutlastsTheProcess(t *testing.T) {
	for service, want := range map[string]executor.State{"pause": executor.Paused, "stop": executor.Idle} {
		r := newRig(t)
		respawn := r.keeping(threeSteps, "resume_after_crash:=true")
		r.atSecondStep()
		r.do(service)
		respawn()
		r.expectState(want)
		r.exec.Shutdown()
		r.RunFor(second)
		respawn()
		r.expectState(executor.Idle)
		r.expectOrders("1 2")
	}
}

func TestAfterAShutdownTheNextProcessStartsAsUsual(t *testing.T) {
	r := newRig(t)
	r.keeping(threeSteps)
	r.atSecondStep()
	r.exec.Shutdown()
	ok(0, r.live(t.Context()))
	r.process.Crash()
	r.run(`<Dock/>`, kept)
	r.goal(r.dock, 1, 2*second)
}

func TestAFinishedRunIsNotRepeatedAfterACrash(t *testing.T) {
	r := newRig(t)
	r.drive.Plan.Outcome = ros.GoalSucceeded
	respawn := r.keeping(threeSteps, "resume_after_crash:=true")
	r.RunFor(second)
	respawn()
	r.expectState(executor.Idle)
	r.expectOrders("1 2 3")
}

func TestNoGoalLeavesUnsavedAndNoCancelWaitsForTheDisk(t *testing.T) {
	r := newRig(t)
	r.keeping(`<ReactiveSequence><Safe/>` + threeSteps + `</ReactiveSequence>`)
	first := r.goal(r.drive, 1, second)
	r.state.Fault = errors.New("no space left on device")
	first.End(ros.GoalSucceeded, nil)
	r.check(len(r.ticksIn(10*second)) < 520, "the loop spins")
	r.expectOrders("1")
	r.contains(strings.Join(r.exec.WaitingFor(), ""), "no space left")
	r.state.Fault = nil
	g := r.goal(r.drive, 2, 2*second)
	r.state.Delay = 10 * second
	r.RunFor(2 * second)
	r.press(true)
	r.canceled(g, ms)
}

func TestStateThatCannotBeUsedIsSetAside(t *testing.T) {
	for why, spoil := range map[string]func(r *rig) (tree string){
		"it belongs to another tree": func(*rig) string { return strings.Replace(threeSteps, `"3"`, `"4"`, 1) },
		"it is damaged": func(r *rig) string {
			r.state.Data = r.state.Data[:len(r.state.Data)-5]
			return threeSteps
		},
		"it does not fit": func(r *rig) string {
			r.write("leaves.yaml", "Drive: {service: drive, type: std_srvs/srv/Empty, ports: {order: int}, request: {}}")
			return threeSteps
		},
	} {
		r := newRig(t)
		r.keeping(threeSteps)
		r.atSecondStep()
		r.process.Crash()
		tree := spoil(r)
		old := string(r.state.Data)
		r.run(tree, kept, "resume_after_crash:=true")
		r.logged(0, "set aside as .*, since "+why)
		r.expectState(executor.Idle)
		r.check(len(r.state.Aside) == 1 && string(r.state.Aside[0]) == old, "it was not kept")
		r.process.Crash()
		r.run(tree, kept)
		r.expectState(executor.Idle)
	}
}

func TestATreeThatWasSwitchedToComesBack(t *testing.T) {
	r := newRig(t)
	respawn := r.keeping(`<Dock/>`, "resume_after_crash:=true")
	ok(0, r.set("tree_file", r.write("order.xml", threeSteps)))
	r.atSecondStep()
	r.drive.Plan.Outcome = ros.GoalSucceeded
	respawn()
	r.logged(5*second, "ended in SUCCESS")
	r.expectOrders("1 2 2 3")
}

func TestAMissedPublisherOutlastsTheProcess(t *testing.T) {
	r := newRig(t)
	r.declareClear("max_age: 0.5")
	r.button("panel", false, false)
	pendant := r.button("pendant", true, false)
	respawn := r.keeping(clearDrive, "on_finish:=retry", "resume_after_crash:=true")
	r.RunFor(second)
	pendant.kill()
	r.RunFor(second)
	respawn()
	r.expectStill(pastLease)
	r.logged(0, "the publisher /pendant of /buttons")
	r.button("pendant", false, false)
	r.expectMoving()
}

func TestACleanUpThatIsOwedOutlastsTheProcess(t *testing.T) {
	r := newRig(t)
	r.declare("Release: {service: release, type: std_srvs/srv/Empty, request: {}}\n")
	releases := 0
	ok(ros.Serve(r.user, "release", "std_srvs/srv/Empty", func(struct{}) struct{} {
		r.check(len(r.drive.Live()) == 0, "released under a moving robot")
		releases++
		return struct{}{}
	}))
	r.drive.Plan.StopAfter = second
	respawn := r.keeping(`<Finally><Drive/><Release/></Finally>`)
	r.goal(r.drive, 1, second)
	r.exec.Stop("by a test", nil)
	r.RunFor(100 * ms)
	respawn()
	r.expectState(executor.Idle)
	r.check(releases == 1, "%d releases", releases)
}

func TestOnlyATimedStreamIsInDoubt(t *testing.T) {
	for keys, want := range map[string]executor.State{"duration: 1min": executor.Paused, "stop: {}": executor.Running} {
		r := newRig(t)
		r.declare("Creep: {publish: creep, type: std_msgs/msg/Bool, message: {data: true}, rate: 10, " + keys + "}\n")
		messages := 0
		ok(ros.Listen(r.user, "creep", "std_msgs/msg/Bool", func(struct{}) { messages++ }))
		respawn := r.keeping(`<Creep/>`, "resume_after_crash:=true")
		r.RunFor(50 * second)
		respawn()
		r.expectState(want)
		if want == executor.Paused {
			r.contains(r.trigger("resume"), "its stream on", "was cut short")
			r.do("repeat_step")
			r.do("resume")
			r.logged(20*second, "ended in SUCCESS")
			r.check(messages >= 600 && messages <= 612, "%d messages in all", messages)
		}
	}
}

var writeFixture = flag.String("write-state", "", "write the state of everyKeeper to this file")

// everyKeeper is interrupted inside each built-in node that keeps something.
const everyKeeper = `<root BTCPP_format="4" main_tree_to_execute="Main"><BehaviorTree ID="Main"><Sequence>
<RunOnce><Script code="done := ''; mode := 'b'; laps := 0; site := {name: 'gate', x: 1.5}"/></RunOnce>
<ForEach items="1;2" item="{item}"><SubTree ID="Inner" item="{item}" shelf="007" _autoremap="true"/></ForEach>
<Script code="done := done .. site.name"/></Sequence></BehaviorTree>
<BehaviorTree ID="Inner"><PauseUnless><Safe/><Finally>
<ReactiveSequence><Safe/><Timeout msec="60000"><Parallel><AlwaysSuccess/><Switch2 variable="{mode}" case_1="a" case_2="b"><Dock/>
<TryCatch><AlwaysSuccess/><SkipUnlessUpdated entry="{item}"><While condition="laps < item"><LoopInt queue="0;0" value="{unused}" _onSuccess="laps += 1">
<Repeat num_cycles="2"><Fallback><AlwaysFailure/><Drive order="{item}"/></Fallback></Repeat>
</LoopInt></While></SkipUnlessUpdated><Dock/></TryCatch><Dock/></Switch2></Parallel></Timeout></ReactiveSequence>
<Script code="done := done .. shelf .. ' '"/></Finally></PauseUnless></BehaviorTree></root>`

// The fixture is never rewritten. It was saved during the seventh of the eight goals.
func TestAStateFileOfVersion1Opens(t *testing.T) {
	const tree = everyKeeper
	r := newRig(t)
	if *writeFixture != "" {
		r.keeping(tree)
		for i := 1; i < 7; i++ {
			r.goal(r.drive, i, second).End(ros.GoalSucceeded, nil)
		}
		r.goal(r.drive, 7, second)
		ok(0, os.WriteFile(*writeFixture, r.state.Data, 0o600))
		return
	}
	r.state = &statefile.Memory{Data: ok(os.ReadFile("testdata/version1.state"))}
	r.drive.Plan.Outcome = ros.GoalSucceeded
	r.run(tree, kept)
	r.expectState(executor.Paused)
	r.do("repeat_step")
	r.do("resume")
	r.logged(second, "run 1 ended in SUCCESS")
	r.expectOrders("2 2")
	r.check(r.entry("done").Text() == "7 7 gate" && len(r.dock.Goals) == 0, "done is %v", r.entry("done"))
}
