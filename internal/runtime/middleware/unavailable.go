//go:build !cgo || !linux

package middleware

import (
	"errors"

	"github.com/btexec/btexec/pkg/ros"
)

// Vendors lists the middlewares that are built in: none.
func Vendors() []ros.Vendor { return nil }

func open(settings) (ros.Transport, error) { return nil, errors.ErrUnsupported }
