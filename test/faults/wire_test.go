package faults

import (
	"slices"

	"github.com/btexec/btexec/pkg/ros"
	"github.com/btexec/btexec/pkg/ros/memnet"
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
	newest map[string]bool // by guard
}

func (t *wire) Next(ev *ros.Event) bool {
	if t.hiding {
		return false
	}
	if len(t.ahead) == 0 {
		return t.take(ev)
	}
	*ev, t.ahead = t.ahead[0], t.ahead[1:]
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
