//go:build linux

package watchdog

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"strings"
	"syscall"
	"time"

	"go.uber.org/zap"
	"golang.org/x/sys/unix"

	"github.com/btexec/btexec/internal/runtime/footprint"
	"github.com/btexec/btexec/pkg/ros"
	"github.com/btexec/btexec/pkg/rosmsg"
)

const (
	// processName has no "btexec" in it, so that killing the executor by name spares the watchdog.
	processName = "bt_watchdog"

	// The environment of a watchdog has its executor's full name and security enclave.
	nodeVariable    = "BTEXEC_WATCHDOG_OF"
	enclaveVariable = "BTEXEC_WATCHDOG_ENCLAVE"
	// earlyVariable is "true" if the watchdog must join the graph at its start, and stay.
	earlyVariable = "BTEXEC_WATCHDOG_JOINS_EARLY"

	// lookGap is how often a watchdog that is at work looks at the lifeline and the alarm.
	lookGap = 100 * time.Millisecond
	// logFor is how long the log is kept open after the executor's death. Whoever reads it through a
	// pipe may be waiting for its end.
	logFor = 2 * time.Second
	// lastChance is how long the work goes on once the executor is gone and the watchdog has been
	// asked to end. systemd waits for it before it restarts a service.
	lastChance = 3 * time.Second
)

// The descriptors that a watchdog inherits.
const (
	lifelineFD = 3 + iota
	alarmFD
	ledgerFD
)

// Requested reports whether this process was started as a watchdog, and so must call Main.
func Requested() bool { return os.Getenv(nodeVariable) != "" }

// Main is the life of the watchdog process. It returns once the executor has ended and its goals
// have too.
func Main(open func(enclave string) (ros.Transport, error)) error {
	// A service manager signals every process of a service, also when the executor has just died.
	signal.Ignore(syscall.SIGHUP, syscall.SIGQUIT, syscall.SIGPIPE, syscall.SIGTSTP)
	terminated, stop := signal.NotifyContext(context.Background(), syscall.SIGINT, syscall.SIGTERM)
	defer stop()
	if err := errors.Join(closeStrays(), os.WriteFile("/proc/self/comm", []byte(processName), 0), unix.SetNonblock(alarmFD, true)); err != nil {
		return err
	}
	code := footprint.FindCode()
	console := ros.NewConsole(os.Stderr)
	defer console.Close()
	executor := os.Getenv(nodeVariable)
	w := &watcher{
		open: open, executor: executor, terminated: terminated, ledger: os.NewFile(ledgerFD, "ledger"),
		early: os.Getenv(earlyVariable) == "true",
		log:   console.Logger().Named(strings.ReplaceAll(executor[1:], "/", ".") + ".watchdog"),
	}
	_, _ = unix.Write(lifelineFD, []byte{ready}) // fails if the executor is dead already, which is found out next
	if w.early {
		w.carryOut(nil)
	}
	for !w.executorGone {
		code.Unmap()
		if duties := w.look(forever); len(duties) > 0 {
			w.carryOut(duties)
		}
	}
	return nil
}

type watcher struct {
	open         func(enclave string) (ros.Transport, error)
	executor     string // its full name
	ledger       *os.File
	log          *zap.Logger
	early        bool // it stays on the graph while the executor lives
	executorGone bool
	terminated   context.Context // done once the process has been asked to end
}

// The timeouts of look, as poll takes them.
const (
	forever = -1
	atOnce  = 0
)

// look waits for the lifeline or the alarm, and returns the duties that have fallen due.
func (w *watcher) look(timeout int) []duty {
	fds := []unix.PollFd{{Fd: lifelineFD, Events: unix.POLLIN}, {Fd: alarmFD, Events: unix.POLLIN}}
	_, _ = unix.Poll(fds, timeout) // when it is interrupted, neither is ready
	var why string
	switch {
	case fds[0].Revents != 0:
		w.executorGone, why = true, "has died"
		var word [1]byte
		if n, _ := unix.Read(lifelineFD, word[:]); n == 1 && word[0] == farewell {
			closeLog()
		} else {
			time.AfterFunc(logFor, closeLog)
		}
	case hasRung(alarmFD):
		why = fmt.Sprintf("has been frozen for %s", freezeLimit)
	default:
		return nil
	}
	duties, err := readLedger(w.ledger)
	if err != nil {
		w.log.Error(err.Error())
	}
	if len(duties) > 0 {
		w.log.Error(fmt.Sprintf("%s %s; cancelling its goals", w.executor, why))
	}
	return duties
}

// closeLog lets go of the standard error that is shared with the executor.
func closeLog() { _ = unix.Dup3(unix.Stdout, unix.Stderr, 0) } // the standard output is /dev/null

// carryOut joins the ROS graph until the duties are done, and any that fall due meanwhile.
func (w *watcher) carryOut(duties []duty) {
	transport, err := w.open(os.Getenv(enclaveVariable))
	if err != nil {
		w.log.Error("cannot join the ROS graph: " + err.Error())
		return
	}
	defer transport.Close()
	// The underscore hides the node from `ros2 node list`.
	slash := strings.LastIndexByte(w.executor, '/')
	node, err := ros.NewNode(transport, ros.Options{
		Name: "_" + processName, Namespace: w.executor[:slash], Types: rosmsg.Default(),
		Log: w.log, Distro: os.Getenv("ROS_DISTRO"), Minimal: true,
	})
	if err != nil {
		w.log.Error("cannot join the ROS graph: " + err.Error())
		return
	}
	defer node.Close()

	goals, streams := newCanceller(node, w.log), &stopper{node: node, log: w.log}
	begin := func(duties []duty) {
		for _, d := range duties {
			var err error
			if d.Cancel != nil {
				err = goals.add(*d.Cancel)
			} else if d.Stop != nil {
				err = streams.add(*d.Stop)
			}
			if err != nil {
				w.log.Error(err.Error())
			}
		}
	}
	begin(duties)
	quitAt := ros.Monotonic(ros.Never)
	node.Every(lookGap, func() {
		goals.closeIfDone()
		if !w.executorGone {
			begin(w.look(atOnce))
		} else if w.terminated.Err() != nil {
			quitAt = min(quitAt, node.Now().Add(lastChance))
		}
	})
	needed := func() bool { return !goals.done() || !streams.done() || w.early && !w.executorGone }
	for node.Spin(); needed() && node.Now() < quitAt; node.Spin() {
		node.Wait(ros.Never)
	}
}
