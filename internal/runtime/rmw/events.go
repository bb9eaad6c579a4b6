//go:build rmw && cgo

package rmw

/*
#include <rcl/rcl.h>
*/
import "C"

import (
	"errors"
	"slices"
	"strings"
	"time"
	"unsafe"

	"github.com/btexec/btexec/internal/runtime/roswire"
	"github.com/btexec/btexec/pkg/ros"
)

// The wait set's guard conditions are the graph's and then the alarm.
const guardConditions = 2

// rcl says only that the graph has changed, and reading it takes time. A client's server may become
// available a little after the change, with no word, and an RMW can lose the word. So the graph is
// read again after each change, less and less often.
const (
	firstResurvey = 10 * time.Millisecond
	lastResurvey  = time.Second
	// surveyRest keeps surveys of a large graph that changes often to a fifth of the time.
	surveyRest = 4
)

// A survey is the schedule on which the graph is read.
type survey struct {
	due       ros.Monotonic
	notBefore ros.Monotonic
	gap       time.Duration // to the one after the next
}

func (s *survey) graphChanged() { s.due, s.gap = s.notBefore, firstResurvey }

func (s *survey) done(began, now ros.Monotonic) {
	s.gap = min(max(s.gap, firstResurvey), lastResurvey)
	s.notBefore = now.Add(surveyRest * now.Sub(began))
	s.due = max(s.notBefore, now.Add(s.gap))
	s.gap *= 2
}

// An arrival is a message that has been taken from rcl.
type arrival struct {
	to      *endpoint
	from    gid
	seq     int64
	payload []byte
}

func (t *transport) Wake() {
	t.woken.Store(true)
	t.wakeMu.Lock()
	defer t.wakeMu.Unlock()
	if t.alarm != nil {
		C.rcl_trigger_guard_condition(t.alarm)
	}
}

func (t *transport) Wait(until ros.Monotonic) {
	if t.graph == nil || t.head < len(t.events) || t.woken.Swap(false) {
		return
	}
	t.wait(min(max(min(until, t.survey.due).Sub(t.Now()), 0), time.Hour))
	t.woken.Store(false)
}

// wait notes which endpoints have messages, once one has or the timeout has passed.
func (t *transport) wait(timeout time.Duration) {
	t.waited = true
	err := call(func() C.rcl_ret_t {
		if code := t.fillWaitSet(); code != C.RCL_RET_OK {
			return code
		}
		return allowing(C.rcl_wait(t.waitSet, C.int64_t(timeout)), C.RCL_RET_TIMEOUT)
	})
	if err != nil {
		// Nothing is known then. Look at everything, at a pace that leaves the CPU to others.
		time.Sleep(min(timeout, firstResurvey))
	}
	for _, e := range t.endpoints {
		e.pending = !e.writer && (err != nil || e.entity.(receiver).ready(e.index))
	}
	if err != nil || unsafe.Slice(t.waitSet.guard_conditions, guardConditions)[0] != nil {
		t.survey.graphChanged()
	}
}

func (t *transport) fillWaitSet() (code C.rcl_ret_t) {
	if t.resize {
		var count [serviceRole + 1]C.size_t
		for _, e := range t.endpoints {
			if !e.writer {
				count[e.role]++
			}
		}
		code = C.rcl_wait_set_resize(t.waitSet, count[topicRole], guardConditions, 0, count[clientRole], count[serviceRole], 0)
		if code != C.RCL_RET_OK {
			return code
		}
		t.resize = false
	}
	// RCL_RET_OK is zero, so any failure shows in the union.
	code |= C.rcl_wait_set_clear(t.waitSet)
	code |= C.rcl_wait_set_add_guard_condition(t.waitSet, C.rcl_node_get_graph_guard_condition(t.node), nil)
	code |= C.rcl_wait_set_add_guard_condition(t.waitSet, t.alarm, nil)
	for _, e := range t.endpoints {
		if !e.writer {
			code |= e.entity.(receiver).enlist(t.index)
			e.index = *t.index
		}
	}
	return code
}

func (t *transport) Next(ev *ros.Event) bool {
	if t.graph == nil {
		return false
	}
	if t.head == len(t.events) {
		t.events, t.head, t.payloads = t.events[:0], 0, t.payloads[:0]
		t.collect()
	}
	if t.head == len(t.events) {
		return false
	}
	*ev = t.events[t.head]
	t.head++
	return true
}

// collect queues the messages that have arrived, and any changes of the graph.
func (t *transport) collect() {
	if !t.waited {
		t.wait(0)
	}
	t.waited = false
	t.takeMessages(false)
	discovered, now := t.discovery.Ends(), t.Now()
	if discovered || now >= t.survey.due || slices.ContainsFunc(t.arrivals, t.fromStranger) {
		t.surveyAll()
		t.reportChanges()
		t.survey.done(now, t.Now())
	} else {
		t.queueMessages()
	}
	if discovered {
		t.events = append(t.events, ros.Event{Kind: ros.Discovered})
	}
}

// Peers reads the graph for one topic now, since only those in use are followed.
func (t *transport) Peers(topic string) (found []ros.Event) {
	t.surveyTopic(strings.TrimPrefix(topic, topicPrefix))
	t.reportChanges()
	for guid, p := range t.graph.peers {
		if p.Topic == topic {
			found = append(found, p.found(guid))
		}
	}
	return found
}

func (t *transport) fromStranger(a arrival) bool {
	return a.to.role == topicRole && !a.to.talksToServers() && !t.graph.knows(a.from)
}

// takeMessages takes at most a queue's depth from each endpoint, so that a flood holds up no other.
func (t *transport) takeMessages(all bool) {
	for _, e := range t.endpoints {
		if e.writer || !e.pending && !all {
			continue
		}
		e.pending = false
		for range max(e.QoS.Depth, 1) {
			t.arrivals = append(t.arrivals, arrival{to: e})
			a := &t.arrivals[len(t.arrivals)-1]
			// A message that the RMW cannot read is lost, as it may be on the network.
			if took, err := e.entity.(receiver).take(a); !took || err != nil {
				t.arrivals = t.arrivals[:len(t.arrivals)-1]
				break
			}
			start := len(t.payloads)
			t.payloads = append(t.payloads, t.buffer.bytes()...)
			a.payload = t.payloads[start:]
		}
	}
}

// surveyAll reads the graph for the topics in use, and for the status of every action.
func (t *transport) surveyAll() {
	topics := map[string]bool{}
	names, err := t.topics()
	for _, name := range names {
		if strings.HasSuffix(name, roswire.StatusSuffix) {
			topics[name] = true
		}
	}
	for _, e := range t.endpoints {
		if e.role == topicRole {
			topics[e.name] = true
		} else if c, ok := e.entity.(*client); ok && e.writer {
			t.surveyServers(e, c)
		}
	}
	if err == nil {
		t.graph.keepOnly(topics)
	}
	for name := range topics {
		t.surveyTopic(name)
	}
}

// surveyServers reads the graph for a client, of which requests is the writer.
func (t *transport) surveyServers(requests *endpoint, c *client) {
	available := c.available()
	for _, half := range []*endpoint{requests, requests.partner} {
		half.available = available
		if !t.graph.overDDS {
			continue
		}
		if ends, err := t.listings(half.Topic, !half.writer); err == nil { // or else the last ones stand
			half.listedEnds = ends
		}
	}
}

func (t *transport) surveyTopic(name string) {
	publishers, err1 := t.listings(name, true)
	subscriptions, err2 := t.listings(name, false)
	if errors.Join(err1, err2) != nil {
		t.survey.graphChanged() // try again
		return
	}
	t.graph.list(name, t.graph.withLeavers(name, append(publishers, subscriptions...), t.Now()))
}

// reportChanges follows a survey. It takes all messages first, so that no publisher is reported gone
// before its last one.
func (t *transport) reportChanges() {
	t.takeMessages(true)
	now := t.Now()
	for _, a := range t.arrivals {
		if t.fromStranger(a) {
			t.graph.sender(&a.to.local, a.from, now)
			t.survey.gap = firstResurvey // to see whether it shows on the graph
		}
	}
	first := len(t.events)
	t.queueMessages()
	arrivals, departures := t.graph.update(now)
	t.handles.keepOnly(t.graph.knows)
	t.events = append(slices.Insert(t.events, first, arrivals...), departures...)
}

func (t *transport) queueMessages() {
	for _, a := range t.arrivals {
		ev := ros.Event{Kind: ros.Sample, Local: a.to.guid, Seq: a.seq, Payload: a.payload}
		switch {
		case a.to.talksToServers():
			ev.Remote, ev.Related = a.to.serverEnd(a.to.server), ros.SampleID{GUID: a.to.guid, Seq: a.seq}
		case a.to.role == serviceRole:
			ev.Remote, ev.Related.GUID = guidOf(prefixOf(string(a.from[:])), ""), ros.GUID(a.from)
		default:
			ev.Remote = t.graph.sender(&a.to.local, a.from, t.Now())
		}
		t.events = append(t.events, ev)
	}
	t.arrivals = t.arrivals[:0]
}
