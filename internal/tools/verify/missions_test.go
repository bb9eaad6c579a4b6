package verify_test

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/btexec/btexec/internal/tools/verify"
	"github.com/btexec/btexec/pkg/script"
)

const (
	config = "../../../config/"
	estop  = "IsEmergencyStopInactive"
)

// proofs are what each shipped mission promises.
var proofs = map[string]struct {
	leaves []string
	verify.Options
}{
	"pick_and_place.xml": {nil, verify.Options{
		Guards: []string{estop, "IsBatteryAbove"}, Exclusive: [][]string{{"Sequence"}}, Reachable: true, Finishes: true,
	}},
	"docking_mission.xml": {nil, verify.Options{
		Guards: []string{estop}, Exclusive: [][]string{{"Dock", "PickAndPlace"}}, Reachable: true, Finishes: true,
	}},
	"nav2/navigate.xml": {[]string{config + "leaves/nav2.yaml"}, verify.Options{
		Exclusive: [][]string{{"FollowPath", "Spin", "BackUp"}}, Reachable: true, Finishes: true,
	}},
}

func TestShippedMissions(t *testing.T) {
	top, _ := filepath.Glob(config + "*.xml")
	nested, _ := filepath.Glob(config + "*/*.xml")
	for _, path := range append(top, nested...) {
		proof, ok := proofs[strings.TrimPrefix(path, config)]
		if !ok {
			t.Errorf("%s has no proofs", path)
		}
		t.Run(filepath.Base(path), func(t *testing.T) {
			t.Parallel()
			for _, r := range prove(t, verify.Subject{Tree: path, Vocabulary: verify.Vocabulary{Leaves: proof.leaves}}, proof.Options) {
				if r.Verdict != verify.Proved {
					t.Error(describe([]verify.Result{r}, ""))
				}
			}
		})
	}
}

func TestDockingMissionWorksOnlyOnAReadyBattery(t *testing.T) {
	opts := verify.Options{Guards: []string{"IsBatteryReady"}, Actions: []string{"PickAndPlace"}}
	if results := prove(t, verify.Subject{Tree: config + "docking_mission.xml"}, opts); results[0].Verdict != verify.Proved {
		t.Error(describe(results, ""))
	}
}

func TestWarehouseIsDecidedWhateverTheOrder(t *testing.T) {
	stations, err := verify.ParseValue("{a: {x: 1, y: 2, aisle: 7}}")
	if err != nil {
		t.Fatal(err)
	}
	for _, given := range []map[string]script.Value{nil, {"stations": stations}} {
		subject := undefined("testdata/warehouse.xml")
		subject.Blackboard = given
		subject.Leaves = []string{config + "leaves/robot.yaml", "testdata/warehouse.yaml"}
		results := slices.Concat(
			prove(t, subject, verify.Options{Guards: []string{estop}, Exclusive: [][]string{{"MoveTo", "Dock", "Pick"}}, Reachable: true, Finishes: true}),
			prove(t, subject, verify.Options{Guards: []string{"IsBatteryReady"}, Actions: []string{"MoveTo"}}),
			prove(t, subject, verify.Options{Guards: []string{"IsBatteryReady"}, Actions: []string{"Pick"}}))
		var verdicts []verify.Verdict
		for _, r := range results {
			verdicts = append(verdicts, r.Verdict)
		}
		if !slices.Equal(verdicts, append(slices.Repeat([]verify.Verdict{verify.Proved}, 5), verify.Refuted)) {
			t.Error(describe(results, ""))
		}
	}
}

func TestCounterexampleFailsUntilTheTreeIsMended(t *testing.T) {
	mission, err := os.ReadFile(config + "pick_and_place.xml")
	if err != nil {
		t.Fatal(err)
	}
	dir := t.TempDir()
	path := write(t, dir, "mission.xml", strings.ReplaceAll(string(mission), "ReactiveSequence", "Sequence"))
	r := prove(t, verify.Subject{Tree: path}, verify.Options{Guards: []string{estop}})[0]
	if r.Verdict != verify.Refuted || len(r.Ticks) != 2 {
		t.Fatalf("got %v", r)
	}
	failure := saveAndReplay(t, r, dir).Failure
	if failure == nil || failure.Line != 7 || failure.Cause != "after tick 2, still running: MoveToPickup" {
		t.Errorf("the faulty tree: %v", failure)
	}
	write(t, dir, "mission.xml", string(mission))
	if mended := saveAndReplay(t, r, dir); mended.Failure != nil || !strings.HasSuffix(mended.Ticks[1], "MoveToPickup:HALTED") {
		t.Errorf("the mended tree: %q, %v", mended.Ticks, mended.Failure)
	}
}
