package journal

import (
	"maps"
	"slices"
)

// State is the sum of the frames so far. The zero State has no tree.
type State struct {
	Time    int64
	Tick    uint64
	Tree    *Tree
	Dropped uint64
	Started int64
	Run     Run
	// Nodes holds each node's last transition, by id. Its Status is empty if there was none.
	Nodes []Transition
	// Blackboards holds each scope's entries.
	Blackboards []map[string]Value

	places   map[int]int
	readings map[int]Reading
	goals    []Goal
}

// Apply adds a valid frame to s. It keeps nothing of f but its Tree and values.
func (s *State) Apply(f *Frame) {
	if f.Tree != nil {
		*s = State{
			Tree:        f.Tree,
			Dropped:     f.Dropped,
			Started:     f.Started,
			Nodes:       make([]Transition, len(f.Tree.Nodes)),
			Blackboards: make([]map[string]Value, len(f.Tree.Scopes)),
			places:      map[int]int{},
			readings:    map[int]Reading{},
		}
	}
	s.Time, s.Tick = f.Time, f.Tick
	if f.Run != (Run{}) {
		s.Run = f.Run
	}
	for _, t := range f.Transitions {
		s.Nodes[t.Node] = t
	}
	for _, p := range f.Places {
		s.places[p.Node] = p.Child
	}
	for _, e := range f.Blackboard {
		if s.Blackboards[e.Scope] == nil {
			s.Blackboards[e.Scope] = map[string]Value{}
		}
		s.Blackboards[e.Scope][e.Key] = e.Value
		if e.Value.IsZero() {
			delete(s.Blackboards[e.Scope], e.Key)
		}
	}
	for _, r := range f.Conditions {
		r.Fields = append(s.readings[r.Node].Fields[:0], r.Fields...)
		r.Ports = append(s.readings[r.Node].Ports[:0], r.Ports...)
		s.readings[r.Node] = r
	}
	if f.Goals != nil {
		s.goals = append(s.goals[:0], f.Goals...)
	}
}

// Key returns the key frame that gives s. It is valid until the next Apply.
func (s *State) Key() *Frame {
	f := &Frame{Time: s.Time, Tick: s.Tick, Tree: s.Tree, Dropped: s.Dropped, Started: s.Started, Run: s.Run}
	if len(s.goals) > 0 {
		f.Goals = s.goals
	}
	for id, t := range s.Nodes {
		if t.Status != "" {
			f.Transitions = append(f.Transitions, t)
		}
		if child := s.places[id]; child != 0 {
			f.Places = append(f.Places, Place{Node: id, Child: child})
		}
		if r, ok := s.readings[id]; ok {
			f.Conditions = append(f.Conditions, r)
		}
	}
	for scope, entries := range s.Blackboards {
		for _, key := range slices.Sorted(maps.Keys(entries)) {
			f.Blackboard = append(f.Blackboard, Entry{Scope: scope, Key: key, Value: entries[key]})
		}
	}
	return f
}
