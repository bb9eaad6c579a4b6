package crashes

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"regexp"
	"runtime/debug"
	"slices"
	"strings"
	"testing"
	"time"

	"go.uber.org/zap"
	"go.uber.org/zap/zaptest"

	"github.com/btexec/btexec/internal/runtime/statefile"
	"github.com/btexec/btexec/internal/testkit/memexec"
	"github.com/btexec/btexec/internal/testkit/memnet"
	"github.com/btexec/btexec/internal/testkit/rostest"
	"github.com/btexec/btexec/pkg/bt"
	"github.com/btexec/btexec/pkg/btxml"
	"github.com/btexec/btexec/pkg/executor"
	"github.com/btexec/btexec/pkg/leaves"
	"github.com/btexec/btexec/pkg/ros"
	"github.com/btexec/btexec/pkg/rosmsg"
)

var (
	firstSeed = flag.Uint64("first", 1, "the first seed")
	seeds     = flag.Uint64("seeds", defaultSeeds(), "how many seeds to run")
)

func defaultSeeds() uint64 {
	if info, ok := debug.ReadBuildInfo(); ok && slices.Contains(info.Settings, debug.BuildSetting{Key: "-race", Value: "true"}) {
		return 50
	}
	return 1000
}

const ms = time.Millisecond

func must[T any](value T, err error) T { return memexec.Must(value, err) }

type tally struct{ steps, kills, doubts int }

// A world is one seed's robot, its operator and its executor's disk.
type world struct {
	*plan
	net        *memnet.Network
	catalog    *leaves.Catalog
	definition *btxml.Definition
	log        *zap.Logger
	disk       statefile.Memory
	exec       *memexec.Executor
	server     *rostest.Server

	finished []int64        // the keys of the steps that the servers have carried out, in order
	struck   map[int64]bool // those during which a kill has been arranged
	ending   bt.Status
	tally
}

func newWorld(seed uint64, catalog *leaves.Catalog, log *zap.Logger) (*world, string) {
	p, xml := newPlan(rand.New(rand.NewPCG(seed, 2)))
	w := &world{plan: p, catalog: catalog, log: log, struck: map[int64]bool{}}
	w.net = memnet.New(memnet.Options{Seed: seed, Jitter: w.upTo(2 * ms)})
	w.definition = must(btxml.Parse("tree.xml", xml, btxml.Options{Nodes: catalog.Nodes}))
	w.startRobot()
	w.launch()
	return w, xml
}

func (w *world) upTo(d time.Duration) time.Duration { return time.Duration(w.Int64N(int64(d))) }

func (w *world) startRobot() {
	node, _, err := w.net.NewNode(ros.Options{Name: "robot", Types: rosmsg.Default(), Minimal: true})
	must(0, err)
	action := must(rosmsg.Default().Action("example_interfaces/action/Fibonacci"))
	keyOf := func(g *rostest.Goal) int64 { return must(action.Goal.Decode(g.Payload)).Get("order").Int() }
	counted := map[*rostest.Goal]bool{}
	w.server = must(rostest.NewServer(node, "move", action.Name, rostest.Options{
		KeepResults: []time.Duration{time.Hour, time.Hour, 500 * ms}[w.IntN(3)],
		Plan: func(g *rostest.Goal) rostest.Plan {
			p := rostest.Plan{Outcome: ros.GoalSucceeded, Duration: w.upTo(400 * ms), DecideAfter: w.upTo(10 * ms), StopAfter: w.upTo(100 * ms)}
			if w.failing[keyOf(g)] {
				p.Outcome = ros.GoalAborted
			}
			p.Result = struct{ Sequence []int64 }{[]int64{keyOf(g)}}
			return p
		},
		Changed: func(g *rostest.Goal) {
			if !counted[g] && (g.Status() == ros.GoalSucceeded || g.Status() == ros.GoalAborted) {
				counted[g] = true
				w.finished = append(w.finished, keyOf(g))
			}
		},
	}))
	must(ros.ServeLater(node, "ask", "example_interfaces/srv/AddTwoInts", func(in struct{ A int64 }, reply func(struct{ Sum int64 })) {
		w.finished = append(w.finished, in.A)
		if w.failing[in.A] {
			in.A = 0
		}
		w.net.After(w.upTo(20*ms), func() { reply(struct{ Sum int64 }{in.A}) })
	}))
}

func (w *world) launch() {
	var args ros.Args
	for name, value := range map[string]any{"state_file": "memory", "resume_after_crash": true, "tick_rate": 10.0} {
		args.Set(ros.Setting{Name: name, Value: value})
	}
	w.disk.Delay = w.upTo(8 * ms)
	w.exec = must(memexec.Launch(w.net, memexec.Options{
		Options: executor.Options{
			Args: args, Log: w.log, Minimal: true, State: &w.disk,
			Load: func(*leaves.Catalog, executor.Source) (*executor.Program, error) {
				return executor.NewProgram(w.catalog, w.definition, "")
			},
		},
		Hooks: executor.Hooks{Ticked: w.ticked, Event: w.happened},
	}))
	w.exec.Process.Lease = 2 * time.Second
	if w.IntN(5) == 0 {
		w.killAfter(w.upTo(500 * ms)) // while it recovers
	}
}

// keyOf returns the key of a leaf's present step.
func (w *world) keyOf(leafName string) int64 {
	return w.exec.Tree().Blackboard().Get("k" + strings.TrimPrefix(leafName, "leaf")).Int()
}

// ticked arranges a kill for every step, the first time that it starts: while it is being saved or
// sent, while it runs, or just after it.
func (w *world) ticked(*executor.Tick) {
	for event := range w.exec.Tree().Changes() {
		if name := event.Node.Name(); event.To == bt.Running && strings.HasPrefix(name, "leaf") && !w.struck[w.keyOf(name)] {
			w.struck[w.keyOf(name)] = true
			w.killAfter(w.upTo([]time.Duration{10 * ms, 40 * ms, 450 * ms}[w.IntN(3)]))
		}
	}
}

func (w *world) killAfter(d time.Duration) {
	victim := w.exec
	w.net.After(d, func() {
		if victim.Process.Gone() {
			return
		}
		victim.Process.Crash()
		w.kills++
		w.net.After(w.upTo(700*ms), w.launch)
	})
}

func (w *world) happened(event executor.Event) {
	if event.Kind == executor.RunEnded {
		w.ending = event.Status
	}
}

var inDoubt = regexp.MustCompile(`unknown whether (leaf\d+)`)

// operate does what the executor asks of an operator, who can see what the robot has done.
func (w *world) operate() {
	if w.exec.Process.Gone() || !w.exec.Paused() {
		return
	}
	waiting := strings.Join(w.exec.WaitingFor(), "; ")
	if leaf := inDoubt.FindStringSubmatch(waiting); leaf != nil {
		w.doubts++
		key := w.keyOf(leaf[1])
		done := slices.Contains(w.finished, key)
		if done && w.failing[key] {
			// An operator cannot say "it failed", so such a step is made again, by choice.
			w.finished, done = slices.DeleteFunc(w.finished, func(k int64) bool { return k == key }), false
		}
		must(w.exec.SettleStep(done))
	}
	if waiting == "" {
		must(0, w.exec.Resume())
	}
}

// run returns what went wrong.
func (w *world) run() error {
	over := func() bool { return !w.exec.Process.Gone() && w.exec.State() == executor.Idle }
	for rest := 0; rest < 8; rest++ {
		if w.net.Now() > ros.Monotonic(0).Add(10*time.Minute) {
			return fmt.Errorf("the run does not end: %s, %v", w.exec.State(), w.exec.WaitingFor())
		}
		if w.net.RunFor(100 * ms); !over() {
			rest = 0
			w.operate()
		}
	}
	w.tally.steps = len(w.finished)
	got, want := w.finished, w.plan.steps
	if w.parallel {
		got, want = slices.Sorted(slices.Values(got)), slices.Sorted(slices.Values(want))
	}
	if !slices.Equal(got, want) || w.ending != bt.SuccessIf(w.succeeds) || len(w.server.Live()) > 0 || len(w.disk.Aside) > 0 {
		return fmt.Errorf("the steps were %v and the run ended in %s, with %d live goals; want %v and %s",
			got, w.ending, len(w.server.Live()), want, bt.SuccessIf(w.succeeds))
	}
	return nil
}

func TestNoStepRunsTwiceAndNoneIsSkipped(t *testing.T) {
	catalog := leaves.NewCatalog(rosmsg.Default())
	must(0, catalog.LoadText("leaves.yaml", []byte(leavesFile)))
	var total tally
	for seed := *firstSeed; seed < *firstSeed+*seeds; seed++ {
		w, xml := newWorld(seed, catalog, nil)
		if err := w.run(); err != nil {
			again, _ := newWorld(seed, catalog, zaptest.NewLogger(t))
			_ = again.run() // for its log
			t.Fatalf("seed %d: %v\n%s", seed, err, xml)
		}
		total = tally{total.steps + w.tally.steps, total.kills + w.kills, total.doubts + w.doubts}
	}
	t.Logf("%d seeds: %+v", *seeds, total)
	if *seeds >= 50 && total.doubts == 0 {
		t.Error("no step is ever in doubt")
	}
}
