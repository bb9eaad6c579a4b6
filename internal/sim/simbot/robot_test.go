package simbot_test

import (
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"testing"
	"time"

	"github.com/btexec/btexec/internal/sim/simbot"
	"github.com/btexec/btexec/pkg/ros"
)

const farAway = "pose: {pose: {position: {x: 50}}}"

func TestReachesAnyPoseAtAnySpeed(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for _, speed := range []string{"0.2", "1", "5", "100"} {
		b := newBench(t, simbot.Options{}, "speed:="+speed, "battery_drain:=0")
		for range 8 {
			want := simbot.Pose{X: random.NormFloat64(), Y: random.NormFloat64(), Yaw: random.Float64() * 2 * math.Pi}
			g := b.send("navigate_to_pose", fmt.Sprintf("pose: {pose: {position: {x: %f, y: %f}, orientation: {z: %f, w: %f}}}",
				want.X, want.Y, 3*math.Sin(want.Yaw/2), 3*math.Cos(want.Yaw/2)))
			b.await(g, "succeeded")
			b.near("the distance", b.robot.State().Pose.Distance(want), 0, 0.021)
			b.near("the heading's error", b.robot.State().Pose.Turn(want.Yaw), 0, 0.021)
		}
	}
}

func TestPublishesItsState(t *testing.T) {
	b := newBench(t, simbot.Options{}, "speed:=0.5", "battery_level:=0.8", "battery_drain:=0.01")
	b.listen("emergency_stop", "std_msgs/msg/Bool")
	b.listen("battery_state", "sensor_msgs/msg/BatteryState")
	b.listen("odom", "nav_msgs/msg/Odometry")
	b.listen("/tf", "tf2_msgs/msg/TFMessage")
	g := b.send("navigate_to_pose", farAway)
	b.RunFor(10 * time.Second)
	b.near("the e-stop's count", float64(len(b.heard["emergency_stop"])), 200, 1)
	b.near("the battery", b.last("battery_state", "percentage").Float(), 0.7, 0.005)
	b.near("odom's x", b.last("odom", "pose", "pose", "position", "x").Float(), 5, 0.1)
	b.near("odom's speed", b.last("odom", "twist", "twist", "linear", "x").Float(), 0.5, 0)
	b.near("tf's x", b.last("/tf", "transforms").Items()[1].Get("transform", "translation", "x").Float(), 5, 0.1)
	b.near("the distance remaining", g.feedback.Get("distance_remaining").Float(), 45, 0.1)
}

func TestEveryActionCanBeCancelled(t *testing.T) {
	for action, text := range map[string]string{"navigate_to_pose": farAway, "dock_robot": "dock_id: home", "gripper_command": "command: {position: 0}"} {
		b := newBench(t, simbot.Options{})
		g := b.send(action, text)
		b.RunFor(200 * time.Millisecond)
		b.check(g.client.Cancel(g.id))
		b.await(g, "canceled")
		b.standsStill()
		if arm := b.robot.State().Arm; arm != (simbot.Arm{Fingers: 0.08}) {
			t.Errorf("after %s, the arm is at %+v", action, arm)
		}
	}
}

func TestEmergencyStopHoldsAGoalWithoutEndingIt(t *testing.T) {
	b := newBench(t, simbot.Options{})
	b.listen("emergency_stop", "std_msgs/msg/Bool")
	g := b.send("dock_robot", "dock_id: home")
	b.RunFor(1510 * time.Millisecond)
	b.press(true)
	b.near("the e-stop, 1 ms later,", b.last("emergency_stop", "data").Float(), 1, 0)
	b.standsStill()
	b.press(false)
	b.await(g, "succeeded")
}

func TestNewGoalPreemptsTheOld(t *testing.T) {
	b := newBench(t, simbot.Options{})
	old := b.send("navigate_to_pose", farAway)
	b.RunFor(time.Second)
	docking := b.send("dock_robot", "dock_id: home")
	b.await(old, "aborted")
	b.check(old.client.Cancel(old.id))
	b.await(docking, "succeeded")
}

func TestChargesOnlyAtTheDock(t *testing.T) {
	b := newBench(t, simbot.Options{}, "battery_level:=0.3")
	b.listen("battery_state", "sensor_msgs/msg/BatteryState")
	status := func(want float64) {
		t.Helper()
		b.near("the status", b.last("battery_state", "power_supply_status").Float(), want, 0)
	}
	b.RunFor(time.Minute)
	b.near("the idle battery", b.robot.State().Battery, 0.3, 0)
	status(2)
	b.await(b.send("dock_robot", "dock_id: home"), "succeeded")
	b.RunFor(time.Second)
	b.near("the battery", b.robot.State().Battery, 0.39, 0.01)
	status(1)
	b.RunFor(time.Minute)
	b.near("the battery", b.robot.State().Battery, 1, 0)
	status(4)
	b.send("navigate_to_pose", farAway)
	b.RunFor(200 * time.Millisecond)
	status(2)
}

func TestEmptyBatteryAbortsTheDrive(t *testing.T) {
	b := newBench(t, simbot.Options{})
	g := b.send("navigate_to_pose", farAway)
	b.RunFor(time.Second)
	b.check(b.node.Params().Set(ros.Setting{Name: "battery_level", Value: 0.02}))
	b.await(g, "aborted")
	b.standsStill()
	if why := g.result.Get("error_msg").Text(); why != "the battery is empty" {
		t.Errorf("the reason is %q", why)
	}
}

func TestGripperClosesAndOpens(t *testing.T) {
	b := newBench(t, simbot.Options{})
	for _, position := range []float64{0, 0, 0.08, 0.03} {
		g := b.send("gripper_command", fmt.Sprintf("command: {position: %v}", position))
		b.await(g, "succeeded")
		b.near("the position", g.result.Get("position").Float(), position, 0)
		b.near("reached_goal", g.result.Get("reached_goal").Float(), 1, 0)
	}
}

func TestRejectsImpossibleGoals(t *testing.T) {
	b := newBench(t, simbot.Options{})
	b.await(b.send("navigate_to_pose", "pose: {header: {frame_id: moon}}"), "rejected")
	b.await(b.send("navigate_to_pose", "pose: {pose: {position: {y: .nan}}}"), "rejected")
	b.await(b.send("gripper_command", "command: {position: 1}"), "rejected")
	b.await(b.send("gripper_command", "command: {position: .nan}"), "rejected")
}

// A puppet senses what the test says, and never moves by itself.
type puppet struct {
	state   simbot.State
	err     error
	start   ros.Monotonic
	command simbot.Command
}

func (p *puppet) Act(c simbot.Command) { p.command = c }

func (p *puppet) Sense(now ros.Monotonic) (simbot.State, error) {
	p.state.Time = now.Sub(p.start)
	return p.state, p.err
}

func TestLosingTheBodyAbortsGoalsAndStopsTheWheels(t *testing.T) {
	for name, lose := range map[string]func(*bench, *puppet){
		"gone":      func(_ *bench, p *puppet) { p.err = errors.New("gone") },
		"restarted": func(b *bench, p *puppet) { p.start = b.Now() },
		"shut down": func(b *bench, _ *puppet) { b.robot.Stop() },
	} {
		body := &puppet{state: simbot.State{Battery: 1}, err: errors.New("not yet")}
		b := newBench(t, simbot.Options{Body: body})
		b.listen("/clock", "rosgraph_msgs/msg/Clock")
		b.await(b.send("navigate_to_pose", farAway), "rejected")
		body.err = nil
		b.RunFor(time.Second)
		g := b.send("navigate_to_pose", farAway)
		b.RunFor(time.Second)
		b.near(name+": the speed", body.command.Velocity.Linear, 1, 0)
		b.near(name+": the clock", b.last("/clock", "clock", "sec").Float(), 2, 0)
		lose(b, body)
		b.await(g, "aborted")
		b.near(name+": the speed afterwards", body.command.Velocity.Linear, 0, 0)
	}
}

func TestBlockedGripperAborts(t *testing.T) {
	b := newBench(t, simbot.Options{Body: &puppet{}})
	g := b.send("gripper_command", "command: {position: 0}")
	b.await(g, "aborted")
	b.near("stalled", g.result.Get("stalled").Float(), 0, 0)
}

func TestKeepsHoldOfWhatItFindsUntilTheWorldRestarts(t *testing.T) {
	body := &puppet{state: simbot.State{Arm: simbot.Arm{Fingers: 0.005}}}
	b := newBench(t, simbot.Options{Body: body})
	b.near("the fingers' command", body.command.Arm.Fingers, 0, 0)
	body.err = errors.New("frozen")
	b.RunFor(time.Second)
	body.err = nil
	b.RunFor(time.Second)
	b.near("the command after an outage", body.command.Arm.Fingers, 0, 0)
	body.start = b.Now()
	b.RunFor(time.Second)
	b.near("the command after a restart", body.command.Arm.Fingers, 0.08, 0)
}
