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
	binding    *Binding
	conditions []*Condition
	departed   []ros.GUID // the latest publishers to leave, whose last messages may still come
}

type feedKey struct {
	name string
	typ  *rosmsg.Type
	qos  ros.QoS // zero to follow the publishers

	// A condition whose topic comes from a port has a feed of its own: joining another later would
	// miss what was latched.
	owner *Condition
}

// subscribe opens the condition's topic, if its name is known and it is not open.
func (c *Condition) subscribe() {
	if c.feed != nil {
		return
	}
	b := c.binding
	if old := b.feeds[c.key]; old != nil {
		delete(b.feeds, c.key)
		b.close(old)
		c.key = feedKey{}
	}
	name, err := c.resolveName()
	if err != nil || name == c.key.name { // the latter failed before
		return
	}
	c.key = feedKey{name: name, typ: c.sent}
	if c.qos != nil {
		c.key.qos = *c.qos
	}
	if _, fixed := c.name.(constant); !fixed {
		c.key.owner = c
	}
	if c.feed, err = b.feed(c.key); err != nil {
		b.node.Log().Warn(c.node.Name() + ": " + err.Error())
		return
	}
	c.feed.conditions = append(c.feed.conditions, c)
}

func (b *Binding) feed(key feedKey) (*feed, error) {
	return open(b, b.feeds, key, func() (_ *feed, err error) {
		f := &feed{binding: b}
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
	f.binding.now = f.binding.node.Elapsed()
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
	return slices.Contains(f.departed, publisher) && f.binding.node.Graph().Peer(publisher) == nil
}
