//go:build linux

package footprint

import (
	"bufio"
	"bytes"
	"fmt"
	"os"
	"slices"
	"strings"

	"golang.org/x/sys/unix"
)

// Code is the unchanged, read-only part of the binary and its libraries.
type Code []mapping

type mapping struct {
	start, end uintptr
	file       string
}

// FindCode lists what is loaded now. Call it before anything else in the process may load or unload
// a library: Unmap would wipe whatever came to lie in the place of one.
func FindCode() (code Code) {
	smaps, err := os.Open("/proc/self/smaps")
	if err != nil {
		return nil // nothing depends on it
	}
	defer smaps.Close()
	var m mapping
	var permissions string
	executable := map[string]bool{}
	for lines := bufio.NewScanner(smaps); lines.Scan(); {
		// Each mapping has a heading, and then lines of NAME: SIZE.
		name, size, _ := bytes.Cut(lines.Bytes(), []byte(" "))
		if !bytes.HasSuffix(name, []byte(":")) {
			heading := lines.Text()
			_, _ = fmt.Sscanf(heading, "%x-%x %s", &m.start, &m.end, &permissions) // the kernel wrote it
			_, m.file, _ = strings.Cut(heading, " /")
			executable[m.file] = executable[m.file] || permissions == "r-xp"
		}
		unchanged := string(name) == "Anonymous:" && string(bytes.TrimSpace(size)) == "0 kB"
		if unchanged && m.file != "" && strings.HasPrefix(permissions, "r-") {
			code = append(code, m)
		}
	}
	return slices.DeleteFunc(code, func(m mapping) bool { return !executable[m.file] })
}

// Unmap lets go of the code's pages. Most were read once, by the dynamic linker or a parser, or belong
// to the middleware that is not in use. They stay in the page cache, from which the kernel maps
// those that are still needed.
func (c Code) Unmap() {
	for _, m := range c {
		_, _, _ = unix.Syscall(unix.SYS_MADVISE, m.start, m.end-m.start, unix.MADV_DONTNEED) // fails only for locked memory
	}
}
