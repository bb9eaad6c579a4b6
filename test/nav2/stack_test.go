//go:build nav2

// Package nav2_test tries btexec against the servers of an installed Nav2: `make test-nav2`.
package nav2_test

import (
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	st "github.com/btexec/btexec/internal/testkit/servetest"
	"github.com/btexec/btexec/internal/testkit/wiretest"
	"github.com/btexec/btexec/pkg/ros"
	"github.com/btexec/btexec/pkg/rosmsg"
	"github.com/btexec/btexec/pkg/script"
)

func TestMain(m *testing.M) { wiretest.Main(m) }

// packages are where Nav2's programs are.
var packages = map[string]string{
	"controller_server": "nav2_controller", "planner_server": "nav2_planner", "behavior_server": "nav2_behaviors",
	"bt_navigator": "nav2_bt_navigator", "lifecycle_manager": "nav2_lifecycle_manager",
}

var servers = []string{"controller_server", "planner_server", "behavior_server"}

var managedNodes = append(slices.Clone(servers), "bt_navigator")

// installed returns the path of a file under one of the sourced prefixes.
func installed(t *testing.T, file string) string {
	for _, prefix := range filepath.SplitList(os.Getenv("AMENT_PREFIX_PATH")) {
		if _, err := os.Stat(filepath.Join(prefix, file)); err == nil {
			return filepath.Join(prefix, file)
		}
	}
	t.Fatalf("%s is not installed", file)
	return ""
}

func stockParams(t *testing.T) string {
	return installed(t, "share/nav2_bringup/params/nav2_params.yaml")
}

// A stack is a robot, the programs of Nav2 that have been started, and a node for the test.
type stack struct {
	*testing.T
	net      *wiretest.Net
	robot    *robot
	node     *ros.Node
	params   string
	programs map[string]*wiretest.Process
	services map[string]*ros.Client // that have been called since a program was last started
}

// eachStack runs a trial on each middleware.
func eachStack(t *testing.T, trial func(*stack)) { eachStackIn(t, smallWorld, trial) }

func eachStackIn(t *testing.T, w world, trial func(*stack)) {
	for _, vendor := range []ros.Vendor{ros.FastDDS, ros.CycloneDDS} {
		t.Run(vendor.RMW(), func(t *testing.T) {
			if w != busyWorld { // in which CPU time is measured
				t.Parallel()
			}
			installed(t, "lib/lib"+vendor.RMW()+".so")
			s := &stack{T: t, net: wiretest.New(t, vendor), programs: map[string]*wiretest.Process{}, services: map[string]*ros.Client{}}
			wiretest.Build(t, "cmd/btexec") // before anything is timed
			separator := "/"
			if rosmsg.Default().After("iron") {
				separator = "::"
			}
			s.params = s.write("servers.yaml", strings.ReplaceAll(string(st.Must(os.ReadFile("testdata/servers.yaml"))), "@", separator))
			s.robot = startRobot(t, s.net, w)
			s.node = w.newNode(t, s.net, "trial")
			trial(s)
		})
	}
}

func (s *stack) write(name, text string) string {
	path := filepath.Join(s.TempDir(), name)
	st.Must(0, os.WriteFile(path, []byte(text), 0o600))
	return path
}

// start starts one of Nav2's programs.
func (s *stack) start(name string, args ...string) {
	clear(s.services)
	args = append([]string{"--ros-args", "--params-file", s.params}, args...)
	s.programs[name] = s.net.Start(s, installed(s.T, "lib/"+packages[name]+"/"+name), args...)
}

// manage starts the lifecycle manager with its default settings, and waits until the nodes are active.
func (s *stack) manage(nodes ...string) {
	s.start("lifecycle_manager", "-p", "autostart:=true", "-p", "node_names:=["+strings.Join(nodes, ",")+"]")
	s.programs["lifecycle_manager"].Expect(s, "Managed nodes are active")
}

// run starts btexec on a tree of Nav2's leaves.
func (s *stack) run(tree string, args ...string) *wiretest.Process {
	line := []string{"run", s.write("tree.xml", tree), "--leaves", wiretest.Path(s, "config/leaves/nav2.yaml"), "--ros-args"}
	return s.net.Start(s, wiretest.Build(s, "cmd/btexec"), append(line, args...)...)
}

func (s *stack) await(what string, done func() bool) {
	s.Helper()
	s.awaitFor(wiretest.Patience, what, done)
}

func (s *stack) awaitFor(limit time.Duration, what string, done func() bool) {
	s.Helper()
	for end := time.Now().Add(limit); !done(); s.node.Spin() {
		if time.Now().After(end) {
			s.Fatalf("timed out waiting for %s", what)
		}
		s.node.Wait(s.node.Now().Add(5 * time.Millisecond))
	}
}

func (s *stack) pass(d time.Duration) {
	end := time.Now().Add(d)
	s.await("time to pass", func() bool { return time.Now().After(end) })
}

func (s *stack) call(service, typeName string, request any) (response script.Value) {
	s.Helper()
	client := s.services[service]
	if client == nil {
		client = st.Must(s.node.Connect(service, typeName))
		s.services[service] = client
		s.await(service, client.Available)
		s.pass(time.Second) // for the server to match the client too
	}
	st.Must(ros.Call(client, request, ros.Never, func(v script.Value, err error) { response = st.Must(v, err) }))
	s.await("the answer of "+service, func() bool { return response.Kind() != script.KindNone })
	return response
}

func (s *stack) client(name, typeName string) *st.Client {
	c := st.NewClient(s.node, name, typeName)
	s.await("the server of "+name, c.Available)
	s.pass(500 * time.Millisecond)
	return c
}

func (s *stack) expect(g *st.Goal, want ros.GoalStatus) {
	s.Helper()
	s.awaitFor(3*time.Minute, "a result", g.Over)
	if g.Status != want {
		s.Fatalf("the goal is %v with the result %v, want %v", g.Status, g.Result, want)
	}
}

func (s *stack) near(x, y float64) bool {
	here := s.robot.state()
	return math.Hypot(here.x-x, here.y-y) < 0.4
}

func (s *stack) expectArrival(g *st.Goal, x, y float64) {
	s.Helper()
	s.expect(g, ros.GoalSucceeded)
	if !s.near(x, y) {
		s.Fatalf("the robot is at %+v, want (%v, %v)", s.robot.state(), x, y)
	}
}

func (s *stack) awaitDriving() {
	s.await("the robot to drive", func() bool { return s.robot.state().speed > 0.2 })
}

func at(x, y float64) string {
	return fmt.Sprintf("{header: {frame_id: map}, pose: {position: {x: %v, y: %v}}}", x, y)
}
