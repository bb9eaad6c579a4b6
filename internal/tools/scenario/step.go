package scenario

import (
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"go.yaml.in/yaml/v3"

	"github.com/btexec/btexec/pkg/ros"
	"github.com/btexec/btexec/pkg/source"
)

// A verb is a kind of step.
type verb struct {
	keys string // that it takes besides its own and `at`
	run  func(*Session, *step) error
}

const (
	awaitKeys  = "with tolerance type within"
	forbidKeys = "with tolerance type for"
)

var verbs = map[string]verb{
	"include": {"", nil}, // replaced by the file's steps as they are read
	"wait":    {"", (*Session).wait},
	"publish": {"with every from type", (*Session).publish},
	"silence": {"from", (*Session).silence},
	"leave":   {"from", (*Session).leave},

	"server":   {"answer answer_after lose_reply outcome after with cancel stop_after type", (*Session).planGoals},
	"accept":   {"within", (*Session).decide},
	"reject":   {"within", (*Session).decide},
	"feedback": {"with within", (*Session).feedback},
	"succeed":  {"with within", (*Session).endGoal},
	"abort":    {"with within", (*Session).endGoal},
	"service":  {"with after type", (*Session).planReplies},
	"kill":     {"from", (*Session).kill},
	"freeze":   {"thaw_after", (*Session).freeze},
	"restart":  {"from", (*Session).restart},

	"set":         {"refused", (*Session).set},
	"call":        {"with response within", (*Session).call},
	"send_goal":   {"with", (*Session).sendGoal},
	"cancel_goal": {"", (*Session).cancelGoal},

	"expect_goal":       {awaitKeys, (*Session).await},
	"expect_cancel":     {awaitKeys, (*Session).await},
	"expect_request":    {awaitKeys, (*Session).await},
	"expect_message":    {awaitKeys, (*Session).await},
	"expect_result":     {"with tolerance within", (*Session).await},
	"expect_end":        {"because within", (*Session).await},
	"expect_log":        {"within", (*Session).await},
	"expect_no_goal":    {forbidKeys, (*Session).forbid},
	"expect_no_cancel":  {forbidKeys, (*Session).forbid},
	"expect_no_request": {forbidKeys, (*Session).forbid},
	"expect_no_message": {forbidKeys, (*Session).forbid},
	"expect_no_end":     {"for", (*Session).forbid},
	"expect_no_log":     {"for", (*Session).forbid},
	"expect_blackboard": {"tolerance within for", (*Session).expectBlackboard},
	"expect_running":    {"within for", (*Session).expectRunning},
	"expect_state":      {"within for", (*Session).expectState},
}

// A step is one item of a timeline. Its options are read when it is taken, since most depend on
// types that only the running tree knows.
type step struct {
	source.Walker
	verb     string
	run      func(*Session, *step) error
	node     *yaml.Node
	arg      *yaml.Node // the verb's value
	options  map[string]*yaml.Node
	included bool
}

func readStep(w *source.Walker, n *yaml.Node) *step {
	if n.Kind != yaml.MappingNode || len(n.Content) == 0 {
		w.Errorf(n, "a step is a verb with a value, such as `wait: 1s`")
		return nil
	}
	faults := len(w.Errors)
	refuseBlanks(w, n)
	if len(w.Errors) > faults {
		return nil
	}
	st := &step{Walker: source.Walker{File: w.File}, node: n}
	unknown := ""
	for key, value := range w.Entries(n) {
		switch v, ok := verbs[key.Value]; {
		case !ok:
			if unknown == "" && key.Value != "at" {
				unknown = key.Value
			}
		case st.verb != "":
			w.Errorf(key, "%s is a step of its own; start it with a dash", key.Value)
			return nil
		case source.IsNull(value):
			w.Errorf(key, "%s needs a value", key.Value)
			return nil
		default:
			st.verb, st.run, st.arg = key.Value, v.run, value
		}
	}
	if st.verb == "" {
		w.Errorf(n, "the step has no known verb%s", source.SuggestOrList(unknown, slices.Sorted(maps.Keys(verbs))))
		return nil
	}
	st.options = w.Fields(n, append(strings.Fields(verbs[st.verb].keys), st.verb, "at")...)
	refuseEmptyCheck(w, st)
	return st
}

// duration returns an option that is a length of time, or `never`.
func (st *step) duration(key string, fallback time.Duration) time.Duration {
	switch n := st.options[key]; {
	case n == nil:
		return fallback
	case n.Value == "never":
		return ros.Never
	default:
		return st.Duration(n)
	}
}

// invalid returns the step's faults, with one more.
func (st *step) invalid(format string, args ...any) error {
	st.Errorf(st.node, format, args...)
	return st.Err()
}

func (st *step) failed(format string, args ...any) error {
	return Failure{st.Pos(st.node).Errorf(format, args...)}
}

// String returns the step on one line.
func (st *step) String() string {
	text := st.verb + ": " + flow(st.arg)
	if with := st.options["with"]; with != nil {
		text += " with " + flow(with)
	}
	return text
}

// origin names the file of a step that was included.
func (st *step) origin() string {
	if !st.included {
		return ""
	}
	return " (in " + filepath.Base(st.File) + ")"
}

// flow writes YAML on one line, and cuts it short.
func flow(n *yaml.Node) string {
	const room = 200
	if n.Kind == yaml.ScalarNode {
		return n.Value
	}
	var b strings.Builder
	for i, item := range n.Content {
		switch {
		case n.Kind == yaml.MappingNode && i%2 == 1:
			b.WriteString(": ")
		case i > 0:
			b.WriteString(", ")
		}
		if b.Len() > room {
			b.WriteString("...")
			break
		}
		b.WriteString(flow(item))
	}
	if n.Kind == yaml.MappingNode {
		return "{" + b.String() + "}"
	}
	return "[" + b.String() + "]"
}
