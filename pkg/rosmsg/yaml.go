package rosmsg

import (
	"go.yaml.in/yaml/v3"

	"github.com/btexec/btexec/pkg/script"
	"github.com/btexec/btexec/pkg/source"
)

// FromYAML reads a message as `ros2 topic pub` takes it, from a node of source.ParseYAML. The
// record holds only the fields given, so it can serve as a pattern; Append fills in the rest.
// A number may also be the name of one of its message's constants, and a Time or Duration may be
// seconds. Errors are source.Errors.
func (t *Type) FromYAML(file string, node *yaml.Node) (script.Value, error) {
	return t.self.FromYAML(file, node)
}

// FromYAML reads the value of a field, as Type.FromYAML does that of a message.
func (f *Field) FromYAML(file string, node *yaml.Node) (script.Value, error) {
	y := yamlReader{file: file}
	v := y.value(f, nil, node)
	return v, y.errs.Err()
}

type yamlReader struct {
	file string
	errs source.Errors
}

func (y *yamlReader) fail(f *Field, node *yaml.Node, err error) {
	if err != nil && f.Name != "" {
		err = inField(f, err)
	}
	y.errs.Add(source.Pos{File: y.file, Line: node.Line}, err)
}

// value reads field f of a message of type owner, which may be nil.
func (y *yamlReader) value(f *Field, owner *Type, node *yaml.Node) script.Value {
	switch {
	case node == nil || node.IsZero() || node.ShortTag() == "!!null":
		return script.Value{}
	case node.Kind == yaml.DocumentNode:
		return y.value(f, owner, node.Content[0])
	case node.Kind == yaml.SequenceNode && f.Array != Single:
		y.fail(f, node, f.checkLength(len(node.Content)))
		item, items := f.Item(), make([]script.Value, len(node.Content))
		for i, child := range node.Content {
			items[i] = y.value(item, owner, child)
		}
		return script.List(items...)
	case node.Kind == yaml.MappingNode && f.Array == Single && f.Kind == Message:
		return y.record(f.Type, node)
	case node.Kind == yaml.SequenceNode:
		y.fail(f, node, mismatch(script.List(), f.TypeName()))
		return script.Value{}
	case node.Kind == yaml.MappingNode:
		y.fail(f, node, mismatch(script.Record(nil), f.TypeName()))
		return script.Value{}
	}
	v, err := f.Convert(scalar(f, owner, node))
	y.fail(f, node, err)
	return v
}

func (y *yamlReader) record(t *Type, node *yaml.Node) script.Value {
	shape := &script.Shape{Type: t.Name}
	var values []script.Value
	for i := 0; i+1 < len(node.Content); i += 2 {
		key := node.Content[i]
		if key.Value == "__type" { // which BehaviorTree.CPP puts into JSON
			continue
		}
		f, err := t.Field(key.Value)
		if err != nil {
			y.fail(&t.self, key, err)
			continue
		}
		shape.Fields = append(shape.Fields, f.Name)
		values = append(values, y.value(f, t, node.Content[i+1]))
	}
	return script.Record(shape, values...)
}

// scalar returns what a scalar node means for f, for Convert to check.
func scalar(f *Field, owner *Type, node *yaml.Node) script.Value {
	if owner != nil && f.Kind < String {
		if v, ok := owner.Constant(node.Value); ok {
			return v
		}
	}
	var b bool
	if f.Kind == Bool && node.Decode(&b) == nil {
		return script.Bool(b)
	}
	if f.Kind < String {
		switch number := source.Scalar(node).(type) {
		case int64:
			return script.Int(number)
		case float64:
			if node.ShortTag() == "!!float" { // else it is a uint64, and its text keeps every digit
				return script.Float(number)
			}
		}
	}
	return script.String(node.Value)
}
