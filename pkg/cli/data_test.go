package cli_test

import (
	"encoding/json"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/btexec/btexec/pkg/btxml"
)

func TestMissionsOverData(t *testing.T) {
	t.Chdir("testdata/data")
	desk{t}.expect("test scenarios", 0)
	desk{t}.expect("check missions.xml --leaves leaves --data site.yaml", 0)
	desk{t}.expect("model --leaves leaves", 0, `<Decorator ID="ForEach">`, `<Action ID="Fail">`, "std::vector&lt;std::string&gt;")
	desk{t}.expect("draw missions.xml --leaves leaves --main-tree Route", 0, "ForEach items={route}", "x={stations[name].x}")
}

// wiring.xml has, beside each line, a part of what check must say about it.
func TestCheckFollowsValuesThroughTheBlackboard(t *testing.T) {
	t.Chdir("testdata/data")
	text, err := os.ReadFile("wiring.xml")
	if err != nil {
		t.Fatal(err)
	}
	var report struct{ Findings []btxml.Finding }
	if err := json.Unmarshal([]byte(desk{t}.expect("check --params-file params.yaml --format json", 2)), &report); err != nil {
		t.Fatal(err)
	}
	found, expectation := report.Findings, regexp.MustCompile(`<!-- (\w+): (.*) -->`)
	for i, line := range strings.Split(string(text), "\n") {
		want := expectation.FindStringSubmatch(line)
		if want == nil {
			continue
		}
		at := slices.IndexFunc(found, func(f btxml.Finding) bool {
			return f.Line == i+1 && string(f.Severity) == want[1] && strings.Contains(f.Message, want[2])
		})
		if at < 0 {
			t.Errorf("line %d: missing %s", i+1, want[0])
			continue
		}
		found = slices.Delete(found, at, at+1)
	}
	for _, f := range found {
		t.Errorf("unexpected %v", f)
	}
}

func TestFaultsInDataAreFoundOnTheirLines(t *testing.T) {
	d := newDesk(t, map[string]string{
		"tree.xml":    "<Sequence>\n<SetBlackboard output_key='n' value='300'/>\n<Blink times='{n}'/></Sequence>",
		"leaves.yaml": `Blink: {publish: blink, type: std_msgs/msg/UInt8, ports: {times: int}, message: {data: "{times}"}}`,
		"items.yaml":  "Ok:\n  topic: d\n  type: diagnostic_msgs/msg/DiagnosticArray\n  max_age: 1\n  succeed_if: all(s in msg.status, s.levle < 2)",
		"flow.yaml":   "Ok: {ports: {a: float[]}, succeed_if: true}",
		"site.yaml":   "a: {x: 1,5}\nb:\nc:\n- 1\n-\n",
		"other.yaml":  "/r1/bt: {ros__parameters: {tree_file: mission.xml}}",
		"fixed.xml":   `<Sequence><Script code="k := [1, 2] + [3]"/><Fix k="{k}"/></Sequence>`,
		"short.xml":   `<Fix k="1;2"/>`,
		"fixed.yaml":  `Fix: {publish: fix, type: sensor_msgs/msg/CameraInfo, ports: {k: "float[]"}, message: {k: "{k}"}}`,
		"own.xml":     `<Sequence><Log text="a"/><While/></Sequence>`,
		"own.yaml":    "Log: {ports: {text: string}, succeed_if: text != ''}\nWhile: {succeed_if: true}",
	})
	d.expect("check tree.xml --leaves leaves.yaml", 2, "tree.xml:2: value of SetBlackboard: 300 does not fit uint8, for port times of Blink at tree.xml:3")
	d.expect("check tree.xml --leaves items.yaml", 2, "items.yaml:5: s.levle:", `did you mean "level"?`)
	d.expect("check tree.xml --leaves flow.yaml", 2, `needs quotes around a type such as "float[]"`)
	d.expect("check mission.xml --data site.yaml", 2, `site.yaml:1: "5" is a key with no value`, "site.yaml:2: b has no value", "site.yaml:5: the list has an item with no value")
	d.expect("check mission.xml --data other.yaml", 2, "give it with --params-file")
	d.expect("check --params-file other.yaml", 2, "only for /r1/bt; name the node with --node")
	d.expect("check --params-file other.yaml --node /r1/bt", 0, "mission.xml: ok")
	d.expect("check fixed.xml --leaves fixed.yaml", 0)
	d.expect("check short.xml --leaves fixed.yaml", 2, "2 items do not fit float64[9]")
	d.expect("check own.xml --leaves own.yaml", 0)
}

func TestTheDataPageShowsWhatHappens(t *testing.T) {
	page, err := os.ReadFile("../../docs/data.md")
	if err != nil {
		t.Fatal(err)
	}
	files, command := fileExample.FindAllStringSubmatch(string(page), -1), consoleExample.FindStringSubmatch(string(page))
	d := newDesk(t, map[string]string{"site.yaml": files[0][2], "tree.xml": files[1][2], "leaves.yaml": files[2][2]})
	d.expect(command[1], 0, command[2])
	d.expect("check tree.xml --data site.yaml", 0)
	d.expect("model --leaves leaves.yaml", 0, `<inout_port name="queue"`)
}
