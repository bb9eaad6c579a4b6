package bt

var _ = builtin(Manifest{
	Tag: "WhileDoElse", Kind: KindControl, MinChildren: 2, MaxChildren: 3, Traits: Traits{Reactive: true},
	Description: "Ticks its first child on every tick, then the second if that succeeded, else the third.",
	Build:       Shared(whileDoElse{}),
})

type whileDoElse struct{}

func (whileDoElse) Tick(n *Node) Status {
	condition := n.tickChild()
	if condition != Success {
		n.children[1].Reset()
	}
	if condition != Failure {
		resetAll(n.children[2:])
	}
	return n.tickBranch(condition)
}
