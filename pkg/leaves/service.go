package leaves

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"github.com/btexec/btexec/internal/runtime/goals"
	"github.com/btexec/btexec/pkg/ros"
	"github.com/btexec/btexec/pkg/rosmsg"
)

// A serviceCall carries a request to a service.
type serviceCall struct {
	*use
	client *ros.Client

	payload  []byte // until it leaves
	queuedAt time.Duration
	id       ros.CallID

	ending   goals.Outcome
	why      string
	response []byte
}

type clientKey struct {
	name string
	typ  *rosmsg.Type // of the request
}

func (s *serviceCall) connect(name string) (err error) {
	b := s.binding
	s.client, err = open(b, b.clients, clientKey{name, s.sent}, func() (*ros.Client, error) {
		return b.node.NewClient(name, s.service)
	})
	return err
}

func (s *serviceCall) reachable() bool { return s.client != nil && s.client.Available() }

func (s *serviceCall) whyNot() error { return s.client.WhyNot() }

func (s *serviceCall) refusal() error { return s.client.Mismatch() }

func (s *serviceCall) begin(payload []byte) {
	s.payload, s.queuedAt = payload, time.Duration(s.binding.node.Now())
	s.binding.calls = append(s.binding.calls, s)
}

// send sends the request if it can, and reports whether it has stopped waiting to be sent.
func (s *serviceCall) send() bool {
	if !s.client.Available() {
		if s.refusal() == nil && time.Duration(s.binding.node.Now())-s.queuedAt < s.binding.goals.ServerTimeout {
			return false
		}
		s.ending, s.why, s.payload = goals.Unavailable, s.client.WhyNot().Error(), nil
		return true
	}
	timeout := cmp.Or(s.timeout, s.binding.goals.ServerTimeout)
	var err error
	s.id, err = s.client.Call(s.payload, timeout, func(reply ros.Reply) {
		if reply.Err != nil {
			s.ending, s.why = goals.TimedOut, fmt.Sprintf("%s did not answer within the timeout of %s", s.client.Name(), timeout)
			return
		}
		s.ending, s.response, s.binding.answered = goals.Succeeded, slices.Clone(reply.Payload), true
	})
	if s.payload = nil; err != nil {
		s.ending, s.why = goals.Unavailable, err.Error()
	}
	return true
}

func (s *serviceCall) poll() (goals.Outcome, string, []byte) { return s.ending, s.why, s.response }

func (s *serviceCall) end(string) {
	if s.id != 0 {
		s.client.Abandon(s.id)
	}
	s.binding.calls = slices.DeleteFunc(s.binding.calls, func(other *serviceCall) bool { return other == s })
	*s = serviceCall{use: s.use, client: s.client}
}
