package rmw

import (
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/btexec/btexec/internal/runtime/roswire"
	"github.com/btexec/btexec/pkg/ros"
)

// topicPrefix turns a ROS topic's name into that of a ros.Endpoint.
const topicPrefix = "rt"

// A listing is a publisher or subscription as rcl's graph describes it.
type listing struct {
	gid    gid
	node   string // "" while unknown
	typ    string // as in a ros.Endpoint
	hash   string // of the type's definition; "" on Humble
	qos    ros.QoS
	writer bool

	listedUntil ros.Monotonic // of a publisher that has left; otherwise 0
}

// asPeer describes l as an endpoint on a DDS topic.
func (l listing) asPeer(topic string) peer {
	p := peer{ros.Endpoint{Topic: topic, Type: l.typ, QoS: l.qos}, l.node, l.writer}
	if l.hash != "" {
		p.UserData = "typehash=" + l.hash + ";"
	}
	return p
}

// A local is one of our own readers or writers. A client or service has one of each.
type local struct {
	ros.Endpoint
	guid   ros.GUID
	name   string // of the ROS topic or service
	role   role
	writer bool
	gid    gid // of a publisher

	available  bool       // of a client: rcl says that there is a server
	server     ros.Prefix // whom replies and feedback are taken to come from
	listedEnds []listing  // of a client: its servers' endpoints, where the RMW lists them
}

type role uint8

const (
	topicRole role = iota
	clientRole
	serviceRole
)

// action returns the name of the action that l is a part of, or "".
func (l *local) action() string {
	if i := strings.LastIndex(l.name, "/_action/"); i >= 0 {
		return l.name[:i]
	}
	return ""
}

// talksToServers reports whether l's peers are made up, one for each server. A reply does not name
// its sender, and feedback must seem to come from the same process as replies.
func (l *local) talksToServers() bool {
	return l.role == clientRole || l.role == topicRole && !l.writer && strings.HasSuffix(l.name, roswire.FeedbackSuffix)
}

// serverEnd returns the GUID of a server's endpoint that l talks to.
func (l *local) serverEnd(server ros.Prefix) ros.GUID { return guidOf(server, l.Topic) }

// A peer is an endpoint as it is reported to package ros.
type peer struct {
	ros.Endpoint
	node   string
	writer bool
}

type match struct{ local, remote ros.GUID }

// A graph turns rcl's listings into the events that DDS would give. Each update works out every peer
// and match anew, and reports the difference.
type graph struct {
	node    string     // our own full name
	overDDS bool       // a gid is a DDS GUID, whose first bytes name the process
	vendor  ros.Vendor // of the RMW

	locals   []*local
	listings map[string][]listing    // by topic, without our own publishers
	guids    map[gid]ros.GUID        // of all that is listed, speaks, or is a publisher of ours
	speakers map[gid]*speaker        // see identity.go
	servers  map[string][]ros.Prefix // of each action, the newest last

	peers   map[ros.GUID]peer // as last reported
	matches map[match]bool
}

// vendorOf returns the library under an RMW, or ros.AnyRMW if it is neither of the two that we know.
func vendorOf(rmw string) ros.Vendor {
	switch {
	case strings.Contains(rmw, "fastrtps"):
		return ros.FastDDS
	case strings.Contains(rmw, "cyclonedds"):
		return ros.CycloneDDS
	}
	return ros.AnyRMW
}

func newGraph(node, rmw string) *graph {
	return &graph{
		node: node, overDDS: strings.Contains(rmw, "dds") || strings.Contains(rmw, "rtps"), vendor: vendorOf(rmw),
		listings: map[string][]listing{}, guids: map[gid]ros.GUID{}, speakers: map[gid]*speaker{}, servers: map[string][]ros.Prefix{},
	}
}

func (g *graph) add(l *local) {
	g.locals = append(g.locals, l)
	if l.role == topicRole && l.writer {
		g.guids[l.gid] = l.guid
	}
}

func (g *graph) remove(l *local) {
	g.locals = slices.DeleteFunc(g.locals, func(other *local) bool { return other == l })
}

// list takes in what rcl's graph has on one topic.
func (g *graph) list(topic string, listings []listing) {
	var servers []ros.Prefix
	for _, l := range g.locals {
		if l.role != topicRole || !l.writer || l.name != topic {
			continue
		}
		servers = append(servers, l.guid.Prefix())
		isOurs := func(c listing) bool { return c.gid == l.gid }
		if i := slices.IndexFunc(listings, isOurs); i >= 0 {
			listings = slices.Delete(listings, i, i+1)
		}
	}
	for _, l := range listings {
		if !g.knows(l.gid) {
			g.guids[l.gid] = g.identify(topic, l.gid, l.node)
		}
		if l.writer {
			servers = append(servers, g.guids[l.gid].Prefix())
		}
	}
	g.listings[topic] = listings
	if action, ok := strings.CutSuffix(topic, roswire.StatusSuffix); ok {
		g.servers[action] = keepOrder(g.servers[action], servers)
	}
}

// departureWait is how long a publisher's last message may trail the news that it has left. Zenoh
// sends the two by different ways.
const departureWait = 50 * time.Millisecond

// withLeavers adds to a topic's new listings the publishers that left less than departureWait ago.
func (g *graph) withLeavers(topic string, listings []listing, now ros.Monotonic) []listing {
	if g.overDDS {
		return listings
	}
	for _, old := range g.listings[topic] {
		if !old.writer || slices.ContainsFunc(listings, func(l listing) bool { return l.gid == old.gid }) {
			continue
		}
		if old.listedUntil == 0 {
			old.listedUntil = now.Add(departureWait)
		}
		if now < old.listedUntil {
			listings = append(listings, old)
		}
	}
	return listings
}

// keepOrder returns the items of now, with those that are not in before at the end.
func keepOrder(before, now []ros.Prefix) []ros.Prefix {
	kept := slices.DeleteFunc(before, func(p ros.Prefix) bool { return !slices.Contains(now, p) })
	for _, p := range now {
		if !slices.Contains(kept, p) {
			kept = append(kept, p)
		}
	}
	return kept
}

// keepOnly forgets the topics that are not among the given ones.
func (g *graph) keepOnly(topics map[string]bool) {
	maps.DeleteFunc(g.listings, func(topic string, _ []listing) bool { return !topics[topic] })
	maps.DeleteFunc(g.servers, func(action string, _ []ros.Prefix) bool { return !topics[action+roswire.StatusSuffix] })
}

// update returns what has changed: the events that go before the messages just taken, and after them.
func (g *graph) update(now ros.Monotonic) (arrivals, departures []ros.Event) {
	peers := g.listedPeers()
	unseen := g.placeSpeakers(peers, now)
	matches := g.matchTopics(peers)
	g.matchServers(peers, matches)
	g.addListedEnds(peers)

	for guid, p := range peers {
		if old, known := g.peers[guid]; !known || old.node != p.node {
			arrivals = append(arrivals, p.found(guid))
		}
	}
	for _, guid := range unseen {
		departures = append(departures, ros.Event{Kind: ros.Lost, Remote: guid})
		delete(peers, guid)
		maps.DeleteFunc(matches, func(m match, _ bool) bool { return m.remote == guid })
	}
	for m := range matches {
		if !g.matches[m] {
			arrivals = append(arrivals, ros.Event{Kind: ros.Matched, Local: m.local, Remote: m.remote})
		}
	}
	for m := range g.matches {
		if !matches[m] {
			departures = append(departures, ros.Event{Kind: ros.Unmatched, Local: m.local, Remote: m.remote})
		}
	}
	for guid := range g.peers {
		if _, stays := peers[guid]; !stays {
			departures = append(departures, ros.Event{Kind: ros.Lost, Remote: guid})
		}
	}
	g.peers, g.matches = peers, matches
	maps.DeleteFunc(g.guids, func(id gid, guid ros.GUID) bool {
		_, present := peers[guid]
		return !present && g.speakers[id] == nil
	})
	return g.oldestServerFirst(arrivals), departures
}

// oldestServerFirst orders arrivals so that the node takes the same server for the newest as we do.
func (g *graph) oldestServerFirst(arrivals []ros.Event) []ros.Event {
	age := map[ros.Prefix]int{}
	for _, servers := range g.servers {
		for i, server := range servers {
			age[server] = i
		}
	}
	slices.SortStableFunc(arrivals, func(a, b ros.Event) int { return age[a.Remote.Prefix()] - age[b.Remote.Prefix()] })
	return arrivals
}

func (p peer) found(guid ros.GUID) ros.Event {
	ev := ros.Event{Kind: ros.ReaderFound, Remote: guid, Endpoint: p.Endpoint, Node: p.node}
	if p.writer {
		ev.Kind = ros.WriterFound
	}
	return ev
}

// listedPeers returns the endpoints of topics that rcl lists, and our own publishers.
func (g *graph) listedPeers() map[ros.GUID]peer {
	peers := map[ros.GUID]peer{}
	for topic, listings := range g.listings {
		for _, l := range listings {
			if !l.writer || !strings.HasSuffix(topic, roswire.FeedbackSuffix) {
				peers[g.guids[l.gid]] = l.asPeer(topicPrefix + topic)
			}
		}
	}
	for _, l := range g.locals {
		if l.role == topicRole && l.writer {
			peers[l.guid] = peer{l.Endpoint, g.node, true}
		}
	}
	return peers
}

// matchTopics pairs our publishers and subscriptions with the peers that suit them.
func (g *graph) matchTopics(peers map[ros.GUID]peer) map[match]bool {
	byTopic := map[string][]*local{}
	for _, l := range g.locals {
		if l.role == topicRole && !l.talksToServers() {
			byTopic[l.Topic] = append(byTopic[l.Topic], l)
		}
	}
	matches := map[match]bool{}
	for guid, p := range peers {
		for _, l := range byTopic[p.Topic] {
			hears := l.writer && !p.writer && p.QoS.Hears(l.QoS) || p.writer && !l.writer && l.QoS.Hears(p.QoS)
			if hears && p.Type == l.Type {
				matches[match{l.guid, guid}] = true
			}
		}
	}
	return matches
}

// matchServers makes up the servers' ends of our clients. An action has one server for each
// publisher of its status, and any other service at most one.
func (g *graph) matchServers(peers map[ros.GUID]peer, matches map[match]bool) {
	for _, l := range g.locals {
		if !l.talksToServers() {
			continue
		}
		servers, isAction := g.servers[l.action()], l.action() != ""
		available := l.available && g.understood(l)
		if !isAction {
			servers = []ros.Prefix{prefixOf(l.name)}
		} else if l.role == topicRole {
			available = slices.ContainsFunc(g.listings[l.name], func(c listing) bool { return c.writer && c.typ == l.Type })
		}
		for _, server := range servers {
			// rcl calls a service unavailable while a second server is half discovered. The first
			// must not seem to have died then.
			m := match{l.guid, l.serverEnd(server)}
			if available || isAction && g.matches[m] {
				matches[m], l.server = true, server
				peers[m.remote] = peer{Endpoint: ros.Endpoint{Topic: l.Topic, Type: l.Type, QoS: l.QoS}, writer: !l.writer}
			}
		}
	}
}
