package rosmsg

import (
	"crypto/sha256"
	"fmt"
	"io"
	"maps"
	"slices"
)

// emptyPlaceholder is the one field that ROS 2 gives a message that has none.
const emptyPlaceholder = "structure_needs_at_least_one_member"

// Hash returns the type's hash as Iron and later announce it: RIHS01_ and 64 hex digits.
func (t *Type) Hash() string { return t.hash() }

// Hash returns the hash of the service as a whole. Its endpoints announce those of their messages.
func (s *Service) Hash() string { return s.whole.Hash() }

// Hash returns the hash of the action as a whole.
func (a *Action) Hash() string { return a.whole.Hash() }

// computeHash hashes the type's description. The spacing of the JSON is part of the standard, and
// no name needs escaping.
func (t *Type) computeHash() string {
	referenced := map[string]*Type{}
	t.collect(referenced)
	sum := sha256.New()
	fmt.Fprint(sum, `{"type_description": `)
	t.describe(sum)
	fmt.Fprint(sum, `, "referenced_type_descriptions": [`)
	for i, name := range slices.Sorted(maps.Keys(referenced)) {
		separate(sum, i)
		referenced[name].describe(sum)
	}
	fmt.Fprint(sum, "]}")
	return fmt.Sprintf("RIHS01_%x", sum.Sum(nil))
}

// separate writes what comes before item i of a list.
func separate(w io.Writer, i int) {
	if i > 0 {
		fmt.Fprint(w, ", ")
	}
}

func (t *Type) collect(referenced map[string]*Type) {
	for _, f := range t.Fields {
		if f.Kind == Message && referenced[f.Type.Name] == nil {
			referenced[f.Type.Name] = f.Type
			f.Type.collect(referenced)
		}
	}
}

func (t *Type) describe(w io.Writer) {
	const boundedText, perArrayForm = 4, 48 // added to a type id
	const charID = 13
	fields := t.Fields
	if len(fields) == 0 {
		fields = []Field{{Name: emptyPlaceholder, Kind: Uint8}}
	}
	fmt.Fprintf(w, `{"type_name": %q, "fields": [`, t.Name)
	for i, f := range fields {
		id, nested := kinds[f.Kind].hashID+perArrayForm*int(f.Array), ""
		if f.idlChar {
			id += charID - kinds[Uint8].hashID
		}
		if f.MaxText > 0 {
			id += boundedText
		}
		if f.Kind == Message {
			nested = f.Type.Name
		}
		separate(w, i)
		fmt.Fprintf(w,
			`{"name": %q, "type": {"type_id": %d, "capacity": %d, "string_capacity": %d, "nested_type_name": %q}}`,
			f.Name, id, f.Len, f.MaxText, nested)
	}
	fmt.Fprint(w, "]}")
}
