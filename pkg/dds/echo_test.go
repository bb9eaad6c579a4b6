//go:build cgo && linux

package dds_test

import (
	"fmt"
	"math"
	"os"
	"syscall"
	"testing"

	"github.com/btexec/btexec/internal/wiretest"
	"github.com/btexec/btexec/pkg/dds"
	"github.com/btexec/btexec/pkg/ros"
)

var (
	ping = topic("ping", ros.QoS{Depth: 10, Latched: true})
	pong = topic("pong", ros.QoS{Depth: 10, Latched: true})
)

// echoRole repeats ping on pong, in the enclave that its argument names.
var echoRole = wiretest.Role{Name: "echo", Main: func() error {
	transport, err := dds.Open(append(os.Args, "")[1])
	if err != nil {
		return err
	}
	if _, err := transport.NewReader(ping); err != nil {
		return err
	}
	w, err := transport.NewWriter(pong)
	if err != nil {
		return err
	}
	fmt.Println("ready")
	for ev := (ros.Event{}); ; transport.Wait(math.MaxInt64) {
		for transport.Next(&ev) {
			if ev.Kind != ros.Sample {
				continue
			}
			if _, err := w.Write(ev.Payload, ros.SampleID{}); err != nil {
				return err
			}
			fmt.Println("echoed", number(ev))
		}
	}
}}

// talkToEcho returns the ping writer once an echo has answered it.
func talkToEcho(p *probe) ros.Writer {
	p.t.Helper()
	w, r := p.writer(ping), p.reader(pong)
	p.write(w, numbered(1, 8))
	p.await(ros.Sample, r.GUID())
	return w
}

func TestAcknowledgedRevealsAStoppedPeer(t *testing.T) {
	wiretest.Each(t, func(t *testing.T, net *wiretest.Net) {
		echo := net.StartRole(t, echoRole)
		p := newProbe(t, net)
		w := talkToEcho(p)
		wiretest.Eventually(t, "an acknowledgement", w.Acknowledged)

		echo.Signal(t, syscall.SIGSTOP)
		// Writes go on returning long after the depth and every buffer are full.
		large := numbered(2, 100_000)
		for range 300 {
			p.write(w, large)
		}
		if w.Acknowledged() {
			t.Error("a frozen peer acknowledged")
		}
		echo.Signal(t, syscall.SIGCONT)
		wiretest.Eventually(t, "the thawed peer's acknowledgement", w.Acknowledged)

		echo.Kill()
		p.write(w, numbered(3, 8))
		if _, unmatched := p.within(quiet, func(ev ros.Event) bool { return ev.Kind == ros.Unmatched }); unmatched {
			t.Fatal("a killed peer was unmatched before its lease ended")
		}
		if w.Acknowledged() {
			t.Error("a killed peer acknowledged")
		}
	})
}
