package bt_test

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/btexec/btexec/pkg/bt"
	"github.com/btexec/btexec/pkg/script"
)

const trials = 1500

// A world answers for the leaves of a random tree. An answer depends only on the seed, the step,
// the leaf and how often it has been asked in this step, so that two trees can be given the same.
type world struct {
	seed    uint64
	step    int
	mirror  bool // swap Success and Failure
	asked   map[int]int
	running map[int]bool
	log     []string
	faults  []string
}

func (w *world) Tick(n *bt.Node) bt.Status {
	w.asked[n.ID()]++
	answers := []bt.Status{bt.Running, bt.Running, bt.Running, bt.Success, bt.Success, bt.Failure, bt.Failure, bt.Skipped}
	status := answers[rand.NewPCG(w.seed, uint64(w.step<<20+n.ID()<<8+w.asked[n.ID()])).Uint64()%8]
	if w.running[n.ID()] != (n.Status() == bt.Running) {
		w.faults = append(w.faults, fmt.Sprintf("leaf %d is wrong about whether it is starting", n.ID()))
	}
	w.running[n.ID()] = status == bt.Running
	w.log = append(w.log, fmt.Sprint(n.ID(), status))
	return w.reflect(status)
}

func (w *world) Halt(n *bt.Node) {
	if !w.running[n.ID()] {
		w.faults = append(w.faults, fmt.Sprintf("leaf %d was halted while not running", n.ID()))
	}
	w.running[n.ID()] = false
	w.log = append(w.log, fmt.Sprint(n.ID(), "halted"))
}

func (w *world) reflect(status bt.Status) bt.Status {
	if w.mirror && status.Completed() {
		return bt.SuccessIf(status == bt.Failure)
	}
	return status
}

// tick returns all that can be seen of one step.
func (w *world) tick(t *testing.T, tree *bt.Tree, step int) string {
	t.Helper()
	w.step, w.asked, w.log = step, map[int]int{}, nil
	tree.Blackboard().Set("k", script.Int(int64(rand.NewPCG(w.seed, uint64(step)).Uint64()%3)))
	status, err := tree.Tick(time.Duration(step) * time.Millisecond)
	if err != nil {
		t.Fatalf("seed %d: %v", w.seed, err)
	}
	return fmt.Sprint(w.log, w.reflect(status), tree.Yielded())
}

// Node types for random trees, as "Tag children port=value...". 0 children is any number.
var (
	sequences = []string{"Sequence 0", "ReactiveSequence 0", "AsyncSequence 0", "ForceSuccess 1", "Inverter 1", "Repeat 1 num_cycles=2"}
	fallbacks = []string{"Fallback 0", "ReactiveFallback 0", "AsyncFallback 0", "ForceFailure 1", "Inverter 1", "RetryUntilSuccessful 1 num_attempts=2"}
	forgetful = append(append([]string{
		"Parallel 0", "Parallel 3 success_count=2 failure_count=2", "ParallelAll 0", "IfThenElse 2", "IfThenElse 3",
		"WhileDoElse 2", "WhileDoElse 3", "Switch2 3 variable={@k} case_1=0 case_2=1", "TryCatch 3", "TryCatch 2 catch_on_halt=true",
		"KeepRunningUntilFailure 1", "Repeat 1 num_cycles=-1", "Repeat 1 num_cycles={@k}", "Precondition 1 if=@k>0 else=SKIPPED",
		"LoopInt 1 queue=1;2 if_empty=SKIPPED", "Timeout 1 msec=3", "Delay 1 delay_msec=2", "SubTree 1",
		"BlackboardCheckInt 1 value_A={@k} value_B=1 return_on_mismatch=RUNNING",
		"Sequence 0 _while=@k!=1", "Inverter 1 _skipIf=@k==2", "Fallback 0 _successIf=@k==0", "SubTree 1 _failureIf=@k==1",
	}, sequences...), fallbacks...)
	everything = append([]string{
		"PauseUnless 2", "PauseUnless 3", "Finally 2",
		"SequenceStar 0", "RunOnce 1", "SkipUnlessUpdated 1 entry=@n", "WaitValueUpdate 1 entry=@n",
		"Sequence 0 _onSuccess=@n:=@k", "LoopString 1 queue=a;b value={@s}", "Sequence 0 _onHalted=@f:=@k/2",
	}, forgetful...)
)

// grow returns a random tree and its world. The same seed gives the same shape.
func grow(t *testing.T, seed int, types []string) (*bt.Tree, *world) {
	w := &world{seed: uint64(seed), running: map[int]bool{}}
	return build(t, randomSpec(w.seed, types, w)), w
}

func randomSpec(seed uint64, types []string, leaf bt.Behavior) *bt.Spec {
	random := rand.New(rand.NewPCG(seed, 0))
	var node func(depth int) *bt.Spec
	node = func(depth int) *bt.Spec {
		if depth > random.IntN(5) {
			return bt.Action("Leaf", leaf)
		}
		words := strings.Fields(types[random.IntN(len(types))])
		spec := bt.New(words[0])
		count, _ := strconv.Atoi(words[1])
		if count == 0 {
			count = 1 + random.IntN(4)
		}
		for range count {
			spec.Children = append(spec.Children, node(depth+1))
		}
		for _, word := range words[2:] {
			name, value, _ := strings.Cut(word, "=")
			spec.With(name, value)
		}
		return spec
	}
	return node(0)
}

func halt(t *testing.T, halt func() error) {
	t.Helper()
	if err := halt(); err != nil {
		t.Fatal(err)
	}
}

// agree runs two trees through the same steps.
func agree(t *testing.T, a *bt.Tree, aWorld *world, b *bt.Tree, bWorld *world, from int) {
	t.Helper()
	for step := from; step < from+12; step++ {
		if one, other := aWorld.tick(t, a, step), bWorld.tick(t, b, step); one != other {
			t.Fatalf("seed %d, step %d:\n%s\n%s", aWorld.seed, step, one, other)
		}
	}
}

func TestSequencesAndFallbacksMirrorEachOther(t *testing.T) {
	for seed := range trials {
		tree, w := grow(t, seed, append(sequences[:6:6], fallbacks...))
		image, mirror := grow(t, seed, append(fallbacks[:6:6], sequences...))
		mirror.mirror = true
		agree(t, tree, w, image, mirror, 0)
	}
}

func TestARunningLeafIsTickedOrHaltedOnce(t *testing.T) {
	for seed := range trials {
		tree, w := grow(t, seed, everything)
		for step := range 20 {
			w.tick(t, tree, step)
			outside := (seed + step) % 7
			if outside < 2 {
				halt(t, []func() error{tree.Halt, tree.Suspend}[outside])
			}
			for id, running := range w.running {
				if running && !tree.Node(id).InCleanUp() && (w.asked[id] == 0 || outside < 2 || tree.Root().Status() != bt.Running) {
					w.faults = append(w.faults, fmt.Sprintf("leaf %d was left running", id))
				}
			}
			if len(w.faults) > 0 {
				t.Fatalf("seed %d, step %d: %v", seed, step, w.faults)
			}
		}
	}
}

func TestAHaltedTreeBehavesLikeAFreshOne(t *testing.T) {
	for seed := range trials {
		used, w := grow(t, seed, forgetful)
		for step := range 1 + seed%9 {
			w.tick(t, used, step)
		}
		halt(t, used.Halt)
		fresh, freshWorld := grow(t, seed, forgetful)
		agree(t, used, w, fresh, freshWorld, 10)
	}
}

func TestRecordingChangesNothing(t *testing.T) {
	for seed := range trials {
		plain, w := grow(t, seed, everything)
		recorded, recordedWorld := grow(t, seed, everything)
		recorded.Record(nil)
		agree(t, plain, w, recorded, recordedWorld, 0)
	}
}

func TestARestoredTreeBehavesAsItDid(t *testing.T) {
	for seed := range trials {
		tree, w := grow(t, seed, everything)
		twin, twinWorld := grow(t, seed, everything)
		agree(t, tree, w, twin, twinWorld, 0)
		saved := tree.Save(nil)
		for step := range 1 + seed%5 {
			w.tick(t, tree, 100+step)
		}
		w.tick(t, tree, 11) // back to the time of the save
		tree.Restore(saved)
		if !bytes.Equal(tree.Save(nil), saved) {
			t.Fatalf("seed %d: the restored state saves differently", seed)
		}
		agree(t, tree, w, twin, twinWorld, 12)
	}
}

func TestSavedStatesLeaveOutTheClockAndWriteCounts(t *testing.T) {
	tree := build(t, bt.New("Repeat", bt.New("Sequence",
		code("s := 'a' .. 1"), bt.New("WasEntryUpdated").With("entry", "s"), bt.New("Sleep").With("msec", "10"),
	)).With("num_cycles", "-1"))
	states := map[string]bool{}
	for step := range 100 {
		new(stage).expect(t, tree, step*5, "-> R")
		states[string(tree.Save(nil))] = true
	}
	if len(states) != 2 {
		t.Errorf("%d states, want one with 10 ms left and one with 5", len(states))
	}
}

func TestASteadyTickDoesNotAllocate(t *testing.T) {
	for seed := range 200 {
		random, _ := grow(t, seed, everything)
		var step int
		cycle := bt.TickFunc(func(n *bt.Node) bt.Status { return bt.Status(1 + (step+n.ID())%4) })
		tree := build(t, withLeaves(random.Root(), cycle))
		if seed%2 == 0 {
			tree.Record(nil)
		}
		k := tree.Blackboard().Entry("k")
		if allocations := testing.AllocsPerRun(1, func() { // it runs this once before counting
			for step = range 48 {
				k.Set(script.Int(int64(step % 3)))
				if _, err := tree.Tick(time.Duration(step) * time.Millisecond); err != nil {
					t.Fatal(err)
				}
			}
			halt(t, tree.Halt)
		}); allocations != 0 {
			t.Errorf("seed %d: %v allocations", seed, allocations)
		}
	}
}

// withLeaves describes a tree again, with another Behavior for its leaves.
func withLeaves(n *bt.Node, behavior bt.Behavior) *bt.Spec {
	if n.NumChildren() == 0 {
		return bt.Action("Leaf", behavior)
	}
	spec := &bt.Spec{Manifest: n.Manifest(), Attrs: n.Attrs()}
	for i := range n.NumChildren() {
		spec.Children = append(spec.Children, withLeaves(n.Child(i), behavior))
	}
	return spec
}

func TestEveryKindOfKeptVariableIsRestored(t *testing.T) {
	type variables struct {
		i      int
		b      bool
		f      float64
		d      time.Duration
		status bt.Status
		value  script.Value
	}
	var v variables
	tree := build(t, (&bt.Manifest{Tag: "Keeper", Build: func(b *bt.Builder) (bt.Behavior, error) {
		b.Keep(&v.i, &v.b, &v.f, &v.d, &v.status, &v.value)
		return drive{}, nil
	}}).New())
	zero := tree.Save(nil)
	want := variables{-3, true, 0.5, time.Hour, bt.Failure, script.List(script.String("a"))}
	v = want
	saved := tree.Save(nil)
	if tree.Restore(zero); v != (variables{}) {
		t.Errorf("got %+v, want zeros", v)
	}
	if tree.Restore(saved); v != want {
		t.Errorf("got %+v, want %+v", v, want)
	}
}
