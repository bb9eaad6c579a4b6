package serve

import (
	"errors"
	"slices"
	"time"

	"github.com/btexec/btexec/pkg/ros"
	"github.com/btexec/btexec/pkg/rosmsg"
)

// The values of serve.on_new_goal.
const (
	preemptRun = "preempt"
	updateRun  = "update"
	rejectGoal = "reject"
)

// The groups of parameters that hold expressions.
const (
	setGroup      = "serve.set"
	feedbackGroup = "serve.feedback"
	resultGroup   = "serve.result"
)

const acceptIf, doneIf = "serve.accept_if", "serve.done_if"

type config struct {
	params *ros.Params
	name   string
	action *rosmsg.Action // nil if nothing is served
	groups map[string][]ros.Setting
}

func (c *config) declare(node *ros.Node) (err error) {
	c.params, c.groups = node.Params(), map[string][]ros.Setting{}
	err = errors.Join(
		c.params.Declare(
			ros.Param{Name: "serve.action", Default: "", ReadOnly: true, Description: "The name of an action whose goals run the tree."},
			ros.Param{Name: "serve.type", Default: "", ReadOnly: true, Description: "The type of serve.action."},
			ros.Param{Name: acceptIf, Default: "", ReadOnly: true, Description: "A condition that a goal must meet."},
			ros.Param{Name: doneIf, Default: "", ReadOnly: true, Description: "What shows that a run has served a goal that it took over."},
			ros.Param{
				Name: "serve.on_new_goal", Default: preemptRun, Choices: []string{preemptRun, updateRun, rejectGoal},
				Description: "What a goal does during a run: start the tree over, change the running tree's blackboard, or be rejected.",
			},
			ros.Param{Name: "serve.feedback_rate", Default: 10.0, Min: 0.01, Max: 1000, Description: "Feedback messages per second, from the next goal on."},
		),
		c.declareGroup(setGroup, "An expression for a blackboard entry, evaluated for each goal."),
		c.declareGroup(feedbackGroup, "An expression for a field of the feedback."),
		c.declareGroup(resultGroup, "An expression for a field of the result."),
	)
	c.name = ros.ParamAs[string](c.params, "serve.action")
	switch typeName := ros.ParamAs[string](c.params, "serve.type"); {
	case err != nil:
	case c.name == "" && typeName != "":
		err = c.fault("serve.type", errors.New("serve.action must name the action too"))
	case c.name != "" && typeName == "":
		err = c.fault("serve.action", errors.New("serve.type must give its type, such as nav2_msgs/action/NavigateToPose"))
	case c.name != "":
		c.action, err = node.Types().Action(typeName)
		err = c.fault("serve.type", err)
	}
	return err
}

func (c *config) declareGroup(prefix, description string) error {
	starting := true
	defer func() { starting = false }()
	find := func(key string) int {
		return slices.IndexFunc(c.groups[prefix], func(s ros.Setting) bool { return s.Name == key })
	}
	return c.params.DeclareGroup(ros.ParamGroup{
		Prefix: prefix, Description: description,
		Keys: func() (keys []string) {
			for _, s := range c.groups[prefix] {
				keys = append(keys, s.Name)
			}
			return keys
		},
		Get: func(key string) any {
			if i := find(key); i >= 0 {
				return c.groups[prefix][i].Value
			}
			return nil
		},
		Check: func(key string, value any) error {
			if i := find(key); starting || i >= 0 && text(c.groups[prefix][i].Value) == text(value) {
				return nil
			}
			return errors.New("it can only be given at start")
		},
		Set: func(key string, value any) {
			if find(key) < 0 {
				c.groups[prefix] = append(c.groups[prefix], ros.Setting{Name: key, Value: value})
			}
		},
	})
}

// text returns a parameter as an expression; a number or a list stands for itself.
func text(value any) string { return ros.ValueOfParam(value).String() }

// fault puts an error, if there is one, at the place that gave a parameter.
func (c *config) fault(name string, err error) error {
	if err == nil {
		return nil
	}
	given, _ := c.params.Given(name)
	return given.Pos.Errorf("parameter %s: %v", name, err)
}

func (c *config) onNewGoal() string { return ros.ParamAs[string](c.params, "serve.on_new_goal") }

func (c *config) feedbackPeriod() time.Duration {
	return time.Duration(float64(time.Second) / ros.ParamAs[float64](c.params, "serve.feedback_rate"))
}
