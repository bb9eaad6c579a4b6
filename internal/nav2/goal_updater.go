package nav2

import (
	"errors"

	"github.com/btexec/btexec/pkg/bt"
	"github.com/btexec/btexec/pkg/executor"
	"github.com/btexec/btexec/pkg/ros"
	"github.com/btexec/btexec/pkg/rosmsg"
	"github.com/btexec/btexec/pkg/script"
)

const goalsType = "nav_msgs/msg/Goals"

// An update is the newest message on one of GoalUpdater's topics. It is kept for the current run
// only: it must not lead the robot off on a later goal, which may have no stamp.
type update struct {
	subscription *ros.Subscription
	newest       script.Value
}

func (u *update) listen(r *robot, topic, typeName string) (err error) {
	if u.subscription != nil {
		return nil
	}
	u.subscription, err = ros.Listen(r.node, topic, typeName, func(message script.Value) {
		noGoals := typeName == goalsType && len(message.Get("goals").Items()) == 0
		if r.executor.State() != executor.Idle && !noGoals {
			u.newest = message
		}
	})
	return err
}

// pass writes the newer of the update and the input to the output.
func (u *update) pass(input, output *bt.Port) {
	if stamp(u.newest) > stamp(input.Value()) {
		output.Set(u.newest)
	} else if input.IsSet() {
		output.Set(input.Value())
	}
}

func stamp(message script.Value) float64 { return rosmsg.Seconds(message.Get("header", "stamp")) }

func (r *robot) goalUpdaterType() *bt.Manifest {
	return &bt.Manifest{
		Tag: "GoalUpdater", Kind: bt.KindDecorator,
		Description: "Gives its child the goal and the goals, or the last on the topics goal_update and goals_update if their stamps are later.",
		Ports: []bt.PortInfo{
			messagePort("input_goal", bt.In, poseType, "The original goal."),
			messagePort("output_goal", bt.Out, poseType, "The newer of the two."),
			messagePort("input_goals", bt.In, goalsType, "The original goals."),
			messagePort("output_goals", bt.Out, goalsType, "The newer of the two."),
		},
		Traits: bt.Traits{Declared: true},
		Build: func(b *bt.Builder) (bt.Behavior, error) {
			b.AtEnd(func() { r.goalUpdate.newest, r.goalsUpdate.newest = script.Value{}, script.Value{} })
			inputGoal, outputGoal := b.Port("input_goal"), b.Port("output_goal")
			inputGoals, outputGoals := b.Port("input_goals"), b.Port("output_goals")
			return bt.TickFunc(func(n *bt.Node) bt.Status {
				r.goalUpdate.pass(inputGoal, outputGoal)
				r.goalsUpdate.pass(inputGoals, outputGoals)
				return n.Child(0).Tick()
			}), r.listenToUpdates()
		},
	}
}

func (r *robot) listenToUpdates() error {
	if !r.live() {
		return nil
	}
	err := r.goalUpdate.listen(r, setting(r, "goal_updater_topic", "goal_update"), poseType)
	if _, unknown := r.node.Types().Message(goalsType); unknown != nil { // before Kilted
		return err
	}
	return errors.Join(err, r.goalsUpdate.listen(r, setting(r, "goals_updater_topic", "goals_update"), goalsType))
}
