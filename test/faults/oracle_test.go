package faults

import (
	"fmt"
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
	// muteFor is the shortest freeze for which a server may be taken for dead.
	muteFor = serverTimeout / 2
)

// An oracle keeps its own account of the goals, from the wire and from the tree's statuses.
type oracle struct {
	sent     map[ros.GoalID]*account
	open     []*account // those whose leaves are still running
	violated error
	tally
}

type tally struct{ goals, cancelled, inherited, replaced int }

// An account is what is known of one goal.
type account struct {
	id         ros.GoalID
	owner      *incarnation
	leaf       *bt.Node
	sentAt     ros.Monotonic
	replaced   bool
	orphanedAt ros.Monotonic // when its leaf stopped running, or Never
	cancelAt   ros.Monotonic // its latest cancel request
}

func newOracle() oracle { return oracle{sent: map[ros.GoalID]*account{}} }

func (w *world) violate(format string, args ...any) {
	if w.violated == nil {
		w.violated = fmt.Errorf("at %s: %s", w.net.Now(), fmt.Sprintf(format, args...))
	}
}

// written sees every sample as it leaves.
func (w *world) written(s memnet.Sample) {
	if !strings.HasSuffix(s.Topic, "cancel_goalRequest") {
		return
	}
	const idAndStamp = 24 // the body of the request, after whichever header the vendor adds
	if a := w.sent[ros.GoalID(s.Payload[len(s.Payload)-idAndStamp:])]; a != nil {
		if a.cancelAt = w.net.Now(); a.orphanedAt == ros.Never && !a.replaced && a.owner == w.exec {
			a.orphanedAt = a.cancelAt // the leaf has given up, and says so in its next tick
		}
	}
}

func (w *world) happened(event executor.Event) {
	switch event.Kind {
	case executor.Halted, executor.LeafFailed:
		w.release(func(a *account) bool { return a.leaf == w.exec.Tree().Node(event.Node) })
	case executor.GoalAdopted:
		w.inherited++
	case executor.GoalSent:
		w.goalLeft(event.Goal.ID(), w.exec.Tree().Node(event.Node))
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
	x, now := w.exec, w.net.Now()
	if w.sent[id] != nil {
		w.violate("goal %s was sent twice", id)
	}
	x.wire.lookAhead()
	for _, guard := range guardsOf(leaf) {
		if !x.wire.newest[guard] {
			w.violate("%s sent a goal while the newest value of %s is false", leaf.Name(), guard)
		}
	}
	w.eachLive(func(s *server, g *rostest.Goal, a *account) {
		stopping := a.orphanedAt != ros.Never || a.owner != x
		haltedAt := a.orphanedAt
		if a.replaced {
			haltedAt = a.sentAt // at the earliest
		}
		overdueHere := s.Name() == "/"+leaf.Manifest().Server && now.Sub(haltedAt) >= 800*time.Millisecond // cancel_timeout
		if stopping && !overdueHere && leaf.Tag() != "Brake" && !w.cannotTell(s, g, a) {
			w.violate("%s sent a goal while goal %s of %s is still stopping", leaf.Name(), a.id, a.leaf.Name())
		}
	})
	for _, a := range w.open {
		if a.leaf == leaf && !a.replaced {
			a.replaced = true
			w.replaced++
		}
	}
	a := &account{id: id, owner: x, leaf: leaf, sentAt: now, orphanedAt: ros.Never}
	w.sent[id], w.open = a, append(w.open, a)
	w.goals++
}

// cannotTell reports whether a live goal is beyond what any client can know. docs/promises.md lists
// these cases under what breaks the promises.
func (w *world) cannotTell(s *server, g *rostest.Goal, a *account) bool {
	now := w.net.Now()
	switch {
	case now >= s.muteFrom.Add(muteFor) && s.muteUntil >= s.muteFrom.Add(muteFor) && now < s.muteUntil.Add(news):
		return true // the server seemed dead
	case a.owner != w.exec && !w.exec.wire.listed[a.id]:
		return !w.calm || g.Accepted > w.exec.born || w.exec.born < s.thawsAt // a predecessor's, which no status has shown yet
	case a.owner == w.exec && now >= a.sentAt.Add(serverTimeout) && (g.Accepted == ros.Never || now < g.Accepted.Add(news)):
		return true // the server denied knowing it
	}
	// A server that has nothing to say is known to live by its acknowledgements. A poor network
	// delays them, and a killed server hides them.
	recent := func(until ros.Monotonic) bool { return until > 0 && now < until.Add(news) }
	if w.calm {
		return w.killedIsListed(s) && recent(w.exec.awakeAt)
	}
	return recent(s.thawsAt) || recent(w.exec.awakeAt) || now >= a.sentAt.Add(muteFor) && (w.net.Loss > 0.05 || w.killedIsListed(s))
}

// killedIsListed reports whether DDS still lists a killed server of the name, which acknowledges nothing.
func (w *world) killedIsListed(s *server) bool {
	return slices.ContainsFunc(w.servers, func(other *server) bool { return other.name == s.name && w.net.Now() < other.listedUntil })
}

// judge runs after each turn of the executor: every live goal has a running leaf, or is being cancelled.
func (w *world) judge() {
	x, now := w.exec, w.net.Now()
	w.release(func(a *account) bool {
		return a.owner != x || a.leaf.Tree() != x.Tree() || a.leaf.Status() != bt.Running || x.State() != executor.Running
	})
	w.eachLive(func(s *server, g *rostest.Goal, a *account) {
		if a.orphanedAt == ros.Never || g.Accepted == ros.Never {
			return
		}
		// A cancel needs a matched server, and a new executor must first find the goal and rule out a twin.
		due := a.orphanedAt
		if a.cancelAt > 0 {
			due = a.cancelAt.Add(longestCancelGap)
		}
		if s.thawsAt > 0 || x.awakeAt > 0 {
			due = max(due, max(s.thawsAt, x.awakeAt).Add(2*time.Second))
		}
		if a.owner != x {
			due = max(due, max(x.born, g.Accepted, s.thawsAt, x.awakeAt).Add(4500*ms))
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
				w.cancelled++
			}
		}
	}
}
