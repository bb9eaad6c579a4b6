package bt_test

import (
	"testing"

	"github.com/btexec/btexec/pkg/bt"
)

func expectPlace(t *testing.T, tree *bt.Tree, want int) {
	t.Helper()
	if got := tree.Root().Place(); got != want {
		t.Fatalf("the place is %d, want %d", got, want)
	}
}

func TestASequenceResumesAtItsRunningChild(t *testing.T) {
	var s stage
	tree := build(t, bt.SequenceWithMemory(s.leaf("CondA", "S"), s.leaf("ActB", "RRS"), s.leaf("CondC", "S"), s.leaf("ActD", "RS")))
	s.play(t, tree, "CondA S, ActB R -> R")
	expectPlace(t, tree, 1)
	s.play(t, tree, "ActB R -> R", "ActB S, CondC S, ActD R -> R")
	expectPlace(t, tree, 3)
	s.play(t, tree, "ActD S -> S")
	expectPlace(t, tree, 0)
}

func TestASequenceForgetsItsPlaceOnFailure(t *testing.T) {
	var s stage
	tree := build(t, bt.SequenceWithMemory(s.leaf("CondA", "S"), s.leaf("ActB", "RFR"), s.leaf("CondC", "S"), s.leaf("ActD", "R")))
	s.play(t, tree, "CondA S, ActB R -> R", "ActB F -> F")
	expectPlace(t, tree, 0)
	s.play(t, tree, "CondA S, ActB R -> R")
}

func TestAFallbackResumesAtItsRunningChild(t *testing.T) {
	for _, end := range []string{"S", "F"} {
		var s stage
		tree := build(t, bt.FallbackWithMemory(s.leaf("ActA", "F"), s.leaf("ActB", "RF"), s.leaf("ActC", "RR"+end)))
		s.play(t, tree, "ActA F, ActB R -> R")
		expectPlace(t, tree, 1)
		s.play(t, tree, "ActB F, ActC R -> R")
		expectPlace(t, tree, 2)
		s.play(t, tree, "ActC R -> R", "ActC "+end+" -> "+end)
		expectPlace(t, tree, 0)
	}
}

func TestAFallbackForgetsItsPlaceOnHalt(t *testing.T) {
	var s stage
	tree := build(t, bt.FallbackWithMemory(s.leaf("ActA", "F"), s.leaf("ActB", "RFR"), s.leaf("ActC", "R")))
	s.play(t, tree, "ActA F, ActB R -> R", "ActB F, ActC R -> R", "halt: ActC halted")
	expectPlace(t, tree, 0)
	s.play(t, tree, "ActA F, ActB R -> R")
}

func TestOnlyAReactiveSequenceNoticesAGuard(t *testing.T) {
	var s stage
	drive := func() []*bt.Spec {
		return []*bt.Spec{s.leaf("IsBatteryOk", "S"), s.leaf("IsPathClear", "SSF"), s.leaf("Navigate", "R")}
	}
	const driving = "IsBatteryOk S, IsPathClear S, Navigate R -> R"
	s.play(t, build(t, bt.SequenceWithMemory(drive()...)), driving, "Navigate R -> R", "Navigate R -> R")
	s.play(t, build(t, bt.ReactiveSequence(drive()...)), driving, driving, "IsBatteryOk S, IsPathClear F, Navigate halted -> F")
}

func TestOnlyAReactiveFallbackReturnsToThePreferredOption(t *testing.T) {
	var s stage
	options := func() []*bt.Spec {
		return []*bt.Spec{s.leaf("Primary", "FFS"), s.leaf("Backup", "R"), s.leaf("StopAndWait", "R")}
	}
	const backup = "Primary F, Backup R -> R"
	s.play(t, build(t, bt.FallbackWithMemory(options()...)), backup, "Backup R -> R", "Backup R -> R")
	s.play(t, build(t, bt.ReactiveFallback(options()...)), backup, backup, "Primary S, Backup halted -> S")
}

func TestAnEarlierChildThatRunsHaltsALaterOne(t *testing.T) {
	var s stage
	tree := build(t, bt.ReactiveSequence(s.leaf("A", "SRS"), s.leaf("B", "R")))
	s.play(t, tree, "A S, B R -> R", "A R, B halted -> R", "A S, B R -> R", "halt: B halted")
}

func TestSequenceStarKeepsItsPlace(t *testing.T) {
	var s stage
	tree := build(t, bt.New("SequenceStar", s.leaf("A", "RS"), s.leaf("B", "FRS")))
	s.play(t, tree, "A R -> R", "A S, B F -> F", "B R -> R", "halt: B halted", "B S -> S")
	expectPlace(t, tree, 0)
}

var fourNodes = []struct {
	name     string
	make     func(...*bt.Spec) *bt.Spec
	advance  string
	reactive bool
}{
	{"SequenceWithMemory", bt.SequenceWithMemory, "S", false}, {"FallbackWithMemory", bt.FallbackWithMemory, "F", false},
	{"ReactiveSequence", bt.ReactiveSequence, "S", true}, {"ReactiveFallback", bt.ReactiveFallback, "F", true},
}

func TestVisitCounts(t *testing.T) {
	const ticks = 20
	for _, node := range fourNodes {
		for _, k := range []int{0, 1, 7, 100} {
			var s stage
			var children []*bt.Spec
			for range k {
				children = append(children, s.leaf("Before", node.advance))
			}
			tree := build(t, node.make(append(children, s.leaf("Busy", "R"), s.leaf("After", "S"))...))
			for range ticks {
				if status, err := tree.Tick(0); status != bt.Running {
					t.Fatal(status, err)
				}
			}
			want := k + ticks
			if node.reactive {
				want = (k + 1) * ticks
			}
			if len(s.log) != want {
				t.Errorf("%s running child %d: %d visits, want %d", node.name, k, len(s.log), want)
			}
		}
	}
}

func TestSkippedChildrenArePassedOver(t *testing.T) {
	for _, node := range fourNodes {
		var s stage
		tree := build(t, node.make(s.leaf("A", "K"), s.leaf("B", "K"+node.advance), s.leaf("C", "K")))
		s.play(t, tree, "A K, B K, C K -> K", "A K, B "+node.advance+", C K -> "+node.advance)
	}
}

func TestTheReferenceMission(t *testing.T) {
	var s stage
	tree := build(t, bt.ReactiveSequence(s.leaf("Safe", "SSSFS"), s.leaf("Charged", "S"),
		bt.SequenceWithMemory(s.leaf("Pickup", "RSR"), s.leaf("Grasp", "S"), s.leaf("Dropoff", "R"), s.leaf("Release", "S"))))
	s.play(t, tree,
		"Safe S, Charged S, Pickup R -> R",
		"Safe S, Charged S, Pickup S, Grasp S, Dropoff R -> R",
		"Safe S, Charged S, Dropoff R -> R",
		"Safe F, Dropoff halted -> F",
		"Safe S, Charged S, Pickup R -> R")
}
