package executor

import (
	"time"

	"go.uber.org/zap/zapcore"

	"github.com/btexec/btexec/internal/runtime/leaf"
	"github.com/btexec/btexec/pkg/bt"
	"github.com/btexec/btexec/pkg/leaves"
	"github.com/btexec/btexec/pkg/rosmsg"
)

// An Extension adds to an executor. Either function may be nil.
type Extension struct {
	// Register adds nodes and functions, each time a tree is loaded. Commands that need no ROS,
	// such as check, call it without Attach.
	Register func(*leaves.Catalog) error
	// Attach runs once, before the first tree is loaded.
	Attach func(*Executor) error
}

// NewCatalog returns the built-in nodes and those of the extensions.
func NewCatalog(types *rosmsg.Registry, extensions []Extension) (*leaves.Catalog, error) {
	catalog := leaves.NewCatalog(types)
	for _, x := range extensions {
		if x.Register == nil {
			continue
		}
		if err := x.Register(catalog); err != nil {
			return nil, err
		}
	}
	return catalog, nil
}

// Hooks are called on the loop's goroutine, after any cancels have left. They must not block, or
// start, stop or load a tree, except Turning and Turned. Any may be nil.
type Hooks struct {
	// Loaded gets each new tree, and nil when one is unloaded with no successor.
	Loaded func(*bt.Tree)
	// Ticked follows each tick, and each halt of the tree between ticks. Tree.Events are those of it.
	Ticked func(*Tick)
	Event  func(Event)
	// Stream is called before a stream's first message leaves, and again once it has ended.
	Stream func(*Stream)
	// Turning begins each turn of the loop, before anything is taken in, and Turned ends it.
	Turning, Turned func()
	// Waiting names what a run must not start without.
	Waiting func() []string
	// Diagnose adds to /diagnostics.
	Diagnose func(add func(key, value string))
	// Close runs before the node is closed.
	Close func()
}

// Observe adds hooks.
func (e *Executor) Observe(h Hooks) { e.hooks = append(e.hooks, h) }

// A Tick describes one tick. It is valid only during the hook.
type Tick struct {
	Number   uint64 // from 1, since the node started
	Status   bt.Status
	Took     time.Duration
	Lateness time.Duration // after its deadline; 0 for an early tick
	Early    bool
	Missed   int  // deadlines skipped just before it
	Between  bool // not a tick, but a stop or pause after tick Number
}

// EventKind says what an Event is about.
type EventKind uint8

// The kinds of Event.
const (
	RunWaiting EventKind = iota
	RunStarted
	RunPaused
	RunResumed
	RunEnded // Status is Idle if the run was stopped, even before it began
	Halted
	LeafFailed
	GoalSent // just before its request is written
	GoalAccepted
	GoalAdopted
	GoalOverdue
	GoalEnded
	Logged // by a Log node
)

func (k EventKind) String() string {
	return [...]string{
		"waiting", "run started", "paused", "resumed", "run ended", "halted", "leaf failed",
		"goal sent", "goal accepted", "goal adopted", "cancel overdue", "goal ended", "logged",
	}[k]
}

// NoNode stands for no node of the loaded tree.
const NoNode = -1

// An Event is something that a person would want to read about.
type Event struct {
	Kind   EventKind
	Node   int // the leaf it happened to, or NoNode
	By     int // the node that caused it, or NoNode
	Status bt.Status
	Text   string // a whole sentence, with the cause
	Goal   *Goal  // of the Goal kinds
}

func (e *Executor) emit(level zapcore.Level, event Event) {
	e.log.Log(level, event.Text)
	for _, h := range e.hooks {
		if h.Event != nil {
			h.Event(event)
		}
	}
}

func (e *Executor) announce(level zapcore.Level, kind EventKind, text string) {
	e.status.changed = true
	e.emit(level, Event{Kind: kind, Node: NoNode, By: NoNode, Text: text})
}

// A Stream is a leaf's publishing at a rate. Node, Live and StopMessage describe it.
type Stream = leaf.Stream

func (e *Executor) streamChanged(s *Stream) {
	e.run.sentGoal = true // it may have moved the robot, so restart_delay applies
	for _, h := range e.hooks {
		if h.Stream != nil {
			h.Stream(s)
		}
	}
}
