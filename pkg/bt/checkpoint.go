package bt

import (
	"fmt"
	"time"

	"github.com/btexec/btexec/pkg/script"
)

// A Checkpoint is the state of a run as plain values. Unlike the bytes of Save, it means the same
// to any tree that was built from the same description, in any process.
type Checkpoint struct {
	Nodes   []NodeState // in order of ID, without those that are Idle and keep only zeros
	Entries []EntryState
}

// A NodeState is one node's part of a Checkpoint.
type NodeState struct {
	ID     int
	Status Status
	// Kept are the variables that the node gave to Keep, in that order. A Timer is the nanoseconds
	// that it has left, or none if it is stopped; a watch on an entry is whether it has an update to see.
	Kept []script.Value
}

// An EntryState is a blackboard entry that holds a value.
type EntryState struct {
	Board int // the index in Tree.Blackboards
	Key   string
	Value script.Value
}

// Checkpoint returns the state of the run. It may be read from any goroutine.
func (t *Tree) Checkpoint() Checkpoint {
	var c Checkpoint
	var scratch []script.Value
	t.eachKeeper(func(n *Node, variables []keptVariable) {
		worthKeeping := n.status != Idle
		scratch = scratch[:0]
		for _, v := range variables {
			value, zero := valueOfKept(v.variable)
			scratch, worthKeeping = append(scratch, value), worthKeeping || !zero
		}
		if worthKeeping {
			c.Nodes = append(c.Nodes, NodeState{ID: n.ID(), Status: n.status, Kept: append([]script.Value(nil), scratch...)})
		}
	})
	for i, board := range t.boards {
		for _, e := range board.entries {
			if e.Get().Kind() != script.KindNone {
				c.Entries = append(c.Entries, EntryState{Board: i, Key: e.Key, Value: e.Get()})
			}
		}
	}
	return c
}

// eachKeeper visits every node in order of ID, with the variables that it keeps.
func (t *Tree) eachKeeper(visit func(*Node, []keptVariable)) {
	rest := t.kept
	for n := range t.Nodes() {
		count := 0
		for count < len(rest) && rest[count].owner == n.id() {
			count++
		}
		visit(n, rest[:count])
		rest = rest[count:]
	}
}

// Recover puts a tree that has not been ticked into the state of a checkpoint. A run that was
// underway is suspended as of now, so the next tick starts its running leaves again. If the
// checkpoint does not fit, the tree is left as it was.
func (t *Tree) Recover(c Checkpoint, now time.Duration) error {
	states, err := t.fit(c)
	if err != nil {
		return err
	}
	clearEntries(t.entries)
	for _, e := range c.Entries {
		t.boards[e.Board].Set(e.Key, e.Value)
	}
	t.now = now
	t.eachKeeper(func(n *Node, variables []keptVariable) {
		state := states[n.ID()]
		for i, v := range variables {
			var value script.Value
			if state.Kept != nil {
				value = state.Kept[i]
			}
			setKept(v.variable, value)
		}
		n.status = state.Status
		if n.status == Running && len(n.children) == 0 {
			n.setSuspended(true)
		}
	})
	t.suspended = t.root.status == Running
	return nil
}

// fit returns a checkpoint's nodes by ID, or why it is of another tree.
func (t *Tree) fit(c Checkpoint) (states map[int]NodeState, err error) {
	states = map[int]NodeState{}
	for _, state := range c.Nodes {
		if state.ID < 0 || state.ID >= t.Len() {
			return nil, fmt.Errorf("the tree has no node %d", state.ID)
		}
		states[state.ID] = state
	}
	t.eachKeeper(func(n *Node, variables []keptVariable) {
		if state, ok := states[n.ID()]; ok && len(state.Kept) != len(variables) {
			err = fmt.Errorf("%s (%v) keeps %d variables, not %d", n.Name(), n.Pos(), len(variables), len(state.Kept))
		}
	})
	for _, e := range c.Entries {
		if e.Board < 0 || e.Board >= len(t.boards) {
			err = fmt.Errorf("the tree has no blackboard %d", e.Board)
		}
	}
	return states, err
}

func valueOfKept(variable any) (value script.Value, zero bool) {
	switch v := variable.(type) {
	case *int:
		value = script.Int(int64(*v))
	case *bool:
		value = script.Bool(*v)
	case *float64:
		value = script.Float(*v)
	case *time.Duration:
		value = script.Int(int64(*v))
	case *Status:
		value = script.Int(int64(*v))
	case *watch:
		value = script.Bool(v.pending())
	case *Timer:
		if v.started {
			value = script.Int(int64(v.remaining()))
		}
		return value, !v.started
	case *script.Value:
		return *v, v.Kind() == script.KindNone
	}
	return value, value.Float() == 0
}

// setKept takes none for a variable's zero.
func setKept(variable any, value script.Value) {
	switch v := variable.(type) {
	case *int:
		*v = int(value.Int())
	case *bool:
		*v = value.Int() != 0
	case *float64:
		*v = value.Float()
	case *time.Duration:
		*v = time.Duration(value.Int())
	case *Status:
		*v = Status(value.Int())
	case *watch:
		v.seen = v.entry.updates() - uint64(value.Int())
	case *Timer:
		v.Stop()
		if value.Kind() != script.KindNone {
			v.Start(time.Duration(value.Int()))
		}
	case *script.Value:
		*v = value
	}
}
