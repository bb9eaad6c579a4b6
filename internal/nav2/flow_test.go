package nav2_test

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"
	"time"

	"github.com/btexec/btexec/internal/nav2"
	"github.com/btexec/btexec/internal/nav2/tf"
	st "github.com/btexec/btexec/internal/testkit/servetest"
	"github.com/btexec/btexec/pkg/bt"
	"github.com/btexec/btexec/pkg/btxml"
	"github.com/btexec/btexec/pkg/executor"
	"github.com/btexec/btexec/pkg/rosmsg"
	"github.com/btexec/btexec/pkg/script"
)

var letters = map[byte]bt.Status{'R': bt.Running, 'S': bt.Success, 'F': bt.Failure, 'K': bt.Skipped}

// A stage runs a tree without ROS. Its leaves A to D return the statuses in their port `do`, in a
// cycle, or else what choose says.
type stage struct {
	*bt.Tree
	now     time.Duration
	visits  []string
	running map[int]bool
	choose  func(*bt.Node) bt.Status
}

type actor struct {
	*stage
	ticks int
}

func (a *actor) Tick(n *bt.Node) (status bt.Status) {
	if do := n.Port("do").Value().Text(); do != "" {
		status = letters[do[a.ticks%len(do)]]
		a.ticks++
	} else {
		status = a.choose(n)
	}
	a.running[n.ID()], a.visits = status == bt.Running, append(a.visits, n.Tag())
	return status
}

func (a *actor) Halt(n *bt.Node) {
	a.running[n.ID()], a.visits = false, append(a.visits, "-"+n.Tag())
}

func newStage(xml string) (*stage, error) {
	s := &stage{running: map[int]bool{}}
	catalog := st.Must(executor.NewCatalog(humbleTypes, []executor.Extension{nav2.Extension(tf.New())}))
	for _, tag := range []string{"A", "B", "C", "D"} {
		catalog.Nodes.Replace(&bt.Manifest{
			Tag: tag, Ports: []bt.PortInfo{{Name: "do"}},
			Build: func(*bt.Builder) (bt.Behavior, error) { return &actor{stage: s}, nil },
		})
	}
	definition, err := btxml.Parse("tree.xml", xml, btxml.Options{Nodes: catalog.Nodes})
	if err == nil {
		s.Tree, err = definition.Build("")
	}
	return s, err
}

// step ticks 100 ms after the last time, and returns the leaves visited or halted, and the result.
func (s *stage) step() string {
	s.now, s.visits = s.now+100*time.Millisecond, nil
	status := st.Must(s.Tick(s.now))
	return strings.Join(s.visits, "") + ":" + map[bt.Status]string{bt.Running: "R", bt.Success: "S", bt.Failure: "F", bt.Skipped: "K"}[status]
}

// In a trace, `halt` halts the tree and `goal` changes {goal}; any other word is a tick.
func TestTraces(t *testing.T) {
	const loop = `<KeepRunningUntilFailure>%s</KeepRunningUntilFailure>`
	for _, c := range [][2]string{
		{`<PipelineSequence><A do="RSRRS"/><B do="RRRS"/></PipelineSequence>`, "A:R AB:R AB:R AB:R AB:S A:R"},
		{`<PipelineSequence><A do="SR"/><B do="RS"/></PipelineSequence>`, "AB:R AB-A:S"},
		{`<PipelineSequence><A do="SF"/><B do="R"/></PipelineSequence>`, "AB:R A-B:F"},
		{`<PipelineSequence><A do="SRR"/><B do="R"/></PipelineSequence>`, "AB:R AB:R halt A:R"},
		{`<PipelineSequence><A do="K"/><B do="KS"/></PipelineSequence>`, "AB:K AB:S"},
		{`<NonblockingSequence><A do="RRSR"/><B do="SRSF"/></NonblockingSequence>`, "AB:R AB:R AB:S AB-A:F"},

		{`<Sequence><Script code="i := 0"/><KeepRunningUntilFailure><ReactiveFallback><A do="FSF"/>
			<PersistentSequence current_child_idx="{i}"><B do="S"/><C do="RSF"/></PersistentSequence></ReactiveFallback></KeepRunningUntilFailure></Sequence>`,
			"ABC:R A-C:R AC:R ABC:F"},
		{`<Sequence><Script code="i := 1"/><ReactiveSequence><Script code="i := 1 - i"/>
			<PersistentSequence current_child_idx="{i}"><A do="R"/><B do="R"/></PersistentSequence></ReactiveSequence></Sequence>`, "A:R -AB:R"},

		{`<RecoveryNode number_of_retries="2"><A do="F"/><B do="S"/></RecoveryNode>`, "ABABA:F ABABA:F"},
		{`<RecoveryNode><A do="FRS"/><B do="RS"/></RecoveryNode>`, "AB:R BA:R A:S"},
		{`<RecoveryNode><A do="F"/><B do="FK"/></RecoveryNode>`, "AB:F AB:F"},
		{`<RecoveryNode number_of_retries="0"><A do="FK"/><B do="S"/></RecoveryNode>`, "A:F A:K"},
		{`<RecoveryNode><A do="F"/><B do="R"/></RecoveryNode>`, "AB:R halt AB:R"},
		{`<RecoveryNode number_of_retries="101"><A do="F"/><B do="S"/></RecoveryNode>`, strings.Repeat("AB", 100) + ":R ABA:F"},

		{fmt.Sprintf(loop, `<RoundRobin><A do="S"/><B do="F"/><C do="RS"/></RoundRobin>`), "A:R BC:R C:R A:R halt A:R"},
		{fmt.Sprintf(loop, `<RoundRobin wrap_around="false"><A do="S"/><B do="S"/></RoundRobin>`), "A:R B:F A:R"},
		{`<RoundRobin><A do="F"/><B do="RF"/></RoundRobin>`, "AB:R B:F AB:R"},
		{`<RoundRobin><A do="S"/><B do="S"/></RoundRobin>`, "A:S A:S"},
		{`<RoundRobin><A do="K"/><B do="K"/></RoundRobin>`, "AB:K"},

		{`<PipelineSequence><RateController hz="4"><A do="SRS"/></RateController><B do="R"/></PipelineSequence>`, "AB:R B:R B:R AB:R AB:R B:R B:R AB:R"},
		{`<PipelineSequence><RateController hz="1"><A do="S"/></RateController><B do="R"/></PipelineSequence>`, "AB:R B:R halt AB:R"},
		{`<PipelineSequence><GoalUpdatedController><A do="RSS"/></GoalUpdatedController><B do="R"/></PipelineSequence>`, "A:R goal AB:R AB:R B:R goal AB:R"},
		{`<PipelineSequence><SpeedController min_rate="1" max_rate="5"><A do="S"/></SpeedController><B do="R"/></PipelineSequence>`, "AB:R B:R AB:R B:R B:R B:R goal AB:R"},
		{`<PipelineSequence><SingleTrigger><A do="RS"/></SingleTrigger><B do="R"/></PipelineSequence>`, "A:R AB:R -B:F A:R"},

		{`<ReactiveFallback><GoalUpdated/><A do="R"/></ReactiveFallback>`, "A:R A:R goal -A:S goal A:R A:R"},
		{`<ReactiveSequence><Inverter><GoalUpdated/></Inverter><A do="R"/></ReactiveSequence>`, "A:R goal -A:F"},
		{fmt.Sprintf(loop, `<ReactiveFallback><GoalUpdated/><A do="S"/></ReactiveFallback>`), "A:R goal A:R"},
		{fmt.Sprintf(loop, `<Fallback><GlobalUpdatedGoal/><A do="S"/></Fallback>`), ":R A:R goal :R A:R halt :R"},
		{`<ReactiveFallback><TimeExpired seconds="0.25"/><A do="R"/></ReactiveFallback>`, "A:R A:R A:R -A:S A:R"},
		{fmt.Sprintf(loop, `<Fallback><PathExpiringTimer seconds="0.2" path="{goal}"/><A do="S"/></Fallback>`), "A:R A:R :R A:R goal A:R A:R :R"},
	} {
		s, got := st.Must(newStage(c[0])), strings.Fields(c[1])
		for i, word := range got {
			switch word {
			case "halt":
				st.Must(0, s.Halt())
			case "goal":
				s.Blackboard().Set("goal", script.Int(int64(i)))
			default:
				got[i] = s.step()
			}
		}
		if got := strings.Join(got, " "); got != c[1] {
			t.Errorf("%s\ngot  %s\nwant %s", c[0], got, c[1])
		}
	}
}

func TestBadPorts(t *testing.T) {
	for xml, want := range map[string]string{
		`<RateController hz="0"><A/></RateController>`:                 "port hz: 0 is not above zero",
		`<RateController hz="nan"><A/></RateController>`:               "hz",
		`<RecoveryNode number_of_retries="-1"><A/><B/></RecoveryNode>`: "-1 is not zero or more",
		`<RecoveryNode><A/></RecoveryNode>`:                            "tree.xml:1:",
	} {
		if _, err := newStage(xml); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", xml, err, want)
		}
	}
	s := st.Must(newStage(`<RateController hz="{hz}"><A do="S"/></RateController>`))
	s.Blackboard().Set("hz", script.Int(-2))
	if _, err := s.Tick(0); err == nil || !strings.Contains(err.Error(), "-2 is not above zero") {
		t.Errorf("got %v", err)
	}
}

func randomTree(random *rand.Rand, depth int) string {
	kinds := []struct {
		tag      string
		children int
	}{
		{"A", 0}, {"B", 0}, {"GoalUpdated", 0}, {"GlobalUpdatedGoal", 0}, {`TimeExpired seconds="0.2"`, 0},
		{"PipelineSequence", 3}, {"NonblockingSequence", 2}, {`RecoveryNode number_of_retries="2"`, 2}, {"RoundRobin", 3},
		{`RoundRobin wrap_around="false"`, 2}, {"ReactiveFallback", 2}, {"Sequence", 2}, {"SingleTrigger", 1},
		{`RateController hz="4"`, 1}, {"GoalUpdatedController", 1}, {"SpeedController", 1}, {"DistanceController", 1},
		{"PathLongerOnApproach", 1},
	}
	kind := kinds[random.IntN(len(kinds))]
	if depth == 0 {
		kind = kinds[random.IntN(2)]
	}
	xml := "<" + kind.tag + ">"
	for range kind.children {
		xml += randomTree(random, depth-1)
	}
	return xml + "</" + strings.Fields(kind.tag)[0] + ">"
}

// play takes random steps, and checks that no running leaf is left neither ticked nor halted.
func (s *stage) play(t *testing.T, xml string, seed uint64) (trace string) {
	random := rand.New(rand.NewPCG(seed, 0))
	s.choose = func(*bt.Node) bt.Status { return letters["RRRRSSSFFK"[random.IntN(10)]] }
	for i := range 12 {
		if random.IntN(4) == 0 {
			s.Blackboard().Set("goal", script.Int(int64(i)))
		}
		if timers := s.Timers(); len(timers) > 0 {
			timers[random.IntN(len(timers))].Fire()
		}
		clear(s.running)
		wasRunning := s.runningLeaves()
		trace += s.step() + " "
		for _, id := range wasRunning {
			if _, visited := s.running[id]; !visited {
				t.Fatalf("%s\nleaf %d was abandoned after %s", xml, id, trace)
			}
		}
		if s.Root().Status() != bt.Running && len(s.runningLeaves()) > 0 {
			t.Fatalf("%s\na leaf outlived the run after %s", xml, trace)
		}
	}
	return trace
}

func (s *stage) runningLeaves() (ids []int) {
	for n := range s.Nodes() {
		if n.NumChildren() == 0 && n.Status() == bt.Running {
			ids = append(ids, n.ID())
		}
	}
	return ids
}

func TestRandomTreesKeepTheHaltGuaranteesAndDeclareTheirState(t *testing.T) {
	for seed := range uint64(500) {
		xml := randomTree(rand.New(rand.NewPCG(seed, 1)), 4)
		s := st.Must(newStage(xml))
		fresh := s.play(t, xml, seed)

		saved := s.Save(nil)
		onward := s.play(t, xml, seed+1)
		if s.Restore(saved); s.play(t, xml, seed+1) != onward {
			t.Fatalf("%s\nran differently once restored", xml)
		}

		st.Must(0, s.Halt())
		s.Blackboard().Entry("goal").Clear()
		if len(s.runningLeaves()) > 0 || s.play(t, xml, seed) != fresh {
			t.Fatalf("%s\ndiffers from a fresh tree once halted", xml)
		}
	}
}

var humbleTypes = rosmsg.NewRegistry("")

func line(xs ...float64) script.Value {
	poses := make([]string, len(xs))
	for i, x := range xs {
		poses[i] = fmt.Sprintf("{pose: {position: {x: %v}}}", x)
	}
	t := st.Must(humbleTypes.Message("nav_msgs/Path"))
	return st.Must(t.AsField().Convert(st.Message(t, "{header: {frame_id: map}, poses: ["+strings.Join(poses, ", ")+"]}")))
}

func TestPathLongerOnApproach(t *testing.T) {
	r := st.New(t, "")
	launch(r, `<KeepRunningUntilFailure><PathLongerOnApproach path="{path}"><Script code="n := has(n) ? n + 1 : 1"/>
		</PathLongerOnApproach></KeepRunningUntilFailure>`)
	for _, c := range []struct {
		path    script.Value
		detours int64
	}{
		{line(4, 0), 0},
		{line(4, 20, 0), 0}, // too far from the goal
		{line(2, 0), 0},
		{line(2, 2.5, 0), 0}, // not much longer
		{line(2, 0), 0},
		{line(2, 9, 0), 1},
		{line(2, 0), 1},
		{line(2, 9, 1), 1}, // to another goal
	} {
		r.Tree().Blackboard().Set("path", c.path)
		r.RunFor(time.Second)
		if got := r.Tree().Blackboard().Get("n").Int(); got != c.detours {
			t.Fatalf("%d detours after %v, want %d", got, c.path, c.detours)
		}
	}
}

func TestPathLeaves(t *testing.T) {
	r := st.New(t, "")
	launch(r, `<Sequence>
		<ConcatenatePaths input_path1="{a}" input_path2="{b}" output_path="{joined}"/>
		<GetPoseFromPath path="{joined}" index="-3" pose="{pose}"/>
		<Inverter><GetPoseFromPath path="{joined}" index="6"/></Inverter>
		<TruncatePathLocal input_path="{joined}" pose="{pose}" distance_forward="1.5" distance_backward="2" output_path="{local}"/>
		<ArePosesNear ref_pose="{pose}" target_pose="pose: {position: {x: 3.4}}"/>
		</Sequence>`)
	board := r.Tree().Blackboard()
	board.Set("a", line(0, 1, 2))
	board.Set("b", line(3, 4, 5))
	r.AwaitLog("ended in SUCCESS")
	if !board.Get("local").Equal(line(1, 2, 3, 4)) || board.Get("pose").Get("header", "frame_id").Text() != "map" {
		t.Errorf("got %v around %v", board.Get("local"), board.Get("pose"))
	}
}

func TestARunWaitsForTheRobotsPose(t *testing.T) {
	r := st.New(t, "")
	launch(r, `<DistanceController><AlwaysSuccess/></DistanceController>`)
	r.AwaitLog(`waiting to start: on /tf, no transform names the frame "base_link"`)
}
