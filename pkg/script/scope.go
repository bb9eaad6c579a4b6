package script

import (
	"fmt"
	"strings"
)

// A Scope gives meaning to the names in a script. It is asked only while binding.
type Scope interface {
	// Resolve returns the Var that the first used steps of path name; used is at least 1. The
	// program applies the remaining steps to the Var's value each time it runs. A path that is
	// assigned to has one step and is resolved with write set.
	Resolve(path Path, write bool) (v *Var, used int, err error)

	// Func returns a function of the scope's own, or nil. It may replace a built-in one.
	Func(name string) *Func
}

// A Path is a name with all the constant selectors after it, such as msg.ranges[3].
// Its first step is always a field: the name.
type Path []Step

// A Step selects a field if Field is set, the length if Len is, and otherwise the item at Index.
// A script's len(a.b) is offered as the path a, b, Len.
type Step struct {
	Field string
	Index int
	Len   bool
}

func (p Path) String() string {
	var text strings.Builder
	for i, step := range p {
		switch {
		case step.Len:
			return "len(" + text.String() + ")"
		case step.Field == "":
			fmt.Fprintf(&text, "[%d]", step.Index)
		case i > 0:
			text.WriteString("." + step.Field)
		default:
			text.WriteString(step.Field)
		}
	}
	return text.String()
}

// A Func is a function that scripts can call.
type Func struct {
	MinArgs, MaxArgs int

	// Call must not keep args, none of which is none. Eval returns its error as it is.
	Call func(args []Value) (Value, error)

	takesNaN bool // it may be given NaN in a strict program
	builds   bool // it allocates its result, which depends only on its arguments
	quick    bool // it does not go through the lists that it is given
}

// Vars is the simplest Scope: a Var for each name, made when a script first mentions it.
type Vars map[string]*Var

// Resolve implements Scope.
func (s Vars) Resolve(path Path, _ bool) (*Var, int, error) { return s.Var(path[0].Field), 1, nil }

// Func implements Scope.
func (Vars) Func(string) *Func { return nil }

// Var returns the Var of a name, making it if need be.
func (s Vars) Var(name string) *Var {
	if s[name] == nil {
		s[name] = new(Var)
	}
	return s[name]
}
