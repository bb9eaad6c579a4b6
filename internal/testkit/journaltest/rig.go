// Package journaltest makes frames for tests by running real trees whose leaves answer at random.
package journaltest

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"
	"time"

	"github.com/btexec/btexec/internal/watch/journal"
	"github.com/btexec/btexec/pkg/bt"
	"github.com/btexec/btexec/pkg/btxml"
)

// Period is the time between two ticks of a Rig.
const Period = 20 * time.Millisecond

// A Rig is a tree and its tracker. Its leaves are Pass, which succeeds; Busy, which keeps running;
// Guard, which fails now and then; and Work, which runs for a few ticks and seldom fails.
type Rig struct {
	Tree    *bt.Tree
	Tracker *journal.Tracker
	// Frame is what Key and Tick return.
	Frame journal.Frame

	t     testing.TB
	start time.Time
	ticks uint64
}

// New builds a tree from XML.
func New(t testing.TB, xml string, seed uint64) *Rig {
	t.Helper()
	random := rand.New(rand.NewPCG(seed, 0))
	nodes := bt.NewRegistry()
	leaf := func(tag string, kind bt.Kind, tick func() bt.Status) {
		behavior := bt.TickFunc(func(*bt.Node) bt.Status { return tick() })
		nodes.Replace(&bt.Manifest{Tag: tag, Kind: kind, AnyPorts: true, Build: bt.Shared(behavior)})
	}
	leaf("Pass", bt.KindCondition, func() bt.Status { return bt.Success })
	leaf("Busy", bt.KindAction, func() bt.Status { return bt.Running })
	leaf("Guard", bt.KindCondition, func() bt.Status { return bt.SuccessIf(random.IntN(200) > 0) })
	leaf("Work", bt.KindAction, func() bt.Status {
		if random.IntN(4) > 0 {
			return bt.Running
		}
		return bt.SuccessIf(random.IntN(20) > 0)
	})
	definition, err := btxml.Parse("mission.xml", xml, btxml.Options{Nodes: nodes})
	if err != nil {
		t.Fatal(err)
	}
	tree, err := definition.Build("")
	if err != nil {
		t.Fatal(err)
	}
	id, _ := definition.Main("")
	tree.Record(nil)
	return &Rig{Tree: tree, Tracker: journal.NewTracker(tree, id), t: t, start: time.Now()}
}

// Key returns a key frame.
func (r *Rig) Key() *journal.Frame {
	r.Tracker.Key(r.begin())
	return &r.Frame
}

// Tick ticks the tree and returns what changed.
func (r *Rig) Tick() *journal.Frame {
	r.ticks++
	if _, err := r.Tree.Tick(time.Duration(r.ticks) * Period); err != nil {
		r.t.Fatal(err)
	}
	r.Tracker.Ticked(r.begin())
	return &r.Frame
}

// Halt halts the tree and returns what changed.
func (r *Rig) Halt() *journal.Frame {
	if err := r.Tree.Halt(); err != nil {
		r.t.Fatal(err)
	}
	r.Tracker.Halted(r.begin())
	return &r.Frame
}

func (r *Rig) begin() *journal.Frame {
	r.Frame.Clear()
	r.Frame.Time, r.Frame.Tick = r.start.Add(time.Duration(r.ticks)*Period).UnixMicro(), r.ticks
	return &r.Frame
}

// Warehouse returns the XML of a mission with 202 nodes in each aisle, and 4 more.
func Warehouse(aisles int) string {
	var xml strings.Builder
	xml.WriteString(`<root BTCPP_format="4" main_tree_to_execute="Warehouse"><BehaviorTree ID="Warehouse">
<ReactiveSequence><Pass name="IsEmergencyStopInactive"/><Sequence name="Shift"><Script code="picked := 0"/>`)
	for aisle := range aisles {
		fmt.Fprintf(&xml, `<Sequence name="Aisle %d"><Work name="Enter"/>`, aisle+1)
		for shelf := range 20 {
			fmt.Fprintf(&xml, `<SubTree ID="Pick" shelf="%c%d" picked="{picked}"/>`, 'A'+aisle%26, shelf+1)
		}
		xml.WriteString("</Sequence>\n")
	}
	xml.WriteString(`</Sequence></ReactiveSequence></BehaviorTree><BehaviorTree ID="Pick">
<Fallback>
  <ReactiveSequence>
    <Guard name="IsPathClear"/>
    <Sequence>
      <Work name="MoveToShelf" shelf="{shelf}"/>
      <RetryUntilSuccessful num_attempts="3"><Work name="Grasp"/></RetryUntilSuccessful>
      <Script code="picked += 1"/>
    </Sequence>
  </ReactiveSequence>
  <Sleep name="BackOff" msec="60"/>
</Fallback></BehaviorTree></root>`)
	return xml.String()
}
