package bt

import (
	"fmt"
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
		p := &parallel{successCount: b.Port("success_count"), failureCount: b.Port("failure_count")}
		if _, oldest := b.Attr("threshold"); oldest && !b.gives(p.failureCount) {
			// The oldest Parallel has one port, and fails only when it can no longer succeed.
			p.failureCount.own.Set(script.Int(-1))
		}
		b.Keep(&p.successes, &p.failures)
		return p, checkThresholds(p.successCount, p.failureCount)
	},
})

// gives reports whether an attribute, rather than the default, sets a port.
func (b *Builder) gives(p *Port) bool {
	return slices.ContainsFunc(b.Attrs(), func(a Attr) bool { return b.Manifest().Port(a.Name) == p.info })
}

type parallel struct {
	successCount, failureCount *Port
	successes, failures        int
}

func (p *parallel) Tick(n *Node) Status {
	needed, fromEnd := p.successCount.threshold()
	fatal, _ := p.failureCount.threshold()
	skipped := 0
	for i := range n.children {
		if child := &n.children[i]; !child.status.Completed() {
			switch child.Tick() {
			case Success:
				p.successes++
			case Failure:
				p.failures++
			case Skipped:
				skipped++
			}
		}
		succeeded := p.successes >= needed || fromEnd && p.successes+skipped >= needed
		if succeeded || p.failures == fatal || len(n.children)-p.failures < needed {
			p.Halt(n)
			return n.finish(SuccessIf(succeeded))
		}
	}
	if skipped == len(n.children) {
		return Skipped
	}
	return Running
}

func (p *parallel) Halt(*Node) { p.successes, p.failures = 0, 0 }

// threshold reads a number of children, where a negative one counts from the end.
func (p *Port) threshold() (count int, fromEnd bool) {
	count = p.Int()
	if count > len(p.node.children) {
		p.node.Abort(p.tooMany())
	} else if count < 0 {
		return max(len(p.node.children)+count+1, 0), true
	}
	return count, false
}

// checkThresholds checks literals at build time.
func checkThresholds(ports ...*Port) error {
	for _, p := range ports {
		if p.entry == nil && p.Value().Int() > int64(len(p.node.children)) {
			return p.tooMany()
		}
	}
	return nil
}

func (p *Port) tooMany() error {
	return fmt.Errorf("%s is %v, but the node has only %s", p.describe(), p.Value(), countChildren(len(p.node.children)))
}
