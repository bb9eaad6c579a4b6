package observe

import (
	"time"

	"github.com/btexec/btexec/internal/runtime/evidence"
	"github.com/btexec/btexec/internal/runtime/leaf"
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
	ports  []journal.Field
	at     ros.Monotonic
}

func newConditionSampler(conditions []*executor.Condition) conditionSampler {
	s := make(conditionSampler, len(conditions))
	for i, c := range conditions {
		s[i] = sampledCondition{Condition: c, fields: named(c.Field), ports: named(c.Port)}
	}
	return s
}

// A fieldSource gives the ith of a condition's fields, or of its ports.
type fieldSource = func(i int) (leaf.Field, bool)

func named(source fieldSource) (fields []journal.Field) {
	for field, ok := source(0); ok; field, ok = source(len(fields)) {
		fields = append(fields, journal.Field{Name: field.Name})
	}
	return fields
}

// describe gives the conditions' nodes their expressions, which the page fills in with the samples.
func (s conditionSampler) describe(tree *journal.Tree) {
	for _, c := range s {
		node := &tree.Nodes[c.Node().ID()]
		for _, test := range c.Tests() {
			node.Tests = append(node.Tests, journal.Port{Name: test.Key, Text: test.Text})
			for _, constant := range test.Constants {
				node.Constants = append(node.Constants, journal.Field{Name: constant.Name, Value: journal.Value{Live: constant.Value}})
			}
		}
	}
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
		newFields, newPorts := take(c.fields, c.Field), take(c.ports, c.Port)
		if newFields || newPorts || turned || now >= c.at.Add(ageInterval) {
			c.answer, c.at = c.Answer(), now
			frame.Conditions = append(frame.Conditions, c.reading())
		}
	}
}

// take updates the values of fields, and reports whether any has changed.
func take(fields []journal.Field, source fieldSource) (changed bool) {
	for i := range fields {
		field, _ := source(i)
		known := &fields[i].Value
		changed = changed || !field.Value.Equal(known.Live)
		*known = journal.Value{Live: field.Value}
		if field.IsBool && field.Value.IsNumber() {
			known.JSON = truths[field.Value.Int() != 0]
		}
	}
	return changed
}

func (c *sampledCondition) reading() journal.Reading {
	r := journal.Reading{Node: c.Node().ID(), Topic: c.Topic(), Answer: c.answer.String(), Reason: c.Why(), Age: -1}
	r.Fields, r.Ports = c.fields, c.ports
	if age, ok := c.Age(); ok {
		r.Age = float64(max(age, 0).Microseconds()) / 1e6
	}
	if c.MaxAge() != ros.Never {
		r.MaxAge = c.MaxAge().Seconds()
	}
	return r
}
