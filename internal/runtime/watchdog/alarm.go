//go:build linux

package watchdog

import (
	"os"
	"time"
	"unsafe"

	"golang.org/x/sys/unix"
)

// An alarm is the executor's end of a timer that wakes the watchdog when it runs out.
type alarm struct {
	file *os.File
	fd   int
	set  bool
}

func newAlarm() (*alarm, error) {
	fd, err := unix.TimerfdCreate(unix.CLOCK_MONOTONIC, unix.TFD_CLOEXEC)
	if err != nil {
		return nil, os.NewSyscallError("timerfd_create", err)
	}
	return &alarm{file: os.NewFile(uintptr(fd), "alarm"), fd: fd}, nil
}

// reset makes the alarm ring after d, or never if d is 0, and reports whether it has rung since the
// last reset. The kernel does both in one step, so the watchdog cannot act without the executor
// learning of it.
func (a *alarm) reset(d time.Duration) (rang bool) {
	next := unix.ItimerSpec{Value: unix.NsecToTimespec(int64(d))}
	var left unix.ItimerSpec
	// A raw call wakes no thread of the Go runtime. It fails only for a bad descriptor or time.
	_, _, _ = unix.RawSyscall6(unix.SYS_TIMERFD_SETTIME, uintptr(a.fd), 0, uintptr(unsafe.Pointer(&next)), uintptr(unsafe.Pointer(&left)), 0, 0)
	rang = a.set && left.Value.Nano() == 0
	a.set = d > 0
	return rang
}

// hasRung reports, once, that the alarm with this descriptor has run out. It does not block.
func hasRung(fd int) bool {
	var count [8]byte
	_, err := unix.Read(fd, count[:])
	return err == nil
}
