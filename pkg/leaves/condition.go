package leaves

import (
	"errors"
	"fmt"
	"iter"
	"slices"
	"time"

	"github.com/btexec/btexec/pkg/bt"
	"github.com/btexec/btexec/pkg/ros"
	"github.com/btexec/btexec/pkg/script"
)

// maxSenders bounds the publishers of one topic whose messages count.
const maxSenders = 64

// A Condition is a leaf that reads a topic. Every message is judged as it arrives, so that a change
// of answer can cause a tick and is held until one has seen it.
type Condition struct {
	*use
	msg      *message
	fallback Answer
	feed     *feed
	key      feedKey // of the last try at opening a feed
	senders  []sender
	standIn  []script.Value // the fields of `default`; nil when they must be worked out
	tripped  bool           // false last, so recover_if applies
	expiry   time.Duration  // when the next message grows too old

	latest  verdict
	shown   Answer // the latest as of the last tick, with when_unknown applied
	held    verdict
	holding bool // held differs from shown, and no tick has seen it
	owed    bool // the last tick was given a held answer in place of shown
	kept    []script.Value
	visited bool // by the last tick
	given   verdict
}

// A sender is the newest message of one publisher.
type sender struct {
	guid   ros.GUID
	at     time.Duration
	values []script.Value
	err    error
	left   bool // the graph has lost it at some time
}

// A verdict is an answer, and for Unknown what is needed to say why, which is put into words only
// when asked for.
type verdict struct {
	answer Answer
	doubt  doubt
	err    error
}

type doubt uint8

const (
	silent doubt = iota
	stale
	undecodable
	notANumber
	invalid
	disputed
	unevaluable
	misused // the fault is in the tree's ports
)

func newCondition(u *use) (_ *Condition, err error) {
	c := &Condition{use: u, msg: u.received[0], expiry: ros.Never}
	c.fallback, err = whenUnknown(u.node)
	return c, err
}

// Tick implements bt.Behavior.
func (c *Condition) Tick(n *bt.Node) bt.Status {
	c.live()
	c.visited = true
	changed := c.takePorts()
	if changed {
		// A pulse outlasts the change unless the topic changed too, but is judged anew.
		if c.holding = c.pulsed() && c.feed != nil; c.holding && c.held.answer != Unknown {
			c.held = c.judge(c.kept)
		}
	}
	if changed || c.restless {
		c.latest = c.evaluate()
	}
	if c.given = c.latest; c.holding {
		c.given = c.held
		c.msg.show(c.kept)
	}
	switch {
	case c.given.answer != Unknown:
		c.must(c.write(c.outputs))
		return c.conclude(c.given.answer == True)
	case c.given.doubt == misused:
		n.Abort(c.given.err)
	case c.fallback == Unknown:
		n.Abort(&UnknownError{Cause: c.why(c.given)})
	}
	return bt.SuccessIf(c.fallback == True)
}

// toTree returns the answer that the tree would get.
func (c *Condition) toTree(v verdict) Answer {
	if v.answer == Unknown && v.doubt != misused {
		return c.fallback
	}
	return v.answer
}

// pulsed reports whether the answer that is held for a tick has changed again since.
func (c *Condition) pulsed() bool { return c.holding && c.toTree(c.held) != c.toTree(c.latest) }

// takePorts reports whether a port has changed, and drops what followed from the old values.
func (c *Condition) takePorts() bool { return len(c.linked) > 0 && c.takeLinkedPorts() }

func (c *Condition) takeLinkedPorts() bool {
	if !c.refresh() {
		return false
	}
	c.standIn = nil
	if name, _ := c.resolveName(); name != c.key.name && c.feed != nil {
		c.feed.conditions, c.feed, c.senders = nil, nil, c.senders[:0]
	}
	return true
}

func (c *Condition) receive(payload []byte, from ros.GUID) {
	i := slices.IndexFunc(c.senders, func(s sender) bool { return s.guid == from || c.publishers == "newest" })
	if i < 0 && len(c.senders) == maxSenders {
		i = 0
	}
	var room []script.Value
	if i >= 0 {
		room = c.senders[i].values[:0]
		c.senders = slices.Delete(c.senders, i, i+1)
	}
	values, err := c.msg.read(payload)
	c.senders = append(c.senders, sender{
		guid: from, at: c.binding.now, values: append(room, values...), err: err, left: slices.Contains(c.feed.departed, from),
	})
	c.dropSuperseded()
	c.observe()
}

// dropSuperseded forgets publishers that have left, unless theirs is the newest message.
func (c *Condition) dropSuperseded() {
	if last := len(c.senders) - 1; last > 0 {
		newest, graph := c.senders[last].guid, c.binding.node.Graph()
		c.senders = slices.DeleteFunc(c.senders, func(s sender) bool { return s.guid != newest && s.left && graph.Peer(s.guid) == nil })
	}
}

// observe judges the condition between ticks, and holds the first change for the next tick.
func (c *Condition) observe() {
	c.latest = c.evaluate()
	if !c.holding && c.toTree(c.latest) != c.shown {
		c.held, c.holding, c.kept = c.latest, true, c.kept[:0]
		for _, f := range c.msg.fields {
			c.kept = append(c.kept, f.Get())
		}
	}
}

// update takes in what changes without a message: time, and ports set from outside.
func (c *Condition) update() {
	if c.takePorts() || c.binding.now >= c.expiry {
		c.observe()
	}
	if c.feed == nil {
		c.subscribe()
	}
}

// ticked follows a tick, which has seen any held answer. What the tick itself did to the ports is
// no news to it.
func (c *Condition) ticked() {
	c.owed = c.pulsed()
	if c.takePorts() || c.holding { // the tick may have shown the held message
		c.latest = c.evaluate()
	}
	c.shown, c.holding = c.toTree(c.latest), false
}

// evaluate combines the publishers' answers, and leaves the newest message shown.
func (c *Condition) evaluate() verdict {
	now := c.binding.now
	var count [3]int
	var doubted verdict
	c.expiry = ros.Never
	for i := range c.senders {
		s := &c.senders[i]
		if now-s.at > c.maxAge {
			continue
		}
		if c.maxAge != ros.Never {
			c.expiry = min(c.expiry, s.at+c.maxAge+1)
		}
		v := verdict{doubt: undecodable, err: s.err}
		if s.err == nil {
			v = c.judge(s.values)
		}
		if count[v.answer]++; v.answer == Unknown {
			doubted = v
		}
	}
	var v verdict
	switch {
	case count == [3]int{}:
		v = c.unheard()
	case c.publishers == "all" && count[False] > 0:
		v.answer = False
	case c.publishers == "any" && count[True] > 0:
		v.answer = True
	case count[Unknown] > 0:
		v = doubted
	case count[True] > 0 && count[False] > 0:
		v.doubt = disputed
	default:
		v.answer = answerOf(count[True] > 0)
	}
	if v.answer != Unknown {
		c.tripped = v.answer == False
	}
	return v
}

// unheard is the verdict when no message counts.
func (c *Condition) unheard() verdict {
	if _, err := c.resolveName(); err != nil {
		return verdict{doubt: misused, err: err}
	}
	switch {
	case c.body == nil && len(c.senders) == 0:
		return verdict{doubt: silent}
	case c.body == nil:
		return verdict{doubt: stale}
	case c.standIn == nil:
		payload, err := c.encode(nil)
		if err != nil {
			return verdict{doubt: misused, err: err}
		}
		values, _ := c.msg.read(payload) // it was just encoded
		c.standIn = append([]script.Value{}, values...)
	}
	return c.judge(c.standIn)
}

func (c *Condition) judge(values []script.Value) verdict {
	c.msg.show(values)
	holds, err := c.test(c.validIf)
	if err == nil && !holds {
		return verdict{doubt: invalid}
	}
	if err == nil {
		holds, err = c.test(c.succeedIf)
	}
	if err == nil && holds && c.tripped {
		holds, err = c.test(c.recoverIf)
	}
	if err == nil {
		return verdict{answer: answerOf(holds)}
	}
	if errors.Is(err, script.ErrNaN) {
		return verdict{doubt: notANumber, err: err}
	}
	if _, ours := errors.AsType[portError](err); ours {
		return verdict{doubt: misused, err: err}
	}
	return verdict{doubt: unevaluable, err: err}
}

func (c *Condition) why(v verdict) string {
	topic := c.Topic()
	if c.feed != nil && (v.doubt == silent || v.doubt == stale) {
		if err := c.feed.Mismatch(); err != nil {
			return err.Error()
		}
	}
	switch v.doubt {
	case silent:
		return "no message on " + topic
	case stale:
		return fmt.Sprintf("no message on %s within %s", topic, c.maxAge)
	case undecodable:
		return fmt.Sprintf("the message on %s is not a %s as defined here: %v", topic, c.Type, v.err)
	case notANumber:
		return fmt.Sprintf("%v on %s", v.err, topic)
	case invalid:
		return fmt.Sprintf("the message on %s is outside valid_if%s", topic, c.evidence())
	case disputed:
		return fmt.Sprintf("the publishers of %s disagree", topic)
	}
	return fmt.Sprintf("on %s: %v", topic, v.err)
}

// prepare lets a run start with ports unset, since the tree may set them before it gets here.
func (c *Condition) prepare() (need, error) {
	c.takePorts()
	c.subscribe()
	switch c.latest = c.evaluate(); {
	case c.toTree(c.latest) == Unknown && c.latest.doubt != misused:
		return needsData, errors.New(c.why(c.latest))
	case c.feed != nil && !c.binding.begun && c.feed.catchingUp():
		return needsData, fmt.Errorf("the publishers of %s have not all been heard yet", c.Topic())
	}
	return ready, nil
}

func (c *Condition) explain() string {
	if c.given.answer == Unknown {
		return "turned unknown: " + c.why(c.given)
	}
	return "turned " + c.given.answer.String() + c.evidence()
}

// Node returns the condition's node.
func (c *Condition) Node() *bt.Node { return c.node }

// Topic returns the topic's absolute name, or its declared one while it is not subscribed.
func (c *Condition) Topic() string {
	if c.feed == nil {
		return c.Name
	}
	return c.feed.Name()
}

// MaxAge returns how long a message counts, or ros.Never.
func (c *Condition) MaxAge() time.Duration { return c.maxAge }

// Answer returns what the newest messages say.
func (c *Condition) Answer() Answer { return c.latest.answer }

// Why says why the answer is Unknown. It is "" for any other, and when only a port is still unset.
func (c *Condition) Why() string {
	if c.latest.answer != Unknown || c.latest.doubt == misused {
		return ""
	}
	return c.why(c.latest)
}

// Age returns the age of the newest message in ROS time, and whether there is one.
func (c *Condition) Age() (time.Duration, bool) {
	if len(c.senders) == 0 {
		return 0, false
	}
	return time.Duration(c.binding.node.Elapsed()) - c.senders[len(c.senders)-1].at, true
}

// IsBool reports whether the ith of Fields is true or false rather than a number.
func (c *Condition) IsBool(i int) bool { return c.msg.fields[i].isBool() }

// Fields yields the fields that the condition reads, with their last values.
func (c *Condition) Fields() iter.Seq2[string, script.Value] {
	return func(yield func(string, script.Value) bool) {
		for _, f := range c.msg.fields {
			if !yield(f.label, f.Get()) {
				return
			}
		}
	}
}
