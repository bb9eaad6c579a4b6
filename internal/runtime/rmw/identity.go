package rmw

import (
	"crypto/sha256"
	"encoding/binary"
	"slices"
	"strings"
	"time"

	"github.com/btexec/btexec/internal/runtime/roswire"
	"github.com/btexec/btexec/pkg/ros"
)

// A gid is an RMW's name for a publisher or subscription. Only the RMW knows what its bytes mean.
type gid [16]byte

// isHandle reports whether a message's gid is a number that the graph does not use. Those of
// rmw_cyclonedds_cpp are.
func (g gid) isHandle() bool { return binary.LittleEndian.Uint64(g[8:]) == 0 }

// prefixOf makes up the prefix of a process from anything that identifies it.
func prefixOf(key string) (p ros.Prefix) {
	sum := sha256.Sum256([]byte(key))
	binary.BigEndian.PutUint16(p[:], uint16(ros.AnyRMW))
	copy(p[2:], sum[:])
	return p
}

// guidOf makes up the GUID of one of a process's endpoints.
func guidOf(process ros.Prefix, key string) (g ros.GUID) {
	sum := sha256.Sum256([]byte(key))
	copy(g[copy(g[:], process[:]):], sum[:])
	return g
}

// identify returns the GUID of an endpoint that is seen for the first time. node may be "".
func (g *graph) identify(topic string, id gid, node string) ros.GUID {
	process := string(id[:])
	switch {
	case strings.HasSuffix(topic, roswire.StatusSuffix):
		// Each status publisher stands for one action server, even where a node makes its server anew.
	case g.overDDS:
		process = string(id[:len(ros.Prefix{})])
	case node != "":
		process = node
	}
	return guidOf(prefixOf(process), string(id[:]))
}

// listingWait is how long after its first message a publisher may take to show on the graph.
const listingWait = time.Second

// A speaker is the sender of messages whose gid is not on the graph.
//
// If the gid is a handle, it never will be. The speaker is then one of the topic's publishers, and
// counts as gone as soon as any that it could be has left. If it speaks after that, it is back.
type speaker struct {
	guid       ros.GUID
	topic      string
	typ        string
	waitEnd    ros.Monotonic
	candidates []listing
}

// knows reports whether a gid has a GUID.
func (g *graph) knows(id gid) bool {
	_, ok := g.guids[id]
	return ok
}

// sender returns the GUID of whoever sent a message to one of our subscriptions.
func (g *graph) sender(to *local, id gid, now ros.Monotonic) ros.GUID {
	if guid, ok := g.guids[id]; ok {
		return guid
	}
	guid := g.identify(to.Topic, id, "")
	if action, ok := strings.CutSuffix(to.name, roswire.StatusSuffix); ok && id.isHandle() {
		if servers := g.servers[action]; len(servers) > 0 {
			guid = guidOf(servers[len(servers)-1], string(id[:]))
		}
	}
	g.guids[id] = guid
	g.speakers[id] = &speaker{guid: guid, topic: to.name, typ: to.Type, waitEnd: now.Add(listingWait)}
	return guid
}

// placeSpeakers adds the speakers that are still there to wanted, and returns those that have left
// without ever being on the graph.
func (g *graph) placeSpeakers(wanted map[ros.GUID]peer, now ros.Monotonic) (unseen []ros.GUID) {
	for id, s := range g.speakers {
		if _, listed := wanted[s.guid]; listed {
			delete(g.speakers, id)
			continue
		}
		if id.isHandle() && now < s.waitEnd {
			g.addCandidates(s)
		}
		gone := slices.ContainsFunc(s.candidates, func(c listing) bool { return !g.lists(s.topic, c.gid) })
		switch {
		case gone || len(s.candidates) == 0 && now >= s.waitEnd:
			delete(g.speakers, id)
			if _, reported := g.peers[s.guid]; !reported {
				wanted[s.guid] = s.asPeer()
				unseen = append(unseen, s.guid)
			}
		case len(s.candidates) > 0:
			wanted[s.guid] = s.asPeer()
		}
	}
	return unseen
}

// addCandidates adds the publishers that are not known to be another speaker.
func (g *graph) addCandidates(s *speaker) {
	for _, l := range g.listings[s.topic] {
		same := func(c listing) bool { return c.gid == l.gid }
		taken := false
		for _, other := range g.speakers {
			taken = taken || len(other.candidates) == 1 && same(other.candidates[0])
		}
		if l.writer && l.typ == s.typ && !taken && !slices.ContainsFunc(s.candidates, same) {
			s.candidates = append(s.candidates, l)
		}
	}
}

// asPeer describes a speaker by what holds for every publisher that it could be.
func (s *speaker) asPeer() peer {
	p := peer{Endpoint: ros.Endpoint{Topic: topicPrefix + s.topic, Type: s.typ}, writer: true}
	for i, c := range s.candidates {
		if i == 0 {
			p = c.asPeer(p.Topic)
		}
		p.QoS.BestEffort = p.QoS.BestEffort || c.qos.BestEffort
		p.QoS.Latched = p.QoS.Latched && c.qos.Latched
		if c.node != p.node {
			p.node = ""
		}
	}
	return p
}

func (g *graph) lists(topic string, id gid) bool {
	return slices.ContainsFunc(g.listings[topic], func(l listing) bool { return l.gid == id })
}
