//go:build linux

package jobcontrol

import (
	"os"
	"os/signal"
	"syscall"
	"time"

	"github.com/btexec/btexec/pkg/executor"
)

const (
	// waitLimit bounds the wait for goals to end, and for a loop that a leaf is blocking. What is
	// left then is the watchdog's.
	waitLimit = 3 * time.Second
	// flushTime lets the last log lines and ~/status leave before the process stops.
	flushTime = 50 * time.Millisecond
)

// PauseOnStop takes over the signals by which a terminal stops a process, until the executor is closed.
// After `fg` the run stays paused.
func PauseOnStop(e *executor.Executor) {
	j := &job{
		executor: e, stops: make(chan os.Signal, 1), continues: make(chan os.Signal, 1),
		requests: make(chan chan struct{}, 1), closed: make(chan struct{}), done: make(chan struct{}),
	}
	signal.Notify(j.stops, syscall.SIGTSTP, syscall.SIGTTIN, syscall.SIGTTOU)
	signal.Notify(j.continues, syscall.SIGCONT)
	go j.serve()
	e.Observe(executor.Hooks{Turning: j.turning, Close: j.close})
}

type job struct {
	executor         *executor.Executor
	stops, continues chan os.Signal
	requests         chan chan struct{} // to the loop, which closes each when the goals have ended
	closed, done     chan struct{}
}

// serve runs on a goroutine of its own, so that Ctrl-Z works even while the loop is blocked.
func (j *job) serve() {
	defer close(j.done)
	for {
		select {
		case <-j.closed:
			return
		case <-j.continues:
		case <-j.stops:
			j.stop()
		}
	}
}

// stop pauses the run and stops the process, and returns when the process is continued.
func (j *job) stop() {
	ended := make(chan struct{})
	select {
	case j.requests <- ended:
		j.executor.Node().Wake()
	default: // a blocked loop has yet to see the last request
	}
	stopAt := time.After(waitLimit)
	for {
		select {
		case <-ended:
			ended, stopAt = nil, time.After(flushTime)
		case <-stopAt:
			_ = syscall.Kill(os.Getpid(), syscall.SIGSTOP) // a process may always signal itself
		case <-j.stops: // one stop answers them all
		case <-j.continues:
			// This may come before the stop: a parent such as `ros2 run` stops at once, and the shell
			// is then ready for `fg`.
			return
		case <-j.closed:
			return
		}
	}
}

func (j *job) turning() {
	select {
	case ended := <-j.requests:
		j.pause(ended)
	default:
	}
}

func (j *job) pause(ended chan struct{}) {
	node := j.executor.Node()
	err := j.executor.PauseBecause("the process was suspended, as by Ctrl-Z", func(err error) {
		if err != nil {
			node.Log().Error(err.Error())
		}
		close(ended)
	})
	if err != nil { // there is no run
		close(ended)
		return
	}
	node.Log().Warn("suspending; after fg, call " + node.FullName() + "/resume to go on")
}

func (j *job) close() {
	signal.Stop(j.stops)
	signal.Stop(j.continues)
	close(j.closed)
	<-j.done
}
