package script

import (
	"fmt"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/btexec/btexec/pkg/source"
)

// A Shape names the fields of a record, in order. Records of one type share it. It must not change
// once a record has it.
type Shape struct {
	Type      string // such as geometry_msgs/msg/Pose; empty for a table or a script's own record
	Fields    []string
	Constants Value // a record of those that the type declares, which are read like fields; or none

	index atomic.Pointer[fieldIndex]
}

// A fieldIndex finds the fields of a large shape. A shape that extends another shares its index,
// which may therefore know fields past the end.
type fieldIndex struct {
	sync.Mutex
	places map[string]int
}

// mostToSearch is how many fields are found faster by searching than through an index.
const mostToSearch = 16

// find returns the place of a field, or -1.
func (s *Shape) find(name string) int {
	if len(s.Fields) <= mostToSearch {
		return slices.Index(s.Fields, name)
	}
	index := s.index.Load()
	if index == nil {
		index = &fieldIndex{places: make(map[string]int, len(s.Fields))}
		for i, field := range s.Fields {
			index.places[field] = i
		}
		s.index.Store(index)
	}
	index.Lock()
	defer index.Unlock()
	if i, ok := index.places[name]; ok && i < len(s.Fields) {
		return i
	}
	return -1
}

// findKey is find for a key of any kind. A number stands for its spelling, or else its shortest form.
func (s *Shape) findKey(key Value) int {
	if text := key.asText(); text.kind == KindString {
		if i := s.find(text.ref.text); i >= 0 || key.kind == KindString {
			return i
		}
	}
	if !key.IsNumber() {
		return -1
	}
	var room [32]byte
	return s.find(string(key.appendNumber(room[:0])))
}

// extended returns s with one more field. inPlace says that no other shape has extended s.
func (s *Shape) extended(name string, inPlace bool) *Shape {
	if !inPlace {
		return &Shape{Fields: append(slices.Clip(s.Fields), name)}
	}
	longer := &Shape{Fields: append(s.Fields, name)} // the room behind the fields is ours
	if index := s.index.Load(); index != nil {
		index.Lock()
		defer index.Unlock()
		index.places[name] = len(s.Fields)
		longer.index.Store(index)
	}
	return longer
}

func recordMaker(shape *Shape) callable {
	return func(fields []Value) (Value, error) { return withinLimits(Record(shape, markedCopy(fields)...)) }
}

func noSuchKey(record, key Value, noun string) error {
	return fmt.Errorf("there is no %s %.60q%s", noun, key.String(), source.SuggestAndList(key.String(), record.ref.shape.Fields))
}

func keys(args []Value) (Value, error) {
	if args[0].kind != KindRecord {
		return Value{}, fmt.Errorf("%s has no keys", args[0].describe())
	}
	fields := args[0].ref.shape.Fields
	items := make([]Value, len(fields))
	for i, name := range fields {
		items[i] = LiteralText(name)
	}
	return List(items...), nil
}

// A replacer assigns to a field or an item. Values never change, so it copies those on the way there.
type replacer struct {
	program *Program
	mayAdd  bool // the last key need not exist
}

func (r replacer) replace(whole Value, path []Value, part Value) (Value, error) {
	key, last := path[0], len(path) == 1
	var i int
	switch whole.kind {
	case KindList:
		place, ok := position(whole, key)
		if !ok {
			return Value{}, noSuchItem(whole, key)
		}
		i = place
	case KindRecord:
		i = whole.ref.shape.findKey(key)
		if i < 0 {
			return r.add(whole, key, part, last)
		}
	default:
		return Value{}, fmt.Errorf("%s has no fields or items", whole.describe())
	}

	old := whole.ref.items[i]
	var err error
	if last {
		part, err = fitted(markNaN(part), old, whole.kind == KindRecord && whole.ref.shape.Type != "")
	} else {
		part, err = r.replace(old, path[1:], part)
	}
	if err != nil || part == old {
		return whole, err
	}
	if err := r.program.spend(len(whole.ref.items)); err != nil {
		return Value{}, err
	}
	changed := &contents{items: slices.Clone(whole.ref.items), shape: whole.ref.shape}
	changed.items[i] = part
	changed.count(changed.items)
	return withinLimits(Value{kind: whole.kind, ref: changed})
}

func (r replacer) add(record, key, value Value, last bool) (Value, error) {
	switch {
	case !last || record.ref.shape.Type != "" || key.kind > KindString:
		return Value{}, noSuchKey(record, key, "field")
	case !r.mayAdd:
		return Value{}, fmt.Errorf("%w; add one with :=", noSuchKey(record, key, "field"))
	}
	longer, inPlace, err := r.program.extend(record.ref, []Value{markNaN(value)})
	if err != nil {
		return Value{}, err
	}
	longer.shape = record.ref.shape.extended(key.String(), inPlace)
	longer.size += int32(key.size() - 1)
	return withinLimits(Value{kind: KindRecord, ref: longer})
}

// fitted returns value as it is stored in place of old. A number stays an integer or a float if it
// can. Only the field of a message insists on its kind.
func fitted(value, old Value, inMessage bool) (Value, error) {
	if value.kind == old.kind || !inMessage && !value.IsNumber() {
		return value, nil
	}
	var converted Value
	var err error
	switch old.kind {
	case KindInt:
		converted, err = value.ToInt()
	case KindFloat:
		converted, err = value.ToFloat()
	default:
		converted = value.asText()
		if converted.kind != old.kind {
			err = fmt.Errorf("%s is not %s", value.describe(), old.kind.withArticle())
		}
	}
	if !inMessage && (err != nil || !old.IsNumber()) {
		return value, nil
	}
	return converted, err
}
