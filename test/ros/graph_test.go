//go:build ros

// Package ros_test uses the installed ament package as a ROS user does: through the ros2 command,
// and against servers written on rclpy and rclcpp. `make test-ros` builds both and runs it.
package ros_test

import (
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/btexec/btexec/internal/testkit/wiretest"
)

func TestMain(m *testing.M) { wiretest.Main(m) }

// A graph is a private ROS graph with a ros2 daemon of its own.
type graph struct {
	*testing.T
	net *wiretest.Net
}

// each runs test under every RMW that the sourced ROS 2 has.
func each(t *testing.T, test func(graph)) {
	t.Helper()
	wiretest.Each(t, func(t *testing.T, net *wiretest.Net) {
		variables := []string{"PYTHONUNBUFFERED=1", "ROS_LOG_DIR=" + t.TempDir()}
		g := graph{t, net.With(variables...)}
		if g.start("pkg", "prefix", wiretest.RMW(net.Vendor)).Wait(t) != 0 {
			t.Skipf("the sourced ROS 2 has no %s", wiretest.RMW(net.Vendor))
		}
		// Jazzy's daemon cannot start in a domain where another one ended less than a minute ago.
		for g.ros2("daemon", "start").matches("already running") {
			g.net = wiretest.New(t, net.Vendor).With(variables...)
		}
		defer g.ros2("daemon", "stop")
		test(g)
	})
}

// start runs a ros2 command in the background.
func (g graph) start(args ...string) *wiretest.Process {
	g.Helper()
	return g.net.Start(g, "ros2", args...)
}

// A reply is the output of a command that has ended.
type reply struct {
	*testing.T
	command, text string
}

// ros2 runs a ros2 command to its end.
func (g graph) ros2(args ...string) reply {
	g.Helper()
	p := g.start(args...)
	p.Wait(g)
	return reply{g.T, "ros2 " + strings.Join(args, " "), p.Output()}
}

// says checks that the output matches every pattern.
func (r reply) says(patterns ...string) {
	r.Helper()
	for _, pattern := range patterns {
		if !r.matches(pattern) {
			r.Errorf("%s did not say %q:\n%s", r.command, pattern, r.text)
		}
	}
}

func (r reply) matches(pattern string) bool {
	return regexp.MustCompile("(?m)" + pattern).MatchString(r.text)
}

// until repeats a command until its output matches pattern, for what discovery takes time to show.
func (g graph) until(pattern string, args ...string) (r reply) {
	g.Helper()
	wiretest.Eventually(g, pattern+" from ros2 "+strings.Join(args, " "), func() bool {
		r = g.ros2(args...)
		return r.matches(pattern)
	})
	return r
}

// program finds an executable of a package. `ros2 run` would come between it and its signals.
func (g graph) program(pkg, name string) string {
	g.Helper()
	for path := range strings.Lines(g.ros2("pkg", "executables", "--full-path", pkg).text) {
		if path = strings.TrimSpace(path); filepath.Base(path) == name {
			return path
		}
	}
	return ""
}

// executor runs a tree of testdata, and waits until ros2 knows the node.
func (g graph) executor(tree string, params ...string) *wiretest.Process {
	g.Helper()
	args := []string{"run", "testdata/" + tree, "--leaves", "testdata/leaves.yaml", "--ros-args"}
	for _, param := range params {
		args = append(args, "-p", param)
	}
	p := g.net.Start(g, g.program("btexec", "btexec"), args...)
	g.until("^/bt_executor$", "node", "list")
	return p
}

// server runs the NavigateToPose server written on library.
func (g graph) server(library string) *wiretest.Process {
	g.Helper()
	program := g.program("btexec_test_servers", library+"_server")
	if program == "" {
		g.Skipf("the sourced ROS 2 has no %s", library)
	}
	p := g.net.Start(g, program)
	p.Expect(g, "ready")
	return p
}

// goalOn waits for the server's next goal and returns its id.
func (g graph) goalOn(server *wiretest.Process) string {
	g.Helper()
	return server.Expect(g, `start (\w{32})`)[1]
}

func (g graph) estop(pressed string) *wiretest.Process {
	g.Helper()
	return g.start("topic", "pub", "--rate", "20", "/emergency_stop", "std_msgs/msg/Bool", "data: "+pressed)
}

func (g graph) trigger(service string) reply {
	g.Helper()
	return g.ros2("service", "call", "/bt_executor/"+service, "std_srvs/srv/Trigger")
}

func (g graph) get(param string) reply {
	g.Helper()
	return g.ros2("param", "get", "/bt_executor", param)
}

func (g graph) set(param, value string) reply {
	g.Helper()
	return g.ros2("param", "set", "/bt_executor", param, value)
}

// echo follows a topic. The type is given so that the topic need not exist yet.
func (g graph) echo(topic, typeName string) *wiretest.Process {
	g.Helper()
	return g.start("topic", "echo", "--full-length", topic, typeName)
}
