//go:build ros

package ros_test

import (
	"flag"
	"math/rand/v2"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/btexec/btexec/internal/testkit/actor"
	"github.com/btexec/btexec/internal/testkit/wiretest"
)

var kills = flag.Int("kills", 10, "how often the executor is killed during an order")

var (
	itemOfGoal    = regexp.MustCompile(`(?m)^frame (\w+) item(\d+)$`)
	succeededGoal = regexp.MustCompile(`(?m)^end (\w+) succeeded$`)
)

// picked returns the items that the server has finished, in order.
func (f floor) picked() (items []int) {
	output, itemOf := f.server.Output(), map[string]int{}
	for _, match := range itemOfGoal.FindAllStringSubmatch(output, -1) {
		itemOf[match[1]], _ = strconv.Atoi(match[2]) // the pattern admits only digits
	}
	for _, match := range succeededGoal.FindAllStringSubmatch(output, -1) {
		items = append(items, itemOf[match[1]])
	}
	return items
}

// goOn waits until a new executor is running. For a step in doubt it does what an operator would,
// who can see what has been picked, and reports that.
func (f floor) goOn(executor *wiretest.Process) (inDoubt bool) {
	f.Helper()
	if !strings.Contains(executor.Expect(f, `resumed|unknown whether Pick`)[0], "unknown") {
		return false
	}
	// A client that has not known the executors before it reaches this one without waiting for a lease.
	operator := actor.NewObserver(f, f.net)
	entry := actor.Call[struct {
		Values []struct {
			IntegerValue int
			DoubleValue  float64
		}
	}](operator, "bt_executor/get_parameters", "rcl_interfaces/srv/GetParameters", struct{ Names []string }{[]string{"blackboard.item"}}).Values[0]
	verdict := "repeat_step"
	if entry.IntegerValue+int(entry.DoubleValue) == len(f.picked()) {
		verdict = "confirm_step"
	}
	operator.Trigger(verdict)
	operator.Trigger("resume")
	return true
}

func TestAnOrderOutlastsRandomKills(t *testing.T) {
	onFloor(t, func(f floor) {
		order := actor.Mission{
			Tree: `<Sequence><Script code="item := 1"/><Repeat num_cycles="-1">
				<Sequence><Pick item="{item}"/><Script code="item += 1"/></Sequence></Repeat></Sequence>`,
			Leaves: `Pick: {<<: *drive, ports: {item: int}, goal: {pose: {header: {frame_id: "item{item}"}, pose: {position: {z: 0.1}}}}}`,
			Params: []string{"resume_after_crash:=true", "state_file:=" + filepath.Join(f.TempDir(), "order.state")},
		}
		btexec, args := wiretest.Build(f, "cmd/btexec"), order.Args(f)
		random, doubts := rand.New(rand.NewPCG(1, 2)), 0
		executor := f.net.Start(f, btexec, args...)
		f.goal()
		for kill := 1; kill <= *kills; kill++ {
			time.Sleep(time.Duration(random.Int64N(int64(300 * time.Millisecond))))
			executor.Signal(f, syscall.SIGKILL)
			executor.Wait(f)
			executor = f.net.Start(f, btexec, args...)
			if kill < *kills && random.IntN(10) == 0 {
				continue // to kill it while it recovers
			}
			if f.goOn(executor) {
				doubts++
			}
			started := f.server.Update().Started
			wiretest.Eventually(f, "another goal", func() bool { return f.server.Update().Started > started })
		}
		before := len(f.picked())
		wiretest.Eventually(f, "two more items", func() bool { return len(f.picked()) > before+1 })
		items := f.picked()
		for i, item := range items {
			if item != i+1 {
				f.Fatalf("item %d was picked in place of %d: %v", item, i+1, items)
			}
		}
		if len(items) < *kills/2 {
			f.Errorf("only %d items were picked, so the kills have missed the work", len(items))
		}
		f.Logf("%d kills, %d items, %d steps in doubt, %d goals that overlapped", *kills, len(items), doubts, f.server.Update().Overlaps)
	})
}
