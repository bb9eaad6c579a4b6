package ros_test

import (
	"errors"
	"maps"
	"math"
	"slices"
	"testing"
	"time"

	"github.com/btexec/btexec/internal/testkit/memnet"
	"github.com/btexec/btexec/pkg/ros"
	"github.com/btexec/btexec/pkg/script"
)

type (
	paramValue struct {
		Type         int
		IntegerValue int64
		DoubleValue  float64
		StringValue  string
	}
	parameter struct {
		Name  string
		Value paramValue
	}
	verdict struct {
		Successful bool
		Reason     string
	}
	names struct{ Names []string }
)

func declare(t *testing.T, n *ros.Node) (board map[string]any, err error) {
	t.Helper()
	board = map[string]any{}
	return board, errors.Join(n.Params().Declare(
		ros.Param{Name: "rate", Description: "Hz", Default: 50.0, Min: 0.1, Max: 1000},
		ros.Param{Name: "tries", Default: int64(3), Min: 1, Max: 9},
		ros.Param{Name: "wait", Default: time.Second},
		ros.Param{Name: "mode", Default: "idle", Choices: []string{"idle", "exit"}},
		ros.Param{Name: "files", Default: []string{}},
		ros.Param{Name: "fixed", Default: false, ReadOnly: true},
	), n.Params().DeclareGroup(ros.ParamGroup{
		Prefix: "board",
		Keys:   func() []string { return slices.Collect(maps.Keys(board)) },
		Get:    func(key string) any { return board[key] },
		Set:    func(key string, value any) { board[key] = value },
	}))
}

func TestSettingConvertsOrRefuses(t *testing.T) {
	n := newWorld(t, memnet.Options{}).node("n")
	must(declare(t, n))
	for _, c := range []struct {
		name        string
		value, want any
		refused     string
	}{
		{"rate", int64(25), 25.0, ""},
		{"rate", 0.0, 25.0, "0 is outside the range from 0.1 to 1000"},
		{"rate", math.NaN(), 25.0, "NaN"},
		{"rate", "fast", 25.0, `it takes a number, not "fast"`},
		{"rate", nil, 25.0, "not nothing"},
		{"tries", 5.0, int64(5), ""},
		{"tries", 5.5, int64(5), "a whole number"},
		{"wait", int64(2), 2 * time.Second, ""},
		{"wait", "250 ms", 250 * time.Millisecond, ""},
		{"wait", 0.3, 300 * time.Millisecond, ""},
		{"wait", -1.0, 300 * time.Millisecond, "not a duration"},
		{"mode", "quit", "idle", "not one of idle, exit"},
		{"files", "a", []string{"a"}, ""},
		{"files", []int64{1}, []string{"a"}, "a list of texts"},
		{"files", []bool{}, []string{}, ""},
		{"fixed", false, false, ""},
		{"fixed", true, false, "only be set at start"},
		{"rat", 1.0, nil, `did you mean "rate"`},
		{"board.a.b", []float64{1}, []float64{1}, ""},
		{"board.a.b", []float64{math.Inf(1)}, []float64{1}, "infinity"},
		{"board.a.b", "text", "text", ""},
		{"board.", 1.0, nil, "no parameter"},
	} {
		if err := n.Params().Set(ros.Setting{Name: c.name, Value: c.value}); c.refused == "" {
			check(t, err)
		} else {
			wantError(t, err, c.refused)
		}
		equal(t, n.Params().Get(c.name), c.want)
	}
}

func TestBadStartValueNamesItsLine(t *testing.T) {
	file := writeFile(t, "n:\n  ros__parameters:\n    fixed: true\n    rate: 0\n    board: {x: 1}")
	n := newWorld(t, memnet.Options{}).node("n", "--params-file", file)
	board, err := declare(t, n)
	wantError(t, err, file+":4: parameter rate: 0 is outside")
	equal(t, ros.ParamAs[bool](n.Params(), "fixed"), true)
	equal(t, board, map[string]any{"x": int64(1)})
}

func TestParameterServices(t *testing.T) {
	w := newWorld(t, memnet.Options{})
	n, cli := w.node("n"), w.node("cli")
	board := must(declare(t, n))
	type event struct {
		Node                             string
		NewParameters, ChangedParameters []parameter
	}
	var events []event
	must(ros.Listen(cli, "/parameter_events", "rcl_interfaces/msg/ParameterEvent", func(e event) { events = append(events, e) }))
	var applied int
	n.Params().Observe(func(batch []ros.Setting) { applied += len(batch) })
	n.Params().Prepare(func(batch []ros.Setting) (ros.Plan, error) {
		if batch[len(batch)-1].Value == "exit" {
			return ros.Plan{}, errors.New("not now")
		}
		return ros.Plan{}, nil
	})
	const srv = "rcl_interfaces/srv/"
	rate, x := parameter{"rate", paramValue{Type: 3, DoubleValue: 20}}, parameter{"board.x", paramValue{Type: 2, IntegerValue: 4}}
	batch := struct{ Parameters []parameter }{[]parameter{rate, x, {"mode", paramValue{Type: 4, StringValue: "exit"}}}}

	equal(t, call[struct{ Result verdict }](w, cli, "n/set_parameters_atomically", srv+"SetParametersAtomically", batch).Result, verdict{Reason: "not now"})
	equal(t, []any{n.Params().Get("rate"), len(board), applied}, []any{50.0, 0, 0})

	equal(t, call[struct{ Results []verdict }](w, cli, "n/set_parameters", srv+"SetParameters", batch).Results,
		[]verdict{{Successful: true}, {Successful: true}, {Reason: "not now"}})
	w.wantLog("parameter rate is now 20")

	board["x"] = int64(5)
	n.Params().Announce("board.x")
	x5 := parameter{"board.x", paramValue{Type: 2, IntegerValue: 5}}
	asked := names{[]string{"board.x", "wait", "absent"}}
	equal(t, call[struct{ Values []paramValue }](w, cli, "n/get_parameters", srv+"GetParameters", asked).Values,
		[]paramValue{x5.Value, {Type: 3, DoubleValue: 1}, {}})
	equal(t, call[struct{ Types []int }](w, cli, "n/get_parameter_types", srv+"GetParameterTypes", asked).Types, []int{2, 3, 0})
	equal(t, events, []event{{"/n", nil, []parameter{rate}}, {"/n", []parameter{x}, nil}, {"/n", nil, []parameter{x5}}})

	list := func(depth int, prefixes ...string) []string {
		return call[struct{ Result names }](w, cli, "n/list_parameters", srv+"ListParameters", struct {
			Prefixes []string
			Depth    int
		}{prefixes, depth}).Result.Names
	}
	equal(t, list(0), []string{"board.x", "files", "fixed", "mode", "rate", "tries", "use_sim_time", "wait"})
	equal(t, list(1), list(0)[1:])
	equal(t, list(1, "board", "rate", "f"), []string{"board.x", "rate"})

	described := call[script.Value](w, cli, "n/describe_parameters", srv+"DescribeParameters", names{[]string{"rate", "tries", "board.x"}}).Get("descriptors").Items()
	equal(t, described[0].Get("description").Text(), "Hz")
	equal(t, described[0].Get("floating_point_range").Items()[0].Get("to_value").Float(), 1000)
	equal(t, described[1].Get("integer_range").Items()[0].Get("to_value").Int(), 9)
	equal(t, described[2].Get("dynamic_typing").Int(), 1)
}

func TestParamsAsScriptValues(t *testing.T) {
	for _, value := range []any{nil, int64(1), 2.5, "a", []int64{1}, []float64{1.5}, []string{"a"}} {
		equal(t, ros.ParamOfValue(ros.ValueOfParam(value)), value)
	}
	equal(t, ros.ParamOfValue(ros.ValueOfParam([]bool{true})), any([]int64{1}))
	mixed := script.List(script.Int(1), script.String("a"))
	equal(t, ros.ParamOfValue(mixed), any(mixed.String()))
}
