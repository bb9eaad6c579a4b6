package btxml_test

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/btexec/btexec/pkg/bt"
	"github.com/btexec/btexec/pkg/btxml"
)

// testNodes has a leaf of each sort that the warnings tell apart.
func testNodes() *bt.Registry {
	nodes := bt.NewRegistry()
	for _, m := range []*bt.Manifest{
		{Tag: "IsOk", Kind: bt.KindCondition, Traits: bt.Traits{Topic: "ok"}, Ports: []bt.PortInfo{{Name: "level", Type: bt.TypeInt}}},
		{Tag: "Move", Traits: bt.Traits{Server: "navigate"}, Ports: []bt.PortInfo{{Name: "x", Type: bt.TypeFloat, Required: true}}},
		{Tag: "Grasp", Traits: bt.Traits{Server: "{server}"}, Ports: []bt.PortInfo{{Name: "server", Default: "gripper"}}},
		{Tag: "Patient", Traits: bt.Traits{Server: "patient", Cooldown: true}},
		{Tag: "Ask", Traits: bt.Traits{Service: "ask"}, Ports: []bt.PortInfo{{Name: "answer", Direction: bt.Out}}},
	} {
		m.Build = bt.Shared(bt.TickFunc(func(*bt.Node) bt.Status { return bt.Success }))
		nodes.Replace(m)
	}
	return nodes
}

func write(t testing.TB, dir, name, text string) string {
	t.Helper()
	path := filepath.Join(dir, name)
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

var expectation = regexp.MustCompile(`<!-- (error|warning|note): (.*?) -->`)

// Each file in testdata has, beside each line, a part of what Check must say about it.
func TestCheck(t *testing.T) {
	paths, _ := filepath.Glob("testdata/*.xml")
	if len(paths) == 0 {
		t.Fatal("no test files")
	}
	for _, path := range paths {
		text, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		found := btxml.Check(path, btxml.Options{Nodes: testNodes(), AllowDescribed: true})
		for i, line := range strings.Split(string(text), "\n") {
			for _, want := range expectation.FindAllStringSubmatch(line, -1) {
				at := slices.IndexFunc(found, func(f btxml.Finding) bool {
					return f.File == path && f.Line == i+1 && string(f.Severity) == want[1] && strings.Contains(f.Message, want[2])
				})
				if at < 0 {
					t.Errorf("%s:%d: missing %s: %s", path, i+1, want[1], want[2])
				} else {
					found = slices.Delete(found, at, at+1)
				}
			}
		}
		for _, f := range found {
			t.Errorf("unexpected %v", f)
		}
	}
}

func TestLoadReportsTheErrorsThatCheckDoes(t *testing.T) {
	opts := btxml.Options{Nodes: testNodes(), AllowDescribed: true}
	_, err := btxml.Load("testdata/errors.xml", opts)
	want := slices.DeleteFunc(btxml.Check("testdata/errors.xml", opts), func(f btxml.Finding) bool { return f.Severity != btxml.Error })
	if got := btxml.Findings(err); !slices.Equal(got, want) {
		t.Errorf("got %v\nwant %v", got, want)
	}
}

func TestAllowUnknown(t *testing.T) {
	path := write(t, t.TempDir(), "t.xml", `<Any a="{x}"><inverter><a.Leaf/></inverter><SubTree ID="Some Tree" _autoremap="true"/>
		<Decorator ID="D"/><Sleep/></Any>`)
	var got []string
	for _, f := range btxml.Check(path, btxml.Options{AllowUnknown: true}) {
		got = append(got, f.Message)
	}
	want := []string{`unknown node "inverter"; did you mean "Inverter"?`, "D takes exactly 1 child, but has 0", `Sleep needs the port "msec"`}
	if !slices.Equal(got, want) {
		t.Errorf("got %q", got)
	}
}

func TestModelDescribesNodesForCheck(t *testing.T) {
	dir := t.TempDir()
	nodes := testNodes()
	nodes.Replace(&bt.Manifest{Tag: "Odd", Description: `<"&>`, Ports: []bt.PortInfo{{Name: "p", Default: `"<`, Description: "</input_port>"}}})
	var model strings.Builder
	if err := btxml.NewModel(slices.DeleteFunc(nodes.Manifests(), (*bt.Manifest).Builtin)).WriteFile(&model); err != nil {
		t.Fatal(err)
	}
	for _, want := range []string{`<Condition ID="IsOk">`, `<input_port name="x" type="double">`, `<output_port name="answer">`} {
		if !strings.Contains(model.String(), want) {
			t.Errorf("no %s in\n%s", want, &model)
		}
	}
	opts := btxml.Options{Models: []string{write(t, dir, "model.xml", model.String())}, AllowDescribed: true}
	found := btxml.Check(write(t, dir, "t.xml", `<Sequence><Odd p="1"/><IsOk lvel="1"/></Sequence>`), opts)
	if len(found) != 1 || found[0].Message != `IsOk has no port "lvel"; did you mean "level"?` {
		t.Errorf("got %v", found)
	}
	opts.AllowDescribed = false
	if _, err := btxml.Parse("t.xml", "<Odd/>", opts); err == nil || !strings.Contains(err.Error(), "only described") {
		t.Errorf("a described node was let in to run: %v", err)
	}
}
