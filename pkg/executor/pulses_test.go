package executor_test

import (
	"math"
	"strings"
	"testing"
	"time"

	"github.com/btexec/btexec/internal/testkit/memnet"
	"github.com/btexec/btexec/pkg/ros"
)

// counting is a tree that counts the ticks in which a guard fails.
func counting(guard string) string {
	return `<KeepRunningUntilFailure><Fallback>` + guard + `<Script code="presses += 1"/></Fallback></KeepRunningUntilFailure>`
}

func TestPulsesInSuccessivePeriodsAreAllSeen(t *testing.T) {
	r := newRig(t)
	r.run(counting(`<Safe/>`), "blackboard.presses:=0", "early_ticks:=false")
	r.RunFor(second + 5*ms)
	for range 7 {
		r.press(true)
		r.press(false)
		r.RunFor(20 * ms)
	}
	r.RunFor(second)
	r.check(r.entry("presses").Int() == 7, "%v presses", r.entry("presses"))
}

func TestAChangeThatWhenUnknownHidesDoesNotHideAPulse(t *testing.T) {
	r := newRig(t)
	r.declare(`Free: {topic: button, type: std_msgs/msg/Bool, max_age: 0.5, succeed_if: "!msg.data"}` + "\n")
	button := r.advertise("button", "std_msgs/msg/Bool", ros.DefaultQoS)
	r.run(counting(`<Free when_unknown="success"/>`), "blackboard.presses:=0")
	r.RunFor(2*second + 5*ms)
	publish(button, false)
	publish(button, true)
	publish(button, false)
	r.RunFor(second)
	r.check(r.entry("presses").Int() == 1, "%v presses", r.entry("presses"))
}

func TestAPulseIsSeenWhileTheTreeChangesThePorts(t *testing.T) {
	r := newRig(t)
	r.declare(`Far: {topic: range, type: std_msgs/msg/Float64, max_age: never, ports: {limit: float}, succeed_if: msg.data > limit}` + "\n")
	distance := r.advertise("range", "std_msgs/msg/Float64", latched)
	publish(distance, 5.0)
	r.run(counting(`<Sequence><Script code="limit += 0.001"/><Far limit="{limit}"/></Sequence>`), "blackboard.presses:=0", "blackboard.limit:=1.0")
	r.RunFor(second + 5*ms)
	publish(distance, 0.1)
	publish(distance, 5.0)
	r.RunFor(second)
	r.check(r.entry("presses").Int() == 1, "%v pulses", r.entry("presses"))
}

func TestANewTreeHearsTheKnownPublishersBeforeItRuns(t *testing.T) {
	const leaf = `Clear: {topic: stop, type: std_msgs/msg/Bool, max_age: never, succeed_if: "!msg.data", `
	for name, c := range map[string]struct{ keys, attrs string }{
		"when_unknown": {attrs: ` when_unknown="success"`},
		"default":      {keys: "default: {data: false}"},
		"all":          {keys: "publishers: all"},
	} {
		t.Run(name, func(t *testing.T) {
			r := newRig(t)
			r.declare(leaf + c.keys + "}\n")
			node := r.node("button")
			if name != "all" {
				ok(0, r.stop.Close())
			}
			publish(ok(node.Advertise("stop", "std_msgs/msg/Bool", ros.LatchedQoS)), true)
			r.run(`<ReactiveSequence><Clear`+c.attrs+`/><Drive/></ReactiveSequence>`, "on_finish:=retry")
			r.RunFor(2 * second)
			r.Fault = func(s memnet.Sample) (time.Duration, bool) {
				if s.From == node.Transport() {
					return 300 * ms, false
				}
				return 0, false
			}
			r.do("reload")
			r.RunFor(2 * second)
			r.check(len(r.drive.Goals) == 0, "a goal left while the e-stop was pressed")
		})
	}
}

func TestANewTreeDoesNotActOnALatchedTopicsPast(t *testing.T) {
	r := newRig(t)
	r.press(true) // after a false, which is latched too
	r.run(guardedDrive, "on_finish:=retry")
	r.RunFor(2 * second)
	r.Fault = func(s memnet.Sample) (time.Duration, bool) {
		if strings.HasSuffix(s.Topic, "/stop") && s.Payload[4] == 1 {
			return 5 * ms, false
		}
		return 0, false
	}
	r.do("reload")
	r.RunFor(2 * second)
	r.check(len(r.drive.Goals) == 0, "a goal left while the e-stop was pressed")
}

func TestAPublisherThatLeftLongAgoIsSuperseded(t *testing.T) {
	r := newRig(t)
	r.run(`<Safe/>`, "autostart:=false")
	r.RunFor(second)
	for range 100 {
		ok(0, r.stop.Close())
		r.stop = r.advertise("stop", "std_msgs/msg/Bool", latched)
		r.RunFor(10 * ms)
	}
	r.press(true)
	r.RunFor(10 * ms)
	r.check(r.exec.Conditions()[0].Answer().String() == "false", "%s", r.exec.Conditions()[0].Why())
}

func TestNoOperatorMakesAnAnswerOfNaN(t *testing.T) {
	for _, test := range []string{
		"msg.data != 1", "msg.data == 1", "!(msg.data > 1)", "msg.data in [1, 2]", "[msg.data] != [1]", "1 in [msg.data]",
		"max(msg.data, 1) > 0", "msg.data", "(msg.data ? 1 : 0) == 0", "msg != 1", "(true ? msg.data : 1) != 1", "(msg.data .. '') != ''",
	} {
		r := newRig(t)
		r.declare(`Odd: {topic: x, type: std_msgs/msg/Float64, max_age: never, succeed_if: "` + test + `"}` + "\n")
		publish(r.advertise("x", "std_msgs/msg/Float64", latched), math.NaN())
		if r.launch(`<Odd/>`) == nil {
			r.RunFor(second)
			r.contains(test+": "+r.exec.Conditions()[0].Why(), "is NaN on /x")
		}
	}
}
