//go:build rmw && cgo

package rmw

// #include <stdlib.h>
import "C"

import (
	"errors"
	"fmt"
	"os"
	"regexp"
	"sync"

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

// environment guards the C library's variables.
var environment sync.Mutex

// during runs start with the configuration in the environment of the C libraries. Go has its own
// copy, from which the watchdog gets the user's settings unchanged. The files last only as long as start.
func (c Config) during(start func() error) error {
	environment.Lock()
	defer environment.Unlock()
	for name, content := range c.Files {
		// Fast DDS resolves the path, so a file that is only in memory will not do.
		path, err := writeTemporary(content)
		if err != nil {
			return fmt.Errorf("cannot write the file for %s; set TMPDIR to a folder that can be written: %w", name, err)
		}
		defer os.Remove(path)
		setVariable(name, path)
	}
	for name, value := range c.Variables {
		setVariable(name, value)
	}
	return start()
}

func writeTemporary(content string) (path string, err error) {
	file, err := os.CreateTemp("", "btexec-*")
	if err != nil {
		return "", err
	}
	_, err = file.WriteString(content)
	if err = errors.Join(err, file.Close()); err != nil {
		return "", errors.Join(err, os.Remove(file.Name()))
	}
	return file.Name(), nil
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
