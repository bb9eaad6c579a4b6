package faults

import (
	"math/rand/v2"
	"strings"
	"time"

	"go.uber.org/zap"

	"github.com/btexec/btexec/internal/runtime/actionclient"
	"github.com/btexec/btexec/internal/testkit/memexec"
	"github.com/btexec/btexec/internal/testkit/memnet"
	"github.com/btexec/btexec/internal/testkit/rostest"
	"github.com/btexec/btexec/pkg/btxml"
	"github.com/btexec/btexec/pkg/executor"
	"github.com/btexec/btexec/pkg/leaves"
	"github.com/btexec/btexec/pkg/ros"
	"github.com/btexec/btexec/pkg/rosmsg"
)

const (
	ms            = time.Millisecond
	serverTimeout = time.Second
	faultyFor     = 4 * time.Second
)

// A world is one seed's network, with an executor, two servers and another client.
type world struct {
	*rand.Rand
	net     *memnet.Network
	catalog *leaves.Catalog
	log     *zap.Logger
	trees   []string // each that was loaded
	calm    bool     // the network is quick and loses nothing
	healed  bool

	exec    *incarnation
	servers []*server // every one that has been, in order
	guards  []*ros.Publisher
	oracle
}

// An incarnation is one process of the executor.
type incarnation struct {
	*executor.Executor
	wire    *wire
	born    ros.Monotonic
	awakeAt ros.Monotonic // the end of its last freeze
}

// A server is one process of an action server.
type server struct {
	*rostest.Server
	name    string
	process *memnet.Participant
	thawsAt ros.Monotonic // the end of its last freeze or stall

	muteFrom, muteUntil ros.Monotonic // when it last could neither answer nor be seen to acknowledge
	listedUntil         ros.Monotonic // the end of its lease, if it was killed
}

func must[T any](value T, err error) T { return memexec.Must(value, err) }

func newWorld(seed uint64, catalog *leaves.Catalog, log *zap.Logger) *world {
	w := &world{Rand: rand.New(rand.NewPCG(seed, 1)), catalog: catalog, log: log, oracle: newOracle()}
	options := memnet.Options{Seed: seed, Vendor: pick(w.Rand, ros.FastDDS, ros.CycloneDDS), Tap: w.written}
	if w.calm = w.IntN(3) == 0; !w.calm {
		options.Jitter, options.Discovery = w.upTo(30*ms), w.upTo(200*ms)
		options.Loss, options.Fault = pick(w.Rand, 0, 0.02, 0.1), w.disturb
	}
	w.net = memnet.New(options)

	sensors := w.newNode("sensors")
	for _, name := range guardNames {
		guard := must(sensors.Advertise(strings.ToLower(name), "std_msgs/msg/Bool", ros.QoS{Latched: true, Depth: 1}))
		w.guards = append(w.guards, guard)
		w.set(guard, true)
	}
	for _, name := range serverNames {
		w.net.After(pick(w.Rand, 0, 0, 0, w.upTo(time.Second)), func() { w.startServer(name) })
	}
	w.startOtherClient(sensors)
	w.startExecutor()
	for range 4 + w.IntN(12) {
		w.net.After(w.upTo(faultyFor), w.mishap)
	}
	return w
}

func (w *world) upTo(d time.Duration) time.Duration { return time.Duration(w.Int64N(int64(d))) }

func (w *world) newNode(name string) *ros.Node {
	node, _, err := w.net.NewNode(ros.Options{Name: name, Types: rosmsg.Default(), Minimal: true})
	return must(node, err)
}

func (w *world) set(guard *ros.Publisher, value bool) {
	must(0, guard.Publish(struct{ Data bool }{value}))
}

// disturb delays any sample, and loses for good what DDS can: requests and replies.
func (w *world) disturb(s memnet.Sample) (delay time.Duration, drop bool) {
	if w.healed {
		return 0, false
	}
	if w.IntN(40) == 0 {
		delay = w.upTo(300 * ms)
	}
	return delay, !strings.HasPrefix(s.Topic, "rt/") && w.IntN(25) == 0
}

func (w *world) startServer(name string) {
	node := w.newNode("server_" + name)
	s := &server{name: name, process: node.Transport().(*memnet.Participant)}
	s.process.Lease = pick(w.Rand, 2*time.Second, 10*time.Second)
	s.Server = must(rostest.NewServer(node, name, actionType, rostest.Options{Plan: w.plan, RefuseLikeRclpy: w.IntN(2) == 0}))
	w.servers = append(w.servers, s)
}

func (w *world) plan(g *rostest.Goal) (p rostest.Plan) {
	if g.ID == otherClientsGoal {
		return p
	}
	sometimes := func(d time.Duration) time.Duration { return pick(w.Rand, 0, 0, 0, 0, 0, w.upTo(d/10), w.upTo(d)) }
	p.DecideAfter, p.ReplyAfter, p.ResultAfter = sometimes(1500*ms), sometimes(1500*ms), sometimes(time.Second)
	p.CancelAfter, p.StopAfter = sometimes(300*ms), sometimes(1500*ms)
	p.Reject, p.DropCancels = w.IntN(10) == 0, pick(w.Rand, 0, 0, 0, 1, 3)
	p.Outcome, p.Duration = pick(w.Rand, ros.GoalUnknown, ros.GoalSucceeded, ros.GoalSucceeded, ros.GoalAborted), w.upTo(600*ms)
	if w.IntN(12) == 0 && !w.healed {
		p.Cancel = pick(w.Rand, rostest.CancelRefuse, rostest.CancelIgnore)
	}
	return p
}

var otherClientsGoal = ros.GoalID{1, 2, 3}

// startOtherClient gives the first server a goal that is none of the executor's business.
func (w *world) startOtherClient(node *ros.Node) {
	action := must(rosmsg.Default().Action(actionType))
	client := must(actionclient.New(node, serverNames[0], action, actionclient.Handlers{}))
	w.net.After(500*ms, func() { must(0, client.SendGoal(otherClientsGoal, must(action.Goal.Marshal(nil, struct{}{})))) })
}

func (w *world) startExecutor() {
	var args ros.Args
	for _, s := range []ros.Setting{
		{Name: "tick_rate", Value: pick(w.Rand, 10.0, 20.0)},
		{Name: "early_ticks", Value: w.IntN(5) > 0},
		{Name: "on_finish", Value: "repeat"},
		{Name: "restart_delay", Value: pick(w.Rand, 0, 0.1)},
		{Name: "startup_timeout", Value: 1.5},
		{Name: "server_timeout", Value: serverTimeout},
		{Name: "cancel_timeout", Value: 0.8},
		{Name: "blackboard.order", Value: int64(0)},
	} {
		args.Set(s)
	}
	x := &incarnation{wire: &wire{world: w, newest: map[string]bool{}, listed: map[ros.GoalID]bool{}}, born: w.net.Now()}
	w.exec = x
	x.Executor = must(memexec.Launch(w.net, memexec.Options{
		Options: executor.Options{Args: args, Log: w.log, Minimal: true, Load: w.load},
		Hooks:   executor.Hooks{Event: w.happened, Ticked: func(*executor.Tick) { x.wire.hiding = false }},
		Wrap: func(p *memnet.Participant) ros.Transport {
			x.wire.process, p.Lease = p, 2*time.Second
			return x.wire
		},
	})).Executor
	x.wire.Drive(func() ros.Monotonic {
		x.wire.hiding = !w.healed && x.State() == executor.Running && w.IntN(8) == 0
		next := x.Turn()
		if len(x.wire.ahead) > 0 {
			next = 0
		}
		w.judge()
		return next
	})
}

func (w *world) load(*leaves.Catalog, executor.Source) (*executor.Program, error) {
	xml := randomTree(w.Rand)
	w.trees = append(w.trees, xml)
	return executor.NewProgram(w.catalog, must(btxml.Parse("tree.xml", xml, btxml.Options{Nodes: w.catalog.Nodes})), "")
}

// mishap does one thing that a robot's day can bring.
func (w *world) mishap() {
	e, now := w.exec, w.net.Now()
	switch kind := w.IntN(20); {
	case kind < 9:
		guard := pick(w.Rand, w.guards...)
		w.set(guard, false)
		w.net.After(pick(w.Rand, 0, w.upTo(20*ms), w.upTo(500*ms)), func() { w.set(guard, true) })
	case kind < 13:
		if len(w.servers) > 0 {
			w.harm(pick(w.Rand, w.servers...))
		}
	case e.wire.Gone() || now < e.awakeAt:
	case kind == 13:
		e.wire.Crash()
		w.net.After(w.upTo(500*ms), w.startExecutor)
	case kind == 14:
		pause := w.upTo(1500 * ms)
		e.awakeAt = now.Add(pause)
		e.wire.Freeze(pause)
	default:
		w.operate(e, kind-15)
	}
}

func (w *world) harm(s *server) {
	if s.process.Gone() {
		return
	}
	switch d := w.upTo(2500 * ms); w.IntN(4) {
	case 0:
		s.process.Stall(d)
		s.pause(w.net.Now(), d, w.killedIsListed(s))
	case 1:
		s.process.Freeze(d)
		s.pause(w.net.Now(), d, true)
	case 2:
		s.process.Crash()
		s.listedUntil = w.net.Now().Add(s.process.Lease + news)
		w.net.After(d/2, func() { w.startServer(s.name) })
	default:
		must(0, s.process.Close())
		w.net.After(d/2, func() { w.startServer(s.name) })
	}
}

func (s *server) pause(now ros.Monotonic, d time.Duration, mute bool) {
	if s.thawsAt = max(s.thawsAt, now.Add(d)); mute {
		if now > s.muteUntil.Add(news) {
			s.muteFrom = now
		}
		s.muteUntil = max(s.muteUntil, now.Add(d))
	}
}

// operate does what an operator might. A request that does not fit the state is refused, which is fine.
func (w *world) operate(e *incarnation, what int) {
	later := func(do func() error) {
		w.net.After(w.upTo(300*ms), func() {
			if !e.wire.Gone() && !w.healed {
				_ = do()
			}
		})
	}
	switch what {
	case 0:
		e.Stop("an operator said so", nil)
		later(e.Start)
	case 1:
		_ = e.Pause(nil)
		later(e.Resume)
	case 2:
		e.Reload(func(error) {})
	default:
		must(0, e.Node().Params().Set(ros.Setting{Name: "blackboard.order", Value: w.Int64N(100)}))
	}
}

// heal ends the faults and stops the tree, after which every goal must come to an end.
func (w *world) heal() {
	w.healed, w.net.Loss = true, 0
	for _, s := range w.servers {
		for _, g := range s.Goals {
			g.Plan.Cancel = rostest.CancelAccept
		}
	}
	w.exec.Stop("the simulation is over", nil)
}
