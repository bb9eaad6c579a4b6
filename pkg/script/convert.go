package script

import (
	"fmt"
	"math"
	"strconv"
	"strings"
)

// ParseNumber reads a decimal number: an integer if it is written as one, else a float.
func ParseNumber(text string) (Value, bool) {
	if !mayBeNumber(text) {
		return Value{}, false
	}
	if !strings.ContainsAny(text, ".eEnN") {
		if i, err := strconv.ParseInt(text, 10, 64); err == nil {
			return Int(i), true
		}
	}
	if f, err := strconv.ParseFloat(text, 64); err == nil {
		return Float(f), true
	}
	return Value{}, false
}

// mayBeNumber refuses words before strconv does, which would allocate an error, and the spellings
// that only Go takes.
func mayBeNumber(text string) bool {
	digits := strings.TrimLeft(text, "+-")
	for _, c := range []byte(digits) {
		if !isDigit(c) && !strings.ContainsRune(".eE+-", rune(c)) {
			return strings.EqualFold(digits, "inf") || strings.EqualFold(digits, "nan")
		}
	}
	return digits != "" && (isDigit(digits[0]) || digits[0] == '.')
}

// toNumber returns a number as it is, and reads a string as a number or a truth value.
func (v Value) toNumber() (Value, bool) {
	if v.kind != KindString {
		return v, v.IsNumber()
	}
	switch text := strings.TrimSpace(v.ref.text); text {
	case "true", "True", "TRUE":
		return Int(1), true
	case "false", "False", "FALSE":
		return Int(0), true
	default:
		return ParseNumber(text)
	}
}

// ToFloat converts a number, or a string that spells one, to a float.
func (v Value) ToFloat() (Value, error) {
	if n, ok := v.toNumber(); ok {
		return Float(n.Float()), nil
	}
	return Value{}, fmt.Errorf("%s is not a number", v.describe())
}

// ToInt converts a whole number, or a string that spells one, to an integer.
func (v Value) ToInt() (Value, error) {
	if n, ok := v.toNumber(); ok && (n.kind == KindInt || isWhole(n.Float())) {
		return Int(n.Int()), nil
	}
	return Value{}, fmt.Errorf("%s is not a whole number", v.describe())
}

// ToBool converts a truth value, or a string that spells one, to the integer 1 or 0.
func (v Value) ToBool() (Value, error) {
	if n, ok := v.toNumber(); ok && n.isTruth() {
		return Bool(n.Float() != 0), nil
	}
	return Value{}, fmt.Errorf("%s is not true or false", v.describe())
}

// ToString converts a number to a string: a literal as it was written, and any other as the ..
// operator does, where a float gets six decimals.
func (v Value) ToString() (Value, error) {
	v = v.asText()
	switch {
	case v.kind == KindString:
		return v, nil
	case v.IsNumber():
		return String(string(v.appendFixed(nil))), nil
	}
	return Value{}, fmt.Errorf("%s is not a string", v.describe())
}

// isTruth reports whether v may stand as a condition: the integer 0 or 1, or a float that is not
// negative.
func (v Value) isTruth() bool {
	return v.kind == KindFloat && math.Float64frombits(v.bits) >= 0 || v.kind == KindInt && v.bits <= 1
}

// isWhole reports whether f converts to an int64 and back unchanged.
func isWhole(f float64) bool { return f < 0x1p63 && float64(int64(f)) == f }

func isDigit(c byte) bool { return '0' <= c && c <= '9' }
