//go:build cgo && linux

package middleware

import (
	"errors"
	"os"
	"sync/atomic"
	"syscall"
	"time"
	"unsafe"

	"golang.org/x/sys/unix"

	"github.com/btexec/btexec/internal/runtime/realtime"
	"github.com/btexec/btexec/internal/runtime/shim"
	"github.com/btexec/btexec/pkg/ros"
)

// A sleeper is where the owner of a transport waits for an event, a Wake or a time.
//
// It waits in Go's poller, on an epoll set of a bell and a timer. Blocking in a system call instead
// would wake the runtime's monitor thread twice in every turn, which nearly doubles the CPU time of
// a node. For the same reason a turn makes only raw system calls. Go's own timers are too coarse:
// they fire up to a millisecond late.
//
// The sleeper raises Bell.Sleeping and then looks for work; a waker makes work and then lowers it,
// and rings. So no wake-up is lost. Both descriptors are edge-triggered, and are never read.
type sleeper struct {
	start time.Time // the zero of ros.Monotonic
	bell  *shim.Bell
	woken atomic.Bool

	ring, timer, set *os.File
	timerFD          uintptr
	poller           syscall.RawConn
	isOver           func(set uintptr) bool // s.over, made once

	until   ros.Monotonic // of the current Wait
	timerAt ros.Monotonic
}

func newSleeper() (s *sleeper, err error) {
	s = &sleeper{start: time.Now()}
	s.isOver = s.over
	ring, ringErr := unix.Eventfd(0, unix.EFD_CLOEXEC)
	timer, timerErr := unix.TimerfdCreate(unix.CLOCK_MONOTONIC, unix.TFD_CLOEXEC)
	set, setErr := unix.EpollCreate1(unix.EPOLL_CLOEXEC)
	edge := &unix.EpollEvent{Events: unix.EPOLLIN | unix.EPOLLET}
	err = errors.Join(ringErr, timerErr, setErr)
	if err == nil {
		// Go's poller takes only a descriptor that is non-blocking.
		err = errors.Join(unix.EpollCtl(set, unix.EPOLL_CTL_ADD, ring, edge), unix.EpollCtl(set, unix.EPOLL_CTL_ADD, timer, edge),
			unix.SetNonblock(set, true))
	}
	s.ring, s.timer, s.set = os.NewFile(uintptr(ring), "bell"), os.NewFile(uintptr(timer), "timer"), os.NewFile(uintptr(set), "epoll")
	s.bell, s.timerFD = shim.NewBell(ring), uintptr(timer)
	if err == nil {
		s.poller, err = s.set.SyscallConn()
	}
	if err != nil {
		s.close()
		return nil, err
	}
	return s, nil
}

func (s *sleeper) close() { _ = errors.Join(s.set.Close(), s.timer.Close(), s.ring.Close()) } // none holds data

func (s *sleeper) Now() ros.Monotonic { return ros.Monotonic(time.Since(s.start)) }

func (s *sleeper) Wait(until ros.Monotonic) {
	s.until = until
	_ = s.poller.Read(s.isOver) // fails only once closed
	s.bell.Sleeping.Store(0)
}

// over reports whether the wait is over, and otherwise makes sure that the set is signalled when it is.
func (s *sleeper) over(set uintptr) bool {
	for {
		s.bell.Sleeping.Store(1)
		now := s.Now()
		if s.woken.Swap(false) || s.bell.HasEvents() || now >= s.until {
			return true
		}
		if s.timerAt != s.until {
			s.timerAt = s.until
			spec := unix.ItimerSpec{Value: unix.NsecToTimespec(int64(s.until.Sub(now)))}
			_, _, _ = unix.RawSyscall6(unix.SYS_TIMERFD_SETTIME, s.timerFD, 0, uintptr(unsafe.Pointer(&spec)), 0, 0, 0)
		}
		if !realtime.Pinned() {
			return false
		}
		// The poller runs on any thread, and a thread with CPUs of its own must not depend on another.
		var events [2]unix.EpollEvent
		_, _ = unix.EpollWait(int(set), events[:], -1) // when interrupted, look again
	}
}

func (s *sleeper) Wake() {
	s.woken.Store(true)
	if s.bell.Sleeping.Swap(0) != 0 {
		_, _ = s.ring.WriteString("\x01\x00\x00\x00\x00\x00\x00\x00") // fails only once closed
	}
}

// kernelTime reads CLOCK_MONOTONIC, which the shim's stamps count in.
func kernelTime() time.Duration {
	var now unix.Timespec
	_, _, _ = unix.RawSyscall(unix.SYS_CLOCK_GETTIME, unix.CLOCK_MONOTONIC, uintptr(unsafe.Pointer(&now)), 0)
	return time.Duration(now.Nano())
}
