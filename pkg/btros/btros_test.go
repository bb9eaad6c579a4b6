package btros_test

import (
	"context"
	"errors"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/btexec/btexec/pkg/bt"
	"github.com/btexec/btexec/pkg/btros"
	"github.com/btexec/btexec/pkg/bttest"
	"github.com/btexec/btexec/pkg/cli"
)

type build = func(*bt.Builder) (bt.Behavior, error)

// withLeaf returns the example's app with one more action, whose tag is It, and a file with a tree.
func withLeaf(t *testing.T, it build, xml string) (cli.App, string) {
	t.Helper()
	path := filepath.Join(t.TempDir(), "tree.xml")
	if err := os.WriteFile(path, []byte(xml), 0o600); err != nil {
		t.Fatal(err)
	}
	return cli.App{Nodes: append(slices.Clone(app.Nodes), &bt.Manifest{Tag: "It", Build: it})}, path
}

func start(t *testing.T, it build, xml string) *bttest.Mission {
	t.Helper()
	return startWith(t, true, it, xml)
}

func startWith(t *testing.T, earlyTicks bool, it build, xml string) *bttest.Mission {
	t.Helper()
	app, path := withLeaf(t, it, xml)
	return bttest.Start(t, app, "{tree: "+path+", params: {early_ticks: "+fmt.Sprint(earlyTicks)+"}}")
}

func command(t *testing.T, it build, xml string, args ...string) (status int, output string) {
	t.Helper()
	app, path := withLeaf(t, it, xml)
	var out strings.Builder
	status = app.Execute(t.Context(), append(args, path), &out, &out)
	return status, out.String()
}

const (
	released = "{publish: emergency_stop, with: {data: false}}"
	pressed  = "{publish: emergency_stop, with: {data: true}}"
)

var spin = btros.Action[spinGoal, struct{}, struct{}]{Name: "spin", Type: "nav2_msgs/action/Spin"}

func TestSlipsAreFoundAtLoad(t *testing.T) {
	const boolType = "std_msgs/msg/Bool"
	type (
		misspelt   struct{ Dat bool }
		unexported struct{ data bool }
		nested     struct{ Linear struct{ W float64 } }
	)
	for want, it := range map[string]build{
		"no field for the Go field Dat; it has data": btros.Condition[misspelt]{Topic: "x", Type: boolType, MaxAge: 1, Holds: func(m misspelt) bool { return m.Dat }}.Build,
		"data is not exported":                       btros.Condition[unexported]{Topic: "x", Type: boolType, MaxAge: 1, Holds: func(m unexported) bool { return m.data }}.Build,
		"no field for the Go field W":                btros.Condition[nested]{Topic: "x", Type: "geometry_msgs/msg/Twist", MaxAge: 1, Holds: func(nested) bool { return true }}.Build,
		"needs a MaxAge":                             btros.Condition[button]{Topic: "x", Type: boolType, Holds: func(button) bool { return true }}.Build,
		"does not fit":                               btros.Action[struct{ TargetYaw []string }, struct{}, struct{}]{Name: "spin", Type: spin.Type}.Build,
		"Spim":                                       btros.Action[struct{}, struct{}, struct{}]{Name: "spin", Type: "nav2_msgs/action/Spim"}.Build,
	} {
		status, output := command(t, it, "<It/>", "check")
		if status != 2 || !strings.Contains(output, "tree.xml:1") || !strings.Contains(output, want) {
			t.Errorf("want %q, but check gives %d: %s", want, status, output)
		}
	}
}

func TestVerifyKnowsThatAGoLeafRuns(t *testing.T) {
	for control, want := range map[string]int{"ReactiveSequence": 0, "Sequence": 1} {
		xml := "<" + control + `><IsClear/><Turn angle="1"/></` + control + ">"
		if status, output := command(t, nil, xml, "verify", "--guard", "IsClear"); status != want {
			t.Errorf("under a %s, verify gives %d: %s", control, status, output)
		}
	}
}

func TestASilentTopicStopsAGoCondition(t *testing.T) {
	m := start(t, spin.Build, "<ReactiveSequence><IsClear/><It/></ReactiveSequence>")
	m.Do("[" + released + ", {publish: emergency_stop, from: pendant, with: {data: false}}, {expect_goal: spin, within: 3s}]")
	m.Do("[{silence: emergency_stop, from: pendant}, expect_cancel: spin, {expect_end: FAILURE, because: /pendant}]")
}

func TestNaNIsUnknownAndNeverSent(t *testing.T) {
	m := start(t, nil, "<AwaitCharge/>")
	m.Do("[{publish: battery_state, with: {percentage: .nan}}, {expect_log: Percentage is NaN on /battery_state, within: 3s}]")

	nan := spin
	nan.Goal = func() (spinGoal, error) { return spinGoal{math.NaN()}, nil }
	m = start(t, nan.Build, "<It/>")
	m.Do("[{expect_end: FAILURE, because: TargetYaw is NaN, within: 3s}, expect_no_goal: any]")
}

func TestReasonsReachTheEndOfTheRun(t *testing.T) {
	m := start(t, nil, "<AwaitCharge/>")
	m.Do("[{publish: battery_state, with: {temperature: 70}}, {expect_end: FAILURE, because: the battery is at 70, within: 3s}]")

	m = start(t, nil, "<Unlock/>")
	m.Do("[{service: unlock, with: {success: false, message: jammed}}, {expect_end: FAILURE, because: jammed, within: 3s}]")

	picky := spin
	picky.Result = func(struct{}) error { return errors.New("not far enough") }
	m = start(t, picky.Build, "<It/>")
	m.Do("[{succeed: spin, within: 3s}, {expect_end: FAILURE, because: not far enough}]")
}

func TestAGoalIsCancelledThoughItsWrapperPassesOnNoHalt(t *testing.T) {
	careless := func(b *bt.Builder) (bt.Behavior, error) {
		inner, err := spin.Build(b)
		return bt.TickFunc(func(n *bt.Node) bt.Status { return inner.Tick(n) }), err
	}
	m := start(t, careless, "<ReactiveSequence><IsClear/><It/></ReactiveSequence>")
	m.Do("[" + released + ", {expect_goal: spin, within: 3s}, call: ~/pause, expect_cancel: spin]")
	m.Do("[call: ~/resume, expect_goal: spin, " + pressed + ", {expect_cancel: spin, within: 5ms}]")
}

func TestAHaltCancelsTheWorkAndTheNextWaitsForIt(t *testing.T) {
	var running, most, starts atomic.Int32
	task := btros.Task{Start: func() func(context.Context) error {
		return func(ctx context.Context) error {
			most.Store(max(most.Load(), running.Add(1)))
			defer running.Add(-1)
			if starts.Add(1) > 1 {
				return errors.New("the second try")
			}
			<-ctx.Done()
			time.Sleep(300 * time.Millisecond) // longer than a scenario waits before it goes on
			return nil                         // which must not pass for success
		}
	}}
	m := start(t, task.Build, `<RetryUntilSuccessful num_attempts="2"><Timeout msec="50"><It/></Timeout></RetryUntilSuccessful>`)
	m.Do("{expect_end: FAILURE, within: 5s}")
	m.Do("call: ~/stop")
	if running.Load() != 0 {
		t.Error("~/stop answered while the work was running")
	}
	m.Do("[call: ~/start, {expect_log: the second try, within: 5s}]")
	if most.Load() != 1 {
		t.Errorf("%d ran at once", most.Load())
	}
}

func TestNoWorkStartsOnAPulseOfPermission(t *testing.T) {
	var started atomic.Bool
	task := btros.Task{Start: func() func(context.Context) error {
		return func(context.Context) error {
			started.Store(true)
			return nil
		}
	}}
	m := startWith(t, false, task.Build, `<KeepRunningUntilFailure><ForceSuccess><ReactiveSequence><IsClear/><It/></ReactiveSequence></ForceSuccess></KeepRunningUntilFailure>`)
	m.Do("[" + pressed + ", wait: 2005ms, " + released + ", " + pressed + ", expect_log: It halted, wait: 1s]")
	if started.Load() {
		t.Error("the work started")
	}
}
