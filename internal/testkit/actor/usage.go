package actor

import (
	"encoding/binary"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"golang.org/x/sys/unix"

	"github.com/btexec/btexec/internal/testkit/child"
	"github.com/btexec/btexec/internal/testkit/wiretest"
)

// Usage is what a process takes of the machine, with its descendants, such as a watchdog.
type Usage struct {
	CPU                  time.Duration // so far, in user and kernel mode
	SummedMB             float64       // the sum of their resident set sizes
	ResidentMB           float64       // the same, but a page of a file counts once however many of them map it
	PrivateMB            float64       // the part of that which is no file's: heaps, stacks and changed pages
	Threads, Descriptors int
	Files                []string // that they map
}

// UsageOf reads the usage of a process and its descendants.
func UsageOf(t testing.TB, p *wiretest.Process) (u Usage) {
	t.Helper()
	seen := map[filePage]bool{}
	for _, pid := range append(child.Descendants(p.Pid()), p.Pid()) {
		if err := u.add(pid, seen); err != nil {
			t.Fatalf("the process has ended: %v", err)
		}
	}
	return u
}

// add counts a process. Seen holds the pages that have been counted already.
func (u *Usage) add(pid int, seen map[filePage]bool) error {
	// This is the clock that clock_getcpuclockid(3) returns. It includes threads that have ended.
	var cpu unix.Timespec
	if err := unix.ClockGettime(int32(^pid<<3|2), &cpu); err != nil {
		return err
	}
	u.CPU += time.Duration(cpu.Nano())

	count := func(directory string) int {
		paths, _ := filepath.Glob(fmt.Sprintf("/proc/%d/%s/*", pid, directory)) // the pattern is well formed
		return len(paths)
	}
	u.Threads += count("task")
	u.Descriptors += count("fd")

	rollup, err := os.ReadFile(fmt.Sprintf("/proc/%d/smaps_rollup", pid))
	if err != nil {
		return err
	}
	var kilobytes float64
	_, rest, _ := strings.Cut(string(rollup), "\nRss:")
	if _, err := fmt.Sscan(rest, &kilobytes); err != nil {
		return err
	}
	pages, err := u.residentFilePages(pid)
	if err != nil {
		return err
	}
	repeated := 0
	for _, page := range pages {
		if seen[page] {
			repeated += os.Getpagesize()
		}
		seen[page] = true
	}
	u.PrivateMB += (kilobytes*1024 - float64(len(pages)*os.Getpagesize())) / 1e6
	u.SummedMB += kilobytes * 1024 / 1e6
	u.ResidentMB += (kilobytes*1024 - float64(repeated)) / 1e6
	return nil
}

// A filePage is a page of a program, a library or a segment of shared memory.
type filePage struct {
	device        string
	inode, offset uint64
}

// residentFilePages lists the pages of files in a process's resident set, without its private copies.
// It notes the files too.
func (u *Usage) residentFilePages(pid int) (pages []filePage, err error) {
	maps, err := os.ReadFile(fmt.Sprintf("/proc/%d/maps", pid))
	if err != nil {
		return nil, err
	}
	// The page map has an entry for each page of the address space: see proc_pid_pagemap(5).
	const entrySize, present, ofFile = 8, 1 << 63, 1 << 61
	pagemap, err := os.Open(fmt.Sprintf("/proc/%d/pagemap", pid))
	if err != nil {
		return nil, err
	}
	defer pagemap.Close()

	pageSize := uint64(os.Getpagesize())
	for line := range strings.Lines(string(maps)) {
		var start, end uint64
		var permissions string
		var page filePage
		if _, err := fmt.Sscanf(line, "%x-%x %s %x %s %d", &start, &end, &permissions, &page.offset, &page.device, &page.inode); err != nil {
			return nil, err
		}
		if page.inode == 0 {
			continue
		}
		u.Files = append(u.Files, strings.Fields(line)[5])
		entries := make([]byte, (end-start)/pageSize*entrySize)
		if _, err := pagemap.ReadAt(entries, int64(start/pageSize*entrySize)); err != nil {
			return nil, err
		}
		for i := 0; i < len(entries); i += entrySize {
			if binary.NativeEndian.Uint64(entries[i:])&(present|ofFile) == present|ofFile {
				pages = append(pages, page)
			}
			page.offset += pageSize
		}
	}
	return pages, nil
}

// DropFromPageCache has the kernel forget the pages of files that no process maps.
func DropFromPageCache(paths []string) {
	for _, path := range paths {
		file, err := os.Open(path)
		if err != nil {
			continue // shared memory that has been removed
		}
		_ = file.Sync() // a page that stays only makes the figure larger
		_ = unix.Fadvise(int(file.Fd()), 0, 0, unix.FADV_DONTNEED)
		file.Close()
	}
}
