package nav2

import "github.com/btexec/btexec/pkg/bt"

var recoveryNodeType = &bt.Manifest{
	Tag: "RecoveryNode", Kind: bt.KindControl, MinChildren: 2, MaxChildren: 2,
	Description: "Runs its first child; when that fails, runs the second and, if it succeeds, tries again.",
	Ports:       []bt.PortInfo{{Name: "number_of_retries", Type: bt.TypeInt, Default: "1", Description: "How often to recover."}},
	Traits:      bt.Traits{Declared: true, Memory: true, NoLocals: true},
	Build: func(b *bt.Builder) (bt.Behavior, error) {
		r := &recoveryNode{limit: number{b.Port("number_of_retries"), notNegative}}
		b.Keep(&r.at, &r.retries)
		b.AtEnd(r.rewind)
		return r, r.limit.check()
	},
}

// retriesPerTick keeps a tick short when both children finish at once.
const retriesPerTick = 100

type recoveryNode struct {
	limit   number
	at      int // 1 while recovering
	retries int
}

func (r *recoveryNode) Tick(n *bt.Node) bt.Status {
	for {
		child := n.Child(r.at)
		switch status := child.Tick(); {
		case status == bt.Running:
			return status
		case r.at == 0 && status == bt.Failure && float64(r.retries) < r.limit.get(n):
			r.at = 1
		case r.at == 1 && status == bt.Success:
			r.at = 0
			r.retries++
			if r.retries%retriesPerTick == 0 {
				child.Reset()
				return n.Yield()
			}
		case r.at == 1 && status == bt.Skipped:
			r.at = 0 // and, as in Nav2, the retries so far still count next time
			return bt.Failure
		default:
			r.rewind()
			return status
		}
		child.Reset()
	}
}

func (r *recoveryNode) rewind()       { r.at, r.retries = 0, 0 }
func (r *recoveryNode) Halt(*bt.Node) { r.rewind() }
func (r *recoveryNode) Place() int    { return r.at }
