package memnet

import (
	"slices"

	"github.com/btexec/btexec/pkg/ros"
)

// graphTopic is where each node lists its endpoints. A narrow participant only writes to it.
const graphTopic = "ros_discovery_info"

// narrowParticipants are those that hear only of what they can match in the ordinary participants,
// and cost nothing while they have nothing to do. So a thousand of them cost a thousand times one,
// where ordinary ones would each learn the endpoints of all the others.
type narrowParticipants struct {
	all     []*Participant
	byTopic map[string][]*Participant
	awake   []*Participant // those that may have a turn coming
}

// NewNarrowNode is NewNode for a stand-in that has no need of the graph, and is not woken from other
// goroutines. Narrow nodes do not find each other.
func (n *Network) NewNarrowNode(opts ros.Options) (*ros.Node, *Participant, error) {
	p := n.newParticipant(n.Vendor)
	p.narrow = true
	n.narrow.all = append(n.narrow.all, p)
	p.discover()
	return p.startNode(opts)
}

// takeInterest tells a narrow participant of the endpoints on a topic, now and from now on.
func (p *Participant) takeInterest(name string) {
	n := p.net
	if slices.Contains(n.narrow.byTopic[name], p) {
		return
	}
	n.narrow.byTopic[name] = append(n.narrow.byTopic[name], p)
	for _, other := range n.participants {
		if t := other.topics[name]; t != nil {
			for _, e := range t.known {
				if e.owner == other {
					other.tell(p, foundPacket, e)
				}
			}
		}
	}
}

// stir notes that a narrow participant may have a turn coming.
func (p *Participant) stir() {
	if p.narrow && !p.awake {
		p.awake = true
		p.net.narrow.awake = append(p.net.narrow.awake, p)
	}
}

// poke stirs those whose timers or events were set from outside their turns.
func (ps *narrowParticipants) poke() {
	for _, p := range ps.all {
		if p.node != nil {
			p.due = min(p.due, p.node.Deadline())
		}
		if !p.idle() {
			p.stir()
		}
	}
}

func (p *Participant) idle() bool {
	return p.state == gone || p.due == ros.Never && p.head == len(p.queue) && !p.woken.Load()
}

// rest takes a participant off the list of those awake, if it has nothing to do.
func (ps *narrowParticipants) rest(p *Participant) {
	if p.awake && p.idle() {
		p.awake, ps.awake = false, without(ps.awake, p)
	}
}

func (ps *narrowParticipants) remove(p *Participant) {
	ps.all = without(ps.all, p)
	ps.rest(p)
	for name := range p.topics {
		ps.byTopic[name] = without(ps.byTopic[name], p)
	}
}
