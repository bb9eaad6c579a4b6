package footprint_test

import (
	"runtime"
	"runtime/debug"
	"runtime/metrics"
	"testing"
	"time"

	"github.com/btexec/btexec/internal/runtime/footprint"
)

func metric(name string) uint64 {
	sample := []metrics.Sample{{Name: name}}
	metrics.Read(sample)
	return sample[0].Value.Uint64()
}

func TestKeepHeapSmallChangesOnlyGosDefault(t *testing.T) {
	t.Setenv("GOGC", "")
	defer debug.SetGCPercent(debug.SetGCPercent(100))
	for chosen, want := range map[int]uint64{100: 40, 250: 250} {
		debug.SetGCPercent(chosen)
		footprint.KeepHeapSmall()
		runtime.GC()
		for metric("/gc/cleanups/executed:cleanups") < metric("/gc/cleanups/queued:cleanups") {
			time.Sleep(time.Millisecond)
		}
		if got := metric("/gc/gogc:percent"); got != want {
			t.Errorf("from %d, the percentage is %d, want %d", chosen, got, want)
		}
	}
}
