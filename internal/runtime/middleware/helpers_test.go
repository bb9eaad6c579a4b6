//go:build cgo && linux

package middleware_test

import (
	"bytes"
	"encoding/binary"
	"testing"
	"time"

	"github.com/btexec/btexec/internal/testkit/wiretest"
	"github.com/btexec/btexec/pkg/ros"
)

func TestMain(m *testing.M) { wiretest.Main(m, echoRole, pingRole, idleRole, surveyRole, confinedRole) }

func topic(name string, qos ros.QoS) ros.Endpoint {
	return ros.Endpoint{Topic: "rt/" + name, Type: "test::msg::dds_::Bytes_", QoS: qos}
}

var reliable = ros.QoS{Depth: 10}

// numbered is a payload of size bytes that holds n.
func numbered(n, size int) []byte {
	payload := binary.LittleEndian.AppendUint32([]byte{0, 1, 0, 0}, uint32(n))
	for len(payload) < size {
		payload = append(payload, byte(len(payload)%251))
	}
	return payload
}

func number(ev ros.Event) int { return int(binary.LittleEndian.Uint32(ev.Payload[4:])) }

// A probe is a Transport that keeps its events until a test asks for them.
type probe struct {
	ros.Transport
	t      *testing.T
	events []ros.Event
}

func newProbe(t *testing.T, net *wiretest.Net) *probe { return &probe{Transport: net.Open(t), t: t} }

func (p *probe) reader(e ros.Endpoint) ros.Reader {
	p.t.Helper()
	r, err := p.NewReader(e)
	if err != nil {
		p.t.Fatal(err)
	}
	return r
}

func (p *probe) writer(e ros.Endpoint) ros.Writer {
	p.t.Helper()
	w, err := p.NewWriter(e)
	if err != nil {
		p.t.Fatal(err)
	}
	return w
}

func (p *probe) write(w ros.Writer, payload []byte) {
	p.t.Helper()
	if _, err := w.Write(payload, ros.SampleID{}); err != nil {
		p.t.Fatal(err)
	}
}

// within removes and returns the oldest event that passes test, waiting up to limit for one.
func (p *probe) within(limit time.Duration, test func(ros.Event) bool) (ros.Event, bool) {
	for deadline := p.Now().Add(limit); ; p.Wait(deadline) {
		for ev := (ros.Event{}); p.Next(&ev); {
			ev.Payload = bytes.Clone(ev.Payload)
			p.events = append(p.events, ev)
		}
		for i, ev := range p.events {
			if test(ev) {
				p.events = append(p.events[:i], p.events[i+1:]...)
				return ev, true
			}
		}
		if p.Now() >= deadline {
			return ros.Event{}, false
		}
	}
}

// await waits for an event of a kind whose Local or Remote is guid.
func (p *probe) await(kind ros.EventKind, guid ros.GUID) ros.Event {
	p.t.Helper()
	ev, ok := p.within(wiretest.Patience, func(ev ros.Event) bool {
		return ev.Kind == kind && (ev.Local == guid || ev.Remote == guid)
	})
	if !ok {
		p.t.Fatalf("no event of kind %d for %v among %+v", kind, guid, p.events)
	}
	return ev
}

// connect makes a writer on from and a reader on to, and waits until each has matched the other.
func connect(from, to *probe, e ros.Endpoint) (ros.Writer, ros.Reader) {
	from.t.Helper()
	w, r := from.writer(e), to.reader(e)
	from.await(ros.Matched, r.GUID())
	to.await(ros.Matched, w.GUID())
	return w, r
}
