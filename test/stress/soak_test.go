package stress

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/btexec/btexec/internal/testkit/actor"
	"github.com/btexec/btexec/internal/testkit/wiretest"
)

var soak = flag.Duration("soak", 0, "how long TestSoak runs; it takes a few minutes to tell a leak from warming up")

// TestSoak repeats the reference mission while an operator keeps interfering and other nodes come
// and go: once as shipped, and once with the monitor and the recorder.
func TestSoak(t *testing.T) {
	if *soak == 0 {
		t.Skip("run `make soak`")
	}
	for name, observed := range map[string]bool{"plain": false, "observed": true} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			wiretest.Each(t, func(t *testing.T, net *wiretest.Net) { soakMission(t, net, observed) })
		})
	}
}

func soakMission(t *testing.T, net *wiretest.Net, observed bool) {
	actor.StartSimbot(t, net, "speed:=5", "battery_drain:=0")
	params := []string{"on_finish:=repeat", "restart_delay:=0"}
	if observed {
		params = append(params, actor.Observed(t)...)
	}
	// The Go runtime lists its goroutines this often, so the binary can be the stock one.
	traced := net.With(fmt.Sprintf("GODEBUG=scheddetail=1,schedtrace=%d", (*soak / 100).Milliseconds()))
	executor, operator := actor.StartReference(t, traced, params...), actor.NewOperator(t, net)
	openPage := func() func() { return func() {} }
	if observed {
		url := actor.MonitorURL(t, executor)
		openPage = func() func() { return actor.OpenPage(t, url) }
	}

	var memory, descriptors, threads []float64
	for end := time.Now().Add(*soak); time.Now().Before(end); {
		closePage := openPage()
		interfere(t, net, operator)
		u := actor.UsageOf(t, executor)
		closePage()
		memory = append(memory, u.ResidentMB)
		descriptors = append(descriptors, float64(u.Descriptors))
		threads = append(threads, float64(u.Threads))
	}

	log := executor.Output()
	finished := strings.Count(log, "ended in SUCCESS")
	t.Logf("%v: %d missions finished, %d goals, %d cancels, %d reloads",
		*soak, finished, strings.Count(log, "sent goal"), strings.Count(log, "cancel confirmed"), len(memory))
	if finished == 0 {
		t.Error("no mission finished")
	}
	expectFlat(t, "resident MB", memory, 1)
	expectFlat(t, "goroutines", goroutines(log), 2)
	expectFlat(t, "descriptors", descriptors, 1)
	expectFlat(t, "threads", threads, 2)
}

// interfere does everything to the executor once, at random times.
func interfere(t *testing.T, net *wiretest.Net, operator *actor.Operator) {
	pause := func() { operator.Pass(rand.N(300 * time.Millisecond)) }
	operator.Pass(rand.N(10 * time.Second))
	for range 5 {
		operator.StopSimbot(true)
		pause()
		operator.StopSimbot(false)
		pause()
		operator.SetParam("bt_executor", "tick_rate", 40+20*rand.Float64())
	}
	operator.Trigger("pause")
	operator.Trigger("resume")
	visitor := actor.NewOperator(t, net)
	visitor.Trigger("reload")
	visitor.Must(visitor.Transport().Close())
}

// goroutines counts the live ones in each listing. Status 6 is a dead one, kept for reuse.
func goroutines(log string) (counts []float64) {
	live := regexp.MustCompile(`G\d+: status=[0-57-9]`)
	for _, listing := range strings.Split(log, "SCHED ")[1:] {
		counts = append(counts, float64(len(live.FindAllString(listing, -1))))
	}
	return counts
}

// expectFlat compares the medians of the last two quarters. In the first half the heap and the
// monitor's history grow to their working sizes.
func expectFlat(t *testing.T, what string, series []float64, slack float64) {
	t.Helper()
	if len(series) < 4 {
		t.Fatalf("the soak was too short to sample %s", what)
	}
	var medians [4]float64
	for i := range medians {
		quarter := slices.Sorted(slices.Values(series[i*len(series)/4 : (i+1)*len(series)/4]))
		medians[i] = quarter[len(quarter)/2]
	}
	if t.Logf("%s by quarter: %.1f", what, medians); medians[3] > medians[2]+slack {
		t.Errorf("%s grew", what)
	}
}
