package verify_test

import (
	"errors"
	"flag"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/btexec/btexec/internal/tools/verify"
	"github.com/btexec/btexec/pkg/bt"
	"github.com/btexec/btexec/pkg/btxml"
	"github.com/btexec/btexec/pkg/script"
)

var randomTrees = flag.Int("trees", 500, "how many random trees to cross-check")

// A world runs a tree of the generator's with none of the verifier's code. It fixes all conditions
// and timers before each tick, tries every answer of every leaf, and merges nothing.
type world struct {
	tree       *bt.Tree
	truth      map[string]bool
	unknown    map[string]bool // conditions that have no answer in this tick
	disturbed  bool            // this tick met one, or a clean-up was held back
	choose     func(count int) int
	interrupts bool
	reached    map[int]bool
	ranA, ranB bool
}

func newWorld(t *testing.T, xml string) *world {
	w := &world{truth: map[string]bool{}, unknown: map[string]bool{}, reached: map[int]bool{}}
	nodes := newCatalog(t).Nodes
	for _, tag := range []string{"A", "B", "C", "G", "R"} {
		nodes.Replace(&bt.Manifest{Tag: tag, AnyPorts: true, Build: bt.Shared(w)})
	}
	def, err := btxml.Parse("t.xml", xml, btxml.Options{Nodes: nodes})
	if err == nil {
		w.tree, err = def.Build("")
	}
	if err != nil {
		t.Fatal(err, xml)
	}
	w.tree.Blackboard().Set("k", script.Int(0))
	w.tree.Supervise(bt.Supervisor{
		Clear: func(c *bt.CleanUp) (wait bool, err error) {
			if w.interrupts && (!c.Started() || c.Halted()) && w.choose(2) == 1 {
				err = errors.New("dropped")
			} else {
				wait = w.interrupts && !c.Started() && w.choose(2) == 1
			}
			w.disturbed = w.disturbed || wait || err != nil
			return wait, err
		},
	})
	w.tree.Probe(func(n *bt.Node, result bt.Status) {
		if n.NumChildren() > 0 || n.Manifest().Builtin() && result != bt.Idle && result != bt.Skipped {
			w.reached[n.ID()] = true
		}
	})
	return w
}

func (w *world) Tick(n *bt.Node) bt.Status {
	w.reached[n.ID()] = true
	port, _ := n.Attr("p")
	holds, isCondition := w.truth[n.Tag()+port]
	if w.unknown[n.Tag()+port] {
		w.disturbed = true
		n.Abort(bt.ErrUnknown)
	}
	if w.interrupts && (!isCondition || !contained(n)) && w.choose(2) == 1 {
		w.disturbed = true
		n.Abort(errors.New("aborted"))
	}
	if isCondition {
		return bt.SuccessIf(holds)
	}
	return bt.Running + bt.Status(w.choose(3))
}

// contained reports whether the tick can go on after a condition has turned out unknown.
func contained(n *bt.Node) bool { return n.InPauseGuard() || n.InCleanUp() }

func (w *world) chooseConditions() {
	for _, name := range []string{"G", "C1", "C2"} {
		w.truth[name] = w.choose(2) == 1
	}
	clear(w.unknown)
	w.disturbed = false
	for n := range w.tree.Nodes() {
		if !w.interrupts || !contained(n) {
			continue
		}
		port, _ := n.Attr("p")
		_, chosen := w.unknown[n.Tag()+port]
		if holds, isCondition := w.truth[n.Tag()+port]; isCondition && !holds && !chosen {
			w.unknown[n.Tag()+port] = w.choose(2) == 1
		}
	}
}

// broken reports whether the guard and the exclusion are broken.
func (w *world) broken() [2]bool {
	var a, b bool
	for n := range w.tree.Nodes() {
		if n.Status() == bt.Running && !n.Paused() {
			a, b = a || n.Tag() == "A", b || n.Tag() == "B"
		}
	}
	w.ranA, w.ranB = w.ranA || a, w.ranB || b
	return [2]bool{!w.truth["G"] && (a || b), a && b}
}

// everyWay calls play until it has made every sequence of choices.
func (w *world) everyWay(play func()) {
	var taken, counts []int
	for {
		next := 0
		w.choose = func(count int) int {
			if next == len(taken) {
				taken, counts = append(taken, 0), append(counts, count)
			}
			next++
			return taken[next-1]
		}
		play()
		for len(taken) > 0 && taken[len(taken)-1] == counts[len(taken)-1]-1 {
			taken, counts = taken[:len(taken)-1], counts[:len(counts)-1]
		}
		if len(taken) == 0 {
			return
		}
		taken[len(taken)-1]++
	}
}

// explore returns the length of the shortest run that breaks each of the two, or 0, and whether the
// tree can always finish.
func (w *world) explore() (shortest [2]int, finishes bool) {
	start := string(w.tree.Save(nil))
	depth, next, canFinish := map[string]int{start: 0}, map[string]map[string]bool{}, map[string]bool{}
	for queue := []string{start}; len(queue) > 0; queue = queue[1:] {
		from := queue[0]
		next[from] = map[string]bool{}
		w.everyWay(func() {
			w.tree.Restore([]byte(from))
			w.chooseConditions()
			status, err := bt.Idle, errors.New("halted")
			if w.interrupts && w.choose(2) == 1 {
				_ = w.tree.Halt()
			} else {
				if w.interrupts && w.choose(2) == 1 {
					_ = w.tree.Suspend()
				}
				for _, timer := range w.tree.Timers() {
					if timer.Pending() && w.choose(2) == 1 {
						timer.Fire()
					}
				}
				status, err = w.tree.Tick(0)
			}
			to := string(w.tree.Save(nil))
			if _, seen := depth[to]; !seen {
				depth[to], queue = depth[from]+1, append(queue, to)
			}
			if err == nil && !w.disturbed {
				next[from][to], canFinish[from] = true, canFinish[from] || status != bt.Running
			}
			for i, broken := range w.broken() {
				if broken && shortest[i] == 0 {
					shortest[i] = depth[from] + 1
				}
			}
		})
	}
	for changed := true; changed; {
		changed = false
		for from := range next {
			for to := range next[from] {
				if canFinish[to] && !canFinish[from] {
					canFinish[from], changed = true, true
				}
			}
		}
	}
	return shortest, !slices.Contains(slices.Collect(maps.Values(canFinish)), false)
}

// wander runs the tree at random on a real clock, never saving or restoring it, and reports what
// it saw broken.
func (w *world) wander(random *rand.Rand) (seen [2]bool) {
	w.choose = random.IntN
	for tick := range 100 {
		w.chooseConditions()
		_, _ = w.tree.Tick(time.Duration(tick) * 2 * time.Millisecond)
		seen = [2]bool{seen[0] || w.broken()[0], seen[1] || w.broken()[1]}
	}
	return seen
}

func TestAgreesWithBruteForce(t *testing.T) {
	tally := map[string]int{}
	dir := t.TempDir()
	for seed := range uint64(*randomTrees) {
		xml := randomTree(seed)
		if !strings.Contains(xml, `ID="G"`) {
			continue
		}
		opts := verify.Options{Guards: []string{"G"}, Reachable: true, Finishes: true}
		if strings.Contains(xml, "<A/") && strings.Contains(xml, "<B/") {
			opts.Exclusive = [][]string{{"A", "B"}}
		}
		subject := undefined(write(t, dir, "t.xml", xml))
		subject.Blackboard = map[string]script.Value{"k": script.Int(0)}
		results := prove(t, subject, opts)
		hasty := opts.Hasty()
		hasty.Reachable, hasty.Finishes = seed%10 == 0, false // wandering in vain takes long
		for i, r := range prove(t, subject, hasty) {
			if r.Verdict != results[i].Verdict || len(r.Ticks) != len(results[i].Ticks) {
				t.Fatalf("seed %d: %s\na sketch or sample gives %v, not %v", seed, xml, r, results[i])
			}
		}

		wandered := newWorld(t, xml).wander(rand.New(rand.NewPCG(seed, 2)))
		plain, _ := newWorld(t, xml).explore()
		w := newWorld(t, xml)
		w.interrupts = true
		interrupted, finishes := w.explore()

		check := func(kind string, r verify.Result, holds bool) {
			tally[fmt.Sprint(kind, " ", r.Verdict)]++
			if want := map[bool]verify.Verdict{true: verify.Proved, false: verify.Refuted}[holds]; r.Verdict != want {
				t.Fatalf("seed %d: %s\n%s: %s %q, want %s", seed, xml, r.Property, r.Verdict, r.Reasons, want)
			}
		}
		for i, r := range results[:len(results)-2] {
			want := plain[i]
			if want == 0 {
				want = interrupted[i]
			}
			if aboutSomething := [2]bool{w.ranA || w.ranB, w.ranA && w.ranB}; want == 0 && !aboutSomething[i] {
				if r.Verdict != verify.NotProved || r.Ticks != nil {
					t.Fatalf("seed %d: %s\na property about nothing gives %v", seed, xml, r)
				}
				continue
			}
			if check([]string{"guard", "exclusive"}[i], r, want == 0 && !wandered[i]); len(r.Ticks) != want {
				t.Fatalf("seed %d: %s\n%s: %q, want %d ticks", seed, xml, r.Property, r.Ticks, want)
			}
			if r.Verdict == verify.Refuted {
				if replayed := saveAndReplay(t, r, dir); replayed.Failure == nil || !slices.Equal(replayed.Ticks, r.Ticks) {
					t.Fatalf("seed %d: %s\n%q was replayed as %q, %v", seed, xml, r.Ticks, replayed.Ticks, replayed.Failure)
				}
			}
		}
		check("reachable", results[len(results)-2], len(w.reached) == w.tree.Len())
		check("finishes", results[len(results)-1], finishes)
	}
	t.Log(tally)
	if len(tally) != 8 {
		t.Errorf("some property was never proved, or never refuted: %v", tally)
	}
}
