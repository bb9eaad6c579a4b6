package journal_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/btexec/btexec/internal/testkit/journaltest"
	"github.com/btexec/btexec/internal/watch/journal"
	"github.com/btexec/btexec/pkg/bt"
)

func transitions(f *journal.Frame) string {
	var words []string
	for _, t := range f.Transitions {
		words = append(words, strings.TrimSuffix(fmt.Sprintf("%d:%s:%s", t.Node, t.Status, t.Phase), ":"))
	}
	return strings.Join(words, " ")
}

func TestTransitions(t *testing.T) {
	rig := journaltest.New(t, `<ReactiveSequence><Pass/><Sequence><Pass/><Busy/></Sequence></ReactiveSequence>`, 1)
	for i, step := range []struct {
		do   func() *journal.Frame
		want string
	}{
		{rig.Tick, "1:SUCCESS:reset 3:SUCCESS 4:RUNNING 2:RUNNING 0:RUNNING"},
		{rig.Tick, ""},
		{rig.Halt, "0:HALTED:reset 2:HALTED:reset 4:HALTED:reset 3:SUCCESS:past"},
		{rig.Tick, "3:SUCCESS 4:RUNNING 2:RUNNING 0:RUNNING"},
	} {
		if got := transitions(step.do()); got != step.want {
			t.Errorf("step %d: got %q, want %q", i, got, step.want)
		}
	}
}

func TestNothingIsLeftRunningByAPanic(t *testing.T) {
	armed := false
	bomb := bt.Condition("Bomb", func() bool {
		if armed {
			panic("boom")
		}
		return true
	})
	tree, err := bt.Build(bt.ReactiveSequence(bomb, bt.New("Sleep").With("msec", "5")))
	if err != nil {
		t.Fatal(err)
	}
	tree.Record(nil)
	tracker := journal.NewTracker(tree, "")
	_, _ = tree.Tick(0)
	tracker.Ticked(new(journal.Frame))
	defer func() {
		var f journal.Frame
		if tracker.Sweep(&f); recover() != "boom" || transitions(&f) != "0:HALTED:reset 2:HALTED:reset" {
			t.Errorf("got %q", transitions(&f))
		}
	}()
	armed = true
	_, _ = tree.Tick(0)
}

func TestBothResultsOfOneTickAreKept(t *testing.T) {
	rig := journaltest.New(t, `<Sequence><Script code="n := 0"/><RetryUntilSuccessful num_attempts="2">
		<ScriptCondition code="n > 0" _onFailure="n += 1"/></RetryUntilSuccessful></Sequence>`, 1)
	got := transitions(rig.Tick()) + " " + transitions(rig.Tick())
	if failed, passed := strings.Index(got, "3:FAILURE"), strings.Index(got, "3:SUCCESS"); failed < 0 || passed < failed {
		t.Errorf("got %s, want node 3 to fail and then succeed", got)
	}
}

// Replaying the frames must give what the engine itself says, after every tick.
func TestReplayMatchesTheEngine(t *testing.T) {
	for seed := range uint64(4) {
		rig := journaltest.New(t, journaltest.Warehouse(1), seed)
		var state journal.State
		state.Apply(rig.Key())
		for step := range 500 {
			if step%97 == 96 {
				state.Apply(rig.Halt())
			} else {
				state.Apply(rig.Tick())
			}
			places := map[int]int{}
			for _, p := range state.Key().Places {
				places[p.Node] = p.Child
			}
			for n := range rig.Tree.Nodes() {
				shown, live := state.Nodes[n.ID()], bt.Idle.String()
				if shown.Status != "" && shown.Phase == journal.Held {
					live = string(shown.Status)
				}
				if live != n.Status().String() || n.Last() != bt.Idle && string(shown.Status) != n.Last().String() {
					t.Fatalf("seed %d step %d: node %d is %v after %v, shown as %+v", seed, step, n.ID(), n.Status(), n.Last(), shown)
				}
				if places[n.ID()] != max(n.Place(), 0) {
					t.Fatalf("seed %d step %d: node %d is at %d, shown at %d", seed, step, n.ID(), n.Place(), places[n.ID()])
				}
			}
			if got, want := state.Blackboards[0]["picked"].Live, rig.Tree.Blackboard().Get("picked"); !got.Equal(want) {
				t.Fatalf("seed %d step %d: picked is %v, shown as %v", seed, step, want, got)
			}
		}
	}
}

func TestDescribe(t *testing.T) {
	key := journaltest.New(t, journaltest.Warehouse(10), 1).Key()
	if err := key.Validate(nil); err != nil {
		t.Fatal(err)
	}
	got := fmt.Sprint(len(key.Tree.Nodes), key.Tree.Nodes[4], key.Tree.Nodes[6], key.Tree.Nodes[7].Scope, key.Tree.Scopes[1])
	want := "2024 {2 Sequence Aisle 1 Control 0 true [] mission.xml:2 [] []} " +
		"{4 SubTree  SubTree 0 false [{shelf A1} {picked {picked}}] mission.xml:2 [] []} 1 {Pick Pick::7}"
	if got != want {
		t.Errorf("got  %s\nwant %s", got, want)
	}
}

func BenchmarkTrackedTick(b *testing.B) {
	for _, aisles := range []int{1, 10, 50} {
		b.Run(fmt.Sprintf("nodes=%d", aisles*202+4), func(b *testing.B) {
			rig := journaltest.New(b, journaltest.Warehouse(aisles), 1)
			b.ReportAllocs()
			for b.Loop() {
				rig.Tick()
			}
		})
	}
}
