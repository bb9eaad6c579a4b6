package bench

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/btexec/btexec/internal/testkit/actor"
	"github.com/btexec/btexec/internal/testkit/numbered"
	"github.com/btexec/btexec/internal/testkit/wiretest"
	"github.com/btexec/btexec/pkg/bt"
	"github.com/btexec/btexec/pkg/btros"
	"github.com/btexec/btexec/pkg/cli"
	"github.com/btexec/btexec/pkg/dds"
)

type (
	truth struct{ Data bool }
	scan  struct{ Ranges []float32 }
	path  struct{ Poses []pose }
	pose  struct {
		Pose struct{ Position struct{ X, Y float64 } }
	}
)

// goRole is a custom executor whose leaves are written in Go, for robotRole.
var goRole = wiretest.Role{Name: "go", Main: func() error {
	cli.Main(cli.App{Open: dds.Open, Nodes: []*bt.Manifest{
		{Tag: "GoGoal", Build: btros.Action[struct{ Order int32 }, struct{ Sequence []int32 }, struct{}]{
			Name: "a0", Type: fibonacciType,
			Goal:   func() (struct{ Order int32 }, error) { return struct{ Order int32 }{1}, nil },
			Result: func(struct{ Sequence []int32 }) error { return nil },
		}.Build},
		{Tag: "GoAsk", Build: btros.Service[struct{}, struct{}]{Name: "ask", Type: triggerType}.Build},
		{Tag: "GoWork", Build: btros.Task{Start: func() func(context.Context) error {
			return func(context.Context) error { return nil }
		}}.Build},
		{Tag: "GoIsClear", Kind: bt.KindCondition, Build: btros.Condition[scan]{
			Topic: "scan", Type: scanType, MaxAge: 10 * time.Second,
			Holds: func(s scan) bool { return slices.Min(s.Ranges) > 0.5 },
		}.Build},
		{Tag: "GoIsTrue", Kind: bt.KindCondition, Ports: []bt.PortInfo{{Name: "topic"}}, Build: buildIsTrue},
		{Tag: "GoSayPath", Ports: []bt.PortInfo{{Name: "poses", Type: bt.TypeInt}}, Build: buildSayPath},
	}})
	return nil
}}

func buildIsTrue(b *bt.Builder) (bt.Behavior, error) {
	topic, _ := b.Attr("topic")
	return btros.Condition[truth]{Topic: topic, Type: boolType, MaxAge: 10 * time.Second, Holds: func(m truth) bool { return m.Data }}.Build(b)
}

func buildSayPath(b *bt.Builder) (bt.Behavior, error) {
	poses := b.Port("poses")
	publish, err := btros.Publisher[path]{Topic: "path", Type: "nav_msgs/msg/Path"}.Advertise(b)
	return bt.TickFunc(func(*bt.Node) bt.Status {
		publish(path{make([]pose, poses.Int())})
		return bt.Success
	}), err
}

// guardedWait runs for two seconds while the conditions hold.
func guardedWait(conditions string) string {
	return "<ReactiveSequence>" + conditions + `<Sleep msec="2000"/></ReactiveSequence>`
}

func inGo(tree string, s scene) scene {
	s.Mission, s.inGo = actor.Mission{Tree: tree}, true
	return s
}

var goFeatures = []feature{
	{"go-goals", "In Go: %d goals in a row", 200, func(_ bench, n int) scene {
		return inGo(repeat(n, "<GoGoal/>"), scene{actions: 1})
	}},
	{"go-requests", "In Go: %d service calls", 200, func(_ bench, n int) scene {
		return inGo(repeat(n, "<GoAsk/>"), scene{})
	}},
	{"go-topics", "In Go: %d topics at 10 Hz, for 2 s", 50, func(_ bench, n int) scene {
		return inGo(guardedWait(numbered.Lines(n, `<GoIsTrue topic="t%d"/>`)), scene{topics: n})
	}},
	{"go-scan", "In Go: a scan of %d beams at 40 Hz, for 2 s", 1000, func(_ bench, n int) scene {
		return inGo(guardedWait("<GoIsClear/>"), scene{beams: n})
	}},
	{"go-paths", "In Go: publishing 100 paths of %d poses", 1000, func(_ bench, n int) scene {
		return inGo(repeat(100, fmt.Sprintf(`<GoSayPath poses="%d"/>`, n)), scene{})
	}},
	{"go-tasks", "In Go: %d tasks at once", 200, func(_ bench, n int) scene {
		return inGo("<Parallel>"+strings.Repeat("<GoWork/>", n)+"</Parallel>", scene{})
	}},
}
