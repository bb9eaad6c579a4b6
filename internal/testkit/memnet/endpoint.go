package memnet

import (
	"bytes"
	"encoding/binary"
	"errors"
	"slices"

	"github.com/btexec/btexec/pkg/ros"
)

var errGone = errors.New("the participant has left the network")

// An endpoint is a ros.Reader or a ros.Writer.
type endpoint struct {
	ros.Endpoint
	owner  *Participant
	guid   ros.GUID
	writer bool
	closed bool

	waiting int  // a reader's samples in its participant's queue
	defers  bool // see ros.Subscription.DeferRepeats

	seq     int64
	links   []*link
	history []*packet // of a latched writer; at is when it was written
}

// NewReader creates a reader.
func (p *Participant) NewReader(spec ros.Endpoint) (ros.Reader, error) { return p.open(spec, false) }

// NewWriter creates a writer.
func (p *Participant) NewWriter(spec ros.Endpoint) (ros.Writer, error) { return p.open(spec, true) }

func (p *Participant) open(spec ros.Endpoint, writer bool) (ros.Writer, error) {
	if p.state == gone {
		return nil, errGone
	}
	spec.QoS.Depth = max(spec.QoS.Depth, 1)
	e := &endpoint{Endpoint: spec, owner: p, guid: p.guid, writer: writer}
	p.entities++
	binary.BigEndian.PutUint32(e.guid[12:], p.entities<<8|0x04)
	if writer {
		e.guid[15] = 0x03
	}
	p.endpoints = append(p.endpoints, e)
	p.learn(e)
	if p.narrow != nil {
		p.takeInterest(e.Topic)
	}
	p.broadcast(foundPacket, e)
	return e, nil
}

func (e *endpoint) GUID() ros.GUID { return e.guid }

func (e *endpoint) Close() error {
	if p := e.owner; !e.closed && p.state != gone {
		p.endpoints = without(p.endpoints, e)
		p.forget(e, true)
		p.broadcast(withdrawnPacket, e)
	}
	e.closed = true
	return nil
}

func (e *endpoint) DeferRepeats(on bool) {
	e.defers = on
	e.owner.deferred = 0
}

func (e *endpoint) dead() bool { return e.closed || e.owner.state == gone }

func (e *endpoint) Write(payload []byte, related ros.SampleID) (int64, error) {
	if e.dead() {
		return 0, errGone
	}
	n := e.owner.net
	if n.Tap != nil {
		n.Tap(Sample{Topic: e.Topic, From: e.owner, Payload: payload})
	}
	e.seq++
	for _, l := range e.links {
		if l.writerSide {
			l.send(payload, e.seq, related)
		}
	}
	if e.QoS.Latched {
		e.history = n.keepLast(e.history, e.QoS.Depth-1) // first, so that its buffer is used again
		kept := n.packet(samplePacket)
		kept.at, kept.seq, kept.payload = n.now, e.seq, append(kept.payload, payload...)
		e.history = append(e.history, kept)
	}
	if e.owner.Vendor() != ros.FastDDS {
		return 0, nil
	}
	return e.seq, nil
}

func (n *Network) keepLast(list []*packet, depth int) []*packet {
	if len(list) <= depth {
		return list
	}
	n.recycle(list[0])
	return slices.Delete(list, 0, 1)
}

func (e *endpoint) Acknowledged() bool {
	return !slices.ContainsFunc(e.links, func(l *link) bool {
		return l.writerSide && l.reliable() && (l.received < l.sent || e.owner.net.now < l.acknowledged)
	})
}

func (e *endpoint) Connected() bool {
	return !slices.ContainsFunc(e.links, func(l *link) bool { return l.writerSide && !l.readerSide })
}

// lastArrival returns when the last sample that a writer has sent to a participant gets there.
func (e *endpoint) lastArrival(to *Participant) (last ros.Monotonic) {
	for _, l := range e.links {
		if l.reader.owner == to {
			last = max(last, l.arrival)
		}
	}
	return last
}

// A link joins a writer and a reader. Each side matches when its own participant finds the other.
type link struct {
	writer, reader         *endpoint
	writerSide, readerSide bool

	sent, received int64         // sequence numbers
	arrival        ros.Monotonic // of the newest sample sent
	acknowledged   ros.Monotonic // when the writer hears of the newest one received
	early          []*packet     // reliable samples that came before the reader matched
	last           []byte        // the payload that the reader got last
}

func (e *endpoint) link(reader *endpoint) *link {
	e.links = slices.DeleteFunc(e.links, func(l *link) bool { return !l.writerSide && l.reader != reader && l.reader.dead() })
	for _, l := range e.links {
		if l.reader == reader {
			return l
		}
	}
	l := &link{writer: e, reader: reader}
	e.links = append(e.links, l)
	return l
}

func (l *link) reliable() bool { return !l.reader.QoS.BestEffort }

func (l *link) setWriterSide(matched bool) {
	w := l.writer
	l.writerSide, l.sent = matched, 0
	w.owner.notify(matchKind(matched), w, l.reader)
	if matched {
		l.sendHistory()
	}
}

func (l *link) setReaderSide(matched bool) {
	l.readerSide = matched
	if matched && l.received > 0 { // a writer that is found again repeats its history
		l.sent, l.received = 0, 0
		l.sendHistory()
	}
	l.reader.owner.notify(matchKind(matched), l.reader, l.writer)
	early := l.early
	l.early = nil
	for _, p := range early {
		l.arrive(p)
	}
}

func (l *link) sendHistory() {
	w := l.writer
	for _, kept := range w.history {
		if l.reader.QoS.Latched && (w.QoS.Lifespan == 0 || w.owner.net.now.Sub(kept.at) < w.QoS.Lifespan) {
			l.send(kept.payload, kept.seq, ros.SampleID{})
		}
	}
}

func (l *link) send(payload []byte, seq int64, related ros.SampleID) {
	from, to := l.writer.owner, l.reader.owner
	n := from.net
	p := n.packet(samplePacket)
	delay := n.latency()
	if n.Fault != nil {
		extra, drop := n.Fault(Sample{Topic: l.writer.Topic, From: from, To: to, Payload: payload})
		delay, p.dropped = delay+extra, drop
	}
	for !p.dropped && n.lost() {
		delay, p.resent, p.dropped = delay+heartbeat, true, !l.reliable()
	}
	if p.dropped && !l.reliable() {
		n.recycle(p)
		return
	}
	if from.Vendor() == ros.FastDDS && to.Vendor() == ros.FastDDS {
		p.related = related
	}
	p.to, p.link, p.local, p.endpoint, p.seq = to, l, l.reader, l.writer, seq
	p.payload = append(p.payload, payload...)
	l.sent, l.arrival = seq, max(l.arrival, n.now.Add(delay))
	n.send(p, l.arrival)
}

func (l *link) arrive(p *packet) {
	r := l.reader
	n := r.owner.net
	switch {
	case r.closed || p.resent && l.writer.dead() || !l.readerSide && !l.reliable() || p.seq <= l.received:
		n.recycle(p)
		return
	case !l.readerSide:
		p.resent = true
		l.early = n.keepLast(append(l.early, p), l.writer.QoS.Depth)
		return
	}
	l.received, l.acknowledged = p.seq, n.now.Add(n.Latency)
	if p.dropped {
		n.recycle(p)
		return
	}
	p.deferred = r.defers && r.waiting < r.QoS.Depth/2 && bytes.Equal(l.last, p.payload)
	p.at, l.last = n.now, append(l.last[:0], p.payload...)
	if p.deferred {
		r.owner.deferred++
	}
	queue := r.owner.queue[r.owner.head:]
	if r.waiting < r.QoS.Depth {
		r.waiting++
	} else {
		oldest := slices.IndexFunc(queue, func(q *packet) bool { return q.local == r && q.event == ros.Sample })
		n.recycle(queue[oldest])
		r.owner.queue = slices.Delete(r.owner.queue, r.owner.head+oldest, r.owner.head+oldest+1)
	}
	r.owner.queue = append(r.owner.queue, p)
	r.owner.stir()
}
