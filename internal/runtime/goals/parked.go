package goals

import (
	"strings"
	"time"

	"github.com/btexec/btexec/pkg/ros"
)

// Nav2's SimpleActionServer runs goals on a worker thread, which exits after its last one. A goal
// that arrives while it is exiting is accepted, and parked in a slot that nothing looks at again: it
// never runs, and its cancel never ends. Only a new goal frees the slot. The server is always part
// of a managed node, so only those get the two remedies here.
const (
	// workerExit is how long a managed node is left alone after one of its goals has ended.
	workerExit = 5 * time.Millisecond

	// firstFeedback is how long a goal may run on a server of Nav2's before it sends feedback.
	firstFeedback = time.Second
)

// restsUntil returns when a host may be given its next goal.
func (h *host) restsUntil() ros.Monotonic {
	if h.managed == nil {
		return 0
	}
	return h.endedAt.Add(workerExit)
}

// repeatable reports whether a goal of the action may be sent again in place of one that has shown
// no sign of running. Nav2's servers send feedback as soon as they move the robot, except for undocking.
func (v *Server) repeatable() bool {
	return strings.HasPrefix(v.action.Name, "nav2_msgs/") && !strings.HasSuffix(v.action.Name, "/UndockRobot")
}

// noteEnding records that a host has ended a goal, which may have crossed with one that has just left.
func (s *Supervisor) noteEnding(h *host) {
	h.endedAt = s.node.Now()
	for _, g := range s.goals {
		if g.host == h && h.endedAt.Sub(g.sentAt) < raceWindow {
			g.crossed = true
		}
	}
}

// Parked returns the encoded goal if its server seems to have parked it, and otherwise nil. A goal
// that replaces it frees it. That can only be told from silence, so a goal counts only if it left
// about when another ended, and is not itself such a replacement.
func (g *Goal) Parked() []byte {
	if !g.crossed || g.request.Payload == nil || g.phase != accepted || g.demand != wanted || g.feedbacks > 0 {
		return nil
	}
	s, patience := g.server.supervisor, firstFeedback
	if g.request.Still { // a planner says nothing until it has finished
		patience = max(patience, s.Timeouts.Server)
	}
	if s.node.Now() < max(g.since.Add(patience), s.caughtUp) {
		return nil
	}
	return g.request.Payload
}
