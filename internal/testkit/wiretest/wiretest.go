// Package wiretest runs tests on the real DDS wire, confined to loopback, each in a domain of its
// own.
//
//	func TestMain(m *testing.M) { wiretest.Main(m) }
//
//	func TestX(t *testing.T) {
//		wiretest.Each(t, func(t *testing.T, net *wiretest.Net) {
//			transport := net.Open(t)
//			robot := net.Start(t, wiretest.Build(t, "cmd/simbot"))
//			robot.Expect(t, "ready")
//		})
//	}
//
// With BTEXEC_TRANSPORT=rmw and the build tag rmw, the same tests run through rcl. That loads one
// RMW for a whole process, so they then run only on the one that RMW_IMPLEMENTATION names.
package wiretest

import (
	"cmp"
	"fmt"
	"os"
	"slices"
	"testing"
	"time"

	"github.com/btexec/btexec/internal/runtime/middleware"
	"github.com/btexec/btexec/internal/testkit/loopback"
	"github.com/btexec/btexec/pkg/ros"
)

// Patience is how long a test waits for something that must happen.
const Patience = 60 * time.Second

// Main confines the test process, runs its tests and removes what Build made. In a process made
// by StartRole it runs that role instead.
func Main(m *testing.M, roles ...Role) {
	playRole(roles)
	_, err := loopback.Confine()
	if err == nil {
		binDir, err = os.MkdirTemp("", "btexec-test-")
	}
	if err == nil && rclRMW == zenohRMW {
		err = confineZenoh()
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
	defer os.RemoveAll(binDir)
	m.Run()
}

// rclRMW is the RMW that the tests reach through rcl, or "" if they use the direct shims.
var rclRMW = func() string {
	if os.Getenv("BTEXEC_TRANSPORT") != "rmw" {
		return ""
	}
	return cmp.Or(os.Getenv("RMW_IMPLEMENTATION"), ros.FastDDS.RMW())
}()

// ThroughRCL reports whether the tests run through rcl.
func ThroughRCL() bool { return rclRMW != "" }

// Vendors lists the middlewares that the tests run on. An RMW with no direct shim is ros.AnyRMW.
func Vendors() []ros.Vendor {
	switch rclRMW {
	case "":
		return middleware.Vendors()
	case ros.FastDDS.RMW():
		return []ros.Vendor{ros.FastDDS}
	case ros.CycloneDDS.RMW():
		return []ros.Vendor{ros.CycloneDDS}
	}
	return []ros.Vendor{ros.AnyRMW}
}

// RMW returns the value of RMW_IMPLEMENTATION for one of Vendors.
func RMW(vendor ros.Vendor) string { return cmp.Or(vendor.RMW(), rclRMW) }

// Each runs test once for each of Vendors, as parallel subtests.
func Each(t *testing.T, test func(*testing.T, *Net)) {
	t.Helper()
	for _, vendor := range Vendors() {
		t.Run(RMW(vendor), func(t *testing.T) {
			t.Parallel()
			test(t, New(t, vendor))
		})
	}
}

// A Net is a private ROS graph.
type Net struct {
	Vendor ros.Vendor
	Domain int
	// Env is the whole environment of a process on this graph.
	Env loopback.Env

	host *Host // where Start runs programs, if not here
}

// New reserves a graph until the test ends. It skips the test if vendor is not among Vendors.
func New(t testing.TB, vendor ros.Vendor) *Net {
	t.Helper()
	if binDir == "" {
		t.Fatal("TestMain must call wiretest.Main")
	}
	if !slices.Contains(Vendors(), vendor) {
		t.Skipf("the tests are not running on %s", RMW(vendor))
	}
	domain, err := loopback.Reserve()
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(domain.Release)
	// An executor that a test kills leaves a marker in ROS_HOME, which must not reach the next test.
	net := &Net{Domain: domain.ID, Env: append(domain.Environ(), "ROS_HOME="+t.TempDir())}
	if rclRMW == zenohRMW {
		net = net.withZenohRouter(t)
	}
	return net.On(t, vendor)
}

// On is the same graph reached through vendor. It skips the test if that is not built in.
func (n *Net) On(t testing.TB, vendor ros.Vendor) *Net {
	t.Helper()
	if !slices.Contains(slices.Concat(Vendors(), middleware.Vendors()), vendor) {
		t.Skipf("%s is not built in", vendor.RMW())
	}
	other := n.With("RMW_IMPLEMENTATION=" + RMW(vendor))
	if RMW(vendor) != rclRMW {
		other = other.With("BTEXEC_TRANSPORT=")
	}
	other.Vendor = vendor
	return other
}

// With is the same graph with more variables, each NAME=value.
func (n *Net) With(variables ...string) *Net {
	other := *n
	other.Env = slices.Concat(n.Env, variables)
	return &other
}

// ThroughRCL reports whether the graph is reached by the transport on rcl in place of the direct shims.
func (n *Net) ThroughRCL() bool { return n.Getenv("BTEXEC_TRANSPORT") == "rmw" }

// NeedDDS skips a test that is about Fast DDS and Cyclone DDS if the graph is on another RMW.
func (n *Net) NeedDDS(t testing.TB) {
	t.Helper()
	if n.Vendor == ros.AnyRMW {
		t.Skip("this is about Fast DDS and Cyclone DDS")
	}
}

// Getenv looks a variable up in Env.
func (n *Net) Getenv(name string) string { return n.Env.Get(name) }

// Open makes a participant in this process, and closes it when the test ends. Whatever goroutine
// uses it must have stopped by then.
func (n *Net) Open(t testing.TB) ros.Transport {
	t.Helper()
	if n.host != nil {
		t.Fatal("only a child process can be on another host")
	}
	if n.Getenv("ROS_SECURITY_ENABLE") != "" { // rcl would look for the keystore in this process's environment
		n = n.With("BTEXEC_TRANSPORT=")
	}
	open := func() (ros.Transport, error) { return middleware.Open("", n.Getenv) }
	if rclRMW == zenohRMW {
		open = n.openOnZenoh
	}
	transport, err := open()
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { transport.Close() })
	return transport
}

// Eventually waits until done reports true, and fails the test after Patience.
func Eventually(t testing.TB, what string, done func() bool) {
	t.Helper()
	began := time.Now()
	for !done() {
		waited := time.Since(began)
		if waited > Patience {
			t.Fatalf("timed out waiting for %s", what)
		}
		// A long wait asks less often, which spares the CPU.
		time.Sleep(min(2*time.Millisecond+waited/50, 10*time.Millisecond))
	}
}
