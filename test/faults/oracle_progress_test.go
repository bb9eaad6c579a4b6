package faults

import (
	"slices"
	"time"

	"github.com/btexec/btexec/pkg/bt"
	"github.com/btexec/btexec/pkg/ros"
)

const (
	// reasonLasts is how long a stop may trail its reason, which covers a tick and a rediscovery.
	reasonLasts = 400 * ms
	// starvedAfter is the longest that a healthy world may go without a new goal or a reason. A goal
	// takes up to 0.6 s, and three ticks may pass before the next.
	starvedAfter = 1200 * ms
	// startUp is how long a new tree may wait to hear its publishers.
	startUp = 1200 * ms
	// lateBy allows for the way that a message has to go.
	lateBy = 50 * ms
)

// progress is the oracle's account of a healthy world, where only a guard, the clock or the operator
// can be a reason to stop.
type progress struct {
	reasonAt  ros.Monotonic // when there last was one
	reasonEnd ros.Monotonic // until when that explains a stop
	goalAt    ros.Monotonic // when a goal last left
	thisRun   []*account
}

func (w *world) giveReason() {
	w.reasonAt = w.net.Now()
	w.reasonEnd = max(w.reasonEnd, w.reasonAt.Add(reasonLasts))
}

// extendReason lets an executor that stalls act on a reason once it is awake again.
func (p *progress) extendReason(now ros.Monotonic, d time.Duration) {
	if p.reasonEnd > now {
		p.reasonEnd = p.reasonEnd.Add(d + catchUp)
	}
}

func (w *world) lookForReasons() {
	if !w.healthy {
		return
	}
	t := w.exec.wire
	noClock := w.simTime && len(t.clock.sources) == 0
	if w.healed || w.holds > 0 || noClock || slices.ContainsFunc(w.guards, w.inDoubt) {
		w.giveReason()
	}
}

// inDoubt reports whether a guard may keep the tree from running. Between this and objection lie the
// cases in which the executor is free to do either.
func (w *world) inDoubt(g *guard) bool {
	t := w.exec.wire
	if _, subscribed := t.subscribedAt["rt/"+g.topic]; !subscribed {
		return false
	}
	words := t.wordsOn(g, make([]*word, 0, 8))
	if len(words) == 0 {
		return !g.hasDefault
	}
	speaking, periodic := 0, false
	for _, said := range words {
		fate, latched := t.fate(said), said.from.of.qos.Latched
		if t.surelyRestarted(said) {
			continue
		}
		quiet := w.seemsSilent(said)
		lost := fate == expired || fate == onGraph && quiet && !latched
		if said.pressed || g.all && lost {
			return true
		}
		if fate == onGraph && (latched || !quiet) {
			speaking++
			periodic = periodic || !quiet
		}
	}
	if g.hasDefault && all(words, t.stale) {
		return false
	}
	return !periodic || speaking < choose(g.needsTwo, 2, 1)
}

// surelyRestarted reports whether the wire leaves no doubt that a publisher has been replaced. One
// that is still on the graph, or spoke after the other, may be a second node of the same name.
func (t *wire) surelyRestarted(said *word) bool {
	next := t.successor(said)
	if next == nil || next.first <= said.last || t.fate(said) == onGraph {
		return false
	}
	return t.named[said.from.process.Participant().Prefix()] && t.named[next.from.process.Participant().Prefix()]
}

// seemsSilent reports whether a publisher's message may be too old. That the executor was not
// listening does not make it so.
func (w *world) seemsSilent(said *word) bool {
	x, now := w.exec, w.net.Now()
	switch {
	case !said.from.of.guard.ages:
		return false
	case said.afterJump || now.Sub(said.from.spokeAt) > maxAge-lateBy:
		return true
	}
	caughtUp := x.asleep == 0 || now > x.awakeAt.Add(catchUp-20*ms)
	return caughtUp && x.wire.rosTime()-said.at > maxAge-lateBy
}

// checkStop judges a cancel, or a run that fails.
func (w *world) checkStop(what string) {
	w.lookForReasons()
	if w.healthy && w.net.Now() > w.reasonEnd {
		w.violate("%s for no reason", what)
	}
}

// checkStarvation follows each turn of the executor.
func (w *world) checkStarvation() {
	x := w.exec
	w.lookForReasons()
	started := max(x.wire.discoveredAt, x.wire.treeLoadedAt).Add(startUp)
	if x.awakeAt.Add(-x.asleep) < started {
		started = started.Add(x.asleep)
	}
	if w.healthy && w.net.Now() > max(started, w.reasonAt, w.goalAt, x.awakeAt).Add(starvedAfter) {
		w.violate("no goal has left for %s, for no reason", starvedAfter)
	}
}

// successes counts the goals of a leaf that have succeeded in this run, by the servers' account.
func (w *world) successes(leaf *bt.Node) (count int) {
	for _, a := range w.thisRun {
		for _, s := range w.servers {
			if g := s.Find(a.id); g != nil && a.leaf == leaf && g.Status() == ros.GoalSucceeded {
				count++
			}
		}
	}
	return count
}

// checkStep judges a goal that is leaving: a step that is done is not done again, whether by a
// round too many or after a pause.
func (w *world) checkStep(a *account) {
	if w.healthy && w.successes(a.leaf) >= quota(a.leaf) {
		w.violate("%s sent a goal though its step is done", a.leaf.Name())
	}
	w.goalAt, w.thisRun = w.net.Now(), append(w.thisRun, a)
}

// runEnded checks that a mission which succeeds has skipped no step.
func (w *world) runEnded(status bt.Status) {
	switch {
	case status == bt.Failure:
		w.checkStop("the run failed")
	case status == bt.Success && w.healthy:
		w.checkDone(w.exec.Tree().Root())
		w.tally[missionsDone]++
	}
	w.thisRun = w.thisRun[:0]
}

func (w *world) checkDone(n *bt.Node) {
	if done := w.successes(n); done != quota(n) {
		w.violate("the run succeeded though %d goals of %s did, not %d", done, n.Name(), quota(n))
	}
	for i := range n.NumChildren() {
		w.checkDone(n.Child(i))
	}
}
