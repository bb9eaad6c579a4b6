package tf_test

import (
	"math"
	"testing"
	"time"

	st "github.com/btexec/btexec/internal/testkit/servetest"
	"github.com/btexec/btexec/pkg/ros"
)

// The robot is at (1, 2) in map, facing along y, with a camera 0.5 m ahead of it.
const (
	moving = `transforms: [{header: {frame_id: map}, child_frame_id: base_link,
 transform: {translation: {x: 1, y: 2}, rotation: {z: 0.7071, w: 0.7071}}}]`
	fixed = `transforms: [{header: {stamp: 1, frame_id: base_link}, child_frame_id: camera, transform: {translation: {x: 0.5}}}]`
)

func publishFrames(r *st.Rig) *ros.Timer {
	st.Publish(st.Must(r.Peer.Advertise("/tf_static", "tf2_msgs/TFMessage", ros.LatchedQoS)), fixed)
	p := st.Must(r.Peer.Advertise("/tf", "tf2_msgs/TFMessage", ros.DefaultQoS))
	return r.Peer.Every(100*time.Millisecond, func() { st.Publish(p, moving) })
}

func TestFunctions(t *testing.T) {
	for expression, want := range map[string]float64{
		"tf_pose().pose.position.y":                   2,
		"yaw(tf_pose().pose.orientation)":             math.Pi / 2,
		"tf_pose('camera').pose.position.y":           2.5,
		"tf_pose('map', 'camera').pose.position.x":    -2.5,
		"transform(seen).pose.position.y":             5.5,
		"transform(spot, 'camera').pose.position.x":   3.5,
		"distance_to(4, 6)":                           5,
		"distance_to(spot)":                           5,
		"distance_to(seen)":                           3.5,
		"distance_to(seen, 'camera')":                 3,
		"distance_between(spot, seen)":                math.Hypot(3, 0.5),
		"distance_to(1, 2) + tf_known('camera')":      1,
		"distance_to(1, 2) + tf_known('arm', 'odom')": 0,
	} {
		r := st.New(t, "")
		publishFrames(r)
		st.Must(0, r.Launch(`<Measure out="{out}"/>`, `
Measure:
  ports:
    spot: {type: geometry_msgs/Point, default: "x: 4\ny: 6"}
    seen: {type: geometry_msgs/PoseStamped, default: "header: {frame_id: camera}\npose: {position: {x: 3}}"}
  outputs: {out: "`+expression+`"}`))
		r.AwaitLog("ended in SUCCESS")
		if got := r.Tree().Blackboard().Get("out").Float(); math.Abs(got-want) > 1e-6 {
			t.Errorf("%s: got %v, want %v", expression, got, want)
		}
	}
}

func TestAMissingOrOldTransformIsUnknown(t *testing.T) {
	r := st.New(t, "")
	st.Must(0, r.Launch(`<KeepRunningUntilFailure><Inverter><Near/></Inverter></KeepRunningUntilFailure>`,
		"Near: {succeed_if: 'distance_to(9, 9) < 1'}", "-p", "robot_base_frame:=camera", "-p", "tf_max_age:=500ms"))
	r.AwaitLog(`waiting to start: on /tf, no transform names the frame "camera"`)
	publishing := publishFrames(r)
	if r.RunFor(time.Minute); r.Count("started") != 1 || r.Count("ended") != 0 {
		t.Fatal("the tree is not running")
	}
	publishing.Stop()
	if r.RunFor(600 * time.Millisecond); r.Count("ended in FAILURE") != 1 || r.Count("from map to base_link is older than 500ms") == 0 {
		t.Error("the run did not end for want of a transform")
	}
}

func TestATreeThatNeedsNoTransformDoesNotSubscribe(t *testing.T) {
	r := st.New(t, "")
	p := st.Must(r.Peer.Advertise("/tf", "tf2_msgs/TFMessage", ros.DefaultQoS))
	st.Must(0, r.Launch(`<AlwaysSuccess/>`, "Near: {succeed_if: 'distance_to(9, 9) < 1'}"))
	if r.RunFor(time.Second); p.Subscribers() != 0 {
		t.Error("/tf has a subscriber")
	}
}
