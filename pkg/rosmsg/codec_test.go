package rosmsg_test

import (
	"bytes"
	"encoding/hex"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/btexec/btexec/pkg/rosmsg"
	"github.com/btexec/btexec/pkg/script"
)

func TestConversions(t *testing.T) {
	for _, c := range []struct{ typ, in, want string }{
		{"geometry_msgs/Pose", "position: {x: '2'}", "{position: {x: 2, y: 0, z: 0}, orientation: {x: 0, y: 0, z: 0, w: 1}}"},
		{"rosgraph_msgs/Clock", "clock: 1.25", "clock: {sec: 1, nanosec: 250000000}"},
		{"rosgraph_msgs/Clock", "clock: -0.25", "clock: {sec: -1, nanosec: 750000000}"},
		{"rosgraph_msgs/Clock", "clock: 0.9999999999", "clock: {sec: 1, nanosec: 0}"},
		{"std_msgs/Int8", "data: 3.0", "data: 3"},
		{"std_msgs/Bool", "data: yes", "data: true"},
		{"std_msgs/String", "data: 1.50", "data: '1.50'"},
		{"sensor_msgs/NavSatStatus", "status: STATUS_NO_FIX", "{status: -1, service: 0}"},
	} {
		typ := must(humble.Message(c.typ))
		got := must(typ.AsField().Convert(must(fromYAML(typ, c.in))))
		if !got.Equal(must(fromYAML(typ, c.want))) {
			t.Errorf("%s: got %v, want %s", c.in, got, c.want)
		}
	}
}

func TestYAMLErrors(t *testing.T) {
	for _, c := range []struct{ typ, in, want string }{
		{"std_msgs/UInt8", "data: 256", "test.yaml:1: data: 256 does not fit uint8"},
		{"std_msgs/UInt64", "data: -1", "-1 does not fit uint64"},
		{"std_msgs/Int64", "data: 9223372036854775808", "does not fit int64"},
		{"std_msgs/Int32", "data: 1.5", "1.5 does not fit int32"},
		{"std_msgs/Int32", "data: .nan", "NaN does not fit int32"},
		{"std_msgs/Float32", "data: 1e39", "does not fit float32"},
		{"std_msgs/Bool", "data: 2", "2 does not fit bool"},
		{"std_msgs/String", "data: [a]", "a list does not fit string"},
		{"std_msgs/String", `data: "a\0b"`, "cannot hold a zero byte"},
		{"rosgraph_msgs/Clock", "clock: 1e10", "does not fit builtin_interfaces/msg/Time"},
		{"geometry_msgs/Pose", "position: 3", "3 does not fit geometry_msgs/msg/Point"},
		{"geometry_msgs/Pose", "\nposiion: {}", `test.yaml:2: geometry_msgs/msg/Pose has no field "posiion"; did you mean "position"?`},
		{"unique_identifier_msgs/UUID", "uuid: [1]", "1 items do not fit uint8[16]"},
	} {
		_, err := fromYAML(must(humble.Message(c.typ)), c.in)
		wantError(t, err, c.want)
	}
}

func record(name string, v script.Value) script.Value {
	return script.Record(&script.Shape{Fields: []string{name}}, v)
}

func TestAppendNamesTheField(t *testing.T) {
	path := must(humble.Message("nav_msgs/Path"))
	_, err := path.Append(nil, record("poses", script.List(script.Value{}, record("pose", script.String("far")))))
	wantError(t, err, `poses[1].pose: "far" does not fit geometry_msgs/msg/Pose`)
	_, err = path.Append(nil, record("header", record("frame", script.Int(1))))
	wantError(t, err, `header: std_msgs/msg/Header has no field "frame"`)
}

func TestPayloads(t *testing.T) {
	for _, c := range []struct{ typ, payload, want, err string }{
		{"rosgraph_msgs/Clock", "00000000fffffffe00000102", "clock: {sec: -2, nanosec: 258}", ""},
		{"std_msgs/String", "0001000000000000", "data: ''", ""},
		{"std_msgs/String", "00010000010000006100", "", "data: the string does not end in a zero byte"},
		{"std_msgs/String", "00010000ffffffff", "", "data: the message is truncated"},
		{"tf2_msgs/TFMessage", "00010000ffffff7f00000000", "", "transforms: the message is truncated"},
		{"std_msgs/Bool", "0007000001", "", "the encoding 0x0007 is not the plain CDR"},
	} {
		typ := must(humble.Message(c.typ))
		got, err := typ.Decode(must(hex.DecodeString(c.payload)))
		if c.err != "" {
			wantError(t, err, c.err)
		} else if !got.Equal(must(fromYAML(typ, c.want))) {
			t.Errorf("%s: got %v, %v, want %s", c.payload, got, err, c.want)
		}
	}
}

// A result in Humble's layout is shorter than Jazzy's, and must not read as one with no error.
func TestAResultOfTheOtherLayoutIsRefused(t *testing.T) {
	payload := must(must(humble.Action("nav2_msgs/FollowPath")).GetResult.Response.Append(nil, script.Value{}))
	p := must(jazzy.Action("nav2_msgs/FollowPath")).GetResult.Response.NewProjection()
	must(p.Add("result.error_code"))
	wantError(t, p.Read(append(payload, 0, 0)), "result.error_msg: the message is truncated")
}

type feedbackMessage struct {
	GoalID   [16]byte
	Feedback struct {
		CurrentPose struct {
			Header struct {
				Stamp   time.Time
				FrameID string
			}
			Pose script.Value
		}
		NavigationTime     time.Duration
		NumberOfRecoveries int
		DistanceRemaining  float64
		NotInTheType       string
	}
}

func TestStructs(t *testing.T) {
	typ := must(humble.Action("nav2_msgs/NavigateToPose")).FeedbackMessage
	want := must(typ.Append(nil, must(fromYAML(typ, `
goal_id: {uuid: [7, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 9]}
feedback:
  current_pose: {header: {stamp: 12.5, frame_id: map}, pose: {position: {y: 4}}}
  navigation_time: -1.5
  number_of_recoveries: -3
  distance_remaining: 0.5`))))
	var m feedbackMessage
	must(0, typ.Unmarshal(want, &m))
	f := &m.Feedback
	if m.GoalID != [16]byte{0: 7, 15: 9} || !f.CurrentPose.Header.Stamp.Equal(time.Unix(12, 5e8)) || f.NumberOfRecoveries != -3 ||
		f.NavigationTime != -1500*time.Millisecond || f.CurrentPose.Pose.Get("position", "y").Float() != 4 {
		t.Errorf("decoded %+v", m)
	}
	for _, message := range []any{m, &m} {
		if got := must(typ.Marshal([]byte{1}, message))[1:]; !bytes.Equal(got, want) {
			t.Errorf("encoded\n%x, want\n%x", got, want)
		}
	}
	f.NumberOfRecoveries = 1 << 20
	_, err := typ.Marshal(nil, &m)
	wantError(t, err, "feedback.number_of_recoveries: 1048576 does not fit int16")
	wantError(t, typ.Unmarshal(want, &struct{ Feedback string }{}), "feedback: the Go type string does not fit")
	wantError(t, typ.Unmarshal(want, m), "it takes a pointer")
}

type goalStatuses struct {
	StatusList []goalStatus
}

type goalStatus struct {
	GoalInfo struct {
		GoalID [16]byte
		Stamp  time.Time
	}
	Status int8
}

func TestSteadyUseDoesNotAllocate(t *testing.T) {
	typ := must(humble.Message("action_msgs/GoalStatusArray"))
	in, out := &goalStatuses{make([]goalStatus, 3)}, &goalStatuses{}
	for i := range in.StatusList {
		in.StatusList[i].Status, in.StatusList[i].GoalInfo.Stamp = int8(i), time.Unix(int64(i), 1)
	}
	buf := must(typ.Marshal(nil, in))
	value := must(typ.Decode(buf))
	allocations := testing.AllocsPerRun(10, func() {
		must(0, typ.Unmarshal(must(typ.Marshal(buf[:0], in)), out))
		must(typ.Append(buf[:0], value))
	})
	if diff := cmp.Diff(in, out); allocations != 0 || diff != "" {
		t.Errorf("%v allocations; %s", allocations, diff)
	}
}

// Whatever decodes must encode to a payload that decodes to the same, and project alike.
func FuzzPayload(f *testing.F) {
	all := vectors()
	for i, v := range all {
		f.Add(uint8(i), v.payload)
	}
	f.Fuzz(func(t *testing.T, i uint8, payload []byte) {
		typ := all[int(i)%len(all)].typ
		v, err := typ.Decode(payload)
		if err != nil {
			_ = typ.NewProjection().Read(payload)
			_ = typ.Unmarshal(payload, &goalStatuses{})
			return
		}
		for path, want := range places(v) {
			checkProjection(t, typ, payload, map[string]script.Value{path: want})
		}
		if once, err := typ.Append(nil, v); err == nil {
			if twice := must(typ.Append(nil, must(typ.Decode(once)))); !bytes.Equal(once, twice) {
				t.Errorf("%x became %x", once, twice)
			}
		}
	})
}

func BenchmarkPath(b *testing.B) {
	typ := must(humble.Message("nav_msgs/Path"))
	payload := pathOf(1000)
	value := must(typ.Decode(payload))
	b.Run("decode", func(b *testing.B) {
		for b.Loop() {
			must(typ.Decode(payload))
		}
	})
	b.Run("append", func(b *testing.B) {
		for b.Loop() {
			must(typ.Append(payload[:0], value))
		}
	})
}

func BenchmarkLoadAction(b *testing.B) {
	for b.Loop() {
		must(rosmsg.NewRegistry("").Action("nav2_msgs/NavigateToPose"))
	}
}
