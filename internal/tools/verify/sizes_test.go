package verify_test

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/btexec/btexec/internal/tools/verify"
	"github.com/btexec/btexec/pkg/script"
)

// loopsFromOutside read the count n and the lists q and order.picks, which verify is not given.
var loopsFromOutside = []string{
	`Repeat num_cycles="{n}"`, `RetryUntilSuccessful num_attempts="{n}"`, `LoopInt queue="{q}"`, `LoopInt queue="{q}" if_empty="FAILURE"`,
	`ForEach items="{q}" item="{x}"`, `ForEach items="{order.picks}"`, `While condition="k != len(q)"`,
	`RetryUntilSuccessful num_attempts="-1"`, "ForceSuccess",
}

var readsSize = regexp.MustCompile(`\{n\}|\bq\b|order`)

// forEverySize explores a tree by brute force with counts and lists of several sizes. It reports
// whether the guard, the exclusion and finishing hold for all, and whether each node is reached for some.
func forEverySize(t *testing.T, xml string) (guard, exclusive, reachable, finishes bool) {
	guard, exclusive, finishes = true, true, true
	reached, nodes := map[int]bool{}, 0
	for _, size := range [][2]int{{0, 0}, {1, 1}, {2, 2}, {3, 3}, {-1, 4}, {0, 1}, {2, 0}} {
		w := newWorld(t, strings.ReplaceAll(xml, "{n}", fmt.Sprint(size[0]))) // a linked -1 would count without end
		w.interrupts, nodes = true, w.tree.Len()
		w.tree.Blackboard().Set("q", script.List(slices.Repeat([]script.Value{script.Int(0)}, size[1])...))
		w.tree.Blackboard().Set("order", script.Record(&script.Shape{Fields: []string{"picks"}}, w.tree.Blackboard().Get("q")))
		broken, canFinish := w.explore()
		guard, exclusive, finishes = guard && broken[0] == 0, exclusive && broken[1] == 0, finishes && canFinish
		maps.Copy(reached, w.reached)
	}
	return guard, exclusive, len(reached) == nodes, finishes
}

func TestUnknownSizesAgreeWithBruteForce(t *testing.T) {
	tally := map[string]int{}
	dir := t.TempDir()
	for seed := range uint64(*randomTrees / 5) {
		xml := randomTree(seed, loopsFromOutside...)
		if !strings.Contains(xml, `ID="G"`) || !readsSize.MatchString(xml) {
			continue
		}
		guard, exclusive, reachable, finishes := forEverySize(t, xml)
		opts, holds := verify.Options{Guards: []string{"G"}, Reachable: true, Finishes: true}, []bool{guard, reachable, finishes}
		if strings.Contains(xml, "<A/") && strings.Contains(xml, "<B/") {
			opts.Exclusive, holds = [][]string{{"A", "B"}}, slices.Insert(holds, 1, exclusive)
		}
		subject := undefined(write(t, dir, "t.xml", xml))
		subject.Blackboard = map[string]script.Value{"k": script.Int(0)}
		for i, r := range prove(t, subject, opts) {
			if r.Verdict != verify.NotProved || r.Ticks != nil || i >= len(holds)-2 { // or else it is about nothing
				tally[fmt.Sprint(r.Property, ": ", r.Verdict)]++
			}
			if r.Verdict == verify.Proved && !holds[i] || r.Verdict == verify.Refuted && holds[i] {
				t.Fatalf("seed %d: %s\nbrute force disagrees with %v", seed, xml, r)
			}
			if r.CanSave() {
				if replayed := saveAndReplay(t, r, dir); replayed.Failure == nil || !slices.Equal(replayed.Ticks, r.Ticks) {
					t.Fatalf("seed %d: %s\n%q was replayed as %q, %v", seed, xml, r.Ticks, replayed.Ticks, replayed.Failure)
				}
			}
		}
	}
	t.Log(tally)
	for _, property := range []string{"no action runs while G is false", "every node can be reached", "the tree can always still finish"} {
		proved, refuted, open := tally[property+": proved"], tally[property+": refuted"], tally[property+": not proved"]
		if open*3 >= proved+refuted {
			t.Errorf("%s: too few trees get a verdict", property)
		}
	}
}
