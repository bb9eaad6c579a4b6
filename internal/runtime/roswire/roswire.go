// Package roswire holds the names and layouts that package ros and both ends of an action share.
package roswire

import (
	"github.com/btexec/btexec/pkg/rosmsg"
	"github.com/btexec/btexec/pkg/script"
)

// These turn an action's name into those of its three services and two topics.
const (
	SendGoalSuffix  = "/_action/send_goal"
	GetResultSuffix = "/_action/get_result"
	CancelSuffix    = "/_action/cancel_goal"
	FeedbackSuffix  = "/_action/feedback"
	StatusSuffix    = "/_action/status"
)

// The types that are the same for every action.
const (
	CancelType = "action_msgs/srv/CancelGoal"
	StatusType = "action_msgs/msg/GoalStatusArray"
)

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

// An ID is a goal id, a GUID, or the tag of a Cyclone DDS request.
type ID = [16]byte

// A Stamp is a builtin_interfaces/msg/Time, and can be assigned to and from a ros.Stamp.
type Stamp = struct {
	Sec     int32
	Nanosec uint32
}

// ReadID reads an ID.
func ReadID(r *rosmsg.Reader) (id ID) {
	copy(id[:], r.Bytes(len(id)))
	return id
}

// ReadStamp reads a Stamp.
func ReadStamp(r *rosmsg.Reader) Stamp {
	return Stamp{Sec: int32(r.Int(4)), Nanosec: uint32(r.Uint(4))}
}

// WriteStamp writes a Stamp.
func WriteStamp(w *rosmsg.Writer, s Stamp) {
	w.Uint(4, uint64(s.Sec))
	w.Uint(4, uint64(s.Nanosec))
}

// Encode overwrites buf with a script.Value or a struct. Nil is a message of defaults.
func Encode(buf []byte, t *rosmsg.Type, message any) ([]byte, error) {
	if value, ok := message.(script.Value); ok || message == nil {
		return t.Append(buf[:0], value)
	}
	return t.Marshal(buf[:0], message)
}

// WithID overwrites buf with a payload whose message is an id followed by the message of another
// payload. The id is a multiple of eight bytes long, so that message keeps its alignment.
func WithID(buf []byte, id ID, payload []byte) []byte {
	buf = append(buf[:0], payload[:rosmsg.HeaderSize]...)
	buf = append(buf, id[:]...)
	return append(buf, payload[rosmsg.HeaderSize:]...)
}

// WithoutID is the reverse of WithID.
func WithoutID(buf, payload []byte) []byte {
	buf = append(buf[:0], payload[:rosmsg.HeaderSize]...)
	return append(buf, payload[rosmsg.HeaderSize+len(ID{}):]...)
}
