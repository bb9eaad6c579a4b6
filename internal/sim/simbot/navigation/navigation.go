// Package navigation gives simbot the servers that Nav2's trees call, under Nav2's names and in the
// interface layouts of the node's registry. They are stand-ins: there is no map, paths are straight,
// and an obstacle is a switch.
//
//	navigation.go  the obstacle, and the services
//	planner.go     compute_path_to_pose, compute_path_through_poses, compute_route, smooth_path
//	controller.go  follow_path
//	behaviors.go   spin, wait, backup, drive_on_heading
package navigation

import (
	"errors"
	"time"

	"github.com/btexec/btexec/internal/sim/simbot"
	"github.com/btexec/btexec/pkg/ros"
)

type servers struct {
	node    *ros.Node
	robot   *simbot.Robot
	blocked bool
}

// Serve adds the servers to a robot's node. The service set_path_blocked puts an obstacle in the
// way, and the parameter unblocked_by names the recovery that removes it.
func Serve(node *ros.Node, robot *simbot.Robot) error {
	s := &servers{node: node, robot: robot}
	return errors.Join(
		node.Params().Declare(ros.Param{
			Name: "unblocked_by", Default: "spin", Choices: []string{"clear_costmap", "spin", "wait", "backup", "nothing"},
			Description: "The recovery that removes an obstacle.",
		}, ros.Param{Name: "planning_time", Default: 20 * time.Millisecond, Max: 3600, Description: "Seconds that a planner takes."}),
		service(node, "set_path_blocked", "std_srvs/srv/SetBool", s.setBlocked),
		service(node, "is_path_valid", "nav2_msgs/srv/IsPathValid", s.isPathValid),
		service(node, "global_costmap/clear_entirely_global_costmap", "nav2_msgs/srv/ClearEntireCostmap", s.clearCostmap),
		service(node, "local_costmap/clear_entirely_local_costmap", "nav2_msgs/srv/ClearEntireCostmap", s.clearCostmap),
		simbot.ServeAction(robot, "compute_path_to_pose", "nav2_msgs/action/ComputePathToPose", s.planToPose),
		s.serveThroughPoses(),
		simbot.ServeAction(robot, "compute_route", "nav2_msgs/action/ComputeRoute", s.route),
		simbot.ServeAction(robot, "smooth_path", "nav2_msgs/action/SmoothPath", s.smooth),
		simbot.ServeAction(robot, "follow_path", "nav2_msgs/action/FollowPath", s.follow),
		simbot.ServeAction(robot, "spin", "nav2_msgs/action/Spin", s.spin),
		simbot.ServeAction(robot, "wait", "nav2_msgs/action/Wait", s.wait),
		simbot.ServeAction(robot, "backup", "nav2_msgs/action/BackUp", s.backUp),
		simbot.ServeAction(robot, "drive_on_heading", "nav2_msgs/action/DriveOnHeading", s.driveOnHeading),
	)
}

func service[In, Out any](node *ros.Node, name, typeName string, handle func(In) Out) error {
	_, err := ros.Serve(node, name, typeName, handle)
	return err
}

func (s *servers) setBlocked(request struct{ Data bool }) struct{ Success bool } {
	if s.blocked = request.Data; s.blocked {
		s.node.Log().Info("the path is blocked")
	} else {
		s.node.Log().Info("the path is clear")
	}
	return struct{ Success bool }{true}
}

func (s *servers) recovered(by string) {
	if s.blocked && by == ros.ParamAs[string](s.node.Params(), "unblocked_by") {
		s.setBlocked(struct{ Data bool }{false})
	}
}

func (s *servers) clearCostmap(struct{}) struct{ Success bool } {
	s.node.Log().Info("costmap cleared")
	s.recovered("clear_costmap")
	return struct{ Success bool }{true}
}

func (s *servers) isPathValid(request struct{ Path path }) struct{ Success, IsValid bool } {
	return struct{ Success, IsValid bool }{true, !s.blocked && len(request.Path.Poses) > 0}
}

// A failure is an error with the code that Jazzy's results carry.
type failure struct {
	code  uint16
	cause string
}

func (f *failure) Error() string { return f.cause }

// A result serves every action here; each takes the fields that it has.
type result struct {
	Path         path
	Route        route
	WasCompleted bool
	ErrorCode    uint16
	ErrorMsg     string
}

// resultOf returns a Task.Result that reports an error with no code of its own as unknown.
func resultOf(p path, unknown uint16) func(error) any {
	return func(err error) any {
		if err == nil {
			return result{Path: p, WasCompleted: true}
		}
		code := unknown
		if f, ok := errors.AsType[*failure](err); ok {
			code = f.code
		}
		return result{ErrorCode: code, ErrorMsg: err.Error()}
	}
}
