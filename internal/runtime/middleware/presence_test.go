//go:build cgo && linux

package middleware_test

import (
	"fmt"
	"syscall"
	"testing"
	"time"

	"github.com/btexec/btexec/internal/testkit/wiretest"
	"github.com/btexec/btexec/pkg/ros"
)

// withShortLease returns the same graph for processes whose death is noticed within two seconds,
// or as soon as an RMW that is not on DDS notices it.
func withShortLease(t *testing.T, net *wiretest.Net) *wiretest.Net {
	switch net.Vendor {
	case ros.AnyRMW:
		return net
	case ros.CycloneDDS:
		return net.With("CYCLONEDDS_URI=" + net.Getenv("CYCLONEDDS_URI") + "<Discovery><LeaseDuration>2s</LeaseDuration></Discovery>")
	}
	return net.With(fastProfile(t, "", `<builtin><discovery_config><leaseDuration><sec>2</sec></leaseDuration>
		<leaseAnnouncement><sec>0</sec><nanosec>200000000</nanosec></leaseAnnouncement></discovery_config></builtin>`))
}

func TestALeaseThatEndsIsNoCleanExit(t *testing.T) {
	wiretest.Each(t, func(t *testing.T, net *wiretest.Net) {
		p := newProbe(t, net)
		r := p.reader(pong)
		for _, signal := range []syscall.Signal{syscall.SIGKILL, syscall.SIGSTOP} {
			echo := withShortLease(t, net).StartRole(t, echoRole)
			writer := p.await(ros.Matched, r.GUID()).Remote
			echo.Signal(t, signal)
			if p.await(ros.Lost, writer).Clean {
				t.Errorf("a writer left cleanly after %v", signal)
			}
		}
	})
}

func TestAWithdrawnWriterLeavesCleanlyAfterItsLastSample(t *testing.T) {
	wiretest.Each(t, func(t *testing.T, net *wiretest.Net) {
		b := newProbe(t, net)
		a := newProbe(t, net)
		const rounds = 20
		for i := range rounds {
			w, r := connect(a, b, topic(fmt.Sprint("x", i), reliable))
			// Cyclone DDS holds samples back until the reader's first exchange with the writer.
			a.write(w, numbered(0, 8))
			writer := b.await(ros.Sample, r.GUID()).Remote
			a.write(w, numbered(1, 8))
			if i == rounds-1 {
				a.Close()
			} else {
				w.Close()
			}
			first, _ := b.within(wiretest.Patience, func(ev ros.Event) bool {
				return ev.Remote == writer && (ev.Kind == ros.Sample || ev.Kind == ros.Lost)
			})
			if first.Kind != ros.Sample || first.Payload == nil {
				t.Fatalf("round %d: the writer left before its last sample", i)
			}
			// rcl does not tell how a writer left, so there none may count as clean.
			if clean := b.await(ros.Lost, writer).Clean; clean == net.ThroughRCL() {
				t.Errorf("round %d: the writer's exit counts as clean: %v", i, clean)
			}
			r.Close()
		}
	})
}

func TestDiscoveredFollowsTheWritersThatWereThere(t *testing.T) {
	wiretest.Each(t, func(t *testing.T, net *wiretest.Net) {
		for range 2 {
			net.StartRole(t, echoRole).Expect(t, "ready")
		}
		p := newProbe(t, net)
		if net.ThroughRCL() {
			p.reader(pong) // only the topics in use are followed
		}
		writers := map[ros.GUID]bool{}
		for {
			ev, ok := p.within(wiretest.Patience, func(ros.Event) bool { return true })
			if !ok || ev.Kind == ros.Discovered {
				if !ok || len(writers) != 2 {
					t.Errorf("discovery ended: %v, after %d writers", ok, len(writers))
				}
				return
			}
			if ev.Kind == ros.WriterFound {
				writers[ev.Remote] = true
			}
		}
	})
}

func TestAWriterGivesANewBestEffortReaderTimeToConnect(t *testing.T) {
	wiretest.Each(t, func(t *testing.T, net *wiretest.Net) {
		p := newProbe(t, net)
		began := p.Now()
		connect(p, p, topic("x", ros.SensorQoS))
		if waited := p.Now().Sub(began); waited < 100*time.Millisecond {
			t.Errorf("connected after only %v", waited)
		}
	})
}
