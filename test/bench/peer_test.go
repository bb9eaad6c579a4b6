package bench

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/btexec/btexec/internal/runtime/middleware"
	"github.com/btexec/btexec/internal/testkit/actor"
	"github.com/btexec/btexec/internal/testkit/wiretest"
)

var (
	presses   = flag.Int("presses", 300, "how many times each program beside BehaviorTree.ROS2 has its e-stop pressed")
	rclcppDir = flag.String("rclcpp", "", "the directory in which the programs of test/bench/rclcpp were built")
)

// rclcppProgram returns the path of a program of test/bench/rclcpp, and whether it has been built.
func rclcppProgram(name string) (path string, built bool) {
	path = filepath.Join(*rclcppDir, name)
	info, err := os.Stat(path)
	return path, *rclcppDir != "" && err == nil && !info.IsDir()
}

// guardedWork is the tree that both executors read. Its leaves are those of rclcpp/peer.cpp.
var guardedWork = actor.Mission{
	Tree: `<root BTCPP_format="4"><BehaviorTree ID="Main">
<ReactiveSequence><IsReleased/><Work/></ReactiveSequence>
</BehaviorTree></root>`,
	Leaves: `
IsReleased: {topic: emergency_stop, type: std_msgs/msg/Bool, max_age: 1s, succeed_if: "!msg.data"}
Work: {action: work, type: example_interfaces/action/Fibonacci, goal: {}}`,
}

// BenchmarkPeer compares btexec with a BehaviorTree.ROS2 program, as whole processes.
func BenchmarkPeer(b *testing.B) {
	if _, built := rclcppProgram("peer"); !built {
		fmt.Println("The comparison with BehaviorTree.ROS2 did not run: source a ROS 2 workspace that has behaviortree_ros2 and example_interfaces.")
		b.SkipNow()
	}
	wiretest.Build(b, "cmd/btexec")
	rows := newTable("What", "Middleware", "BehaviorTree.ROS2 at 100 Hz", "btexec", "btexec at 100 Hz")
	for _, vendor := range middleware.Vendors() {
		b.Run(vendor.RMW(), func(b *testing.B) { compareWithPeer(bench{b, vendor, rows}) })
	}
	rows.print()
}

// A contender is an executor with a robot of its own, and what has been measured of it.
type contender struct {
	robot    *actor.Server
	executor *wiretest.Process

	cpu                       float64 // per cent of a core
	steady, worked, justBuilt actor.Usage
	latency                   times
}

// newContender starts a robot and an executor, and waits for the first goal.
func newContender(b bench, start func(*wiretest.Net) *wiretest.Process) *contender {
	net := b.net()
	robot, _ := rclcppProgram("robot")
	c := &contender{robot: &actor.Server{Process: net.Start(b, robot)}, executor: start(net)}
	c.robot.Await(b, "start")
	return c
}

// press cancels the running goal with the e-stop, and then waits for the next goal.
func (c *contender) press(b bench) {
	// By the shortest delay, the executor knows that its goal was accepted and has gone back to
	// sleep. The spread is a whole number of periods at both 50 and 100 Hz.
	delay := 40*time.Millisecond + rand.N(20*time.Millisecond)
	c.robot.Type(b, fmt.Sprint("press ", delay.Microseconds()))
	time.Sleep(delay + 12*time.Millisecond) // so that this process is asleep during the measurement
	pressed := c.robot.Await(b, "press").At
	cancelled := c.robot.Await(b, "cancel").At
	if cancelled < pressed {
		b.Fatal("the goal was not cancelled by the press")
	}
	c.latency = append(c.latency, cancelled-pressed)
	c.robot.Type(b, "release")
	c.robot.Await(b, "start")
}

func compareWithPeer(b bench) {
	btexec := func(params ...string) *contender {
		mission := guardedWork
		mission.Params = withFlags(append(params, actor.Restarting...)...)
		return newContender(b, func(net *wiretest.Net) *wiretest.Process { return mission.Start(b, net) })
	}
	startAll := func() []*contender {
		peer := newContender(b, func(net *wiretest.Net) *wiretest.Process {
			program, _ := rclcppProgram("peer")
			tree, _ := guardedWork.Write(b)
			return net.Start(b, program, tree)
		})
		return []*contender{peer, btexec(), btexec("tick_rate:=100")}
	}

	// Linux maps a file that has just been written in pieces of up to 2 MB, and one that it reads
	// from the disk in small ones. So a first round finds the files, and the second has them as a
	// robot does after it boots.
	built := startAll()
	time.Sleep(settling)
	var files []string
	for _, c := range built {
		c.steady = actor.UsageOf(b, c.executor)
		files = append(files, c.steady.Files...)
		c.executor.KillAll()
		c.robot.KillAll()
	}
	actor.DropFromPageCache(files)
	contenders := startAll()
	peer := contenders[0]

	// All run at the same time, and are pressed in turns, so that whatever else the machine does
	// falls on all alike.
	time.Sleep(settling)
	var executors []*wiretest.Process
	for _, c := range contenders {
		executors = append(executors, c.executor)
	}
	for i, percent := range b.cpuPercent(executors...) {
		c := contenders[i]
		c.cpu, c.steady, c.justBuilt = percent, actor.UsageOf(b, c.executor), built[i].steady
		if started := c.robot.Update().Started; started != 1 {
			b.Fatalf("%d goals were sent where one should have kept running", started)
		}
	}
	for range *presses {
		for _, c := range contenders {
			c.press(b)
		}
	}
	for _, c := range contenders {
		c.worked = actor.UsageOf(b, c.executor)
	}

	// row gives a figure for each contender, and how many times smaller than the peer's each of btexec's is.
	row := func(what, format string, figure func(*contender) float64) {
		cells := []string{fmt.Sprintf(format, figure(peer))}
		for _, c := range contenders[1:] {
			cells = append(cells, fmt.Sprintf(format+" (%.3gx)", figure(c), figure(peer)/figure(c)))
		}
		b.row(what, cells...)
	}
	row("E-stop to cancel, median", "%.2f ms", func(c *contender) float64 { return c.latency.p50().Seconds() * 1e3 })
	row("E-stop to cancel, the first", "%.2f ms", func(c *contender) float64 { return c.latency[0].Seconds() * 1e3 })
	row("E-stop to cancel, p99", "%.2f ms", func(c *contender) float64 { return c.latency.p99().Seconds() * 1e3 })
	row("CPU, of a core", "%.2f%%", func(c *contender) float64 { return c.cpu })
	row("Memory, sum of RSS", "%.1f MB", func(c *contender) float64 { return c.steady.SummedMB })
	row("Memory, shared pages once", "%.1f MB", func(c *contender) float64 { return c.steady.ResidentMB })
	row("Memory, shared pages once, after the presses", "%.1f MB", func(c *contender) float64 { return c.worked.ResidentMB })
	row("Memory, shared pages once, just after a build", "%.1f MB", func(c *contender) float64 { return c.justBuilt.ResidentMB })
	row("Memory, private pages", "%.1f MB", func(c *contender) float64 { return c.steady.PrivateMB })
}
