package bt

var _ = builtin(Manifest{
	Tag: "ParallelAll", Kind: KindControl, Traits: Traits{Concurrent: true},
	Description: "Ticks every unfinished child until all have finished.",
	Ports: []PortInfo{
		{Name: "max_failures", Type: TypeInt, Default: "1", Description: "Failures that make it fail; -1 is all children."},
	},
	Build: func(b *Builder) (Behavior, error) {
		p := &parallelAll{b.Port("max_failures")}
		return p, checkThresholds(p.maxFailures)
	},
})

type parallelAll struct{ maxFailures *Port }

func (p *parallelAll) Tick(n *Node) Status {
	fatal, _ := p.maxFailures.threshold()
	var running, failures, skipped int
	for i := range n.children {
		child := &n.children[i]
		if !child.status.Completed() {
			child.Tick()
		}
		switch child.status {
		case Success:
		case Failure:
			failures++
		case Skipped:
			skipped++
		default:
			running++
		}
	}
	switch {
	case running > 0:
		return Running
	case skipped == len(n.children):
		return Skipped
	}
	return n.finish(SuccessIf(failures < fatal))
}
