package btros

import (
	"cmp"
	"errors"
	"fmt"
	"time"

	"github.com/btexec/btexec/internal/runtime/goals"
	"github.com/btexec/btexec/internal/runtime/leaf"
	"github.com/btexec/btexec/pkg/bt"
	"github.com/btexec/btexec/pkg/ros"
	"github.com/btexec/btexec/pkg/rosmsg"
)

// A Service is a leaf that sends a request and is Running until the response comes. Either function
// may be nil.
type Service[Request, Response any] struct {
	Name string
	Type string // such as std_srvs/srv/Trigger

	// Request is called when the leaf starts. An error fails the leaf, and is its reason.
	Request func() (Request, error)
	// Response gets the response, and may fail the leaf with an error. A response that says
	// `success: false` has failed it already, unless the type Response has that field to judge by.
	Response func(Response) error

	// Timeout is how long the response may take; by default, the parameter server_timeout.
	Timeout time.Duration
}

// Build returns the leaf's Behavior.
func (s Service[Request, Response]) Build(b *bt.Builder) (bt.Behavior, error) {
	t, err := rosmsg.Default().Service(s.Type)
	if err != nil {
		return nil, err
	}
	if err := cmp.Or(ros.CheckName(s.Name), fits[Request](t.Request), fits[Response](t.Response)); err != nil {
		return nil, err
	}
	call := &leaf.NewRequest(b, t, s.Timeout).Call
	c := &caller{
		call: call, name: s.Name, ask: asker(call, s.Name, t.Request, s.Request),
		conclude: func(ending leaf.Ending) error { return s.conclude(t.Response, ending) },
	}
	return c.attach(b), nil
}

func (s Service[Request, Response]) conclude(t *rosmsg.Type, ending leaf.Ending) error {
	if ending.Outcome != goals.Succeeded {
		return errors.New(ending.Reason)
	}
	var response Response
	if err := t.Unmarshal(ending.Answer, &response); err != nil {
		return fmt.Errorf("its response is not a %s as defined here: %w", t.Name, err)
	}
	if s.Response == nil || !hasField[Response]("Success") {
		verdict := struct{ Success bool }{true} // a type without the field leaves it so
		if t.Unmarshal(ending.Answer, &verdict) == nil && !verdict.Success {
			return errors.New(s.Name + " answered success: false" + leaf.ServersWords(t, false, ending.Answer))
		}
	}
	if s.Response == nil {
		return nil
	}
	return s.Response(response)
}
