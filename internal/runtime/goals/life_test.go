package goals

import (
	"testing"
	"time"

	"github.com/btexec/btexec/pkg/ros"
)

func at(d time.Duration) ros.Monotonic { return ros.Monotonic(0).Add(d) }

func TestAHaltIsCancelledInEveryPhaseThatAServerMayAct(t *testing.T) {
	for from, want := range map[phase]struct{ halts, cancels bool }{
		queued: {true, false}, sent: {true, true}, denied: {true, true}, accepted: {true, true}, concluded: {true, false}, closed: {false, false},
	} {
		l := newLife(0)
		l.phase = from
		if halts := l.halt(at(time.Second)); halts != want.halts || l.cancelling() != want.cancels || l.halt(at(time.Hour)) {
			t.Errorf("from phase %d: %+v", from, l)
		}
		if from == queued && l.phase != closed {
			t.Error("a goal that never left is still followed")
		}
	}
}

func TestALateAcceptanceDoesNotUndoAHalt(t *testing.T) {
	l := newLife(0)
	l.send(0)
	l.halt(0)
	l.phase = denied
	if !l.accept(at(time.Minute)) || l.accept(at(time.Hour)) || !l.cancelling() {
		t.Fatalf("%+v", l)
	}
	if l.replace(0); l.demand != stopping {
		t.Fatalf("replacing it gave it a grace: %+v", l)
	}
	if l.list(ros.GoalCanceling); !l.cancelling() {
		t.Fatal("canceling counts as an end")
	}
	if l.list(ros.GoalCanceled); l.phase != concluded || l.cancelling() {
		t.Fatalf("%+v", l)
	}
}

func TestARefusalMakesAGoalOverdueEarly(t *testing.T) {
	l := newLife(0)
	l.send(0)
	l.halt(at(time.Second))
	if got := l.overdueAt(3 * time.Second); got != at(4*time.Second) {
		t.Errorf("overdue at %s", got)
	}
	l.refusedAt = at(2 * time.Second)
	if got := l.overdueAt(3 * time.Second); got != at(2*time.Second+raceWindow) {
		t.Errorf("after a refusal, overdue at %s", got)
	}
}

func TestBackoffDoublesUpToItsLimit(t *testing.T) {
	b := unscheduled
	if b.fire(at(time.Hour), time.Second) {
		t.Fatal("it fires unscheduled")
	}
	b.start(0, 50*time.Millisecond)
	for _, want := range []time.Duration{50, 150, 350, 650, 950} {
		if !b.fire(b.due, 300*time.Millisecond) || b.due != at(want*time.Millisecond) || b.fire(b.due-1, time.Second) {
			t.Fatalf("due at %s, want %d ms", b.due, want)
		}
	}
}
