package faults

import (
	"encoding/json"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"
)

var runMutants = flag.Bool("mutants", false, "run the simulation with each of many faults put in on purpose")

// A mutant is a fault in a file of internal/runtime. All are compiled into one program, in which
// BROKEN stands for whether that mutant is the one that the environment has chosen.
type mutant struct {
	name, file string
	right      string
	wrong      string // in which RIGHT stands for right
	// seed is one that has caught it. The search begins there, which saves time until the runs change.
	seed int
}

// direct stands for the seed of a fault that thousands of seeds can miss. A test of pkg/executor must catch it.
const direct = 0

var mutants = []mutant{
	// No orphan goal.
	{"a halted leaf sends no cancel", "leaf/goal.go", "g.runtime.goals.Halt(g.goal, cause)", "if !BROKEN { RIGHT }", 1},
	{"a cancel is not repeated", "goals/supervisor.go", "g.server.cancel(g.id)", "RIGHT; if BROKEN { g.cancels = unscheduled }", 14},
	{"a goal halted before acceptance is forgotten", "goals/life.go", "if l.phase == queued", "RIGHT || BROKEN && l.phase != accepted", 3},
	{"an accepted cancel counts as the end", "goals/answers.go", "known.refusedAt = ros.Never", "RIGHT; if BROKEN { v.supervisor.finish(known) }", 3},
	{"a new goal does not wait for a stopping one", "goals/supervisor.go", "if g.request.Urgent", "RIGHT || BROKEN", 3},
	{"a replaced goal outlives the halt", "goals/supervisor.go", "s.haltCopies(g, cause)", "RIGHT; if BROKEN { return }", 1367},
	{"a predecessor's goals are left alone", "goals/predecessor.go", "s.waited(now, dead)", "RIGHT && !BROKEN", 78},
	{"other actions get no time to list a predecessor's goals", "goals/predecessor.go", "now >= s.listsDue", "RIGHT || BROKEN", direct},
	{"every goal on a server counts as ours", "goals/predecessor.go", "mark(id[:]) == l.name", "RIGHT || BROKEN", 1},
	{"a second server's copy is not expected", "goals/supervisor.go", "g.server.expectCopies(g)", "if !BROKEN { RIGHT }", 431},
	{"a dead server is never noticed", "goals/liveness.go", "l.contact = silent", "if !BROKEN { RIGHT }", 400},
	{"a quiet server is soon taken for dead", "goals/liveness.go", "l.contact, l.deadline = awaited, deadline", "RIGHT; if BROKEN { l.deadline -= 5e8 }", 197},
	{"a clean-up overtakes a goal that turned up late", "leaf/clean_up.go", "!g.Inherited()", "RIGHT && !BROKEN", direct},
	{"a thawed server's copies are not followed", "goals/unseen.go", "followed || h.hasFinished(of.id)", "RIGHT || BROKEN", direct},
	{"there is no roll call", "goals/server.go", "v.callRoll(now)", "if !BROKEN { RIGHT }", direct},
	{"a stray server keeps cancels from leaving", "goals/server.go", "if v.client.CanCancel()", "RIGHT && (!BROKEN || v.client.CanProbe())", 74},

	// Silence is never permission.
	{"a guard that turns false leaves a goal running", "leaf/condition.go", "return c.given.Answer == evidence.True", "RIGHT || BROKEN && len(c.runtime.calls) > 0 && !c.runtime.calls[0].queued()", 1},
	{"a pulse is missed", "evidence/latch.go", "l.Holds() || newest == l.baseline", "RIGHT || BROKEN", 1},
	{"goals leave before the newest inputs are ticked", "leaf/turn.go", "!c.latch.Current()", "RIGHT && !BROKEN", 3140},
	{"a silent publisher is forgotten", "evidence/panel.go", "case lost != nil", "RIGHT && !BROKEN", 9},
	{"under all, an agreeing publisher may be lost", "evidence/panel.go", "panel.Policy == All && p.Presence != Left", "RIGHT && !BROKEN", 96},
	{"a pressed button may leave cleanly", "evidence/panel.go", "found.Answer != harmless || judge.Judge(p).Answer != harmless", "(RIGHT) && !BROKEN", 66},
	{"a message that cannot age outlives its publisher", "evidence/panel.go", "p.Presence == Present || panel.Outlives", "RIGHT || BROKEN && panel.MaxAge == ros.Never", 65},
	{"a stopped clock is not noticed", "evidence/panel.go", "&& !clock.Stopped", "&& (!clock.Stopped || BROKEN)", direct},
	{"min_publishers is not counted", "evidence/panel.go", "found.Verdict = Verdict{Doubt: PublisherLost, Publisher: lost}", "RIGHT\ncase BROKEN:", 16},
	{"setting the clock passes for silence", "evidence/panel.go", "clock.Now < silentFrom", "RIGHT && !BROKEN", 956},
	{"any new node counts as a restart", "evidence/roster.go", "p.Node != old.Node", "RIGHT && !BROKEN", 96},
	{"forget_publishers drops living ones", "evidence/roster.go", "return p.Presence != Present\n", "return p.Presence != Present || BROKEN\n", 9},
	{"a reload forgets what topics have said", "leaf/runtime.go", "c.leaveTopic()", "if BROKEN && c.topic != nil { c.topic.roster.ForgetDeparted() }; RIGHT", 294},
	{"a clock that has left ends nothing", "leaf/clock.go", "c.known && !r.node.TimeKnown()", "RIGHT && !BROKEN", 176},
	{"a run starts during discovery", "leaf/runtime.go", "r.node.Discovering()", "RIGHT && !BROKEN", direct},
	{"a run starts before its publishers are heard", "leaf/topic.go", "t.roster.Find(n.guid) == nil", "RIGHT && !BROKEN", 90},
	{"a latched publisher gets no longer than another", "leaf/condition.go", "case latched:", "case latched && !BROKEN:", direct},
	{"a replayed history is taken for news", "leaf/topic.go", "now < t.replayEnd", "RIGHT && !BROKEN", direct},
	{"a stall uses up the wait for publishers", "leaf/clock.go", "t.stalled(c.lookedAt, late)", "if !BROKEN { RIGHT }", direct},

	// Clean-ups and streams.
	{"a clean-up does not wait for its work", "leaf/clean_up.go", "!g.MayBeLive()", "RIGHT || BROKEN", 16},
	{"a halted stream sends no stop", "leaf/stream.go", "ended.stop == nil", "RIGHT || BROKEN", 16},
	{"a stream goes on until the tick after a press", "leaf/stream.go", "!r.AnswerChanged()", "RIGHT || BROKEN", 632},

	// A healthy run makes progress.
	{"a restart is not recognised", "evidence/roster.go", "if other.restarts(old)", "RIGHT && !BROKEN", 18},
	{"forget_publishers does nothing", "leaf/topic.go", "for _, p := range t.roster.ForgetDeparted()", "if BROKEN { continue }; RIGHT", 118},
	{"a latched message grows old beside a fresh one", "evidence/panel.go", "p.Latched && topicIsFresh", "RIGHT && !BROKEN", 31},
	{"a deferred repeat counts as new", "leaf/clock.go", "return c.Now.Add(-d)", "if BROKEN { d = 0 }; RIGHT", direct},
	{"a repeat that could change the answer is deferred", "leaf/topic.go", "return !c.settled", "RIGHT && !BROKEN", direct},
	{"a stall ages the messages", "evidence/roster.go", "p.stalls > MaxExcusedStalls", "RIGHT || BROKEN", 122},
	{"a stall under sim time ages the messages", "evidence/roster.go", "p.last > r.beforeStall", "RIGHT && !BROKEN", 437},
	{"a stall counts against the servers", "goals/supervisor.go", "s.stalls > evidence.MaxExcusedStalls", "RIGHT || BROKEN", 1079},
	{"pulses starve goals", "leaf/turn.go", "r.withheld && !r.catchUp", "RIGHT && !BROKEN", 306},
	{"a goal leaves for a round that _while forbids", "leaf/turn.go", "call.guardedByEntries()", "RIGHT && !BROKEN", 10},
	{"a goal that succeeds during a pause is sent again", "leaf/goal.go", "outcome == goals.Succeeded", "RIGHT && !BROKEN", 36},
}

const mutantVariable = "BTEXEC_MUTANT"

// writeMutants writes the files with every mutant in them, and returns an overlay for `go test`.
func writeMutants(t *testing.T) string {
	const chooser = "package %s\n\nimport \"os\"\n\nvar chosenMutant = os.Getenv(%q)\n"
	files := map[string]string{}
	for i, m := range mutants {
		path := must(filepath.Abs(filepath.Join("../../internal/runtime", m.file)))
		if files[path] == "" {
			files[path] = string(must(os.ReadFile(path)))
			files[filepath.Join(filepath.Dir(path), "mutant.go")] = fmt.Sprintf(chooser, filepath.Dir(m.file), mutantVariable)
		}
		if strings.Count(files[path], m.right) != 1 {
			t.Errorf("%s: %s no longer has %q exactly once", m.name, m.file, m.right)
		}
		wrong := strings.NewReplacer("RIGHT", m.right, "BROKEN", fmt.Sprintf(`(chosenMutant == "%d")`, i)).Replace(m.wrong)
		files[path] = strings.Replace(files[path], m.right, wrong, 1)
	}
	if t.Failed() {
		t.FailNow()
	}
	dir, replacements := t.TempDir(), map[string]string{}
	for path, text := range files {
		replacements[path] = filepath.Join(dir, fmt.Sprintf("%d.go", len(replacements)))
		must(0, os.WriteFile(replacements[path], []byte(text), 0o600))
	}
	overlay := filepath.Join(dir, "overlay.json")
	must(0, os.WriteFile(overlay, must(json.Marshal(map[string]any{"Replace": replacements})), 0o600))
	return overlay
}

// buildTests compiles a package's tests, and returns the program.
func buildTests(t *testing.T, overlay, dir string) string {
	program := filepath.Join(t.TempDir(), "mutants.test")
	output, err := exec.Command("go", "test", "-c", "-vet=off", "-overlay", overlay, "-o", program, dir).CombinedOutput()
	if err != nil {
		t.Fatalf("%v:\n%s", err, output)
	}
	return program
}

func TestTheSimulationCatchesBrokenLogic(t *testing.T) {
	if !*runMutants {
		t.Skip("it compiles the runtime again; run it with -mutants")
	}
	const executorDir = "../../pkg/executor"
	overlay := writeMutants(t)
	simulation, directTests := buildTests(t, overlay, "."), buildTests(t, overlay, executorDir)
	for i, m := range mutants {
		t.Run(m.name, func(t *testing.T) {
			search := exec.Command(simulation, "-test.run", "TestPromisesHold", "-first", strconv.Itoa(m.seed), "-seeds", "20000")
			verdict := regexp.MustCompile(`seed \d+: .*`)
			if m.seed == direct {
				search, verdict = exec.Command(directTests, "-test.failfast"), regexp.MustCompile(`--- FAIL: \w+`)
				search.Dir = executorDir
			}
			search.Env = append(os.Environ(), mutantVariable+"="+strconv.Itoa(i))
			output, _ := search.CombinedOutput()
			if !verdict.Match(output) {
				t.Fatalf("it went unnoticed:\n%s", output)
			}
			t.Logf("caught by %s", strings.TrimPrefix(string(verdict.Find(output)), "--- FAIL: "))
		})
	}
}
