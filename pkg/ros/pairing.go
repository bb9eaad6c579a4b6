package ros

import (
	"fmt"
	"strconv"

	"github.com/btexec/btexec/internal/runtime/roswire"
	"github.com/btexec/btexec/pkg/rosmsg"
)

// The vendors pair a reply with its request differently. Fast DDS sends a SampleID beside the
// payload. Cyclone DDS puts a tag between the payload's header and its body.

// A requestTag is eight bytes that name the client, then the number of its call.
type requestTag [16]byte

func tagOf(payload []byte) (tag requestTag, ok bool) {
	if len(payload) < rosmsg.HeaderSize+len(tag) {
		return tag, false
	}
	return requestTag(payload[rosmsg.HeaderSize:]), true
}

func (n *Node) addTag(payload []byte, tag requestTag) []byte {
	n.outgoing = roswire.WithID(n.outgoing, tag, payload)
	return n.outgoing
}

func (n *Node) removeTag(payload []byte) []byte {
	n.incoming = roswire.WithoutID(n.incoming, payload)
	return n.incoming
}

// pairID returns the user data by which Cyclone DDS nodes see that a reader and a writer belong together.
func (n *Node) pairID(key string) string {
	if n.transport.Vendor() != CycloneDDS {
		return ""
	}
	n.pairs++
	return key + "=" + n.transport.Participant().String() + "." + strconv.Itoa(n.pairs) + ";"
}

// vendorOf returns the middleware of a client's or server's endpoint. Under DDS security a GUID is
// a hash that does not tell, so the pair id does, once the endpoint is found.
func (n *Node) vendorOf(g GUID) Vendor {
	if !g.secured() {
		return g.Vendor()
	}
	switch p := n.graph.Peer(g); {
	case p == nil:
		return n.transport.Vendor()
	case userValue(p.UserData, "serviceid") != "" || userValue(p.UserData, "clientid") != "":
		return CycloneDDS
	}
	return FastDDS
}

func (g GUID) secured() bool { return g[0]&0x80 != 0 }

func (n *Node) otherVendor(p *Peer, role, name string) error {
	who := n.graph.describe(p, role, name)
	ours := n.transport.Vendor().RMW()
	if rcl, onRCL := n.transport.(nodeTransport); onRCL {
		ours = rcl.RMW()
	}
	if rmw := n.vendorOf(p.GUID).RMW(); rmw != "" {
		return fmt.Errorf("%s uses %s and this node %s, and calls between them go wrong; set RMW_IMPLEMENTATION=%s for both",
			who, rmw, ours, rmw)
	}
	return fmt.Errorf("%s uses an unknown middleware (DDS vendor %04x); start it with RMW_IMPLEMENTATION=%s",
		who, uint16(n.vendorOf(p.GUID)), ours)
}
