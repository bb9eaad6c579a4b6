package leaves

import (
	"time"

	"go.yaml.in/yaml/v3"

	"github.com/btexec/btexec/internal/runtime/goals"
	"github.com/btexec/btexec/internal/runtime/leaf"
	"github.com/btexec/btexec/pkg/bt"
	"github.com/btexec/btexec/pkg/ros"
	"github.com/btexec/btexec/pkg/script"
)

// The bounds on a stream's rate, in Hz.
const minRate, maxRate = 0.001, 1000

// readStream reads the keys that make a publisher a stream.
func (r reader) readStream() {
	rate := r.keys["rate"]
	if rate == nil {
		for _, key := range []string{"duration", "stop", "wait_for_stop"} {
			if node := r.keys[key]; node != nil {
				r.Errorf(node, "%s needs a rate, without which %s publishes once", key, r.tag)
			}
		}
		return
	}
	r.period = r.readPeriod(rate)
	r.duration = r.readSpan("duration", false)
	if node := r.keys["stop"]; node != nil && r.sent != nil {
		r.stop = r.templates().Message(r.sent, node)
	}
}

func (r reader) readPeriod(rate *yaml.Node) time.Duration {
	before := len(r.Errors)
	hertz := r.Float(rate)
	if hertz >= minRate && hertz <= maxRate {
		return time.Duration(float64(time.Second) / hertz)
	}
	if len(r.Errors) == before {
		r.Errorf(rate, "rate must be from %v to %v messages a second", minRate, maxRate)
	}
	return time.Second
}

// A stream is a leaf that is Running while it publishes at a rate.
type stream struct {
	*use
	out           *leaf.Stream
	failureReason *bt.Port
	running       bool
	reason        string // of the last failure

	// left is what remains of a duration that has begun, and zero otherwise. A pause keeps it.
	left time.Duration
}

func newStream(b *bt.Builder, u *use) *stream {
	s := &stream{use: u, failureReason: u.node.Port(failureReasonPort.Name)}
	spec := leaf.StreamSpec{Type: u.sent, QoS: u.publisherQoS(), Period: u.period, Urgent: u.urgent, Next: s.encoder(u.body)}
	if u.stop != nil {
		spec.Stop = s.encoder(u.stop)
	}
	s.out = leaf.NewStream(b, spec)
	b.Keep(&s.left)
	b.AfterPause(func() {
		if !s.running {
			s.left = 0
		}
	})
	return s
}

func (s *stream) encoder(message template) func() ([]byte, error) {
	return func() ([]byte, error) {
		s.refresh()
		return s.encodeFrom(message, nil)
	}
}

// Tick implements bt.Behavior.
func (s *stream) Tick(*bt.Node) bt.Status {
	s.out.RequireROS()
	if !s.running && !s.out.Resume() {
		return s.start()
	}
	s.running = true
	ending := s.out.Poll()
	switch {
	case ending.StartAgain:
		return s.start()
	case ending.Outcome == goals.Pending:
		s.noteLeft()
		return bt.Running
	}
	s.running, s.left, s.reason = false, 0, ending.Reason
	s.out.Drop(ending.Reason)
	s.must(s.out.Fault())
	s.failureReason.Set(script.String(s.reason))
	return s.conclude(ending.Outcome == goals.Succeeded)
}

func (s *stream) start() bt.Status {
	left := s.left
	s.running, s.left = false, 0 // in case what follows aborts
	s.refresh()
	length, limited, err := s.measure(s.duration)
	s.must(err)
	if left > 0 {
		length = left
	} else if !limited {
		length = ros.Never
	}
	name, _ := s.compose() // a message that cannot be made is better found before the first leaves
	var stop []byte
	if s.stop != nil {
		stop, err = s.encodeFrom(s.stop, nil)
		s.must(err)
	}
	s.must(s.write(s.outputs))
	s.running, s.out.Length = true, length
	s.out.Ask(name, stop)
	s.noteLeft()
	return bt.Running
}

func (s *stream) noteLeft() {
	if left := s.out.Left(); left != ros.Never {
		s.left = max(left, time.Nanosecond)
	}
}

// Halt implements bt.Halter.
func (s *stream) Halt(n *bt.Node) {
	s.out.Halt()
	if !n.Tree().Suspended() {
		s.left = 0
	} else if s.running {
		s.noteLeft()
	}
	s.running = false
}

// Limited tells the verifier whether the stream may have a duration.
func (s *stream) Limited() bool { return s.mayHave(s.duration) }

// Lingers tells the verifier whether no stop message follows the last one.
func (s *stream) Lingers() bool { return s.stop == nil }

// Prepare implements leaf.Preparer.
func (s *stream) Prepare() leaf.Need { return s.open(s.out.Open) }

// Explain implements leaf.Explainer.
func (s *stream) Explain() string { return explainLasting(s.running, s.reason) }

// explainLasting is the Explain of a leaf that runs for a while, and has a reason if it then fails.
func explainLasting(running bool, reason string) string {
	switch {
	case running:
		return "started"
	case reason != "":
		return "failed: " + reason
	}
	return "succeeded"
}

// ExplainFailure implements leaf.FailureExplainer.
func (s *stream) ExplainFailure() string { return explainLasting(false, s.reason) }
