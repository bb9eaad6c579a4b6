package groot2

import (
	"encoding/binary"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/btexec/btexec/internal/testkit/journaltest"
)

// describe writes transitions as UID:STATUS.
func describe(records []byte) string {
	var words []string
	for record := range slices.Chunk(records, transitionSize) {
		words = append(words, fmt.Sprint(binary.LittleEndian.Uint16(record[6:]), ":", record[8]))
	}
	return strings.Join(words, " ")
}

func TestTransitions(t *testing.T) {
	s, rig := serve(t)
	ask, transitions := connect(t, s), &s.mirror.Transitions
	transitions.Loaded(rig.Tree)
	tick := func() {
		rig.Tick()
		transitions.Ticked()
	}
	expect := func(when, want string) {
		t.Helper()
		if got := describe(ask('t')[0]); got != want {
			t.Errorf("%s:\ngot  %s\nwant %s", when, got, want)
		}
	}
	const guard = "4:1 5:2 5:0 4:2 4:0"
	ask('r', "start")
	tick()
	expect("the first tick", "1:1 2:2 3:1 4:1 5:2 5:0 4:2 6:1 4:0")
	expect("asked again", "")
	tick()
	tick()
	ask('r', "stop")
	tick()
	expect("two ticks, a stop and a tick", guard+" "+guard)

	ask('r', "start")
	tick()
	ask('r', "start")
	rig.Halt()
	transitions.Ticked()
	expect("a new recording and a halt", "2:0 6:0 3:0 1:0")
}

func TestEveryRoundOfALoopIsReported(t *testing.T) {
	rig := journaltest.New(t, `<Repeat num_cycles="3"><Script code="n := 1"/></Repeat>`, 1)
	var transitions Transitions
	transitions.Loaded(rig.Tree)
	transitions.start()
	for done := false; !done; done = rig.Tree.Root().Last().Completed() {
		rig.Tick()
		transitions.Ticked()
	}
	if got, want := describe(transitions.take()), "1:1 2:2 2:0 2:2 2:0 2:2 2:0 1:2 1:0"; got != want {
		t.Errorf("got  %s\nwant %s", got, want)
	}
}

func TestAHaltResetsChildrenFirstEvenIfItTicksOne(t *testing.T) {
	rig := journaltest.New(t, `<TryCatch catch_on_halt="true"><Busy/><Pass/></TryCatch>`, 1)
	var transitions Transitions
	transitions.Loaded(rig.Tree)
	transitions.start()
	rig.Tick()
	transitions.Ticked()
	rig.Halt()
	transitions.Ticked()
	if got, want := describe(transitions.take()), "1:1 2:1 2:0 3:2 3:0 1:0"; got != want {
		t.Errorf("got  %s\nwant %s", got, want)
	}
}

// A client that applies the transitions has the engine's statuses after every tick, and never sees a
// node change under a parent that is not running.
func TestTransitionsFollowTheEngine(t *testing.T) {
	rig := journaltest.New(t, journaltest.Warehouse(1), 3)
	var transitions Transitions
	transitions.Loaded(rig.Tree)
	transitions.start()
	seen := make([]byte, rig.Tree.Len())
	for step := range 600 {
		if step%97 == 96 {
			rig.Halt()
		} else {
			rig.Tick()
		}
		transitions.Ticked()
		for record := range slices.Chunk(transitions.take(), transitionSize) {
			n := rig.Tree.Node(int(binary.LittleEndian.Uint16(record[6:])) - 1)
			if parent := n.Parent(); parent != nil && seen[parent.ID()] != 1 {
				t.Fatalf("step %d: node %d changes while its parent is %d", step, n.ID(), seen[parent.ID()])
			}
			seen[n.ID()] = record[8]
		}
		for n := range rig.Tree.Nodes() {
			if seen[n.ID()] != resultCodes[n.Status()] {
				t.Fatalf("step %d: node %d is %v, and seen as %d", step, n.ID(), n.Status(), seen[n.ID()])
			}
		}
	}
}

func TestOnlyTheLatestTransitionsAreKeptAndTicksDoNotAllocate(t *testing.T) {
	rig := journaltest.New(t, mission, 1)
	var transitions Transitions
	transitions.Loaded(rig.Tree)
	transitions.start()
	allocs := testing.AllocsPerRun(5, func() {
		for range 500 {
			rig.Tick()
			transitions.Ticked()
		}
	})
	if got := len(transitions.take()) / transitionSize; allocs != 0 || got != maxTransitions {
		t.Errorf("%d transitions were kept, with %v allocations", got, allocs)
	}
}
