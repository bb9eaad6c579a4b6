package scenario_test

import (
	"bytes"
	"encoding/xml"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/btexec/btexec/internal/tools/scenario"
)

const (
	head     = "{tree: tree.xml, leaves: leaves.yaml}"
	allClear = "{publish: clear, with: {data: true}}"
)

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func start(t testing.TB, opts scenario.Options, steps string) *scenario.Session {
	t.Helper()
	s, err := scenario.Start("testdata/head", []byte(head), opts)
	check(t, err)
	t.Cleanup(s.Close)
	check(t, s.Steps("setup", []byte(steps)))
	return s
}

func cases(t testing.TB) []string {
	text, err := os.ReadFile("testdata/cases.txt")
	check(t, err)
	return strings.Split(string(text), "\n== ")[1:]
}

func TestCases(t *testing.T) {
	marker := regexp.MustCompile(`# (fails|refused): (.*)`)
	for _, c := range cases(t) {
		name, steps, _ := strings.Cut(c, "\n")
		t.Run(name, func(t *testing.T) {
			setup := allClear
			if strings.HasPrefix(name, "raw") {
				setup = ""
			}
			s := start(t, scenario.Options{}, setup)
			r := scenario.Result{Err: s.Steps("case", []byte(steps)), Trace: s.Trace()}
			at := marker.FindStringSubmatchIndex(steps)
			if at == nil {
				if r.Err != nil {
					t.Fatal(r.Report())
				}
				return
			}
			place, cause := fmt.Sprintf("case:%d: ", 1+strings.Count(steps[:at[0]], "\n")), steps[at[4]:at[5]]
			if r.Err == nil || !strings.HasPrefix(r.Err.Error(), place) || !strings.Contains(r.Err.Error(), cause) ||
				r.Failed() != (steps[at[2]:at[3]] == "fails") {
				t.Fatalf("want %s%s, got:\n%s", place, steps[at[0]:at[1]], r.Report())
			}
		})
	}
}

// run writes a scenario beside copies of the tree and its leaves.
func run(t *testing.T, text string) scenario.Result {
	dir := t.TempDir()
	check(t, os.CopyFS(dir, os.DirFS("testdata")))
	path := filepath.Join(dir, "s.yaml")
	check(t, os.WriteFile(path, []byte(text), 0o600))
	check(t, os.WriteFile(filepath.Join(dir, "robot.yaml"), []byte(
		"/**: {ros__parameters: {use_sim_time: true, tree_file: /opt/x.xml, main_tree: Apologise, cpus: [1]}}"), 0o600))
	return scenario.Run(path, scenario.Options{})
}

func TestBadHeads(t *testing.T) {
	for text, want := range map[string]string{
		"":               "the scenario names no tree",
		"- wait: 1":      "s.yaml:1: ",
		"tree: tree.xml": "s.yaml:1: the scenario has no steps",
		"tree: absent.xml\nsteps: {expect_end: any}":                                            "absent.xml: no such file",
		"tree: tree.xml\nsteps: {expect_end: any}":                                              "tree.xml:4: ",
		"tree: tree.xml\nstep: {wait: 1}":                                                       `s.yaml:2: unknown key "step"; did you mean "steps"`,
		"tree: t\nparams_file: x\nsteps: []":                                                    "x: no such file",
		"tree: tree.xml\nleaves: leaves.yaml\nparams: {tick_rate: 0}\nsteps: {expect_end: any}": "s.yaml:3: parameter tick_rate: 0 is outside",
		"tree: tree.xml\nleaves: leaves.yaml\nparams: {tickrate: 1}\nsteps: {expect_end: any}":  "s.yaml:3: there is no parameter tickrate",
	} {
		if r := run(t, text); r.Failed() || !strings.Contains(r.Report(), want) {
			t.Errorf("%q: got %q, want %q", text, r.Report(), want)
		}
	}
}

func TestDeployedParamsFileAndExit(t *testing.T) {
	r := run(t, `{tree: tree.xml, leaves: leaves.yaml, params_file: robot.yaml, params: {on_finish: exit},
		steps: [{expect_message: speech, with: {data: sorry}}, expect_end: SUCCESS, wait: 1h]}`)
	if r.Err != nil || r.Name != "s" || r.MissionTime.Hours() < 1 {
		t.Errorf("%+v", r)
	}
}

func TestScenarioMustShowSomething(t *testing.T) {
	for steps, want := range map[string]string{
		"[" + allClear + ", succeed: grip, wait: 1s]":                   "s.yaml:1: no step checks anything",
		"{expect_no_goal: any, for: 5s}":                                "s.yaml:1: no run started in the whole scenario",
		"[expect_no_goal: any, expect_blackboard: {gap: null}]":         "add `expect_state: waiting`",
		"[expect_no_goal: any, expect_state: waiting]":                  "",
		"[{expect_no_goal: any, for: 10s}, expect_log: /clear]":         "",
		"[expect_no_goal: any, " + allClear + ", expect_running: Grip]": "",
	} {
		r := run(t, "{tree: tree.xml, leaves: leaves.yaml, steps: "+steps+"}")
		if (r.Err == nil) != (want == "") || !strings.Contains(r.Report(), want) {
			t.Errorf("%s: got %q, want %q", steps, r.Report(), want)
		}
	}
}

// write makes a directory of files.
func write(t testing.TB, files map[string]string) string {
	dir := t.TempDir()
	for name, text := range files {
		check(t, os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600))
	}
	return dir
}

func TestInclude(t *testing.T) {
	dir := write(t, map[string]string{
		"clear.yaml": "- " + allClear,
		"both.yaml":  "steps: [include: clear.yaml, expect_goal: grip]",
		"loop.yaml":  "- wait: 1\n- include: loop.yaml",
		"wrong.yaml": "- wait: 1\n- expect_request: add",
		"empty.yaml": "",
	})
	for name, want := range map[string]string{
		"both.yaml":   "expect_goal: grip (in both.yaml)",
		"loop.yaml":   "loop.yaml:2: " + filepath.Join(dir, "loop.yaml") + " includes itself",
		"wrong.yaml":  "wrong.yaml:2: expected a request to /add",
		"empty.yaml":  "empty.yaml has no steps",
		"absent.yaml": "s.yaml:1: cannot include it",
	} {
		r := run(t, "{tree: tree.xml, leaves: leaves.yaml, steps: {include: "+filepath.Join(dir, name)+"}}")
		if (r.Err == nil) != (name == "both.yaml") || !strings.Contains(r.Report(), want) {
			t.Errorf("%s: got %q, want %q", name, r.Report(), want)
		}
	}
}

func TestFindMissesNoScenario(t *testing.T) {
	const text = "tree: t.xml\nleaves: leaves.yaml\nsteps: [include: setup.yml]\n"
	dir := write(t, map[string]string{
		"a.yaml": text, "b.YAML": text, "c.yaml.txt": text, "unused.yaml": "- wait: 1", "leaves.yaml": "", "setup.yml": "- wait: 1", "t.xml": "<A/>",
	})
	check(t, os.Symlink(write(t, map[string]string{"d.yml": text}), filepath.Join(dir, "linked")))
	check(t, os.Symlink(dir, filepath.Join(dir, "cycle")))
	found, misnamed, err := scenario.Find(dir)
	check(t, err)
	if got := strings.ReplaceAll(fmt.Sprint(found, misnamed), dir+"/", ""); got != "[a.yaml b.YAML linked/d.yml unused.yaml] [c.yaml.txt]" {
		t.Error(got)
	}
}

func TestPublishersComeAndGo(t *testing.T) {
	s := start(t, scenario.Options{}, allClear)
	for _, step := range []struct{ yaml, publishers string }{
		{"publish: clear, from: left pendant", "/clear_publisher /left_pendant"},
		{"silence: clear", "/clear_publisher /left_pendant"},
		{"leave: clear, from: left pendant", "/clear_publisher"},
		{"restart: left pendant", "/clear_publisher /left_pendant"},
		{"restart: clear, from: left pendant", "/clear_publisher /left_pendant /left_pendant"},
		{"kill: clear", "/clear_publisher /left_pendant /left_pendant"},
		{"wait: 20s", ""},
		{"publish: clear, from: /arm/2", "/arm/node_2"},
		{"leave: /arm/2", ""},
	} {
		check(t, s.Steps("f", []byte("[{"+step.yaml+"}, wait: 10ms]")))
		var names []string
		graph := s.Executor().Node().Graph()
		for _, peer := range graph.Publishers("/clear") {
			names = append(names, graph.NodeOf(peer.GUID))
		}
		slices.Sort(names)
		if got := strings.Join(names, " "); got != step.publishers {
			t.Fatalf("after %s: got %q, want %q", step.yaml, got, step.publishers)
		}
	}
}

func TestPublishersAreLimited(t *testing.T) {
	var steps strings.Builder
	for i := range 101 {
		fmt.Fprintf(&steps, "- {publish: clear, from: p%d}\n", i)
	}
	err := start(t, scenario.Options{}, "").Steps("f", []byte(steps.String()))
	if err == nil || err.Error() != "f:101: /clear has more than the limit of 100 publishers" {
		t.Errorf("got %v", err)
	}
}

func TestFailureShowsTheTicksBeforeIt(t *testing.T) {
	s := start(t, scenario.Options{}, "["+allClear+", expect_goal: grip, {at: 60, silence: clear}]")
	r := scenario.Result{Err: s.Steps("f\x1b", []byte("{expect_running: Grip, for: 5s}")), Trace: s.Trace()}
	want := regexp.MustCompile(`(?s)^f\\x1b:1: .* 60\.000s  line 1 +silence: clear\n.* tick 30\d+ [^\n]*First HALTED`)
	if !want.MatchString(r.Report()) {
		t.Error(r.Report())
	}
}

func TestCoverageAddsUp(t *testing.T) {
	opts := scenario.Options{Coverage: new(scenario.Coverage)}
	unreached := func() (text string) {
		for _, n := range opts.Coverage.Unreached() {
			text += fmt.Sprintf("%d:%s ", n.Pos.Line, n.Name)
		}
		return text
	}
	start(t, opts, "["+allClear+", expect_goal: grip]")
	if got := unreached(); got != "8:Apologise 16:Say 10:Add 11:Say " {
		t.Error(got)
	}
	start(t, opts, "[set: {main_tree: Apologise}, expect_end: SUCCESS]")
	start(t, opts, "["+allClear+", succeed: grip, expect_end: SUCCESS]")
	if got := unreached(); got != "8:Apologise " || len(opts.Coverage.Nodes) != 9 {
		t.Error(got, len(opts.Coverage.Nodes))
	}
}

func TestJUnit(t *testing.T) {
	failed := run(t, "{name: <a> & b, tree: tree.xml, leaves: leaves.yaml, steps: {expect_goal: grip}}")
	var out bytes.Buffer
	check(t, scenario.WriteJUnit(&out, []scenario.Result{{Name: "fine"}, failed, {Err: errors.New("bad \x00 file")}}))
	var suite struct {
		Tests    int `xml:"tests,attr"`
		Failures int `xml:"failures,attr"`
		Errors   int `xml:"errors,attr"`
		Cases    []struct {
			Name    string `xml:"name,attr"`
			Failure string `xml:"failure"`
		} `xml:"testcase"`
	}
	check(t, xml.Unmarshal(out.Bytes(), &suite))
	if suite.Tests != 3 || suite.Failures != 1 || suite.Errors != 1 || suite.Cases[1].Name != "<a> & b" || suite.Cases[1].Failure != failed.Report() {
		t.Error(out.String())
	}
}

func FuzzSteps(f *testing.F) {
	for _, c := range cases(f) {
		_, steps, _ := strings.Cut(c, "\n")
		f.Add(steps)
	}
	long := regexp.MustCompile(`\d{3}|\d *[hme]|_file`)
	f.Fuzz(func(t *testing.T, steps string) {
		if long.MatchString(steps) {
			t.Skip("it may be slow, or read a file of the fuzzer's choice")
		}
		if err := start(t, scenario.Options{}, allClear).Steps("fuzz", []byte(steps)); err != nil && !strings.HasPrefix(err.Error(), "fuzz:") {
			t.Errorf("an error with no place: %v", err)
		}
	})
}

// manyActions writes a scenario that runs n actions in a row, each on a server of its own.
func manyActions(t testing.TB, n int) string {
	var tree, steps strings.Builder
	for i := range n {
		fmt.Fprintf(&tree, `<Grip server="grip%d" to="1"/>`, i)
		fmt.Fprintf(&steps, "- succeed: grip%d\n", i)
	}
	leaves, err := filepath.Abs("testdata/leaves.yaml")
	check(t, err)
	return filepath.Join(write(t, map[string]string{
		"t.xml":  "<Sequence>" + tree.String() + "</Sequence>",
		"s.yaml": "tree: t.xml\nleaves: " + leaves + "\nsteps:\n" + steps.String() + "- expect_end: SUCCESS",
	}), "s.yaml")
}

func TestMemoryIsLinearInTheServers(t *testing.T) {
	allocated := func(servers int) uint64 {
		var before, after runtime.MemStats
		path := manyActions(t, servers)
		runtime.ReadMemStats(&before)
		check(t, scenario.Run(path, scenario.Options{}).Err)
		runtime.ReadMemStats(&after)
		return after.TotalAlloc - before.TotalAlloc
	}
	if few, many := allocated(30), allocated(120); many > 6*few {
		t.Errorf("30 servers take %d bytes, and 120 take %d", few, many)
	}
}

func BenchmarkManyActions(b *testing.B) {
	for _, n := range []int{100, 1000} {
		path := manyActions(b, n)
		b.Run(fmt.Sprint(n), func(b *testing.B) {
			b.ReportAllocs()
			for b.Loop() {
				check(b, scenario.Run(path, scenario.Options{}).Err)
			}
		})
	}
}

func BenchmarkHour(b *testing.B) {
	for b.Loop() {
		if r := scenario.Run("../../../config/scenarios/pick_and_place/silent_estop.yaml", scenario.Options{}); r.Err != nil {
			b.Fatal(r.Report())
		}
	}
}

func TestARestartedExecutorGoesOnFromItsStateFile(t *testing.T) {
	r := run(t, `
tree: tree.xml
leaves: leaves.yaml
params: {state_file: /var/lib/robot/never.state}
steps:
- `+allClear+`
- expect_goal: grip
- kill: bt_executor
- succeed: grip
- restart: bt_executor
- expect_state: paused
- {expect_no_request: add, for: 5s}
- call: ~/resume
- {expect_request: add, within: 5s}
`)
	if r.Err != nil {
		t.Fatal(r.Report())
	}
}
