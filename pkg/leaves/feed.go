package leaves

import (
	"slices"

	"github.com/btexec/btexec/pkg/ros"
	"github.com/btexec/btexec/pkg/rosmsg"
)

// followDepth is deep enough for a pulse to outlast a busy moment of the loop on a fast topic.
const followDepth = 32

// A feed is one subscription, shared by the conditions that read its topic alike.
type feed struct {
	*ros.Subscription
	graph      *ros.Graph
	conditions []*Condition
	departed   []ros.GUID // the latest publishers to leave, whose last messages may still come
}

type feedKey struct {
	name string
	typ  *rosmsg.Type
	qos  ros.QoS // zero to follow the publishers
}

func (b *Binding) feed(key feedKey) (*feed, error) {
	return open(b, b.feeds, key, func() (_ *feed, err error) {
		f := &feed{graph: b.node.Graph()}
		if key.qos == (ros.QoS{}) {
			f.Subscription, err = b.node.Follow(key.name, key.typ, followDepth, f.receive)
		} else {
			f.Subscription, err = b.node.Subscribe(key.name, key.typ, key.qos, f.receive)
		}
		if err == nil {
			f.Gone = f.depart
		}
		return f, err
	})
}

func (f *feed) receive(payload []byte, from ros.GUID) {
	for _, c := range f.conditions {
		c.receive(payload, from)
	}
}

func (f *feed) depart(publisher ros.GUID) {
	f.departed = append(f.departed[max(0, len(f.departed)-maxSenders):], publisher)
	for _, c := range f.conditions {
		c.dropSuperseded()
		c.observe()
	}
}

func (f *feed) gone(publisher ros.GUID) bool {
	return slices.Contains(f.departed, publisher) && f.graph.Peer(publisher) == nil
}
