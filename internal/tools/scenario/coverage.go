package scenario

import (
	"path/filepath"

	"github.com/btexec/btexec/pkg/bt"
	"github.com/btexec/btexec/pkg/source"
)

// Coverage gathers which nodes were ticked, over any number of scenarios. A node in a subtree
// counts once, however often that is used. The zero value is ready.
type Coverage struct {
	Nodes []*CoveredNode // in the order they were first loaded
	index map[place]*CoveredNode
}

// A CoveredNode is one element of a tree file.
type CoveredNode struct {
	Pos     source.Pos
	Name    string
	Reached bool
}

// A place tells apart elements that share a line, too.
type place struct {
	file   string
	line   int
	name   string
	parent *CoveredNode
	child  int
}

// Unreached returns the nodes that no scenario ticked.
func (c *Coverage) Unreached() (nodes []*CoveredNode) {
	for _, n := range c.Nodes {
		if !n.Reached {
			nodes = append(nodes, n)
		}
	}
	return nodes
}

// add notes the nodes of a tree, and returns the function that marks one as reached.
func (c *Coverage) add(tree *bt.Tree) func(*bt.Node) {
	if c == nil || tree == nil {
		return func(*bt.Node) {}
	}
	if c.index == nil {
		c.index = map[place]*CoveredNode{}
	}
	byID, absolute := make([]*CoveredNode, tree.Len()), map[string]string{}
	var visit func(n *bt.Node, parent *CoveredNode, child int)
	visit = func(n *bt.Node, parent *CoveredNode, child int) {
		pos := n.Pos()
		if absolute[pos.File] == "" {
			absolute[pos.File], _ = filepath.Abs(pos.File)
		}
		key := place{absolute[pos.File], pos.Line, n.Name(), parent, child}
		if c.index[key] == nil {
			c.index[key] = &CoveredNode{Pos: pos, Name: n.Name()}
			c.Nodes = append(c.Nodes, c.index[key])
		}
		if byID[n.ID()], parent = c.index[key], c.index[key]; n.Manifest().Kind == bt.KindSubTree {
			parent = nil
		}
		for i := range n.NumChildren() {
			visit(n.Child(i), parent, i)
		}
	}
	visit(tree.Root(), nil, 0)
	return func(n *bt.Node) { byID[n.ID()].Reached = true }
}
