package rmw

import (
	"encoding/binary"
	"slices"

	"github.com/btexec/btexec/pkg/ros"
)

// A DDS RMW also lists the readers and writers of services. They are reported as peers that match
// nothing, so that package ros refuses a server of another vendor or definition as it does directly.

// otherVendor reports whether an endpoint is on Cyclone DDS while we are on Fast DDS, or the reverse.
// Those two misread each other's requests.
func (g *graph) otherVendor(l listing) bool {
	vendors := []ros.Vendor{ros.FastDDS, ros.CycloneDDS}
	theirs := ros.GUID(l.gid).Vendor()
	return theirs != g.vendor && slices.Contains(vendors, theirs) && slices.Contains(vendors, g.vendor)
}

// understood reports whether a client may have a server that reads its requests rightly.
func (g *graph) understood(client *local) bool {
	ofOurVendor := func(l listing) bool { return !g.otherVendor(l) }
	return len(client.listedEnds) == 0 || slices.ContainsFunc(client.listedEnds, ofOurVendor)
}

// addListedEnds adds the endpoints of our clients' servers.
func (g *graph) addListedEnds(peers map[ros.GUID]peer) {
	for _, client := range g.locals {
		for _, l := range client.listedEnds {
			process := prefixOf(string(l.gid[:len(ros.Prefix{})]))
			if g.otherVendor(l) {
				binary.BigEndian.PutUint16(process[:], uint16(ros.GUID(l.gid).Vendor()))
			}
			peers[guidOf(process, string(l.gid[:]))] = l.asPeer(client.Topic)
		}
	}
}
