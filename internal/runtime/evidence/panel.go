package evidence

import (
	"slices"
	"time"

	"github.com/btexec/btexec/pkg/ros"
)

// Policy says how the answers of several publishers combine.
type Policy uint8

// The policies.
const (
	Agree  Policy = iota // their common answer, and unknown while they differ
	All                  // true if all are true
	Any                  // true if one is true
	Newest               // that of the last message to arrive
)

// Rules are what a condition's declaration says about its messages.
type Rules struct {
	Policy        Policy
	MaxAge        time.Duration // or ros.Never
	MinPublishers int
	// Outlives is set if a message is meant to count after its publisher has left.
	Outlives bool
}

// A Judge gives a condition's verdict on one publisher's newest message.
type Judge interface {
	Judge(p *Publisher) Verdict
}

// Clock is the state of the clock that ages messages.
type Clock struct {
	Now     ros.Elapsed
	Stopped bool // /clock is not advancing
	// SetAt is the time that /clock began with, or last jumped to. Earlier messages have no known age.
	SetAt ros.Elapsed
}

// A Finding is a condition's verdict on a whole topic.
type Finding struct {
	Verdict
	// Newest is the publisher of the newest message that counts, or nil.
	Newest *Publisher
	// Expiry is when the next message grows too old, or ros.Never.
	Expiry ros.Elapsed
	// Provisional is set if a message counts only because the executor has just stalled.
	Provisional bool
}

// A Panel weighs a topic's publishers for one condition.
type Panel struct {
	Rules
	// dismissed are publishers that left in order and took no objection with them.
	dismissed []*Publisher
}

// standing is the part that a publisher plays in one finding.
type standing uint8

const (
	current standing = iota // its newest message counts
	missing                 // its message no longer counts, but the answer must not depend on that
	ignored                 // it was dismissed or has been restarted
)

// Weigh returns the condition's verdict. The answer is that of the current publishers, unless the
// last word of a missing one would have made it another.
func (panel *Panel) Weigh(roster *Roster, clock Clock, judge Judge) Finding {
	if len(roster.publishers) == 0 {
		return Finding{Verdict: Verdict{Doubt: NeverHeard}, Expiry: ros.Never}
	}
	if panel.Policy == Newest {
		return panel.weighNewest(roster, clock, judge)
	}
	found := Finding{Expiry: ros.Never}
	var heard tally
	alive := 0
	topicIsFresh := len(roster.publishers) > 1 && panel.anyFresh(roster, clock)
	for _, p := range roster.publishers {
		if panel.standing(p, clock, topicIsFresh) != current {
			continue
		}
		heard.add(p, judge.Judge(p))
		panel.count(&found, p, clock)
		if panel.lives(p) {
			alive++
		}
	}
	if found.Newest == nil {
		return panel.nothingCounts(roster, clock)
	}
	found.Verdict = heard.verdict(panel.Policy)
	if found.Answer == Unknown || panel.Policy == All && found.Answer == False {
		return found
	}
	switch lost := panel.objector(roster, clock, topicIsFresh, found.Answer, judge); {
	case lost != nil:
		found.Verdict = Verdict{Doubt: PublisherLost, Publisher: lost}
	case alive < panel.MinPublishers:
		found.Verdict = Verdict{Doubt: TooFewPublishers}
	case roster.overflowed:
		found.Verdict = Verdict{Doubt: TooManyPublishers}
	}
	return found
}

// weighNewest is Weigh where only the last message matters, whoever sent it.
func (panel *Panel) weighNewest(roster *Roster, clock Clock, judge Judge) Finding {
	found := Finding{Expiry: ros.Never}
	newest := roster.publishers[len(roster.publishers)-1]
	alive := 0
	for _, p := range roster.publishers {
		if panel.lives(p) {
			alive++
		}
	}
	switch {
	case !panel.fresh(newest, clock) || alive == 0 && !panel.ages(clock):
		return panel.nothingCounts(roster, clock)
	case alive < panel.MinPublishers:
		found.Verdict = Verdict{Doubt: TooFewPublishers}
	default:
		panel.count(&found, newest, clock)
		found.Verdict = judge.Judge(newest)
	}
	return found
}

func (panel *Panel) ages(clock Clock) bool { return panel.MaxAge != ros.Never && !clock.Stopped }

func (panel *Panel) lives(p *Publisher) bool { return p.Presence == Present || panel.Outlives }

func (panel *Panel) fresh(p *Publisher, clock Clock) bool {
	return p.freshAt(clock.Now, panel.MaxAge) || p.excused && p.freshAt(p.stalledAt, panel.MaxAge)
}

func (panel *Panel) anyFresh(roster *Roster, clock Clock) bool {
	return slices.ContainsFunc(roster.publishers, func(p *Publisher) bool { return panel.standing(p, clock, false) == current })
}

func (panel *Panel) standing(p *Publisher, clock Clock, topicIsFresh bool) standing {
	alive := panel.lives(p)
	switch {
	case !alive && slices.Contains(panel.dismissed, p):
		return ignored
	case !alive && !panel.ages(clock):
		return missing
	case !alive && p.Presence == Died && panel.Policy == All:
		return missing
	case panel.fresh(p, clock):
		return current
	case alive && p.Latched && topicIsFresh:
		// A latched publisher speaks only when something changes.
		return current
	case p.successor != nil:
		return ignored
	}
	return missing
}

// count notes in a finding that a publisher's message is part of it.
func (panel *Panel) count(found *Finding, p *Publisher, clock Clock) {
	found.Newest = p
	switch {
	case panel.MaxAge == ros.Never:
	case p.freshAt(clock.Now, panel.MaxAge):
		found.Expiry = min(found.Expiry, p.heardAt.Add(panel.MaxAge).Add(1))
	case panel.fresh(p, clock):
		found.Provisional = true
	}
}

// nothingCounts is the finding on a topic that has spoken, but has no message that counts.
func (panel *Panel) nothingCounts(roster *Roster, clock Clock) Finding {
	newest := roster.publishers[len(roster.publishers)-1]
	if panel.fresh(newest, clock) {
		return Finding{Verdict: Verdict{Doubt: Abandoned, Publisher: newest}, Expiry: ros.Never}
	}
	// Setting the clock must not pass for silence, or a default would wipe out a press.
	if silentFrom := clock.SetAt.Add(panel.MaxAge).Add(1); clock.Now < silentFrom {
		return Finding{Verdict: Verdict{Doubt: Undated}, Expiry: silentFrom}
	}
	return Finding{Verdict: Verdict{Doubt: Stale}, Expiry: ros.Never}
}

// objector returns a missing publisher without which the current ones could not have given their
// answer, or nil.
func (panel *Panel) objector(roster *Roster, clock Clock, topicIsFresh bool, answer Answer, judge Judge) *Publisher {
	if len(roster.publishers) == 1 || panel.Policy == Any && answer == True {
		return nil
	}
	for _, p := range roster.publishers {
		if panel.standing(p, clock, topicIsFresh) != missing {
			continue
		}
		// Under All, every button must be able to say stop, so losing one is never harmless.
		if panel.Policy == All && p.Presence != Left || judge.Judge(p).Answer != answer {
			return p
		}
	}
	return nil
}

// Settled reports whether a publisher that repeats its last message could change nothing but that
// message's age.
func (panel *Panel) Settled(roster *Roster, clock Clock) bool {
	for _, p := range roster.publishers {
		if p.Presence != Present || !p.freshAt(clock.Now, panel.MaxAge) {
			return false
		}
	}
	return panel.Policy != Newest || len(roster.publishers) == 1
}

// Misses reports whether forgetting a publisher could give the condition an answer that it lacks.
func (panel *Panel) Misses(roster *Roster, clock Clock, p *Publisher) bool {
	if len(roster.publishers) == 1 || panel.Policy == Newest {
		return !panel.lives(p) && !panel.ages(clock)
	}
	return panel.standing(p, clock, panel.anyFresh(roster, clock)) == missing
}

// Dismiss reports whether the condition can do without a publisher that has left, and if so ignores
// it from now on. The finding is the condition's latest.
//
// It can if the publisher left in order, while another goes on and both give the answer that no
// single publisher can force: true, or under Any, false.
func (panel *Panel) Dismiss(p *Publisher, found Finding, judge Judge) bool {
	switch {
	case p.Presence == Present || found.Newest == nil || found.Newest == p:
		return false
	case panel.Policy == Newest || slices.Contains(panel.dismissed, p):
		return true
	case p.Presence != Left || panel.Outlives:
		return false
	case found.Newest.successor == p:
		return false // the one that seems to go on is its own killed predecessor
	}
	harmless := AnswerOf(panel.Policy != Any)
	if found.Answer != harmless || judge.Judge(p).Answer != harmless {
		return false
	}
	panel.dismissed = append(panel.dismissed[max(0, len(panel.dismissed)-MaxPublishers):], p)
	return true
}

// A tally sums up the verdicts on several messages.
type tally struct {
	last    [3]*Publisher // to give each Answer
	doubted Verdict       // the last Unknown
}

func (t *tally) add(p *Publisher, v Verdict) {
	t.last[v.Answer] = p
	if v.Answer == Unknown {
		t.doubted = v
	}
}

func (t *tally) verdict(policy Policy) Verdict {
	someTrue, someFalse := t.last[True] != nil, t.last[False] != nil
	switch {
	case policy == All && someFalse:
		return Verdict{Answer: False, Publisher: t.last[False]}
	case policy == Any && someTrue:
		return Verdict{Answer: True, Publisher: t.last[True]}
	case t.last[Unknown] != nil:
		return t.doubted
	case someTrue && someFalse:
		return Verdict{Doubt: Disputed, Publisher: t.last[False]}
	}
	return Verdict{Answer: AnswerOf(someTrue)}
}
