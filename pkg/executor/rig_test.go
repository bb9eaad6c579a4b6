package executor_test

import (
	"path/filepath"
	"strings"
	"testing"
	"time"

	"go.uber.org/zap"

	"github.com/btexec/btexec/internal/runtime/statefile"
	"github.com/btexec/btexec/internal/testkit/memexec"
	"github.com/btexec/btexec/internal/testkit/memnet"
	"github.com/btexec/btexec/internal/testkit/rostest"
	"github.com/btexec/btexec/pkg/executor"
	"github.com/btexec/btexec/pkg/ros"
	"github.com/btexec/btexec/pkg/rosmsg"
	"github.com/btexec/btexec/pkg/script"
)

const (
	ms        = time.Millisecond
	second    = time.Second
	fibonacci = "example_interfaces/action/Fibonacci"
)

// testLeaves are there in every rig, before any of the test's own.
const testLeaves = `
Safe: {topic: stop, type: std_msgs/msg/Bool, max_age: never, succeed_if: "!msg.data"}
Charged: &charged
  topic: battery
  type: sensor_msgs/msg/BatteryState
  max_age: 1s
  ports: {threshold: {type: float, default: 20}}
  valid_if: 0 <= msg.percentage <= 1
  succeed_if: msg.percentage * 100 > threshold
Drive: &drive
  action: drive
  type: example_interfaces/action/Fibonacci
  ports: {order: {type: int, default: 0}}
  goal: {order: "{order}"}
Dock: {<<: *drive, action: dock}
`

const guardedDrive = `<ReactiveSequence><Safe/><Drive/></ReactiveSequence>`

var latched = ros.QoS{Latched: true, Depth: 10}

// A rig is an executor on a virtual clock, with a robot around it that has two action servers and
// a latched e-stop.
type rig struct {
	testing.TB
	*memexec.Rig
	skew       *time.Duration // if set, added to the executor's clock
	user       *ros.Node
	stop       *ros.Publisher
	drive      *server
	dock       *server
	extensions []executor.Extension
	state      *statefile.Memory // if set, in place of state_file

	exec    *executor.Executor
	process *memnet.Participant
	ticks   []executor.Tick
}

type server struct {
	*rostest.Server
	process *memnet.Participant
}

func ok[T any](value T, err error) T { return memexec.Must(value, err) }

func newRig(t testing.TB) *rig {
	r := &rig{TB: t, Rig: memexec.NewRig(t, zap.DebugLevel)}
	r.user = r.node("user")
	r.stop = r.advertise("stop", "std_msgs/msg/Bool", latched)
	r.press(false)
	r.drive, r.dock = r.serve("drive"), r.serve("dock")
	r.write("leaves.yaml", testLeaves)
	return r
}

func (r *rig) node(name string) *ros.Node { return r.AddNode(name, nil) }

func (r *rig) serve(name string) *server { return r.serveAs(name, fibonacci) }

func (r *rig) serveAs(name, typeName string) *server {
	node := r.node("server")
	return &server{ok(rostest.NewServer(node, name, typeName, rostest.Options{})), node.Transport().(*memnet.Participant)}
}

func (r *rig) advertise(topic, typeName string, qos ros.QoS) *ros.Publisher {
	return ok(r.user.Advertise(topic, typeName, qos))
}

func publish[T any](p *ros.Publisher, data T) { ok(0, p.Publish(struct{ Data T }{data})) }

func (r *rig) press(pressed bool) { publish(r.stop, pressed) }

// battery publishes a level ten times a second, until the timer is stopped.
func (r *rig) battery(level *float64) *ros.Timer {
	p := r.advertise("battery", "sensor_msgs/msg/BatteryState", ros.QoS{BestEffort: true, Depth: 5})
	return r.user.Every(100*ms, func() { ok(0, p.Publish(struct{ Percentage float64 }{*level})) })
}

func (r *rig) write(name, text string) string { return r.Write(name, text) }

func (r *rig) declare(leaves string) { r.write("leaves.yaml", testLeaves+leaves) }

// launch starts an executor. Each of args is name:=value, or else a ROS argument as it stands.
func (r *rig) launch(tree string, args ...string) error {
	opts := memexec.Options{Hooks: executor.Hooks{Ticked: func(tick *executor.Tick) {
		if len(r.ticks) < cap(r.ticks) && !tick.Between {
			r.ticks = append(r.ticks, *tick)
		}
	}}}
	opts.Extensions = r.extensions
	if r.state != nil {
		opts.State = r.state
	}
	if r.skew != nil {
		opts.Wrap = func(p *memnet.Participant) ros.Transport { return skewed{p, r.skew} }
	}
	files := []string{"leaves_files:=" + filepath.Join(r.Dir, "leaves.yaml"), "tree_file:=" + r.write("tree.xml", tree)}
	r.Logs.TakeAll() // what an earlier executor said must not pass for this one's
	launched, err := r.Launch(opts, append(files, args...)...)
	if err == nil {
		r.exec, r.process = launched.Executor, launched.Process
	}
	return err
}

// skewed lets a leaf make time pass inside a tick.
type skewed struct {
	ros.Transport
	by *time.Duration
}

func (s skewed) Now() ros.Monotonic { return s.Transport.Now().Add(*s.by) }

func (r *rig) run(tree string, args ...string) {
	r.Helper()
	if err := r.launch(tree, args...); err != nil {
		r.Fatal(err)
	}
}

// ticksIn returns the ticks that happen while d passes.
func (r *rig) ticksIn(d time.Duration) []executor.Tick {
	r.ticks = make([]executor.Tick, 0, 10_000)
	r.RunFor(d)
	ticks := r.ticks
	r.ticks = nil
	return ticks
}

func (r *rig) within(limit time.Duration, what string, holds func() bool) {
	r.Helper()
	r.Within(limit, what, holds)
}

func (r *rig) check(holds bool, format string, args ...any) {
	r.Helper()
	if !holds {
		r.Fatalf(format, args...)
	}
}

// goal waits for a server to receive its nth goal.
func (r *rig) goal(s *server, n int, limit time.Duration) *rostest.Goal {
	r.Helper()
	r.within(limit, "a goal on "+s.Name(), func() bool { return len(s.Goals) >= n })
	return s.Goals[n-1]
}

func (r *rig) canceled(g *rostest.Goal, limit time.Duration) {
	r.Helper()
	r.within(limit, "the goal is canceled", func() bool { return g.Status() == ros.GoalCanceled })
}

func (r *rig) log() string { return r.LogText() }

// logged waits for a line of the log to match.
func (r *rig) logged(limit time.Duration, pattern string) {
	r.Helper()
	r.Logged(limit, pattern)
}

func (r *rig) entry(key string) script.Value { return r.exec.Tree().Blackboard().Get(key) }

// call calls one of the executor's services over the network.
func (r *rig) call(service, typeName string, request any) (response script.Value) {
	r.Helper()
	client := ok(r.user.Connect("/bt_executor/"+service, typeName))
	defer client.Close()
	r.within(second, service+" is available", client.Available)
	ok(ros.Call(client, request, ros.Never, func(v script.Value, err error) { response = ok(v, err) }))
	r.within(10*second, service+" answers", func() bool { return response.Kind() != script.KindNone })
	return response
}

// trigger returns "" if a service succeeds, and otherwise its message.
func (r *rig) trigger(service string) string {
	r.Helper()
	if response := r.call(service, "std_srvs/srv/Trigger", nil); response.Get("success").Int() == 0 {
		return response.Get("message").Text()
	}
	return ""
}

func (r *rig) do(service string) {
	r.Helper()
	if refusal := r.trigger(service); refusal != "" {
		r.Fatalf("%s: %s", service, refusal)
	}
}

func (r *rig) set(name string, value any) error {
	return r.exec.Node().Params().Set(ros.Setting{Name: name, Value: value})
}

// listen collects a topic's messages.
func (r *rig) listen(topic, typeName string) *[]script.Value {
	var messages []script.Value
	ok(ros.Listen(r.user, topic, typeName, func(v script.Value) { messages = append(messages, v) }))
	return &messages
}

// diagnostics returns the next report, as JSON.
func (r *rig) diagnostics() string {
	r.Helper()
	reports := r.listen("/diagnostics", "diagnostic_msgs/msg/DiagnosticArray")
	r.within(2*second, "a report on /diagnostics", func() bool { return len(*reports) > 0 })
	return (*reports)[0].String()
}

func (r *rig) contains(text string, parts ...string) {
	r.Helper()
	for _, part := range parts {
		r.check(strings.Contains(text, part), "%q is not in %s", part, text)
	}
}

func order(g *rostest.Goal) int64 {
	return ok(ok(rosmsg.Default().Action(fibonacci)).Goal.Decode(g.Payload)).Get("order").Int()
}
