// Package statefile is the stored format behind the parameter state_file, and the places that hold
// it. docs/recovery.md describes the format.
//
//	state.go  what is stored, and its encoding
//	value.go  blackboard values as JSON, without loss
//	store.go  a file that is replaced whole, and a stand-in for scenarios
package statefile

import (
	"bytes"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
)

const (
	formatName = "btexec-state"
	// version is the format's. Every earlier one must still open.
	version = 1
)

// State is what one process leaves for the next.
type State struct {
	// Orderly is set once the process has shut down, rather than crashed.
	Orderly bool `json:"orderly,omitempty"`
	// Held is set if an operator's stop or pause was the last word.
	Held bool `json:"held,omitempty"`
	// Tree is nil if none was loaded, and after an orderly exit.
	Tree       *Tree       `json:"tree,omitempty"`
	Publishers []Publisher `json:"publishers,omitempty"`
}

// The values of Tree.Run.
const (
	NoRun    = "none"
	Asked    = "asked" // for, and not ticked yet
	Underway = "underway"
)

// Tree is the loaded tree and its run.
type Tree struct {
	Name string `json:"name"`
	// Fingerprint is a hash of the nodes and their attributes.
	Fingerprint string `json:"fingerprint"`
	// Launched are the parameters that the process began with, and Source those that it had last.
	Launched Source `json:"launched"`
	Source   Source `json:"source"`
	Chosen   string `json:"chosen,omitempty"` // by a served goal

	Run    string `json:"run"`
	Number uint64 `json:"number"`

	Nodes   []Node  `json:"nodes,omitempty"`
	Entries []Entry `json:"entries,omitempty"` // but for those that hold what the data files give them
	// Loans are the root entries that a served goal brought, with what they held before.
	Loans    []Entry `json:"loans,omitempty"`
	Steps    []Step  `json:"steps,omitempty"`
	CleanUps []int   `json:"clean_ups,omitempty"` // the Finally nodes that owe one
}

// Source is the parameters that name a tree.
type Source struct {
	TreeFile    string   `json:"tree_file"`
	MainTree    string   `json:"main_tree,omitempty"`
	LeavesFiles []string `json:"leaves_files,omitempty"`
	DataFiles   []string `json:"data_files,omitempty"`
}

// Node is a node that is not idle, or keeps something.
type Node struct {
	ID     int     `json:"id"`
	Status string  `json:"status"`
	Kept   []Value `json:"kept,omitempty"`
}

// Entry is a blackboard entry. Board 0 is the root's.
type Entry struct {
	Board int    `json:"board,omitempty"`
	Key   string `json:"key"`
	Value Value  `json:"value"`
}

// Step is a goal, request or task that may have left.
type Step struct {
	Node int    `json:"node"`
	Call int    `json:"call,omitempty"` // which of the node's, for a Go node with several
	Name string `json:"name,omitempty"` // of the action or service
	Goal []byte `json:"goal,omitempty"` // its id

	// If its leaf has yet to take an ending that is known:
	Outcome string `json:"outcome,omitempty"`
	Reason  string `json:"reason,omitempty"`
	Answer  []byte `json:"answer,omitempty"` // in CDR
	Assumed bool   `json:"assumed,omitempty"`
}

// Publisher is one that a condition misses, with its last message.
type Publisher struct {
	Topic   string `json:"topic"`
	Type    string `json:"type"`
	GUID    []byte `json:"guid"`
	Node    string `json:"node,omitempty"`
	Left    bool   `json:"left,omitempty"` // in order
	Message []byte `json:"message"`        // in CDR
}

// A header is the first line of a file.
type header struct {
	Format  string `json:"format"`
	Version int    `json:"version"`
	SHA256  string `json:"sha256"` // of all that follows the line
}

func checksum(body []byte) string { return fmt.Sprintf("%x", sha256.Sum256(body)) }

// Encode returns a file's contents.
func (s *State) Encode() ([]byte, error) {
	body, err := json.Marshal(s)
	if err != nil {
		return nil, err
	}
	body = append(body, '\n')
	head, err := json.Marshal(header{Format: formatName, Version: version, SHA256: checksum(body)})
	return append(append(head, '\n'), body...), err
}

// Decode reads a file's contents.
func Decode(data []byte) (*State, error) {
	line, body, _ := bytes.Cut(data, []byte("\n"))
	var head header
	switch err := json.Unmarshal(line, &head); {
	case err != nil || head.Format != formatName:
		return nil, errors.New("it is not a state file of btexec, or its start is damaged")
	case head.Version != version:
		return nil, fmt.Errorf("it has version %d, and this btexec reads up to version %d", head.Version, version)
	case head.SHA256 != checksum(body):
		return nil, errors.New("it is damaged: its checksum does not match")
	}
	state := new(State)
	if err := json.Unmarshal(body, state); err != nil {
		return nil, fmt.Errorf("it is damaged: %w", err)
	}
	return state, nil
}
