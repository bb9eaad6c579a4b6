package middleware

import (
	"cmp"
	"context"
	"fmt"
	"net"
	"strconv"
	"strings"
	"time"

	"github.com/btexec/btexec/internal/runtime/discovery"
	"github.com/btexec/btexec/pkg/ros"
)

const (
	maxDomain = 232 // the ports of higher ones do not fit in 16 bits

	// socketBuffer is asked of the kernel, which caps it at net.core.rmem_max and wmem_max. All
	// topics share a socket, so a large sample that fills the buffer costs others their packets.
	socketBuffer = 8 << 20

	// fastPeerPorts is how many participants' ports Fast DDS tries on each peer, as in rmw_fastrtps.
	fastPeerPorts = 32
	// fastHeartbeat is how often a Fast DDS writer asks for the acknowledgements that it lacks. Its
	// own 3 s would be how long a lost cancel stays lost.
	fastHeartbeat = 50 * time.Millisecond

	localhost      = "127.0.0.1"
	multicastGroup = "239.255.0.1"
)

// A reach is how far discovery goes by itself.
type reach int

const (
	subnet        reach = iota
	systemDefault       // the middleware's own settings, untouched
	thisHost            // no multicast; static peers may be elsewhere
	nobody
	loopbackOnly // ROS_LOCALHOST_ONLY: no interface but loopback
)

// network says whom a participant talks to.
type network struct {
	domain int
	reach  reach
	peers  []string // IPv4 addresses

	server            bool // a Fast DDS discovery server takes the place of announcements
	builtinTransports bool // the user chose Fast DDS's transports
	profile           string
}

func readNetwork(vendor ros.Vendor, getenv func(string) string, warn func(string)) (n network, err error) {
	if n.domain, err = readDomain(getenv); err != nil {
		return n, err
	}
	n.reach = readReach(getenv, warn)
	if peers := getenv("ROS_STATIC_PEERS"); n.reach == subnet || n.reach == thisHost {
		if n.peers, err = resolve(peers); err != nil {
			return n, fmt.Errorf("ROS_STATIC_PEERS: %w", err)
		}
	} else if peers != "" {
		warn("ROS_STATIC_PEERS is ignored with this ROS_LOCALHOST_ONLY or ROS_AUTOMATIC_DISCOVERY_RANGE")
	}
	n.server = getenv("ROS_DISCOVERY_SERVER") != ""
	if vendor == ros.CycloneDDS {
		n.profile = getenv("CYCLONEDDS_URI")
		if n.server {
			warn("ROS_DISCOVERY_SERVER is ignored: only Fast DDS has a discovery server")
		}
	} else {
		n.profile = cmp.Or(getenv("FASTDDS_DEFAULT_PROFILES_FILE"), getenv("FASTRTPS_DEFAULT_PROFILES_FILE"))
		builtin := getenv("FASTDDS_BUILTIN_TRANSPORTS")
		n.builtinTransports = builtin != "" && builtin != "UDPv4" // which is what we use anyway
	}
	return n, nil
}

func readDomain(getenv func(string) string) (int, error) {
	text := cmp.Or(strings.TrimSpace(getenv("ROS_DOMAIN_ID")), "0")
	// rcl reads it with strtoul in base 0, so 010 is domain 8.
	domain, err := strconv.ParseUint(text, 0, 32)
	if err != nil || domain > maxDomain {
		return 0, fmt.Errorf("ROS_DOMAIN_ID=%q: want a number from 0 to %d", text, maxDomain)
	}
	return int(domain), nil
}

func readReach(getenv func(string) string, warn func(string)) reach {
	switch only := getenv("ROS_LOCALHOST_ONLY"); only {
	case "1":
		// Where the robot's other nodes ignore it, it may only tighten what they are confined to.
		dropped := strings.ToLower(getenv("ROS_DISTRO")) >= "kilted"
		confined := getenv("ROS_AUTOMATIC_DISCOVERY_RANGE") == "LOCALHOST" && getenv("ROS_STATIC_PEERS") == ""
		if !dropped || confined {
			return loopbackOnly
		}
		warn("ROS_LOCALHOST_ONLY has no effect since Kilted: set ROS_AUTOMATIC_DISCOVERY_RANGE=LOCALHOST, and no ROS_STATIC_PEERS")
	case "", "0":
	default:
		warn(fmt.Sprintf("ROS_LOCALHOST_ONLY=%q has no effect: ROS 2 takes only 1", only))
	}
	switch text := getenv("ROS_AUTOMATIC_DISCOVERY_RANGE"); text {
	case "", "SUBNET":
		return subnet
	case "SYSTEM_DEFAULT":
		return systemDefault
	case "OFF":
		return nobody
	case "LOCALHOST":
	default:
		warn(fmt.Sprintf("ROS_AUTOMATIC_DISCOVERY_RANGE=%q is not SUBNET, LOCALHOST, OFF or SYSTEM_DEFAULT: using LOCALHOST", text))
	}
	return thisHost
}

// discoveryWait is the least time that a new participant gives the others to answer it.
func (n network) discoveryWait(vendor ros.Vendor, slow bool) time.Duration {
	onThisHost := n.reach == loopbackOnly || n.reach == nobody || n.reach == thisHost && len(n.peers) == 0
	switch {
	case slow:
		return discovery.Slow
	case vendor == ros.CycloneDDS && !onThisHost:
		return discovery.Repeated
	}
	return discovery.Usual
}

// resolve gives the address of each host in a list separated by semicolons.
func resolve(hosts string) ([]string, error) {
	var addresses []string
	for host := range strings.SplitSeq(hosts, ";") {
		if host = strings.TrimSpace(host); host == "" {
			continue
		}
		found, err := net.DefaultResolver.LookupNetIP(context.Background(), "ip4", host)
		if err != nil {
			return nil, err
		}
		addresses = append(addresses, found[0].Unmap().String())
	}
	return addresses, nil
}

// fastPeers is where Fast DDS announces itself; none means its default, the multicast group.
func (n network) fastPeers() []string {
	switch {
	case n.server:
		return nil
	case n.reach == loopbackOnly: // Humble's nodes listen to the group, later ones to their ports
		return []string{localhost, multicastGroup}
	case n.reach == thisHost:
		return append([]string{localhost}, n.peers...)
	case len(n.peers) > 0:
		return append([]string{multicastGroup}, n.peers...)
	}
	return nil
}

// cycloneConfig is our settings followed by the user's, which therefore win.
func (n network) cycloneConfig() string {
	var general, discovery string
	peers := n.peers
	switch n.reach {
	case loopbackOnly:
		general = `<Interfaces><NetworkInterface address="` + localhost + `"/></Interfaces>`
		peers = []string{localhost}
	case thisHost:
		general = "<AllowMulticast>false</AllowMulticast>"
		peers = append([]string{localhost}, peers...)
	case nobody:
		general = "<AllowMulticast>false</AllowMulticast>"
		discovery = "<ParticipantIndex>none</ParticipantIndex><Tag>ros_discovery_off_${CYCLONEDDS_PID}</Tag>"
	}
	if n.reach != nobody && n.reach != systemDefault {
		// Well-known ports let others find us by unicast. A domain has 120 pairs, the last fewer.
		last := min(119, (65535-7411-250*n.domain)/2)
		discovery = fmt.Sprintf("<ParticipantIndex>auto</ParticipantIndex><MaxAutoParticipantIndex>%d</MaxAutoParticipantIndex>", last)
	}
	if len(peers) > 0 {
		discovery += `<Peers><Peer address="` + strings.Join(peers, `"/><Peer address="`) + `"/></Peers>`
	}
	// Without lingering, closing a writer does not wait for a frozen reader.
	return fmt.Sprintf(`<CycloneDDS><Domain><General>%s</General><Discovery>%s</Discovery><Internal>`+
		`<WriterLingerDuration>0s</WriterLingerDuration>`+
		`<SocketReceiveBufferSize max="%[3]dB"/><SocketSendBufferSize max="%[3]dB"/>`+
		`</Internal></Domain></CycloneDDS>,%s`, general, discovery, socketBuffer, n.profile)
}
