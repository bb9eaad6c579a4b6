package journal

import "fmt"

// A Tree is the fixed part of a record. It must not change once a Frame holds it.
type Tree struct {
	File string `json:"file,omitempty"`
	// Nodes are in depth-first order, subtrees expanded. A node's index is its id.
	Nodes []Node `json:"nodes"`
	// Scopes are the main tree, then each use of a subtree. Each has a blackboard.
	Scopes []Scope `json:"scopes"`
}

// A Node is one node of a Tree.
type Node struct {
	Parent int    `json:"parent"` // -1 for the root
	Tag    string `json:"tag"`
	Name   string `json:"name,omitempty"` // empty if it is the tag
	Kind   Kind   `json:"kind"`
	Scope  int    `json:"scope,omitempty"`
	Memory bool   `json:"memory,omitempty"` // it resumes at a remembered child
	Ports  []Port `json:"ports,omitempty"`
	Source string `json:"source,omitempty"` // file:line
}

// Kind is a node's category, named as in BehaviorTree.CPP's node models.
type Kind string

// The kinds of Node.
const (
	Action    Kind = "Action"
	Condition Kind = "Condition"
	Control   Kind = "Control"
	Decorator Kind = "Decorator"
	SubTree   Kind = "SubTree"
)

// A Port is an attribute of a node, as written in the tree file.
type Port struct {
	Name string `json:"name"`
	Text string `json:"text"`
}

// A Scope is one instance of a BehaviorTree element.
type Scope struct {
	ID   string `json:"id"`
	Path string `json:"path,omitempty"` // empty for the main tree
}

func (t *Tree) validate() error {
	if len(t.Nodes) == 0 {
		return fmt.Errorf("the tree has no nodes")
	}
	for id, n := range t.Nodes {
		if n.Parent >= id || n.Parent < min(id-1, 0) {
			return fmt.Errorf("node %d cannot have parent %d", id, n.Parent)
		}
		if !within(n.Scope, len(t.Scopes)) {
			return fmt.Errorf("the tree has no scope %d", n.Scope)
		}
	}
	return nil
}

func within(index, length int) bool { return 0 <= index && index < length }
