package ros

import (
	"encoding/hex"
	"time"
)

// A Transport is one DDS participant that moves bytes. It knows nothing of ROS.
//
// One goroutine owns a Transport and its endpoints; only Wake may be called from others.
// Time comes from the Transport too, so that an in-memory one can run on a virtual clock.
type Transport interface {
	// Vendor is the middleware, which decides how requests and replies are paired.
	Vendor() Vendor
	// Participant is the participant's own GUID.
	Participant() GUID

	NewReader(Endpoint) (Reader, error)
	NewWriter(Endpoint) (Writer, error)

	// Next fills ev with the oldest waiting event and reports whether there was one. It never
	// blocks, and does not allocate for a Sample.
	Next(ev *Event) bool
	// Wait returns once an event is waiting, Wake is called, or Now reaches until, which may be Never.
	Wait(until Monotonic)
	// Wake makes the current or the next Wait return.
	Wake()

	// Now is monotonic time since an arbitrary start.
	Now() Monotonic
	// Wall is the system time.
	Wall() time.Time
	// Virtual reports whether these clocks are simulated, so that time passes only between turns.
	Virtual() bool

	Close() error
}

// A nodeTransport is a Transport on ROS 2's own rcl. That knows of nodes, clients and services, keeps
// the graph of node names, and pairs replies with requests as Fast DDS does.
type nodeTransport interface {
	// RMW names the implementation that rcl has loaded.
	RMW() string
	// Join names the node, before any endpoint is made.
	Join(name, namespace string) error
	// NewPair makes a client, which reads replies and writes requests, or a service, which does the reverse.
	NewPair(read, write Endpoint) (Reader, Writer, error)
	// Peers returns a ReaderFound or WriterFound for each endpoint that is on a topic now. Next
	// reports only those on topics in use.
	Peers(topic string) []Event
}

// A Reader delivers its samples through Transport.Next. When more than its depth are waiting, the
// oldest are dropped.
type Reader interface {
	GUID() GUID
	Close() error
}

// A deferringReader is a Reader that can do what Subscription.DeferRepeats asks for.
type deferringReader interface{ DeferRepeats(on bool) }

// A Writer sends serialized samples.
type Writer interface {
	GUID() GUID
	// Write sends payload, encapsulation header included, without waiting for the network, and
	// keeps no reference to it. Fast DDS sends a non-zero related as inline QoS and returns the
	// sample's sequence number; Cyclone DDS has neither.
	Write(payload []byte, related SampleID) (seq int64, err error)
	// Acknowledged reports whether every matched reliable reader has acknowledged every sample.
	// A killed peer stays matched until its lease ends, but stops acknowledging at once.
	Acknowledged() bool
	// Connected reports whether every matched reader has matched the writer too. Until then, a
	// reader may drop what is written.
	Connected() bool
	Close() error
}

// Endpoint describes a reader or writer in DDS terms, such as topic rt/odom and type
// nav_msgs::msg::dds_::Odometry_.
type Endpoint struct {
	Topic    string
	Type     string
	QoS      QoS
	UserData string
}

// QoS is a keep-last quality of service.
type QoS struct {
	BestEffort bool          // otherwise reliable
	Latched    bool          // transient-local; otherwise volatile
	Depth      int           // not known for remote endpoints
	Lifespan   time.Duration // zero is for ever
}

// EventKind says which fields of an Event are set.
type EventKind uint8

// The kinds of Event. Endpoints of the own participant are found and matched like any other.
// Matches come in any order relative to ReaderFound, WriterFound and Lost.
const (
	Sample      EventKind = iota // Local, Remote, Seq, Payload; on Fast DDS also Related
	Matched                      // Local, Remote
	Unmatched                    // Local, Remote
	ReaderFound                  // Remote, Endpoint
	WriterFound                  // Remote, Endpoint
	Lost                         // Remote, Clean: an endpoint that was found is gone
	Discovered                   // once, after the endpoints that were there before this participant joined
)

// An Event is a received sample or a change in the graph.
type Event struct {
	Kind     EventKind
	Local    GUID  // our reader or writer
	Remote   GUID  // the peer's endpoint
	Seq      int64 // grows with each sample of a writer; on Cyclone DDS, the source timestamp
	Related  SampleID
	Payload  []byte        // read-only, and valid until the next call of Next even if the reader closes
	Waited   time.Duration // since it arrived, for a sample that did not end a Wait; see Subscription.DeferRepeats
	Endpoint Endpoint
	Node     string // of a found endpoint, if the transport knows; it is found again when that changes
	Clean    bool   // it was withdrawn, or its process left in order; false if that is not certain
}

// SampleID names one sample of one writer.
type SampleID struct {
	GUID GUID
	Seq  int64
}

// GUID names a DDS participant or endpoint.
type GUID [16]byte

// Prefix is the part of a GUID that a participant shares with its endpoints.
type Prefix [12]byte

// Prefix identifies the participant that g belongs to.
func (g GUID) Prefix() Prefix { return Prefix(g[:12]) }

// Vendor is the middleware that made g, unless DDS security is on.
func (g GUID) Vendor() Vendor { return Vendor(g[0])<<8 | Vendor(g[1]) }

func (g GUID) String() string { return hex.EncodeToString(g[:]) }

// Vendor is an RTPS vendor id.
type Vendor uint16

// The middlewares that btexec speaks.
const (
	FastDDS    Vendor = 0x010f
	CycloneDDS Vendor = 0x0110
	// AnyRMW is whichever middleware the robot's own rcl has loaded. It is no RTPS vendor.
	AnyRMW Vendor = 0x7f00
)

// RMW is the value of RMW_IMPLEMENTATION that selects v, or "" for another vendor.
func (v Vendor) RMW() string {
	switch v {
	case FastDDS:
		return "rmw_fastrtps_cpp"
	case CycloneDDS:
		return "rmw_cyclonedds_cpp"
	}
	return ""
}
