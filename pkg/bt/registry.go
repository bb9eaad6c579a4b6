package bt

import (
	"fmt"
	"maps"
	"slices"
	"strings"
)

// builtins holds the types that come with the engine. The file of each adds it.
var builtins = map[string]*Manifest{}

func builtin(m Manifest, olderTags ...string) *Manifest {
	m.builtin, m.Declared = true, true
	for _, tag := range append(olderTags, m.Tag) {
		builtins[tag] = &m
	}
	return &m
}

// addition is builtin for a type that BehaviorTree.CPP lacks.
func addition(m Manifest) *Manifest { //nolint:unparam // the result lets a file call it in a var declaration
	m.addition = true
	return builtin(m)
}

// A Registry finds types of node by tag.
type Registry struct {
	types map[string]*Manifest
}

// NewRegistry returns a registry of the built-in types.
func NewRegistry() *Registry { return &Registry{types: maps.Clone(builtins)} }

// Clone returns a registry that can be changed without changing r.
func (r *Registry) Clone() *Registry { return &Registry{types: maps.Clone(r.types)} }

// Register adds a type whose tag is not taken. It may take that of a built-in type which
// BehaviorTree.CPP lacks, such as Log, since trees written for that library may have their own.
func (r *Registry) Register(m *Manifest) error {
	switch old := r.types[m.Tag]; {
	case old != nil && old.addition:
	case old != nil && old.builtin:
		return fmt.Errorf("%s is the name of a built-in node", m.Tag)
	case old != nil:
		return fmt.Errorf("a node named %s is already registered", m.Tag)
	}
	r.Replace(m)
	return nil
}

// Replace adds a type in place of any with the same tag.
func (r *Registry) Replace(m *Manifest) { r.types[m.Tag] = m }

// Lookup returns the type with a tag, or nil. It knows version 3's tags too. SequenceWithMemory is
// the textbook node; see LookupFormat4.
func (r *Registry) Lookup(tag string) *Manifest { return r.types[tag] }

// LookupFormat4 is Lookup for a file that declares BTCPP_format="4", where SequenceWithMemory
// keeps its place.
func (r *Registry) LookupFormat4(tag string) *Manifest {
	m := r.types[tag]
	if m == sequenceWithMemoryType {
		return &sequenceWithMemory4Type
	}
	return m
}

// Manifests returns every type once, sorted by tag.
func (r *Registry) Manifests() []*Manifest {
	return slices.Compact(slices.SortedFunc(maps.Values(r.types), func(a, b *Manifest) int {
		return strings.Compare(a.Tag, b.Tag)
	}))
}

// Tags returns the tags of Manifests.
func (r *Registry) Tags() []string {
	var tags []string
	for _, m := range r.Manifests() {
		tags = append(tags, m.Tag)
	}
	return tags
}
