//go:build !rmw || !cgo

package rmw

import (
	"errors"

	"github.com/btexec/btexec/pkg/ros"
)

// BuiltIn reports whether this binary has the transport.
const BuiltIn = false

// Library says that no RMW is loaded.
func Library() (vendor ros.Vendor, version int) { return ros.AnyRMW, 0 }

// Open says that the transport is not built in.
func Open(Config) (ros.Transport, error) { return nil, errors.ErrUnsupported }
