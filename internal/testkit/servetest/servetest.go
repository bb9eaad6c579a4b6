// Package servetest runs an executor with the TF, Nav2 and serving extensions on a virtual clock,
// and sends it goals.
package servetest

import (
	"encoding/binary"
	"os"
	"regexp"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"go.uber.org/zap"

	"github.com/btexec/btexec/internal/nav2"
	"github.com/btexec/btexec/internal/nav2/tf"
	"github.com/btexec/btexec/internal/runtime/actionclient"
	"github.com/btexec/btexec/internal/runtime/serve"
	"github.com/btexec/btexec/internal/runtime/statefile"
	"github.com/btexec/btexec/internal/testkit/memexec"
	"github.com/btexec/btexec/internal/testkit/memnet"
	"github.com/btexec/btexec/pkg/executor"
	"github.com/btexec/btexec/pkg/ros"
	"github.com/btexec/btexec/pkg/rosmsg"
	"github.com/btexec/btexec/pkg/script"
	"github.com/btexec/btexec/pkg/source"
)

// Must returns v, or panics, which fails the test.
func Must[T any](v T, err error) T { return memexec.Must(v, err) }

// A Rig is a network with a node for the test's own use and, once started, an executor.
type Rig struct {
	*memexec.Rig
	*executor.Executor
	Peer    *ros.Node
	State   statefile.Memory    // in place of state_file
	Process *memnet.Participant // the executor's

	t testing.TB
}

// builtInTypes has a registry for each release, so that a test process reads each interface once.
var builtInTypes sync.Map

// New returns a rig whose nodes have the interfaces of a release, under any installed at prefixes.
func New(t testing.TB, distro string, prefixes ...string) *Rig {
	r := &Rig{Rig: memexec.NewRig(t, zap.InfoLevel), t: t}
	r.Types = rosmsg.NewRegistry(distro, prefixes...)
	if len(prefixes) == 0 {
		shared, _ := builtInTypes.LoadOrStore(distro, r.Types)
		r.Types = shared.(*rosmsg.Registry)
	}
	r.Peer = r.AddNode("peer", r.Logger)
	return r
}

// File returns text itself if that is the path of a file, and otherwise writes it to one.
func (r *Rig) File(name, text string) string {
	if _, err := os.Stat(text); err == nil {
		return text
	}
	return r.Write(name, text)
}

// Launch starts the executor on a tree and leaves, each as File takes it, and further ROS arguments.
func (r *Rig) Launch(tree, leaves string, arguments ...string) error {
	files := []string{"tree_file:=" + r.File("tree.xml", tree), "leaves_files:=" + r.File("leaves.yaml", leaves)}
	return r.LaunchAs(func(*executor.Options) {}, append(files, arguments...)...)
}

// LaunchAs starts the executor with options that adapt has changed.
func (r *Rig) LaunchAs(adapt func(*executor.Options), arguments ...string) error {
	frames := tf.New()
	opts := executor.Options{Minimal: true, State: &r.State, Extensions: []executor.Extension{frames.Extension(), nav2.Extension(frames), serve.Extension()}}
	launched, err := r.Rig.Launch(memexec.Options{Options: opts, Adapt: adapt}, arguments...)
	if err == nil {
		r.Executor, r.Process = launched.Executor, launched.Process
	}
	return err
}

const patience = 10 * time.Minute

// Await runs the network until a condition holds, and fails the test after ten virtual minutes.
func (r *Rig) Await(what string, done func() bool) {
	r.t.Helper()
	r.Within(patience, what, done)
}

// AwaitLog runs the network until a text is in the log.
func (r *Rig) AwaitLog(text string) {
	r.t.Helper()
	r.Logged(patience, regexp.QuoteMeta(text))
}

// Message reads a message from YAML.
func Message(t *rosmsg.Type, text string) script.Value {
	return Must(t.FromYAML("", Must(source.ParseYAML("", []byte(text)))))
}

// Publish sends a message, given as YAML, from Peer.
func Publish(p *ros.Publisher, text string) { Must(0, p.Publish(Message(p.Type(), text))) }

// A Client sends goals.
type Client struct {
	*actionclient.Client
	action *rosmsg.Action
	goals  map[ros.GoalID]*Goal
}

// A Goal is what a Client has heard of one goal.
type Goal struct {
	ID       ros.GoalID
	Rejected bool
	Status   ros.GoalStatus // once it has ended
	Result   script.Value
	Feedback []script.Value
}

// Over reports whether the goal was rejected or has ended.
func (g *Goal) Over() bool { return g.Rejected || g.Status.Ended() }

// NewClient returns a client on any node.
func NewClient(node *ros.Node, name, typeName string) *Client {
	c := &Client{action: Must(node.Types().Action(typeName)), goals: map[ros.GoalID]*Goal{}}
	c.Client = Must(actionclient.New(node, name, c.action, actionclient.Handlers{
		Goal: func(_ ros.GUID, id ros.GoalID, accepted bool) {
			if c.goals[id].Rejected = !accepted; accepted {
				Must(0, c.GetResult(id))
			}
		},
		Result: func(_ ros.GUID, id ros.GoalID, status ros.GoalStatus, payload []byte) {
			g := c.goals[id]
			g.Status, g.Result = status, Must(c.action.GetResult.Response.Decode(payload)).Get("result")
		},
		Feedback: func(_ ros.GUID, id ros.GoalID, payload []byte) {
			g := c.goals[id]
			if g == nil {
				return // another client's
			}
			g.Feedback = append(g.Feedback, Must(c.action.FeedbackMessage.Decode(payload)).Get("feedback"))
		},
	}))
	return c
}

// Client returns a client on Peer that has found its server.
func (r *Rig) Client(name, typeName string) *Client {
	c := NewClient(r.Peer, name, typeName)
	r.Await("the server of "+name, c.Available)
	return c
}

// goalsSent keeps the ids of different clients apart.
var goalsSent atomic.Uint32

// Send sends a goal, given as YAML.
func (c *Client) Send(goal string) *Goal {
	g := &Goal{}
	binary.BigEndian.PutUint32(g.ID[:], goalsSent.Add(1))
	c.goals[g.ID] = g
	Must(0, c.SendGoal(g.ID, Must(c.action.Goal.Append(nil, Message(c.action.Goal, goal)))))
	return g
}

// Expect runs the network until a goal is over, and checks how. GoalUnknown stands for rejected.
func (r *Rig) Expect(g *Goal, want ros.GoalStatus) {
	r.t.Helper()
	if r.Await("the end of a goal", g.Over); g.Status != want {
		r.t.Fatalf("the goal is %v with the result %v, want %v", g.Status, g.Result, want)
	}
}
