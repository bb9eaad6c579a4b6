package leaves

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/btexec/btexec/internal/runtime/causes"
	"github.com/btexec/btexec/internal/runtime/leaf"
	"github.com/btexec/btexec/pkg/bt"
	"github.com/btexec/btexec/pkg/ros"
	"github.com/btexec/btexec/pkg/rosmsg"
	"github.com/btexec/btexec/pkg/script"
	"github.com/btexec/btexec/pkg/source"
)

// A use is one node of a tree that has a declared type.
type use struct {
	*declaration
	node    *bt.Node      // nil while the declaration is checked
	runtime *leaf.Runtime // nil until the tree runs on ROS

	inputs          []input  // one per declared port
	linked          []*input // those that are read and can change
	received        []*message
	outcome, reason script.Var
	bound           []program // one per expression
	functions       []*Function
	restless        bool // it calls a function that may answer differently each time

	rosName string // valid while named
	named   bool

	lastSize int // of the payload that compose made last
}

// A program is a bound expression, and what it reads.
type program struct {
	*script.Program // nil for a lax one that was left out
	inputs          []*input
	messages        []*message
	constants       []leaf.Field
	opaque          bool // the types of what it reads are not all known
}

func (p *program) noteConstant(path script.Path, v *script.Var) {
	p.constants = append(p.constants, leaf.Field{Name: path.String(), Value: v.Get()})
}

func newUse(d *declaration, node *bt.Node, errs *source.Errors) *use {
	u := &use{declaration: d, node: node, inputs: make([]input, len(d.ports)), bound: make([]program, len(d.expressions))}
	for i, p := range d.ports {
		if u.inputs[i].portDecl = p; node != nil {
			u.inputs[i].port = node.Ports()[i]
		}
	}
	for _, m := range d.messages {
		u.received = append(u.received, &message{messageDecl: m, projection: m.wire().NewProjection()})
	}
	for i, e := range d.expressions {
		var err error
		u.bound[i].Program, err = e.script.BindStrict(scope{u, e})
		if _, lacking := errors.AsType[noFieldError](err); !lacking || !e.lax {
			errs.Add(e.pos, err)
		}
	}
	return u
}

// scope gives meaning to the names in one expression.
type scope struct {
	*use
	e *expression
}

func (s scope) Resolve(path script.Path, write bool) (*script.Var, int, error) {
	name, p := path[0].Field, &s.bound[s.e.index]
	if write {
		return nil, 0, fmt.Errorf("a declaration cannot assign to %s; compare with ==, or write a port under outputs", name)
	}
	if slices.Contains(s.e.sees, name) {
		return s.resolveMessage(path)
	}
	i := s.port(name)
	if i < 0 || s.ports[i].Direction == bt.Out {
		v, used, err := s.resolveConstant(path)
		if err == nil {
			p.noteConstant(path[:used], v)
		}
		return v, used, err
	}
	in := &s.inputs[i]
	in.read, p.inputs = true, append(p.inputs, in)
	p.opaque = p.opaque || in.Type == bt.TypeAny && in.TypeName != durationType && (in.message == nil || len(path) > 1)
	if in.message != nil {
		fields := slices.DeleteFunc(slices.Clone(path), func(step script.Step) bool { return step.Len })
		if _, err := in.message.Lookup(innerPath(fields)); err != nil {
			if v, ok := constantAt(in.message, path); ok {
				p.noteConstant(path, v)
				return v, len(path), nil
			}
			return nil, 0, noFieldError{fmt.Errorf("%s: %w", fields, err)}
		}
	}
	return &in.value, 1, nil
}

func (s scope) resolveConstant(path script.Path) (*script.Var, int, error) {
	if v, used, err := s.constants.Qualified(path); used > 0 {
		return v, used, err
	}
	name := path[0].Field
	value, err := s.constants.Lookup(name)
	if err == nil && value.Kind() == script.KindNone {
		err = fmt.Errorf("unknown name %q%s", name, cmp.Or(s.constants.Suggest(name), source.SuggestOrList(name, s.names())))
	}
	v := new(script.Var)
	v.Set(value)
	return v, 1, err
}

func (s scope) resolveMessage(path script.Path) (*script.Var, int, error) {
	p := &s.bound[s.e.index]
	switch path[0].Field {
	case "outcome":
		return &s.outcome, 1, nil
	case "reason":
		return &s.reason, 1, nil
	}
	m := s.received[slices.IndexFunc(s.received, func(m *message) bool { return m.name == path[0].Field })]
	p.messages = append(p.messages, m)
	if last := len(path) - 1; path[last].Len {
		if f, err := m.typ.Lookup(innerPath(path[:last])); err == nil && f.Array == rosmsg.Single {
			path = path[:last] // the length of a string
		}
	}
	v, err := m.resolve(path, s.e.test)
	if constant, ok := constantAt(m.typ, path); ok {
		p.noteConstant(path, constant)
	}
	for _, f := range m.fields {
		p.opaque = p.opaque || &f.Var == v && f.Array != rosmsg.Single && !f.length
	}
	return v, len(path), err
}

func (s scope) names() []string {
	names := slices.Clone(s.e.sees)
	for _, p := range s.ports {
		if p.Direction != bt.Out {
			names = append(names, p.Name)
		}
	}
	return names
}

func (s scope) Func(name string) *script.Func {
	if f := s.catalog.Functions[name]; f != nil {
		s.functions, s.bound[s.e.index].opaque, s.restless = append(s.functions, f), true, true
		return &f.Func
	}
	s.restless = s.restless || name == "now"
	return Builtin(name, s.now)
}

// now returns ROS time in seconds, or the tree's time where there is no ROS.
func (u *use) now() float64 {
	switch {
	case u.runtime != nil:
		return u.runtime.Node().Time().Seconds()
	case u.node != nil:
		return u.node.Now().Seconds()
	}
	return 0
}

// readPorts takes the literals once and for all, and finds one whose text is not of its type.
func (u *use) readPorts() error {
	for i := range u.inputs {
		switch in := &u.inputs[i]; {
		case !in.read:
		case in.port.Entry() != nil:
			u.linked = append(u.linked, in)
		case in.refresh() && in.err != nil:
			return in.err
		}
	}
	u.refresh()
	if u.name != nil {
		if name, err := u.resolveName(); err == nil {
			return ros.CheckName(name)
		}
	}
	return nil
}

// refresh takes the ports' current values, and reports whether one has changed.
func (u *use) refresh() (changed bool) {
	for _, in := range u.linked {
		if in.refresh() {
			changed, u.named = true, false
		}
	}
	return changed
}

// resolveName returns the ROS name under the ports as last refreshed.
func (u *use) resolveName() (string, error) {
	if !u.named {
		v, err := u.name.Fill(u)
		if err != nil {
			return "", err
		}
		if _, isLiteral := v.Spelling(); v.Kind() != script.KindString && !isLiteral {
			return "", fmt.Errorf("the %s name %s is not text", u.Kind, u.Name)
		}
		u.rosName, u.named = v.String(), true
	}
	return u.rosName, nil
}

// encode appends the goal, request or message.
func (u *use) encode(buf []byte) ([]byte, error) { return u.encodeFrom(u.body, buf) }

func (u *use) encodeFrom(message template, buf []byte) ([]byte, error) {
	v, err := message.Fill(u)
	if err == nil {
		buf, err = u.sent.Append(buf, v)
	}
	if errors.Is(err, script.ErrNaN) {
		err = nanError{err}
	}
	return buf, err
}

// test evaluates a condition. One that was not declared, or was left out, holds.
func (u *use) test(e *expression) (bool, error) {
	if e == nil || u.bound[e.index].Program == nil {
		return true, nil
	}
	holds, err := u.bound[e.index].Test()
	return holds, u.blame(e, err)
}

// missing returns a port that an expression reads and that has no usable value, or nil. A port
// that must have one comes first.
func (u *use) missing(e *expression) (found *input) {
	for _, in := range u.bound[e.index].inputs {
		if (in.unset() || in.err != nil) && (found == nil || found.optional && found.err == nil) {
			found = in
		}
	}
	return found
}

// A portError is a fault of the tree, as opposed to one of a message.
type portError struct{ error }

func (e portError) Unwrap() error { return e.error }

// A nanError says that an expression met NaN, which makes its leaf unknown.
type nanError struct{ error }

// Error names a lone field of the topic's message as logs do elsewhere, without "msg.".
func (e nanError) Error() string {
	text := e.error.Error()
	if strings.Count(text, "msg.") == 1 {
		return strings.TrimPrefix(text, "msg.")
	}
	return text
}

func (e nanError) Unwrap() []error { return []error{e.error, &UnknownError{Cause: e.Error()}} }

// blame turns an expression's error into one that names the port or the line at fault.
func (u *use) blame(e *expression, err error) error {
	if err == nil {
		return nil
	}
	if _, unknown := errors.AsType[*UnknownError](err); unknown {
		return err
	}
	if errors.Is(err, script.ErrNaN) {
		return nanError{err}
	}
	if in := u.missing(e); in != nil && errors.Is(err, script.ErrNoValue) {
		if err = in.err; err == nil {
			_, err = in.port.Get()
		}
		return portError{err}
	}
	return fmt.Errorf("%w (%s)", err, e.pos)
}

// write evaluates outputs in order, and writes those whose ports are linked.
func (u *use) write(outputs []output) error {
	for _, o := range outputs {
		in := &u.inputs[o.port]
		if u.bound[o.value.index].Program == nil || in.port.Entry() == nil {
			continue
		}
		v, err := o.value.Fill(u)
		if errors.Is(err, script.ErrNaN) && u.readsFeedback(o.value) {
			in.port.Entry().Clear() // a progress of 0 / 0 is unknown, but no reason to stop the robot
			continue
		}
		if err != nil {
			return err
		}
		if v.Kind() >= script.KindList {
			u.pinListsOf(o.value)
		}
		if v.Kind() != script.KindNone {
			in.port.Set(v)
		}
	}
	return nil
}

// pinListsOf keeps later messages from overwriting the lists that an expression's value may share.
func (u *use) pinListsOf(e *expression) {
	for _, m := range u.bound[e.index].messages {
		for _, f := range m.fields {
			f.Get().Pin()
		}
	}
}

func (u *use) readsFeedback(e *expression) bool {
	return slices.ContainsFunc(u.bound[e.index].messages, func(m *message) bool { return m.name == "feedback" })
}

// outputsOf returns the outputs whose first-listed message among those they read is m, or that
// read none if m is nil.
func (u *use) outputsOf(m *message) (outputs []output) {
	for _, o := range u.outputs {
		var first *message
		for _, candidate := range slices.Backward(u.received) {
			if slices.Contains(u.bound[o.value.index].messages, candidate) {
				first = candidate
			}
		}
		if first == m {
			outputs = append(outputs, o)
		}
	}
	return outputs
}

// conclude writes the outputs of an ending, and returns it.
func (u *use) conclude(success bool) bt.Status {
	if success {
		u.must(u.write(u.onSuccess))
		return bt.Success
	}
	u.must(u.write(u.onFailure))
	return bt.Failure
}

// must aborts the tick on an error.
func (u *use) must(err error) {
	if err != nil {
		u.node.Abort(err)
	}
}

// evidence lists the values that decided an answer, as in " (percentage 0.04, threshold 5)".
func (u *use) evidence() string {
	var parts []string
	for _, m := range u.received {
		for _, f := range m.fields {
			if f.decides {
				parts = append(parts, f.label+" "+causes.Brief(f.Get(), f.isBool()))
			}
		}
	}
	for _, e := range u.expressions {
		for _, in := range u.bound[e.index].inputs {
			if part := in.Name + " " + causes.Brief(in.value.Get(), in.Type == bt.TypeBool); e.test && !slices.Contains(parts, part) {
				parts = append(parts, part)
			}
		}
	}
	if parts == nil {
		return ""
	}
	return " (" + strings.Join(parts, ", ") + ")"
}
