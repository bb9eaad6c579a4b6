package rosmsg

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/btexec/btexec/pkg/script"
)

// isFlat reports whether v gives messages as Nav2's XML does: every field in order, with semicolons
// between them, as in "0;map;1;2;0;0;0;0;1" for a PoseStamped.
func isFlat(f *Field, v script.Value) bool {
	return v.Kind() == script.KindString && f.Kind == Message && strings.Contains(v.Text(), ";")
}

func (w *Writer) flat(f *Field, text string) error {
	parts := flatReader{rest: strings.Split(text, ";")}
	v := parts.field(f)
	if parts.short || len(parts.rest) > 0 {
		return fmt.Errorf("%d values between semicolons do not make a %s", strings.Count(text, ";")+1, f.TypeName())
	}
	return w.Value(f, v)
}

type flatReader struct {
	rest  []string
	short bool
}

// field takes the values of f. A sequence takes all that are left, and a time is in nanoseconds.
func (r *flatReader) field(f *Field) script.Value {
	var values []script.Value
	switch {
	case f.Array != Single:
		for item, left := f.Item(), -1; len(r.rest) > 0 && len(r.rest) != left && (f.Array != Fixed || len(values) < f.Len); {
			left = len(r.rest) // an empty message takes none
			values = append(values, r.field(item))
		}
		return script.List(values...)
	case f.Kind == Message && !f.Type.seconds:
		for i := range f.Type.Fields {
			values = append(values, r.field(&f.Type.Fields[i]))
		}
		return script.Record(f.Type.Shape, values...)
	case len(r.rest) == 0:
		r.short = true
		return script.Value{}
	}
	text := strings.TrimSpace(r.rest[0])
	r.rest = r.rest[1:]
	if nanos, err := strconv.ParseInt(text, 10, 64); err == nil && f.Kind == Message {
		return script.Record(f.Type.Shape, script.Int(nanos/1e9), script.Int(nanos%1e9))
	}
	return script.String(text)
}
