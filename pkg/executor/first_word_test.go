package executor_test

import (
	"testing"
	"time"

	"github.com/btexec/btexec/internal/testkit/memnet"
	"github.com/btexec/btexec/pkg/ros"
)

func TestAPressedButtonThatIsHeardLateHoldsTheFirstRun(t *testing.T) {
	for name, c := range map[string]struct {
		keys    string
		latches bool
		late    time.Duration
	}{
		"its latched message is lost three times": {"max_age: 0.5", true, 9 * second},
		"it speaks as seldom as max_age allows":   {"max_age: 3", false, 3 * second},
	} {
		t.Run(name, func(t *testing.T) {
			r := newRig(t)
			r.declareClear(c.keys)
			r.button("panel", false, false)
			pendant := r.button("pendant", true, c.latches)
			r.Fault = func(s memnet.Sample) (time.Duration, bool) {
				if s.Topic == "rt/buttons" && s.From == pendant.process {
					return c.late, false
				}
				return 0, false
			}
			r.run(clearDrive)
			r.RunFor(pastLease)
			r.check(len(r.drive.Goals) == 0, "a goal left")
		})
	}
}

func TestAPublisherThatNeverSpeaksHoldsTheFirstRunOnlyForAWhile(t *testing.T) {
	for _, c := range []struct {
		keys    string
		latches bool
		wait    time.Duration
	}{
		{"max_age: never", false, second},
		{"max_age: 2", false, 3 * second},
		{"max_age: 60", false, 10 * second},
		{"max_age: 2", true, 10 * second},
		{"max_age: 2, publishers: newest", true, second},
	} {
		t.Run(c.keys, func(t *testing.T) {
			r := newRig(t)
			r.declareClear(c.keys)
			r.button("panel", false, false)
			ok(r.node("silent").Advertise("buttons", "std_msgs/msg/Bool", ros.QoS{Latched: c.latches, Depth: 1}))
			r.run(clearDrive)
			r.expectStill(c.wait - 100*ms)
			r.goal(r.drive, 1, 300*ms)
		})
	}
}
