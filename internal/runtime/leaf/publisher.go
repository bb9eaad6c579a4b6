package leaf

import (
	"fmt"
	"time"

	"github.com/btexec/btexec/pkg/bt"
	"github.com/btexec/btexec/pkg/ros"
	"github.com/btexec/btexec/pkg/rosmsg"
)

const (
	// subscriberWait is how long a new publisher waits for its subscribers. None need come, so the
	// wait is short.
	subscriberWait = time.Second
	// connectPoll is how often a publisher that holds messages is looked at.
	connectPoll = 2 * time.Millisecond
)

// A Publisher lets a leaf publish messages.
type Publisher struct {
	Link
	typ *rosmsg.Type
	qos ros.QoS
}

// NewPublisher lets the node that is being built publish.
func NewPublisher(b *bt.Builder, typ *rosmsg.Type, qos ros.QoS) *Publisher {
	p := &Publisher{Link: NewLink(b), typ: typ, qos: qos}
	b.Attach(p)
	return p
}

// Publish takes note of an encoded message, which leaves when the tick or the halt is over.
func (p *Publisher) Publish(topic string, payload []byte) {
	p.RequireROS()
	p.runtime.outbox = append(p.runtime.outbox, outgoing{p, topic, payload})
}

// Open advertises a topic before the run, and says whether a first message might reach nobody.
func (p *Publisher) Open(topic string) Need { return p.runtime.openOutlet(topic, p.typ, p.qos) }

func (r *Runtime) openOutlet(topic string, typ *rosmsg.Type, qos ros.QoS) Need {
	o, err := r.outlet(topic, typ, qos)
	switch {
	case err != nil:
		return Need{What: err.Error(), Optional: true}
	case r.node.Now() < r.installedAt.Add(subscriberWait) && (o.Subscribers() == 0 || !o.Connected()):
		return Need{What: fmt.Sprintf("no subscriber of %s yet", o.Name()), Optional: true}
	}
	return Need{}
}

type outgoing struct {
	from    *Publisher
	topic   string
	payload []byte
}

// An outlet is an advertised topic. A subscriber drops what is written before it has matched a new
// publisher, so until then the outlet holds its messages.
type outlet struct {
	*ros.Publisher
	holdEnd ros.Monotonic // 0 once it has stopped holding
	held    [][]byte
}

func (r *Runtime) publishOutbox() {
	for _, message := range r.outbox {
		p := message.from
		o, err := r.outlet(message.topic, p.typ, p.qos)
		if err != nil {
			r.node.Log().Warn(p.node.Name() + ": " + err.Error())
			continue
		}
		r.write(o, message.payload)
	}
	clear(r.outbox)
	r.outbox = r.outbox[:0]
}

// write sends a message, or holds it until the outlet's subscribers have matched.
func (r *Runtime) write(o *outlet, payload []byte) {
	o.held = append(o.held, payload)
	if !r.flush(o) && len(o.held) == 1 {
		r.endpoints.holding = append(r.endpoints.holding, o)
	}
}

// flush writes an outlet's messages if it may, and reports whether it did.
func (r *Runtime) flush(o *outlet) bool {
	if o.holdEnd != 0 && r.node.Now() < o.holdEnd && !o.Connected() {
		return false
	}
	for _, payload := range o.held {
		if err := o.Write(payload); err != nil {
			r.node.Log().Warn(o.Name() + ": " + err.Error())
		}
	}
	clear(o.held)
	o.holdEnd, o.held = 0, o.held[:0]
	return true
}

// Delivered reports whether every subscriber has every published message. It is for a process that
// is about to exit, and sends what can be sent by now.
func (r *Runtime) Delivered() bool {
	delivered := true
	for _, entry := range r.endpoints.outlets.entries {
		o := entry.endpoint
		delivered = (len(o.held) == 0 || r.flush(o)) && o.Acknowledged() && delivered
	}
	return delivered
}
