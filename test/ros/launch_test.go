//go:build ros

package ros_test

import (
	"os"
	"strconv"
	"strings"
	"syscall"
	"testing"
)

func TestRunWithoutArguments(t *testing.T) {
	each(t, func(g graph) {
		g.start("run", "btexec", "btexec").Expect(g, "no tree is loaded")
		g.until("^/bt_executor$", "node", "list")
	})
}

func TestRunWithRemaps(t *testing.T) {
	each(t, func(g graph) {
		g.start("run", "btexec", "btexec", "--ros-args", "-r", "__node:=brain", "-r", "__ns:=/robot1",
			"-r", "emergency_stop:=/base/stop", "-r", "~/status:=state",
			"-p", "tree_file:=testdata/guarded.xml", "-p", "leaves_files:=[testdata/leaves.yaml]")
		g.until("/robot1/navigate_to_pose: ", "node", "info", "/robot1/brain").says(
			"/base/stop: std_msgs", "/robot1/state: btexec/msg/Status", "/robot1/brain/start: ")
	})
}

func TestLaunchArguments(t *testing.T) {
	each(t, func(g graph) {
		g.start("launch", "btexec", "executor.launch.py", "namespace:=robot1", "tree:=testdata/threshold.xml",
			"params_file:=testdata/params.yaml", "use_sim_time:=true", "log_level:=debug")
		g.until("^/robot1/bt_executor$", "node", "list")
		g.ros2("param", "dump", "/robot1/bt_executor").says(
			`tick_rate: 20\.0`, `tree_file: .*threshold\.xml`, "use_sim_time: true", "level: 15", `place: "?caf(é|\\xE9)`)
	})
}

func TestLaunchTakesDataAndPackageURLs(t *testing.T) {
	each(t, func(g graph) {
		g.start("launch", "btexec", "executor.launch.py", "tree:=package://btexec/config/pick_and_place.xml", "data:=testdata/site.yaml").
			Expect(g, "waiting to start")
		g.until("gate", "param", "get", "/bt_executor", "blackboard.station")
	})
}

func TestLaunchRefusesBadInputOnce(t *testing.T) {
	each(t, func(g graph) {
		g.ros2("launch", "btexec", "executor.launch.py", "params_file:=missing.yaml").says(`missing\.yaml: no such file`)
		g.ros2("launch", "btexec", "executor.launch.py", "tree:=testdata/faulty.xml").says(`faulty\.xml:2: `, "exit code 2")
	})
}

func TestLaunchRespawnsAndStopsOnCtrlC(t *testing.T) {
	each(t, func(g graph) {
		server := g.server("rclpy")
		launch := g.start("launch", "testdata/group.launch.xml")
		started := func() int {
			pid, _ := strconv.Atoi(launch.Expect(g, `process started with pid \[(\d+)\]`)[1])
			return pid
		}
		pid := started()
		for crashes := range 2 {
			goal := g.goalOn(server)
			if err := syscall.Kill(pid, syscall.SIGKILL); err != nil {
				g.Fatal(err)
			}
			server.Expect(g, "end "+goal+" canceled")
			pid = started()
			launch.Expect(g, "after a crash.*start")
			g.until("state: idle", "topic", "echo", "--once", "/robot1/bt_executor/status", "btexec/msg/Status")
			if goals := strings.Count(server.Output(), "\nstart "); goals != crashes+1 {
				g.Fatalf("the respawned node started by itself: %d goals", goals)
			}
			g.ros2("service", "call", "/robot1/bt_executor/start", "std_srvs/srv/Trigger").says("success=True")
		}
		goal := g.goalOn(server)

		launch.Signal(g, os.Interrupt)
		server.Expect(g, "end "+goal+" canceled")
		launch.Expect(g, "process has finished cleanly")
		if launch.Wait(g); strings.Contains(launch.Output(), "escalating") {
			g.Error("launch had to escalate from SIGINT")
		}
	})
}

func TestAFreshLaunchStartsAfterACrash(t *testing.T) {
	each(t, func(g graph) {
		server := g.server("rclpy")
		first := g.start("launch", "testdata/group.launch.xml")
		goal := g.goalOn(server)
		first.Kill()
		server.Expect(g, "end "+goal+" canceled")
		g.start("launch", "testdata/group.launch.xml")
		g.goalOn(server)
	})
}

func TestLaunchWithSimbot(t *testing.T) {
	each(t, func(g graph) {
		launch := g.start("launch", "btexec", "simbot.launch.py", "params_file:=testdata/retry.yaml",
			"tree:=../../config/pick_and_place.xml")
		launch.Expect(g, "ended in SUCCESS")
		g.until("^/sim/simbot$", "node", "list").says("^/sim/bt_executor$")
		if topics := g.ros2("topic", "list"); topics.matches("^/(tf|odom|emergency_stop)") {
			g.Errorf("the simulation uses a real robot's topics:\n%s", topics.text)
		}
		g.ros2("action", "send_goal", "/sim/gripper_command", "control_msgs/action/GripperCommand", "command: {position: 0.04}").says(
			"reached_goal: true", "SUCCEEDED")
	})
}
