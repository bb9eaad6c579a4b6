//go:build ros

package ros_test

import (
	"os"
	"testing"
)

func TestEmergencyStopCancelsGoal(t *testing.T) {
	for _, library := range []string{"rclpy", "rclcpp"} {
		t.Run(library, func(t *testing.T) {
			each(t, func(g graph) {
				server := g.server(library)
				node := g.executor("guarded.xml", "blackboard.seconds:=0.0")
				node.Expect(g, "waiting to start.*emergency_stop")

				released := g.estop("false")
				goal := g.goalOn(server)
				g.until(`1\.5`, "param", "get", "/bt_executor", "blackboard.remaining")
				pressed := g.estop("true")
				server.Expect(g, "end "+goal+" canceled")
				node.Expect(g, "ended in FAILURE: IsClear")

				pressed.Signal(g, os.Interrupt)
				pressed.Wait(g)
				released.Signal(g, os.Interrupt)
				released.Wait(g)
				g.estop("false").Expect(g, "publishing #20")
				g.set("blackboard.seconds", "0.1").says("successful")
				g.trigger("start").says("success=True")
				// Each ros2 command is a node of another name, so the one that pressed is still missed.
				node.Expect(g, "waiting to start: .* "+departure(g.net)+".*forget_publishers")
				g.trigger("forget_publishers").says("success=True")
				server.Expect(g, "end "+g.goalOn(server)+" succeeded")
				node.Expect(g, "ended in SUCCESS")
			})
		})
	}
}

func TestControlServices(t *testing.T) {
	each(t, func(g graph) {
		server := g.server("rclpy")
		g.executor("drive.xml")
		for _, step := range [][2]string{{"pause", "resume"}, {"stop", "start"}} {
			goal := g.goalOn(server)
			g.trigger(step[0]).says("success=True")
			server.Expect(g, "end "+goal+" canceled")
			g.trigger(step[1]).says("success=True")
		}
		goal := g.goalOn(server)
		g.trigger("start").says("success=False", "already running")
		g.trigger("reload").says("success=True")
		server.Expect(g, "end "+goal+" canceled")
		g.goalOn(server)
	})
}

func TestKilledServerFailsItsLeaf(t *testing.T) {
	each(t, func(g graph) {
		server := g.server("rclpy")
		node := g.executor("drive.xml", "on_finish:=retry")
		g.goalOn(server)
		server.Kill()
		node.Expect(g, "ended in FAILURE: Drive")
		g.goalOn(g.server("rclpy"))
	})
}

func TestSecurity(t *testing.T) {
	each(t, func(open graph) {
		secured := graph{open.T, open.net.Secured(open, map[string]string{"/": "*"})}
		server := secured.server("rclpy")
		node := secured.net.Start(open, open.program("btexec", "btexec"), "run", "testdata/drive.xml", "--leaves", "testdata/leaves.yaml")
		goal := secured.goalOn(server)
		if nodes := open.ros2("node", "list"); nodes.matches("bt_executor") {
			open.Errorf("a participant without keys sees the node:\n%s", nodes.text)
		}
		secured.trigger("stop").says("success=True")
		server.Expect(open, "end "+goal+" canceled")
		node.Expect(open, "cancel confirmed")
	})
}

func TestServedTree(t *testing.T) {
	const action = "nav2_msgs/action/NavigateToPose"
	each(t, func(g graph) {
		server := g.server("rclpy")
		g.executor("guarded.xml", "serve.action:=mission", "serve.type:="+action,
			"serve.set.seconds:=pose.pose.position.x", "serve.feedback.distance_remaining:=remaining")
		g.estop("false")
		g.until("^/mission$", "action", "list")
		g.until("Action servers: 1\\s+/bt_executor", "action", "info", "/mission")

		client := g.start("action", "send_goal", "--feedback", "/mission", action, "{}")
		goal := g.goalOn(server)
		client.Expect(g, `(?s)(distance_remaining: 1\.5.*?){3}`)
		// On Ctrl-C, Jazzy's send_goal shuts its node down while it cancels, and on Zenoh the cancel is then lost.
		g.ros2("service", "call", "/mission/_action/cancel_goal", "action_msgs/srv/CancelGoal").says("return_code=0")
		server.Expect(g, "end "+goal+" canceled")
		client.Expect(g, "CANCELED")

		g.ros2("action", "send_goal", "/mission", action, "pose: {pose: {position: {x: 0.1}}}").says("SUCCEEDED")
	})
}

func TestLifecycle(t *testing.T) {
	each(t, func(g graph) {
		server := g.server("rclpy")
		g.executor("drive.xml", "lifecycle:=true")
		change := func(transition, state string) {
			g.ros2("lifecycle", "set", "/bt_executor", transition).says("Transitioning successful")
			g.ros2("lifecycle", "get", "/bt_executor").says("^" + state + " ")
		}
		g.until("^/bt_executor$", "lifecycle", "nodes")
		g.ros2("lifecycle", "list", "/bt_executor").says(`configure \[1\]`, `shutdown \[5\]`)
		g.trigger("start").says("success=False", "not active")
		change("configure", "inactive")
		change("activate", "active")
		goal := g.goalOn(server)
		change("deactivate", "inactive")
		server.Expect(g, "end "+goal+" canceled")
		change("cleanup", "unconfigured")
		change("shutdown", "finalized")
	})
}
