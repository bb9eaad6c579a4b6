package memnet

import (
	"encoding/binary"
	"slices"
	"sync/atomic"
	"time"

	"github.com/btexec/btexec/pkg/ros"
)

type state uint8

const (
	alive state = iota
	frozen
	gone
)

// A Participant is one process on a Network. It implements ros.Transport.
type Participant struct {
	// Lease is how long others take to notice a crash or freeze. It starts as the vendor's default.
	Lease time.Duration

	net      *Network
	guid     ros.GUID
	state    state
	entities uint32

	node   *ros.Node    // if the network made it
	narrow *appointment // nil for an ordinary one; see narrowParticipants

	endpoints []*endpoint
	topics    map[string]*topic
	lanes     map[lane]ros.Monotonic // when the newest discovery packet sent on each arrives

	queue    []*packet // events, from head on
	head     int
	deferred int       // how many of them give no cause for a turn
	current  *packet   // whose payload the owner may be reading
	backlog  []*packet // arrived while frozen

	turn    func() ros.Monotonic
	due     ros.Monotonic
	busy    bool // in its turn, or in Wait
	resume  ros.Monotonic
	thaw    ros.Monotonic
	freezes int
	expired bool // its lease ended during this freeze
	woken   atomic.Bool
}

// Join adds a participant of the network's vendor.
func (n *Network) Join() *Participant { return n.JoinAs(n.Vendor) }

// JoinAs adds a participant of the given vendor.
func (n *Network) JoinAs(vendor ros.Vendor) *Participant {
	p := n.newParticipant(vendor)
	p.discover()
	n.participants = append(n.participants, p)
	return p
}

func (n *Network) newParticipant(vendor ros.Vendor) *Participant {
	p := &Participant{net: n, Lease: 10 * time.Second, topics: map[string]*topic{}, lanes: map[lane]ros.Monotonic{}}
	if vendor == ros.FastDDS {
		p.Lease = 20 * time.Second
	}
	n.joined++
	binary.BigEndian.PutUint16(p.guid[:], uint16(vendor))
	binary.BigEndian.PutUint64(p.guid[2:], n.rand.Uint64())
	binary.BigEndian.PutUint32(p.guid[8:], uint32(n.joined))
	binary.BigEndian.PutUint32(p.guid[12:], 0x1c1)
	return p
}

// Drive has the network call turn whenever an event is waiting, Wake was called, or the deadline
// that it last returned has come. Nil stops that.
func (p *Participant) Drive(turn func() (deadline ros.Monotonic)) {
	p.turn, p.due = turn, p.net.now
	p.stir()
}

// DriveNode has the network spin a node that was created on p.
func (p *Participant) DriveNode(node *ros.Node) {
	p.Drive(func() ros.Monotonic {
		node.Spin()
		return node.Deadline()
	})
}

func (p *Participant) nextTurn() ros.Monotonic {
	switch {
	case p.turn == nil || p.busy || p.state != alive:
		return ros.Never
	case p.head+p.deferred < len(p.queue) || p.woken.Load():
		return max(p.resume, p.net.now)
	}
	return max(p.resume, p.due)
}

func (p *Participant) takeTurn() {
	p.woken.Store(false)
	p.busy = true
	p.due = p.turn()
	p.busy = false
	if now := p.net.now; p.due <= now || p.head < len(p.queue) || p.woken.Load() {
		p.resume = max(p.resume, now.Add(busyTurn))
	}
}

// Stall gives the participant no turn for d, as if its thread hung. Its DDS still acknowledges.
func (p *Participant) Stall(d time.Duration) {
	p.resume = max(p.resume, p.net.now.Add(d))
	p.stir()
}

// Freeze stops the whole process for d, as SIGSTOP does. If that outlasts its lease, the others
// lose it, and find it again afterwards.
func (p *Participant) Freeze(d time.Duration) {
	n := p.net
	if p.state == gone {
		return
	}
	p.thaw = max(p.thaw, n.now.Add(d))
	n.After(d, p.unfreeze)
	if p.state == frozen {
		return
	}
	p.state = frozen
	p.stir()
	p.freezes++
	freeze := p.freezes
	n.After(p.Lease, func() {
		if p.state == frozen && p.freezes == freeze {
			p.expired = true
			p.withdraw(expiredPacket)
		}
	})
}

func (p *Participant) unfreeze() {
	n := p.net
	if p.state != frozen || n.now < p.thaw {
		return
	}
	p.state = alive
	p.stir()
	backlog := p.backlog
	p.backlog = nil
	for _, packet := range backlog {
		n.arrive(packet)
	}
	if p.expired {
		p.expired = false
		for _, other := range n.participants {
			p.introduce(other)
		}
		for _, e := range p.endpoints {
			p.tellNarrow(foundPacket, e)
		}
	}
}

// Crash ends the process without a word, as SIGKILL does. It stays matched until its lease ends.
func (p *Participant) Crash() {
	if p.state != gone {
		p.leave()
		p.net.After(p.Lease, func() { p.withdraw(expiredPacket) })
	}
}

// Close leaves the network, and the others soon know.
func (p *Participant) Close() error {
	if p.state != gone {
		p.leave()
		p.withdraw(withdrawnPacket)
	}
	return nil
}

// Gone reports whether the participant has crashed or closed.
func (p *Participant) Gone() bool { return p.state == gone }

func (p *Participant) leave() {
	p.state = gone
	p.queue, p.head, p.backlog = nil, 0, nil
	if p.narrow != nil {
		p.net.narrow.remove(p)
	} else {
		p.net.participants = without(p.net.participants, p)
	}
}

// Vendor returns the middleware that the participant behaves as.
func (p *Participant) Vendor() ros.Vendor { return p.guid.Vendor() }

// Participant returns the participant's GUID.
func (p *Participant) Participant() ros.GUID { return p.guid }

// Now returns the virtual time.
func (p *Participant) Now() ros.Monotonic {
	p.stir()
	return p.net.now
}

// Wall returns the virtual time, counted from the start of 2026.
func (p *Participant) Wall() time.Time { return epoch.Add(time.Duration(p.net.now)) }

// Virtual is true.
func (p *Participant) Virtual() bool { return true }

// Wake gives the participant a turn, or ends its Wait. Any goroutine may call it, unless the
// participant is narrow.
func (p *Participant) Wake() {
	p.woken.Store(true)
	p.stir()
}

// Wait runs the rest of the network until there is something to do. If nothing can ever happen
// again, it returns with the clock unchanged.
func (p *Participant) Wait(until ros.Monotonic) {
	n, busy := p.net, p.busy
	p.busy = true
	if until <= n.now && p.head == len(p.queue) {
		until = n.now.Add(busyTurn)
	}
	for p.head == len(p.queue) && !p.woken.Swap(false) && n.step(until) {
		continue
	}
	p.busy = busy
}

// Next takes the oldest waiting event.
func (p *Participant) Next(ev *ros.Event) bool {
	p.deferred = 0
	for p.head < len(p.queue) {
		if p.current != nil {
			p.net.recycle(p.current)
		}
		e := p.queue[p.head]
		if p.current, p.head = e, p.head+1; p.head*2 >= len(p.queue) {
			p.queue, p.head = append(p.queue[:0], p.queue[p.head:]...), 0
		}
		if e.local != nil && e.local.closed {
			continue
		}
		*ev = ros.Event{Kind: e.event, Seq: e.seq, Related: e.related, Payload: e.payload, Clean: e.clean}
		if e.endpoint != nil {
			ev.Remote = e.endpoint.guid
		}
		switch e.event {
		case ros.ReaderFound, ros.WriterFound:
			ev.Endpoint = e.endpoint.Endpoint
			ev.Endpoint.QoS.Depth = 0
		case ros.Sample:
			e.local.waiting--
			if e.deferred {
				ev.Waited = p.net.now.Sub(e.at)
			}
		}
		if e.local != nil {
			ev.Local = e.local.guid
		}
		return true
	}
	return false
}

func (p *Participant) notify(kind ros.EventKind, local, remote *endpoint) *packet {
	e := p.net.packet(matchEvent)
	e.event, e.local, e.endpoint = kind, local, remote
	p.queue = append(p.queue, e)
	p.stir()
	return e
}

// without removes an item that is in the list at most once.
func without[T comparable](list []T, item T) []T {
	if i := slices.Index(list, item); i >= 0 {
		return slices.Delete(list, i, i+1)
	}
	return list
}
