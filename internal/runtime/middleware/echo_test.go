//go:build cgo && linux

package middleware_test

import (
	"fmt"
	"math"
	"os"
	"syscall"
	"testing"

	"github.com/btexec/btexec/internal/testkit/wiretest"
	"github.com/btexec/btexec/pkg/ros"
)

var (
	ping = topic("ping", ros.QoS{Depth: 10, Latched: true})
	pong = topic("pong", ros.QoS{Depth: 10, Latched: true})
)

// echoRole repeats ping on pong.
var echoRole = role("echo", ping, pong, func(w ros.Writer, heard []byte) error {
	if heard == nil {
		return nil
	}
	_, err := w.Write(heard, ros.SampleID{})
	return err
})

// pingRole sends one ping, and says when an echo has answered.
var pingRole = role("ping", pong, ping, func(w ros.Writer, heard []byte) error {
	if heard != nil {
		fmt.Println("answered")
		return nil
	}
	_, err := w.Write(numbered(1, 8), ros.SampleID{})
	return err
})

// idleRole is a participant that talks to neither.
var idleRole = role("idle", topic("in", reliable), topic("out", reliable), doNothing)

func doNothing(ros.Writer, []byte) error { return nil }

// role is a process, in the enclave that its argument names, that calls act once with nil and
// then with each sample of in.
func role(name string, in, out ros.Endpoint, act func(w ros.Writer, heard []byte) error) wiretest.Role {
	return wiretest.Role{Name: name, Main: func() error {
		transport, err := open(append(os.Args, "")[1])
		if err != nil {
			return err
		}
		if _, err := transport.NewReader(in); err != nil {
			return fmt.Errorf("cannot read %s: %w", in.Topic, err)
		}
		w, err := transport.NewWriter(out)
		if err != nil {
			return err
		}
		fmt.Println("ready")
		for ev, err := (ros.Event{}), act(w, nil); ; {
			switch {
			case err != nil:
				return err
			case !transport.Next(&ev):
				transport.Wait(math.MaxInt64)
			case ev.Kind == ros.Sample:
				err = act(w, ev.Payload)
			}
		}
	}}
}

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
		net.NeedDDS(t)
		echo := net.StartRole(t, echoRole)
		p := newProbe(t, net)
		w := talkToEcho(p)
		wiretest.Eventually(t, "an acknowledgement", w.Acknowledged)

		echo.Freeze(t)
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
