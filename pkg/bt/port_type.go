package bt

import (
	"fmt"

	"github.com/btexec/btexec/internal/lang/constants"
	"github.com/btexec/btexec/pkg/script"
)

// PortType says what a port's literal or entry is converted to when it is read.
type PortType uint8

// The types of port.
const (
	TypeAny     PortType = iota // a literal is a string; an entry's value is taken as it is
	TypeBool                    // the integer 1 or 0
	TypeInt                     // an integer
	TypeFloat                   // a float
	TypeString                  // a string
	TypeStatus                  // a string that names a Status
	TypeScript                  // a string that is a script
	TypeKey                     // a link to an entry, with or without braces
	TypeMessage                 // text in which Log and Fail fill in each {key}; never a link
)

func (t PortType) String() string {
	return [...]string{"any", "bool", "int", "float", "string", "status", "script", "key", "message"}[t]
}

// Convert returns v as a value of the type.
func (t PortType) Convert(v script.Value) (script.Value, error) {
	switch t {
	case TypeBool:
		return v.ToBool()
	case TypeInt:
		return v.ToInt()
	case TypeFloat:
		return v.ToFloat()
	case TypeString, TypeScript, TypeMessage:
		return v.ToString()
	case TypeStatus:
		_, err := ParseStatus(v.String())
		return v, err
	}
	return v, nil
}

// Parse reads a literal of the type.
func (t PortType) Parse(text string) (script.Value, error) {
	return t.Convert(script.LiteralText(text))
}

func (t PortType) untyped() bool { return t == TypeAny || t == TypeKey }

func (t PortType) numeric() bool { return t == TypeInt || t == TypeFloat }

// convert is Convert, except that a number may be given by the name of a constant.
func (t PortType) convert(v script.Value, known *constants.Set) (script.Value, error) {
	if !t.numeric() || v.Kind() != script.KindString {
		return t.Convert(v)
	}
	constant, err := known.Lookup(v.Text())
	switch {
	case err != nil:
		return script.Value{}, err
	case constant.Kind() != script.KindNone:
		return t.Convert(constant)
	}
	number, err := t.Convert(v)
	if err != nil {
		err = fmt.Errorf("%w%s", err, known.Suggest(v.Text()))
	}
	return number, err
}
