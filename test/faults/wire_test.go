package faults

import (
	"bytes"
	"slices"
	"strings"
	"time"

	"github.com/btexec/btexec/internal/runtime/roswire"
	"github.com/btexec/btexec/internal/testkit/memnet"
	"github.com/btexec/btexec/pkg/ros"
	"github.com/btexec/btexec/pkg/rosmsg"
)

type process = memnet.Participant

// A wire is the executor's transport. It notes what reaches the process, and can hold that back.
type wire struct {
	*process
	world *world

	hiding    bool          // what is waiting arrives only during the next tick
	deafUntil ros.Monotonic // the middleware is still reading its sockets after a freeze
	ahead     []ros.Event   // noted, but not yet taken by the executor

	readers      map[ros.GUID]reader
	subscribedAt map[string]ros.Monotonic // by DDS topic
	guarded      map[string]bool          // the DDS topics that a condition has subscribed to
	discoveredAt ros.Monotonic            // or Never
	treeLoadedAt ros.Monotonic

	words      []*word             // in the order of each publisher's first
	departed   map[ros.GUID]fate   // writers that have left
	foundAgain map[ros.GUID]bool   // and those that have come back, having spoken before
	named      map[ros.Prefix]bool // processes that have said which node they are
	clock      clockView

	foundAt   map[ros.Prefix]ros.Monotonic // when a process's first endpoint was matched
	heardAt   map[ros.Prefix]time.Duration // a server's last status or answer to a cancel, in the time that the executor was awake
	hasStatus map[ros.Prefix]bool
	listed    map[listing]bool
}

// The depths tell a condition's readers from those of a wait_for leaf on the same topic.
const (
	guardDepth   = 32
	historyDepth = 1
)

type reader struct {
	ros.Endpoint
	first bool // of its topic
}

// A listing is a goal that a server's status has shown.
type listing struct {
	server ros.Prefix
	goal   ros.GoalID
}

// fate is whether a writer is on the graph, and if not, how it left.
type fate uint8

const (
	onGraph fate = iota
	withdrawn
	expired
)

// A word is the last thing that one publisher has said on a guard's topic.
type word struct {
	from    *buttonProcess
	pressed bool
	// Its time, by clockView, is between at and atLatest. They differ after a stall, when it is not
	// known how it was ordered among the messages of /clock.
	at, atLatest time.Duration

	seq         int64
	forWait     bool          // it came to a wait_for leaf's reader, and that of the guard may still get it
	ownKind     bool          // a reader with the publisher's QoS has delivered, so copies on others add nothing
	first, last ros.Monotonic // when its first and last message arrived
	afterJump   bool          // ROS time has jumped since
	forgotten   bool
}

// A clockView is ROS time as it reaches the process, less its jumps.
type clockView struct {
	elapsed    time.Duration
	last       ros.Time
	advancedAt ros.Monotonic
	sources    []ros.GUID
}

func newWire(w *world) *wire {
	return &wire{
		world: w, discoveredAt: ros.Never, named: map[ros.Prefix]bool{}, foundAgain: map[ros.GUID]bool{},
		readers: map[ros.GUID]reader{}, subscribedAt: map[string]ros.Monotonic{}, departed: map[ros.GUID]fate{},
		foundAt: map[ros.Prefix]ros.Monotonic{}, heardAt: map[ros.Prefix]time.Duration{},
		hasStatus: map[ros.Prefix]bool{}, guarded: map[string]bool{}, listed: map[listing]bool{},
	}
}

func (t *wire) NewReader(spec ros.Endpoint) (ros.Reader, error) {
	opened := must(t.process.NewReader(spec))
	_, known := t.subscribedAt[spec.Topic]
	if !known {
		t.subscribedAt[spec.Topic] = t.Now()
	}
	t.guarded[spec.Topic] = t.guarded[spec.Topic] || spec.QoS.Depth == guardDepth
	t.readers[opened.GUID()] = reader{Endpoint: spec, first: !known}
	return opened, nil
}

// deafen delivers nothing for a time.
func (t *wire) deafen(d time.Duration) { t.deafUntil = t.Now().Add(d) }

func (t *wire) Next(ev *ros.Event) bool {
	switch {
	case t.hiding:
		return false
	case len(t.ahead) == 0:
		return t.take(ev)
	}
	*ev, t.ahead = t.ahead[0], t.ahead[1:]
	return true
}

// lookAhead notes what has arrived, and the executor has not taken yet.
func (t *wire) lookAhead() {
	for ev := (ros.Event{}); t.take(&ev); {
		ev.Payload = slices.Clone(ev.Payload)
		t.ahead = append(t.ahead, ev)
	}
}

func (t *wire) take(ev *ros.Event) bool {
	if t.Now() < t.deafUntil {
		t.Stall(ms) // or the waiting events would give it turns without end
		return false
	}
	if !t.process.Next(ev) {
		return false
	}
	switch ev.Kind {
	case ros.Discovered:
		t.discoveredAt = t.Now()
	case ros.Matched:
		if _, known := t.foundAt[ev.Remote.Prefix()]; !known && strings.Contains(t.readers[ev.Local].Topic, "/_action/") {
			t.foundAt[ev.Remote.Prefix()] = t.Now()
		}
		return true
	case ros.WriterFound:
		if t.departed[ev.Remote] != onGraph {
			t.foundAgain[ev.Remote] = slices.ContainsFunc(t.words, func(said *word) bool { return said.from.publisher.GUID() == ev.Remote })
			delete(t.departed, ev.Remote)
		}
	case ros.Lost:
		t.departed[ev.Remote] = choose(ev.Clean, withdrawn, expired)
		t.clock.sources = slices.DeleteFunc(t.clock.sources, func(source ros.GUID) bool { return source == ev.Remote })
		t.world.lookForReasons()
	case ros.Sample:
		t.noteSample(ev, t.readers[ev.Local])
	}
	return true
}

func (t *wire) noteSample(ev *ros.Event, reader reader) {
	from := ev.Remote.Prefix()
	switch button := t.world.buttons[ev.Remote]; {
	case button != nil && reader.QoS.Depth == historyDepth:
		// A wait only remembers this copy, as the message before an edge.
	case button != nil && !t.guarded[reader.Topic]:
		// A wait keeps no state for the guard of a later tree, which begins as in a new process.
	case button != nil:
		t.noteWord(button, ev, reader.QoS)
	case reader.Topic == "ros_discovery_info":
		t.named[from] = true
	case reader.Topic == "rt/clock":
		t.noteClock(ev)
	case strings.HasSuffix(reader.Topic, "cancel_goalReply"):
		t.heardAt[from] = t.awakeTime()
	case strings.HasSuffix(reader.Topic, roswire.StatusSuffix):
		t.heardAt[from], t.hasStatus[from] = t.awakeTime(), true
		for id := range t.world.sent {
			if reader.first && bytes.Contains(ev.Payload, id[:]) {
				t.listed[listing{from, id}] = true
			}
		}
	}
}

// awakeTime is how long the executor has been able to listen.
func (t *wire) awakeTime() time.Duration { return t.Now().Sub(0) - t.world.exec.asleep }

func (t *wire) noteWord(from *buttonProcess, ev *ros.Event, reader ros.QoS) {
	i := slices.IndexFunc(t.words, func(w *word) bool { return w.from == from })
	if i < 0 {
		i, t.words = len(t.words), append(t.words, &word{from: from, first: t.Now()})
	}
	said, qos := t.words[i], from.of.qos
	forWait := reader.Depth != guardDepth
	ownKind := reader.Latched == qos.Latched && reader.BestEffort == qos.BestEffort && !forWait
	isCopy := choose(said.ownKind && !forWait, !ownKind, ev.Seq <= said.seq) || said.forWait && ev.Seq <= said.seq
	said.ownKind = said.ownKind || ownKind
	pressed := ev.Payload[rosmsg.HeaderSize] != 0
	if pressed {
		t.world.giveReason()
	}
	// A latched publisher that is found again replays its history, which a poor network can draw out.
	replayCounts := t.world.quality == poor && t.foundAgain[ev.Remote]
	if isCopy || ev.Seq < said.seq && !replayCounts {
		return
	}
	if ev.Seq != said.seq { // a message that comes again, on another reader, may keep its first date
		said.at = t.rosTime() - ev.Waited
	}
	said.seq, said.last, said.afterJump, said.forgotten = ev.Seq, t.Now(), false, false
	said.atLatest, said.pressed, said.forWait = t.rosTime(), pressed, forWait
	if said.pressed {
		t.world.pressArrived(said)
	}
}

func (t *wire) noteClock(ev *ros.Event) {
	c, r := &t.clock, rosmsg.NewReader(ev.Payload)
	now := ros.Stamp(roswire.ReadStamp(&r)).Time()
	if c.last > 0 && now >= c.last {
		c.elapsed += time.Duration(now - c.last)
	} else {
		for _, said := range t.words {
			said.afterJump = true
		}
		t.world.giveReason()
	}
	c.last, c.advancedAt = now, t.Now()
	for _, said := range t.words {
		if x := t.world.exec; x.catchingUp() && said.last >= x.awakeAt {
			said.atLatest = c.elapsed
		}
	}
	if !slices.Contains(c.sources, ev.Remote) {
		c.sources = append(c.sources, ev.Remote)
	}
}

// rosTime is the time that messages age in.
func (t *wire) rosTime() time.Duration {
	return choose(t.world.simTime, t.clock.elapsed, t.Now().Sub(0))
}

func (t *wire) fate(said *word) fate { return t.departed[said.from.publisher.GUID()] }

// forgetDeparted is what ~/forget_publishers is to do.
func (t *wire) forgetDeparted() {
	for _, said := range t.words {
		said.forgotten = said.forgotten || t.fate(said) != onGraph
	}
}
