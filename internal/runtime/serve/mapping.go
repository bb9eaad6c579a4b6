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
	"github.com/btexec/btexec/pkg/ros"
	"github.com/btexec/btexec/pkg/rosmsg"
	"github.com/btexec/btexec/pkg/script"
	"github.com/btexec/btexec/pkg/source"
)

// A mapping is the compiled expressions.
type mapping struct {
	accept, done     *formula
	set              []*formula
	feedback, result *layout
	given            map[string]bool // the entries that were set as parameters while running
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
func (s *server) compile(catalog *leaves.Catalog) error {
	if s.action == nil || s.result != nil {
		return nil
	}
	var errs []error
	compile := func(param, key string, value any) *formula {
		f := &formula{param: param, key: key, vars: script.Vars{}, functions: s.functionsOf(catalog)}
		parsed, err := script.Parse(text(value))
		if err == nil {
			f.Program, err = parsed.BindStrict(f)
		}
		errs = append(errs, s.fault(param, err))
		return f
	}
	layoutOf := func(group string, t *rosmsg.Type) *layout {
		l := byName(t)
		for _, setting := range s.groups[group] {
			path, lax := strings.CutSuffix(setting.Name, "?")
			param := group + "." + setting.Name
			if f, err := t.Lookup(path); err == nil {
				errs = append(errs, s.fault(param, l.place(path, &fieldSource{f, compile(param, path, setting.Value)})))
			} else if !lax {
				errs = append(errs, s.fault(param, err))
			}
		}
		return l
	}
	m := mapping{feedback: layoutOf(feedbackGroup, s.action.Feedback), result: layoutOf(resultGroup, s.action.Result)}
	if condition := s.params.Get(acceptIf); condition != "" {
		m.accept = compile(acceptIf, "", condition)
	}
	if condition := s.params.Get(doneIf); condition != "" {
		m.done = compile(doneIf, "", condition)
	}
	for _, setting := range s.groups[setGroup] {
		m.set = append(m.set, compile(setGroup+"."+setting.Name, setting.Name, setting.Value))
	}
	if err := errors.Join(errs...); err != nil {
		return err
	}
	s.mapping, s.given = m, map[string]bool{}
	s.params.Observe(func(batch []ros.Setting) {
		for _, setting := range batch {
			s.given[setting.Name] = true
		}
	})
	return nil
}

func (s *server) functionsOf(catalog *leaves.Catalog) func(string) *script.Func {
	return func(name string) *script.Func {
		f := catalog.Functions[name]
		if f == nil {
			return leaves.Builtin(name, func() float64 { return s.node.Time().Seconds() })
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

// outputs returns the formulas of the feedback and the result, and the entries that they read by name alone.
func (s *server) outputs() (formulas []*formula, keys []string) {
	for _, l := range []*layout{s.feedback, s.result} {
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

// An entry is a value for the blackboard.
type entry struct {
	key   string
	value script.Value
}

// entriesOf returns what a goal puts on the blackboard, without touching that: the goal may yet be rejected.
func (s *server) entriesOf(goal script.Value) (entries []entry, err error) {
	valueOf := func(name string) script.Value {
		if v := goal.Get(name); v.Kind() != script.KindNone {
			return v
		}
		return s.executor.Tree().Blackboard().Get(name)
	}
	if s.accept != nil {
		holds, err := s.accept.holds(valueOf)
		if err != nil {
			return nil, err
		}
		if !holds {
			return nil, fmt.Errorf("it does not meet %s: %s", acceptIf, s.params.Get(acceptIf))
		}
	}
	for i, name := range goal.Shape().Fields {
		entries = append(entries, entry{name, goal.Items()[i]})
	}
	for _, f := range s.set {
		v, err := f.eval(valueOf)
		if err != nil {
			return nil, err
		}
		entries = append(entries, entry{f.key, v})
	}
	return entries, nil
}

// clearOutputs unsets what the tree wrote for an earlier goal's feedback and result. An entry that
// was given as a parameter is meant to last.
func (s *server) clearOutputs(root *bt.Blackboard) {
	formulas, keys := s.outputs()
	for _, f := range formulas {
		keys = append(keys, f.names...)
	}
	for _, e := range root.Entries() {
		param := "blackboard." + e.Key
		if _, given := s.params.Given(param); e.Writer != nil && slices.Contains(keys, e.Key) && !given && !s.given[param] {
			e.Clear()
		}
	}
}

// The names that feedback and result expressions may read, beside entries.
const (
	outcomeName = "outcome"
	reasonName  = "reason"
	elapsedName = "elapsed"
)

// The fields in which results commonly say whether something went wrong, and what.
const successField = "success"

var reasonFields = []string{"message", "error_msg"}

// message returns the feedback or, if there is an outcome, the result.
func (s *server) message(l *layout, m *mission, outcome, reason string) (script.Value, error) {
	return l.fill(func(name string) script.Value {
		switch v := s.executor.Tree().Blackboard().Get(name); {
		case v.Kind() != script.KindNone:
			return v
		case name == elapsedName:
			return script.Float(max(0, s.node.Elapsed().Sub(ros.Elapsed(m.began))).Seconds())
		case outcome == "":
		case name == outcomeName:
			return script.String(outcome)
		case name == reasonName || slices.Contains(reasonFields, name) && s.isText(name):
			return script.String(reason)
		case name == successField:
			return script.Bool(m.status == ros.GoalSucceeded)
		}
		return script.Value{}
	})
}

func (s *server) isText(resultField string) bool {
	f, err := s.action.Result.Field(resultField)
	return err == nil && f.Kind == rosmsg.String && f.Array == rosmsg.Single
}

// failed returns a result that tells of a failure, as far as it has the fields for that.
func (s *server) failed(result script.Value, reason string) script.Value {
	values := slices.Clone(result.Items())
	for i, name := range result.Shape().Fields {
		if slices.Contains(reasonFields, name) && s.isText(name) {
			values[i] = script.String(reason)
		} else if name == successField && s.action.Result.Fields[i].TypeName() == "bool" {
			values[i] = script.Bool(false)
		}
	}
	return script.Record(result.Shape(), values...)
}

// loaded notes which entries a goal writes, and warns of a name that nothing will ever give a value.
func (s *server) loaded(tree *bt.Tree) {
	if tree == nil {
		return
	}
	known := []string{outcomeName, reasonName, elapsedName}
	for _, name := range s.action.Goal.Shape.Fields {
		tree.Root().Entry(name, bt.Out)
	}
	for _, f := range s.set {
		tree.Root().Entry(f.key, bt.Out)
	}
	for _, e := range tree.Blackboard().Entries() {
		known = append(known, e.Key)
	}
	formulas, _ := s.outputs()
	for _, f := range formulas {
		for _, name := range slices.Compact(slices.Sorted(slices.Values(f.names))) {
			if _, given := s.params.Given("blackboard." + name); !given && !slices.Contains(known, name) {
				s.node.Log().Warn(fmt.Sprintf("%s reads %s, which the tree does not use%s", f.param, name, source.Suggest(name, known)))
			}
		}
	}
}
