package leaves

import (
	"errors"
	"math"
	"testing"

	"github.com/btexec/btexec/config"
	"github.com/btexec/btexec/pkg/bt"
	"github.com/btexec/btexec/pkg/rosmsg"
	"github.com/btexec/btexec/pkg/script"
	"github.com/btexec/btexec/pkg/source"
)

// useOf returns a use of a declared leaf, whose ports are linked to entries of the same names.
func useOf(t *testing.T, declarations, tag string, entries map[string]script.Value) *use {
	t.Helper()
	catalog := NewCatalog(rosmsg.Default())
	if err := catalog.LoadText("leaves.yaml", []byte(declarations)); err != nil {
		t.Fatal(err)
	}
	spec := catalog.Nodes.Lookup(tag).New()
	for name := range entries {
		spec.With(name, "{=}")
	}
	tree, err := bt.Build(spec)
	if err != nil {
		t.Fatal(err)
	}
	for name, value := range entries {
		tree.Blackboard().Set(name, value)
	}
	u := newUse(catalog.declared[tag], tree.Root(), new(source.Errors))
	if err := u.readPorts(); err != nil {
		t.Fatal(err)
	}
	return u
}

func TestTheShippedLeavesAreRightAtEveryPercentage(t *testing.T) {
	for _, tag := range []string{"IsBatteryAbove", "IsBatteryReady"} {
		u := useOf(t, string(config.Leaves), tag, map[string]script.Value{"threshold": script.Int(0)})
		for threshold := range 101 {
			u.node.Blackboard().Set("threshold", script.Int(int64(threshold)))
			u.refresh()
			for level := range 101 {
				payload, _ := u.sent.Marshal(nil, struct{ Percentage float32 }{float32(level) / 100})
				if err := u.received[0].take(payload); err != nil {
					t.Fatal(err)
				}
				valid, _ := u.test(u.validIf)
				above, _ := u.test(u.succeedIf)
				recovered, _ := u.test(u.recoverIf)
				if !valid || above != (level > threshold) || u.recoverIf != nil && recovered != (level > threshold+2) {
					t.Errorf("%s at %d%% of %d: valid %v, above %v, recovered %v", tag, level, threshold, valid, above, recovered)
				}
			}
		}
	}
}

func TestOnlyANaNThatWasWrittenOrReceivedIsSent(t *testing.T) {
	program, _ := script.Compile("[1, 0 / 0]", script.Vars{})
	computed, _ := program.Eval()
	nan := script.Float(math.NaN())
	entries := map[string]script.Value{"nan": nan, "text": nan, "computed": computed, "received": script.List(nan)}
	for message, sent := range map[string]bool{
		`{range_max: "{nan}"}`: false, `{range_max: "{0 / 0}"}`: false, `{range_max: "{'nan'}"}`: false, `{ranges: ["{nan}"]}`: false,
		`{ranges: "{computed}"}`: false, `{ranges: "{[nan]}"}`: false, `{range_max: "{yaw(quaternion(1 / 0))}"}`: false,
		`{header: {frame_id: "at {nan}"}}`: false, `{header: {frame_id: "{text}"}}`: false,
		`{range_max: .nan}`: true, `{ranges: "{received}"}`: true, `{range_max: "{isnan(nan) ? 0 : nan}"}`: true,
	} {
		u := useOf(t, `Send: {publish: scan, type: sensor_msgs/msg/LaserScan, message: `+message+`,
  ports: {nan: float, text: string, computed: any, received: any}}`, "Send", entries)
		_, err := u.encode(nil)
		_, unknown := errors.AsType[*UnknownError](err)
		if sent && err != nil || !sent && (!errors.Is(err, script.ErrNaN) || !unknown) {
			t.Errorf("%s: got %v", message, err)
		}
	}
}

func TestFeedbackThatComputesNaNOnlyUnsetsItsOutput(t *testing.T) {
	u := useOf(t, `Go: {action: go, type: nav2_msgs/action/Spin, outputs: {share: 0 / feedback.angular_distance_traveled}}`,
		"Go", map[string]script.Value{"share": script.Float(1)})
	u.received[1].clear()
	if err := u.write(u.outputs); err != nil || u.node.Blackboard().Get("share").Kind() != script.KindNone {
		t.Errorf("got %v, %v", u.node.Blackboard().Get("share"), err)
	}
}

func TestOnlyAPortWithNoTypeTakesALiteralForANumber(t *testing.T) {
	for portType, want := range map[string]bool{"any": true, "string": false} {
		for _, literal := range []func(string) script.Value{script.Literal, script.LiteralText} {
			u := useOf(t, "Same: {ports: {a: "+portType+", b: "+portType+"}, succeed_if: a == b && a != '1.1'}", "Same",
				map[string]script.Value{"a": literal("1.10"), "b": literal("1.1")})
			if got, err := u.test(u.succeedIf); got != want || err != nil {
				t.Errorf("%s: got %v, %v", portType, got, err)
			}
		}
	}
}
