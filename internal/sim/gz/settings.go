package gz

import (
	"cmp"
	"fmt"
	"net"
	"net/netip"
	"os"
	"os/user"
	"strconv"
	"strings"
)

// Settings say where a Node finds Gazebo.
type Settings struct {
	Partition string
	Discovery *net.UDPAddr // a multicast group and port
}

// SettingsFrom reads the variables that Gazebo itself reads. It refuses those under which Gazebo
// speaks a protocol that a Node does not, since the two would wait for each other for ever.
func SettingsFrom(lookup func(name string) (string, bool)) (Settings, error) {
	get := func(name string) string {
		value, _ := lookup(name)
		return value
	}
	unsupported := ""
	switch {
	case cmp.Or(get("GZ_TRANSPORT_IMPLEMENTATION"), "zeromq") != "zeromq":
		unsupported = "GZ_TRANSPORT_IMPLEMENTATION"
	case get("GZ_TRANSPORT_TOPIC_STATISTICS") == "1":
		unsupported = "GZ_TRANSPORT_TOPIC_STATISTICS"
	case get("GZ_TRANSPORT_USERNAME") != "" && get("GZ_TRANSPORT_PASSWORD") != "":
		unsupported = "GZ_TRANSPORT_USERNAME"
	}
	if unsupported != "" {
		return Settings{}, fmt.Errorf("%s is set, but only Gazebo's plain ZeroMQ transport is supported; unset it here and for Gazebo", unsupported)
	}

	groupText, portText := cmp.Or(get("GZ_DISCOVERY_MULTICAST_IP"), "239.255.0.7"), cmp.Or(get("GZ_DISCOVERY_MSG_PORT"), "10317")
	group, err := netip.ParseAddr(groupText)
	if err != nil || !group.Is4() || !group.IsMulticast() {
		return Settings{}, fmt.Errorf("GZ_DISCOVERY_MULTICAST_IP is %q, which is no IPv4 multicast address", groupText)
	}
	port, err := strconv.ParseUint(strings.TrimSpace(portText), 10, 16)
	if err != nil || port == 0 {
		return Settings{}, fmt.Errorf("GZ_DISCOVERY_MSG_PORT is %q, which is no port from 1 to 65535", portText)
	}
	partition, given := lookup("GZ_PARTITION")
	if !given {
		partition = defaultPartition()
	}
	return Settings{partition, net.UDPAddrFromAddrPort(netip.AddrPortFrom(group, uint16(port)))}, nil
}

func defaultPartition() string {
	host, _ := os.Hostname()
	if u, err := user.Current(); err == nil {
		return host + ":" + u.Username
	}
	return host + ":"
}
