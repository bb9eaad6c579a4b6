package bt

import (
	"slices"

	"github.com/btexec/btexec/pkg/script"
)

// Kind is the part that a type of node plays in a tree.
type Kind uint8

// The kinds of node. Actions and conditions are leaves.
const (
	KindAction Kind = iota
	KindCondition
	KindControl
	KindDecorator
	KindSubTree
)

// String returns the kind as a TreeNodesModel spells it.
func (k Kind) String() string {
	return [...]string{"Action", "Condition", "Control", "Decorator", "SubTree"}[k]
}

// IsLeaf reports whether nodes of this kind have no children.
func (k Kind) IsLeaf() bool { return k <= KindCondition }

// A Manifest describes a type of node. It must not change once it is in use.
type Manifest struct {
	Tag         string
	Kind        Kind
	Description string
	Ports       []PortInfo
	AnyPorts    bool // other attributes are taken as untyped InOut ports

	// The number of children of a control. Zeros mean at least one, and no upper limit.
	MinChildren, MaxChildren int

	// Scripts are those that each use binds besides its attributes. A loader counts them against its limits.
	Scripts []string

	// Constants are the message types whose constants become names in a tree that uses the node.
	Constants []*script.Shape

	Traits

	// Build returns the Behavior of one use of the node. It may return a shared one that has no state.
	Build func(b *Builder) (Behavior, error)

	builtin, addition bool
}

// Traits tell the tools that reason about a tree what a type of node does.
type Traits struct {
	// Instant is set if an action never returns Running. Conditions never do, whether it is set or
	// not. The engine aborts the tick in which such a leaf does, so that proofs can rely on it.
	Instant bool

	// Waits is set if a control or decorator can return Running while none of its children does.
	Waits bool

	// Cooldown is set if, after failing, the node fails at once for a while.
	Cooldown bool

	// Declared is set if what the node does depends only on its ports, its children and the state
	// that it gives to Builder.Keep, so that restoring a saved tree restores it.
	Declared bool

	// The ROS names that a leaf reads, sends goals to and calls. "{port}" names the port that holds one.
	Topic, Server, Service string
	// Stream is the topic on which a leaf publishes for as long as it runs, and Awaits one on which
	// it waits for a message.
	Stream, Awaits string
	// Publishes is the topic on which it publishes one message each time it is ticked.
	Publishes string

	// How a control goes through its children.
	Memory     bool // resumes at the running child, passing over those before it
	Reactive   bool // ticks those before it again, and halts it if their answer changes
	Concurrent bool // lets several run at once

	// NoLocals is set if, while a control ticks a child, its local variables hold nothing but which
	// child that is and the child's status before. A verifier can then merge ticks that reach the
	// same state by way of different children.
	NoLocals bool
}

// Builtin reports whether the type comes with the engine.
func (m *Manifest) Builtin() bool { return m.builtin }

// Asynchronous reports whether the node can return Running of its own accord: it is an action that
// is not Instant, or a control or decorator that Waits.
func (m *Manifest) Asynchronous() bool {
	if m.Kind.IsLeaf() {
		return m.Kind == KindAction && !m.Instant
	}
	return m.Waits
}

// Standard reports whether the type is built in, and BehaviorTree.CPP's editors know it too.
func (m *Manifest) Standard() bool { return m.builtin && !m.addition }

// Port returns the port that an attribute sets, or nil.
func (m *Manifest) Port(attribute string) *PortInfo {
	for i := range m.Ports {
		if p := &m.Ports[i]; p.Name == attribute || slices.Contains(p.Aliases, attribute) {
			return p
		}
	}
	return nil
}

// Direction says whether a node reads a port, writes it or both.
type Direction uint8

// The directions of a port.
const (
	In Direction = iota
	Out
	InOut
)

// A PortInfo describes a port of a type of node.
type PortInfo struct {
	Name        string
	Direction   Direction
	Type        PortType
	Default     string // as an attribute would give it, so it may be "{key}"; "" for none
	Required    bool   // a use with neither a value nor a default is an error
	Description string
	TypeName    string   // shown in place of Type, such as a message type
	Aliases     []string // older names that set the same port

	// NotBlank makes an empty attribute count as absent, as it does for every type but string and any.
	NotBlank bool

	// Check, if set, says why the node cannot use a value that the port's type allows. It is given
	// literals at load, and values of the kinds that other nodes write to the port's entry.
	Check func(script.Value) error

	// Samples are values of the types that an output writes, with one item in each list, so that
	// `btexec check` can follow them to their readers. Without any, Type says what it writes.
	Samples []script.Value

	// Opaque is set if a verifier need not know the value: the node only passes it on, or decides
	// from it only what a Timer could decide too.
	Opaque bool
}
