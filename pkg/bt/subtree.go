package bt

import "github.com/btexec/btexec/pkg/script"

const (
	subTreeIDAttr = "ID"
	autoremapAttr = "_autoremap"
)

// SubTree gives root a blackboard of its own. With adds a remapping ("{key}"), a literal or _autoremap.
func SubTree(id string, root *Spec) *Spec { return subTreeType.New(root).With(subTreeIDAttr, id) }

var subTreeType = builtin(Manifest{
	Tag: "SubTree", Kind: KindSubTree, AnyPorts: true, Build: Shared(&relabel{Success, Failure, Skipped}),
	Description: "Runs another tree, which gets a blackboard of its own.",
})

// remap applies the attributes of a SubTree node to its blackboard.
func (b *Blackboard) remap(n *Node) {
	for _, a := range n.Attrs() {
		switch key, linked := a.Link(); {
		case a.Name == autoremapAttr:
			on, _ := TypeBool.Parse(a.Value) // checked with the other attributes
			b.autoremap = on.Int() != 0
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
