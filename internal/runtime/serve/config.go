package serve

import (
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/btexec/btexec/pkg/ros"
	"github.com/btexec/btexec/pkg/rosmsg"
)

// The values of serve.on_new_goal, on_other_tree and on_other_action.
const (
	preemptRun = "preempt"
	updateRun  = "update"
	rejectGoal = "reject"
	abortGoal  = "abort"
	asNewGoal  = "auto" // on_new_goal decides
)

// The keys of one action's parameters that hold an expression, and the groups that hold several.
const (
	acceptKey    = "accept_if"
	doneKey      = "done_if"
	treeKey      = "tree"
	argumentsKey = "arguments"

	setGroup      = "set"
	feedbackGroup = "feedback"
	resultGroup   = "result"
)

const (
	firstPrefix = "serve"
	runTreeType = "btexec/action/RunTree"
)

// A config is the parameters of one served action.
type config struct {
	params *ros.Params
	prefix string // serve, or serve.NAME
	name   string
	action *rosmsg.Action // nil if nothing is served
	groups map[string][]ros.Setting
}

// declareAll declares the parameters, and returns those of each action that is served.
func declareAll(node *ros.Node) (served []*config, err error) {
	first := &config{params: node.Params(), prefix: firstPrefix}
	list := first.param("actions")
	err = first.params.Declare(ros.Param{
		Name: list, Default: []string{}, ReadOnly: true,
		Description: "Names for further served actions. Each has the parameters of the first under serve.NAME.",
	})
	configs := []*config{first}
	for _, name := range ros.ParamAs[[]string](first.params, list) {
		if name != "" { // `ros2 launch` cannot pass an empty list
			configs = append(configs, &config{params: first.params, prefix: first.param(name)})
		}
	}
	for _, c := range configs {
		err = errors.Join(err, c.declare(node.Types()))
		if c.action != nil {
			served = append(served, c)
		} else if c != first && err == nil {
			err = c.fault(list, fmt.Errorf("%s and %s must be set", c.param("action"), c.param("type")))
		}
	}
	return served, err
}

func (c *config) param(key string) string { return c.prefix + "." + key }

func (c *config) text(key string) string { return ros.ParamAs[string](c.params, c.param(key)) }

func (c *config) declareText(key, initial, description string) error {
	return c.params.Declare(ros.Param{Name: c.param(key), Default: initial, ReadOnly: true, Description: description})
}

func (c *config) declare(types *rosmsg.Registry) (err error) {
	if err := c.declareText("type", "", "The type of "+c.param("action")+"."); err != nil {
		return err
	}
	if typeName := c.text("type"); typeName != "" {
		if c.action, err = types.Action(typeName); err != nil {
			return c.fault(c.param("type"), err)
		}
	}
	var name, tree, arguments string
	if c.action != nil && c.action.Name == runTreeType {
		name, tree, arguments = "~/run_tree", "tree", "arguments"
	}
	c.groups = map[string][]ros.Setting{}
	err = errors.Join(
		c.declareText("action", name, "The name of an action whose goals run the tree."),
		c.declareText(acceptKey, "", "A condition that a goal must meet."),
		c.declareText(doneKey, "", "What shows that a run has served a goal that it took over."),
		c.declareText(treeKey, tree, "An expression over the goal that gives the ID or the file of its tree."),
		c.declareText(argumentsKey, arguments, "An expression over the goal that gives root entries, as a YAML mapping."),
		c.params.Declare(
			ros.Param{
				Name: c.param("on_new_goal"), Default: preemptRun, Choices: []string{preemptRun, updateRun, rejectGoal},
				Description: "What a goal does during a run: start the tree over, change the running tree's blackboard, or be rejected.",
			},
			ros.Param{
				Name: c.param("on_other_tree"), Default: preemptRun, Choices: []string{preemptRun, abortGoal, rejectGoal},
				Description: "What a goal does that names another tree than the running goal of this action.",
			},
			ros.Param{
				Name: c.param("on_other_action"), Default: asNewGoal, Choices: []string{asNewGoal, preemptRun, abortGoal, rejectGoal},
				Description: "What a goal of another action does while one of this action runs.",
			},
			ros.Param{Name: c.param("reload"), Default: false, Description: "Read the tree's files again for each goal that has no run of that tree to follow."},
			ros.Param{
				Name: c.param("result_timeout"), Default: time.Minute, Min: 0.1, Max: 24 * 60 * 60, ReadOnly: true,
				Description: "Seconds for which a result is kept. Every goal that is kept lengthens the status message.",
			},
			ros.Param{Name: c.param("abort_faulty"), Default: false, Description: "Accept a faulty goal and abort it, rather than reject it."},
			ros.Param{Name: c.param("feedback_rate"), Default: 10.0, Min: 0.01, Max: 1000, Description: "Feedback messages per second, from the next goal on."},
		),
		c.declareGroup(setGroup, "An expression for a blackboard entry, evaluated for each goal."),
		c.declareGroup(feedbackGroup, "An expression for a field of the feedback."),
		c.declareGroup(resultGroup, "An expression for a field of the result."),
	)
	c.name = c.text("action")
	switch {
	case err != nil:
	case c.name == "" && c.action != nil:
		err = c.fault(c.param("type"), fmt.Errorf("%s must name the action too", c.param("action")))
	case c.name != "" && c.action == nil:
		err = c.fault(c.param("action"), fmt.Errorf("%s must give its type, such as nav2_msgs/action/NavigateToPose", c.param("type")))
	}
	return err
}

func (c *config) declareGroup(group, description string) error {
	starting := true
	defer func() { starting = false }()
	find := func(key string) int {
		return slices.IndexFunc(c.groups[group], func(s ros.Setting) bool { return s.Name == key })
	}
	return c.params.DeclareGroup(ros.ParamGroup{
		Prefix: c.param(group), Description: description,
		Keys: func() (keys []string) {
			for _, s := range c.groups[group] {
				keys = append(keys, s.Name)
			}
			return keys
		},
		Get: func(key string) any {
			if i := find(key); i >= 0 {
				return c.groups[group][i].Value
			}
			return nil
		},
		Check: func(key string, value any) error {
			if i := find(key); starting || i >= 0 && text(c.groups[group][i].Value) == text(value) {
				return nil
			}
			return errors.New("it can only be given at start")
		},
		Set: func(key string, value any) {
			if find(key) < 0 {
				c.groups[group] = append(c.groups[group], ros.Setting{Name: key, Value: value})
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

func (c *config) onNewGoal() string { return c.text("on_new_goal") }

// onOtherAction is what becomes of another action's goal while one of this action runs.
func (c *config) onOtherAction() string {
	switch given := c.text("on_other_action"); {
	case given != asNewGoal:
		return given
	case c.onNewGoal() == preemptRun:
		return preemptRun
	}
	return rejectGoal
}

func (c *config) reloads() bool { return ros.ParamAs[bool](c.params, c.param("reload")) }

func (c *config) abortsFaulty() bool { return ros.ParamAs[bool](c.params, c.param("abort_faulty")) }

func (c *config) feedbackPeriod() time.Duration {
	return time.Duration(float64(time.Second) / ros.ParamAs[float64](c.params, c.param("feedback_rate")))
}
