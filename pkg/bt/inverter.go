package bt

var _ = builtin(relabel{onSuccess: Failure, onFailure: Success, onSkipped: Skipped}.manifest("Inverter",
	"Turns its child's SUCCESS into FAILURE, and its FAILURE into SUCCESS."))

// relabel is a decorator that only changes its child's result.
type relabel struct{ onSuccess, onFailure, onSkipped Status }

func (r relabel) manifest(tag, description string) Manifest {
	return Manifest{
		Tag: tag, Kind: KindDecorator, Description: description,
		Traits: Traits{Waits: r.onSuccess == Running}, Build: Shared(&r),
	}
}

func (r *relabel) Tick(n *Node) Status {
	child := &n.children[0]
	status := n.tree.settle(child, child.run())
	switch status {
	case Success:
		child.status, status = Idle, r.onSuccess
	case Failure:
		child.status, status = Idle, r.onFailure
	case Skipped:
		status = r.onSkipped
	}
	return status
}
