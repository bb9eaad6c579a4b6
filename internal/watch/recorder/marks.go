package recorder

import (
	"bytes"
	"fmt"
	"reflect"
	"slices"
	"strconv"
	"time"

	"github.com/btexec/btexec/internal/watch/journal"
	"github.com/btexec/btexec/pkg/source"
)

// A marker adds an event to the first frame after each break in a recording: a restart, dropped
// frames or damage. The executor cannot write these, since they are only seen afterwards.
//
// Key frames without Started come from a release that wrote no event for a reload, and did not date
// its halts. The marker works those out as well.
type marker struct {
	key      journal.Frame // the latest key frame's Tree, Started and Dropped
	time     int64         // of the latest frame
	tick     uint64
	ticked   bool // the tree has a node with a status
	shutDown bool
	halt     journal.LastHalt
	damage   *stretch // being skipped
}

// A stretch is a run of lines that cannot be used.
type stretch struct {
	pos   source.Pos
	cause error
	lines int
	time  int64 // the last that any of them gives
}

func (s *stretch) skip(line []byte) {
	s.lines++
	digits, _, _ := bytes.Cut(bytes.TrimPrefix(line, []byte(`{"time":`)), []byte(","))
	if time, err := strconv.ParseInt(string(digits), 10, 64); err == nil {
		s.time = time
	}
}

// lastFrame returns a frame that marks damage which no key frame has ended, or nil.
func (m *marker) lastFrame() *journal.Frame {
	if m.damage == nil || m.key.Tree == nil {
		return nil
	}
	return &journal.Frame{Time: max(m.time, m.damage.time), Tick: m.tick, Events: []journal.Event{m.damage.event()}}
}

func (s *stretch) event() journal.Event {
	return journal.Mark(journal.Damaged, fmt.Sprintf("the recording is damaged at %v; lines skipped before this: %d", s.pos, s.lines))
}

// mark takes the next valid frame, and reports whether it changed it.
func (m *marker) mark(f *journal.Frame) (changed bool) {
	if f.Tree != nil {
		// A copy of what a Reader gave has its marks already.
		marks := slices.DeleteFunc(m.breaksBefore(f), func(e journal.Event) bool { return hasEvent(f, e.Kind) })
		f.Events, changed = append(marks, f.Events...), len(marks) > 0
		m.shutDown = m.shutDown && !hasEvent(f, journal.Restarted)
		m.key = journal.Frame{Tree: f.Tree, Started: f.Started, Dropped: f.Dropped}
		m.damage, m.ticked = nil, false
		if changed || m.halt.HaltTime == 0 {
			m.halt = f.Run.LastHalt
		}
	}
	m.time, m.tick = f.Time, f.Tick
	m.ticked = m.ticked || len(f.Transitions) > 0
	m.shutDown = m.shutDown || hasEvent(f, journal.ShutDown)
	if m.key.Started == 0 {
		m.halt.Follow(f)
		if f.Run.Halt != "" && f.Run.HaltTime == 0 {
			f.Run.LastHalt, changed = m.halt, true
		}
	}
	return changed
}

func hasEvent(f *journal.Frame, kind string) bool {
	return slices.ContainsFunc(f.Events, func(e journal.Event) bool { return e.Kind == kind })
}

// breaksBefore returns what has come between the latest frame and a key frame.
func (m *marker) breaksBefore(key *journal.Frame) (marks []journal.Event) {
	if m.damage != nil {
		marks = append(marks, m.damage.event())
	}
	dropped := m.key.Dropped
	switch {
	case m.key.Tree == nil:
	case m.restarted(key):
		marks, dropped = append(marks, m.restartMark(key)), 0
	case key.Started == 0 && (m.ticked && len(key.Transitions) == 0 || !reflect.DeepEqual(key.Tree, m.key.Tree)):
		marks = append(marks, journal.ReloadMark(key.Tree))
	}
	if key.Dropped > dropped {
		marks = append(marks, journal.Mark(journal.Dropped, fmt.Sprintf("%d frames were dropped before this", key.Dropped-dropped)))
	}
	return marks
}

func (m *marker) restarted(key *journal.Frame) bool {
	return key.Started != m.key.Started || key.Tick < m.tick || key.Time < m.time
}

func (m *marker) restartMark(key *journal.Frame) journal.Event {
	text := "the executor restarted"
	if m.key.Started != 0 && !m.shutDown && m.damage == nil {
		text += " without having shut down"
	}
	if gap := time.UnixMicro(key.Time).Sub(time.UnixMicro(m.time)); gap >= 0 {
		return journal.Mark(journal.Restarted, fmt.Sprintf("%s; nothing was recorded for %v", text, gap.Round(100*time.Millisecond)))
	}
	return journal.Mark(journal.Restarted, text+"; its clock had been set back")
}
