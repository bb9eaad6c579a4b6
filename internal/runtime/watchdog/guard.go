//go:build linux

package watchdog

import (
	"errors"
	"fmt"
	"os"
	"time"

	"golang.org/x/sys/unix"

	"github.com/btexec/btexec/pkg/executor"
	"github.com/btexec/btexec/pkg/ros"
)

// The loop resets the alarm in the first turn after beatGap, and is woken for that after wakeGap if
// nothing else turns it. So a stall of up to a second is never taken for a freeze, and the watchdog
// has 0.75 s to find the servers if it is to cancel within two.
const (
	beatGap     = 200 * time.Millisecond
	wakeGap     = 250 * time.Millisecond
	freezeLimit = 1250 * time.Millisecond
)

// A guard is the executor's side of the watchdog. It runs on the loop's goroutine.
type guard struct {
	executor *executor.Executor
	ledger   *ledger
	lines    map[any]line // by goal or *executor.Stream
	alarm    *alarm
	child    *child

	timer    *ros.Timer
	nextBeat ros.Monotonic
	froze    bool // the alarm has rung, and the run has yet to be paused
}

// Start starts the watchdog of an executor that has not turned yet. Closing the executor ends the
// watchdog too, unless a goal is still live. The binary's main function must call Main when
// Requested says so.
func Start(e *executor.Executor, enclave string) error {
	fd, err := unix.MemfdCreate("ledger", unix.MFD_CLOEXEC)
	if err != nil {
		return fmt.Errorf("cannot start the watchdog: memfd_create: %w", err)
	}
	node := e.Node()
	g := &guard{executor: e, ledger: newLedger(os.NewFile(uintptr(fd), "ledger")), lines: map[any]line{}}
	if g.alarm, err = newAlarm(); err != nil {
		return errors.Join(fmt.Errorf("cannot start the watchdog: %w", err), g.ledger.file.Close())
	}
	// One processor is enough for the watchdog, and each costs memory.
	g.child = &child{
		env:   append(os.Environ(), nodeVariable+"="+node.FullName(), enclaveVariable+"="+enclave, "GOMAXPROCS=1"),
		alarm: g.alarm.file, ledger: g.ledger.file, log: node.Log(), wake: node.Wake,
	}
	// Where finding a server can take seconds, a watchdog that joined only when needed would be late.
	if transport, ok := node.Transport().(interface{ SlowDiscovery() bool }); ok && transport.SlowDiscovery() {
		g.child.env = append(g.child.env, earlyVariable+"=true")
	}
	g.child.start()
	// Timers run after messages are taken in, so this one also catches a freeze that began within a turn.
	g.timer = node.NewTimer(g.beat)
	e.Observe(executor.Hooks{Turning: g.turning, Event: g.happened, Stream: g.streamChanged, Waiting: g.waiting, Close: g.close})
	return nil
}

func (g *guard) waiting() []string {
	if !g.child.watching.Load() {
		return []string{"the watchdog process has not started"}
	}
	return nil
}

func (g *guard) happened(event executor.Event) {
	var err error
	switch event.Kind {
	case executor.GoalSent, executor.GoalAdopted:
		live := goal{event.Goal.ID(), event.Goal.Names()}
		err = g.enter(live, duty{Cancel: &live})
	case executor.GoalEnded:
		if !g.runsElsewhere(event.Goal.ID()) {
			err = g.strike(goal{event.Goal.ID(), event.Goal.Names()})
		}
	}
	if err != nil {
		g.executor.Node().Log().Error("the watchdog was not told of a goal: " + err.Error())
	}
}

// runsElsewhere reports whether a goal that has ended is still followed on a second server of its name.
func (g *guard) runsElsewhere(id ros.GoalID) bool {
	for live := range g.executor.Goals() {
		if live.ID() == id {
			return true
		}
	}
	return false
}

func (g *guard) streamChanged(s *executor.Stream) {
	var err error
	if !s.Live() {
		err = g.strike(s)
	} else if stop, ok := s.StopMessage(); ok {
		err = g.enter(s, duty{Stop: &stop})
	}
	if err != nil {
		g.executor.Node().Log().Error("the watchdog was not told of a stream: " + err.Error())
	}
}

func (g *guard) enter(live any, d duty) error {
	if _, listed := g.lines[live]; listed {
		return nil
	}
	at, err := g.ledger.add(d)
	g.lines[live] = at
	if !g.alarm.set {
		g.resetAlarm()
	}
	return err
}

func (g *guard) strike(ended any) error {
	at, listed := g.lines[ended]
	if !listed {
		return nil
	}
	delete(g.lines, ended)
	if len(g.lines) == 0 {
		g.resetAlarm()
	}
	return g.ledger.strike(at)
}

// resetAlarm pushes the alarm back, or turns it off when there is nothing for a watchdog to do.
func (g *guard) resetAlarm() {
	now := g.executor.Node().Now()
	limit, wakeAt := freezeLimit, now.Add(wakeGap)
	if len(g.lines) == 0 {
		limit, wakeAt = 0, ros.Never
	}
	if g.alarm.reset(limit) {
		g.froze = true
	}
	if g.froze {
		wakeAt = now
	}
	g.nextBeat = now.Add(beatGap)
	g.timer.At(wakeAt)
}

func (g *guard) turning() {
	if g.froze || g.alarm.set && g.executor.Node().Now() >= g.nextBeat {
		g.beat()
	}
}

// beat shows that the loop is alive. If it comes too late, the run is paused: its leaves would take
// the watchdog's cancels for failures, and the tree would go on to a fallback or a retry.
func (g *guard) beat() {
	g.resetAlarm()
	if !g.froze {
		return
	}
	g.froze = false
	node := g.executor.Node()
	cause := fmt.Sprintf("the executor was frozen for over %s, so the watchdog cancelled its goals", freezeLimit)
	if g.executor.PauseBecause("the executor was frozen", nil) == nil {
		cause += "; call " + node.FullName() + "/resume to go on"
	}
	node.Log().Error(cause)
}

func (g *guard) close() {
	g.timer.Stop()
	// The ledger also lists goals whose server has left the graph, which are not worth outliving the executor.
	workLeft := false
	for live := range g.executor.Goals() {
		workLeft = workLeft || live.Stopping() || !live.Halted()
	}
	g.child.stop(workLeft)
	g.alarm.file.Close()
	g.ledger.file.Close()
}
