package bt

import "github.com/btexec/btexec/pkg/script"

// PortType says what a port's literal or entry is converted to when it is read.
type PortType uint8

// The types of port.
const (
	TypeAny    PortType = iota // a literal is a string; an entry's value is taken as it is
	TypeBool                   // the integer 1 or 0
	TypeInt                    // an integer
	TypeFloat                  // a float
	TypeString                 // a string
	TypeStatus                 // a string that names a Status
	TypeScript                 // a string that is a script
	TypeKey                    // a link to an entry, with or without braces
)

func (t PortType) String() string {
	return [...]string{"any", "bool", "int", "float", "string", "status", "script", "key"}[t]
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
	case TypeString, TypeScript:
		return v.ToString()
	case TypeStatus:
		_, err := ParseStatus(v.String())
		return v, err
	}
	return v, nil
}

// Parse reads a literal of the type.
func (t PortType) Parse(text string) (script.Value, error) { return t.Convert(script.String(text)) }

func (t PortType) untyped() bool { return t == TypeAny || t == TypeKey }
