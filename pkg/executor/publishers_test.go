package executor_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/btexec/btexec/internal/testkit/memnet"
	"github.com/btexec/btexec/pkg/executor"
	"github.com/btexec/btexec/pkg/ros"
)

// A button is a process that publishes on /buttons.
type button struct {
	*ros.Publisher
	process *memnet.Participant
	pressed bool
	repeat  *ros.Timer
}

// button starts one that repeats its state ten times a second, or latches it.
func (r *rig) button(name string, pressed, latches bool) *button {
	node := r.node(name)
	b := &button{process: node.Transport().(*memnet.Participant)}
	b.Publisher = ok(node.Advertise("buttons", "std_msgs/msg/Bool", ros.QoS{Latched: latches, Depth: 1}))
	if b.set(pressed); !latches {
		b.repeat = node.Every(100*ms, func() { b.set(b.pressed) })
	}
	return b
}

func (b *button) set(pressed bool) {
	b.pressed = pressed
	publish(b.Publisher, pressed)
}

func (b *button) hush() { b.repeat.Stop() }
func (b *button) kill() { b.process.Crash() }
func (b *button) quit() { ok(0, b.process.Close()) }

const (
	clearDrive = `<ReactiveSequence><Clear/><Drive/></ReactiveSequence>`
	pastLease  = 25 * second
)

var losses = map[string]func(*button){"silent": (*button).hush, "killed": (*button).kill, "quit": (*button).quit}

func (r *rig) declareClear(keys string) {
	r.declare(`Clear: {topic: buttons, type: std_msgs/msg/Bool, succeed_if: "!msg.data", ` + keys + "}\n")
}

func (r *rig) expectStill(d time.Duration) {
	r.Helper()
	goals := len(r.drive.Goals)
	r.RunFor(d)
	r.check(len(r.drive.Goals) == goals && len(r.drive.Live()) == 0, "the robot moves")
}

func (r *rig) expectMoving() {
	r.Helper()
	r.within(3*second, "a live goal", func() bool { return len(r.drive.Live()) == 1 })
	g := r.drive.Last()
	r.RunFor(pastLease)
	r.check(g.Cancels == 0, "a healthy robot was stopped")
}

func TestAPressedButtonThatIsLostHoldsTheRobotUntilItIsRestarted(t *testing.T) {
	for _, keys := range []string{"max_age: 0.5", "max_age: 0.5, publishers: all", "max_age: never, publishers: all", "max_age: 0.5, default: {data: false}"} {
		for how, lose := range losses {
			t.Run(keys+"/"+how, func(t *testing.T) {
				r := newRig(t)
				r.declareClear(keys)
				r.button("panel", false, false)
				pendant := r.button("pendant", true, false)
				r.run(clearDrive, "on_finish:=retry")
				r.expectStill(2 * second)
				lose(pendant)
				r.expectStill(pastLease)
				r.do("reload")
				r.expectStill(5 * second)
				r.button("stranger", false, false)
				r.expectStill(5 * second)
				if how == "silent" && strings.Contains(keys, "never") {
					return // its message still counts, so a second node of its name is only a twin
				}
				r.logged(0, "Clear is unknown: the publisher /pendant of /buttons .*/bt_executor/forget_publishers")
				r.button("pendant", false, false)
				r.expectMoving()
			})
		}
	}
}

func TestForgettingDropsOnlyPublishersThatHaveLeft(t *testing.T) {
	r := newRig(t)
	r.declareClear("max_age: 0.5")
	r.button("panel", false, false)
	pendant := r.button("pendant", true, false)
	r.run(clearDrive, "on_finish:=retry")
	r.RunFor(second)
	pendant.kill()
	r.RunFor(second)
	r.do("forget_publishers")
	r.expectStill(pastLease)
	r.do("pause")
	r.do("forget_publishers")
	r.logged(0, "forgot the publisher /pendant of /buttons")
	r.do("resume")
	r.expectMoving()
}

func TestALostButtonThatAgreedStopsTheRobotOnlyUnderAll(t *testing.T) {
	for _, policy := range []string{"agree", "all", "any", "newest"} {
		for how, lose := range losses {
			t.Run(policy+"/"+how, func(t *testing.T) {
				r := newRig(t)
				r.declareClear("max_age: 0.5, publishers: " + policy)
				r.button("panel", false, false)
				pendant := r.button("pendant", false, false)
				r.run(clearDrive, "on_finish:=retry")
				g := r.goal(r.drive, 1, 2*second)
				lose(pendant)
				if policy != "all" || how == "quit" {
					r.expectMoving()
					return
				}
				r.canceled(g, 510*ms)
				r.expectStill(pastLease)
			})
		}
	}
}

func TestOfTwoPressedButtonsTheLostOneStillCounts(t *testing.T) {
	for how, lose := range losses {
		t.Run(how, func(t *testing.T) {
			r := newRig(t)
			r.declareClear("max_age: 0.5")
			panel, pendant := r.button("panel", true, false), r.button("pendant", true, false)
			r.run(clearDrive, "on_finish:=retry")
			r.RunFor(second)
			lose(pendant)
			r.RunFor(pastLease)
			panel.set(false)
			r.expectStill(5 * second)
		})
	}
}

func TestPublishersThatComeAndGoInAgreementLeaveNoTrace(t *testing.T) {
	r := newRig(t)
	r.declareClear("max_age: 0.5")
	panel := r.button("panel", false, false)
	r.run(clearDrive)
	g := r.goal(r.drive, 1, 2*second)
	for i := range 300 {
		visitor := r.button(fmt.Sprint("visitor", i), false, true)
		r.RunFor(10 * ms)
		visitor.quit()
	}
	r.RunFor(second)
	r.check(g.Cancels == 0, "a healthy robot was stopped")
	panel.set(true)
	r.logged(10*ms, "Clear turned false")
}

func TestALatchedMessageCountsWhileItsPublisherLivesAndTheTopicIsFresh(t *testing.T) {
	r := newRig(t)
	r.declareClear("max_age: 0.5, publishers: all")
	panel, pendant := r.button("panel", false, false), r.button("pendant", true, true)
	r.run(clearDrive, "on_finish:=retry")
	r.expectStill(pastLease)
	pendant.set(false)
	r.expectMoving()
	panel.hush()
	r.canceled(r.drive.Last(), 510*ms)
}

func TestAMessageThatCannotAgeDoesNotOutliveItsPublisher(t *testing.T) {
	for keys, outlives := range map[string]bool{
		"max_age: never":                           false,
		"max_age: never, publishers: newest":       false,
		"max_age: never, default: {data: false}":   false,
		"max_age: never, outlives_publisher: true": true,
	} {
		t.Run(keys, func(t *testing.T) {
			r := newRig(t)
			r.declareClear(keys)
			panel := r.button("panel", false, true)
			r.run(clearDrive, "on_finish:=retry")
			g := r.goal(r.drive, 1, 2*second)
			if panel.kill(); outlives {
				r.expectMoving()
				return
			}
			r.canceled(g, pastLease)
			r.logged(0, "the publisher /panel of /buttons has died")
			r.expectStill(5 * second)
		})
	}
}

func TestADefaultStandsInOnceTheWholeTopicIsSilent(t *testing.T) {
	r := newRig(t)
	r.declareClear("max_age: 0.5, default: {data: false}")
	panel := r.button("panel", true, false)
	r.run(clearDrive, "on_finish:=retry")
	r.expectStill(2 * second)
	panel.hush()
	r.expectMoving()
}

// simulate publishes /clock at the real pace for as long as running is set.
func (r *rig) simulate(running *bool) *ros.Publisher {
	clock, now := r.advertise("/clock", "rosgraph_msgs/msg/Clock", ros.DefaultQoS), ros.Time(0)
	r.user.Every(10*ms, func() {
		if *running {
			now = now.Add(10 * ms)
			_ = clock.Publish(struct{ Clock ros.Stamp }{ros.StampOf(now)}) // the test may have closed it
		}
	})
	return clock
}

func TestUnderAStoppedClockADeadPublisherIsMissed(t *testing.T) {
	r, running := newRig(t), true
	r.simulate(&running)
	r.declareClear("max_age: 0.5")
	panel := r.button("panel", false, false)
	r.run(clearDrive, "use_sim_time:=true")
	r.goal(r.drive, 1, 2*second)
	running = false
	r.expectMoving()
	panel.kill()
	r.canceled(r.drive.Last(), pastLease)
}

func TestAClockThatHasLeftEndsTheRun(t *testing.T) {
	r := newRig(t)
	clock := r.simulate(new(true))
	r.run(guardedDrive, "use_sim_time:=true", "on_finish:=retry")
	g := r.goal(r.drive, 1, 2*second)
	ok(0, clock.Close())
	r.canceled(g, 10*ms)
	r.logged(0, "ended in FAILURE: every publisher of /clock has left")
	r.expectStill(5 * second)
}

func TestAChangeOfClockForgetsNoPress(t *testing.T) {
	r := newRig(t)
	r.simulate(new(true))
	r.declareClear("max_age: 0.5")
	r.button("panel", false, false)
	pendant := r.button("pendant", true, false)
	r.run(clearDrive, "on_finish:=retry")
	r.RunFor(second)
	pendant.hush()
	ok(0, r.set("use_sim_time", true))
	r.expectStill(5 * second)
}

func TestMinPublishersWaitsForEveryButton(t *testing.T) {
	for _, keys := range []string{"max_age: 0.5", "max_age: 0.5, default: {data: false}"} {
		r := newRig(t)
		r.declareClear(keys + ", min_publishers: 2")
		r.run(clearDrive, "on_finish:=retry")
		r.expectStill(3 * second)
		r.button("panel", false, false)
		r.expectStill(3 * second)
		r.contains(strings.Join(r.exec.WaitingFor(), ";"), "/buttons has fewer than min_publishers (2)")
		pendant := r.button("pendant", false, false)
		r.expectMoving()
		pendant.quit()
		r.canceled(r.drive.Last(), 10*ms)
	}
}

func TestWhatATopicSaidSurvivesOtherTreesAndOtherDeclarations(t *testing.T) {
	r := newRig(t)
	r.declareClear("max_age: never, default: {data: false}")
	panel := r.button("panel", false, false)
	r.run(clearDrive, "on_finish:=retry")
	r.goal(r.drive, 1, 2*second)
	ok(0, r.set("tree_file", r.write("other.xml", "<Dock/>")))
	r.RunFor(5 * second)
	panel.hush()
	panel.set(true)
	r.RunFor(second)
	r.declareClear("max_age: never, default: {data: false}, qos: {depth: 3}")
	ok(0, r.set("tree_file", r.write("tree.xml", clearDrive)))
	r.expectStill(5 * second)
}

func TestHysteresisSurvivesAReload(t *testing.T) {
	r, level := newRig(t), 0.19
	r.declare("Steady: {<<: *charged, recover_if: msg.percentage * 100 > threshold + 10}\n")
	r.battery(&level)
	r.run(`<ReactiveSequence><Steady/><Drive/></ReactiveSequence>`, "on_finish:=retry")
	r.RunFor(second)
	level = 0.25
	r.RunFor(second)
	r.do("reload")
	r.expectStill(5 * second)
}

func TestTheExecutorsOwnDiagnosticsSatisfyNoGuard(t *testing.T) {
	r := newRig(t)
	r.declare("Healthy: {topic: /diagnostics, type: diagnostic_msgs/msg/DiagnosticArray, max_age: 3}\n")
	r.run(`<ReactiveSequence><Healthy/><Drive/></ReactiveSequence>`)
	r.expectStill(10 * second)
	r.check(r.exec.State() == executor.Waiting, "the state is %s", r.exec.State())
}

// lagging makes the buttons' messages take a while, as they do when the middleware's threads wake
// after the loop's.
func (r *rig) lagging(by time.Duration) {
	r.Fault = func(s memnet.Sample) (time.Duration, bool) {
		if strings.HasSuffix(s.Topic, "/buttons") {
			return by, false
		}
		return 0, false
	}
}

func TestAStallEndsNothingWhileThePublishersAreHealthy(t *testing.T) {
	r := newRig(t)
	r.declareClear("max_age: 0.5")
	r.button("panel", false, false)
	r.run(clearDrive)
	g := r.goal(r.drive, 1, 2*second)
	r.lagging(650 * ms)
	r.process.Stall(600 * ms)
	r.RunFor(600 * ms)
	r.lagging(0)
	r.RunFor(5 * second)
	r.check(g.Cancels == 0, "a healthy robot was stopped")
}

func TestEndlessStallsDoNotHideSilence(t *testing.T) {
	r := newRig(t)
	r.declareClear("max_age: 0.5")
	panel := r.button("panel", false, false)
	r.run(clearDrive)
	g := r.goal(r.drive, 1, 2*second)
	panel.hush()
	r.user.Every(101*ms, func() { r.process.Stall(100 * ms) })
	r.canceled(g, second)
}

func TestTheCauseIsThePublisherThatSaidStop(t *testing.T) {
	for policy, want := range map[string]string{"all": `Clear turned false \(data true`, "agree": "the publisher /pendant of /buttons makes it false"} {
		r := newRig(t)
		r.declareClear("max_age: 0.5, publishers: " + policy)
		pendant, panel := r.button("pendant", false, false), r.button("panel", false, false)
		r.run(clearDrive, "early_ticks:=false")
		r.expectMoving()
		pendant.set(true)
		r.RunFor(ms)
		panel.set(false)
		r.logged(second, want)
	}
}
