package leaves_test

import (
	"errors"
	"math"
	"os"
	"regexp"
	"strings"
	"testing"

	"github.com/btexec/btexec/config"
	"github.com/btexec/btexec/pkg/bt"
	"github.com/btexec/btexec/pkg/btxml"
	"github.com/btexec/btexec/pkg/leaves"
	"github.com/btexec/btexec/pkg/rosmsg"
	"github.com/btexec/btexec/pkg/script"
	"github.com/btexec/btexec/pkg/source"
)

// The tests of leaves on a network are in pkg/executor.

const faulty = "testdata/faulty.yaml"

func read(t testing.TB, path string) string {
	t.Helper()
	text, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

func TestEveryFaultIsFoundOnItsLine(t *testing.T) {
	errs, _ := errors.AsType[source.Errors](leaves.NewCatalog(rosmsg.Default()).Load(faulty))
	found := map[int]string{}
	for _, err := range errs {
		found[err.Line] += err.Cause + "\n"
	}
	for i, line := range strings.Split(read(t, faulty), "\n") {
		_, want, wanted := strings.Cut(line, "# want: ")
		if got := found[i+1]; wanted != (got != "") || !strings.Contains(got, want) {
			t.Errorf("line %d: got %q, want %q", i+1, got, want)
		}
	}
}

func TestTheManualsExamplesLoad(t *testing.T) {
	examples := regexp.MustCompile("(?s)```yaml\n(.*?)```").FindAllStringSubmatch(read(t, "../../docs/leaves.md"), -1)
	if len(examples) == 0 {
		t.Fatal("no examples")
	}
	for _, example := range examples {
		if err := leaves.NewCatalog(rosmsg.Default()).LoadText("leaves.md", []byte(example[1])); err != nil {
			t.Error(err)
		}
	}
}

func build(t *testing.T, catalog *leaves.Catalog, declarations, xml string) (*bt.Tree, error) {
	t.Helper()
	if err := catalog.LoadText("leaves.yaml", []byte(declarations)); err != nil {
		t.Fatal(err)
	}
	definition, err := btxml.Parse("tree.xml", xml, btxml.Options{Nodes: catalog.Nodes})
	if err != nil {
		return nil, err
	}
	return definition.Build("")
}

func TestExpressionLeaves(t *testing.T) {
	tree, err := build(t, leaves.NewCatalog(rosmsg.Default()), `
Count:
  ports: {n: {type: int, default: {count}}, wait: {type: duration, default: 250ms}}
  outputs:
    n: "has(n) ? n + 1 : 1"
    seconds: {wait}
Heading:
  ports: {pose: geometry_msgs/msg/Pose, turn: float}
  outputs: {angle: "yaw(quaternion(0.1, 0.2, turn)) + pose.orientation.w"}
`, `<Sequence><Count/><Count wait="2m" seconds="{s}"/><Heading pose="position: {x: 1}" turn="0.5" angle="{a}"/></Sequence>`)
	if err != nil {
		t.Fatal(err)
	}
	status, err := tree.Tick(0)
	get := func(key string) float64 { return tree.Blackboard().Get(key).Float() }
	if status != bt.Success || get("count") != 2 || get("s") != 120 || math.Abs(get("a")-1.5) > 1e-9 {
		t.Errorf("%v, %v: count %v, s %v, a %v", status, err, get("count"), get("s"), get("a"))
	}
}

func TestAFunctionCanMakeALeafUnknown(t *testing.T) {
	for attrs, want := range map[string]string{"": "no fix yet", `when_unknown="success"`: ""} {
		catalog := leaves.NewCatalog(rosmsg.Default())
		catalog.Functions["height"] = &leaves.Function{Func: script.Func{Call: func([]script.Value) (script.Value, error) {
			return script.Value{}, &leaves.UnknownError{Cause: "no fix yet"}
		}}}
		tree, err := build(t, catalog, "IsHigh: {succeed_if: height() > 1}", "<IsHigh "+attrs+"/>")
		if err != nil {
			t.Fatal(err)
		}
		status, err := tree.Tick(0)
		if unknown, _ := errors.AsType[*leaves.UnknownError](err); want == "" && status != bt.Success || want != "" && unknown.Cause != want {
			t.Errorf("with %q: %v, %v", attrs, status, err)
		}
	}
}

func TestALiteralOfTheWrongTypeIsFoundAtLoad(t *testing.T) {
	const declarations = `Go: {publish: "{topic}", type: geometry_msgs/msg/Pose, message: "{to}",
  ports: {topic: {type: string, default: go}, to: geometry_msgs/msg/Pose}}`
	for xml, want := range map[string]string{
		`<Go to="posiiton: 1"/>`:              `"position"`,
		`<Go to="{pose}" topic="two words"/>`: "two words",
	} {
		_, err := build(t, leaves.NewCatalog(rosmsg.Default()), declarations, "\n"+xml)
		if err == nil || !strings.HasPrefix(err.Error(), "tree.xml:2:") || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %s", xml, err, want)
		}
	}
}

func FuzzLoad(f *testing.F) {
	f.Add(string(config.Leaves))
	for _, entry := range regexp.MustCompile(`(?m)^\w.*(\n .*)*`).FindAllString(read(f, faulty)+string(config.Leaves), -1) {
		f.Add(entry)
	}
	f.Fuzz(func(t *testing.T, text string) {
		catalog := leaves.NewCatalog(rosmsg.Default())
		if err := catalog.LoadText("fuzz.yaml", []byte(text)); err != nil {
			if !strings.HasPrefix(err.Error(), "fuzz.yaml") {
				t.Fatalf("the error has no place: %v", err)
			}
			return
		}
		for _, m := range catalog.Nodes.Manifests() {
			if tree, err := bt.Build(m.New()); err == nil && !m.Builtin() {
				_, _ = tree.Tick(0) // it may fail, but not panic
			}
		}
	})
}
