package goals

import (
	"crypto/sha256"
	"encoding/binary"
	"maps"
	"slices"
	"time"

	"github.com/btexec/btexec/internal/runtime/actionclient"
	"github.com/btexec/btexec/internal/runtime/limits"
	"github.com/btexec/btexec/pkg/ros"
)

// sweepFor is how long after its start an executor looks at every action on the network, not only
// at those of its tree: its predecessor may have run another.
const sweepFor = 10 * time.Second

// HeartbeatTopic is where executors of one name hear each other.
const HeartbeatTopic = "~/status"

// A mark is a short hash. A goal id is the mark of the node's full name, the mark of its process,
// and a count.
type mark [6]byte

func markOf(data []byte) mark {
	sum := sha256.Sum256(data)
	return mark(sum[:])
}

func processOf(id ros.GoalID) mark { return mark(id[6:]) }

// lineage tells this executor's goals from those of others with its name.
type lineage struct {
	name, process mark
	count         uint32
	probe         uint32
	twins         map[mark]ros.Monotonic // when each was last heard
	sweepEnd      ros.Monotonic
	watched       []*Server     // that the sweep has opened
	discovered    bool          // the sweep has seen every action that was there before this process
	listsDue      ros.Monotonic // when those should have listed their goals
}

func newLineage(node *ros.Node) lineage {
	process := node.Transport().Participant().Prefix()
	// A container's restart can repeat the prefix, and a repeated id aborts an rclcpp server.
	first := uint32(node.Transport().Wall().UnixMicro())
	// A twin whose heartbeat is remapped out of hearing would pass for dead, so it counts as a stranger.
	heartbeat, _ := node.ResolveTopic(HeartbeatTopic)
	return lineage{
		name: markOf([]byte(node.FullName() + " " + heartbeat)), process: markOf(process[:]),
		count: first, probe: first, twins: map[mark]ros.Monotonic{}, sweepEnd: node.Now().Add(sweepFor),
	}
}

func (l *lineage) id(count uint32) (id ros.GoalID) {
	copy(id[:], l.name[:])
	copy(id[6:], l.process[:])
	binary.BigEndian.PutUint32(id[12:], count)
	return id
}

func (l *lineage) newID() ros.GoalID {
	l.count++
	return l.id(l.count)
}

// probeID is an id of ours that no goal has.
func (l *lineage) probeID() ros.GoalID { return l.id(l.probe) }

// related reports whether an executor of our name made an id.
func (l *lineage) related(id ros.GoalID) bool { return mark(id[:]) == l.name }

// Heartbeat notes that another executor of our name is alive, so that its goals are left alone.
// It reports whether that is news.
func (s *Supervisor) Heartbeat(from ros.GUID) bool {
	prefix, now := from.Prefix(), s.node.Now()
	if prefix == s.node.Transport().Participant().Prefix() {
		return false
	}
	twin := markOf(prefix[:])
	if from.Vendor() == ros.AnyRMW {
		twin = anyTwin
	}
	_, known := s.twins[twin]
	maps.DeleteFunc(s.twins, func(_ mark, heard ros.Monotonic) bool { return now.Sub(heard) > time.Minute })
	s.twins[twin] = now
	return !known
}

// anyTwin stands for every other executor of our name where a heartbeat does not tell its process.
var anyTwin mark

// ownerHeard returns when the executor that sent a goal was last heard, if it was.
func (l *lineage) ownerHeard(g *Goal) (at ros.Monotonic, ok bool) {
	if at, ok = l.twins[anyTwin]; ok {
		return at, true
	}
	at, ok = l.twins[processOf(g.id)]
	return at, ok
}

// inherited reports whether another executor of our name sent a goal.
func (l *lineage) inherited(g *Goal) bool { return processOf(g.id) != l.process }

// adopt starts to follow a live goal of our name that no leaf is waiting for.
func (s *Supervisor) adopt(v *Server, h *host, id ros.GoalID) *Goal {
	g := s.follow(v, id)
	g.phase, g.status, g.host, g.sentAt = accepted, ros.GoalAccepted, h, g.since
	if s.inherited(g) {
		g.demand, g.label = foreign, "an earlier "+s.node.FullName()
		return g
	}
	g.label = s.node.FullName()
	s.Halt(g, Because("its server reported it after it was given up"))
	s.report(Adopted, g)
	return g
}

// A twin is given this long to be heard first, and between heartbeats.
const (
	firstHeartbeat = 2 * time.Second
	nextHeartbeat  = 3 * time.Second
)

// updateForeign cancels another executor's goal once that executor has proved dead.
func (s *Supervisor) updateForeign(g *Goal, now ros.Monotonic) {
	// A server's status may be discovered long before its services are.
	if g.host.gone() && s.node.Graph().Peer(g.listedBy) == nil {
		s.close(g)
		return
	}
	dead := g.since.Add(firstHeartbeat)
	if heard, ok := s.ownerHeard(g); ok {
		dead = heard.Add(nextHeartbeat)
	}
	if s.waited(now, dead) {
		s.Halt(g, Because("its executor is gone"))
		s.report(Adopted, g)
	}
}

// ownerUnknown reports whether g is another executor's, which has yet to prove alive or dead.
func (s *Supervisor) ownerUnknown(g *Goal) bool {
	if g.demand != foreign || g.phase != accepted {
		return false
	}
	_, heard := s.ownerHeard(g)
	return !heard
}

// Inherited returns a predecessor's goal that has not stopped yet and is worth waiting for, or nil.
func (s *Supervisor) Inherited() *Goal {
	for _, g := range s.goals {
		if s.inherited(g) && s.worthWaitingFor(g) {
			return g
		}
	}
	return nil
}

// sweep watches the status of every action until sweepEnd, then lets go of those with nothing of ours.
func (s *Supervisor) sweep(now ros.Monotonic, graphChanged bool) {
	if s.due(now, s.sweepEnd) {
		s.watched = slices.DeleteFunc(s.watched, s.release)
		return
	}
	if !graphChanged {
		return
	}
	for _, name := range actionclient.OnGraph(s.node) {
		if len(s.servers) < limits.Actions/4 && s.byName[name] == nil {
			v, err := s.open(func(on actionclient.Handlers) (*actionclient.Client, error) {
				return actionclient.Watch(s.node, name, on)
			})
			if err == nil {
				s.watched = append(s.watched, v)
			}
			s.warn(err)
			s.expectList(now)
		}
	}
	s.discovered = !s.node.Discovering()
}

// release closes a server that the sweep has opened, unless a leaf uses it or it has a goal. It
// reports whether the sweep is done with it.
func (s *Supervisor) release(v *Server) bool {
	if v.action != nil {
		return true
	}
	if slices.ContainsFunc(v.hosts, v.busy) {
		return false
	}
	same := func(other *Server) bool { return other == v }
	s.servers, s.awake = slices.DeleteFunc(s.servers, same), slices.DeleteFunc(s.awake, same)
	delete(s.byName, v.Name())
	s.warn(v.client.Close())
	return true
}

// expectList notes that a server has been found, whose status may take a moment to arrive.
func (s *Supervisor) expectList(now ros.Monotonic) {
	if !s.discovered {
		s.listsDue = now.Add(raceWindow)
	}
}

// awaitsLists reports whether a queued goal must wait for the actions that were found at start-up,
// any of which may yet list a predecessor's goal. One that never had a goal lists nothing.
func (s *Supervisor) awaitsLists(g *Goal, now ros.Monotonic) bool {
	if now >= s.listsDue || g.request.Urgent {
		return false
	}
	return slices.ContainsFunc(s.servers, (*Server).unlisted) && !s.due(now, s.listsDue)
}
