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
		n.tree.settle(condition, condition.run())
	}
	return n.tickBranch(condition.status)
}

// tickBranch ticks the child that a condition's result chooses, if there is one.
func (n *Node) tickBranch(condition Status) Status {
	status, branch := condition, 1+int(condition-Success)
	if condition.Completed() && branch < len(n.children) {
		child := &n.children[branch]
		status = n.tree.settle(child, child.run())
	}
	if status != Running {
		n.ResetChildren()
	}
	return status
}
