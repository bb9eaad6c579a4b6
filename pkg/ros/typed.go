package ros

import (
	"fmt"
	"time"

	"github.com/btexec/btexec/internal/runtime/roswire"
	"github.com/btexec/btexec/pkg/rosmsg"
	"github.com/btexec/btexec/pkg/script"
)

// In this file a message is a script.Value or a struct that rosmsg can marshal, and a type is named
// as in std_msgs/msg/Bool. A message that cannot be decoded is logged and dropped.

// Decode reads a payload as a script.Value or a struct.
func Decode[M any](t *rosmsg.Type, payload []byte) (message M, err error) {
	if value, ok := any(&message).(*script.Value); ok {
		*value, err = t.Decode(payload)
		return message, err
	}
	err = t.Unmarshal(payload, &message)
	return message, err
}

// Advertise is NewPublisher for a type given by name.
func (n *Node) Advertise(name, typeName string, qos QoS) (*Publisher, error) {
	t, err := n.types.Message(typeName)
	if err != nil {
		return nil, err
	}
	return n.NewPublisher(name, t, qos)
}

// Listen follows a topic, as Node.Follow does, and decodes each message.
func Listen[M any](n *Node, name, typeName string, handle func(M)) (*Subscription, error) {
	t, err := n.types.Message(typeName)
	if err != nil {
		return nil, err
	}
	return n.Follow(name, t, burstQoS.Depth, func(payload []byte, _ GUID) {
		if message, err := Decode[M](t, payload); err != nil {
			n.Warn(fmt.Errorf("dropped a message on %s: %w", name, err))
		} else {
			handle(message)
		}
	})
}

// Serve offers a service that answers at once.
func Serve[In, Out any](n *Node, name, typeName string, handle func(In) Out) (*Service, error) {
	return ServeLater(n, name, typeName, func(in In, reply func(Out)) { reply(handle(in)) })
}

// ServeLater offers a service whose handler may keep reply and call it later.
func ServeLater[In, Out any](n *Node, name, typeName string, handle func(in In, reply func(Out))) (*Service, error) {
	t, err := n.types.Service(typeName)
	if err != nil {
		return nil, err
	}
	return n.NewService(name, t, func(payload []byte, from Request) {
		if in, err := Decode[In](t.Request, payload); err != nil {
			n.Warn(fmt.Errorf("dropped a request to %s: %w", name, err))
		} else {
			handle(in, func(out Out) { n.Warn(from.Reply(out)) })
		}
	})
}

// Connect is NewClient for a type given by name.
func (n *Node) Connect(name, typeName string) (*Client, error) {
	t, err := n.types.Service(typeName)
	if err != nil {
		return nil, err
	}
	return n.NewClient(name, t)
}

// Call is Client.Call that encodes the request and decodes the response. A nil request is all defaults.
func Call[Out any](c *Client, request any, timeout time.Duration, done func(Out, error)) (CallID, error) {
	payload, err := roswire.Encode(nil, c.typ.Request, request)
	if err != nil {
		return 0, err
	}
	return c.Call(payload, timeout, func(r Reply) {
		if r.Err != nil {
			var none Out
			done(none, r.Err)
			return
		}
		done(Decode[Out](c.typ.Response, r.Payload))
	})
}
