//go:build linux

package watchdog

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"sync/atomic"
	"syscall"
	"time"

	"go.uber.org/zap"
	"golang.org/x/sys/unix"
)

// All that is ever sent on the lifeline.
const (
	ready    = 'r' // from the watchdog, once it is watching
	farewell = 'f' // from an executor that exits with goals that have not stopped
)

// restartGap keeps a watchdog that cannot start from being tried in a tight loop.
const restartGap = time.Second

// A child keeps one watchdog process running, from a goroutine of its own.
type child struct {
	env           []string
	alarm, ledger *os.File
	log           *zap.Logger
	wake          func() // called when watching turns true

	watching atomic.Bool
	quit     chan bool // whether the watchdog has work left
	done     chan struct{}
}

func (c *child) start() {
	c.quit, c.done = make(chan bool), make(chan struct{})
	go func() {
		defer close(c.done)
		for {
			err := c.runOnce()
			if err == nil {
				return
			}
			c.log.Error(fmt.Sprintf("the watchdog has ended (%v); starting another", err))
			if c.watching.Swap(false) {
				continue
			}
			select {
			case <-c.quit:
				return
			case <-time.After(restartGap):
			}
		}
	}()
}

// stop ends the watchdog, or with workLeft leaves it to cancel what the ledger lists.
func (c *child) stop(workLeft bool) {
	c.quit <- workLeft
	<-c.done
}

// runOnce runs one watchdog. It returns nil after stop, and otherwise why the watchdog has ended.
func (c *child) runOnce() error {
	ends, err := unix.Socketpair(unix.AF_UNIX, unix.SOCK_STREAM|unix.SOCK_CLOEXEC|unix.SOCK_NONBLOCK, 0)
	if err != nil {
		return err
	}
	lifeline, theirs := os.NewFile(uintptr(ends[0]), "lifeline"), os.NewFile(uintptr(ends[1]), "lifeline")
	defer lifeline.Close()
	cmd := &exec.Cmd{
		Path:       "/proc/self/exe", // this very binary, even after an upgrade has replaced its file
		Args:       []string{processName},
		Env:        c.env,
		Stderr:     os.Stderr,
		ExtraFiles: []*os.File{theirs, c.alarm, c.ledger},
		// In a session of its own, nothing that is sent to the executor's process group reaches it.
		SysProcAttr: &syscall.SysProcAttr{Setsid: true},
	}
	err = cmd.Start()
	theirs.Close()
	if err != nil {
		return err
	}

	ended := make(chan struct{})
	go func() {
		// Reading first spares a thread, which Wait would hold for as long as the watchdog lives.
		var word [1]byte
		for n, _ := lifeline.Read(word[:]); n == 1; n, _ = lifeline.Read(word[:]) {
			c.watching.Store(true)
			c.wake()
		}
		_ = cmd.Wait() // ProcessState says how it ended
		close(ended)
	}()
	select {
	case <-ended:
		return errors.New(cmd.ProcessState.String())
	case workLeft := <-c.quit:
		if workLeft {
			_, _ = lifeline.Write([]byte{farewell}) // fails only if the watchdog has just died
		} else {
			_ = cmd.Process.Kill() // likewise
			<-ended
		}
		return nil
	}
}
