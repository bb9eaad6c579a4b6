// Package dds connects a node to a real robot's ROS graph. The environment chooses the middleware
// and sets it up, as for any ROS 2 node; docs/middleware.md lists the variables.
//
// Fast DDS and Cyclone DDS are linked directly. The build tags nofastdds and nocyclone leave one out,
// and fastdds3 links Fast DDS 3 in place of 2. The tag rmw adds every other RMW, through the robot's
// own rcl. Without cgo, or off Linux, the package builds and Open says what is missing.
package dds

import (
	"os"

	"github.com/btexec/btexec/internal/runtime/middleware"
	"github.com/btexec/btexec/pkg/ros"
)

// Open joins the ROS graph that the process's environment describes. enclave is the value of
// --enclave; "" is the root enclave.
func Open(enclave string) (ros.Transport, error) { return middleware.Open(enclave, os.Getenv) }
