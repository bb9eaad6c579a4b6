// Package child starts, watches and ends the processes of tests and of the demo.
package child

import (
	"bytes"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"time"
)

// A Process is a child in a process group of its own. It dies with its parent.
type Process struct {
	// Stdin is its standard input.
	Stdin io.Writer

	cmd    *exec.Cmd
	exited chan struct{}
	output transcript
}

// Start runs a command line in a directory, or here if dir is "", with env as its whole environment.
func Start(dir string, env, line []string) (*Process, error) {
	cmd := exec.Command(line[0], line[1:]...)
	p := &Process{cmd: cmd, exited: make(chan struct{})}
	p.output.grew = make(chan struct{}, 1)
	cmd.Dir, cmd.Env, cmd.Stdout, cmd.Stderr = dir, env, &p.output, &p.output
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true, Pdeathsig: syscall.SIGKILL}
	cmd.WaitDelay = time.Second // for the output of children that outlive it
	var err error
	if p.Stdin, err = cmd.StdinPipe(); err != nil {
		return nil, err
	}
	if err := cmd.Start(); err != nil {
		return nil, err
	}
	go func() {
		_ = cmd.Wait() // State reports the status
		close(p.exited)
	}()
	return p, nil
}

func (p *Process) String() string { return strings.Join(p.cmd.Args, " ") }

// Pid is the process id.
func (p *Process) Pid() int { return p.cmd.Process.Pid }

// Output is all that it has written so far, to either stream.
func (p *Process) Output() string { return p.output.String() }

// AwaitChange returns true once the process has ended, or has written anything since the last call.
// It returns false at the deadline.
func (p *Process) AwaitChange(deadline time.Time) bool {
	select {
	case <-p.output.grew:
	case <-p.exited:
	case <-time.After(time.Until(deadline)):
	}
	return time.Now().Before(deadline)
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

// State says how the process ended, and is nil until it has.
func (p *Process) State() *os.ProcessState {
	if !p.Exited() {
		return nil
	}
	return p.cmd.ProcessState
}

// Send sends a signal to the process alone.
func (p *Process) Send(signal os.Signal) error { return p.cmd.Process.Signal(signal) }

// Stop signals the process group and waits for the process to end. After grace it kills the group.
func (p *Process) Stop(signal syscall.Signal, grace time.Duration) {
	if p.Exited() {
		return
	}
	_ = syscall.Kill(-p.Pid(), signal) // fails only if the group is already empty
	select {
	case <-p.exited:
	case <-time.After(grace):
	}
	_ = syscall.Kill(-p.Pid(), syscall.SIGKILL)
	<-p.exited
}

// Kill kills the process group, and waits for the process to end.
func (p *Process) Kill() { p.Stop(syscall.SIGKILL, 0) }

// KillAll is Kill, but also reaches the descendants that have left the group.
func (p *Process) KillAll() {
	if p.Exited() {
		return
	}
	_ = syscall.Kill(-p.Pid(), syscall.SIGSTOP) // so that it does not replace them
	for _, pid := range Descendants(p.Pid()) {
		_ = syscall.Kill(pid, syscall.SIGKILL) // fails only if it has just ended
	}
	p.Kill()
}

// Descendants returns a process's children, each followed by its own descendants.
func Descendants(pid int) (pids []int) {
	for _, list := range threadFiles(pid, "children") {
		for field := range bytes.FieldsSeq(list) {
			child, _ := strconv.Atoi(string(field)) // the file holds numbers
			pids = append(append(pids, child), Descendants(child)...)
		}
	}
	return pids
}

// Alive reports whether a process is there, and is not merely waiting for its parent to notice its end.
func Alive(pid int) bool {
	status, err := os.ReadFile(fmt.Sprintf("/proc/%d/status", pid))
	return err == nil && !bytes.Contains(status, []byte("(zombie)"))
}

// Stopped reports whether a signal has stopped every thread of a process.
func Stopped(pid int) bool {
	threads := threadFiles(pid, "status")
	for _, status := range threads {
		if !bytes.Contains(status, []byte("(stopped)")) {
			return false
		}
	}
	return len(threads) > 0
}

// threadFiles returns the content of a file in /proc for each thread of a process.
func threadFiles(pid int, name string) (contents [][]byte) {
	paths, _ := filepath.Glob(fmt.Sprintf("/proc/%d/task/*/%s", pid, name)) // the pattern is well formed
	for _, path := range paths {
		content, _ := os.ReadFile(path) // a thread may just have ended
		contents = append(contents, content)
	}
	return contents
}

// A transcript is text that one goroutine writes while others read.
type transcript struct {
	mu   sync.Mutex
	text strings.Builder
	grew chan struct{} // holds a value from a write until someone takes it
}

func (s *transcript) Write(b []byte) (int, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	select {
	case s.grew <- struct{}{}:
	default:
	}
	return s.text.Write(b)
}

func (s *transcript) String() string {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.text.String()
}
