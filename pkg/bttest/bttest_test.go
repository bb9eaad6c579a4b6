package bttest_test

import (
	"fmt"
	"runtime"
	"strings"
	"testing"

	"github.com/btexec/btexec/pkg/bt"
	"github.com/btexec/btexec/pkg/bttest"
	"github.com/btexec/btexec/pkg/cli"
)

func TestShippedMissions(t *testing.T) {
	for _, n := range bttest.Run(t, cli.App{}, "../../config/scenarios") {
		t.Errorf("%s: no scenario reached %s", n.Pos, n.Name)
	}
}

func TestOwnNodeBetweenSteps(t *testing.T) {
	doorOpen := true
	app := cli.App{Nodes: []*bt.Manifest{{
		Tag: "IsDoorOpen", Kind: bt.KindCondition,
		Build: func(*bt.Builder) (bt.Behavior, error) {
			return bt.TickFunc(func(*bt.Node) bt.Status { return bt.SuccessIf(doorOpen) }), nil
		},
	}}}
	m := bttest.Start(t, app, "tree: testdata/door.xml")
	m.Do(`
		- expect_goal: navigate_to_pose
		  with: {pose: {pose: {position: {x: 4}}}}
		- wait: 1min`)
	doorOpen = false
	m.Do("{expect_cancel: navigate_to_pose, within: 20ms}")
	if live := m.Server("/navigate_to_pose").Live(); len(live) > 0 {
		t.Errorf("%d goals are live", len(live))
	}
}

type spy struct {
	testing.TB
	said string
}

func (s *spy) Fatal(args ...any) { s.said = fmt.Sprint(args...) }

func TestFailureNamesTheGoLine(t *testing.T) {
	s := &spy{TB: t}
	m := bttest.Start(s, cli.App{}, "tree: ../../config/pick_and_place.xml")
	_, _, line, _ := runtime.Caller(0)
	m.Do(`
		- wait: 1s
		- expect_goal: navigate_to_pose`)
	if want := fmt.Sprintf("bttest_test.go:%d: expected a goal", line+3); !strings.Contains(s.said, want) {
		t.Errorf("got %q, want %q", s.said, want)
	}
}
