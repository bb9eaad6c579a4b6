package wiretest

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/btexec/btexec/internal/testkit/child"
)

// A Process is a child on a Net. When the test ends it is killed with its own children; a data
// race that it reported fails the test, and if the test failed its output is shown.
type Process struct {
	*child.Process

	name string
	seen int // how much of the output Expect has passed
}

// Start runs a program.
func (n *Net) Start(t testing.TB, program string, args ...string) *Process {
	t.Helper()
	// The race detector would otherwise hold up every exit for a second.
	env := append([]string{"GORACE=atexit_sleep_ms=0"}, n.Env...)
	started, err := child.Start("", env, n.host.command(append([]string{program}, args...)...))
	if err != nil {
		t.Fatal(err)
	}
	p := &Process{Process: started, name: filepath.Base(program) + " " + strings.Join(args, " ")}
	t.Cleanup(func() {
		p.KillAll()
		if strings.Contains(p.Output(), "WARNING: DATA RACE") {
			t.Errorf("%s has a data race", p.name)
		}
		if output := p.Output(); t.Failed() {
			t.Logf("output of %s:\n%s", p.name, output[max(0, len(output)-6<<10):])
		}
	})
	return p
}

// A Role is a program that lives in the test binary. Give it to Main, and start it with StartRole.
type Role struct {
	Name string
	// Main runs with os.Args[1:] as given to StartRole. An error makes the exit status 1.
	Main func() error
}

const roleVariable = "WIRETEST_ROLE"

// StartRole runs role in a new process of the test binary.
func (n *Net) StartRole(t testing.TB, role Role, args ...string) *Process {
	t.Helper()
	self, err := os.Executable()
	if err != nil {
		t.Fatal(err)
	}
	p := n.With(roleVariable+"="+role.Name).Start(t, self, args...)
	p.name = role.Name + " " + strings.Join(args, " ")
	return p
}

func playRole(roles []Role) {
	name := os.Getenv(roleVariable)
	if name == "" {
		return
	}
	err := fmt.Errorf("role %s was not given to wiretest.Main", name)
	for _, role := range roles {
		if role.Name == name {
			err = role.Main()
		}
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
	os.Exit(0)
}

// Expect waits for output that matches pattern and comes after the previous match. It returns
// the match and its groups.
func (p *Process) Expect(t testing.TB, pattern string) []string {
	t.Helper()
	re := regexp.MustCompile(pattern)
	deadline := time.Now().Add(Patience)
	for inTime := true; ; inTime = p.AwaitChange(deadline) {
		exited := p.Exited()
		rest := p.Output()[p.seen:]
		at := re.FindStringIndex(rest)
		switch {
		case at != nil:
			p.seen += at[1]
			return re.FindStringSubmatch(rest)
		case exited:
			t.Fatalf("%s ended (%v) without writing %q", p.name, p.State(), pattern)
		case !inTime:
			t.Fatalf("timed out waiting for %q from %s", pattern, p.name)
		}
	}
}

// Type writes a line to the standard input.
func (p *Process) Type(t testing.TB, line string) {
	t.Helper()
	if _, err := fmt.Fprintln(p.Stdin, line); err != nil {
		t.Fatalf("%s: %v", p.name, err)
	}
}

// Signal sends sig to the process alone.
func (p *Process) Signal(t testing.TB, sig os.Signal) {
	t.Helper()
	if err := p.Send(sig); err != nil {
		t.Fatalf("%s: %v", p.name, err)
	}
}

// Freeze sends SIGSTOP, and waits until every thread has stopped. SIGCONT undoes it.
func (p *Process) Freeze(t testing.TB) {
	t.Helper()
	p.Signal(t, syscall.SIGSTOP)
	Eventually(t, p.name+" to stop", func() bool { return child.Stopped(p.Pid()) })
}

// Wait waits for the process to end, and returns its exit status, or -1 if a signal ended it.
func (p *Process) Wait(t testing.TB) int {
	t.Helper()
	Eventually(t, p.name+" to end", p.Exited)
	return p.State().ExitCode()
}
