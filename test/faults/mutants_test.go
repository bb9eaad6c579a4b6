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
	{"a halted leaf sends no cancel", "pkg/leaves/action.go", "\ta.goal.Halt()\n", ""},
	{"a cancel is not repeated", "internal/runtime/goals/supervisor.go", "g.Server.cancel(g.ID)", "g.Server.cancel(g.ID); g.cancel = idle"},
	{"a goal halted before acceptance is forgotten", "internal/runtime/goals/goal.go", "if g.phase == queued {\n\t\tg.phase = ended", "if g.phase != accepted {\n\t\tg.phase = ended"},
	{"an accepted cancel counts as the end", "internal/runtime/goals/answers.go", "g.refusedAt = ros.Never", "g.status = ros.GoalCanceled; v.supervisor.finish(g)"},
	{"a new goal does not wait for a stopping one", "internal/runtime/goals/supervisor.go", "if g.Urgent {", "if true {"},
	{"a replaced goal outlives the halt", "internal/runtime/goals/goal.go", "\t\tg.Replaces.Halt()\n", ""},
	{"a predecessor's goals are left alone", "internal/runtime/goals/predecessor.go", "if s.due(now, dead) {", "if s.due(now, dead+time.Hour) {"},
	{"every goal on a server counts as ours", "internal/runtime/goals/predecessor.go", "return mark(id[:]) == l.name", "return true"},
	{"goals leave before the newest inputs are ticked", "pkg/executor/loop.go", " && !binding.Changed()", ""},
}

func TestTheSimulationCatchesBrokenLogic(t *testing.T) {
	if !*runMutants {
		t.Skip("it compiles once per fault; run it with -mutants")
	}
	verdict := regexp.MustCompile(`seed \d+: .*`)
	for _, m := range mutants {
		t.Run(m.name, func(t *testing.T) {
			original := must(filepath.Abs(filepath.Join("../..", m.file)))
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
