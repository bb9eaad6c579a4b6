package ros

import (
	"slices"
	"time"

	"github.com/btexec/btexec/internal/runtime/roswire"
	"github.com/btexec/btexec/pkg/rosmsg"
)

// Stamp is builtin_interfaces/msg/Time.
type Stamp struct {
	Sec     int32
	Nanosec uint32
}

const second = Time(time.Second)

// StampOf returns the stamp for a time.
func StampOf(t Time) Stamp {
	return Stamp{Sec: int32(t / second), Nanosec: uint32(t % second)}
}

// Time is the reverse of StampOf.
func (s Stamp) Time() Time { return Time(s.Sec)*second + Time(s.Nanosec) }

// clock follows /clock while use_sim_time is true.
type clock struct {
	sub     *Subscription // nil on system time
	sim     Time
	sources []GUID // the publishers that have spoken and not left
	jumps   int
}

// Time returns ROS time since the epoch, for stamps: /clock under use_sim_time, else system time.
func (n *Node) Time() Time {
	if n.SimTime() {
		return n.clock.sim
	}
	return Time(n.transport.Wall().UnixNano())
}

// Elapsed returns ROS time for measuring durations: /clock under use_sim_time, else Now, so that
// setting the system clock expires nothing. It only goes back when TimeJumps changes.
func (n *Node) Elapsed() Elapsed {
	if n.SimTime() {
		return Elapsed(n.clock.sim)
	}
	return Elapsed(n.Now())
}

// SimTime reports whether use_sim_time is set.
func (n *Node) SimTime() bool { return n.clock.sub != nil }

// TimeKnown is false under use_sim_time until /clock speaks, and again once every publisher that
// has spoken on it has left.
func (n *Node) TimeKnown() bool { return !n.SimTime() || len(n.clock.sources) > 0 }

// TimeJumps counts how often /clock went back or use_sim_time changed. Readings of Elapsed from
// either side of a jump cannot be compared.
func (n *Node) TimeJumps() int { return n.clock.jumps }

func (n *Node) declareSimTime() error {
	err := n.params.Declare(Param{
		Name:        "use_sim_time",
		Description: "Follow /clock in place of the system clock.",
		Default:     false,
		Changed:     func() { n.Warn(n.chooseClock()) },
	})
	if err != nil {
		return err
	}
	return n.chooseClock()
}

func (n *Node) chooseClock() error {
	if ParamAs[bool](&n.params, "use_sim_time") == n.SimTime() {
		return nil
	}
	old := n.clock.sub
	n.clock = clock{jumps: n.clock.jumps + 1}
	if old != nil {
		return old.Close()
	}
	t, err := n.types.Message("rosgraph_msgs/msg/Clock")
	if err != nil {
		return err
	}
	n.clock.sub, err = n.Subscribe("/clock", t, QoS{BestEffort: true, Depth: 1}, n.clock.receive)
	if err != nil {
		return err
	}
	n.clock.sub.Gone = func(publisher GUID, _ bool) { n.clock.sources = without(n.clock.sources, publisher) }
	return nil
}

func (c *clock) receive(payload []byte, from GUID) {
	r := rosmsg.NewReader(payload)
	now := Stamp(roswire.ReadStamp(&r)).Time()
	if r.Err() != nil {
		return
	}
	if now < c.sim {
		c.jumps++
	}
	c.sim = now
	if !slices.Contains(c.sources, from) {
		c.sources = append(c.sources, from)
	}
}
