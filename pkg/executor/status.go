package executor

import (
	"errors"
	"slices"
	"time"

	"github.com/btexec/btexec/internal/runtime/goals"
	"github.com/btexec/btexec/pkg/bt"
	"github.com/btexec/btexec/pkg/ros"
)

const (
	heartbeat = 500 * time.Millisecond
	// heartbeatSlack is how much sooner it is sent by a turn that is taken anyway.
	heartbeatSlack = 25 * time.Millisecond
	// leavesGap limits how often ~/status is sent for a mere change in which leaves are running.
	leavesGap = 20 * time.Millisecond
)

// statusMessage is btexec/msg/Status.
type statusMessage struct {
	Stamp                         ros.Stamp
	State, Tree                   string
	Run, Ticks                    uint64
	Result, Cause, LastHalt       string
	Running, WaitingFor, Stopping []string
}

// transitionsMessage is btexec/msg/Transitions.
type transitionsMessage struct {
	Stamp       ros.Stamp
	Tick        uint64
	Transitions []transition
}

type transition struct {
	Node                uint32
	Name, Status, Cause string
}

// statusTopics are ~/status and ~/transitions.
type statusTopics struct {
	publisher, transitions *ros.Publisher
	message                statusMessage
	batch                  transitionsMessage

	twins        *ros.Subscription // nil until there is one
	graphVersion uint64

	changed, leavesChanged bool
	sentAt, due            ros.Monotonic
	lastHalt               string
}

func (s *statusTopics) halted(text string) { s.lastHalt, s.changed = text, true }

func (e *Executor) openStatus() error {
	s := &e.status
	latched := ros.QoS{Latched: true, Depth: 1}
	var errs [2]error
	s.publisher, errs[0] = e.node.Advertise(goals.HeartbeatTopic, "btexec/msg/Status", latched)
	s.transitions, errs[1] = e.node.Advertise("~/transitions", "btexec/msg/Transitions", ros.QoS{Depth: 1000})
	return errors.Join(errs[:]...)
}

// listenForTwins subscribes to ~/status once it has a second publisher. That is another executor of
// this name, whose heartbeat protects its goals.
func (e *Executor) listenForTwins() {
	s, graph := &e.status, e.node.Graph()
	if s.twins != nil || s.graphVersion == graph.Version() {
		return
	}
	s.graphVersion = graph.Version()
	if !slices.ContainsFunc(graph.Publishers(s.publisher.Name()), func(p *ros.Peer) bool { return p.GUID != s.publisher.GUID() }) {
		return
	}
	var err error
	s.twins, err = e.node.Subscribe(goals.HeartbeatTopic, s.publisher.Type(), ros.QoS{Latched: true, Depth: 8}, func(_ []byte, from ros.GUID) {
		if e.runtime.TwinHeard(from) {
			e.log.Warn("another executor is also named " + e.node.FullName() + "; its goals are left alone while it lives")
		}
	})
	e.warn(err)
}

func (e *Executor) publishStatus() {
	s, now := &e.status, e.node.Now()
	e.listenForTwins()
	if s.leavesChanged {
		s.due = min(s.due, s.sentAt.Add(leavesGap))
	}
	if !s.changed && now < min(s.due, s.sentAt.Add(heartbeat-heartbeatSlack)) {
		return
	}
	s.changed, s.leavesChanged, s.sentAt, s.due = false, false, now, now.Add(heartbeat)
	m := &s.message
	*m = statusMessage{
		Stamp: ros.StampOf(e.node.Time()), State: e.State().String(), Run: e.run.number, Ticks: e.schedule.tick.Number,
		Result: e.run.last.result(), Cause: e.run.last.Cause, LastHalt: s.lastHalt,
		Running: m.Running[:0], WaitingFor: e.WaitingFor(), Stopping: m.Stopping[:0],
	}
	if e.program != nil {
		m.Tree = e.program.Name
	}
	if e.run.state == Running {
		m.Running = appendRunning(m.Running, e.program.Tree.Root())
	}
	if e.Paused() && m.WaitingFor == nil {
		m.WaitingFor = []string{"a call of " + e.node.FullName() + "/resume"}
	}
	if e.program != nil {
		for _, c := range e.program.Tree.CleanUps() {
			if c.Halted() || c.Node().Paused() {
				m.Running = appendRunning(m.Running, c.Node().Child(1))
			}
		}
	}
	for g := range e.Goals() {
		if g.Stopping() {
			m.Stopping = append(m.Stopping, g.String())
		}
	}
	e.warn(s.publisher.Publish(m))
}

func appendRunning(names []string, n *bt.Node) []string {
	if n.Status() != bt.Running || n.Paused() {
		return names
	}
	if c := n.CleanUp(); c != nil && c.Halted() {
		return names // listed with the other clean-ups that run apart from the root
	}
	if n.Manifest().Kind.IsLeaf() {
		return append(names, n.Name())
	}
	for i := range n.NumChildren() {
		names = appendRunning(names, n.Child(i))
	}
	return names
}

func (e *Executor) publishTransitions() {
	s := &e.status
	if s.transitions.Subscribers() == 0 {
		return
	}
	s.batch = transitionsMessage{Stamp: ros.StampOf(e.node.Time()), Tick: e.schedule.tick.Number, Transitions: s.batch.Transitions[:0]}
	for _, event := range e.program.Tree.Events() {
		n := event.Node
		t := transition{Node: uint32(n.ID()), Name: n.Name(), Status: event.To.String()}
		if event.Halted() {
			t.Status = "HALTED"
			if n.Manifest().Kind.IsLeaf() {
				t.Cause = e.runtime.CauseOfHalt(event)
			}
		} else if !event.Changed() {
			continue
		}
		s.batch.Transitions = append(s.batch.Transitions, t)
	}
	e.warn(s.transitions.Publish(&s.batch))
}

// warn logs an error that has no caller to go to.
func (e *Executor) warn(err error) {
	if err != nil {
		e.log.Warn(err.Error())
	}
}
