package leaves

import (
	"fmt"
	"io"
	"slices"
	"time"

	"github.com/btexec/btexec/internal/runtime/goals"
	"github.com/btexec/btexec/pkg/bt"
	"github.com/btexec/btexec/pkg/ros"
	"github.com/btexec/btexec/pkg/rosmsg"
)

const (
	// maxEndpoints bounds the topics and services that one tree's ports can name.
	maxEndpoints = 4096
	// discoveryWait is how long a new tree waits for a first subscriber of what it publishes, and for a
	// first message from each publisher of what it reads. Neither need come, so the wait is short.
	discoveryWait = time.Second
)

// A leaf is the Behavior of a declared node.
type leaf interface {
	bt.Behavior
	base() *use
	// prepare opens what the leaf talks to, and says what it still lacks.
	prepare() (need, error)
	// explain says what the leaf's last tick returned and why, as in "failed: no server".
	explain() string
}

type need uint8

const (
	ready need = iota
	needsServer
	needsData
)

// A Binding connects the declared leaves of one tree to ROS. One turn of the loop is:
//
//	node.Spin, Update, and if a tick is due:
//	BeginTick, tree.Tick, EndTick, then Send unless Changed
type Binding struct {
	node       *ros.Node
	goals      *goals.Supervisor
	leaves     []leaf
	byNode     map[*bt.Node]leaf
	conditions []*Condition
	boundAt    time.Duration
	begun      bool // the tree has been ticked
	jumps      int
	now        time.Duration // Node.Elapsed when inputs were last taken in, so that no message ages during a tick

	feeds      map[feedKey]*feed
	publishers map[feedKey]*ros.Publisher
	clients    map[clientKey]*ros.Client
	actions    map[string]*rosmsg.Action // by absolute name
	opened     []io.Closer

	outbox   []interface{ dispatch() } // what this tick asked for
	calls    []*serviceCall            // waiting to be sent
	answered bool                      // a service has, since the last tick
}

// Bind connects a tree that was built from the catalog's Nodes since the last Bind.
func (c *Catalog) Bind(tree *bt.Tree, node *ros.Node, supervisor *goals.Supervisor) *Binding {
	b := &Binding{
		node: node, goals: supervisor, boundAt: time.Duration(node.Now()), jumps: node.TimeJumps(), byNode: map[*bt.Node]leaf{},
		feeds: map[feedKey]*feed{}, publishers: map[feedKey]*ros.Publisher{}, clients: map[clientKey]*ros.Client{},
		actions: map[string]*rosmsg.Action{},
	}
	for _, l := range c.built {
		u := l.base()
		if u.node.Tree() != tree {
			continue
		}
		u.binding, b.leaves, b.byNode[u.node] = b, append(b.leaves, l), l
		if condition, ok := l.(*Condition); ok {
			b.conditions = append(b.conditions, condition)
		}
		for _, f := range u.functions {
			if f.Used != nil {
				f.Used()
			}
		}
	}
	c.built = nil
	b.Waiting(false)
	return b
}

// open returns the endpoint for a key, creating it on first use.
func open[K comparable, E io.Closer](b *Binding, known map[K]E, key K, create func() (E, error)) (E, error) {
	endpoint, ok := known[key]
	if ok {
		return endpoint, nil
	}
	if len(b.opened) >= maxEndpoints {
		return endpoint, fmt.Errorf("the tree has named more than %d topics and services", maxEndpoints)
	}
	created, err := create()
	if err != nil {
		return endpoint, err
	}
	known[key], b.opened = created, append(b.opened, created)
	return created, nil
}

// Close closes the tree's subscriptions, publishers and service clients.
func (b *Binding) Close() {
	for len(b.opened) > 0 {
		b.close(b.opened[0])
	}
}

func (b *Binding) close(endpoint io.Closer) {
	b.opened = slices.DeleteFunc(b.opened, func(other io.Closer) bool { return other == endpoint })
	if err := endpoint.Close(); err != nil {
		b.node.Log().Warn(err.Error())
	}
}

// Conditions returns the tree's topic conditions, in order of node ID.
func (b *Binding) Conditions() []*Condition { return b.conditions }

// Waiting says what a run would lack: unknown conditions, and absent servers if those count.
func (b *Binding) Waiting(servers bool) (missing []string) {
	for _, l := range b.leaves {
		need, err := l.prepare()
		if need == ready || need == needsServer && !servers {
			continue
		}
		if text := err.Error(); !slices.Contains(missing, text) {
			missing = append(missing, text)
		}
	}
	return missing
}

// Explain says what a declared leaf's last tick returned and why, as in "turned false (data true)".
// It is "" for any other node. Call it before EndTick.
func (b *Binding) Explain(n *bt.Node) string {
	if l := b.byNode[n]; l != nil {
		return l.explain()
	}
	return ""
}

// Update takes in the passing of time and changes to the blackboard.
func (b *Binding) Update() {
	jumped := b.jumps != b.node.TimeJumps()
	b.jumps = b.node.TimeJumps()
	b.now = time.Duration(b.node.Elapsed())
	for _, c := range b.conditions {
		if jumped && c.maxAge != ros.Never {
			c.senders, c.expiry = c.senders[:0], b.now
		}
		c.update()
	}
}

// Expiry is the ROS time, as Node.Elapsed gives it, at which the next message grows too old.
func (b *Binding) Expiry() time.Duration {
	first := time.Duration(ros.Never)
	for _, c := range b.conditions {
		first = min(first, c.expiry)
	}
	return first
}

// Changed reports whether a condition that the last tick visited has an answer that no tick has seen.
func (b *Binding) Changed() bool {
	return slices.ContainsFunc(b.conditions, func(c *Condition) bool { return c.visited && (c.holding || c.owed) })
}

// Answered reports whether a service has replied since the last tick.
func (b *Binding) Answered() bool { return b.answered }

// Forget drops the changes that conditions hold for the next tick, because none is coming.
func (b *Binding) Forget() {
	for _, c := range b.conditions {
		c.shown, c.holding, c.visited = c.toTree(c.latest), false, false
	}
}

// BeginTick precedes a tick.
func (b *Binding) BeginTick() {
	b.answered, b.begun = false, true
	for _, c := range b.conditions {
		c.visited = false
	}
}

// EndTick follows a tick. It publishes the tick's messages and queues its goals and requests.
func (b *Binding) EndTick() {
	for _, item := range b.outbox {
		item.dispatch()
	}
	b.outbox = b.outbox[:0]
	for _, c := range b.conditions {
		c.ticked()
	}
}

// Queued reports whether a goal or request is waiting for Send.
func (b *Binding) Queued() bool { return len(b.calls) > 0 || b.goals.Queued() }

// Send sends the goals and requests that can leave.
func (b *Binding) Send() {
	b.goals.Send()
	b.calls = slices.DeleteFunc(b.calls, (*serviceCall).send)
}

// Delivered reports whether every subscriber has every published message.
func (b *Binding) Delivered() bool {
	for _, p := range b.publishers {
		if !p.Acknowledged() {
			return false
		}
	}
	return true
}
