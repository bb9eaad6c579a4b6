package bt

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/btexec/btexec/internal/lang/constants"
	"github.com/btexec/btexec/pkg/script"
)

// A Port is a node's input or output: a literal, a link to a blackboard entry, or absent.
// Reading and writing one looks nothing up.
type Port struct {
	v     *script.Var // where the value is; for an indirect port, a Var that holds none
	entry *Entry      // nil unless linked
	node  *Node
	info  *PortInfo
	own   script.Var // holds a literal

	// An indirect port has a path, or an entry that can hold a blank which stands for its default.
	indirect bool
	path     *Path
	ifBlank  script.Value // that default, made when first needed
}

func (p *PortInfo) takesBlank() bool {
	return p.Direction == In && !p.NotBlank && (p.Type == TypeString || p.Type == TypeAny || p.Type == TypeMessage)
}

// check returns why the port cannot take a value, or nil.
func (p *PortInfo) check(v script.Value, known *constants.Set) error {
	v, err := p.Type.convert(v, known)
	if err == nil && p.Check != nil {
		err = p.Check(v)
	}
	return err
}

// attr returns the attribute that gives the port its value, which may be its default. An empty one,
// as editors write for a port left blank, counts only where it is a value of the port's type.
func (p *PortInfo) attr(attrs []Attr) (Attr, bool) {
	for _, a := range attrs {
		if (a.Name == p.Name || slices.Contains(p.Aliases, a.Name)) && (p.takesBlank() || strings.TrimSpace(a.Value) != "") {
			return a, true
		}
	}
	return Attr{Name: p.Name, Value: p.Default}, p.Default != ""
}

// key returns the key that an attribute links the port to, or "" if it is a literal.
// An output cannot have a literal, so it needs no braces.
func (p *PortInfo) key(a Attr) string {
	switch key, linked := a.Link(); {
	case p.Type == TypeMessage:
	case linked:
		return key
	case a.Value == "=":
		return a.Name
	case p.Direction == Out || p.Type == TypeKey:
		return strings.TrimSpace(a.Value)
	}
	return ""
}

func (b *Builder) bindPorts() error {
	m, e := b.Manifest(), b.details().extras
	if e == nil || m.Kind == KindSubTree {
		return nil
	}
	infos := m.Ports
	for _, a := range e.attrs {
		if m.AnyPorts && !a.reserved() && m.Port(a.Name) == nil {
			if len(infos) == len(m.Ports) {
				infos = slices.Clip(infos)
			}
			infos = append(infos, PortInfo{Name: a.Name, Direction: InOut})
		}
	}
	ports := make([]Port, len(infos))
	e.ports = make([]*Port, len(infos))
	for i := range ports {
		e.ports[i] = &ports[i]
		if err := b.bindPort(&ports[i], &infos[i]); err != nil {
			return fmt.Errorf("%s: %w", infos[i].Name, err)
		}
	}
	return nil
}

func (b *Builder) bindPort(p *Port, info *PortInfo) error {
	p.v, p.node, p.info = &p.own, b.Node, info
	a, given := info.attr(b.Attrs())
	if !given {
		return nil
	}
	key, known := info.key(a), &b.tree.constants
	if key == "" {
		value, err := info.Type.convert(script.LiteralText(a.Value), known)
		p.own.Set(value)
		return err
	}
	p.entry = b.Entry(key, info.Direction)
	p.v = &p.entry.Var
	if !info.Type.untyped() {
		p.v.Declare(func(text string) (script.Value, error) { return info.Type.convert(script.String(text), known) })
	}
	if info.Direction != Out && info.Type != TypeKey && isPath(key) {
		p.path = b.newPath(key, p.entry)
		p.path.Port = p
		p.readIndirectly()
	}
	return nil
}

func (p *Port) readIndirectly() { p.v, p.indirect = &p.own, true }

// Ports returns the ports of the node's type in order, and then any others that AnyPorts let in.
// A SubTree has none; its attributes are in Attrs.
func (n *Node) Ports() []*Port { return n.extras().ports }

// Port returns a port by name. It panics if the node has none such.
func (n *Node) Port(name string) *Port {
	for _, p := range n.Ports() {
		if p.info.Name == name {
			return p
		}
	}
	panic(fmt.Sprintf("bt: %s has no port %q", n.Tag(), name))
}

// Info describes the port.
func (p *Port) Info() *PortInfo { return p.info }

// Entry returns the entry that the port is linked to, or nil if it is a literal or absent.
// That of a Path is its Exact.
func (p *Port) Entry() *Entry { return p.entry }

// Value returns the port's value, or none. A literal has the port's type; an entry's value is not
// converted. A path that leads nowhere gives none, and Get says why.
func (p *Port) Value() script.Value {
	if p.indirect {
		return p.indirectValue()
	}
	return p.v.Get()
}

func (p *Port) indirectValue() script.Value {
	value, _ := p.Read()
	return value
}

// Read is Value with the error of a path that leads nowhere. That is the same error for as long as
// the entries stay the same.
func (p *Port) Read() (value script.Value, err error) {
	switch {
	case !p.indirect:
		return p.v.Get(), nil
	case p.path != nil:
		value, err = p.path.read()
	default:
		value = p.entry.Get()
	}
	if isBlank(value) && !p.info.takesBlank() {
		return p.defaultValue(), nil
	}
	return value, err
}

// defaultValue returns what the port would hold if its attribute were left out.
func (p *Port) defaultValue() script.Value {
	a := Attr{Name: p.info.Name, Value: p.info.Default}
	if a.Value == "" || p.info.key(a) != "" {
		return script.Value{}
	}
	if p.ifBlank.Kind() == script.KindNone {
		p.ifBlank = script.LiteralText(a.Value)
	}
	return p.ifBlank
}

// IsSet reports whether the port has a value, or a path that leads nowhere, which is no mere absence.
func (p *Port) IsSet() bool {
	value, err := p.Read()
	return value.Kind() != script.KindNone || err != nil
}

// Check returns why the port could not take a value, or nil.
func (p *Port) Check(v script.Value) error { return p.info.check(v, &p.node.tree.constants) }

// Set writes to the port's entry. It does nothing if the port is not linked to one.
func (p *Port) Set(value script.Value) {
	if p.entry != nil {
		p.entry.Set(value)
	}
}

// Get returns the port's value converted to its type. The error names the port, and wraps
// script.ErrNoValue if there is no value.
func (p *Port) Get() (script.Value, error) { return p.getAs(p.info.Type) }

func (p *Port) getAs(t PortType) (script.Value, error) {
	value, err := p.Read()
	switch {
	case err != nil:
	case value.Kind() != script.KindNone:
		value, err = t.convert(value, &p.node.tree.constants)
	case p.path != nil && p.path.err != nil:
		err = p.path.err
	default:
		return value, fmt.Errorf("%s %w", p.describe(), script.ErrNoValue)
	}
	if err != nil {
		return script.Value{}, fmt.Errorf("%s: %w", p.describe(), err)
	}
	return value, nil
}

func (p *Port) describe() string {
	if p.entry == nil {
		return "port " + p.info.Name
	}
	return fmt.Sprintf("port %s={%s}", p.info.Name, p.entry.Key)
}

// mustRead is Value, but aborts the tick if a path leads nowhere.
func (p *Port) mustRead() script.Value {
	if p.indirect {
		return p.mustReadIndirectly()
	}
	return p.v.Get()
}

func (p *Port) mustReadIndirectly() script.Value {
	value, err := p.Read()
	if err != nil {
		p.node.Abort(fmt.Errorf("%s: %w", p.describe(), err))
	}
	return value
}

// must returns the value as a type, or aborts the tick.
func (p *Port) must(t PortType) script.Value {
	value, err := p.getAs(t)
	if err != nil {
		p.node.Abort(err)
	}
	return value
}

// Int returns the value as an integer. Like Float, Bool, Text and Status, it is for use in a Tick
// or Halt, and aborts the tick if the port has no such value.
func (p *Port) Int() int {
	if v := p.v.Get(); v.Kind() == script.KindInt {
		return int(v.Int())
	}
	return int(p.must(TypeInt).Int())
}

// Float returns the value as a float.
func (p *Port) Float() float64 {
	if v := p.v.Get(); v.IsNumber() {
		return v.Float()
	}
	return p.must(TypeFloat).Float()
}

// Bool returns the value as a truth value.
func (p *Port) Bool() bool {
	if v := p.v.Get(); v.Kind() == script.KindInt && uint64(v.Int()) <= 1 {
		return v.Int() == 1
	}
	return p.must(TypeBool).Int() != 0
}

// Text returns the value as a string.
func (p *Port) Text() string {
	if v := p.v.Get(); v.Kind() == script.KindString {
		return v.Text()
	}
	return p.must(TypeString).Text()
}

// Status returns the value as a Status.
func (p *Port) Status() Status {
	status, err := ParseStatus(p.Text())
	if err != nil {
		p.node.Abort(fmt.Errorf("%s: %w", p.describe(), err))
	}
	return status
}

// milliseconds returns the value as a time span.
func (p *Port) milliseconds() time.Duration {
	count := p.Int()
	if count < 0 {
		p.node.Abort(p.negative())
	}
	return min(time.Duration(count), longestTimer/time.Millisecond) * time.Millisecond
}

// notNegative checks a literal at build time.
func (p *Port) notNegative() error {
	if p.Value().Int() < 0 {
		return p.negative()
	}
	return nil
}

func (p *Port) negative() error { return fmt.Errorf("%s: %v is negative", p.describe(), p.Value()) }
