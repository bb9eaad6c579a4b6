package leaf

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"github.com/btexec/btexec/internal/runtime/goals"
	"github.com/btexec/btexec/pkg/bt"
	"github.com/btexec/btexec/pkg/ros"
	"github.com/btexec/btexec/pkg/rosmsg"
)

// A Request is a Call to a service. ROS cannot cancel one: a halt ignores the reply, and a pause
// goes on waiting for it.
type Request struct {
	Call
	service *rosmsg.Service
	// Timeout is how long the reply may take. Zero is the parameter server_timeout.
	Timeout time.Duration

	client   *ros.Client
	request  []byte // until it leaves
	queuedAt ros.Monotonic
	id       ros.CallID // while the reply is awaited
	stray    *func()    // of that request: if set, it gets the reply in place of the leaf
	result   Ending
}

// NewRequest lets the node that is being built call a service.
func NewRequest(b *bt.Builder, service *rosmsg.Service, timeout time.Duration) *Request {
	q := &Request{service: service, Timeout: timeout}
	q.init(b, (*requestCarrier)(q))
	return q
}

// requestCarrier is a Request as a carrier.
type requestCarrier Request

func (q *requestCarrier) connect(name string) (err error) {
	q.client, err = q.runtime.client(name, q.service)
	return err
}

func (q *requestCarrier) reachable() bool { return q.client != nil && q.client.Available() }

func (q *requestCarrier) awaited() error {
	if q.client.Mismatch() != nil {
		return nil
	}
	return q.client.WhyNot()
}

func (q *requestCarrier) queue(payload []byte) { q.request, q.queuedAt = payload, q.runtime.node.Now() }

func (q *requestCarrier) send() bool {
	r := q.runtime
	if !q.client.Available() {
		if q.client.Mismatch() == nil && r.node.Now().Sub(q.queuedAt) < r.goals.Timeouts.Server {
			return false
		}
		q.result = Ending{Outcome: goals.Unavailable, Reason: q.client.WhyNot().Error()}
		return true
	}
	timeout := cmp.Or(q.Timeout, r.goals.Timeouts.Server)
	stray := new(func())
	q.stray = stray
	var err error
	q.id, err = q.client.Call(q.request, timeout, func(reply ros.Reply) {
		if *stray != nil {
			(*stray)()
			return
		}
		q.id = 0
		r.endpoints.answers++
		if reply.Err != nil {
			q.result = Ending{Outcome: goals.TimedOut, Reason: fmt.Sprintf("%s did not answer within the timeout of %s", q.client.Name(), timeout)}
			return
		}
		q.result, r.news = Ending{Outcome: goals.Succeeded, Answer: slices.Clone(reply.Payload)}, true
	})
	q.request = nil
	if err != nil {
		q.result = Ending{Outcome: goals.Unavailable, Reason: err.Error()}
	}
	return true
}

func (q *requestCarrier) ending() Ending { return q.result }

func (q *requestCarrier) interrupt(goals.Cause) {}

func (q *requestCarrier) fate() fate { return stands }

func (q *requestCarrier) end(goals.Cause) {
	if q.id != 0 {
		*q.stray = q.runtime.followStray(q.node)
		if *q.stray == nil {
			q.client.Abandon(q.id)
		}
	}
	q.request, q.id, q.result = nil, 0, Ending{}
}

func (q *requestCarrier) reserve() bool { return q.client.Available() }

func (q *requestCarrier) progress() (ros.GoalID, Ending) { return ros.GoalID{}, q.result }
