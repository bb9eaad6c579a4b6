package goals

import (
	"fmt"
	"time"

	"github.com/btexec/btexec/pkg/ros"
	"github.com/btexec/btexec/pkg/rosmsg"
)

// stateGap is how often a managed node that is not known to be active is asked for its state. Its
// transition events usually tell first.
const stateGap = 250 * time.Millisecond

// rosterWait is how long a process with a managed node has to say which node owns its server.
const rosterWait = time.Second

// standing is what the node that owns a server has to say about whether it takes goals. A managed
// node offers its actions once it is configured, but rejects every goal until it is active.
type standing struct {
	identified bool         // the graph has shown whether the node is managed
	managed    *managedNode // nil if it is not
	state      ros.LifecycleState
}

// A managedNode hears the state of the managed nodes of one name.
type managedNode struct {
	name     string
	getState *ros.Client
	request  []byte
	response *rosmsg.Type
	nextAsk  ros.Monotonic
}

// inactive reports whether a host must not be given a goal, on account of its node's state.
func (v *Server) inactive(h *host) bool {
	if v.supervisor.IgnoreLifecycle || v.action == nil {
		return false
	}
	return !h.identified || h.managed != nil && h.state != ros.Active
}

// ManagedServerDead reports whether the goal went to a managed node that no longer answers, and whose
// place no other has taken.
func (g *Goal) ManagedServerDead() bool {
	return g.host != nil && g.host.managed != nil && g.host.silent() && !g.server.Ready()
}

// whyInactive explains an inactive host, and returns nil if no managed node stands in the way.
func (v *Server) whyInactive() error {
	for _, h := range v.hosts {
		switch {
		case h.managed == nil || !h.present() || h.silent() || !v.inactive(h):
		case h.state == 0:
			return fmt.Errorf("%s, which serves %s, has not said that it is active", h.managed.name, v.Name())
		default:
			return fmt.Errorf("%s, which serves %s, is %s", h.managed.name, v.Name(), h.state)
		}
	}
	return nil
}

// updateStanding finds out whether a host's node is managed, and asks one that is for its state.
func (v *Server) updateStanding(h *host, now ros.Monotonic) {
	s := v.supervisor
	if v.action == nil || !h.present() {
		return
	}
	if !h.identified {
		v.identify(h)
	}
	if !h.identified && h.introduction == introduced {
		h.identified = s.due(now, h.greetedAt.Add(rosterWait))
	}
	if h.managed != nil && !h.silent() && v.inactive(h) && s.due(now, h.managed.nextAsk) {
		s.askState(h.managed, now)
	}
}

func (v *Server) identify(h *host) {
	s := v.supervisor
	for _, writer := range s.node.Graph().Publishers(v.client.StatusTopic()) {
		if writer.GUID.Prefix() != h.id {
			continue
		}
		var name string
		name, h.identified = s.node.Graph().ManagedNodeOf(writer.GUID)
		if name != "" {
			var err error
			h.managed, err = s.managedNode(name)
			s.warn(err)
		}
		return
	}
}

// stateMessage is the part that matters of a GetState response and of a TransitionEvent.
type stateMessage struct{ CurrentState, GoalState struct{ ID uint8 } }

func (s *Supervisor) managedNode(name string) (*managedNode, error) {
	if known := s.managed[name]; known != nil {
		return known, nil
	}
	service, err := s.node.Types().Service("lifecycle_msgs/srv/GetState")
	if err != nil {
		return nil, err
	}
	event, err := s.node.Types().Message("lifecycle_msgs/msg/TransitionEvent")
	if err != nil {
		return nil, err
	}
	m := &managedNode{name: name}
	if m.request, err = service.Request.Marshal(nil, struct{}{}); err != nil {
		return nil, err
	}
	if m.getState, err = s.node.NewClientAt(name+"/get_state", service); err != nil {
		return nil, err
	}
	_, err = s.node.SubscribeAt(name+"/transition_event", event, ros.DefaultQoS, func(payload []byte, from ros.GUID) {
		s.stateHeard(m, from, event, payload)
	})
	s.managed[name], m.response = m, service.Response
	return m, err
}

func (s *Supervisor) askState(m *managedNode, now ros.Monotonic) {
	if !m.getState.Available() {
		return // the graph changes when it is
	}
	m.nextAsk = now.Add(stateGap)
	s.due(now, m.nextAsk)
	// A killed node of the name may be matched still, and a busy one may answer late.
	_, err := m.getState.CallWith(ros.CallOptions{EveryReply: true}, m.request, s.Timeouts.Server, func(reply ros.Reply) {
		if reply.Err == nil {
			s.stateHeard(m, reply.From, m.response, reply.Payload)
		}
	})
	s.warn(err)
}

func (s *Supervisor) stateHeard(m *managedNode, from ros.GUID, t *rosmsg.Type, payload []byte) {
	message, err := ros.Decode[stateMessage](t, payload)
	if err != nil {
		s.warn(fmt.Errorf("the state of %s cannot be read: %w", m.name, err))
		return
	}
	for _, v := range s.servers {
		for _, h := range v.hosts {
			if h.managed == m && h.id == from.Prefix() {
				h.state = ros.LifecycleState(max(message.CurrentState.ID, message.GoalState.ID))
				v.wake()
			}
		}
	}
}
