package trace

import (
	"fmt"
	"strings"

	"github.com/btexec/btexec/pkg/bt"
)

// Stub reads "Tag=RUNNING,SUCCESS" and returns a type of leaf to register. It takes any ports, and
// returns the next of its statuses on each tick, wrapping round. Each use has its own cursor, which
// a halt does not move. A status may be in any case, or just S, F or R.
func (t *Tracer) Stub(text string) (*bt.Manifest, error) {
	tag, list, ok := strings.Cut(text, "=")
	if tag = strings.TrimSpace(tag); !ok || tag == "" {
		return nil, fmt.Errorf("%q is not a stub; write one as Tag=RUNNING,SUCCESS", text)
	}
	var statuses []bt.Status
	for name := range strings.SplitSeq(strings.ToUpper(list), ",") {
		name = strings.TrimSpace(name)
		status, ok := initials[name]
		if !ok {
			var err error
			if status, err = bt.ParseStatus(name); err != nil {
				return nil, fmt.Errorf("stub %s: %w", tag, err)
			}
		}
		statuses = append(statuses, status)
	}
	fixed := &constant{statuses[0]}
	return &bt.Manifest{Tag: tag, Kind: bt.KindAction, AnyPorts: true, Build: func(*bt.Builder) (bt.Behavior, error) {
		var stub bt.Behavior = fixed
		if len(statuses) > 1 {
			stub = &cycle{statuses: statuses}
		}
		if t.Format != Summary {
			stub = listed{stub, t}
		}
		return stub, nil
	}}, nil
}

var initials = map[string]bt.Status{"S": bt.Success, "F": bt.Failure, "R": bt.Running}

type constant struct{ status bt.Status }

func (c *constant) Tick(*bt.Node) bt.Status { return c.status }

type cycle struct {
	statuses []bt.Status
	next     int
}

func (c *cycle) Tick(*bt.Node) bt.Status {
	status := c.statuses[c.next]
	if c.next++; c.next == len(c.statuses) {
		c.next = 0
	}
	return status
}

// listed is a stub that takes down what it does.
type listed struct {
	stub   bt.Behavior
	tracer *Tracer
}

func (l listed) Tick(n *bt.Node) bt.Status {
	status := l.stub.Tick(n)
	l.tracer.leaves = append(l.tracer.leaves, n.Tag()+":"+status.String())
	return status
}

func (l listed) Halt(n *bt.Node) { l.tracer.leaves = append(l.tracer.leaves, n.Tag()+":HALTED") }
