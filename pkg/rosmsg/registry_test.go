package rosmsg_test

import (
	"encoding/json"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strings"
	"testing"

	"github.com/btexec/btexec/msgs"
	"github.com/btexec/btexec/pkg/rosmsg"
	"github.com/btexec/btexec/pkg/script"
)

// install writes definitions as a ROS installation holds them, and returns its prefix.
func install(t testing.TB, files map[string]string) string {
	t.Helper()
	prefix := t.TempDir()
	for name, text := range files {
		file := filepath.Join(prefix, "share", name)
		must(0, os.MkdirAll(filepath.Dir(file), 0o755))
		must(0, os.WriteFile(file, []byte(text), 0o644))
	}
	return prefix
}

func define(t testing.TB, text string) (*rosmsg.Type, error) {
	t.Helper()
	return rosmsg.NewRegistry("", install(t, map[string]string{"p/msg/M.msg": text})).Message("p/M")
}

func wantError(t *testing.T, err error, want string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), want) {
		t.Errorf("got the error %v, want %q", err, want)
	}
}

// builtIn returns every message in the embedded files, as r finds it.
func builtIn(r *rosmsg.Registry, dir string) []*rosmsg.Type {
	var types []*rosmsg.Type
	for _, file := range must(fs.Glob(must(fs.Sub(msgs.Files, dir)), "*/*/*.*")) {
		switch name := strings.TrimSuffix(file, path.Ext(file)); path.Ext(file) {
		case ".msg":
			types = append(types, must(r.Message(name)))
		case ".srv":
			s := must(r.Service(name))
			types = append(types, s.Request, s.Response)
		default:
			a := must(r.Action(name))
			types = append(types, a.SendGoal.Request, a.GetResult.Response, a.FeedbackMessage)
		}
	}
	return types
}

// With a ROS 2 sourced, this compares the built-in layouts with the installed ones.
func TestBuiltInLayoutsMatchTheInstalledOnes(t *testing.T) {
	distro := os.Getenv("ROS_DISTRO")
	if distro != "humble" && distro != "jazzy" {
		t.Skip("neither Humble nor Jazzy is sourced")
	}
	compared := 0
	for _, ours := range builtIn(rosmsg.NewRegistry(distro), ".") {
		theirs := must(rosmsg.Default().Message(ours.Name))
		if theirs.File != ours.File {
			compared++
		}
		if theirs.Hash() != ours.Hash() || !defaults(theirs).Equal(defaults(ours)) {
			t.Errorf("%s differs from %s", ours.File, theirs.File)
		}
		for _, c := range ours.Constants {
			if v, _ := theirs.Constant(c.Name); !v.Equal(c.Value) {
				t.Errorf("%s: %s is %v, but %v in %s", ours.File, c.Name, c.Value, v, theirs.File)
			}
		}
	}
	t.Logf("compared %d types", compared)
}

// From Iron on, an installation lists the hash of each type beside its definition.
func TestHashesMatchTheInstalledOnes(t *testing.T) {
	var files []string
	for _, prefix := range filepath.SplitList(os.Getenv("AMENT_PREFIX_PATH")) {
		for _, form := range []string{"msg", "srv", "action"} {
			files = append(files, must(filepath.Glob(filepath.Join(prefix, "share/*", form, "*.json")))...)
		}
	}
	if len(files) == 0 {
		t.Skip("no ROS 2 with type hashes is sourced")
	}
	for _, file := range files {
		var listed struct {
			Hashes []struct {
				Name string `json:"type_name"`
				Hash string `json:"hash_string"`
			} `json:"type_hashes"`
		}
		must(0, json.Unmarshal(must(os.ReadFile(file)), &listed))
		for _, want := range listed.Hashes {
			if got := hashOf(want.Name); got != want.Hash && got != "" {
				t.Errorf("%s: got %s, want %s", want.Name, got, want.Hash)
			}
		}
	}
	t.Logf("compared the hashes in %d files", len(files))
}

// hashOf returns "" for a type that is installed as IDL alone.
func hashOf(name string) string {
	if m, err := rosmsg.Default().Message(name); err == nil {
		return m.Hash()
	} else if s, err := rosmsg.Default().Service(name); err == nil {
		return s.Hash()
	} else if a, err := rosmsg.Default().Action(name); err == nil {
		return a.Hash()
	}
	return ""
}

func defaults(t *rosmsg.Type) script.Value { return must(t.AsField().Convert(script.Value{})) }

func TestTheInstallationWinsThenTheDistro(t *testing.T) {
	const name = "nav2_msgs/FollowPath"
	first := install(t, map[string]string{"nav2_msgs/action/FollowPath.action": "bool first\n---\n---"})
	second := install(t, map[string]string{"nav2_msgs/action/FollowPath.action": "bool second\n---\n---"})
	for want, r := range map[string]*rosmsg.Registry{
		"[path controller_id goal_checker_id]":                     rosmsg.NewRegistry(""),
		"[path controller_id goal_checker_id progress_checker_id]": rosmsg.NewRegistry("kilted"),
		"[first]": rosmsg.NewRegistry("jazzy", t.TempDir(), first, second),
	} {
		if got := fmt.Sprint(must(r.Action(name)).Goal.Shape.Fields); got != want {
			t.Errorf("got the fields %s, want %s", got, want)
		}
	}
	if must(humble.Action(name)).Hash() == must(jazzy.Action(name)).Hash() {
		t.Error("two layouts have one hash")
	}
}

func TestNames(t *testing.T) {
	a := must(humble.Action("nav2_msgs/Spin"))
	if got, want := a.SendGoal.Request.DDSName(), "nav2_msgs::action::dds_::Spin_SendGoal_Request_"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
	for name, want := range map[string]string{
		"std_msgs/msg/Boool":        `did you mean "std_msgs/msg/Bool"?`,
		"acme_msgs/Lift":            "no directory in AMENT_PREFIX_PATH has share/acme_msgs/msg/Lift.msg",
		"std_srvs/srv/Trigger":      "is a service type, but a message type is needed",
		"std_srvs/srv/Trigger_Nope": "unknown type std_srvs/srv/Trigger_Nope",
		"../../etc/passwd":          "is not a type name",
		"Bool":                      "is not a type name",
	} {
		_, err := humble.Message(name)
		wantError(t, err, want)
	}
}

const everySyntax = "\ufeff# comment\r\n" + `
int32  X = 0x10 # hexadecimal
string GREETING="it's"
bool flag True
char	c 010
uint64 big 18446744073709551615
string<=8 name 'a\'b'
string bare two words
string<=4[<=3] words ["a,b", 'c', d]
float32[2] pair [1, -2.5e0]
int8[] none []
std_msgs/Empty nothing
`

func TestDefinitionSyntax(t *testing.T) {
	typ := must(define(t, everySyntax))
	want := must(fromYAML(typ, `{flag: true, c: 10, big: 18446744073709551615, name: "a'b", bare: two words,
		words: ["a,b", c, d], pair: [1, -2.5], none: [], nothing: {}}`))
	if got := defaults(typ); !got.Equal(want) {
		t.Errorf("got the defaults %v, want %v", got, want)
	}
	if got := fmt.Sprint(typ.Constants); got != "[{X 16} {GREETING it's}]" {
		t.Errorf("got the constants %s", got)
	}
}

func TestBadDefinitions(t *testing.T) {
	for text, want := range map[string]string{
		"bool a\nint32":                 "M.msg:2: expected `TYPE name`",
		"bool a\nbool a":                "M.msg:2: a is declared twice",
		"\n\nflaot32 x":                 "M.msg:3: unknown type p/msg/flaot32",
		"M again":                       "M.msg:1: p/msg/M contains itself",
		"int8 x 200":                    `M.msg:1: x: "200" does not fit int8`,
		"int8[2] x [1]":                 "1 items do not fit int8[2]",
		"int8[] x 1":                    "is written [a, b]",
		"int8[0] x":                     "the size 0 is not between",
		"int8[99999999999999999999] x":  "is not between",
		"int8<=3 x":                     "only a string takes a bound",
		"std_msgs/Bool b true":          "a message cannot have a value",
		"bool a\n---\nbool b":           "has 0 `---` lines, but this has 1",
		"float64[2000000000] x":         "larger than the limit",
		"nav_msgs/Odometry[30000000] x": "larger than the limit",
	} {
		_, err := define(t, text)
		wantError(t, err, want)
	}
}

func TestNestingIsLimited(t *testing.T) {
	files := map[string]string{"p/msg/M40.msg": ""}
	for i := range 40 {
		files[fmt.Sprintf("p/msg/M%d.msg", i)] = fmt.Sprintf("M%d[] a\nM%[1]d[] b", i+1)
	}
	r := rosmsg.NewRegistry("", install(t, files))
	for _, name := range []string{"p/M0", "p/M20", "p/M0"} {
		if _, err := r.Message(name); name == "p/M0" {
			wantError(t, err, "deeper than the limit of 32")
		} else if err != nil {
			t.Error(err)
		}
	}
}

func FuzzDefinition(f *testing.F) {
	f.Add(everySyntax)
	f.Add("geometry_msgs/Pose[<=2] poses\nwstring<=3 w 'é'")
	prefix := install(f, map[string]string{"p/msg/M.msg": ""})
	f.Fuzz(func(t *testing.T, text string) {
		must(0, os.WriteFile(filepath.Join(prefix, "share/p/msg/M.msg"), []byte(text), 0o644))
		typ, err := rosmsg.NewRegistry("", prefix).Message("p/M")
		if err != nil {
			return
		}
		if payload := must(typ.Append(nil, script.Value{})); len(payload) < 1<<16 {
			must(typ.Decode(payload))
		}
		if len(typ.Hash()) != 71 {
			t.Errorf("got the hash %s", typ.Hash())
		}
	})
}
