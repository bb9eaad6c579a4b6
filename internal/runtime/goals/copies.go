package goals

import (
	"fmt"
	"slices"

	"github.com/btexec/btexec/pkg/ros"
)

// A request reaches every server of its name, so each runs the goal. The leaf's Goal belongs to the
// first that accepts. Each other one gets a Goal of its own with the same id, a copy, which is
// halted when the leaf's is halted or ends, and then holds new goals back like any other.

// find returns the followed goal of an id on a host. If that host has none, it returns that of
// another, which is the leaf's if that is still followed.
func (v *Server) find(id ros.GoalID, h *host) (found *Goal) {
	for _, g := range v.supervisor.goals {
		if g.id == id && g.server == v && g.onWire() && (found == nil || g.host == h) {
			found = g
		}
	}
	return found
}

// expectCopies follows a goal that is leaving on the other hosts that seem to live.
func (v *Server) expectCopies(g *Goal) {
	for _, h := range v.hosts {
		switch {
		case h == g.host || !h.present():
		case h.silent() || v.superseded(h):
			h.mayHave(g)
		default:
			v.newCopy(g, h)
		}
	}
	if len(g.copies) > 0 {
		v.supervisor.warn(fmt.Errorf("%d servers have the name %s, and each will run the goal", 1+len(g.copies), v.Name()))
	}
}

// superseded reports whether a host has given no sign of life since a newer one appeared, which is
// how a server looks after it was killed and restarted.
func (v *Server) superseded(h *host) bool {
	return slices.ContainsFunc(v.hosts, func(other *host) bool { return other.present() && other.appearedAt > h.aliveAt })
}

func (v *Server) newCopy(of *Goal, h *host) *Goal {
	g := v.supervisor.follow(v, of.id)
	g.send(of.sentAt)
	g.host, g.sentAt, g.label = h, of.sentAt, "a second server's copy for "+of.label
	g.demand, g.original, g.request.Still = copied, of, of.request.Still
	of.copies = append(of.copies, g)
	if of.halted() {
		v.supervisor.Halt(g, of.cause)
	}
	return g
}

// claim returns the Goal for a host that has shown that it has the goal of an id, or nil if that
// is not followed.
func (v *Server) claim(id ros.GoalID, h *host) *Goal {
	g := v.find(id, h)
	switch {
	case g == nil:
		return nil
	case g.host == h:
	case h.hasFinished(id) || v.supervisor.inherited(g):
		return nil
	default:
		g = v.newCopy(g, h)
	}
	if first := g.original; first != nil && first.unanswered() && g.unanswered() {
		first.host, g.host = g.host, first.host
		first.phase, g.phase = g.phase, first.phase
		return first
	}
	return g
}

// sharesID reports whether another host's goal of the same id is followed.
func (s *Supervisor) sharesID(g *Goal) bool {
	return slices.ContainsFunc(s.goals, func(other *Goal) bool { return other != g && other.id == g.id && other.onWire() })
}

// lapsed reports whether g is a copy that its host seems never to have got. Should it have, its
// status topic gives it away.
func (g *Goal) lapsed() bool {
	return g.original != nil && g.unanswered() && (g.phase == denied || g.host.silent())
}

var originalEnded = Because("the goal has ended on the first server")
