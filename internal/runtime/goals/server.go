package goals

import (
	"fmt"
	"slices"
	"time"

	"github.com/btexec/btexec/internal/runtime/actionclient"
	"github.com/btexec/btexec/pkg/ros"
	"github.com/btexec/btexec/pkg/rosmsg"
)

// DDS keeps a killed process matched for 10 to 20 s, and a healthy server may say nothing for hours.
// So a quiet server is probed: asked to cancel an id that no goal has. Its middleware acknowledges
// that even while its callbacks are busy.
const (
	probesPerTimeout = 8

	// greetingGap is how often a new server is checked for its first acknowledgement.
	greetingGap = 20 * time.Millisecond

	// maxServers bounds the names that ports can make up.
	maxServers = 1024
)

// A Server is an action name. It stays open when the tree is replaced, since goals outlive trees.
type Server struct {
	supervisor *Supervisor
	client     *actionclient.Client
	action     *rosmsg.Action // nil while it is only watched for a predecessor's goals
	hosts      []*host
	nextProbe  time.Duration
}

// A host is one process that serves a Server's name.
type host struct {
	id       ros.Prefix
	present  bool          // its cancel service is matched
	heardAt  time.Duration // its last message
	silentAt time.Duration // when it will count as silent; Never while nothing is unanswered
	silent   bool

	greetedAt time.Duration // when it first showed that it gets our requests, or Never
	listed    bool          // its status topic has delivered
	ready     bool

	finished [32]ros.GoalID // a status message older than their results may still list these
	slot     int
}

func (h *host) gone() bool { return !h.present && h.silent }

func (h *host) remember(id ros.GoalID) {
	h.finished[h.slot], h.slot = id, (h.slot+1)%len(h.finished)
}

// Server returns the Server of an action name, opening it if need be.
func (s *Supervisor) Server(name string, action *rosmsg.Action) (*Server, error) {
	resolved, err := s.node.ResolveAction(name)
	if err != nil {
		return nil, err
	}
	server := s.lookup(resolved)
	if server == nil {
		if server, err = s.open(func(on actionclient.Handlers) (*actionclient.Client, error) {
			return actionclient.New(s.node, name, nil, on)
		}); err != nil {
			return nil, err
		}
	}
	if server.action != nil && server.action.Goal == action.Goal {
		return server, nil
	}
	if server.action != nil && server.client.Available() {
		return nil, fmt.Errorf("%s is a %s action, not %s", resolved, server.action.Name, action.Name)
	}
	server.action = action
	return server, server.client.SetType(action)
}

func (s *Supervisor) lookup(resolved string) *Server {
	if i := slices.IndexFunc(s.servers, func(v *Server) bool { return v.Name() == resolved }); i >= 0 {
		return s.servers[i]
	}
	return nil
}

func (s *Supervisor) open(client func(actionclient.Handlers) (*actionclient.Client, error)) (_ *Server, err error) {
	if len(s.servers) >= maxServers {
		return nil, fmt.Errorf("more than %d action names are in use", maxServers)
	}
	v := &Server{supervisor: s}
	v.client, err = client(actionclient.Handlers{
		Goal: v.goalAnswered, Result: v.resultArrived, Cancel: v.cancelAnswered,
		Feedback: v.feedbackArrived, Status: v.statusArrived, Gone: v.statusGone,
	})
	if err != nil {
		return nil, err
	}
	s.servers = append(s.servers, v)
	return v, nil
}

// Name returns the action's absolute name.
func (v *Server) Name() string { return v.client.Name() }

// Action returns the action's type, or nil if no leaf uses it.
func (v *Server) Action() *rosmsg.Action { return v.action }

// Ready reports whether a live server can take a goal, and has had time to list any that a
// predecessor left with it.
func (v *Server) Ready() bool { return v.readyHost() != nil }

// Refusal returns why the server that is there must not be called: it has another type or middleware.
func (v *Server) Refusal() error { return v.client.Mismatch() }

// WhyNot says why the server is not Ready.
func (v *Server) WhyNot() error {
	if err := v.client.WhyNot(); err != nil {
		return err
	}
	return fmt.Errorf("the server of %s has not answered", v.Name())
}

// readyHost waits for the newest that seems alive. That one would get the goal too, and an older one
// may be the same server before its restart.
func (v *Server) readyHost() *host {
	for _, h := range slices.Backward(v.hosts) {
		if !h.present || h.silent {
			continue
		}
		if h.ready && v.client.Serves(h.id) && v.client.Available() {
			return h
		}
		break
	}
	return nil
}

func (v *Server) host(id ros.Prefix) *host {
	for _, h := range v.hosts {
		if h.id == id {
			return h
		}
	}
	h := &host{id: id, silentAt: ros.Never, greetedAt: ros.Never}
	v.hosts = append(v.hosts, h)
	return h
}

// patience is how long a request may go unanswered. With up to two probe periods before it, a
// death is noticed within ServerTimeout.
func (v *Server) patience() time.Duration { return v.supervisor.ServerTimeout * 7 / 10 }

// heard notes a message from a host.
func (v *Server) heard(from ros.GUID) *host {
	h := v.host(from.Prefix())
	h.heardAt, h.silentAt, h.silent = time.Duration(v.supervisor.node.Now()), ros.Never, false
	if !h.present {
		h.silentAt = h.heardAt + v.patience()
	}
	return h
}

// cancel sends a cancel request, which every matched host must acknowledge.
func (v *Server) cancel(id ros.GoalID) {
	if !v.client.CanCancel() || id == v.supervisor.probeID() && !v.client.CanProbe() {
		return
	}
	v.supervisor.warn(v.client.Cancel(id))
	limit := time.Duration(v.supervisor.node.Now()) + v.patience()
	for _, h := range v.hosts {
		h.silentAt = min(h.silentAt, limit)
	}
}

func (v *Server) update(now time.Duration, graphChanged bool) {
	s := v.supervisor
	if graphChanged {
		v.findHosts(now)
	}
	period := s.ServerTimeout / probesPerTimeout
	probe, acknowledged, asked := false, false, false
	for _, h := range v.hosts {
		unanswered := h.present && h.silentAt != ros.Never
		greeting := h.present && h.greetedAt == ros.Never && v.action != nil
		if unanswered && (greeting || now >= v.nextProbe || !h.silent && now >= h.silentAt) {
			if !asked {
				acknowledged, asked = v.client.Acknowledged(), true
			}
			if acknowledged {
				h.silentAt, h.silent, h.greetedAt = ros.Never, false, min(h.greetedAt, now)
			} else if greeting && !h.silent {
				s.due(now, now+greetingGap)
			}
		}
		h.silent = s.due(now, h.silentAt)
		// A server that never had a goal has no status to deliver, so its absence takes a wait.
		h.ready = h.greetedAt != ros.Never && (h.listed || s.due(now, h.greetedAt+raceWindow))
		if h.present && (h.greetedAt == ros.Never && v.action != nil || h.silent || v.busy(h)) {
			probe = probe || s.due(now, max(v.nextProbe, h.heardAt+period))
			probe = probe || h.greetedAt == ros.Never && s.due(now, v.nextProbe)
		}
	}
	if probe {
		v.nextProbe = now + period
		v.cancel(s.probeID())
		s.due(now, now+min(period, greetingGap))
	}
	v.hosts = slices.DeleteFunc(v.hosts, func(h *host) bool { return h.gone() && !v.busy(h) })
}

func (v *Server) findHosts(now time.Duration) {
	matched := v.client.Servers()
	for _, id := range matched {
		if h := v.host(id); !h.present {
			h.present, h.silentAt, h.silent = true, ros.Never, false
			v.nextProbe = now
		}
	}
	for _, h := range v.hosts {
		if h.present && !slices.Contains(matched, h.id) {
			h.present, h.greetedAt, h.listed = false, ros.Never, false
			h.silentAt = min(h.silentAt, now+raceWindow) // its last result may still be on the way
		}
	}
}

// busy reports whether a host has a goal that is being followed.
func (v *Server) busy(h *host) bool {
	return slices.ContainsFunc(v.supervisor.goals, func(g *Goal) bool { return g.host == h && g.phase != ended })
}
