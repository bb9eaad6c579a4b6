package evidence

import (
	"math/rand/v2"
	"testing"
)

// tick does what a tick does to a latch, and returns the answer that the tree got.
func tick(l *Latch, catchUp bool) Answer {
	l.Take(catchUp)
	l.Ticked(l.newest, catchUp)
	return l.given
}

func TestAPulseGoesThroughEveryState(t *testing.T) {
	var l Latch
	expect := func(step string, state LatchState, current bool) {
		t.Helper()
		if l.State() != state || l.Current() != current {
			t.Fatalf("%s: %+v", step, l)
		}
	}
	pulse := func() {
		l.Observe(False)
		l.Observe(True)
	}
	l.Reset(True)
	tick(&l, false)
	expect("at rest", Steady, true)
	pulse()
	expect("after a pulse", Holding, false)
	if tick(&l, true) != False {
		t.Fatal("a first pulse was postponed")
	}
	expect("once it is seen", Behind, false)
	pulse()
	if tick(&l, true) != True {
		t.Fatal("a catch-up tick got a repeated pulse")
	}
	expect("after the catch-up tick", Postponed, true)
	if tick(&l, false) != False || tick(&l, false) != True {
		t.Fatal("the postponed pulse was lost, or seen twice")
	}
	expect("at the end", Steady, true)
}

func TestNoChangeIsMissedAndNoneInvented(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	var l Latch
	newest := True
	l.Reset(newest)
	for range 10_000 {
		want, before := newest, newest
		for range random.IntN(4) {
			newest = Answer(random.IntN(3))
			if l.Observe(newest); want == before {
				want = newest
			}
		}
		if got := tick(&l, false); got != want || l.Current() != (got == newest) {
			t.Fatalf("the tick got %s, want %s: %+v", got, want, l)
		}
	}
}
