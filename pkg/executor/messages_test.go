package executor_test

import (
	"math"
	"strings"
	"testing"

	"github.com/btexec/btexec/internal/testkit/rostest"
	"github.com/btexec/btexec/pkg/executor"
	"github.com/btexec/btexec/pkg/ros"
	"github.com/btexec/btexec/pkg/script"
)

const messageLeaves = `
Button: &button
  wait_for: button
  type: std_msgs/msg/Bool
  accept_if: msg.data
Press: {<<: *button, edge: true}
Number:
  wait_for: number
  type: std_msgs/msg/Float64
  ports: {within: {type: duration, optional: true}}
  accept_if: msg.data > 0
  timeout: "{within}"
  outputs: {value: msg.data}
Creep:
  publish: cmd_vel
  type: geometry_msgs/msg/Twist
  ports: {speed: {type: float, default: 0.1}, time: {type: duration, optional: true}}
  message: {linear: {x: "{speed}"}}
  rate: 50
  duration: "{time}"
  stop: {}
Hurry: {<<: *drive, ports: {order: {type: int, default: 0}, limit: float}, timeout: "{limit}", retry_after: "{limit * 10}"}
`

func newMessageRig(t *testing.T) *rig {
	r := newRig(t)
	r.declare(messageLeaves)
	return r
}

// counted is a tree that counts in {n} how often a leaf has succeeded.
func counted(leaf string) string {
	return `<Sequence><Script code="n := 0"/><Repeat num_cycles="-1"><` + leaf + ` _onSuccess="n += 1"/></Repeat></Sequence>`
}

func (r *rig) pressesCount(button *ros.Publisher, want int64, values ...bool) {
	r.Helper()
	for _, value := range values {
		publish(button, value)
		r.RunFor(200 * ms)
	}
	r.check(r.entry("n").Int() == want, "after %v the count is %v, want %d", values, r.entry("n"), want)
}

func TestEachMessageEndsOneWaitAndLatchedHistoryNone(t *testing.T) {
	r := newMessageRig(t)
	button := r.advertise("button", "std_msgs/msg/Bool", latched)
	publish(button, true)
	r.run(counted("Button"))
	r.RunFor(2 * second)
	r.contains(r.status(), `"state":"running"`, `"waiting_for":["Button waits for a message on /button"]`)
	r.pressesCount(button, 0, false)
	r.pressesCount(button, 2, true, true)

	late := ok(r.node("late").Advertise("button", "std_msgs/msg/Bool", latched))
	publish(late, true) // before it is matched
	r.RunFor(second)
	r.pressesCount(late, 3, true)

	r.do("pause")
	r.pressesCount(button, 3, true)
	r.do("resume")
	r.pressesCount(button, 3, false)
}

func TestWaitsSideBySideDoNotShareAMessage(t *testing.T) {
	r := newMessageRig(t)
	button := r.advertise("button", "std_msgs/msg/Bool", ros.QoS{BestEffort: true})
	r.run(`<Sequence><Script code="n := 0"/><Parallel><Button _onSuccess="n += 1"/><Button _onSuccess="n += 1"/></Parallel></Sequence>`)
	r.RunFor(second)
	r.pressesCount(button, 1, true)
	r.pressesCount(button, 2, true)
}

func TestAHeldButtonCountsOnce(t *testing.T) {
	r := newMessageRig(t)
	button := r.advertise("button", "std_msgs/msg/Bool", ros.DefaultQoS)
	idle := ok(r.node("idle").Advertise("button", "std_msgs/msg/Bool", ros.DefaultQoS))
	r.run(counted("Press"))
	r.RunFor(second)
	r.pressesCount(button, 0, true, true)
	r.pressesCount(button, 1, false, true, true)
	r.pressesCount(idle, 1, false)
	r.pressesCount(button, 1, true)
	r.pressesCount(button, 2, false, true)
}

func TestALatchedReleaseLetsTheFirstPressCount(t *testing.T) {
	r := newMessageRig(t)
	button := r.advertise("button", "std_msgs/msg/Bool", latched)
	publish(button, false)
	r.run(counted("Press"))
	r.RunFor(second)
	r.pressesCount(button, 1, true, true)
}

func TestAWaitGivesOutputsOrTimesOut(t *testing.T) {
	r := newMessageRig(t)
	number := r.advertise("number", "std_msgs/msg/Float64", ros.DefaultQoS)
	r.run(`<Sequence><Number value="{got}"/><Number within="1500ms"/></Sequence>`)
	r.RunFor(10 * second)
	for _, value := range []float64{-1, math.NaN(), 7, 8} {
		publish(number, value)
	}
	r.RunFor(1400 * ms)
	r.check(r.entry("got").Float() == 7 && r.exec.State() == executor.Running, "got %v, and is %v", r.entry("got"), r.exec.State())
	r.logged(200*ms, "FAILURE: Number failed: no message that it accepts came on /number within its timeout of 1.5s")
}

// speeds collects linear.x of each message on cmd_vel.
func (r *rig) speeds() *[]float64 {
	var speeds []float64
	ok(ros.Listen(r.user, "cmd_vel", "geometry_msgs/msg/Twist", func(v script.Value) {
		speeds = append(speeds, v.Get("linear").Get("x").Float())
	}))
	return &speeds
}

// tally returns how many messages move the robot and how many stop it, and whether the last does.
func tally(speeds []float64) (moves, stops int, stopped bool) {
	for _, speed := range speeds {
		if stopped = speed == 0; stopped {
			stops++
		}
	}
	return len(speeds) - stops, stops, stopped
}

func TestAStreamKeepsItsOwnRateAndResumesWithWhatIsLeft(t *testing.T) {
	r := newMessageRig(t)
	speeds := r.speeds()
	r.run(`<PauseUnless><Safe/><Creep time="2s"/></PauseUnless>`, "tick_rate:=1.0")
	r.within(2*second, "a message", func() bool { return len(*speeds) > 0 })
	r.RunFor(510 * ms)
	r.press(true)
	r.RunFor(5 * second)
	moves, stops, stopped := tally(*speeds)
	r.check(moves == 26 && stops == 1 && stopped, "%d moves and %d stops before the pause", moves, stops)
	r.press(false)
	r.logged(1510*ms, "ended in SUCCESS")
	r.RunFor(second)
	moves, stops, stopped = tally(*speeds)
	r.check(moves == 101 && stops == 2 && stopped, "%d moves and %d stops in all", moves, stops)
}

func TestAStreamStopsHoweverItEnds(t *testing.T) {
	for name, end := range map[string]func(*rig, *ros.Timer){
		"halt":     func(r *rig, _ *ros.Timer) { r.press(true) },
		"unknown":  func(_ *rig, battery *ros.Timer) { battery.Stop() },
		"NaN":      func(r *rig, _ *ros.Timer) { r.exec.Tree().Blackboard().Set("v", script.Float(math.NaN())) },
		"stop":     func(r *rig, _ *ros.Timer) { r.do("stop") },
		"pause":    func(r *rig, _ *ros.Timer) { r.do("pause") },
		"reload":   func(r *rig, _ *ros.Timer) { r.write("tree.xml", `<Dock/>`); r.do("reload") },
		"shutdown": func(r *rig, _ *ros.Timer) { r.exec.Shutdown() },
	} {
		t.Run(name, func(t *testing.T) {
			r, level := newMessageRig(t), 0.9
			speeds, battery := r.speeds(), r.battery(&level)
			r.run(`<ReactiveSequence><Safe/><Charged/><Creep speed="{v}"/></ReactiveSequence>`, "blackboard.v:=0.5")
			r.within(2*second, "messages", func() bool { return len(*speeds) > 10 })
			end(r, battery)
			r.RunFor(3 * second)
			_, stops, stopped := tally(*speeds)
			r.check(stops == 1 && stopped, "%d stops; the last message is one: %v", stops, stopped)
		})
	}
}

func TestAStreamWaitsForAHaltedGoalToStop(t *testing.T) {
	r := newMessageRig(t)
	speeds := r.speeds()
	r.drive.Plan = rostest.Plan{StopAfter: second}
	r.run(`<Fallback><Timeout msec="100"><Drive/></Timeout><Sequence><Creep time="1"/><Creep speed="0.2"/></Sequence></Fallback>`)
	goal := r.goal(r.drive, 1, 2*second)
	r.within(2*second, "a message", func() bool { return len(*speeds) > 0 })
	r.check(goal.Status() == ros.GoalCanceled, "it began beside a goal that is %v", goal.Status())
	r.RunFor(2 * second)
	r.check((*speeds)[49] == 0.1 && (*speeds)[50] == 0 && (*speeds)[51] == 0.2, "the handover is %v", (*speeds)[48:53])
}

func TestDurationsComeFromPorts(t *testing.T) {
	r := newMessageRig(t)
	r.run(`<RetryUntilSuccessful num_attempts="-1"><Hurry limit="0.5"/></RetryUntilSuccessful>`)
	r.canceled(r.goal(r.drive, 1, second), 700*ms)
	r.contains(r.log(), "timeout of 500ms")
	r.RunFor(4500 * ms)
	r.check(len(r.drive.Goals) == 1, "retry_after was not kept")
	r.goal(r.drive, 2, second)
}

func TestFaultyWaitsAndStreamsAreRefusedAtLoad(t *testing.T) {
	const twist = "publish: v, type: geometry_msgs/msg/Twist, "
	for _, c := range [][3]string{
		{"X: {" + twist + "stop: {}}", "<X/>", "stop needs a rate"},
		{"X: {" + twist + "rate: 0}", "<X/>", "rate must be from"},
		{"X: {" + twist + "rate: 1, stop: {lineer: {}}}", "<X/>", "lineer"},
		{"X: {" + twist + `rate: 1, duration: "{nope}"}`, "<X/>", `unknown name "nope"`},
		{"X: {wait_for: b, type: std_msgs/msg/Bool, edge: true}", "<X/>", "no accept_if"},
		{"", `<Hurry limit="0"/>`, "timeout must be more than zero"},
		{"", `<Hurry limit="-1"/>`, "is not a duration"},
		{"", `<Finally><Drive/><Creep/></Finally>`, "a stream cannot be in the clean-up"},
		{"", `<Finally><Creep/><Drive/></Finally>`, "an action cannot be in the clean-up"},
	} {
		r := newRig(t)
		r.declare(messageLeaves + c[0])
		if err := r.launch(c[1]); err == nil || !strings.Contains(err.Error(), c[2]) {
			t.Errorf("%s %s: got %v, want %q", c[0], c[1], err, c[2])
		}
	}
}
