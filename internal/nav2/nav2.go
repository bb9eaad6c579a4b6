// Package nav2 has the nodes of Nav2's trees that a leaves file cannot declare. It uses only the
// public API of package bt. config/leaves/nav2.yaml declares the rest, and docs/nav2.md lists both.
//
//	controllers.go  RateController and the other decorators that pace their child
//	triggers.go     GoalUpdated and the other conditions that succeed when something has happened
//	progress.go     IsGoalNearby and TruncatePathLocal
//	cancel.go       CancelControl and its siblings
//	functions.go    the functions that the declarations call; goals.go has those of goals, path.go reads paths
//	robot.go        what the nodes know of the world, and GoalUpdater
//	ports.go        ports that several nodes have
//
// Every other file holds the node that it is named after.
package nav2

import (
	"slices"

	"github.com/btexec/btexec/internal/nav2/tf"
	"github.com/btexec/btexec/pkg/bt"
	"github.com/btexec/btexec/pkg/executor"
	"github.com/btexec/btexec/pkg/leaves"
)

// Extension adds the nodes and functions to one executor, which must have frames' extension too.
func Extension(frames *tf.Frames) executor.Extension {
	r := &robot{frames: frames}
	located := []*bt.Manifest{r.distanceControllerType(), r.distanceTraveledType(), r.isGoalNearbyType()}
	types := slices.Concat(located, r.cancelTypes(), []*bt.Manifest{
		pipelineSequenceType, nonblockingSequenceType, recoveryNodeType,
		rateControllerType, r.speedControllerType(), goalUpdatedControllerType,
		singleTriggerType, r.goalUpdaterType(), r.pathLongerOnApproachType(),
		goalUpdatedType, globalUpdatedGoalType, timeExpiredType, pathExpiringTimerType, r.truncatePathLocalType(),
	})
	return executor.Extension{
		Register: func(c *leaves.Catalog) error {
			r.addFunctions(c.Functions)
			for _, m := range append(slices.Clip(types), roundRobinType(c.Types)) {
				if c.Nodes.Lookup(m.Tag) == nil { // a user's own node keeps its tag
					c.Nodes.Replace(m)
				}
			}
			return nil
		},
		Attach: func(e *executor.Executor) error {
			r.node, r.executor = e.Node(), e
			e.Observe(r.waitForPose(located))
			return nil
		},
	}
}

// waitForPose keeps a run from starting while a node of the given types cannot tell where the robot is.
func (r *robot) waitForPose(types []*bt.Manifest) executor.Hooks {
	var nodes []*bt.Node
	return executor.Hooks{
		Loaded: func(tree *bt.Tree) {
			if nodes = nil; tree != nil {
				nodes = slices.DeleteFunc(slices.Collect(tree.Nodes()), func(n *bt.Node) bool { return !slices.Contains(types, n.Manifest()) })
			}
		},
		Waiting: func() []string {
			for _, n := range nodes {
				base, global := n.Port(baseFramePort.Name).Value(), n.Port(globalFramePort.Name).Value()
				if _, err := r.frames.Lookup(base.Text(), global.Text()); err != nil {
					return []string{err.Error()}
				}
			}
			return nil
		},
	}
}
