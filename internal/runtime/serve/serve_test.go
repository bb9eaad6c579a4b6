package serve_test

import (
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/btexec/btexec/internal/testkit/memnet"
	"github.com/btexec/btexec/internal/testkit/rostest"
	st "github.com/btexec/btexec/internal/testkit/servetest"
	"github.com/btexec/btexec/pkg/executor"
	"github.com/btexec/btexec/pkg/ros"
)

const (
	rejected = ros.GoalUnknown

	dockType = "nav2_msgs/DockRobot"
	leaves   = `
Work: {action: work, type: nav2_msgs/Wait}
Again: {action: mission, type: nav2_msgs/DockRobot}
IsSafe: {topic: safe, type: std_msgs/Bool, max_age: 1s, succeed_if: msg.data}`
	tree = `<Sequence><Script code="state := 3"/><Work/><Script code="num_retries := len(dock_id)"/></Sequence>`
)

// A mission is a tree that is served as a DockRobot action, and the server of its leaf Work.
type mission struct {
	*st.Rig
	*st.Client
	work *rostest.Server
}

func launch(r *st.Rig, tree string, params ...string) error {
	args := []string{"-p", "serve.action:=mission", "-p", "serve.type:=" + dockType}
	for _, p := range params {
		args = append(args, "-p", p)
	}
	return r.Launch(tree, leaves, args...)
}

func newMission(t *testing.T, tree string, params ...string) *mission {
	r := st.New(t, "")
	work := st.Must(rostest.NewServer(r.Peer, "work", "nav2_msgs/Wait", rostest.Options{}))
	st.Must(0, launch(r, tree, params...))
	return &mission{r, r.Client("mission", dockType), work}
}

// begin sends a goal, and waits until its run has reached Work.
func (m *mission) begin(goal string) *st.Goal {
	g, before := m.Send(goal), len(m.work.Goals)
	m.Await("Work", func() bool { return len(m.work.Goals) > before })
	m.RunFor(time.Second)
	return g
}

func expectResult(t *testing.T, g *st.Goal, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(g.Result.String(), part) {
			t.Errorf("the result is %v, want %s in it", g.Result, part)
		}
	}
}

func TestFieldsGoByName(t *testing.T) {
	m := newMission(t, tree)
	if m.RunFor(5 * time.Second); len(m.work.Goals) > 0 {
		t.Fatal("the tree ran without a goal")
	}
	g := m.begin("dock_id: north")
	m.work.Last().End(ros.GoalSucceeded, nil)
	m.Expect(g, ros.GoalSucceeded)
	expectResult(t, g, `"success":1,"error_code":0,"num_retries":5,"error_msg":""`)
	if n := len(g.Feedback); n < 9 || n > 13 || g.Feedback[n-1].Get("state").Int() != 3 {
		t.Errorf("got the feedback %v", g.Feedback)
	}

	g = m.begin("dock_id: south")
	m.work.Last().End(ros.GoalAborted, nil)
	m.Expect(g, ros.GoalAborted)
	expectResult(t, g, `"success":0`, `"num_retries":0`, "Work failed")
}

func TestExpressions(t *testing.T) {
	m := newMission(t, `<Sequence><Work/><Script code="total += twice"/></Sequence>`,
		"serve.accept_if:=max_staging_time < 10", "serve.set.twice:=2 * max_staging_time", "blackboard.total:=0.0",
		"serve.feedback.docking_time.sec:=floor(elapsed)", "serve.feedback.state:=twise", "serve.feedback.num_retries:=-1",
		"serve.result.num_retries:=total", "serve.result.error_msg:=dock_id + ' ' + outcome")
	m.work.Plan = rostest.Plan{Outcome: ros.GoalSucceeded, Duration: 2500 * time.Millisecond}
	m.Expect(m.Send("max_staging_time: 11"), rejected)
	m.Expect(m.Send("max_staging_time: 3"), ros.GoalSucceeded)
	g := m.Send("{max_staging_time: 4, dock_id: west}")
	m.Expect(g, ros.GoalSucceeded)
	expectResult(t, g, `"num_retries":14,"error_msg":"west succeeded"`)
	if got := g.Feedback[len(g.Feedback)-1].Get("docking_time").String(); got != `{"sec":2,"nanosec":0}` {
		t.Errorf("got the time %s", got)
	}
	if m.Count(`reads twise, which the tree does not use; did you mean "twice"?`) != 1 || m.Count("num_retries: -1 does not fit uint16") != 2 {
		t.Error("want a warning of the name, and one per goal of the value")
	}
	if m.Node().Params().Set(ros.Setting{Name: "serve.set.twice", Value: "1"}) == nil {
		t.Error("an expression could be changed while running")
	}
}

func TestAResultThatDoesNotFitAborts(t *testing.T) {
	m := newMission(t, `<Script code="error_code := 'none'"/>`)
	g := m.Send("{}")
	m.Expect(g, ros.GoalAborted)
	expectResult(t, g, `"success":0`, "does not fit uint16")
}

func TestBadParameters(t *testing.T) {
	for param, want := range map[string]string{
		"serve.type:=nav2_msgs/DockRobt": `parameter serve.type: unknown type nav2_msgs/action/DockRobt; did you mean`,
		"serve.type:=''":                 "serve.type must give its type",
		"serve.action:=''":               "serve.action must name the action",
		"serve.result.succss:=1":         `has no field "succss"; did you mean "success"?`,
		"serve.feedback.state:=1 +":      "parameter serve.feedback.state:",
		"serve.accept_if:=nope(1)":       `unknown function "nope"`,
		"serve.set.x:=y = 1":             "cannot assign to y",
		"serve.on_new_goal:=queue":       "preempt",
	} {
		if err := launch(st.New(t, ""), tree, param); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", param, err, want)
		}
	}
}

func TestACancelIsAnsweredOnceTheRobotHasStopped(t *testing.T) {
	m := newMission(t, tree)
	m.work.Plan.StopAfter = 2 * time.Second
	g := m.begin("{}")
	st.Must(0, m.Cancel(g.ID))
	if m.Expect(g, ros.GoalCanceled); m.work.Last().Status() != ros.GoalCanceled {
		t.Error("the result came while Work was live")
	}

	m.work.Plan.Cancel = rostest.CancelIgnore
	g = m.begin("{}")
	st.Must(0, m.Cancel(g.ID))
	m.Expect(g, ros.GoalAborted)
	expectResult(t, g, "has not stopped")
}

func TestANewGoal(t *testing.T) {
	for mode, c := range map[string]struct {
		first, second ros.GoalStatus
		works         int
	}{
		"preempt": {ros.GoalAborted, ros.GoalSucceeded, 2},
		"update":  {ros.GoalAborted, ros.GoalSucceeded, 1},
		"reject":  {ros.GoalSucceeded, rejected, 1},
	} {
		m := newMission(t, tree, "serve.on_new_goal:="+mode)
		m.work.Plan = rostest.Plan{Outcome: ros.GoalSucceeded, Duration: 5 * time.Second, StopAfter: time.Second}
		first, second := m.begin("dock_id: a"), m.Send("dock_id: bb")
		m.Expect(first, c.first)
		m.Expect(second, c.second)
		if goals := m.work.Goals; len(goals) != c.works || c.works == 2 && goals[1].Received < goals[0].Ended {
			t.Errorf("%s: Work got %d goals, want %d, one after the other", mode, len(goals), c.works)
		}
		if mode == "reject" {
			expectResult(t, first, `"num_retries":1`)
		} else {
			expectResult(t, second, `"num_retries":2`)
		}
	}
}

func TestABurstOfGoalsRunsTheLast(t *testing.T) {
	m := newMission(t, tree)
	m.work.Plan = rostest.Plan{Outcome: ros.GoalSucceeded, Duration: 5 * time.Second}
	goals := []*st.Goal{m.begin("{}")}
	for range 5 {
		goals = append(goals, m.Send("{}"))
	}
	m.Expect(m.Send("{}"), ros.GoalSucceeded)
	if slices.ContainsFunc(goals, func(g *st.Goal) bool { return g.Status != ros.GoalAborted }) || len(m.work.Goals) != 2 {
		t.Errorf("Work got %d goals, or a preempted goal was not aborted", len(m.work.Goals))
	}
}

func TestWhateverEndsTheRunAbortsTheGoal(t *testing.T) {
	for want, end := range map[string]func(*executor.Executor){
		"by an operator":    func(e *executor.Executor) { e.Stop("by an operator", nil) },
		"tree was replaced": func(e *executor.Executor) { e.Reload(func(error) {}) },
		"shutting down":     (*executor.Executor).Shutdown,
	} {
		m := newMission(t, tree)
		g := m.begin("{}")
		end(m.Executor)
		m.Expect(g, ros.GoalAborted)
		if expectResult(t, g, want); len(m.work.Live()) > 0 {
			t.Errorf("%s: Work is still live", want)
		}
		if want == "shutting down" {
			m.Expect(m.Send("{}"), rejected)
		} else {
			m.begin("{}")
		}
	}
}

func TestAPauseKeepsTheGoalAndTakesNoOther(t *testing.T) {
	m := newMission(t, tree)
	g := m.begin("{}")
	st.Must(0, m.Pause(nil))
	m.Expect(m.Send("{}"), rejected)
	m.RunFor(time.Minute)
	m.Expect(m.Send("{}"), rejected)
	m.work.Plan = rostest.Plan{Outcome: ros.GoalSucceeded}
	st.Must(0, m.Resume())
	m.Expect(g, ros.GoalSucceeded)
}

func TestAGoalWhoseRunCannotStartIsAborted(t *testing.T) {
	m := newMission(t, `<Sequence><IsSafe/><Work/></Sequence>`, "serve.on_new_goal:=update")
	m.Send("{}")
	m.RunFor(time.Second)
	g := m.Send("{}")
	m.Expect(g, ros.GoalAborted)
	expectResult(t, g, "the run could not start: no message on /safe")

	g = m.Send("{}")
	m.RunFor(time.Second)
	st.Must(0, m.Pause(nil))
	m.RunFor(time.Minute)
	st.Must(0, m.Resume())
	m.Expect(g, ros.GoalAborted)
}

func TestATreeCannotPreemptItself(t *testing.T) {
	m := newMission(t, `<Again/>`)
	g := m.Send("{}")
	m.Expect(g, ros.GoalAborted)
	expectResult(t, g, "rejected")
}

func TestARunThatMissedItsNewGoalStartsOver(t *testing.T) {
	m := newMission(t, `<Sequence><Script code="heading := dock_id"/><Work/></Sequence>`,
		"serve.on_new_goal:=update", "serve.done_if:=heading == dock_id && dock_id != 'nowhere'")
	m.work.Plan = rostest.Plan{Outcome: ros.GoalSucceeded, Duration: 3 * time.Second}
	for dock, want := range map[string]int{"north": 1, "south": 2, "nowhere": 2} {
		before := len(m.work.Goals)
		m.begin("dock_id: north")
		m.Expect(m.Send("dock_id: "+dock), ros.GoalSucceeded)
		if got := len(m.work.Goals) - before; got != want {
			t.Errorf("%d runs for %s, want %d", got, dock, want)
		}
	}
}

func TestAPanicAbortsTheGoalAfterTheRobotHasStopped(t *testing.T) {
	m := newMission(t, tree)
	g := m.begin("dock_id: north")
	m.Observe(executor.Hooks{Ticked: func(*executor.Tick) { panic("boom") }})
	m.Node().Transport().(*memnet.Participant).Drive(nil)
	defer func() {
		if value := recover(); value != "boom" || m.work.Last().Live() {
			t.Fatalf("after %v, Work is %s", value, m.work.Last().Status())
		}
		m.Expect(g, ros.GoalAborted)
		expectResult(t, g, "panic: boom")
	}()
	t.Fatal(m.Run(t.Context()))
}
