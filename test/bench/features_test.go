package bench

import (
	"crypto/rand"
	"errors"
	"flag"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"golang.org/x/text/language"
	"golang.org/x/text/message"

	"github.com/btexec/btexec/internal/runtime/actionclient"
	"github.com/btexec/btexec/internal/testkit/actor"
	"github.com/btexec/btexec/internal/testkit/numbered"
	"github.com/btexec/btexec/internal/testkit/rostest"
	"github.com/btexec/btexec/internal/testkit/wiretest"
	"github.com/btexec/btexec/pkg/ros"
	"github.com/btexec/btexec/pkg/script"
)

const (
	boolType      = "std_msgs/msg/Bool"
	scanType      = "sensor_msgs/msg/LaserScan"
	triggerType   = "std_srvs/srv/Trigger"
	fibonacciType = "example_interfaces/action/Fibonacci"
)

// robotRole has the actions a0, a1… whose goals succeed at once, the topics t0, t1… which say true
// ten times a second, and the service ask. It repeats on echo what it hears on said, and may publish
// a scan at 40 Hz.
var robotRole = actor.NodeRole("robot", func(node *ros.Node) (func(string), error) {
	actions, topics := flag.Int("actions", 0, "how many actions"), flag.Int("topics", 0, "how many topics")
	beams := flag.Int("beams", 0, "how many beams the scan has")
	flag.Parse()
	for i := range *actions {
		var server *rostest.Server
		server, err := rostest.NewServer(node, fmt.Sprint("a", i), fibonacciType, rostest.Options{
			KeepResults: 10 * time.Millisecond,
			Plan: func(*rostest.Goal) rostest.Plan {
				server.Prune()
				return rostest.Plan{Outcome: ros.GoalSucceeded}
			},
		})
		if err != nil {
			return nil, err
		}
	}
	for i := range *topics {
		publisher, err := node.Advertise(fmt.Sprint("t", i), boolType, ros.DefaultQoS)
		if err != nil {
			return nil, err
		}
		node.Every(time.Second/10, func() { must(publisher.Publish(struct{ Data bool }{true})) })
	}
	if *beams > 0 {
		publisher, err := node.Advertise("scan", scanType, ros.DefaultQoS)
		if err != nil {
			return nil, err
		}
		ranges := slices.Repeat([]float32{1}, *beams)
		node.Every(time.Second/40, func() {
			ranges[0]++
			must(publisher.Publish(scan{ranges}))
		})
	}
	_, err := ros.Serve(node, "ask", triggerType, func(struct{}) struct{ Success bool } { return struct{ Success bool }{true} })
	echo, err2 := node.Advertise("echo", boolType, ros.DefaultQoS)
	_, err3 := ros.Listen(node, "said", boolType, func(said struct{ Data bool }) { must(echo.Publish(said)) })
	fmt.Println("ready")
	return nil, errors.Join(err, err2, err3)
})

// A feature is timed in a whole process beside robotRole, at a size and at ten times it.
type feature struct {
	name, title string // the title has %d for the size
	size        int
	scene       func(b bench, size int) scene
}

// A scene is timed from a run's start until its tree has succeeded. One with a client is timed
// instead over the steps of that, after a first step that lets it connect.
type scene struct {
	actor.Mission
	inGo                   bool // the leaves are those of goRole
	actions, topics, beams int  // of the robot
	client                 func(*actor.Operator) (step func())
	steps                  int
}

func repeat(count int, tree string) string {
	return fmt.Sprintf(`<Repeat num_cycles="%d">%s</Repeat>`, count, tree)
}

func actionLeaves(count int) string {
	return numbered.Lines(count, "A%[1]d: {action: a%[1]d, type: "+fibonacciType+"}")
}

// flickering runs for two seconds, and has leaves whose results change on every tick.
func flickering(leaves int) string {
	return `<Script code="on := true"/><ReactiveSequence><Script code="on := !on"/>` +
		strings.Repeat(`<ForceSuccess><ScriptCondition code="on"/></ForceSuccess>`, leaves) + `<Sleep msec="2000"/></ReactiveSequence>`
}

var features = []feature{
	{"goals", "%d goals in a row", 200, func(_ bench, n int) scene {
		return scene{Mission: actor.Mission{Tree: repeat(n, "<A0/>"), Leaves: actionLeaves(1)}, actions: 1}
	}},
	{"state", "%d goals with `state_file`", 200, func(b bench, n int) scene {
		params := []string{"state_file:=" + filepath.Join(b.TempDir(), "state")}
		return scene{Mission: actor.Mission{Tree: repeat(n, "<A0/>"), Leaves: actionLeaves(1), Params: params}, actions: 1}
	}},
	{"actions", "A goal to each of %d actions", 20, func(_ bench, n int) scene {
		return scene{Mission: actor.Mission{Tree: numbered.Lines(n, "<A%d/>"), Leaves: actionLeaves(n)}, actions: n}
	}},
	{"topics", "%d topics at 10 Hz, for 2 s", 50, func(_ bench, n int) scene {
		return scene{topics: n, Mission: actor.Mission{
			Tree:   guardedWait(numbered.Lines(n, "<C%d/>")),
			Leaves: numbered.Lines(n, "C%[1]d: {topic: t%[1]d, type: "+boolType+", max_age: 10s, succeed_if: msg.data}"),
		}}
	}},
	{"scan", "A scan of %d beams at 40 Hz, for 2 s", 1000, func(_ bench, n int) scene {
		leaf := "IsClear: {topic: scan, type: " + scanType + ", max_age: 10s, succeed_if: min(msg.ranges) > 0.5}"
		return scene{Mission: actor.Mission{Tree: guardedWait("<IsClear/>"), Leaves: leaf}, beams: n}
	}},
	{"requests", "%d service calls", 200, func(_ bench, n int) scene {
		return scene{Mission: actor.Mission{Tree: repeat(n, "<Ask/>"), Leaves: "Ask: {service: ask, type: " + triggerType + "}"}}
	}},
	{"stream", "A stream at %d Hz, for 2 s", 100, func(_ bench, n int) scene {
		leaf := fmt.Sprintf("Say: {publish: said, type: %s, rate: %d, duration: 2, stop: {}}", boolType, n)
		return scene{Mission: actor.Mission{Tree: "<Say/>", Leaves: leaf}}
	}},
	{"waits", "%d messages, each with a wait for its echo", 200, func(_ bench, n int) scene {
		return scene{Mission: actor.Mission{
			Tree:   repeat(n, "<Parallel><Echo/><Say/></Parallel>"),
			Leaves: "Echo: {wait_for: echo, type: " + boolType + "}\nSay: {publish: said, type: " + boolType + ", message: {}}",
		}}
	}},
	{"served", "%d served goals", 200, func(_ bench, n int) scene {
		params := []string{"serve.action:=mission", "serve.type:=" + fibonacciType}
		return scene{Mission: actor.Mission{Tree: "<AlwaysSuccess/>", Params: params}, client: missionClient, steps: n}
	}},
	{"recorder", "Recording %d results that change on every tick, for 2 s", 100, func(b bench, n int) scene {
		return scene{Mission: actor.Mission{Tree: flickering(n), Params: actor.Observed(b)}}
	}},
	{"reload", "20 reloads of %d nodes", 1000, func(_ bench, n int) scene {
		return scene{
			Mission: actor.Mission{Tree: strings.Repeat(`<ScriptCondition code="1 != 2"/>`, n)},
			client:  func(o *actor.Operator) func() { return func() { o.Trigger("reload") } }, steps: 20,
		}
	}},
}

// missionClient returns a step that sends a goal to the served action and waits for its result.
func missionClient(o *actor.Operator) (step func()) {
	action, err := o.Types().Action(fibonacciType)
	o.Must(err)
	goal, err := action.Goal.Append(nil, script.Value{})
	o.Must(err)
	var client *actionclient.Client
	var ended ros.GoalID
	client, err = actionclient.New(o.Node, "mission", action, actionclient.Handlers{
		Goal:   func(_ ros.GUID, id ros.GoalID, _ bool) { o.Must(client.GetResult(id)) },
		Result: func(_ ros.GUID, id ros.GoalID, _ ros.GoalStatus, _ []byte) { ended = id },
	})
	o.Must(err)
	return func() {
		var id ros.GoalID
		rand.Read(id[:])
		o.Until("the served action", client.Available)
		o.Must(client.SendGoal(id, goal))
		o.Until("a result", func() bool { return ended == id })
		client.Forget(id)
	}
}

func BenchmarkFeatures(b *testing.B) {
	wiretest.Build(b, "cmd/btexec")
	rows := newTable("What", "Middleware", "Takes", "CPU time", "Memory")
	for _, f := range slices.Concat(features, goFeatures) {
		for _, vendor := range wiretest.Vendors() {
			b.Run(f.name+"/"+wiretest.RMW(vendor), func(b *testing.B) { f.run(bench{b, vendor, rows}) })
		}
	}
	rows.print()
}

func (f feature) run(b bench) {
	for _, size := range []int{f.size, 10 * f.size} {
		b.row(message.NewPrinter(language.English).Sprintf(f.title, size), b.play(f.scene(b, size))...)
	}
}

func (s scene) start(b bench, net *wiretest.Net) *wiretest.Process {
	if s.inGo {
		return net.StartRole(b, goRole, s.Args(b)...)
	}
	return s.Start(b, net)
}

// play returns the cells of a scene's row.
func (b bench) play(s scene) []string {
	net := b.net()
	robot := net.StartRole(b, robotRole, fmt.Sprint("-actions=", s.actions), fmt.Sprint("-topics=", s.topics), fmt.Sprint("-beams=", s.beams))
	defer robot.Kill()
	robot.Expect(b, "ready")
	if s.client == nil {
		s.Tree = `<Log message="begun"/><Sleep msec="100"/><Log message="timing"/>` + s.Tree + `<Log message="timed"/>`
	}
	s.Tree, s.Params = "<Sequence>"+s.Tree+"</Sequence>", withFlags(s.Params...)
	executor := s.start(b, net)
	defer executor.KillAll()

	step := func() { executor.Expect(b, "timed") }
	if s.client == nil {
		executor.Expect(b, "begun")
	} else {
		step = s.client(actor.NewObserver(b, net))
		step()
	}
	before := actor.UsageOf(b, executor) // it takes some milliseconds, which the Sleep leaves it
	if s.client == nil {
		executor.Expect(b, "timing")
	}
	began := time.Now()
	for range max(s.steps, 1) {
		step()
	}
	took, after := time.Since(began), actor.UsageOf(b, executor)
	return []string{short(took), short(after.CPU - before.CPU), fmt.Sprintf("%.0f MB", after.ResidentMB)}
}
