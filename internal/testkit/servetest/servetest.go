// Package servetest runs an executor with the TF, Nav2 and serving extensions on a virtual clock,
// and sends it goals.
package servetest

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"go.uber.org/zap"
	"go.uber.org/zap/zaptest/observer"

	"github.com/btexec/btexec/internal/nav2"
	"github.com/btexec/btexec/internal/nav2/tf"
	"github.com/btexec/btexec/internal/runtime/serve"
	"github.com/btexec/btexec/internal/testkit/memnet"
	"github.com/btexec/btexec/pkg/executor"
	"github.com/btexec/btexec/pkg/ros"
	"github.com/btexec/btexec/pkg/rosmsg"
	"github.com/btexec/btexec/pkg/script"
	"github.com/btexec/btexec/pkg/source"
)

// Must returns v, or panics, which fails the test.
func Must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

// A Rig is a network with a node for the test's own use and, once started, an executor.
type Rig struct {
	*memnet.Network
	*executor.Executor
	Peer *ros.Node

	t     testing.TB
	types *rosmsg.Registry
	log   *zap.Logger
	logs  *observer.ObservedLogs
}

// New returns a rig whose nodes have the interfaces of a release, under any installed at prefixes.
func New(t testing.TB, distro string, prefixes ...string) *Rig {
	core, logs := observer.New(zap.InfoLevel)
	r := &Rig{Network: memnet.New(memnet.Options{}), t: t, types: rosmsg.NewRegistry(distro, prefixes...), log: zap.New(core), logs: logs}
	r.Peer, _, _ = r.NewNode(ros.Options{Name: "peer", Types: r.types, Log: r.log, Minimal: true})
	t.Cleanup(func() {
		if t.Failed() {
			t.Log("the log:\n" + r.Log())
		}
	})
	return r
}

// File returns text itself if that is the path of a file, and otherwise writes it to one.
func (r *Rig) File(name, text string) string {
	if _, err := os.Stat(text); err == nil {
		return text
	}
	path := filepath.Join(r.t.TempDir(), name)
	Must(0, os.WriteFile(path, []byte(text), 0o600))
	return path
}

// Launch starts the executor on a tree and leaves, each as File takes it, and further ROS arguments.
func (r *Rig) Launch(tree, leaves string, arguments ...string) error {
	args, _, err := ros.ParseArgs(append([]string{"--ros-args"}, arguments...))
	if err != nil {
		return err
	}
	args.Set(ros.Setting{Name: "tree_file", Value: r.File("tree.xml", tree)})
	args.Set(ros.Setting{Name: "leaves_files", Value: []string{r.File("leaves.yaml", leaves)}})
	frames, participant := tf.New(), r.Join()
	r.Executor, err = executor.New(participant, executor.Options{
		Args: args, Types: r.types, Log: r.log, Minimal: true,
		Extensions: []executor.Extension{frames.Extension(), nav2.Extension(frames), serve.Extension()},
	})
	if err == nil {
		participant.Drive(r.Turn)
	}
	return err
}

// Log returns what both nodes have logged.
func (r *Rig) Log() string {
	var text strings.Builder
	for _, entry := range r.logs.All() {
		text.WriteString(entry.Level.CapitalString() + " " + entry.Message + "\n")
	}
	return text.String()
}

// Count returns how many lines of the log contain a text.
func (r *Rig) Count(text string) int { return r.logs.FilterMessageSnippet(text).Len() }

// Await runs the network until a condition holds, and fails the test after ten virtual minutes.
func (r *Rig) Await(what string, done func() bool) {
	r.t.Helper()
	if !r.RunUntil(10*time.Minute, done) {
		r.t.Fatal("gave up waiting for " + what)
	}
}

// AwaitLog runs the network until a text is in the log.
func (r *Rig) AwaitLog(text string) {
	r.t.Helper()
	r.Await(text, func() bool { return r.Count(text) > 0 })
}

// Message reads a message from YAML.
func Message(t *rosmsg.Type, text string) script.Value {
	return Must(t.FromYAML("", Must(source.ParseYAML("", []byte(text)))))
}

// Publish sends a message, given as YAML, from Peer.
func Publish(p *ros.Publisher, text string) { Must(0, p.Publish(Message(p.Type(), text))) }

// A Client sends goals.
type Client struct {
	*ros.ActionClient
	action *rosmsg.Action
	goals  []*Goal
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
	c := &Client{action: Must(node.Types().Action(typeName))}
	c.ActionClient = Must(node.NewActionClient(name, c.action, ros.ActionHandlers{
		Goal: func(_ ros.GUID, id ros.GoalID, accepted bool) {
			if c.goals[id[0]].Rejected = !accepted; accepted {
				Must(0, c.GetResult(id))
			}
		},
		Result: func(_ ros.GUID, id ros.GoalID, status ros.GoalStatus, payload []byte) {
			g := c.goals[id[0]]
			g.Status, g.Result = status, Must(c.action.GetResult.Response.Decode(payload)).Get("result")
		},
		Feedback: func(_ ros.GUID, id ros.GoalID, payload []byte) {
			g := c.goals[id[0]]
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

// Send sends a goal, given as YAML.
func (c *Client) Send(goal string) *Goal {
	g := &Goal{ID: ros.GoalID{byte(len(c.goals)), 1}}
	c.goals = append(c.goals, g)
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
