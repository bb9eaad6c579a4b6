//go:build cgo && linux

package middleware_test

import (
	"bytes"
	"crypto/rand"
	"encoding/binary"
	"os"
	"testing"
	"time"

	"github.com/btexec/btexec/internal/runtime/middleware"
	"github.com/btexec/btexec/internal/testkit/wiretest"
	"github.com/btexec/btexec/pkg/ros"
)

func TestMain(m *testing.M) {
	wiretest.Main(m, echoRole, pingRole, idleRole, statusRole, surveyRole, confinedRole)
}

func topic(name string, qos ros.QoS) ros.Endpoint {
	return ros.Endpoint{Topic: "rt/" + name, Type: "std_msgs::msg::dds_::UInt8MultiArray_", QoS: qos}
}

var reliable = ros.QoS{Depth: 10}

// numbered is a UInt8MultiArray with size bytes of data, whose data_offset is n.
func numbered(n, size int) []byte {
	payload := []byte{0, 1, 0, 0}
	for _, field := range []int{0, n, size} {
		payload = binary.LittleEndian.AppendUint32(payload, uint32(field))
	}
	for i := range size {
		payload = append(payload, byte(i%251))
	}
	return payload
}

func number(ev ros.Event) int { return int(binary.LittleEndian.Uint32(ev.Payload[8:])) }

// A probe is a Transport that keeps its events until a test asks for them.
type probe struct {
	ros.Transport
	t      *testing.T
	events []ros.Event
}

func newProbe(t *testing.T, net *wiretest.Net) *probe {
	t.Helper()
	p := &probe{Transport: net.Open(t), t: t}
	if err := join(p.Transport); err != nil {
		t.Fatal(err)
	}
	return p
}

// join gives the transport on rcl the node that it needs, as ros.NewNode would.
func join(transport ros.Transport) error {
	if rcl, ok := transport.(interface {
		Join(name, namespace string) error
	}); ok {
		return rcl.Join("probe_"+rand.Text(), "/")
	}
	return nil
}

// open is middleware.Open and join, for a role.
func open(enclave string) (ros.Transport, error) {
	transport, err := middleware.Open(enclave, os.Getenv)
	if err != nil {
		return nil, err
	}
	return transport, join(transport)
}

// onlyDirectly skips a test of something that rcl does not offer.
func onlyDirectly(t *testing.T, net *wiretest.Net, why string) {
	t.Helper()
	if net.ThroughRCL() {
		t.Skip(why)
	}
}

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

// matchOf waits until one of the probe's endpoints has matched another, and returns that.
func (p *probe) matchOf(own ros.GUID) ros.GUID {
	p.t.Helper()
	ev, ok := p.within(wiretest.Patience, func(ev ros.Event) bool { return ev.Kind == ros.Matched && ev.Local == own })
	if !ok {
		p.t.Fatalf("%v has no match among %+v", own, p.events)
	}
	return ev.Remote
}

// connect makes a writer on from and a reader on to, and waits until each has matched the other.
func connect(from, to *probe, e ros.Endpoint) (ros.Writer, ros.Reader) {
	from.t.Helper()
	w, r := from.writer(e), to.reader(e)
	from.matchOf(w.GUID())
	to.matchOf(r.GUID())
	wiretest.Eventually(from.t, "the writer to connect", w.Connected)
	return w, r
}
