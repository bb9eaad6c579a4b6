package cli_test

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/btexec/btexec/pkg/btxml"
	"github.com/btexec/btexec/pkg/cli"
)

// A desk is a directory in which commands that need no ROS are run.
type desk struct{ *testing.T }

func newDesk(t *testing.T, files map[string]string) desk {
	mission, err := os.ReadFile(filepath.Join("..", "..", "config", "pick_and_place.xml"))
	if err != nil {
		t.Fatal(err)
	}
	t.Chdir(t.TempDir())
	d := desk{t}
	d.write("mission.xml", string(mission))
	d.write("memory.xml", strings.ReplaceAll(string(mission), "ReactiveSequence", "Sequence"))
	for name, text := range files {
		d.write(name, text)
	}
	return d
}

func (d desk) write(name, text string) {
	if err := os.WriteFile(name, []byte(text), 0o600); err != nil {
		d.Fatal(err)
	}
}

// expect runs a command, checks its exit status and parts of its output, and returns its stdout.
func (d desk) expect(command string, status int, parts ...string) string {
	d.Helper()
	var stdout, stderr strings.Builder
	got := cli.App{}.Execute(d.Context(), strings.Fields(command), &stdout, &stderr)
	output := stdout.String() + stderr.String()
	if got != status {
		d.Errorf("%s: exit status %d, want %d\n%s", command, got, status, output)
	}
	for _, part := range parts {
		if !strings.Contains(output, part) {
			d.Errorf("%s: no %q in\n%s", command, part, output)
		}
	}
	return stdout.String()
}

func TestCheckCommand(t *testing.T) {
	d := newDesk(t, map[string]string{
		"bad.yaml":    "IsLow:\n  topic: b\n  type: sensor_msgs/msg/BatteryState\n  max_age: 1\n  succeed_if: msg.percentge < 1\n",
		"bad.xml":     "<Sequence>\n<IsLow/>\n<IsLwo/>\n</Sequence>",
		"foreign.xml": `<IsBatteryAbove volts="12"/>`,
	})
	d.expect("check mission.xml", 0, "mission.xml: ok")
	d.expect("check memory.xml", 0, "memory.xml:2: warning: ", "[read-once]")
	d.expect("check none.xml mission.xml", 2, "none.xml: no such file", "mission.xml: ok")
	d.expect("check foreign.xml", 2, `has no port "volts"`)
	d.expect("check foreign.xml --allow-unknown", 0)
	d.expect("check mission.xml --format yaml", 2, "expected one of text, json")
	d.expect("check bad.xml --leaves bad.yaml", 2, "bad.yaml:5: ", `"percentage"`, `bad.xml:3: unknown node "IsLwo"; did you mean "IsLow"?`)

	d.write("empty.xml", "<root/>")
	d.expect("check empty.xml", 2, "empty.xml:1: the file holds no tree")
	d.write("escape.xml", "<Sleep msec='{\x1b[2J}'/>")
	d.expect("check escape.xml", 0, `reads {\x1b[2J}`)
	d.write("fenced.yaml", "```yaml\nIsLow: {}\n```\n")
	for leaves, want := range map[string]string{"fenced.yaml": "Markdown fence", "none.yaml": "no such file"} {
		if got := d.expect("check bad.xml --format json --leaves "+leaves, 2, want); strings.Contains(got, "unknown node") {
			t.Errorf("the leaves may be in %s, but got %s", leaves, got)
		}
	}

	var report struct {
		Errors   int
		Findings []btxml.Finding
	}
	if err := json.Unmarshal([]byte(d.expect("check bad.xml --leaves bad.yaml --format json", 2)), &report); err != nil {
		t.Fatal(err)
	}
	if report.Errors != 2 || report.Findings[1].File != "bad.xml" || report.Findings[1].Line != 3 {
		t.Errorf("got %+v", report)
	}
}

func TestModelAndDrawCommands(t *testing.T) {
	d := newDesk(t, map[string]string{"foreign.xml": `<Loop><IsBatteryAbove volts="12"/></Loop>`})
	d.expect("draw foreign.xml", 0, "└─ IsBatteryAbove volts=12")
	d.write("model.xml", d.expect("model", 0, `<Condition ID="IsBatteryAbove">`, `<Control ID="RecoveryNode">`))
	d.expect("check mission.xml --models model.xml", 0)
	d.expect("draw mission.xml", 0, "├─ IsBatteryAbove threshold=5")
	d.expect("draw mission.xml --format mermaid", 0, `n1(["IsEmergencyStopInactive"])`)
	d.expect("draw mission.xml --format dot", 0, "n0 -> n1")
}

func TestTraceCommand(t *testing.T) {
	d := newDesk(t, map[string]string{"t.xml": `<Sequence><A/><Script code="n += 1"/></Sequence>`})
	d.expect("trace t.xml --stub A=RUNNING,SUCCESS --ticks 2 --halt-after 1 --set n=4 --format jsonl", 0,
		`{"tick":1,"status":"RUNNING","leaves":["A:RUNNING","A:HALTED"]}`, `{"blackboard":{"n":5}}`)
	d.expect("trace t.xml --stub A=S", 1, "t.xml:1: Script: ")
	d.expect("trace t.xml", 2, `t.xml:1: unknown node "A"; to run it, give it a --stub`)
	d.expect("trace t.xml --stub A=S --stub A=F", 2, "given twice")
	d.expect("trace t.xml --stub Sequence=S", 2, "only a leaf can be stubbed")
	d.expect("trace t.xml --stub A=S --ticks -1", 2, "--ticks")
}

func TestVerifyCommand(t *testing.T) {
	d := newDesk(t, nil)
	d.expect("verify mission.xml --guard IsEmergencyStopInactive --exclusive MoveToPickup,GraspObject --reachable --finishes", 0, "proved: no action runs")
	d.expect("verify mission.xml", 2, "say what to prove")
	d.expect("verify mission.xml --guard IsEmergencyStopInactive --max-states 2", 1, "not proved")
	d.expect("verify memory.xml --guard IsEmergencyStopInactive --save case.yaml", 1, "refuted", "btexec test case.yaml")
	d.expect("test case.yaml", 1, "still running: MoveToPickup")
	if err := os.Rename("mission.xml", "memory.xml"); err != nil {
		t.Fatal(err)
	}
	d.expect("test case.yaml", 0)
}
