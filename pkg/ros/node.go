package ros

import (
	"cmp"
	"errors"
	"slices"
	"time"

	"go.uber.org/zap"

	"github.com/btexec/btexec/pkg/rosmsg"
)

// These keep a flood of messages or log lines from starving the node's owner.
const (
	maxEventsPerSpin = 1024
	maxLinesPerSpin  = 32
	maxWarnings      = 100
	warningPeriod    = 10 * time.Second
)

// Options configure a Node. Name and Types are required.
type Options struct {
	Name      string // unless Args rename it
	Namespace string
	Args      Args
	Types     *rosmsg.Registry
	// Log receives what Node.Log lets through, and may be nil. See Console.
	Log *zap.Logger
	// Distro is ROS_DISTRO, if set. It narrows the choice of ros_discovery_info layout.
	Distro string
	// Minimal leaves out the parameter services, /parameter_events and /rosout.
	Minimal bool
}

// A Node is a ROS 2 node. One goroutine owns it and all that it creates; only Log, Post and Wake may be
// used from others.
type Node struct {
	transport       Transport
	name, namespace string
	args            Args
	types           *rosmsg.Registry
	log             *zap.Logger

	ports     map[GUID]*port
	order     []*port // by age
	timers    timerHeap
	graph     Graph
	announce  announcer
	clock     clock
	params    Params
	mailbox   mailbox
	rosout    *rosout // nil when disabled
	discovery discovery

	warned      []string
	warnedUntil Monotonic

	pairs    int // clients and services created
	event    Event
	incoming []byte // a received payload without its vendor's header
	outgoing []byte // a payload with its vendor's header
}

// NewNode starts a node on a transport of its own. The caller closes the node, then the transport.
func NewNode(t Transport, opts Options) (*Node, error) {
	n := &Node{transport: t, args: opts.Args, types: opts.Types, ports: map[GUID]*port{}}
	n.name, n.namespace = n.args.identity(opts.Name, opts.Namespace)
	if err := cmp.Or(checkNodeName(n.name), checkNamespace(n.namespace)); err != nil {
		return nil, err
	}
	n.graph = newGraph()
	n.mailbox.closed = make(chan struct{})
	n.params = newParams(n)
	if err := n.start(opts); err != nil {
		return nil, errors.Join(err, n.Close())
	}
	return n, nil
}

func (n *Node) start(opts Options) error {
	rcl, onRCL := n.transport.(nodeTransport)
	if onRCL {
		if err := rcl.Join(n.name, n.namespace); err != nil {
			return err
		}
	}
	if err := n.startLog(opts.Log, !opts.Minimal); err != nil {
		return err
	}
	if !onRCL {
		if err := n.announce.start(n, opts.Distro); err != nil {
			return err
		}
	}
	if !opts.Minimal {
		if err := n.params.serve(); err != nil {
			return err
		}
	}
	return n.declareSimTime()
}

// Name returns the node's name after remapping.
func (n *Node) Name() string { return n.name }

// Namespace returns the node's namespace after remapping, such as / or /robot1.
func (n *Node) Namespace() string { return n.namespace }

// FullName returns the namespace and name joined.
func (n *Node) FullName() string { return join(n.namespace, n.name) }

// Types returns the registry that the node reads interfaces from.
func (n *Node) Types() *rosmsg.Registry { return n.types }

// Log returns the logger that writes to Options.Log and /rosout, at the level that the arguments set.
func (n *Node) Log() *zap.Logger { return n.log }

// Graph returns what the node knows of the network.
func (n *Node) Graph() *Graph { return &n.graph }

// Params returns the node's parameters.
func (n *Node) Params() *Params { return &n.params }

// Transport returns the transport that the node runs on.
func (n *Node) Transport() Transport { return n.transport }

// Now returns monotonic time since an arbitrary start. Timers and deadlines use it.
func (n *Node) Now() Monotonic { return n.transport.Now() }

// Virtual reports whether the node runs on a simulated network, whose time is not real.
func (n *Node) Virtual() bool { return n.transport.Virtual() }

// Spin runs the callbacks of a bounded number of waiting events, then of the timers that are due.
// It never blocks, and reports whether it took every event.
func (n *Node) Spin() (drained bool) {
	for range maxEventsPerSpin {
		if drained = !n.transport.Next(&n.event); drained {
			break
		}
		n.dispatch(&n.event)
	}
	n.checkRosters()
	n.mailbox.deliver()
	n.runTimers()
	n.announce.flush(drained)
	n.rosout.flush(false)
	return drained
}

// Deadline returns when Spin must next be called if no event arrives first, or Never.
func (n *Node) Deadline() Monotonic {
	if n.announce.stale {
		return 0
	}
	if len(n.timers) == 0 {
		return Never
	}
	return n.timers[0].due
}

// Wait sleeps until an event arrives, Wake is called, or Now reaches until or Deadline.
func (n *Node) Wait(until Monotonic) { n.transport.Wait(min(until, n.Deadline())) }

// Wake makes the current or the next Wait return.
func (n *Node) Wake() { n.transport.Wake() }

// Close publishes what is left for /rosout and closes every endpoint.
func (n *Node) Close() error {
	n.mailbox.close()
	n.rosout.flush(true)
	var errs []error
	for _, p := range slices.Backward(slices.Clone(n.order)) {
		errs = append(errs, p.close())
	}
	for len(n.timers) > 0 {
		n.timers[0].Stop()
	}
	n.announce.stale = false
	return errors.Join(errs...)
}

func (n *Node) dispatch(ev *Event) {
	switch ev.Kind {
	case ReaderFound, WriterFound:
		n.graph.add(ev, n.Now())
	case Lost:
		n.graph.remove(ev.Remote, ev.Clean)
	case Discovered:
		n.transportDiscovered()
	default:
		if p := n.ports[ev.Local]; p != nil {
			p.handle(ev)
		}
	}
}

// Warn logs an error that has no caller to go to. A faulty peer can cause one with each message,
// so each is logged once in a period, and only so many are.
func (n *Node) Warn(err error) {
	if err == nil {
		return
	}
	if now := n.Now(); now >= n.warnedUntil {
		n.warned, n.warnedUntil = n.warned[:0], now.Add(warningPeriod)
	}
	if text := err.Error(); len(n.warned) < maxWarnings && !slices.Contains(n.warned, text) {
		n.warned = append(n.warned, text)
		n.log.Warn(text)
	}
}
