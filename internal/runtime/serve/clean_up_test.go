package serve_test

import (
	"testing"
	"time"

	"github.com/btexec/btexec/pkg/ros"
)

const slowCleanUp = `<Finally><Work/><Sequence><Sleep msec="2000"/><Log message="released {dock_id}"/></Sequence></Finally>`

func TestAPreemptedGoalCleansUpWithItsOwnArgumentsFirst(t *testing.T) {
	m := newMission(t, slowCleanUp, "serve.on_new_goal:=preempt")
	first := m.begin("dock_id: north")
	second := m.Send("dock_id: south")
	m.RunFor(1500 * time.Millisecond)
	if first.Over() || len(m.work.Goals) != 1 {
		t.Fatalf("during the clean-up, the first goal is %v and Work has had %d goals", first.Status, len(m.work.Goals))
	}
	m.Expect(first, ros.GoalAborted)
	m.Await("the second run", func() bool { return len(m.work.Goals) == 2 })
	m.work.Last().End(ros.GoalSucceeded, nil)
	m.Expect(second, ros.GoalSucceeded)
	if north, south := m.Count("released north"), m.Count("released south"); north != 1 || south != 1 {
		t.Errorf("north was released %d times, and south %d", north, south)
	}
}
