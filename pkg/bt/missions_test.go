package bt_test

import (
	"errors"
	"strings"
	"testing"
	"time"

	"github.com/btexec/btexec/pkg/bt"
)

// guard is a leaf that follows a plan in which U is unknown and X is any other abort.
func (s *stage) guard(plan string) *bt.Spec {
	return bt.Action("G", bt.TickFunc(func(n *bt.Node) bt.Status {
		letter := plan[:1]
		if len(plan) > 1 {
			plan = plan[1:]
		}
		s.log = append(s.log, "G "+letter)
		switch letter {
		case "U":
			n.Abort(bt.ErrUnknown)
		case "X":
			n.Abort(errors.New("broken"))
		}
		return bt.Status(strings.Index(letters, letter))
	}))
}

func TestPauseUnlessKeepsItsWorksPlace(t *testing.T) {
	s := new(stage)
	work := bt.New("Sequence", s.leaf("A", "S"), s.leaf("B", "RRS"))
	s.play(t, build(t, bt.New("PauseUnless", s.guard("SFFFSFS"), work, s.leaf("Dock", "RSR"))),
		"G S, A S, B R -> R",
		"G F, B halted, Dock R -> R",
		"G F, Dock S -> R",
		"G F -> R", // once per pause
		"G S, B R -> R",
		"G F, B halted, Dock R -> R",
		"G S, Dock halted, B S -> S")
}

func TestPauseUnlessFailsWithItsThirdChild(t *testing.T) {
	s := new(stage)
	work := bt.New("Sequence", s.leaf("A", "S"), s.leaf("B", "R"))
	s.play(t, build(t, bt.New("PauseUnless", s.guard("SFS"), work, s.leaf("Dock", "F"))),
		"G S, A S, B R -> R", "G F, B halted, Dock F -> F", "G S, A S, B R -> R")
}

func TestNeitherChildRunsWhileTheGuardHasNoAnswer(t *testing.T) {
	for _, none := range []string{"U", "R", "K"} {
		s := new(stage)
		meanwhile := bt.New("Sequence", s.leaf("Turn", "S"), s.leaf("Dock", "R"))
		s.play(t, build(t, bt.New("PauseUnless", bt.New("Sequence", s.guard("S"+none+"F"+none+"FS")), s.leaf("A", "R"), meanwhile)),
			"G S, A R -> R",
			"G "+none+", A halted -> R",
			"G F, Turn S, Dock R -> R",
			"G "+none+", Dock halted -> R",
			"G F, Dock R -> R",
			"G S, Dock halted, A R -> R")
	}
}

func TestOnlyAnUnknownGuardIsCaught(t *testing.T) {
	s := new(stage)
	for _, root := range []*bt.Spec{
		bt.New("PauseUnless", s.guard("X"), s.leaf("A", "R")),
		bt.New("PauseUnless", bt.New("AlwaysSuccess"), s.guard("U")),
	} {
		if status, err := build(t, root).Tick(0); status != bt.Failure || err == nil {
			t.Errorf("got %v, %v", status, err)
		}
	}
}

func TestTimersStandStillInNestedPauses(t *testing.T) {
	s := new(stage)
	timed := bt.New("Timeout", s.leaf("A", "R")).With("msec", "100")
	tree := build(t, bt.New("PauseUnless", s.leaf("Outer", "SSFS"), bt.New("PauseUnless", s.guard("SFFS"), timed)))
	s.expect(t, tree, 0, "Outer S, G S, A R -> R")
	s.expect(t, tree, 60, "Outer S, G F, A halted -> R")
	if _, pending := tree.Deadline(); pending {
		t.Error("a paused timer has a deadline")
	}
	s.expect(t, tree, 1000, "Outer F -> R")
	s.expect(t, tree, 2000, "Outer S, G F -> R")
	s.expect(t, tree, 3000, "Outer S, G S, A R -> R")
	s.expect(t, tree, 3039, "Outer S, G S, A R -> R")
	s.expect(t, tree, 3040, "Outer S, G S, A halted -> F")
}

func TestFinallyReturnsTheWorksResultUnlessTheCleanUpFails(t *testing.T) {
	for _, c := range [][3]string{{"S", "S", "S"}, {"F", "S", "F"}, {"K", "S", "K"}, {"S", "F", "F"}, {"S", "K", "S"}} {
		s := new(stage)
		s.play(t, build(t, bt.New("Finally", s.leaf("A", "R"+c[0]), s.leaf("C", "R"+c[1]))),
			"A R -> R", "A "+c[0]+", C R -> R", "C "+c[1]+" -> "+c[2])
	}
}

func TestACleanUpOutlivesHaltsAndHoldsBackTheNextEntry(t *testing.T) {
	s := new(stage)
	protected := bt.New("Finally", s.leaf("A", "R"), s.leaf("C", "RRRS"))
	s.play(t, build(t, bt.New("ReactiveFallback", s.guard("FRF"), protected)),
		"G F, A R -> R",
		"G R, A halted, C R -> R",
		"G F, C R -> R",
		"halt: ",
		"C R -> R", // the next run waits too
		"C S -> R",
		"G F, A R -> R")
}

func TestCleanUpsFollowAnAbortFromTheInsideOut(t *testing.T) {
	s := new(stage)
	tree := build(t, bt.New("Finally", bt.New("Finally", s.guard("U"), s.leaf("Inner", "RS")), s.leaf("Outer", "S")))
	if _, err := tree.Tick(0); !errors.Is(err, bt.ErrUnknown) || s.drain() != "G U" {
		t.Fatal(err)
	}
	for _, want := range []string{"Inner R", "Inner S, Outer S"} {
		tree.TickCleanUps(0)
		if got := s.drain(); got != want {
			t.Fatalf("got %q, want %q", got, want)
		}
	}
	if tree.CleaningUp() {
		t.Error("it is still cleaning up")
	}
}

func TestNoPauseStartsOrInterruptsACleanUp(t *testing.T) {
	s := new(stage)
	cleanUp := bt.New("Sequence", bt.New("Sleep").With("msec", "10"), s.leaf("C", "RS"))
	tree := build(t, bt.New("PauseUnless", s.guard("SFSFS"), bt.New("Finally", s.leaf("A", "RS"), cleanUp)))
	s.play(t, tree, "G S, A R -> R", "G F, A halted -> R", "G S, A S -> R")
	s.expect(t, tree, 13, "G F, C R -> R")
	s.expectHalts(t, tree.Suspend, "")
	tree.TickCleanUps(14 * time.Millisecond)
	s.expect(t, tree, 15, "C S, G S -> S")
}

func TestAnAbortInACleanUpEndsTheRunOnlyIfThatAwaitsIt(t *testing.T) {
	s := new(stage)
	tree := build(t, bt.New("Fallback", bt.New("Finally", s.leaf("A", "S"), s.guard("U")), s.leaf("B", "R")))
	if _, err := tree.Tick(0); !errors.Is(err, bt.ErrUnknown) || s.drain() != "A S, G U" || tree.CleaningUp() {
		t.Fatal(err)
	}
	limited := bt.New("Timeout", bt.New("Finally", s.leaf("A", "R"), s.guard("U"))).With("msec", "1")
	s.play(t, build(t, bt.New("Fallback", limited, s.leaf("B", "R"))), "A R -> R", "A halted, B R, G U -> R", "B R -> R")
}

func TestAnAbortInAPausedCleanUpEndsTheRunAtTheNextChance(t *testing.T) {
	s := new(stage)
	tree := build(t, bt.New("PauseUnless", s.leaf("Safe", "SF"), bt.New("Finally", s.leaf("A", "S"), s.guard("RU"))))
	s.play(t, tree, "Safe S, A S, G R -> R")
	if _, err := tree.Tick(0); !errors.Is(err, bt.ErrUnknown) {
		t.Fatalf("under a PauseUnless: got %v", err)
	}

	tree = build(t, bt.New("Inverter", bt.New("Finally", bt.New("AlwaysSuccess"), s.guard("RU"))))
	_, _ = tree.Tick(0)
	halt(t, tree.Suspend)
	tree.TickCleanUps(0)
	if status, err := tree.Tick(0); status != bt.Failure || err == nil {
		t.Fatalf("after Suspend: got %v, %v", status, err)
	}
}

func TestACleanUpCannotHoldAnActionOrAStream(t *testing.T) {
	for want, traits := range map[string]bt.Traits{"an action": {Server: "drive"}, "a stream": {Stream: "cmd_vel"}} {
		mover := &bt.Manifest{Tag: "Move", Traits: traits, Build: bt.Shared(drive{})}
		_, err := bt.Build(bt.New("Finally", mover.New(), bt.SubTree("Tidy", mover.New())))
		if err == nil || strings.Count(err.Error(), want+" cannot be in the clean-up") != 1 {
			t.Errorf("got %v", err)
		}
	}
}
