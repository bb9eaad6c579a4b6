package groot2

import (
	"cmp"
	"encoding/binary"
	"slices"

	"github.com/btexec/btexec/internal/watch/journal"
)

const (
	idle           = 0
	idleAfter      = 10 // plus the status before
	transitionSize = 9
	maxTransitions = 1000
)

// codes has no entry for a node that was skipped or never ticked, which is idle.
var codes = map[journal.Status]byte{journal.Running: 1, journal.Halted: 1, journal.Success: 2, journal.Failure: 3}

func uid(node int) uint16 { return uint16(node + 1) }

func groupByScope(tree *journal.Tree) []int {
	order := make([]int, len(tree.Nodes))
	for id := range order {
		order[id] = id
	}
	slices.SortStableFunc(order, func(a, b int) int { return cmp.Compare(tree.Nodes[a].Scope, tree.Nodes[b].Scope) })
	return order
}

func (m *Mirror) statuses() []byte {
	reply := make([]byte, 0, 3*len(m.order))
	for _, id := range m.order {
		node := m.state.Nodes[id]
		code := codes[node.Status]
		if code != idle && node.Phase != journal.Held {
			code += idleAfter
		}
		reply = append(binary.LittleEndian.AppendUint16(reply, uid(id)), code)
	}
	return reply
}

// record notes the transitions of a frame that is yet to be applied.
func (m *Mirror) record(f *journal.Frame) {
	elapsed := uint64(max(f.Time-m.recordingSince, 0))
	note := func(node int, code byte) {
		const timeBits = 48
		m.transitions = append(binary.LittleEndian.AppendUint64(m.transitions, elapsed|uint64(uid(node))<<timeBits), code)
	}
	for _, t := range f.Transitions {
		before, code := m.state.Nodes[t.Node], codes[t.Status]
		returned := code != idle && t.Status != journal.Halted && t.Phase != journal.Past
		if returned {
			note(t.Node, code)
		}
		wasHeld := before.Phase == journal.Held && codes[before.Status] != idle
		if t.Phase != journal.Held && (returned || wasHeld) {
			note(t.Node, idle)
		}
	}
	m.transitions = m.transitions[max(len(m.transitions)-maxTransitions*transitionSize, 0):]
}

func (m *Mirror) takeTransitions() []byte {
	taken := append([]byte{}, m.transitions...)
	m.transitions = m.transitions[:0]
	return taken
}
