package bench

import (
	"crypto/rand"
	"errors"
	mathrand "math/rand/v2"
	"path/filepath"
	"strings"
	"time"

	"github.com/btexec/btexec/internal/runtime/actionclient"
	"github.com/btexec/btexec/internal/testkit/actor"
	"github.com/btexec/btexec/internal/testkit/wiretest"
	"github.com/btexec/btexec/pkg/ros"
	"github.com/btexec/btexec/pkg/script"
)

// relayRole is the floor: its subscription sends a goal on release and cancels it on a press.
var relayRole = actor.NodeRole("relay", func(node *ros.Node) (func(string), error) {
	action, err := node.Types().Action(actor.ActionType)
	if err != nil {
		return nil, err
	}
	flag, err := node.Types().Message("std_msgs/msg/Bool")
	if err != nil {
		return nil, err
	}
	goal, err := action.Goal.Append(nil, script.Value{})
	if err != nil {
		return nil, err
	}
	client, err := actionclient.New(node, actor.Action, action, actionclient.Handlers{})
	if err != nil {
		return nil, err
	}
	var id ros.GoalID
	var send func()
	send = func() {
		if !client.Available() {
			node.After(time.Millisecond, send)
			return
		}
		client.Forget(id)
		rand.Read(id[:])
		must(client.SendGoal(id, goal))
	}
	_, err = node.Subscribe("stop", flag, ros.QoS{Latched: true, Depth: 10}, func(payload []byte, _ ros.GUID) {
		if pressed := payload[4] != 0; pressed {
			must(client.Cancel(id))
		} else {
			send()
		}
	})
	return nil, err
})

func must(err error) {
	if err != nil {
		panic(err)
	}
}

// loadRole publishes a number at 1 kHz and a 1 MB cloud at 30 Hz.
var loadRole = actor.NodeRole("load", func(node *ros.Node) (func(string), error) {
	fast, err := node.Advertise("fast", "std_msgs/msg/Float64", ros.DefaultQoS)
	large, err2 := node.Advertise("cloud", cloudType, ros.QoS{BestEffort: true, Depth: 5})
	if err := errors.Join(err, err2); err != nil {
		return nil, err
	}
	payload := cloud(node.Types(), 1<<20)
	node.Every(time.Millisecond, func() { must(fast.Publish(struct{ Data float64 }{mathrand.Float64()})) })
	node.Every(time.Second/30, func() { must(large.Write(payload)) })
	return nil, nil
})

// loaded has 100 conditions, all ticked before the e-stop's.
var loaded = actor.Mission{
	Tree: "<ReactiveSequence>" + strings.Repeat("<Fast/>", 98) + "<Dense/><Released/><Drive/></ReactiveSequence>",
	Leaves: denseLeaf + `
Fast: {topic: fast, type: std_msgs/msg/Float64, max_age: 10s, succeed_if: msg.data < 2}`,
}

// A course is a server, an e-stop, and between them something that turns presses into cancels.
type course struct {
	server   *actor.Server
	operator *actor.Operator
	between  []*wiretest.Process
	period   time.Duration // over which presses are spread
	times
}

func (b bench) course(period time.Duration, start func(*wiretest.Net) []*wiretest.Process) *course {
	net := b.net()
	return &course{server: actor.StartServer(b, net), operator: actor.NewOperator(b, net), between: start(net), period: period}
}

// measure presses the e-stop n times, each at a random moment of a running goal, when every
// process has gone back to sleep.
func (c *course) measure(b bench, n int) {
	for range n {
		c.operator.Stop(false)
		c.server.Await(b, "start")
		c.operator.Pass(time.Millisecond + mathrand.N(c.period))
		pressed := actor.Now()
		c.operator.Stop(true)
		c.times = append(c.times, c.server.Await(b, "cancel").At-pressed)
	}
}

func (c *course) warmUp(b bench) *course {
	c.measure(b, 20)
	c.times = nil
	return c
}

func (c *course) end() {
	for _, p := range append(c.between, c.server.Process) {
		p.Kill()
	}
}

func cancelLatency(b bench) {
	executor := func(params ...string) func(*wiretest.Net) []*wiretest.Process {
		mission := actor.Mission{Tree: actor.GuardedDrive, Params: withFlags(append(params, actor.Restarting...)...)}
		return func(net *wiretest.Net) []*wiretest.Process { return []*wiretest.Process{mission.Start(b, net)} }
	}
	relay := b.course(2*time.Millisecond, func(net *wiretest.Net) []*wiretest.Process {
		return []*wiretest.Process{net.StartRole(b, relayRole)}
	}).warmUp(b)
	quiet := b.course(2*time.Millisecond, executor()).warmUp(b)
	saving := b.course(2*time.Millisecond, executor("state_file:="+filepath.Join(b.TempDir(), "state"))).warmUp(b)
	// In turns, so that whatever else the machine does falls on all alike.
	const turn = 10
	for range *samples / turn {
		relay.measure(b, turn)
		quiet.measure(b, turn)
		saving.measure(b, turn)
	}
	relay.end()
	quiet.end()
	saving.end()

	polling := b.course(10*time.Millisecond, executor("early_ticks:=false", "tick_rate:=100")).warmUp(b)
	polling.measure(b, *samples/5)
	polling.end()

	busy := b.course(2*time.Millisecond, func(net *wiretest.Net) []*wiretest.Process {
		mission := loaded
		mission.Params = withFlags(append(actor.Observed(b), actor.Restarting...)...)
		executor := mission.Start(b, net)
		b.Cleanup(actor.OpenPage(b, actor.MonitorURL(b, executor)))
		return []*wiretest.Process{executor, net.StartRole(b, loadRole)}
	}).warmUp(b)
	busy.measure(b, *samples)

	const what = "E-stop to cancel"
	b.row(what, quiet.String(), "a bare relay: "+relay.String())
	b.row(what+", with `state_file`", saving.String(), "")
	b.row(what+", loaded", busy.String(), "")
	b.row(what+", polling at 100 Hz", polling.String(), "")
}
