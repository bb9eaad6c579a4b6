package rosmsg

import (
	"fmt"
	"math"
	"strconv"

	"github.com/btexec/btexec/pkg/script"
)

// Decode returns the message in a payload as a record.
func (t *Type) Decode(payload []byte) (script.Value, error) {
	r := NewReader(payload)
	return r.Value(&t.self)
}

// Value reads the value of a field.
func (r *Reader) Value(f *Field) (script.Value, error) {
	v := r.field(f, script.Value{})
	if r.err != nil {
		return script.Value{}, r.err
	}
	return v, nil
}

// field reads f. Strings that equal those at the same place in like are shared with it.
func (r *Reader) field(f *Field, like script.Value) script.Value {
	if f.Array == Single {
		return r.item(f, like)
	}
	items := make([]script.Value, r.length(f))
	if f.Kind == Float32 && !r.bigEndian {
		r.floats(items)
		return script.List(items...)
	}
	like = script.Value{}
	for i := range items {
		like = r.item(f, like)
		if r.err != nil {
			r.err = inItem(i, r.err)
			break
		}
		items[i] = like
	}
	return script.List(items...)
}

// length reads the number of items in array f.
func (r *Reader) length(f *Field) int {
	if f.Array == Fixed {
		return r.fit(uint64(f.Len), f.minItemSize())
	}
	n := r.Count(f.minItemSize())
	if err := f.checkLength(n); err != nil {
		r.fail(err)
		return 0
	}
	return n
}

func (f *Field) checkLength(n int) error {
	if f.Array == Fixed && n != f.Len || f.Array == Bounded && n > f.Len {
		return fmt.Errorf("%d items do not fit %s", n, f.TypeName())
	}
	return nil
}

func (r *Reader) item(f *Field, like script.Value) script.Value {
	switch size := kinds[f.Kind].size; f.Kind {
	case Message:
		return r.message(f.Type, like.Items())
	case Bool:
		return script.Bool(r.Uint(size) != 0)
	case Int8, Int16, Int32, Int64:
		return script.Int(r.Int(size))
	case Float32:
		return script.Float(widen(uint32(r.Uint(size))))
	case Float64:
		return script.Float(math.Float64frombits(r.Uint(size)))
	case String:
		text := r.Text()
		if like.Kind() == script.KindString && like.Text() == string(text) {
			return like
		}
		return script.String(string(text))
	case WString:
		return script.String(r.wideText())
	default:
		return unsigned(r.Uint(size))
	}
}

func unsigned(u uint64) script.Value {
	if u > math.MaxInt64 {
		return script.String(strconv.FormatUint(u, 10))
	}
	return script.Int(int64(u))
}

func (r *Reader) message(t *Type, like []script.Value) script.Value {
	if len(t.Fields) == 0 {
		r.Uint(1)
	}
	values := make([]script.Value, len(t.Fields))
	copy(values, like)
	for i := range t.Fields {
		values[i] = r.field(&t.Fields[i], values[i])
		if r.err != nil {
			r.err = inField(&t.Fields[i], r.err)
			break
		}
	}
	return script.Record(t.Shape, values...)
}

// skip passes over f.
func (r *Reader) skip(f *Field) {
	if f.Array == Single {
		r.skipItems(f, 1)
	} else {
		r.skipItems(f, r.length(f))
	}
}

// skipItems passes over n items of f, in constant time if their size is fixed.
func (r *Reader) skipItems(f *Field, n int) {
	if n > 0 && f.fixedItems() {
		r.seek(f.endOfItems(r.offset, n))
		return
	}
	for ; n > 0 && r.err == nil; n-- {
		switch f.Kind {
		case String:
			r.Text()
		case WString:
			r.Bytes(4 * r.Count(4))
		default:
			for i := range f.Type.Fields {
				r.skip(&f.Type.Fields[i])
			}
		}
	}
}

// Seconds returns a Time or Duration record, or a number, as seconds.
func Seconds(v script.Value) float64 {
	if v.IsNumber() {
		return v.Float()
	}
	return v.Get("sec").Float() + v.Get("nanosec").Float()/1e9
}
