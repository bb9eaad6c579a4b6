package ros_test

import (
	"testing"
	"time"

	"github.com/btexec/btexec/internal/testkit/memnet"
	"github.com/btexec/btexec/pkg/ros"
)

// unsure is a participant that, like a real one, cannot tell when it has seen everything.
type unsure struct{ ros.Transport }

func (unsure) Virtual() bool { return false }

func TestDiscoveringWaitsForALateRosterAndSaysWhenItGivesUp(t *testing.T) {
	for late, want := range map[time.Duration]time.Duration{7 * time.Second: 7 * time.Second, time.Minute: 10 * time.Second} {
		w := newWorld(t, memnet.Options{Fault: func(memnet.Sample) (time.Duration, bool) { return late, false }})
		w.node("button")
		w.settle()
		joined := w.Join()
		n := must(ros.NewNode(unsure{joined}, ros.Options{Name: "n", Types: types, Log: w.log}))
		joined.DriveNode(n)
		w.RunFor(want - time.Second/10)
		equal(t, n.Discovering(), true)
		w.RunFor(time.Second / 5)
		equal(t, n.Discovering(), false)
		if late > want {
			w.wantLog("a process has not said which nodes it has")
		}
	}
}
