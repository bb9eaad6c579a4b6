package faults

import (
	"fmt"
	"slices"
	"strings"

	"github.com/btexec/btexec/internal/testkit/memnet"
	"github.com/btexec/btexec/internal/testkit/rostest"
	"github.com/btexec/btexec/pkg/bt"
	"github.com/btexec/btexec/pkg/executor"
	"github.com/btexec/btexec/pkg/rosmsg"
)

// A stream says true while it moves the robot, and false to stop it.
const missionLeaves = `
Creep: &creep {publish: creep, type: std_msgs/msg/Bool, message: {data: true}, rate: 30, stop: {}}
Nudge: {<<: *creep, duration: 0.2}
AwaitPress: {wait_for: g1, type: std_msgs/msg/Bool, accept_if: msg.data, edge: true, timeout: 0.3}
`

const (
	cleanUpsRun     = "clean-ups run"
	cleanUpsDropped = "clean-ups skipped or given up"
	streamsStopped  = "streams stopped"
	pausesSeen      = "pauses by PauseUnless"
)

// debts are what the present executor has set going, and must bring to an end.
type debts struct {
	cleanUps []*bt.Node // the Finally nodes whose work has sent a goal since their last clean-up
	moving   bool       // the last message of a stream was no stop
}

// missionGuard returns a PauseUnless in place of a reactive guard, or "".
func (w *world) missionGuard(guard int, inner string) string {
	if !w.missions || w.oneIn(3) {
		return ""
	}
	meanwhile := ""
	if !w.healthy && w.oneIn(2) {
		meanwhile = w.randomNode(0)
	}
	return wrap("PauseUnless", "", "<"+w.guards[guard].tag()+"/>"+wrap("Sequence", "", inner)+meanwhile)
}

// missionNode sometimes puts a node in a Finally, or a stream or a wait in its place.
func (w *world) missionNode(xml string) string {
	switch {
	case !w.missions:
	case w.healthy && w.simTime: // a clock that stops would hold the Sleep, and so the mission
	case w.oneIn(4):
		return wrap("Finally", "", xml+fmt.Sprintf(`<Sleep msec="%d"/>`, 1+w.IntN(choose(w.healthy, 20, pick(w.Rand, 100, 1200)))))
	case !w.healthy && w.oneIn(8):
		return "<" + pick(w.Rand, "Creep", "Nudge", "AwaitPress") + "/>"
	}
	return xml
}

// protectors returns the Finally nodes whose work a leaf is in.
func protectors(leaf *bt.Node) (found []*bt.Node) {
	for n := leaf.Parent(); n != nil; n = n.Parent() {
		if n.Tag() == "Finally" {
			found = append(found, n)
		}
	}
	return found
}

func (w *world) missionEvent(event executor.Event) {
	x := w.exec
	switch {
	case event.Kind == executor.GoalSent:
		x.cleanUps = append(x.cleanUps, protectors(x.Tree().Node(event.Node))...)
	case strings.HasPrefix(event.Text, "paused while"):
		w.tally[pausesSeen]++
	case strings.HasPrefix(event.Text, "the clean-up"):
		w.tally[cleanUpsDropped]++
		if w.healthy && x.asleep == 0 {
			w.violate("%s, in a healthy world", event.Text)
		}
		x.cleanUps = slices.DeleteFunc(x.cleanUps, func(n *bt.Node) bool { return n.ID() == event.Node })
	}
}

// checkCleanUps follows each tick: none starts while a goal of its work is live.
func (w *world) checkCleanUps() {
	x := w.exec
	for event := range x.Tree().Changes() {
		finally := event.Node.Parent()
		if event.Node.Tag() != "Sleep" || event.To != bt.Running {
			continue
		}
		w.tally[cleanUpsRun]++
		x.cleanUps = slices.DeleteFunc(x.cleanUps, func(n *bt.Node) bool { return n == finally })
		w.eachLive(func(s *server, g *rostest.Goal, a *account) {
			if a.owner == x && slices.Contains(protectors(a.leaf), finally) && w.cannotTell(s, g, a) == "" {
				w.violate("a clean-up started while goal %s of %s is live", a.id, a.leaf.Name())
			}
		})
	}
}

// streaming returns the stream leaves that are running.
func (w *world) streaming() (leaves []*bt.Node) {
	for n := range w.exec.Tree().Nodes() {
		if n.Manifest().Stream != "" && n.Status() == bt.Running && !n.Paused() {
			leaves = append(leaves, n)
		}
	}
	return leaves
}

// streamed judges a sample that is leaving: the robot is moved only by a leaf that its guards allow.
func (w *world) streamed(s memnet.Sample) {
	if s.Topic != "rt/creep" {
		return
	}
	x := w.exec
	x.moving = s.Payload[rosmsg.HeaderSize] != 0
	if !x.moving {
		w.tally[streamsStopped]++
		return
	}
	allowed := func(leaf *bt.Node) bool {
		return !slices.ContainsFunc(w.guardsOf(leaf), func(g *guard) bool { return x.wire.objection(g) != "" })
	}
	if !x.catchingUp() && !slices.ContainsFunc(w.streaming(), allowed) {
		w.violate("a stream moved the robot against a guard, or with no leaf")
	}
}

// checkStreams follows each turn of the executor.
func (w *world) checkStreams() {
	if w.exec.moving && w.streaming() == nil {
		w.violate("a stream has ended without its stop message")
	}
}

// settleDebts judges the end: every clean-up that was owed has run, or was reported.
func (w *world) settleDebts() {
	x := w.exec
	if !w.missions || x.wire.Gone() {
		return
	}
	w.net.RunFor(max(0, x.awakeAt.Sub(w.net.Now())))
	w.net.RunUntil(10*cancelTimeout, func() bool { return len(x.cleanUps) == 0 || w.violated != nil })
	if len(x.cleanUps) > 0 {
		w.violate("the clean-up of node %d never ran", x.cleanUps[0].ID())
	}
}
