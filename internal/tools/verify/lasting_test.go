package verify_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/btexec/btexec/internal/tools/verify"
)

const lastingLeaves = `
Safe: {topic: stop, type: std_msgs/msg/Bool, max_age: never, succeed_if: "!msg.data"}
Drive: {action: drive, type: example_interfaces/action/Fibonacci}
Creep: &creep {publish: cmd_vel, type: geometry_msgs/msg/Twist, rate: 20, stop: {}}
CreepFor: {<<: *creep, ports: {time: {type: duration, optional: true}}, duration: "{time}"}
Coast: {publish: cmd_vel, type: geometry_msgs/msg/Twist, rate: 20}
Button: &button {wait_for: button, type: std_msgs/msg/Bool, outputs: {pressed: msg.data}}
ButtonSoon: {<<: *button, timeout: 5s}
`

func TestStreamsAndWaits(t *testing.T) {
	guard, finishes, reachable := verify.Options{Guards: []string{"Safe"}}, verify.Options{Finishes: true}, verify.Options{Reachable: true}
	exclusive := verify.Options{Exclusive: [][]string{{"Creep", "Drive"}}}
	for _, c := range []struct {
		tree  string
		opts  verify.Options
		want  verify.Verdict
		words string
	}{
		{`<ReactiveSequence><Safe/><Creep/></ReactiveSequence>`, guard, verify.Proved, "covers Creep"},
		{`<ReactiveSequence><Safe/><Coast/></ReactiveSequence>`, guard, verify.Proved, "streams with no `stop`, which may still be in force: Coast"},
		{`<Sequence><Safe/><Creep/></Sequence>`, guard, verify.Refuted, ""},
		{`<Sequence><Button/><ReactiveSequence><Safe/><Drive/></ReactiveSequence></Sequence>`, guard, verify.Proved, ""},
		{`<Sequence><Safe/><Button/><Drive/></Sequence>`, guard, verify.Refuted, ""},
		{`<Fallback><Creep/><Parallel><Creep/><Drive/></Parallel></Fallback>`, exclusive, verify.Refuted, ""},
		{`<Fallback><Button/><Parallel><Creep/><Drive/></Parallel></Fallback>`, exclusive, verify.Refuted, ""},
		{`<Fallback><Creep/><Drive/></Fallback>`, exclusive, verify.Proved, ""},

		{`<Sequence><Creep/><Drive/></Sequence>`, finishes, verify.Refuted, "never finishes"},
		{`<CreepFor/>`, finishes, verify.Refuted, ""},
		{`<CreepFor time="2s"/>`, finishes, verify.Proved, ""},
		{`<KeepRunningUntilFailure><CreepFor time="2s"/></KeepRunningUntilFailure>`, finishes, verify.Refuted, ""},
		{`<Timeout msec="100"><Creep/></Timeout>`, finishes, verify.Proved, ""},
		{`<Parallel success_count="1"><Creep/><Button/></Parallel>`, finishes, verify.Proved, ""},
		{`<KeepRunningUntilFailure><Button/></KeepRunningUntilFailure>`, finishes, verify.Refuted, ""},
		{`<KeepRunningUntilFailure><ButtonSoon/></KeepRunningUntilFailure>`, finishes, verify.Proved, ""},

		{`<Sequence><Creep/><Drive/></Sequence>`, reachable, verify.Refuted, "Drive is never ticked"},
		{`<Sequence><CreepFor time="2s"/><Drive/></Sequence>`, reachable, verify.Proved, ""},
		{`<Fallback><Creep/><Drive/></Fallback>`, reachable, verify.Proved, ""},
		{`<Fallback><Button/><Drive/></Fallback>`, reachable, verify.Refuted, "Drive is never ticked"},
		{`<Fallback><ButtonSoon/><Drive/></Fallback>`, reachable, verify.Proved, ""},
	} {
		dir := t.TempDir()
		subject := verify.Subject{Tree: filepath.Join(dir, "tree.xml"), Vocabulary: verify.Vocabulary{Leaves: []string{filepath.Join(dir, "leaves.yaml")}}}
		for path, text := range map[string]string{subject.Tree: c.tree, subject.Leaves[0]: lastingLeaves} {
			if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
				t.Fatal(err)
			}
		}
		results := prove(t, subject, c.opts)
		if text := describe(results, ""); results[0].Verdict != c.want || !strings.Contains(text, c.words) {
			t.Errorf("%s:\n%s", c.tree, text)
		}
	}
}
