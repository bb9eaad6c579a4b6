package bt

import (
	"encoding/binary"
	"fmt"
	"math"
	"sort"
	"time"

	"github.com/btexec/btexec/pkg/script"
)

// state lists everything that Save copies. Most of a large tree is idle at any moment, so for all
// but others it saves only what is not zero, each with its index.
type state struct {
	nodes   []Node
	ints    []*int
	timers  []*Timer
	others  []any
	entries []*Entry

	suspendedLeaves int // how many there are

	kept  []keptVariable // ints, timers and others again, in order of node ID
	loops map[*Node]*rounds

	// Saved states refer to strings, lists and records by their index in values.
	values  []script.Value
	indexes map[string]int       // by contents
	known   map[script.Value]int // by identity, so that a long list is not gone through each time
	scratch []byte
}

type keptVariable struct {
	owner    int32
	variable any
}

// Keep declares variables that hold the node's state between ticks, so that Save and Restore
// cover them. Each is a pointer to an int, bool, float64, time.Duration, Status, script.Value or
// Timer. A node should zero what it no longer needs, so that equal situations save equally.
func (b *Builder) Keep(variables ...any) {
	for _, v := range variables {
		b.tree.kept = append(b.tree.kept, keptVariable{b.id(), v})
		switch v := v.(type) {
		case *int:
			b.tree.ints = append(b.tree.ints, v)
		case *bool, *float64, *time.Duration, *Status, *script.Value, *watch:
			b.tree.others = append(b.tree.others, v)
		case *Timer:
			v.node = b.Node
			b.tree.timers = append(b.tree.timers, v)
		default:
			panic(fmt.Sprintf("bt: %s cannot keep a %T", b.Tag(), v))
		}
	}
}

// Save appends the state of the run to buf: statuses, blackboards and all that nodes Keep. Two
// moments give the same bytes exactly when they have the same state, where only the time left on a
// timer counts, and of write counts only whether each watch has an update to see. The bytes mean
// something only to this tree, which remembers every string, list and record that it has saved.
// They say which leaves are paused, but not whether the tree is between Suspend and a tick.
func (t *Tree) Save(buf []byte) []byte {
	for i := range t.nodes {
		switch n := &t.nodes[i]; {
		case n.status == Idle:
		case t.suspendedLeaves > 0 && n.suspended:
			buf = saveItem(buf, i, suspendedWord)
		default:
			buf = saveItem(buf, i, int64(n.status))
		}
	}
	buf = append(buf, endOfItems)
	for i, v := range t.ints {
		if *v != 0 {
			buf = saveItem(buf, i, int64(*v))
		}
	}
	buf = append(buf, endOfItems)
	for i, timer := range t.timers {
		if timer.started {
			buf = saveItem(buf, i, int64(timer.remaining()))
		}
	}
	buf = append(buf, endOfItems)
	for _, v := range t.others {
		buf = t.saveOther(buf, v)
	}
	for i, e := range t.entries {
		if value := e.Get(); value.Kind() != script.KindNone {
			buf = t.saveValue(binary.AppendVarint(buf, int64(i)), value)
		}
	}
	return buf
}

// Save appends to buf the part of the state that the node's own behavior can see: its status and
// those of its children, what it keeps, and the entries that it reads. It is only for comparing.
func (n *Node) Save(buf []byte) []byte {
	t := n.tree
	buf = append(buf, byte(n.status))
	for i := range n.children {
		buf = append(buf, byte(n.children[i].status))
	}
	first := sort.Search(len(t.kept), func(i int) bool { return t.kept[i].owner >= n.id() })
	for i := first; i < len(t.kept) && t.kept[i].owner == n.id(); i++ {
		buf = t.saveOther(buf, t.kept[i].variable)
	}
	for _, use := range n.Uses() {
		if use.Direction != Out {
			buf = t.saveValue(buf, use.Entry.Get())
		}
	}
	return buf
}

const (
	endOfItems    = 0
	suspendedWord = -1 // in place of the status of a suspended leaf, which is Running
)

func saveItem(buf []byte, index int, word int64) []byte {
	return binary.AppendVarint(binary.AppendVarint(buf, int64(index)+1), word)
}

func (s *state) saveOther(buf []byte, variable any) []byte {
	var word int64
	switch v := variable.(type) {
	case *int:
		word = int64(*v)
	case *Timer:
		if v.started {
			word = 1 + int64(v.remaining())
		}
	case *bool:
		word = script.Bool(*v).Int()
	case *float64:
		word = int64(math.Float64bits(*v))
	case *time.Duration:
		word = int64(*v)
	case *Status:
		word = int64(*v)
	case *watch:
		word = script.Bool(v.pending()).Int()
	case *script.Value:
		return s.saveValue(buf, *v)
	}
	return binary.AppendVarint(buf, word)
}

func (s *state) saveValue(buf []byte, v script.Value) []byte {
	kind, word := v.Kind(), v.Int()
	if _, isLiteral := v.Spelling(); isLiteral || kind > script.KindFloat {
		kind, word = max(kind, script.KindString), int64(s.intern(v))
	} else if kind == script.KindFloat {
		word = int64(math.Float64bits(v.Float()))
	}
	return binary.AppendVarint(append(buf, byte(kind)), word)
}

func (s *state) intern(v script.Value) int {
	if i, ok := s.known[v]; ok {
		return i
	}
	s.scratch = appendContents(s.scratch[:0], v)
	i, ok := s.indexes[string(s.scratch)]
	if !ok {
		if s.indexes == nil {
			s.indexes, s.known = map[string]int{}, map[script.Value]int{}
		}
		i = len(s.values)
		s.indexes[string(s.scratch)], s.values = i, append(s.values, v)
		s.known[v] = i
	}
	return i
}

// appendContents appends the same bytes for two values exactly when no node can tell them apart.
func appendContents(buf []byte, v script.Value) []byte {
	text, isLiteral := v.Spelling()
	if !isLiteral {
		text = v.Text()
	}
	buf = append(buf, byte(v.Kind()), byte(script.Bool(isLiteral).Int()))
	buf = binary.AppendVarint(binary.AppendUvarint(buf, math.Float64bits(v.Float())), v.Int())
	buf = append(binary.AppendUvarint(buf, uint64(len(text))), text...)
	buf = binary.AppendUvarint(buf, uint64(len(v.Items())))
	for i, item := range v.Items() {
		if shape := v.Shape(); shape != nil {
			buf = append(append(buf, shape.Fields[i]...), 0)
		}
		buf = appendContents(buf, item)
	}
	return buf
}

// Restore returns the run to a state that this tree saved. No node is halted.
func (t *Tree) Restore(saved []byte) {
	r := restorer{saved, t.values}
	for i := range t.nodes {
		t.nodes[i].status = Idle
		if t.suspendedLeaves > 0 && t.nodes[i].suspended {
			t.nodes[i].setSuspended(false)
		}
	}
	for i, word := range r.items {
		if word == suspendedWord {
			t.nodes[i].setSuspended(true)
			word = int64(Running)
		}
		t.nodes[i].status = Status(word)
	}
	for _, v := range t.ints {
		*v = 0
	}
	for i, word := range r.items {
		*t.ints[i] = int(word)
	}
	for _, timer := range t.timers {
		timer.Stop()
	}
	for i, word := range r.items {
		t.timers[i].Start(time.Duration(word))
	}
	for _, v := range t.others {
		r.other(v)
	}
	next := 0
	for len(r.rest) > 0 {
		at := int(r.word())
		clearEntries(t.entries[next:at])
		if e, value := t.entries[at], r.value(); e.Get() != value {
			e.restore(value)
		}
		next = at + 1
	}
	clearEntries(t.entries[next:])
}

func clearEntries(entries []*Entry) {
	for _, e := range entries {
		e.Clear()
	}
}

type restorer struct {
	rest   []byte
	values []script.Value
}

func (r *restorer) word() int64 {
	word, size := binary.Varint(r.rest)
	r.rest = r.rest[size:]
	return word
}

// items reads one list that saveItem wrote.
func (r *restorer) items(yield func(index int, word int64) bool) {
	for next := r.word(); next != endOfItems && yield(int(next-1), r.word()); {
		next = r.word()
	}
}

func (r *restorer) other(variable any) {
	switch v := variable.(type) {
	case *bool:
		*v = r.word() != 0
	case *float64:
		*v = math.Float64frombits(uint64(r.word()))
	case *time.Duration:
		*v = time.Duration(r.word())
	case *Status:
		*v = Status(r.word())
	case *watch:
		v.seen = v.entry.updates() - uint64(r.word())
	case *script.Value:
		*v = r.value()
	}
}

func (r *restorer) value() script.Value {
	kind := script.Kind(r.rest[0])
	r.rest = r.rest[1:]
	switch word := r.word(); kind {
	case script.KindNone:
		return script.Value{}
	case script.KindInt:
		return script.Int(word)
	case script.KindFloat:
		return script.Float(math.Float64frombits(uint64(word)))
	default:
		return r.values[word]
	}
}
