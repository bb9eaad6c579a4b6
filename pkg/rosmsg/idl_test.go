package rosmsg_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/btexec/btexec/pkg/rosmsg"
	"github.com/btexec/btexec/pkg/script"
)

const everyIDLSyntax = `#include "geometry_msgs/msg/Point.idl"
/* A comment with struct { in it,
   over two lines. */
module p { module msg {
  typedef double double__2[2];
  typedef geometry_msgs::msg::Point geometry_msgs__msg__Point;
  typedef geometry_msgs__msg__Point geometry_msgs__msg__Point__3[3];
  module M_Constants {
    const unsigned long long BIG = 0x10; // sixteen
    @verbatim (language="comment", text="a ) b" "\n")
    const string GREETING = "say \"hi\"" " # now";
    const float SMALL = -1.5e-3;
  };
  struct M {
    @default (value=TRUE) boolean flag;
    @key @range (min=(-10), max=10) short a, b[4];
    @default (value="(1.0, -2.5)") double__2 pair;
    @optional unsigned long count;
    @default (value="('x', 'y,z')") sequence<string<5>, 3> words;
    sequence<octet> data;
    geometry_msgs__msg__Point__3 corners;
    @default (value=L"w") wstring wide;
  };
}; };
`

const sameAsMsg = `uint64 BIG=16
float32 SMALL=-0.0015
bool flag true
int16 a
int16[4] b
@optional
float64[2] pair [1, -2.5]
@optional uint32 count
string<=5[<=3] words [x, "y,z"]
byte[] data @optional
geometry_msgs/Point[3] corners
wstring wide w
`

func defineIDL(t testing.TB, text string) (*rosmsg.Type, error) {
	t.Helper()
	return rosmsg.NewRegistry("", install(t, map[string]string{"p/msg/M.idl": text})).Message("p/M")
}

func wantSameType(t *testing.T, got, want *rosmsg.Type) {
	t.Helper()
	if got.Hash() != want.Hash() || !defaults(got).Equal(defaults(want)) {
		t.Errorf("%s has %v, but %s has %v", got.File, defaults(got), want.File, defaults(want))
	}
	for _, c := range want.Constants {
		if v, _ := got.Constant(c.Name); !v.Equal(c.Value) {
			t.Errorf("%s: %s is %v, but %v in %s", got.File, c.Name, v, c.Value, want.File)
		}
	}
}

func TestIDLGivesTheSameTypeAsMsg(t *testing.T) {
	typ := must(defineIDL(t, everyIDLSyntax))
	wantSameType(t, typ, must(define(t, sameAsMsg)))
	if v, _ := typ.Constant("GREETING"); v.Text() != `say "hi" # now` {
		t.Errorf("GREETING is %v", v)
	}
	wantSameType(t, must(defineIDL(t, "struct M { uint8 structure_needs_at_least_one_member; };")), must(define(t, "")))
	char := must(defineIDL(t, "struct M { @default (value='a') char c; };"))
	if defaults(char).Get("c").Int() != 'a' || char.Hash() == must(define(t, "char c")).Hash() {
		t.Errorf("IDL's char has the default %v, and must not have the hash of a uint8", defaults(char))
	}
}

func TestAnInstalledIDLFileWinsOverTheBuiltInLayout(t *testing.T) {
	r := rosmsg.NewRegistry("", install(t, map[string]string{
		"std_srvs/srv/Trigger.idl": "module std_srvs { module srv { struct Trigger_Request { int8 a; }; struct Trigger_Response { int8 b; }; }; };",
	}))
	s := must(r.Service("std_srvs/Trigger"))
	if got := fmt.Sprint(s.Request.Shape.Fields, s.Response.Shape.Fields); got != "[a] [b]" {
		t.Errorf("got the fields %s", got)
	}
}

func TestBadIDL(t *testing.T) {
	for text, want := range map[string]string{
		"struct M {\n bool a\n};":                     `M.idl:3: expected ;, not "}"`,
		"struct M {\n\n flaot a; };":                  "M.idl:3: unknown type p/msg/flaot",
		"struct M { long double a; };":                "the type long double is not supported",
		"struct M { int8 a[2][2]; };":                 "no arrays of arrays",
		"struct M { @default (value=300) int8 a; };":  "does not fit int8",
		"\nenum E { A };":                             `M.idl:2: expected module, struct, const or typedef, not "enum"`,
		"module p { struct M { int8 a; };":            "the file ends too soon",
		"struct Other { int8 a; };":                   "there is no struct M",
		"\n/* struct M { int8 a; };":                  "M.idl:2: this comment is never closed",
		`struct M { @default (value="a) string s; };`: "this quotation is never closed",
		strings.Repeat("module p {", 1000):            "nested deeper than the limit",
	} {
		_, err := defineIDL(t, text)
		wantError(t, err, want)
	}
}

// With a ROS 2 sourced, this compares each .idl file that rosidl has generated with its source.
func TestInstalledIDLMatchesItsSource(t *testing.T) {
	copies := map[string]string{}
	for _, prefix := range filepath.SplitList(os.Getenv("AMENT_PREFIX_PATH")) {
		share := filepath.Join(prefix, "share")
		for _, file := range must(filepath.Glob(filepath.Join(share, "*", "*", "*.idl"))) {
			if name := must(filepath.Rel(share, file)); copies[name] == "" {
				copies[name] = string(must(os.ReadFile(file)))
			}
		}
	}
	if len(copies) == 0 {
		t.Skip("no ROS 2 is sourced")
	}
	fromIDL := rosmsg.NewRegistry(os.Getenv("ROS_DISTRO"), install(t, copies))
	suffixes := map[string][]string{"msg": {""}, "srv": {"_Request", "_Response"}, "action": {"_Goal", "_Result", "_Feedback"}}
	for file := range copies {
		for _, suffix := range suffixes[filepath.Base(filepath.Dir(file))] {
			name := strings.TrimSuffix(file, ".idl") + suffix
			wantSameType(t, must(fromIDL.Message(name)), must(rosmsg.Default().Message(name)))
		}
	}
	t.Logf("compared %d files", len(copies))
}

func FuzzIDL(f *testing.F) {
	f.Add(everyIDLSyntax)
	prefix := install(f, map[string]string{"p/msg/M.idl": ""})
	f.Fuzz(func(t *testing.T, text string) {
		must(0, os.WriteFile(filepath.Join(prefix, "share/p/msg/M.idl"), []byte(text), 0o644))
		typ, err := rosmsg.NewRegistry("", prefix).Message("p/M")
		if err != nil {
			if !strings.Contains(err.Error(), "M.idl") {
				t.Errorf("the error %q names no file", err)
			}
			return
		}
		if payload := must(typ.Append(nil, script.Value{})); len(payload) < 1<<16 {
			must(typ.Decode(payload))
		}
	})
}
