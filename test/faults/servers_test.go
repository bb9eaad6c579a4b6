package faults

import (
	"time"

	"github.com/btexec/btexec/internal/runtime/actionclient"
	"github.com/btexec/btexec/internal/testkit/memnet"
	"github.com/btexec/btexec/internal/testkit/rostest"
	"github.com/btexec/btexec/pkg/ros"
	"github.com/btexec/btexec/pkg/rosmsg"
)

// A server is one process of an action server.
type server struct {
	*rostest.Server
	name    string
	process *memnet.Participant

	thawsAt     ros.Monotonic // the end of its last freeze or stall
	frozenUntil ros.Monotonic // the end of its last freeze
	endedAt     ros.Monotonic // or Never
}

func (s *server) prefix() ros.Prefix { return s.process.Participant().Prefix() }

func (w *world) startServers() {
	for _, name := range serverNames {
		if w.oneIn(4) && !w.healthy {
			w.net.After(w.upTo(time.Second), func() { w.startServer(name) })
		} else {
			w.startServer(name)
		}
	}
	if !w.healthy && w.oneIn(10) {
		w.net.After(pick(w.Rand, 0, w.upTo(faultyFor)), func() { w.startServer(serverNames[0]) })
	}
	if w.oneIn(2) {
		w.startOtherClient()
	}
}

func (w *world) newServer(name string, options rostest.Options) *server {
	node, process := w.newNode("server_"+name, pick(w.Rand, 2*time.Second, 10*time.Second))
	return &server{Server: must(rostest.NewServer(node, name, actionType, options)), name: name, process: process, endedAt: ros.Never}
}

func (w *world) startServer(name string) {
	w.note("server %d of %s starts", len(w.servers), name)
	w.servers = append(w.servers, w.newServer(name, rostest.Options{Plan: w.plan, RefuseLikeRclpy: w.oneIn(2)}))
}

// startStray starts a server of the other middleware, for a while.
func (w *world) startStray(name string) {
	ours := w.net.Vendor
	w.net.Vendor = choose(ours == ros.FastDDS, ros.CycloneDDS, ros.FastDDS)
	stray := w.newServer(name, rostest.Options{})
	w.net.Vendor = ours
	w.strays = append(w.strays, stray)
	d := w.upTo(2500 * ms)
	w.note("a stray server of %s is there for %s", name, d)
	w.net.After(d, func() { must(0, stray.process.Close()) })
}

func (w *world) plan(g *rostest.Goal) (p rostest.Plan) {
	if g.ID == otherClientsGoal {
		w.tally[goalsOfOthers]++
		return p
	}
	sometimes := func(d time.Duration) time.Duration { return pick(w.Rand, 0, 0, 0, 0, 0, w.upTo(d/10), w.upTo(d)) }
	if w.healthy {
		p.DecideAfter, p.ReplyAfter, p.ResultAfter = sometimes(50*ms), sometimes(50*ms), sometimes(100*ms)
		p.CancelAfter, p.StopAfter = sometimes(50*ms), w.upTo(200*ms)
		p.Outcome, p.Duration = ros.GoalSucceeded, w.upTo(400*ms)
		return p
	}
	p.DecideAfter, p.ReplyAfter, p.ResultAfter = sometimes(1500*ms), sometimes(1500*ms), sometimes(time.Second)
	p.CancelAfter, p.StopAfter = sometimes(300*ms), sometimes(1500*ms)
	p.Reject, p.DropCancels = w.oneIn(10), pick(w.Rand, 0, 0, 0, 1, 3)
	p.Outcome, p.Duration = pick(w.Rand, ros.GoalUnknown, ros.GoalSucceeded, ros.GoalSucceeded, ros.GoalAborted), w.upTo(600*ms)
	if w.oneIn(12) && !w.healed {
		p.Cancel = pick(w.Rand, rostest.CancelRefuse, rostest.CancelIgnore)
	}
	w.note("goal %s is received: %+v", g.ID, p)
	return p
}

var otherClientsGoal = ros.GoalID{1, 2, 3}

// startOtherClient gives the first server a goal that is none of the executor's business.
func (w *world) startOtherClient() {
	node, _, err := w.net.NewNode(standIn("other_client")) // not a narrow one, since it must find the server
	must(node, err)
	action := must(rosmsg.Default().Action(actionType))
	client := must(actionclient.New(node, serverNames[0], action, actionclient.Handlers{}))
	w.net.After(500*ms, func() {
		if client.Available() {
			must(0, client.SendGoal(otherClientsGoal, must(action.Goal.Marshal(nil, struct{}{}))))
		}
	})
}

func (w *world) harmServer() {
	if len(w.servers) == 0 {
		return
	}
	i := w.IntN(len(w.servers))
	s, d := w.servers[i], w.upTo(2500*ms)
	if s.process.Gone() {
		return
	}
	end := w.net.Now().Add(d)
	switch kind := w.IntN(9); {
	case kind < 2:
		w.note("server %d's callbacks stall for %s", i, d)
		s.process.Stall(d)
		s.thawsAt = max(s.thawsAt, end)
	case kind < 4:
		w.note("server %d freezes for %s", i, d)
		s.process.Freeze(d)
		s.thawsAt, s.frozenUntil = max(s.thawsAt, end), max(s.frozenUntil, end)
	case kind < 8:
		w.note("server %d %s", i, w.end(s.process))
		s.endedAt = w.net.Now()
		w.net.After(d/2, func() { w.startServer(s.name) })
	default:
		w.startStray(s.name)
	}
}

// end kills a process or lets it exit in order, and says which.
func (w *world) end(p *memnet.Participant) string {
	if w.oneIn(2) {
		p.Crash()
		return "is killed"
	}
	must(0, p.Close())
	return "exits"
}

func (w *world) healServers() {
	for _, s := range w.servers {
		for _, g := range s.Goals {
			g.Plan.Cancel = rostest.CancelAccept
		}
	}
}
