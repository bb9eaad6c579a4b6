package wiretest

import (
	"errors"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/btexec/btexec/internal/runtime/middleware"
	"github.com/btexec/btexec/pkg/ros"
)

const zenohRMW = "rmw_zenoh_cpp"

// zenohConfig keeps a router or a session on loopback. Latched topics need the timestamps.
// Shared memory is off, since a killed process would leave its segments behind.
const zenohConfig = `{mode: %q, connect: {endpoints: [%s]}, listen: {endpoints: ["tcp/%s"]},
	scouting: {multicast: {enabled: false}, gossip: {enabled: true}}, timestamping: {enabled: true},
	transport: {shared_memory: {enabled: false}}}`

const zenohSession = "ZENOH_SESSION_CONFIG_URI"

// confineZenoh keeps this process and its children from the user's router, which may lead to a
// robot. Zenoh ignores the variables that confine DDS. No session opens except on a Net.
func confineZenoh() (err error) {
	for _, variable := range os.Environ() {
		if name, _, _ := strings.Cut(variable, "="); strings.HasPrefix(name, "ZENOH_") {
			err = errors.Join(err, os.Unsetenv(name))
		}
	}
	return errors.Join(err, os.Setenv(zenohSession, filepath.Join(binDir, "no-session")))
}

// withZenohRouter is the same graph with a router of its own. The peers of a shared one would all
// connect to each other, and one test's frozen process would hold up the others.
func (n *Net) withZenohRouter(t testing.TB) *Net {
	t.Helper()
	listener, err := net.Listen("tcp4", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	address := listener.Addr().String()
	listener.Close()
	for variable, config := range map[string]string{
		"ZENOH_ROUTER_CONFIG_URI": fmt.Sprintf(zenohConfig, "router", "", address),
		zenohSession:              fmt.Sprintf(zenohConfig, "peer", `"tcp/`+address+`"`, "127.0.0.1:0"),
	} {
		path := filepath.Join(t.TempDir(), "config.json5")
		if err := os.WriteFile(path, []byte(config), 0o600); err != nil {
			t.Fatal(err)
		}
		n = n.With(variable + "=" + path)
	}
	n.Start(t, zenohRouter(t))
	Eventually(t, "the Zenoh router", func() bool {
		conn, err := net.Dial("tcp4", address)
		return err == nil && conn.Close() == nil
	})
	return n
}

func zenohRouter(t testing.TB) string {
	t.Helper()
	for _, prefix := range filepath.SplitList(os.Getenv("AMENT_PREFIX_PATH")) {
		if path, err := exec.LookPath(filepath.Join(prefix, "lib", zenohRMW, "rmw_zenohd")); err == nil {
			return path
		}
	}
	t.Fatal("the sourced ROS 2 has no rmw_zenohd")
	return ""
}

var zenohOpening sync.Mutex

// openOnZenoh lends this process the graph's session settings, which rmw_zenoh reads from its environment.
func (n *Net) openOnZenoh() (ros.Transport, error) {
	zenohOpening.Lock()
	defer zenohOpening.Unlock()
	if err := os.Setenv(zenohSession, n.Getenv(zenohSession)); err != nil {
		return nil, err
	}
	return middleware.Open("", n.Getenv)
}
