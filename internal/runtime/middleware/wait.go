//go:build cgo && linux

package middleware

import (
	"time"
	"unsafe"

	"golang.org/x/sys/unix"

	"github.com/btexec/btexec/pkg/ros"
)

// The owner sleeps on a futex that the middleware's receiving thread wakes, so that neither Go's
// poller nor its timers stand between a sample and the tick. The sleeper raises Bell.Sleeping and
// then looks for work; a waker makes work and then lowers it. So no wake-up is lost.
const (
	futexWait = 0 | futexPrivate
	futexWake = 1 | futexPrivate

	futexPrivate = 128
)

func (t *transport) Wait(until ros.Monotonic) {
	bell := t.participant.Bell
	defer bell.Sleeping.Store(0)
	for {
		bell.Sleeping.Store(1)
		if t.woken.Swap(false) || bell.Waiting.Load() > 0 {
			return
		}
		if t.Now() >= until {
			return
		}
		// To the runtime, a goroutine that never passes through its scheduler has used up its time
		// slice, and is preempted in the middle of a reaction. So pass through it now.
		goyield()
		// By default Linux may wake a thread 50 µs late. The goroutine may be on any thread by now.
		_, _, _ = unix.RawSyscall(unix.SYS_PRCTL, unix.PR_SET_TIMERSLACK, 1, 0)
		timeout := unix.NsecToTimespec(int64(min(max(until.Sub(t.Now()), 0), time.Hour)))
		sleep(&bell.Sleeping, &timeout) // whether woken, interrupted or timed out, look again
	}
}

func (t *transport) Wake() {
	t.woken.Store(true)
	if bell := t.participant.Bell; bell.Sleeping.Swap(0) != 0 {
		_, _, _ = unix.RawSyscall(unix.SYS_FUTEX, uintptr(unsafe.Pointer(&bell.Sleeping)), futexWake, 1)
	}
}
