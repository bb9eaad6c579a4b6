package executor_test

import (
	"math"
	"testing"

	"github.com/btexec/btexec/pkg/executor"
	"github.com/btexec/btexec/pkg/ros"
)

const thresholdTree = `<ReactiveSequence><Charged threshold="{limit}"/><Drive/></ReactiveSequence>`

func TestAThresholdComesFromAFileAndThenFromAParameter(t *testing.T) {
	r := newRig(t)
	r.battery(new(0.5))
	file := r.write("params.yaml", "/**:\n  ros__parameters:\n    tick_rate: 1\n    blackboard: {limit: 40}\n")
	r.run(thresholdTree, "--params-file", file)
	g := r.goal(r.drive, 1, second)
	for _, bad := range []any{"high", "60", true, math.NaN(), []float64{60}} {
		r.check(r.set("blackboard.limit", bad) != nil, "%#v was taken", bad)
	}
	ok(0, r.set("blackboard.limit", 45.5))
	r.RunFor(2 * second)
	r.check(g.Cancels == 0, "the goal was cancelled")
	ok(0, r.set("blackboard.limit", int64(60)))
	r.canceled(g, ms)
	r.logged(0, `Charged turned false \(percentage 0.5, threshold 60\)`)

	file = r.write("params.yaml", "/**:\n  ros__parameters:\n    blackboard:\n      limit: high\n")
	r.contains(r.launch(thresholdTree, "--params-file", file).Error(), "params.yaml:4:", "blackboard.limit", "not a number")
}

func TestEntriesShowTheirCurrentValues(t *testing.T) {
	r := newRig(t)
	r.run(`<Script code="count += 1"/>`, "blackboard.count:=1", "blackboard.flag:=true", "blackboard.cuont:=5")
	r.logged(second, "ended in SUCCESS")
	params := r.exec.Node().Params()
	r.check(params.Get("blackboard.count") == int64(2) && params.Get("blackboard.flag") == true, "got %v", params.Get("blackboard.count"))
	r.logged(0, `mentions {cuont}; did you mean "count"`)
}

func TestTickRateChangesWhileRunning(t *testing.T) {
	r := newRig(t)
	r.run(guardedDrive, "tick_rate:=0.1")
	r.goal(r.drive, 1, second)
	for _, bad := range []any{0.0, -1.0, math.NaN(), "fast"} {
		r.check(r.set("tick_rate", bad) != nil, "%v was taken", bad)
	}
	ok(0, r.set("tick_rate", int64(25)))
	r.RunFor(10 * ms)
	r.check(len(r.ticksIn(2*second)) == 50, "the rate is not 25 Hz")
}

func TestSettingTreeFileSwitchesOrIsRefused(t *testing.T) {
	r := newRig(t)
	r.run(guardedDrive)
	g := r.goal(r.drive, 1, second)
	params := r.exec.Node().Params()
	err := params.Set(ros.Setting{Name: "tick_rate", Value: 5.0}, ros.Setting{Name: "tree_file", Value: r.write("bad.xml", "\n<Nope/>")})
	r.contains(err.Error(), "bad.xml:2:")
	r.RunFor(second)
	r.check(g.Cancels == 0 && params.Get("tick_rate") == 50.0, "a refused batch had an effect")

	two := r.write("two.xml", `<root BTCPP_format="4">
		<BehaviorTree ID="Away"><Drive/></BehaviorTree><BehaviorTree ID="Home"><Dock order="{bay}"/></BehaviorTree></root>`)
	r.contains(r.set("tree_file", two).Error(), "Away", "Home")
	ok(0, params.Set(ros.Setting{Name: "tree_file", Value: two}, ros.Setting{Name: "main_tree", Value: "Home"}, ros.Setting{Name: "blackboard.bay", Value: 3.0}))
	dock := r.goal(r.dock, 1, second)
	r.check(order(dock) == 3 && g.Ended <= dock.Received && r.exec.State() == executor.Running, "the switch went wrong")
}
