package ros

import (
	"slices"
	"strings"
	"time"

	"github.com/btexec/btexec/internal/runtime/roswire"
	"github.com/btexec/btexec/pkg/rosmsg"
)

const (
	discoveryTopic = "ros_discovery_info"
	discoveryType  = "rmw_dds_common/msg/ParticipantEntitiesInfo"
	// eitherLayout marks the readers of this package, which say nothing about the distribution.
	eitherLayout = "gid=any;"

	longGID  = 24 // Humble and earlier
	shortGID = 16 // Iron and later

	withdrawPoll  = 100 * time.Millisecond
	withdrawLimit = 5 * time.Second
)

// An announcer tells the network which endpoints belong to the node.
//
// A later distribution reads the long layout as no nodes at all, but Humble reads the short one as
// a count of millions. So the short one is written only while every reader is known to be a later
// one, and is not left latched for a Humble node to find: its writer closes once all have it, and
// opens again for each newcomer.
type announcer struct {
	node     *Node
	typ      *rosmsg.Type // for its name and hash
	longOnly bool
	writer   *port
	gidSize  int
	stale    bool
	written  Monotonic
	withdraw *Timer
}

func (a *announcer) start(n *Node, distro string) (err error) {
	a.node, a.stale, a.gidSize = n, true, longGID
	a.longOnly = slices.Contains([]string{"foxy", "galactic", "humble"}, distro)
	a.withdraw = n.NewTimer(a.tryWithdraw)
	if a.typ, err = n.types.Message(discoveryType); err != nil {
		return err
	}
	e := endpoint(discoveryTopic, a.typ, QoS{Latched: true, Depth: 1000}, eitherLayout)
	reader, err := n.newReader(e, func(ev *Event) {
		n.graph.setRoster(ev.Remote.Prefix(), decodeRoster(ev.Payload))
	})
	if err == nil {
		reader.onPeer = a.peerChanged
	}
	return err
}

// RollCall has every process on the graph show that it lives, until the result is closed. Each has
// latched the list of its nodes, so its middleware answers even while its callbacks are busy.
// Through rcl, which keeps that topic to itself, the result is nil.
func (n *Node) RollCall(present func(from GUID)) (*Subscription, error) {
	if n.announce.typ == nil {
		return nil, nil
	}
	e := endpoint(discoveryTopic, n.announce.typ, QoS{Latched: true, Depth: 1000}, eitherLayout)
	reader, err := n.newReader(e, func(ev *Event) { present(ev.Remote) })
	if err != nil {
		return nil, err
	}
	return &Subscription{node: n, name: discoveryTopic, typ: n.announce.typ, readers: []*port{reader}}, nil
}

func (a *announcer) portsChanged(p *port) {
	if a.node != nil && p.Topic != discoveryTopic { // it is not started on rcl
		a.stale = true
	}
}

func (a *announcer) peerChanged(p *Peer, found bool) {
	graph := &a.node.graph
	if !found {
		participant := p.GUID.Prefix()
		if !slices.ContainsFunc(graph.on(discoveryTopic), func(other *Peer) bool { return other.GUID.Prefix() == participant }) {
			delete(graph.rosters, participant)
		}
	}
	if p.Writer {
		return
	}
	if size := a.chooseLayout(); size != a.gidSize {
		a.closeWriter()
		a.gidSize, a.stale = size, true
	} else if size == shortGID && found {
		a.stale = true
	}
}

// chooseLayout tells distributions apart by the type hash that readers have carried since Iron.
func (a *announcer) chooseLayout() int {
	size := longGID
	for _, p := range a.node.graph.on(discoveryTopic) {
		switch {
		case p.Writer || strings.HasPrefix(p.UserData, eitherLayout):
		case a.longOnly || userValue(p.UserData, "typehash") == "":
			return longGID
		default:
			size = shortGID
		}
	}
	return size
}

// flush publishes the node's endpoints if they have changed. An event that is still waiting could
// be the arrival of a Humble reader.
func (a *announcer) flush(drained bool) {
	if !a.stale || a.gidSize == shortGID && !drained {
		return
	}
	a.stale = false
	n := a.node
	var err error
	if a.writer == nil {
		if a.writer, err = n.newWriter(endpoint(discoveryTopic, a.typ, LatchedQoS, "")); err != nil {
			n.Warn(err)
			return
		}
	}
	_, err = a.writer.write(a.encode(), SampleID{})
	n.Warn(err)
	if a.gidSize == shortGID {
		a.written = n.Now()
		a.withdraw.At(a.written.Add(withdrawPoll))
	}
}

// tryWithdraw closes the writer one poll after every reader has the sample, so that they can take it.
func (a *announcer) tryWithdraw() {
	now := a.node.Now()
	if now.Sub(a.written) >= withdrawLimit {
		a.closeWriter()
		return
	}
	missing := slices.ContainsFunc(a.writer.peers(), func(p *Peer) bool {
		return !p.Writer && !slices.Contains(a.writer.matched, p.GUID)
	})
	if !missing && a.writer.acknowledged() {
		a.written = now.Add(-withdrawLimit)
	}
	a.withdraw.At(now.Add(withdrawPoll))
}

func (a *announcer) closeWriter() {
	a.withdraw.Stop()
	a.node.Warn(a.writer.close())
	a.writer = nil
}

// encode returns a ParticipantEntitiesInfo with one node.
func (a *announcer) encode() []byte {
	n := a.node
	w := rosmsg.NewWriter(make([]byte, 0, 128+longGID*len(n.order)))
	writeGID := func(g GUID) {
		var gid [longGID]byte
		copy(gid[:], g[:])
		w.Bytes(gid[:a.gidSize])
	}
	writeGID(n.transport.Participant())
	w.Uint(4, 1)
	w.Text(n.namespace)
	w.Text(n.name)
	for _, writers := range []bool{false, true} {
		ports := slices.DeleteFunc(slices.Clone(n.order), func(p *port) bool {
			return p.Topic == discoveryTopic || (p.writer != nil) != writers
		})
		w.Uint(4, uint64(len(ports)))
		for _, p := range ports {
			writeGID(p.guid)
		}
	}
	return w.Payload()
}

// A roster is what one participant says of its nodes.
type roster struct {
	nodes  []string        // their full names
	owners map[GUID]string // the node of each endpoint
}

// decodeRoster reads a ParticipantEntitiesInfo of either layout. The long one has eight zeros where
// the short one has its count of nodes.
func decodeRoster(payload []byte) roster {
	r := rosmsg.NewReader(payload)
	roswire.ReadID(&r)
	padding := 0
	if peek := r; peek.Uint(4) == 0 {
		padding = longGID - shortGID
	}
	r.Bytes(padding)
	decoded := roster{owners: make(map[GUID]string, len(payload)/(shortGID+padding))}
	for range r.Count(16) {
		name := join(string(r.Text()), string(r.Text()))
		decoded.nodes = append(decoded.nodes, name)
		for range 2 { // readers, then writers
			for range r.Count(shortGID + padding) {
				decoded.owners[roswire.ReadID(&r)] = name
				r.Bytes(padding)
			}
		}
	}
	if r.Err() != nil {
		return roster{}
	}
	return decoded
}
