package ros

import (
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/btexec/btexec/pkg/rosmsg"
)

// The QoS profiles of ROS 2.
var (
	DefaultQoS = QoS{Depth: 10}
	SensorQoS  = QoS{BestEffort: true, Depth: 5}
	LatchedQoS = QoS{Latched: true, Depth: 1}

	rosoutQoS = QoS{Latched: true, Depth: 1000, Lifespan: 10 * time.Second}
	// burstQoS is for requests, replies and events. A client receives every client's replies, and
	// would lose its own in a burst at the usual depth.
	burstQoS = QoS{Depth: 1000}
)

// Hears reports whether a reader with QoS q matches a writer with the given one.
func (q QoS) Hears(writer QoS) bool {
	return (q.BestEffort || !writer.BestEffort) && (!q.Latched || writer.Latched)
}

// ErrClosed is returned by an endpoint that was closed.
var ErrClosed = errors.New("the endpoint is closed")

// A port is one DDS reader or writer of a node.
type port struct {
	Endpoint
	node     *Node
	guid     GUID
	reader   Reader
	writer   Writer
	matched  []GUID
	openedAt Monotonic

	subscription *Subscription // that this is the first reader of

	onSample func(*Event)
	onMatch  func()                    // matched has changed
	onPeer   func(p *Peer, found bool) // an endpoint on the same DDS topic came or went
}

func endpoint(topic string, t *rosmsg.Type, qos QoS, userData string) Endpoint {
	qos.Depth = max(qos.Depth, 1)
	return Endpoint{Topic: topic, Type: t.DDSName(), QoS: qos, UserData: userData + "typehash=" + t.Hash() + ";"}
}

func (n *Node) newReader(e Endpoint, onSample func(*Event)) (*port, error) {
	r, err := n.transport.NewReader(e)
	if err != nil {
		return nil, fmt.Errorf("cannot read %s: %w", e.Topic, err)
	}
	n.findPeers(e.Topic)
	return n.addPort(&port{Endpoint: e, guid: r.GUID(), reader: r, onSample: onSample}), nil
}

func (n *Node) newWriter(e Endpoint) (*port, error) {
	w, err := n.transport.NewWriter(e)
	if err != nil {
		return nil, fmt.Errorf("cannot write %s: %w", e.Topic, err)
	}
	n.findPeers(e.Topic)
	return n.addPort(&port{Endpoint: e, guid: w.GUID(), writer: w}), nil
}

// findPeers completes the graph for a topic that has just come into use.
func (n *Node) findPeers(topic string) {
	rcl, onRCL := n.transport.(nodeTransport)
	if !onRCL || n.graph.topics[topic] != nil && len(n.graph.topics[topic].ports) > 0 {
		return
	}
	for _, ev := range rcl.Peers(topic) {
		n.graph.add(&ev, n.Now())
	}
}

// newPair opens the two ports of a client or a service. That of the replies comes first, so that
// it is there when a request is.
func (n *Node) newPair(read, write Endpoint, onSample func(*Event)) (reader, writer *port, err error) {
	if rcl, onRCL := n.transport.(nodeTransport); onRCL {
		r, w, err := rcl.NewPair(read, write)
		if err != nil {
			return nil, nil, err
		}
		reader = n.addPort(&port{Endpoint: read, guid: r.GUID(), reader: r, onSample: onSample})
		return reader, n.addPort(&port{Endpoint: write, guid: w.GUID(), writer: w}), nil
	}
	if _, _, isService := read.AsRequests(); isService {
		if writer, err = n.newWriter(write); err == nil {
			reader, err = n.newReader(read, onSample)
		}
	} else if reader, err = n.newReader(read, onSample); err == nil {
		writer, err = n.newWriter(write)
	}
	if err != nil {
		return nil, nil, errors.Join(err, reader.close(), writer.close())
	}
	return reader, writer, nil
}

func (n *Node) addPort(p *port) *port {
	p.node, p.openedAt = n, n.Now()
	n.ports[p.guid] = p
	n.order = append(n.order, p)
	t := n.graph.topic(p.Topic)
	t.ports = append(t.ports, p)
	n.announce.portsChanged(p)
	return p
}

func (p *port) handle(ev *Event) {
	if ev.Kind == Sample {
		if p.onSample != nil {
			p.onSample(ev)
		}
		return
	}
	p.matched = without(p.matched, ev.Remote)
	if ev.Kind == Matched {
		p.matched = append(p.matched, ev.Remote)
	}
	p.node.graph.version++
	if p.onMatch != nil {
		p.onMatch()
	}
}

// peers returns the known endpoints on the port's DDS topic.
func (p *port) peers() []*Peer { return p.node.graph.on(p.Topic) }

// watch reports the endpoints that are on the port's DDS topic now, and those that come and go.
func (p *port) watch(changed func(peer *Peer, found bool)) {
	p.onPeer = changed
	for _, peer := range p.peers() {
		changed(peer, true)
	}
}

func (p *port) matches(participant Prefix) bool {
	return slices.ContainsFunc(p.matched, func(g GUID) bool { return g.Prefix() == participant })
}

// typeMismatch says how a peer's type differs from the port's, or returns "". DDS compares only the
// names, and Humble announces no hash.
func (p *port) typeMismatch(peer *Peer) string {
	if peer.Type != p.Type {
		return fmt.Sprintf("has type %s, not %s", rosType(peer.Type), rosType(p.Type))
	}
	if peer.UserData == p.UserData {
		return ""
	}
	if hash := userValue(peer.UserData, "typehash"); hash != "" && hash != userValue(p.UserData, "typehash") {
		return fmt.Sprintf("has another definition of %s; source the workspace that it was built in", rosType(p.Type))
	}
	return ""
}

func (p *port) write(payload []byte, related SampleID) (int64, error) {
	if p.writer == nil {
		return 0, ErrClosed
	}
	return p.writer.Write(payload, related)
}

func (p *port) acknowledged() bool { return p.writer == nil || p.writer.Acknowledged() }

func (p *port) deferRepeats(on bool) {
	if r, can := p.reader.(deferringReader); can {
		r.DeferRepeats(on)
	}
}

func (p *port) closed() bool { return p == nil || p.reader == nil && p.writer == nil }

// close does nothing to a nil or closed port.
func (p *port) close() error {
	if p.closed() {
		return nil
	}
	n, reader, writer := p.node, p.reader, p.writer
	p.reader, p.writer, p.matched = nil, nil, nil
	delete(n.ports, p.guid)
	n.order = without(n.order, p)
	n.graph.removePort(p)
	n.announce.portsChanged(p)
	if reader != nil {
		return reader.Close()
	}
	return writer.Close()
}

func without[T comparable](list []T, item T) []T {
	if i := slices.Index(list, item); i >= 0 {
		return slices.Delete(list, i, i+1)
	}
	return list
}
