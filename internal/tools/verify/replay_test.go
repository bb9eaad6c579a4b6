package verify_test

import (
	"fmt"
	"strings"
	"testing"
)

func TestReplay(t *testing.T) {
	dir := t.TempDir()
	write(t, dir, "t.xml", `<Parallel><Timeout msec="5"><A/></Timeout><Sequence><Condition ID="C"/><B/></Sequence></Parallel>`)
	for ticks, want := range map[string]string{
		"- expect: {status: RUNNING, running: [A, B]}\n- {answers: {Timeout: FIRES}, expect: {status: FAILURE, not_running: [A, B]}}": "<nil>",
		"- answers: {C: FAILURE}\n- expect: {status: FAILURE}":                                                                        "<nil>",
		"- {}\n- {halt: true, expect: {not_running: Parallel}}":                                                                       "<nil>",
		"- {answers: {C: ABORT}, expect: {running: A}}":                                                                               "s.yaml:4: after tick 1, not running: A",
		"- expect: {status: SUCCESS}":                                                                                                 "s.yaml:4: after tick 1, the tree is RUNNING, not SUCCESS",
		"- expect: {not_together: [A, B]}":                                                                                            "s.yaml:4: after tick 1, running together: A, B",
		"- answers: {C: RUNNING}":                                                                                                     `s.yaml:4: "RUNNING" is not one of SUCCESS, FAILURE, ABORT`,
		"- answers: {Timeuot: FIRES}":                                                                                                 `s.yaml:4: the tree has no node "Timeuot"; did you mean "Timeout"?`,
		"- answers: {Sequence: SUCCESS}":                                                                                              "s.yaml:4: Sequence has nothing to be answered",
		"- expect: {running: C}":                                                                                                      "s.yaml:4: C is not an action",
		"- answers: {A: SUCCESS}":                                                                                                     "s.yaml:1: no tick has an expect",
	} {
		replayed, err := replay(t, write(t, dir, "s.yaml", "tree: t.xml\nallow_unknown: true\nticks:\n"+ticks))
		if err == nil && replayed.Failure != nil {
			err = replayed.Failure
		}
		if got := fmt.Sprint(err); !strings.Contains(got, want) {
			t.Errorf("%s\ngot %s, want %s", ticks, got, want)
		}
	}
}
