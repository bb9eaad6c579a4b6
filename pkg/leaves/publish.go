package leaves

import (
	"github.com/btexec/btexec/internal/runtime/leaf"
	"github.com/btexec/btexec/pkg/bt"
	"github.com/btexec/btexec/pkg/ros"
)

// A publisher is a leaf that publishes a message after the tick.
type publisher struct {
	*use
	out *leaf.Publisher
}

func newPublisher(b *bt.Builder, u *use) *publisher {
	return &publisher{use: u, out: leaf.NewPublisher(b, u.sent, u.publisherQoS())}
}

func (d *declaration) publisherQoS() ros.QoS {
	if d.qos != nil {
		return *d.qos
	}
	return ros.DefaultQoS
}

// Tick implements bt.Behavior.
func (p *publisher) Tick(*bt.Node) bt.Status {
	p.out.RequireROS()
	p.refresh()
	p.out.Publish(p.compose())
	p.must(p.write(p.outputs))
	return p.conclude(true)
}

// Prepare implements leaf.Preparer.
func (p *publisher) Prepare() leaf.Need { return p.open(p.out.Open) }

// Explain implements leaf.Explainer.
func (p *publisher) Explain() string { return "succeeded" }
