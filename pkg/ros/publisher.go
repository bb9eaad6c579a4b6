package ros

import (
	"slices"
	"time"

	"github.com/btexec/btexec/internal/runtime/roswire"
	"github.com/btexec/btexec/pkg/rosmsg"
)

// matchWait is how long DDS is given to match a reader that it has found. One that is unmatched
// after that asks for some QoS that the writer lacks, such as a deadline.
const matchWait = 250 * time.Millisecond

// A Publisher writes messages to a topic.
type Publisher struct {
	name string
	typ  *rosmsg.Type
	port *port
	buf  []byte
}

// NewPublisher advertises a topic.
func (n *Node) NewPublisher(name string, t *rosmsg.Type, qos QoS) (*Publisher, error) {
	name, err := n.ResolveTopic(name)
	if err != nil {
		return nil, err
	}
	return n.NewPublisherAt(name, t, qos)
}

// NewPublisherAt is NewPublisher for an absolute name as it is on the graph, which is not remapped.
func (n *Node) NewPublisherAt(name string, t *rosmsg.Type, qos QoS) (*Publisher, error) {
	port, err := n.newWriter(endpoint(ddsTopic(name), t, qos, ""))
	if err != nil {
		return nil, err
	}
	return &Publisher{name: name, typ: t, port: port}, nil
}

// Name returns the topic's absolute name.
func (p *Publisher) Name() string { return p.name }

// Type returns the topic's type.
func (p *Publisher) Type() *rosmsg.Type { return p.typ }

// GUID returns what subscribers see as the sender.
func (p *Publisher) GUID() GUID { return p.port.guid }

// Write publishes an encoded message, and keeps no reference to it.
func (p *Publisher) Write(payload []byte) error {
	_, err := p.port.write(payload, SampleID{})
	return err
}

// Publish encodes and publishes a script.Value or a struct that rosmsg can marshal.
func (p *Publisher) Publish(message any) error {
	buf, err := roswire.Encode(p.buf, p.typ, message)
	if err != nil {
		return err
	}
	p.buf = buf
	return p.Write(buf)
}

// Subscribers returns the number of matched readers.
func (p *Publisher) Subscribers() int { return len(p.port.matched) }

// Connected reports whether every subscriber on the graph that can hear the publisher will get a
// message that is written now. It is false for a moment after either of them is created, and may
// stay so while a dead or frozen subscriber is on the graph. Nothing wakes the node when it changes.
func (p *Publisher) Connected() bool {
	port := p.port
	if port.closed() {
		return false
	}
	now := port.node.Now()
	for _, peer := range port.peers() {
		hears := !peer.Writer && peer.Type == port.Type && peer.QoS.Hears(port.QoS)
		if hears && now < max(peer.FoundAt, port.openedAt).Add(matchWait) && !slices.Contains(port.matched, peer.GUID) {
			return false
		}
	}
	return port.writer.Connected()
}

// Acknowledged reports whether every matched reliable reader has every message.
func (p *Publisher) Acknowledged() bool { return p.port.acknowledged() }

// Close withdraws the publisher. It does nothing to a nil one.
func (p *Publisher) Close() error {
	if p == nil {
		return nil
	}
	return p.port.close()
}
