package serve

import (
	"errors"
	"fmt"
	"slices"
	"strings"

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

// A layout says where the value of a message, or of one field, comes from. With neither a formula
// nor parts, that is the entry with the field's name.
type layout struct {
	field   *rosmsg.Field
	formula *formula
	parts   []*layout // one per field; nil for one that keeps its default
}

// compile runs when the first tree is loaded, since only then are the functions known.
func (s *server) compile(catalog *leaves.Catalog) error {
	if s.action == nil || s.result != nil {
		return nil
	}
	var errs []error
	compile := func(param, key string, value any) *formula {
		f := &formula{param: param, key: key, vars: script.Vars{}, functions: s.functionsOf(catalog)}
		var err error
		f.Program, err = script.Compile(text(value), f)
		errs = append(errs, s.fault(param, err))
		return f
	}
	layoutOf := func(group string, t *rosmsg.Type) *layout {
		l := byName(t)
		for _, setting := range s.groups[group] {
			path, lax := strings.CutSuffix(setting.Name, "?")
			param := group + "." + setting.Name
			if _, err := t.Lookup(path); err == nil {
				errs = append(errs, s.fault(param, l.place(path, compile(param, path, setting.Value))))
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
	l := &layout{field: t.AsField(), parts: make([]*layout, len(t.Fields))}
	for i := range t.Fields {
		if f := &t.Fields[i]; f.Kind != rosmsg.Message || len(f.Type.Fields) > 0 {
			l.parts[i] = &layout{field: f}
		}
	}
	return l
}

// place makes a formula the source of the field at a path that the type has.
func (l *layout) place(path string, f *formula) error {
	if strings.Contains(path, "[") {
		return errors.New("give the whole list, as in [a, b]")
	}
	for name := range strings.SplitSeq(path, ".") {
		t := l.field.Type
		if l.parts == nil {
			l.parts = make([]*layout, len(t.Fields))
		}
		i := slices.Index(t.Shape.Fields, name)
		if l.parts[i] == nil {
			l.parts[i] = &layout{field: &t.Fields[i]}
		}
		l = l.parts[i]
	}
	l.formula = f
	return nil
}

// fill returns the value, in which what is unset or unknown keeps its default. So does a faulty field.
func (l *layout) fill(valueOf func(string) script.Value) (v script.Value, err error) {
	switch {
	case l == nil:
		return v, nil
	case l.formula != nil:
		v, err = l.formula.eval(valueOf)
		if _, unknown := errors.AsType[*leaves.UnknownError](err); unknown || errors.Is(err, script.ErrNoValue) {
			return script.Value{}, nil
		}
	case l.parts == nil:
		v = valueOf(l.field.Name)
	default:
		values := make([]script.Value, len(l.parts))
		for i, part := range l.parts {
			var partErr error
			values[i], partErr = part.fill(valueOf)
			err = errors.Join(err, partErr)
		}
		return script.Record(l.field.Type.Shape, values...), err
	}
	if err != nil || v.Kind() == script.KindNone {
		return script.Value{}, err
	}
	if v, err = l.field.Convert(v); err != nil {
		err = fmt.Errorf("%s: %w", l.field.Name, err)
	}
	return v, err
}

// reads returns the formulas in the layout, and keys the entries that it reads by name alone.
func (l *layout) reads() (formulas []*formula, keys []string) {
	switch {
	case l == nil:
	case l.formula != nil:
		formulas = []*formula{l.formula}
	case l.parts == nil:
		keys = []string{l.field.Name}
	default:
		for _, part := range l.parts {
			f, k := part.reads()
			formulas, keys = append(formulas, f...), append(keys, k...)
		}
	}
	return formulas, keys
}

func (s *server) outputs() (formulas []*formula, keys []string) {
	return (&layout{parts: []*layout{s.feedback, s.result}}).reads()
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
func (s *server) clearOutputs() {
	formulas, keys := s.outputs()
	for _, f := range formulas {
		keys = append(keys, f.names...)
	}
	for _, e := range s.executor.Tree().Blackboard().Entries() {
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
