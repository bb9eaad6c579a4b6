package groot2

import (
	"cmp"
	"encoding/xml"
	"strconv"

	"github.com/btexec/btexec/internal/lazy"
	"github.com/btexec/btexec/internal/watch/journal"
	"github.com/btexec/btexec/pkg/bt"
	"github.com/btexec/btexec/pkg/btxml"
)

// xmlName matches the names that may stand as a tag or an attribute. Go nodes may have any.
var xmlName = lazy.Regexp(`^[\pL_][\pL\pN_.-]*$`)

type element struct {
	XMLName  xml.Name
	Attrs    []xml.Attr `xml:",any,attr"`
	Children []*element
	Model    *btxml.Model
}

// add appends a child, whose attributes are names and values in turn.
func (e *element) add(tag string, attrs ...string) *element {
	child := &element{XMLName: xml.Name{Local: tag}}
	child.set(attrs...)
	e.Children = append(e.Children, child)
	return child
}

func (e *element) set(attrs ...string) {
	for ; len(attrs) > 0; attrs = attrs[2:] {
		if xmlName().MatchString(attrs[0]) {
			e.Attrs = append(e.Attrs, xml.Attr{Name: xml.Name{Local: attrs[0]}, Value: attrs[1]})
		}
	}
}

// treeXML returns a BehaviorTree element for each scope, and then a model of the nodes' types.
func treeXML(tree *journal.Tree) ([]byte, error) {
	root := new(element).add("root", "BTCPP_format", "4")
	for _, scope := range tree.Scopes {
		root.add("BehaviorTree", "ID", scope.ID, "_fullpath", scope.Path)
	}
	elements := make([]*element, len(tree.Nodes))
	for id, n := range tree.Nodes {
		parent := root.Children[n.Scope]
		if id > 0 && tree.Nodes[n.Parent].Scope == n.Scope {
			parent = elements[n.Parent]
		}
		var e *element
		switch name := cmp.Or(n.Name, n.Tag); {
		case n.Kind == bt.KindSubTree.String():
			inner := tree.Scopes[tree.Nodes[id+1].Scope]
			e = parent.add("SubTree", "ID", inner.ID, "_fullpath", inner.Path)
		case xmlName().MatchString(n.Tag):
			e = parent.add(n.Tag, "name", name)
		default:
			e = parent.add(n.Kind, "ID", n.Tag, "name", name)
		}
		e.set("_uid", strconv.Itoa(int(uid(id))))
		for _, port := range n.Ports {
			if port.Name != "_uid" && port.Name != "_fullpath" { // as in a file that Groot2 saved
				e.set(port.Name, port.Text)
			}
		}
		elements[id] = e
	}
	root.Model = new(btxml.NewModel(tree.Types))
	return xml.Marshal(root)
}
