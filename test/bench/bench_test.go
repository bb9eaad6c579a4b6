// Package bench measures the executor on the real wire, each figure beside its floor.
// `make bench-wire` prints that table, `make bench-features` the cost of each feature at two sizes,
// and `make bench-peer` the comparison with BehaviorTree.ROS2. All want an otherwise idle machine.
package bench

import (
	"flag"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/btexec/btexec/internal/testkit/actor"
	"github.com/btexec/btexec/internal/testkit/wiretest"
	"github.com/btexec/btexec/pkg/ros"
)

var (
	samples = flag.Int("samples", 1000, "how many times each latency is measured")
	window  = flag.Duration("window", 10*time.Second, "for how long each share of the CPU is measured")
	params  = flag.String("params", "", "further parameters of the executor, such as realtime_priority:=50")

	serverCommand = flag.String("server", "", "a shell command to use as the server of the watchdog's rows")
)

// settling is how long a process runs before its CPU is measured, so that discovery has ended.
const settling = 2 * time.Second

func TestMain(m *testing.M) {
	wiretest.Main(m, actor.ServerRole, relayRole, loadRole, timedRole, floodRole, subscriberRole, robotRole, goRole)
}

func BenchmarkWire(b *testing.B) {
	wiretest.Build(b, "cmd/btexec")
	wiretest.Build(b, "cmd/simbot")
	rows := newTable("What", "Middleware", "Measured", "Beside")
	for _, part := range []struct {
		name string
		run  func(bench)
	}{
		{"cancel", cancelLatency}, {"lateness", tickLateness}, {"field", oneField}, {"topic", fastTopic},
		{"mission", missionCost}, {"startup", startup}, {"parameter", parameterChange}, {"watchdog", watchdogLatency},
	} {
		for _, vendor := range wiretest.Vendors() {
			b.Run(part.name+"/"+wiretest.RMW(vendor), func(b *testing.B) { part.run(bench{b, vendor, rows}) })
		}
	}
	rows.print()
}

// A table is lines of Markdown.
type table struct{ lines []string }

func newTable(headings ...string) *table {
	t := &table{}
	t.add(headings...)
	t.lines = append(t.lines, "|"+strings.Repeat("---|", len(headings)))
	return t
}

func (t *table) add(cells ...string) { t.lines = append(t.lines, "| "+strings.Join(cells, " | ")+" |") }
func (t *table) print()              { fmt.Printf("\n%s\n\n", strings.Join(t.lines, "\n")) }

// A bench measures on one middleware.
type bench struct {
	*testing.B
	vendor ros.Vendor
	rows   *table
}

func (b bench) net() *wiretest.Net { return wiretest.New(b, b.vendor) }

// row adds a line to the table.
func (b bench) row(what string, cells ...string) {
	name := map[ros.Vendor]string{ros.FastDDS: "Fast DDS", ros.CycloneDDS: "Cyclone DDS"}[b.vendor]
	if b.vendor == ros.AnyRMW {
		name = wiretest.RMW(b.vendor)
	}
	b.rows.add(append([]string{what, name}, cells...)...)
}

// cpuPercent measures the share of one core that each process and its descendants take, all at the same time.
func (b bench) cpuPercent(processes ...*wiretest.Process) []float64 {
	began := make([]time.Time, len(processes))
	before := make([]time.Duration, len(processes))
	for i, p := range processes {
		began[i], before[i] = time.Now(), actor.UsageOf(b, p).CPU
	}
	time.Sleep(*window)
	percent := make([]float64, len(processes))
	for i, p := range processes {
		elapsed := time.Since(began[i])
		percent[i] = 100 * float64(actor.UsageOf(b, p).CPU-before[i]) / float64(elapsed)
	}
	return percent
}

func withFlags(own ...string) []string { return slices.Concat(own, strings.Fields(*params)) }

// times are measurements.
type times []time.Duration

func (t times) percentile(p int) time.Duration {
	return slices.Sorted(slices.Values(t))[(len(t)-1)*p/100]
}

func (t times) p50() time.Duration { return t.percentile(50) }
func (t times) p99() time.Duration { return t.percentile(99) }
func (t times) String() string     { return "p50 " + short(t.p50()) + ", p99 " + short(t.p99()) }

func short(d time.Duration) string {
	switch {
	case d.Abs() < 10*time.Microsecond:
		return fmt.Sprintf("%.1f µs", d.Seconds()*1e6)
	case d.Abs() < time.Millisecond:
		return fmt.Sprintf("%.0f µs", d.Seconds()*1e6)
	case d >= time.Second:
		return fmt.Sprintf("%.2f s", d.Seconds())
	}
	return fmt.Sprintf("%.1f ms", d.Seconds()*1e3)
}
