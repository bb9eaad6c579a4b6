package goals

import (
	"slices"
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
	// A goal that can be repeated without harm gets less: promptMargin times what its server has
	// lately taken, and at least promptFeedback.
	promptFeedback = 100 * time.Millisecond
	promptMargin   = 10
)

// harmlessRepeats are the actions for which a copy changes nothing, should the first goal have begun
// after all. A second Spin or BackUp would add to the distance, and a second plan would cost its time.
var harmlessRepeats = []string{"Wait", "FollowPath", "NavigateToPose", "NavigateThroughPoses"}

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

// noteFeedback keeps the longest time that a host has lately taken to show that a goal runs.
func (s *Supervisor) noteFeedback(g *Goal) {
	if g.feedbacks == 1 && g.sentAt != 0 {
		g.request.Payload = nil // it will need no copy
		g.host.slowestStart = max(s.node.Now().Sub(g.sentAt), g.host.slowestStart*7/8)
	}
}

// noteEnding records that a host has ended a goal, which may have crossed with one that has just left.
func (s *Supervisor) noteEnding(ended *Goal) {
	h := ended.host
	h.endedAt = s.node.Now()
	for _, g := range s.goals {
		// A copy is at risk only if the goal before it was running after all, and so had a worker.
		atRisk := !g.request.Repeat || ended.feedbacks > 0
		if g.host == h && atRisk && h.endedAt.Sub(g.sentAt) < raceWindow {
			g.crossed = true
		}
	}
}

// Parked returns the encoded goal if its server seems to have parked it, and otherwise nil. A goal
// that replaces it frees it. That can only be told from silence, so a goal counts only if it left
// about when another ended.
func (g *Goal) Parked() []byte {
	if !g.crossed || g.request.Payload == nil || g.phase != accepted || g.demand != wanted || g.feedbacks > 0 {
		return nil
	}
	s := g.server.supervisor
	if s.node.Now() < max(g.since.Add(g.patience()), s.caughtUp) {
		return nil
	}
	return g.request.Payload
}

// patience is how long an accepted goal may show no sign of running.
func (g *Goal) patience() time.Duration {
	harmless := slices.Contains(harmlessRepeats, strings.TrimPrefix(g.server.action.Name, "nav2_msgs/action/"))
	switch {
	case g.request.Still: // a planner says nothing until it has finished
		return max(firstFeedback, g.server.supervisor.Timeouts.Server)
	case harmless && g.host.slowestStart > 0:
		return min(max(promptMargin*g.host.slowestStart, promptFeedback), firstFeedback)
	}
	return firstFeedback
}
