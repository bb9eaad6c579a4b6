package ros

import (
	"slices"
	"time"
)

// No one reader suits every publisher: a reliable one is deaf to best-effort writers, and only a
// transient-local one gets history. So Follow keeps a reader for each kind of publisher, and a
// writer may reach several of them.

// maxIdleFeeds bounds the publishers remembered after they left, for their last messages.
const maxIdleFeeds = 16

// A feed is one publisher of a subscription's topic.
type feed struct {
	guid    GUID
	qos     QoS
	known   bool  // qos is set
	live    bool  // it is in the graph
	settled bool  // its own kind of reader has begun to deliver
	newest  int64 // the last sample delivered before that

	last       int64     // the sample that was handled last
	aheadUntil Monotonic // until when the subscription's own readers may trail that sample; see share
}

func (s *Subscription) follow(p *Peer) error {
	f := s.feed(p.GUID)
	f.qos, f.known = p.QoS, true
	f.qos.Latched = f.qos.Latched && !s.onlyNew
	if slices.ContainsFunc(s.readers, func(r *port) bool { return sameKind(r.QoS, f.qos) }) {
		return nil
	}
	return s.addReader(QoS{BestEffort: f.qos.BestEffort, Latched: f.qos.Latched, Depth: s.readers[0].QoS.Depth})
}

func sameKind(a, b QoS) bool { return a.BestEffort == b.BestEffort && a.Latched == b.Latched }

func (s *Subscription) feed(guid GUID) *feed {
	idle, oldestIdle := 0, 0
	for i := len(s.feeds) - 1; i >= 0; i-- {
		if f := &s.feeds[i]; f.guid == guid {
			return f
		} else if !f.live {
			idle, oldestIdle = idle+1, i
		}
	}
	if idle >= maxIdleFeeds {
		s.feeds = slices.Delete(s.feeds, oldestIdle, oldestIdle+1)
	}
	s.feeds = append(s.feeds, feed{guid: guid})
	return &s.feeds[len(s.feeds)-1]
}

// admit reports whether a sample that arrived at a reader is new. Any reader will do until the
// publisher's own kind delivers, since a short-lived publisher may be gone before that one matches.
func (f *feed) admit(reader QoS, seq int64) bool {
	if f.known && sameKind(reader, f.qos) {
		f.settled = true
	} else if f.settled {
		return false
	}
	if f.newest != 0 && seq <= f.newest {
		return false
	}
	f.newest = seq
	if f.settled {
		f.newest = 0 // one reader keeps its own order, even if the publisher's clock is set back
	}
	return true
}

// trailLimit bounds the time for which a subscription's own samples are taken for copies of a
// shared one. Without it, a publisher whose clock is set back just then would go unheard.
const trailLimit = time.Second

// share hands a sample of a FollowNew subscription to the node's other subscriptions of the topic
// that have yet to get it from their own readers.
func (s *Subscription) share(ev *Event) {
	topic := s.node.graph.topic(s.readers[0].Topic)
	for i := 0; i < len(topic.ports); i++ { // a handler may close its subscription
		other := topic.ports[i].subscription
		if other == nil || other.onlyNew || other.typ != s.typ || slices.Contains(other.refused, ev.Remote) {
			continue
		}
		if f := other.feed(ev.Remote); ev.Seq > f.last {
			f.last, f.aheadUntil = ev.Seq, s.node.Now().Add(trailLimit)
			other.handle(ev.Payload, ev.Remote)
		}
	}
}

// trails reports whether a sample from the subscription's own readers is no newer than a shared one.
func (f *feed) trails(n *Node, seq int64) bool {
	if f.aheadUntil != 0 && seq <= f.last && n.Now() < f.aheadUntil {
		return true
	}
	f.last, f.aheadUntil = seq, 0
	return false
}
