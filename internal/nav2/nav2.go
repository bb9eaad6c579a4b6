// Package nav2 has the nodes of Nav2's trees that a leaves file cannot declare.
// config/leaves/nav2.yaml declares the rest, and docs/nav2.md lists both.
//
//	controllers.go  RateController and the other decorators that pace their child
//	triggers.go     GoalUpdated and the other conditions that succeed when something has happened
//	progress.go     IsGoalNearby and TruncatePathLocal
//	cancel.go       CancelControl and its siblings
//	functions.go    the functions that the declarations call; goals.go has those of goals, path.go reads paths
//	robot.go        what the nodes know of the world
//	bond.go         the heartbeat that Nav2's lifecycle manager wants of a managed node
//	ports.go        ports that several nodes have
//
// Every other file holds the node that it is named after.
package nav2

import (
	"slices"

	"github.com/btexec/btexec/internal/nav2/tf"
	"github.com/btexec/btexec/internal/runtime/leaf"
	"github.com/btexec/btexec/pkg/bt"
	"github.com/btexec/btexec/pkg/executor"
	"github.com/btexec/btexec/pkg/leaves"
)

// Extension adds the nodes and functions to one executor, which must have frames' extension too.
func Extension(frames *tf.Frames) executor.Extension {
	r := &robot{frames: frames}
	located := []*bt.Manifest{r.needsPose(r.distanceControllerType()), r.needsPose(r.distanceTraveledType()), r.needsPose(r.isGoalNearbyType())}
	types := slices.Concat(located, cancelTypes(), []*bt.Manifest{
		pipelineSequenceType, nonblockingSequenceType, recoveryNodeType, persistentSequenceType, r.pauseResumeControllerType(),
		r.isStoppedType("IsStopped"), r.isStoppedType("CheckStopStatus"),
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
			return attachBond(e)
		},
	}
}

// needsPose makes a type of node keep a run from starting while it cannot tell where the robot is.
func (r *robot) needsPose(m *bt.Manifest) *bt.Manifest {
	build := m.Build
	m.Build = func(b *bt.Builder) (bt.Behavior, error) {
		b.Attach(poseNeed{r.frames, b.Port(baseFramePort.Name), b.Port(globalFramePort.Name)})
		return build(b)
	}
	return m
}

type poseNeed struct {
	frames       *tf.Frames
	base, global *bt.Port
}

// Prepare implements leaf.Preparer.
func (p poseNeed) Prepare() leaf.Need {
	if _, err := p.frames.Lookup(p.base.Value().Text(), p.global.Value().Text()); err != nil {
		return leaf.Need{What: err.Error()}
	}
	return leaf.Need{}
}
