package rosmsg

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode/utf16"

	"github.com/btexec/btexec/pkg/script"
)

// Append appends the payload of message v to buf, without allocating if buf has room.
//
// A field that v lacks or that is none takes its default; a field that t lacks is an error.
// Numbers and the text of numbers convert to any numeric field that holds them, and to a Time or
// Duration as seconds. An error names the field.
func (t *Type) Append(buf []byte, v script.Value) ([]byte, error) {
	w := NewWriter(buf)
	if err := w.Value(&t.self, v); err != nil {
		return buf, err
	}
	return w.buf, nil
}

// Convert returns v as a receiver would decode it from f: checked, converted and with defaults
// filled in. Converting none gives f's default.
func (f *Field) Convert(v script.Value) (script.Value, error) {
	w := NewWriter(nil)
	if err := w.Value(f, v); err != nil {
		return script.Value{}, err
	}
	r := NewReader(w.buf)
	return r.Value(f)
}

// Value writes v as field f, by the rules of Type.Append.
func (w *Writer) Value(f *Field, v script.Value) error {
	if v.Kind() == script.KindNone {
		v = f.Default
	} else if f.Array != Single || f.Kind == Message {
		var err error
		if v, err = f.fromText(v); err != nil {
			return err
		}
	}
	if f.Array == Single {
		return w.item(f, v)
	}
	items, n := v.Items(), len(v.Items())
	if v.Kind() == script.KindNone && f.Array == Fixed {
		n = f.Len
	} else if v.Kind() != script.KindNone && v.Kind() != script.KindList {
		return mismatch(v, f.TypeName())
	}
	if err := w.length(f, n); err != nil {
		return err
	}
	for i := w.plainFloats(f.Kind, items); i < n; i++ {
		var item script.Value
		if i < len(items) {
			item = items[i]
		}
		if err := w.item(f, item); err != nil {
			return inItem(i, err)
		}
		if i+1 < len(items) {
			i += w.plainFloats(f.Kind, items[i+1:])
		}
	}
	return nil
}

func (w *Writer) length(f *Field, n int) error {
	if f.Array != Fixed {
		w.Uint(4, uint64(n))
	}
	return f.checkLength(n)
}

func (w *Writer) item(f *Field, v script.Value) error {
	switch f.Kind {
	case Message:
		return w.message(f.Type, v)
	case String, WString:
		if v.Kind() > script.KindString {
			return mismatch(v, f.Kind.String())
		}
		if v.IsNumber() {
			return w.text(f, v.String())
		}
		return w.text(f, v.Text())
	default:
		bits, err := numberBits(f.Kind, v)
		w.Uint(kinds[f.Kind].size, bits)
		return err
	}
}

func (w *Writer) text(f *Field, s string) error {
	if strings.IndexByte(s, 0) >= 0 {
		return errors.New("a string cannot hold a zero byte")
	}
	n := len(s)
	if f.Kind == WString {
		units := utf16.Encode([]rune(s))
		n = len(units)
		w.wideText(units)
	} else {
		w.Text(s)
	}
	if f.MaxText > 0 && n > f.MaxText {
		return fmt.Errorf("a text of length %d does not fit %s", n, f.Item().TypeName())
	}
	return nil
}

func (w *Writer) message(t *Type, v script.Value) error {
	var names []string
	switch kind := v.Kind(); {
	case kind == script.KindRecord:
		names = v.Shape().Fields
	case kind == script.KindNone:
	case t.seconds && kind != script.KindList:
		return w.seconds(t, v)
	default:
		return mismatch(v, t.Name)
	}
	if len(t.Fields) == 0 {
		w.Uint(1, 0)
	}
	used, sameShape := 0, v.Shape() == t.Shape
	for i := range t.Fields {
		f, at := &t.Fields[i], i
		if !sameShape {
			at = slices.Index(names, f.Name)
		}
		var value script.Value
		if at >= 0 {
			value = v.Items()[at]
			used++
		}
		if err := w.Value(f, value); err != nil {
			return inField(f, err)
		}
	}
	if used < len(names) {
		for _, name := range names {
			if _, err := t.index(name); err != nil {
				return err
			}
		}
	}
	return nil
}

func (w *Writer) seconds(t *Type, v script.Value) error {
	n := number(v)
	if !n.IsNumber() || !(math.Abs(n.Float()) <= math.MaxInt32) {
		return mismatch(v, t.Name)
	}
	whole, fraction := math.Modf(n.Float())
	return w.duration(time.Duration(whole)*time.Second + time.Duration(math.Round(fraction*1e9)))
}

// duration writes a Time or Duration, whose nanoseconds are never negative.
func (w *Writer) duration(d time.Duration) error {
	sec, nanos := d/time.Second, d%time.Second
	if nanos < 0 {
		sec, nanos = sec-1, nanos+time.Second
	}
	bits, err := numberBits(Int32, script.Int(int64(sec)))
	w.Uint(4, bits)
	w.Uint(4, uint64(nanos))
	return err
}

// number returns the number that a string spells, or else v.
func number(v script.Value) script.Value {
	if v.Kind() != script.KindString {
		return v
	}
	text := strings.TrimSpace(v.Text())
	if i, err := strconv.ParseInt(text, 10, 64); err == nil {
		return script.Int(i)
	}
	if f, err := strconv.ParseFloat(text, 64); err == nil {
		return script.Float(f)
	}
	return v
}

// quietNaN is the NaN that C++ and Python write. Go's has one more bit set.
const quietNaN = 0x7ff8 << 48

// numberBits returns the wire form of v as a number or bool of kind k. None is zero.
func numberBits(k Kind, v script.Value) (uint64, error) {
	if k == Float64 && v.Kind() == script.KindFloat && !v.IsNaN() {
		return math.Float64bits(v.Float()), nil // by far the most common
	}
	if text, isLiteral := v.Spelling(); isLiteral || v.Kind() == script.KindString {
		text = cmp.Or(text, v.Text())
		switch {
		case k == Bool && strings.EqualFold(text, "true"):
			return 1, nil
		case k == Bool && strings.EqualFold(text, "false"):
			return 0, nil
		case k == Uint64:
			if u, err := strconv.ParseUint(text, 10, 64); err == nil {
				return u, nil
			}
		}
	}
	n := number(v)
	switch f := n.Float(); {
	case n.Kind() > script.KindFloat:
	case n.IsComputedNaN():
		return 0, fmt.Errorf("a script computed %w for it", script.ErrNaN)
	case k == Float64 && math.IsNaN(f):
		return quietNaN, nil
	case k == Float64:
		return math.Float64bits(f), nil
	case k == Float32:
		if math.IsInf(f, 0) || !math.IsInf(float64(float32(f)), 0) {
			return uint64(math.Float32bits(float32(f))), nil
		}
	case n.Kind() == script.KindFloat && (f != math.Trunc(f) || math.Abs(f) >= 1<<63):
	case kinds[k].lo <= n.Int() && n.Int() <= kinds[k].hi:
		return uint64(n.Int()), nil
	}
	return 0, mismatch(v, k.String())
}

func mismatch(v script.Value, typeName string) error {
	return fmt.Errorf("%s does not fit %s", describe(v), typeName)
}

func describe(v script.Value) string {
	switch v.Kind() {
	case script.KindInt:
		return strconv.FormatInt(v.Int(), 10)
	case script.KindFloat:
		return strconv.FormatFloat(v.Float(), 'g', -1, 64)
	case script.KindString:
		return fmt.Sprintf("%.40q", v.Text())
	case script.KindList:
		return "a list"
	default:
		return "a message"
	}
}
