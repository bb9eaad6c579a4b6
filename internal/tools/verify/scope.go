package verify

import (
	"fmt"
	"slices"
	"strings"

	"github.com/btexec/btexec/pkg/bt"
)

// maxListed bounds the names in one line of a result.
const maxListed = 30

// enumerate joins names, each once.
func enumerate(names []string) string {
	var distinct []string
	count := map[string]int{}
	for _, name := range names {
		if count[name] == 0 {
			distinct = append(distinct, name)
		}
		count[name]++
	}
	for i, name := range distinct {
		if count[name] > 1 {
			distinct[i] = fmt.Sprintf("%s (%d uses)", name, count[name])
		}
	}
	if len(distinct) > maxListed {
		return fmt.Sprintf("%s and %d more", strings.Join(distinct[:maxListed], ", "), len(distinct)-maxListed)
	}
	return strings.Join(distinct, ", ")
}

// describeScope says which actions a proof covers, and what else the tree does that it leaves out.
func (m *model) describeScope(p safety) []string {
	covered := map[int]bool{}
	for _, id := range slices.Concat(p.groups...) {
		covered[id] = true
	}
	var covers, others, services, publishers, unstopped, instants []string
	for n := range m.tree.Nodes() {
		manifest, q := n.Manifest(), m.sites[n.ID()].leaf
		talksTo, declared := m.catalog.Interface(n.Tag())
		if covered[n.ID()] {
			covers = append(covers, n.Name())
		}
		if lasting := m.lasting[n]; lasting != nil && lasting.Lingers() {
			unstopped = append(unstopped, n.Name())
		}
		switch {
		case q == nil || manifest.Builtin() || q.alike != nil || manifest.Awaits != "":
		case manifest.Service != "":
			services = append(services, n.Name())
		case covered[n.ID()]:
		case q.async():
			others = append(others, n.Name())
		case talksTo.Kind == "publish":
			publishers = append(publishers, n.Name())
		case !declared:
			instants = append(instants, n.Name())
		}
	}
	var lines []string
	for _, list := range []struct {
		format string
		names  []string
	}{
		{"covers %s", covers},
		{"leaves out the other actions: %s", others},
		{"leaves out the publishers, whose last message may still be in force: %s", publishers},
		{"leaves out the last message of the streams with no `stop`, which may still be in force: %s", unstopped},
		{"leaves out the service calls, whose requests a halt does not take back: %s", services},
		{"leaves out the Go actions that finish at once: %s", instants},
	} {
		if list.names != nil {
			lines = append(lines, fmt.Sprintf(list.format, enumerate(list.names)))
		}
	}
	return append(lines, p.guard.caveats...)
}

// guardCaveats lists the ways in which a guard can pass without having heard from the world.
func (m *model) guardCaveats(g guard) (caveats []string) {
	for id := range m.sites {
		n := m.tree.Node(id)
		if !g.uses[id] {
			continue
		}
		if talksTo, _ := m.catalog.Interface(n.Tag()); talksTo.HasDefault && caveats == nil {
			caveats = append(caveats, fmt.Sprintf("leaves out a silent topic: the `default:` of %s then stands in for %s", n.Tag(), talksTo.Name))
		}
		if answer, _ := n.Attr("when_unknown"); answer != "" && !strings.EqualFold(answer, g.tripped().String()) {
			caveats = append(caveats, fmt.Sprintf("%v: because of when_unknown, actions may run while %s is unknown", n.Pos(), n.Name()))
		}
	}
	return caveats
}

// emptiness says why a property that holds is about nothing, or returns "". It looks for a
// little longer than the proof took.
func (v verifier) emptiness(p safety, proof Result) string {
	if len(p.groups[0]) == 0 {
		return "the tree has no action that runs, so there is nothing for a guard to stop"
	}
	if p.guard.name == "" && len(slices.Compact(slices.Sorted(slices.Values(slices.Concat(p.groups...))))) == 1 {
		return "it is about one action only"
	}
	if v.obstacles != nil {
		return ""
	}
	idle, guardTicked := slices.Clone(p.groups), p.guard.name == ""
	s := v.within(proof.work+2*firstEffort).newSearch(rules{guard: p.guard, interrupts: true}, true)
	s.seen = func(int, int, bt.Status, error) bool {
		guardTicked = guardTicked || s.mover.guarded != unasked
		idle = slices.DeleteFunc(idle, func(group []int) bool { return slices.ContainsFunc(group, v.running) })
		return len(idle) == 0
	}
	s.run()
	switch {
	case len(idle) == 0 || s.gaveUp != "":
		return ""
	case !guardTicked:
		return p.guard.name + " is never ticked, and no action that it should stop ever runs"
	}
	var names []string
	for _, id := range idle[0] {
		names = append(names, v.labels[id])
	}
	return "it holds only because these never run at all: " + enumerate(names)
}
