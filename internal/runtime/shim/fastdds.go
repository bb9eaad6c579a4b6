//go:build linux && !nofastdds

package shim

// #cgo !fastdds3 LDFLAGS: -lfastrtps -lfastcdr
// #cgo fastdds3 LDFLAGS: -lfastdds -lfastcdr
// #cgo fastdds3 CXXFLAGS: -DBTEXEC_FASTDDS3
// #include "shim.h"
import "C"

func init() {
	FastDDS = func(c *C.bt_config, b *C.bt_bell, e *C.bt_error) *C.bt_participant {
		return C.bt_open_fastdds(c, b, e)
	}
}
