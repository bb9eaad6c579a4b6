package btxml

import (
	"strings"

	"github.com/btexec/btexec/internal/runtime/limits"
	"github.com/btexec/btexec/pkg/bt"
)

// tooManyNames finds the leaf with which a tree passes the limit on actions, or that on topics and
// services. A name that comes from the blackboard counts once, though it may take many values.
func (l *linter) tooManyNames() {
	type use struct{ role, name string }
	actions, endpoints := map[use]bool{}, map[use]bool{}
	for n := range l.tree.Nodes() {
		count := func(named map[use]bool, limit int, what, role, name string) {
			if name == "" || len(named) > limit {
				return
			}
			named[use{role, rosName(n, name)}] = true
			if len(named) > limit {
				l.flag(n, "", true, "too-many-names", "with %s, the tree names more than the limit of %d %s", Title(n), limit, what)
			}
		}
		m := n.Manifest()
		count(actions, limits.Actions, "actions", "action", m.Server)
		for _, u := range [...]use{
			{"condition", m.Topic}, {"wait", m.Awaits}, {"call", m.Service}, {"publish", m.Stream}, {"publish", m.Publishes},
		} {
			count(endpoints, limits.Endpoints, "topics and services", u.role, u.name)
		}
	}
}

// rosName returns a name from a node's Traits with its ports filled in, as by portText. Two nodes get
// the same text if they mean the same name, in a node with no namespace.
func rosName(n *bt.Node, name string) string {
	for _, p := range n.Ports() {
		if placeholder := "{" + p.Info().Name + "}"; strings.Contains(name, placeholder) {
			name = strings.ReplaceAll(name, placeholder, portText(p))
		}
	}
	return strings.TrimPrefix(name, "/")
}
