//go:build ros

package ros_test

import (
	"strings"
	"testing"
	"time"

	"github.com/btexec/btexec/internal/testkit/actor"
	"github.com/btexec/btexec/internal/testkit/wiretest"
)

// A floor is a graph with an rclpy action server, for tests that need no ros2 command.
type floor struct {
	*testing.T
	net      *wiretest.Net
	server   *actor.Server
	operator *actor.Operator
}

func onFloor(t *testing.T, test func(floor)) {
	t.Helper()
	t.Parallel()
	wiretest.Each(t, func(t *testing.T, net *wiretest.Net) {
		if net.Start(t, "ros2", "pkg", "prefix", wiretest.RMW(net.Vendor)).Wait(t) != 0 {
			t.Skipf("the sourced ROS 2 has no %s", wiretest.RMW(net.Vendor))
		}
		server := actor.StartServerCommand(t, net, "exec python3 servers/rclpy_server.py")
		test(floor{t, net, server, actor.NewObserver(t, net)})
	})
}

// peer starts testdata/peer.py with a kind, a node name and flags.
func (f floor) peer(args ...string) *wiretest.Process {
	f.Helper()
	p := f.net.Start(f, "python3", append([]string{"testdata/peer.py"}, args...)...)
	p.Expect(f, "ready")
	return p
}

// guarded drives while the buttons on /stop are released, and tries again for ever. The keys complete
// the guard's declaration.
func guarded(keys string, params ...string) actor.Mission {
	return actor.Mission{
		Tree:   "<ReactiveSequence><Clear/><Drive/></ReactiveSequence>",
		Leaves: `Clear: {topic: stop, type: std_msgs/msg/Bool, succeed_if: "!msg.data", ` + keys + "}",
		Params: append(params, actor.Restarting...),
	}
}

func (f floor) run(mission actor.Mission) *wiretest.Process {
	f.Helper()
	return mission.Start(f, f.net)
}

// goal waits for the server's next goal and returns its id.
func (f floor) goal() string {
	f.Helper()
	return f.server.Expect(f, `start (\w{32})`)[1]
}

func (f floor) canceled(goal string) {
	f.Helper()
	f.server.Expect(f, "end "+goal+" canceled")
}

// waitsFor waits until the executor says that its run is waiting for something.
func (f floor) waitsFor(text string) {
	f.Helper()
	f.operator.Until("a wait for "+text, func() bool {
		return strings.Contains(strings.Join(f.operator.Status.WaitingFor, "\n"), text)
	})
}

// holds lets time pass, and checks how many goals the server has had in all, and how many are live.
func (f floor) holds(d time.Duration, started, live int) {
	f.Helper()
	f.operator.Pass(d)
	if ledger := f.server.Update(); ledger.Started != started || len(ledger.Live) != live {
		f.Fatalf("%d goals have started and %d are live, want %d and %d", ledger.Started, len(ledger.Live), started, live)
	}
}

// departure is what the executor says of a publisher that has ended in order. rcl does not tell it that.
func departure(net *wiretest.Net) string {
	if net.ThroughRCL() {
		return "has died"
	}
	return "has left"
}
