//go:build cgo && linux && (nolinkname || go1.27)

package middleware

import (
	"sync/atomic"
	"unsafe"

	"golang.org/x/sys/unix"
)

// goyield does nothing: runtime.Gosched would wake another thread each time.
func goyield() {}

// sleep waits while the futex is 1.
func sleep(futex *atomic.Uint32, timeout *unix.Timespec) {
	_, _, _ = unix.Syscall6(unix.SYS_FUTEX, uintptr(unsafe.Pointer(futex)), futexWait, 1, uintptr(unsafe.Pointer(timeout)), 0, 0)
}
