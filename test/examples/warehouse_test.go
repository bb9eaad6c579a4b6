// Package examples runs what is in examples/, and the commands of the tutorial and the cookbook.
package examples

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/btexec/btexec/internal/sim/rig"
	"github.com/btexec/btexec/internal/testkit/wiretest"
	"github.com/btexec/btexec/pkg/bttest"
	"github.com/btexec/btexec/pkg/cli"
)

// These are absolute, since some tests change the working directory.
var (
	top, _    = filepath.Abs("../..")
	warehouse = filepath.Join(top, "examples/warehouse")
)

func TestMain(m *testing.M) {
	if err := os.Setenv("AMENT_PREFIX_PATH", warehouse); err != nil {
		panic(err)
	}
	wiretest.Main(m)
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func read(t *testing.T, path string) string {
	t.Helper()
	text, err := os.ReadFile(path)
	must(t, err)
	return string(text)
}

func TestEveryExampleChecksWithoutAFinding(t *testing.T) {
	t.Chdir(top)
	for _, mission := range []string{rig.PickAndPlace, rig.Docking, rig.Warehouse} {
		var out strings.Builder
		status := cli.App{}.Execute(t.Context(), []string{"check", "--params-file", "examples/" + mission + "/params.yaml"}, &out, &out)
		if status != 0 || strings.Contains(out.String(), "warning") {
			t.Errorf("%s: exit status %d:\n%s", mission, status, &out)
		}
	}
	if lines := strings.Count(read(t, filepath.Join(warehouse, "mission.xml")), "\n"); lines > 40 {
		t.Errorf("the warehouse mission has %d lines", lines)
	}
}

func TestTheWarehouseScenariosPassAndReachEveryNode(t *testing.T) {
	if unreached := bttest.Run(t, cli.App{}, filepath.Join(warehouse, "scenarios")); len(unreached) > 0 {
		t.Errorf("no scenario reached %v", unreached)
	}
}

func TestTheWarehouseProofsHold(t *testing.T) {
	prove := exec.Command(filepath.Join(warehouse, "prove.sh"))
	prove.Env = append(os.Environ(), "BTEXEC="+wiretest.Build(t, "cmd/btexec"))
	output, err := prove.CombinedOutput()
	if err != nil || strings.Count(string(output), "proved: ") != 5 {
		t.Errorf("%v:\n%s", err, output)
	}
}

func TestTheWarehouseOrderRunsOnTheKinematicRobot(t *testing.T) {
	wiretest.Each(t, func(t *testing.T, net *wiretest.Net) {
		robot := net.Start(t, wiretest.Build(t, "cmd/simbot"), "--warehouse", "--ros-args",
			"-p", "speed:=3.0", "-p", "battery_level:=0.22", "-p", "battery_drain:=0.02", "-p", "battery_charge:=1.0")
		executor := net.Start(t, wiretest.Build(t, "cmd/btexec"), "run", filepath.Join(warehouse, "mission.xml"),
			"--leaves", filepath.Join(warehouse, "leaves.yaml"), "--data", filepath.Join(warehouse, "site.yaml"))
		for _, sku := range []string{"bolts", "nuts", "washers"} {
			executor.Expect(t, "picked "+sku)
		}
		executor.Expect(t, "run 1 ended in SUCCESS")
		robot.Expect(t, "picked washers")
		robot.Expect(t, "released the aisle")
		for text, want := range map[string]int{"picked ": 3, "released the aisle": 3, "the item slipped": 1, "dock_robot: goal accepted": 1} {
			if got := strings.Count(robot.Output(), text); got < want || got > want && text == "picked " {
				t.Errorf("the robot says %q %d times, want %d:\n%s", text, got, want, robot.Output())
			}
		}
	})
}
