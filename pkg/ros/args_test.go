package ros_test

import (
	"fmt"
	"math"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/btexec/btexec/internal/testkit/memnet"
	"github.com/btexec/btexec/pkg/ros"
)

func writeFile(t testing.TB, text string) string {
	path := filepath.Join(t.TempDir(), "params.yaml")
	check(t, os.WriteFile(path, []byte(text), 0o600))
	return path
}

func given(n *ros.Node, name string) any {
	s, _ := n.Params().Given(name)
	return s.Value
}

func TestArgsAreSeparatedFromTheRest(t *testing.T) {
	args, rest, err := ros.ParseArgs(strings.Fields(
		"run a.xml --ros-args -e /robot --log-config-file x --ros-args --disable-external-lib-logs -- --leaves l -- x --ros-args"))
	check(t, err)
	equal(t, rest, []string{"run", "a.xml", "--leaves", "l", "--", "x"})
	equal(t, args.Enclave, "/robot")
}

func TestBadArgs(t *testing.T) {
	for line, cause := range map[string]string{
		"-p":                   "-p needs a value",
		"-p rate=5":            "expected NAME:=VALUE",
		"-p rate:=":            "no value",
		"-p a:=[1,x]":          "one type",
		"-p a:=[[1]]":          "flat list",
		"rate:=5":              "put -p before",
		"--param-file x":       `did you mean "--params-file"`,
		"tree.xml":             "go before --ros-args",
		"-r __ns:=robot":       "must start with /",
		"-r __node:=a-b":       "not a valid node name",
		"-r a:=b//c":           "not a valid ROS name",
		"-r /n:a:=b":           "not a valid node name",
		"-e robot":             "named like a namespace",
		"--log-level loud":     "debug, info",
		"--params-file absent": "absent: no such file",
	} {
		_, _, err := ros.ParseArgs(strings.Fields("--ros-args " + line))
		wantError(t, err, cause)
	}
}

func TestParamValues(t *testing.T) {
	for text, want := range map[string]any{
		"True": true, "off": false, "'on'": "on", "!!str 5": "5", `"5"`: "5", "''": "",
		"25": int64(25), "0x10": int64(16), "-010": int64(-10), "25.0": 25.0, "1e3": 1000.0, "-.inf": math.Inf(-1),
		"1_000": "1_000", "0b11": "0b11", "/a/b.xml": "/a/b.xml", "2024-01-01": "2024-01-01",
		"[1, 2]": []int64{1, 2}, "[1, 2.5]": []float64{1, 2.5}, "[a, '1']": []string{"a", "1"},
		"[yes, no]": []bool{true, false}, "[]": []string{},
	} {
		equal(t, must(ros.ParseParam(text)), want)
	}
}

func TestParamsFileAsLaunchWritesIt(t *testing.T) {
	generated := writeFile(t, `/robot1/bt:
  ros__parameters:
    blob: !!binary |
      AQID
    blackboard.place: "caf\xE9"
    leaves_files: !!python/tuple
    - a.yaml
    - b.yaml
    rate: 1.0e-05
    level: 1
`)
	user := writeFile(t, `/**:
  ros__parameters: {level: 2, nested: {a: {b: 1}}}
robot1:
  bt:
    ros__parameters: {split: yes}
/*/bt: {ros__parameters: {one: 1}}
/**/robot1/**: {ros__parameters: {many: 1}}
/*: {ros__parameters: {top: 1}}
bt: {ros__parameters: {root: 1}}
`)
	n := newWorld(t, memnet.Options{}).node("x", "-r", "__node:=bt", "-r", "__ns:=/robot1", "-p", "level:=0",
		"--params-file", generated, "--params-file", user, "-p", "use_sim_time:=True", "-p", "bt:mine:=1", "-p", "x:theirs:=1")
	for name, want := range map[string]any{
		"blob": []byte{1, 2, 3}, "blackboard.place": "café", "leaves_files": []string{"a.yaml", "b.yaml"}, "rate": 1e-5,
		"level": int64(2), "nested.a.b": int64(1), "split": true, "one": int64(1), "many": int64(1), "mine": int64(1),
		"top": nil, "root": nil, "theirs": nil,
	} {
		equal(t, given(n, name), want)
	}
	equal(t, n.SimTime(), true)
}

func TestBadParamsFiles(t *testing.T) {
	for text, cause := range map[string]string{
		"tick_rate: 5":                        "params.yaml:1: tick_rate is not under a node's name",
		"ros__parameters: {a: 1}":             "params.yaml:1: ros__parameters must be under a node's name",
		"bt:\n  ros_parameters:\n    a: 1":    "params.yaml:3: a is not under a node's name and ros__parameters (with two underscores)",
		"bt:\n  ros__parameters:\n    a:\n":   "params.yaml:3: a: there is no value",
		"my-node:\n  ros__parameters: {a: 1}": `params.yaml:1: "my-node" is not a node's name`,
	} {
		_, _, err := ros.ParseArgs([]string{"--ros-args", "--params-file", writeFile(t, text)})
		wantError(t, err, cause)
	}
}

// Humble's rcl accepts each of these.
func TestAParamsFileThatRclAcceptsIsAccepted(t *testing.T) {
	const ours, theirs = "bt:\n  ros__parameters:\n    rate: 5\n", "camera:\n  ros__parameters:\n    "
	for _, text := range []string{
		theirs + "a: 1\n    a: 2\n" + ours, theirs + "a: 1\n---\n" + ours, "%YAML 1.2\n---\n" + ours,
		"bt: {ros__parameters: {rate: 1, rate: 2}}\n" + ours, ours + theirs + "a:\n    - x: 1\n", theirs + "a: [[1, 2]]\n" + ours,
		theirs + "a: !include x.yaml\n" + ours, theirs + "a: ! x\n" + ours, theirs + "<<: 3\n" + ours, theirs + "a: !!binary '%'\n" + ours,
		ours + "    frame: &frame map\n", ours + "    frame: map #2\n", "bt: {ros__parameters_: {rate: 5}}",
	} {
		params := newWorld(t, memnet.Options{}).node("bt", "--params-file", writeFile(t, text)).Params()
		if err := params.Declare(ros.Param{Name: "rate", Default: 1.0}, ros.Param{Name: "frame", Default: "map"}); err != nil {
			t.Errorf("%q: %v", text, err)
		}
		equal(t, fmt.Sprint(params.Get("rate"), params.Get("frame")), "5map")
	}
}

func TestAValueThatYAMLChangesIsRefusedByItsOwnNode(t *testing.T) {
	for value, cause := range map[string]string{"! busy": "reads ! as a tag", "!busy": "reads !busy", "&R and D": "anchor", "[{b: 1}]": "single value"} {
		file := writeFile(t, "bt:\n  ros__parameters:\n    test: "+value+"\n")
		err := newWorld(t, memnet.Options{}).node("bt", "--params-file", file).Params().Declare(ros.Param{Name: "test", Default: ""})
		wantError(t, err, "params.yaml:3: ")
		wantError(t, err, cause)
	}
}

func TestValuesThatNothingTakesAreReported(t *testing.T) {
	file := writeFile(t, "/**:\n  ros__parameters: {for_others: 1, use_sim_tme: true}\nbt:\n  ros__parameters: {rate: 5}")
	n := newWorld(t, memnet.Options{}).node("bt", "-r", "__ns:=/r1", "--params-file", file, "-p", "typo:=1")
	equal(t, fmt.Sprint(n.Params().Unused()), "["+
		file+`:2: there is no parameter use_sim_tme; did you mean "use_sim_time"? there is no parameter typo `+
		file+":4: rate is set for /bt, but this node is /r1/bt; write /**/bt to match any namespace]")
}

func FuzzArgs(f *testing.F) {
	f.Add("-r\nbt:rostopic://~/a:={node}/b\n-p\na.b:=[1, 2.0]\n--log-level\nbt:=debug", "/**/a:\n  ros__parameters: {a: !!binary AQID}")
	f.Fuzz(func(t *testing.T, line, file string) {
		if strings.Contains(line, "--params-file") {
			t.Skip("it would read a file of the fuzzer's choice")
		}
		args, _, err := ros.ParseArgs(append([]string{"--ros-args", "--params-file", writeFile(t, file)}, strings.Split(line, "\n")...))
		if err != nil {
			return
		}
		n, err := ros.NewNode(memnet.New(memnet.Options{}).Join(), ros.Options{Name: "bt", Args: args, Types: types, Minimal: true})
		if err != nil {
			return
		}
		n.Params().Unused()
		if name, err := n.ResolveTopic("~/a"); err == nil {
			check(t, ros.CheckName(name))
		}
	})
}
