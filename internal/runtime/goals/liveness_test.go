package goals

import (
	"testing"
	"time"
)

func TestAServerIsIntroducedOnceItHasHadTimeToListItsGoals(t *testing.T) {
	for _, listed := range []bool{false, true} {
		l := liveness{listed: listed}
		l.appeared()
		if l.advance(at(time.Hour)); l.introduction != matched {
			t.Fatal("it was introduced before any request had reached it")
		}
		l.reached(at(time.Hour))
		next := l.advance(at(time.Hour))
		if (l.introduction == introduced) != listed {
			t.Fatalf("%+v", l)
		}
		if l.advance(next); l.introduction != introduced {
			t.Fatalf("%+v", l)
		}
	}
}

func TestOnlyAnUnansweredRequestMakesAServerSilent(t *testing.T) {
	var l liveness
	l.appeared()
	if l.advance(at(time.Hour)); l.silent() {
		t.Fatal("a server that was asked nothing is silent")
	}
	l.await(at(2 * time.Hour))
	l.await(at(3 * time.Hour))
	if next := l.advance(at(time.Hour)); next != at(2*time.Hour) {
		t.Fatalf("a second request moved the deadline to %s", next)
	}
	if l.advance(at(2 * time.Hour)); !l.silent() || l.gone() {
		t.Fatalf("%+v", l)
	}
	if l.heard(at(4*time.Hour), time.Second); l.silent() {
		t.Fatal("it stays silent after a message")
	}
}

func TestAServerThatHasLeftIsGoneOnceItsLastMessageHadTimeToCome(t *testing.T) {
	var l liveness
	l.appeared()
	l.vanished(0)
	if l.advance(0); l.gone() {
		t.Fatal("it is gone at once")
	}
	if l.advance(at(raceWindow)); !l.gone() {
		t.Fatalf("%+v", l)
	}
}

func TestAStallOfTheExecutorExcusesAServerOnce(t *testing.T) {
	var l liveness
	l.appeared()
	l.await(at(time.Second))
	l.stalled(at(2 * time.Second))
	if l.advance(at(1500 * time.Millisecond)); l.silent() {
		t.Fatal("the stall was held against it")
	}
	l.stalled(at(3 * time.Second))
	if l.advance(at(2 * time.Second)); !l.silent() {
		t.Fatal("stalls can hide a death for ever")
	}
}
