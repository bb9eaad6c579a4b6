package rosmsg

import (
	"fmt"
	"math"
	"slices"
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

// field reads f. Whatever equals the part at the same place in like is shared with it.
func (r *Reader) field(f *Field, like script.Value) script.Value {
	if f.Array == Single {
		return r.item(f, like)
	}
	n := r.length(f)
	list, start := partsLike(like, n), *r
	var item script.Value
	for i := range n {
		if list.same {
			item = list.parts[i] // and otherwise the item before is the best guess
		} else if f.holdsNumbers() {
			*r = start
			r.numbers(f, list.parts)
			break
		}
		item = r.item(f, item)
		if r.err != nil {
			r.err = inItem(i, r.err)
			break
		}
		list.set(i, item)
	}
	if list.same {
		return like
	}
	return script.List(list.parts...)
}

// sharedParts are the items or fields of a value that is being read. They are those of an earlier
// value until one turns out to differ.
type sharedParts struct {
	parts []script.Value
	same  bool
}

func partsLike(like script.Value, count int) sharedParts {
	if like.Kind() >= script.KindList && len(like.Items()) == count {
		return sharedParts{parts: like.Items(), same: true}
	}
	return sharedParts{parts: make([]script.Value, count)}
}

func (s *sharedParts) set(i int, part script.Value) {
	if s.parts[i] == part {
		return
	}
	if s.same {
		s.parts, s.same = slices.Clone(s.parts), false
	}
	s.parts[i] = part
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
		return r.message(f.Type, like)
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

func (r *Reader) message(t *Type, like script.Value) script.Value {
	if len(t.Fields) == 0 {
		r.Uint(1)
	}
	fields := partsLike(like, len(t.Fields))
	for i := range t.Fields {
		fields.set(i, r.field(&t.Fields[i], fields.parts[i]))
		if r.err != nil {
			r.err = inField(&t.Fields[i], r.err)
			break
		}
	}
	if fields.same {
		return like
	}
	return script.Record(t.Shape, fields.parts...)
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
