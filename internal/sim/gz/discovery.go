package gz

import (
	"encoding/binary"
	"errors"
	"net"
	"net/netip"
	"slices"
	"strings"
)

// The values of gz.msgs.Discovery.Type that a Node uses.
const (
	advertise     = 1
	subscribe     = 2
	heartbeat     = 4
	bye           = 5
	newConnection = 6
)

const (
	wireVersion = 10 // gz-transport 13
	hostScope   = 1  // the topic is offered to this machine only
)

var localhost = &net.UDPAddr{IP: net.IPv4(127, 0, 0, 1)}

// An announcement is a gz.msgs.Discovery.
type announcement struct {
	kind     int64
	process  string // the sender
	topic    string
	address  string // the publisher's ZeroMQ socket
	typeName string
	control  string // in newConnection, the publisher's process
}

// encode returns the datagram: a length, then the message.
func (a announcement) encode() []byte {
	w := writer{}.int(2, wireVersion).string(3, a.process).int(4, a.kind)
	switch a.kind {
	case subscribe:
		w = w.message(6, writer{}.string(1, a.topic))
	case advertise, newConnection:
		w = w.message(7, writer{}.string(1, a.topic).string(2, a.address).string(3, a.process).string(4, a.process).
			int(5, hostScope).message(6, writer{}.string(1, a.control).string(2, a.typeName)))
	}
	return append(binary.LittleEndian.AppendUint16(nil, uint16(len(w))), w...)
}

func decodeAnnouncement(datagram []byte) (a announcement, ok bool) {
	if len(datagram) < 2 || int(binary.LittleEndian.Uint16(datagram)) != len(datagram)-2 {
		return a, false
	}
	var err error
	r := reader{datagram[2:], &err}
	publisher := r.message(7)
	a = announcement{
		kind: r.int(4), process: r.string(3), topic: publisher.string(1), address: publisher.string(2),
		control: publisher.message(6).string(1), typeName: publisher.message(6).string(2),
	}
	if a.kind == subscribe {
		a.topic = r.message(6).string(1)
	}
	return a, r.int(2) == wireVersion && err == nil
}

// isLocal reports whether a ZeroMQ address is a TCP port on loopback.
func isLocal(address string) bool {
	rest, isTCP := strings.CutPrefix(address, "tcp://")
	port, err := netip.ParseAddrPort(rest)
	return isTCP && err == nil && port.Addr().IsLoopback()
}

// A beacon sends and receives announcements on the loopback interface.
type beacon struct {
	group *net.UDPAddr
	in    *net.UDPConn
	out   *net.UDPConn // Linux sends multicast through the interface that owns the source address
}

func openBeacon(group *net.UDPAddr) (*beacon, error) {
	interfaces, err := net.Interfaces()
	if err != nil {
		return nil, err
	}
	i := slices.IndexFunc(interfaces, func(i net.Interface) bool { return i.Flags&net.FlagLoopback != 0 })
	if i < 0 {
		return nil, errors.New("no loopback interface")
	}
	b := &beacon{group: group}
	if b.in, err = net.ListenMulticastUDP("udp4", &interfaces[i], group); err != nil {
		return nil, err
	}
	if b.out, err = net.ListenUDP("udp4", localhost); err != nil {
		return nil, errors.Join(err, b.in.Close())
	}
	return b, nil
}

// send is best effort: whatever matters is announced again with the next heartbeat.
func (b *beacon) send(a announcement) { _, _ = b.out.WriteToUDP(a.encode(), b.group) }

// listen hands over this machine's announcements until the beacon is closed.
func (b *beacon) listen(handle func(announcement)) {
	buffer := make([]byte, 1<<16)
	for {
		n, from, err := b.in.ReadFromUDP(buffer)
		if err != nil {
			return
		}
		if a, ok := decodeAnnouncement(buffer[:n]); ok && from.IP.IsLoopback() {
			handle(a)
		}
	}
}

func (b *beacon) close() error { return errors.Join(b.in.Close(), b.out.Close()) }
