package navigator

import (
	"crypto/rand"
	"fmt"

	"github.com/btexec/btexec/internal/runtime/actionclient"
	"github.com/btexec/btexec/pkg/ros"
	"github.com/btexec/btexec/pkg/script"
)

// listenToGoalPose makes each pose on goal_pose, where RViz publishes, a goal of the node's own
// navigate_to_pose, so that anyone can follow or cancel it there.
func listenToGoalPose(node *ros.Node) error {
	action, err := node.Types().Action("nav2_msgs/action/NavigateToPose")
	if err != nil {
		return err
	}
	poseType, err := node.Types().Message("geometry_msgs/msg/PoseStamped")
	if err != nil {
		return err
	}
	client, err := actionclient.New(node, toPose, action, actionclient.Handlers{})
	if err != nil {
		return err
	}
	send := func(payload []byte) error {
		pose, err := poseType.Decode(payload)
		if err != nil {
			return err
		}
		goal, err := action.Goal.Marshal(nil, struct{ Pose script.Value }{pose})
		if err != nil {
			return err
		}
		var id ros.GoalID
		rand.Read(id[:])
		return client.SendGoal(id, goal)
	}
	// The subscription is volatile: a pose that was latched long ago must not set the robot off.
	_, err = node.Subscribe("goal_pose", poseType, ros.DefaultQoS, func(payload []byte, _ ros.GUID) {
		if err := send(payload); err != nil {
			node.Warn(fmt.Errorf("dropped a pose on goal_pose: %w", err))
		}
	})
	return err
}
