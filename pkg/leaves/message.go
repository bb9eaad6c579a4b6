package leaves

import (
	"fmt"
	"slices"
	"strings"

	"github.com/btexec/btexec/pkg/rosmsg"
	"github.com/btexec/btexec/pkg/script"
)

// A messageDecl is a message that expressions read by a name, such as msg or result.
type messageDecl struct {
	name    string
	typ     *rosmsg.Type
	carrier *rosmsg.Type // if it arrives as the field `name` of another
}

// A message holds the fields of a received message that one use reads. The rest is never decoded.
type message struct {
	messageDecl
	projection *rosmsg.Projection
	fields     []*field
	blank      []script.Value // the values in a message of defaults
}

type field struct {
	script.Var
	*rosmsg.Field
	label   string // such as pose.position.x
	length  bool   // it is the number of items
	decides bool   // a condition reads it, and not just an output
}

func (f *field) isBool() bool { return f.Kind == rosmsg.Bool && !f.length }

func (d messageDecl) wire() *rosmsg.Type {
	if d.carrier != nil {
		return d.carrier
	}
	return d.typ
}

// A noFieldError is a path that a message's type does not have.
type noFieldError struct{ error }

// resolve returns the Var of a path whose first step is the message's name.
func (m *message) resolve(path script.Path, decides bool) (*script.Var, error) {
	length := path[len(path)-1].Len
	if length {
		path = path[:len(path)-1]
	}
	inner := innerPath(path)
	f, err := m.typ.Lookup(inner)
	if err != nil {
		if v, ok := constantAt(m.typ, path); ok && !length {
			return v, nil
		}
		return nil, noFieldError{fmt.Errorf("%s: %w", path, err)}
	}
	outer, add := inner, m.projection.Add
	if m.carrier != nil {
		outer = path.String()
	}
	if length {
		add = m.projection.AddLen
	}
	i, err := add(outer)
	if err != nil {
		return nil, err
	}
	if i == len(m.fields) {
		label := inner
		if label == "" {
			label = m.name
		} else if length {
			label = "len(" + inner + ")"
		}
		m.fields = append(m.fields, &field{Field: f, label: label, length: length})
	}
	m.fields[i].decides = m.fields[i].decides || decides
	return &m.fields[i].Var, nil
}

// innerPath returns a path without its first step.
func innerPath(path script.Path) string {
	return strings.TrimPrefix(path.String()[len(path[0].Field):], ".")
}

// constantAt returns a Var that holds the constant at the end of a path, as in msg.FULL.
func constantAt(t *rosmsg.Type, path script.Path) (*script.Var, bool) {
	last := len(path) - 1
	if last < 1 {
		return nil, false
	}
	owner, err := t.Lookup(innerPath(path[:last]))
	if err != nil || owner.Type == nil {
		return nil, false
	}
	value, ok := owner.Type.Constant(path[last].Field)
	v := new(script.Var)
	v.Set(value)
	return v, ok
}

// read decodes the fields of a payload. Their values are valid until the next read.
func (m *message) read(payload []byte) ([]script.Value, error) {
	err := m.projection.Read(payload)
	return m.projection.Values(), err
}

// show makes expressions see values that read returned.
func (m *message) show(values []script.Value) {
	for i, v := range values {
		m.fields[i].Set(v)
	}
}

// take reads and shows a payload, if any field of it is wanted.
func (m *message) take(payload []byte) error {
	if len(m.fields) == 0 {
		return nil
	}
	values, err := m.read(payload)
	if err != nil {
		return fmt.Errorf("its %s is not a %s as defined here: %w", m.name, m.typ.Name, err)
	}
	m.show(values)
	return nil
}

// clear makes expressions see a message of defaults.
func (m *message) clear() {
	if m.blank == nil && len(m.fields) > 0 {
		payload, _ := m.wire().Append(nil, script.Value{}) // defaults always encode, and decode
		values, _ := m.read(payload)
		m.blank = slices.Clone(values)
	}
	m.show(m.blank)
}
