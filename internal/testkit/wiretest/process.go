package wiretest

import (
	"bytes"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"
)

// A Process is a child on a Net. When the test ends it is killed with its own children; a data
// race that it reported fails the test, and if the test failed its output is shown.
type Process struct {
	// Stdin is its standard input.
	Stdin io.Writer

	name   string
	cmd    *exec.Cmd
	exited chan struct{}
	output transcript
	seen   int // how much of the output Expect has passed
}

// Start runs a program.
func (n *Net) Start(t testing.TB, program string, args ...string) *Process {
	t.Helper()
	line := n.host.command(append([]string{program}, args...)...)
	cmd := exec.Command(line[0], line[1:]...)
	p := &Process{name: filepath.Base(program) + " " + strings.Join(args, " "), cmd: cmd, exited: make(chan struct{})}
	// The race detector would otherwise hold up every exit for a second.
	cmd.Env = append([]string{"GORACE=atexit_sleep_ms=0"}, n.Env...)
	cmd.Stdout, cmd.Stderr = &p.output, &p.output
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true, Pdeathsig: syscall.SIGKILL}
	cmd.WaitDelay = time.Second
	var err error
	if p.Stdin, err = cmd.StdinPipe(); err == nil {
		err = cmd.Start()
	}
	if err != nil {
		t.Fatal(err)
	}
	go func() {
		_ = cmd.Wait() // Wait reports the status
		close(p.exited)
	}()
	t.Cleanup(func() {
		p.Kill()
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

// Pid is the process id.
func (p *Process) Pid() int { return p.cmd.Process.Pid }

// Output is all that it has written so far, to either stream.
func (p *Process) Output() string { return p.output.String() }

// Expect waits for output that matches pattern and comes after the previous match. It returns
// the match and its groups.
func (p *Process) Expect(t testing.TB, pattern string) []string {
	t.Helper()
	re := regexp.MustCompile(pattern)
	var match []string
	Eventually(t, fmt.Sprintf("%q from %s", pattern, p.name), func() bool {
		t.Helper()
		exited := p.Exited()
		rest := p.Output()[p.seen:]
		if at := re.FindStringIndex(rest); at != nil {
			match = re.FindStringSubmatch(rest)
			p.seen += at[1]
		} else if exited {
			t.Fatalf("%s ended (%v) without writing %q", p.name, p.cmd.ProcessState, pattern)
		}
		return match != nil
	})
	return match
}

// Signal sends sig to the process alone.
func (p *Process) Signal(t testing.TB, sig os.Signal) {
	t.Helper()
	if err := p.cmd.Process.Signal(sig); err != nil {
		t.Fatalf("%s: %v", p.name, err)
	}
}

// Freeze sends SIGSTOP, and waits until every thread has stopped. SIGCONT undoes it.
func (p *Process) Freeze(t testing.TB) {
	t.Helper()
	p.Signal(t, syscall.SIGSTOP)
	Eventually(t, p.name+" to stop", func() bool {
		threads, _ := filepath.Glob(fmt.Sprintf("/proc/%d/task/*/status", p.Pid())) // the pattern is well formed
		return !slices.ContainsFunc(threads, func(path string) bool {
			status, _ := os.ReadFile(path) // a thread may just have ended
			return !bytes.Contains(status, []byte("(stopped)"))
		})
	})
}

// Kill sends SIGKILL to the process and its children, and waits for it to end.
func (p *Process) Kill() {
	if !p.Exited() {
		_ = syscall.Kill(-p.Pid(), syscall.SIGKILL) // fails only if it has just ended
	}
	<-p.exited
}

// Exited reports whether the process has ended.
func (p *Process) Exited() bool {
	select {
	case <-p.exited:
		return true
	default:
		return false
	}
}

// Wait waits for the process to end, and returns its exit status, or -1 if a signal ended it.
func (p *Process) Wait(t testing.TB) int {
	t.Helper()
	Eventually(t, p.name+" to end", p.Exited)
	return p.cmd.ProcessState.ExitCode()
}

// A transcript is text that one goroutine writes while others read.
type transcript struct {
	mu   sync.Mutex
	text strings.Builder
}

func (s *transcript) Write(b []byte) (int, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.text.Write(b)
}

func (s *transcript) String() string {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.text.String()
}
