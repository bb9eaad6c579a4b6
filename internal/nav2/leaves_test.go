package nav2_test

import (
	"cmp"
	"os"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"go.yaml.in/yaml/v3"

	"github.com/btexec/btexec/internal/nav2"
	"github.com/btexec/btexec/internal/nav2/tf"
	"github.com/btexec/btexec/internal/testkit/rostest"
	st "github.com/btexec/btexec/internal/testkit/servetest"
	"github.com/btexec/btexec/pkg/executor"
	"github.com/btexec/btexec/pkg/leaves"
	"github.com/btexec/btexec/pkg/ros"
	"github.com/btexec/btexec/pkg/script"
	"github.com/btexec/btexec/pkg/source"
)

var releases = []string{"humble", "jazzy", "kilted", "lyrical"}

var tagOf = regexp.MustCompile(`\w+`)

// declarations returns a leaves file for each tag, which loads much faster than the whole.
var declarations = sync.OnceValue(func() map[string]string {
	files, all := map[string]string{}, st.Must(source.ParseYAML(leavesFile, st.Must(os.ReadFile(leavesFile))))
	for entry := range slices.Chunk(all.Content, 2) {
		files[entry[0].Value] = string(st.Must(yaml.Marshal(&yaml.Node{Kind: yaml.MappingNode, Content: entry})))
	}
	return files
})

// launch starts the executor on a tree, with those of Nav2's leaves that the tree uses.
func launch(r *st.Rig, tree string, arguments ...string) {
	tree = r.File("tree.xml", tree)
	used, file := map[string]bool{}, ""
	for _, element := range strings.Split(string(st.Must(os.ReadFile(tree))), "<") {
		tag := tagOf.FindString(element)
		if !used[tag] {
			used[tag] = true
			file += declarations()[tag]
		}
	}
	st.Must(0, r.Launch(tree, cmp.Or(file, "{}"), arguments...))
}

// TestEveryLeaf runs the cases in testdata/leaves.txt, which describes their form.
func TestEveryLeaf(t *testing.T) {
	files := declarations()
	for _, release := range releases {
		frames, ran := tf.New(), map[string]bool{}
		catalog := st.Must(executor.NewCatalog(st.New(t, release).Peer.Types(), []executor.Extension{frames.Extension(), nav2.Extension(frames)}))
		st.Must(0, catalog.Load(leavesFile))
		for line := range strings.Lines(strings.ReplaceAll(string(st.Must(os.ReadFile("testdata/leaves.txt"))), "\n  ", " ")) {
			c := strings.Split(strings.TrimSpace(line), " | ")
			if len(c) == 1 || line[0] == '#' || !strings.Contains(c[0], release[:1]) {
				continue
			}
			tag := tagOf.FindString(c[1])
			ran[tag] = true
			peer, _ := catalog.Interface(tag)
			t.Run(release+"/"+tag, func(t *testing.T) { checkLeaf(t, st.New(t, release), peer, cmp.Or(files[tag], "{}"), c[1], c[2], c[3]) })
		}
		for _, tag := range catalog.Nodes.Tags() {
			if _, declared := catalog.Interface(tag); declared && !ran[tag] {
				t.Errorf("no case runs %s on %s", tag, release)
			}
		}
	}
}

func checkLeaf(t *testing.T, r *st.Rig, peer leaves.Interface, file, leaf, behavior, want string) {
	st.Must(0, r.Launch(`<Delay delay_msec="500"><Timeout msec="2000"><`+leaf+` _onSuccess="ok := 1" _onFailure="ok := 0"/></Timeout></Delay>`, file))
	board := r.Tree().Blackboard()
	board.Set("path", line(0, 1, 2, 3))
	board.Set("goal", board.Get("path").Get("poses").Items()[3])
	board.Set("goals", board.Get("path").Get("poses"))
	if goals, err := r.Peer.Types().Message("nav_msgs/Goals"); err == nil {
		board.Set("goals", script.Record(goals.Shape, board.Get("path").Items()...))
	}
	board.Set("route", st.Message(st.Must(r.Peer.Types().Message("nav2_msgs/Route")), "{header: {frame_id: map}, nodes: [{}, {position: {y: 2}}]}"))
	board.Set("statuses", st.Must(r.Program().Catalog.Functions["waypoints"].Call([]script.Value{board.Get("goals")})))
	board.Set("code", script.Int(999))
	board.Set("tracking", script.Record(&script.Shape{Fields: []string{"position_tracking_error", "heading_tracking_error"}}, script.Float(-0.3), script.Float(0)))
	publish(r, "/tf", "tf2_msgs/TFMessage", "transforms: [{header: {frame_id: map}, child_frame_id: base_link}]")
	standIn(r, peer, behavior, func(sent script.Value) { board.Set("sent", sent) })
	r.RunFor(2 * time.Second)
	board.Set("midway", board.Get("out"))
	r.AwaitLog("ended in")

	vars := script.Vars{}
	check := st.Must(script.Compile(want, vars))
	for name, v := range vars {
		v.Set(board.Get(name))
	}
	if holds, err := check.Test(); !holds {
		t.Errorf("%s: want %s (%v)", leaf, want, err)
		for name := range vars {
			t.Logf("%s is %v", name, board.Get(name))
		}
	}
}

func publish(r *st.Rig, topic, typeName, message string) {
	p := st.Must(r.Peer.Advertise(topic, typeName, ros.LatchedQoS))
	parsed := st.Message(p.Type(), message)
	st.Must(0, p.Publish(parsed))
	r.Peer.Every(100*time.Millisecond, func() { st.Must(0, p.Publish(parsed)) })
}

func standIn(r *st.Rig, peer leaves.Interface, behavior string, heard func(script.Value)) {
	words := append(strings.SplitN(behavior, " ", 3), "{}", "{}")
	name, verb, message := words[0], words[1], words[2]
	switch {
	case name == "odom":
		publish(r, name, "nav_msgs/Odometry", message)
	case verb == "says":
		publish(r, name, peer.Type, message)
	case peer.Kind == "service":
		st.Must(ros.Serve(r.Peer, name, peer.Type, func(request script.Value) any {
			heard(request)
			if verb == "answers" {
				return st.Message(st.Must(r.Peer.Types().Service(peer.Type)).Response, message)
			}
			return struct{ Success, IsValid bool }{verb == "agrees", verb == "agrees"}
		}))
	case peer.Kind == "action":
		action := st.Must(r.Peer.Types().Action(peer.Type))
		st.Must(rostest.NewServer(r.Peer, name, peer.Type, rostest.Options{Plan: func(g *rostest.Goal) rostest.Plan {
			if heard(g.Goal); verb == "reports" {
				return rostest.Plan{Feedback: st.Message(action.Feedback, message), FeedbackEvery: 100 * time.Millisecond}
			}
			outcome := map[string]ros.GoalStatus{"succeeds": ros.GoalSucceeded, "aborts": ros.GoalAborted}[verb]
			return rostest.Plan{Reject: verb == "rejects", Outcome: outcome, Result: st.Message(action.Result, message)}
		}}))
	}
}

func TestIsStuckAfterAJolt(t *testing.T) {
	r := st.New(t, "")
	launch(r, `<KeepRunningUntilFailure><Inverter><IsStuck/></Inverter></KeepRunningUntilFailure>`)
	r.AwaitLog("waiting to start: no message on odom")
	odometry := st.Must(r.Peer.Advertise("odom", "nav_msgs/Odometry", ros.DefaultQoS))
	drive := func(speeds ...string) {
		for _, speed := range speeds {
			r.RunFor(5 * time.Millisecond)
			st.Publish(odometry, "{header: {stamp: "+script.Float(r.Peer.Time().Seconds()).String()+"}, twist: {twist: {linear: {x: "+speed+"}}}}")
		}
	}
	drive(strings.Fields(strings.Repeat("1 0.96 0.92 ", 100))...)
	if r.Count("started") != 1 || r.Count("ended") != 0 {
		t.Fatal("braking at 8 m/s² is not being stuck")
	}
	drive("0", "0", "0", "0", "0", "0")
	if r.Count("IsStuck turned true") == 0 {
		t.Error("a jolt between two ticks was missed")
	}
}

func TestRoundRobinWrapsAsItsReleaseDoes(t *testing.T) {
	for r, want := range map[*st.Rig]string{
		st.New(t, ""): "SUCCESS", st.New(t, "humble"): "SUCCESS", st.New(t, "jazzy"): "SUCCESS", st.New(t, "kilted"): "SUCCESS",
		st.New(t, "lyrical"): "FAILURE", st.New(t, "rolling"): "FAILURE",
	} {
		launch(r, `<RoundRobin><AlwaysFailure/><AlwaysSuccess/></RoundRobin>`)
		r.AwaitLog("ended in " + want)
	}
}
