package bt_test

import (
	"testing"

	"github.com/btexec/btexec/pkg/bt"
)

// Each test here is a tree on which BehaviorTree.CPP 4.10.0 goes wrong. docs/nodes.md lists them.

func TestWhileDoElseHaltsItsBranchWhileTheConditionRuns(t *testing.T) {
	var s stage
	tree := build(t, bt.New("WhileDoElse", s.leaf("A", "SR"), s.leaf("B", "R")))
	s.play(t, tree, "A S, B R -> R", "A R, B halted -> R")
}

func TestPreconditionIsTestedAgainAfterAHalt(t *testing.T) {
	var s stage
	tree := build(t, bt.ReactiveSequence(bt.New("RunOnce", code("t := 0")), code("t += 1"),
		bt.New("Precondition", s.leaf("A", "R")).With("if", "t == 1")))
	s.play(t, tree, "A R -> R", "halt: A halted", "-> F")
}

func TestOnHaltedRunsOnceAndOnlyOnRunningNodes(t *testing.T) {
	var s stage
	tree := build(t, bt.New("Sequence", code("a := 0; b := 0"),
		s.leaf("A", "R").With("_onHalted", "a += 1"), s.leaf("B", "R").With("_onHalted", "b += 1")))
	s.play(t, tree, "A R -> R", "halt: A halted")
	expectEntry(t, tree, "a", "1")
	expectEntry(t, tree, "b", "0")
}

func TestASkippedNodeIsNotHalted(t *testing.T) {
	var s stage
	tree := build(t, bt.New("Sequence",
		bt.New("TryCatch", s.leaf("A", "S").With("_skipIf", "true"), s.leaf("B", "S")).With("catch_on_halt", "true")))
	s.play(t, tree, "-> K")
}

func TestALoopRefillsAfterItIsSkipped(t *testing.T) {
	var s stage
	tree := build(t, bt.New("LoopInt", s.leaf("A", "S")).With("queue", "1").With("if_empty", "SKIPPED"))
	s.play(t, tree, "A S -> R", "-> K", "A S -> R")
}

func TestAConditionChildsGuardsAreTestedEachTime(t *testing.T) {
	var s stage
	forced := s.leaf("A", "S").With("_failureIf", "true")
	s.play(t, build(t, bt.New("IfThenElse", forced, s.leaf("B", "S"))), "-> F", "-> F")
	s.play(t, build(t, bt.New("WhileDoElse", forced, s.leaf("B", "S"), s.leaf("C", "R"))), "C R -> R", "C R -> R")
}

func TestAStatefulConditionChildStartsEachTime(t *testing.T) {
	var s stage
	starts := 0
	firstOnly := bt.Action("A", bt.TickFunc(func(n *bt.Node) bt.Status {
		if n.Status() != bt.Idle {
			return n.Status()
		}
		starts++
		return bt.SuccessIf(starts == 1)
	}))
	s.play(t, build(t, bt.New("WhileDoElse", firstOnly, s.leaf("B", "R"))), "B R -> R", "B halted -> F")
}

func setBlackboard(key, value string) *bt.Spec {
	return bt.New("SetBlackboard").With("output_key", key).With("value", value)
}

func TestSetBlackboardWritesToAnEntryThatAScriptMade(t *testing.T) {
	tree := build(t, bt.New("Sequence", code("x := 1; s := 'a'"), setBlackboard("x", "5"), setBlackboard("copy", "{s}")))
	new(stage).play(t, tree, "-> S")
	expectEntry(t, tree, "x", "5")
	expectEntry(t, tree, "copy", `"a"`)
}

func TestAPortRemappedToARootKeyWritesThatKey(t *testing.T) {
	tree := build(t, bt.SubTree("S", bt.New("Sequence", setBlackboard("p", "5"), code("q := 6"))).With("p", "{@x}").With("q", "{@y}"))
	new(stage).play(t, tree, "-> S")
	expectEntry(t, tree, "x", `"5"`)
	expectEntry(t, tree, "y", "6")
}

func TestAnUpdateAfterUnsetBlackboardIsSeen(t *testing.T) {
	tree := build(t, bt.New("Sequence", bt.New("UnsetBlackboard").With("key", "x"), code("x := 1"), bt.New("WasEntryUpdated").With("entry", "x")))
	new(stage).play(t, tree, "-> S", "-> S")
}

// BehaviorTree.CPP refuses <Action ID="A"/> there. Both spellings give the engine the same Spec.
func TestAReactiveSequenceTakesAnAction(t *testing.T) {
	var s stage
	s.play(t, build(t, bt.ReactiveSequence(s.leaf("A", "S"))), "A S -> S")
}

func TestASkippedConditionChildSkipsTheNode(t *testing.T) {
	var s stage
	s.play(t, build(t, bt.New("IfThenElse", s.leaf("A", "K"), s.leaf("B", "S"))), "A K -> K")
	s.play(t, build(t, bt.New("WhileDoElse", s.leaf("A", "SK"), s.leaf("B", "R"))), "A S, B R -> R", "A K, B halted -> K")
}

func TestAWatchedEntryTakesAString(t *testing.T) {
	tree := build(t, bt.New("Sequence", code("x := 'a'"), bt.New("WasEntryUpdated").With("entry", "{x}")))
	new(stage).play(t, tree, "-> S")
	expectEntry(t, tree, "x", `"a"`)
}

func TestRepeatHaltsItsChildWhenTheLimitIsLowered(t *testing.T) {
	var s stage
	tree := build(t, bt.ReactiveSequence(code("n := has(n) ? 0 : 1"), bt.New("Repeat", s.leaf("A", "R")).With("num_cycles", "{n}")))
	s.play(t, tree, "A R -> R", "A halted -> S")
}
