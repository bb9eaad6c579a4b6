package executor_test

import (
	"math"
	"testing"
	"time"

	"github.com/btexec/btexec/pkg/executor"
	"github.com/btexec/btexec/pkg/ros"
)

const chargedDrive = `<ReactiveSequence><Charged/><Drive/></ReactiveSequence>`

func TestALatchedEStopIsHeardBeforeAnyGoal(t *testing.T) {
	r := newRig(t)
	r.Discovery = 2 * second
	r.press(true)
	r.stop = r.advertise("stop", "std_msgs/msg/Bool", ros.QoS{Latched: true, Depth: 1})
	r.press(true)
	r.run(guardedDrive, "on_finish:=retry")
	r.RunFor(time.Minute)
	r.check(len(r.drive.Goals) == 0, "a goal was sent")
	r.check(r.Logs.Len() < 10, "a held e-stop fills the log")
}

func TestARunWaitsForALateBestEffortPublisher(t *testing.T) {
	r := newRig(t)
	r.run(chargedDrive)
	r.RunFor(time.Minute)
	r.logged(0, "waiting to start: no message on /battery")
	r.contains(r.diagnostics(), "Charged is unknown: no message on /battery")
	r.check(len(r.drive.Goals) == 0, "a goal was sent")
	r.battery(new(0.9))
	r.goal(r.drive, 1, 200*ms)
}

func TestAMismatchIsReportedByName(t *testing.T) {
	r := newRig(t)
	r.declare("Strict: {<<: *charged, qos: {reliability: reliable}}\nWrong: {topic: stop, type: std_msgs/msg/Int32, max_age: 1}\n")
	r.battery(new(0.9))
	r.run(`<Sequence><Strict/><Wrong/></Sequence>`)
	r.logged(2*second, "waiting to start: .*/battery.* best_effort.*/stop.* std_msgs/msg/Bool")
}

func TestUnknownEndsTheRunEvenUnderAnInverter(t *testing.T) {
	for cause, spoil := range map[string]func(*rig, *float64, *ros.Timer){
		"no message on /battery within 1s": func(_ *rig, _ *float64, timer *ros.Timer) { timer.Stop() },
		"percentage is NaN on /battery":    func(_ *rig, level *float64, _ *ros.Timer) { *level = math.NaN() },
		`the message on /battery is outside valid_if \(percentage 87, threshold 20\)`: func(_ *rig, level *float64, _ *ros.Timer) {
			*level = 87
		},
		"the message on /battery is not a sensor_msgs/msg/BatteryState": func(r *rig, _ *float64, _ *ros.Timer) {
			p := r.advertise("battery", "sensor_msgs/msg/BatteryState", ros.DefaultQoS)
			r.RunFor(10 * ms)
			ok(0, p.Write([]byte{0, 1, 0, 0, 1, 2}))
		},
	} {
		t.Run(cause, func(t *testing.T) {
			r, level := newRig(t), 0.1
			timer := r.battery(&level)
			r.run(`<ReactiveFallback><ReactiveSequence><Inverter><Charged/></Inverter><Drive/></ReactiveSequence><Dock/></ReactiveFallback>`, "tick_rate:=0.1")
			g := r.goal(r.drive, 1, second)
			spoil(r, &level, timer)
			r.canceled(g, 1010*ms)
			r.logged(0, "ended in FAILURE: Charged is unknown: "+cause)
			r.RunFor(second)
			r.check(len(r.dock.Goals) == 0, "the fallback ran")
		})
	}
}

func TestWhenUnknownOptsOneUseOut(t *testing.T) {
	r := newRig(t)
	r.run(`<Sequence><Charged when_unknown="success"/><Fallback><Charged when_unknown="failure"/><Drive/></Fallback></Sequence>`)
	r.goal(r.drive, 1, second)
	r.contains(r.launch(`<Charged when_unknown="maybe"/>`).Error(), "tree.xml:1:", "when_unknown")
}

func TestAPulseIsSeenByExactlyOneTick(t *testing.T) {
	for _, early := range []string{"true", "false"} {
		r := newRig(t)
		r.run(`<KeepRunningUntilFailure><Fallback><Safe/><Script code="presses += 1"/></Fallback></KeepRunningUntilFailure>`,
			"blackboard.presses:=0", "early_ticks:="+early)
		for range 7 {
			r.RunFor(107 * ms)
			r.press(true)
			r.press(false)
		}
		r.RunFor(second)
		r.check(r.entry("presses").Int() == 7, "with early_ticks %s, %v presses", early, r.entry("presses"))
	}
}

func TestAPulseOfPermissionSendsNoGoal(t *testing.T) {
	r := newRig(t)
	r.press(true)
	r.run(guardedDrive, "on_finish:=retry")
	r.RunFor(second)
	r.press(false)
	r.press(true)
	r.RunFor(second)
	r.logged(0, "Drive halted")
	r.check(len(r.drive.Goals) == 0, "a goal was sent")
}

func TestAFastTopicWithOneAnswerCausesNoTicks(t *testing.T) {
	r := newRig(t)
	r.run(guardedDrive)
	r.goal(r.drive, 1, second)
	r.user.Every(ms, func() { r.press(false) })
	r.check(len(r.ticksIn(second)) == 50, "ticks were added or lost")
}

func TestRepeatedMessagesCauseNoTurnsAndKeepTheirAge(t *testing.T) {
	r := newRig(t)
	r.declare(`Fresh: {topic: stop, type: std_msgs/msg/Bool, max_age: 0.3s, succeed_if: "!msg.data"}` + "\n")
	turns := 0
	r.extensions = append(r.extensions, executor.Extension{Attach: func(e *executor.Executor) error {
		e.Observe(executor.Hooks{Turned: func() { turns++ }})
		return nil
	}})
	button := r.user.Every(50*ms, func() { r.press(false) })
	r.run(`<ReactiveSequence><Fresh/><Drive/></ReactiveSequence>`, "tick_rate:=1", "server_timeout:=100")
	g := r.goal(r.drive, 1, 3*second)
	r.RunFor(15 * second)
	turns = 0
	r.RunFor(10 * second)
	r.check(turns < 100 && g.Cancels == 0, "200 repeats took %d turns, and the goal had %d cancels", turns, g.Cancels)

	button.Stop()
	r.press(false)
	r.RunFor(299 * ms)
	r.check(g.Cancels == 0, "the last message was too old before its time")
	r.canceled(g, 2*ms)
}

func TestARepeatThatEndsASilenceCausesATickAtOnce(t *testing.T) {
	r := newRig(t)
	r.declare(`Fresh: {topic: stop, type: std_msgs/msg/Bool, max_age: 2s, succeed_if: "!msg.data"}` + "\n")
	r.run(`<PauseUnless><Fresh/><Drive/></PauseUnless>`, "tick_rate:=0.1")
	g := r.goal(r.drive, 1, second)
	r.press(false) // so that each of the topic's readers has a message to repeat
	r.canceled(g, 3*second)
	r.RunFor(1234 * ms)
	r.press(false)
	r.goal(r.drive, 2, 2*ms)
}

func TestHysteresisKeepsAHoveringBatteryFromRestartingTheWork(t *testing.T) {
	r, level := newRig(t), 0.21
	r.declare("Steady: {<<: *charged, recover_if: msg.percentage * 100 > threshold + 10}\n")
	r.battery(&level)
	r.run(`<ReactiveSequence><Steady/><Drive/></ReactiveSequence>`, "on_finish:=retry", "restart_delay:=0")
	r.goal(r.drive, 1, second)
	for i := range 20 {
		level = 0.19 + 0.02*float64(i%2)
		r.RunFor(300 * ms)
	}
	r.check(len(r.drive.Goals) == 1, "%d goals", len(r.drive.Goals))
	level = 0.31
	r.goal(r.drive, 2, 200*ms)
}

func TestSeveralPublishers(t *testing.T) {
	for policy, want := range map[string]string{"agree": "unknown", "all": "false", "any": "true", "newest": "true"} {
		r := newRig(t)
		r.declare(`Clear: {topic: stop, type: std_msgs/msg/Bool, max_age: never, succeed_if: "!msg.data", publishers: ` + policy + "}\n")
		r.run(`<Clear/>`, "autostart:=false")
		button := r.advertise("stop", "std_msgs/msg/Bool", latched)
		r.RunFor(100 * ms)
		publish(button, true)
		r.RunFor(100 * ms)
		r.press(false)
		r.RunFor(100 * ms)
		condition := r.exec.Conditions()[0]
		r.check(condition.Answer().String() == want, "%s gives %s", policy, condition.Answer())
		ok(0, button.Close())
		r.RunFor(100 * ms)
		r.do("forget_publishers")
		r.check(condition.Answer().String() == "true", "%s still counts a publisher that was forgotten", policy)
	}
}

func TestADefaultStandsInForASilentTopic(t *testing.T) {
	r := newRig(t)
	r.declare(`
Select:
  topic: "{topic}"
  type: std_msgs/msg/String
  max_age: never
  ports: {topic: string, otherwise: string}
  default: {data: "{otherwise}"}
  outputs: {selected: msg.data}
IsFast: {ports: {mode: string}, succeed_if: mode == 'fast'}
`)
	r.run(`<ReactiveSequence><Select topic="mode" otherwise="slow" selected="{mode}"/><Inverter><IsFast mode="{mode}"/></Inverter><Drive/></ReactiveSequence>`)
	g := r.goal(r.drive, 1, second)
	r.check(r.entry("mode").Text() == "slow", "selected %v", r.entry("mode"))
	publish(r.advertise("mode", "std_msgs/msg/String", latched), "fast")
	r.canceled(g, 50*ms)
	r.logged(0, `Drive halted: IsFast turned true \(mode "fast"\)`)
}

func TestAnUnsetPortEndsTheRunWithItsName(t *testing.T) {
	r := newRig(t)
	r.battery(new(0.9))
	r.run(`<Charged threshold="{limit}" when_unknown="success"/>`)
	r.RunFor(second)
	r.do("start")
	r.logged(second, `ended in FAILURE: .*tree.xml:1: Charged: port threshold={limit} has no value`)
	r.check(r.exec.State() == executor.Idle, "the state is %s", r.exec.State())
}

func TestATopicFromAPortFollowsIt(t *testing.T) {
	r := newRig(t)
	r.declare(`Open: {topic: "{door}", type: std_msgs/msg/Bool, max_age: never, ports: {door: string}, succeed_if: msg.data}` + "\n")
	front := r.advertise("front", "std_msgs/msg/Bool", latched)
	publish(front, true)
	r.run(`<Sequence><Safe/><Open door="{door}"/></Sequence>`, "autostart:=false", "blackboard.door:=front")
	for door, want := range []string{"true", "false", "true", "false"} {
		ok(0, r.set("blackboard.door", []string{"front", "stop"}[door%2]))
		r.RunFor(100 * ms)
		answer := r.exec.Conditions()[1].Answer().String()
		r.check(answer == want, "door %d is %s", door, answer)
	}
}

func TestAConditionOnTheClockIsJudgedAtEachTick(t *testing.T) {
	r := newRig(t)
	r.declare("Recent: {topic: seen, type: std_msgs/msg/Float64, max_age: never, succeed_if: now() - msg.data < 2}\n")
	publish(r.advertise("seen", "std_msgs/msg/Float64", latched), r.user.Time().Seconds())
	r.run(`<ReactiveSequence><Recent/><Drive/></ReactiveSequence>`)
	g := r.goal(r.drive, 1, second)
	r.RunFor(second)
	r.check(g.Cancels == 0, "it was cancelled early")
	r.canceled(g, second)
}

func TestOutputsCatchUpAfterAHeldMessage(t *testing.T) {
	r := newRig(t)
	r.declare("Level: {topic: level, type: std_msgs/msg/Int32, max_age: never, succeed_if: msg.data > 0, outputs: {value: msg.data}}\n")
	level := r.advertise("level", "std_msgs/msg/Int32", latched)
	publish(level, 0)
	r.run(`<ReactiveSequence><ForceSuccess><Level value="{value}"/></ForceSuccess><Drive/></ReactiveSequence>`)
	r.goal(r.drive, 1, second)
	publish(level, 1)
	publish(level, 2)
	r.RunFor(50 * ms)
	r.check(r.entry("value").Int() == 2, "the output is %v", r.entry("value"))
}
