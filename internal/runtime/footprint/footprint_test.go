//go:build linux

package footprint_test

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"golang.org/x/sys/unix"

	"github.com/btexec/btexec/internal/runtime/footprint"
)

func residentFileKB(t *testing.T) (kilobytes int) {
	t.Helper()
	status, err := os.ReadFile("/proc/self/status")
	if err == nil {
		_, rest, _ := strings.Cut(string(status), "RssFile:")
		_, err = fmt.Sscan(rest, &kilobytes)
	}
	if err != nil {
		t.Fatal(err)
	}
	return kilobytes
}

func TestUnmapCodeLetsGoOfUnchangedPagesAlone(t *testing.T) {
	const size = 32 << 20
	file, err := os.Create(t.TempDir() + "/library")
	if err != nil {
		t.Fatal(err)
	}
	defer file.Close()
	if err := file.Truncate(size); err != nil {
		t.Fatal(err)
	}
	mapFile := func(length, protection int) []byte {
		data, err := unix.Mmap(int(file.Fd()), 0, length, protection, unix.MAP_PRIVATE|unix.MAP_POPULATE)
		if err != nil {
			t.Fatal(err)
		}
		t.Cleanup(func() { _ = unix.Munmap(data) })
		return data
	}
	mapFile(size, unix.PROT_READ)
	// The dynamic linker leaves such pages: changed, and then made read-only.
	relocated := mapFile(os.Getpagesize(), unix.PROT_READ|unix.PROT_WRITE)
	relocated[0] = 1
	if err := unix.Mprotect(relocated, unix.PROT_READ); err != nil {
		t.Fatal(err)
	}

	before := residentFileKB(t)
	footprint.UnmapCode()
	if freed := before - residentFileKB(t); freed < size/2/1024 {
		t.Errorf("%d kB were let go of", freed)
	}
	if relocated[0] != 1 {
		t.Error("a changed page was lost")
	}
}
