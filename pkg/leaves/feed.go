package leaves

import (
	"slices"
	"time"

	"github.com/btexec/btexec/pkg/ros"
	"github.com/btexec/btexec/pkg/rosmsg"
)

const (
	// followDepth is deep enough for a pulse to outlast a busy moment of the loop on a fast topic.
	followDepth = 32
	// historyWait is how long a latched publisher gets to replay its messages, which come oldest first.
	historyWait = 50 * time.Millisecond
)

// A feed is one subscription, shared by the conditions that read its topic alike.
type feed struct {
	*ros.Subscription
	binding    *Binding
	conditions []*Condition
	departed   []ros.GUID // the latest publishers to leave, whose last messages may still come

	heard    []ros.GUID    // the publishers that have spoken before the tree's first tick
	replayed time.Duration // when the last latched one of them has had historyWait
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
			f.Gone = func(publisher ros.GUID, _ bool) { f.depart(publisher) }
		}
		return f, err
	})
}

func (f *feed) receive(payload []byte, from ros.GUID) {
	f.binding.now = time.Duration(f.binding.node.Elapsed())
	if !f.binding.begun && !slices.Contains(f.heard, from) {
		f.heard = append(f.heard, from)
		if p := f.binding.node.Graph().Peer(from); p == nil || p.QoS.Latched {
			f.replayed = time.Duration(f.binding.node.Now()) + historyWait
		}
	}
	for _, c := range f.conditions {
		c.receive(payload, from)
	}
}

func (f *feed) depart(publisher ros.GUID) {
	f.departed = append(f.departed[max(0, len(f.departed)-maxSenders):], publisher)
	f.heard = slices.DeleteFunc(f.heard, func(g ros.GUID) bool { return g == publisher })
	for _, c := range f.conditions {
		for i := range c.senders {
			c.senders[i].left = c.senders[i].left || c.senders[i].guid == publisher
		}
		c.dropSuperseded()
		c.observe()
	}
}

// catchingUp reports whether a new subscription may still lack what its publishers have to say. An
// answer from a default, from some of them or from a latched history could let a goal past an e-stop.
func (f *feed) catchingUp() bool {
	node := f.binding.node
	if time.Duration(node.Now()) < f.replayed {
		return true
	}
	return time.Duration(node.Now())-f.binding.boundAt < discoveryWait && slices.ContainsFunc(node.Graph().Publishers(f.Name()), func(p *ros.Peer) bool {
		return !slices.Contains(f.heard, p.GUID) && p.GUID.Prefix() != node.Transport().Participant().Prefix()
	})
}
