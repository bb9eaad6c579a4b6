package faults

import (
	"flag"
	"fmt"
	"strings"
	"testing"
	"time"

	"go.uber.org/zap"
	"go.uber.org/zap/zapcore"
	"go.uber.org/zap/zaptest/observer"

	"github.com/btexec/btexec/pkg/leaves"
	"github.com/btexec/btexec/pkg/rosmsg"
)

var (
	firstSeed = flag.Uint64("first", 1, "the first seed")
	seeds     = flag.Uint64("seeds", defaultSeeds, "how many seeds to run")
)

func newCatalog() *leaves.Catalog {
	catalog := leaves.NewCatalog(rosmsg.Default())
	return must(catalog, catalog.LoadText("leaves.yaml", []byte(leavesFile)))
}

func (w *world) run() {
	w.net.RunUntil(faultyFor+600*ms, func() bool { return w.violated != nil })
	if w.violated != nil {
		return
	}
	w.heal()
	// What is still on its way, or waits in a frozen server, must have time to become a live goal.
	for _, s := range w.servers {
		w.net.RunFor(max(0, s.thawsAt.Sub(w.net.Now())))
	}
	w.net.RunFor(400 * ms)
	w.net.RunUntil(10*time.Second, w.quiet)
	w.conclude()
}

// story runs a seed again with a log.
func story(seed uint64) string {
	core, logs := observer.New(zapcore.DebugLevel)
	var w *world
	var times []time.Duration
	w = newWorld(seed, newCatalog(), zap.New(core, zap.Hooks(func(zapcore.Entry) error {
		if times = append(times, 0); w != nil {
			times[len(times)-1] = time.Duration(w.net.Now())
		}
		return nil
	})))
	w.run()
	var text strings.Builder
	fmt.Fprintln(&text, strings.Join(w.trees, "\n"))
	for i, entry := range logs.All() {
		fmt.Fprintf(&text, "%10.4f %s\n", times[i].Seconds(), entry.Message)
	}
	for _, s := range w.servers {
		fmt.Fprintf(&text, "server %s: gone %v, thaws at %s\n", s.name, s.process.Gone(), s.thawsAt)
		for _, g := range s.Live() {
			fmt.Fprintf(&text, "  live: %s received %s, %d cancels, %+v\n", g.ID, g.Received, g.Cancels, g.Plan)
		}
	}
	return text.String()
}

func TestPromisesHoldUnderRandomFaults(t *testing.T) {
	catalog := newCatalog()
	var total tally
	for seed := *firstSeed; seed < *firstSeed+*seeds; seed++ {
		w := newWorld(seed, catalog, nil)
		if w.run(); w.violated != nil {
			t.Fatalf("seed %d: %v\n%s", seed, w.violated, story(seed))
		}
		total = tally{total.goals + w.goals, total.cancelled + w.cancelled, total.inherited + w.inherited, total.replaced + w.replaced}
	}
	t.Logf("%d seeds: %+v", *seeds, total)
	if *seeds >= 200 && min(total.cancelled, total.inherited, total.replaced) == 0 {
		t.Errorf("the faults no longer reach every case: %+v", total)
	}
}

func TestASeedDecidesTheRun(t *testing.T) {
	for seed := range uint64(20) {
		if first, second := story(seed), story(seed); first != second {
			t.Fatalf("seed %d ran in two ways:\n%s\n%s", seed, first, second)
		}
	}
}
