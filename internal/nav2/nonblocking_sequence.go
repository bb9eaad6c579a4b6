package nav2

import "github.com/btexec/btexec/pkg/bt"

var nonblockingSequenceType = &bt.Manifest{
	Tag: "NonblockingSequence", Kind: bt.KindControl,
	Description: "Ticks all its children on every tick, until one fails or all succeed in the same tick.",
	Traits:      bt.Traits{Declared: true, Reactive: true, Concurrent: true},
	Build:       bt.Shared(bt.TickFunc(tickNonblocking)),
}

func tickNonblocking(n *bt.Node) bt.Status {
	result := bt.Skipped
	for i := range n.NumChildren() {
		switch status := n.Child(i).Tick(); {
		case status == bt.Failure:
			return status
		case status != bt.Skipped && result != bt.Running:
			result = status
		}
	}
	return result
}
