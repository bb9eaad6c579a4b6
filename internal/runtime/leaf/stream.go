package leaf

import (
	"fmt"
	"slices"
	"time"

	"github.com/btexec/btexec/internal/runtime/goals"
	"github.com/btexec/btexec/pkg/bt"
	"github.com/btexec/btexec/pkg/ros"
	"github.com/btexec/btexec/pkg/rosmsg"
)

// A StreamSpec is what stays the same about a Stream.
type StreamSpec struct {
	Type   *rosmsg.Type
	QoS    ros.QoS
	Period time.Duration
	Urgent bool // it starts even while a halted goal is still stopping

	// Next encodes a message of the stream, and Stop its last. Both are called outside ticks. Stop
	// is nil if there is no such message.
	Next, Stop func() ([]byte, error)
}

// A Stream is a Call made of messages. It starts under the same rule as a goal leaves, keeps its own
// rate whatever that of the ticks, and sends its stop message however it ends. The payload given to
// Ask is that message as it stands then, for when it cannot be made anew.
type Stream struct {
	Call
	spec StreamSpec
	// Length is how long the next stream lasts, in ROS time, or ros.Never.
	Length time.Duration

	outlet *outlet
	stop   []byte
	live   bool
	nextAt ros.Elapsed
	endAt  ros.Elapsed
	result Ending
	fault  error // of making a message
}

// NewStream lets the node that is being built publish at a rate.
func NewStream(b *bt.Builder, spec StreamSpec) *Stream {
	s := &Stream{spec: spec}
	s.init(b, (*streamCarrier)(s))
	return s
}

// Live reports whether the stream has begun and has not ended.
func (s *Stream) Live() bool { return s.live }

// Left returns what remains of Length.
func (s *Stream) Left() time.Duration {
	if !s.live || s.Length == ros.Never {
		return s.Length
	}
	return max(0, s.endAt.Sub(s.runtime.node.Elapsed()))
}

// Fault returns the error that ended the stream because a message could not be made, if one did.
func (s *Stream) Fault() error { return s.fault }

// Open advertises a topic before the run, as Publisher.Open does.
func (s *Stream) Open(topic string) Need { return s.runtime.openOutlet(topic, s.spec.Type, s.spec.QoS) }

// A StopMessage is what must be published if the executor cannot end a stream itself.
type StopMessage struct {
	Topic, Type string // the topic's name is absolute, and already remapped
	QoS         ros.QoS
	Payload     []byte
}

// StopMessage returns that of a live stream, if it has one.
func (s *Stream) StopMessage() (StopMessage, bool) {
	return StopMessage{s.outlet.Name(), s.spec.Type.Name, s.spec.QoS, s.stop}, s.stop != nil
}

// streamCarrier is a Stream as a carrier.
type streamCarrier Stream

func (s *streamCarrier) connect(name string) (err error) {
	s.outlet, err = s.runtime.outlet(name, s.spec.Type, s.spec.QoS)
	return err
}

func (s *streamCarrier) reachable() bool { return true }
func (s *streamCarrier) awaited() error  { return nil }

func (s *streamCarrier) queue(stop []byte) { s.stop, s.result, s.fault = stop, Ending{}, nil }

func (s *streamCarrier) send() bool {
	r := s.runtime
	if blocker := r.goals.Blocker(); blocker != nil && !s.spec.Urgent {
		if !blocker.Overdue() {
			return false
		}
		s.result = Ending{Outcome: goals.Blocked, Reason: fmt.Sprintf("%s has not stopped: %s", blocker, blocker.Ending())}
		return true
	}
	if !r.flush(s.outlet) { // messages that it held back would arrive late and all at once
		return false
	}
	now := r.node.Elapsed()
	s.live, s.nextAt, s.endAt = true, now, now.Add(s.Length)
	r.streams = append(r.streams, (*Stream)(s))
	r.streamChanged((*Stream)(s))
	return true
}

func (s *streamCarrier) ending() Ending { return s.result }

// reserve makes a stream with a duration a step, since a second one would move the robot twice as far.
func (s *streamCarrier) reserve() bool {
	return s.Length != ros.Never && !s.spec.Urgent && s.runtime.goals.Blocker() == nil
}

func (s *streamCarrier) progress() (ros.GoalID, Ending) { return ros.GoalID{}, s.result }

func (s *streamCarrier) interrupt(goals.Cause) { (*Stream)(s).finish() }

func (s *streamCarrier) fate() fate {
	if s.result.Outcome == goals.Pending {
		return undone
	}
	return stands
}

func (s *streamCarrier) end(goals.Cause) {
	(*Stream)(s).finish()
	s.result = Ending{}
}

// finish ends a live stream. It only takes note, so it is safe inside a tick; stopStreams does the sending.
func (s *Stream) finish() {
	if s.live {
		s.Length, s.live = s.Left(), false
		s.runtime.stopping = append(s.runtime.stopping, stoppedStream{s, s.outlet, s.stop})
	}
}

// A stoppedStream is one whose stop message has yet to leave. Its leaf may have started again since.
type stoppedStream struct {
	stream *Stream
	outlet *outlet
	stop   []byte
}

func (r *Runtime) streamChanged(s *Stream) {
	if r.owner.StreamChanged != nil {
		r.owner.StreamChanged(s)
	}
}

// stopStreams sends the stop messages of the streams that have ended.
func (r *Runtime) stopStreams() {
	if len(r.stopping) == 0 {
		return
	}
	for _, ended := range r.stopping {
		if ended.stop == nil {
			continue
		}
		// Its stamp, or a port that it reads, may have changed. After a panic no expression is run.
		if !r.draining {
			if fresh, err := ended.stream.spec.Stop(); err == nil {
				ended.stop = fresh
			}
		}
		r.write(ended.outlet, ended.stop)
	}
	stopped := r.stopping
	r.stopping = nil
	r.streams = slices.DeleteFunc(r.streams, func(s *Stream) bool { return !s.live })
	for _, ended := range stopped {
		r.streamChanged(ended.stream)
	}
}

// pumpStreams sends the messages that are due, and ends the streams whose time is up.
func (r *Runtime) pumpStreams() {
	if len(r.streams) == 0 {
		return
	}
	now := r.node.Elapsed()
	for _, s := range r.streams {
		switch {
		case now >= s.endAt:
			s.conclude(Ending{Outcome: goals.Succeeded})
		case now >= s.nextAt:
			s.nextAt = now.Add(s.spec.Period - now.Sub(s.nextAt)%s.spec.Period)
			if !r.AnswerChanged() { // or else the next tick may halt it
				s.publishNext()
			}
		}
	}
	r.stopStreams()
}

func (s *Stream) publishNext() {
	var payload []byte
	payload, s.fault = s.spec.Next()
	if s.fault != nil {
		s.conclude(Ending{Outcome: goals.Aborted, Reason: s.fault.Error()})
		return
	}
	s.runtime.write(s.outlet, payload)
}

func (s *Stream) conclude(result Ending) {
	s.finish()
	s.result, s.runtime.news = result, true
}

func (r *Runtime) streamDeadline() ros.Monotonic {
	next := ros.Elapsed(ros.Never)
	for _, s := range r.streams {
		next = min(next, s.nextAt, s.endAt)
	}
	return r.clock.wakeFor(next)
}
