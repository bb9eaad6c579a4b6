package wiretest

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime/debug"
	"strings"
	"sync"
	"testing"
)

var (
	binDir string
	builds sync.Map // package directory -> func() error
)

var moduleRoot = sync.OnceValues(func() (string, error) {
	mod, err := exec.Command("go", "env", "GOMOD").Output()
	return filepath.Dir(strings.TrimSpace(string(mod))), err
})

// Path makes a path relative to the top of the repository absolute.
func Path(t testing.TB, path string) string {
	t.Helper()
	root, err := moduleRoot()
	if err != nil {
		t.Fatal(err)
	}
	return filepath.Join(root, path)
}

// Build compiles a main package such as "cmd/btexec", once, and returns the binary's path. It has
// the test's own build tags, and the race detector if the test has.
func Build(t testing.TB, dir string) string {
	t.Helper()
	source, binary := Path(t, dir), filepath.Join(binDir, dir)
	build, _ := builds.LoadOrStore(dir, sync.OnceValue(func() error { return BuildAt(source, binary) }))
	if err := build.(func() error)(); err != nil {
		t.Fatal(err)
	}
	return binary
}

// BuildAt compiles the main package in any folder, with the same settings as Build.
func BuildAt(source, binary string) error {
	if err := os.MkdirAll(filepath.Dir(binary), 0o700); err != nil {
		return err
	}
	// Unlike `go build`, `go run` keeps the program in the build cache, so it is linked once for all
	// the packages that test it. Here it is copied out of the cache in place of being run.
	cmd := exec.Command("go", "run", "-exec", `sh -c 'cp "$0" "$BINARY"'`)
	cmd.Env = append(os.Environ(), "BINARY="+binary)
	if info, ok := debug.ReadBuildInfo(); ok {
		for _, s := range info.Settings {
			if s.Key == "-race" || s.Key == "-tags" {
				cmd.Args = append(cmd.Args, s.Key+"="+s.Value)
			}
		}
	}
	cmd.Args = append(cmd.Args, ".")
	cmd.Dir = source
	if output, err := cmd.CombinedOutput(); err != nil {
		return fmt.Errorf("building %s: %w\n%s", source, err, output)
	}
	return nil
}
