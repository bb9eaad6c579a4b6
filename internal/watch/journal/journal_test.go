package journal_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"math"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/btexec/btexec/internal/testkit/journaltest"
	"github.com/btexec/btexec/internal/watch/journal"
	"github.com/btexec/btexec/pkg/script"
)

// replay applies lines to state, and calls check after each.
func replay(t *testing.T, state *journal.State, lines []byte, check func()) {
	t.Helper()
	for line := range bytes.Lines(lines) {
		var f journal.Frame
		if err := json.Unmarshal(line, &f); err != nil {
			t.Fatal(err)
		}
		if err := f.Validate(state.Tree); err != nil {
			t.Fatal(err)
		}
		state.Apply(&f)
		check()
	}
}

// summary is all of a state that does not depend on what was dropped.
func summary(s *journal.State) string {
	key := s.Key()
	key.Tree, key.Dropped, key.Started = nil, 0, 0
	return string(key.AppendLine(nil))
}

// Whatever stalls, and for however long, every state that a reader reaches is one that really was.
func TestDropsNeverGiveAWrongState(t *testing.T) {
	for seed := range uint64(2) {
		random := rand.New(rand.NewPCG(seed, 1))
		rig := journaltest.New(t, journaltest.Warehouse(1), seed)
		j := journal.Stalled(journal.Options{History: 20_000})
		slow := j.Follow(2000)

		var truth, seen journal.State
		was := map[uint64]string{}
		put := func(f *journal.Frame) {
			truth.Apply(f)
			was[f.Tick] = summary(&truth)
			if j.WantsKey() {
				f = rig.Key()
			}
			if f.Tick%400 == 200 {
				f.Events = make([]journal.Event, 1<<15) // fills the queue
			}
			if random.IntN(4) == 0 {
				j.Busy(func() { j.Put(f) })
			} else {
				j.Put(f)
			}
			f.Events = nil
		}
		checker := func(s *journal.State) func() {
			return func() {
				if got := summary(s); got != was[s.Tick] {
					t.Fatalf("seed %d tick %d:\ngot  %s\nwant %s", seed, s.Tick, got, was[s.Tick])
				}
			}
		}
		put(rig.Key())
		for range 800 {
			put(rig.Tick())
			if random.IntN(5) == 0 {
				j.Drain()
			}
			if random.IntN(30) == 0 {
				replay(t, &seen, slow.Take(), checker(&seen))
			}
		}
		if seen.Dropped == 0 || seen.Dropped > j.Dropped() {
			t.Errorf("the reader counts %d dropped frames, and the journal %d", seen.Dropped, j.Dropped())
		}
		var late journal.State
		history, _ := j.FollowWithHistory(1)
		replay(t, &late, history, checker(&late))
		if late.Tick < 700 {
			t.Errorf("the history ends at tick %d", late.Tick)
		}
	}
}

func TestAFullQueueDropsCountsAndAsksForAKey(t *testing.T) {
	rig := journaltest.New(t, `<Busy/>`, 1)
	j := journal.Stalled(journal.Options{})
	j.Put(rig.Key())
	for range 20_000 {
		j.Put(&journal.Frame{Events: []journal.Event{{Text: "x"}}})
	}
	dropped := j.Dropped()
	if dropped == 0 || j.WantsKey() {
		t.Fatalf("with the queue full, %d frames were dropped and WantsKey is %v", dropped, j.WantsKey())
	}
	j.Drain()
	if !j.WantsKey() {
		t.Fatal("no key frame is wanted after drops")
	}
	follower := j.Follow(1 << 20)
	rig.Tick()
	j.Put(rig.Key())
	j.Drain()
	var state journal.State
	replay(t, &state, follower.Take(), func() {})
	if state.Dropped != dropped || state.Nodes[0].Status != journal.Running {
		t.Errorf("got %d dropped and %v, want %d and RUNNING", state.Dropped, state.Nodes[0], dropped)
	}
}

func TestTicksDoNotAllocate(t *testing.T) {
	rig := journaltest.New(t, `<ReactiveSequence><Pass/><Script code="n := has(n) ? n + 1 : 0"/><Busy/></ReactiveSequence>`, 1)
	j := journal.Stalled(journal.Options{})
	j.Put(rig.Key())
	ticks := func() {
		for range 100 {
			j.Put(rig.Tick())
		}
		j.Drain()
	}
	ticks()
	ticks()
	if allocs := testing.AllocsPerRun(10, ticks); allocs != 0 {
		t.Errorf("100 ticks made %v allocations", allocs)
	}
}

func TestHistoryIsBounded(t *testing.T) {
	rig := journaltest.New(t, journaltest.Warehouse(1), 1)
	j := journal.Start(journal.Options{History: 100_000})
	j.Put(rig.Key())
	for range 5000 {
		j.Put(rig.Tick())
	}
	j.Close()
	if history, _ := j.FollowWithHistory(1); len(history) < 50_000 || len(history) > 200_000 {
		t.Errorf("the history has %d bytes", len(history))
	}
}

func TestLargeValuesAreShortened(t *testing.T) {
	repeat := func(v script.Value, n int) script.Value {
		items := make([]script.Value, n)
		for i := range items {
			items[i] = v
		}
		return script.List(items...)
	}
	image := script.Record(&script.Shape{Fields: []string{"data", "gain"}}, repeat(script.Int(7), 1e6), script.Float(math.NaN()))
	table := new(script.Shape)
	for i := range 300 {
		table.Fields = append(table.Fields, fmt.Sprint("f", i))
	}
	for want, v := range map[string]script.Value{
		`{"data":[7,7,7,7,7,7,7,7,7,7,7,7,7,7,7,7,"… 999984 more"],"gain":"NaN"}`: image,
		`x… 999000 more bytes"`:     script.String(strings.Repeat("x", 1e6)),
		`"…","… 84 more"]`:          repeat(repeat(repeat(repeat(script.Int(1), 100), 100), 100), 100),
		`"f15":1,"…":"… 284 more"}`: script.Record(table, repeat(script.Int(1), 300).Items()...),
		`é… 1002 more bytes"`:       script.String("x" + strings.Repeat("é", 1000)),
		`[1,1]`:                     repeat(script.Int(1), 2),
	} {
		got, err := json.Marshal(journal.Value{Live: v})
		if err != nil || !strings.HasSuffix(string(got), want) || len(got) > 2000 {
			t.Errorf("got %s, %v; want it to end in %s", got, err, want)
		}
	}
	if image.Get("data").Items()[16].Int() != 7 {
		t.Error("shortening changed the value itself")
	}
}
