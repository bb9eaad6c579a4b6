package rosmsg_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/btexec/btexec/pkg/rosmsg"
	"github.com/btexec/btexec/pkg/script"
)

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
