package journal

import "path/filepath"

// An Event is something that happened, in the words of the executor's log.
type Event struct {
	Kind   string `json:"kind"`
	Node   int    `json:"node"` // the node that it happened to, or NoNode
	By     int    `json:"by"`   // the node that caused it, or NoNode
	Status string `json:"status,omitempty"`
	Text   string `json:"text"`
	// Cause is set if Text says why a leaf was halted or failed, a run ended, or the record breaks.
	Cause bool `json:"cause,omitempty"`
}

// The kinds of Event that code acts on. docs/recording-format.md lists all.
const (
	RunStarted    = "run_started"
	RunPaused     = "run_paused"
	RunResumed    = "run_resumed"
	RunEnded      = "run_ended"
	LeafHalted    = "halted"
	CancelOverdue = "cancel_overdue"
	GoalEnded     = "goal_ended"
	Logged        = "log"
	TreeLoaded    = "tree_loaded"
	ShutDown      = "shut_down"

	// A reader adds these, after a stretch of time that the record lacks.
	Restarted = "restarted"
	Dropped   = "dropped"
	Damaged   = "damaged"
)

// Mark returns an event that concerns the record as a whole.
func Mark(kind, text string) Event {
	return Event{Kind: kind, Node: NoNode, By: NoNode, Text: text, Cause: true}
}

// ReloadMark returns the event for a tree that has taken the place of another.
func ReloadMark(tree *Tree) Event {
	name := tree.Scopes[0].ID
	if tree.File != "" {
		name = filepath.Base(tree.File)
	}
	return Mark(TreeLoaded, "the tree was reloaded from "+name)
}

// FollowsGap reports whether the record lacks the time before the event.
func (e Event) FollowsGap() bool {
	return e.Kind == Restarted || e.Kind == Dropped || e.Kind == Damaged
}
