package btros

import (
	"cmp"
	"errors"
	"fmt"
	"reflect"
	"time"

	"github.com/btexec/btexec/internal/runtime/evidence"
	"github.com/btexec/btexec/internal/runtime/leaf"
	"github.com/btexec/btexec/pkg/bt"
	"github.com/btexec/btexec/pkg/ros"
	"github.com/btexec/btexec/pkg/rosmsg"
)

// A Condition is a leaf that answers from a topic, as a declared condition does. It is unknown
// while the topic is silent, a field of M is NaN, or its publishers disagree.
type Condition[M any] struct {
	Topic string
	Type  string // such as std_msgs/msg/Bool
	// MaxAge is how long a message counts. It is required; ros.Never is for a latched topic.
	MaxAge time.Duration

	// Holds gives the answer. It is called for every message and at every tick, and may read ports.
	Holds func(M) bool

	// All makes the answer false if any publisher's is, as for several e-stop buttons. Otherwise
	// they must agree.
	All bool
	// MinPublishers is how many must be speaking for the answer to be known.
	MinPublishers int
}

// Build returns the leaf's Behavior.
func (c Condition[M]) Build(b *bt.Builder) (bt.Behavior, error) {
	if c.Holds == nil {
		return nil, errors.New("the btros.Condition has no Holds")
	}
	spec := &leaf.ConditionSpec{Rules: evidence.Rules{MaxAge: c.MaxAge, MinPublishers: c.MinPublishers}, Restless: true}
	if c.All {
		spec.Policy = evidence.All
	}
	r := &reader[M]{topic: c.Topic, holds: c.Holds}
	source, err := r.subscribe(b, c.Type, spec)
	if err != nil {
		return nil, err
	}
	return bt.TickFunc(func(*bt.Node) bt.Status {
		holds, _ := source.Take()
		return bt.SuccessIf(holds)
	}), nil
}

// A Topic gives a node of your own the newest message of a topic. While the node is being ticked,
// each message causes an early tick.
type Topic[M any] struct {
	Name string
	Type string
	// MaxAge is how long a message counts. It is required; ros.Never is for a latched topic.
	MaxAge time.Duration
}

// Subscribe returns a function for the node's Tick to get the newest message with. No run starts
// without a message. If there is none that counts, the function ends the run and does not return.
func (t Topic[M]) Subscribe(b *bt.Builder) (newest func() M, err error) {
	spec := &leaf.ConditionSpec{Rules: evidence.Rules{MaxAge: t.MaxAge, Policy: evidence.Newest}, Wakes: true}
	r := &reader[M]{topic: t.Name, holds: func(M) bool { return true }}
	source, err := r.subscribe(b, t.Type, spec)
	if err != nil {
		return nil, err
	}
	return func() M {
		source.Take()
		return r.slots[r.shown]
	}, nil
}

// A reader is a leaf.Reader that decodes messages into Go structs.
type reader[M any] struct {
	topic string
	typ   *rosmsg.Type
	holds func(M) bool
	slots []M // by leaf.Slot
	shown leaf.Slot
}

func (r *reader[M]) subscribe(b *bt.Builder, typeName string, spec *leaf.ConditionSpec) (_ *leaf.Condition, err error) {
	if spec.MaxAge <= 0 {
		return nil, fmt.Errorf("%s needs a MaxAge: how long a message counts, or ros.Never for a latched topic", r.topic)
	}
	r.typ, err = rosmsg.Default().Message(typeName)
	if err != nil {
		return nil, err
	}
	if err := cmp.Or(ros.CheckName(r.topic), fits[M](r.typ)); err != nil {
		return nil, err
	}
	spec.Type = r.typ
	r.slot(r.shown)
	return leaf.NewCondition(b, spec, r), nil
}

func (r *reader[M]) slot(slot leaf.Slot) *M {
	for len(r.slots) <= int(slot) {
		r.slots = append(r.slots, *new(M))
	}
	return &r.slots[slot]
}

func (r *reader[M]) Refresh() bool                { return false }
func (r *reader[M]) Topic() (string, error)       { return r.topic, nil }
func (r *reader[M]) Default() ([]byte, error)     { return nil, errors.ErrUnsupported }
func (r *reader[M]) Tests() []leaf.Test           { return nil }
func (r *reader[M]) Port(int) (leaf.Field, bool)  { return leaf.Field{}, false }
func (r *reader[M]) Field(int) (leaf.Field, bool) { return leaf.Field{}, false }

// Read starts from a zero message, so that the lists of one that the node has kept are not overwritten.
func (r *reader[M]) Read(into leaf.Slot, payload []byte) error {
	message := r.slot(into)
	*message = *new(M)
	return r.typ.Unmarshal(payload, message)
}

func (r *reader[M]) Copy(to, from leaf.Slot) {
	message := *r.slot(from)
	*r.slot(to) = message
}

func (r *reader[M]) Show(slot leaf.Slot) {
	r.slot(slot)
	r.shown = slot
}

func (r *reader[M]) Judge(slot leaf.Slot, _ bool) evidence.Verdict {
	r.Show(slot)
	message := r.slot(slot)
	if field := notANumber(reflect.ValueOf(message).Elem()); field != "" {
		return evidence.Verdict{Doubt: evidence.NotANumber, Err: errors.New(field + " is NaN")}
	}
	return r.decide(*message)
}

// decide calls Holds. That may abort on a port with no value, and between ticks there is no tick to abort.
func (r *reader[M]) decide(message M) (verdict evidence.Verdict) {
	err := bt.Try(func() { verdict.Answer = evidence.AnswerOf(r.holds(message)) })
	if err != nil {
		return evidence.Verdict{Doubt: evidence.Misused, Err: err}
	}
	return verdict
}

func (r *reader[M]) Values() string {
	return fmt.Sprintf(" (%.80s)", fmt.Sprintf("%+v", r.slots[r.shown]))
}
