package faults

import (
	"slices"
	"strings"
	"time"

	"github.com/btexec/btexec/internal/testkit/memnet"
	"github.com/btexec/btexec/internal/testkit/rostest"
	"github.com/btexec/btexec/pkg/bt"
	"github.com/btexec/btexec/pkg/executor"
	"github.com/btexec/btexec/pkg/ros"
)

const (
	// longestCancelGap is the most that may pass between two cancels of a live goal with no leaf.
	longestCancelGap = 550 * ms
	// news is the slowest delivery after a change.
	news = time.Second
	// muteFor is how long a server must go unheard before it may be taken for dead.
	muteFor = serverTimeout * 3 / 4
	// statusWait is how long a server that has just been found gets to list a predecessor's goals.
	statusWait = 195 * ms
)

// accounts are the oracle's record of the goals, from the wire and from the tree's statuses.
type accounts struct {
	sent    map[ros.GoalID]*account
	open    []*account // those whose leaves are still running
	excused excuse     // for the goal that is leaving
}

// An account is what is known of one goal.
type account struct {
	id       ros.GoalID
	owner    *incarnation
	leaf     *bt.Node
	guards   []*guard
	sentAt   ros.Monotonic
	replaced bool // its leaf has sent another since, without stopping

	haltBy     ros.Monotonic // when a guard demands that its leaf has stopped, or Never
	haltFor    string
	orphanedAt ros.Monotonic // when its leaf stopped running, or Never
	cancelAt   ros.Monotonic // its latest cancel request
}

// An excuse is a case in which no executor can know better. docs/promises.md lists them under what
// breaks the promises.
type excuse string

const (
	serverFrozen   excuse = "excused: a frozen server was taken for dead"
	serverCutOff   excuse = "excused: a poor network hid a live server"
	acceptedLate   excuse = "excused: a server had not shown the goal after server_timeout"
	predecessorHid excuse = "excused: no status had shown a predecessor's goal"
	pressDelayed   excuse = "excused: a poor network held back a press at start-up"
)

func (w *world) excuse(why excuse) { w.excused = why }

// written sees every sample as it leaves.
func (w *world) written(s memnet.Sample) {
	w.streamed(s)
	if !strings.HasSuffix(s.Topic, "cancel_goalRequest") {
		return
	}
	const idAndStamp = 24 // the body of the request, after whichever header the vendor adds
	a := w.sent[ros.GoalID(s.Payload[len(s.Payload)-idAndStamp:])]
	if a == nil {
		return
	}
	if a.cancelAt == 0 {
		w.checkStop("a goal of " + a.leaf.Name() + " was cancelled")
	}
	a.cancelAt = w.net.Now()
	if a.orphanedAt == ros.Never && !a.replaced && a.owner == w.exec {
		a.orphanedAt = a.cancelAt // the leaf has given up, and says so in its next tick
	}
}

func (w *world) happened(event executor.Event) {
	w.missionEvent(event)
	switch event.Kind {
	case executor.Halted, executor.LeafFailed:
		w.release(func(a *account) bool { return a.leaf == w.exec.Tree().Node(event.Node) })
	case executor.RunEnded:
		w.runEnded(choose(event.Status == bt.Failure, bt.Failure, bt.Idle)) // it may have had no last tick
	case executor.GoalAdopted:
		w.tally[goalsAdopted]++
	case executor.GoalSent:
		w.goalLeft(event.Goal.ID(), w.exec.Tree().Node(event.Node))
	}
}

func (w *world) ticked(tick *executor.Tick) {
	w.exec.wire.hiding = false
	w.checkCleanUps()
	if !tick.Between && tick.Status != bt.Running {
		w.runEnded(tick.Status)
	}
}

func (w *world) release(which func(*account) bool) {
	w.open = slices.DeleteFunc(w.open, func(a *account) bool {
		if which(a) {
			a.orphanedAt = min(a.orphanedAt, w.net.Now())
		}
		return a.orphanedAt != ros.Never
	})
}

func (w *world) releaseEnded() {
	x := w.exec
	w.release(func(a *account) bool {
		return a.owner != x || a.leaf.Tree() != x.Tree() || a.leaf.Status() != bt.Running || a.leaf.Paused() || x.State() != executor.Running
	})
}

// eachLive visits the executors' goals that a living server has not ended.
func (w *world) eachLive(visit func(*server, *rostest.Goal, *account)) {
	for _, s := range w.servers {
		for _, g := range s.Goals {
			if !s.process.Gone() && g.Live() && g.ID != otherClientsGoal {
				visit(s, g, w.sent[g.ID])
			}
		}
	}
}

func (w *world) goalLeft(id ros.GoalID, leaf *bt.Node) {
	if w.sent[id] != nil {
		w.violate("goal %s was sent twice", id)
	}
	a := &account{id: id, owner: w.exec, leaf: leaf, guards: w.guardsOf(leaf), sentAt: w.net.Now(), haltBy: ros.Never, orphanedAt: ros.Never}
	w.excused = ""
	w.checkOverlap(leaf)
	w.checkGuards(leaf, a.guards)
	w.checkStep(a)
	if w.excused != "" {
		w.note("%s", w.excused)
		w.tally[string(w.excused)]++
	}
	for _, earlier := range w.open {
		if earlier.leaf == leaf && !earlier.replaced {
			earlier.replaced = true
			w.tally[goalsReplaced] += choose(leaf.Tag() == "Following", 1, 0)
		}
	}
	w.sent[id], w.open = a, append(w.open, a)
	w.tally[goalsSent]++
	w.tally[goalsAtRisk] += choose(w.healthy, 0, 1)
}

// checkOverlap judges a goal that is leaving: no other may still be stopping, unless that is on the
// same server and past cancel_timeout.
func (w *world) checkOverlap(leaf *bt.Node) {
	if leaf.Tag() == "Brake" {
		return
	}
	besideOverdue := false
	w.eachLive(func(s *server, g *rostest.Goal, a *account) {
		if a.orphanedAt == ros.Never && a.owner == w.exec {
			return
		}
		// The oracle does not see when a replaced goal's grace ends, only that it was sent before.
		haltedAt := choose(a.replaced, a.sentAt, a.orphanedAt)
		switch why := w.cannotTell(s, g, a); {
		case s.Name() == "/"+leaf.Manifest().Server && w.net.Now() >= haltedAt.Add(cancelTimeout):
			besideOverdue = true
		case why != "":
			w.excuse(why)
		default:
			w.violate("%s sent a goal while goal %s of %s is still stopping", leaf.Name(), a.id, a.leaf.Name())
		}
	})
	if besideOverdue {
		w.tally[overdueOverlaps]++
	}
}

// cannotTell returns why no client could know that a goal is live, or "" if one could.
func (w *world) cannotTell(s *server, g *rostest.Goal, a *account) excuse {
	x, now := w.exec, w.net.Now()
	listed := x.wire.listed[listing{s.prefix(), a.id}]
	wasFrozen := s.frozenUntil > 0 && now < s.frozenUntil.Add(choose(w.quality == calm, ms, news))
	heardAt, hasStatus := x.wire.heardAt[s.prefix()], x.wire.hasStatus[s.prefix()]
	// A server that is replaced while it is silent passes for one that was killed and restarted.
	unheard := x.wire.awakeTime()-heardAt >= muteFor || !listed && w.copies(a) > 1
	switch {
	case a.owner != x && !listed:
		foundAt, found := x.wire.foundAt[s.prefix()]
		waited := hasStatus || found && now >= foundAt.Add(statusWait) || s.frozenUntil > x.born
		onItsWay := w.quality != calm || wasFrozen || g.Accepted >= now.Add(-ms)
		return choose(waited && onItsWay, predecessorHid, "")
	case unheard && wasFrozen:
		return serverFrozen
	case !listed && now >= a.sentAt.Add(serverTimeout) && (g.Accepted >= a.sentAt.Add(serverTimeout-lateBy) || w.quality == poor):
		return acceptedLate
	case unheard && w.quality == poor:
		return serverCutOff
	}
	return ""
}

// copies counts the servers that have received a goal.
func (w *world) copies(a *account) (count int) {
	for _, s := range w.servers {
		if s.Find(a.id) != nil {
			count++
		}
	}
	return count
}

// checkDeaths precedes each turn of the executor: a leaf fails within server_timeout of its server's end.
func (w *world) checkDeaths() {
	x := w.exec
	for _, a := range w.open {
		endedAt := ros.Monotonic(0)
		for _, s := range w.servers {
			if s.Find(a.id) != nil {
				endedAt = max(endedAt, s.endedAt)
			}
		}
		if !a.replaced && endedAt > 0 && w.net.Now() > max(endedAt, x.awakeAt).Add(serverTimeout+w.slack()) {
			w.violate("%s is still running though the server of goal %s ended at %s", a.leaf.Name(), a.id, endedAt)
		}
	}
}

// slack allows for the next tick, and for a server's last messages.
func (w *world) slack() time.Duration { return w.period + choose(w.quality == poor, news, lateBy) }

// checkCancels follows each turn of the executor: every live goal has a running leaf, or is being cancelled.
func (w *world) checkCancels() {
	x, now := w.exec, w.net.Now()
	w.releaseEnded()
	w.eachLive(func(s *server, g *rostest.Goal, a *account) {
		if a.orphanedAt == ros.Never || g.Accepted == ros.Never {
			return
		}
		due := a.orphanedAt
		if a.cancelAt > 0 {
			due = a.cancelAt.Add(longestCancelGap)
		}
		if s.frozenUntil > 0 { // past its lease, it must be matched again
			due = max(due, s.frozenUntil.Add(longestCancelGap+news))
		}
		if !x.wire.listed[listing{s.prefix(), a.id}] && w.copies(a) > 1 { // on a server that seemed to have been replaced
			due = max(due, max(g.Accepted, x.awakeAt).Add(news))
		}
		if a.owner != x { // a new executor must first find the goal, and rule out a twin
			due = max(due, max(x.wire.discoveredAt, g.Accepted, s.frozenUntil, x.awakeAt).Add(4500*ms))
		}
		if now >= due {
			w.violate("goal %s of %s is live with no leaf and no pending cancel", a.id, a.leaf.Name())
		}
	})
}

func (w *world) quiet() bool {
	live := false
	w.eachLive(func(*server, *rostest.Goal, *account) { live = true })
	return !live
}

// conclude judges the end, after the faults have stopped.
func (w *world) conclude() {
	w.eachLive(func(_ *server, _ *rostest.Goal, a *account) {
		w.violate("goal %s of %s never ended", a.id, a.leaf.Name())
	})
	for _, s := range w.servers {
		if s.Duplicates+s.CancelAlls > 0 || s.Err != nil {
			w.violate("server %s saw %d repeated ids and %d cancels of everything (%v)", s.name, s.Duplicates, s.CancelAlls, s.Err)
		}
		for _, g := range s.Goals {
			if g.ID == otherClientsGoal && g.Cancels > 0 {
				w.violate("another client's goal was cancelled")
			}
			if g.Status() == ros.GoalCanceled {
				w.tally[goalsCancelled]++
			}
		}
	}
	for _, stray := range w.strays {
		if len(stray.Goals) > 0 {
			w.violate("a server of the other middleware was sent a goal")
		}
	}
}
