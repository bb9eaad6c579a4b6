package leaf

import (
	"errors"
	"fmt"

	"github.com/btexec/btexec/internal/runtime/causes"
	"github.com/btexec/btexec/internal/runtime/evidence"
)

// Explain implements Explainer.
func (c *Condition) Explain() string {
	switch {
	case c.given.Answer == evidence.Unknown:
		return "turned unknown: " + c.why(c.given)
	case c.spec.Wakes:
		return "" // the node only reads the topic, and has an answer of its own
	}
	return "turned " + c.given.Answer.String() + c.reader.Values()
}

// Why says why the answer is unknown. It is "" for any other, and when only a port is still unset.
func (c *Condition) Why() string {
	if c.finding.Answer != evidence.Unknown || c.finding.IsMisuse() {
		return ""
	}
	return c.why(c.finding.Verdict)
}

// worded is an error, with all that its words depend on.
type worded struct {
	err   *causes.UnknownError
	basis wordBasis
}

type wordBasis struct {
	doubt     evidence.Doubt
	publisher *evidence.Publisher
	presence  evidence.Presence
	topic     string
	graph     uint64 // its version
	cause     string // that a function gave

	// These are zero unless the doubt is about a message, whose values the words may quote.
	weighings uint64
	held      bool
}

// unknownError says why the last tick got no answer. The guard of a PauseUnless can be unknown for
// many ticks, so the words are made only when they may have changed.
func (c *Condition) unknownError() error {
	v := c.given
	basis := wordBasis{doubt: v.Doubt, publisher: v.Publisher, topic: c.Topic(), graph: c.runtime.node.Graph().Version()}
	if v.Publisher != nil {
		basis.presence = v.Publisher.Presence
	}
	if given, ok := errors.AsType[*causes.UnknownError](v.Err); ok {
		basis.cause = given.Cause
	} else if v.Err != nil || v.Doubt == evidence.Invalid {
		basis.weighings, basis.held = c.weighings, c.latch.Holds()
	}
	if c.unknown.err == nil || basis != c.unknown.basis {
		c.unknown = worded{&causes.UnknownError{Cause: c.why(v)}, basis}
	}
	return c.unknown.err
}

func (c *Condition) why(v evidence.Verdict) string {
	topic := c.Topic()
	if c.topic != nil && (v.Doubt == evidence.NeverHeard || v.Doubt == evidence.Stale) {
		if err := c.topic.subscription.Mismatch(); err != nil {
			return err.Error()
		}
	}
	switch v.Doubt {
	case evidence.NeverHeard:
		return "no message on " + topic
	case evidence.Stale:
		return fmt.Sprintf("no message on %s within %s", topic, c.spec.MaxAge)
	case evidence.Undated:
		return fmt.Sprintf("no message on %s since ROS time was set", topic)
	case evidence.Abandoned:
		return fmt.Sprintf("%s %s, and there is no other", publisherName(v.Publisher, topic), departureOf(v.Publisher))
	case evidence.Disputed:
		return fmt.Sprintf("%s makes it false, and others disagree", publisherName(v.Publisher, topic))
	case evidence.PublisherLost:
		return c.whyLost(v.Publisher)
	case evidence.TooFewPublishers:
		return fmt.Sprintf("%s has fewer than min_publishers (%d)", topic, c.spec.MinPublishers)
	case evidence.TooManyPublishers:
		return fmt.Sprintf("%s has had more than the limit of %d publishers; call %s", topic, evidence.MaxPublishers, c.forgetService())
	case evidence.Undecodable:
		return fmt.Sprintf("the message on %s is not a %s as defined here: %v", topic, c.spec.Type.Name, v.Err)
	case evidence.Invalid:
		return fmt.Sprintf("the message on %s is outside valid_if%s", topic, c.reader.Values())
	case evidence.NotANumber:
		return fmt.Sprintf("%v on %s", v.Err, topic)
	}
	return fmt.Sprintf("on %s: %v", topic, v.Err)
}

func (c *Condition) whyLost(p *evidence.Publisher) string {
	who := publisherName(p, c.Topic())
	if p.Presence == evidence.Present {
		return fmt.Sprintf("%s has fallen silent, and the answer depends on it; it must speak again or be restarted, "+
			"or once it has left, call %s", who, c.forgetService())
	}
	return fmt.Sprintf("%s %s, and the answer depends on it; restart it, or call %s", who, departureOf(p), c.forgetService())
}

func (c *Condition) forgetService() string { return c.runtime.node.FullName() + "/forget_publishers" }

// publisherName gives, for instance, "the publisher /pendant of /emergency_stop".
func publisherName(p *evidence.Publisher, topic string) string {
	if p.Node == "" {
		return fmt.Sprintf("the unnamed publisher %s of %s", p.GUID, topic)
	}
	return fmt.Sprintf("the publisher %s of %s", p.Node, topic)
}

func (t *topic) publisherName(p *evidence.Publisher) string { return publisherName(p, t.key.name) }

func departureOf(p *evidence.Publisher) string {
	if p.Presence == evidence.Died {
		return "has died or is cut off"
	}
	return "has left"
}

// warnOfLoss logs that a publisher is missed, whether or not the tree is running: once when it
// falls silent, and once more when it has left.
func (c *Condition) warnOfLoss() {
	p := c.finding.Publisher
	kept := &c.topic.slots[p.Slot]
	if kept.warned && kept.warnedAs == p.Presence {
		return
	}
	kept.warned, kept.warnedAs = true, p.Presence
	c.runtime.records.losses++
	c.runtime.node.Log().Warn(c.node.Name() + " is unknown: " + c.why(c.finding.Verdict))
}
