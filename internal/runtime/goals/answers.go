package goals

import (
	"slices"

	"github.com/btexec/btexec/internal/runtime/actionclient"
	"github.com/btexec/btexec/internal/runtime/roswire"
	"github.com/btexec/btexec/pkg/ros"
)

// deniedFor is how many server timeouts a goal that no server knows is still cancelled. Should one
// accept it later still, its status topic gives it away.
const deniedFor = 10

// accept notes any sign that a host has a goal, since the reply to the request may be lost. It
// returns that host's Goal, or nil if the id is not followed.
func (v *Server) accept(id ros.GoalID, h *host) *Goal {
	g, now := v.claim(id, h), v.supervisor.node.Now()
	if g == nil || !g.accept(now) {
		return g
	}
	v.client.ForgetCancels(g.id) // answers to cancels that came before the goal say nothing about it
	g.resultRequests.start(now, firstResultGap)
	if g.halted() {
		g.cancels.start(now, firstCancelGap)
	}
	if g.request.Replaces != nil {
		g.request.Replaces.replace(now.Add(replaceGrace))
	}
	if g.original == nil {
		v.supervisor.report(Accepted, g)
	}
	return g
}

func (v *Server) goalAnswered(from ros.GUID, id ros.GoalID, taken bool) {
	h := v.heard(from)
	if taken {
		v.accept(id, h)
		return
	}
	if g := v.find(id, h); g != nil && g.host == h && g.unanswered() {
		h.state = 0 // a managed node may have left the active state unheard
		v.supervisor.decide(g, Rejected, "%s rejected the goal", v.Name())
		v.supervisor.close(g)
	}
}

func (v *Server) feedbackArrived(from ros.GUID, id ros.GoalID, payload []byte) {
	if g := v.accept(id, v.heard(from)); g != nil {
		g.feedback = append(g.feedback[:0], payload...)
		g.feedbacks++
		v.supervisor.noteFeedback(g)
	}
}

func (v *Server) resultArrived(from ros.GUID, id ros.GoalID, status ros.GoalStatus, payload []byte) {
	h := v.heard(from)
	g := v.find(id, h)
	if g == nil {
		return
	}
	if h == g.host && status.Ended() {
		g.list(status)
		g.result = slices.Clone(payload)
		v.supervisor.finish(g)
		return
	}
	if h == g.host && !g.unanswered() {
		g.resultRequests.start(h.heardAt.Add(firstResultGap), firstResultGap)
	}
	if status == ros.GoalUnknown {
		v.denied(g, h)
	}
}

func (v *Server) cancelAnswered(from ros.GUID, id ros.GoalID, code roswire.CancelCode, canceling []ros.GoalID) {
	h := v.heard(from)
	h.reached(h.heardAt)
	g := v.find(id, h)
	switch {
	case g == nil:
	case code == roswire.CancelUnknownGoal:
		v.denied(g, h)
	case code == roswire.CancelTerminated || slices.Contains(canceling, id):
		// Terminated is also the answer for a goal that is still canceling, so it ends nothing.
		if known := v.accept(id, h); known != nil {
			known.refusedAt = ros.Never
		}
	case g.host == h:
		g.refusedAt = min(g.refusedAt, h.heardAt)
	}
}

// denied handles an answer that the goal is unknown. Requests travel apart and may be served by
// several threads, so one early denial proves nothing.
func (v *Server) denied(g *Goal, h *host) {
	timeout, age := v.supervisor.Timeouts.Server, h.heardAt.Sub(g.since)
	var forgotten bool
	switch {
	case h != g.host:
		// Another server's word counts if it has taken the place of the goal's.
		forgotten = g.host.gone()
	case g.unanswered():
		if age >= timeout {
			g.phase = denied
		}
		forgotten = age >= deniedFor*timeout
	default:
		g.denials++
		forgotten = g.denials >= 2 && age >= raceWindow
	}
	if forgotten {
		v.forgotten(g)
	}
}

// forgotten closes a goal that its server no longer knows.
func (v *Server) forgotten(g *Goal) {
	if g.phase == concluded {
		v.supervisor.finish(g)
		return
	}
	v.supervisor.decide(g, Lost, "%s does not know the goal", v.Name())
	v.supervisor.close(g)
}

func (v *Server) statusArrived(from ros.GUID, states []actionclient.GoalState) {
	h := v.heard(from)
	h.listed = true
	for _, state := range states {
		if v.supervisor.related(state.ID) {
			v.listed(h, from, state)
		}
	}
	for _, g := range v.supervisor.goals {
		wasListed := g.host == h && g.listedBy != (ros.GUID{}) && g.phase == accepted
		if wasListed && !slices.ContainsFunc(states, func(state actionclient.GoalState) bool { return state.ID == g.id }) {
			v.forgotten(g)
		}
	}
}

// listed takes one line of a host's status, about a goal that an executor of our name sent.
func (v *Server) listed(h *host, writer ros.GUID, state actionclient.GoalState) {
	g := v.find(state.ID, h)
	if g == nil || g.host != h {
		// A goal may end on another host than was expected, before anything else has shown it there.
		awaited := g != nil && g.unanswered()
		if state.Status.Ended() && !awaited || h.hasFinished(state.ID) {
			return
		}
	}
	g = v.accept(state.ID, h)
	if g == nil {
		g = v.supervisor.adopt(v, h, state.ID)
	}
	if g.phase != accepted {
		return
	}
	g.list(state.Status)
	g.listedBy, g.listerGone = writer, false
	if g.phase == concluded && g.resultRequests == unscheduled {
		g.resultRequests.start(h.heardAt.Add(firstResultGap), firstResultGap) // in case the result was lost
	}
}

// statusGone asks after a server's goals until it lists or denies them. A managed node makes its
// server anew within one process, which then answers probes but has lost every goal and request.
func (v *Server) statusGone(writer ros.GUID) {
	for _, g := range v.supervisor.goals {
		ours := g.server == v && g.phase == accepted && !v.supervisor.inherited(g)
		if ours && g.host.id == writer.Prefix() && (g.listedBy == writer || g.listedBy == ros.GUID{}) {
			g.listerGone = true
			g.resultRequests.start(v.supervisor.node.Now(), firstResultGap)
		}
	}
}
