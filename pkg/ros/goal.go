package ros

import (
	"encoding/hex"
	"strconv"
)

// A GoalID names a goal. The client chooses it, and must never send one twice.
type GoalID [16]byte

func (id GoalID) String() string { return hex.EncodeToString(id[:]) }

// GoalStatus is a state of action_msgs/msg/GoalStatus.
type GoalStatus int8

// The states of a goal.
const (
	GoalUnknown GoalStatus = iota
	GoalAccepted
	GoalExecuting
	GoalCanceling
	GoalSucceeded
	GoalCanceled
	GoalAborted
)

// Ended reports whether s is a terminal state.
func (s GoalStatus) Ended() bool { return GoalSucceeded <= s && s <= GoalAborted }

func (s GoalStatus) String() string {
	names := [...]string{"unknown", "accepted", "executing", "canceling", "succeeded", "canceled", "aborted"}
	if s < 0 || int(s) >= len(names) {
		return "status " + strconv.Itoa(int(s))
	}
	return names[s]
}
