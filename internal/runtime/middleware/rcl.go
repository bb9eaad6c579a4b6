package middleware

import (
	"fmt"
	"os"
	"strings"

	"github.com/btexec/btexec/internal/runtime/discovery"
	"github.com/btexec/btexec/internal/runtime/rmw"
	"github.com/btexec/btexec/pkg/ros"
)

// openThroughRCL joins the graph through the robot's own rcl, which reads most variables itself.
func openThroughRCL(enclave string, getenv func(string) string, warn func(string)) (ros.Transport, error) {
	vendor, version := rmw.Library()
	config, err := rclConfig(vendor, version, enclave, getenv, warn)
	if err != nil {
		return nil, err
	}
	return rmw.Open(config)
}

// rclConfig carries over to an RMW on Fast DDS or Cyclone DDS what the direct transport does
// differently from a stock node, where the promises depend on that.
func rclConfig(vendor ros.Vendor, version int, enclave string, getenv func(string) string, warn func(string)) (rmw.Config, error) {
	domain, err := readDomain(getenv)
	config := rmw.Config{Domain: domain, Enclave: enclave, DiscoveryWait: discovery.Usual, Variables: map[string]string{}}
	if err != nil || vendor == ros.AnyRMW {
		return config, err
	}
	properties, err := readSecurity(vendor, enclave, getenv, warn)
	if err != nil {
		return config, err
	}
	if len(properties) > 0 {
		// An RMW that does not know all of a complete enclave's files, as Humble's, would run open.
		config.Variables["ROS_SECURITY_STRATEGY"] = "Enforce"
	}
	n, err := readNetwork(vendor, getenv, warn)
	if err != nil {
		return config, err
	}
	config.DiscoveryWait = n.discoveryWait(vendor, vendor == ros.FastDDS)
	if len(n.peers) > 0 { // rcl would take a space after a semicolon as part of the name
		config.Variables["ROS_STATIC_PEERS"] = strings.Join(n.peers, ";")
	}
	if vendor == ros.FastDDS {
		n.configureFastDDS(&config, version, getenv)
	}
	return config, nil
}

// fastProfileVariables are those of the versions of Fast DDS whose XML is known. One that cannot
// read a profile goes on without it, on every interface.
var fastProfileVariables = map[int]string{2: "FASTRTPS_DEFAULT_PROFILES_FILE", 3: "FASTDDS_DEFAULT_PROFILES_FILE"}

func (n network) configureFastDDS(config *rmw.Config, version int, getenv func(string) string) {
	// Behind a discovery server, only a super client sees the actions that a predecessor used.
	config.Variables["ROS_SUPER_CLIENT"] = "TRUE"
	variable, known := fastProfileVariables[version]
	usersOwn := n.profile != "" || n.builtinTransports || hasDefaultProfile(getenv)
	if !known || usersOwn || n.reach == nobody {
		return
	}
	config.Files = map[string]string{variable: n.fastProfile(version)}
	// The profile does what these ask. The RMW would do it again, and add shared memory.
	config.Variables["ROS_AUTOMATIC_DISCOVERY_RANGE"] = "SYSTEM_DEFAULT"
	config.Variables["ROS_LOCALHOST_ONLY"] = ""
	config.Variables["ROS_STATIC_PEERS"] = ""
}

// hasDefaultProfile reports whether Fast DDS would read a profile from the working directory.
func hasDefaultProfile(getenv func(string) string) bool {
	if getenv("SKIP_DEFAULT_XML_FILE") == "1" {
		return false
	}
	_, err2 := os.Stat("DEFAULT_FASTRTPS_PROFILES.xml")
	_, err3 := os.Stat("DEFAULT_FASTDDS_PROFILES.xml")
	return err2 == nil || err3 == nil
}

// fastProfile is the XML that gives Fast DDS 2 or 3 the network settings of the direct transport.
//
// Above all it leaves shared memory out. A process that starts just after another was killed takes
// over its shared-memory port, while peers may go on writing to the dead one's. A watchdog or a
// restarted executor then hears nothing, and its cancels are never delivered.
func (n network) fastProfile(version int) string {
	var interfaces, builtin string
	switch n.reach {
	case loopbackOnly:
		interfaces = "<interfaceWhiteList><address>" + localhost + "</address></interfaceWhiteList>"
	case thisHost: // with a unicast locator given, Fast DDS adds no multicast one
		builtin = "<metatrafficUnicastLocatorList><locator><udpv4/></locator></metatrafficUnicastLocatorList>"
	}
	if peers := n.fastPeers(); len(peers) > 0 {
		const before, after = "<locator><udpv4><address>", "</address></udpv4></locator>"
		builtin += "<initialPeersList>" + before + strings.Join(peers, after+before) + after + "</initialPeersList>"
	}
	heartbeat := "heartbeatPeriod"
	if version >= 3 {
		heartbeat = "heartbeat_period"
	}
	return fmt.Sprintf(`<profiles>
<transport_descriptors><transport_descriptor>
  <transport_id>btexec</transport_id><type>UDPv4</type><non_blocking_send>true</non_blocking_send>
  <sendBufferSize>%[1]d</sendBufferSize><receiveBufferSize>%[1]d</receiveBufferSize>
  <maxInitialPeersRange>%[2]d</maxInitialPeersRange>%[3]s
</transport_descriptor></transport_descriptors>
<participant profile_name="btexec" is_default_profile="true"><rtps>
  <userTransports><transport_id>btexec</transport_id></userTransports><useBuiltinTransports>false</useBuiltinTransports>
  <builtin>%[4]s</builtin>
</rtps></participant>
<data_writer profile_name="btexec" is_default_profile="true">
  <times><%[5]s><sec>0</sec><nanosec>%[6]d</nanosec></%[5]s></times>
</data_writer>
</profiles>
`, socketBuffer, fastPeerPorts, interfaces, builtin, heartbeat, fastHeartbeat.Nanoseconds())
}
