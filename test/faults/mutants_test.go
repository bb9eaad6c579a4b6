package faults

import (
	"encoding/json"
	"flag"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

var runMutants = flag.Bool("mutants", false, "rebuild the simulation with each of several faults put in on purpose")

var mutants = []struct{ name, file, right, wrong string }{
	{"a halted leaf sends no cancel", "leaf/goal.go", "\tg.runtime.goals.Halt(g.goal, cause)\n", ""},
	{"a cancel is not repeated", "goals/supervisor.go", "g.server.cancel(g.id)", "g.server.cancel(g.id); g.cancels = unscheduled"},
	{"a goal halted before acceptance is forgotten", "goals/life.go", "if l.phase == queued {", "if l.phase != accepted {"},
	{"an accepted cancel counts as the end", "goals/answers.go", "g.refusedAt = ros.Never", "g.list(ros.GoalCanceled); v.supervisor.finish(g)"},
	{"a new goal does not wait for a stopping one", "goals/supervisor.go", "if g.request.Urgent {", "if true {"},
	{"a replaced goal outlives the halt", "goals/supervisor.go", "g != nil; g = g.request.Replaces {", "g != nil; g = nil {"},
	{"a predecessor's goals are left alone", "goals/predecessor.go", "if s.due(now, dead) {", "if s.due(now, dead.Add(time.Hour)) {"},
	{"every goal on a server counts as ours", "goals/predecessor.go", "return mark(id[:]) == l.name", "return true"},
	{"goals leave before the newest inputs are ticked", "leaf/turn.go", "!c.latch.Current() || ", ""},
}

func TestTheSimulationCatchesBrokenLogic(t *testing.T) {
	if !*runMutants {
		t.Skip("it compiles once per fault; run it with -mutants")
	}
	verdict := regexp.MustCompile(`seed \d+: .*`)
	for _, m := range mutants {
		t.Run(m.name, func(t *testing.T) {
			original := must(filepath.Abs(filepath.Join("../../internal/runtime", m.file)))
			text := string(must(os.ReadFile(original)))
			if strings.Count(text, m.right) != 1 {
				t.Fatalf("%s no longer has %q exactly once", m.file, m.right)
			}
			broken, overlay := filepath.Join(t.TempDir(), "broken.go"), filepath.Join(t.TempDir(), "overlay.json")
			must(0, os.WriteFile(broken, []byte(strings.Replace(text, m.right, m.wrong, 1)), 0o600))
			must(0, os.WriteFile(overlay, must(json.Marshal(map[string]any{"Replace": map[string]string{original: broken}})), 0o600))
			output, _ := exec.Command("go", "test", "-vet=off", "-overlay", overlay, "-run", "TestPromisesHold", ".").CombinedOutput()
			if !verdict.Match(output) {
				t.Fatalf("it went unnoticed:\n%s", output)
			}
			t.Logf("%s", verdict.Find(output))
		})
	}
}
