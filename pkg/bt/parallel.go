package bt

import (
	"cmp"
	"slices"

	"github.com/btexec/btexec/pkg/script"
)

var _ = builtin(Manifest{
	Tag: "Parallel", Kind: KindControl, Traits: Traits{Concurrent: true},
	Description: "Ticks every unfinished child, until enough have succeeded or failed.",
	Ports: []PortInfo{
		{
			Name: "success_count", Type: TypeInt, Default: "-1", Aliases: []string{"success_threshold", "threshold"},
			Description: "Successes needed to succeed; -1 is all children, -2 all but one.",
		},
		{
			Name: "failure_count", Type: TypeInt, Default: "1", Aliases: []string{"failure_threshold"},
			Description: "Failures needed to fail; -1 is all children.",
		},
	},
	Build: func(b *Builder) (Behavior, error) {
		successes, failures := b.Port("success_count"), b.Port("failure_count")
		if _, oldest := b.Attr("threshold"); oldest && !b.gives(failures) {
			// The oldest Parallel has one port, and fails only when it can no longer succeed.
			failures.own.Set(script.Int(-1))
		}
		p := new(parallel)
		b.Keep(&p.successes, &p.failures)
		return p, cmp.Or(p.needed.bind(successes), p.fatal.bind(failures))
	},
})

// gives reports whether an attribute, rather than the default, sets a port.
func (b *Builder) gives(p *Port) bool {
	return slices.ContainsFunc(b.Attrs(), func(a Attr) bool { return b.Manifest().Port(a.Name) == p.info })
}

type parallel struct {
	needed, fatal       threshold
	successes, failures int
}

func (p *parallel) Tick(n *Node) Status {
	p.needed.refresh()
	p.fatal.refresh()
	children, skipped := n.children, 0
	for i := range children {
		status := Running // a child that has finished changes no count either
		if child := &children[i]; !child.status.Completed() {
			status = n.tree.settle(child, child.run())
		}
		if status == Running && i > 0 {
			continue // the counts are as they were after the child before
		}
		switch status {
		case Success:
			p.successes++
		case Failure:
			p.failures++
		case Skipped:
			skipped++
		}
		needed := p.needed.count
		succeeded := p.successes >= needed || p.needed.fromEnd && p.successes+skipped >= needed
		if succeeded || p.failures == p.fatal.count || len(children)-p.failures < needed {
			p.Halt(n)
			return n.finish(SuccessIf(succeeded))
		}
	}
	if skipped == len(children) {
		return Skipped
	}
	return Running
}

func (p *parallel) Halt(*Node) { p.successes, p.failures = 0, 0 }
