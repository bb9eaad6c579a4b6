package ros_test

import (
	"strings"
	"testing"

	"github.com/btexec/btexec/internal/testkit/memnet"
	"github.com/btexec/btexec/pkg/ros"
)

func TestRemapping(t *testing.T) {
	n := newWorld(t, memnet.Options{}).node("bt_executor", strings.Fields(`
		-r other:__node:=no  -r __name:=bt  -r __node:=second  -r bt_executor:__ns:=/no  -r bt:__ns:=/robot1
		-r cmd_vel:=/base/cmd_vel  -r cmd_vel:=second  -r ~/status:=st  -r other:odom:=no
		-r rostopic://both:=topic  --remap rosservice://both:=~/service  -r /robot1/go:=/nav/go`)...)
	equal(t, n.FullName(), "/robot1/bt")
	for name, want := range map[string]string{
		"cmd_vel": "/base/cmd_vel", "/robot1/cmd_vel": "/base/cmd_vel", "/cmd_vel": "/cmd_vel",
		"~/status": "/robot1/st", "~": "/robot1/bt", "odom": "/robot1/odom", "both": "/robot1/topic",
		"{node}/x": "/robot1/bt/x", "{ns}/_hidden": "/robot1/_hidden",
	} {
		equal(t, must(n.ResolveTopic(name)), want)
	}
	equal(t, must(n.ResolveService("both")), "/robot1/bt/service")
	equal(t, must(n.ResolveAction("go")), "/nav/go")
}

func TestBadNames(t *testing.T) {
	for name, cause := range map[string]string{
		"": "empty part", "/": "empty part", "a//b": "empty part", "a/": "empty part",
		"a/1b": "starts with a digit", "a b": "' '", "~x": "'~'", "é": "'é'", "{what}": "'{'",
		strings.Repeat("a", 300): "longer than",
	} {
		wantError(t, ros.CheckName(name), cause)
	}
	_, err := ros.NewNode(memnet.New(memnet.Options{}).Join(), ros.Options{Name: "a/b", Types: types})
	wantError(t, err, "not a valid node name")
}
