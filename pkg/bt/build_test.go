package bt_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/btexec/btexec/pkg/bt"
	"github.com/btexec/btexec/pkg/script"
	"github.com/btexec/btexec/pkg/source"
)

var pass = bt.New("AlwaysSuccess")

func TestBuildExplainsAFault(t *testing.T) {
	for want, spec := range map[string]*bt.Spec{
		"Sequence takes at least 1 child, but has 0":                       bt.New("Sequence"),
		"Inverter takes exactly 1 child, but has 2":                        bt.New("Inverter", pass, pass),
		"IfThenElse takes 2 to 3 children, but has 1":                      bt.New("IfThenElse", pass),
		"AlwaysFailure takes no children, but has 1":                       bt.New("AlwaysFailure", pass),
		`Sleep needs the port "msec"`:                                      bt.New("Sleep").With("msec", ""),
		`RunOnce has no port "then_skp"; did you mean "then_skip"?`:        bt.New("RunOnce", pass).With("then_skp", "true"),
		`msec of Sleep: "1.5" is not a whole number`:                       bt.New("Sleep").With("msec", "1.5"),
		"Sleep: port msec: -1 is negative":                                 bt.New("Sleep").With("msec", "-1"),
		`else of Precondition: "IDLE" is not SUCCESS, FAILURE`:             bt.New("Precondition", pass).With("if", "1").With("else", "IDLE"),
		"code of Script: expected a value":                                 code("x :="),
		`code of Script: unknown function "f"`:                             code("f(1)"),
		"_skipIf of AlwaysFailure: expected a value":                       bt.New("AlwaysFailure").With("_skipIf", "!"),
		`_autoremap of SubTree: "yes" is not true or false`:                bt.SubTree("S", pass).With("_autoremap", "yes"),
		"Parallel: port success_count is 2, but the node has only 1 child": bt.New("Parallel", pass).With("success_count", "2"),
		`queue of LoopInt: "x" is not a whole number`:                      bt.New("LoopInt", pass).With("queue", "1;x"),
		"SetBlackboard: port output_key is empty":                          setBlackboard("", "1"),
		"Modelled: the node is only described":                             (&bt.Manifest{Tag: "Modelled"}).New(),
	} {
		if _, err := bt.Build(spec); !strings.HasPrefix(fmt.Sprint(err), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}

func TestBuildReportsEveryFaultOnceAtItsLine(t *testing.T) {
	sleep := bt.New("Sleep")
	sleep.Pos, sleep.Attrs = source.Pos{File: "t.xml", Line: 4}, []bt.Attr{{Name: "ms", Value: "1", Line: 5}}
	_, err := bt.Build(bt.New("Sequence", bt.SubTree("S", sleep), bt.SubTree("S", sleep)))
	lines := strings.Split(fmt.Sprint(err), "\n")
	if len(lines) != 2 || !strings.HasPrefix(lines[0], "t.xml:5: Sleep has no port") || !strings.HasPrefix(lines[1], "t.xml:4: Sleep needs") {
		t.Errorf("got %v", err)
	}
}

func TestBuildRefusesATreePastItsLimits(t *testing.T) {
	doubling := pass
	for range 60 {
		doubling = bt.New("Sequence", doubling, doubling)
	}
	cycle := bt.New("Inverter", nil)
	cycle.Children[0] = cycle
	for want, spec := range map[string]*bt.Spec{"more than the limit": doubling, "deeper than the limit": cycle} {
		if _, err := bt.Build(spec); !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}

func TestNodesAreNumberedDepthFirst(t *testing.T) {
	named := bt.SubTree("Inner", pass)
	named.Name = "grip"
	tree := build(t, bt.New("Sequence", bt.SubTree("Outer", named), bt.New("AlwaysFailure")))
	var got []string
	for n := range tree.Nodes() {
		if n != tree.Node(n.ID()) || n.ID() > 0 && n.Parent().ID() >= n.ID() {
			t.Errorf("node %d is out of place", n.ID())
		}
		got = append(got, n.Blackboard().Path()+" "+n.Name())
	}
	if want := " Sequence| Outer|Outer::2 grip|Outer::2/grip AlwaysSuccess| AlwaysFailure"; strings.Join(got, "|") != want {
		t.Errorf("got %q", got)
	}
}

func TestRegistry(t *testing.T) {
	r := bt.NewRegistry()
	mine := &bt.Manifest{Tag: "Mine"}
	clone := r.Clone()
	if r.Register(mine) != nil || r.Register(mine) == nil || r.Register(&bt.Manifest{Tag: "Sequence"}) == nil {
		t.Error("only the first registration of a new tag should succeed")
	}
	if r.Lookup("Mine") != mine || clone.Lookup("Mine") != nil || r.Lookup("RetryUntilSuccesful").Tag != "RetryUntilSuccessful" {
		t.Error("wrong lookup")
	}
	for m, afterFailure := range map[*bt.Manifest]string{
		r.Lookup("SequenceWithMemory"): "A S, B F -> F", r.LookupFormat4("SequenceWithMemory"): "B F -> F",
	} {
		var s stage
		s.play(t, build(t, m.New(s.leaf("A", "RS"), s.leaf("B", "F"))), "A R -> R", "A S, B F -> F", afterFailure)
	}
}

func TestPorts(t *testing.T) {
	scale := &bt.Manifest{
		Tag: "Scale",
		Ports: []bt.PortInfo{
			{Name: "x", Type: bt.TypeFloat}, {Name: "by", Type: bt.TypeInt, Default: "2"}, {Name: "to", Direction: bt.Out, Default: "{=}"},
		},
		Build: func(b *bt.Builder) (bt.Behavior, error) {
			x, by, to := b.Port("x"), b.Port("by"), b.Port("to")
			return bt.TickFunc(func(*bt.Node) bt.Status {
				to.Set(script.Float(x.Float() * float64(by.Int())))
				return bt.Success
			}), nil
		},
	}
	for want, spec := range map[string]*bt.Spec{
		"3":                               scale.New().With("x", " 1.5 ").With("by", ""),
		"28":                              scale.New().With("x", " { text } ").With("by", "{whole}"),
		"14":                              bt.SubTree("S", scale.New().With("x", "{=}").With("to", "out")).With("x", "7").With("out", "{to}"),
		"8":                               bt.SubTree("S", scale.New().With("x", "{whole}")).With("__shared_blackboard", "true"),
		"Scale: port x has no value":      scale.New(),
		"Scale: port x={y} has no value":  scale.New().With("x", "{y}"),
		"Scale: port by={half}: 0.5 is n": scale.New().With("x", "1").With("by", "{half}"),
	} {
		tree := build(t, bt.New("Sequence", code("whole := 4.0; half := 0.5"), setBlackboard("text", "7"), spec))
		_, err := tree.Tick(0)
		if got := tree.Blackboard().Get("to").String(); got != want && !strings.HasPrefix(fmt.Sprint(err), want) {
			t.Errorf("got %s, %v; want %s", got, err, want)
		}
	}
}

func TestEntriesKnowWhoUsesThem(t *testing.T) {
	tree := build(t, bt.New("Sequence", code("made := given"), bt.SubTree("S", bt.New("Sleep").With("msec", "{t}")).With("t", "{made}")))
	made, given := tree.Blackboard().Entry("made"), tree.Blackboard().Entry("given")
	if made.Writer.ID() != 1 || made.Reader.ID() != 3 || given.Writer != nil || tree.Node(3).Uses()[0] != (bt.Use{Entry: made, Direction: bt.In}) {
		t.Errorf("got %+v and %+v", made, given)
	}
}

func TestAScriptAndAQueueCanComeFromTheBlackboard(t *testing.T) {
	tree := build(t, bt.New("LoopString", bt.New("Script").With("code", "{step}")).With("queue", "{steps}").With("value", "{step}"))
	tree.Blackboard().Set("steps", script.List(script.String("x := 2"), script.String("x *= 5")))
	new(stage).play(t, tree, "-> R", "-> R", "-> S")
	expectEntry(t, tree, "x", "10")
}

func TestVersion3Parallel(t *testing.T) {
	var s stage
	three := func() *bt.Spec { return bt.New("Parallel", s.leaf("A", "F"), s.leaf("B", "S"), s.leaf("C", "RS")) }
	s.play(t, build(t, three().With("success_threshold", "2")), "A F -> F")
	s.play(t, build(t, three().With("success_threshold", "2").With("failure_threshold", "2")), "A F, B S, C R -> R", "C S -> S")
	s.play(t, build(t, three().With("threshold", "2")), "A F, B S, C R -> R", "C S -> S")
}

func TestBlackboardCheckHaltsItsChildOnAMismatch(t *testing.T) {
	for tag, values := range map[string][2]string{"Int": {"1", "2"}, "Double": {"0.5", "1"}, "Bool": {"true", "0"}, "String": {"a", "b"}} {
		var s stage
		tree := build(t, bt.New("BlackboardCheck"+tag, s.leaf("A", "R")).
			With("value_A", "{x}").With("value_B", values[0]).With("return_on_mismatch", "SUCCESS"))
		s.play(t, tree, "-> S")
		tree.Blackboard().Set("x", script.String(values[0]))
		s.play(t, tree, "A R -> R")
		tree.Blackboard().Set("x", script.String(values[1]))
		s.play(t, tree, "A halted -> S")
	}
}
