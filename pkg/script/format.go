package script

import (
	"bytes"
	"encoding/json"
	"fmt"
	"math"
	"strconv"
)

func (k Kind) String() string {
	return [...]string{"none", "integer", "float", "string", "list", "record"}[k]
}

func (k Kind) withArticle() string {
	if k == KindInt {
		return "an integer"
	}
	return "a " + k.String()
}

// String returns v as a person would read it: a string's bare text, a literal as it was written,
// any other number in its shortest form, and a list or record as JSON.
func (v Value) String() string {
	switch v.asText().kind {
	case KindNone:
		return "none"
	case KindString:
		return v.ref.text
	case KindFloat:
		return string(appendFloat(nil, v.Float()))
	}
	return string(v.AppendJSON(nil))
}

// describe names v in an error, briefly.
func (v Value) describe() string {
	switch v.kind {
	case KindString:
		return fmt.Sprintf("%.60q", v.ref.text)
	case KindList, KindRecord:
		return v.kind.withArticle()
	}
	return v.String()
}

// MarshalJSON implements json.Marshaler with AppendJSON.
func (v Value) MarshalJSON() ([]byte, error) { return v.AppendJSON(nil), nil }

// AppendJSON appends v as JSON. None is null and a record is an object. A float always has a point
// or an exponent; one that JSON lacks is the string "NaN", "+Inf" or "-Inf".
func (v Value) AppendJSON(b []byte) []byte {
	switch v.kind {
	case KindInt:
		return strconv.AppendInt(b, v.Int(), 10)
	case KindFloat:
		return appendJSONFloat(b, v.Float())
	case KindString:
		return appendJSONString(b, v.ref.text)
	case KindList:
		return append(v.appendJSONItems(append(b, '[')), ']')
	case KindRecord:
		return append(v.appendJSONItems(append(b, '{')), '}')
	}
	return append(b, "null"...)
}

func (v Value) appendJSONItems(b []byte) []byte {
	for i, item := range v.ref.items {
		if i > 0 {
			b = append(b, ',')
		}
		if v.kind == KindRecord {
			b = append(appendJSONString(b, v.ref.shape.Fields[i]), ':')
		}
		b = item.AppendJSON(b)
	}
	return b
}

func appendJSONString(b []byte, s string) []byte {
	quoted, _ := json.Marshal(s) // a string always encodes
	return append(b, quoted...)
}

func appendJSONFloat(b []byte, f float64) []byte {
	if math.IsNaN(f) || math.IsInf(f, 0) {
		return append(appendFloat(append(b, '"'), f), '"')
	}
	start := len(b)
	if b = appendFloat(b, f); !bytes.ContainsAny(b[start:], ".e") {
		b = append(b, ".0"...)
	}
	return b
}

// appendNumber appends a number in its shortest form.
func (v Value) appendNumber(b []byte) []byte {
	if v.kind == KindInt {
		return strconv.AppendInt(b, v.Int(), 10)
	}
	return appendFloat(b, v.Float())
}

// appendFixed appends a number as BehaviorTree.CPP writes it.
func (v Value) appendFixed(b []byte) []byte {
	if v.kind == KindInt {
		return v.appendNumber(b)
	}
	return strconv.AppendFloat(b, v.Float(), 'f', 6, 64)
}

// appendFloat uses an exponent only for very small and very large numbers.
func appendFloat(b []byte, f float64) []byte {
	if size := math.Abs(f); size != 0 && size < 1e-6 || size >= 1e21 {
		return strconv.AppendFloat(b, f, 'e', -1, 64)
	}
	return strconv.AppendFloat(b, f, 'f', -1, 64)
}
