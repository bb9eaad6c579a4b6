package ros

import (
	"encoding/hex"
	"strconv"

	"github.com/btexec/btexec/pkg/rosmsg"
)

// The names below an action's own.
const (
	// SendGoalSuffix turns an action's name into that of the service that takes its goals.
	SendGoalSuffix  = "/_action/send_goal"
	getResultSuffix = "/_action/get_result"
	cancelSuffix    = "/_action/cancel_goal"
	feedbackSuffix  = "/_action/feedback"
	// StatusSuffix turns an action's name into that of its status topic.
	StatusSuffix = "/_action/status"

	cancelType = "action_msgs/srv/CancelGoal"
	statusType = "action_msgs/msg/GoalStatusArray"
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

// CancelCode is the return code of action_msgs/srv/CancelGoal.
type CancelCode int8

// The answers to a cancel request. rclpy refuses with CancelAccepted and no goals, and rcl says
// CancelTerminated of a goal that is already canceling, too.
const (
	CancelAccepted CancelCode = iota
	CancelRejected
	CancelUnknownGoal
	CancelTerminated
)

// A GoalState is one entry of a server's status topic.
type GoalState struct {
	ID       GoalID
	Accepted Stamp
	Status   GoalStatus
}

// goalInfoSize is the encoded size of an id and a stamp.
const goalInfoSize = 24

// readID reads a goal id or a GUID.
func readID(r *rosmsg.Reader) (id [16]byte) {
	copy(id[:], r.Bytes(len(id)))
	return id
}

// withID overwrites buf with a payload whose message is an id followed by the message of another
// payload. The id is a multiple of eight bytes long, so that message keeps its alignment.
func withID(buf []byte, id [16]byte, payload []byte) []byte {
	return append(append(append(buf[:0], payload[:rosmsg.HeaderSize]...), id[:]...), payload[rosmsg.HeaderSize:]...)
}

// withoutID is the reverse of withID.
func withoutID(buf, payload []byte) []byte {
	return append(append(buf[:0], payload[:rosmsg.HeaderSize]...), payload[rosmsg.HeaderSize+len(GoalID{}):]...)
}
