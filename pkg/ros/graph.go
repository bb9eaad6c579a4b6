package ros

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
)

// A Peer is a reader or writer on the network, the node's own included.
type Peer struct {
	Endpoint
	GUID    GUID
	Writer  bool
	FoundAt Monotonic // when discovery told of it

	node  string // the full name of its node, once that has said
	clean bool   // it has left, and did so in order
}

// A Graph is what discovery has told a node.
type Graph struct {
	peers   map[GUID]*Peer
	topics  map[string]*topic
	writers map[string][]*Peer // by ROS type
	rosters map[Prefix]roster
	leaving *Peer // while the ports are told that it is gone
	version uint64
}

// A topic is a DDS topic with endpoints, in the order they appeared.
type topic struct {
	peers []*Peer
	ports []*port
}

func newGraph() Graph {
	return Graph{peers: map[GUID]*Peer{}, topics: map[string]*topic{}, writers: map[string][]*Peer{}, rosters: map[Prefix]roster{}}
}

// Version changes whenever an endpoint is found, lost, matched or unmatched, when a participant
// says which nodes it has, and when Node.Discovering turns false.
func (g *Graph) Version() uint64 { return g.version }

// Peer returns the endpoint with the given GUID, or nil if it is gone or not found yet.
func (g *Graph) Peer(guid GUID) *Peer { return g.peers[guid] }

// Publishers returns the writers of the topic with the given absolute name.
func (g *Graph) Publishers(name string) []*Peer {
	return slices.DeleteFunc(slices.Clone(g.on(ddsTopic(name))), func(p *Peer) bool { return !p.Writer })
}

// Published returns the sorted absolute names of the topics that have a publisher of a type, such
// as nav_msgs/msg/Odometry.
func (g *Graph) Published(typeName string) []string {
	var names []string
	for _, p := range g.writers[typeName] {
		if name, _, ok := p.AsTopic(); ok {
			names = append(names, name)
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// TopicInfo describes the endpoints that use one topic with one type.
type TopicInfo struct {
	Name, Type              string // such as /odom and nav_msgs/msg/Odometry
	Publishers, Subscribers int
}

// Topics lists every topic, hidden ones too, by name and then type.
func (g *Graph) Topics() []TopicInfo {
	var list []TopicInfo
	for _, t := range g.topics {
		first := len(list)
		for _, p := range t.peers {
			name, typ, ok := p.AsTopic()
			if !ok {
				break
			}
			i := first + slices.IndexFunc(list[first:], func(t TopicInfo) bool { return t.Type == typ })
			if i < first {
				i, list = len(list), append(list, TopicInfo{Name: name, Type: typ})
			}
			if p.Writer {
				list[i].Publishers++
			} else {
				list[i].Subscribers++
			}
		}
	}
	slices.SortFunc(list, func(a, b TopicInfo) int {
		return cmp.Or(strings.Compare(a.Name, b.Name), strings.Compare(a.Type, b.Type))
	})
	return list
}

// Nodes returns the sorted full names of the nodes on the network, one entry per node.
func (g *Graph) Nodes() []string {
	var names []string
	for _, r := range g.rosters {
		names = append(names, r.nodes...)
	}
	slices.Sort(names)
	return names
}

// NodeOf returns the full name of the node that owns an endpoint, or "" if it has not said.
// The name is kept until the endpoint has left, so it is still there in Subscription.Gone.
func (g *Graph) NodeOf(guid GUID) string {
	if p := g.peers[guid]; p != nil {
		return p.node
	}
	if g.leaving != nil && g.leaving.GUID == guid {
		return g.leaving.node
	}
	return g.rosters[guid.Prefix()].owners[guid]
}

// setRoster takes in what a participant says of its nodes.
func (g *Graph) setRoster(participant Prefix, r roster) {
	g.version++
	g.rosters[participant] = r
	for guid, node := range r.owners {
		if p := g.peers[guid]; p != nil {
			p.node = node
		}
	}
}

// describe names a peer in a message, such as "the publisher of /scan (node /lidar)".
func (g *Graph) describe(p *Peer, role, name string) string {
	if node := g.NodeOf(p.GUID); node != "" {
		return fmt.Sprintf("the %s of %s (node %s)", role, name, node)
	}
	return fmt.Sprintf("a %s of %s", role, name)
}

func (g *Graph) on(ddsName string) []*Peer {
	if t := g.topics[ddsName]; t != nil {
		return t.peers
	}
	return nil
}

func (g *Graph) topic(ddsName string) *topic {
	t := g.topics[ddsName]
	if t == nil {
		t = new(topic)
		g.topics[ddsName] = t
	}
	return t
}

func (g *Graph) add(ev *Event, now Monotonic) {
	if p := g.peers[ev.Remote]; p != nil {
		p.node = cmp.Or(ev.Node, p.node)
		g.version++
		return
	}
	p := &Peer{Endpoint: ev.Endpoint, GUID: ev.Remote, Writer: ev.Kind == WriterFound, node: cmp.Or(ev.Node, g.NodeOf(ev.Remote)), FoundAt: now}
	g.peers[p.GUID] = p
	if p.Writer {
		typ := rosType(p.Type)
		g.writers[typ] = append(g.writers[typ], p)
	}
	t := g.topic(p.Topic)
	t.peers = append(t.peers, p)
	g.changed(t, p, true)
}

func (g *Graph) remove(guid GUID, clean bool) {
	p := g.peers[guid]
	if p == nil {
		return
	}
	delete(g.peers, guid)
	if p.Writer {
		g.removeWriter(p)
	}
	t := g.topics[p.Topic]
	t.peers = without(t.peers, p)
	p.clean, g.leaving = clean, p
	g.changed(t, p, false)
	g.leaving = nil
	g.prune(p.Topic)
}

func (g *Graph) removeWriter(p *Peer) {
	typ := rosType(p.Type)
	g.writers[typ] = without(g.writers[typ], p)
	if len(g.writers[typ]) == 0 {
		delete(g.writers, typ)
	}
}

func (g *Graph) changed(t *topic, p *Peer, found bool) {
	g.version++
	// A callback may open and close ports.
	var room [8]*port
	for _, port := range append(room[:0], t.ports...) {
		if port.onPeer != nil && !port.closed() {
			port.onPeer(p, found)
		}
	}
}

func (g *Graph) removePort(p *port) {
	t := g.topics[p.Topic]
	t.ports = without(t.ports, p)
	g.prune(p.Topic)
}

func (g *Graph) prune(ddsName string) {
	if t := g.topics[ddsName]; t != nil && len(t.peers)+len(t.ports) == 0 {
		delete(g.topics, ddsName)
	}
}
