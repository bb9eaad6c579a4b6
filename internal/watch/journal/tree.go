package journal

import (
	"fmt"

	"github.com/btexec/btexec/pkg/bt"
)

// A Tree is the fixed part of a record. It must not change once a Frame holds it.
type Tree struct {
	File string `json:"file,omitempty"`
	// Nodes are in depth-first order, subtrees expanded. A node's index is its id.
	Nodes []Node `json:"nodes"`
	// Scopes are the main tree, then each use of a subtree. Each has a blackboard.
	Scopes []Scope `json:"scopes"`
	// Types are those of the nodes, each once. They are not recorded.
	Types []*bt.Manifest `json:"-"`
}

// A Node is one node of a Tree.
type Node struct {
	Parent int    `json:"parent"` // -1 for the root
	Tag    string `json:"tag"`
	Name   string `json:"name,omitempty"` // empty if it is the tag
	Kind   string `json:"kind"`           // as bt.Kind names it
	Scope  int    `json:"scope,omitempty"`
	Memory bool   `json:"memory,omitempty"` // it resumes at a remembered child
	Ports  []Port `json:"ports,omitempty"`
	Source string `json:"source,omitempty"` // file:line

	// A topic condition has its expressions, such as succeed_if, and the constants that those name.
	Tests     []Port  `json:"tests,omitempty"`
	Constants []Field `json:"constants,omitempty"`
}

// A Port is an attribute of a node, or one of its tests, as it was written.
type Port struct {
	Name string `json:"name"`
	Text string `json:"text"`
}

// A Scope is one instance of a BehaviorTree element.
type Scope struct {
	ID   string `json:"id"`
	Path string `json:"path,omitempty"` // empty for the main tree
}

// Describe returns the Tree of a built tree, whose main BehaviorTree element has the given ID.
func Describe(built *bt.Tree, id string) *Tree {
	t := &Tree{File: built.Root().Pos().File, Nodes: make([]Node, 0, built.Len())}
	scopes := map[*bt.Blackboard]int{}
	for i, board := range built.Blackboards() {
		if board.Node() != nil {
			id, _ = board.Node().Attr("ID")
		}
		scopes[board] = i
		t.Scopes = append(t.Scopes, Scope{ID: id, Path: board.Path()})
	}
	typed := map[string]bool{}
	for n := range built.Nodes() {
		m := n.Manifest()
		node := Node{Parent: NoNode, Tag: m.Tag, Kind: m.Kind.String(), Scope: scopes[n.Blackboard()], Memory: n.Place() >= 0}
		if n.Parent() != nil {
			node.Parent = n.Parent().ID()
		}
		if n.Pos().File != "" {
			node.Source = n.Pos().String()
		}
		unnamed := m.Tag
		for _, attr := range n.Attrs() {
			if attr.Name == "ID" && m.Kind == bt.KindSubTree {
				unnamed = attr.Value
			} else {
				node.Ports = append(node.Ports, Port{Name: attr.Name, Text: attr.Value})
			}
		}
		if n.Name() != unnamed {
			node.Name = n.Name()
		}
		if !typed[m.Tag] {
			typed[m.Tag] = true
			t.Types = append(t.Types, m)
		}
		t.Nodes = append(t.Nodes, node)
	}
	return t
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
