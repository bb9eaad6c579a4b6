package rosmsg

import (
	"crypto/sha256"
	"fmt"
	"maps"
	"slices"
	"strings"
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
	var descriptions []string
	for _, name := range slices.Sorted(maps.Keys(referenced)) {
		descriptions = append(descriptions, referenced[name].description())
	}
	text := fmt.Appendf(nil, `{"type_description": %s, "referenced_type_descriptions": [%s]}`,
		t.description(), strings.Join(descriptions, ", "))
	return fmt.Sprintf("RIHS01_%x", sha256.Sum256(text))
}

func (t *Type) collect(referenced map[string]*Type) {
	for _, f := range t.Fields {
		if f.Kind == Message && referenced[f.Type.Name] == nil {
			referenced[f.Type.Name] = f.Type
			f.Type.collect(referenced)
		}
	}
}

func (t *Type) description() string {
	const boundedText, perArrayForm = 4, 48 // added to a type id
	const charID = 13
	fields := t.Fields
	if len(fields) == 0 {
		fields = []Field{{Name: emptyPlaceholder, Kind: Uint8}}
	}
	described := make([]string, len(fields))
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
		described[i] = fmt.Sprintf(
			`{"name": %q, "type": {"type_id": %d, "capacity": %d, "string_capacity": %d, "nested_type_name": %q}}`,
			f.Name, id, f.Len, f.MaxText, nested)
	}
	return fmt.Sprintf(`{"type_name": %q, "fields": [%s]}`, t.Name, strings.Join(described, ", "))
}
