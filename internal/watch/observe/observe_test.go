package observe

import (
	"flag"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"go.uber.org/zap"

	"github.com/btexec/btexec/internal/sim/simbot"
	"github.com/btexec/btexec/internal/testkit/memexec"
	"github.com/btexec/btexec/internal/watch/journal"
	"github.com/btexec/btexec/internal/watch/recorder"
	"github.com/btexec/btexec/pkg/executor"
	"github.com/btexec/btexec/pkg/ros"
)

var configFolder, _ = filepath.Abs("../../../config")

// A rig is an executor of the reference mission and the simulated robot, on a virtual clock.
type rig struct {
	*testing.T
	*memexec.Rig
	*executor.Executor
	robot *ros.Node
}

func newRig(t *testing.T, x executor.Extension, params ...string) (*rig, error) {
	t.Chdir(configFolder) // so that recordings hold no absolute path
	r := &rig{T: t, Rig: memexec.NewRig(t, zap.InfoLevel)}
	r.robot = r.AddNode("simbot", nil)
	memexec.Must(simbot.New(r.robot, simbot.Options{}))
	opts := executor.Options{Extensions: []executor.Extension{x}}
	launched, err := r.Launch(memexec.Options{Options: opts}, append([]string{"tree_file:=pick_and_place.xml"}, params...)...)
	if err == nil {
		r.Executor = launched.Executor
	}
	return r, err
}

func (r *rig) check(err error) {
	r.Helper()
	if err != nil {
		r.Fatal(err)
	}
}

func (r *rig) runUntilLogged(text string) {
	r.Helper()
	r.Logged(time.Minute, regexp.QuoteMeta(text))
}

// record runs a story, and returns the state after each recorded frame and its events, as text.
func record(t *testing.T, story func(*rig)) []string {
	path := filepath.Join(t.TempDir(), "mission.jsonl")
	r, err := newRig(t, Extension(), "record_file:="+path)
	r.check(err)
	story(r)
	r.check(r.Close())
	if *keep != "" {
		text, err := os.ReadFile(path)
		r.check(err)
		r.check(os.WriteFile(*keep, text, 0o644))
	}
	var state journal.State
	var moments []string
	damage, err := recorder.ReadFile(path, func(f *journal.Frame) {
		state.Apply(f)
		moment := state.Key()
		moment.Tree, moment.Events, moment.Timing = nil, f.Events, f.Timing
		moments = append(moments, state.Tree.File+strings.ReplaceAll(string(moment.AppendLine(nil)), `"`, ""))
	})
	if damage != nil || err != nil {
		t.Fatal(damage, err)
	}
	return moments
}

var keep = flag.String("keep", "", "copy the last recording to this absolute `path`, to make a fixture")

// expectMoments finds, in order, a moment that matches each pattern.
func expectMoments(t *testing.T, moments []string, patterns ...string) {
	t.Helper()
	for _, pattern := range patterns {
		i := slices.IndexFunc(moments, regexp.MustCompile(pattern).MatchString)
		if i < 0 {
			t.Fatalf("no moment matches %s; the last is %s", pattern, moments[len(moments)-1])
		}
		moments = moments[i:]
	}
}

func TestAHaltIsRecordedWithItsCause(t *testing.T) {
	moments := record(t, func(r *rig) {
		r.runUntilLogged("MoveToDropoff sent goal")
		r.check(r.Node().Params().Set(ros.Setting{Name: "blackboard.order", Value: "A-17"}))
		r.RunFor(time.Second)
		r.check(r.robot.Params().Set(ros.Setting{Name: "battery_level", Value: 0.04}))
		r.runUntilLogged("cancel confirmed")
	})
	const cause = `MoveToDropoff halted: IsBatteryAbove turned false \(percentage 0.0\d+, threshold 5\)`
	expectMoments(t, moments,
		`state:waiting.*answer:unknown,reason:no message on /battery_state,age:-1`,
		`state:running,number:1.*kind:run_started`,
		`timing:{ticks:1[23],`,
		`places:\[{node:3,child:2}\].*key:order,value:A-17.*node:6,server:/navigate_to_pose,state:executing.*distance_remaining:[12]\.`,
		`result:FAILURE.*{node:2,status:FAILURE,phase:reset}.*{node:6,status:HALTED,phase:reset}.*answer:false,age:0,max_age:3,`+
			`fields:\[{name:percentage,value:0.0.*state:canceling.*kind:halted,node:6,by:2,text:`+cause+`,cause:true`,
		`halt:`+cause+`; cancel confirmed after.*}\]}\],events:\[{kind:goal_ended`,
	)
}

func TestPauseReloadAndStop(t *testing.T) {
	moments := record(t, func(r *rig) {
		r.runUntilLogged("GraspObject sent goal")
		r.check(r.Pause(nil))
		r.RunFor(time.Second)
		r.check(r.Resume())
		r.runUntilLogged("MoveToDropoff sent goal")
		r.check(r.Node().Params().Set(ros.Setting{Name: "tree_file", Value: "docking_mission.xml"}))
		r.runUntilLogged("run 2 of")
		r.Stop("enough", nil)
	})
	expectMoments(t, moments,
		`state:paused.*{node:3,status:RUNNING}.*{node:5,status:HALTED,phase:reset}\],places:\[{node:3,child:1}`,
		`state:running.*{node:5,status:RUNNING}`,
		`^pick_and_place.*{node:6,status:HALTED.*MoveToDropoff halted: the tree was replaced`,
		`^docking_mission.*goals:\[{id:\w+,node:-1,.*state:canceling`,
		`^docking_mission.*number:2.*key:min_battery,value:20.0`,
		`result:STOPPED,cause:stopped: enough`,
	)
}

func TestAnOldHaltIsNotGivenToALaterStop(t *testing.T) {
	moments := record(t, func(r *rig) {
		r.check(r.Node().Params().Set(ros.Setting{Name: "tree_file", Value: "docking_mission.xml"}))
		r.runUntilLogged("MoveToPickup sent goal")
		r.RunFor(time.Second)
		r.check(r.robot.Params().Set(ros.Setting{Name: "battery_level", Value: 0.1}))
		r.runUntilLogged("Dock: the goal succeeded")
		r.RunFor(time.Second)
		r.Stop("enough", nil)
	})
	expectMoments(t, moments,
		`kind:tree_loaded.*reloaded from docking_mission.xml,cause:true`,
		`state:running.*halt:MoveToPickup halted.*cancel confirmed.*halt_time:\d+,halt_node:\d+,halt_by:\d.*answer:false.*`+
			`ports:\[{name:threshold,value:20.0}\]`,
		`cause:stopped: enough},`,
		`kind:shut_down`,
	)
}

func TestTheConditionThatStopsARunIsMarkedAndAnIdleLoopIsHeard(t *testing.T) {
	moments := record(t, func(r *rig) {
		guarded := writeTree(t, `<ReactiveSequence><IsEmergencyStopInactive/><Sleep msec="100000"/></ReactiveSequence>`)
		r.check(r.Node().Params().Set(ros.Setting{Name: "tree_file", Value: guarded}))
		r.runUntilLogged("run 1 of")
		r.check(r.robot.Close())
		r.runUntilLogged("IsEmergencyStopInactive is unknown")
		r.check(r.Node().Params().Set(ros.Setting{Name: "tree_file", Value: writeTree(t, "<AlwaysSuccess/>")}))
		r.runUntilLogged("run 2 ended")
		r.RunFor(time.Minute)
	})
	expectMoments(t, moments, `result:FAILURE.*{node:1,status:ABORTED,phase:reset}`)
	ended := slices.IndexFunc(moments, func(moment string) bool { return strings.Contains(moment, "run 2 ended") })
	if idle := len(moments) - ended; idle < 40 || idle > 70 {
		t.Errorf("an idle minute has %d frames", idle)
	}
}

func writeTree(t *testing.T, xml string) string {
	path := filepath.Join(t.TempDir(), "tree.xml")
	if err := os.WriteFile(path, []byte(xml), 0o644); err != nil {
		t.Fatal(err)
	}
	return path
}

func TestSteadyTurnsDoNotAllocate(t *testing.T) {
	var f *feed
	var hooks executor.Hooks
	j := journal.Start(journal.Options{})
	r, err := newRig(t, executor.Extension{Attach: func(e *executor.Executor) error {
		f = newFeed(e, j)
		hooks = f.hooks()
		e.Observe(hooks)
		return nil
	}})
	r.check(err)
	defer r.Close()
	r.runUntilLogged("MoveToPickup sent goal")
	r.RunFor(time.Second)
	j.Close() // its goroutine would be counted too; the queue now just grows

	// Every turn takes a full sample here, with conditions and feedback to report.
	var tick executor.Tick
	allocs := testing.AllocsPerRun(1000, func() {
		f.nextSample, f.conditions[0].at, f.goals.marks[0].feedbacks = 0, ros.Monotonic(-time.Hour), 0
		hooks.Ticked(&tick)
		hooks.Turned()
	})
	if allocs != 0 || j.Dropped() != 0 {
		t.Errorf("a turn made %v allocations, and %d frames were dropped", allocs, j.Dropped())
	}
}

func TestThePageIsOffUnlessAskedForAndEndsWithTheNode(t *testing.T) {
	r, err := newRig(t, Extension(), "monitor_address:=0")
	r.check(err)
	url := strings.TrimPrefix(r.Logs.FilterMessageSnippet("monitor: http://127.0.0.1:").All()[0].Message, "monitor: ")
	response, err := http.Get(url + "journal")
	r.check(err)
	defer response.Body.Close()
	body := make(chan []byte)
	go func() {
		text, _ := io.ReadAll(response.Body)
		body <- text
	}()
	r.runUntilLogged("run 1 ended")
	r.check(r.Close())
	if text := string(<-body); !strings.Contains(text, "run 1 ended in SUCCESS") {
		t.Errorf("the stream ends in %s", text[max(len(text)-300, 0):])
	}
	if conn, err := net.Dial("tcp", response.Request.Host); err == nil {
		t.Error("the port is still open", conn.Close())
	}

	r, err = newRig(t, Extension())
	r.check(err)
	defer r.Close()
	if opened := r.Logs.FilterMessageSnippet("127.0.0.1").All(); len(opened) > 0 {
		t.Errorf("with no parameter set: %v", opened)
	}
}

func TestUnusableParametersAreRefusedAtStart(t *testing.T) {
	taken, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	defer taken.Close()
	port := taken.Addr().(*net.TCPAddr).Port
	for param, want := range map[string]string{
		fmt.Sprint("monitor_address:=", port): "parameter monitor_address: .*address already in use",
		fmt.Sprint("groot2_port:=", port):     "parameter groot2_port: .*address already in use",
		"monitor_address:=on.please":          "is not a PORT or HOST:PORT",
		"record_file:=" + t.TempDir():         "parameter record_file: .*not a recording",
		"record_max_megabytes:=0":             "record_max_megabytes",
	} {
		t.Run(want, func(t *testing.T) {
			if _, err := newRig(t, Extension(), param); err == nil || !regexp.MustCompile(want).MatchString(err.Error()) {
				t.Errorf("got %v", err)
			}
		})
	}
}

func TestDropsAreReported(t *testing.T) {
	j := journal.Start(journal.Options{})
	defer j.Close()
	stalled := j.Follow(1)
	defer stalled.Close()
	var losses executor.Hooks
	r, err := newRig(t, executor.Extension{Attach: func(e *executor.Executor) error {
		losses = lossHooks(e.Node(), j, new(outputs))
		e.Observe(newFeed(e, j).hooks())
		e.Observe(losses)
		return nil
	}})
	r.check(err)
	defer r.Close()
	for deadline := time.Now().Add(time.Minute); j.Dropped() == 0 && time.Now().Before(deadline); time.Sleep(time.Millisecond) {
		r.RunFor(100 * time.Millisecond)
	}
	r.runUntilLogged("monitoring dropped")
	diagnosed := map[string]string{}
	losses.Diagnose(func(key, value string) { diagnosed[key] = value })
	if count := diagnosed["monitoring frames dropped"]; count == "" || count == "0" {
		t.Errorf("diagnostics: %v", diagnosed)
	}
}
