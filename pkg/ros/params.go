package ros

import (
	"errors"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"

	"github.com/btexec/btexec/pkg/source"
)

// A Setting is a value for a parameter: a bool, int64, float64, string, []byte, or a slice of one
// of the first four.
type Setting struct {
	Name  string
	Value any
	Pos   source.Pos // where a file gave it
}

// A Param declares a parameter. NaN and infinity are always refused.
type Param struct {
	Name, Description string
	// Default also fixes the type: one that a Setting may hold, or time.Duration, which shows as
	// seconds and also takes text with a unit. Other values convert where that loses nothing.
	Default  any
	Min, Max float64  // the inclusive range of a number or of seconds, if Min < Max
	Choices  []string // the texts allowed, if any
	ReadOnly bool     // it can only be given at start

	// Check, if set, may refuse a value of the right type, the one given at start too.
	Check func(value any) error
	// Changed, if set, runs once a whole batch that gave the parameter another value is applied.
	Changed func()
}

// A ParamGroup is every parameter named Prefix.KEY. Its values have any type, and its owner keeps them.
type ParamGroup struct {
	Prefix, Description string
	Keys                func() []string
	Get                 func(key string) any              // nil if there is no such key
	Check               func(key string, value any) error // optional
	Set                 func(key string, value any)
}

// Params are a node's parameters. Changes from the network are applied from Spin.
type Params struct {
	node      *Node
	declared  map[string]*param
	groups    []ParamGroup
	overrides []Setting          // for this node, the last of each name
	given     map[string]Setting // the same, by name
	planners  []func([]Setting) (Plan, error)
	held      []func(release func()) // the first is being carried out
	observers []func([]Setting)
	events    *Publisher
}

type param struct {
	Param
	value any
}

func newParams(n *Node) Params {
	p := Params{node: n, declared: map[string]*param{}, given: map[string]Setting{}}
	for _, o := range slices.Backward(n.args.overrides) {
		if _, seen := p.given[o.Name]; !seen && o.matches(n.FullName()) {
			p.given[o.Name] = o.Setting
			p.overrides = append(p.overrides, o.Setting)
		}
	}
	slices.Reverse(p.overrides)
	return p
}

// Declare adds parameters, with the values that the arguments give them. It reports every value
// that is refused, and leaves those parameters at their defaults.
func (p *Params) Declare(params ...Param) error {
	var errs source.Errors
	var added []Setting
	for _, spec := range params {
		if p.declared[spec.Name] != nil || toMessage(spec.Default).Type == 0 {
			errs.Addf(source.Pos{}, "parameter %s is declared twice, or its default's type %T is not allowed", spec.Name, spec.Default)
			continue
		}
		d := &param{Param: spec, value: spec.Default}
		if given, ok := p.Given(spec.Name); ok {
			if value, err := d.convert(given.Value); err != nil {
				errs.Add(given.Pos, refusal(given, err))
			} else {
				d.value = value
			}
		}
		p.declared[spec.Name] = d
		added = append(added, Setting{Name: spec.Name, Value: d.value})
	}
	p.publish(added, nil)
	return errs.Err()
}

// DeclareGroup adds a group, and sets the values that the arguments give it.
func (p *Params) DeclareGroup(g ParamGroup) error {
	p.groups = append(p.groups, g)
	var errs source.Errors
	for _, s := range p.overrides {
		if key, ok := strings.CutPrefix(s.Name, g.Prefix+"."); !ok || p.declared[s.Name] != nil {
			continue
		} else if value, err := g.convert(key, s.Value); err != nil {
			errs.Add(s.Pos, refusal(s, err))
		} else {
			g.Set(key, value)
		}
	}
	return errs.Err()
}

// SetDefault gives a parameter that is yet to be declared its first value, unless the arguments give it one.
func (p *Params) SetDefault(s Setting) {
	if _, given := p.given[s.Name]; !given {
		p.given[s.Name], p.overrides = s, append(p.overrides, s)
	}
}

// Given returns the value that the arguments give a parameter.
func (p *Params) Given(name string) (Setting, bool) {
	s, ok := p.given[name]
	return s, ok
}

// Unused returns a warning for each value in the arguments that no parameter has taken, unless it
// is in a file's section for several nodes and is not near any name.
func (p *Params) Unused() []*source.Error {
	var warnings []*source.Error
	names := slices.Sorted(maps.Keys(p.declared))
	for _, o := range p.node.args.overrides {
		if g, _ := p.group(o.Name); g != nil || p.declared[o.Name] != nil || !o.matches(p.node.FullName()) {
			continue
		}
		hint := source.Suggest(o.Name, names)
		if hint != "" || o.Pos.File == "" || !strings.HasSuffix(o.nodes, "*") {
			warnings = append(warnings, o.Pos.Errorf("there is no parameter %s%s", o.Name, hint))
		}
	}
	// A section written for the default name and namespace stops matching once either is remapped.
	for _, o := range p.node.args.overrides {
		if _, given := p.Given(o.Name); !given && strings.HasSuffix(o.nodes, "/"+p.node.name) {
			return append(warnings, o.Pos.Errorf("%s is set for %s, but this node is %s; write /**/%s to match any namespace",
				o.Name, o.nodes, p.node.FullName(), p.node.name))
		}
	}
	return warnings
}

// Names returns the names of all parameters, sorted.
func (p *Params) Names() []string {
	names := slices.Collect(maps.Keys(p.declared))
	for _, g := range p.groups {
		for _, key := range g.Keys() {
			if g.Get(key) != nil {
				names = append(names, g.Prefix+"."+key)
			}
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// Get returns a parameter's value, or nil.
func (p *Params) Get(name string) any {
	if d := p.declared[name]; d != nil {
		return d.value
	}
	if g, key := p.group(name); g != nil {
		return g.Get(key)
	}
	return nil
}

// ParamAs returns a parameter's value, or zero if that is not a T.
func ParamAs[T any](p *Params, name string) T {
	value, _ := p.Get(name).(T)
	return value
}

// Announce publishes the values of parameters that a group's owner has changed by itself.
func (p *Params) Announce(names ...string) {
	changed := make([]Setting, len(names))
	for i, name := range names {
		changed[i] = Setting{Name: name, Value: p.Get(name)}
	}
	p.publish(nil, changed)
}

func refusal(s Setting, cause error) error { return fmt.Errorf("parameter %s: %w", s.Name, cause) }

func sameParam(a, b any) bool {
	x, isList := paramItems(a)
	y, _ := paramItems(b)
	return reflect.TypeOf(a) == reflect.TypeOf(b) && (isList && slices.Equal(x, y) || !isList && a == b)
}

func (p *Params) group(name string) (*ParamGroup, string) {
	for i := range p.groups {
		if key, ok := strings.CutPrefix(name, p.groups[i].Prefix+"."); ok && key != "" {
			return &p.groups[i], key
		}
	}
	return nil, ""
}

var errNotFinite = errors.New("NaN and infinity are not allowed")

func (g *ParamGroup) convert(key string, value any) (any, error) {
	if fault, ok := value.(unusable); ok {
		return nil, fault
	}
	switch {
	case toMessage(value).Type == 0:
		return nil, errors.New("it cannot be unset")
	case !finite(value):
		return nil, errNotFinite
	case g.Check != nil:
		return value, g.Check(key, value)
	}
	return value, nil
}

func (d *param) convert(value any) (any, error) {
	if fault, ok := value.(unusable); ok {
		return nil, fault
	}
	if !finite(value) {
		return nil, errNotFinite
	}
	value, err := coerce(value, d.Default)
	if err != nil {
		return nil, err
	}
	if v := ValueOfParam(value); v.IsNumber() && d.Min < d.Max && (v.Float() < d.Min || v.Float() > d.Max) {
		return nil, fmt.Errorf("%v is outside the range from %v to %v", value, d.Min, d.Max)
	}
	if text, _ := value.(string); d.Choices != nil && !slices.Contains(d.Choices, text) {
		return nil, fmt.Errorf("%q is not one of %s", text, strings.Join(d.Choices, ", "))
	}
	if d.Check != nil {
		err = d.Check(value)
	}
	return value, err
}
