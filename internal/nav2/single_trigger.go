package nav2

import "github.com/btexec/btexec/pkg/bt"

var singleTriggerType = &bt.Manifest{
	Tag: "SingleTrigger", Kind: bt.KindDecorator,
	Description: "Runs its child to the end once, and then fails until it is reset.",
	Traits:      bt.Traits{Declared: true},
	Build: bt.Shared(bt.TickFunc(func(n *bt.Node) bt.Status {
		if n.Status().Completed() {
			return bt.Failure
		}
		return n.Child(0).Tick()
	})),
}
