package wiretest

import (
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strconv"
	"strings"
	"testing"
)

// A Host is a network namespace with loopback and one cable, which leads only to its twin.
type Host struct {
	// Net starts processes on the host, with ROS 2's default of discovery across the subnet.
	*Net
	Address string

	pid string // of a process that keeps the namespace alive
}

// Hosts makes two hosts joined by a cable. It skips the test where the system does not allow that.
func (n *Net) Hosts(t testing.TB) (a, b *Host) {
	t.Helper()
	n.NeedDDS(t)
	unshare := []string{"--net"}
	if os.Getuid() != 0 {
		unshare = append(unshare, "--map-root-user")
	}
	probe := slices.Concat(unshare, []string{"ip", "link", "add", "type", "veth"})
	if output, err := exec.Command("unshare", probe...).CombinedOutput(); err != nil {
		t.Skipf("cannot make network namespaces: %v: %s", err, output)
	}
	a = n.newHost(t, "10.0.0.1", unshare...)
	b = a.newHost(t, "10.0.0.2", "--net")
	a.run(t, "ip link add cable type veth peer name cable netns "+b.pid)
	for _, h := range []*Host{a, b} {
		// Without an IPv6 address the kernel sends nothing of its own. Loopback is left as
		// distributions ship it, without the multicast flag.
		h.run(t, "ip link set cable addrgenmode none; ip link set lo up; ip link set cable up; "+
			"ip address add "+h.Address+"/24 dev cable; ip route add default dev cable")
	}
	for _, h := range []*Host{a, b} {
		h.run(t, "until ip link show cable | grep -q 'state UP'; do sleep 0.02; done")
	}
	return a, b
}

func (n *Net) newHost(t testing.TB, address string, unshare ...string) *Host {
	t.Helper()
	keeper := n.Start(t, "unshare", append(unshare, "sh", "-c", "echo made; exec cat")...)
	keeper.Expect(t, "made")
	h := &Host{Address: address, pid: strconv.Itoa(keeper.Pid())}
	h.Net = n.With("ROS_LOCALHOST_ONLY=", "ROS_AUTOMATIC_DISCOVERY_RANGE=")
	h.host = h
	return h
}

// command is the command line that runs line on h, or here if h is nil.
func (h *Host) command(line ...string) []string {
	if h == nil {
		return line
	}
	enter := []string{"nsenter", "--target", h.pid, "--net"}
	if os.Getuid() != 0 {
		enter = append(enter, "--user", "--preserve-credentials")
	}
	return append(enter, line...)
}

func (h *Host) run(t testing.TB, script string) *Process {
	t.Helper()
	p := h.Start(t, "sh", "-ec", script)
	if status := p.Wait(t); status != 0 {
		t.Fatalf("%s: exit status %d", script, status)
	}
	return p
}

// Lose drops percent of the packets that reach h by the cable. It skips the test without nftables.
func (h *Host) Lose(t testing.TB, percent int) {
	t.Helper()
	if _, err := exec.LookPath("nft"); err != nil {
		t.Skip(err)
	}
	h.run(t, fmt.Sprintf(`nft 'table netdev loss { chain in { type filter hook ingress device cable priority 0;
		meta protocol ip numgen random mod 100 < %d counter drop; }; }'`, percent))
}

// Lost counts the packets that Lose has dropped.
func (h *Host) Lost(t testing.TB) int {
	t.Helper()
	packets, _ := strconv.Atoi(h.run(t, "nft list table netdev loss").Expect(t, `packets (\d+)`)[1]) // digits
	return packets
}

// Sent counts the packets that h has sent down the cable.
func (h *Host) Sent(t testing.TB) int {
	t.Helper()
	table, err := os.ReadFile("/proc/" + h.pid + "/net/dev")
	if err != nil {
		t.Fatal(err)
	}
	_, row, _ := strings.Cut(string(table), "cable:")
	const transmittedPackets = 9
	packets, err := strconv.Atoi(strings.Fields(row)[transmittedPackets])
	if err != nil {
		t.Fatal(err)
	}
	return packets
}
