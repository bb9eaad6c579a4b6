package scenario

import (
	"fmt"
	"strings"
	"time"

	"github.com/btexec/btexec/pkg/bt"
)

const (
	traceLines      = 20
	wholeTraceLines = 10_000
	// traceChanges bounds the nodes shown for one tick.
	traceChanges = 16
)

// A trace keeps the last steps, log lines and ticks in which a node changed its status.
type trace struct {
	ring         []entry
	limit, count int
}

type entry struct {
	at          time.Duration
	label, text string
	tick        uint64 // if there is no label
	changes     []bt.Event
	more        int
}

func (t *trace) add(at time.Duration, label, text string) *entry {
	if t.count < t.limit {
		t.ring = append(t.ring, entry{})
	}
	e := &t.ring[t.count%t.limit]
	t.count++
	*e = entry{at: at, label: label, text: text, changes: e.changes[:0]}
	return e
}

func (t *trace) addChange(at time.Duration, tick uint64, change bt.Event) {
	var e *entry
	if t.count > 0 {
		e = &t.ring[(t.count-1)%t.limit]
	}
	if e == nil || len(e.changes) == 0 || e.tick != tick || e.at != at {
		e = t.add(at, "", "")
		e.tick = tick
	}
	if len(e.changes) < traceChanges {
		e.changes = append(e.changes, change)
	} else {
		e.more++
	}
}

func (t *trace) lines() []string {
	var lines []string
	for i := max(t.count-t.limit, 0); i < t.count; i++ {
		e := t.ring[i%t.limit]
		if e.label == "" {
			e.label, e.text = fmt.Sprint("tick ", e.tick), e.describeChanges()
		}
		lines = append(lines, fmt.Sprintf("%9.3fs  %-9s %s", e.at.Seconds(), e.label, e.text))
	}
	return lines
}

func (e *entry) describeChanges() string {
	var parts []string
	for _, change := range e.changes {
		status := change.To.String()
		if change.Halted() {
			status = "HALTED"
		}
		parts = append(parts, change.Node.Name()+" "+status)
	}
	if e.more > 0 {
		parts = append(parts, fmt.Sprintf("and %d more", e.more))
	}
	return strings.Join(parts, ", ")
}
