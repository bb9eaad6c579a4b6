package bt

import (
	"slices"
	"strings"

	"github.com/btexec/btexec/internal/lang/syntax"
	"github.com/btexec/btexec/pkg/source"
)

// A Spec describes one use of a type of node. Build does not change or keep it, apart from its
// Attrs, so one Spec may appear in many places and trees.
//
// A SubTree has the attribute ID, and the root of that tree as its only child. Its other
// attributes remap entries, as in XML.
type Spec struct {
	Manifest *Manifest
	Name     string // optional
	Pos      source.Pos
	Attrs    []Attr // ports, and those of ScriptAttrs; other names that begin with _ are ignored
	Children []*Spec
}

// An Attr is an attribute as XML gives it: a literal, a "{key}" or a script.
type Attr struct {
	Name, Value string
	Line        int // 0 for the line of the node
}

// New returns a use of the type m.
func (m *Manifest) New(children ...*Spec) *Spec { return &Spec{Manifest: m, Children: children} }

// New returns a use of a built-in type. It panics if there is none with that tag.
func New(tag string, children ...*Spec) *Spec {
	if builtins[tag] == nil {
		panic("bt: no built-in node is named " + tag)
	}
	return builtins[tag].New(children...)
}

// With adds an attribute and returns s.
func (s *Spec) With(name, value string) *Spec {
	s.Attrs = append(s.Attrs, Attr{Name: name, Value: value})
	return s
}

// Action returns a leaf that behaves as given. If behavior is a Halter, it is told of halts.
func Action(name string, behavior Behavior) *Spec {
	return (&Manifest{Tag: name, Kind: KindAction, Build: Shared(behavior)}).New()
}

// Condition returns a leaf that succeeds when holds returns true, and otherwise fails.
func Condition(name string, holds func() bool) *Spec {
	return (&Manifest{Tag: name, Kind: KindCondition, Build: Shared(condition(holds))}).New()
}

type condition func() bool

func (holds condition) Tick(*Node) Status { return SuccessIf(holds()) }

// Shared returns a Manifest.Build function that gives every use the same Behavior.
func Shared(behavior Behavior) func(*Builder) (Behavior, error) {
	return func(*Builder) (Behavior, error) { return behavior, nil }
}

// Link returns the blackboard key that an attribute links to, if it is "{key}" or "{=}".
// A record such as {"x": 1} is text, and so is "{a} and {b}".
func (a Attr) Link() (key string, ok bool) {
	key, opened := strings.CutPrefix(strings.TrimSpace(a.Value), "{")
	key, closed := strings.CutSuffix(key, "}")
	if key = strings.TrimSpace(key); key == "=" {
		key = a.Name
	}
	isText := strings.HasPrefix(key, `"`) || strings.ContainsAny(key, "{}") || syntax.StartsRecord(strings.TrimSpace(a.Value))
	return key, opened && closed && key != "" && !isText
}

func (a Attr) reserved() bool { return strings.HasPrefix(a.Name, "_") }

func findAttr(attrs []Attr, name string) (Attr, bool) {
	if i := slices.IndexFunc(attrs, func(a Attr) bool { return a.Name == name }); i >= 0 {
		return attrs[i], true
	}
	return Attr{}, false
}
