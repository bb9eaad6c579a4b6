package goals

import (
	"slices"
	"time"

	"github.com/btexec/btexec/pkg/ros"
)

// unreceivedFor is how many server timeouts a goal that no server knows is still cancelled. Should
// one accept it later still, its status topic gives it away.
const unreceivedFor = 10

// find returns the followed goal of an id that has left for this server.
func (v *Server) find(id ros.GoalID) *Goal {
	for _, g := range v.supervisor.goals {
		if g.ID == id && g.Server == v && (g.phase == sent || g.phase == accepted) {
			return g
		}
	}
	return nil
}

// accept notes any sign that a host has the goal, since the reply to the request may be lost.
func (v *Server) accept(g *Goal, h *host) {
	if g.phase != sent {
		return
	}
	g.enter(accepted)
	g.host, g.status, g.unreceived = h, ros.GoalAccepted, false
	v.client.Forget(g.ID) // answers to cancels that came before the goal say nothing about it
	g.result.start(g.since, firstResultGap)
	if g.halted {
		g.cancel.start(g.since, firstCancelGap)
	}
	if g.Replaces != nil {
		g.Replaces.haltAt = g.since + replaceGrace
	}
	v.supervisor.report(Accepted, g)
}

func (v *Server) goalAnswered(from ros.GUID, id ros.GoalID, taken bool) {
	h, g := v.heard(from), v.find(id)
	switch {
	case g == nil:
	case taken:
		v.accept(g, h)
	case g.phase == sent:
		g.decide(Rejected, "%s rejected the goal", v.Name())
		v.supervisor.end(g)
	}
}

func (v *Server) feedbackArrived(from ros.GUID, id ros.GoalID, payload []byte) {
	if h, g := v.heard(from), v.find(id); g != nil {
		v.accept(g, h)
		g.Feedback = append(g.Feedback[:0], payload...)
		g.Feedbacks++
	}
}

func (v *Server) resultArrived(from ros.GUID, id ros.GoalID, status ros.GoalStatus, payload []byte) {
	h, g := v.heard(from), v.find(id)
	switch {
	case g == nil:
	case status.Ended() && h == g.host:
		g.status, g.Result = status, slices.Clone(payload)
		v.supervisor.finish(g)
	default:
		if h == g.host {
			g.result.start(h.heardAt+firstResultGap, firstResultGap)
		}
		if status == ros.GoalUnknown {
			v.denied(g, h)
		}
	}
}

func (v *Server) cancelAnswered(from ros.GUID, id ros.GoalID, code ros.CancelCode, canceling []ros.GoalID) {
	h, g := v.heard(from), v.find(id)
	h.greetedAt = min(h.greetedAt, h.heardAt)
	switch {
	case g == nil:
	case code == ros.CancelUnknownGoal:
		v.denied(g, h)
	case code == ros.CancelTerminated || slices.Contains(canceling, id):
		// Terminated is also the answer for a goal that is still canceling, so it ends nothing.
		g.refusedAt = ros.Never
		v.accept(g, h)
	default:
		g.refusedAt = min(g.refusedAt, h.heardAt)
	}
}

// denied handles an answer that the goal is unknown. Requests travel apart and may be served by
// several threads, so one early denial proves nothing.
func (v *Server) denied(g *Goal, h *host) {
	s := v.supervisor
	age := h.heardAt - g.since
	switch {
	case h != g.host:
		if !g.host.gone() {
			return
		}
		// The goal's server has left, and this one took its place.
	case g.phase == sent:
		g.unreceived = age >= s.ServerTimeout
		if age < unreceivedFor*s.ServerTimeout {
			return
		}
	default:
		if g.denials++; g.denials < 2 || age < raceWindow {
			return
		}
	}
	v.forgotten(g)
}

func (v *Server) forgotten(g *Goal) {
	if g.status.Ended() {
		v.supervisor.finish(g)
		return
	}
	g.decide(Lost, "%s does not know the goal", v.Name())
	v.supervisor.end(g)
}

func (v *Server) statusArrived(from ros.GUID, states []ros.GoalState) {
	s, h := v.supervisor, v.heard(from)
	h.listed = true
	for _, state := range states {
		if !s.related(state.ID) {
			continue
		}
		g := v.find(state.ID)
		if g == nil {
			if state.Status.Ended() || slices.Contains(h.finished[:], state.ID) {
				continue
			}
			g = s.adopt(v, h, state.ID)
		}
		v.accept(g, h)
		if g.host != h {
			if g.copies = slices.DeleteFunc(g.copies, func(c *host) bool { return c == h }); !state.Status.Ended() {
				g.copies = append(g.copies, h)
			}
		}
		if g.host != h || g.status.Ended() {
			continue
		}
		g.status, g.lister, g.doubt = state.Status, from, false
		if g.status.Ended() && g.result == idle {
			g.result.start(h.heardAt+firstResultGap, firstResultGap) // in case the result was lost
		}
	}
	for _, g := range s.goals {
		if g.host == h && g.lister != (ros.GUID{}) && g.Accepted() &&
			!slices.ContainsFunc(states, func(state ros.GoalState) bool { return state.ID == g.ID }) {
			v.forgotten(g)
		}
	}
}

// statusGone asks after a server's goals until it lists or denies them. A managed node makes its
// server anew within one process, which then answers probes but has lost every goal and request.
func (v *Server) statusGone(from ros.GUID) {
	for _, g := range v.supervisor.goals {
		if g.Server == v && g.Accepted() && !g.heir && g.host.id == from.Prefix() && (g.lister == from || g.lister == ros.GUID{}) {
			g.doubt = true
			g.result.start(time.Duration(v.supervisor.node.Now()), firstResultGap)
		}
	}
}
