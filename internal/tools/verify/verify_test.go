package verify_test

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/btexec/btexec/internal/tools/verify"
	"github.com/btexec/btexec/pkg/bt"
	"github.com/btexec/btexec/pkg/script"
)

// describe returns all that results say, with the directory left out of file names.
func describe(results []verify.Result, dir string) string {
	var lines []string
	for _, r := range results {
		lines = slices.Concat(lines, []string{fmt.Sprintf("%s: %s", r.Verdict, r.Property)}, r.Ticks, r.Reasons)
	}
	return strings.ReplaceAll(strings.Join(lines, "\n"), dir+string(filepath.Separator), "")
}

func TestVerdicts(t *testing.T) {
	guard := verify.Options{Guards: []string{"G"}}
	guarded := func(body string) string { return "<ReactiveSequence><G/>" + body + "</ReactiveSequence>" }
	for name, c := range map[string]struct {
		xml   string
		opts  verify.Options
		given map[string]script.Value
		want  []string // the start of the description, and then other parts of it
	}{
		"a memory node passes over its guard": {xml: `<Sequence><G/><A/></Sequence>`, opts: guard, want: []string{
			"refuted: no action runs while G is false\ntick 1   RUNNING  G:SUCCESS A:RUNNING\ntick 2   RUNNING  A:RUNNING\n",
			"Sequence (t.xml:1) resumes at its running child"}},
		"a guard that is ignored": {xml: `<ReactiveSequence><ForceSuccess><G/></ForceSuccess><A/></ReactiveSequence>`, opts: guard,
			want: []string{"refuted", "A is running after the last tick, although G is false"}},
		"a negated guard": {xml: `<ReactiveSequence><Inverter><G/></Inverter><A/></ReactiveSequence>`,
			opts: verify.Options{Guards: []string{"!G"}}, want: []string{"proved: no action runs while G is true"}},
		"narrowed to the actions under a node": {
			xml:  `<ReactiveFallback><ReactiveSequence name="Work"><G/><A/></ReactiveSequence><Brake/></ReactiveFallback>`,
			opts: verify.Options{Guards: []string{"G"}, Actions: []string{"Work"}}, want: []string{"proved: none of Work runs"}},
		"other ports are another guard": {xml: `<ReactiveSequence><G p="1"/><Sequence><G p="2"/><A/></Sequence></ReactiveSequence>`, opts: guard,
			want: []string{`proved: no action runs while G p="1" is false` + "\ncovers A\n" + `refuted: no action runs while G p="2" is false`}},
		"a guard chosen by its ports": {xml: `<ReactiveSequence><G p="1"/><Sequence><G p="2"/><A/></Sequence></ReactiveSequence>`,
			opts: verify.Options{Guards: []string{"G p=1"}}, want: []string{"proved"}},
		"uses agree across subtrees": {
			xml: `<root BTCPP_format="4" main_tree_to_execute="M"><BehaviorTree ID="M"><ParallelAll><SubTree ID="S" x="5"/>
				<ReactiveSequence><Inverter><IsBatteryAbove threshold="5.0"/></Inverter><B/></ReactiveSequence></ParallelAll></BehaviorTree>
				<BehaviorTree ID="S"><ReactiveSequence><IsBatteryAbove threshold="{x}"/><A/></ReactiveSequence></BehaviorTree></root>`,
			opts: verify.Options{Exclusive: [][]string{{"A", "B"}}}, want: []string{"proved: A and B never run together"}},
		"two uses of one action": {xml: `<Parallel><A/><A/></Parallel>`, opts: verify.Options{Exclusive: [][]string{{"A"}}},
			want: []string{"refuted", "A#1 is running after the last tick, together with A#2"}},
		"a timer may fire at any tick": {xml: `<Fallback><Timeout msec="3600000">` + guarded(`<KeepRunningUntilFailure><ForceSuccess><A/></ForceSuccess></KeepRunningUntilFailure>`) + `</Timeout><B/></Fallback>`,
			opts: verify.Options{Guards: []string{"G"}, Actions: []string{"A"}}, want: []string{"proved"}},
		"only after a timer": {xml: `<Sequence><Sleep msec="3600000"/><G/><A/></Sequence>`, opts: guard,
			want: []string{"refuted", "tick 2   RUNNING  Sleep:FIRES G:SUCCESS A:RUNNING"}},
		"only in the second run": {xml: `<ReactiveSequence><G _skipIf="has(ran)"/><A _post="ran := 1"/></ReactiveSequence>`, opts: guard,
			want: []string{"refuted", "tick 2   RUNNING  A:RUNNING"}},
		"only after a halt from outside": {
			xml:  `<ReactiveSequence _onHalted="stopped := 1"><G _skipIf="has(stopped)"/><A/></ReactiveSequence>`,
			opts: guard, want: []string{"refuted", "halted from outside  A:HALTED"}},
		"late, but within a bounded count": {
			xml:  `<ReactiveSequence><Script code="n := n < 50 ? n + 1 : n"/><G _skipIf="n == 50"/><A/></ReactiveSequence>`,
			opts: guard, given: map[string]script.Value{"n": script.Int(0)}, want: []string{"refuted", "tick 50  RUNNING  A:RUNNING"}},
		"an unbounded count": {
			xml:  `<ReactiveSequence><Script code="n += 1"/><G _skipIf="n > 1e9"/><A/></ReactiveSequence>`,
			opts: guard, given: map[string]script.Value{"n": script.Int(0)}, want: []string{"not proved", "seem to be unbounded; {n} has taken"}},
		"an unbounded string": {xml: `<ReactiveSequence><Script code="s := s .. s"/><G _skipIf="s == 'y'"/><A/></ReactiveSequence>`, opts: guard,
			given: map[string]script.Value{"s": script.String("x")}, want: []string{"not proved", "{s} seems to grow without bound"}},
		"the state limit": {xml: guarded(`<Parallel><A/><A/><A/><A/></Parallel>`), opts: verify.Options{Finishes: true, MaxStates: 5},
			want: []string{"not proved", "there are more than 5 states"}},
		"a script error": {xml: guarded(`<Script code="n += 1"/><A/>`), opts: guard,
			want: []string{"not proved", "a tick can end in an error: t.xml:1: Script"}},
		"an unknown control": {xml: guarded(`<Mystery><A/></Mystery>`), opts: guard, want: []string{"not proved", "t.xml:1: Mystery is not defined"}},
		"scripts that read a leaf's output, under the guard": {opts: guard, want: []string{"proved"}, xml: guarded(`<Sequence>
			<A out="{x}"/><Script code="y := x + 1"/><ScriptCondition code="y > 2"/><Sleep msec="{y}"/>
			<Switch2 variable="{x}" case_1="a" case_2="b"><A _skipIf="x" _post="z := x"/><Precondition if="z"><A/></Precondition>
			<BlackboardCheckInt value_A="{x}" value_B="3"><A/></BlackboardCheckInt></Switch2></Sequence>`)},
		"a leaf's output can skip the guard": {xml: `<ReactiveSequence><G _skipIf="x == 7"/><A out="{x}"/></ReactiveSequence>`, opts: guard,
			want: []string{"not proved", "G._skipIf:true A:RUNNING", "G._skipIf depends on {x}, which A writes"}},
		"every case of a Switch on an outside value": {opts: guard, want: []string{"not proved", "Switch2.variable:case_2 A#2:RUNNING"},
			xml: `<Switch2 variable="{mode}" case_1="a" case_2="b">` + guarded("<A/>") + `<A/><AlwaysFailure/></Switch2>`},
		"that value fixed": {opts: guard, given: map[string]script.Value{"mode": script.String("a")}, want: []string{"proved"},
			xml: `<Switch2 variable="{mode}" case_1="a" case_2="b">` + guarded("<A/>") + `<A/><AlwaysFailure/></Switch2>`},
		"a count from outside": {xml: guarded(`<Repeat num_cycles="{n}"><A/></Repeat>`), opts: guard,
			want: []string{"proved"}},
		"a guard in each round": {xml: `<LoopInt queue="{q}">` + guarded("<A/>") + `</LoopInt>`, opts: guard, want: []string{"proved"}},
		"a guard before the loop": {xml: `<Sequence><G/><LoopInt queue="{q}"><A/></LoopInt></Sequence>`, opts: guard,
			want: []string{"refuted", "this is with 1 as the size of queue={q}"}},
		"a count that a script computes": {xml: `<Sequence><G/><Script code="n := m * 0"/><Repeat num_cycles="{n}"><A/></Repeat></Sequence>`, opts: guard,
			want: []string{"not proved", "Repeat.num_cycles depends on {n}, which is computed from {m}"}},
		"a threshold from outside, under the guard": {xml: guarded(`<Parallel success_count="{n}"><A/><A/></Parallel>`), opts: guard, want: []string{"proved"}},
		"a threshold from outside": {xml: `<Parallel success_count="{n}"><A/><A/></Parallel>`, opts: verify.Options{Finishes: true},
			want: []string{"not proved", "Parallel reads {n}, which comes from outside the tree (fix it with --set n=VALUE)"}},
		"a list has an end": {xml: `<LoopInt queue="{q}"><LoopInt queue="{r}"><ForceSuccess><A/></ForceSuccess></LoopInt></LoopInt>`,
			opts: verify.Options{Reachable: true, Finishes: true}, want: []string{"proved", "any size: queue={q}, queue={r}\nproved"}},
		"a count may be endless": {xml: `<Repeat num_cycles="{n}"><ForceSuccess><A/></ForceSuccess></Repeat>`,
			opts: verify.Options{Finishes: true}, want: []string{"not proved", "Repeat.num_cycles depends on {n}"}},
		"only an empty list finishes": {opts: verify.Options{Finishes: true}, want: []string{"refuted", "with 1 as the size"},
			xml: `<RetryUntilSuccessful num_attempts="-1"><LoopInt queue="{q}"><ForceFailure><A/></ForceFailure></LoopInt></RetryUntilSuccessful>`},
		"a list cannot be both empty and not": {opts: verify.Options{Reachable: true}, want: []string{"not proved"}, xml: `<Sequence>
			<Inverter><LoopInt queue="{q}"><AlwaysFailure/></LoopInt></Inverter><LoopInt queue="{q}"><AlwaysFailure/></LoopInt><A/></Sequence>`},
		"a list that is given": {xml: `<LoopInt queue="{q}" value="{v}"><ReactiveSequence><G _skipIf="v == 7"/><A/></ReactiveSequence></LoopInt>`, opts: guard,
			given: map[string]script.Value{"q": script.List(script.Int(1), script.Int(7))}, want: []string{"refuted"}},
		"it finishes whatever a value is": {xml: `<Switch2 variable="{mode}" case_1="a" case_2="b"><A/><B/><AlwaysFailure/></Switch2>`,
			opts: verify.Options{Finishes: true}, want: []string{"proved"}},
		"conditions on two parts of a record are not alike": {opts: verify.Options{Exclusive: [][]string{{"A", "B"}}}, want: []string{"refuted"},
			xml: `<ParallelAll><ReactiveSequence><IsBatteryAbove threshold="{limits.low}"/><A/></ReactiveSequence>
				<ReactiveSequence><Inverter><IsBatteryAbove threshold="{limits.high}"/></Inverter><B/></ReactiveSequence></ParallelAll>`},
		"a threshold in a record from outside": {xml: `<Parallel success_count="{limits.n}"><A/><A/></Parallel>`, opts: verify.Options{Finishes: true},
			want: []string{"not proved", "Parallel reads {limits}"}},
		"a list that is passed to a subtree": {opts: verify.Options{Reachable: true, Finishes: true}, want: []string{"proved", "proved: the tree can"},
			xml: `<root BTCPP_format="4" main_tree_to_execute="M"><BehaviorTree ID="M"><ForEach items="{orders}" item="{order}">
				<SubTree ID="S" picks="{order.picks}"/></ForEach></BehaviorTree><BehaviorTree ID="S"><ForEach items="{picks}" item="{pick}">
				<Log message="{pick.sku}"/></ForEach></BehaviorTree></root>`},
		"a Fail always fails": {xml: `<Fallback><Fail message="{why}"/><Sequence><Log message="{why}"/><Inverter><AlwaysSuccess/></Inverter><A/></Sequence></Fallback>`,
			opts: verify.Options{Reachable: true}, want: []string{"refuted", "A is never ticked"}},
		"a While with an index of its own": {opts: verify.Options{Guards: []string{"G"}, Exclusive: [][]string{{"A", "B"}}, Finishes: true},
			xml:  guarded(`<Sequence><Script code="i := 0"/><While condition="i &lt; len(q)"><Sequence><A/><B _onSuccess="i += 1"/></Sequence></While></Sequence>`),
			want: []string{"proved: no action", "proved: A and B", "proved: the tree"}},
		"a constant is known": {opts: verify.Options{Guards: []string{"IsBatteryAbove"}}, want: []string{"proved"},
			xml: `<ReactiveSequence><IsBatteryAbove _skipIf="BatteryState.POWER_SUPPLY_STATUS_FULL != POWER_SUPPLY_STATUS_FULL"/><A/></ReactiveSequence>`},
		"a clean-up outlasts its Finally": {opts: verify.Options{Exclusive: [][]string{{"R", "B"}}}.Hasty(), want: []string{"refuted"},
			xml: `<ReactiveFallback><ReactiveSequence><Condition ID="C"/><Finally><A/><R/></Finally></ReactiveSequence><B/></ReactiveFallback>`},
		"a count that decides nothing": {xml: `<KeepRunningUntilFailure><Sequence><A _onSuccess="n += 1"/><B/></Sequence></KeepRunningUntilFailure>`,
			opts: verify.Options{Exclusive: [][]string{{"A", "B"}}, Finishes: true}, given: map[string]script.Value{"n": script.Int(0)},
			want: []string{"proved", "proved: the tree can always"}},
		"a guard in a dead branch": {xml: `<Fallback><AlwaysSuccess/>` + guarded("<A/>") + `</Fallback>`, opts: guard,
			want: []string{"not proved", "G is never ticked"}},
		"actions that never start":     {xml: guarded("<AlwaysFailure/><A/>"), opts: guard, want: []string{"not proved", "never run at all: A"}},
		"one action alone":             {xml: "<A/>", opts: verify.Options{Exclusive: [][]string{{"A"}}}, want: []string{"not proved", "one action only"}},
		"a script from the blackboard": {xml: guarded(`<Script code="{c}"/><A/>`), opts: guard, want: []string{"not proved", "takes its code from the blackboard"}},
		"a script as the guard": {xml: `<ReactiveSequence><ScriptCondition name="G" code="!estop"/><A/></ReactiveSequence>`, opts: guard,
			want: []string{"proved"}},
		"a port that a script changes in mid-tick": {opts: verify.Options{Exclusive: [][]string{{"A", "B"}}}, want: []string{"refuted"},
			xml: `<Parallel><ReactiveSequence><Script code="p := 1"/><IsBatteryAbove threshold="{p}"/><A/></ReactiveSequence>
				<ReactiveSequence><Script code="p := 2"/><Inverter><IsBatteryAbove threshold="{p}"/></Inverter><B/></ReactiveSequence></Parallel>`},
		"a port that a script leaves the same": {opts: verify.Options{Exclusive: [][]string{{"A", "B"}}}, want: []string{"proved", "sets {p}"},
			xml: `<ParallelAll><ReactiveSequence><Script code="p := 1"/><IsBatteryAbove threshold="{p}"/><A/></ReactiveSequence>
				<ReactiveSequence><Script code="p := 1"/><Inverter><IsBatteryAbove threshold="{p}"/></Inverter><B/></ReactiveSequence></ParallelAll>`},
		"a default that a parameter can replace": {opts: guard, want: []string{"not proved", "{bypass}, which the parameter blackboard.bypass can set"},
			xml: `<Sequence><Script code="bypass := false" _skipIf="has(bypass)"/><ReactiveSequence><G _skipIf="bypass"/><A/></ReactiveSequence></Sequence>`},
		"a default that cannot matter": {opts: guard, want: []string{"proved"},
			xml: guarded(`<Script code="n := 2" _skipIf="has(n)"/><Repeat num_cycles="{n}"><A/></Repeat>`)},
		"a proof that needs an entry to be left alone": {opts: guard, want: []string{"proved", "provided that no parameter or served goal sets {bypass}"},
			xml: `<Sequence><Script code="bypass := false"/><ReactiveSequence><G _skipIf="bypass"/><A/></ReactiveSequence></Sequence>`},
		"a guard that passes while unknown": {opts: verify.Options{Guards: []string{"IsBatteryAbove"}},
			want: []string{"proved", "actions may run while IsBatteryAbove is unknown"},
			xml:  `<ReactiveSequence><IsBatteryAbove when_unknown="success"/><A/></ReactiveSequence>`},
		"an entry that is unset between two tests": {opts: guard, want: []string{"not proved"}, xml: `<Sequence><ScriptCondition code="has(job)"/>
			<UnsetBlackboard key="job"/><Inverter><ScriptCondition code="has(job)"/></Inverter><A/><G/></Sequence>`},
		"a script that fails on an outside value": {opts: guard, want: []string{"not proved", "Script#2.starts:ABORT"},
			xml: `<ReactiveSequence><G _skipIf="has(busy)"/><Sequence><Script code="busy := 1"/><Script code="y := x + 1"/>
			<UnsetBlackboard key="busy"/><A/></Sequence></ReactiveSequence>`},
		"a later script that does": {opts: guard, want: []string{"not proved", "Script.ends:ABORT"},
			xml: `<ReactiveSequence><G _skipIf="has(busy)"/><Sequence><Script code="busy := 1" _post="y := x + 1"/>
			<UnsetBlackboard key="busy"/><A/></Sequence></ReactiveSequence>`},
		"only after a pause": {opts: guard, want: []string{"refuted", "tick 2   RUNNING  ~/pause:PAUSED A:RUNNING"},
			xml: `<Sequence><Script code="s := 0"/><ReactiveSequence><G _skipIf="s"/><A _onHalted="s := 1"/></ReactiveSequence></Sequence>`},
		"a missing subtree that shares entries": {opts: guard, want: []string{"not proved", "may write any entry"},
			xml: guarded(`<SubTree ID="X" _autoremap="true"/>`)},
		"a leaf that is always skipped": {xml: `<A _skipIf="true"/>`, opts: verify.Options{Reachable: true}, want: []string{"refuted", "A is never ticked"}},
		"Go conditions may have state": {opts: verify.Options{Exclusive: [][]string{{"A", "B"}}}, want: []string{"refuted"},
			xml: `<Parallel><ReactiveSequence><GoalUpdated/><A/></ReactiveSequence><ReactiveSequence><Inverter><GoalUpdated/></Inverter><B/></ReactiveSequence></Parallel>`},
		"a pipeline runs its stages together": {xml: `<PipelineSequence><DistanceController><A/></DistanceController><B/></PipelineSequence>`,
			opts: verify.Options{Exclusive: [][]string{{"A", "B"}}}, want: []string{"refuted", "tick 2   RUNNING  DistanceController:FIRES A:RUNNING B:RUNNING"}},
		"a dead branch": {xml: `<Fallback><ForceSuccess><A/></ForceSuccess><Sequence><B/></Sequence></Fallback>`, opts: verify.Options{Reachable: true},
			want: []string{"refuted: every node can be reached\nt.xml:1: Sequence is never ticked"}},
		"a trap": {xml: `<Fallback><A/><KeepRunningUntilFailure><AlwaysSuccess/></KeepRunningUntilFailure></Fallback>`, opts: verify.Options{Finishes: true},
			want: []string{"refuted", "tick 1   RUNNING  A:FAILURE", "once KeepRunningUntilFailure is running like this"}},
		"reachable only by a guess": {xml: `<Precondition if="x > 1 && x < 0"><A/></Precondition>`, opts: verify.Options{Reachable: true},
			want: []string{"not proved", "Precondition.if depends on {x}"}},
	} {
		t.Run(name, func(t *testing.T) {
			dir := t.TempDir()
			subject := undefined(write(t, dir, "t.xml", c.xml))
			subject.Leaves, subject.Blackboard = []string{"../../../config/leaves/robot.yaml"}, c.given
			results := prove(t, subject, c.opts)
			got := describe(results, dir)
			for i, part := range c.want {
				if at := strings.Index(got, part); at < 0 || i == 0 && at > 0 {
					t.Errorf("want %q in\n%s", part, got)
				}
			}
			for _, r := range results {
				if r.CanSave() {
					if replayed := saveAndReplay(t, r, dir); replayed.Failure == nil || !slices.Equal(replayed.Ticks, r.Ticks) {
						t.Errorf("replayed as %q, %v", replayed.Ticks, replayed.Failure)
					}
				}
			}
		})
	}
}

func TestPublisherCannotFail(t *testing.T) {
	dir := t.TempDir()
	subject := verify.Subject{Tree: write(t, dir, "t.xml", `<KeepRunningUntilFailure><Say/></KeepRunningUntilFailure>`)}
	subject.Leaves = []string{write(t, dir, "l.yaml", "Say: {publish: s, type: std_msgs/msg/String, message: {}}")}
	if r := prove(t, subject, verify.Options{Finishes: true})[0]; r.Verdict != verify.Refuted {
		t.Errorf("got %v", r)
	}
}

func TestProofSaysWhatItIsAbout(t *testing.T) {
	dir := t.TempDir()
	subject := verify.Subject{Vocabulary: verify.Vocabulary{Leaves: []string{write(t, dir, "l.yaml", `
Clear: {topic: stop, type: std_msgs/msg/Bool, max_age: 1s, default: {data: false}, succeed_if: "!msg.data"}
Say: {publish: s, type: std_msgs/msg/String, message: {}}
Ask: {service: ask, type: std_srvs/srv/Trigger, request: {}}
Move: {action: move, type: example_interfaces/action/Fibonacci}`)}}}
	const leftOut = `
leaves out the publishers, whose last message may still be in force: Say
leaves out the service calls, whose requests a halt does not take back: Ask
leaves out a silent topic: the ` + "`default:`" + ` of Clear then stands in for stop`
	for body, want := range map[string]string{
		"<Move/><Move/>": "proved: no action runs while Clear is false\ncovers Move (2 uses)",
		"":               "not proved: no action runs while Clear is false\nthe tree has no action that runs, so there is nothing for a guard to stop",
	} {
		subject.Tree = write(t, dir, "t.xml", "<ReactiveSequence><Clear/><Sequence><Say/><Ask/>"+body+"</Sequence></ReactiveSequence>")
		if got := describe(prove(t, subject, verify.Options{Guards: []string{"Clear"}}), dir); got != want+leftOut {
			t.Errorf("got\n%s\nwant\n%s", got, want+leftOut)
		}
	}
}

func TestParseValue(t *testing.T) {
	for text, want := range map[string]string{
		"3": "3", "a;b": `"a;b"`, "{x}": `"{x}"`, `[1, "2", [a]]`: `[1,"2",["a"]]`, "{picks: [{n: 1.5}]}": `{"picks":[{"n":1.5}]}`,
	} {
		if got, err := verify.ParseValue(text); err != nil || string(got.AppendJSON(nil)) != want {
			t.Errorf("%s: got %v, %v", text, got, err)
		}
	}
	if got, err := verify.ParseValue("[1, 2"); err == nil {
		t.Errorf("an open list was read as %v", got)
	}
}

func TestGoControlMustDeclareItsState(t *testing.T) {
	subject := undefined(write(t, t.TempDir(), "t.xml", `<ReactiveSequence><G/><Pass><A/></Pass></ReactiveSequence>`))
	for declared, want := range map[bool]verify.Verdict{true: verify.Proved, false: verify.NotProved} {
		catalog := newCatalog(t)
		catalog.Nodes.Replace(&bt.Manifest{
			Tag: "Pass", Kind: bt.KindDecorator, Traits: bt.Traits{Declared: declared},
			Build: bt.Shared(bt.TickFunc(func(n *bt.Node) bt.Status { return n.Child(0).Tick() })),
		})
		results, err := verify.Verify(t.Context(), subject, catalog, verify.Options{Guards: []string{"G"}})
		if err != nil || results[0].Verdict != want {
			t.Errorf("declared %t: got %v, %v", declared, results, err)
		}
	}
}

func TestGoActionMayRunUnlessItSaysOtherwise(t *testing.T) {
	subject := undefined(write(t, t.TempDir(), "t.xml", `<Sequence><G/><A/><ReactiveSequence><G/><B/></ReactiveSequence></Sequence>`))
	for traits, want := range map[bt.Traits]verify.Verdict{
		{}: verify.Refuted, {Declared: true}: verify.Refuted, {Instant: true}: verify.Proved,
	} {
		catalog := newCatalog(t)
		catalog.Nodes.Replace(&bt.Manifest{Tag: "A", Traits: traits, Build: bt.Shared(bt.TickFunc(func(*bt.Node) bt.Status { return bt.Success }))})
		results, err := verify.Verify(t.Context(), subject, catalog, verify.Options{Guards: []string{"G"}})
		if err != nil || results[0].Verdict != want {
			t.Errorf("%+v: got %v, %v", traits, results, err)
		}
	}
}

func TestUnusableProperties(t *testing.T) {
	subject := verify.Subject{Tree: "../../../config/pick_and_place.xml"}
	for want, opts := range map[string]verify.Options{
		`no node "IsEmergencyStopInactiv"; did you mean "IsEmergencyStopInactive"?`: {Guards: []string{"IsEmergencyStopInactiv"}},
		`no node "IsBatteryAbove threshold=6"`:                                      {Guards: []string{"IsBatteryAbove threshold=6"}},
		"MoveToPickup cannot be a guard":                                            {Guards: []string{"MoveToPickup"}},
		"IsBatteryAbove is not an action":                                           {Exclusive: [][]string{{"IsBatteryAbove", "MoveToPickup"}}},
	} {
		if _, err := verify.Verify(t.Context(), subject, newCatalog(t), opts); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}

func TestLongSearchShowsProgressAndCanBeCancelled(t *testing.T) {
	subject := undefined(write(t, t.TempDir(), "t.xml", "<ReactiveSequence><G/><ParallelAll>"+strings.Repeat("<A/>", 30)+"</ParallelAll></ReactiveSequence>"))
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	results, err := verify.Verify(ctx, subject, newCatalog(t), verify.Options{Finishes: true, Progress: func(states, _ int) {
		if states > 100 {
			cancel()
		}
	}})
	if !errors.Is(err, context.Canceled) || results[0].Verdict != verify.NotProved {
		t.Errorf("got %v, %v", results, err)
	}
}
