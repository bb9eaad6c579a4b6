//go:build cgo && linux && !nolinkname && !go1.27

package middleware

import (
	"sync/atomic"
	"syscall"
	"unsafe"

	"golang.org/x/sys/unix"
)

// This file reaches into the Go runtime, which halves the CPU time of a node that ticks at 50 Hz.
// sleep_plain.go takes its place with the tag nolinkname, and with a Go that it was not tried on.

// sleep waits while the futex is 1. It tells the runtime that the call blocks, which its monitor
// thread would otherwise poll to find out.
//
//go:nosplit
//go:norace
//go:noinline
func sleep(futex *atomic.Uint32, timeout *unix.Timespec) {
	entersyscallblock()
	_, _, _ = syscall.RawSyscall6(unix.SYS_FUTEX, uintptr(unsafe.Pointer(futex)), futexWait, 1, uintptr(unsafe.Pointer(timeout)), 0, 0)
	exitsyscall()
}

// The runtime promises to keep these three for gVisor and others. Unlike
// runtime.Gosched, goyield wakes no other thread.

//go:linkname goyield runtime.goyield
func goyield()

//go:linkname entersyscallblock runtime.entersyscallblock
func entersyscallblock()

//go:linkname exitsyscall runtime.exitsyscall
func exitsyscall()
