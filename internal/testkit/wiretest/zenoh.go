package wiretest

import (
	"errors"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/btexec/btexec/internal/testkit/child"
)

const zenohRMW = "rmw_zenoh_cpp"

// zenohConfig keeps a router or a session on loopback. Latched topics need the timestamps.
const zenohConfig = `{mode: %q, connect: {endpoints: [%s]}, listen: {endpoints: ["tcp/%s"]},
	scouting: {multicast: {enabled: false}, gossip: {enabled: true}}, timestamping: {enabled: true}}`

// confineZenoh starts a router on loopback, and makes it the only one that this process and its
// children know. Zenoh ignores the variables that confine DDS, and the user's router may lead to a robot.
func confineZenoh(dir string) (router *child.Process, err error) {
	for _, variable := range os.Environ() {
		if name, _, _ := strings.Cut(variable, "="); strings.HasPrefix(name, "ZENOH_") {
			err = errors.Join(err, os.Unsetenv(name))
		}
	}
	address, noPort := freeAddress()
	err = errors.Join(err, noPort)
	for variable, config := range map[string]string{
		"ZENOH_ROUTER_CONFIG_URI":  fmt.Sprintf(zenohConfig, "router", "", address),
		"ZENOH_SESSION_CONFIG_URI": fmt.Sprintf(zenohConfig, "peer", `"tcp/`+address+`"`, "127.0.0.1:0"),
	} {
		path := filepath.Join(dir, variable+".json5")
		err = errors.Join(err, os.WriteFile(path, []byte(config), 0o600), os.Setenv(variable, path))
	}
	if err != nil {
		return nil, err
	}
	for _, prefix := range filepath.SplitList(os.Getenv("AMENT_PREFIX_PATH")) {
		router, err = child.Start("", os.Environ(), []string{filepath.Join(prefix, "lib", zenohRMW, "rmw_zenohd")})
		if err == nil {
			return router, awaitListener(router, address)
		}
	}
	return nil, errors.New("the sourced ROS 2 has no rmw_zenohd")
}

func freeAddress() (string, error) {
	listener, err := net.Listen("tcp4", "127.0.0.1:0")
	if err != nil {
		return "", err
	}
	return listener.Addr().String(), listener.Close()
}

func awaitListener(router *child.Process, address string) error {
	for deadline := time.Now().Add(Patience); !router.Exited() && time.Now().Before(deadline); time.Sleep(10 * time.Millisecond) {
		if conn, err := net.Dial("tcp4", address); err == nil {
			return conn.Close()
		}
	}
	return fmt.Errorf("the Zenoh router does not listen: %s", router.Output())
}
