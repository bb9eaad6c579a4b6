package bt

import (
	"fmt"
)

// Status is the result of a tick. The numbers are BehaviorTree.CPP's.
type Status uint8

// A node is Idle before its first tick and after a reset. It never returns Idle.
const (
	Idle Status = iota
	Running
	Success
	Failure
	Skipped
)

var statusNames = []string{"IDLE", "RUNNING", "SUCCESS", "FAILURE", "SKIPPED"}

func (s Status) String() string {
	if s > Skipped {
		return fmt.Sprintf("Status(%d)", uint8(s))
	}
	return statusNames[s]
}

// Completed reports whether s is Success or Failure.
func (s Status) Completed() bool { return s == Success || s == Failure }

// ParseStatus reads the name of a status that a node can return.
func ParseStatus(name string) (Status, error) {
	switch name {
	case "RUNNING":
		return Running, nil
	case "SUCCESS":
		return Success, nil
	case "FAILURE":
		return Failure, nil
	case "SKIPPED":
		return Skipped, nil
	}
	return Idle, fmt.Errorf("%.60q is not SUCCESS, FAILURE, RUNNING or SKIPPED", name)
}

// SuccessIf returns Success if ok is true, else Failure.
func SuccessIf(ok bool) Status {
	if ok {
		return Success
	}
	return Failure
}
