package rig

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"time"
)

// grace is how long a process has to end before it is killed.
const grace = 10 * time.Second

// A Process is a child of a Rig, in a process group of its own.
type Process struct {
	// MayExit keeps the process's end from failing the rig.
	MayExit bool

	cmd    *exec.Cmd
	log    string
	exited chan struct{}
}

// Start runs a command in the rig's directory and domain.
func (r *Rig) Start(command []string) (*Process, error) {
	log, err := os.CreateTemp(r.logs, filepath.Base(command[0]))
	if err != nil {
		return nil, err
	}
	defer log.Close()
	cmd := exec.Command(command[0], command[1:]...)
	cmd.Dir, cmd.Env, cmd.Stdout, cmd.Stderr = r.dir, r.env, log, log
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true, Pdeathsig: syscall.SIGKILL}
	if err := cmd.Start(); err != nil {
		return nil, err
	}
	p := &Process{cmd: cmd, log: log.Name(), exited: make(chan struct{})}
	go func() {
		_ = cmd.Wait() // Await reports the status
		close(p.exited)
	}()
	r.processes = append(r.processes, p)
	return p, nil
}

func (p *Process) String() string { return strings.Join(p.cmd.Args, " ") }

// Output returns what the process has written so far.
func (p *Process) Output() string {
	text, _ := os.ReadFile(p.log)
	return string(text)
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

// Succeeded reports whether the process has ended with status 0.
func (p *Process) Succeeded() bool { return p.Exited() && p.cmd.ProcessState.Success() }

// Stop signals the process and its children, and waits for it to end.
func (p *Process) Stop(signal syscall.Signal) {
	p.MayExit = true
	if p.Exited() {
		return
	}
	group := -p.cmd.Process.Pid
	_ = syscall.Kill(group, signal) // fails only if the group is already empty
	select {
	case <-p.exited:
	case <-time.After(grace):
	}
	_ = syscall.Kill(group, syscall.SIGKILL)
	<-p.exited
}
