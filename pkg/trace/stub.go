package trace

import (
	"fmt"
	"strings"

	"github.com/btexec/btexec/pkg/bt"
)

// A Stub stands in for a type of leaf. It takes any ports, and returns the next of its statuses on
// each tick, wrapping round. Each use has its own cursor, which a halt does not move.
type Stub struct {
	Tag      string
	Statuses []bt.Status // at least one
}

// ParseStub reads "Tag=RUNNING,SUCCESS". A status may be in any case, or just S, F or R.
func ParseStub(text string) (Stub, error) {
	tag, list, ok := strings.Cut(text, "=")
	stub := Stub{Tag: strings.TrimSpace(tag)}
	if !ok || stub.Tag == "" {
		return Stub{}, fmt.Errorf("%q is not a stub; write one as Tag=RUNNING,SUCCESS", text)
	}
	for name := range strings.SplitSeq(strings.ToUpper(list), ",") {
		name = strings.TrimSpace(name)
		status, ok := initials[name]
		if !ok {
			var err error
			if status, err = bt.ParseStatus(name); err != nil {
				return Stub{}, fmt.Errorf("stub %s: %w", stub.Tag, err)
			}
		}
		stub.Statuses = append(stub.Statuses, status)
	}
	return stub, nil
}

var initials = map[string]bt.Status{"S": bt.Success, "F": bt.Failure, "R": bt.Running}

// Manifest returns the type of node to register.
func (s Stub) Manifest() *bt.Manifest {
	m := &bt.Manifest{Tag: s.Tag, Kind: bt.KindAction, AnyPorts: true, Build: bt.Shared(&constant{s.Statuses[0]})}
	if len(s.Statuses) > 1 {
		m.Build = func(*bt.Builder) (bt.Behavior, error) { return &cycle{statuses: s.Statuses}, nil }
	}
	return m
}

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
