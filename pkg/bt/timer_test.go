package bt_test

import (
	"testing"
	"time"

	"github.com/btexec/btexec/pkg/bt"
)

func expectDeadline(t *testing.T, tree *bt.Tree, ms int) {
	t.Helper()
	if got, ok := tree.Deadline(); got != time.Duration(ms)*time.Millisecond || ok != (ms != 0) {
		t.Fatalf("the deadline is %v, %v; want %d ms", got, ok, ms)
	}
}

func TestSleep(t *testing.T) {
	var s stage
	tree := build(t, bt.New("Sleep").With("msec", "100"))
	s.expect(t, tree, 1000, "-> R")
	expectDeadline(t, tree, 1100)
	s.expect(t, tree, 1099, "-> R")
	s.expect(t, tree, 1100, "-> S")
	expectDeadline(t, tree, 0)
	s.expect(t, tree, 1100, "-> R")
	s.expectHalts(t, tree.Halt, "")
	s.expect(t, tree, 1300, "-> R")

	s.expect(t, build(t, bt.New("Sleep").With("msec", "0")), 0, "-> S")
	s.play(t, build(t, bt.New("Sleep").With("msec", "9223372036854775807")), "-> R", "-> R")
}

func TestTimeout(t *testing.T) {
	var s stage
	tree := build(t, bt.New("Timeout", s.leaf("A", "RRRSR")).With("msec", "100"))
	s.expect(t, tree, 0, "A R -> R")
	s.expect(t, tree, 99, "A R -> R")
	s.expect(t, tree, 100, "A halted -> F")
	s.expect(t, tree, 200, "A R -> R")
	s.expect(t, tree, 299, "A S -> S")
	s.expect(t, tree, 300, "A R -> R")
	expectDeadline(t, tree, 400)

	tree = build(t, bt.New("Timeout", s.leaf("A", "R")).With("msec", "0"))
	s.play(t, tree, "A R -> R", "A R -> R")
	expectDeadline(t, tree, 0)
}

func TestDelay(t *testing.T) {
	var s stage
	tree := build(t, bt.New("Delay", s.leaf("A", "RS")).With("delay_msec", "100"))
	s.expect(t, tree, 0, "-> R")
	s.expect(t, tree, 99, "-> R")
	s.expect(t, tree, 100, "A R -> R")
	expectDeadline(t, tree, 0)
	s.expect(t, tree, 101, "A S -> S")
	s.expect(t, tree, 102, "-> R")

	tree = build(t, bt.New("Delay", s.leaf("A", "S")).With("delay_msec", "0"))
	if s.expect(t, tree, 0, "-> R"); !tree.Yielded() {
		t.Error("a delay of 0 did not ask for the next tick")
	}
	s.expect(t, tree, 0, "A S -> S")
}

func TestTheDeadlineIsThatOfTheFirstTimer(t *testing.T) {
	var s stage
	tree := build(t, bt.New("Timeout", bt.New("Parallel",
		bt.New("Sleep").With("msec", "300"), bt.New("Sleep").With("msec", "100"))).With("msec", "200"))
	s.expect(t, tree, 0, "-> R")
	expectDeadline(t, tree, 100)
	s.expect(t, tree, 100, "-> R")
	expectDeadline(t, tree, 200)
	tree.Timers()[0].Fire()
	s.expect(t, tree, 100, "-> F")
	expectDeadline(t, tree, 0)
}
