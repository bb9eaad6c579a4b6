//go:build gazebo

package gazebo

import (
	"fmt"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/btexec/btexec/internal/sim/rig"
	"github.com/btexec/btexec/internal/sim/simbot"
	"github.com/btexec/btexec/pkg/ros"
)

func TestBoxIsCarriedToTheDropOff(t *testing.T) {
	s := newScene(t)
	s.mission(rig.World, rig.PickAndPlace)
	s.await("the box in the air between the stations", func() bool {
		box := s.world.Pose("box")
		return box.Z > 0.4 && -1 < box.Y && box.Y < 0
	})
	s.delivers(1)

	// With the pickup empty, a second run must leave the box alone.
	s.check(s.StartRun())
	s.delivers(2)
}

func TestEmergencyStopStopsTheRobot(t *testing.T) {
	s := newScene(t)
	s.mission(rig.World, rig.PickAndPlace)
	s.awaitDriving()
	s.check(s.SetEmergencyStop(true))
	s.check(s.AwaitResult(1, "FAILURE"))
	s.await("the goal's cancellation", func() bool { return len(s.Drives) == 1 && s.Drives[0].Status == ros.GoalCanceled })
	s.stopsShort()
	// Only the cancel keeps the robot from going on once it is released.
	s.check(s.SetEmergencyStop(false))
	s.stopsShort()
}

// chargesThenDelivers checks that the battery gains at the dock and nowhere else, in one visit.
func (s *scene) chargesThenDelivers() {
	s.t.Helper()
	atDock := func() bool { return distance(s.robot(), simbot.Dock.X, simbot.Dock.Y) < 0.1 }
	visits, docked, level := 0, false, s.Battery
	s.OnSpin = func() {
		if atDock() && !docked {
			visits++
		}
		if docked = atDock(); s.Battery > level+0.001 && !docked {
			s.t.Errorf("the battery rose from %v to %v at %+v", level, s.Battery, s.robot())
		}
		level = s.Battery
	}
	s.await("a charged battery at the dock", func() bool { return docked && s.Battery > 0.85 })
	s.delivers(1)
	if visits != 1 {
		s.t.Errorf("the robot docked %d times", visits)
	}
}

func TestLowBatterySendsItToTheDock(t *testing.T) {
	s := newScene(t)
	// 3% above the mission's threshold, which lasts until the box is on its way.
	s.mission(s.charged("0.0225"), rig.Docking)
	s.awaitDriving()
	s.chargesThenDelivers()
}

func TestRaisingMinBatterySendsItToTheDock(t *testing.T) {
	s := newScene(t)
	s.mission(s.charged("0.06"), rig.Docking)
	s.awaitDriving()
	s.check(s.SetParameter("blackboard.min_battery", 70))
	s.chargesThenDelivers()
	if s.Drives[0].Status != ros.GoalCanceled {
		t.Errorf("the interrupted drive is %v", s.Drives[0].Status)
	}
}

func (s *scene) pause(paused bool) {
	s.run("gz", "service", "-s", "/world/warehouse/control", "--reqtype", "gz.msgs.WorldControl", "--reptype", "gz.msgs.Boolean",
		"--timeout", "60000", "--req", fmt.Sprintf("pause: %v", paused))
}

func (s *scene) wait(d time.Duration) {
	since := time.Now()
	s.await("real time to pass", func() bool { return time.Since(since) > d })
}

func TestPauseMakesNothingStale(t *testing.T) {
	s := newScene(t)
	s.mission(rig.World, rig.PickAndPlace)
	s.awaitDriving()
	s.pause(true)
	s.wait(time.Second)
	before := s.world.Time()
	s.wait(6 * time.Second) // longer than every max_age and timeout
	if s.world.Time() != before || s.Status.State != "running" {
		t.Fatalf("the clock went from %v to %v, and the executor is %s", before, s.world.Time(), s.Status.State)
	}
	s.pause(false)
	s.delivers(1)
	if slices.ContainsFunc(s.Transitions, func(t rig.Transition) bool { return t.Status == "HALTED" }) {
		t.Error("a node was halted")
	}
}

func TestSimbotStopsTheWheelsWhenItExits(t *testing.T) {
	s := newScene(t)
	robot := s.mission(rig.World, rig.PickAndPlace)
	s.awaitDriving()
	if robot.Stop(syscall.SIGTERM); !robot.Succeeded() {
		t.Error("simbot did not exit with status 0")
	}
	s.stopsShort()
}

func TestSurvivesGazeboStartingLateAndRestarting(t *testing.T) {
	s := newScene(t)
	s.start(rig.GazeboRobot)
	s.executor(rig.PickAndPlace)
	gazebo := s.start(rig.Gazebo(rig.World))
	s.awaitDriving()
	gazebo.Stop(syscall.SIGKILL)
	s.start(rig.Gazebo(rig.World))
	s.check(s.AwaitResult(1, "FAILURE"))
	s.await("the new robot's odometry", func() bool { return s.X < 0.1 && s.Drives[0].Status.Ended() })
	s.simulate(time.Second)
	s.check(s.StartRun())
	s.delivers(2)
}

func TestComposeHealthChecksPass(t *testing.T) {
	s := newScene(t)
	s.start(rig.Gazebo(rig.World))
	s.start(rig.GazeboRobot)
	executor, err := s.StartExecutor(rig.PickAndPlace, rig.SimTime, rig.Monitor)
	s.check(err)
	address, err := s.MonitorAddress(executor)
	s.check(err)
	for _, name := range []string{"gazebo", "robot", "executor"} {
		command := services(t)[name].Healthcheck.Test[1:]
		if i := slices.Index(command, "http://127.0.0.1:8080/"); i >= 0 {
			command[i] = address
		}
		s.run(command...)
	}
}

func TestTheWarehouseOrderSurvivesALowBatteryAndAnEmergencyStop(t *testing.T) {
	s := newScene(t)
	robot := s.mission(s.charged("0.024"), rig.Warehouse)
	s.await("the box in the air", func() bool { return s.world.Pose("box").Z > 0.25 })
	s.check(s.SetEmergencyStop(true))
	s.await("the pause", func() bool {
		return slices.Contains(s.Status.WaitingFor, "paused while IsEmergencyStopInactive is false")
	})
	s.check(s.SetEmergencyStop(false))
	s.await("a charged battery at the dock", func() bool {
		return distance(s.robot(), simbot.Dock.X, simbot.Dock.Y) < 0.1 && s.Battery > 0.85
	})
	s.check(s.AwaitResult(1, "SUCCESS"))
	for _, sku := range []string{"bolts", "nuts", "washers"} {
		if count := strings.Count(robot.Output(), "picked "+sku); count != 1 {
			t.Errorf("the %s were picked %d times", sku, count)
		}
	}
	if box := s.world.Pose("box"); distance(s.robot(), 1.2, 2) > 0.1 || distance(box, 2.6, 1) > 0.1 {
		t.Error("the robot is not at the last station, or the box is not back on its stand")
	}
}

func TestSimbotFindsGazeboOnAnotherDiscoveryPort(t *testing.T) {
	s := newScene(t)
	s.Setenv("GZ_DISCOVERY_MSG_PORT", "10417")
	s.mission(rig.World, rig.PickAndPlace)
	s.await("the robot to drive", func() bool { return s.X > 0.4 })
}
