package rmw

import (
	"crypto/sha256"
	"encoding/binary"
	"strings"
	"time"

	"github.com/btexec/btexec/internal/runtime/roswire"
	"github.com/btexec/btexec/pkg/ros"
)

// A gid is an RMW's name for a publisher or subscription. Only the RMW knows what its bytes mean.
type gid [16]byte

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
type speaker struct {
	guid     ros.GUID
	endpoint ros.Endpoint
	waitEnd  ros.Monotonic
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
	g.guids[id] = guid
	g.speakers[id] = &speaker{guid, ros.Endpoint{Topic: to.Topic, Type: to.Type}, now.Add(listingWait)}
	return guid
}

// placeSpeakers adds to wanted the speakers that have left without ever being on the graph, so that
// their departure can be reported, and returns them.
func (g *graph) placeSpeakers(wanted map[ros.GUID]peer, now ros.Monotonic) (unseen []ros.GUID) {
	for id, s := range g.speakers {
		if _, listed := wanted[s.guid]; listed {
			delete(g.speakers, id)
		} else if now >= s.waitEnd {
			delete(g.speakers, id)
			wanted[s.guid] = peer{Endpoint: s.endpoint, writer: true}
			unseen = append(unseen, s.guid)
		}
	}
	return unseen
}
