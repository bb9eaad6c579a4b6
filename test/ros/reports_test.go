//go:build ros

package ros_test

import (
	"os"
	"testing"
)

func TestGraph(t *testing.T) {
	each(t, func(g graph) {
		node := g.executor("guarded.xml", "blackboard.seconds:=0.0")
		g.until("/navigate_to_pose: nav2_msgs/action/NavigateToPose", "node", "info", "/bt_executor").says(
			"/emergency_stop: std_msgs/msg/Bool", "/bt_executor/status: btexec/msg/Status", "/bt_executor/start: std_srvs/srv/Trigger")
		g.ros2("node", "list", "--no-daemon", "--spin-time", "5").says("^/bt_executor$")
		g.ros2("interface", "show", "btexec/msg/Transitions").says("uint32 node")

		node.Signal(g, os.Interrupt)
		if status := node.Wait(g); status != 0 {
			g.Errorf("exit status %d after SIGINT", status)
		}
		g.until(`\A\z|\AWARN.*\n\z`, "node", "list")
	})
}

func TestReports(t *testing.T) {
	each(t, func(g graph) {
		server := g.server("rclpy")
		g.executor("guarded.xml", "blackboard.seconds:=0.0", "tick_rate:=20")
		status := g.echo("/bt_executor/status", "btexec/msg/Status")
		transitions := g.echo("/bt_executor/transitions", "btexec/msg/Transitions")
		diagnostics := g.echo("/diagnostics", "diagnostic_msgs/msg/DiagnosticArray")
		rosout := g.echo("/rosout", "rcl_interfaces/msg/Log")
		status.Expect(g, `state: waiting(?s:.*)waiting_for:\n- .*emergency_stop`)
		diagnostics.Expect(g, "IsClear is unknown")
		g.until("Subscription count: 1", "topic", "info", "/bt_executor/transitions")

		g.estop("false")
		g.goalOn(server)
		status.Expect(g, `running:\n- Drive`)
		transitions.Expect(g, `name: Drive\s+status: RUNNING`)
		diagnostics.Expect(g, `achieved rate \(Hz\)\s+value: '(19|20)\.`)
		rosout.Expect(g, `level: 20\nname: bt_executor\nmsg: run 1 of guarded started`)

		g.estop("true")
		transitions.Expect(g, `name: Drive\s+status: HALTED\s+cause: .*IsClear`)
		status.Expect(g, "result: FAILURE")
	})
}
