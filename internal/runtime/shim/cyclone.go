//go:build linux && !nocyclone

package shim

// #cgo LDFLAGS: -lddsc
// #include "shim.h"
import "C"

func init() {
	CycloneDDS = func(c *C.bt_config, b *C.bt_bell, e *C.bt_error) *C.bt_participant {
		return C.bt_open_cyclone(c, b, e)
	}
}
