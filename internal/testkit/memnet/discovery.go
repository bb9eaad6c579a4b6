package memnet

import (
	"slices"
	"time"

	"github.com/btexec/btexec/pkg/ros"
)

// A topic is what one participant knows of a DDS topic: its own endpoints and those it has found.
type topic struct{ known []*endpoint }

// A lane carries the news of a participant's readers, or of its writers, to one other, in order.
type lane struct {
	to      *Participant
	writers bool
}

// introduce tells another participant of all of p's endpoints.
func (p *Participant) introduce(to *Participant) {
	for _, e := range p.endpoints {
		p.tell(to, foundPacket, e)
	}
}

// withdraw has the others lose all of p's endpoints.
func (p *Participant) withdraw(kind packetKind) {
	for _, e := range p.endpoints {
		p.broadcast(kind, e)
	}
}

// discover tells a new participant of all that is there, and then that it has heard it all.
func (p *Participant) discover() {
	n := p.net
	last := n.now
	var others []*Participant
	if p.narrow == nil {
		others = slices.Concat(n.participants, n.narrow.all)
	}
	for _, other := range others {
		other.introduce(p)
		last = max(last, other.lanes[lane{to: p}], other.lanes[lane{to: p, writers: true}])
	}
	done := n.packet(discoveredPacket)
	done.to = p
	n.send(done, last)
}

func (p *Participant) broadcast(kind packetKind, e *endpoint) {
	for _, to := range p.net.participants {
		p.tell(to, kind, e)
	}
	p.tellNarrow(kind, e)
}

func (p *Participant) tellNarrow(kind packetKind, e *endpoint) {
	if p.narrow != nil {
		return
	}
	for _, to := range p.net.narrow.byTopic[e.Topic] {
		p.tell(to, kind, e)
	}
}

func (p *Participant) tell(to *Participant, kind packetKind, e *endpoint) {
	if to == p || e.Topic == graphTopic && (p.narrow != nil && !e.writer || to.narrow != nil && e.writer) {
		return
	}
	n := p.net
	delay := time.Duration(0)
	if kind == foundPacket {
		delay = n.upTo(n.Discovery)
	}
	way := lane{to: to, writers: e.writer}
	at := max(p.lanes[way], n.now.Add(n.latency()+delay))
	if kind == withdrawnPacket {
		at = max(at, e.lastArrival(to))
	}
	p.lanes[way] = at
	packet := n.packet(kind)
	packet.to, packet.endpoint = to, e
	n.send(packet, at)
}

// learn matches a new endpoint, p's own or another's, as far as p is concerned.
func (p *Participant) learn(e *endpoint) {
	t := p.topics[e.Topic]
	if t == nil {
		t = new(topic)
		p.topics[e.Topic] = t
	}
	if slices.Contains(t.known, e) {
		return
	}
	if e.writer {
		p.notify(ros.WriterFound, nil, e)
	} else {
		p.notify(ros.ReaderFound, nil, e)
	}
	p.rematch(t, e, true)
	t.known = append(t.known, e)
}

func (p *Participant) forget(e *endpoint, clean bool) {
	if t := p.topics[e.Topic]; t != nil && slices.Contains(t.known, e) {
		t.known = without(t.known, e)
		p.rematch(t, e, false)
		p.notify(ros.Lost, nil, e).clean = clean
	}
}

// rematch sets p's side of the links between e and the other endpoints that p knows.
func (p *Participant) rematch(t *topic, e *endpoint, matched bool) {
	for _, other := range t.known {
		writer, reader := e, other
		if other.writer {
			writer, reader = other, e
		}
		if e.writer == other.writer || e.Type != other.Type || !reader.QoS.Hears(writer.QoS) {
			continue
		}
		if reader.owner == p {
			writer.link(reader).setReaderSide(matched)
		}
		if writer.owner == p {
			writer.link(reader).setWriterSide(matched)
		}
	}
}

func matchKind(matched bool) ros.EventKind {
	if matched {
		return ros.Matched
	}
	return ros.Unmatched
}
