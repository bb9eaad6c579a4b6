//go:build linux

package footprint_test

import (
	"errors"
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

func mapFile(t *testing.T, path string, protection int) []byte {
	t.Helper()
	file, err := os.Open(path)
	if err != nil {
		t.Fatal(err)
	}
	defer file.Close()
	data, err := unix.Mmap(int(file.Fd()), 0, size, protection, unix.MAP_PRIVATE|unix.MAP_POPULATE)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = unix.Munmap(data) })
	return data
}

const size = 1 << 20

func TestUnmapLetsGoOfUnchangedCodeAlone(t *testing.T) {
	const program, copies = "/proc/self/exe", 32
	for range copies {
		mapFile(t, program, unix.PROT_READ)
	}
	// The dynamic linker leaves such pages: changed, and then made read-only.
	relocated := mapFile(t, program, unix.PROT_READ|unix.PROT_WRITE)
	relocated[0] = 1
	dataFile := t.TempDir() + "/map"
	if err := errors.Join(unix.Mprotect(relocated, unix.PROT_READ), os.WriteFile(dataFile, make([]byte, size), 0o600)); err != nil {
		t.Fatal(err)
	}
	data := mapFile(t, dataFile, unix.PROT_READ)

	code := footprint.FindCode()
	if err := unix.Mprotect(data, unix.PROT_READ|unix.PROT_WRITE); err != nil {
		t.Fatal(err)
	}
	data[0] = 1
	before := residentFileKB(t)
	code.Unmap()
	if freed := before - residentFileKB(t); freed < copies/2*size/1024 {
		t.Errorf("%d kB were let go of", freed)
	}
	if relocated[0] != 1 || data[0] != 1 {
		t.Error("a changed page was lost")
	}
}
