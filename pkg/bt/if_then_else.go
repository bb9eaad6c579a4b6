package bt

var _ = builtin(Manifest{
	Tag: "IfThenElse", Kind: KindControl, MinChildren: 2, MaxChildren: 3, Traits: Traits{Memory: true},
	Description: "Ticks its first child once, then stays in the second if that succeeded, else in the third.",
	Build:       Shared(ifThenElse{}),
})

type ifThenElse struct{}

func (ifThenElse) Tick(n *Node) Status {
	condition := &n.children[0]
	if !condition.status.Completed() {
		condition.Tick()
	}
	return n.tickBranch(condition.status)
}

// tickBranch ticks the child that a condition's result chooses, if there is one.
func (n *Node) tickBranch(condition Status) Status {
	status := condition
	switch {
	case condition == Success:
		status = n.children[1].Tick()
	case condition == Failure && len(n.children) == 3:
		status = n.children[2].Tick()
	}
	if status != Running {
		n.ResetChildren()
	}
	return status
}
