package verify

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/btexec/btexec/pkg/bt"
	"github.com/btexec/btexec/pkg/source"
)

// names gives each node of a tree a label, and finds the nodes that users name.
type names struct {
	tree   *bt.Tree
	labels []string              // by ID: the node's name, and #1, #2... if others share it
	nodes  map[string][]*bt.Node // by label, name, tag and subtree ID
}

func newNames(tree *bt.Tree) *names {
	ns := &names{tree: tree, nodes: map[string][]*bt.Node{}}
	total, seen := map[string]int{}, map[string]int{}
	for n := range tree.Nodes() {
		total[n.Name()]++
	}
	for n := range tree.Nodes() {
		label := n.Name()
		if seen[label]++; total[label] > 1 {
			label = fmt.Sprintf("%s#%d", label, seen[label])
		}
		ns.labels = append(ns.labels, label)
		keys := []string{label, n.Name(), n.Tag()}
		if id, ok := n.Attr("ID"); ok {
			keys = append(keys, id)
		}
		for _, key := range slices.Compact(slices.Sorted(slices.Values(keys))) {
			ns.nodes[key] = append(ns.nodes[key], n)
		}
	}
	return ns
}

// find returns the nodes that text names: a label, name or tag, and perhaps port=value pairs.
func (ns *names) find(text string) ([]*bt.Node, error) {
	if nodes := ns.nodes[text]; nodes != nil {
		return nodes, nil
	}
	words := strings.Fields(text)
	ports := slices.IndexFunc(words, func(w string) bool { return strings.Contains(w, "=") })
	if ports < 0 {
		ports = len(words)
	}
	name := strings.Join(words[:ports], " ")
	nodes := slices.DeleteFunc(slices.Clone(ns.nodes[name]), func(n *bt.Node) bool {
		return slices.ContainsFunc(words[ports:], func(pair string) bool {
			port, want, _ := strings.Cut(pair, "=")
			value, _ := n.Attr(port)
			return value != strings.Trim(want, `"'`)
		})
	})
	if len(nodes) == 0 {
		hint := ""
		if ns.nodes[name] == nil {
			hint = source.Suggest(name, slices.Collect(maps.Keys(ns.nodes)))
		}
		return nil, source.Pos{File: ns.tree.Root().Pos().File}.Errorf("the tree has no node %q%s", text, hint)
	}
	return nodes, nil
}

// actions returns the IDs of the leaves that the texts name, and of the actions under the other
// nodes that they name.
func (m *model) actions(texts ...string) ([]int, error) {
	var ids []int
	for _, text := range texts {
		nodes, err := m.find(text)
		if err != nil {
			return nil, err
		}
		before := len(ids)
		for _, n := range nodes {
			if n.NumChildren() == 0 && n.Manifest().Builtin() && n.Manifest().Asynchronous() {
				ids = append(ids, n.ID())
			}
			ids = m.appendActions(ids, n)
		}
		if len(ids) == before {
			return nil, nodes[0].Pos().Errorf("%s is not an action that can be running", text)
		}
	}
	return slices.Compact(slices.Sorted(slices.Values(ids))), nil
}

func (m *model) appendActions(ids []int, n *bt.Node) []int {
	if q := m.sites[n.ID()].leaf; q != nil && q.async() {
		return append(ids, n.ID())
	}
	for i := range n.NumChildren() {
		// A wait for a message does nothing, and a clean-up is meant to run when all else has stopped.
		if child := n.Child(i); child.Manifest().Awaits == "" && (n.CleanUp() == nil || i == 0) {
			ids = m.appendActions(ids, child)
		}
	}
	return ids
}
