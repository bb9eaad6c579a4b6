package observe

import (
	"slices"
	"strings"
	"time"

	"github.com/btexec/btexec/internal/watch/journal"
	"github.com/btexec/btexec/pkg/bt"
	"github.com/btexec/btexec/pkg/executor"
	"github.com/btexec/btexec/pkg/ros"
)

// sampleInterval is how often tick timing, condition values and feedback are taken.
// Statuses, answers, blackboard entries and events are taken as they change.
const sampleInterval = 250 * time.Millisecond

// heartbeatInterval is how long the feed stays silent before it sends an empty frame.
const heartbeatInterval = time.Second

// eventKinds are the recording format's names, which must outlast the executor's.
var eventKinds = map[executor.EventKind]string{
	executor.RunWaiting:   "run_waiting",
	executor.RunStarted:   journal.RunStarted,
	executor.RunPaused:    journal.RunPaused,
	executor.RunResumed:   journal.RunResumed,
	executor.RunEnded:     journal.RunEnded,
	executor.Halted:       journal.LeafHalted,
	executor.LeafFailed:   "leaf_failed",
	executor.GoalSent:     "goal_sent",
	executor.GoalAccepted: "goal_accepted",
	executor.GoalAdopted:  "goal_adopted",
	executor.GoalOverdue:  journal.CancelOverdue,
	executor.GoalEnded:    journal.GoalEnded,
	executor.Logged:       journal.Logged,
}

// A feed gathers one frame in each turn of the executor's loop.
type feed struct {
	executor *executor.Executor
	journal  *journal.Journal
	epoch    time.Time // the wall clock when Node.Now was 0, so that frames' times never jump

	tracker    *journal.Tracker // nil until a tree is loaded
	conditions conditionSampler
	goals      goalSampler
	frame      journal.Frame
	ticks      uint64
	timing     journal.Timing // Mean holds the sum
	run, shown journal.Run
	waiting    []string
	pause      string // the latest announcement of one
	nextSample ros.Monotonic
	nextBeat   ros.Monotonic
}

func newFeed(e *executor.Executor, j *journal.Journal) *feed {
	return &feed{executor: e, journal: j, epoch: time.Now().Add(-time.Duration(e.Node().Now()))}
}

func (f *feed) hooks() executor.Hooks {
	return executor.Hooks{
		Loaded: f.loaded, Ticked: f.ticked, Event: f.event,
		Turned: func() { f.put(f.journal.WantsKey()) },
		Close: func() {
			f.nextSample = 0
			f.frame.Events = append(f.frame.Events, journal.Mark(journal.ShutDown, "the executor shut down"))
			f.put(f.journal.WantsKey())
		},
	}
}

func (f *feed) loaded(tree *bt.Tree) {
	first := f.tracker == nil
	if !first {
		f.stamp()
		f.run.Follow(&f.frame)
		f.journal.Put(&f.frame) // what is left of the old tree's turn
	}
	f.frame.Clear()
	f.conditions = newConditionSampler(f.executor.Conditions())
	mark := journal.Mark(journal.TreeLoaded, "the tree was unloaded")
	if tree != nil {
		f.tracker = journal.NewTracker(tree, f.executor.Program().Name)
		f.conditions.describe(f.tracker.Description())
		mark = journal.ReloadMark(f.tracker.Description())
	}
	if !first {
		f.frame.Events = append(f.frame.Events, mark)
	}
	f.put(true)
}

func (f *feed) ticked(tick *executor.Tick) {
	if tick.Between {
		f.tracker.Halted(&f.frame)
		return
	}
	f.tracker.Ticked(&f.frame)
	f.ticks = tick.Number
	t := &f.timing
	t.Ticks++
	t.Mean += microseconds(tick.Took)
	t.Max = max(t.Max, microseconds(tick.Took))
	t.Late = max(t.Late, microseconds(tick.Lateness))
	t.Missed += uint64(tick.Missed)
}

func (f *feed) event(e executor.Event) {
	event := journal.Event{Kind: eventKinds[e.Kind], Node: e.Node, By: e.By, Text: e.Text}
	switch {
	case e.Kind == executor.RunStarted:
		f.run = journal.Run{Number: f.run.Number + 1}
	case e.Kind == executor.RunEnded:
		if event.Status = e.Status.String(); e.Status == bt.Idle {
			event.Status = "STOPPED"
		}
		event.Cause, f.run.Result, f.run.Cause = true, event.Status, e.Text
	case e.Kind == executor.RunPaused:
		f.pause = e.Text
	case e.Kind == executor.LeafFailed:
		event.Cause, event.Status = true, e.Status.String()
	case e.Kind == executor.Halted || e.Goal != nil && e.Goal.Halted() && e.Kind != executor.GoalAccepted:
		event.Cause = true
	}
	f.frame.Events = append(f.frame.Events, event)
}

// put finishes the frame, as a key frame or as the changes, and hands it to the journal.
func (f *feed) put(key bool) {
	frame := &f.frame
	defer frame.Clear()
	if f.tracker == nil {
		return
	}
	now := f.stamp()
	due := now >= f.nextSample
	if due {
		f.nextSample = now.Add(sampleInterval)
		f.tracker.Sweep(frame)
		f.takeTiming()
	}
	if key {
		f.tracker.Key(frame)
	}
	// What a cause speaks of is sampled with it. A Log node may speak in every tick.
	due = due || slices.ContainsFunc(frame.Events, func(e journal.Event) bool { return e.Kind != journal.Logged })
	f.conditions.sample(frame, now, due, key)
	f.goals.sample(frame, f.executor, f.epoch, due, key)

	f.updateRun()
	if key || f.run != f.shown {
		frame.Run, f.shown = f.run, f.run
	}
	frame.Heartbeat = now >= f.nextBeat
	if !frame.Empty() {
		f.nextBeat = now.Add(heartbeatInterval)
	}
	f.journal.Put(frame)
}

func (f *feed) updateRun() {
	f.run.Follow(&f.frame)
	f.run.State, f.run.Pause = f.executor.State().String(), ""
	if f.executor.Paused() {
		f.run.Pause = f.pause
	}
	if waiting := f.executor.WaitingFor(); !slices.Equal(waiting, f.waiting) {
		f.waiting, f.run.Waiting = waiting, strings.Join(waiting, "; ")
	}
}

func (f *feed) stamp() ros.Monotonic {
	now := f.executor.Node().Now()
	f.frame.Time, f.frame.Tick = f.epoch.Add(time.Duration(now)).UnixMicro(), f.ticks
	return now
}

func (f *feed) takeTiming() {
	if t := f.timing; t.Ticks > 0 {
		t.Mean = microseconds(time.Duration(t.Mean * 1e3 / float64(t.Ticks)))
		f.frame.Timing, f.timing = t, journal.Timing{Missed: t.Missed}
	}
}

func microseconds(d time.Duration) float64 { return float64(d) / 1e3 }
