// Package middleware is the ros.Transport of a real robot: Fast DDS or Cyclone DDS, chosen and set up by
// the environment as in any ROS 2 node.
//
//	middleware.go   Open, and the choice of middleware
//	network.go      the variables that say whom to talk to
//	rcl.go          what of that goes to the transport on rcl
//	security.go     the SROS2 variables and keystore
//	transport.go    the Transport and its endpoints
//	wait.go         how the owning goroutine sleeps and is woken
//
// The C++ that calls the two libraries is in internal/runtime/shim. Any other RMW is
// reached through the robot's own rcl, by internal/runtime/rmw.
package middleware

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/btexec/btexec/internal/runtime/rmw"
	"github.com/btexec/btexec/pkg/ros"
)

// Open joins the ROS graph that the variables describe. Fast DDS reads ROS_DISCOVERY_SERVER and
// its own variables from the process's environment regardless, as rcl does all but ROS_DOMAIN_ID.
func Open(enclave string, getenv func(string) string) (ros.Transport, error) {
	enclave = "/" + strings.TrimPrefix(enclave, "/")
	throughRCL, err := needsRCL(getenv, Vendors(), rmw.BuiltIn)
	if err != nil {
		return nil, err
	}
	warn := func(warning string) { fmt.Fprintln(os.Stderr, "warning:", warning) }
	if throughRCL {
		return openThroughRCL(enclave, getenv, warn)
	}
	s, err := readSettings(enclave, getenv, warn)
	if err != nil {
		return nil, err
	}
	return open(s)
}

// needsRCL reports whether to go through rcl rather than one of the direct shims that are built in.
func needsRCL(getenv func(string) string, shims []ros.Vendor, hasRCL bool) (bool, error) {
	switch choice := strings.TrimSpace(getenv("BTEXEC_TRANSPORT")); {
	case choice == "":
		// With no RMW named, ROS 2 uses Fast DDS.
		_, noShim := chooseVendor(cmp.Or(strings.TrimSpace(getenv("RMW_IMPLEMENTATION")), ros.FastDDS.RMW()), shims)
		return hasRCL && noShim != nil, nil
	case choice == "dds":
		return false, nil
	case choice != "rmw":
		return false, fmt.Errorf("BTEXEC_TRANSPORT=%q is neither dds nor rmw", choice)
	case !hasRCL:
		return false, errors.New("BTEXEC_TRANSPORT=rmw needs a btexec that was built by colcon")
	}
	return true, nil
}

// settings is what the environment asks for.
type settings struct {
	vendor  ros.Vendor
	enclave string
	network
	security []string // the participant's properties: key, value, ...
}

func readSettings(enclave string, getenv func(string) string, warn func(string)) (s settings, err error) {
	s.enclave = enclave
	if s.vendor, err = chooseVendor(getenv("RMW_IMPLEMENTATION"), Vendors()); err != nil {
		return s, err
	}
	if s.network, err = readNetwork(s.vendor, getenv, warn); err != nil {
		return s, err
	}
	s.security, err = readSecurity(s.vendor, s.enclave, getenv, warn)
	return s, err
}

func chooseVendor(setting string, built []ros.Vendor) (ros.Vendor, error) {
	if len(built) == 0 {
		return 0, fmt.Errorf("this binary has no DDS middleware: build it on Linux with CGO_ENABLED=1, and without the tags nofastdds and nocyclone")
	}
	name := strings.TrimSpace(setting)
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
	return 0, fmt.Errorf("RMW_IMPLEMENTATION=%q is not built in: this binary has %s; one that is built by colcon has any RMW",
		setting, strings.Join(names, " and "))
}
