package goals

import (
	"testing"
	"time"
)

func TestAServerIsIntroducedOnceItHasHadTimeToListItsGoals(t *testing.T) {
	for _, listed := range []bool{false, true} {
		l := liveness{listed: listed}
		l.appeared(0)
		if l.advance(at(time.Hour), 0); l.introduction != matched {
			t.Fatal("it was introduced before any request had reached it")
		}
		l.reached(at(time.Hour))
		next := l.advance(at(time.Hour), 0)
		if (l.introduction == introduced) != listed {
			t.Fatalf("%+v", l)
		}
		if l.advance(next, 0); l.introduction != introduced {
			t.Fatalf("%+v", l)
		}
	}
}

func TestOnlyAnUnansweredRequestMakesAServerSilent(t *testing.T) {
	var l liveness
	l.appeared(0)
	if l.advance(at(time.Hour), 0); l.silent() {
		t.Fatal("a server that was asked nothing is silent")
	}
	l.await(at(2 * time.Hour))
	l.await(at(3 * time.Hour))
	if next := l.advance(at(time.Hour), 0); next != at(2*time.Hour) {
		t.Fatalf("a second request moved the deadline to %s", next)
	}
	if l.advance(at(2*time.Hour), 0); !l.silent() || l.gone() {
		t.Fatalf("%+v", l)
	}
	if l.heard(at(4*time.Hour), time.Second); l.silent() {
		t.Fatal("it stays silent after a message")
	}
}

func TestAServerThatHasLeftIsGoneOnceItsLastMessageHadTimeToCome(t *testing.T) {
	var l liveness
	l.appeared(0)
	l.vanished(0)
	if l.advance(0, 0); l.gone() {
		t.Fatal("it is gone at once")
	}
	if l.advance(at(raceWindow), 0); !l.gone() {
		t.Fatalf("%+v", l)
	}
}

func TestNoServerIsSilentBeforeTheExecutorHasCaughtUp(t *testing.T) {
	var l liveness
	l.appeared(0)
	l.await(at(time.Second))
	caughtUp := at(2 * time.Second)
	if next := l.advance(at(1500*time.Millisecond), caughtUp); l.silent() || next != caughtUp {
		t.Fatal("the stall was held against it")
	}
	if l.advance(caughtUp, caughtUp); !l.silent() {
		t.Fatalf("%+v", l)
	}
}
