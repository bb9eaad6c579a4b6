// Package rosmsg reads ROS 2 interface definitions at run time and converts messages to and from
// CDR, their form on the wire.
//
// A Registry (registry.go) finds .msg, .srv, .action and .idl files and parses them (parse.go, idl.go) into
// Types (type.go), each with its RIHS01 hash (hash.go). A message has four forms:
//
//	payload       CDR with its 4-byte header; Reader and Writer (cdr.go) work on it directly
//	script.Value  Type.Decode (decode.go) and Type.Append (encode.go)
//	Go struct     Type.Unmarshal and Type.Marshal (structs.go)
//	YAML          Type.FromYAML (yaml.go)
//
// Where a Value is written, text may stand for a message, or for an array (text.go).
// A Projection (projection.go) reads chosen fields of a payload without decoding the rest.
//
// As a Value, a message is a record, an array is a list and a bool is 0 or 1. A uint64 above the
// largest int64 is its decimal text, so that no digit is lost.
package rosmsg

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"sync"

	"github.com/btexec/btexec/pkg/script"
	"github.com/btexec/btexec/pkg/source"
)

// Kind is the type of a field, or of each item of an array field.
type Kind uint8

// The kinds of field. A `char` is a Uint8.
const (
	Message Kind = iota
	Bool
	Byte
	Int8
	Uint8
	Int16
	Uint16
	Int32
	Uint32
	Int64
	Uint64
	Float32
	Float64
	String
	WString
)

// kinds describes each Kind.
var kinds = [...]struct {
	name   string
	size   int // on the wire; 0 if it varies
	hashID int // type_description_interfaces/msg/FieldType
	lo, hi int64
}{
	Message: {"message", 0, 1, 0, 0},
	Bool:    {"bool", 1, 15, 0, 1},
	Byte:    {"byte", 1, 16, 0, math.MaxUint8},
	Int8:    {"int8", 1, 2, math.MinInt8, math.MaxInt8},
	Uint8:   {"uint8", 1, 3, 0, math.MaxUint8},
	Int16:   {"int16", 2, 4, math.MinInt16, math.MaxInt16},
	Uint16:  {"uint16", 2, 5, 0, math.MaxUint16},
	Int32:   {"int32", 4, 6, math.MinInt32, math.MaxInt32},
	Uint32:  {"uint32", 4, 7, 0, math.MaxUint32},
	Int64:   {"int64", 8, 8, math.MinInt64, math.MaxInt64},
	Uint64:  {"uint64", 8, 9, 0, math.MaxInt64},
	Float32: {"float32", 4, 10, 0, 0},
	Float64: {"float64", 8, 11, 0, 0},
	String:  {"string", 0, 17, 0, 0},
	WString: {"wstring", 0, 18, 0, 0},
}

func (k Kind) String() string { return kinds[k].name }

// Array says whether a field holds one item or several.
type Array uint8

// The forms of field.
const (
	Single    Array = iota // T
	Fixed                  // T[Len]
	Bounded                // T[<=Len]
	Unbounded              // T[]
)

// A Field is one member of a message.
type Field struct {
	Name    string
	Kind    Kind
	Type    *Type // if Kind is Message
	Array   Array
	Len     int          // of a Fixed array, or the bound of a Bounded one
	MaxText int          // the bound of a string; 0 if it has none
	Default script.Value // none unless the definition gives one

	idlChar bool // a Uint8 that the type hash calls a char
}

// Item returns the field that describes one item of array f.
func (f *Field) Item() *Field {
	return &Field{Name: f.Name, Kind: f.Kind, Type: f.Type, MaxText: f.MaxText}
}

// TypeName returns f's type as a definition spells it, such as float64[36].
func (f *Field) TypeName() string {
	name := f.Kind.String()
	if f.Kind == Message {
		name = f.Type.Name
	} else if f.MaxText > 0 {
		name += fmt.Sprintf("<=%d", f.MaxText)
	}
	return name + [...]string{"", fmt.Sprintf("[%d]", f.Len), fmt.Sprintf("[<=%d]", f.Len), "[]"}[f.Array]
}

// A Constant is a named value that a definition declares.
type Constant struct {
	Name  string
	Value script.Value
}

// A Type is a message type. It is immutable and safe for concurrent use.
type Type struct {
	Name      string // such as std_msgs/msg/Bool or std_srvs/srv/Trigger_Request
	File      string // the definition's path, or "built-in " and its path under msgs/
	Fields    []Field
	Constants []Constant
	Shape     *script.Shape // of the records that Decode returns

	self    Field   // a field that holds one such message
	seconds bool    // whether it is a Time or a Duration
	depth   int     // of nesting
	minSize int     // on the wire, without padding
	sizes   *[8]int // on the wire, by starting offset modulo 8; nil if it depends on the contents
	hash    func() string
	structs sync.Map // reflect.Type -> []int, see structFields
}

// A Service is a service type.
type Service struct {
	Name              string // such as std_srvs/srv/Trigger
	Request, Response *Type
	whole             *Type
}

// An Action is an action type, with the types that carry it on the wire.
type Action struct {
	Name                   string // such as nav2_msgs/action/Spin
	Goal, Result, Feedback *Type
	SendGoal               *Service // goal_id, goal -> accepted, stamp
	GetResult              *Service // goal_id -> status, result
	FeedbackMessage        *Type    // goal_id, feedback
	whole                  *Type
}

// DDSName returns the name of the DDS type, such as std_msgs::msg::dds_::Bool_.
func (t *Type) DDSName() string {
	i := strings.LastIndexByte(t.Name, '/')
	return strings.ReplaceAll(t.Name[:i], "/", "::") + "::dds_::" + t.Name[i+1:] + "_"
}

// AsField returns a nameless field that holds one message of type t.
func (t *Type) AsField() *Field { return &t.self }

// Field returns the field of that name, or an error that suggests one.
func (t *Type) Field(name string) (*Field, error) {
	i, err := t.index(name)
	if err != nil {
		return nil, err
	}
	return &t.Fields[i], nil
}

func (t *Type) index(name string) (int, error) {
	i := slices.Index(t.Shape.Fields, name)
	if i < 0 {
		return 0, fmt.Errorf("%s has no field %q%s", t.Name, name, source.Suggest(name, t.Shape.Fields))
	}
	return i, nil
}

// Constant returns the constant of that name.
func (t *Type) Constant(name string) (script.Value, bool) {
	i := slices.IndexFunc(t.Constants, func(c Constant) bool { return c.Name == name })
	if i < 0 {
		return script.Value{}, false
	}
	return t.Constants[i].Value, true
}

// Limits on a definition, far above those of real ones.
const (
	maxDepth   = 32       // of messages within messages
	maxMinSize = 16 << 20 // bytes in the smallest message of a type
)

// finish works out what follows from t's fields.
func (t *Type) finish() error {
	t.self = Field{Kind: Message, Type: t}
	t.seconds = t.Name == "builtin_interfaces/msg/Time" || t.Name == "builtin_interfaces/msg/Duration"
	t.Shape = &script.Shape{Type: t.Name, Fields: make([]string, len(t.Fields))}
	if len(t.Constants) > 0 {
		names, values := make([]string, len(t.Constants)), make([]script.Value, len(t.Constants))
		for i, c := range t.Constants {
			names[i], values[i] = c.Name, c.Value
		}
		t.Shape.Constants = script.Record(&script.Shape{Fields: names}, values...)
	}
	t.hash = sync.OnceValue(t.computeHash)
	fixed := true
	for i := range t.Fields {
		f := &t.Fields[i]
		t.Shape.Fields[i] = f.Name
		fixed = fixed && f.Array <= Fixed && f.fixedItems()
		if f.Kind == Message {
			t.depth = max(t.depth, f.Type.depth+1)
		}
		size := int64(4)
		if f.Array <= Fixed {
			size = int64(max(f.Len, 1)) * int64(f.minItemSize())
		}
		t.minSize = int(min(int64(t.minSize)+size, maxMinSize+1))
	}
	t.minSize = max(t.minSize, 1)
	switch {
	case t.depth > maxDepth:
		return fmt.Errorf("%s nests messages deeper than the limit of %d", t.Name, maxDepth)
	case t.minSize > maxMinSize:
		return fmt.Errorf("the smallest %s is larger than the limit of %d MiB", t.Name, maxMinSize>>20)
	case fixed:
		t.sizes = new([8]int)
		for start := range t.sizes {
			end := start
			for i := range t.Fields {
				end = t.Fields[i].endOfItems(end, max(t.Fields[i].Len, 1))
			}
			t.sizes[start] = max(end-start, 1)
		}
	}
	return nil
}

// fixedItems reports whether the size of one of f's items is known without reading it.
func (f *Field) fixedItems() bool {
	return kinds[f.Kind].size > 0 || f.Kind == Message && f.Type.sizes != nil
}

func (f *Field) minItemSize() int {
	switch f.Kind {
	case Message:
		return f.Type.minSize
	case String, WString:
		return 4
	default:
		return kinds[f.Kind].size
	}
}

// endOfItems returns the offset after n > 0 fixed-size items that start at offset.
func (f *Field) endOfItems(offset, n int) int {
	if size := kinds[f.Kind].size; size > 0 {
		return align(offset, size) + n*size
	}
	// A message's most aligned member decides where it ends, so all but the first are padded alike.
	offset += f.Type.sizes[offset%8]
	return offset + (n-1)*f.Type.sizes[offset%8]
}

// A fieldError is a fault in one field of a message.
type fieldError struct {
	path  string
	cause error
}

func (e *fieldError) Error() string { return strings.TrimPrefix(e.path, ".") + ": " + e.cause.Error() }
func (e *fieldError) Unwrap() error { return e.cause }

// within puts step, such as ".x" or "[3]", before the path of err.
func within(step string, err error) error {
	if inner, ok := err.(*fieldError); ok { //nolint:errorlint // only an unwrapped one continues the path
		return &fieldError{step + inner.path, inner.cause}
	}
	return &fieldError{step, err}
}

func inField(f *Field, err error) error { return within("."+f.Name, err) }
func inItem(i int, err error) error     { return within(fmt.Sprintf("[%d]", i), err) }
