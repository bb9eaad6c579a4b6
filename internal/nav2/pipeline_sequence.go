package nav2

import "github.com/btexec/btexec/pkg/bt"

var pipelineSequenceType = &bt.Manifest{
	Tag: "PipelineSequence", Kind: bt.KindControl,
	Description: "Ticks its children from the first on every tick, passing over earlier ones that are running again.",
	Traits:      bt.Traits{Declared: true, Reactive: true, Concurrent: true},
	Build: func(b *bt.Builder) (bt.Behavior, error) {
		p := &pipelineSequence{}
		b.Keep(&p.furthest)
		return p, nil
	},
}

type pipelineSequence struct {
	furthest int // of the children that have been running
}

func (p *pipelineSequence) Tick(n *bt.Node) bt.Status {
	result := bt.Skipped
	for i := range n.NumChildren() {
		switch status := n.Child(i).Tick(); {
		case status == bt.Failure:
			p.furthest = 0
			return status
		case status == bt.Running && i >= p.furthest:
			p.furthest = i
			return status
		case status != bt.Skipped:
			result = bt.Success
		}
	}
	p.furthest = 0
	return result
}

func (p *pipelineSequence) Halt(*bt.Node) { p.furthest = 0 }
