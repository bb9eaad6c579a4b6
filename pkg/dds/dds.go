// Package dds is the ros.Transport of a real robot: Fast DDS or Cyclone DDS, chosen and set up by
// the environment as in any ROS 2 node.
//
//	dds.go          Open, and the choice of middleware
//	network.go      the variables that say whom to talk to
//	security.go     the SROS2 variables and keystore
//	transport.go    the Transport and its endpoints
//	discovery.go    when a new participant has seen who is there
//	wait.go         how the owning goroutine sleeps and is woken
//
// The C++ that calls the two libraries is in internal/runtime/shim.
//
// The build tags nofastdds and nocyclone leave a middleware out, and fastdds3 links Fast DDS 3 in
// place of 2. Without cgo, or off Linux, the package builds and Open says what is missing.
package dds

import (
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/btexec/btexec/pkg/ros"
)

// Open joins the ROS graph that the process's environment describes. enclave is the value of
// --enclave; "" is the root enclave.
func Open(enclave string) (ros.Transport, error) { return OpenEnv(enclave, os.Getenv) }

// OpenEnv is Open with another source for the variables. Fast DDS reads ROS_DISCOVERY_SERVER and
// its own variables from the process's environment regardless.
func OpenEnv(enclave string, getenv func(string) string) (ros.Transport, error) {
	s, err := readSettings(enclave, getenv, func(warning string) { fmt.Fprintln(os.Stderr, "warning:", warning) })
	if err != nil {
		return nil, err
	}
	return open(s)
}

// settings is what the environment asks for.
type settings struct {
	vendor  ros.Vendor
	enclave string
	network
	security []string // the participant's properties: key, value, ...
}

func readSettings(enclave string, getenv func(string) string, warn func(string)) (s settings, err error) {
	s.enclave = "/" + strings.TrimPrefix(enclave, "/")
	if s.vendor, err = chooseVendor(getenv("RMW_IMPLEMENTATION"), Vendors()); err != nil {
		return s, err
	}
	if s.network, err = readNetwork(s.vendor, getenv, warn); err != nil {
		return s, err
	}
	s.security, err = readSecurity(s.vendor, s.enclave, getenv, warn)
	return s, err
}

func chooseVendor(rmw string, built []ros.Vendor) (ros.Vendor, error) {
	if len(built) == 0 {
		return 0, fmt.Errorf("this binary has no DDS middleware: build it on Linux with CGO_ENABLED=1, and without the tags nofastdds and nocyclone")
	}
	name := strings.TrimSpace(rmw)
	switch name {
	case "":
		return built[0], nil
	case "rmw_fastrtps_dynamic_cpp": // the same on the wire
		name = ros.FastDDS.RMW()
	}
	var names []string
	for _, v := range built {
		names = append(names, v.RMW())
	}
	if i := slices.Index(names, name); i >= 0 {
		return built[i], nil
	}
	return 0, fmt.Errorf("RMW_IMPLEMENTATION=%q is not built in: this binary has %s", rmw, strings.Join(names, " and "))
}
