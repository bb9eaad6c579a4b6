package ros

import "slices"

// No one reader suits every publisher: a reliable one is deaf to best-effort writers, and only a
// transient-local one gets history. So Follow keeps a reader for each kind of publisher, and a
// writer may reach several of them.

// maxIdleFeeds bounds the publishers remembered after they left, for their last messages.
const maxIdleFeeds = 16

// A feed is one publisher of a followed topic.
type feed struct {
	guid    GUID
	qos     QoS
	known   bool  // qos is set
	live    bool  // it is in the graph
	settled bool  // its own kind of reader has begun to deliver
	newest  int64 // the last sample delivered before that
}

func (s *Subscription) follow(p *Peer) error {
	f := s.feed(p.GUID)
	f.qos, f.known, f.live = p.QoS, true, true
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
