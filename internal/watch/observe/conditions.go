package observe

import (
	"time"

	"github.com/btexec/btexec/internal/runtime/evidence"
	"github.com/btexec/btexec/internal/watch/journal"
	"github.com/btexec/btexec/pkg/executor"
	"github.com/btexec/btexec/pkg/ros"
)

// ageInterval is how often a condition is sampled when only its age changes.
const ageInterval = time.Second

// truths are how a bool field is written, which a script holds as 1 or 0.
var truths = map[bool][]byte{false: []byte("false"), true: []byte("true")}

type conditionSampler []sampledCondition

type sampledCondition struct {
	*executor.Condition
	answer evidence.Answer
	fields []journal.Field
	at     ros.Monotonic
}

func newConditionSampler(conditions []*executor.Condition) conditionSampler {
	s := make(conditionSampler, len(conditions))
	for i, c := range conditions {
		s[i].Condition = c
		for field, ok := c.Field(0); ok; field, ok = c.Field(len(s[i].fields)) {
			s[i].fields = append(s[i].fields, journal.Field{Name: field.Name})
		}
	}
	return s
}

// sample adds to frame the conditions whose answer has changed; if due, also those whose values
// have; and to a key frame, all.
func (s conditionSampler) sample(frame *journal.Frame, now ros.Monotonic, due, key bool) {
	for i := range s {
		c := &s[i]
		turned := key || c.Answer() != c.answer
		if !turned && !due {
			continue
		}
		if c.takeFields() || turned || now >= c.at.Add(ageInterval) {
			c.answer, c.at = c.Answer(), now
			frame.Conditions = append(frame.Conditions, c.reading())
		}
	}
}

// takeFields reports whether any has changed.
func (c *sampledCondition) takeFields() (changed bool) {
	for i := range c.fields {
		field, _ := c.Field(i)
		value := field.Value
		known := &c.fields[i].Value
		changed = changed || !value.Equal(known.Live)
		known.Live = value
		if field.IsBool && value.IsNumber() {
			known.JSON = truths[value.Int() != 0]
		}
	}
	return changed
}

func (c *sampledCondition) reading() journal.Reading {
	r := journal.Reading{Node: c.Node().ID(), Topic: c.Topic(), Answer: c.answer.String(), Reason: c.Why(), Age: -1, Fields: c.fields}
	if age, ok := c.Age(); ok {
		r.Age = float64(max(age, 0).Microseconds()) / 1e6
	}
	if c.MaxAge() != ros.Never {
		r.MaxAge = c.MaxAge().Seconds()
	}
	return r
}
