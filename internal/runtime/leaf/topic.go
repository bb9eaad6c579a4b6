package leaf

import (
	"cmp"
	"errors"
	"slices"
	"time"

	"github.com/btexec/btexec/internal/runtime/evidence"
	"github.com/btexec/btexec/internal/runtime/limits"
	"github.com/btexec/btexec/pkg/ros"
	"github.com/btexec/btexec/pkg/rosmsg"
)

const (
	// followDepth is deep enough for a pulse to outlast a busy moment of the loop on a fast topic.
	followDepth = 32
	// firstWordWait is the least that a publisher on the graph gets to speak before a new tree starts
	// without it; see Condition.patience.
	firstWordWait = time.Second
	// historyWait is how long a latched publisher gets to replay its messages, which come oldest first.
	historyWait = 50 * time.Millisecond

	// A message is copied, so that a later tree can read other fields of it, unless it is larger than
	// bulkSize and follows another within bulkGap: the next of such a stream is never far.
	bulkSize = 16 << 10
	bulkGap  = time.Second
)

// A topic is one subscription, with what its publishers have said. The conditions that read the
// topic alike share it, and it stays when they are gone, so that a reload forgets nothing.
type topic struct {
	runtime      *Runtime
	key          topicKey
	subscription *ros.Subscription
	openedAt     ros.Monotonic
	conditions   []*Condition

	roster evidence.Roster
	slots  []slot // by Publisher.Slot

	onGraph   []newcomer  // the other nodes' publishers, whether or not they have spoken
	departed  []departure // the latest publishers to leave, in case a message trails that news
	replayEnd ros.Monotonic
}

type topicKey struct {
	name string // absolute
	typ  *rosmsg.Type
	qos  ros.QoS // zero to follow the publishers
}

// A slot is what the topic keeps for one publisher on the roster.
type slot struct {
	payload []byte // its newest message; empty if that was part of a bulky stream

	// wasAway is set if it has left since that message. A latched one that comes back replays its history.
	wasAway bool

	warned   bool              // the log has said that it is missed
	warnedAs evidence.Presence // what it was then
}

// A newcomer is a publisher on the graph, and the time from which its first message is waited for.
type newcomer struct {
	guid    ros.GUID
	latched bool
	foundAt ros.Monotonic
}

type departure struct {
	guid ros.GUID
	how  evidence.Presence
}

func (r *Runtime) openTopic(name string, key topicKey) (*topic, error) {
	t := &topic{runtime: r, key: key, openedAt: r.node.Now()}
	var err error
	if key.qos == (ros.QoS{}) {
		t.subscription, err = r.node.Follow(name, key.typ, followDepth, t.receive)
	} else {
		t.subscription, err = r.node.Subscribe(name, key.typ, key.qos, t.receive)
	}
	if err != nil {
		return nil, err
	}
	t.subscription.Gone = t.depart
	for _, other := range r.endpoints.topics {
		if other.key.name == key.name && other.key.typ == key.typ {
			t.inherit(other)
		}
	}
	t.takeRemembered()
	t.graphChanged()
	return t, nil
}

// inherit takes over what the topic has said to a subscription with another QoS.
func (t *topic) inherit(other *topic) {
	t.roster, t.slots = other.roster.Clone(), nil
	for _, s := range other.slots {
		t.slots = append(t.slots, slot{payload: slices.Clone(s.payload)})
	}
}

var errNotKept = errors.New("the message was not kept")

// join adds a condition, which reads what has been said so far.
func (t *topic) join(c *Condition) {
	t.conditions = append(t.conditions, c)
	for _, p := range t.roster.Publishers() {
		if payload := t.slots[p.Slot].payload; len(payload) > 0 {
			c.read(p, payload)
		} else {
			c.setFault(p, errNotKept)
		}
	}
}

func (t *topic) receive(payload []byte, from ros.GUID) {
	r := t.runtime
	if slices.Contains(r.endpoints.ignored, from) {
		return
	}
	r.readClock()
	p := t.roster.Find(from)
	first := p == nil
	if first {
		p = t.addPublisher(from)
	}
	kept := &t.slots[p.Slot]
	if first || kept.warned {
		r.records.losses++ // it may be, or replace, one that was missed
	}
	if kept.wasAway && p.Latched {
		t.replayEnd = r.node.Now().Add(historyWait)
	}
	kept.payload, kept.warned, kept.wasAway = kept.payload[:0], false, false
	if first || p.Latched || len(payload) <= bulkSize || r.clock.Now.Sub(p.HeardAt()) >= bulkGap {
		kept.payload = append(kept.payload, payload...)
	}
	waited := t.subscription.Waited()
	t.roster.Heard(p, r.clock.before(waited))
	r.goals.Heard(from, r.clock.lookedAt.Add(-waited))
	for _, c := range t.conditions {
		c.read(p, payload)
	}
	if first {
		t.roster.MatchRestarts()
	}
	t.observe()
}

func (t *topic) addPublisher(guid ros.GUID) *evidence.Publisher {
	p := t.roster.Add(guid)
	if p.Slot == len(t.slots) {
		t.slots = append(t.slots, slot{})
	}
	for _, d := range t.departed {
		if d.guid == guid {
			p.Presence = d.how
		}
	}
	onGraph := t.describe(p)
	if p.Latched || !onGraph {
		t.replayEnd = t.runtime.node.Now().Add(historyWait)
	}
	return p
}

// describe fills in what the graph knows of a publisher, and reports whether it is there.
func (t *topic) describe(p *evidence.Publisher) bool {
	graph := t.runtime.node.Graph()
	if p.Node == "" {
		p.Node = graph.NodeOf(p.GUID)
	}
	peer := graph.Peer(p.GUID)
	if peer != nil {
		// One that was frozen or cut off past its lease comes back under the same GUID.
		p.Latched, p.Presence = peer.QoS.Latched, evidence.Present
		p.FoundAt = cmp.Or(p.FoundAt, peer.FoundAt)
	}
	return peer != nil
}

func (t *topic) depart(guid ros.GUID, clean bool) {
	how := evidence.Died
	if clean {
		how = evidence.Left
	}
	t.departed = append(t.departed[max(0, len(t.departed)-evidence.MaxPublishers):], departure{guid, how})
	p := t.roster.Find(guid)
	if p == nil {
		return
	}
	t.runtime.readClock()
	for _, other := range t.roster.Publishers() {
		t.describe(other) // the name of its successor may have arrived in this same Spin
	}
	p.Presence, t.slots[p.Slot].wasAway = how, true
	t.runtime.records.losses++
	t.roster.MatchRestarts()
	t.observe()
}

// graphChanged takes in publishers that have appeared, come back or been named.
func (t *topic) graphChanged() {
	node := t.runtime.node
	before := len(t.onGraph)
	t.onGraph = slices.DeleteFunc(t.onGraph, func(n newcomer) bool { return node.Graph().Peer(n.guid) == nil })
	for _, peer := range node.Graph().Publishers(t.key.name) {
		known := slices.ContainsFunc(t.onGraph, func(n newcomer) bool { return n.guid == peer.GUID })
		if !known && peer.GUID.Prefix() != node.Transport().Participant().Prefix() {
			t.onGraph = append(t.onGraph, newcomer{peer.GUID, peer.QoS.Latched, node.Now()})
		}
	}
	changed := len(t.onGraph) != before
	for _, p := range t.roster.Publishers() {
		name, latched, presence := p.Node, p.Latched, p.Presence
		t.describe(p)
		changed = changed || name != p.Node || latched != p.Latched || presence != p.Presence
	}
	if changed {
		t.roster.MatchRestarts()
		t.observe()
	}
}

// observe has each condition judge the topic anew, and drops the publishers that all of them can do without.
func (t *topic) observe() {
	for _, c := range t.conditions {
		c.observe()
	}
	hasLeft := func(p *evidence.Publisher) bool { return p.Presence != evidence.Present }
	if len(t.conditions) == 0 || !slices.ContainsFunc(t.roster.Publishers(), hasLeft) {
		return
	}
	t.roster.Drop(func(p *evidence.Publisher) bool {
		byAll := true
		for _, c := range t.conditions {
			byAll = c.dismiss(p) && byAll
		}
		return byAll
	})
}

// deferRepeats lets the loop sleep through repeated messages for as long as they can change no answer.
// It still wakes before a message grows too old, and then finds the repeat.
func (t *topic) deferRepeats() {
	unsettled := slices.ContainsFunc(t.conditions, func(c *Condition) bool { return !c.settled })
	t.subscription.DeferRepeats(!unsettled && !t.runtime.node.SimTime())
}

// catchingUp reports whether the topic may still lack what its publishers have to say. An answer
// from a default, from some of them or from a latched history could let a goal past an e-stop.
// A publisher that was found after latest is waited for as if it had been found then.
func (t *topic) catchingUp(c *Condition, now, latest ros.Monotonic) bool {
	return now < t.replayEnd || slices.ContainsFunc(t.onGraph, func(n newcomer) bool {
		return now < min(n.foundAt, latest).Add(c.patience(n.latched)) && t.roster.Find(n.guid) == nil
	})
}

// stalled gives publishers back the time to be heard that a stall of the executor has taken from
// them. Each stall still costs a little, so that the wait ends under constant ones.
func (t *topic) stalled(since ros.Monotonic, length time.Duration) {
	lost := max(0, length-historyWait)
	if since < t.openedAt.Add(limits.Unheard) {
		t.openedAt = t.openedAt.Add(lost)
	}
	if since < t.replayEnd {
		t.replayEnd = t.replayEnd.Add(lost)
	}
	for i, n := range t.onGraph {
		if since < n.foundAt.Add(limits.Unheard) {
			t.onGraph[i].foundAt = n.foundAt.Add(lost)
		}
	}
}

// bulky reports whether the topic carries a stream of large messages, which is not kept.
func (t *topic) bulky() bool {
	return slices.ContainsFunc(t.roster.Publishers(), func(p *evidence.Publisher) bool { return len(t.slots[p.Slot].payload) == 0 })
}

// ForgetPublishers drops, from every topic, the publishers that have left, and describes them.
func (r *Runtime) ForgetPublishers() (forgotten []string) {
	r.readClock()
	r.records.remembered = nil
	r.records.losses++
	for _, t := range r.endpoints.topics {
		for _, p := range t.roster.ForgetDeparted() {
			if words := t.publisherName(p); !slices.Contains(forgotten, words) {
				forgotten = append(forgotten, words)
			}
		}
		t.observe()
	}
	return forgotten
}

// Ignore makes conditions deaf to one of the executor's own publishers.
func (r *Runtime) Ignore(publisher ros.GUID) {
	r.endpoints.ignored = append(r.endpoints.ignored, publisher)
}
