package leaves

import (
	"errors"
	"slices"

	"github.com/btexec/btexec/internal/runtime/evidence"
	"github.com/btexec/btexec/internal/runtime/leaf"
	"github.com/btexec/btexec/pkg/bt"
	"github.com/btexec/btexec/pkg/script"
)

// A condition is a declared leaf that reads a topic. The leaf runtime decides which messages count
// and when; as its leaf.Reader, this type decodes them and evaluates the expressions.
type condition struct {
	*use
	source *leaf.Condition
	msg    *message
	slots  [][]script.Value // the fields of each message that is kept, by leaf.Slot
	tested []*input         // the ports that its tests read
}

func newCondition(b *bt.Builder, u *use) (bt.Behavior, error) {
	fallback, err := whenUnknown(u.node)
	if err != nil {
		return nil, err
	}
	spec := &leaf.ConditionSpec{
		Rules: u.rules, Type: u.sent, WhenUnknown: fallback,
		HasDefault: u.body != nil, Hysteresis: u.recoverIf != nil, Linked: len(u.linked) > 0, Restless: u.restless,
	}
	if u.qos != nil {
		spec.QoS = *u.qos
	}
	c := &condition{use: u, msg: u.received[0]}
	for _, e := range u.expressions {
		for _, in := range u.bound[e.index].inputs {
			if e.test && !slices.Contains(c.tested, in) {
				c.tested = append(c.tested, in)
			}
		}
	}
	c.source = leaf.NewCondition(b, spec, c)
	return c, nil
}

// Tick implements bt.Behavior.
func (c *condition) Tick(*bt.Node) bt.Status {
	holds, known := c.source.Take()
	if !known {
		return bt.SuccessIf(holds)
	}
	c.must(c.write(c.outputs))
	return c.conclude(holds)
}

// The remaining methods implement leaf.Reader.

func (c *condition) Refresh() bool { return c.refresh() }

func (c *condition) Topic() (string, error) { return c.resolveName() }

func (c *condition) Default() ([]byte, error) { return c.encode(nil) }

// Read reuses the memory of the lists in the slot, so whatever hands one out must pin it.
func (c *condition) Read(into leaf.Slot, payload []byte) (err error) {
	values := c.slot(into)
	*values, err = c.msg.projection.ReadOver(payload, *values)
	if len(c.functions) > 0 {
		pinAll(*values) // a Go function may keep what it is given
	}
	return err
}

func (c *condition) Copy(to, from leaf.Slot) {
	values := *c.slot(from)
	pinAll(values)
	copied := c.slot(to)
	*copied = append((*copied)[:0], values...)
}

func pinAll(values []script.Value) {
	for _, v := range values {
		v.Pin()
	}
}

func (c *condition) slot(slot leaf.Slot) *[]script.Value {
	for len(c.slots) <= int(slot) {
		c.slots = append(c.slots, nil)
	}
	return &c.slots[slot]
}

func (c *condition) Show(slot leaf.Slot) { c.msg.show(*c.slot(slot)) }

func (c *condition) Judge(slot leaf.Slot, recovering bool) evidence.Verdict {
	c.Show(slot)
	holds, err := c.test(c.validIf)
	if err == nil && !holds {
		return evidence.Verdict{Doubt: evidence.Invalid}
	}
	if err == nil {
		holds, err = c.test(c.succeedIf)
	}
	if err == nil && holds && recovering {
		holds, err = c.test(c.recoverIf)
	}
	if err == nil {
		return evidence.Verdict{Answer: evidence.AnswerOf(holds)}
	}
	doubt := evidence.Unevaluable
	if errors.Is(err, script.ErrNaN) {
		doubt = evidence.NotANumber
	} else if _, ofPort := errors.AsType[portError](err); ofPort {
		doubt = evidence.Misused
	}
	return evidence.Verdict{Doubt: doubt, Err: err}
}

func (c *condition) Values() string { return c.evidence() }

func (c *condition) Field(i int) (leaf.Field, bool) {
	if i >= len(c.msg.fields) {
		return leaf.Field{}, false
	}
	f := c.msg.fields[i]
	f.Get().Pin()
	return leaf.Field{Name: f.label, Value: f.Get(), IsBool: f.isBool()}, true
}

func (c *condition) Port(i int) (leaf.Field, bool) {
	if i >= len(c.tested) {
		return leaf.Field{}, false
	}
	in := c.tested[i]
	return leaf.Field{Name: in.Name, Value: in.value.Get(), IsBool: in.Type == bt.TypeBool}, true
}

func (c *condition) Tests() (tests []leaf.Test) {
	add := func(key string, e *expression) {
		if e != nil && c.bound[e.index].Program != nil {
			tests = append(tests, leaf.Test{Key: key, Text: e.script.String(), Constants: c.bound[e.index].constants})
		}
	}
	add("succeed_if", c.succeedIf)
	add("recover_if", c.recoverIf)
	add("valid_if", c.validIf)
	return tests
}
