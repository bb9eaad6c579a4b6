//go:build nav2

package nav2_test

import (
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/btexec/btexec/internal/testkit/actor"
	st "github.com/btexec/btexec/internal/testkit/servetest"
	"github.com/btexec/btexec/internal/testkit/wiretest"
	"github.com/btexec/btexec/pkg/ros"
	"github.com/btexec/btexec/pkg/script"
)

var costSpan = flag.Duration("span", 10*time.Second, "how long TestCost's robot stands, and then drives")

// A corridor of 100 m, for a robot with ten joints that publishes at 100 Hz.
var busyWorld = world{namespace: "/", width: 110, height: 7, cellSize: 0.05, period: 10 * time.Millisecond, joints: 10}

// TestCost gives the CPU time and the memory of each navigator's processes. They mean something only if Nav2 is optimised.
func TestCost(t *testing.T) {
	// Linux maps more of a file that has just been built than of one that it reads as after a boot.
	files := []string{wiretest.Build(t, "cmd/btexec")}
	for _, prefix := range filepath.SplitList(os.Getenv("AMENT_PREFIX_PATH")) {
		files = append(files, st.Must(filepath.Glob(filepath.Join(prefix, "lib/*.so")))...)
	}
	actor.DropFromPageCache(files)
	eachUnmanagedNavigator(t, busyWorld, func(s *stack) {
		s.manage(managedNodes...)
		n := s.navigation()
		poses := 0
		plans := st.Must(ros.Listen(n.node, "plan", "nav_msgs/Path", func(path script.Value) { poses = len(path.Get("poses").Items()) }))
		n.pass(2 * time.Second)
		n.Log("standing:", n.cost())

		g := n.goTo(100, 0)
		n.awaitDriving()
		n.await("a plan", func() bool { return poses > 0 })
		plans.Close()
		feedback, from := len(g.Feedback), n.robot.state().x
		n.Log("driving: ", n.cost())
		n.Logf("a path of %d poses; feedback at %.0f Hz", poses, float64(len(g.Feedback)-feedback)/costSpan.Seconds())
		recoveries := g.Feedback[len(g.Feedback)-1].Get("number_of_recoveries").Int()
		if g.Over() || recoveries > 0 || n.robot.state().x < from+0.1*costSpan.Seconds() {
			n.Errorf("the drive was not a steady one: the goal is %v, after %d recoveries", g.Status, recoveries)
		}
	})
}

// cost watches the navigator, with any process that it has started, for the span.
func (n *navigation) cost() string {
	navigator := n.programs["bt_navigator"]
	before, began := actor.UsageOf(n, navigator), time.Now()
	n.awaitFor(2**costSpan, "the span to pass", func() bool { return time.Since(began) > *costSpan })
	after := actor.UsageOf(n, navigator)
	share := (after.CPU - before.CPU).Seconds() / time.Since(began).Seconds()
	return fmt.Sprintf("%.1f%% of a core; %.0f MB resident, of which %.0f MB are private", 100*share, after.ResidentMB, after.PrivateMB)
}
