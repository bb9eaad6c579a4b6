package bt_test

import (
	"errors"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/btexec/btexec/pkg/bt"
	"github.com/btexec/btexec/pkg/script"
	"github.com/btexec/btexec/pkg/source"
)

var errBroken = errors.New("broken")

// once returns a leaf that calls f on its first tick, and succeeds.
func once(f func(*bt.Node)) *bt.Spec {
	return bt.Action("Once", bt.TickFunc(func(n *bt.Node) bt.Status {
		if first := f; first != nil {
			f = nil
			first(n)
		}
		return bt.Success
	}))
}

// risky has a leaf running, and a place to forget, by the time that it ticks its argument.
func risky(s *stage, leaf *bt.Spec) *bt.Spec {
	leaf.Pos = source.Pos{File: "tree.xml", Line: 7}
	return bt.New("Parallel", s.leaf("Drive", "R"), bt.New("TryCatch",
		s.leaf("First", "S"), bt.New("Inverter", leaf.With("_post", "seen := 1")), s.leaf("Catch", "R"),
	).With("catch_on_halt", "true"))
}

func TestAnAbortStopsTheTickAndHaltsTheTree(t *testing.T) {
	var s stage
	tree := build(t, risky(&s, once(func(n *bt.Node) { n.Abort(errBroken) })))
	status, err := tree.Tick(0)
	if cause, ok := errors.AsType[*bt.Error](err); !ok || !errors.Is(err, errBroken) || cause.Node.Name() != "Once" ||
		status != bt.Failure || err.Error() != "tree.xml:7: Once: broken" {
		t.Errorf("got %v, %v", status, err)
	}
	if got := s.drain(); got != "Drive R, First S, Drive halted" {
		t.Errorf("got %q", got)
	}
	expectEntry(t, tree, "seen", "null")
	s.play(t, tree, "Drive R, First S, Catch R -> R")
}

func expectPanic(t *testing.T, f func()) {
	t.Helper()
	defer func() {
		if got := recover(); got != "boom" {
			t.Errorf("recovered %v, want the leaf's panic", got)
		}
	}()
	f()
}

func TestAPanicHaltsTheTreeAndGoesOn(t *testing.T) {
	var s stage
	tree := build(t, risky(&s, once(func(*bt.Node) { panic("boom") })))
	expectPanic(t, func() { _, _ = tree.Tick(0) })
	s.expectHalts(t, tree.Halt, "Drive R, First S, Drive halted")
	s.play(t, tree, "Drive R, First S, Catch R -> R")
}

type panicsOnHalt struct{}

func (panicsOnHalt) Tick(*bt.Node) bt.Status { return bt.Running }
func (panicsOnHalt) Halt(*bt.Node)           { panic("boom") }

func TestAFaultWhileHaltingDoesNotLeaveOthersRunning(t *testing.T) {
	var s stage
	tree := build(t, bt.New("Parallel", s.leaf("A", "R").With("_onHalted", "x += 1"), s.leaf("B", "R").With("_onHalted", "y += 1")))
	s.play(t, tree, "A R, B R -> R")
	if err, got := tree.Halt(), s.drain(); !errors.Is(err, script.ErrNoValue) || got != "A halted, B halted" {
		t.Errorf("got %q, %v", got, err)
	}

	tree = build(t, bt.New("Parallel", bt.Action("A", panicsOnHalt{}), s.leaf("B", "R")))
	s.play(t, tree, "B R -> R")
	expectPanic(t, func() { _ = tree.Halt() })
	s.expectHalts(t, tree.Halt, "B halted")
}

func TestAFailingPostScriptDoesNotHaltAFinishedLeaf(t *testing.T) {
	var s stage
	tree := build(t, s.leaf("A", "RS").With("_onSuccess", "x += 1"))
	s.play(t, tree, "A R -> R")
	if _, err := tree.Tick(0); fmt.Sprint(err) != "A: _onSuccess: x has no value" || s.drain() != "A S" {
		t.Errorf("got %v", err)
	}
}

func TestALeafThatReturnsIdleIsAnError(t *testing.T) {
	var s stage
	if _, err := build(t, bt.New("Sequence", s.leaf("A", "I"), s.leaf("B", "S"))).Tick(0); err == nil || s.drain() != "A I" {
		t.Errorf("got %v", err)
	}
}

func TestSuspendKeepsProgressAndStopsTime(t *testing.T) {
	var s stage
	starts := 0
	drive := &actor{stage: &s, plan: "R"}
	counted := struct {
		bt.Behavior
		bt.Halter
	}{bt.TickFunc(func(n *bt.Node) bt.Status {
		if n.Status() != bt.Running {
			starts++
		}
		return drive.Tick(n)
	}), drive}
	tree := build(t, bt.New("Sequence", s.leaf("Done", "S"), bt.New("Timeout",
		bt.New("LoopInt", bt.Action("Drive", counted)).With("queue", "1;2").With("value", "{stop}")).With("msec", "100")))

	s.expect(t, tree, 0, "Done S, Drive R -> R")
	s.expect(t, tree, 60, "Drive R -> R")
	s.expectHalts(t, tree.Suspend, "Drive halted")
	s.expectHalts(t, tree.Suspend, "")
	expectDeadline(t, tree, 0)
	s.expect(t, tree, 5000, "Drive R -> R")
	expectDeadline(t, tree, 5040)
	expectEntry(t, tree, "stop", "1")
	if starts != 2 {
		t.Errorf("the leaf started %d times, want 2", starts)
	}

	s.expectHalts(t, tree.Suspend, "Drive halted")
	paused := tree.Suspended()
	if s.expectHalts(t, tree.Halt, ""); !paused || tree.Suspended() {
		t.Error("the tree should be suspended until it is halted")
	}
	s.expect(t, tree, 6000, "Done S, Drive R -> R")
	expectDeadline(t, tree, 6100)
}

func TestAGuardThatFailsDuringASuspensionDoesNotRestartTheLeaf(t *testing.T) {
	var s stage
	tree := build(t, bt.ReactiveSequence(s.leaf("Safe", "SF"), s.leaf("Drive", "R")))
	s.play(t, tree, "Safe S, Drive R -> R")
	s.expectHalts(t, tree.Suspend, "Drive halted")
	s.play(t, tree, "Safe F -> F")
}

func TestAnEndlessRepeatYields(t *testing.T) {
	var s stage
	root := s.leaf("A", "RS")
	for range 50 {
		root = bt.New("Repeat", root).With("num_cycles", "-1")
	}
	tree := build(t, root)
	if s.play(t, tree, "A R -> R"); tree.Yielded() {
		t.Error("it yielded while the leaf was running")
	}
	if s.play(t, tree, "A S, A S -> R", "A S -> R"); !tree.Yielded() {
		t.Error("it did not yield")
	}
}

func TestAUsersControlCannotLeaveAChildRunning(t *testing.T) {
	var s stage
	careless := &bt.Manifest{Tag: "Careless", Kind: bt.KindControl, Build: bt.Shared(bt.TickFunc(func(n *bt.Node) bt.Status {
		n.Child(0).Tick()
		return n.Child(1).Tick()
	}))}
	s.play(t, build(t, careless.New(s.leaf("A", "R"), s.leaf("B", "RS"))), "A R, B R -> R", "A R, B S, A halted -> S")
}

func changes(tree *bt.Tree) string {
	var list []string
	for _, e := range tree.Events() {
		switch {
		case e.Cause != nil:
			list = append(list, e.Node.Name()+" halted by "+e.Cause.Name())
		case e.Halted():
			list = append(list, e.Node.Name()+" halted")
		case e.Changed():
			list = append(list, e.Node.Name()+" "+letters[e.To:e.To+1])
		}
	}
	return strings.Join(list, ", ")
}

func TestEventsNameTheCauseOfEachHalt(t *testing.T) {
	var s stage
	tree := build(t, bt.ReactiveSequence(bt.New("Inverter", s.leaf("Pressed", "FFSF")), bt.New("Timeout", s.leaf("Drive", "R")).With("msec", "10")))
	tree.Record(nil)
	for _, step := range []struct {
		ms            time.Duration
		want, decider string
	}{
		{0, "Pressed F, Inverter S, Drive R, Timeout R, ReactiveSequence R", "Drive"},
		{1, "", "Drive"},
		{2, "Pressed S, Inverter F, Timeout halted by Pressed, Drive halted by Pressed, ReactiveSequence F", "Pressed"},
		{3, "Pressed F, Inverter S, Drive R, Timeout R, ReactiveSequence R", "Drive"},
		{13, "Drive halted by Timeout, Timeout F, ReactiveSequence F", "Timeout"},
		{14, "Drive R, Timeout R, ReactiveSequence R", "Drive"},
	} {
		if _, err := tree.Tick(step.ms * time.Millisecond); err != nil || changes(tree) != step.want || tree.Decider().Name() != step.decider {
			t.Fatalf("at %d: got %q decided by %s, %v; want %+v", step.ms, changes(tree), tree.Decider().Name(), err, step)
		}
	}
	if err := tree.Halt(); err != nil || changes(tree) != "ReactiveSequence halted, Timeout halted, Drive halted" {
		t.Errorf("got %q, %v", changes(tree), err)
	}
}

func TestTheSlowestLeafIsFound(t *testing.T) {
	var clock time.Duration
	takes := func(name string, d time.Duration) *bt.Spec {
		return bt.Condition(name, func() bool { clock += d; return true })
	}
	tree := build(t, bt.SequenceWithMemory(takes("A", 2), takes("B", 9), takes("C", 3)))
	tree.Record(func() time.Duration { return clock })
	new(stage).play(t, tree, "-> S")
	if n, took := tree.Slowest(); n.Name() != "B" || took != 9 {
		t.Errorf("got %s, %v", n.Name(), took)
	}
}

func TestAProbeSeesEachTickBeginAndEnd(t *testing.T) {
	var s stage
	tree := build(t, bt.New("Inverter", s.leaf("A", "S")))
	tree.Probe(func(n *bt.Node, result bt.Status) { s.log = append(s.log, fmt.Sprint(n.ID(), " ", result)) })
	s.play(t, tree, "0 IDLE, 1 IDLE, A S, 1 SUCCESS, 0 FAILURE -> F")
}

func TestAtEndRunsWhenARunIsOver(t *testing.T) {
	var s stage
	m := &bt.Manifest{Tag: "A", Build: func(b *bt.Builder) (bt.Behavior, error) {
		b.AtEnd(func() { s.log = append(s.log, "end") })
		return &actor{stage: &s, plan: "SKR"}, nil
	}}
	tree := build(t, m.New())
	s.play(t, tree, "A S, end -> S", "A K, end -> K", "A R -> R", "halt: A halted, end", "A R -> R")
	s.expectHalts(t, tree.Suspend, "A halted")
}
