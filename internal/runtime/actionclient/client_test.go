package actionclient_test

import (
	"slices"
	"strings"
	"testing"
	"time"

	"go.uber.org/zap"
	"go.uber.org/zap/zaptest/observer"

	"github.com/btexec/btexec/internal/runtime/actionclient"
	"github.com/btexec/btexec/internal/testkit/memnet"
	"github.com/btexec/btexec/internal/testkit/rostest"
	"github.com/btexec/btexec/pkg/ros"
	"github.com/btexec/btexec/pkg/rosmsg"
)

// The protocol itself is tested with its server, in package ros.

const gripperType = "control_msgs/action/GripperCommand"

var (
	types   = rosmsg.NewRegistry("humble")
	gripper = must(types.Action(gripperType))
	anyGoal = must(gripper.Goal.Marshal(nil, struct{}{}))
)

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

type world struct {
	*memnet.Network
	t    *testing.T
	log  *zap.Logger
	logs *observer.ObservedLogs
}

func newWorld(t *testing.T) *world {
	core, logs := observer.New(zap.InfoLevel)
	return &world{Network: memnet.New(memnet.Options{}), t: t, log: zap.New(core), logs: logs}
}

func (w *world) node(remaps ...string) *ros.Node {
	words := []string{"--ros-args"}
	for _, rule := range remaps {
		words = append(words, "-r", rule)
	}
	args, _, err := ros.ParseArgs(words)
	w.settle(err)
	node, _, err := w.NewNode(ros.Options{Name: "n", Args: args, Types: types, Log: w.log})
	w.settle(err)
	return node
}

func (w *world) server(name string, remaps ...string) *rostest.Server {
	return must(rostest.NewServer(w.node(remaps...), name, gripperType, rostest.Options{}))
}

func (w *world) settle(err error) {
	w.t.Helper()
	if err != nil {
		w.t.Fatal(err)
	}
	w.RunFor(time.Second)
}

// fiveNames returns the rules by which an action is remapped in Humble.
func fiveNames(from, to string) (rules []string) {
	for _, part := range []string{"send_goal", "get_result", "cancel_goal", "feedback", "status"} {
		rules = append(rules, from+"/_action/"+part+":="+to+"/_action/"+part)
	}
	return rules
}

func TestARemappedActionHasOneName(t *testing.T) {
	for name, rules := range map[string][]string{
		"whole":      {"left:=right"},
		"five names": fiveNames("left", "right"),
		"swapped":    append(fiveNames("left", "right"), fiveNames("right", "left")...),
		"both ways":  append(fiveNames("middle", "right"), "left:=middle"),
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t)
			server, node := w.server("left", rules...), w.node(rules...)
			client := must(actionclient.New(node, "left", gripper, actionclient.Handlers{}))
			w.settle(nil)
			names := append(actionclient.OnGraph(node), server.Name(), client.Name(), must(node.ResolveAction("left")))
			if !slices.Equal(names, []string{"/right", "/right", "/right", "/right"}) {
				t.Fatalf("the names are %v", names)
			}
			w.settle(client.SendGoal(ros.GoalID{1}, anyGoal))
			watcher := must(actionclient.Watch(node, "/right", actionclient.Handlers{}))
			w.settle(nil)
			w.settle(watcher.Cancel(ros.GoalID{1}))
			if got := server.Last().Status(); got != ros.GoalCanceled {
				t.Errorf("the goal is %v", got)
			}
		})
	}
}

func TestAStrayServerHoldsBackProbesButNoCancel(t *testing.T) {
	w := newWorld(t)
	server := w.server("grip")
	client := must(actionclient.New(w.node(), "grip", gripper, actionclient.Handlers{}))
	w.settle(nil)
	w.settle(client.SendGoal(ros.GoalID{1}, anyGoal))
	w.Vendor = ros.CycloneDDS
	w.server("grip")
	w.settle(nil)
	requests := 0
	w.Tap = func(s memnet.Sample) { requests += strings.Count(s.Topic, "cancel_goalRequest") }

	w.settle(client.Probe(ros.GoalID{2}))
	if requests != 0 || client.CanProbe() || !client.CanCancel() {
		t.Fatalf("%d requests; CanProbe %v, CanCancel %v", requests, client.CanProbe(), client.CanCancel())
	}
	w.settle(client.Cancel(ros.GoalID{1}))
	w.settle(client.Cancel(ros.GoalID{1}))
	if got := server.Last().Status(); got != ros.GoalCanceled || requests != 2 {
		t.Errorf("the goal is %v after %d requests", got, requests)
	}
	if logged := w.logs.FilterMessageSnippet("cancel every goal").Len(); logged != 1 {
		t.Errorf("logged %d times", logged)
	}

	w.settle(server.Close())
	if client.CanCancel() {
		t.Error("CanCancel with only the stray server left")
	}
}
