package rosmsg

import (
	"fmt"
	"reflect"
	"strings"
	"time"

	"github.com/btexec/btexec/pkg/script"
)

var (
	valueType    = reflect.TypeFor[script.Value]()
	timeType     = reflect.TypeFor[time.Time]()
	durationType = reflect.TypeFor[time.Duration]()
)

// Marshal appends the payload of a Go struct, or of a pointer to one, to buf.
//
// Fields match by name, ignoring case and underscores: FrameID is frame_id. A Go field that t
// lacks is skipped and a field that the struct lacks takes its default, so one struct serves
// several versions of a type. Besides structs, slices, arrays, numbers, bools and strings, a Go
// field may be a script.Value for anything, and a time.Time or time.Duration for a Time or
// Duration. An array or slice also stands for a message of one field, so [16]byte is a UUID.
func (t *Type) Marshal(buf []byte, message any) ([]byte, error) {
	v := reflect.Indirect(reflect.ValueOf(message))
	if !v.IsValid() {
		return t.Append(buf, script.Value{})
	}
	w := NewWriter(buf)
	if err := w.goField(&t.self, v); err != nil {
		return buf, err
	}
	return w.buf, nil
}

// Unmarshal decodes a payload into the struct that message points to, matching fields as Marshal
// does. It reuses the capacity of slices, and leaves alone the Go fields that t lacks.
func (t *Type) Unmarshal(payload []byte, message any) error {
	v := reflect.ValueOf(message)
	if v.Kind() != reflect.Pointer || v.IsNil() {
		return fmt.Errorf("cannot decode %s into %T: it takes a pointer", t.Name, message)
	}
	r := NewReader(payload)
	r.goField(&t.self, v.Elem())
	return r.err
}

// Matches reports whether Marshal and Unmarshal take a Go field for f.
func (f *Field) Matches(goField reflect.StructField) bool {
	return goField.IsExported() && strings.EqualFold(goField.Name, strings.ReplaceAll(f.Name, "_", ""))
}

// structFields returns, for each field of t, the index of the Go field that matches it, or -1.
func (t *Type) structFields(goType reflect.Type) []int {
	if cached, ok := t.structs.Load(goType); ok {
		return cached.([]int)
	}
	indexes := make([]int, len(t.Fields))
	for i, f := range t.Fields {
		indexes[i] = -1
		for j := range goType.NumField() {
			if f.Matches(goType.Field(j)) {
				indexes[i] = j
			}
		}
	}
	t.structs.Store(goType, indexes)
	return indexes
}

func isList(v reflect.Value) bool { return v.Kind() == reflect.Slice || v.Kind() == reflect.Array }

// isBytes reports whether list v can be copied to or from array f in one piece.
func isBytes(f *Field, v reflect.Value) bool {
	return (f.Kind == Uint8 || f.Kind == Byte) && v.Type().Elem().Kind() == reflect.Uint8 &&
		(v.Kind() == reflect.Slice || v.CanAddr())
}

func goMismatch(v reflect.Value, f *Field) error {
	return fmt.Errorf("the Go type %s does not fit %s", v.Type(), f.TypeName())
}

// get returns v's contents, without the allocation that Interface makes.
func get[T any](v reflect.Value) T {
	x, _ := reflect.TypeAssert[T](v)
	return x
}

func (w *Writer) goField(f *Field, v reflect.Value) error {
	switch {
	case v.Type() == valueType:
		return w.Value(f, get[script.Value](v))
	case f.Array == Single:
		return w.goItem(f, v)
	case !isList(v):
		return goMismatch(v, f)
	case f.Array == Fixed && v.Len() == 0:
		return w.Value(f, script.Value{})
	}
	if err := w.length(f, v.Len()); err != nil {
		return err
	}
	if isBytes(f, v) {
		w.Bytes(v.Bytes())
		return nil
	}
	if isNumbers(f, v) {
		return w.goNumbers(f, v)
	}
	for i := range v.Len() {
		if err := w.goItem(f, v.Index(i)); err != nil {
			return inItem(i, err)
		}
	}
	return nil
}

func (w *Writer) goItem(f *Field, v reflect.Value) error {
	switch {
	case v.Type() == valueType:
		return w.item(f, get[script.Value](v))
	case f.Kind == Message:
		return w.goMessage(f, v)
	case v.Kind() == reflect.String && f.Kind >= String:
		return w.text(f, v.String())
	case v.Kind() == reflect.Bool:
		return w.item(f, script.Bool(v.Bool()))
	case v.CanInt():
		return w.item(f, script.Int(v.Int()))
	case v.CanUint():
		return w.item(f, unsigned(v.Uint()))
	case v.CanFloat():
		return w.item(f, script.Float(v.Float()))
	}
	return goMismatch(v, f)
}

func (w *Writer) goMessage(f *Field, v reflect.Value) error {
	t := f.Type
	switch {
	case t.seconds && v.Type() == durationType:
		return w.duration(time.Duration(v.Int()))
	case t.seconds && v.Type() == timeType:
		if at := get[time.Time](v); !at.IsZero() {
			return w.duration(at.Sub(time.Unix(0, 0)))
		}
		return w.duration(0)
	case isList(v) && len(t.Fields) == 1:
		return w.goField(&t.Fields[0], v)
	case v.Kind() != reflect.Struct:
		return goMismatch(v, f)
	case len(t.Fields) == 0:
		w.Uint(1, 0)
	}
	for i, j := range t.structFields(v.Type()) {
		var err error
		if j < 0 {
			err = w.Value(&t.Fields[i], script.Value{})
		} else {
			err = w.goField(&t.Fields[i], v.Field(j))
		}
		if err != nil {
			return inField(&t.Fields[i], err)
		}
	}
	return nil
}

func (r *Reader) goField(f *Field, v reflect.Value) {
	switch {
	case v.Type() == valueType:
		*get[*script.Value](v.Addr()) = r.field(f, get[script.Value](v))
		return
	case f.Array == Single:
		r.goItem(f, v)
		return
	}
	n := r.length(f)
	if v.Kind() == reflect.Slice {
		v.SetLen(0)
		v.Grow(n)
		v.SetLen(n)
	}
	if !isList(v) || v.Len() != n {
		r.fail(goMismatch(v, f))
		return
	}
	if isBytes(f, v) {
		copy(v.Bytes(), r.Bytes(n))
		return
	}
	if isNumbers(f, v) {
		r.goNumbers(f, v)
		return
	}
	for i := range n {
		if r.goItem(f, v.Index(i)); r.err != nil {
			r.err = inItem(i, r.err)
			return
		}
	}
}

func (r *Reader) goItem(f *Field, v reflect.Value) {
	switch {
	case v.Type() == valueType:
		*get[*script.Value](v.Addr()) = r.item(f, get[script.Value](v))
	case f.Kind == Message:
		r.goMessage(f, v)
	case f.Kind == String && v.Kind() == reflect.String:
		if text := r.Text(); v.String() != string(text) {
			v.SetString(string(text))
		}
	case f.Kind == WString && v.Kind() == reflect.String:
		v.SetString(r.wideText())
	case f.Kind == Uint64 && v.Kind() == reflect.Uint64:
		v.SetUint(r.Uint(8))
	default:
		if !setNumber(v, r.item(f, script.Value{})) {
			r.fail(goMismatch(v, f))
		}
	}
}

// setNumber stores n in v, and reports whether it fits.
func setNumber(v reflect.Value, n script.Value) bool {
	whole := n.Kind() == script.KindInt
	switch {
	case n.IsNumber() && v.CanFloat():
		v.SetFloat(n.Float())
	case whole && v.Kind() == reflect.Bool:
		v.SetBool(n.Int() != 0)
	case whole && v.CanInt() && !v.OverflowInt(n.Int()):
		v.SetInt(n.Int())
	case whole && v.CanUint() && n.Int() >= 0 && !v.OverflowUint(uint64(n.Int())):
		v.SetUint(uint64(n.Int()))
	default:
		return false
	}
	return true
}

func (r *Reader) goMessage(f *Field, v reflect.Value) {
	t := f.Type
	switch {
	case t.seconds && v.Type() == durationType:
		v.SetInt(r.Int(4)*1e9 + int64(r.Uint(4)))
	case t.seconds && v.Type() == timeType:
		*get[*time.Time](v.Addr()) = time.Unix(r.Int(4), int64(r.Uint(4)))
	case isList(v) && len(t.Fields) == 1:
		r.goField(&t.Fields[0], v)
	case v.Kind() != reflect.Struct:
		r.fail(goMismatch(v, f))
	case len(t.Fields) == 0:
		r.Uint(1)
	default:
		for i, j := range t.structFields(v.Type()) {
			if j < 0 {
				r.skip(&t.Fields[i])
			} else {
				r.goField(&t.Fields[i], v.Field(j))
			}
			if r.err != nil {
				r.err = inField(&t.Fields[i], r.err)
				return
			}
		}
	}
}
