package leaf

import (
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/btexec/btexec/internal/runtime/causes"
	"github.com/btexec/btexec/pkg/bt"
	"github.com/btexec/btexec/pkg/ros"
)

// cleanUpPeriod is how often clean-ups are ticked while the run is not, if nothing happens sooner.
const cleanUpPeriod = 20 * time.Millisecond

// cleanUps is what the Runtime adds to the engine's state of the Finally nodes.
type cleanUps struct {
	watched map[*bt.CleanUp]*cleanUp // those that are underway or inherited
	faults  []cleanUpFault           // of this pass
	strays  []*stray

	nextTick ros.Monotonic
}

// A cleanUp has the limits of one that is underway.
type cleanUp struct {
	dueAt      ros.Monotonic // when it was first seen underway
	giveUpAt   ros.Monotonic // once it has started and its Finally is halted; otherwise Never
	inherited  bool          // its work was a predecessor's
	obstructed bool          // the last tick found that its work had not stopped
}

type cleanUpFault struct {
	cleanUp *bt.CleanUp
	fault   *bt.Error
}

// A stray is a request that was on its way when its leaf was halted. Its server may yet act on it,
// so a clean-up that undoes it must not overtake it.
type stray struct{ leaf *bt.Node }

func (r *Runtime) superviseCleanUps() {
	r.cleanUps = cleanUps{watched: map[*bt.CleanUp]*cleanUp{}}
	if r.tree != nil {
		r.tree.Supervise(bt.Supervisor{Clear: r.clearCleanUp, Ended: r.cleanUpEnded})
	}
}

func (r *Runtime) watch(c *bt.CleanUp) *cleanUp {
	w := r.cleanUps.watched[c]
	if w == nil {
		w = &cleanUp{dueAt: ros.Never, giveUpAt: ros.Never}
		r.cleanUps.watched[c] = w
	}
	return w
}

var errOutOfTime = errors.New("was given up, since the process must exit")

// clearCleanUp is bt.Supervisor.Clear.
func (r *Runtime) clearCleanUp(c *bt.CleanUp) (wait bool, err error) {
	w, now, limit := r.watch(c), r.node.Now(), r.goals.Timeouts.Cancel
	w.dueAt = min(w.dueAt, now)
	if !c.Started() {
		obstacle := r.obstacleTo(c, w)
		switch {
		case obstacle.what == nil:
		case now < min(obstacle.until, r.exitAt):
			w.obstructed = true
			return true, nil
		default:
			return false, fmt.Errorf("was skipped, since %s has not stopped", obstacle.what)
		}
	}
	switch {
	case now >= r.exitAt:
		return false, errOutOfTime
	case !c.Started() && (r.strayHolds(c, w) || w.inherited && r.node.Discovering()):
		return true, nil
	case now >= w.giveUpAt:
		return false, fmt.Errorf("was given up, since it did not end within cancel_timeout (%s) of the halt", limit)
	case c.Started() && c.Halted():
		w.giveUpAt = min(w.giveUpAt, now.Add(limit))
	}
	return false, nil
}

// An obstacle is a goal or task that keeps a clean-up from starting, and the end of the wait for it.
type obstacle struct {
	what  fmt.Stringer // nil if there is none
	until ros.Monotonic
}

// obstacleTo returns what the work has set going and may not have stopped, the most overdue first.
func (r *Runtime) obstacleTo(c *bt.CleanUp, w *cleanUp) (found obstacle) {
	note := func(what fmt.Stringer, since ros.Monotonic) {
		if until := since.Add(r.goals.Timeouts.Cancel); found.what == nil || until < found.until {
			found = obstacle{what, until}
		}
	}
	for g := range r.goals.Goals() {
		leaf := g.AskedBy()
		// A goal of ours that turned up after it was given up may be any work's.
		ofWork := leaf != nil && c.Protects(leaf) || leaf == nil && (w.inherited || !g.Inherited())
		switch {
		case !ofWork || !g.MayBeLive() || g.Still():
		case g.Halted():
			note(g, g.HaltedAt())
		default: // it will be halted when this tick is over
			note(g, r.node.Now())
		}
	}
	if g := r.goals.Inherited(); g != nil && w.inherited && !g.Halted() {
		note(g, r.node.Now())
	}
	for _, j := range r.jobs {
		if j.state == jobCancelled && c.Protects(j.leaf) {
			note(j, j.cancelledAt)
		}
	}
	return found
}

// noticeStoppedWork asks for a tick when a clean-up that was waiting for its work can start.
func (r *Runtime) noticeStoppedWork() {
	if len(r.cleanUps.watched) == 0 {
		return
	}
	for c, w := range r.cleanUps.watched {
		if w.obstructed && r.obstacleTo(c, w).what == nil {
			w.obstructed, r.news = false, true
		}
	}
}

// strayHolds reports whether a request of the work is still unanswered. Unlike a goal it moves
// nothing, so after cancel_timeout the clean-up goes ahead.
func (r *Runtime) strayHolds(c *bt.CleanUp, w *cleanUp) bool {
	// At shutdown, half of the time that is left is kept for the clean-up itself.
	patience := min(r.goals.Timeouts.Cancel, r.exitAt.Sub(w.dueAt)/2)
	return r.node.Now() < w.dueAt.Add(patience) && slices.ContainsFunc(r.cleanUps.strays, func(s *stray) bool { return c.Protects(s.leaf) })
}

// followStray returns a function to call when a halted leaf's request has been answered or has timed
// out. It is nil if no clean-up could wait for that.
func (r *Runtime) followStray(leaf *bt.Node) (over func()) {
	if !slices.ContainsFunc(leaf.Tree().CleanUps(), func(c *bt.CleanUp) bool { return c.Protects(leaf) }) {
		return nil
	}
	s := &stray{leaf}
	r.cleanUps.strays = append(r.cleanUps.strays, s)
	return func() {
		r.cleanUps.strays = slices.DeleteFunc(r.cleanUps.strays, func(other *stray) bool { return other == s })
		r.news = true
	}
}

// cleanUpEnded is bt.Supervisor.Ended.
func (r *Runtime) cleanUpEnded(c *bt.CleanUp, fault *bt.Error) {
	delete(r.cleanUps.watched, c)
	if fault != nil {
		r.cleanUps.faults = append(r.cleanUps.faults, cleanUpFault{c, fault})
	}
}

// takeCleanUpFaults puts into words the clean-ups that did not succeed in this pass.
func (r *Runtime) takeCleanUpFaults() (faults []*bt.Error) {
	for _, f := range r.cleanUps.faults {
		faults = append(faults, &bt.Error{Node: f.cleanUp.Node(), Err: errors.New(causes.OfCleanUp(f.cleanUp, f.fault, r.Explain))})
	}
	r.cleanUps.faults = nil
	return faults
}

// CleaningUp reports whether a clean-up is underway. The tree must not be replaced or rewound then.
func (r *Runtime) CleaningUp() bool { return r.tree != nil && r.tree.CleaningUp() }

// cleaningUpAlone reports whether a clean-up is underway that no tick of a run will reach.
func (r *Runtime) cleaningUpAlone() bool {
	return r.CleaningUp() && (r.tree.Suspended() || r.tree.Root().Status() != bt.Running)
}

// cleanUpDeadline is when such clean-ups must next be ticked.
func (r *Runtime) cleanUpDeadline() ros.Monotonic {
	switch {
	case !r.cleaningUpAlone():
		return ros.Never
	case r.news:
		return min(r.cleanUps.nextTick, r.pass.Ended.Add(time.Millisecond)) // a loop that has news each time must not spin
	case r.exitAt > r.pass.Ended:
		return min(r.cleanUps.nextTick, r.exitAt)
	}
	return r.cleanUps.nextTick
}

func (r *Runtime) tickCleanUps() {
	r.beginTick()
	r.tree.TickCleanUps(r.clock.treeTime())
	r.cleanUps.nextTick = r.node.Now().Add(cleanUpPeriod)
	r.news = r.news || r.tree.Yielded()
	r.endTick(Pass{CleanUps: true})
}

// cleanUpsHalted reports whether a Finally that was halted is still cleaning up.
func (r *Runtime) cleanUpsHalted() bool {
	return r.tree != nil && slices.ContainsFunc(r.tree.CleanUps(), (*bt.CleanUp).Halted)
}

// CleanUpsUnderway names them.
func (r *Runtime) CleanUpsUnderway() (names []string) {
	if r.tree == nil {
		return nil
	}
	for _, c := range r.tree.CleanUps() {
		if c.Underway() {
			names = append(names, causes.CleanUpName(c))
		}
	}
	return names
}

// OwedCleanUps appends the node IDs of the Finally nodes whose work has begun and whose clean-up
// has not ended.
func (r *Runtime) OwedCleanUps(ids []int) []int {
	if r.tree == nil {
		return ids
	}
	for _, c := range r.tree.CleanUps() {
		if c.Owed() {
			ids = append(ids, c.Node().ID())
		}
	}
	return ids
}

// OweCleanUps takes over what OwedCleanUps listed in an earlier process with the same tree. Each of
// those clean-ups now waits for that process's goals as well. One that Tree.Restore has brought back
// stays as it is; any other runs as if its Finally had just been halted.
func (r *Runtime) OweCleanUps(ids []int) error {
	for _, id := range ids {
		if r.tree == nil || id < 0 || id >= r.tree.Len() || r.tree.Node(id).CleanUp() == nil {
			return fmt.Errorf("node %d of the tree is no Finally", id)
		}
	}
	for _, id := range ids {
		c := r.tree.Node(id).CleanUp()
		c.Owe()
		r.watch(c).inherited = true
	}
	return nil
}
