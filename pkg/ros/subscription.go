package ros

import (
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/btexec/btexec/pkg/rosmsg"
)

// A Handler receives a message and the GUID of its publisher.
type Handler func(payload []byte, from GUID)

// A Subscription reads a topic.
type Subscription struct {
	// Gone, if set, is called when a publisher has left the graph, after its last message. clean is
	// true if the publisher was withdrawn or its process exited in order. It is false if its lease
	// ran out, as when it was killed, frozen or cut off, and if the middleware cannot tell.
	Gone func(publisher GUID, clean bool)

	node    *Node
	name    string
	typ     *rosmsg.Type
	handle  Handler
	follows bool
	onlyNew bool // it follows, but never with a latched reader
	defers  bool // see DeferRepeats
	readers []*port
	feeds   []feed
	refused []GUID // mismatched publishers, some of which DDS matches all the same
}

// Subscribe reads a topic with a fixed QoS.
func (n *Node) Subscribe(name string, t *rosmsg.Type, qos QoS, handle Handler) (*Subscription, error) {
	name, err := n.ResolveTopic(name)
	if err != nil {
		return nil, err
	}
	return n.SubscribeAt(name, t, qos, handle)
}

// SubscribeAt is Subscribe for an absolute name as it is on the graph, which is not remapped.
func (n *Node) SubscribeAt(name string, t *rosmsg.Type, qos QoS, handle Handler) (*Subscription, error) {
	return n.subscribe(&Subscription{name: name, typ: t, handle: handle}, qos)
}

// Follow reads a topic with whatever QoS its publishers have, now or later: reliably from those
// that are reliable, and with the history of those that latch. Each message arrives once.
func (n *Node) Follow(name string, t *rosmsg.Type, depth int, handle Handler) (*Subscription, error) {
	name, err := n.ResolveTopic(name)
	if err != nil {
		return nil, err
	}
	return n.subscribe(&Subscription{name: name, typ: t, handle: handle, follows: true}, QoS{Depth: depth})
}

// FollowNew is Follow without the history: it reads only what is published once it has matched.
// The node's other subscriptions of the topic get each message first, so that whoever acts on it as
// an event finds the state that it reports already known.
func (n *Node) FollowNew(name string, t *rosmsg.Type, depth int, handle Handler) (*Subscription, error) {
	name, err := n.ResolveTopic(name)
	if err != nil {
		return nil, err
	}
	return n.subscribe(&Subscription{name: name, typ: t, handle: handle, follows: true, onlyNew: true}, QoS{Depth: depth})
}

func (n *Node) subscribe(s *Subscription, qos QoS) (*Subscription, error) {
	s.node = n
	if err := s.addReader(qos); err != nil {
		return nil, err
	}
	s.readers[0].subscription = s
	s.readers[0].watch(s.peerChanged)
	return s, nil
}

func (s *Subscription) addReader(qos QoS) error {
	reader, err := s.node.newReader(endpoint(ddsTopic(s.name), s.typ, qos, ""), func(ev *Event) {
		if slices.Contains(s.refused, ev.Remote) {
			return
		}
		f := s.feed(ev.Remote)
		if s.follows && !f.admit(qos, ev.Seq) || f.trails(s.node, ev.Seq) {
			return
		}
		if s.onlyNew {
			s.share(ev)
		}
		s.handle(ev.Payload, ev.Remote)
	})
	if err == nil {
		s.readers = append(s.readers, reader)
		reader.deferRepeats(s.defers)
	}
	return err
}

// DeferRepeats says whether a message with the same bytes as its publisher's last can wait for the
// node's next Spin. If so it need not wake the node, and of several in a row only the last need be
// handled. Any other message arrives at once, as always.
func (s *Subscription) DeferRepeats(on bool) {
	if on == s.defers {
		return
	}
	s.defers = on
	for _, r := range s.readers {
		r.deferRepeats(on)
	}
}

// Waited returns how long ago the message that is being handled arrived, if it was deferred.
func (s *Subscription) Waited() time.Duration { return s.node.event.Waited }

// Name returns the topic's absolute name.
func (s *Subscription) Name() string { return s.name }

// Publishers returns the number of publishers that the subscription is matched with.
func (s *Subscription) Publishers() int {
	count := 0
	for i, r := range s.readers {
		for _, g := range r.matched {
			if !slices.ContainsFunc(s.readers[:i], func(p *port) bool { return slices.Contains(p.matched, g) }) {
				count++
			}
		}
	}
	return count
}

// Hears reports whether the subscription is matched with a publisher of the given participant.
func (s *Subscription) Hears(participant Prefix) bool {
	return slices.ContainsFunc(s.readers, func(r *port) bool { return r.matches(participant) })
}

// Mismatch names a publisher that cannot be heard because of its type or QoS, or returns nil.
func (s *Subscription) Mismatch() error {
	for _, p := range s.readers[0].peers() {
		if err := s.mismatch(p); err != nil {
			return err
		}
	}
	return nil
}

// Close ends the subscription. It does nothing to a nil one.
func (s *Subscription) Close() error {
	if s == nil {
		return nil
	}
	var errs []error
	for _, r := range s.readers {
		errs = append(errs, r.close())
	}
	return errors.Join(errs...)
}

func (s *Subscription) mismatch(p *Peer) error {
	ours := s.readers[0]
	cause := ours.typeMismatch(p)
	switch {
	case !p.Writer:
		return nil
	case cause != "":
	case s.follows || ours.QoS.Hears(p.QoS):
		return nil
	case p.QoS.BestEffort && !ours.QoS.BestEffort:
		cause = "has reliability best_effort, but the subscription's QoS asks for reliable"
	default:
		cause = "has durability volatile, but the subscription's QoS asks for transient_local"
	}
	return fmt.Errorf("%s %s", s.node.graph.describe(p, "publisher", s.name), cause)
}

func (s *Subscription) peerChanged(p *Peer, found bool) {
	if !p.Writer {
		return
	}
	s.feed(p.GUID).live = found
	switch {
	case !found:
		s.refused = without(s.refused, p.GUID)
		if s.Gone != nil {
			s.Gone(p.GUID, p.clean)
		}
	case s.mismatch(p) != nil:
		s.refused = append(s.refused, p.GUID)
		s.node.Warn(s.mismatch(p))
	case s.follows:
		s.node.Warn(s.follow(p))
	}
}
