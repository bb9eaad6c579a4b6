package faults

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"strings"
	"time"

	"go.uber.org/zap"

	"github.com/btexec/btexec/internal/testkit/memexec"
	"github.com/btexec/btexec/internal/testkit/memnet"
	"github.com/btexec/btexec/pkg/btxml"
	"github.com/btexec/btexec/pkg/executor"
	"github.com/btexec/btexec/pkg/leaves"
	"github.com/btexec/btexec/pkg/ros"
	"github.com/btexec/btexec/pkg/rosmsg"
)

const (
	ms            = time.Millisecond
	serverTimeout = time.Second
	cancelTimeout = 800 * ms
	faultyFor     = 4 * time.Second
)

// quality is how good a network is.
type quality uint8

const (
	calm  quality = iota // it takes no time and loses nothing
	brisk                // it has some jitter and slow discovery, and loses nothing
	poor                 // it also delays and loses samples
)

// traits are what a seed decides about its world at the start.
type traits struct {
	quality quality
	// healthy is set if the servers do their work, the executor is never killed, and the trees are
	// missions. The buttons, the clock and the operator are as in any world.
	healthy    bool
	simTime    bool
	blips      bool // a condition that decides nothing pulses in every period
	missions   bool // the trees also have PauseUnless, Finally, streams and waits
	earlyTicks bool
	period     time.Duration
}

// A world is one seed's network, with an executor, servers, buttons and another client.
type world struct {
	*rand.Rand
	traits
	net     *memnet.Network
	catalog *leaves.Catalog
	log     *zap.Logger // nil unless the story is wanted
	healed  bool        // the faults are over

	exec     *incarnation
	servers  []*server // every one that has been, in order
	strays   []*server // those of the other middleware
	guards   []*guard
	buttons  map[ros.GUID]*buttonProcess           // by publisher
	slowness map[*memnet.Participant]time.Duration // how long a button takes to find a new executor
	clock    simClock
	holds    int // the operator's stops and pauses that have yet to be followed by a start or resume

	accounts
	progress
	violated error
	tally    tally
}

// An incarnation is one process of the executor.
type incarnation struct {
	*executor.Executor
	debts
	wire    *wire
	born    ros.Monotonic
	awakeAt ros.Monotonic // the end of its last stall or freeze
	asleep  time.Duration // the length of them all
}

// catchingUp reports whether the executor is stalled, or has been just now.
func (x *incarnation) catchingUp() bool { return x.asleep > 0 && x.wire.Now() < x.awakeAt.Add(catchUp) }

func must[T any](value T, err error) T { return memexec.Must(value, err) }

func pick[T any](r *rand.Rand, items ...T) T { return items[r.IntN(len(items))] }

func (w *world) upTo(d time.Duration) time.Duration { return time.Duration(w.Int64N(int64(d))) }

func (w *world) oneIn(n int) bool { return w.IntN(n) == 0 }

func newWorld(seed uint64, catalog *leaves.Catalog, log *zap.Logger) *world {
	w := &world{
		Rand: rand.New(rand.NewPCG(seed, 1)), catalog: catalog, log: log,
		buttons: map[ros.GUID]*buttonProcess{}, slowness: map[*memnet.Participant]time.Duration{},
		accounts: accounts{sent: map[ros.GoalID]*account{}}, tally: tally{},
	}
	w.traits = traits{
		quality: pick(w.Rand, calm, brisk), healthy: w.oneIn(3), simTime: w.oneIn(6), blips: w.oneIn(10),
		earlyTicks: !w.oneIn(4), period: pick(w.Rand, 50*ms, 100*ms), missions: seed%4 == 0,
	}
	options := memnet.Options{Seed: seed, Vendor: pick(w.Rand, ros.FastDDS, ros.CycloneDDS), Tap: w.written, Fault: w.disturb}
	if !w.healthy && w.oneIn(2) {
		w.quality = poor
		options.Loss = pick(w.Rand, 0, 0.02, 0.1)
	}
	if w.quality != calm {
		options.Jitter, options.Discovery = w.upTo(choose(w.quality == poor, 30*ms, 10*ms)), w.upTo(200*ms)
	}
	w.net = memnet.New(options)
	w.note("%+v", w.traits)

	w.startGuards()
	w.startServers()
	w.startExecutor()
	if w.oneIn(10) {
		w.net.After(w.upTo(300*ms), w.harmExecutor)
	}
	for range 4 + w.IntN(12) {
		w.net.After(w.upTo(faultyFor), w.mishap)
	}
	return w
}

// note adds a line to the story.
func (w *world) note(format string, args ...any) {
	if w.log != nil {
		w.log.Info("* " + fmt.Sprintf(format, args...))
	}
}

func (w *world) violate(format string, args ...any) {
	if w.violated == nil {
		w.violated = fmt.Errorf("at %s: %s", w.net.Now(), fmt.Sprintf(format, args...))
	}
}

func standIn(name string) ros.Options {
	return ros.Options{Name: name, Types: rosmsg.Default(), Minimal: true}
}

// newNode starts a process, whose death others notice after a lease. It hears only of its own topics.
func (w *world) newNode(name string, lease time.Duration) (*ros.Node, *memnet.Participant) {
	node, process, err := w.net.NewNarrowNode(standIn(name))
	must(node, err)
	process.Lease = lease
	return node, process
}

// disturb holds back the first messages of a button that is slow to find the executor. A poor network
// also delays any sample, and loses for good what DDS can: requests and replies.
func (w *world) disturb(s memnet.Sample) (delay time.Duration, drop bool) {
	if strings.HasPrefix(s.Topic, "rt/g") {
		delay = max(0, w.exec.born.Add(w.slowness[s.From]).Sub(w.net.Now()))
	}
	if w.healed || w.quality != poor {
		return delay, false
	}
	if w.oneIn(40) {
		delay += w.upTo(300 * ms)
	}
	isCall := strings.HasPrefix(s.Topic, "rq/") || strings.HasPrefix(s.Topic, "rr/")
	return delay, isCall && w.oneIn(25)
}

func (w *world) startExecutor() {
	var args ros.Args
	for _, s := range []ros.Setting{
		{Name: "tick_rate", Value: 1 / w.period.Seconds()},
		{Name: "early_ticks", Value: w.earlyTicks},
		{Name: "use_sim_time", Value: w.simTime},
		{Name: "on_finish", Value: "repeat"},
		{Name: "restart_delay", Value: pick(w.Rand, 0, 0.1)},
		{Name: "startup_timeout", Value: choose(w.healthy, 30, 1.5)},
		{Name: "server_timeout", Value: serverTimeout},
		{Name: "cancel_timeout", Value: cancelTimeout},
		{Name: "blackboard.order", Value: int64(0)},
	} {
		args.Set(s)
	}
	x := &incarnation{wire: newWire(w), born: w.net.Now()}
	w.exec = x
	usualDiscovery := w.net.Discovery
	if w.oneIn(6) {
		w.net.Discovery = w.upTo(1500 * ms) // for what is there already
	}
	w.note("an executor starts, and discovery takes up to %s", w.net.Discovery)
	x.Executor = must(memexec.Launch(w.net, memexec.Options{
		Options: executor.Options{Args: args, Log: w.log, Minimal: true, Load: w.load},
		Hooks:   executor.Hooks{Event: w.happened, Ticked: w.ticked},
		Wrap: func(p *memnet.Participant) ros.Transport {
			w.net.Discovery = usualDiscovery
			x.wire.process, p.Lease = p, 2*time.Second
			return x.wire
		},
	})).Executor
	x.wire.Drive(w.turn)
}

// turn gives the executor a turn, and the oracle a look before and after it.
func (w *world) turn() ros.Monotonic {
	x := w.exec
	w.checkHalts()
	w.checkDeaths()
	w.lookForReasons()
	x.wire.hiding = !w.healed && x.State() == executor.Running && w.oneIn(8)
	next := x.Turn()
	if len(x.wire.ahead) > 0 {
		next = 0
	}
	w.checkCancels()
	w.checkStreams()
	w.demandHalts()
	w.checkStarvation()
	return next
}

func (w *world) load(*leaves.Catalog, executor.Source) (*executor.Program, error) {
	xml := w.newTree()
	w.note("loading %s", xml)
	w.exec.wire.treeLoadedAt = w.net.Now()
	return executor.NewProgram(w.catalog, must(btxml.Parse("tree.xml", xml, btxml.Options{Nodes: w.catalog.Nodes})), "")
}

// mishap does one thing that a robot's day can bring.
func (w *world) mishap() {
	switch kind := w.IntN(24); {
	case kind < 6:
		w.press(w.anyButton(), pick(w.Rand, 0, w.upTo(20*ms), w.upTo(500*ms)))
	case kind < 10:
		w.harmButton(w.anyButton())
	case kind < 12 && w.simTime:
		w.harmClock()
	case kind < 16 && !w.healthy:
		w.harmServer()
	case kind < 18:
		w.harmExecutor()
	default:
		w.whenAwake(w.operate)
	}
}

func (w *world) harmExecutor() {
	x, now := w.exec, w.net.Now()
	if x.wire.Gone() || x.catchingUp() {
		return
	}
	if !w.healthy && w.oneIn(2) {
		w.note("the executor is killed")
		x.wire.Crash()
		w.net.After(w.upTo(500*ms), w.startExecutor)
		return
	}
	d := w.upTo(1500 * ms)
	x.awakeAt, x.asleep = now.Add(d), x.asleep+d
	w.extendReason(now, d)
	if w.oneIn(2) {
		w.note("the executor's loop stalls for %s", d)
		x.wire.Stall(d)
		return
	}
	w.note("the executor freezes for %s", d)
	x.wire.Freeze(d)
	if d > 2*w.period {
		x.wire.deafen(d + w.upTo(50*ms))
	}
}

// whenAwake does something to the present executor as soon as it can take a request, if it lives.
func (w *world) whenAwake(do func(*incarnation)) {
	x := w.exec
	w.net.After(max(0, x.awakeAt.Sub(w.net.Now())), func() {
		switch {
		case x.wire.Gone() || w.healed:
		case w.net.Now() < x.awakeAt:
			w.whenAwake(do)
		default:
			do(x)
		}
	})
}

// operate does what an operator might. A request that does not fit the state is refused, which is fine.
func (w *world) operate(x *incarnation) {
	holdUntil := func(goOn func() error) {
		w.holds++
		w.net.After(pick(w.Rand, w.upTo(30*ms), w.upTo(300*ms)), func() {
			w.whenAwake(func(awake *incarnation) {
				w.holds--
				if awake == x {
					_ = goOn()
				}
			})
		})
	}
	switch w.IntN(7) {
	case 0:
		w.giveReason()
		x.Stop("an operator said so", nil)
		holdUntil(x.Start)
	case 1, 2:
		w.giveReason()
		_ = x.Pause(nil)
		holdUntil(func() error { return errors.Join(x.Resume(), x.Start()) }) // the run may end while it is paused
	case 3:
		w.giveReason()
		x.Reload(func(error) {})
	case 4:
		w.forgetPublishers(x)
	default:
		must(0, x.Node().Params().Set(ros.Setting{Name: "blackboard.order", Value: w.Int64N(100)}))
	}
}

func (w *world) forgetPublishers(x *incarnation) {
	if len(x.wire.ahead) == 0 { // otherwise the oracle has seen more than the executor
		x.wire.forgetDeparted()
		x.ForgetPublishers()
	}
}

func (w *world) run() {
	failed := func() bool { return w.violated != nil }
	w.net.RunUntil(faultyFor+600*ms, failed)
	if w.healthy {
		// Whatever has happened, the next goal must come unless there is a reason against it.
		goals := w.tally[goalsSent]
		w.net.RunUntil(2*starvedAfter, func() bool { return failed() || w.tally[goalsSent] > goals || w.reasonAt == w.net.Now() })
	}
	if failed() {
		return
	}
	w.heal()
	// What is still on its way, or waits in a frozen server, must have time to become a live goal.
	for _, s := range w.servers {
		w.net.RunFor(max(0, s.thawsAt.Sub(w.net.Now())))
	}
	w.net.RunFor(choose(w.quality == poor, 400*ms, 20*ms))
	w.net.RunUntil(10*time.Second, w.quiet)
	w.settleDebts()
	w.conclude()
}

// heal ends the faults and stops the tree, after which every goal must come to an end.
func (w *world) heal() {
	w.healed, w.net.Loss = true, 0
	w.healServers()
	w.exec.Stop("the simulation is over", nil)
}
