package ros

import (
	"fmt"
	"math"
	"reflect"
	"strconv"
	"time"

	"github.com/btexec/btexec/pkg/script"
	"github.com/btexec/btexec/pkg/source"
)

// A parameter's value is nil (not set), bool, int64, float64, string, []byte, []bool, []int64,
// []float64 or []string, in the order of rcl_interfaces/msg/ParameterType.
var paramTypeNames = [...]string{
	"nothing", "true or false", "a whole number", "a number", "text",
	"bytes", "a list of truth values", "a list of whole numbers", "a list of numbers", "a list of texts",
}

// paramValue is rcl_interfaces/msg/ParameterValue.
type paramValue struct {
	Type              uint8
	BoolValue         bool
	IntegerValue      int64
	DoubleValue       float64
	StringValue       string
	ByteArrayValue    []byte
	BoolArrayValue    []bool
	IntegerArrayValue []int64
	DoubleArrayValue  []float64
	StringArrayValue  []string
}

func toMessage(value any) paramValue {
	switch v := value.(type) {
	case bool:
		return paramValue{Type: 1, BoolValue: v}
	case int64:
		return paramValue{Type: 2, IntegerValue: v}
	case float64:
		return paramValue{Type: 3, DoubleValue: v}
	case time.Duration:
		return toMessage(v.Seconds())
	case string:
		return paramValue{Type: 4, StringValue: v}
	case []byte:
		return paramValue{Type: 5, ByteArrayValue: v}
	case []bool:
		return paramValue{Type: 6, BoolArrayValue: v}
	case []int64:
		return paramValue{Type: 7, IntegerArrayValue: v}
	case []float64:
		return paramValue{Type: 8, DoubleArrayValue: v}
	case []string:
		return paramValue{Type: 9, StringArrayValue: v}
	}
	return paramValue{}
}

func (m paramValue) value() any {
	values := [...]any{
		nil, m.BoolValue, m.IntegerValue, m.DoubleValue, m.StringValue,
		m.ByteArrayValue, m.BoolArrayValue, m.IntegerArrayValue, m.DoubleArrayValue, m.StringArrayValue,
	}
	if int(m.Type) >= len(values) {
		return nil
	}
	return values[m.Type]
}

// coerce converts a value to the type of like, where that loses nothing.
func coerce(value, like any) (any, error) {
	if _, ok := like.(time.Duration); ok {
		switch v := value.(type) {
		case time.Duration:
			return v, nil
		case string:
			return source.ParseDuration(v)
		case int64:
			return source.ParseDuration(strconv.FormatInt(v, 10))
		case float64:
			return source.ParseDuration(strconv.FormatFloat(v, 'f', -1, 64))
		}
		return nil, fmt.Errorf("it takes seconds, not %s", formatParam(value))
	}
	want := reflect.TypeOf(like)
	if reflect.TypeOf(value) == want {
		return value, nil
	}
	if items, ok := paramItems(value); want.Kind() == reflect.Slice && (ok || value != nil) {
		if !ok {
			items = []any{value}
		}
		if list, ok := listOf(want, items); ok {
			return list, nil
		}
	}
	if number, ok := convertNumber(value, want); ok {
		return number, nil
	}
	return nil, fmt.Errorf("it takes %s, not %s", paramTypeNames[toMessage(like).Type], formatParam(value))
}

func convertNumber(value any, want reflect.Type) (any, bool) {
	switch v := value.(type) {
	case int64:
		return float64(v), want.Kind() == reflect.Float64
	case float64:
		return int64(v), want.Kind() == reflect.Int64 && v == math.Trunc(v) && math.Abs(v) < 1<<63
	}
	return nil, false
}

// paramItems returns the items of a list of any type.
func paramItems(value any) ([]any, bool) {
	list := reflect.ValueOf(value)
	if list.Kind() != reflect.Slice {
		return nil, false
	}
	items := make([]any, list.Len())
	for i := range items {
		items[i] = list.Index(i).Interface()
	}
	return items, true
}

func listOf(listType reflect.Type, items []any) (any, bool) {
	list := reflect.MakeSlice(listType, len(items), len(items))
	for i, item := range items {
		if reflect.TypeOf(item) != listType.Elem() {
			var ok bool
			if item, ok = convertNumber(item, listType.Elem()); !ok {
				return nil, false
			}
		}
		list.Index(i).Set(reflect.ValueOf(item))
	}
	return list.Interface(), true
}

// paramList makes a list of items of one type. Whole numbers among others become floats.
func paramList(items []any) (any, bool) {
	var first any = ""
	for i, item := range items {
		if _, isFloat := item.(float64); i == 0 || isFloat {
			first = item
		}
	}
	if t := toMessage(first).Type; t == 0 || t > 4 {
		return nil, false
	}
	return listOf(reflect.SliceOf(reflect.TypeOf(first)), items)
}

func finite(value any) bool {
	items, ok := paramItems(value)
	if !ok {
		items = []any{value}
	}
	for _, item := range items {
		if f, ok := item.(float64); ok && (math.IsNaN(f) || math.IsInf(f, 0)) {
			return false
		}
	}
	return true
}

func formatParam(value any) string {
	switch value.(type) {
	case nil:
		return "nothing"
	case string, []string:
		return fmt.Sprintf("%q", value)
	}
	return fmt.Sprint(value)
}

// ValueOfParam converts a parameter's value for use in scripts.
func ValueOfParam(value any) script.Value {
	switch v := value.(type) {
	case bool:
		return script.Bool(v)
	case byte:
		return script.Int(int64(v))
	case int64:
		return script.Int(v)
	case float64:
		return script.Float(v)
	case time.Duration:
		return script.Float(v.Seconds())
	case string:
		return script.String(v)
	}
	items, ok := paramItems(value)
	if !ok {
		return script.Value{}
	}
	values := make([]script.Value, len(items))
	for i, item := range items {
		values[i] = ValueOfParam(item)
	}
	return script.List(values...)
}

// ParamOfValue is the reverse of ValueOfParam. What no parameter can hold, such as a message,
// becomes its text.
func ParamOfValue(v script.Value) any {
	switch v.Kind() {
	case script.KindNone:
		return nil
	case script.KindInt:
		return v.Int()
	case script.KindFloat:
		return v.Float()
	case script.KindString:
		return v.Text()
	case script.KindList:
		items := make([]any, len(v.Items()))
		for i, item := range v.Items() {
			items[i] = ParamOfValue(item)
		}
		if list, ok := paramList(items); ok {
			return list
		}
	}
	return v.String()
}
