//go:build ros

package ros_test

import (
	"testing"

	"github.com/btexec/btexec/internal/testkit/actor"
)

func TestTheROS2CommandChoosesATree(t *testing.T) {
	onFloor(t, func(f floor) {
		const runTree = "btexec/action/RunTree"
		f.run(actor.Mission{
			Tree: `<root><BehaviorTree ID="Drive"><Drive/></BehaviorTree>
				<BehaviorTree ID="Add"><Script code="sum := a + b"/></BehaviorTree></root>`,
			Params: []string{"serve.type:=" + runTree},
		}).Expect(f, "serving /bt_executor/run_tree")
		client := f.net.Start(f, "ros2", "action", "send_goal", "/bt_executor/run_tree", runTree, `{tree: Add, arguments: "{a: 1, b: 2}"}`)
		client.Expect(f, `"sum":3`)
		client.Expect(f, "SUCCEEDED")
	})
}
