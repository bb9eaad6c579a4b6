package btros

import (
	"cmp"

	"github.com/btexec/btexec/internal/runtime/leaf"
	"github.com/btexec/btexec/pkg/bt"
	"github.com/btexec/btexec/pkg/ros"
	"github.com/btexec/btexec/pkg/rosmsg"
)

// A Publisher lets a node of your own publish.
type Publisher[M any] struct {
	Topic string
	Type  string
	QoS   ros.QoS // by default reliable and volatile
}

// Advertise returns a function for the node's Tick or Halt to publish with. The message leaves when
// the tick or the halt is over.
func (p Publisher[M]) Advertise(b *bt.Builder) (publish func(M), err error) {
	t, err := rosmsg.Default().Message(p.Type)
	if err != nil {
		return nil, err
	}
	if err := cmp.Or(ros.CheckName(p.Topic), fits[M](t)); err != nil {
		return nil, err
	}
	out := leaf.NewPublisher(b, t, cmp.Or(p.QoS, ros.DefaultQoS))
	b.Attach(opener{out, p.Topic})
	lastSize := 0
	return func(message M) {
		payload := encode(out.Node(), t, message, lastSize)
		lastSize = len(payload)
		out.Publish(p.Topic, payload)
	}, nil
}

// An opener advertises a topic before the run, so that the first message reaches its subscribers.
type opener struct {
	out   *leaf.Publisher
	topic string
}

// Prepare implements leaf.Preparer.
func (o opener) Prepare() leaf.Need { return o.out.Open(o.topic) }
