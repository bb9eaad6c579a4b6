package verify_test

import (
	"fmt"
	"math/rand/v2"
	"strings"
)

// A generator writes small random trees over the conditions G, C p="1" and C p="2", the actions A
// and B, the request R of a clean-up, and an entry k that scripts keep within 0..2.
type generator struct {
	*rand.Rand
	leaves int      // still to place
	loops  []string // if set, many nodes are one of these
}

func randomTree(seed uint64, loops ...string) string {
	g := generator{Rand: rand.New(rand.NewPCG(seed, 1)), loops: loops}
	g.leaves = 2 + g.IntN(4)
	body := g.node(3)
	switch g.IntN(6) { // most trees with no guard on top are refuted in the first tick
	case 0, 1:
		body = `<ReactiveSequence` + g.script() + `><Condition ID="G"/>` + body + `</ReactiveSequence>`
	case 2:
		body = g.control(`<Condition ID="G"`+g.script()+`/>`, body)
	case 3:
		body = g.control(g.leaf(), `<ReactiveSequence><Condition ID="G"`+g.script()+`/>`+body+`</ReactiveSequence>`)
	case 4:
		body = wrap("PauseUnless"+g.script(), `<Condition ID="G"/>`, body, g.pick("", "", g.leaf()))
	}
	return body
}

func (g *generator) pick(texts ...string) string { return texts[g.IntN(len(texts))] }

func (g *generator) script() string {
	if g.IntN(6) > 0 {
		return ""
	}
	return " " + g.pick(`_skipIf="k == 1"`, `_while="k < 2"`, `_successIf="k == 2"`, `_failureIf="k == 1"`,
		`_onSuccess="k := 1"`, `_onFailure="k := 2"`, `_onHalted="k := 2"`, `_post="k := k == 2 ? 0 : k + 1"`)
}

func (g *generator) leaf() string {
	g.leaves--
	return "<" + g.pick(`A`, `A`, `A`, `B`, `B`, `Condition ID="G"`, `Condition ID="G"`, `Condition ID="C" p="1"`, `Condition ID="C" p="1"`,
		`Condition ID="C" p="2"`, `Sleep msec="5"`, `AlwaysFailure`, `AlwaysSuccess`, `Script code="k := k == 2 ? 0 : k + 1"`,
		`ScriptCondition code="k == 0"`, `WasEntryUpdated entry="k"`, `Log message="{k}"`, `Fail message="{k}"`) + g.script() + "/>"
}

func (g *generator) node(depth int) string {
	switch {
	case depth == 0 || g.leaves <= 0 || g.IntN(6) == 0:
		return g.leaf()
	case g.loops != nil && g.IntN(3) == 0:
		return wrap(g.pick(g.loops...)+g.script(), g.node(depth-1))
	case g.IntN(10) == 0:
		return wrap("Finally"+g.script(), g.node(depth-1), g.pick(`<R/>`, `<R/>`, `<Script code="k := 1"/>`, `<Condition ID="G"/>`,
			`<Sequence><Sleep msec="5"/><Script code="k := 2"/></Sequence>`))
	case g.IntN(3) == 0:
		return wrap(g.pick("Inverter", "ForceSuccess", "ForceFailure", "KeepRunningUntilFailure", "RunOnce", `Repeat num_cycles="2"`,
			`RetryUntilSuccessful num_attempts="2"`, `Repeat num_cycles="-1"`, `Timeout msec="5"`, `Delay delay_msec="5"`,
			`Precondition if="k != 1"`, `LoopInt queue="1;2"`, `ForEach items="1;2" item="{k}"`, `While condition="k != 2"`,
			"RateController", "SingleTrigger")+g.script(), g.node(depth-1))
	}
	children := []string{g.node(depth - 1), g.node(depth - 1)}
	if g.leaves > 0 && g.IntN(2) == 0 {
		children = append(children, g.node(depth-1))
	}
	return g.control(children...)
}

func (g *generator) control(children ...string) string {
	tag := g.pick("Sequence", "Sequence", "Fallback", "Fallback", "ReactiveSequence", "ReactiveSequence", "ReactiveFallback",
		"ReactiveFallback", "SequenceStar", "AsyncSequence", "Parallel", `Parallel success_count="1" failure_count="-1"`, "ParallelAll",
		"IfThenElse", "WhileDoElse", `TryCatch catch_on_halt="true"`, "PipelineSequence", "RoundRobin", "PauseUnless", "PauseUnless", "")
	if tag == "" {
		tag = map[int]string{2: "RecoveryNode", 3: `Switch2 variable="{k}" case_1="0" case_2="1"`}[len(children)]
	}
	return wrap(tag+g.script(), children...)
}

func wrap(tag string, children ...string) string {
	return fmt.Sprintf("<%s>%s</%s>", tag, strings.Join(children, ""), strings.Fields(tag)[0])
}
