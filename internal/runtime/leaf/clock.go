package leaf

import (
	"time"

	"github.com/btexec/btexec/internal/runtime/evidence"
	"github.com/btexec/btexec/pkg/ros"
)

const (
	// stallThreshold is how late a turn must be to count as a stall of the executor.
	stallThreshold = 10 * time.Millisecond
	// longestCatchUp bounds the time that the middleware gets, after a stall, to deliver what
	// arrived during it.
	longestCatchUp = 200 * time.Millisecond
	// stoppedAfter is how long /clock must stand still to count as stopped.
	stoppedAfter = 500 * time.Millisecond
)

// A clock is the Runtime's view of time. It is read when inputs are taken in, so that no message
// ages during a tick.
type clock struct {
	evidence.Clock
	node *ros.Node

	lookedAt   ros.Monotonic // when Now was read
	expected   ros.Monotonic // when it should be read next, at the latest
	catchUpEnd ros.Monotonic // after a stall; otherwise Never
	advancedAt ros.Monotonic // when Now last moved

	jumps int
	known bool // Node.TimeKnown

	loss    string // why the clock cannot be trusted, until the owner is told
	changed bool   // messages count differently now, until the conditions are judged again
}

func newClock(node *ros.Node) clock {
	return clock{node: node, expected: ros.Never, catchUpEnd: ros.Never, jumps: node.TimeJumps()}
}

// readClock brings the clock up to date, and tells the topics and goals what has happened to it.
func (r *Runtime) readClock() {
	c := &r.clock
	now, before := r.node.Now(), c.Now
	if late := now.Sub(c.expected); late > stallThreshold {
		c.catchUpEnd = now.Add(min(2*late, longestCatchUp))
		r.goals.Stalled(late, c.catchUpEnd)
		r.eachRoster(func(roster *evidence.Roster) { roster.Stalled(before) })
		for _, t := range r.endpoints.topics {
			t.stalled(c.lookedAt, late)
		}
	} else if now >= c.catchUpEnd {
		c.catchUpEnd = ros.Never
		r.eachRoster((*evidence.Roster).CaughtUp)
	}
	c.Now, c.lookedAt, c.expected = r.node.Elapsed(), now, now

	if jumps := r.node.TimeJumps(); jumps != c.jumps {
		c.jumps, c.loss, c.SetAt = jumps, "ROS time jumped back or changed its source", c.Now
		r.eachRoster((*evidence.Roster).ClockJumped)
	} else if c.known && !r.node.TimeKnown() {
		c.loss = "every publisher of /clock has left"
	}
	c.known = r.node.TimeKnown()

	if c.Now != before {
		c.advancedAt = now
		if before == 0 && r.node.SimTime() {
			c.SetAt = c.Now
		}
		if c.catchUpEnd != ros.Never && r.node.SimTime() {
			r.eachRoster(func(roster *evidence.Roster) { roster.ClockCaughtUp(c.Now) })
		}
	}
	if stopped := r.node.SimTime() && now >= c.advancedAt.Add(stoppedAfter); stopped != c.Stopped {
		c.Stopped, c.changed = stopped, true
	}
}

func (r *Runtime) eachRoster(change func(*evidence.Roster)) {
	r.clock.changed = true
	for _, t := range r.endpoints.topics {
		change(&t.roster)
	}
}

func (c *clock) takeLoss() (cause string) {
	cause, c.loss = c.loss, ""
	return cause
}

func (c *clock) takeChange() (changed bool) {
	changed, c.changed = c.changed, false
	return changed
}

// before returns the time at which a message arrived that has waited for d. What waited through a
// stall counts as new, like all that the middleware delivers then.
func (c *clock) before(d time.Duration) ros.Elapsed {
	if c.catchUpEnd != ros.Never || c.node.SimTime() {
		return c.Now
	}
	return c.Now.Add(-d)
}

// treeTime is the time that the tree's timers count in.
func (c *clock) treeTime() time.Duration { return c.node.Elapsed().Sub(0) }

// wakeFor returns when the loop must wake for a moment of ROS time. Without use_sim_time the two
// clocks are one; with it, a message on /clock wakes the loop.
func (c *clock) wakeFor(at ros.Elapsed) ros.Monotonic {
	if c.node.SimTime() {
		return ros.Never
	}
	return ros.Monotonic(at)
}

// deadline is when the clock's own state next changes.
func (c *clock) deadline() ros.Monotonic {
	if c.node.SimTime() && !c.Stopped {
		return min(c.catchUpEnd, c.advancedAt.Add(stoppedAfter))
	}
	return c.catchUpEnd
}

func (c *clock) expectTurnBy(deadline ros.Monotonic) { c.expected = max(c.lookedAt, deadline) }
