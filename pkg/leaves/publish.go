package leaves

import (
	"fmt"
	"time"

	"github.com/btexec/btexec/pkg/bt"
	"github.com/btexec/btexec/pkg/ros"
)

// A publisher is a leaf that publishes a message after the tick.
type publisher struct {
	*use
	pending []outgoing // one for each time that this tick has reached the leaf
}

type outgoing struct {
	topic   string
	payload []byte
}

func (p *publisher) Tick(*bt.Node) bt.Status {
	p.live()
	p.refresh()
	topic, err := p.resolveName()
	p.must(err)
	payload, err := p.encode(nil)
	p.must(err)
	p.pending = append(p.pending, outgoing{topic, payload})
	p.binding.outbox = append(p.binding.outbox, p)
	p.must(p.write(p.outputs))
	return p.conclude(true)
}

func (p *publisher) dispatch() {
	next := p.pending[0]
	p.pending = append(p.pending[:0], p.pending[1:]...)
	writer, err := p.advertise(next.topic)
	if err == nil {
		err = writer.Write(next.payload)
	}
	if err != nil {
		p.binding.node.Log().Warn(p.node.Name() + ": " + err.Error())
	}
}

func (p *publisher) advertise(topic string) (*ros.Publisher, error) {
	b, key := p.binding, feedKey{name: topic, typ: p.sent, qos: ros.DefaultQoS}
	if p.qos != nil {
		key.qos = *p.qos
	}
	return open(b, b.publishers, key, func() (*ros.Publisher, error) { return b.node.NewPublisher(topic, p.sent, key.qos) })
}

func (p *publisher) prepare() (need, error) {
	p.refresh()
	topic, err := p.resolveName()
	if err != nil {
		return ready, nil // the tree may set the port
	}
	writer, err := p.advertise(topic)
	if err == nil && writer.Subscribers() == 0 && time.Duration(p.binding.node.Now())-p.binding.boundAt < discoveryWait {
		err = fmt.Errorf("no subscriber of %s yet", writer.Name())
	}
	if err != nil {
		return needsServer, err
	}
	return ready, nil
}

func (p *publisher) explain() string { return "succeeded" }
