//go:build linux

// Package footprint gives back the memory that a process needed only to start.
package footprint

import (
	"bufio"
	"bytes"
	"fmt"
	"os"
	"runtime/debug"
	"strings"
	"sync"
	"time"

	"golang.org/x/sys/unix"

	"github.com/btexec/btexec/pkg/bt"
	"github.com/btexec/btexec/pkg/executor"
)

// trimDelay lets a new tree open its endpoints first. At start-up it ends within the wait for
// discovery, so the first goal finds its way onto the wire mapped again before a cancel needs it.
const trimDelay = 400 * time.Millisecond

// TrimAfterLoads returns the garbage of each load to the system, from a goroutine of its own. After
// the first it also does what UnmapCode does.
func TrimAfterLoads(e *executor.Executor) {
	unmapOnce := sync.OnceFunc(UnmapCode)
	timer := time.AfterFunc(trimDelay, func() {
		// A first collection would cost a small process more than it frees.
		var stats debug.GCStats
		if debug.ReadGCStats(&stats); stats.NumGC > 0 {
			debug.FreeOSMemory()
		}
		unmapOnce()
	})
	if !e.Active() && e.Tree() == nil {
		timer.Stop() // a managed node's first load is yet to come
	}
	e.Observe(executor.Hooks{Loaded: func(*bt.Tree) { timer.Reset(trimDelay) }, Close: func() { timer.Stop() }})
}

// UnmapCode lets go of the unchanged pages of the binary and its libraries. Most were read once, by
// the dynamic linker or a parser, or belong to the middleware that is not in use. They stay in the
// page cache, from which the kernel maps those that are still needed.
func UnmapCode() {
	smaps, err := os.Open("/proc/self/smaps")
	if err != nil {
		return // nothing depends on it
	}
	defer smaps.Close()
	var unchanged [][2]uintptr
	var heading string
	for lines := bufio.NewScanner(smaps); lines.Scan(); {
		// Each mapping has a heading, and then lines of NAME: SIZE.
		name, size, _ := bytes.Cut(lines.Bytes(), []byte(" "))
		if !bytes.HasSuffix(name, []byte(":")) {
			heading = lines.Text()
		}
		readOnlyFile := strings.Contains(heading, " r-") && strings.Contains(heading, " /")
		if !readOnlyFile || string(name) != "Anonymous:" || string(bytes.TrimSpace(size)) != "0 kB" {
			continue
		}
		var start, end uintptr
		if _, err := fmt.Sscanf(heading, "%x-%x", &start, &end); err == nil {
			unchanged = append(unchanged, [2]uintptr{start, end - start})
		}
	}
	for _, span := range unchanged {
		_, _, _ = unix.RawSyscall(unix.SYS_MADVISE, span[0], span[1], unix.MADV_DONTNEED)
	}
}
