package loopback

import (
	"net"
	"os"
	"slices"
	"strconv"
	"testing"
)

func reserve(t *testing.T) *Domain {
	t.Helper()
	d, err := Reserve()
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(d.Release)
	return d
}

func TestReserveAvoidsTakenDomains(t *testing.T) {
	reserved, users, running := reserve(t), reserve(t), reserve(t)
	t.Setenv("ROS_DOMAIN_ID", strconv.Itoa(users.ID))
	node, err := net.ListenUDP("udp4", &net.UDPAddr{IP: net.IPv4(127, 0, 0, 1), Port: 7412 + 250*running.ID})
	if err != nil {
		t.Fatal(err)
	}
	defer node.Close()
	users.Release()
	running.Release()
	if id := reserve(t).ID; id == reserved.ID || id == users.ID || id == running.ID {
		t.Errorf("got %d beside %d, %d and %d", id, reserved.ID, users.ID, running.ID)
	}
}

func TestConfine(t *testing.T) {
	for _, name := range []string{"ROS_STATIC_PEERS", "ROS_SECURITY_ENABLE", "FASTDDS_ENVIRONMENT_FILE", "GZ_RELAY", "GZ_IP", "ROS_DISTRO"} {
		t.Setenv(name, "user")
	}
	t.Setenv("GZ_TRANSPORT_IMPLEMENTATION", "zenoh")
	t.Setenv("GZ_TRANSPORT_TOPIC_STATISTICS", "1")
	d, err := Confine()
	if err != nil {
		t.Fatal(err)
	}
	for name, want := range map[string]string{
		"ROS_STATIC_PEERS": "", "ROS_SECURITY_ENABLE": "", "FASTDDS_ENVIRONMENT_FILE": "", "GZ_RELAY": "",
		"GZ_TRANSPORT_IMPLEMENTATION": "zeromq", "GZ_TRANSPORT_TOPIC_STATISTICS": "",
		"GZ_IP": "127.0.0.1", "ROS_LOCALHOST_ONLY": "1", "ROS_DOMAIN_ID": strconv.Itoa(d.ID), "ROS_DISTRO": "user",
	} {
		if got := os.Getenv(name); got != want {
			t.Errorf("%s=%q, want %q", name, got, want)
		}
	}
	if own, child := slices.Sorted(slices.Values(os.Environ())), slices.Sorted(slices.Values(d.Environ())); !slices.Equal(own, child) {
		t.Error("a child's environment differs from the confined process's")
	}
}
