package leaf

import (
	"slices"

	"github.com/btexec/btexec/internal/runtime/evidence"
	"github.com/btexec/btexec/internal/runtime/goals"
	"github.com/btexec/btexec/internal/runtime/statefile"
	"github.com/btexec/btexec/pkg/ros"
)

// records is the Runtime's side of state_file. No call leaves before a record of it is on disk, so
// that a process after a crash knows of every step that may have been taken.
type records struct {
	kept bool
	// Calls are numbered as they become ready to leave.
	latest, saved uint64

	losses     int // counts changes in which publishers are missed
	recoveries []*recovery
	remembered []statefile.Publisher // by the last process, on topics that are not open yet
}

// KeepRecords makes each call wait until Saved says that it is on record.
func (r *Runtime) KeepRecords() { r.records.kept = true }

// Unsaved returns the number of the newest call that waits to be on record, or 0 if none does.
func (r *Runtime) Unsaved() uint64 {
	if r.records.saved == r.records.latest {
		return 0
	}
	return r.records.latest
}

// Saved says that the Steps are on disk as they were when Unsaved returned a number.
func (r *Runtime) Saved(number uint64) {
	if number > r.records.saved {
		r.records.saved, r.news = number, true
	}
}

// awaitsRecord reports whether a queued call must not be sent yet. It asks for a record only when
// the call could leave, since from then on a crash may leave its fate unknown.
func (c *Call) awaitsRecord() bool {
	records := &c.runtime.records
	if records.kept && c.record == 0 && c.carrier.reserve() {
		records.latest++
		c.record = records.latest
	}
	return c.record > records.saved
}

// Steps returns the calls that may have left, and that their leaves have yet to see the end of.
func (r *Runtime) Steps() (steps []statefile.Step) {
	for _, c := range r.calls {
		_, streams := c.carrier.(*streamCarrier)
		switch {
		case c.state == callIdle || c.state == callAsked || c.fault != nil:
			continue
		case c.record == 0 && (c.state == callQueued || streams):
			continue
		case (c.state == callPaused || c.state == callResumed) && c.carrier.fate() == undone:
			continue
		}
		id, ending := c.carrier.progress()
		step := statefile.Step{Node: c.node.ID(), Call: slices.Index(r.callsOf[c.node], c), Name: c.name}
		if id != (ros.GoalID{}) {
			step.Goal = id[:]
		}
		if ending.Outcome != goals.Pending {
			step.Outcome, step.Reason, step.Answer, step.Assumed = ending.Outcome.String(), ending.Reason, ending.Answer, ending.Assumed
		}
		steps = append(steps, step)
	}
	return steps
}

// StreamsRunDown reports whether a stream is using up a duration.
func (r *Runtime) StreamsRunDown() bool {
	return slices.ContainsFunc(r.streams, func(s *Stream) bool { return s.Length != ros.Never })
}

// Losses counts the times that a condition has begun or ceased to miss a publisher.
func (r *Runtime) Losses() int { return r.records.losses }

// MissedPublishers returns those whose silence holds a condition unknown, or may yet.
func (r *Runtime) MissedPublishers() (missed []statefile.Publisher) {
	for _, t := range r.endpoints.topics {
		for _, p := range t.roster.Publishers() {
			misses := func(c *Condition) bool { return c.panel.Misses(&t.roster, r.clock.Clock, p) }
			// On a topic that no condition reads now, one of a later tree may.
			if len(t.conditions) == 0 && p.Presence != evidence.Present || slices.ContainsFunc(t.conditions, misses) {
				missed = append(missed, statefile.Publisher{
					Topic: t.key.name, Type: t.key.typ.Name, GUID: slices.Clone(p.GUID[:]), Node: p.Node,
					Left: p.Presence == evidence.Left, Message: slices.Clone(t.slots[p.Slot].payload),
				})
			}
		}
	}
	return append(missed, r.records.remembered...)
}

// RememberPublishers takes over the last process's MissedPublishers, before any tree is installed.
func (r *Runtime) RememberPublishers(missed []statefile.Publisher) { r.records.remembered = missed }

// takeRemembered puts on a new topic's roster the publishers that the last process missed there.
func (t *topic) takeRemembered() {
	records := &t.runtime.records
	records.remembered = slices.DeleteFunc(records.remembered, func(old statefile.Publisher) bool {
		if old.Topic != t.key.name || old.Type != t.key.typ.Name {
			return false
		}
		var guid ros.GUID
		copy(guid[:], old.GUID)
		if t.roster.Find(guid) != nil {
			return true
		}
		p := t.roster.Remember(guid)
		p.Node, p.Presence = old.Node, evidence.Died
		if old.Left {
			p.Presence = evidence.Left
		}
		if p.Slot == len(t.slots) {
			t.slots = append(t.slots, slot{})
		}
		t.slots[p.Slot] = slot{payload: slices.Clone(old.Message)}
		return true
	})
}
