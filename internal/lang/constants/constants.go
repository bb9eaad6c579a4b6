// Package constants finds the constants of message types by name.
//
// FULL of sensor_msgs/msg/BatteryState is also BatteryState.FULL, sensor_msgs.BatteryState.FULL and
// sensor_msgs.msg.BatteryState.FULL. One of FollowPath_Result is also FollowPath's.
package constants

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/btexec/btexec/internal/lazy"
	"github.com/btexec/btexec/pkg/script"
	"github.com/btexec/btexec/pkg/source"
)

// A Set holds the constants of some types. The zero Set is empty.
type Set struct {
	types  []*script.Shape
	byName map[string][]definition // made on first use
}

type definition struct {
	owner *script.Shape
	name  string
	value script.Value
}

// Add takes in the constants of types.
func (s *Set) Add(types ...*script.Shape) {
	for _, t := range types {
		if !slices.Contains(s.types, t) {
			s.types, s.byName = append(s.types, t), nil
		}
	}
}

// Types returns the types that have been added.
func (s *Set) Types() []*script.Shape { return s.types }

func (s *Set) index() map[string][]definition {
	if s.byName != nil || len(s.types) == 0 {
		return s.byName
	}
	s.byName = map[string][]definition{}
	for _, t := range s.types {
		for i, name := range t.Constants.Shape().Fields {
			for _, prefix := range prefixes(t.Type) {
				s.byName[prefix+name] = append(s.byName[prefix+name], definition{t, name, t.Constants.Items()[i]})
			}
		}
	}
	return s.byName
}

// prefixes returns what may come before the name of a type's constant, shortest first.
func prefixes(typeName string) []string {
	parts := strings.Split(typeName, "/")
	pkg, full := parts[0], parts[len(parts)-1]
	base, _, _ := strings.Cut(full, "_")
	path := strings.Join(parts[:len(parts)-1], ".")
	var all []string
	for _, qualifier := range []string{"", pkg + ".", path + "."} {
		all = append(all, qualifier+base+".", qualifier+full+".")
	}
	return slices.Compact(append([]string{""}, all...))
}

// Lookup returns the constant of a name, or none. It is an error if types differ on its value.
func (s *Set) Lookup(name string) (script.Value, error) {
	definitions := s.index()[name]
	if definitions == nil {
		return script.Value{}, nil
	}
	first := definitions[0]
	if other, differs := dissenter(definitions); differs {
		return script.Value{}, fmt.Errorf("%s is %v in %s but %v in %s; write %s or %s",
			name, first.value, first.owner.Type, other.value, other.owner.Type, s.clearName(first), s.clearName(other))
	}
	return first.value, nil
}

func dissenter(definitions []definition) (definition, bool) {
	for _, d := range definitions {
		if !d.value.Equal(definitions[0].value) {
			return d, true
		}
	}
	return definition{}, false
}

// clearName returns the shortest name that has no other meaning.
func (s *Set) clearName(d definition) (name string) {
	for _, prefix := range prefixes(d.owner.Type) {
		name = prefix + d.name
		if _, differs := dissenter(s.byName[name]); !differs {
			break
		}
	}
	return name
}

// Qualified returns a Var that holds the constant with which a path begins, as BatteryState.FULL
// does, and the number of steps that name it. That is 0 if the path begins with none.
func (s *Set) Qualified(path script.Path) (v *script.Var, used int, err error) {
	const longest = 4
	for used = 2; used <= min(len(path), longest) && len(s.types) > 0; used++ {
		value, err := s.Lookup(path[:used].String())
		if err != nil || value.Kind() != script.KindNone {
			v = new(script.Var)
			v.Set(value)
			return v, used, err
		}
	}
	return nil, 0, nil
}

// Suggest is source.Suggest among the constants.
func (s *Set) Suggest(name string) string {
	if !MayBeName(name) {
		return ""
	}
	return source.Suggest(name, slices.Collect(maps.Keys(s.index())))
}

var nameSyntax = lazy.Regexp(`^([A-Za-z]\w*\.)*[A-Z][A-Z0-9_]*$`)

// MayBeName reports whether text is spelt as the name of a constant is.
func MayBeName(text string) bool { return nameSyntax().MatchString(text) }
