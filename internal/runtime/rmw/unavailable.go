//go:build !rmw || !cgo

package rmw

import (
	"errors"

	"github.com/btexec/btexec/pkg/ros"
)

// BuiltIn reports whether this binary has the transport.
const BuiltIn = false

// Open says that the transport is not built in.
func Open(int, string) (ros.Transport, error) { return nil, errors.ErrUnsupported }
