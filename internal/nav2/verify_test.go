package nav2_test

import (
	"fmt"
	"strings"
	"testing"

	st "github.com/btexec/btexec/internal/testkit/servetest"
	"github.com/btexec/btexec/pkg/cli"
)

func TestVerifyUnderstandsTheFlowNodes(t *testing.T) {
	const (
		guard  = "<IsEmergencyStopInactive/>"
		follow = `<FollowPath path="{path}"/>`
	)
	guarded := func(tree string) string { return "<ReactiveSequence>" + guard + tree + "</ReactiveSequence>" }
	// The Spin is unguarded, and is reached only when the decorator starts its child again.
	again := `<PipelineSequence><%[1]s><RoundRobin><AlwaysSuccess/><Spin/></RoundRobin></%[1]s><Sleep msec="1000"/></PipelineSequence>`
	for tree, want := range map[string]int{
		guarded(`<RecoveryNode><PipelineSequence><RateController>` + plan + `</RateController>` + follow + `</PipelineSequence>
			<ReactiveFallback><GoalUpdated/><RoundRobin><Spin/><Wait/></RoundRobin></ReactiveFallback></RecoveryNode>`): 0,
		"<PipelineSequence>" + guard + plan + follow + "</PipelineSequence>":                         0,
		"<PipelineSequence><RateController>" + guard + "</RateController><Spin/></PipelineSequence>": 1,
		"<RecoveryNode>" + guarded("<Spin/>") + "<BackUp/></RecoveryNode>":                           1,
		"<Sequence>" + guard + fmt.Sprintf(again, "DistanceController") + "</Sequence>":              1,
		"<Sequence>" + guard + fmt.Sprintf(again, "GoalUpdatedController") + "</Sequence>":           1,
		"<Sequence>" + guard + `<KeepRunningUntilFailure><PathLongerOnApproach path="{path}"><Spin/></PathLongerOnApproach>
			</KeepRunningUntilFailure></Sequence>`: 1,
	} {
		var output strings.Builder
		got := cli.App{}.Execute(t.Context(), []string{
			"verify", st.New(t, "").File("tree.xml", tree), "--guard", "IsEmergencyStopInactive",
			"--leaves", leavesFile, "--leaves", "../../config/leaves/robot.yaml",
		}, &output, &output)
		if got != want || strings.Contains(output.String(), "not proved") {
			t.Errorf("%s\nexit status %d, want %d:\n%s", tree, got, want, &output)
		}
	}
}
