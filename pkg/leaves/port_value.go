package leaves

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/btexec/btexec/internal/runtime/causes"
	"github.com/btexec/btexec/pkg/bt"
	"github.com/btexec/btexec/pkg/rosmsg"
	"github.com/btexec/btexec/pkg/script"
	"github.com/btexec/btexec/pkg/source"
)

// convert returns a value as expressions see it through this port.
func (p *portDecl) convert(v script.Value) (script.Value, error) {
	_, isLiteral := v.Spelling()
	isText := isLiteral || v.Kind() == script.KindString
	switch {
	case v.Kind() == script.KindNone:
		return v, nil
	case v.IsNaN() && !isLiteral && p.Type != bt.TypeFloat && p.Type != bt.TypeAny:
		return v, nanError{fmt.Errorf("its value is %w", script.ErrNaN)}
	case p.item != nil:
		return p.convertList(v, isText)
	case p.message != nil && isText:
		return p.message.AsField().Convert(script.LiteralText(v.String()))
	case p.message != nil && v.Shape() == p.message.Shape:
		return v, nil
	case p.message != nil:
		return p.message.AsField().Convert(v)
	case p.TypeName == durationType && isText:
		d, err := source.ParseDuration(v.String())
		return script.Float(d.Seconds()), err
	case p.TypeName == durationType && v.Get("nanosec").IsNumber():
		return script.Float(rosmsg.Seconds(v)), nil
	case p.TypeName == durationType:
		return v.ToFloat()
	case p.Type == bt.TypeString && isLiteral:
		return script.String(v.String()), nil // its type is stated, so it no longer counts as a number
	}
	return p.Type.Convert(v)
}

func (p *portDecl) convertList(list script.Value, isText bool) (_ script.Value, err error) {
	switch {
	case isText && p.item.message != nil:
		array := rosmsg.Field{Kind: rosmsg.Message, Type: p.item.message, Array: rosmsg.Unbounded}
		return array.Convert(script.LiteralText(list.String()))
	case isText:
		if list, err = script.ParseList(list.String()); err != nil {
			return list, err
		}
	case list.Kind() != script.KindList:
		return list, fmt.Errorf("%s is not a list", causes.Brief(list, false))
	}
	var converted []script.Value // made only if some item changes
	for i, item := range list.Items() {
		value := item
		if constant, _ := p.constants.Lookup(item.Text()); p.item.Type == bt.TypeInt && constant.IsNumber() {
			value = constant
		}
		if value, err = p.item.convert(value); err != nil {
			return list, fmt.Errorf("item %d: %w", i, err)
		}
		if value != item && converted == nil {
			converted = slices.Clone(list.Items())
		}
		if converted != nil {
			converted[i] = value
		}
	}
	if converted == nil {
		return list, nil
	}
	return script.List(converted...), nil
}

// check returns why the port, or a field that it fills, cannot take a value.
func (p *portDecl) check(v script.Value) error {
	mayBeSample := v.Kind() == script.KindList // which says nothing of the list's length
	v, err := p.convert(v)
	for _, f := range p.fields {
		if err != nil || v.Kind() == script.KindString && strings.TrimSpace(v.Text()) == "" {
			break
		}
		field := *f
		if mayBeSample && field.Array != rosmsg.Single {
			field.Array = rosmsg.Unbounded
		}
		_, err = field.Convert(v)
	}
	return err
}

// An input is a port of one use, and the converted copy of its value that expressions read.
type input struct {
	*portDecl
	port       *bt.Port // nil while a declaration is checked
	read       bool     // some expression reads it
	raw        script.Value
	unreadable error // why a path in the port leads nowhere
	value      script.Var
	err        error
}

// refresh takes the port's current value, and reports whether it differs from the last.
func (in *input) refresh() bool {
	raw, unreadable := in.port.Read()
	sameError := unreadable == in.unreadable //nolint:errorlint // Read repeats the very same one
	if raw == in.raw && sameError {
		return false
	}
	same := raw.Equal(in.raw) && sameError
	in.raw, in.unreadable = raw, unreadable
	if same {
		return false
	}
	value, err := in.convert(raw)
	if err != nil && raw.Kind() == script.KindString {
		if constant, notOne := in.port.Get(); notOne == nil && constant.IsNumber() {
			value, err = constant, nil
		}
	}
	err = cmp.Or(unreadable, err)
	if in.err = nil; err != nil {
		value, in.err = script.Value{}, fmt.Errorf("port %s: %w", in.Name, err)
	}
	in.value.Set(value)
	return true
}

func (in *input) unset() bool { return in.raw.Kind() == script.KindNone }
