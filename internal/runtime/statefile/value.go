package statefile

import (
	"bytes"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"unicode/utf8"

	"github.com/btexec/btexec/pkg/rosmsg"
	"github.com/btexec/btexec/pkg/script"
)

// A Value is a script.Value that JSON holds without loss. None is null, an integer a number, text a
// string and a list an array. All else is an object whose keys say what it is.
type Value struct{ script.Value }

// tagged is the object form. One of Float, Bytes, Literal and Fields is set.
type tagged struct {
	Float   *string `json:"float,omitempty"` // as text, so that NaN and infinity fit
	Bytes   []byte  `json:"bytes,omitempty"` // text that is not UTF-8
	Literal *string `json:"literal,omitempty"`
	IsText  bool    `json:"text,omitempty"` // of a literal that spells a number

	Type   string    `json:"type,omitempty"`
	Fields *[]string `json:"fields,omitempty"`
	Values []any     `json:"values,omitempty"`
}

// MarshalJSON implements json.Marshaler.
func (v Value) MarshalJSON() ([]byte, error) { return json.Marshal(plain(v.Value)) }

func plain(v script.Value) any {
	if spelling, ok := v.Spelling(); ok && utf8.ValidString(spelling) {
		return tagged{Literal: &spelling, IsText: v.Kind() == script.KindString}
	}
	items := make([]any, len(v.Items()))
	for i, item := range v.Items() {
		items[i] = plain(item)
	}
	switch v.Kind() {
	case script.KindInt:
		return v.Int()
	case script.KindFloat:
		return tagged{Float: new(strconv.FormatFloat(v.Float(), 'g', -1, 64))}
	case script.KindString:
		if !utf8.ValidString(v.Text()) {
			return tagged{Bytes: []byte(v.Text())}
		}
		return v.Text()
	case script.KindList:
		return items
	case script.KindRecord:
		return tagged{Type: v.Shape().Type, Fields: new(append([]string{}, v.Shape().Fields...)), Values: items}
	}
	return nil
}

// UnmarshalJSON implements json.Unmarshaler.
func (v *Value) UnmarshalJSON(data []byte) error {
	decoder := json.NewDecoder(bytes.NewReader(data))
	decoder.UseNumber()
	var decoded any
	if err := decoder.Decode(&decoded); err != nil {
		return err
	}
	var err error
	v.Value, err = restored(decoded)
	return err
}

func restored(decoded any) (script.Value, error) {
	switch d := decoded.(type) {
	case nil:
		return script.Value{}, nil
	case json.Number:
		i, err := d.Int64()
		return script.Int(i), err
	case string:
		return script.String(d), nil
	case []any:
		items, err := restoredAll(d)
		return script.List(items...), err
	case map[string]any:
		return restoredObject(d)
	}
	return script.Value{}, fmt.Errorf("%v is no value", decoded)
}

func restoredAll(decoded []any) (items []script.Value, err error) {
	items = make([]script.Value, len(decoded))
	for i := range decoded {
		if items[i], err = restored(decoded[i]); err != nil {
			return nil, err
		}
	}
	return items, nil
}

func restoredObject(object map[string]any) (script.Value, error) {
	if text, ok := object["float"].(string); ok {
		f, err := strconv.ParseFloat(text, 64)
		return script.Float(f), err
	}
	if text, ok := object["bytes"].(string); ok {
		raw, err := base64.StdEncoding.DecodeString(text)
		return script.String(string(raw)), err
	}
	if text, ok := object["literal"].(string); ok {
		if object["text"] == true {
			return script.LiteralText(text), nil
		}
		return script.Literal(text), nil
	}
	fields, isRecord := object["fields"].([]any)
	values, _ := object["values"].([]any)
	if !isRecord || len(fields) != len(values) {
		return script.Value{}, errors.New("an object is no value")
	}
	shape := new(script.Shape)
	shape.Type, _ = object["type"].(string)
	for _, field := range fields {
		shape.Fields = append(shape.Fields, fmt.Sprint(field))
	}
	// A message gets back the constants of its type, which scripts read like fields.
	if shape.Type != "" {
		if t, err := rosmsg.Default().Message(shape.Type); err == nil && slices.Equal(t.Shape.Fields, shape.Fields) {
			shape = t.Shape
		}
	}
	items, err := restoredAll(values)
	return script.Record(shape, items...), err
}
