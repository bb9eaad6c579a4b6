//go:build install

// Package install_test installs btexec in the ways that need no ROS 2, and uses the result outside
// the checkout. Each way compiles everything again, so only `make test-install` runs it.
package install_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/btexec/btexec/internal/testkit/wiretest"
)

const module = "github.com/btexec/btexec"

func TestMain(m *testing.M) { wiretest.Main(m) }

func TestDebianPackage(t *testing.T) {
	script, dir := wiretest.Path(t, "scripts/package"), t.TempDir()
	t.Chdir(dir)
	run(t, script, dir)
	debs, _ := filepath.Glob("btexec_*.deb")
	if len(debs) != 1 {
		t.Fatalf("built %q, want one package", debs)
	}
	expect(t, `libddsc.*libfast(rtps|dds)`, "dpkg-deb", "--field", debs[0], "Depends")
	expect(t, `bash-completion/completions/btexec\n`, "dpkg-deb", "--contents", debs[0])
	run(t, "dpkg-deb", "--extract", debs[0], dir)
	use(t, dir+"/usr/bin", dir+"/usr/share/btexec")
}

// TestGoInstall installs the last commit, with git told to take the module's URL for this checkout.
func TestGoInstall(t *testing.T) {
	checkout, dir := wiretest.Path(t, "."), t.TempDir()
	commit := run(t, "git", "rev-parse", "HEAD")
	t.Chdir(dir)
	for name, value := range map[string]string{
		"GOBIN": dir, "GOPRIVATE": module, "GIT_ALLOW_PROTOCOL": "file", "GIT_CONFIG_COUNT": "1",
		"GIT_CONFIG_KEY_0": "url.file://" + checkout + ".insteadOf", "GIT_CONFIG_VALUE_0": "https://" + module,
	} {
		t.Setenv(name, value)
	}
	run(t, "go", "install", module+"/cmd/btexec@"+commit, module+"/cmd/simbot@"+commit)
	use(t, dir, run(t, "go", "list", "-m", "-f", "{{.Dir}}", module+"@"+commit))
}

// use tries the programs in bin, with the config directory that is in share.
func use(t *testing.T, bin, share string) {
	t.Helper()
	t.Setenv("AMENT_PREFIX_PATH", "")
	btexec := bin + "/btexec"
	expect(t, `^btexec version v?\d+\.\d+\.\d+`, btexec, "--version")
	expect(t, `(?s)Usage:.*\n  check .*\n  run `, btexec, "--help")
	expect(t, `^--leaves\b`, btexec, "__complete", "run", "--lea")
	wiretest.Each(t, func(t *testing.T, net *wiretest.Net) {
		net.Start(t, bin+"/simbot")
		// On a busy machine the e-stop topic can go stale, which fails a run.
		net.Start(t, btexec, "run", share+"/config/pick_and_place.xml", "--ros-args", "-p", "on_finish:=retry").
			Expect(t, "ended in SUCCESS")
	})
}

func run(t *testing.T, program string, args ...string) string {
	t.Helper()
	cmd := exec.Command(program, args...)
	cmd.Stderr = os.Stderr
	output, err := cmd.Output()
	if err != nil {
		t.Fatalf("%s: %v", cmd, err)
	}
	return strings.TrimSpace(string(output))
}

func expect(t *testing.T, pattern, program string, args ...string) {
	t.Helper()
	if output := run(t, program, args...); !regexp.MustCompile(pattern).MatchString(output) {
		t.Errorf("%s %q does not match %q:\n%s", program, args, pattern, output)
	}
}
