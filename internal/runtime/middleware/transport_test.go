//go:build cgo && linux

package middleware_test

import (
	"bytes"
	"math"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/btexec/btexec/internal/testkit/wiretest"
	"github.com/btexec/btexec/pkg/ros"
)

// quiet is how long a test listens for something that must not happen.
const quiet = 700 * time.Millisecond

func TestSamplesArriveIntact(t *testing.T) {
	wiretest.Each(t, func(t *testing.T, net *wiretest.Net) {
		net.StartRole(t, echoRole)
		p := newProbe(t, net)
		vendor := net.Vendor
		if net.ThroughRCL() {
			vendor = ros.AnyRMW
		}
		if p.Vendor() != vendor || p.Participant().Vendor() != vendor {
			t.Errorf("vendor %x, participant %v", p.Vendor(), p.Participant())
		}
		w, r := p.writer(ping), p.reader(pong)
		var last int64
		for i, size := range []int{8, 9, 10, 11, 257, 1500, 65_000, 70_001, 1 << 20, 12} {
			want := numbered(i, size)
			p.write(w, want)
			ev := p.await(ros.Sample, r.GUID())
			if !bytes.HasPrefix(ev.Payload, want) || len(ev.Payload) > len(want)+3 {
				t.Errorf("%d bytes came back changed, as %d", size, len(ev.Payload))
			}
			if ev.Seq <= last || ev.Remote.Prefix() == p.Participant().Prefix() {
				t.Errorf("sample %d after %d, from %v", ev.Seq, last, ev.Remote)
			}
			last = ev.Seq
		}
	})
}

func TestGraphEvents(t *testing.T) {
	wiretest.Each(t, func(t *testing.T, net *wiretest.Net) {
		a, b := newProbe(t, net), newProbe(t, net)
		offered, requested := topic("x", ros.QoS{Latched: true}), topic("x", ros.QoS{BestEffort: true})
		if !net.ThroughRCL() {
			offered.UserData = "key=value;\x00more"
		}
		// expectPeer waits until a probe's endpoint has matched and found another, which it returns.
		expectPeer := func(p *probe, own ros.GUID, kind ros.EventKind, want ros.Endpoint) ros.GUID {
			t.Helper()
			peer := p.matchOf(own)
			got := p.await(kind, peer).Endpoint
			if net.ThroughRCL() {
				got.UserData = "" // the type's hash, from Iron on
			}
			if got != want {
				t.Errorf("found %+v, want %+v", got, want)
			}
			return peer
		}
		w := a.writer(offered)
		var writer ros.GUID
		for _, p := range []*probe{a, b} {
			r := p.reader(requested)
			writer = expectPeer(p, r.GUID(), ros.WriterFound, offered)
			reader := expectPeer(a, w.GUID(), ros.ReaderFound, requested)
			if !net.ThroughRCL() && (writer != w.GUID() || reader != r.GUID()) {
				t.Errorf("%v and %v were found as %v and %v", w.GUID(), r.GUID(), writer, reader)
			}
			r.Close()
			a.await(ros.Unmatched, reader)
			a.await(ros.Lost, reader)
		}
		b.await(ros.Matched, b.reader(requested).GUID())
		a.Close()
		b.await(ros.Unmatched, writer)
		b.await(ros.Lost, writer)
	})
}

func TestLatchedSamplesReachALateReader(t *testing.T) {
	wiretest.Each(t, func(t *testing.T, net *wiretest.Net) {
		a := newProbe(t, net)
		e := topic("x", ros.QoS{Latched: true, Depth: 3})
		w := a.writer(e)
		for i := range 5 {
			a.write(w, numbered(i, 8))
		}
		for _, p := range []*probe{a, newProbe(t, net)} {
			r := p.reader(e)
			for want := 2; want < 5; want++ {
				ev := p.await(ros.Sample, r.GUID())
				if number(ev) != want {
					t.Errorf("got %d, want %d", number(ev), want)
				}
				// Through rcl, each transport has its own names for the others' endpoints.
				if (p == a || !net.ThroughRCL()) && ev.Remote != w.GUID() {
					t.Errorf("got it from %v, want %v", ev.Remote, w.GUID())
				}
			}
		}
	})
}

func TestAFloodEvictsOnlyItsOwnTopic(t *testing.T) {
	wiretest.Each(t, func(t *testing.T, net *wiretest.Net) {
		a, b := newProbe(t, net), newProbe(t, net)
		stop, _ := connect(a, b, topic("stop", ros.QoS{Depth: 1}))
		flood, _ := connect(a, b, topic("flood", ros.QoS{Depth: 3}))
		a.write(stop, numbered(9999, 8))
		wiretest.Eventually(t, "the stop to arrive", stop.Acknowledged)
		for i := range 1000 {
			a.write(flood, numbered(i, 1000))
		}
		wiretest.Eventually(t, "the flood to arrive", flood.Acknowledged)
		var got []int
		for ev := (ros.Event{}); !slices.Contains(got, 999); b.Wait(b.Now().Add(wiretest.Patience)) {
			for b.Next(&ev) {
				if ev.Kind == ros.Sample {
					got = append(got, number(ev))
				}
			}
			b.Wake()
		}
		if net.Vendor == ros.AnyRMW { // with no acknowledgements, the reading began during the flood
			got = slices.DeleteFunc(got, func(n int) bool { return n < 997 })
		}
		if want := []int{9999, 997, 998, 999}; !slices.Equal(got, want) {
			t.Errorf("got %v, want %v", got, want)
		}
	})
}

func TestFastDDSRelatesSamples(t *testing.T) {
	net := wiretest.New(t, ros.FastDDS)
	onlyDirectly(t, net, "rcl relates replies to requests itself")
	a, b := newProbe(t, net), newProbe(t, net)
	w, r := connect(a, b, topic("x", reliable))
	for i, related := range []ros.SampleID{{GUID: r.GUID()}, {GUID: r.GUID(), Seq: 5<<32 + 7}} {
		seq, err := w.Write(numbered(i, 8), related)
		if ev := b.await(ros.Sample, r.GUID()); err != nil || seq != int64(i+1) || ev.Seq != seq || ev.Related != related {
			t.Errorf("wrote %d, %v related to %v; read %d related to %v", seq, err, related, ev.Seq, ev.Related)
		}
	}
}

func TestTopicsCrossVendors(t *testing.T) {
	net := wiretest.New(t, ros.FastDDS)
	net.On(t, ros.CycloneDDS).StartRole(t, echoRole)
	p := newProbe(t, net)
	if vendor := p.await(ros.Matched, talkToEcho(p).GUID()).Remote.Vendor(); vendor != ros.CycloneDDS && !net.ThroughRCL() {
		t.Errorf("the peer's vendor is %x", vendor)
	}
}

func TestWait(t *testing.T) {
	wiretest.Each(t, func(t *testing.T, net *wiretest.Net) {
		transport := newProbe(t, net)
		transport.await(ros.Discovered, ros.GUID{})
		until := transport.Now().Add(20 * time.Millisecond)
		// rcl's graph is read on a schedule, for which a Wait may end.
		if transport.Wait(until); transport.Now() < until && !net.ThroughRCL() {
			t.Error("Wait returned early")
		}
		// A lost wake-up would hang here.
		for range 2000 {
			go transport.Wake()
			transport.Wait(math.MaxInt64)
		}
		transport.Close()
		transport.Wake()
		transport.Wait(math.MaxInt64)
	})
}

func TestDeferredRepeatsWakeNobodyButAChangeDoes(t *testing.T) {
	wiretest.Each(t, func(t *testing.T, net *wiretest.Net) {
		a, b := newProbe(t, net), newProbe(t, net)
		w, r := connect(a, b, topic("stop", ros.QoS{Depth: 10}))
		reader, can := r.(interface{ DeferRepeats(bool) })
		if !can {
			t.Skip("this transport wakes for every sample")
		}
		reader.DeferRepeats(true)
		a.write(w, numbered(0, 8))
		b.await(ros.Sample, r.GUID())

		for range 100 {
			a.write(w, numbered(0, 8))
		}
		wiretest.Eventually(t, "the repeats to arrive", w.Acknowledged)
		const pause = 20 * time.Millisecond
		time.Sleep(pause)
		a.write(w, numbered(1, 8))
		if ev := b.await(ros.Sample, r.GUID()); number(ev) != 0 || ev.Waited < pause {
			t.Errorf("the repeats came as %d, after %s", number(ev), ev.Waited)
		}
		if ev := b.await(ros.Sample, r.GUID()); number(ev) != 1 || ev.Waited != 0 {
			t.Errorf("the change came as %d, after %s", number(ev), ev.Waited)
		}
	})
}

func TestPayloadOutlivesItsReader(t *testing.T) {
	wiretest.Each(t, func(t *testing.T, net *wiretest.Net) {
		p := newProbe(t, net)
		w, r := connect(p, p, topic("x", reliable))
		want := numbered(1, 40_000)
		p.write(w, want)
		p.write(w, want)
		var ev ros.Event
		wiretest.Eventually(t, "a sample", func() bool { return p.Next(&ev) && ev.Kind == ros.Sample })
		r.Close()
		w.Close()
		if !bytes.HasPrefix(ev.Payload, want) {
			t.Error("closing the reader changed the payload")
		}
		// With its endpoints gone, the topic can have another type.
		p.reader(ros.Endpoint{Topic: "rt/x", Type: "std_msgs::msg::dds_::Bool_", QoS: reliable})
	})
}

func TestMisuseIsAnError(t *testing.T) {
	wiretest.Each(t, func(t *testing.T, net *wiretest.Net) {
		p := newProbe(t, net)
		for _, e := range []ros.Endpoint{topic(strings.Repeat("x", 300), reliable), topic("x", ros.QoS{Depth: math.MaxInt})} {
			if _, err := p.NewReader(e); err == nil {
				t.Errorf("%+v was accepted", e)
			}
		}
		w := p.writer(topic("x", reliable))
		if _, err := w.Write([]byte{0, 1}, ros.SampleID{}); err == nil {
			t.Error("half a header was sent")
		}
		p.Close()
		if _, err := w.Write(numbered(1, 8), ros.SampleID{}); err == nil {
			t.Error("a closed writer wrote")
		}
		if _, err := p.NewWriter(topic("x", reliable)); err == nil || p.Next(new(ros.Event)) || w.Close() != nil {
			t.Error("a closed transport is still at work")
		}
	})
}

func TestSteadyTrafficDoesNotAllocate(t *testing.T) {
	for _, vendor := range wiretest.Vendors() { // not in parallel: allocations are counted for the process
		p := newProbe(t, wiretest.New(t, vendor))
		w, _ := connect(p, p, topic("x", reliable))
		payload, ev := numbered(1, 100), new(ros.Event)
		if n := testing.AllocsPerRun(200, func() {
			p.write(w, payload)
			w.Acknowledged()
			for !p.Next(ev) || ev.Kind != ros.Sample {
				p.Wait(math.MaxInt64)
			}
		}); n != 0 {
			t.Errorf("%s: %v allocations for a sample", wiretest.RMW(vendor), n)
		}
	}
}

// Fast DDS numbers a process's participants, and a number picks the ports.
func TestManyParticipantsInTurn(t *testing.T) {
	net := wiretest.New(t, ros.FastDDS)
	onlyDirectly(t, net, "the RMW numbers its participants itself")
	for range 130 {
		net.Open(t).Close()
	}
	net.StartRole(t, echoRole)
	talkToEcho(newProbe(t, net))
}
