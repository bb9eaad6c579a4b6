//go:build linux

package shim

/*
#cgo CXXFLAGS: -std=c++17 -O2 -g0
#cgo nocallback bt_next
#cgo nocallback bt_write
#cgo nocallback bt_acknowledged
#include "shim.h"
*/
import "C"

import (
	"errors"
	"runtime"
	"sync/atomic"
	"time"
	"unsafe"
)

// A Middleware opens participants.
type Middleware func(*C.bt_config, *C.bt_bell, *C.bt_error) *C.bt_participant

// The middlewares; nil if left out of the build.
var (
	FastDDS    Middleware
	CycloneDDS Middleware
)

// Config is bt_config.
type Config struct {
	Domain            int
	Name, UserData    string
	Properties        []string
	CycloneConfig     string
	ProfileFile       string
	BuiltinTransports bool
	LoopbackOnly      bool
	NoMulticast       bool
	DiscoveryServer   bool
	Alone             bool
	Peers             []string
	PeerPorts         int
	Heartbeat         time.Duration
	SocketBuffer      int
}

// Spec is bt_spec.
type Spec struct {
	Topic, Type, UserData string
	BestEffort, Latched   bool
	Depth                 int
	Lifespan              time.Duration
}

// A Bell is bt_bell.
type Bell struct {
	news     atomic.Pointer[byte]
	Sleeping atomic.Uint32
	ring     int32
}

// NewBell returns a Bell that is rung through an eventfd.
func NewBell(ring int) *Bell { return &Bell{ring: int32(ring)} }

// HasEvents reports whether an event is waiting.
func (b *Bell) HasEvents() bool { return b.news.Load() != nil }

// A Participant is a bt_participant.
type Participant struct {
	bell *Bell
	c    *C.bt_participant
	pin  runtime.Pinner
}

// Open makes a participant.
func (m Middleware) Open(c Config, bell *Bell) (*Participant, error) {
	var lent loan
	defer lent.Unpin()
	p := &Participant{bell: bell}
	p.pin.Pin(p.bell)
	var failure C.bt_error
	p.c = m(&C.bt_config{
		domain:             C.uint32_t(c.Domain),
		name:               lent.text(c.Name),
		user_data:          lent.text(c.UserData),
		properties:         lent.list(c.Properties),
		cyclone_config:     lent.text(c.CycloneConfig),
		profile_file:       lent.text(c.ProfileFile),
		builtin_transports: C.bool(c.BuiltinTransports),
		loopback_only:      C.bool(c.LoopbackOnly),
		no_multicast:       C.bool(c.NoMulticast),
		discovery_server:   C.bool(c.DiscoveryServer),
		alone:              C.bool(c.Alone),
		peers:              lent.list(c.Peers),
		peer_ports:         C.uint32_t(c.PeerPorts),
		heartbeat_ns:       C.uint32_t(c.Heartbeat),
		socket_buffer:      C.uint32_t(c.SocketBuffer),
	}, (*C.bt_bell)(unsafe.Pointer(p.bell)), &failure)
	if p.c == nil {
		p.pin.Unpin()
		return nil, errors.New(C.GoString(&failure.text[0]))
	}
	return p, nil
}

// GUID is the participant's own.
func (p *Participant) GUID() [16]byte { return fromC(C.bt_participant_guid(p.c)) }

// SlowDiscovery is bt_slow_discovery.
func (p *Participant) SlowDiscovery() bool { return bool(C.bt_slow_discovery(p.c)) }

// Close ends a participant whose endpoints have all been destroyed.
func (p *Participant) Close() {
	C.bt_close(p.c)
	p.bell.news.Store(nil)
	p.pin.Unpin()
}

// An Event is a bt_event. It and its payload are valid until the next call of Next.
type Event struct{ c *C.bt_event }

// Next takes the oldest event, if there is one.
func (p *Participant) Next() (Event, bool) {
	for {
		switch news := p.bell.news.Load(); {
		case news == nil:
			return Event{}, false
		case unsafe.Pointer(news) == unsafe.Pointer(p.bell):
			e := C.bt_next(p.c)
			return Event{e}, e != nil
		case p.bell.news.CompareAndSwap(news, nil):
			// Most turns have one event at most, and a call of C would wake the Go runtime's monitor thread.
			return Event{(*C.bt_event)(unsafe.Pointer(news))}, true
		}
	}
}

// These kinds of event only name another participant. One may be found more than once.
const (
	ParticipantFound = C.BT_PARTICIPANT_FOUND
	ParticipantLeft  = C.BT_PARTICIPANT_LEFT
)

// Kind is one of those, or else counts as ros.EventKind does.
func (e Event) Kind() uint8 { return uint8(e.c.kind) }

// Clean tells of a BT_LOST whether the endpoint left in order.
func (e Event) Clean() bool { return bool(e.c.clean) }

// GUIDs names our endpoint and the peer's.
func (e Event) GUIDs() (local, remote [16]byte) { return fromC(e.c.local), fromC(e.c.remote) }

// Sample is the content of a BT_SAMPLE.
func (e Event) Sample() (payload []byte, seq int64, related [16]byte, relatedSeq int64) {
	payload = unsafe.Slice((*byte)(e.c.payload), e.c.size)
	return payload, int64(e.c.seq), fromC(e.c.related), int64(e.c.related_seq)
}

// DeferredAt is when a sample that woke nobody arrived, on CLOCK_MONOTONIC, and otherwise 0.
func (e Event) DeferredAt() time.Duration { return time.Duration(e.c.deferred_at) }

// Found is the endpoint of a BT_READER_FOUND or BT_WRITER_FOUND.
func (e Event) Found() Spec {
	s := &e.c.found
	return Spec{
		Topic:      C.GoString(s.topic),
		Type:       C.GoString(s._type),
		UserData:   C.GoStringN(s.user_data, C.int(s.user_data_size)),
		BestEffort: bool(s.best_effort),
		Latched:    bool(s.latched),
	}
}

// An Endpoint is a bt_endpoint.
type Endpoint struct{ c *C.bt_endpoint }

// Create makes a reader or a writer.
func (p *Participant) Create(s Spec, writer bool) (Endpoint, error) {
	var lent loan
	defer lent.Unpin()
	var failure C.bt_error
	e := C.bt_create(p.c, &C.bt_spec{
		topic:          lent.text(s.Topic),
		_type:          lent.text(s.Type),
		user_data:      lent.text(s.UserData),
		user_data_size: C.size_t(len(s.UserData)),
		best_effort:    C.bool(s.BestEffort),
		latched:        C.bool(s.Latched),
		depth:          C.int32_t(s.Depth),
		lifespan_ns:    C.int64_t(s.Lifespan),
	}, C.bool(writer), &failure) //nolint:gocritic // it faults code that cgo generates
	if e == nil {
		return Endpoint{}, errors.New(C.GoString(&failure.text[0]))
	}
	return Endpoint{e}, nil
}

// Destroy ends an endpoint and drops its waiting events.
func (p *Participant) Destroy(e Endpoint) { C.bt_destroy(p.c, e.c) }

// GUID is the endpoint's own.
func (e Endpoint) GUID() [16]byte { return fromC(C.bt_endpoint_guid(e.c)) }

// Write is bt_write.
func (e Endpoint) Write(payload []byte, related [16]byte, relatedSeq int64) int64 {
	return int64(C.bt_write(e.c, (*C.uint8_t)(unsafe.SliceData(payload)), C.size_t(len(payload)),
		*(*C.bt_guid)(unsafe.Pointer(&related)), C.int64_t(relatedSeq)))
}

// Acknowledged is bt_acknowledged.
func (e Endpoint) Acknowledged() bool { return bool(C.bt_acknowledged(e.c)) }

// DeferRepeats is bt_defer_repeats.
func (e Endpoint) DeferRepeats(on bool) { C.bt_defer_repeats(e.c, C.bool(on)) }

func fromC(g C.bt_guid) [16]byte { return *(*[16]byte)(unsafe.Pointer(&g)) }

// A loan lends Go memory to C until Unpin.
type loan struct{ runtime.Pinner }

func (l *loan) text(s string) *C.char {
	first := &append([]byte(s), 0)[0]
	l.Pin(first)
	return (*C.char)(unsafe.Pointer(first))
}

func (l *loan) list(items []string) **C.char {
	list := make([]*C.char, len(items)+1)
	for i, s := range items {
		list[i] = l.text(s)
	}
	l.Pin(&list[0])
	return &list[0]
}
