package replay

import (
	"encoding/json"
	"errors"
	"slices"

	"github.com/btexec/btexec/internal/watch/journal"
)

const (
	// A part has at least minPart bytes of frames. It has several times as many as its key frame, so
	// that those cost little, and a share of all before it, so that the number of parts stays small.
	minPart    = 256 << 10
	keysInPart = 4
	partShare  = 4096

	maxMarks = 24 // in the outline of a part
)

// A Part is a stretch of a recording that opens by itself. Its JSON form is its outline.
type Part struct {
	From     float64 `json:"from"` // on the timeline
	To       float64 `json:"to"`
	Time     int64   `json:"time"`     // of its first frame
	Bytes    int     `json:"bytes"`    // of its frames
	Progress float64 `json:"progress"` // the share of the recording up to its end

	Events  eventList `json:"events"`
	Causes  eventList `json:"causes"`
	Marks   []mark    `json:"marks,omitempty"` // its causes, or some of them, evenly spread
	Longest float64   `json:"longest"`         // tick, in microseconds
	Running bool      `json:"running"`         // a run was under way at some time in it
	Changes bool      `json:"changes"`         // the tree did something

	frames block
}

// An eventList is a part's share of the recording's events, which are numbered from 0.
type eventList struct {
	First int `json:"first"`
	End   int `json:"end"`
	lines block
}

// A mark is where a cause is.
type mark struct {
	position
	Frame  int    `json:"frame"` // within its part
	Kind   string `json:"kind"`
	Status string `json:"status,omitempty"`
}

func (m mark) gravity() int {
	switch {
	case m.Gap > 0 || m.Kind == journal.TreeLoaded:
		return 2
	case m.Status == string(journal.Failure):
		return 1
	}
	return 0
}

// A placedEvent is an event, and where its frame is.
type placedEvent struct {
	journal.Event
	Time  int64 `json:"time"`
	Part  int   `json:"part"`
	Frame int   `json:"frame"`
}

// A position is a place on the timeline, which counts milliseconds and never runs backward.
type position struct {
	At  float64 `json:"at"`
	Gap float64 `json:"gap,omitempty"` // how much of the timeline before it stands for a gap in the record
}

// A gap in the record takes this many milliseconds of the timeline, however long it was.
const shortestGap, longestGap = 500, 10_000

type timeline struct {
	position
	begun bool
	time  int64
}

func (t *timeline) advance(f *journal.Frame) {
	step := min(max(float64(f.Time-t.time)/1e3, 0), longestGap)
	t.Gap = 0
	if !t.begun {
		step = 0
	} else if slices.ContainsFunc(f.Events, journal.Event.FollowsGap) {
		step = max(step, shortestGap)
		t.Gap = step
	}
	t.At, t.time, t.begun = t.At+step, f.Time, true
}

// A cutter gathers frames into parts.
type cutter struct {
	spool  *spool
	state  journal.State
	timing journal.Timing // the latest
	clock  timeline
	line   []byte

	parts, bytes           int   // that have been cut
	part                   *Part // nil between two
	count, keyBytes        int   // of its frames
	eventCount, causeCount int   // since the start of the recording
	frames, events, causes *packer
}

func newCutter(s *spool) *cutter {
	return &cutter{spool: s, frames: newPacker(), events: newPacker(), causes: newPacker()}
}

// add takes the next frame. Its line may be nil.
func (c *cutter) add(f *journal.Frame, line []byte) {
	if c.part == nil {
		c.begin(f)
	}
	if line == nil {
		c.line = f.AppendLine(c.line[:0])
		line = c.line[:len(c.line)-1]
	}
	c.clock.advance(f)
	c.state.Apply(f)
	if f.Tree != nil || f.Timing.Ticks > 0 {
		c.timing = f.Timing
	}
	for _, e := range f.Events {
		c.addEvent(placedEvent{Event: e, Time: f.Time, Part: c.parts, Frame: c.count})
	}
	c.addLine(line)

	p := c.part
	p.To, p.Longest = c.clock.At, max(p.Longest, f.Timing.Max)
	p.Running = p.Running || c.state.Run.State == "running" && c.state.Run.Result == ""
	p.Changes = p.Changes || len(f.Events) > 0 || len(f.Transitions) > 0
}

// begin starts a part with the state that the one before it ends in.
func (c *cutter) begin(next *journal.Frame) {
	c.part = &Part{From: c.clock.At, Time: next.Time, Events: eventList{First: c.eventCount}, Causes: eventList{First: c.causeCount}}
	c.count, c.keyBytes = 0, 0
	if c.state.Tree == nil {
		return
	}
	key := c.state.Key()
	key.Timing = c.timing
	c.line = key.AppendLine(c.line[:0])
	c.addLine(c.line[:len(c.line)-1])
	c.part.Time, c.keyBytes = key.Time, len(c.line)
}

func (c *cutter) addLine(line []byte) {
	c.frames.addLine(line)
	c.part.Bytes += len(line)
	c.count++
}

func (c *cutter) addEvent(e placedEvent) {
	line, _ := json.Marshal(e) // it has only strings and integers
	c.events.addLine(line)
	c.eventCount++
	if e.Cause {
		c.causes.addLine(line)
		c.causeCount++
		c.part.Marks = append(c.part.Marks, mark{position: c.clock.position, Frame: e.Frame, Kind: e.Kind, Status: e.Status})
	}
}

func (c *cutter) full() bool {
	return c.part.Bytes >= max(minPart, keysInPart*c.keyBytes, c.bytes/partShare)
}

// cut ends the part, and returns it if it has any frames.
func (c *cutter) cut() (*Part, error) {
	p := c.part
	if p == nil {
		return nil, nil
	}
	c.part, c.parts, c.bytes = nil, c.parts+1, c.bytes+p.Bytes
	p.Events.End, p.Causes.End = c.eventCount, c.causeCount
	p.thinMarks()
	var errs [3]error
	p.frames, errs[0] = c.spool.keep(c.frames.take())
	p.Events.lines, errs[1] = c.spool.keep(c.events.take())
	p.Causes.lines, errs[2] = c.spool.keep(c.causes.take())
	if err := errors.Join(errs[:]...); err != nil {
		return nil, err
	}
	return p, nil
}

// thinMarks keeps one mark in each equal share of the part: the last of the gravest.
func (p *Part) thinMarks() {
	if len(p.Marks) <= maxMarks {
		return
	}
	share := func(m mark) int { return min(int((m.At-p.From)/max(p.To-p.From, 1)*maxMarks), maxMarks-1) }
	kept := make([]mark, 0, maxMarks)
	for _, m := range p.Marks {
		last := len(kept) - 1
		if last < 0 || share(kept[last]) != share(m) {
			kept = append(kept, m)
		} else if m.gravity() >= kept[last].gravity() {
			kept[last] = m
		}
	}
	p.Marks = kept
}
