//go:build cgo && linux

package middleware

import (
	"errors"
	"fmt"
	"net"
	"time"

	"github.com/btexec/btexec/internal/runtime/discovery"
	"github.com/btexec/btexec/internal/runtime/limits"
	"github.com/btexec/btexec/internal/runtime/shim"
	"github.com/btexec/btexec/pkg/ros"
)

const (
	// linger is the longest that Close waits for its last samples to be acknowledged.
	linger = 200 * time.Millisecond

	// settleTime is how long a reader is given to learn of a writer that has matched it, where no
	// retransmission would make up for a sample that came too soon.
	settleTime = 100 * time.Millisecond

	maxName = 255
)

// Vendors lists the middlewares that are built in, the default first.
func Vendors() []ros.Vendor {
	var built []ros.Vendor
	if shim.FastDDS != nil {
		built = append(built, ros.FastDDS)
	}
	if shim.CycloneDDS != nil {
		built = append(built, ros.CycloneDDS)
	}
	return built
}

type transport struct {
	*sleeper
	vendor      ros.Vendor
	guid        ros.GUID
	participant *shim.Participant
	endpoints   map[ros.GUID]*endpoint // nil once closed
	discovery   *discovery.Wait
	unreliable  map[ros.GUID]bool // the best-effort readers on the network
}

func open(s settings) (ros.Transport, error) {
	config := shim.Config{
		Domain:     s.domain,
		Name:       s.enclave,
		UserData:   "enclave=" + s.enclave + ";",
		Properties: s.security,
	}
	middleware := shim.FastDDS
	if s.vendor == ros.CycloneDDS {
		middleware = shim.CycloneDDS
		config.CycloneConfig = s.cycloneConfig()
	} else {
		config.ProfileFile = s.profile
		config.BuiltinTransports = s.builtinTransports
		config.LoopbackOnly = s.reach == loopbackOnly
		config.NoMulticast = s.reach == thisHost || s.reach == nobody
		config.DiscoveryServer = s.server
		config.Alone = s.reach == nobody
		config.Peers = s.fastPeers()
		config.PeerPorts = fastPeerPorts
		config.Heartbeat = fastHeartbeat
		config.SocketBuffer = socketBuffer
	}
	sleeper, err := newSleeper()
	if err != nil {
		return nil, fmt.Errorf("cannot make a timer: %w", err)
	}
	p, err := middleware.Open(config, sleeper.bell)
	if err != nil {
		sleeper.close()
		return nil, fmt.Errorf("%s cannot join domain %d: %w", s.vendor.RMW(), s.domain, err)
	}
	t := &transport{
		vendor:      s.vendor,
		guid:        p.GUID(),
		sleeper:     sleeper,
		participant: p,
		endpoints:   map[ros.GUID]*endpoint{},
		unreliable:  map[ros.GUID]bool{},
	}
	t.discovery = discovery.Start(s.discoveryWait(s.vendor, p.SlowDiscovery()), t.Wake)
	return t, nil
}

func (t *transport) Vendor() ros.Vendor    { return t.vendor }
func (t *transport) Participant() ros.GUID { return t.guid }
func (t *transport) Virtual() bool         { return false }
func (t *transport) Wall() time.Time       { return time.Now() }

// SlowDiscovery reports whether a new participant may take seconds to find a peer.
func (t *transport) SlowDiscovery() bool { return t.participant.SlowDiscovery() }

func (t *transport) Next(ev *ros.Event) bool {
	e, ok := t.participant.Next()
	for ok && t.noteParticipant(e) {
		e, ok = t.participant.Next()
	}
	if !ok {
		if !t.discovery.Ends() {
			return false
		}
		*ev = ros.Event{Kind: ros.Discovered}
		return true
	}
	*ev = ros.Event{Kind: ros.EventKind(e.Kind())}
	ev.Local, ev.Remote = e.GUIDs()
	switch ev.Kind {
	case ros.Sample:
		ev.Payload, ev.Seq, ev.Related.GUID, ev.Related.Seq = e.Sample()
		if at := e.DeferredAt(); at != 0 {
			ev.Waited = kernelTime() - at
		}
	case ros.ReaderFound, ros.WriterFound:
		s := e.Found()
		qos := ros.QoS{BestEffort: s.BestEffort, Latched: s.Latched}
		ev.Endpoint = ros.Endpoint{Topic: s.Topic, Type: s.Type, QoS: qos, UserData: s.UserData}
		if ev.Kind == ros.WriterFound {
			t.discovery.Accounted(ev.Remote.Prefix())
		} else if s.BestEffort {
			t.unreliable[ev.Remote] = true
		}
	case ros.Matched:
		if t.unreliable[ev.Remote] {
			t.endpoints[ev.Local].settledAt = t.Now().Add(settleTime)
		}
	case ros.Lost:
		ev.Clean = e.Clean()
		delete(t.unreliable, ev.Remote)
	}
	return true
}

// noteParticipant reports whether an event is about a whole participant, which only discovery needs to know.
func (t *transport) noteParticipant(e shim.Event) bool {
	switch e.Kind() {
	case shim.ParticipantFound:
		t.discovery.ParticipantFound(participantOf(e))
	case shim.ParticipantLeft:
		t.discovery.Accounted(participantOf(e))
	default:
		return false
	}
	return true
}

func participantOf(e shim.Event) ros.Prefix {
	_, remote := e.GUIDs()
	return ros.GUID(remote).Prefix()
}

func (t *transport) Close() error {
	if t.endpoints == nil {
		return nil
	}
	deadline := t.Now().Add(linger)
	for _, e := range t.endpoints {
		for e.writer && !e.Acknowledged() && t.Now() < deadline {
			time.Sleep(time.Millisecond)
		}
	}
	for _, e := range t.endpoints {
		e.destroy()
	}
	t.endpoints = nil
	t.discovery.Stop()
	t.participant.Close()
	t.close()
	return nil
}

func (t *transport) NewReader(e ros.Endpoint) (ros.Reader, error) { return t.create(e, false) }
func (t *transport) NewWriter(e ros.Endpoint) (ros.Writer, error) { return t.create(e, true) }

func (t *transport) create(e ros.Endpoint, writer bool) (ros.Writer, error) {
	switch {
	case t.endpoints == nil:
		return nil, net.ErrClosed
	case len(e.Topic) > maxName || len(e.Type) > maxName: // Fast DDS would cut them short
		return nil, fmt.Errorf("topic %s: a DDS topic or type name has at most %d characters", e.Topic, maxName)
	}
	if err := limits.CheckDepth(e.QoS.Depth); err != nil {
		return nil, err
	}
	c, err := t.participant.Create(shim.Spec{
		Topic:      e.Topic,
		Type:       e.Type,
		UserData:   e.UserData,
		BestEffort: e.QoS.BestEffort,
		Latched:    e.QoS.Latched,
		Depth:      max(e.QoS.Depth, 1),
		Lifespan:   e.QoS.Lifespan,
	}, writer)
	if err != nil {
		return nil, fmt.Errorf("topic %s: %w", e.Topic, err)
	}
	made := &endpoint{owner: t, c: c, guid: c.GUID(), writer: writer}
	t.endpoints[made.guid] = made
	return made, nil
}

// An endpoint is a reader or a writer.
type endpoint struct {
	owner     *transport // nil once closed
	c         shim.Endpoint
	guid      ros.GUID
	writer    bool
	settledAt ros.Monotonic // when its best-effort readers can be taken to know it
}

var errRefused = errors.New("the middleware refused the sample")

func (e *endpoint) GUID() ros.GUID { return e.guid }

func (e *endpoint) Write(payload []byte, related ros.SampleID) (int64, error) {
	if e.owner == nil {
		return 0, net.ErrClosed
	}
	if err := limits.CheckPayload(payload); err != nil {
		return 0, err
	}
	seq := e.c.Write(payload, related.GUID, related.Seq)
	if seq < 0 {
		return 0, errRefused
	}
	return seq, nil
}

func (e *endpoint) Acknowledged() bool { return e.owner == nil || e.c.Acknowledged() }

func (e *endpoint) Connected() bool { return e.owner != nil && e.owner.Now() >= e.settledAt }

func (e *endpoint) DeferRepeats(on bool) {
	if e.owner != nil {
		e.c.DeferRepeats(on)
	}
}

func (e *endpoint) Close() error {
	if e.owner != nil {
		e.destroy()
	}
	return nil
}

func (e *endpoint) destroy() {
	e.owner.participant.Destroy(e.c)
	delete(e.owner.endpoints, e.guid)
	e.owner = nil
}
