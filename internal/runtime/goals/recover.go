package goals

import (
	"github.com/btexec/btexec/pkg/bt"
	"github.com/btexec/btexec/pkg/ros"
)

// MayLeave reports whether Send would send a queued goal now.
func (s *Supervisor) MayLeave(g *Goal) bool {
	if g.phase != queued {
		return false
	}
	host, now := g.server.readyHost(), s.node.Now()
	// Just after a stall the graph may still show a server that has been replaced.
	return host != nil && s.blocker(g) == nil && !s.awaitsLists(g, now) && s.waited(now, host.restsUntil())
}

// Hold says that a queued goal waits for something that is not the Supervisor's, so that its being
// able to leave is no longer news.
func (s *Supervisor) Hold(g *Goal) { g.held = true }

// Recover follows a goal that a process before this one may have sent to a server that is Ready. The
// goal is cancelled, and its outcome is Lost if the server does not know it.
func (s *Supervisor) Recover(server *Server, id ros.GoalID, leaf *bt.Node) *Goal {
	host := server.readyHost()
	g := server.find(id, host)
	if g == nil {
		g = s.follow(server, id)
		g.phase, g.status, g.host, g.sentAt = accepted, ros.GoalAccepted, host, g.since
	}
	g.request.Leaf, g.label = leaf, leaf.Name()
	s.Interrupt(g, Because("the executor that sent it is gone"))
	g.resultRequests.start(s.node.Now(), firstResultGap)
	s.next = s.node.Now()
	return g
}

// ParseOutcome is the inverse of Outcome.String.
func ParseOutcome(name string) (outcome Outcome, ok bool) {
	for outcome = Pending; outcome <= Blocked; outcome++ {
		if outcome.String() == name {
			return outcome, true
		}
	}
	return Pending, false
}
