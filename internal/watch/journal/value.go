package journal

import (
	"bytes"
	"fmt"

	"github.com/btexec/btexec/pkg/script"
)

// Limits on a written value, so that an image on the blackboard does not fill the record.
const (
	maxText  = 1000 // bytes of one string
	maxItems = 16   // items of one list
	maxParts = 200  // items and fields at any depth
)

// A Value is a script.Value on its way into the record, or JSON, which is written as it is.
type Value struct {
	Live script.Value
	JSON []byte
}

// IsZero reports whether there is no value.
func (v Value) IsZero() bool { return v.Live.Kind() == script.KindNone && v.JSON == nil }

// MarshalJSON implements json.Marshaler.
func (v Value) MarshalJSON() ([]byte, error) {
	if v.JSON != nil {
		return v.JSON, nil
	}
	return v.Shortened().AppendJSON(nil), nil
}

// UnmarshalJSON implements json.Unmarshaler.
func (v *Value) UnmarshalJSON(text []byte) error {
	*v = Value{JSON: bytes.Clone(text)}
	return nil
}

// Shortened returns the live value with a note in place of whatever exceeds the limits.
func (v Value) Shortened() script.Value {
	budget := maxParts
	short, _ := shorten(v.Live, &budget)
	return short
}

// shorten takes what it keeps out of budget. It copies only what it changes.
func shorten(v script.Value, budget *int) (short script.Value, changed bool) {
	if text := v.Text(); len(text) > maxText {
		return script.String(fmt.Sprintf("%s… %d more bytes", text[:maxText], len(text)-maxText)), true
	}
	items := v.Items()
	count := len(items)
	if v.Kind() == script.KindList {
		count = min(count, maxItems)
	}
	if count > *budget {
		return script.String("…"), true
	}
	*budget -= count

	var kept []script.Value
	for i, item := range items[:count] {
		item, changed := shorten(item, budget)
		if changed && kept == nil {
			kept = append(kept, items[:count]...)
		}
		if changed {
			kept[i] = item
		}
	}
	if count < len(items) {
		if kept == nil {
			kept = items[:count:count]
		}
		kept = append(kept, script.String(fmt.Sprintf("… %d more", len(items)-count)))
	}
	switch {
	case kept == nil:
		return v, false
	case v.Kind() == script.KindRecord:
		return script.Record(v.Shape(), kept...), true
	}
	return script.List(kept...), true
}
