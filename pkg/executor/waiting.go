package executor

import (
	"slices"
	"strings"
	"time"

	"go.uber.org/zap"

	"github.com/btexec/btexec/pkg/ros"
)

const (
	// What a run waits for is worked out on every event, and this often besides.
	waitingPoll = 100 * time.Millisecond
	// A list that is longer than this is worked out only that often, unless the run may be able to start.
	longList = 32
	// It is logged once discovery has had a moment, and again at long intervals.
	firstWaitingLog = time.Second
	nextWaitingLog  = 30 * time.Second
	// A Director's run gives up this long after the wait for its servers has ended.
	directorsPatience = time.Second
)

// serverWait is whether a tree's first run is still waiting for its servers.
type serverWait uint8

const (
	serversNotAskedFor serverWait = iota // no run of this tree has been asked for
	serversAwaited                       // until gate.serversUntil
	serversNotAwaited                    // the tree has run
)

// A gate holds a run in the state Waiting until it lacks nothing.
type gate struct {
	servers      serverWait
	serversUntil ros.Monotonic // the end of startup_timeout
	notBefore    ros.Monotonic // the end of restart_delay
	giveUpAt     ros.Monotonic

	missing  []string
	listedAt ros.Monotonic // when missing was last worked out
	nextLook ros.Monotonic // the earliest that missing is worked out again
	outdated bool          // something has happened since it last was

	logged   []string
	loggedAt ros.Monotonic
}

// WaitingFor says what keeps a run from starting, or a part of it from going on.
func (e *Executor) WaitingFor() (words []string) {
	switch e.run.state {
	case Waiting:
		return e.gate.missing
	case Running:
		words = e.holds.words
	default:
		words = e.runtime.DescribeInterrupted()
	}
	if fault := e.keeper.fault; fault != nil {
		words = append(slices.Clip(words), "state_file cannot be written: "+fault.Error())
	}
	return words
}

// beginWaiting follows each change to the state Waiting. The run starts no sooner than after delay.
func (e *Executor) beginWaiting(delay time.Duration) {
	g, now := &e.gate, e.node.Now()
	g.notBefore, g.giveUpAt = now.Add(delay), ros.Never
	g.missing, g.outdated = nil, true
	g.logged, g.loggedAt = nil, now
	if e.starter == byDirector {
		g.giveUpAt = now.Add(e.settings.startupTimeout + directorsPatience)
	}
	if g.servers == serversNotAskedFor {
		g.servers, g.serversUntil = serversAwaited, now.Add(e.settings.startupTimeout)
	}
	e.status.changed = true
}

// tryToStart changes from Waiting to Running if nothing is missing.
func (e *Executor) tryToStart() {
	g, now := &e.gate, e.node.Now()
	if now < g.nextLook {
		g.outdated = true
		return
	}
	if len(g.missing) > longList && now < g.listedAt.Add(waitingPoll) && e.runtime.LeafLacks(g.awaitsServers(now)) {
		g.outdated = false
		return
	}
	missing := e.lacking(now)
	g.listedAt = now
	// A large tree on a busy network must not spend more than a tenth of the time on this.
	g.nextLook, g.outdated = now.Add(10*e.node.Now().Sub(now)), false
	if !slices.Equal(missing, g.missing) {
		g.missing, e.status.changed = missing, true
	}
	switch {
	case len(missing) == 0:
		e.startRunning(now)
	case now >= g.giveUpAt:
		e.Stop("the run could not start: "+strings.Join(missing, "; "), nil)
	default:
		e.logWaiting(now)
	}
}

func (e *Executor) startRunning(now ros.Monotonic) {
	if e.gate.servers == serversAwaited {
		if absent := e.runtime.Missing(true); len(absent) > 0 {
			e.log.Warn("starting after startup_timeout with " + strings.Join(absent, "; "))
		}
	}
	e.gate.servers = serversNotAwaited
	e.run.state, e.schedule.next, e.status.changed = Running, now, true
	e.runtime.Begin()
}

func (e *Executor) logWaiting(now ros.Monotonic) {
	g := &e.gate
	wait := firstWaitingLog
	if slices.Equal(g.missing, g.logged) {
		wait = nextWaitingLog
	}
	if now >= g.loggedAt.Add(wait) && now >= g.notBefore && !e.node.Discovering() {
		g.logged, g.loggedAt = g.missing, now
		e.announce(zap.WarnLevel, RunWaiting, "waiting to start: "+strings.Join(g.missing, "; "))
	}
}

// lacking lists what a run cannot start without.
func (e *Executor) lacking(now ros.Monotonic) []string {
	g := &e.gate
	missing := e.runtime.Missing(g.awaitsServers(now))
	missing = slices.Concat(missing, e.blackboard.misfits(), e.runtime.DescribeInterrupted())
	if e.run.progress != underway && e.runtime.CleaningUp() {
		for _, name := range e.runtime.CleanUpsUnderway() {
			missing = append(missing, name+" has not ended")
		}
	} else if len(e.stopWaiters) > 0 {
		missing = append(missing, "halted goals are still stopping")
	}
	if now < g.notBefore {
		missing = append(missing, "restart_delay has not passed")
	}
	for _, h := range e.hooks {
		if h.Waiting != nil {
			missing = append(missing, h.Waiting()...)
		}
	}
	return missing
}

func (g *gate) awaitsServers(now ros.Monotonic) bool {
	return g.servers == serversAwaited && now <= g.serversUntil
}

// deadline is when a waiting run must next be looked at.
func (g *gate) deadline(now ros.Monotonic) ros.Monotonic {
	switch {
	case g.outdated:
		return g.nextLook
	case now < g.notBefore:
		return g.notBefore
	}
	return min(now.Add(waitingPoll), g.giveUpAt)
}
