package groot2

import (
	"cmp"
	"encoding/binary"
	"slices"

	"github.com/btexec/btexec/internal/watch/journal"
)

const (
	idle      = 0
	idleAfter = 10 // plus the status before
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
