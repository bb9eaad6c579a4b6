//go:build cgo && linux

package middleware_test

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/btexec/btexec/internal/testkit/loopback"
	"github.com/btexec/btexec/internal/testkit/wiretest"
	"github.com/btexec/btexec/pkg/ros"
)

// A caller is a pinger that an echo should or should not answer.
type caller struct {
	name  string
	net   *wiretest.Net
	heard bool
}

// expectCallers starts the callers. Those to be answered are the proof that the others had time.
func expectCallers(t *testing.T, callers ...caller) {
	t.Helper()
	var started []*wiretest.Process
	for _, c := range callers {
		started = append(started, c.net.StartRole(t, pingRole))
	}
	for i, c := range callers {
		if started[i].Expect(t, "ready"); c.heard {
			started[i].Expect(t, "answered")
		}
	}
	time.Sleep(quiet)
	for i, c := range callers {
		if !c.heard && strings.Contains(started[i].Output(), "answered") {
			t.Errorf("the caller %s was answered", c.name)
		}
	}
}

func writeFile(t *testing.T, name, text string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), name)
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

func fastProfile(t *testing.T, transports, rtps string) string {
	return "FASTRTPS_DEFAULT_PROFILES_FILE=" + writeFile(t, "profile.xml",
		`<profiles xmlns="http://www.eprosima.com/XMLSchemas/fastRTPS_Profiles">`+transports+
			`<participant profile_name="p" is_default_profile="true"><rtps>`+rtps+`</rtps></participant></profiles>`)
}

// onHumblesRCL reports whether the variables are read by an rcl that knows no discovery range.
func onHumblesRCL(net *wiretest.Net) bool {
	return net.ThroughRCL() && net.Getenv("ROS_DISTRO") == "humble"
}

func TestDomainsAndTheSubnet(t *testing.T) {
	wiretest.Each(t, func(t *testing.T, net *wiretest.Net) {
		a, b := net.Hosts(t)
		a.With("ROS_DOMAIN_ID=232").StartRole(t, echoRole)
		expectCallers(t,
			caller{"in the domain", b.With("ROS_DOMAIN_ID=232"), true},
			caller{"in the default domain", b.With("ROS_DOMAIN_ID="), false},
			caller{"with the system's default", b.With("ROS_DOMAIN_ID=232", "ROS_AUTOMATIC_DISCOVERY_RANGE=SYSTEM_DEFAULT"), true},
			caller{"with discovery off", a.With("ROS_DOMAIN_ID=232", "ROS_AUTOMATIC_DISCOVERY_RANGE=OFF"), onHumblesRCL(net)})
	})
}

func TestLocalhostOnlySendsNothingOut(t *testing.T) {
	wiretest.Each(t, func(t *testing.T, net *wiretest.Net) {
		a, b := net.Hosts(t)
		local := a.With("ROS_DISTRO=jazzy", "ROS_LOCALHOST_ONLY=1", "ROS_STATIC_PEERS="+b.Address)
		local.StartRole(t, echoRole)
		expectCallers(t, caller{"here", local, true}, caller{"elsewhere", b.Net, false})
		if n := a.Sent(t); n != 0 {
			t.Errorf("%d packets left the host", n)
		}
	})
}

func TestLocalhostRangeAndStaticPeers(t *testing.T) {
	wiretest.Each(t, func(t *testing.T, net *wiretest.Net) {
		if onHumblesRCL(net) && net.Vendor == ros.CycloneDDS {
			t.Skip("Humble's rcl knows neither variable")
		}
		a, b := net.Hosts(t)
		const local = "ROS_AUTOMATIC_DISCOVERY_RANGE=LOCALHOST"
		a.With(local).StartRole(t, echoRole)
		expectCallers(t, caller{"here", a.With(local), true}, caller{"elsewhere", b.Net, false})
		expectCallers(t,
			caller{"with a static peer", b.With(local, "ROS_STATIC_PEERS=localhost; "+a.Address), true},
			caller{"on the subnet, with a static peer", b.With("ROS_STATIC_PEERS=" + a.Address), true})
	})
}

func TestDiscoveryServer(t *testing.T) {
	a, b := wiretest.New(t, ros.FastDDS).Hosts(t)
	a.With(fastProfile(t, "", `<prefix>44.53.00.5f.45.50.52.4f.53.49.4d.41</prefix><builtin>
		<discovery_config><discoveryProtocol>SERVER</discoveryProtocol></discovery_config>
		<metatrafficUnicastLocatorList><locator><udpv4><address>`+a.Address+`</address><port>11811</port></udpv4></locator>
		</metatrafficUnicastLocatorList></builtin>`)).StartRole(t, idleRole).Expect(t, "ready")
	client := "ROS_DISCOVERY_SERVER=" + a.Address + ":11811"
	a.With(client).StartRole(t, echoRole)
	expectCallers(t, caller{"with the server", b.With(client), true}, caller{"without it", b.Net, false})
	if onHumblesRCL(a.Net) {
		return // Fast DDS 2.9, on which Humble can be built, knows no ROS_SUPER_CLIENT
	}
	// A plain client is told only of the topics that it uses, and so not of a predecessor's actions.
	a.With(client).StartRole(t, statusRole)
	b.With(client).StartRole(t, surveyRole).Expect(t, "found rt/drive/_action/status")
}

// statusRole writes the status topic of an action.
var statusRole = role("status", topic("in", reliable), topic("drive/_action/status", reliable), doNothing)

// surveyRole has no endpoints, and lists the topics that are written.
var surveyRole = wiretest.Role{Name: "survey", Main: func() error {
	transport, err := open("")
	if err != nil {
		return err
	}
	for ev := new(ros.Event); ; {
		if !transport.Next(ev) {
			transport.Wait(ros.Never)
		} else if ev.Kind == ros.WriterFound {
			fmt.Println("found", ev.Endpoint.Topic)
		}
	}
}}

func TestVendorProfiles(t *testing.T) {
	wiretest.Each(t, func(t *testing.T, net *wiretest.Net) {
		a, b := net.Hosts(t)
		// Each profile allows only loopback.
		profile := fastProfile(t, `<transport_descriptors><transport_descriptor><transport_id>lo</transport_id><type>UDPv4</type>
			<interfaceWhiteList><address>127.0.0.1</address></interfaceWhiteList></transport_descriptor></transport_descriptors>`,
			`<userTransports><transport_id>lo</transport_id></userTransports><useBuiltinTransports>false</useBuiltinTransports>`)
		if net.Vendor == ros.CycloneDDS {
			profile = "CYCLONEDDS_URI=file://" + writeFile(t, "profile.xml",
				`<CycloneDDS><Domain Id="any"><General><Interfaces><NetworkInterface name="lo"/></Interfaces></General>
				<Discovery><MaxAutoParticipantIndex>20</MaxAutoParticipantIndex></Discovery>
				<Internal><SocketReceiveBufferSize min="100kB"/></Internal></Domain></CycloneDDS>`)
		}
		a.With(profile).StartRole(t, echoRole)
		expectCallers(t, caller{"here", a.With(profile), true}, caller{"elsewhere", b.Net, false})

		if net.ThroughRCL() && net.Vendor == ros.FastDDS {
			return // the RMW logs a profile that it cannot read, and goes on
		}
		name, _, _ := strings.Cut(profile, "=")
		for _, file := range []string{writeFile(t, "cut.xml", "<profiles"), filepath.Join(t.TempDir(), "missing.xml")} {
			expectRefusal(t, a.With(name+"="+file).StartRole(t, echoRole), cannotJoin)
		}
	})
}

// cannotJoin is how the middleware's own refusal is reported, directly or through rcl.
const cannotJoin = "cannot join domain|cannot make the node"

func expectRefusal(t *testing.T, p *wiretest.Process, cause string) {
	t.Helper()
	p.Expect(t, cause)
	if status := p.Wait(t); status != 1 || strings.Contains(p.Output(), "ready") {
		t.Errorf("exit status %d after %q", status, p.Output())
	}
}

// confinedRole is a pinger and its echo in a process that confines itself.
var confinedRole = wiretest.Role{Name: "confined", Main: func() error {
	if _, err := loopback.Confine(); err != nil {
		return err
	}
	failed := make(chan error)
	go func() { failed <- echoRole.Main() }()
	go func() { failed <- pingRole.Main() }()
	return <-failed
}}

func TestConfinementOverridesTheUsersVariables(t *testing.T) {
	wiretest.Each(t, func(t *testing.T, net *wiretest.Net) {
		a, b := net.Hosts(t)
		p := a.With("ROS_AUTOMATIC_DISCOVERY_RANGE=SUBNET", "ROS_STATIC_PEERS="+b.Address, "ROS_DISCOVERY_SERVER="+b.Address,
			"ROS_SECURITY_ENABLE=true", "ROS_SECURITY_STRATEGY=Enforce",
			fmt.Sprintf(`CYCLONEDDS_URI=<General><Interfaces><NetworkInterface address=%q/></Interfaces></General>`, a.Address),
			fastProfile(t, "", `<builtin><initialPeersList><locator><udpv4><address>`+b.Address+
				`</address></udpv4></locator></initialPeersList></builtin>`),
		).StartRole(t, confinedRole)
		p.Expect(t, "answered")
		if n := a.Sent(t); n != 0 {
			t.Errorf("%d packets left the host", n)
		}
	})
}

// A process that takes over the shared-memory port of a killed one may never hear its peers.
func TestFastDDSUsesNoSharedMemory(t *testing.T) {
	net := wiretest.New(t, ros.FastDDS)
	echo := net.StartRole(t, echoRole)
	talkToEcho(newProbe(t, net))
	maps, err := os.ReadFile(fmt.Sprintf("/proc/%d/maps", echo.Pid()))
	if err != nil {
		t.Fatal(err)
	}
	if port := regexp.MustCompile(`/dev/shm/fast\w+_port\d+`).Find(maps); port != nil {
		t.Errorf("the process has opened %s", port)
	}
}
