package verify

import (
	"fmt"
	"slices"
	"strings"

	"github.com/btexec/btexec/pkg/bt"
	"github.com/btexec/btexec/pkg/btxml"
)

// A safety property must hold at the end of every tick.
type safety struct {
	text   string
	guard  guard
	groups [][]int // the actions that it is about, by ID; a guard has one group
	// broken returns the running nodes that break it, or nil.
	broken func(running func(id int) bool, state guardState) []int
}

// A guard is the uses of one condition with the same ports. The zero guard has none.
type guard struct {
	name    string
	uses    map[int]bool // by node ID
	negated bool
	steady  bool     // see likeness.steady
	caveats []string // of a proof
}

func (g guard) asks(q *question) bool { return q.alike != nil && g.uses[q.node.ID()] }

// guardState is what a tick has learnt of the guard. One that it never asked may well be false.
type guardState uint8

const (
	unasked guardState = iota
	holds
	fails
)

// tripped returns the result that must stop the actions.
func (g guard) tripped() bt.Status { return bt.SuccessIf(g.negated) }

func (g guard) after(q *question, word int) guardState {
	if q.aborts(word) || q.statuses[word] == g.tripped() {
		return fails
	}
	return holds
}

func (g guard) alarm() string { return fmt.Sprintf("%s is %t", g.name, g.negated) }

func (m *model) safetyProperties(opts Options) ([]safety, error) {
	subject, actions := "no action runs", m.appendActions(nil, m.tree.Root())
	if len(opts.Actions) > 0 {
		var err error
		if actions, err = m.actions(opts.Actions...); err != nil {
			return nil, err
		}
		subject = "none of " + strings.Join(opts.Actions, ", ") + " runs"
	}
	// A service call must not be awaited either, but a halt does not stop it as it stops a goal.
	covered := among(actions, func(id int) bool { return m.tree.Node(id).Manifest().Service == "" })
	if covered == nil && len(opts.Actions) > 0 {
		covered = actions
	}
	var properties []safety
	for _, text := range opts.Guards {
		guards, err := m.guards(text)
		if err != nil {
			return nil, err
		}
		for _, g := range guards {
			properties = append(properties, safety{subject + " while " + g.alarm(), g, [][]int{covered}, func(running func(int) bool, state guardState) []int {
				if state == holds {
					return nil
				}
				return among(actions, running)
			}})
		}
	}
	for _, texts := range opts.Exclusive {
		p, err := m.exclusive(texts)
		if err != nil {
			return nil, err
		}
		properties = append(properties, p)
	}
	return properties, nil
}

func among(ids []int, keep func(id int) bool) (kept []int) {
	for _, id := range ids {
		if keep(id) {
			kept = append(kept, id)
		}
	}
	return kept
}

// guards returns a guard for each set of ports with which the tree uses a condition.
func (m *model) guards(text string) ([]guard, error) {
	name, negated := strings.CutPrefix(text, "!")
	nodes, err := m.find(name)
	if t := m.catalog.Nodes.Lookup(name); err != nil && t != nil && t.Kind == bt.KindCondition {
		return []guard{{name: name, negated: negated}}, nil // a tree that never asks is not guarded
	} else if err != nil {
		return nil, err
	}
	uses := map[string]map[int]bool{}
	for _, q := range m.questions {
		if q.alike != nil {
			if uses[q.alike.signature] == nil {
				uses[q.alike.signature] = map[int]bool{}
			}
			uses[q.alike.signature][q.node.ID()] = true
		}
	}
	var guards []guard
	for _, n := range nodes {
		q := m.sites[n.ID()].leaf
		if q == nil || q.alike == nil {
			return nil, n.Pos().Errorf("%s cannot be a guard: it is not a condition that the world decides", btxml.Title(n))
		}
		if same := uses[q.alike.signature]; same != nil {
			g := guard{name: withPorts(n), uses: same, negated: negated, steady: q.alike.steady()}
			g.caveats = m.guardCaveats(g)
			guards = append(guards, g)
			delete(uses, q.alike.signature)
		}
	}
	return guards, nil
}

func withPorts(n *bt.Node) string {
	text := n.Name()
	for _, a := range n.Attrs() {
		if !strings.HasPrefix(a.Name, "_") {
			text += fmt.Sprintf(" %s=%q", a.Name, a.Value)
		}
	}
	return text
}

// exclusive forbids running actions from two of the texts, or any two if there is only one text.
func (m *model) exclusive(texts []string) (safety, error) {
	p := safety{text: strings.Join(texts, " and ") + " never run together"}
	if len(texts) == 1 {
		p.text, texts = "no two of "+texts[0]+" run together", []string{texts[0], texts[0]}
	}
	groups := make([][]int, len(texts))
	for i, text := range texts {
		var err error
		if groups[i], err = m.actions(text); err != nil {
			return p, err
		}
	}
	p.groups = groups
	p.broken = func(isRunning func(int) bool, _ guardState) []int {
		var earlier []int
		for _, group := range groups {
			running := among(group, isRunning)
			for _, id := range running {
				if i := slices.IndexFunc(earlier, func(other int) bool { return other != id }); i >= 0 {
					return []int{min(earlier[i], id), max(earlier[i], id)}
				}
			}
			earlier = append(earlier, running...)
		}
		return nil
	}
	return p, nil
}
