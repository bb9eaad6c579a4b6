package bt_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/btexec/btexec/pkg/bt"
	"github.com/btexec/btexec/pkg/script"
)

// reader returns a leaf that logs what its port reads as, and knows the constants of two types.
func (s *stage) reader(portType bt.PortType, value string) *bt.Spec {
	constants := func(name string, full int64) *script.Shape {
		return &script.Shape{Type: name, Constants: script.Record(&script.Shape{Fields: []string{"OK", "FULL"}}, script.Int(0), script.Int(full))}
	}
	m := &bt.Manifest{
		Tag: "Read", Ports: []bt.PortInfo{{Name: "v", Type: portType, Default: "9"}},
		Constants: []*script.Shape{constants("power/msg/Battery", 4), constants("store/action/Fill_Result", 7)},
		Build: func(b *bt.Builder) (bt.Behavior, error) {
			port := b.Port("v")
			return bt.TickFunc(func(n *bt.Node) bt.Status {
				value, err := port.Get()
				if err != nil {
					n.Abort(err)
				}
				s.log = append(s.log, value.String())
				return bt.Success
			}), nil
		},
	}
	return m.New().With("v", value)
}

// outcome builds a sequence and ticks it until it ends, and returns the log with any error.
func (s *stage) outcome(children ...*bt.Spec) string {
	tree, err := bt.Build(bt.New("Sequence", children...))
	for status := bt.Running; err == nil && status == bt.Running; {
		tree.OnLog(func(_ *bt.Node, level, text string) { s.log = append(s.log, level+" "+text) })
		status, err = tree.Tick(0)
	}
	if err != nil {
		s.log = append(s.log, err.Error())
	}
	return s.drain()
}

func set(key, value string) *bt.Spec {
	return bt.New("SetBlackboard").With("output_key", key).With("value", value)
}

func TestALiteralReachesAPortAlikeByEveryWay(t *testing.T) {
	s := new(stage)
	for _, c := range []struct {
		portType      bt.PortType
		literal, want string
	}{
		{bt.TypeString, "007", "007"}, {bt.TypeString, "1.10", "1.10"}, {bt.TypeString, "1E3", "1E3"}, {bt.TypeString, "nan", "nan"},
		{bt.TypeString, "", ""}, {bt.TypeAny, "007", "007"}, {bt.TypeString, `{"a": 1}`, `{"a": 1}`}, {bt.TypeInt, "010", "10"},
		{bt.TypeInt, "1E3", "1000"}, {bt.TypeFloat, "", "9"}, {bt.TypeBool, "true", "1"}, {bt.TypeInt, "OK", "0"}, {bt.TypeInt, "Fill.FULL", "7"},
		{bt.TypeInt, "1.5", "is not a whole number"}, {bt.TypeInt, "FULL", "write Battery.FULL or Fill.FULL"}, {bt.TypeInt, "OKK", `did you mean "OK"`},
	} {
		for way, nodes := range map[string][]*bt.Spec{
			"leaf":          {s.reader(c.portType, c.literal)},
			"SubTree":       {bt.SubTree("T", s.reader(c.portType, "{x}")).With("x", c.literal)},
			"SetBlackboard": {set("x", c.literal), s.reader(c.portType, "{x}")},
		} {
			_, err := bt.Build(bt.New("Sequence", nodes...))
			if got := s.outcome(nodes...); err == nil && got != c.want || !strings.Contains(got, c.want) {
				t.Errorf("%q as %v from a %s: got %q, want %q", c.literal, c.portType, way, got, c.want)
			}
		}
	}
}

func TestPathsMessagesAndConstants(t *testing.T) {
	s := new(stage)
	order := code("order := {id: 7, picks: [{sku: 'a'}, {sku: 'b'}]}; i := 1")
	log := func(message string) *bt.Spec { return bt.New("Log").With("message", message) }
	read := func(value string) *bt.Spec { return s.reader(bt.TypeAny, value) }
	for want, nodes := range map[string][]*bt.Spec{
		"b": {order, read("{order.picks[i].sku}")},
		`Read: port v={order.pikcs}: order.pikcs: there is no field "pikcs" among id, picks; did you mean "picks"?`: {order, read("{order.pikcs}")},
		"Read: port v={order.picks[j]}: j has no value":                                                             {order, read("{order.picks[j]}")},
		"exact": {order, set("order.id", "exact"), read("{order.id}")},
		"a, b":  {order, bt.New("ForEach", bt.SubTree("T", read("{sku}")).With("sku", "{pick.sku}")).With("items", "{order.picks}").With("item", "{pick}")},
		"8, 7":  {order, bt.SubTree("T", bt.New("Sequence", code("n += 1"), read("{n}"))).With("n", "{order.id}"), read("{order.id}")},
		"5":     {bt.SubTree("T", code("out := 5")).With("out", "{robot.speed}"), read("{robot.speed}")},

		"info {b} is 2 of 2, warn 7":        {order, log("{{{order.picks[i].sku}}} is {i + 1} of {len(order.picks)}"), log("{order.id}").With("level", "WARNING")},
		"fail no 7":                         {order, bt.New("Fail").With("message", "no {order.id}"), read("1")},
		"Log: port message: x has no value": {log("{x}")},
		"message of Log: {x := 1} assigns, which a message may not": {log("{x := 1}")},

		"[0,4,7]": {code("x := [OK, Battery.FULL, store.Fill.FULL]"), read("{x}")},
		"3":       {code("FULL := 3"), read("{FULL}")},
		"FULL is 4 in power/msg/Battery but 7 in store/action/Fill_Result; write Battery.FULL or Fill.FULL": {code("x := FULL"), read("1")},
		"second": {code("x := 4"), bt.New("Switch2", read("first"), read("second"), read("other")).With("variable", "{x}").With("case_1", "OK").With("case_2", "Battery.FULL")},
		"other":  {code("x := 9007199254740993"), bt.New("Switch2", read("1"), read("2"), read("other")).With("variable", "{x}").With("case_1", "9007199254740992")},
	} {
		if got := s.outcome(nodes...); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestForEachAndWhileYieldAsRepeatDoes(t *testing.T) {
	for _, plan := range []string{"S", "RS", "SRS", "RSRSRS", "SF", "RSRF"} {
		var logs []string
		for _, loop := range []func(child *bt.Spec) *bt.Spec{
			func(child *bt.Spec) *bt.Spec { return bt.New("Repeat", child).With("num_cycles", "3") },
			func(child *bt.Spec) *bt.Spec { return bt.New("ForEach", child).With("items", "a;b;c") },
			func(child *bt.Spec) *bt.Spec {
				return bt.New("While", child.With("_post", "n += 1")).With("condition", "n < 3")
			},
			func(child *bt.Spec) *bt.Spec { return bt.New("While", child).With("condition", "(n += 1) <= 3") },
		} {
			s := new(stage)
			tree := build(t, loop(s.leaf("A", plan)))
			tree.Blackboard().Set("n", script.Int(0))
			for status := bt.Running; status == bt.Running; {
				status, _ = tree.Tick(0)
				s.log = append(s.log, fmt.Sprint(status, tree.Yielded()))
			}
			logs = append(logs, s.drain())
		}
		if len(slices.Compact(logs)) != 1 {
			t.Errorf("%s: they differ: %q", plan, logs)
		}
	}
}

func TestForEachKeepsItsListAndStartsOverAfterAHalt(t *testing.T) {
	s := new(stage)
	child := s.leaf("A", "RSRRS").With("_skipIf", "x == 2").With("_onSuccess", "list = [9]")
	tree := build(t, bt.New("ForEach", child).With("items", "{list}").With("item", "{x}").With("index", "{i}"))
	tree.Blackboard().Set("list", script.List(script.Int(1), script.Int(2), script.Int(3)))
	s.play(t, tree, "A R -> R", "A S -> R", "A R -> R")
	expectEntry(t, tree, "i", "2")
	s.play(t, tree, "halt: A halted", "A R -> R", "A S -> S")
	expectEntry(t, tree, "x", "9")
}

func TestASteadyTickOverDataDoesNotAllocate(t *testing.T) {
	running := bt.Action("Run", bt.TickFunc(func(*bt.Node) bt.Status { return bt.Running }))
	guard := bt.New("Switch2", bt.New("AlwaysSuccess"), bt.New("Fail"), bt.New("Fail")).With("variable", "{t[k].x}").With("case_1", "1")
	tree := build(t, bt.New("Sequence", code("t := {a: {x: 1}}; k := 'a'"), bt.ReactiveSequence(
		guard, bt.New("Log").With("message", "at {t[k].x}"), bt.New("ForEach", bt.New("AlwaysSuccess")).With("items", "a"),
		bt.SubTree("T", bt.New("While", running).With("condition", "x")).With("x", "{t.a.x}"),
	)))
	if allocations := testing.AllocsPerRun(10, func() {
		if status, err := tree.Tick(0); status != bt.Running {
			t.Fatal(status, err)
		}
	}); allocations != 0 {
		t.Errorf("%v allocations, want 0", allocations)
	}
}

func BenchmarkForEach(b *testing.B) {
	for _, size := range []int{1000, 100_000} {
		b.Run(fmt.Sprint(size), func(b *testing.B) {
			loop := bt.New("ForEach", code("done += [item]; seen[i] := list[i]")).With("items", "{list}").With("item", "{item}").With("index", "{i}")
			tree := build(b, bt.New("Sequence", code("done := []; seen := {}"), loop))
			tree.Blackboard().Set("list", script.List(slices.Repeat([]script.Value{script.Int(1)}, size)...))
			for b.Loop() {
				for status := bt.Running; status != bt.Success; {
					var err error
					if status, err = tree.Tick(0); err != nil {
						b.Fatal(err)
					}
				}
			}
			b.ReportMetric(float64(b.Elapsed())/float64(b.N*size), "ns/item")
		})
	}
}
