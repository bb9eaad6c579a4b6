package serve

import (
	"fmt"
	"slices"
	"strings"

	"github.com/btexec/btexec/pkg/bt"
	"github.com/btexec/btexec/pkg/executor"
	"github.com/btexec/btexec/pkg/ros"
	"github.com/btexec/btexec/pkg/script"
	"github.com/btexec/btexec/pkg/source"
)

// An entry is a value for the blackboard.
type entry struct {
	key   string
	value script.Value
}

func hasKey(key string) func(entry) bool { return func(e entry) bool { return e.key == key } }

// overGoal gives expressions the fields of a goal, and under other names the root entries.
func (o *offer) overGoal(goal script.Value) lookup {
	return func(name string) script.Value {
		v := goal.Get(name)
		if tree := o.executor.Tree(); v.Kind() == script.KindNone && tree != nil {
			v = tree.Blackboard().Get(name)
		}
		return v
	}
}

// textOf evaluates a formula, which may be nil, whose value must be text.
func (o *offer) textOf(f *formula, goal script.Value) (string, error) {
	if f == nil {
		return "", nil
	}
	v, err := f.eval(o.overGoal(goal))
	if err == nil && v.Kind() != script.KindString {
		err = fmt.Errorf("%s gives %.60s, which is not text", f.param, v)
	}
	return strings.TrimSpace(v.Text()), err
}

// treeOf checks accept_if, and returns the name of the tree that a goal asks for.
func (o *offer) treeOf(goal script.Value) (string, error) {
	if o.accept != nil {
		holds, err := o.accept.holds(o.overGoal(goal))
		if err != nil {
			return "", err
		}
		if !holds {
			return "", fmt.Errorf("it does not meet %s: %s", o.param(acceptKey), o.text(acceptKey))
		}
	}
	return o.textOf(o.tree, goal)
}

// entriesOf returns a goal's fields and what `set` makes of them, without touching the blackboard:
// the goal may yet be rejected.
func (o *offer) entriesOf(goal script.Value) (entries []entry, err error) {
	if o.action.Name != runTreeType { // whose fields only say what to run
		for i, name := range goal.Shape().Fields {
			entries = append(entries, entry{name, goal.Items()[i]})
		}
	}
	for _, f := range o.set {
		v, err := f.eval(o.overGoal(goal))
		if err != nil {
			return nil, err
		}
		entries = append(entries, entry{f.key, v})
	}
	return entries, nil
}

// argumentsOf reads a goal's YAML arguments, checks them against its tree, and adds the defaults of
// the ports that they leave out.
func (o *offer) argumentsOf(goal script.Value, program *executor.Program) ([]entry, error) {
	if o.arguments == nil {
		return nil, nil
	}
	text, err := o.textOf(o.arguments, goal)
	if err != nil {
		return nil, err
	}
	top, err := source.ParseYAML("arguments", []byte(text))
	if err != nil {
		return nil, err
	}
	ports, declared := program.Ports()
	var names []string
	for _, port := range ports {
		if !declared || port.Direction != bt.Out {
			names = append(names, port.Name)
		}
	}
	var arguments []entry
	w := &source.Walker{File: "arguments"}
	for key, node := range w.Entries(top) {
		argument := entry{key.Value, script.FromYAML(node)}
		switch {
		case !slices.Contains(names, argument.key):
			w.Errorf(key, "%s has no input %.60q%s", program.Name, argument.key, source.SuggestOrList(argument.key, names))
		case argument.value.Kind() == script.KindNone:
			w.Errorf(key, "%s has no value", argument.key)
		default:
			w.Add(key, program.CheckEntry(argument.key, argument.value))
		}
		arguments = append(arguments, argument)
	}
	if err := w.Err(); err != nil || !declared {
		return arguments, err
	}
	return o.withDefaults(arguments, ports, program.Name)
}

// withDefaults gives each declared input a value: an argument, a lasting root entry, or its default.
func (o *offer) withDefaults(arguments []entry, ports []bt.PortInfo, tree string) ([]entry, error) {
	for _, port := range ports {
		if port.Direction == bt.Out || slices.ContainsFunc(arguments, hasKey(port.Name)) || o.director.Lasting(port.Name).Kind() != script.KindNone {
			continue
		}
		value := script.Literal(port.Default)
		if key, linked := (bt.Attr{Name: port.Name, Value: port.Default}).Link(); linked {
			value = o.director.Lasting(strings.TrimPrefix(key, "@"))
		}
		if port.Default == "" || value.Kind() == script.KindNone {
			return nil, fmt.Errorf("%s needs the argument %s", tree, port.Name)
		}
		arguments = append(arguments, entry{port.Name, value})
	}
	return arguments, nil
}

// paramsSet notes the entries that an operator has set. Those are meant to last.
func (s *server) paramsSet(batch []ros.Setting) {
	for _, setting := range batch {
		s.given[setting.Name] = true
	}
}

// An output is a port of the tree, with how often it had been written when a goal's run began.
type output struct {
	*bt.Entry
	writes uint64
}

func watchOutputs(program *executor.Program) (outputs []output) {
	ports, _ := program.Ports()
	for _, port := range ports {
		if port.Direction != bt.In {
			entry := program.Tree.Blackboard().Entry(port.Name)
			outputs = append(outputs, output{entry, entry.Writes()})
		}
	}
	return outputs
}

// written returns the outputs that the run has written, as a mapping in JSON, which is YAML too.
func written(outputs []output) string {
	shape, values := new(script.Shape), []script.Value(nil)
	for _, o := range outputs {
		if o.Writes() != o.writes && o.Get().Kind() != script.KindNone {
			shape.Fields, values = append(shape.Fields, o.Key), append(values, o.Get())
		}
	}
	return string(script.Record(shape, values...).AppendJSON(nil))
}
