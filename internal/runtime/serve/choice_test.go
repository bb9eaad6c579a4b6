package serve_test

import (
	"strings"
	"testing"
	"time"

	"github.com/btexec/btexec/internal/testkit/rostest"
	st "github.com/btexec/btexec/internal/testkit/servetest"
	"github.com/btexec/btexec/pkg/ros"
)

const (
	runTree = "btexec/action/RunTree"
	library = `<root BTCPP_format="4">
	<BehaviorTree ID="Guarded"><Sequence><IsSafe/><Work/></Sequence></BehaviorTree>
	<BehaviorTree ID="Add"><Script code="sum := a + b; visits += 1; scratch := 1"/></BehaviorTree>
	<BehaviorTree ID="Echo"><Script code="seen := a; count := visits"/></BehaviorTree>
	<BehaviorTree ID="Rest"><Delay delay_msec="{msec}"><Work/></Delay></BehaviorTree>
	<BehaviorTree ID="Once"><SequenceWithMemory><SubTree ID="Count" n="0" total="{total}"/><Work/></SequenceWithMemory></BehaviorTree>
	<BehaviorTree ID="Count"><RunOnce><Script code="n += 1; total := n"/></RunOnce></BehaviorTree>
	<TreeNodesModel><SubTree ID="Add">
		<input_port name="a"/><input_port name="b" default="10"/><output_port name="sum"/>
	</SubTree></TreeNodesModel></root>`
)

func newLibrary(t *testing.T, action, typeName string, args ...string) *mission {
	r := st.New(t, "")
	work := st.Must(rostest.NewServer(r.Peer, "work", "nav2_msgs/Wait", rostest.Options{}))
	st.Must(0, r.Launch(library, leaves, append(args, "-p", "blackboard.visits:=0")...))
	return &mission{r, r.Client(action, typeName), work}
}

func newRunTree(t *testing.T) *mission {
	return newLibrary(t, "/bt_executor/run_tree", runTree, "-p", "serve.type:="+runTree)
}

func (m *mission) run(goal string, want ros.GoalStatus) *st.Goal {
	g := m.Send(goal)
	m.Expect(g, want)
	return g
}

func expectText(t *testing.T, g *st.Goal, field, want string) {
	t.Helper()
	if got := g.Result.Get(field).Text(); !strings.Contains(got, want) {
		t.Errorf("%s is %q, want %q in it", field, got, want)
	}
}

func TestRunTreeTakesArgumentsAndGivesOutputs(t *testing.T) {
	m := newRunTree(t) // whose first tree waits for a topic that never speaks
	expectText(t, m.run(`{tree: Add, arguments: "{a: 1, b: 2}"}`, ros.GoalSucceeded), "outputs", `{"sum":3.0}`)
	expectText(t, m.run(`{tree: Add, arguments: "a: 1"}`, ros.GoalSucceeded), "outputs", `{"sum":11.0}`)
	expectText(t, m.run(`{tree: Echo, arguments: "a: [x, y]"}`, ros.GoalSucceeded), "outputs", `{"seen":["x","y"],"count":2`)
	expectText(t, m.run(`{tree: Echo}`, ros.GoalAborted), "message", "a has no value")
	if m.Count("never-written")+m.Count("mentions") > 0 {
		t.Error("the log warns of entries that goals supply")
	}
}

func TestAFaultyGoalSaysWhyAndLeavesTheRunAlone(t *testing.T) {
	m := newRunTree(t)
	running := m.begin(`{tree: Rest, arguments: "msec: 1"}`)
	for goal, want := range map[string]string{
		`{tree: Ad}`:                             `did you mean "Add"`,
		`{}`:                                     "names no tree",
		`{tree: nowhere.xml}`:                    "nowhere.xml",
		`{tree: Add}`:                            "Add needs the argument a",
		`{tree: Add, arguments: "{a: 1, c: 2}"}`: `arguments:1: Add has no input "c"`,
		`{tree: Add, arguments: "{a:1}"}`:        `has no input "a:1"`,
		`{tree: Add, arguments: "[1, 2]"}`:       "arguments:1",
		`{tree: Rest, arguments: "msec: soon"}`:  "for port delay_msec of Delay",
	} {
		expectText(t, m.run(goal, ros.GoalAborted), "message", want)
	}
	if running.Over() || m.work.Last().Cancels > 0 {
		t.Fatal("the run was disturbed")
	}
}

func TestEachGoalStartsFromAFreshTree(t *testing.T) {
	m := newRunTree(t)
	for _, between := range []string{"", `{tree: Add, arguments: "a: 1"}`, ""} {
		g := m.begin(`{tree: Once}`)
		m.work.Last().End(ros.GoalAborted, nil)
		m.Expect(g, ros.GoalAborted)
		expectText(t, g, "outputs", `{"total":1}`)
		if between != "" {
			m.run(between, ros.GoalSucceeded)
		}
	}
}

func TestAnArgumentHidesAParameterForOneGoalOnly(t *testing.T) {
	m := newRunTree(t)
	st.Must(0, m.Node().Params().Set(ros.Setting{Name: "blackboard.a", Value: int64(5)}))
	expectText(t, m.run(`{tree: Add, arguments: "a: 1"}`, ros.GoalSucceeded), "outputs", `{"sum":11.0}`)
	expectText(t, m.run(`{tree: Add}`, ros.GoalSucceeded), "outputs", `{"sum":15.0}`)
}

func TestAGoalMayNameAFileAndPreemptsAnotherTree(t *testing.T) {
	m := newRunTree(t)
	first := m.begin(`{tree: Rest, arguments: "msec: 1"}`)
	old := m.work.Last()
	m.begin("{tree: " + m.File("other.xml", "<Sequence>\n<Work/></Sequence>") + "}")
	m.Expect(first, ros.GoalAborted)
	if m.Program().Name != "other" || old.Ended > m.work.Last().Received {
		t.Fatalf("%s runs, and the old goal is %s", m.Program().Name, old.Status())
	}
}

func TestTheShippedFileServesExecuteTree(t *testing.T) {
	m := newLibrary(t, "bt_execution", "btcpp_ros2_interfaces/action/ExecuteTree", "--params-file", "../../../config/serve/execute_tree.yaml")
	m.work.Plan.Outcome = ros.GoalSucceeded
	expectResult(t, m.run(`{target_tree: Once}`, ros.GoalSucceeded), `"status":2`)
	expectResult(t, m.run(`{target_tree: Nope}`, ros.GoalAborted), `"status":3`, "no tree with the ID")
}

func TestSeveralActionsShareOneRun(t *testing.T) {
	const wait = "nav2_msgs/action/Wait"
	params := `/**: {ros__parameters: {serve: {actions: [first, second],
  first: {action: first, type: ` + wait + `, tree: "'Once'"},
  second: {action: second, type: ` + wait + `, tree: "'Rest'", set: {msec: 1}, on_new_goal: update}}}}`
	m := newLibrary(t, "first", wait, "--params-file", st.New(t, "").File("params.yaml", params))
	second := &mission{m.Rig, m.Rig.Client("second", wait), m.work}
	preempted := m.begin("{}")
	g := second.begin("{}")
	m.Expect(preempted, ros.GoalAborted)
	m.run("{}", rejected)
	m.work.Last().End(ros.GoalSucceeded, nil)
	m.Expect(g, ros.GoalSucceeded)
}

func TestListTreesNamesThePorts(t *testing.T) {
	m := newRunTree(t)
	client := st.Must(m.Peer.Connect("/bt_executor/list_trees", "std_srvs/srv/Trigger"))
	m.Await("the service", client.Available)
	var listing string
	st.Must(ros.Call(client, nil, time.Second, func(answer struct{ Message string }, _ error) { listing = answer.Message }))
	m.Await("the answer", func() bool { return listing != "" })
	for _, want := range []string{"Add:\n    inputs: [a, b]\n    outputs: [sum]", "Echo:\n    inputs: [a, visits]\n    outputs: [seen, count]"} {
		if !strings.Contains(listing, want) {
			t.Errorf("%q is not in\n%s", want, listing)
		}
	}
}

func TestAChosenTreeAndItsArgumentsOutlastTheProcess(t *testing.T) {
	args := []string{"-p", "serve.type:=" + runTree, "-p", "state_file:=memory", "-p", "resume_after_crash:=true"}
	m := newLibrary(t, "/bt_executor/run_tree", runTree, args...)
	m.Send(`{tree: Rest, arguments: "msec: 60000"}`)
	m.RunFor(50 * time.Second)
	m.Process.Crash()
	st.Must(0, m.Launch(library, leaves, append(args, "-p", "blackboard.visits:=0")...))
	m.RunFor(9 * time.Second)
	if m.Program().Name != "Rest" || len(m.work.Goals) > 0 {
		t.Fatalf("%s runs, with %d goals", m.Program().Name, len(m.work.Goals))
	}
	m.RunFor(5 * time.Second)
	if len(m.work.Goals) != 1 {
		t.Fatalf("%d goals, once the rest of the Delay is over", len(m.work.Goals))
	}
	m.work.Last().End(ros.GoalSucceeded, nil)
	m.AwaitLog("ended in SUCCESS")
	m.Client = m.Rig.Client("/bt_executor/run_tree", runTree)
	m.RunFor(time.Minute) // until the dead server has left the graph
	expectText(t, m.run(`{tree: Rest}`, ros.GoalAborted), "message", "msec")
}

func TestReloadReadsTheFileForEachRun(t *testing.T) {
	m := newLibrary(t, "/bt_executor/run_tree", runTree, "-p", "serve.type:="+runTree, "-p", "serve.reload:=true")
	const add = `{tree: Add, arguments: "{a: 3, b: 2}"}`
	expectText(t, m.run(add, ros.GoalSucceeded), "outputs", `{"sum":5.0}`)
	m.Write("tree.xml", strings.Replace(library, "a + b", "a * b", 1))
	expectText(t, m.run(add, ros.GoalSucceeded), "outputs", `{"sum":6.0}`)
	m.Write("tree.xml", strings.Replace(library, "<IsSafe/>", "<IsSaef/>", 1))
	expectText(t, m.run(add, ros.GoalAborted), "message", "tree.xml:2")
}

func TestOnOtherTree(t *testing.T) {
	for fate, want := range map[string]ros.GoalStatus{"preempt": ros.GoalSucceeded, "abort": ros.GoalAborted, "reject": ros.GoalUnknown} {
		m := newLibrary(t, "/bt_executor/run_tree", runTree, "-p", "serve.type:="+runTree, "-p", "serve.on_other_tree:="+fate)
		running := m.begin(`{tree: Rest, arguments: "msec: 1"}`)
		m.run(`{tree: Add, arguments: "a: 1"}`, want)
		if running.Over() != (fate == "preempt") {
			t.Errorf("under %s the first goal is %v", fate, running.Status)
		}
	}
}
