package leaf

import (
	"fmt"
	"io"
	"slices"
	"time"

	"github.com/btexec/btexec/internal/runtime/goals"
	"github.com/btexec/btexec/internal/runtime/limits"
	"github.com/btexec/btexec/pkg/ros"
	"github.com/btexec/btexec/pkg/rosmsg"
)

const (
	// maxUnusedTopics bounds the topics that are still listened to for the sake of a later tree.
	maxUnusedTopics = 64

	// retireDelay is how long an endpoint outlasts its tree, so that its last messages arrive.
	retireDelay = 2 * time.Second
)

// endpoints are what the leaves talk to. Those that the next tree names too are handed on to it.
type endpoints struct {
	topics  []*topic // oldest first
	byKey   map[topicKey]*topic
	outlets pool[*outlet]
	clients pool[*ros.Client]
	inboxes pool[*inbox]
	actions map[string]*rosmsg.Action // of the current tree, by absolute name

	tree     int // counts the trees
	named    int // endpoints that the current one has named
	retireAt ros.Monotonic

	holding      []*outlet  // that have messages to send
	ignored      []ros.GUID // publishers that conditions do not hear
	graphVersion uint64
	answers      int // counts the requests and tasks that have ended
}

// A pool holds endpoints of one kind, each with the last tree that used it.
type pool[E io.Closer] struct {
	entries []*pooled[E]
	byKey   map[topicKey]*pooled[E]
}

type pooled[E io.Closer] struct {
	endpoint E
	key      topicKey
	tree     int
}

func newEndpoints() endpoints {
	return endpoints{
		byKey: map[topicKey]*topic{}, retireAt: ros.Never,
		outlets: pool[*outlet]{byKey: map[topicKey]*pooled[*outlet]{}},
		inboxes: pool[*inbox]{byKey: map[topicKey]*pooled[*inbox]{}},
		clients: pool[*ros.Client]{byKey: map[topicKey]*pooled[*ros.Client]{}},
	}
}

func (e *endpoints) treeChanged(now ros.Monotonic) {
	e.tree++
	e.named, e.actions = 0, map[string]*rosmsg.Action{}
	e.retireAt = now.Add(retireDelay)
}

func (e *endpoints) retireSoon(now ros.Monotonic) { e.retireAt = min(e.retireAt, now.Add(retireDelay)) }

// countName counts one more name against the current tree's limit.
func (e *endpoints) countName() error {
	if e.named >= limits.Endpoints {
		return fmt.Errorf("the tree has named more than %d topics and services", limits.Endpoints)
	}
	e.named++
	return nil
}

// get returns the endpoint for a key, creating it on first use.
func (p *pool[E]) get(e *endpoints, key topicKey, create func() (E, error)) (endpoint E, err error) {
	entry := p.byKey[key]
	if entry == nil {
		if err := e.countName(); err != nil {
			return endpoint, err
		}
		if endpoint, err = create(); err != nil {
			e.named--
			return endpoint, err
		}
		entry = &pooled[E]{endpoint: endpoint, key: key}
		p.entries, p.byKey[key] = append(p.entries, entry), entry
	}
	entry.tree = e.tree
	return entry.endpoint, nil
}

// retire closes the endpoints that the current tree has not used.
func (p *pool[E]) retire(r *Runtime) {
	p.entries = slices.DeleteFunc(p.entries, func(entry *pooled[E]) bool {
		if entry.tree == r.endpoints.tree {
			return false
		}
		delete(p.byKey, entry.key)
		r.close(entry.endpoint)
		return true
	})
}

func (r *Runtime) close(endpoint io.Closer) {
	if err := endpoint.Close(); err != nil {
		r.node.Log().Warn(err.Error())
	}
}

func (r *Runtime) outlet(name string, typ *rosmsg.Type, qos ros.QoS) (*outlet, error) {
	return r.endpoints.outlets.get(&r.endpoints, topicKey{name, typ, qos}, func() (*outlet, error) {
		publisher, err := r.node.NewPublisher(name, typ, qos)
		return &outlet{Publisher: publisher, holdEnd: r.node.Now().Add(subscriberWait)}, err
	})
}

func (r *Runtime) client(name string, service *rosmsg.Service) (*ros.Client, error) {
	return r.endpoints.clients.get(&r.endpoints, topicKey{name: name, typ: service.Request}, func() (*ros.Client, error) {
		return r.node.NewClient(name, service)
	})
}

func (r *Runtime) topic(name string, typ *rosmsg.Type, qos ros.QoS) (*topic, error) {
	e := &r.endpoints
	resolved, err := r.node.ResolveTopic(name)
	if err != nil {
		return nil, err
	}
	key := topicKey{resolved, typ, qos}
	if t := e.byKey[key]; t != nil {
		return t, nil
	}
	if err := e.countName(); err != nil {
		return nil, err
	}
	t, err := r.openTopic(name, key)
	if err != nil {
		return nil, err
	}
	e.topics, e.byKey[key] = append(e.topics, t), t
	return t, nil
}

// server opens an action. A tree gets one type for each name, or a queued goal could leave as another.
func (r *Runtime) server(name string, action *rosmsg.Action) (*goals.Server, error) {
	resolved, err := r.node.ResolveAction(name)
	if err != nil {
		return nil, err
	}
	if first := r.endpoints.actions[resolved]; first != nil && first.Goal != action.Goal {
		return nil, fmt.Errorf("the tree uses %s both as %s and as %s", resolved, first.Name, action.Name)
	}
	server, err := r.goals.Server(name, action)
	if err != nil {
		return nil, err
	}
	r.endpoints.actions[resolved] = action
	return server, nil
}

// updateEndpoints takes in changes of the graph, sends held messages, and closes what is no longer used.
func (r *Runtime) updateEndpoints() {
	e := &r.endpoints
	if version := r.node.Graph().Version(); version != e.graphVersion {
		e.graphVersion = version
		for _, t := range e.topics {
			t.graphChanged()
		}
	}
	if len(e.holding) > 0 {
		e.holding = slices.DeleteFunc(e.holding, r.flush)
	}
	if r.clock.lookedAt >= e.retireAt {
		e.retireAt = ros.Never
		e.outlets.retire(r)
		e.clients.retire(r)
		e.inboxes.retire(r)
		r.retireTopics()
	}
}

// retireTopics closes the unused topics that cost much to listen to, and the oldest of the others
// beyond the limit. The rest stay open, since a later tree must know what they say meanwhile.
func (r *Runtime) retireTopics() {
	e := &r.endpoints
	unused := 0
	for i, t := range slices.Backward(e.topics) {
		if len(t.conditions) > 0 {
			continue
		}
		unused++
		if unused > maxUnusedTopics || t.bulky() {
			e.topics = slices.Delete(e.topics, i, i+1)
			delete(e.byKey, t.key)
			e.named = max(0, e.named-1)
			r.close(t.subscription)
		}
	}
}

func (e *endpoints) deadline(now ros.Monotonic) ros.Monotonic {
	if len(e.holding) > 0 {
		return now.Add(connectPoll)
	}
	return e.retireAt
}
