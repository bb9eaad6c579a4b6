//go:build nav2

package nav2_test

import (
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/btexec/btexec/internal/testkit/child"
	st "github.com/btexec/btexec/internal/testkit/servetest"
	"github.com/btexec/btexec/pkg/ros"
	"github.com/btexec/btexec/pkg/script"
)

var costSpan = flag.Duration("span", 10*time.Second, "how long TestCost's robot stands, and then drives")

// A corridor of 100 m, for a robot with ten joints that publishes at 100 Hz.
var busyWorld = world{namespace: "/", width: 110, height: 7, cellSize: 0.05, period: 10 * time.Millisecond, joints: 10}

// TestCost gives the CPU time and the memory of each navigator's processes. They mean something only if Nav2 is optimised.
func TestCost(t *testing.T) {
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
	first := n.programs["bt_navigator"].Pid()
	pids := append(child.Descendants(first), first)
	before, began := cpuTime(pids), time.Now()
	n.awaitFor(2**costSpan, "the span to pass", func() bool { return time.Since(began) > *costSpan })
	share := (cpuTime(pids) - before).Seconds() / time.Since(began).Seconds()
	return fmt.Sprintf("%.1f%% of a core, RSS %.0f MiB, PSS %.0f MiB; processes: %d", 100*share, memory(pids, "Rss:"), memory(pids, "Pss:"), len(pids))
}

// cpuTime counts the threads that have ended too.
func cpuTime(pids []int) (total time.Duration) {
	const userTime, systemTime, clockTick = 11, 12, 10 * time.Millisecond // the fields count from after the name
	for _, pid := range pids {
		stat := procFile(pid, "stat")
		fields := strings.Fields(stat[strings.LastIndex(stat, ")")+1:])
		total += time.Duration(st.Must(strconv.Atoi(fields[userTime]))+st.Must(strconv.Atoi(fields[systemTime]))) * clockTick
	}
	return total
}

// memory returns the sum of one line of the processes' smaps_rollup, in MiB.
func memory(pids []int, label string) (total float64) {
	for _, pid := range pids {
		_, rest, _ := strings.Cut(procFile(pid, "smaps_rollup"), "\n"+label)
		total += st.Must(strconv.ParseFloat(strings.Fields(rest)[0], 64)) / 1024
	}
	return total
}

func procFile(pid int, name string) string {
	return string(st.Must(os.ReadFile(filepath.Join("/proc", strconv.Itoa(pid), name))))
}
