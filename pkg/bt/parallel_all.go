package bt

var _ = builtin(Manifest{
	Tag: "ParallelAll", Kind: KindControl, Traits: Traits{Concurrent: true},
	Description: "Ticks every unfinished child until all have finished.",
	Ports: []PortInfo{
		{Name: "max_failures", Type: TypeInt, Default: "1", Description: "Failures that make it fail; -1 is all children."},
	},
	Build: func(b *Builder) (Behavior, error) {
		p := new(parallelAll)
		return p, p.fatal.bind(b.Port("max_failures"))
	},
})

type parallelAll struct{ fatal threshold }

func (p *parallelAll) Tick(n *Node) Status {
	p.fatal.refresh()
	children, running := n.children, false
	for i := range children {
		if child := &children[i]; !child.status.Completed() {
			status := n.tree.settle(child, child.run())
			running = running || !status.Completed() && status != Skipped
		}
	}
	switch {
	case running:
		return Running
	case countWithStatus(children, Skipped) == len(children):
		return Skipped
	}
	return n.finish(SuccessIf(countWithStatus(children, Failure) < p.fatal.count))
}
