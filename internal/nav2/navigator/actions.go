package navigator

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/btexec/btexec/config"
	"github.com/btexec/btexec/internal/lazy"
	"github.com/btexec/btexec/pkg/leaves"
	"github.com/btexec/btexec/pkg/ros"
	"github.com/btexec/btexec/pkg/rosmsg"
	"github.com/btexec/btexec/pkg/script"
)

// A serving is the serve.* parameters of one action.
type serving struct {
	Set, Feedback, Result map[string]string
	Others                map[string]string `yaml:",inline"`
}

// serveActions starts from the shipped parameter file of each action, and fits that to the node's parameters.
func (n *navigator) serveActions() error {
	actions := slices.Compact(slices.Sorted(slices.Values(n.texts("navigators"))))
	n.params.SetDefault(ros.Setting{Name: "serve.actions", Value: actions})
	for _, action := range actions {
		s, err := shippedServing(action)
		if err != nil {
			return err
		}
		t, err := n.node.Types().Action(s.Others["type"])
		if err != nil {
			return err
		}
		delete(s.Others, "accept_if") // which refuses a goal that names a tree
		s.Others["tree"] = fmt.Sprintf("navigator_tree('%s', behavior_tree)", action)
		if action == throughPoses {
			s.Feedback["waypoint_statuses?"] = "waypoint_statuses"
		}
		if n.node.Types().After("kilted") {
			n.limitSearch(action, s)
		}
		n.renameEntries(action, s)
		n.reportErrors(t.Result, s)

		prefix := "serve." + action + "."
		for key, value := range n.rulesForGoals() {
			n.params.SetDefault(ros.Setting{Name: prefix + key, Value: value})
		}
		for group, values := range map[string]map[string]string{"": s.Others, "set.": s.Set, "feedback.": s.Feedback, "result.": s.Result} {
			for _, key := range slices.Sorted(maps.Keys(values)) {
				n.params.SetDefault(ros.Setting{Name: prefix + group + key, Value: values[key]})
			}
		}
	}
	return nil
}

// rulesForGoals returns the serve.* parameters that make goals fare as under bt_navigator.
func (n *navigator) rulesForGoals() map[string]any {
	// Lyrical decides on a goal before it accepts it. Earlier releases accept every goal, and may abort it at once.
	acceptsAll := !n.node.Types().After("kilted")
	onOtherAction := "reject"
	if n.flag("allow_navigator_preemption") {
		onOtherAction = "preempt"
	} else if acceptsAll {
		onOtherAction = "abort"
	}
	return map[string]any{
		"abort_faulty":    acceptsAll,
		"on_other_action": onOtherAction,
		"on_other_tree":   "abort",
		"reload":          n.flag("always_reload_bt_xml"),
		"feedback_rate":   n.loopRate(),
		"result_timeout":  n.params.Get("action_server_result_timeout"),
	}
}

// limitSearch makes the feedback look for the robot only within search_window of where it last was on the path.
func (n *navigator) limitSearch(action string, s *serving) {
	limited := fmt.Sprintf("path_remaining(path, %v)", n.params.Get(action+".search_window"))
	for key, expression := range s.Feedback {
		s.Feedback[key] = strings.ReplaceAll(expression, "path_remaining(path)", limited)
	}
}

func shippedServing(action string) (*serving, error) {
	text, err := config.Nav2.ReadFile("nav2/" + action + ".yaml")
	if err != nil {
		return nil, err
	}
	var file map[string]map[string]struct{ Serve *serving }
	err = yaml.Unmarshal(text, &file)
	return file["/**"]["ros__parameters"].Serve, err
}

// namePattern finds the names in an expression, each with any fields that follow it.
var namePattern = lazy.Regexp(`[\w.]+`)

func (n *navigator) renameEntries(action string, s *serving) {
	rename := func(path string) string {
		name, _, _ := strings.Cut(path, ".")
		if !slices.Contains(blackboardIDs, name) {
			return path
		}
		return n.entry(action, name) + path[len(name):]
	}
	for _, values := range []map[string]string{s.Others, s.Set, s.Feedback, s.Result} {
		for key, expression := range values {
			values[key] = namePattern().ReplaceAllStringFunc(expression, rename)
		}
	}
	set := map[string]string{}
	for key, expression := range s.Set {
		set[rename(key)] = expression
	}
	s.Set = set
}

// reportErrors makes the result's code the lowest of those that the parameters name, as in Nav2.
// From Kilted on, a goal that cannot start has a code too.
func (n *navigator) reportErrors(result *rosmsg.Type, s *serving) {
	codes := n.texts("error_code_names")
	if n.node.Types().After("jazzy") {
		codes = nil
		for _, prefix := range n.texts("error_code_name_prefixes") {
			codes = append(codes, prefix+"_error_code")
		}
	}
	messages := make([]string, len(codes))
	for i, code := range codes {
		messages[i] = strings.TrimSuffix(code, "_code") + "_msg"
		s.Set[code], s.Set[messages[i]] = "0", "''"
	}
	constant := func(name string) int64 {
		value, _ := result.Constant(name)
		return value.Int()
	}
	list := func(names []string) string { return "[" + strings.Join(names, ", ") + "]" }
	s.Result["error_code?"] = fmt.Sprintf("goal_fault == '' ? lowest_code(%s) : (goal_fault == 'tree' ? %d : (goal_fault == 'entries' ? %d : 0))",
		list(codes), constant("FAILED_TO_LOAD_BEHAVIOR_TREE"), constant("TF_ERROR"))
	s.Result["error_msg?"] = fmt.Sprintf("goal_fault == '' ? message_of_lowest_code(%s, %s, reason) : reason", list(codes), list(messages))
}

func function(count int, call func([]script.Value) (script.Value, error)) *leaves.Function {
	return &leaves.Function{Func: script.Func{MinArgs: count, MaxArgs: count, Call: call}}
}

// lowest returns the index of the lowest code that is not zero, or -1.
func lowest(codes []script.Value) int {
	best := -1
	for i, code := range codes {
		if code.Int() != 0 && (best < 0 || code.Int() < codes[best].Int()) {
			best = i
		}
	}
	return best
}

// lowest_code(codes)
func lowestCode(args []script.Value) (script.Value, error) {
	codes := args[0].Items()
	if i := lowest(codes); i >= 0 {
		return codes[i], nil
	}
	return script.Int(0), nil
}

// message_of_lowest_code(codes, messages, otherwise)
func messageOfLowestCode(args []script.Value) (script.Value, error) {
	i, messages := lowest(args[0].Items()), args[1].Items()
	if i < 0 || i >= len(messages) || messages[i].Text() == "" {
		return args[2], nil
	}
	return messages[i], nil
}
