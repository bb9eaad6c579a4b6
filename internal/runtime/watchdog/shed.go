//go:build linux

package watchdog

import (
	"bufio"
	"fmt"
	"os"
	"strconv"
	"strings"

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

// unmapCode lets go of the unchanged pages of the binary and its libraries, which the kernel maps
// again on demand. They are shared with the executor, but ps and the out-of-memory killer would
// count some 20 MB of them against a watchdog that is asleep.
func unmapCode() {
	smaps, err := os.Open("/proc/self/smaps")
	if err != nil {
		return // nothing depends on it
	}
	defer smaps.Close()
	var unchanged [][2]uintptr
	var heading string
	for lines := bufio.NewScanner(smaps); lines.Scan(); {
		// Each mapping has a heading, and then lines of NAME: SIZE.
		line := lines.Text()
		name, size, _ := strings.Cut(line, " ")
		if !strings.HasSuffix(name, ":") {
			heading = line
		}
		if name != "Anonymous:" || strings.TrimSpace(size) != "0 kB" {
			continue
		}
		var start, end uintptr
		var permissions string
		_, err := fmt.Sscanf(heading, "%x-%x %s", &start, &end, &permissions)
		if err == nil && strings.HasPrefix(permissions, "r-") && strings.Contains(heading, " /") {
			unchanged = append(unchanged, [2]uintptr{start, end - start})
		}
	}
	for _, span := range unchanged {
		_, _, _ = unix.RawSyscall(unix.SYS_MADVISE, span[0], span[1], unix.MADV_DONTNEED)
	}
}
