//go:build ros

package ros_test

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

func TestParamVerbs(t *testing.T) {
	each(t, func(g graph) {
		node := g.executor("threshold.xml", "blackboard.level:=15")
		g.ros2("param", "list", "/bt_executor").says("^  tick_rate$", "^  use_sim_time$", `^  blackboard\.level$`)
		g.ros2("param", "describe", "/bt_executor", "tick_rate").says("Type: double", "Ticks per second", "Max value: 10000")
		g.get("no_such").says("not set")
		for _, rate := range []string{"25", "25.0"} {
			g.set("tick_rate", rate).says("successful")
		}
		node.Expect(g, "tick_rate.*25")
		for value, reason := range map[string]string{"0": "0.01", ".nan": "NaN", "fast": "number"} {
			g.set("tick_rate", value).says("failed.*" + reason)
		}
		g.set("blackboard.level", "high").says("failed.*number")
		g.set("tick_rat", "5").says("failed.*tick_rate")
		g.ros2("service", "call", "/bt_executor/set_parameters_atomically", "rcl_interfaces/srv/SetParametersAtomically",
			"parameters: [{name: tick_rate, value: {type: 3, double_value: 10}}, {name: on_finish, value: {type: 4, string_value: dance}}]",
		).says("successful=False", "on_finish")
		g.get("tick_rate").says(`Double value is: 25\.0`)

		// What dump writes, load takes back.
		dump := g.ros2("param", "dump", "/bt_executor")
		dump.says(`tick_rate: 25\.0`, "level: 15")
		text := strings.Replace(dump.text[max(0, strings.Index(dump.text, "/bt_executor:")):], "level: 15", "level: 5", 1)
		// Humble's `ros2 param load` crashes on an empty text, before it calls any node.
		text = regexp.MustCompile(`.*: ''\n`).ReplaceAllString(text, "")
		file := filepath.Join(g.TempDir(), "dump.yaml")
		if err := os.WriteFile(file, []byte(text), 0o600); err != nil {
			g.Fatal(err)
		}
		load := g.ros2("param", "load", "/bt_executor", file)
		load.says("blackboard.level successful")
		if load.matches("failed") {
			g.Errorf("loading a dump:\n%s", load.text)
		}
		node.Expect(g, "ended in FAILURE.*level > 10")
	})
}

func TestParameterEvents(t *testing.T) {
	each(t, func(g graph) {
		g.executor("hour.xml")
		events := g.echo("/parameter_events", "rcl_interfaces/msg/ParameterEvent")
		g.until("_ros2cli_\\d+", "topic", "info", "--verbose", "/parameter_events")
		g.set("tick_rate", "25").says("successful")
		events.Expect(g, `node: /bt_executor\nnew_parameters: \[\]\nchanged_parameters:\n- name: tick_rate(?s:.*)double_value: 25\.0`)
	})
}

func TestSwitchingTrees(t *testing.T) {
	each(t, func(g graph) {
		server := g.server("rclpy")
		node := g.executor("drive.xml")
		goal := g.goalOn(server)
		g.set("tree_file", "testdata/faulty.xml").says(`failed.*faulty\.xml:2: .*Driev`)
		if strings.Contains(server.Output(), "end ") {
			g.Error("a refused tree ended the goal")
		}
		g.set("tree_file", "testdata/hour.xml").says("successful")
		server.Expect(g, "end "+goal+" canceled")
		node.Expect(g, "run 2 of hour started")
	})
}

func TestSimTime(t *testing.T) {
	each(t, func(g graph) {
		node := g.executor("hour.xml", "use_sim_time:=true")
		node.Expect(g, "no message on /clock")
		for _, step := range [][2]string{{"100", "run 1 of hour started"}, {"3701", "ended in SUCCESS"}} {
			// The publisher stays after its last message, since a clock that leaves ends the run.
			clock := g.start("topic", "pub", "--rate", "20", "--times", "20", "--keep-alive", "600",
				"/clock", "rosgraph_msgs/msg/Clock", "clock: {sec: "+step[0]+"}")
			node.Expect(g, step[1])
			clock.Expect(g, "publishing #20")
		}
	})
}
