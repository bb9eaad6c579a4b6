package serve

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/btexec/btexec/internal/lang/template"
	"github.com/btexec/btexec/pkg/bt"
	"github.com/btexec/btexec/pkg/leaves"
	"github.com/btexec/btexec/pkg/rosmsg"
	"github.com/btexec/btexec/pkg/script"
	"github.com/btexec/btexec/pkg/source"
)

// A mapping is the compiled expressions.
type mapping struct {
	accept, done     *formula
	tree, arguments  *formula
	set              []*formula
	feedback, result *layout
}

// A formula is an expression with the names that it reads, which get their values before each use.
type formula struct {
	*script.Program
	param, key string
	names      []string
	vars       script.Vars
	functions  func(name string) *script.Func
}

// Resolve implements script.Scope.
func (f *formula) Resolve(path script.Path, write bool) (*script.Var, int, error) {
	if write {
		return nil, 0, fmt.Errorf("it cannot assign to %s; compare with ==", path)
	}
	f.names = append(f.names, path[0].Field)
	return f.vars.Resolve(path, false)
}

// Func implements script.Scope.
func (f *formula) Func(name string) *script.Func { return f.functions(name) }

func (f *formula) eval(valueOf func(name string) script.Value) (script.Value, error) {
	for _, name := range f.names {
		f.vars[name].Set(valueOf(name))
	}
	v, err := f.Eval()
	if err != nil {
		return v, fmt.Errorf("%s: %w", f.param, err)
	}
	return v, nil
}

func (f *formula) holds(valueOf func(name string) script.Value) (bool, error) {
	v, err := f.eval(valueOf)
	if err == nil {
		v, err = v.ToBool()
	}
	return err == nil && v.Int() != 0, err
}

// lookup gives the value of each name that a formula reads.
type lookup = func(name string) script.Value

// A layout says where each field of the feedback or the result comes from.
type layout struct {
	message *template.Message[lookup]
	sources map[string]*fieldSource // by path
}

// A fieldSource is a formula for a field or, without one, the entry with the field's name.
type fieldSource struct {
	field   *rosmsg.Field
	formula *formula
}

// compile runs when the first tree is loaded, since only then are the functions known.
func (o *offer) compile(catalog *leaves.Catalog) error {
	if o.result != nil {
		return nil
	}
	var errs []error
	compile := func(param, key string, value any) *formula {
		f := &formula{param: param, key: key, vars: script.Vars{}, functions: o.functionsOf(catalog)}
		parsed, err := script.Parse(text(value))
		if err == nil {
			f.Program, err = parsed.BindStrict(f)
		}
		errs = append(errs, o.fault(param, err))
		return f
	}
	layoutOf := func(group string, t *rosmsg.Type) *layout {
		l := byName(t)
		for _, setting := range o.groups[group] {
			path, lax := strings.CutSuffix(setting.Name, "?")
			param := o.param(group + "." + setting.Name)
			if f, err := t.Lookup(path); err == nil {
				errs = append(errs, o.fault(param, l.place(path, &fieldSource{f, compile(param, path, setting.Value)})))
			} else if !lax {
				errs = append(errs, o.fault(param, err))
			}
		}
		return l
	}
	m := mapping{feedback: layoutOf(feedbackGroup, o.action.Feedback), result: layoutOf(resultGroup, o.action.Result)}
	for key, f := range map[string]**formula{acceptKey: &m.accept, doneKey: &m.done, treeKey: &m.tree, argumentsKey: &m.arguments} {
		if expression := o.text(key); expression != "" {
			*f = compile(o.param(key), "", expression)
		}
	}
	for _, setting := range o.groups[setGroup] {
		m.set = append(m.set, compile(o.param(setGroup+"."+setting.Name), setting.Name, setting.Value))
	}
	if err := errors.Join(errs...); err != nil {
		return err
	}
	o.mapping = m
	return nil
}

func (o *offer) functionsOf(catalog *leaves.Catalog) func(string) *script.Func {
	return func(name string) *script.Func {
		f := catalog.Functions[name]
		if f == nil {
			return leaves.Builtin(name, func() float64 { return o.node.Time().Seconds() })
		}
		if f.Used != nil {
			f.Used()
		}
		return &f.Func
	}
}

func byName(t *rosmsg.Type) *layout {
	l := &layout{message: template.NewMessage[lookup](t), sources: map[string]*fieldSource{}}
	for i := range t.Fields {
		_ = l.place(t.Fields[i].Name, &fieldSource{field: &t.Fields[i]}) // the type has that field
	}
	return l
}

func (l *layout) place(path string, from *fieldSource) error {
	outermost, _, _ := strings.Cut(path, ".")
	if old := l.sources[outermost]; old != nil && old.formula == nil {
		delete(l.sources, outermost)
	}
	l.sources[path] = from
	return l.message.Place(path, template.Expression(from, path, from.field))
}

// fill returns the message, in which what is unset or unknown keeps its default. So does a faulty field.
func (l *layout) fill(valueOf lookup) (script.Value, error) { return l.message.Fill(valueOf) }

// Fill implements template.Part.
func (s *fieldSource) Fill(valueOf lookup) (v script.Value, err error) {
	switch {
	case s.formula != nil:
		v, err = s.formula.eval(valueOf)
	case s.field.Kind != rosmsg.Message || len(s.field.Type.Fields) > 0: // an Empty only holds a place
		v = valueOf(s.field.Name)
	}
	if _, unknown := errors.AsType[*leaves.UnknownError](err); unknown || errors.Is(err, script.ErrNoValue) {
		return script.Value{}, nil
	}
	if err != nil || v.Kind() == script.KindNone {
		return script.Value{}, err
	}
	if v, err = s.field.Convert(v); err != nil {
		err = fmt.Errorf("%s: %w", s.field.Name, err)
	}
	return v, err
}

// reads returns the formulas of the feedback and the result, and the entries that they read by name alone.
func (o *offer) reads() (formulas []*formula, keys []string) {
	for _, l := range []*layout{o.feedback, o.result} {
		for _, path := range slices.Sorted(maps.Keys(l.sources)) {
			if f := l.sources[path].formula; f != nil {
				formulas = append(formulas, f)
			} else {
				keys = append(keys, path)
			}
		}
	}
	return formulas, keys
}

// clearOutputs unsets what the tree wrote for an earlier goal's feedback and result. An entry that
// was given as a parameter is meant to last.
func (o *offer) clearOutputs(root *bt.Blackboard) {
	if o.action.Name == runTreeType {
		return // its result reads no entry
	}
	formulas, keys := o.reads()
	for _, f := range formulas {
		keys = append(keys, f.names...)
	}
	for _, e := range root.Entries() {
		param := "blackboard." + e.Key
		if _, given := o.params.Given(param); e.Writer != nil && slices.Contains(keys, e.Key) && !given && !o.given[param] {
			e.Clear()
		}
	}
}

// checkNames notes which entries a goal writes, and warns of a name that nothing will ever give a value.
func (o *offer) checkNames(tree *bt.Tree) {
	known := []string{outcomeName, reasonName, elapsedName, outputsName, faultName}
	for _, name := range o.action.Goal.Shape.Fields {
		tree.Root().Entry(name, bt.Out)
	}
	for _, f := range o.set {
		tree.Root().Entry(f.key, bt.Out)
	}
	for _, e := range tree.Blackboard().Entries() {
		known = append(known, e.Key)
	}
	formulas, _ := o.reads()
	for _, f := range formulas {
		for _, name := range slices.Compact(slices.Sorted(slices.Values(f.names))) {
			if _, given := o.params.Given("blackboard." + name); !given && !slices.Contains(known, name) {
				o.node.Log().Warn(fmt.Sprintf("%s reads %s, which the tree does not use%s", f.param, name, source.Suggest(name, known)))
			}
		}
	}
}
