package bttest_test

import (
	"fmt"
	"testing"

	"github.com/btexec/btexec/pkg/bt"
	"github.com/btexec/btexec/pkg/bttest"
	"github.com/btexec/btexec/pkg/cli"
)

// Go code closes a door between two steps of a scenario. The minute passes on a virtual clock.
func ExampleStart() {
	t := new(testing.T) // in a test, the test's own

	doorOpen := true
	isDoorOpen := &bt.Manifest{
		Tag: "IsDoorOpen", Kind: bt.KindCondition,
		Build: bt.Shared(bt.TickFunc(func(*bt.Node) bt.Status { return bt.SuccessIf(doorOpen) })),
	}
	mission := bttest.Start(t, cli.App{Nodes: []*bt.Manifest{isDoorOpen}}, "tree: testdata/door.xml")
	mission.Do(`
		- expect_goal: navigate_to_pose
		- wait: 1min`)
	fmt.Println(mission.Executor().State())

	doorOpen = false
	mission.Do("{expect_cancel: navigate_to_pose, within: 20ms}")
	fmt.Println(mission.Executor().State())
	// Output:
	// running
	// idle
}
