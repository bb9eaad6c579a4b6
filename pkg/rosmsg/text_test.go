package rosmsg_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/btexec/btexec/pkg/rosmsg"
	"github.com/btexec/btexec/pkg/script"
)

func TestALiteralStandsForAnArrayOrAMessage(t *testing.T) {
	state, err := rosmsg.Default().Message("sensor_msgs/msg/JointState")
	if err != nil {
		t.Fatal(err)
	}
	for _, c := range [][3]string{
		{"position", "0.5; 1.5", "[0.5,1.5]"}, {"position", "010", "[10.0]"}, {"position", "json:[1, 010]", "[1.0,10.0]"}, {"position", "", "[]"},
		{"name", "007;1.10", `["007","1.10"]`}, {"position", "1;x", `[1]: "x" does not fit float64`},
		{"header", `json:{"__type":"Header","frame_id":"a;b"}`, `"frame_id":"a;b"`}, {"header", `{"frame_id":"map"}`, `"frame_id":"map"`},
		{"header", "stamp: 1.5", `"nanosec":500000000`}, {"header", "3", "3 does not fit"}, {"header", "{frameid: a}", `did you mean "frame_id"`},
	} {
		field, _ := state.Field(c[0])
		got, err := field.Convert(script.Literal(c[1]))
		if !strings.Contains(fmt.Sprint(got, err), c[2]) {
			t.Errorf("%s=%q: got %v, %v; want %s", c[0], c[1], got, err, c[2])
		}
	}
}

func TestMessagesBetweenSemicolons(t *testing.T) {
	for _, c := range [][3]string{
		{"geometry_msgs/Point", "1; 2.5 ;-3", `{"x":1.0,"y":2.5,"z":-3.0}`},
		{"std_msgs/Header", "1500000000;map", `{"stamp":{"sec":1,"nanosec":500000000},"frame_id":"map"}`},
		{"nav_msgs/Path", "0;map", `"poses":[]`},
		{"nav_msgs/Path", "0;map;0;;1;0;0;0;0;0;1;0;;2;0;0;0;0;0;1", `"x":2.0`},
		{"nav_msgs/Path", "0;map;0;;1", "5 values between semicolons do not make a nav_msgs/msg/Path"},
		{"geometry_msgs/Point", "1;2", "2 values"},
		{"geometry_msgs/Point", "1;2;3;4", "4 values"},
		{"geometry_msgs/Point", "1;far;3", `y: "far" does not fit`},
	} {
		message, err := rosmsg.NewRegistry("").Message(c[0])
		if err != nil {
			t.Fatal(err)
		}
		if got := fmt.Sprint(message.AsField().Convert(script.String(c[1]))); !strings.Contains(got, c[2]) {
			t.Errorf("%s: got %s, want %s", c[1], got, c[2])
		}
	}
}
