// Package memexec runs the real executor on the in-memory network and its virtual clock.
//
// Launch is the executor alone, for tools that drive it in their own way. A Rig adds what tests
// need around it: files, a log, and waiting with a limit.
package memexec

import (
	"errors"

	"github.com/btexec/btexec/internal/testkit/memnet"
	"github.com/btexec/btexec/pkg/executor"
	"github.com/btexec/btexec/pkg/ros"
)

// Options configure an Executor.
type Options struct {
	executor.Options
	// Hooks observe the executor from before its first tree is loaded.
	Hooks executor.Hooks
	// Adapt, if set, has the last word on the options.
	Adapt func(*executor.Options)
	// Wrap, if set, puts a transport of the caller's between the executor and the network.
	Wrap func(*memnet.Participant) ros.Transport
}

// An Executor is an executor with the participant that stands for its process.
type Executor struct {
	*executor.Executor
	Process *memnet.Participant
}

// Launch joins the network with an executor, which takes its first turn when the network next runs.
// Process.Drive replaces or suspends its turns.
func Launch(net *memnet.Network, opts Options) (*Executor, error) {
	x := &Executor{Process: net.Join()}
	var transport ros.Transport = x.Process
	if opts.Wrap != nil {
		transport = opts.Wrap(x.Process)
	}
	observe := executor.Extension{Attach: func(e *executor.Executor) error {
		e.Observe(opts.Hooks)
		return nil
	}}
	opts.Extensions = append([]executor.Extension{observe}, opts.Extensions...)
	if opts.Adapt != nil {
		opts.Adapt(&opts.Options)
	}
	var err error
	if x.Executor, err = executor.New(transport, opts.Options); err != nil {
		return nil, errors.Join(err, x.Process.Close())
	}
	x.Process.Drive(x.Turn)
	return x, nil
}
