package rig

import (
	"syscall"
	"time"

	"github.com/btexec/btexec/internal/testkit/child"
)

// grace is how long a process has to end before it is killed.
const grace = 10 * time.Second

// A Process is a child of a Rig.
type Process struct {
	*child.Process
	// MayExit keeps the process's end from failing the rig.
	MayExit bool
}

// Start runs a command in the rig's directory and domain.
func (r *Rig) Start(command []string) (*Process, error) {
	started, err := child.Start(r.dir, r.env, command)
	if err != nil {
		return nil, err
	}
	p := &Process{Process: started}
	r.processes = append(r.processes, p)
	return p, nil
}

// Succeeded reports whether the process has ended with status 0.
func (p *Process) Succeeded() bool { return p.Exited() && p.State().Success() }

// Stop signals the process and its children, and waits for it to end.
func (p *Process) Stop(signal syscall.Signal) {
	p.MayExit = true
	p.Process.Stop(signal, grace)
}
