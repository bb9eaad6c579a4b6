package ros

import (
	"fmt"
	"strconv"

	"github.com/btexec/btexec/pkg/rosmsg"
)

// The vendors pair a reply with its request differently. Fast DDS sends a SampleID beside the
// payload. Cyclone DDS puts a tag between the payload's header and its body.

// unknownSeq is the RTPS sequence number that stands for none.
const unknownSeq = -1 << 32

// A requestTag is eight bytes that name the client, then the number of its call.
type requestTag [16]byte

func tagOf(payload []byte) (tag requestTag, ok bool) {
	if len(payload) < rosmsg.HeaderSize+len(tag) {
		return tag, false
	}
	return requestTag(payload[rosmsg.HeaderSize:]), true
}

func (n *Node) addTag(payload []byte, tag requestTag) []byte {
	n.outgoing = withID(n.outgoing, tag, payload)
	return n.outgoing
}

func (n *Node) removeTag(payload []byte) []byte {
	n.incoming = withoutID(n.incoming, payload)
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

func (n *Node) otherVendor(p *Peer, role, name string) error {
	who := n.graph.describe(p, role, name)
	if rmw := p.GUID.Vendor().RMW(); rmw != "" {
		return fmt.Errorf("%s uses %s and this node %s, and calls between them go wrong; set RMW_IMPLEMENTATION=%s for both",
			who, rmw, n.transport.Vendor().RMW(), rmw)
	}
	return fmt.Errorf("%s uses an unknown middleware (DDS vendor %04x); start it with RMW_IMPLEMENTATION=%s",
		who, uint16(p.GUID.Vendor()), n.transport.Vendor().RMW())
}
