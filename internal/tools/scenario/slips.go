package scenario

import (
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/btexec/btexec/pkg/source"
)

// refuseBlanks notes each key under n that has no value. YAML reads `{count:3}` as such a key, and
// so it does a line that has lost its indentation; either would check nothing.
func refuseBlanks(w *source.Walker, n *yaml.Node) {
	for i, item := range n.Content {
		if n.Kind != yaml.MappingNode || i%2 == 0 || !source.IsNull(item) || item.Value != "" {
			refuseBlanks(w, item)
			continue
		}
		key := n.Content[i-1]
		if name, value, joined := strings.Cut(key.Value, ":"); joined {
			w.Errorf(key, "YAML reads %s as one word; put a space after the colon, as in `%s: %s`", key.Value, name, value)
		} else {
			w.Errorf(key, "%s needs a value", key.Value)
		}
	}
}

// refuseNulls notes each null under n, which any value would match.
func refuseNulls(w *source.Walker, n *yaml.Node) {
	for _, item := range n.Content {
		if source.IsNull(item) {
			w.Errorf(item, "null would match anything here; give a value, or leave the key out")
		}
		refuseNulls(w, item)
	}
}

// refuseEmptyCheck notes the parts of a step that would make it pass whatever happens.
func refuseEmptyCheck(w *source.Walker, st *step) {
	if !st.checks() {
		return
	}
	for _, key := range []string{st.verb, "because", "with", "response"} {
		n := st.options[key]
		switch {
		case n == nil || key == "with" && st.verb == "call" || key == "set":
		case source.IsNull(n) || strings.TrimSpace(n.Value) == "" && len(n.Content) == 0 && (key == st.verb || key == "because"):
			w.Errorf(n, "%s is empty, so it checks nothing", key)
		case key == "expect_blackboard": // where null stands for an entry that is unset
			for _, value := range n.Content {
				refuseNulls(w, value)
			}
		default:
			refuseNulls(w, n)
		}
	}
}

// checks reports whether a step states an expectation.
func (st *step) checks() bool {
	return strings.HasPrefix(st.verb, "expect_") || st.options["response"] != nil || st.options["refused"] != nil
}

// forbids reports whether a step passes when the executor does nothing.
func (st *step) forbids() bool { return strings.HasPrefix(st.verb, "expect_no_") }

// showsNoRun reports whether a step that has passed can be about a tree that does not start.
func (st *step) showsNoRun() bool {
	switch st.verb {
	case "expect_state", "expect_log", "expect_message", "expect_result":
		return true
	case "expect_no_log":
		return strings.Contains(st.arg.Value, "start")
	}
	return st.options["response"] != nil
}

// requireRun fails a finished scenario whose `expect_no` steps passed only because the tree never ran.
func (s *Session) requireRun(steps []*step) error {
	first := slices.IndexFunc(steps, (*step).forbids)
	if s.runs > 0 || first < 0 || slices.ContainsFunc(steps, (*step).showsNoRun) {
		return nil
	}
	return steps[first].failed("no run started in the whole scenario, so %s shows nothing about the tree; "+
		"publish what the tree waits for, or if it must not start, add `expect_state: %s`", steps[first].verb, s.executor.State())
}
