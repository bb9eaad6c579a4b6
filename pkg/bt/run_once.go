package bt

var _ = builtin(Manifest{
	Tag: "RunOnce", Kind: KindDecorator,
	Description: "Runs its child to the end once in the life of the tree.",
	Ports: []PortInfo{
		{Name: "then_skip", Type: TypeBool, Default: "true", Description: "Afterwards return SKIPPED, or if false the child's result."},
	},
	Build: func(b *Builder) (Behavior, error) {
		r := &runOnce{thenSkip: b.Port("then_skip")}
		b.Keep(&r.result)
		return r, nil
	},
})

type runOnce struct {
	thenSkip *Port
	result   Status
}

func (r *runOnce) Tick(n *Node) Status {
	switch {
	case r.result == Idle:
		status := n.tickChild()
		if status.Completed() {
			r.result = status
		}
		return status
	case r.thenSkip.entry != nil && !r.thenSkip.IsSet() || r.thenSkip.Bool():
		return Skipped
	}
	return r.result
}
