// Package memnet is a DDS network in memory, on a virtual clock.
//
// A Network (network.go) owns the clock and runs everything on the caller's goroutine, so a run
// depends only on its seed. A Participant (participant.go) is a ros.Transport that can be frozen or
// crashed. Endpoints are discovered and matched by each side in its own time (discovery.go), and
// samples keep their order within one writer and reader, but not between topics (endpoint.go).
// Stand-ins that come by the thousand hear only of what concerns them (narrow.go).
package memnet

import (
	"cmp"
	"container/heap"
	"math/rand/v2"
	"time"

	"github.com/btexec/btexec/pkg/ros"
)

const (
	// busyTurn is what a turn costs when it asks to run again at once, so that time always passes.
	busyTurn = 100 * time.Microsecond
	// heartbeat is how long a reliable writer takes to repair one loss.
	heartbeat = 50 * time.Millisecond
)

// epoch is the system time at which every Network starts.
var epoch = time.Date(2026, 1, 1, 0, 0, 0, 0, time.UTC)

// Options describe a network. The zero value is a fast and faultless one of Fast DDS.
type Options struct {
	Seed   uint64
	Vendor ros.Vendor

	Latency   time.Duration // of every packet; the default is 100 µs
	Jitter    time.Duration // at most this much more, at random
	Discovery time.Duration // at most this much more for the news of an endpoint, at random
	// Loss is the chance, below 1, that a sample is lost on the way. A reliable one is sent again.
	Loss float64

	// Fault, if set, is asked about each sample for each reader. It may delay it, and so those
	// behind it, or drop it for good, even a reliable one, which still counts as acknowledged.
	Fault func(Sample) (delay time.Duration, drop bool)
	// Tap, if set, sees each sample once, as it is written. To is nil.
	Tap func(Sample)
}

// A Sample is a message on its way. Payload is valid only during the call.
type Sample struct {
	Topic    string // as DDS names it, such as rt/odom or rq/startRequest
	From, To *Participant
	Payload  []byte
}

// A Network connects participants. Its Options may be changed at any time.
type Network struct {
	Options

	now          ros.Monotonic
	rand         *rand.Rand
	participants []*Participant // the ordinary ones that have not crashed or closed
	narrow       narrowParticipants
	joined       int
	flight       packetHeap
	sent         uint64
	spare        []*packet
}

// New returns an empty network.
func New(opts Options) *Network {
	opts.Vendor = cmp.Or(opts.Vendor, ros.FastDDS)
	opts.Latency = cmp.Or(opts.Latency, 100*time.Microsecond)
	n := &Network{Options: opts, rand: rand.New(rand.NewPCG(opts.Seed, 0))}
	n.narrow.byTopic = map[string][]*Participant{}
	return n
}

// Now returns the virtual time.
func (n *Network) Now() ros.Monotonic { return n.now }

// NewNode joins the network with a node that is spun as the network runs.
func (n *Network) NewNode(opts ros.Options) (*ros.Node, *Participant, error) {
	return n.Join().startNode(opts)
}

func (p *Participant) startNode(opts ros.Options) (*ros.Node, *Participant, error) {
	node, err := ros.NewNode(p, opts)
	if err != nil {
		_ = p.Close()
		return nil, nil, err
	}
	p.node = node
	p.DriveNode(node)
	return node, p, nil
}

// After runs a function once d has passed, outside any participant's turn.
func (n *Network) After(d time.Duration, run func()) {
	p := n.packet(callPacket)
	p.run = run
	n.send(p, n.now.Add(d))
}

// RunFor lets d pass.
func (n *Network) RunFor(d time.Duration) { n.RunUntil(d, func() bool { return false }) }

// RunUntil runs until done holds or limit has passed, and reports which. It asks after each turn
// of a participant and each arrival.
func (n *Network) RunUntil(limit time.Duration, done func() bool) bool {
	end := n.now.Add(limit)
	n.poke()
	for !done() {
		if !n.step(end) {
			return done()
		}
	}
	return true
}

// poke gives every ordinary participant a turn, since code outside its turns may have set its timers.
func (n *Network) poke() {
	for _, p := range n.participants {
		p.due = min(p.due, n.now)
	}
}

// step does the next thing, or else moves the clock to end and reports false.
func (n *Network) step(end ros.Monotonic) bool {
	at, next := ros.Monotonic(ros.Never), (*Participant)(nil)
	for _, p := range n.participants {
		if due := p.nextTurn(); due < at {
			at, next = due, p
		}
	}
	packetIsDue := len(n.flight) > 0 && n.flight[0].at <= n.now
	if at > n.now && !packetIsDue {
		if due, p := n.narrow.next(); due < at {
			at, next = due, p
		}
	}
	if len(n.flight) > 0 && n.flight[0].at <= at {
		at, next = n.flight[0].at, nil
	}
	if at > end || at == ros.Never {
		if end != ros.Never {
			n.now = max(n.now, end)
		}
		return false
	}
	n.now = max(n.now, at)
	if next != nil {
		next.takeTurn()
		next.stir()
	} else {
		n.arrive(heap.Pop(&n.flight).(*packet))
	}
	return true
}

func (n *Network) arrive(p *packet) {
	if p.to != nil && p.to.state == alive {
		p.to.stir()
	}
	switch to := p.to; {
	case p.kind == callPacket:
		p.run()
		n.poke()
	case to.state == frozen:
		to.backlog = append(to.backlog, p)
		return
	case to.state == gone:
	case p.kind == samplePacket:
		p.link.arrive(p)
		return
	case p.kind == foundPacket:
		to.learn(p.endpoint)
	case p.kind == discoveredPacket:
		to.notify(ros.Discovered, nil, nil)
	default:
		to.forget(p.endpoint, p.kind == withdrawnPacket)
	}
	n.recycle(p)
}

// latency returns the time that one packet takes.
func (n *Network) latency() time.Duration { return n.Latency + n.upTo(n.Jitter) }

func (n *Network) upTo(limit time.Duration) time.Duration {
	if limit <= 0 {
		return 0
	}
	return time.Duration(n.rand.Int64N(int64(limit)))
}

func (n *Network) lost() bool { return n.Loss > 0 && n.rand.Float64() < min(n.Loss, 0.99) }
