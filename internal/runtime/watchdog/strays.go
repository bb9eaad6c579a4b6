//go:build linux

package watchdog

import (
	"os"
	"strconv"

	"golang.org/x/sys/unix"
)

// closeStrays closes what the watchdog was not meant to inherit: the executor's DDS sockets, and
// pipes from the executor's own parent. Go marks all that it opens itself as close-on-exec.
func closeStrays() error {
	entries, err := os.ReadDir("/proc/self/fd")
	for _, entry := range entries {
		fd, _ := strconv.Atoi(entry.Name()) // the names are numbers
		flags, err := unix.FcntlInt(uintptr(fd), unix.F_GETFD, 0)
		if err == nil && fd > ledgerFD && flags&unix.FD_CLOEXEC == 0 {
			_ = unix.Close(fd)
		}
	}
	return err
}
