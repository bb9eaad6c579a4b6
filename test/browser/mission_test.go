package browser_test

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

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

// A robot is the simulated robot, on a graph of its own.
type robot struct {
	*wiretest.Net
	process                         *wiretest.Process
	setEmergencyStop, setParameters func(request string)
}

func startRobot(t *testing.T, speed string) robot {
	net := wiretest.New(t, ros.FastDDS)
	process := net.Start(t, wiretest.Build(t, "cmd/simbot"), "--ros-args", "-p", "speed:="+speed)
	operator, err := ros.NewNode(net.Open(t), ros.Options{Name: "operator", Types: rosmsg.Default(), Minimal: true})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = operator.Close() })
	return robot{
		Net:              net,
		process:          process,
		setEmergencyStop: connect(t, operator, "set_emergency_stop", "std_srvs/srv/SetBool"),
		setParameters:    connect(t, operator, "simbot/set_parameters", "rcl_interfaces/srv/SetParameters"),
	}
}

func (r robot) set(name string, value float64) {
	r.setParameters(fmt.Sprintf(`parameters: [{name: %s, value: {type: 3, double_value: %v}}]`, name, value))
}

// The reference mission is watched live, stopped, killed, restarted, and replayed from its recording.
func testReferenceMission(t *testing.T, p *page) {
	robot := startRobot(t, "0.7")
	btexec, recording := wiretest.Build(t, "cmd/btexec"), filepath.Join(t.TempDir(), "mission.jsonl")
	startExecutor := func(address string) *wiretest.Process {
		return robot.Start(t, btexec, "run", wiretest.Path(t, "config/pick_and_place.xml"),
			"--ros-args", "-p", "monitor_address:="+address, "-p", "record_file:="+recording)
	}
	awaitOnDisk := func(text string, count int) {
		wiretest.Eventually(t, text+" on disk", func() bool {
			written, _ := os.ReadFile(recording)
			return bytes.Count(written, []byte(text)) >= count
		})
	}
	executor := startExecutor("0")
	url := executor.Expect(t, `monitor: (http\S+)`)[1]
	executor.Expect(t, "GraspObject sent goal")
	robot.set("speed", 0.01) // so the drive outlasts a slow browser
	p.open(url)

	p.expect("#connection", "● connected")
	p.expect("#conditions", "IsEmergencyStopInactive ✓ true !false")
	p.expect("#conditions", "percentage 0.9")
	p.expect("#timing", "missed deadlines")
	p.expect("#goals", "MoveToDropoff ▶ executing")
	p.expect("#goals", "distance_remaining")
	p.shoot("running")
	robot.setEmergencyStop("data: true")
	const cause = "MoveToDropoff halted: IsEmergencyStopInactive turned false"
	p.expect("#cause", cause)
	p.expect("#cause", "cancel confirmed after")
	p.expect("#conditions", "IsEmergencyStopInactive ✕ false")
	p.expect("#conditions", "data true")
	p.expect("#goals", "No live goals")
	p.shoot("stopped")

	executor.Signal(t, syscall.SIGSTOP) // as silent as a robot out of range
	p.expect("#connection", "disconnected")
	executor.Signal(t, syscall.SIGCONT)
	p.expect("#connection", "● connected")
	p.await(`$("#events").innerText.match(/run 1 of/g)?.length === 1`, "true")

	awaitOnDisk("cancel confirmed", 1)
	executor.Kill()
	p.expect("#connection", "disconnected")
	executor = startExecutor(strings.Trim(strings.TrimPrefix(url, "http://"), "/"))
	p.expect("#events", "the executor restarted")
	p.expect("#events", cause)
	awaitOnDisk(`"started":`, 2)
	executor.Kill()
	robot.Start(t, btexec, "view", "--causes", recording).Expect(t, "(?s)"+cause+"[^\n]*cancel confirmed after.*the executor restarted without")

	p.open(robot.Start(t, btexec, "view", recording).Expect(t, `http\S+`)[0])
	p.expect("#events", "the executor restarted without having shut down")
	p.shoot("replay")
	p.clickEvent("GraspObject sent")
	p.expect("#cause", "(hidden)")
	p.expect("#node", "GraspObject ▶ running")
	p.clickAt(cardCentre(5))
	p.press(arrowUp)
	p.expect("#node", "at step 2 of 4: GraspObject")
	p.await(`($("#forward").click(), $("#node").innerText)`, "at step 3 of 4: MoveToDropoff")
	p.click("#play")
	p.expect("#cause", "IsEmergencyStopInactive turned false")
}

// The battery runs low, the e-stop is held, and the robot dies, under an executor that keeps retrying.
func testDockingMission(t *testing.T, p *page) {
	robot := startRobot(t, "0.01")
	executor := robot.Start(t, wiretest.Build(t, "cmd/btexec"), "run", wiretest.Path(t, "config/docking_mission.xml"),
		"--ros-args", "-p", "monitor_address:=0", "-p", "on_finish:=retry")
	p.open(executor.Expect(t, `monitor: (http\S+)`)[1])
	p.expect("#goals", "MoveToPickup ▶ executing")
	p.expect("#conditions", "* 100 > 20 && 2 != 1")

	robot.set("speed", 1)
	robot.set("battery_charge", 1e-4)
	robot.set("battery_level", 0.1)
	p.await(`/MoveToPickup halted: IsBatteryReady.*percentage 0\.[01].*threshold 20/.test($("#cause").innerText)`, "true")
	p.shoot("battery")
	p.expect("#cause", "Waiting for IsBatteryReady, which is false")
	p.expect("#state", "held")
	p.shoot("charging")

	robot.setEmergencyStop("data: true")
	p.expect("#state", "blocked")
	p.expect("#cause", "IsEmergencyStopInactive turned false")
	p.await(`$("#cause").innerText.includes("halted")`, "false")
	p.shoot("blocked")

	robot.set("speed", 0.01)
	robot.set("battery_level", 0.9)
	robot.setEmergencyStop("data: false")
	p.await(`$("#state").innerText + "." + $("#cause").hidden`, "running.true")
	robot.process.Kill()
	p.expect("#cause", "IsEmergencyStopInactive is unknown")
	p.await(look(3), "UNKNOWN")
	p.expect("#goals", "MoveToPickup ✕")
	p.shoot("dead")
}

// watchTree runs a tree, and opens its monitor.
func (p *page) watchTree(net *wiretest.Net, xml string) {
	tree := filepath.Join(p.t.TempDir(), "mission.xml")
	if err := os.WriteFile(tree, []byte(xml), 0o644); err != nil {
		p.t.Fatal(err)
	}
	executor := net.Start(p.t, wiretest.Build(p.t, "cmd/btexec"), "run", tree, "--ros-args", "-p", "monitor_address:=0")
	p.open(executor.Expect(p.t, `monitor: (http\S+)`)[1])
}

func testAPausedMission(t *testing.T, p *page) {
	robot := startRobot(t, "0.01")
	p.watchTree(robot.Net, `<PauseUnless><IsEmergencyStopInactive/><Sequence><MoveToPickup/><GraspObject/></Sequence></PauseUnless>`)
	const work = 2
	p.expect("#goals", "MoveToPickup ▶ executing")
	robot.setEmergencyStop("data: true")
	p.expect("#state", "held")
	p.expect("#cause", "MoveToPickup halted: IsEmergencyStopInactive turned false")
	p.expect("#cause", "Waiting")
	p.await(look(work), "PAUSED")
	p.shoot("held")

	robot.setEmergencyStop("data: false")
	p.expect("#state", "running")
	p.await(look(work), "RUNNING")
	robot.process.Kill()
	p.expect("#cause", "no message on /emergency_stop")
	p.expect("#state", "goal in doubt")
	p.await(look(1), "UNKNOWN")
	p.await(look(work), "PAUSED")
	p.shoot("held-unknown")
}

func testAMissionWithData(t *testing.T, p *page) {
	p.watchTree(wiretest.New(t, ros.FastDDS), `<Sequence>
		<Script code="stations := {a: {x: 1.5}, b: {x: 4.5}}; picks := [{sku: 'bolt', at: 'a'}, {sku: 'nut', at: 'b'}]; n := 0"/>
		<While condition="2 > n"><Script code="n += 1"/></While>
		<ForEach items="{picks}" item="{pick}"><Log message="picked {pick.sku}"/></ForEach>
		<SetBlackboard name="Aim" output_key="x" value="{stations[pick.at].x}"/>
		<Fail message="no more {pick.sku}s"/>
	</Sequence>`)
	p.expect("#cause", "no more nuts")
	p.expect("#blackboard", `picks [{sku: "bolt", at: "a"}, {sku: "nut", at: "b"}]`)
	p.press("/aim")
	p.expect("#node", "value {stations[pick.at].x} = 4.5")
	p.shoot("data")
	p.clickEvent("picked bolt")
	p.expect("#blackboard", `pick {sku: "bolt", at: "a"}`)
}

func testATreeFile(t *testing.T, p *page) {
	view := wiretest.New(t, ros.FastDDS).Start(t, wiretest.Build(t, "cmd/btexec"), "view",
		wiretest.Path(t, "config/docking_mission.xml"), "--leaves", wiretest.Path(t, "config/leaves/robot.yaml"))
	p.open(view.Expect(t, `http\S+`)[0])
	p.expect("#title", "docking_mission.xml")
	p.click("#search")
	p.press("battery")
	p.expect("#matches", "1 of 2")
	p.press(enter)
	p.expect("#node", "IsBatteryReady not ticked threshold {min_battery}")
	p.shoot("file")
}
