package memnet_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/btexec/btexec/internal/testkit/memnet"
	"github.com/btexec/btexec/pkg/ros"
)

// A pair is a writer and a reader in two participants.
type pair struct {
	*memnet.Network
	t        *testing.T
	from, to *memnet.Participant
	writer   ros.Writer
}

func newPair(t *testing.T, opts memnet.Options, writer ros.QoS) *pair {
	p := &pair{Network: memnet.New(opts), t: t}
	p.from, p.to = p.Join(), p.Join()
	var err error
	if p.writer, err = p.from.NewWriter(ros.Endpoint{Topic: "t", Type: "T", QoS: writer}); err != nil {
		t.Fatal(err)
	}
	return p
}

func (p *pair) read(qos ros.QoS) {
	if _, err := p.to.NewReader(ros.Endpoint{Topic: "t", Type: "T", QoS: qos}); err != nil {
		p.t.Fatal(err)
	}
	p.RunFor(time.Second)
}

func (p *pair) write(samples string) {
	for _, b := range []byte(samples) {
		if _, err := p.writer.Write([]byte{b}, ros.SampleID{}); err != nil {
			p.t.Fatal(err)
		}
	}
}

// take runs for a while, and returns the samples with + for a match and - for its end.
func (p *pair) take(d time.Duration) (got string) {
	p.RunFor(d)
	for ev := new(ros.Event); p.to.Next(ev); {
		got += map[ros.EventKind]string{ros.Sample: string(ev.Payload), ros.Matched: "+", ros.Unmatched: "-"}[ev.Kind]
	}
	return got
}

func want[T comparable](t *testing.T, got, want T) {
	t.Helper()
	if got != want {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestQoS(t *testing.T) {
	latched := ros.QoS{Latched: true, Depth: 9}
	for _, c := range []struct {
		writer, reader ros.QoS
		want           string
	}{
		{ros.DefaultQoS, ros.DefaultQoS, "+xyz"},
		{ros.DefaultQoS, ros.QoS{Depth: 2}, "+yz"},
		{ros.DefaultQoS, ros.SensorQoS, "+xyz"},
		{ros.SensorQoS, ros.DefaultQoS, ""},
		{ros.DefaultQoS, latched, ""},
		{latched, ros.DefaultQoS, "+xyz"},
		{ros.QoS{Latched: true, Depth: 2}, latched, "+bcxyz"},
		{ros.QoS{Latched: true, Depth: 2, Lifespan: time.Second}, latched, "+xyz"},
	} {
		p := newPair(t, memnet.Options{}, c.writer)
		p.write("abc")
		p.RunFor(time.Minute)
		p.read(c.reader)
		p.write("xyz")
		want(t, p.take(time.Second), c.want)
	}
}

func TestLossHoldsUpReliableSamplesAndDropsOthers(t *testing.T) {
	const samples = "abcdefghijklmnopqrstuvwxyz"
	for _, bestEffort := range []bool{false, true} {
		p := newPair(t, memnet.Options{Loss: 0.3, Jitter: time.Millisecond}, ros.QoS{Depth: 99})
		p.read(ros.QoS{BestEffort: bestEffort, Depth: 99})
		p.write(samples)
		got := p.take(time.Minute)
		want(t, slices.IsSorted([]byte(got)), true)
		want(t, got == "+"+samples, !bestEffort)
	}
}

func TestFaultDelaysAndDrops(t *testing.T) {
	var tapped string
	p := newPair(t, memnet.Options{
		Tap: func(s memnet.Sample) { tapped += string(s.Payload) },
		Fault: func(s memnet.Sample) (time.Duration, bool) {
			return map[byte]time.Duration{'b': time.Minute}[s.Payload[0]], s.Payload[0] == 'd'
		},
	}, ros.DefaultQoS)
	p.read(ros.DefaultQoS)
	p.write("abcd")
	want(t, p.take(time.Second), "+a")
	want(t, p.writer.Acknowledged(), false)
	want(t, p.take(time.Minute), "bc")
	want(t, p.writer.Acknowledged(), true)
	want(t, tapped, "abcd")
}

func TestCrashShowsAtTheEndOfTheLease(t *testing.T) {
	for vendor, lease := range map[ros.Vendor]time.Duration{ros.FastDDS: 20 * time.Second, ros.CycloneDDS: 10 * time.Second} {
		p := newPair(t, memnet.Options{Vendor: vendor}, ros.DefaultQoS)
		p.read(ros.DefaultQoS)
		p.from.Crash()
		want(t, p.take(lease-time.Millisecond), "+")
		want(t, p.take(2*time.Millisecond), "-")
	}
}

func TestFrozenReaderDoesNotAcknowledge(t *testing.T) {
	p := newPair(t, memnet.Options{}, ros.DefaultQoS)
	p.read(ros.DefaultQoS)
	p.to.Freeze(2 * time.Second)
	p.write("a")
	want(t, p.take(time.Second), "+")
	want(t, p.writer.Acknowledged(), false)
	want(t, p.take(2*time.Second), "a")
	want(t, p.writer.Acknowledged(), true)
}

func TestFreezeBeyondTheLeaseIsLostAndFound(t *testing.T) {
	p := newPair(t, memnet.Options{}, ros.LatchedQoS)
	p.write("a")
	p.read(ros.LatchedQoS)
	p.from.Freeze(time.Minute)
	want(t, p.take(30*time.Second), "+a-")
	want(t, p.take(time.Minute), "+a")
	p.write("b")
	want(t, p.take(time.Second), "b")
}

func TestWaitRunsTheNetwork(t *testing.T) {
	p := newPair(t, memnet.Options{Latency: time.Millisecond}, ros.DefaultQoS)
	p.read(ros.DefaultQoS)
	p.take(0)
	p.After(time.Second, func() { p.write("a") })
	p.to.Wait(ros.Never)
	want(t, p.Now().Sub(0), 2001*time.Millisecond)
	want(t, p.take(0), "a")
	p.to.Wake()
	p.to.Wait(ros.Monotonic(time.Hour))
	want(t, p.Now().Sub(0), 2001*time.Millisecond)
	p.to.Wait(ros.Monotonic(time.Hour))
	want(t, p.Now().Sub(0), time.Hour)
}

func TestBusyParticipantLetsTimePass(t *testing.T) {
	n := memnet.New(memnet.Options{})
	turns := 0
	n.Join().Drive(func() ros.Monotonic { turns++; return 0 })
	n.RunFor(time.Second)
	want(t, turns, 10001)
}

func TestSeedDecidesEverything(t *testing.T) {
	run := func(seed uint64) string {
		var trace strings.Builder
		p := newPair(t, memnet.Options{Seed: seed, Jitter: time.Second, Discovery: time.Second, Loss: 0.2}, ros.DefaultQoS)
		p.to.Drive(func() ros.Monotonic {
			for ev := new(ros.Event); p.to.Next(ev); {
				fmt.Fprintln(&trace, p.Now(), *ev)
			}
			return ros.Never
		})
		p.read(ros.DefaultQoS)
		p.write("abcdef")
		p.RunFor(time.Minute)
		return trace.String()
	}
	want(t, run(1), run(1))
	want(t, run(1) == run(2), false)
}
