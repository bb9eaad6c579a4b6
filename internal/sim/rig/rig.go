// Package rig runs the executor, the robot and Gazebo as processes on loopback, and watches and
// operates them as another ROS 2 node. The demo and the Gazebo tests are scripts for it.
//
//	commands.go  what is run
//	process.go   starting and stopping it
//	rig.go       the private graph, and waiting for things to happen on it
//	observe.go   what the executor and the robot publish, and their services
//	world.go     Gazebo's true poses
package rig

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"syscall"
	"time"

	"github.com/btexec/btexec/internal/runtime/middleware"
	"github.com/btexec/btexec/internal/testkit/loopback"
	"github.com/btexec/btexec/pkg/ros"
	"github.com/btexec/btexec/pkg/rosmsg"
)

// A Rig is a private ROS domain and Gazebo partition with the processes in it.
type Rig struct {
	// Patience bounds each Await.
	Patience time.Duration
	// OnSpin, if set, runs whenever the observations may have changed.
	OnSpin func()
	Observations

	ctx       context.Context
	dir       string
	env       loopback.Env
	node      *ros.Node
	processes []*Process
	cleanups  []func() error
}

// Open makes a rig whose commands run in dir, the top of the repository. Its waits end with ctx.
func Open(ctx context.Context, dir string) (*Rig, error) {
	r := &Rig{Patience: time.Minute, ctx: ctx, dir: dir}
	if err := r.open(); err != nil {
		return nil, errors.Join(err, r.Close())
	}
	return r, nil
}

func (r *Rig) open() error {
	domain, err := loopback.Reserve()
	if err != nil {
		return err
	}
	r.cleanups = append(r.cleanups, func() error { domain.Release(); return nil })
	r.env = append(domain.Environ(), ResourcePath, Interfaces+strings.TrimSuffix(":"+os.Getenv("AMENT_PREFIX_PATH"), ":"))
	// The graph is private, so any middleware will do if the shell's, such as Zenoh, is not built in.
	chosen := func(v ros.Vendor) bool { return v.RMW() == r.getenv("RMW_IMPLEMENTATION") }
	if !slices.ContainsFunc(middleware.Vendors(), chosen) {
		r.Setenv("RMW_IMPLEMENTATION", "")
	}
	r.Setenv("BTEXEC_TRANSPORT", "dds")
	transport, err := middleware.Open("", r.getenv)
	if err != nil {
		return err
	}
	r.cleanups = append(r.cleanups, transport.Close)
	r.node, err = ros.NewNode(transport, ros.Options{Name: "operator", Types: rosmsg.Default(), Distro: r.getenv("ROS_DISTRO"), Minimal: true})
	if err != nil {
		return err
	}
	r.cleanups = append(r.cleanups, r.node.Close)
	return r.observe()
}

// Setenv changes a variable for the processes that are started from now on, and for WatchWorld.
func (r *Rig) Setenv(name, value string) { r.env = append(r.env, name+"="+value) }

func (r *Rig) getenv(name string) string { return r.env.Get(name) }

// Await keeps the observations current until done holds. It fails if that takes longer than
// Patience, or a process ends that should not.
func (r *Rig) Await(what string, done func() bool) error {
	for deadline := r.node.Now().Add(r.Patience); r.ctx.Err() == nil; r.node.Wait(r.node.Now().Add(20 * time.Millisecond)) {
		r.node.Spin()
		if r.OnSpin != nil {
			r.OnSpin()
		}
		if done() {
			return nil
		}
		if i := slices.IndexFunc(r.processes, func(p *Process) bool { return p.Exited() && !p.MayExit }); i >= 0 {
			return fmt.Errorf("waiting for %s: %v ended (%v)", what, r.processes[i], r.processes[i].State())
		}
		if r.node.Now() > deadline {
			return fmt.Errorf("waited %v in vain for %s", r.Patience, what)
		}
	}
	return fmt.Errorf("waiting for %s: %w", what, context.Cause(r.ctx))
}

// Logs returns the output of every process.
func (r *Rig) Logs() string {
	var text strings.Builder
	for _, p := range r.processes {
		fmt.Fprintf(&text, "--- %v\n%s", p, p.Output())
	}
	return text.String()
}

// Close ends the processes, the newest first.
func (r *Rig) Close() (err error) {
	for _, p := range slices.Backward(r.processes) {
		p.Stop(syscall.SIGINT)
	}
	for _, cleanup := range slices.Backward(r.cleanups) {
		err = errors.Join(err, cleanup())
	}
	return err
}
