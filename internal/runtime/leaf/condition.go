package leaf

import (
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/btexec/btexec/internal/runtime/evidence"
	"github.com/btexec/btexec/internal/runtime/limits"
	"github.com/btexec/btexec/pkg/bt"
	"github.com/btexec/btexec/pkg/ros"
	"github.com/btexec/btexec/pkg/rosmsg"
	"github.com/btexec/btexec/pkg/script"
)

// A Slot names one of the messages that a Reader keeps. Slots are small and dense.
type Slot int

const (
	heldSlot    Slot = iota // the message behind the answer that the latch holds
	defaultSlot             // the declaration's default
	firstPublisherSlot
)

func slotOf(p *evidence.Publisher) Slot { return firstPublisherSlot + Slot(p.Slot) }

// A Reader is the part of a condition that understands its ports and messages. One message at a
// time is "shown": the leaf's outputs and Values come from that.
type Reader interface {
	// Refresh takes the ports' current values, and reports whether one has changed.
	Refresh() bool
	// Topic returns the topic's name under those values.
	Topic() (string, error)
	// Default returns the encoded message that stands in for a silent topic.
	Default() ([]byte, error)

	// Read decodes what the condition needs of a message into a slot.
	Read(into Slot, payload []byte) error
	// Copy makes one slot hold what another does.
	Copy(to, from Slot)
	// Show shows a message.
	Show(Slot)
	// Judge shows a message and gives the verdict on it. The condition is recovering if it was
	// last false.
	Judge(slot Slot, recovering bool) evidence.Verdict

	// Values lists what decided the verdict on the shown message, as in " (data true)", or is "".
	Values() string
	// Field returns the ith field that the condition reads of the shown message, if there is one.
	Field(i int) (Field, bool)
	// Port returns the ith port that its Tests read, if there is one.
	Port(i int) (Field, bool)
	// Tests returns the expressions that give the verdict.
	Tests() []Test
}

// A Test is one of a condition's expressions as it was written, under a key such as succeed_if.
type Test struct {
	Key, Text string
	Constants []Field // those that it names
}

// A Field is a part of a message, or a port, that a condition reads.
type Field struct {
	Name   string
	Value  script.Value
	IsBool bool // a script holds true and false as numbers
}

// A ConditionSpec is what stays the same about a condition.
type ConditionSpec struct {
	evidence.Rules
	Type *rosmsg.Type
	QoS  ros.QoS // zero to follow the publishers
	// WhenUnknown is the answer in place of Unknown. Left at that, ticking an unknown condition ends the run.
	WhenUnknown evidence.Answer

	HasDefault bool // Reader.Default may be called
	Hysteresis bool // the verdict depends on whether the condition is recovering
	Linked     bool // its ports can change
	// Restless is set if the same message and ports may give another verdict, as with now().
	Restless bool
	// Wakes is set for a node that reads the messages themselves, so that each is worth an early tick.
	Wakes bool
}

// A Condition is the answer that one leaf has from a topic. Every message is judged as it arrives,
// so that a change of answer can cause a tick and is held until one has seen it.
type Condition struct {
	Link
	latch     evidence.Latch
	visitedIn uint64 // the last tick that asked for the answer
	finding   evidence.Finding
	spec      *ConditionSpec
	reader    Reader

	held      evidence.Verdict // behind the answer that the latch holds
	given     evidence.Verdict // to the last tick that visited
	unknown   worded           // the last error that ticking it gave
	weighings uint64

	name       string // that the topic was last opened by, whether or not that worked
	topic      *topic // nil while it is not open
	panel      evidence.Panel
	faults     []error // of decoding, by Publisher.Slot
	shown      Slot    // of the finding
	settled    bool    // a repeated message would change only the finding's expiry
	recovering bool
	hasDefault bool // defaultSlot holds the default under the current ports
}

// NewCondition makes the node that is being built a condition on a topic.
func NewCondition(b *bt.Builder, spec *ConditionSpec, reader Reader) *Condition {
	c := &Condition{Link: NewLink(b), spec: spec, reader: reader, panel: evidence.Panel{Rules: spec.Rules}}
	c.finding.Expiry = ros.Never
	b.Attach(c)
	return c
}

// Take gives the leaf's Tick its answer, with the message behind it shown. If the answer is unknown
// it aborts the tick, or returns that of when_unknown with known false.
func (c *Condition) Take() (holds, known bool) {
	c.RequireROS()
	c.visitedIn = c.runtime.ticks
	if c.spec.Linked && c.takePorts() || c.spec.Restless {
		c.rejudge()
	}
	c.given = c.finding.Verdict
	if c.latch.Take(c.runtime.catchUp) {
		c.given = c.held
		c.reader.Show(heldSlot)
	}
	switch {
	case c.given.Answer != evidence.Unknown:
		return c.given.Answer == evidence.True, true
	case c.given.IsMisuse():
		c.node.Abort(c.given.Err)
	case c.spec.WhenUnknown == evidence.Unknown:
		c.node.Abort(c.unknownError())
	}
	return c.spec.WhenUnknown == evidence.True, false
}

// rejudge judges the messages again within a tick. A held message is judged too, unless the topic
// is now another one.
func (c *Condition) rejudge() {
	if c.latch.Holds() && c.held.Answer != evidence.Unknown && c.topic != nil {
		c.held = c.reader.Judge(heldSlot, c.recovering)
	}
	c.weigh()
	if c.topic == nil {
		c.latch.Reset(c.answer())
		return
	}
	c.latch.Rejudged(c.held.Or(c.spec.WhenUnknown), c.answer())
}

// answer returns what the tree would get from the newest messages.
func (c *Condition) answer() evidence.Answer { return c.finding.Or(c.spec.WhenUnknown) }

func (c *Condition) visited() bool { return c.visitedIn == c.runtime.ticks && c.visitedIn != 0 }

// provisional reports whether the answer may be about to change for lack of news, so that nothing
// should be started on it yet.
func (c *Condition) provisional() bool {
	t := c.topic
	return c.finding.Provisional || t != nil && t.catchingUp(c, c.runtime.clock.lookedAt, t.openedAt)
}

// patience is how long a publisher on the graph gets for its first message. A latched one may have
// one that the network has lost, and under a max_age the next is due within that. Any other need
// not speak at all, and under the policy newest no publisher's word outweighs another's.
func (c *Condition) patience(latched bool) time.Duration {
	switch {
	case c.spec.Policy == evidence.Newest:
		return firstWordWait
	case latched:
		return limits.Unheard
	case c.spec.MaxAge == ros.Never:
		return firstWordWait
	}
	return min(c.spec.MaxAge, limits.Unheard-firstWordWait) + firstWordWait
}

// ticked follows every tick.
func (c *Condition) ticked() {
	if c.spec.Linked && c.takePorts() {
		c.weigh()
	} else if c.latch.Holds() {
		c.reader.Show(c.shown) // the tick may have shown the held message
	}
	c.latch.Ticked(c.answer(), c.runtime.catchUp)
}

// update takes in what changes without a message: time, and ports set from outside.
func (c *Condition) update(clockChanged bool) {
	portsChanged := c.spec.Linked && c.takePorts()
	opened := c.topic == nil && c.openTopic()
	if portsChanged || opened || clockChanged || c.runtime.clock.Now >= c.finding.Expiry {
		c.observe()
	}
}

// observe judges the condition between ticks, and holds the first change for the next tick.
func (c *Condition) observe() {
	c.weigh()
	if c.latch.Observe(c.answer()) {
		c.held = c.finding.Verdict
		c.reader.Copy(heldSlot, c.shown)
	}
	if c.finding.Doubt == evidence.PublisherLost || c.finding.Doubt == evidence.Abandoned {
		c.warnOfLoss()
	}
}

// takePorts reports whether a port has changed, and drops what followed from the old values.
func (c *Condition) takePorts() bool {
	if !c.reader.Refresh() {
		return false
	}
	c.hasDefault = false
	if name, _ := c.reader.Topic(); name != c.name {
		c.leaveTopic()
	}
	return true
}

// openTopic reports whether it has opened the topic. A name that failed is not tried again.
func (c *Condition) openTopic() bool {
	name, err := c.reader.Topic()
	if err != nil || name == c.name {
		return false
	}
	c.name = name
	c.topic, err = c.runtime.topic(name, c.spec.Type, c.spec.QoS)
	if err != nil {
		c.runtime.node.Log().Warn(c.node.Name() + ": " + err.Error())
		return false
	}
	c.topic.join(c)
	return true
}

func (c *Condition) leaveTopic() {
	if t := c.topic; t != nil {
		t.conditions = slices.DeleteFunc(t.conditions, func(other *Condition) bool { return other == c })
		c.runtime.endpoints.retireSoon(c.runtime.node.Now())
	}
	c.name, c.topic = "", nil
}

// read decodes a publisher's new message.
func (c *Condition) read(p *evidence.Publisher, payload []byte) {
	c.setFault(p, c.reader.Read(slotOf(p), payload))
	if c.spec.Wakes && c.visited() {
		c.runtime.news = true
	}
}

func (c *Condition) setFault(p *evidence.Publisher, err error) {
	for len(c.faults) <= p.Slot {
		c.faults = append(c.faults, nil)
	}
	c.faults[p.Slot] = err
}

// judge is a Condition as an evidence.Judge.
type judge Condition

func (c *judge) Judge(p *evidence.Publisher) evidence.Verdict {
	switch fault := c.faults[p.Slot]; {
	case fault == nil:
		verdict := c.reader.Judge(slotOf(p), c.recovering)
		verdict.Publisher = p
		return verdict
	case errors.Is(fault, errNotKept):
		return evidence.Verdict{Doubt: evidence.NeverHeard, Publisher: p}
	default:
		return evidence.Verdict{Doubt: evidence.Undecodable, Err: fault, Publisher: p}
	}
}

// weigh works out the finding, and shows the newest message that counts, or the one that is in doubt.
func (c *Condition) weigh() {
	c.weighings++
	found := evidence.Finding{Expiry: ros.Never}
	if c.topic != nil {
		found = c.panel.Weigh(&c.topic.roster, c.runtime.clock.Clock, (*judge)(c))
	}
	if found.Newest == nil {
		found.Verdict = c.withoutMessage(found.Verdict)
	} else {
		c.shown = slotOf(found.Newest)
		if found.Publisher != nil && (found.Answer != evidence.Unknown || found.Doubt == evidence.Invalid) {
			c.shown = slotOf(found.Publisher)
		}
		if len(c.topic.roster.Publishers()) > 1 {
			c.reader.Show(c.shown)
		}
	}
	if found.Answer != evidence.Unknown {
		c.recovering = found.Answer == evidence.False
	}
	c.finding = found
	c.settled = found.Newest != nil && found.Answer != evidence.Unknown && !c.spec.Wakes && !c.spec.Restless &&
		c.panel.Settled(&c.topic.roster, c.runtime.clock.Clock)
}

// withoutMessage returns the verdict when no message counts: that on the default, if it applies.
func (c *Condition) withoutMessage(doubted evidence.Verdict) evidence.Verdict {
	if _, err := c.reader.Topic(); err != nil {
		return evidence.Verdict{Doubt: evidence.Misused, Err: err}
	}
	silent := doubted.Doubt == evidence.NeverHeard || doubted.Doubt == evidence.Stale
	if !c.spec.HasDefault || !silent {
		return doubted
	}
	if c.spec.MinPublishers > 0 && (c.topic == nil || len(c.topic.onGraph) < c.spec.MinPublishers) {
		return evidence.Verdict{Doubt: evidence.TooFewPublishers}
	}
	if !c.hasDefault {
		payload, err := c.reader.Default()
		if err == nil {
			err = c.reader.Read(defaultSlot, payload)
		}
		if err != nil {
			return evidence.Verdict{Doubt: evidence.Misused, Err: err}
		}
		c.hasDefault = true
	}
	c.shown = defaultSlot
	return c.reader.Judge(defaultSlot, c.recovering)
}

// dismiss reports whether the condition can do without a publisher.
func (c *Condition) dismiss(p *evidence.Publisher) bool {
	if p.Presence == evidence.Present {
		return false
	}
	defer c.reader.Show(c.shown)
	return c.panel.Dismiss(p, c.finding, (*judge)(c))
}

// Prepare implements Preparer. It lets a run start with ports unset, since the tree may set them
// before it gets here.
func (c *Condition) Prepare() Need {
	c.update(true)
	switch {
	case c.answer() == evidence.Unknown && !c.finding.IsMisuse():
		return Need{What: c.why(c.finding.Verdict)}
	case c.topic != nil && c.runtime.ticks < c.runtime.firstTick && c.topic.catchingUp(c, c.runtime.node.Now(), ros.Never):
		return Need{What: fmt.Sprintf("the publishers of %s have not all been heard yet", c.Topic())}
	}
	return Need{}
}

// identity is the same for a condition and its counterpart in a tree that was loaded again.
func (c *Condition) identity() string { return fmt.Sprint(c.node.Tag(), c.node.Attrs()) }

// Topic returns the topic's absolute name, or its declared one while it is not subscribed.
func (c *Condition) Topic() string {
	if c.topic == nil {
		return c.node.Manifest().Topic
	}
	return c.topic.key.name
}

// MaxAge returns how long a message counts, or ros.Never.
func (c *Condition) MaxAge() time.Duration { return c.spec.MaxAge }

// Answer returns what the newest messages say.
func (c *Condition) Answer() evidence.Answer { return c.finding.Answer }

// Age returns the age of the newest message in ROS time, and whether there is one.
func (c *Condition) Age() (time.Duration, bool) {
	if c.topic == nil || len(c.topic.roster.Publishers()) == 0 {
		return 0, false
	}
	publishers := c.topic.roster.Publishers()
	return c.runtime.node.Elapsed().Sub(publishers[len(publishers)-1].HeardAt()), true
}

// Field returns the ith field that the condition reads, with its last value, if there is one.
func (c *Condition) Field(i int) (Field, bool) { return c.reader.Field(i) }

// Port returns the ith port that the condition's tests read, with its last value, if there is one.
func (c *Condition) Port(i int) (Field, bool) { return c.reader.Port(i) }

// Tests returns the expressions that give the answer.
func (c *Condition) Tests() []Test { return c.reader.Tests() }
