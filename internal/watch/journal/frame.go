package journal

import (
	"bytes"
	"encoding/json"
	"fmt"

	"github.com/btexec/btexec/pkg/rosmsg"
)

// Header is the first line of a recording. The version changes only if old readers would misread it.
const Header = `{"format":"btexec-recording","version":1}` + "\n"

// A Frame is what changed at one moment, or with a Tree, the whole state: a key frame.
type Frame struct {
	Time int64  `json:"time"` // microseconds since 1970
	Tick uint64 `json:"tick"` // ticks so far

	Tree    *Tree  `json:"tree,omitempty"`
	Dropped uint64 `json:"dropped,omitempty"` // in a key frame: frames lost so far
	Started int64  `json:"started,omitempty"` // in a key frame: when the executor started, which identifies it

	// Heartbeat has the frame written even if nothing has changed, to show that the loop is turning.
	Heartbeat bool `json:"-"`

	Run         Run          `json:"run,omitzero"`
	Timing      Timing       `json:"timing,omitzero"`
	Transitions []Transition `json:"transitions,omitempty"`
	Places      []Place      `json:"places,omitempty"`
	Blackboard  []Entry      `json:"blackboard,omitempty"`
	Conditions  []Reading    `json:"conditions,omitempty"`
	Goals       []Goal       `json:"goals,omitzero"` // all the live ones; nil if unchanged
	Events      []Event      `json:"events,omitempty"`
}

// Timing sums up the ticks since the last Timing. Durations are microseconds.
type Timing struct {
	Ticks  int     `json:"ticks"`
	Mean   float64 `json:"mean"`
	Max    float64 `json:"max"`
	Late   float64 `json:"late"`             // the latest start after a deadline
	Missed uint64  `json:"missed,omitempty"` // deadlines skipped since the executor started
}

// Status is what a node last did.
type Status string

// The values of Status. A node that has not been ticked has none.
const (
	Running Status = "RUNNING"
	Success Status = "SUCCESS"
	Failure Status = "FAILURE"
	Skipped Status = "SKIPPED"
	Halted  Status = "HALTED"
	Aborted Status = "ABORTED" // it ended the tick with no result, as an unknown condition does
)

// Phase says how current a Status is.
type Phase string

// The values of Phase. A guard that succeeds and is reset on every tick stays Success and Reset,
// so a steady tick has no transitions.
const (
	Held  Phase = ""      // the node still has the status
	Reset Phase = "reset" // it had it in the latest tick, and is IDLE again
	Past  Phase = "past"  // it has been IDLE since before the latest tick
)

// A Transition is a node's new status or phase.
type Transition struct {
	Node   int    `json:"node"`
	Status Status `json:"status"`
	Phase  Phase  `json:"phase,omitempty"`
}

// A Place is the child, counted from 0, at which a memory node resumes.
type Place struct {
	Node  int `json:"node"`
	Child int `json:"child"`
}

// An Entry is a blackboard entry's new value.
type Entry struct {
	Scope int    `json:"scope,omitempty"`
	Key   string `json:"key"`
	Value Value  `json:"value"`
}

// A Reading is what a topic condition sees.
type Reading struct {
	Node   int     `json:"node"`
	Topic  string  `json:"topic"`
	Answer string  `json:"answer"`           // true, false or unknown
	Reason string  `json:"reason,omitempty"` // why it is unknown
	Age    float64 `json:"age"`              // seconds since the message; negative if there is none
	MaxAge float64 `json:"max_age,omitempty"`
	Fields []Field `json:"fields,omitempty"`
	Ports  []Field `json:"ports,omitempty"` // those that its tests read
}

// A Field is a part of a message, or a port, that a condition reads.
type Field struct {
	Name  string `json:"name"`
	Value Value  `json:"value"`
}

// A Goal is an action goal that its server has not yet reported ended.
type Goal struct {
	ID       string `json:"id"`
	Node     int    `json:"node"` // NoNode if no leaf of this tree sent it
	Server   string `json:"server"`
	State    string `json:"state"`
	Since    int64  `json:"since"` // microseconds since 1970
	Feedback Value  `json:"feedback,omitzero"`

	// Message, if set, is a FeedbackMessage of type Type. The journal decodes it into Feedback, so
	// that the loop need not.
	Message []byte       `json:"-"`
	Type    *rosmsg.Type `json:"-"`
}

func (g *Goal) decode() {
	if g.Message == nil {
		return
	}
	if message, err := g.Type.Decode(g.Message); err == nil {
		g.Feedback.Live = message.Get("feedback")
	}
	g.Message = nil
}

// NoNode stands where a goal or an event concerns no node of the tree.
const NoNode = -1

// AppendLine appends f as one line of JSON.
func (f *Frame) AppendLine(lines []byte) []byte {
	buffer := bytes.NewBuffer(lines)
	_ = json.NewEncoder(buffer).Encode(f) // fails only on NaN, which a Value writes as a string
	return buffer.Bytes()
}

// Clear empties f, and keeps its memory for the next frame.
func (f *Frame) Clear() {
	*f = Frame{
		Transitions: f.Transitions[:0], Places: f.Places[:0], Blackboard: f.Blackboard[:0],
		Conditions: f.Conditions[:0], Events: f.Events[:0],
	}
}

// Empty reports whether f holds nothing but its time and tick.
func (f *Frame) Empty() bool {
	return f.Tree == nil && !f.Heartbeat && f.Run == Run{} && f.Timing == Timing{} && f.Goals == nil && f.records() == 1
}

// records is f's weight against the queue's limit.
func (f *Frame) records() int {
	return 1 + len(f.Transitions) + len(f.Places) + len(f.Blackboard) + len(f.Conditions) + len(f.Goals) + len(f.Events)
}

// Validate reports whether f can follow frames of tree, which is nil before the first key frame.
func (f *Frame) Validate(tree *Tree) error {
	if f.Tree != nil {
		if err := f.Tree.validate(); err != nil {
			return err
		}
		tree = f.Tree
	}
	if tree == nil {
		return fmt.Errorf("changes come before any tree")
	}
	var err error
	need := func(what string, index, length int) {
		if !within(index, length) {
			err = fmt.Errorf("the tree has no %s %d", what, index)
		}
	}
	for _, t := range f.Transitions {
		need("node", t.Node, len(tree.Nodes))
	}
	for _, p := range f.Places {
		need("node", p.Node, len(tree.Nodes))
	}
	for _, r := range f.Conditions {
		need("node", r.Node, len(tree.Nodes))
	}
	for _, e := range f.Blackboard {
		need("scope", e.Scope, len(tree.Scopes))
	}
	return err
}
