package actor

import (
	"io"
	"net/http"
	"os"
	"path/filepath"
	"testing"

	"github.com/btexec/btexec/internal/testkit/wiretest"
)

// Leaves declares Released, which reads an EStop, and Drive, which sends goals to a Server.
const Leaves = `
Released: {topic: stop, type: std_msgs/msg/Bool, max_age: never, succeed_if: "!msg.data"}
Drive: &drive {action: ` + Action + `, type: ` + ActionType + `, goal: {}}
`

// GuardedDrive is a tree of those leaves.
const GuardedDrive = "<ReactiveSequence><Released/><Drive/></ReactiveSequence>"

// A Mission is what btexec is to run.
type Mission struct {
	Tree   string   // XML
	Leaves string   // YAML, in addition to the package's
	Params []string // NAME:=VALUE
}

// Restarting are the parameters that start the tree again as soon as the e-stop is released.
var Restarting = []string{"on_finish:=retry", "restart_delay:=0"}

// Write writes the mission's files and returns their paths.
func (m Mission) Write(t testing.TB) (tree, leaves string) {
	t.Helper()
	dir := t.TempDir()
	tree, leaves = filepath.Join(dir, "tree.xml"), filepath.Join(dir, "leaves.yaml")
	for path, text := range map[string]string{tree: m.Tree, leaves: Leaves + m.Leaves} {
		if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	return tree, leaves
}

// Args writes the mission's files and returns btexec's command line.
func (m Mission) Args(t testing.TB) []string {
	t.Helper()
	tree, leaves := m.Write(t)
	return append([]string{"run", tree, "--leaves", leaves}, rosArgs(m.Params)...)
}

// Start runs the mission in the stock btexec.
func (m Mission) Start(t testing.TB, net *wiretest.Net) *wiretest.Process {
	t.Helper()
	return net.Start(t, wiretest.Build(t, "cmd/btexec"), m.Args(t)...)
}

// StartReference runs the reference mission, as shipped, in the stock btexec.
func StartReference(t testing.TB, net *wiretest.Net, params ...string) *wiretest.Process {
	t.Helper()
	args := append([]string{"run", wiretest.Path(t, "config/pick_and_place.xml")}, rosArgs(params)...)
	return net.Start(t, wiretest.Build(t, "cmd/btexec"), args...)
}

// StartSimbot runs simbot.
func StartSimbot(t testing.TB, net *wiretest.Net, params ...string) *wiretest.Process {
	t.Helper()
	return net.Start(t, wiretest.Build(t, "cmd/simbot"), rosArgs(params)...)
}

// Observed are the parameters that turn on the monitor and the recorder.
func Observed(t testing.TB) []string {
	return []string{"monitor_address:=127.0.0.1:0", "record_file:=" + filepath.Join(t.TempDir(), "recording")}
}

// MonitorURL waits for an Observed executor to say where its monitor is.
func MonitorURL(t testing.TB, executor *wiretest.Process) string {
	t.Helper()
	return executor.Expect(t, `monitor: (http://[\d.:]+)\D`)[1]
}

// OpenPage reads the monitor's stream as a browser does, until closePage.
func OpenPage(t testing.TB, url string) (closePage func()) {
	t.Helper()
	response, err := http.Get(url + "/journal")
	if err != nil || response.StatusCode != http.StatusOK {
		t.Fatalf("opening the monitor: %v, %+v", err, response)
	}
	go func() { _, _ = io.Copy(io.Discard, response.Body) }() // it ends in an error when closed
	return func() { response.Body.Close() }
}

func rosArgs(params []string) []string {
	args := []string{"--ros-args"}
	for _, p := range params {
		args = append(args, "-p", p)
	}
	return args
}

// Creeping is a mission that streams a speed of 0.1 on cmd_vel until it is halted, and then one of 0.
var Creeping = Mission{
	Tree:   "<Creep/>",
	Leaves: "Creep: {publish: cmd_vel, type: geometry_msgs/msg/Twist, message: {linear: {x: 0.1}}, rate: 20, stop: {}}",
}
