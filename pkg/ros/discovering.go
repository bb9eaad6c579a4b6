package ros

import "time"

// rosterWait is the longest that a node waits, after DDS's own discovery, for the endpoints that
// other nodes say they have. Behind a discovery server, some of them never show.
const rosterWait = 2 * time.Second

type discoveryState uint8

const (
	awaitingTransport discoveryState = iota // for its Discovered event
	awaitingRosters
	discovered
)

// discovery follows a node's first look at the network.
type discovery struct {
	state  discoveryState
	giveUp *Timer
	looked uint64 // the graph's version when it was last found incomplete
}

// Discovering reports whether the graph may still lack endpoints that were there before the node
// joined. On DDS that lasts under a second, or up to five while some node's endpoints are still
// arriving. It turns false during a Spin, and ends a Wait to do so.
func (n *Node) Discovering() bool { return n.discovery.state != discovered }

func (n *Node) transportDiscovered() {
	n.graph.version++
	if n.Virtual() { // a simulated network knows for certain
		n.endDiscovery()
		return
	}
	n.discovery = discovery{state: awaitingRosters, giveUp: n.After(rosterWait, n.endDiscovery)}
}

func (n *Node) checkRosters() {
	d := &n.discovery
	if d.state != awaitingRosters || d.looked == n.graph.version {
		return
	}
	d.looked = n.graph.version
	if n.graph.complete() {
		n.endDiscovery()
	}
}

func (n *Node) endDiscovery() {
	n.discovery.giveUp.Stop()
	n.discovery.state = discovered
	n.graph.version++
}

// complete reports whether every participant that will say which endpoints it has, has done so,
// and all of those are on the graph.
func (g *Graph) complete() bool {
	for _, p := range g.on(discoveryTopic) {
		if _, heard := g.rosters[p.GUID.Prefix()]; p.Writer && !heard {
			return false
		}
	}
	for _, r := range g.rosters {
		for guid := range r.owners {
			if g.peers[guid] == nil {
				return false
			}
		}
	}
	return true
}
