package faults

import (
	"bytes"
	"slices"
	"strings"

	"github.com/btexec/btexec/internal/runtime/roswire"
	"github.com/btexec/btexec/internal/testkit/memnet"
	"github.com/btexec/btexec/pkg/ros"
	"github.com/btexec/btexec/pkg/rosmsg"
)

type process = memnet.Participant

// A wire is the executor's transport. It notes the guards' values as they reach the process, and can
// make what is waiting arrive only during the next tick.
type wire struct {
	*process
	world  *world
	hiding bool
	ahead  []ros.Event
	newest map[string]bool     // by guard
	listed map[ros.GoalID]bool // the predecessors' goals that a status has shown
}

func (t *wire) Next(ev *ros.Event) bool {
	if t.hiding {
		return false
	}
	if len(t.ahead) > 0 {
		*ev, t.ahead = t.ahead[0], t.ahead[1:]
	} else if !t.take(ev) {
		return false
	}
	x := t.world.exec
	if ev.Kind != ros.Sample || x.born == 0 {
		return true
	}
	if p := x.Node().Graph().Peer(ev.Remote); p != nil && strings.HasSuffix(p.Topic, roswire.StatusSuffix) {
		for id := range t.world.sent {
			t.listed[id] = t.listed[id] || bytes.Contains(ev.Payload, id[:])
		}
	}
	return true
}

// lookAhead brings newest up to date with what the executor has not taken yet.
func (t *wire) lookAhead() {
	for ev := (ros.Event{}); t.take(&ev); {
		ev.Payload = slices.Clone(ev.Payload)
		t.ahead = append(t.ahead, ev)
	}
}

func (t *wire) take(ev *ros.Event) bool {
	if !t.process.Next(ev) {
		return false
	}
	for i, guard := range t.world.guards {
		if ev.Kind == ros.Sample && ev.Remote == guard.GUID() {
			t.newest[guardNames[i]] = ev.Payload[rosmsg.HeaderSize] != 0
		}
	}
	return true
}
