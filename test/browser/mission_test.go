package browser_test

import (
	"bytes"
	"os"
	"path/filepath"
	"syscall"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"github.com/btexec/btexec/internal/testkit/wiretest"
	"github.com/btexec/btexec/pkg/ros"
	"github.com/btexec/btexec/pkg/rosmsg"
	"github.com/btexec/btexec/pkg/source"
)

// connect returns a function that calls one of the robot's services.
func connect(t *testing.T, node *ros.Node, name, typeName string) func(request string) {
	client, err := node.Connect(name, typeName)
	if err != nil {
		t.Fatal(err)
	}
	wiretest.Eventually(t, name, func() bool { node.Spin(); return client.Available() })
	service, _ := rosmsg.Default().Service(typeName) // Connect has found it
	return func(request string) {
		text, err := source.ParseYAML("request", []byte(request))
		if err != nil {
			t.Fatal(err)
		}
		value, err := service.Request.FromYAML("request", text)
		answered := false
		if err == nil {
			_, err = ros.Call(client, value, wiretest.Patience, func(_ struct{}, err error) { answered = err == nil })
		}
		if err != nil {
			t.Fatal(err)
		}
		wiretest.Eventually(t, "an answer from "+name, func() bool { node.Spin(); return answered })
	}
}

// The reference mission is watched live, stopped, killed, and replayed from its recording.
func TestReferenceMission(t *testing.T) {
	p := newPage(t)
	net := wiretest.New(t, ros.FastDDS)
	btexec, recording := wiretest.Build(t, "cmd/btexec"), filepath.Join(t.TempDir(), "mission.jsonl")
	net.Start(t, wiretest.Build(t, "cmd/simbot"), "--ros-args", "-p", "speed:=0.7")
	operator, err := ros.NewNode(net.Open(t), ros.Options{Name: "operator", Types: rosmsg.Default(), Minimal: true})
	if err != nil {
		t.Fatal(err)
	}
	defer operator.Close()
	setEmergencyStop := connect(t, operator, "set_emergency_stop", "std_srvs/srv/SetBool")
	setParameters := connect(t, operator, "simbot/set_parameters", "rcl_interfaces/srv/SetParameters")
	executor := net.Start(t, btexec, "run", wiretest.Path(t, "config/pick_and_place.xml"),
		"--ros-args", "-p", "monitor_address:=0", "-p", "record_file:="+recording)
	url := executor.Expect(t, `monitor: (http\S+)`)[1]
	executor.Expect(t, "GraspObject sent goal")
	setParameters(`parameters: [{name: speed, value: {type: 3, double_value: 0.01}}]`) // so the drive outlasts a slow browser
	p.open(url)

	p.expect("#connection", "● connected")
	p.expect("#conditions", "IsEmergencyStopInactive ✓ true /emergency_stop")
	p.expect("#conditions", "percentage 0.9")
	p.expect("#timing", "missed deadlines")
	p.expect("#goals", "MoveToDropoff ▶ executing")
	p.expect("#goals", "distance_remaining")
	p.shoot("running")
	setEmergencyStop("data: true")
	const cause = "MoveToDropoff halted: IsEmergencyStopInactive turned false"
	p.expect("#cause", cause)
	p.expect("#cause", "cancel confirmed after")
	p.expect("#conditions", "IsEmergencyStopInactive ✕ false")
	p.expect("#conditions", "data true")
	p.await(`timeline.history.last.time - timeline.history.events.at(-1).frame.time > 5e5`, "true")
	p.expect("#goals", "No live goals")
	p.shoot("stopped")

	executor.Signal(t, syscall.SIGSTOP) // as silent as a robot out of range
	p.expect("#connection", "disconnected")
	executor.Signal(t, syscall.SIGCONT)
	p.expect("#connection", "● connected")
	p.await(`$("#events").innerText.match(/run 1 of/g)?.length === 1`, "true")

	wiretest.Eventually(t, "the cause on disk", func() bool {
		text, _ := os.ReadFile(recording)
		return bytes.Contains(text, []byte("cancel confirmed"))
	})
	executor.Signal(t, syscall.SIGKILL)
	p.expect("#connection", "disconnected")
	net.Start(t, btexec, "view", "--causes", recording).Expect(t, cause+".*cancel confirmed after")

	p.open(net.Start(t, btexec, "view", recording).Expect(t, `http\S+`)[0])
	p.expect("#cause", cause)
	p.eval(`[...$("#events").children].find((row) => row.innerText.includes("GraspObject sent")).id = "grasp"`, new(any))
	p.eval(`$("#grasp").scrollIntoView()`, new(any))
	p.click("#grasp")
	p.expect("#cause", "(hidden)")
	p.expect("#node", "GraspObject ▶ running")
	p.do(chromedp.SendKeys(chromedp.CSS("#tree"), kb.ArrowUp))
	p.expect("#node", "at step 2 of 4: GraspObject")
	p.await(`($("#forward").click(), $("#node").innerText)`, "at step 3 of 4: MoveToDropoff")
	p.click("#play")
	p.expect("#cause", cause)
}

func TestATreeFile(t *testing.T) {
	p := newPage(t)
	view := wiretest.New(t, ros.FastDDS).Start(t, wiretest.Build(t, "cmd/btexec"), "view",
		wiretest.Path(t, "config/docking_mission.xml"), "--leaves", wiretest.Path(t, "config/leaves/robot.yaml"))
	p.open(view.Expect(t, `http\S+`)[0])
	p.expect("#title", "docking_mission.xml")
	p.do(chromedp.SendKeys(chromedp.CSS("#search"), "battery"))
	p.expect("#matches", "1 of 2")
	p.do(chromedp.KeyEvent(kb.Enter))
	p.expect("#node", "IsBatteryReady not ticked condition")
	p.expect("#node", "threshold {min_battery}")
	p.shoot("file")
}
