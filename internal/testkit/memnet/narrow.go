package memnet

import (
	"container/heap"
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
	stirred []*Participant // those whose next turn may have changed
	agenda  agenda
}

// NewNarrowNode is NewNode for a stand-in that has no need of the graph, and is not woken from other
// goroutines. Narrow nodes do not find each other.
func (n *Network) NewNarrowNode(opts ros.Options) (*ros.Node, *Participant, error) {
	p := n.newParticipant(n.Vendor)
	p.narrow = &appointment{participant: p, joined: n.joined, at: ros.Never}
	n.narrow.all = append(n.narrow.all, p)
	heap.Push(&n.narrow.agenda, p.narrow)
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

// An appointment is a narrow participant's place in the agenda.
type appointment struct {
	participant *Participant
	at          ros.Monotonic // its next turn, unless it has been stirred since
	joined      int
	index       int
	stirred     bool
}

// stir notes that a narrow participant's next turn may have changed. Code outside its turns causes
// that by giving it an event, by waking it, or by setting a timer, for which it reads its clock.
func (p *Participant) stir() {
	if p.narrow != nil && !p.narrow.stirred {
		p.narrow.stirred = true
		p.net.narrow.stirred = append(p.net.narrow.stirred, p)
	}
}

// next returns the one whose turn is next, and when that is.
func (ps *narrowParticipants) next() (ros.Monotonic, *Participant) {
	for _, p := range ps.stirred {
		if p.node != nil {
			p.due = min(p.due, p.node.Deadline())
		}
		p.narrow.at, p.narrow.stirred = p.nextTurn(), false
		heap.Fix(&ps.agenda, p.narrow.index)
	}
	ps.stirred = ps.stirred[:0]
	if len(ps.agenda) == 0 {
		return ros.Never, nil
	}
	return ps.agenda[0].at, ps.agenda[0].participant
}

// remove follows a participant's end. It stays at the bottom of the agenda.
func (ps *narrowParticipants) remove(p *Participant) {
	ps.all = without(ps.all, p)
	p.stir()
	for name := range p.topics {
		ps.byTopic[name] = without(ps.byTopic[name], p)
	}
}

// An agenda is a heap, by time and then by order of joining.
type agenda []*appointment

func (a agenda) Len() int { return len(a) }

func (a agenda) Less(i, j int) bool {
	return a[i].at < a[j].at || a[i].at == a[j].at && a[i].joined < a[j].joined
}

func (a agenda) Swap(i, j int) {
	a[i], a[j] = a[j], a[i]
	a[i].index, a[j].index = i, j
}

func (a *agenda) Push(x any) {
	added := x.(*appointment)
	added.index, *a = len(*a), append(*a, added)
}

func (a *agenda) Pop() any { panic("memnet: nothing leaves the agenda") }
