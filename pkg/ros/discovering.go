package ros

import (
	"fmt"

	"github.com/btexec/btexec/internal/runtime/limits"
)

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
// joined. On DDS that lasts about a second, and longer while some node's endpoints are still
// arriving. It turns false during a Spin, and ends a Wait to do so.
func (n *Node) Discovering() bool { return n.discovery.state != discovered }

func (n *Node) transportDiscovered() {
	n.graph.version++
	if n.Virtual() { // a simulated network knows for certain
		n.endDiscovery()
		return
	}
	n.discovery = discovery{state: awaitingRosters, giveUp: n.After(limits.Unheard, n.giveUpRosters)}
}

func (n *Node) checkRosters() {
	d := &n.discovery
	if d.state != awaitingRosters || d.looked == n.graph.version {
		return
	}
	d.looked = n.graph.version
	if n.graph.lack() == "" {
		n.endDiscovery()
	}
}

// giveUpRosters ends a wait that could last for ever, as for a dead node that a discovery server still lists.
func (n *Node) giveUpRosters() {
	n.Warn(fmt.Errorf("going on after %v of discovery, though %s", limits.Unheard, n.graph.lack()))
	n.endDiscovery()
}

func (n *Node) endDiscovery() {
	n.discovery.giveUp.Stop()
	n.discovery.state = discovered
	n.graph.version++
}

// lack says what the graph is known to lack. It is "" once every participant that will say which
// endpoints it has, has done so, and all of those are on the graph.
func (g *Graph) lack() string {
	for _, p := range g.on(discoveryTopic) {
		if _, heard := g.rosters[p.GUID.Prefix()]; p.Writer && !heard {
			return "a process has not said which nodes it has"
		}
	}
	for _, r := range g.rosters {
		for guid, node := range r.owners {
			if g.peers[guid] == nil {
				return "some endpoints of " + node + " have not shown"
			}
		}
	}
	return ""
}
