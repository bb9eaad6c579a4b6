//go:build cgo && linux

package dds

import (
	"sync/atomic"
	"time"

	"github.com/btexec/btexec/pkg/ros"
)

// DDS never says that discovery is complete, so a new participant waits. It counts the wait in steps,
// so that a stall of the whole process, in which it hears nothing, is one step however long it lasts.
const (
	discoveryStep = 50 * time.Millisecond

	// usualSteps gives every participant that is there the time to answer.
	usualSteps = 14
	// slowSteps is for transports on which that answer may be missed. Fast DDS repeats it after 3 s.
	slowSteps = 70
	// extraSteps is the longest further wait for a participant that has answered but shown no writer.
	extraSteps = 40
)

// discovery decides when the endpoints that were there before the participant have been reported.
type discovery struct {
	steps      atomic.Int32
	over       atomic.Bool
	leastSteps int32
	silent     map[ros.Prefix]bool // whether each participant has yet to show a writer
}

// start counts the steps on a goroutine, which calls wake whenever discovery may be over.
func (d *discovery) start(leastSteps int32, wake func()) {
	d.leastSteps, d.silent = leastSteps, map[ros.Prefix]bool{}
	go func() {
		for !d.over.Load() && d.steps.Load() < leastSteps+extraSteps {
			time.Sleep(discoveryStep)
			if d.steps.Add(1) >= leastSteps {
				wake()
			}
		}
	}()
}

func (d *discovery) participantFound(p ros.Prefix) {
	if _, known := d.silent[p]; !known && !d.over.Load() {
		d.silent[p] = true
	}
}

func (d *discovery) writerFound(p ros.Prefix) {
	if !d.over.Load() {
		d.silent[p] = false
	}
}

// ends reports true once, when discovery is over.
func (d *discovery) ends() bool {
	steps := d.steps.Load()
	if d.over.Load() || steps < d.leastSteps {
		return false
	}
	for _, silent := range d.silent {
		if silent && steps < d.leastSteps+extraSteps {
			return false
		}
	}
	d.stop()
	return true
}

func (d *discovery) stop() {
	d.over.Store(true)
	d.silent = nil
}
