package causes_test

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"github.com/btexec/btexec/internal/tools/scenario"
)

func TestCauses(t *testing.T) {
	const (
		battery = `<IsBatteryAbove threshold="20"/>`
		drains  = "expect_goal: navigate_to_pose, {publish: battery_state, with: {percentage: 0.1}}"
		setsN   = "expect_goal: navigate_to_pose, set: {blackboard.n: 7}"
		low     = "IsBatteryAbove turned false (percentage 0.1, threshold 20)"
	)
	before := func(guard string) string { return "<ReactiveSequence>" + guard + "<MoveToPickup/></ReactiveSequence>" }
	for name, c := range map[string]struct{ tree, steps, want string }{
		"a guard that lets another branch in": {
			before("<ReactiveFallback>" + battery + "<Dock/></ReactiveFallback>"), drains, "MoveToPickup halted: " + low},
		"a guard that holds the tree": {
			before("<ReactiveFallback>" + battery + "<KeepRunningUntilFailure><AlwaysSuccess/></KeepRunningUntilFailure></ReactiveFallback>"),
			drains, "MoveToPickup halted: " + low},
		"a guard that picks a branch": {
			"<WhileDoElse>" + battery + "<MoveToPickup/><Dock/></WhileDoElse>", drains, "MoveToPickup halted: " + low},
		"a script": {
			before(`<ScriptCondition code="n &lt; 5"/>`), setsN, "halted: ScriptCondition turned false (n < 5, n 7)"},
		"a branch that is no longer skipped": {
			before(`<Sequence name="Recharge" _skipIf="n == 0"><Dock/></Sequence>`), setsN, "halted: _skipIf of Recharge turned false (n == 0, n 7)"},
		"a guard whose script did not answer": {
			before(`<IsBatteryAbove threshold="20" _failureIf="n == 9"/>`), drains, "halted: " + low},
		"a switch": {
			`<Switch2 variable="{n}" case_1="0" case_2="1"><MoveToPickup/><Dock/><AlwaysFailure/></Switch2>`,
			setsN, "halted: Switch2 chose another child (n 7)"},
		"a timeout": {
			`<Timeout msec="500"><MoveToPickup/></Timeout>`, "expect_goal: navigate_to_pose", "halted: Timeout ran out (500 ms)"},
		"a check after an action": {
			`<Parallel><MoveToPickup/><Sequence><GraspObject/><ScriptCondition code="n > 0"/></Sequence></Parallel>`,
			"{succeed: gripper_command, with: {reached_goal: true}}", "halted: GraspObject succeeded, and then ScriptCondition turned false (n > 0, n 0)"},
		"an action that is tried again": {
			`<RetryUntilSuccessful num_attempts="3"><MoveToPickup/></RetryUntilSuccessful>`,
			"abort: navigate_to_pose, expect_log: aborted the goal, abort: navigate_to_pose", "MoveToPickup failed: /navigate_to_pose aborted the goal"},
		"an attempt that a check fails": {
			`<RetryUntilSuccessful num_attempts="3"><Sequence><MoveToPickup/><ScriptCondition code="n > 0"/></Sequence></RetryUntilSuccessful>`,
			"succeed: navigate_to_pose, expect_log: an attempt, succeed: navigate_to_pose",
			"an attempt of RetryUntilSuccessful failed: ScriptCondition turned false (n > 0, n 0)"},
		"an attempt that takes too long": {
			`<RetryUntilSuccessful num_attempts="3"><Timeout msec="500"><MoveToPickup/></Timeout></RetryUntilSuccessful>`,
			"expect_goal: navigate_to_pose", "an attempt of RetryUntilSuccessful failed: Timeout ran out (500 ms)"},
		"a run that a script ends": {
			`<Repeat num_cycles="-1" _while="n == 0"><MoveToPickup/></Repeat>`, setsN, "ended in SKIPPED: _while of Repeat turned false (n == 0, n 7)"},
		"the same behind a guard": {
			"<ReactiveSequence>" + battery + `<MoveToPickup _while="n == 0"/></ReactiveSequence>`,
			setsN, "ended in SUCCESS: _while of MoveToPickup turned false"},
		"a run whose last step is skipped": {
			`<AsyncSequence><AlwaysSuccess/><Dock _skipIf="n == 0"/></AsyncSequence>`, "wait: 0", "ended in SUCCESS: _skipIf of Dock turned true"},
		"a run with nothing to do": {`<Dock _skipIf="n == 0"/>`, "wait: 0", "every node was skipped"},
	} {
		t.Run(name, func(t *testing.T) {
			dir := t.TempDir()
			if err := os.WriteFile(filepath.Join(dir, "t.xml"), []byte(c.tree), 0o600); err != nil {
				t.Fatal(err)
			}
			s, err := scenario.Start(filepath.Join(dir, "head"), []byte("{tree: t.xml, params: {blackboard.n: 0}}"), scenario.Options{})
			if err != nil {
				t.Fatal(err)
			}
			defer s.Close()
			const charged = "{publish: battery_state, type: sensor_msgs/BatteryState, with: {percentage: 0.9}}"
			if err := s.Steps("steps", fmt.Appendf(nil, "[%s, %s, expect_log: %q]", charged, c.steps, c.want)); err != nil {
				t.Error(scenario.Result{Err: err, Trace: s.Trace()}.Report())
			}
		})
	}
}
