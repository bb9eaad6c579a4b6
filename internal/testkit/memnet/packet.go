package memnet

import (
	"container/heap"

	"github.com/btexec/btexec/pkg/ros"
)

type packetKind uint8

const (
	samplePacket packetKind = iota
	foundPacket
	withdrawnPacket // an endpoint has left in order
	expiredPacket   // the lease of an endpoint's participant has ended
	discoveredPacket
	matchEvent // never in flight
	callPacket
)

// A packet is something in flight, and then an event that waits for its participant.
type packet struct {
	kind  packetKind
	at    ros.Monotonic
	order uint64
	to    *Participant

	event    ros.EventKind
	endpoint *endpoint // the remote one
	local    *endpoint
	link     *link
	seq      int64
	related  ros.SampleID
	payload  []byte
	resent   bool // it was lost once, so it needs its writer alive
	dropped  bool // it is acknowledged, but never delivered
	clean    bool // of a Lost event
	deferred bool // it has arrived, and given no cause for a turn
	run      func()
}

func (n *Network) packet(kind packetKind) *packet {
	if len(n.spare) == 0 {
		block := make([]packet, 32)
		for i := range block {
			n.spare = append(n.spare, &block[i])
		}
	}
	p := n.spare[len(n.spare)-1]
	n.spare = n.spare[:len(n.spare)-1]
	*p = packet{kind: kind, payload: p.payload[:0]}
	return p
}

func (n *Network) recycle(p *packet) { n.spare = append(n.spare, p) }

func (n *Network) send(p *packet, at ros.Monotonic) {
	n.sent++
	p.at, p.order = at, n.sent
	heap.Push(&n.flight, p)
}

type packetHeap []*packet

func (h packetHeap) Len() int      { return len(h) }
func (h packetHeap) Swap(i, j int) { h[i], h[j] = h[j], h[i] }
func (h *packetHeap) Push(x any)   { *h = append(*h, x.(*packet)) }

func (h packetHeap) Less(i, j int) bool {
	a, b := h[i], h[j]
	return a.at < b.at || a.at == b.at && a.order < b.order
}

func (h *packetHeap) Pop() any {
	p := (*h)[len(*h)-1]
	*h = (*h)[:len(*h)-1]
	return p
}
