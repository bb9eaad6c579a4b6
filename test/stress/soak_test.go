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

	"github.com/btexec/btexec/internal/actor"
	"github.com/btexec/btexec/internal/wiretest"
)

var soak = flag.Duration("soak", 0, "how long TestSoak runs; it takes a few minutes to tell a leak from warming up")

// TestSoak repeats the reference mission, watched and recorded, while an operator keeps
// interfering and other nodes come and go.
func TestSoak(t *testing.T) {
	if *soak == 0 {
		t.Skip("run `make soak`")
	}
	wiretest.Each(t, func(t *testing.T, net *wiretest.Net) {
		actor.StartSimbot(t, net, "speed:=5", "battery_drain:=0")
		// The Go runtime lists its goroutines this often, so the binary is the stock one.
		traced := net.With(fmt.Sprintf("GODEBUG=scheddetail=1,schedtrace=%d", (*soak / 100).Milliseconds()))
		executor := actor.StartReference(t, traced, append(actor.Observed(t), "on_finish:=repeat", "restart_delay:=0")...)
		url := actor.MonitorURL(t, executor)
		operator := actor.NewOperator(t, net)

		var memory, descriptors, threads []float64
		for end := time.Now().Add(*soak); time.Now().Before(end); {
			interfere(t, net, operator, url)
			u := actor.UsageOf(t, executor)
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
		expectFlat(t, "resident MB", memory, 2)
		expectFlat(t, "goroutines", goroutines(log), 2)
		expectFlat(t, "descriptors", descriptors, 1)
		expectFlat(t, "threads", threads, 2)
	})
}

// interfere does everything to the executor once, at random times.
func interfere(t *testing.T, net *wiretest.Net, operator *actor.Operator, url string) {
	pause := func() { operator.Pass(rand.N(300 * time.Millisecond)) }
	defer actor.OpenPage(t, url)()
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

// expectFlat compares the medians of the second and last quarters; the first is for warming up.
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
	if t.Logf("%s by quarter: %.1f", what, medians); medians[3] > medians[1]+slack {
		t.Errorf("%s grew", what)
	}
}
