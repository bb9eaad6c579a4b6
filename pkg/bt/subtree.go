package bt

import "github.com/btexec/btexec/pkg/script"

const (
	subTreeIDAttr = "ID"
	autoremapAttr = "_autoremap"
	sharedAttr    = "__shared_blackboard" // from version 3: use the outer blackboard itself
)

// SubTree gives root a blackboard of its own. With adds a remapping ("{key}"), a literal or _autoremap.
func SubTree(id string, root *Spec) *Spec { return subTreeType.New(root).With(subTreeIDAttr, id) }

var subTreeType = builtin(Manifest{
	Tag: "SubTree", Kind: KindSubTree, AnyPorts: true, Build: Shared(&relabel{Success, Failure, Skipped}),
	Description: "Runs another tree, which gets a blackboard of its own.",
})

// innerBlackboard returns the blackboard of the tree under a SubTree node.
func (n *Node) innerBlackboard() *Blackboard {
	if a, ok := findAttr(n.Attrs(), sharedAttr); ok && a.isTrue() {
		return n.Blackboard()
	}
	b := n.tree.newBlackboard(n.Blackboard(), n)
	b.remap(n)
	return b
}

func (a Attr) isTrue() bool {
	on, _ := TypeBool.Parse(a.Value) // checked with the other attributes
	return on.Int() != 0
}

// remap applies the attributes of a SubTree node to its blackboard.
func (b *Blackboard) remap(n *Node) {
	for _, a := range n.Attrs() {
		switch key, linked := a.Link(); {
		case a.Name == autoremapAttr:
			b.autoremap = a.isTrue()
		case a.reserved() || a.Name == subTreeIDAttr:
		case linked:
			if b.remaps == nil {
				b.remaps = map[string]string{}
			}
			b.remaps[a.Name] = key
		default:
			value, ok := script.ParseNumber(a.Value)
			if !ok {
				value = script.String(a.Value)
			}
			e := b.add(a.Name)
			e.Set(value)
			e.Writer = n
		}
	}
}
