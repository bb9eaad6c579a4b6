package faults

import (
	"flag"
	"fmt"
	"maps"
	"runtime/debug"
	"slices"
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
	keepGoing = flag.Bool("all", false, "name every seed that fails, in place of the first one's story")
)

// A tally counts what has happened, and each excuse.
type tally map[string]int

const (
	goalsSent       = "goals"
	goalsAtRisk     = "goals in worlds whose servers misbehave"
	goalsCancelled  = "goals cancelled"
	goalsAdopted    = "goals found with no leaf"
	goalsOfOthers   = "goals of another client"
	goalsReplaced   = "goals replaced"
	overdueOverlaps = "goals sent to the server of an overdue one, by design"
	haltsDemanded   = "halts demanded by a guard"
	missionsDone    = "missions done"
)

func newCatalog() *leaves.Catalog {
	catalog := leaves.NewCatalog(rosmsg.Default())
	return must(catalog, catalog.LoadText("leaves.yaml", []byte(leavesFile())))
}

// story runs a seed again with a log.
func story(seed uint64, catalog *leaves.Catalog) string {
	core, logs := observer.New(zapcore.DebugLevel)
	var w *world
	var times []time.Duration
	w = newWorld(seed, catalog, zap.New(core, zap.Hooks(func(zapcore.Entry) error {
		var now time.Duration
		if w != nil {
			now = w.net.Now().Sub(0)
		}
		times = append(times, now)
		return nil
	})))
	w.run()
	var text strings.Builder
	for i, entry := range logs.All() {
		fmt.Fprintf(&text, "%10.4f %s\n", times[i].Seconds(), entry.Message)
	}
	for i, s := range w.servers {
		for _, g := range s.Live() {
			fmt.Fprintf(&text, "live on server %d: %s, received %s, %d cancels\n", i, g.ID, g.Received, g.Cancels)
		}
	}
	return text.String()
}

func TestPromisesHoldUnderRandomFaults(t *testing.T) {
	defer debug.SetGCPercent(debug.SetGCPercent(400)) // each world is a megabyte of garbage
	catalog, total := newCatalog(), tally{}
	for seed := *firstSeed; seed < *firstSeed+*seeds; seed++ {
		w := newWorld(seed, catalog, nil)
		w.run()
		switch {
		case w.violated == nil:
		case *keepGoing:
			t.Errorf("seed %d: %v", seed, w.violated)
		default:
			t.Fatalf("seed %d: %v\n%s", seed, w.violated, story(seed, catalog))
		}
		for what, count := range w.tally {
			total[what] += count
		}
	}
	for _, what := range slices.Sorted(maps.Keys(total)) {
		t.Logf("%9d %7.3f%% %s", total[what], 100*float64(total[what])/float64(total[goalsSent]), what)
	}
	for _, what := range []string{goalsCancelled, goalsAdopted, goalsOfOthers, goalsReplaced, haltsDemanded, missionsDone, cleanUpsRun, cleanUpsDropped, streamsStopped, pausesSeen} {
		if *seeds >= 1000 && total[what] == 0 {
			t.Errorf("the faults no longer reach every case: no %s", what)
		}
	}
}

func TestASeedDecidesTheRun(t *testing.T) {
	catalog := newCatalog()
	for seed := range uint64(20) {
		first, second := story(seed, catalog), story(seed, catalog)
		if first != second {
			t.Fatalf("seed %d ran in two ways:\n%s\n%s", seed, first, second)
		}
	}
}
