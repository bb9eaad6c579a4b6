package goals

import (
	"fmt"
	"slices"
	"time"

	"github.com/btexec/btexec/internal/runtime/actionclient"
	"github.com/btexec/btexec/internal/runtime/limits"
	"github.com/btexec/btexec/pkg/ros"
	"github.com/btexec/btexec/pkg/rosmsg"
)

const (
	// probesPerTimeout is how often a quiet server is probed within one server timeout.
	probesPerTimeout = 10

	// greetingGap is how often a new server is checked for its first acknowledgement.
	greetingGap = 20 * time.Millisecond
)

// A Server is an action name. It stays open when the tree is replaced, since goals outlive trees.
type Server struct {
	supervisor *Supervisor
	client     *actionclient.Client
	action     *rosmsg.Action // nil while it is only watched for a predecessor's goals
	hosts      []*host
	nextProbe  ros.Monotonic
	awake      bool // it is in Supervisor.awake
	unprobed   bool // the last probe could not leave, so acknowledgements prove nothing
}

// A host is one process that serves a Server's name.
type host struct {
	id ros.Prefix
	liveness
	standing
	endedAt      ros.Monotonic // when its last goal ended
	slowestStart time.Duration // see noteFeedback
	unseen       []*Goal       // that it may have got while it seemed dead

	// finished are its latest goals to end. A status message older than their results may still
	// list them as live.
	finished     [32]ros.GoalID
	nextFinished int
}

func (h *host) remember(id ros.GoalID) {
	h.finished[h.nextFinished] = id
	h.nextFinished = (h.nextFinished + 1) % len(h.finished)
}

func (h *host) hasFinished(id ros.GoalID) bool { return slices.Contains(h.finished[:], id) }

// Server returns the Server of an action name, opening it if need be.
func (s *Supervisor) Server(name string, action *rosmsg.Action) (*Server, error) {
	resolved, err := s.node.ResolveAction(name)
	if err != nil {
		return nil, err
	}
	server := s.byName[resolved]
	if server == nil {
		server, err = s.open(func(on actionclient.Handlers) (*actionclient.Client, error) {
			return actionclient.New(s.node, name, nil, on)
		})
		if err != nil {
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
	server.wake()
	return server, server.client.SetType(action)
}

func (s *Supervisor) open(client func(actionclient.Handlers) (*actionclient.Client, error)) (_ *Server, err error) {
	if len(s.servers) >= limits.Actions {
		return nil, fmt.Errorf("more than %d action names are in use", limits.Actions)
	}
	v := &Server{supervisor: s}
	v.client, err = client(actionclient.Handlers{
		Goal: v.goalAnswered, Result: v.resultArrived, Cancel: v.cancelAnswered,
		Feedback: v.feedbackArrived, Status: v.statusArrived, Gone: v.statusGone,
		Present: func(from ros.GUID) { v.heard(from) },
	})
	if err != nil {
		return nil, err
	}
	s.servers, s.byName[v.Name()] = append(s.servers, v), v
	v.wake()
	return v, nil
}

// Name returns the action's absolute name.
func (v *Server) Name() string { return v.client.Name() }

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
	if err := v.whyInactive(); err != nil {
		return err
	}
	return fmt.Errorf("the server of %s has not answered", v.Name())
}

// readyHost returns the process that a goal would go to, or nil if there is none yet. It waits for
// the newest that seems alive: that one would get the goal too, and an older one may be the same
// server before its restart.
func (v *Server) readyHost() *host {
	for _, h := range slices.Backward(v.hosts) {
		if !h.present() || h.silent() {
			continue
		}
		if h.introduction == introduced && !v.inactive(h) && v.client.Serves(h.id) && v.client.Available() {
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
	h := &host{id: id}
	v.hosts = append(v.hosts, h)
	return h
}

// patience is how long a request may go unanswered. With a probe period before it and another
// to spare, a death fails its leaf within the server timeout.
func (v *Server) patience() time.Duration { return v.supervisor.Timeouts.Server - 2*v.probePeriod() }

// heard notes a message from a host, and returns that host.
func (v *Server) heard(from ros.GUID) *host {
	v.wake()
	h := v.host(from.Prefix())
	h.heard(v.supervisor.node.Now(), v.patience())
	v.followUnseen(h)
	return h
}

// cancel sends a cancel request.
func (v *Server) cancel(id ros.GoalID) {
	if v.client.CanCancel() {
		v.supervisor.warn(v.client.Cancel(id))
		v.awaitAcknowledgements()
	}
}

// awaitAcknowledgements follows a request on the cancel service, which every host must acknowledge.
func (v *Server) awaitAcknowledgements() {
	v.wake()
	v.unprobed = false
	deadline := v.supervisor.node.Now().Add(v.patience())
	for _, h := range v.hosts {
		h.await(deadline)
	}
}

// stalled gives the hosts back the time in which the executor could not repeat its probes.
func (v *Server) stalled(length time.Duration) {
	if length < v.probePeriod() {
		return
	}
	afresh := v.supervisor.node.Now().Add(v.patience())
	for _, h := range v.hosts {
		h.deadline = min(h.deadline.Add(length), afresh)
	}
}

// callRoll asks for another sign of life from a host with a goal, once a quarter of its time has
// passed without one.
func (v *Server) callRoll(now ros.Monotonic) {
	open := false
	for _, h := range v.hosts {
		if h.contact != awaited || !h.present() || !v.busy(h) {
			continue
		}
		if !h.called && v.supervisor.due(now, h.deadline.Add(-v.patience()*3/4)) {
			h.called = true
			v.supervisor.warn(v.client.RollCall(!h.listed))
		}
		open = open || h.called
	}
	if !open {
		v.supervisor.warn(v.client.EndRollCall())
	}
}

// unlisted reports whether a server of the name may have a status that has not arrived.
func (v *Server) unlisted() bool {
	return len(v.hosts) == 0 && v.action == nil || slices.ContainsFunc(v.hosts, func(h *host) bool { return !h.listed })
}

func (v *Server) update(now ros.Monotonic, graphChanged bool) {
	if graphChanged {
		v.findHosts(now)
	}
	v.takeAcknowledgements(now)
	for _, h := range v.hosts {
		v.supervisor.due(now, h.advance(now, v.supervisor.caughtUp))
		v.updateStanding(h, now)
	}
	if v.probeDue(now) {
		v.probe(now)
	}
	v.callRoll(now)
	v.hosts = slices.DeleteFunc(v.hosts, func(h *host) bool { return h.gone() && !v.busy(h) })
}

func (v *Server) findHosts(now ros.Monotonic) {
	onNetwork := v.client.Servers()
	for _, id := range onNetwork {
		h := v.host(id)
		if !h.present() {
			h.appeared(now)
			v.supervisor.expectList(now)
			v.nextProbe = now
		}
	}
	for _, h := range v.hosts {
		if h.present() && !slices.Contains(onNetwork, h.id) {
			h.vanished(now)
		}
	}
}

// greeting reports whether a leaf may be waiting for a host's first acknowledgement.
func (v *Server) greeting(h *host) bool { return h.introduction == matched && v.action != nil }

// takeAcknowledgements asks the middleware whether every host has every cancel request. Asking
// costs a lock, so it is done only when something depends on the answer.
func (v *Server) takeAcknowledgements(now ros.Monotonic) {
	matters := func(h *host) bool {
		if !h.present() || h.contact == answering {
			return false
		}
		return v.greeting(h) || now >= v.nextProbe || h.contact == awaited && (now >= h.deadline || v.superseded(h))
	}
	if v.unprobed || !slices.ContainsFunc(v.hosts, matters) {
		return
	}
	acknowledged := v.client.Acknowledged()
	for _, h := range v.hosts {
		switch {
		case !matters(h):
		case acknowledged && !v.mustSpeak(h):
			h.reached(now)
			v.followUnseen(h)
		case v.greeting(h) && !h.silent():
			v.supervisor.due(now, now.Add(greetingGap))
		}
	}
}

// mustSpeak reports whether only a message shows that a host lives. rcl has no acknowledgements and
// counts every request as received. That stands for a host that could not answer a roll call.
func (v *Server) mustSpeak(h *host) bool {
	return v.supervisor.throughRCL() && (h.silent() || h.listed && v.busy(h))
}

func (s *Supervisor) throughRCL() bool { return s.node.Transport().Vendor() == ros.AnyRMW }

func (v *Server) probePeriod() time.Duration { return v.supervisor.Timeouts.Server / probesPerTimeout }

// probeDue reports whether a host must be made to show that it lives: one that is new, silent, or
// has a goal and has said nothing for a period.
func (v *Server) probeDue(now ros.Monotonic) bool {
	for _, h := range v.hosts {
		if !h.present() || !v.greeting(h) && !h.silent() && !v.busy(h) {
			continue
		}
		at := v.nextProbe
		if h.introduction != matched {
			at = max(at, h.heardAt.Add(v.probePeriod()))
			if h.contact == answering {
				at = max(at, h.spokeAt.Add(v.probePeriod()))
			}
		}
		if now >= at {
			return true
		}
		v.supervisor.due(now, at.Add(v.probeSlack(h)))
	}
	return false
}

// probeSlack is how long a probe may wait for a turn that the executor takes anyway.
func (v *Server) probeSlack(h *host) time.Duration {
	if v.greeting(h) {
		return 0
	}
	return v.probePeriod() / 10
}

func (v *Server) probe(now ros.Monotonic) {
	v.nextProbe = now.Add(v.probePeriod())
	if v.client.CanProbe() {
		v.supervisor.warn(v.client.Probe(v.supervisor.probeID()))
		v.awaitAcknowledgements()
	} else {
		v.awaitRollCall(now)
	}
	look := v.probePeriod()
	if slices.ContainsFunc(v.hosts, func(h *host) bool { return v.greeting(h) || v.superseded(h) }) {
		look = min(look, greetingGap)
	}
	v.supervisor.due(now, now.Add(look))
}

// awaitRollCall stands in for a probe while a server of another middleware would misread one.
func (v *Server) awaitRollCall(now ros.Monotonic) {
	for _, h := range v.hosts {
		if h.listed && v.busy(h) {
			v.unprobed = true
			h.await(now.Add(v.patience()))
		}
	}
}

// busy reports whether a host has a goal that is being followed.
func (v *Server) busy(h *host) bool {
	return slices.ContainsFunc(v.supervisor.goals, func(g *Goal) bool { return g.host == h && g.phase != closed })
}
