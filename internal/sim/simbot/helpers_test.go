package simbot_test

import (
	"math"
	"strings"
	"testing"
	"time"

	"go.yaml.in/yaml/v3"

	"github.com/btexec/btexec/internal/runtime/actionclient"
	"github.com/btexec/btexec/internal/sim/simbot"
	"github.com/btexec/btexec/internal/testkit/memnet"
	"github.com/btexec/btexec/pkg/ros"
	"github.com/btexec/btexec/pkg/rosmsg"
	"github.com/btexec/btexec/pkg/script"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// A bench is a robot and a client on a virtual network.
type bench struct {
	*testing.T
	*memnet.Network
	robot        *simbot.Robot
	node, client *ros.Node
	actions      map[string]*actionclient.Client
	goals        map[ros.GoalID]*goal
	estop        *ros.Client
	heard        map[string][]script.Value
}

type goal struct {
	id       ros.GoalID
	client   *actionclient.Client
	outcome  string
	result   script.Value
	feedback script.Value
}

var actionTypes = map[string]string{
	"navigate_to_pose": "nav2_msgs/action/NavigateToPose",
	"dock_robot":       "nav2_msgs/action/DockRobot",
	"gripper_command":  "control_msgs/action/GripperCommand",
}

var types = rosmsg.NewRegistry("jazzy")

func newBench(t *testing.T, opts simbot.Options, params ...string) *bench {
	b := &bench{
		T: t, Network: memnet.New(memnet.Options{}),
		actions: map[string]*actionclient.Client{}, goals: map[ros.GoalID]*goal{}, heard: map[string][]script.Value{},
	}
	args, _, err := ros.ParseArgs(strings.Fields(strings.Join(append([]string{"--ros-args"}, params...), " -p ")))
	b.check(err)
	b.node, _, err = b.NewNode(ros.Options{Name: "simbot", Types: types, Args: args, Minimal: true})
	b.check(err)
	b.client, _, err = b.NewNode(ros.Options{Name: "client", Types: types, Minimal: true})
	b.check(err)
	b.robot = must(simbot.New(b.node, opts))
	b.estop = must(b.client.Connect("set_emergency_stop", "std_srvs/srv/SetBool"))
	for name, typeName := range actionTypes {
		b.connect(name, must(types.Action(typeName)))
	}
	b.RunFor(100 * time.Millisecond)
	return b
}

func (b *bench) connect(name string, t *rosmsg.Action) {
	b.actions[name] = must(actionclient.New(b.client, name, t, actionclient.Handlers{
		Goal: func(_ ros.GUID, id ros.GoalID, accepted bool) {
			if accepted {
				b.check(b.actions[name].GetResult(id))
			} else {
				b.goals[id].outcome = "rejected"
			}
		},
		Result: func(_ ros.GUID, id ros.GoalID, status ros.GoalStatus, payload []byte) {
			b.goals[id].outcome, b.goals[id].result = status.String(), must(t.GetResult.Response.Decode(payload)).Get("result")
		},
		Feedback: func(_ ros.GUID, id ros.GoalID, payload []byte) {
			b.goals[id].feedback = must(t.FeedbackMessage.Decode(payload)).Get("feedback")
		},
	}))
}

func (b *bench) check(err error) {
	b.Helper()
	if err != nil {
		b.Fatal(err)
	}
}

func (b *bench) listen(topic, typeName string) {
	must(ros.Listen(b.client, topic, typeName, func(m script.Value) { b.heard[topic] = append(b.heard[topic], m) }))
}

func (b *bench) last(topic string, path ...string) script.Value {
	return b.heard[topic][len(b.heard[topic])-1].Get(path...)
}

func (b *bench) send(action, text string) *goal {
	var document yaml.Node
	b.check(yaml.Unmarshal([]byte(text), &document))
	t := must(types.Action(actionTypes[action])).Goal
	g := &goal{id: ros.GoalID{byte(len(b.goals) + 1)}, client: b.actions[action]}
	b.goals[g.id] = g
	b.check(g.client.SendGoal(g.id, must(t.Append(nil, must(t.FromYAML("goal", document.Content[0]))))))
	return g
}

func (b *bench) await(g *goal, outcome string) {
	b.Helper()
	if b.RunUntil(2*time.Minute, func() bool { return g.outcome != "" }); g.outcome != outcome {
		b.Fatalf("the goal is %q, want %s; the robot is in %+v", g.outcome, outcome, b.robot.State())
	}
}

func (b *bench) press(pressed bool) {
	must(ros.Call(b.estop, struct{ Data bool }{pressed}, time.Second, func(_ script.Value, err error) { b.check(err) }))
	b.RunFor(time.Millisecond)
}

func (b *bench) near(what string, got, want, tolerance float64) {
	b.Helper()
	if ok := math.Abs(got-want) <= tolerance; !ok {
		b.Errorf("%s is %v, want %v", what, got, want)
	}
}

func (b *bench) standsStill() {
	b.Helper()
	before := b.robot.State()
	b.RunFor(time.Second)
	if after := b.robot.State(); after.Pose != before.Pose {
		b.Errorf("the robot moved from %v to %v", before.Pose, after.Pose)
	}
}
