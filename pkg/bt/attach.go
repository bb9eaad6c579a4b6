package bt

import "iter"

type attachment struct {
	node  *Node
	value any
}

// Attach leaves a value for whoever runs the tree, such as a part of the node that needs a connection.
func (b *Builder) Attach(value any) {
	b.tree.attachments = append(b.tree.attachments, attachment{b.Node, value})
}

// Attachments yields what the nodes have attached, in order of node ID.
func (t *Tree) Attachments() iter.Seq2[*Node, any] {
	return func(yield func(*Node, any) bool) {
		for _, a := range t.attachments {
			if !yield(a.node, a.value) {
				return
			}
		}
	}
}

// AfterPause has f called when the leaf stops being suspended: after the tick that started it
// again, or when it is halted without one. It lets a leaf drop what it kept for the pause.
func (b *Builder) AfterPause(f func()) {
	e := b.extend().extendRare()
	e.afterPause = append(e.afterPause, f)
}

func (n *Node) pauseEnded() {
	for _, f := range n.rare().afterPause {
		f()
	}
}
