package executor_test

import (
	"strings"
	"testing"
	"time"

	"github.com/btexec/btexec/internal/testkit/memnet"
	"github.com/btexec/btexec/internal/testkit/rostest"
	"github.com/btexec/btexec/pkg/executor"
	"github.com/btexec/btexec/pkg/ros"
	"github.com/btexec/btexec/pkg/script"
)

const (
	aisleLeaves = `
Reserve: {service: reserve, type: std_srvs/srv/Empty}
Release: {service: release, type: std_srvs/srv/Empty}
`
	driveThenRelease = `<Finally><Drive/><Release/></Finally>`
)

// A desk is a service that counts its requests, and answers each after a delay.
type desk struct {
	requests int
	delay    time.Duration
}

func (r *rig) desk(name string) *desk {
	d, node := new(desk), r.node(name+"_desk")
	ok(ros.ServeLater(node, name, "std_srvs/srv/Empty", func(_ script.Value, respond func(any)) {
		d.requests++
		node.After(d.delay, func() { respond(nil) })
	}))
	return d
}

func (r *rig) status() string {
	r.Helper()
	messages := r.listen("/bt_executor/status", "btexec/msg/Status")
	r.RunFor(100 * ms)
	return string((*messages)[len(*messages)-1].AppendJSON(nil))
}

func TestPauseUnlessHoldsOnTheEStopAndGoesOnWhereItWas(t *testing.T) {
	r := newRig(t)
	r.run(`<PauseUnless><Safe/><Sequence><Drive order="1"/><Drive order="2"/></Sequence></PauseUnless>`)
	r.goal(r.drive, 1, second).End(ros.GoalSucceeded, nil)
	interrupted := r.goal(r.drive, 2, second)
	r.press(true)
	r.canceled(interrupted, 10*ms)
	r.logged(second, `Drive halted: Safe turned false \(data true\)`)
	r.contains(r.status(), `"state":"running"`, `"running":[]`, `"waiting_for":["paused while Safe is false"]`)
	r.press(false)
	r.check(order(r.goal(r.drive, 3, 10*ms)) == 2, "the first step ran again")
	r.check(r.exec.WaitingFor() == nil, "it still waits for %q", r.exec.WaitingFor())
}

func TestAnUnknownGuardPausesTheWorkAndStartsNothing(t *testing.T) {
	r, level := newRig(t), 0.9
	battery := r.battery(&level)
	r.run(`<PauseUnless><Charged/><Drive/><Dock/></PauseUnless>`)
	first := r.goal(r.drive, 1, second)
	battery.Stop()
	r.canceled(first, 2*second)
	r.RunFor(5 * second)
	r.contains(r.log(), "Drive halted: Charged is unknown")
	r.check(strings.Count(r.log(), "paused while") == 1, "the log does not say it once:\n%s", r.log())
	r.contains(strings.Join(r.exec.WaitingFor(), ";"), "paused while Charged is unknown: no message on /battery within 1s")
	r.check(len(r.dock.Goals) == 0 && r.exec.State() == executor.Running, "it docked, or the run ended")
}

func TestAPauseNeitherRepeatsNorLosesWhatWasDone(t *testing.T) {
	r := newRig(t)
	r.declare(aisleLeaves)
	reserve := r.desk("reserve")
	reserve.delay = 500 * ms
	r.drive.Plan.Cancel = rostest.CancelIgnore
	r.run(`<PauseUnless><Safe/><Sequence><Reserve/><Drive/><Dock/></Sequence></PauseUnless>`)
	r.within(second, "the request", func() bool { return reserve.requests == 1 })
	r.press(true)
	r.RunFor(100 * ms)
	r.press(false)
	goal := r.goal(r.drive, 1, second)
	r.press(true)
	r.RunFor(100 * ms)
	goal.End(ros.GoalSucceeded, nil)
	r.RunFor(second)
	r.check(len(r.dock.Goals) == 0, "a goal left during the pause")
	r.press(false)
	r.goal(r.dock, 1, second)
	r.check(reserve.requests == 1 && len(r.drive.Goals) == 1, "%d requests, %d goals", reserve.requests, len(r.drive.Goals))
}

func TestTheCleanUpRunsOnceHoweverTheWorkEnds(t *testing.T) {
	for name, end := range map[string]func(*rig, *ros.Timer){
		"success":  func(r *rig, _ *ros.Timer) { r.drive.Goals[0].End(ros.GoalSucceeded, nil) },
		"failure":  func(r *rig, _ *ros.Timer) { r.drive.Goals[0].End(ros.GoalAborted, nil) },
		"halt":     func(r *rig, _ *ros.Timer) { r.press(true) },
		"unknown":  func(_ *rig, battery *ros.Timer) { battery.Stop() },
		"stop":     func(r *rig, _ *ros.Timer) { r.do("stop") },
		"reload":   func(r *rig, _ *ros.Timer) { r.write("tree.xml", `<Dock/>`); r.do("reload") },
		"shutdown": func(r *rig, _ *ros.Timer) { r.exec.Shutdown() },
		"pause and stop": func(r *rig, _ *ros.Timer) {
			r.do("pause")
			r.RunFor(second)
			r.check(len(r.exec.Tree().CleanUps()) == 1 && !r.exec.Tree().CleaningUp(), "a pause is no end")
			r.contains(r.status(), `"waiting_for":["a call of /bt_executor/resume"]`)
			r.do("stop")
		},
	} {
		t.Run(name, func(t *testing.T) {
			r, level := newRig(t), 0.9
			r.declare(aisleLeaves)
			release, battery := r.desk("release"), r.battery(&level)
			r.run(`<ReactiveSequence><Safe/><Charged/>` + driveThenRelease + `</ReactiveSequence>`)
			goal := r.goal(r.drive, 1, second)
			r.check(release.requests == 0, "released early")
			end(r, battery)
			r.within(2*second, "the release", func() bool { return release.requests > 0 })
			r.check(goal.Status().Ended(), "released under a goal that is %v", goal.Status())
			r.RunFor(5 * second)
			r.check(release.requests == 1, "%d releases", release.requests)
			if name == "failure" {
				r.contains(r.log(), "ended in FAILURE: Drive failed: /drive aborted the goal")
			}
		})
	}
}

func TestTheCleanUpIsSkippedUnderAGoalThatWillNotStop(t *testing.T) {
	r := newRig(t)
	r.declare(aisleLeaves)
	release := r.desk("release")
	r.drive.Plan.Cancel = rostest.CancelIgnore
	r.run(driveThenRelease, "cancel_timeout:=1.0")
	r.goal(r.drive, 1, second)
	r.contains(r.trigger("stop"), "the clean-up Release (", "was skipped, since goal", "has not stopped")
	r.RunFor(5 * second)
	r.check(release.requests == 0, "released under a moving robot")
}

func TestTheCleanUpDoesNotOvertakeARequestOfTheWork(t *testing.T) {
	r := newRig(t)
	r.declare(aisleLeaves)
	reserve, release := r.desk("reserve"), r.desk("release")
	reserve.delay = 500 * ms
	r.run(`<Finally><Reserve/><Release/></Finally>`)
	r.within(second, "the request", func() bool { return reserve.requests == 1 })
	r.exec.Stop("test", nil)
	r.RunFor(400 * ms)
	r.check(release.requests == 0, "released before it was reserved")
	r.within(200*ms, "the release", func() bool { return release.requests == 1 })
}

func TestTheCleanUpWaitsForAGoalThatTurnedUpAfterItWasGivenUp(t *testing.T) {
	r := newRig(t)
	r.declare(aisleLeaves)
	release := r.desk("release")
	r.Fault = func(s memnet.Sample) (time.Duration, bool) {
		if strings.HasSuffix(s.Topic, "drive/_action/send_goalRequest") {
			return time.Minute, false
		}
		return 0, false
	}
	r.drive.Plan.StopAfter = 500 * ms
	r.run(`<Finally><Fallback><Drive/><Sleep msec="600000"/></Fallback><Release/></Finally>`)
	late := r.goal(r.drive, 1, 2*time.Minute)
	r.within(second, "the cancel", func() bool { return late.Cancels > 0 })
	r.exec.Stop("test", nil)
	r.within(second, "the release", func() bool { return release.requests == 1 })
	r.check(late.Status() == ros.GoalCanceled, "released while the goal was %s", late.Status())
}

func TestTheNextRunWaitsForTheCleanUpWhichIsBounded(t *testing.T) {
	r := newRig(t)
	r.run(`<Finally><Drive/><Sleep msec="60000"/></Finally>`, "cancel_timeout:=1.0")
	r.goal(r.drive, 1, second)
	r.exec.Stop("test", nil)
	ok(0, r.exec.Start())
	r.RunFor(800 * ms)
	r.check(len(r.drive.Goals) == 1, "the next run did not wait")
	r.contains(r.status(), `"running":["Sleep"]`, "the clean-up Sleep (", "has not ended")
	r.goal(r.drive, 2, 300*ms)
	r.contains(r.log(), "did not end within cancel_timeout (1s) of the halt")
}

func TestShutdownGivesTheCleanUpThreeSeconds(t *testing.T) {
	r := newRig(t)
	r.run(`<Finally><Drive/><Sleep msec="60000"/></Finally>`, "cancel_timeout:=30.0")
	r.goal(r.drive, 1, second)
	r.exec.Shutdown()
	r.RunFor(2900 * ms)
	done, _ := r.exec.Done()
	r.check(!done, "it did not wait")
	r.RunFor(110 * ms)
	done, err := r.exec.Done()
	r.check(done && err != nil && strings.Contains(err.Error(), "was given up"), "got %v, %v", done, err)
}

func TestAnOperatorsPauseDoesNotInterruptACleanUp(t *testing.T) {
	r := newRig(t)
	r.declare(aisleLeaves)
	release := r.desk("release")
	r.run(`<Sequence><Finally><Drive/><Sequence><Sleep msec="10000"/><Release/></Sequence></Finally><Dock/></Sequence>`)
	r.goal(r.drive, 1, second).End(ros.GoalSucceeded, nil)
	r.RunFor(second)
	r.do("pause")
	r.within(10*second, "the release", func() bool { return release.requests == 1 })
	r.RunFor(second)
	r.check(len(r.dock.Goals) == 0, "the run went on")
	r.do("resume")
	r.goal(r.dock, 1, second)
	r.check(release.requests == 1 && len(r.drive.Goals) == 1, "a step ran again")
}

func TestAFailsMessageIsTheReasonAfterACleanUpToo(t *testing.T) {
	r := newRig(t)
	var reason string
	r.extensions = []executor.Extension{{Attach: func(e *executor.Executor) error {
		e.Direct(func(ending executor.Ending) { reason = ending.Reason() })
		return nil
	}}}
	r.run(`<Finally><Fail message="the shelf is empty"/><Sleep msec="100"/></Finally>`)
	ok(0, r.exec.Start())
	r.RunFor(2 * second)
	r.check(reason == "the shelf is empty", "the reason is %q", reason)
}
