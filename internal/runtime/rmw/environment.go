//go:build rmw && cgo

package rmw

// #include <stdlib.h>
import "C"

import (
	"fmt"
	"os"
	"regexp"
	"sync"

	"golang.org/x/sys/unix"

	"github.com/btexec/btexec/pkg/ros"
)

// Library returns the DDS library under the loaded RMW, or ros.AnyRMW if it is neither of the two
// that have a direct shim. For Fast DDS it also returns the major version, if that can be told.
func Library() (vendor ros.Vendor, version int) {
	vendor = vendorOf(implementation())
	if vendor != ros.FastDDS {
		return vendor, 0
	}
	maps, _ := os.ReadFile("/proc/self/maps") // without it, the version is unknown
	for _, match := range regexp.MustCompile(`/libfast(?:rtps|dds)\.so\.(\d)\.`).FindAllSubmatch(maps, -1) {
		major := int(match[1][0] - '0')
		if version != 0 && version != major {
			return vendor, 0
		}
		version = major
	}
	return vendor, version
}

// environment guards the C library's variables. Its files are in memory, and stay open for good.
var environment = struct {
	sync.Mutex
	paths map[string]string // by content
}{paths: map[string]string{}}

// apply changes the environment for C libraries alone. Go has its own copy, from which the watchdog
// gets the user's settings unchanged.
func (c Config) apply() error {
	environment.Lock()
	defer environment.Unlock()
	for name, content := range c.Files {
		path, err := pathOf(content)
		if err != nil {
			return fmt.Errorf("cannot make the file for %s: %w", name, err)
		}
		setVariable(name, path)
	}
	for name, value := range c.Variables {
		setVariable(name, value)
	}
	return nil
}

func pathOf(content string) (string, error) {
	if path, ok := environment.paths[content]; ok {
		return path, nil
	}
	fd, err := unix.MemfdCreate("settings", unix.MFD_CLOEXEC)
	if err != nil {
		return "", err
	}
	path := fmt.Sprintf("/proc/self/fd/%d", fd)
	if err := os.WriteFile(path, []byte(content), 0); err != nil {
		return "", err
	}
	environment.paths[content] = path
	return path, nil
}

func setVariable(name, value string) {
	cName, cValue := C.CString(name), C.CString(value)
	defer free(cName)
	defer free(cValue)
	if value == "" {
		C.unsetenv(cName)
	} else {
		C.setenv(cName, cValue, 1)
	}
}
