package journal

import (
	"bytes"
	"fmt"
	"slices"
	"unicode/utf8"

	"github.com/btexec/btexec/pkg/script"
)

// Limits on a written value, so that an image on the blackboard does not fill the record.
const (
	maxText  = 1000 // bytes of one string
	maxItems = 16   // items of one list
	maxParts = 200  // items and fields at any depth

	maxSentence = 4000 // bytes of an event, a cause or what a run waits for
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
		return script.String(shortenText(text, maxText)), true
	}
	items := v.Items()
	count := len(items)
	if v.Kind() == script.KindList || count > *budget {
		count = min(count, maxItems)
	}
	if count > *budget {
		return script.String("…"), true
	}
	*budget -= count

	kept := items[:count:count]
	for i, item := range kept {
		item, itemChanged := shorten(item, budget)
		if !itemChanged {
			continue
		}
		if !changed {
			kept, changed = slices.Clone(kept), true
		}
		kept[i] = item
	}
	if count < len(items) {
		kept, changed = append(kept, script.String(fmt.Sprintf("… %d more", len(items)-count))), true
	}
	if v.Kind() == script.KindRecord {
		if shape := shortenShape(v.Shape(), count); changed || shape != v.Shape() {
			return script.Record(shape, kept...), true
		}
	}
	if changed {
		return script.List(kept...), true
	}
	return v, false
}

// shortenShape returns the shape of a record's first count fields, and of a note on any others.
func shortenShape(shape *script.Shape, count int) *script.Shape {
	long := func(name string) bool { return len(name) > maxText }
	if count == len(shape.Fields) && !slices.ContainsFunc(shape.Fields, long) {
		return shape
	}
	short := new(script.Shape)
	for _, name := range shape.Fields[:count] {
		short.Fields = append(short.Fields, shortenText(name, maxText))
	}
	if count < len(shape.Fields) {
		short.Fields = append(short.Fields, "…")
	}
	return short
}

// shortenText keeps the whole characters within limit bytes, and says how much is left out.
func shortenText(text string, limit int) string {
	if len(text) <= limit {
		return text
	}
	kept := limit
	for kept > limit-utf8.UTFMax && !utf8.RuneStart(text[kept]) {
		kept--
	}
	return fmt.Sprintf("%s… %d more bytes", text[:kept], len(text)-kept)
}

// shortenTexts bounds the sentences of a frame, which may quote a value of any size.
func (f *Frame) shortenTexts() {
	for _, text := range []*string{&f.Run.Cause, &f.Run.Halt, &f.Run.Waiting, &f.Run.Pause} {
		*text = shortenText(*text, maxSentence)
	}
	for i := range f.Events {
		f.Events[i].Text = shortenText(f.Events[i].Text, maxSentence)
	}
}
