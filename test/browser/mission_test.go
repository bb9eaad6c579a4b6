package browser_test

import (
	"bytes"
	"os"
	"path/filepath"
	"syscall"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"github.com/btexec/btexec/internal/wiretest"
	"github.com/btexec/btexec/pkg/ros"
	"github.com/btexec/btexec/pkg/rosmsg"
)

func pressEmergencyStop(t *testing.T, net *wiretest.Net) func() {
	node, err := ros.NewNode(net.Open(t), ros.Options{Name: "operator", Types: rosmsg.Default(), Minimal: true})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = node.Close() })
	button, err := node.Connect("set_emergency_stop", "std_srvs/srv/SetBool")
	if err != nil {
		t.Fatal(err)
	}
	return func() {
		wiretest.Eventually(t, "the e-stop's service", func() bool { node.Spin(); return button.Available() })
		answered := false
		ros.Call(button, struct{ Data bool }{true}, wiretest.Patience, func(struct{}, error) { answered = true })
		wiretest.Eventually(t, "the e-stop's answer", func() bool { node.Spin(); return answered })
	}
}

// The reference mission is watched live, stopped, killed, and replayed from its recording.
func TestReferenceMission(t *testing.T) {
	p := newPage(t)
	net := wiretest.New(t, ros.FastDDS)
	btexec, recording := wiretest.Build(t, "cmd/btexec"), filepath.Join(t.TempDir(), "mission.jsonl")
	net.Start(t, wiretest.Build(t, "cmd/simbot"), "--ros-args", "-p", "speed:=0.7")
	press := pressEmergencyStop(t, net)
	executor := net.Start(t, btexec, "run", wiretest.Path(t, "config/pick_and_place.xml"),
		"--ros-args", "-p", "monitor_address:=0", "-p", "record_file:="+recording)
	p.open(executor.Expect(t, `monitor: (http\S+)`)[1])

	p.expect("#connection", "● connected")
	p.expect("#conditions", "IsEmergencyStopInactive ✓ true /emergency_stop")
	p.expect("#conditions", "percentage 0.9")
	p.expect("#timing", "missed deadlines")
	p.expect("#goals", "MoveToDropoff ▶ executing")
	p.expect("#goals", "distance_remaining")
	p.shoot("running")
	press()
	const cause = "MoveToDropoff halted: IsEmergencyStopInactive turned false"
	p.expect("#cause", cause)
	p.expect("#cause", "cancel confirmed after")
	p.expect("#conditions", "IsEmergencyStopInactive ✕ false")
	p.expect("#goals", "No live goals")
	p.shoot("stopped")

	executor.Signal(t, syscall.SIGSTOP) // as silent as a robot out of range
	p.expect("#connection", "disconnected")
	executor.Signal(t, syscall.SIGCONT)
	p.expect("#connection", "● connected")
	p.await(`$("#events").innerText.match(/run 1 of/g).length === 1`, "true")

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
	p.click("#play")
	p.expect("#node", "at step 3 of 4: MoveToDropoff")
	p.click("#live")
	p.expect("#cause", cause)
}

func TestATreeFile(t *testing.T) {
	p := newPage(t)
	view := wiretest.New(t, ros.FastDDS).Start(t, wiretest.Build(t, "cmd/btexec"), "view", wiretest.Path(t, "config/docking_mission.xml"))
	p.open(view.Expect(t, `http\S+`)[0])
	p.expect("#title", "docking_mission.xml")
	p.do(chromedp.SendKeys(chromedp.CSS("#search"), "battery"))
	p.expect("#matches", "1 of 2")
	p.do(chromedp.KeyEvent(kb.Enter))
	p.expect("#node", "IsBatteryReady not ticked condition")
	p.expect("#node", "threshold {min_battery}")
	p.shoot("file")
}
